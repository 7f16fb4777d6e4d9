"""Robertson's reaction: stiff, over many decades of time."""

from benchmarks.integrators import Problem, at_end


def rates(t, u):
    a, b, c = u.tolist()
    return [-0.04 * a + 1e4 * b * c, 0.04 * a - 1e4 * b * c - 3e7 * b * b, 3e7 * b * b]


def jacobian(t, u):
    _, b, c = u.tolist()
    return [[-0.04, 1e4 * c, 1e4 * b], [0.04, -1e4 * c - 6e7 * b, -1e4 * b], [0, 6e7 * b, 0]]


solve = at_end(rates, 1e5, [1, 0, 0], 1e-5, jacobian)
PROBLEM = Problem(__file__, "abc", solve, lambda: solve("LSODA", 1e-12), accuracy=1e-6)
WORKLOAD = PROBLEM.workload("Robertson's reaction to time 100,000", ["LSODA", "BDF", "Radau"], 2)
