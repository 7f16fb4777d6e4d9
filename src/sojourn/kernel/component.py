"""The named things of a model, and how one hears that another has changed."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, Final

from mypy_extensions import i64, mypyc_attr

from sojourn.errors import Fault, did_you_mean
from sojourn.kernel.sleepers import Watch
from sojourn.kernel.state import Saved, Transient
from sojourn.kernel.values import finite, wrong_type

if TYPE_CHECKING:
    from sojourn.errors import Span
    from sojourn.kernel.entity import Entity
    from sojourn.kernel.records.states import States
    from sojourn.kernel.simulation import Simulation

_WHOLE: Final[list[object]] = []


@mypyc_attr(allow_interpreted_subclasses=True)
class Subject:
    """Something with a name, which tells its listeners when it changes and can itself listen to others."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.listeners: Saved[dict[Subject, None] | None] = None

    def subscribe(self, listener: Subject) -> None:
        """Has the listener hear of every change from now on."""
        if self.listeners is None:
            self.listeners = {}
        self.listeners[listener] = None

    def announce(self, sim: Simulation) -> None:
        """Tells the listeners that this has changed."""
        if self.listeners is not None:
            self._tell_listeners(sim)

    def _tell_listeners(self, sim: Simulation) -> None:
        for listener in list(self.listeners or ()):
            sim.notices.deliver(sim, listener)

    def hear(self, sim: Simulation) -> None:
        """Reacts to a change in something that this one has subscribed to."""


class Variable(Subject):
    """A savevalue: a value that all entities share. `number` is NaN when the value must be had from `get`."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.number: Saved[float] = 0.0
        self.boxed: Saved[object] = None
        self.is_counter = False
        # How often it has been set to something other than a number, which may be the same object, changed.
        self.edits: Transient[i64] = 0
        self.watch: Transient[Watch | None] = None

    def get(self, sim: Simulation) -> object:
        """Returns the value, of whatever type."""
        number = self.number
        if number == number:
            return number
        return self.boxed

    def is_stored(self) -> bool:
        """Returns whether its value changes only when it is set, unlike a continuous state's."""
        return type(self) is Variable

    def set_number(self, sim: Simulation, number: float) -> None:
        """Stores a number and, if it is a new one, tells the listeners."""
        if number != self.number:
            self.number = finite(number)
            if self.watch is not None:
                self.watch.changed([])
            self.announce(sim)

    def set(self, sim: Simulation, value: object) -> None:
        """Stores a value of any type, and tells the listeners."""
        if isinstance(value, float):
            self.set_number(sim, value)
        else:
            self.set_part(sim, value, _WHOLE)

    def set_part(self, sim: Simulation, value: object, path: list[object]) -> None:
        """Stores a value that is no number, and differs from the one before only in the part at a path of keys."""
        self.number = math.nan
        self.boxed = value
        self.edits += 1
        if self.watch is not None:
            self.watch.changed(path)
        self.announce(sim)


@mypyc_attr(allow_interpreted_subclasses=True)
class Component(Subject):
    """A resource, table, timer or other declared thing, which keeps its own statistics."""

    def __init__(self, name: str, kind: str, section: str) -> None:
        super().__init__(name)
        self.kind = kind
        # The part of the results that it is reported in, or "" for none.
        self.section = section
        self.span: Span | None = None

    def start(self, sim: Simulation) -> None:
        """Schedules its first events. It is called once, when the run starts or when it is made during the run."""

    def reset(self, sim: Simulation) -> None:
        """Forgets the statistics so far, and keeps the state."""

    def entities_started(self) -> float:
        """Returns how many entities it has started by itself, for the check that time does not stand still."""
        return 0.0

    def pool_into(self, sim: Simulation, pooled: Component | None) -> Component | None:
        """Adds the observations since the last reset to `pooled`, which is None at first, and returns that.

        A study takes the figures of several periods together from it. With None, it averages the periods' figures.
        """
        return None

    def is_in_space(self) -> bool:
        """Returns whether it moves entities between the model's places, so that pictures show them there."""
        return False

    def is_visited(self) -> bool:
        """Returns whether an entity that uses it goes to it in pictures. It does not go to what only measures."""
        return True

    def answers_all_alike(self) -> bool:
        """Returns whether `inspect` is known to give the same whichever entity asks, and to change nothing."""
        return False

    def figures(self, sim: Simulation) -> dict[str, Any]:
        """Returns what the results say of it. None stands for a figure that has no observations."""
        return {}

    def class_figures(self, sim: Simulation) -> dict[str, Any]:
        """Returns the figures that classes add. They are apart from `figures`, which a model may read at any event."""
        return {}

    def details(self, sim: Simulation) -> dict[str, Any]:
        """Returns bulky results, such as a histogram, that a study of many runs leaves out."""
        return {}

    def add_results(self, sim: Simulation, results: dict[str, Any], details: bool) -> None:
        """Adds what it knows of other components to the results, once the figures of all are there."""

    def add_states(self, sim: Simulation, states: States) -> None:
        """Tells a run's records of what it knows of a resource's present state."""

    def measure(self, sim: Simulation, what: str) -> float:
        """Returns the number that a model reads as R$(name,what): any of `figures`. Override it to be quicker."""
        return self.read_figure(sim, self.figures(sim), what)

    def measure_class(self, sim: Simulation, what: str, key: object, argument: object) -> float:
        """Returns the number that a model reads as R$(name,what,class), or as R$(name,what,argument,class)."""
        raise Fault(f"{self.kind} {self.name} has no classes", "declare it with BY, as in {BY:(P$triage)}")

    def read_figure(self, sim: Simulation, figures: dict[str, Any], what: str) -> float:
        """Returns one of some figures as a number, or raises Fault if there is no such figure."""
        if what not in figures:
            known = [name.upper() for name in figures]
            raise Fault(f"{self.kind} {self.name} has no property {what.upper()}", did_you_mean(what, known))
        figure = figures[what]
        if figure is None:
            return sim.blank()
        if not isinstance(figure, int | float):
            raise wrong_type("a number", figure)
        return float(figure)

    def inspect(self, sim: Simulation, entity: Entity, what: str, argument: object) -> object:
        """Returns R$(name,what,argument), or a property that is not a number. `argument` may be None."""
        if argument is not None:
            raise Fault(f"{what.upper()} of {self.kind} {self.name} takes no further argument")
        return self.measure(sim, what)


class WorkingClock(Component):
    """A clock that stands still while it is closed, which delays and generators can go by."""

    def working_time(self, since: float, until: float) -> float:
        """Returns the open time between two times."""
        raise NotImplementedError

    def after_working(self, time: float, duration: float) -> float:
        """Returns the earliest time by which some open time has passed."""
        raise NotImplementedError

    def open_after(self, time: float, duration: float) -> float:
        """Returns the first time from `after_working` on at which it is open."""
        raise NotImplementedError

    def closes_after(self, time: float) -> float:
        """Returns when it next closes, or infinity."""
        raise NotImplementedError

    def holidays(self) -> WorkingClock:
        """Returns a clock that is open on just the days that this one closes whole."""
        raise NotImplementedError

    def definition(self) -> str:
        """Returns a text that differs for a clock with other hours."""
        raise NotImplementedError
