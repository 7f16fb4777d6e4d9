"""Heat along a rod of 50 cells: a larger stiff system, with a banded Jacobian."""

import numpy as np

from benchmarks.integrators import Problem, at_end

CELLS = 50
MATRIX = 2601 * (np.eye(CELLS, k=-1) - 2 * np.eye(CELLS) + np.eye(CELLS, k=1))
SOURCE = 2601 * np.eye(CELLS)[0]

solve = at_end(lambda t, u: MATRIX @ u + SOURCE, 1, np.zeros(CELLS), 1e-2, lambda t, u: MATRIX)
PROBLEM = Problem(__file__, [f"u{at}" for at in range(CELLS)], solve, lambda: solve("LSODA", 1e-12), accuracy=1e-7)
WORKLOAD = PROBLEM.workload("A heat rod of 50 states to time 1", ["LSODA", "BDF", "Radau"], 1)
