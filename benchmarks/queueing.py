"""Steady-state results for the M/M/c queue whose mean service time is 1."""

import math


def share_waiting(rate: float, servers: int, longer_than: float = 0.0) -> float:
    """The share of customers who wait longer than the given time (Erlang's C formula, at 0)."""
    queued = rate**servers / math.factorial(servers) * servers / (servers - rate)
    served_at_once = sum(rate**busy / math.factorial(busy) for busy in range(servers))
    return queued / (queued + served_at_once) * math.exp((rate - servers) * longer_than)


def time_in_system(rate: float, servers: int) -> float:
    return 1 + share_waiting(rate, servers) / (servers - rate)
