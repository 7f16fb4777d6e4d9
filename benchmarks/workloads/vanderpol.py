"""Van der Pol's oscillator with mu = 1000: stiff, with sudden jumps."""

from benchmarks.integrators import Problem, at_end


def rates(t, u):
    x, v = u.tolist()
    return [v, 1000 * (1 - x * x) * v - x]


def jacobian(t, u):
    x, v = u.tolist()
    return [[0, 1], [-2000 * x * v - 1, 1000 * (1 - x * x)]]


solve = at_end(rates, 3000, [2, 0], 1e-2, jacobian)
PROBLEM = Problem(__file__, "xv", solve, lambda: solve("LSODA", 1e-12), accuracy=1e-5)
WORKLOAD = PROBLEM.workload("Van der Pol, mu = 1000, to time 3,000", ["LSODA", "Radau"], 2)
