"""Options and properties that several statements share."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypeVar

from sojourn.declare.looks import ICONS
from sojourn.errors import did_you_mean
from sojourn.frontends.gpssplus import kinds, times
from sojourn.frontends.gpssplus.arguments import Arguments
from sojourn.frontends.gpssplus.binding import Statement
from sojourn.frontends.gpssplus.catalogue import Field, Property
from sojourn.frontends.gpssplus.selecting import check_wait
from sojourn.frontends.gpssplus.symbols import Symbols
from sojourn.frontends.gpssplus.syntax import Node, static_name
from sojourn.kernel import queueing, streams
from sojourn.kernel.blocks.arrivals import Spread
from sojourn.kernel.blocks.waiting import Waiting
from sojourn.kernel.order_indexes import index_order
from sojourn.kernel.resource import Hooks, Resource
from sojourn.kernel.waiting_room import DROPS

if TYPE_CHECKING:
    from sojourn.frontends.gpssplus.scope import Scope

AnyResource = TypeVar("AnyResource", bound=Resource)
AnyWaiting = TypeVar("AnyWaiting", bound=Waiting)


class _Icon(kinds.Choice):
    """One of the icons, which are too many to list in every statement's help."""

    def __init__(self) -> None:
        super().__init__(*ICONS)
        self.describe = "icon"

    def compile(self, scope: Scope, node: Node) -> Any:
        name = static_name(node)
        if name is not None and name.upper() not in ICONS:
            hint = did_you_mean(name, ICONS, f"the icons are {', '.join(ICONS)}")
            raise scope.fault(node, f"there is no icon called {name[:40]}", hint)
        return super().compile(scope, node)


ICON = _Icon()
NAME = Field("NAME", kinds.WORD, "its name", required=True)
PLACING = (
    Field("X", kinds.NUMBER, "where it is drawn, from left to right", drawing=True),
    Field("Y", kinds.NUMBER, "where it is drawn, from bottom to top", drawing=True),
    Field("TITLE", kinds.WORD, "what it is labelled on the canvas, if not its name", drawing=True),
)
LOCATION = (*PLACING, Field("ICON", ICON, "what it is drawn as, such as MACHINE, DESK or BED", drawing=True))
_ORDERS = {"PRIORITY": queueing.BY_PRIORITY, "FIFO": queueing.FIFO, "LIFO": queueing.LIFO, "RANDOM": queueing.RANDOM}
ORDER = Field(
    "ORDER",
    kinds.Choice(*_ORDERS, otherwise=kinds.PERSONAL),
    "who is next: by priority and then arrival, by arrival alone, the latest, any, or the lowest value at each grant; "
    "an array is several keys",
    default="PRIORITY",
)
OVERTAKE = Field("OVERTAKE", kinds.FLAG, "1 serves the first request that fits, even if one before it does not")
QUEUE_LIMIT = (
    Field("QUEUE_LIMIT", kinds.NUMBER, "the most that may wait; whoever is dropped has P$OK 0, and the rest 1"),
    Field(
        "DROP",
        kinds.Choice(*DROPS),
        "who is dropped when it is full: the newcomer, whoever has waited longest, or the last in the order of service",
        default="NEWEST",
    ),
)
DROPPED = {"DROPPED": Property("how many have been dropped at its QUEUE_LIMIT")}


def hook_fields(enters: str, leaves: str) -> tuple[Field, ...]:
    """Returns the options ON_QUEUE, ON_ENTER and ON_LEAVE, with help that says when the last two run."""
    return (
        Field("ON_QUEUE", kinds.REACTION, "runs when an entity has to wait"),
        Field("ON_ENTER", kinds.REACTION, f"runs when {enters}"),
        Field("ON_LEAVE", kinds.REACTION, f"runs when {leaves}"),
    )


PASSAGE_HOOKS = hook_fields("an entity comes to it", "an entity goes on from it")

QUEUE_PROPERTIES = {
    "QUEUE": Property("how many are waiting"),
    "ENTRIES": Property("how many requests have been granted"),
    "MEAN_WAIT": Property("their mean wait, zeros included"),
    "MAX_WAIT": Property("their longest wait"),
    "SHARE_WAITED": Property("the share of them that had to wait"),
    "MEAN_QUEUE": Property("the length of the queue, averaged over time", drifts=True),
    "MAX_QUEUE": Property("its greatest length"),
    "GAVE_UP": Property("how many ran out of patience"),
}
RIDE_PROPERTIES = {
    "BOARDED": Property("how many have become riders here"),
    "RIDING": Property("how many of them are riding now"),
    "MEAN_RIDING": Property("that, averaged over time", drifts=True),
    "MEAN_RIDE": Property("the mean time of their finished rides"),
}


def with_rules(resource: AnyResource, a: Arguments) -> AnyResource:
    """Gives a resource the statement's ORDER, OVERTAKE, QUEUE_LIMIT and hooks."""
    order = a["ORDER"]
    if isinstance(order, str):
        resource.queue.order = _ORDERS[order]
        if order == "RANDOM":
            resource.queue.stream = a.stream("ORDER", streams.UNIFORM)
    elif order is not None:
        resource.queue.order = queueing.BY_EXPRESSION
        resource.queue.key = order
    if "OVERTAKE" in a:
        resource.overtake = a.flag("OVERTAKE")
    if resource.queue.key is not None:
        index_order(resource.queue, resource.queue.key, resource.overtake)
    if "ON_QUEUE" in a or "ON_ENTER" in a or "ON_LEAVE" in a:
        resource.hooks = Hooks(a["ON_QUEUE"], a["ON_ENTER"], a["ON_LEAVE"])
    a.require_with("DROP", "QUEUE_LIMIT")
    if "QUEUE_LIMIT" in a:
        with a.blaming("QUEUE_LIMIT"):
            resource.limit_queue(a.number("QUEUE_LIMIT"), a["DROP"])
    return resource


class _Limit(times.Time):
    def use(self, symbols: Symbols, statement: Statement, node: Node) -> None:
        symbols.write_parameter("OK", statement)


class _Deadline(_Limit, times.Point):
    pass


PATIENCE = (
    Field("PATIENCE", _Limit("number"), "gives up after waiting this long; P$OK is then 0, and otherwise 1"),
    Field("DEADLINE", _Deadline("number or date"), "gives up at this time instead"),
)


def patient(block: AnyWaiting, a: Arguments) -> AnyWaiting:
    """Gives a block the statement's PATIENCE or DEADLINE, and has it set P$OK if it can end with nothing."""
    a.refuse_together("PATIENCE", "DEADLINE")
    check_wait(a.statement)
    if "PATIENCE" in a or "DEADLINE" in a:
        block.patience = a["PATIENCE"] or a["DEADLINE"]
        block.patience_is_deadline = "DEADLINE" in a
    if block.patience is not None or a.statement.may_be_dropped:
        block.outcome = a.sim.slot("OK")
    return block


def spread_of(a: Arguments) -> Spread | None:
    """Returns the statement's uniform spread, or None if that is 0."""
    width = a.expression("spread")
    return None if width.constant == 0.0 else Spread(width, a.stream("spread", streams.UNIFORM))
