"""The vocabulary of a component's `view.py`: its tables in the report, and its drawing in the studio and replays.

    report("turnstile", "Turnstiles", {"passed": "Passed", "share_open": Column("Open", share=True)})
    drawing("turnstile", Card(sign="gate"), state=lambda sim, gate: {"note": f"{gate.passed} passed"})

The first argument is the component's `kind`, and a column's key is one of its `figures`.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypedDict, TypeVar

from sojourn.kernel.class_names import in_reading_order, path_text
from sojourn.kernel.lending.capacity import Capacity
from sojourn.kernel.lending.capacity_plan import plan_of
from sojourn.kernel.limits import UNLIMITED
from sojourn.kernel.simulation import Simulation

Figures = Mapping[str, Any]
# The figures of several components, by their names.
Named = Mapping[str, Figures]


class Column(NamedTuple):
    """A column of a report's table. A plain string stands for a column of numbers with that heading.

    Attributes:
        heading: The words above it.
        share: Shows 0.25 as 25.0%.
        text: Aligns it left.
        optional: Leaves it out where every row has zero or nothing.
        read: Works a cell out from all the figures of its row.
    """

    heading: str
    share: bool = False
    text: bool = False
    optional: bool = False
    read: Callable[[Figures], object] | None = None


def _capacity(figures: Figures) -> object:
    """The capacity or, if it has varied, its highest: that at the end is 0 for whatever is off shift then."""
    most = figures.get("max_capacity", figures.get("capacity"))
    if most is None or math.isclose(most, figures.get("mean_capacity", most)):
        return most
    return f"up to {most:,.10g}"


# By the key of the figure that each shows, from left to right.
Columns = Mapping[str, Column | str]
_Columns = dict[str, Column | str]

# Columns for the figures that the kernel's queues and lent resources keep.
WAITS: _Columns = {"entries": "Entries", "mean_wait": "Mean wait", "max_wait": "Max wait"}
QUEUE_LENGTHS: _Columns = {"mean_queue": "Mean queue", "max_queue": "Max queue", "queue": "Waiting now"}
UTILIZATION: _Columns = {"utilization": Column("Utilisation", share=True)}
GAVE_UP: _Columns = {"gave_up": Column("Gave up", optional=True), "dropped": Column("Dropped", optional=True)}
DISRUPTIONS: _Columns = {
    "locked": Column("Locked", optional=True),
    "preemptions": Column("Preempted", optional=True),
    "overtime": Column("Overtime", optional=True),
    "hand_overs": Column("Hand-overs", optional=True),
    "failures": Column("Failures", optional=True),
    "time_unattended": Column("Time alone", optional=True),
}
# All the columns of something that entities wait at, and of something whose units they hold.
WAITED_AT = WAITS | QUEUE_LENGTHS | GAVE_UP | DISRUPTIONS
_CAPACITY: _Columns = {"capacity": Column("Capacity", read=_capacity)}
HELD = _CAPACITY | UTILIZATION | WAITS | QUEUE_LENGTHS | {"occupied": "Held now"} | WAITED_AT


class Listing(NamedTuple):
    """A table of the report, before its figures are turned into text."""

    title: str
    columns: Columns
    rows: Sequence[Figures]


def by_name(title: str, columns: Columns, named: Named) -> Listing:
    """Returns a table with a row for each name, which stands in a first column of its own."""
    rows = [{**figures, "": name} for name, figures in named.items()]
    return Listing(title, {"": Column("Name", text=True), **columns}, rows)


def by_class(title: str, columns: Columns, whole: Figures) -> Listing:
    """Returns a table with a row for the whole, and one for each class."""
    rows = [{**whole, "": "(all)"}]
    classes = dict(_classes(whole, ()))
    rows += [{**classes[path], "": path_text(path)} for path in in_reading_order(list(classes))]
    return Listing(title, {"": Column("Class", text=True), **columns}, rows)


def _classes(figures: Figures, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Figures]]:
    for label, inner in figures.get("by", {}).items():
        yield (*path, label), inner
        yield from _classes(inner, (*path, label))


class Report(NamedTuple):
    """The table of one kind of resource, as `report` declared it."""

    title: str
    columns: Columns
    more: Callable[[Named], Iterable[Listing]] | None = None


# It is given one section of a result's data, and the whole of that data.
SectionListings = Callable[[Named, Mapping[str, Any]], Iterable[Listing]]

REPORTS: dict[str, Report] = {}
SECTION_REPORTS: list[tuple[int, str, SectionListings]] = []


def report(kind: str, title: str, columns: Columns, more: Callable[[Named], Iterable[Listing]] | None = None) -> None:
    """Declares the table for a kind of component in the section "resources", with a row for each.

    These tables come first in a report, in the order in which the model made the first of each kind.

    Args:
        kind: The `kind` of the components.
        title: The table's title, such as "Facilities".
        columns: The figures to show.
        more: Yields further tables, which follow this one, from the figures of all components of the kind.
    """
    REPORTS[kind] = Report(title, columns, more)


def section_report(section: str, order: int = 100) -> Callable[[SectionListings], SectionListings]:
    """Declares a function that yields the tables for one section of the results, where that section is not empty.

    Args:
        section: The `section` of the components, such as "tables".
        order: Where its tables stand after those of `report`, the lowest first. Sojourn's own are below 100.
    """

    def declare(listings: SectionListings) -> SectionListings:
        SECTION_REPORTS.append((order, section, listings))
        return listings

    return declare


# The icons that a model can choose, which the canvas draws.
ICONS = (
    *("DOT", "PERSON", "WORKER", "MEDIC", "PART", "BOX", "DOCUMENT", "PHONE"),
    *("MACHINE", "TOOL", "DESK", "COMPUTER", "PRINTER", "BED", "CHAIR", "SHELF", "TANK", "SIGNAL", "DOOR"),
    *("CAR", "TRUCK", "BUS", "FORKLIFT", "SHIP", "PLANE"),
)
IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".svg")
# The verb of a figure that lies under the whole picture.
FLOOR_PLAN = "FLOORPLAN"


class Card(NamedTuple):
    """A component's shape on the canvas: a rounded box, with its name below and its queue beside it.

    Attributes:
        sign: A short word in the box, while its state has nothing to show there. The default is its kind.
        icon: SVG path data to draw in place of the sign, in about 20 by 20 pixels around (0, 0).
        dashed: Gives the box a dashed border.
        seats: Whether its units are servers. If not, the units held are written out, and none is shown as blocked.
        symbol: One of `ICONS`, to draw above its seats unless its name suggests another or the model chooses one.
        room: Draws those who wait inside the box, and not in a line beside it.
    """

    sign: str = ""
    icon: str = ""
    dashed: bool = False
    seats: bool = True
    symbol: str = ""
    room: bool = False


class Shown(TypedDict, total=False):
    """What a card shows of a component's present state: a `note`, or named `levels`, or what `units_held` gives."""

    note: str
    levels: list[tuple[str, float]]
    busy: float
    capacity: float
    seats: float
    unlimited: bool
    locked: bool
    failed: float
    off: float
    shifts: list[str]
    # Further lines under its name.
    facts: list[str]


# By the kind of a plan that sets a resource's capacity: the names of its shifts that are at work now.
SHIFTS_AT_WORK: dict[str, Callable[[Any], list[str]]] = {}


def units_held(sim: Simulation, component: object) -> Shown:
    """Returns how many units of a resource are busy, failed and off shift, or nothing if it has no units."""
    if not isinstance(component, Capacity):
        return {}
    capacity = component.capacity.value
    is_unlimited = capacity == UNLIMITED
    # With no limit, there are as many seats as have been needed.
    needed = max(1.0, math.ceil(component.occupied.peak))
    capacity = needed if is_unlimited else capacity
    most = component.ceiling if component.ceiling < UNLIMITED else capacity
    shown: Shown = {"busy": component.occupied.value, "capacity": capacity, "locked": component.locked, "seats": most}
    if is_unlimited:
        shown["unlimited"] = True
    if component.ledger is not None:
        shown |= {"failed": component.measure(sim, "failed"), "off": most - capacity}
    if (plan := plan_of(component)) is not None:
        shown["shifts"] = SHIFTS_AT_WORK[plan.kind](plan) if plan.kind in SHIFTS_AT_WORK else []
    return shown


# The lowest and the highest value of some savevalues, by their names.
Ranges = dict[str, tuple[float, float]]


class Drawing(NamedTuple):
    """The picture of one kind of component, as `drawing` declared it."""

    card: Card | None = None
    state: Callable[[Simulation, Any], Shown] = units_held
    meters: Callable[[Simulation, Any], Ranges] | None = None
    carrier: Callable[[Any], int] | None = None


DRAWINGS: dict[str, Drawing] = {}


def drawing(
    kind: str,
    card: Card | None = None,
    *,
    state: Callable[[Simulation, Any], Shown] = units_held,
    meters: Callable[[Simulation, Any], Ranges] | None = None,
    carrier: Callable[[Any], int] | None = None,
) -> None:
    """Declares how a kind of component is drawn. No function given here may change the simulation.

    Args:
        kind: The `kind` of the components.
        card: Its shape. Without one it is a small circle, and its state is not shown.
        state: Returns what the card shows now, given the simulation and the component.
        meters: Returns the savevalues that get a bar each, in a model that draws no graphics of its own.
        carrier: Returns the id of the entity on whose dot those that wait at the component ride.
    """
    DRAWINGS[kind] = Drawing(card, state, meters, carrier)


# Two places, by their folded names.
Link = tuple[str, str]
# What there is to draw of one sort, by key, as plain data.
Layer = dict[str, Any]
Route = Callable[[str, str], list[str]]


class Overlay:
    """Draws what lies or moves between places. A class marked with `overlay` is made once for each run shown."""

    def __init__(self, sim: Simulation) -> None:
        self.sim = sim

    def roads(self) -> list[Link]:
        """Returns the links to draw as roads. The automatic layout keeps their ends together."""
        return []

    def tracks(self) -> list[Link]:
        """Returns further links for the automatic layout, which `layers` draws in its own way."""
        return []

    def route(self, origin: str, destination: str) -> list[str] | None:
        """Returns the places that a move passes, with both ends, or None if this overlay does not know."""
        return None

    def layers(self, route: Route) -> dict[str, Layer]:
        """Returns the present "belts", "cargo" or "vehicles" of the canvas. `route` asks all overlays for a way."""
        return {}

    def uses_coordinates(self) -> bool:
        """Returns whether the model takes distances from coordinates, so that dragging a place changes results."""
        return False


OverlayClass = TypeVar("OverlayClass", bound=type[Overlay])
OVERLAYS: list[type[Overlay]] = []


def overlay(cls: OverlayClass) -> OverlayClass:
    """Declares an `Overlay`."""
    OVERLAYS.append(cls)
    return cls
