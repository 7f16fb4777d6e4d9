"""Models written in Python: a process is an `async def` that awaits the engine's verbs."""

from sojourn.processes.callbacks import Callback
from sojourn.processes.distributions import (
    Beta,
    Binomial,
    Choice,
    Distribution,
    Empirical,
    Erlang,
    Exponential,
    Gamma,
    Geometric,
    Lognormal,
    Normal,
    Pert,
    Poisson,
    Random,
    RandomInteger,
    Triangular,
    TruncatedNormal,
    Uniform,
    Weibull,
)
from sojourn.processes.environment import Environment
from sojourn.processes.errors import GaveUp, Interrupted
from sojourn.processes.gathering import Batcher, Channel
from sojourn.processes.holding import Facility, Pool, Queue, Storage
from sojourn.processes.kernel.seizing import Allocation
from sojourn.processes.measuring import Counter, Output, Plotter, Savevalue, Table
from sojourn.processes.models import ProcessModel, model
from sojourn.processes.process import Process
from sojourn.processes.signalling import Condition, HoldQueue, Signal
from sojourn.processes.stock import Stock

__all__ = [
    "Allocation",
    "Batcher",
    "Beta",
    "Binomial",
    "Callback",
    "Channel",
    "Choice",
    "Condition",
    "Counter",
    "Distribution",
    "Empirical",
    "Environment",
    "Erlang",
    "Exponential",
    "Facility",
    "Gamma",
    "GaveUp",
    "Geometric",
    "HoldQueue",
    "Interrupted",
    "Lognormal",
    "Normal",
    "Output",
    "Pert",
    "Plotter",
    "Poisson",
    "Pool",
    "Process",
    "ProcessModel",
    "Queue",
    "Random",
    "RandomInteger",
    "Savevalue",
    "Signal",
    "Stock",
    "Storage",
    "Table",
    "Triangular",
    "TruncatedNormal",
    "Uniform",
    "Weibull",
    "model",
]
