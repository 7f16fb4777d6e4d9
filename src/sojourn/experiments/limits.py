"""How large a study may be."""

RUNS = 2_000_000
SCENARIOS = 100_000
PERIODS = 20_000
WORKERS = 1024
# A savevalue with more numbers than this is data, not a result.
FIGURES_IN_A_SAVEVALUE = 500
