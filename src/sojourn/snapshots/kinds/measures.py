"""Tables, plotters, queuers, state machines and functions."""

from __future__ import annotations

import sys
from typing import Any

from librt.vecs import vec

from sojourn.engine import sketch
from sojourn.engine.simulation import Simulation
from sojourn.engine.statistics import TimeInStates
from sojourn.engine.values import fold
from sojourn.errors import Fault
from sojourn.resources import plotter
from sojourn.resources.lookup import Lookup
from sojourn.resources.plotter import Plotter
from sojourn.resources.queuer import Queuer
from sojourn.resources.state_machine import StateMachine
from sojourn.resources.table import FollowingTable, Table
from sojourn.snapshots.codecs import FLAG, NUMBER, WHOLE, DictOf, Group, ListOf, Ref, Row, Within, filled
from sojourn.snapshots.kinds.basics import RESOURCE, SUBJECT, TALLY, TIMES
from sojourn.snapshots.schema import component, kind


def _put_within(sim: Simulation, table: Table, within: dict[float, float]) -> None:
    """A limit that is new has not been counted from the start, so the sketch must answer for it."""
    table.limits, table.within = vec[float](list(within)), vec[float](list(within.values()))


def _put_gathered(sim: Simulation, own: sketch.Sketch, saved: tuple[list[float], list[float]]) -> None:
    for value, weight in zip(*saved, strict=True):
        own.add(value, weight)


def _hear(sim: Simulation, follower: Any) -> None:
    if getattr(follower, "interval", None) is None:
        follower.hear(sim)


_FINITE = Within(float, -sys.float_info.max, sys.float_info.max)
_MEASURED = Within(float, -1e305, 1e305)
_BUCKETS = Group(sketch._Buckets, per_e_fold=Within(float, 1, 1e12), first=WHOLE, cells=ListOf(_MEASURED, vec[float]))
TABLE = Group(
    Table,
    SUBJECT,
    tally=TALLY,
    sketch=Group(
        sketch.Sketch,
        exact=FLAG,
        gathered=Row(ListOf(_MEASURED), ListOf(Within(float, 0, 1e305))).via(
            lambda sim, own: (own.values[: own.gathered], own.weights[: own.gathered]),
            _put_gathered,
            "values weights gathered",
        ),
        positive=_BUCKETS,
        negative=_BUCKETS,
        zeros=_MEASURED,
    ),
    count=WHOLE,
    binned=filled("binned"),
    within=DictOf(NUMBER, NUMBER).via(
        lambda sim, table: dict(zip(table.limits, table.within, strict=True)), _put_within, "limits within"
    ),
)
component("table", TABLE, lambda table: list(table.edges))
component(
    "following table",
    Group(FollowingTable, TABLE, current=_MEASURED, since=_MEASURED),
    lambda table: list(table.edges),
    edited=_hear,
)

component(
    "plotter",
    Group(
        Plotter,
        SUBJECT,
        times=ListOf(_FINITE),
        values=ListOf(_FINITE),
        stride=Within(int, 1, 2**62),
        count=WHOLE,
        tally=TALLY,
        last_time=NUMBER,
        last=NUMBER,
    ),
    lambda plot: (plot.followed is None, plot.interval is None),
    edited=_hear,
)
kind(
    "sample",
    Group(plotter._Sample),
    lambda reader, plot: plotter._Sample(plot, plot.followed, plot.interval),
    {"plotter": Ref(Plotter)},
)

component("queuer", Group(Queuer, RESOURCE, entered=WHOLE))
component("function", Group(Lookup, SUBJECT))


def _check_states(sim: Simulation, machine: StateMachine) -> None:
    local = [one.extras.local.get(machine) for one in sim.population.alive() if one.extras] if machine.local else []
    for clock in local if machine.local else [machine.shared]:
        if isinstance(clock, TimeInStates):
            if fold(clock.state) not in machine.states:
                message = f"fsm {machine.name} is in the state {clock.state}, which it no longer has"
                raise Fault(message, "keep the state, with a transition that leaves it", machine.span)
            clock.state = machine.states[fold(clock.state)]


component(
    "state machine",
    Group(StateMachine, SUBJECT, shared=TIMES, transitions=WHOLE),
    lambda machine: machine.local,
    edited=_check_states,
)
kind("own state", TIMES, lambda reader: TimeInStates(0.0, ""))
