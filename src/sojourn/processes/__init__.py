"""Models written in Python: a process is an `async def` that awaits the engine's verbs."""

from sojourn.processes.callbacks import Callback
from sojourn.processes.conveyors import Conveyor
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
from sojourn.processes.space import Space
from sojourn.processes.stock import Stock
from sojourn.processes.vehicles import Fleet, Movable, Vehicle

__all__ = [
    "Allocation",
    "Batcher",
    "Beta",
    "Binomial",
    "Callback",
    "Channel",
    "Choice",
    "Condition",
    "Conveyor",
    "Counter",
    "Distribution",
    "Empirical",
    "Environment",
    "Erlang",
    "Exponential",
    "Facility",
    "Fleet",
    "Gamma",
    "GaveUp",
    "Geometric",
    "HoldQueue",
    "Interrupted",
    "Lognormal",
    "Movable",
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
    "Space",
    "Stock",
    "Storage",
    "Table",
    "Triangular",
    "TruncatedNormal",
    "Uniform",
    "Vehicle",
    "Weibull",
    "model",
]
