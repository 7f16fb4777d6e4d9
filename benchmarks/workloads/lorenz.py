"""Lorenz's attractor: a small system that is not stiff."""

from benchmarks.integrators import Problem, at_end


def rates(t, u):
    x, y, z = u.tolist()
    return [10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z]


solve = at_end(rates, 20, [1, 1, 1], 1)
PROBLEM = Problem(__file__, "xyz", solve, lambda: solve("DOP853", 1e-13), accuracy=1e-4)
WORKLOAD = PROBLEM.workload("Lorenz's attractor to time 20", ["RK45", "DOP853", "LSODA"], 10)
