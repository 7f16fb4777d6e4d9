"""Queues with known answers, for the tests of studies."""

import math

import sojourn

# Service has a mean of 1.
MMC = """
INITIAL rate,0.5
INITIAL servers,1
INITIAL unused,0
FACILITY {NAME:desk, CAPACITY:X$servers}
TABLE {NAME:stay}
GENERATE EXPONENTIAL(1 / X$rate)
  SEIZE desk
  ADVANCE EXPONENTIAL(1)
  RELEASE desk
  TABULATE stay,M1$
ENDGENERATE 1
"""


def mmc():
    return sojourn.parse(MMC)


def formula_model(expression, *initials):
    """Its OUTPUT y is the expression, in which X$z is a standard normal draw."""
    lines = [f"INITIAL {name},1" for name in initials]
    lines += [f"OUTPUT y,({expression})", "GENERATE 1,0,,1", "SAVEVALUE z,NORMAL(0,1)", "ENDGENERATE"]
    return sojourn.parse("\n".join(lines))


def erlang_c_wait(rate, servers):
    queued = rate**servers / math.factorial(servers) * servers / (servers - rate)
    return queued / (queued + sum(rate**busy / math.factorial(busy) for busy in range(servers))) / (servers - rate)
