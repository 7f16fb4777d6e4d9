"""Tables, queues, plots, the log and look-up tables."""

from __future__ import annotations

from sojourn.blocks.holding import Queue
from sojourn.blocks.measuring import Plot, Print, Tabulate
from sojourn.engine.block import Block
from sojourn.engine.component import Component
from sojourn.engine.values import as_pairs
from sojourn.language import kinds
from sojourn.language.arguments import Arguments
from sojourn.language.catalogue import Field, Property, block, command
from sojourn.language.statements import common
from sojourn.resources.following import Followed
from sojourn.resources.lookup import Lookup
from sojourn.resources.plotter import Plotter
from sojourn.resources.queuer import Queuer
from sojourn.resources.table import FollowingTable, Table, TimeWeighted

_FOLLOWED = kinds.Following("expression")


def _stepwise(a: Arguments) -> Followed:
    followed: Followed = a["EXPRESSION"]
    if followed.drifts or followed.thresholds:
        message = f"{followed.drifts or 'AC1$'} changes with time alone, so it cannot be followed"
        raise a.fault("EXPRESSION", message, "add an INTERVAL, to sample it")
    return followed


@command(
    "TABLE",
    "Collects a distribution: count, mean, deviation, extremes, quantiles and a histogram.",
    common.NAME,
    Field("LOW", kinds.NUMBER, "where the first bin starts; a bin includes its lower edge"),
    Field("WIDTH", kinds.NUMBER, "the width of a bin; chosen from the values if left out"),
    Field("BINS", kinds.NUMBER, "how many bins; 20 with LOW and WIDTH, else chosen from the values"),
    Field("EXPRESSION", _FOLLOWED, "a value that the table follows by itself, weighted by time"),
    declares="table",
    properties={
        "COUNT": Property("how many values it has had"),
        "MEAN": Property("their mean"),
        "STD": Property("their standard deviation"),
        "MIN": Property("the least"),
        "MAX": Property("the greatest"),
        "MEDIAN": Property("the median"),
        "QUANTILE": Property("the value that this share of them is at or below", "share"),
        "BELOW": Property("the share of them at or below a value", "value"),
    },
    new=True,
)
def table(a: Arguments) -> Component:
    bins = [a.optional_number(field) for field in ("LOW", "WIDTH", "BINS")]
    if "EXPRESSION" not in a:
        return Table(a.name, *bins)
    if a["EXPRESSION"].drifts or a["EXPRESSION"].thresholds:
        from sojourn.language.systems import moving_table

        return moving_table(a, *bins)
    return FollowingTable(a.name, a["EXPRESSION"], *bins)


@block(
    "TABULATE",
    "Adds a value to a table.",
    Field("table", kinds.Component("table", landmark=False), "the table", required=True),
    Field("value", kinds.NUMBER, "the value, such as M1$ for the time in the model", required=True),
)
def tabulate(a: Arguments) -> Block:
    if isinstance(a["table"].fixed, TimeWeighted):
        raise a.fault("table", "this table follows its EXPRESSION, so nothing can be tabulated in it")
    return Tabulate(a["table"], a["value"])


@command(
    "QUEUER",
    "Measures the stretch of the model between QUEUE and DEPART. It never makes anyone wait.",
    common.NAME,
    *common.hook_fields("an entity enters the stretch", "an entity departs")[1:],
    *common.LOCATION,
    declares="queue",
    properties={
        **{name: found for name, found in common.QUEUE_PROPERTIES.items() if name != "GAVE_UP"},
        "QUEUE": Property("how many are in the stretch"),
        "OCCUPIED": Property("the same"),
        "ENTRIES": Property("how many have entered"),
        "DEPARTURES": Property("how many have departed"),
        "MEAN_WAIT": Property("the mean time in it of those that have departed"),
    },
    new=True,
)
def queuer(a: Arguments) -> Component:
    return common.with_rules(Queuer(a.name, a.sim.now), a)


_QUEUER = Field("queuer", kinds.Component("queue", landmark=False), "a declared QUEUER", required=True)


@block("DEPART", "Leaves the stretch that a QUEUER measures.", _QUEUER)
@block("QUEUE", "Enters the stretch that a QUEUER measures.", _QUEUER)
def queue(a: Arguments) -> Block:
    return Queue(a["queuer"], a.statement.spec.verb == "QUEUE")


@command(
    "PLOTTER",
    "A time series over the whole run. A long one is thinned evenly to at most 2,000 points.",
    common.NAME,
    Field("EXPRESSION", _FOLLOWED, "what it plots by itself; without it, PLOT gives the points"),
    Field("INTERVAL", kinds.NUMBER, "the time between samples; without it, every change is plotted"),
    declares="plotter",
    properties={
        "COUNT": Property("how many points it has had"),
        "LAST": Property("the latest value"),
        "MIN": Property("the least"),
        "MAX": Property("the greatest"),
    },
    new=True,
)
def plotter(a: Arguments) -> Component:
    a.require_with("INTERVAL", "EXPRESSION")
    if "EXPRESSION" in a and "INTERVAL" not in a:
        return Plotter(a.name, _stepwise(a))
    with a.blaming("INTERVAL"):
        return Plotter(a.name, a["EXPRESSION"], a.optional_number("INTERVAL"))


@block(
    "PLOT",
    "Adds a point to a plotter, at the present time.",
    Field("plotter", kinds.Component("plotter", landmark=False), "the plotter", required=True),
    Field("value", kinds.NUMBER, "the value", required=True),
)
def plot(a: Arguments) -> Block:
    return Plot(a["plotter"], a["value"])


@block(
    "PRINT",
    "Writes a line to the log.",
    Field("values", kinds.VALUE, "what to write, with spaces between", required=True, repeated=True),
)
def print_(a: Arguments) -> Block:
    return Print(a.rest)


@command(
    "FUNCTION",
    "A look-up table, called as `name(x)`. Beyond its first or last point it keeps that point's value.",
    common.NAME,
    Field("POINTS", kinds.Value("[[x, y], ...]"), "its points, with x rising", required=True),
    Field(
        "TYPE",
        kinds.Choice("LINEAR", "STEP"),
        "joins the points with lines, or keeps each y up to the next x",
        default="LINEAR",
    ),
    declares="function",
    new=True,
)
def function(a: Arguments) -> Component:
    with a.blaming("POINTS"):
        return Lookup(a.name, as_pairs(a.value("POINTS"), "x, y"), a["TYPE"] == "LINEAR")
