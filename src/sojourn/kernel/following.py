"""An expression together with what it reads, so that a component can hear when its value may have changed."""

from __future__ import annotations

from collections.abc import Callable
from typing import final

from mypy_extensions import i64

from sojourn.errors import Span
from sojourn.kernel.block import Expression
from sojourn.kernel.component import Subject
from sojourn.kernel.entity import Entity
from sojourn.kernel.expressions.reads import UNKNOWN, reads
from sojourn.kernel.simulation import Simulation
from sojourn.kernel.state import Transient
from sojourn.kernel.watchers.base import Poller, each_watcher


@final
class _Relay(Subject):
    def hear(self, sim: Simulation) -> None:
        self.announce(sim)


def _relay_of(sim: Simulation) -> Subject:
    """What announces after every event. A run has one: watchers nest, and a long chain of them would crash."""
    for watcher in each_watcher(sim.watcher):
        if isinstance(watcher, Poller):
            return watcher.listener
    relay = _Relay("")
    sim.watch(Poller(relay))
    return relay


@final
class Followed:
    """An expression with a list of what it reads."""

    def __init__(self, expression: Expression) -> None:
        self.expression = expression
        self.subjects: list[Subject] = []
        # The times that it compares the clock with.
        self.thresholds: list[Expression] = []
        # Whether its value differs from one entity, or one evaluation, to the next.
        self.personal = False
        # Whether it reads something that announces no changes.
        self.opaque = False
        # What it reads that changes with time alone, other than by a threshold; "" for nothing.
        self.drifts = ""
        # Of the form of a Python function: tells the items that cannot change as they lie.
        self.is_frozen: Callable[[object], bool] | None = None
        # Gives the same text for the entities whose tests are one and the same Python function.
        self.likeness: Expression | None = None
        # Whether it is a Python test that has compared the clock, and with which times when it was last false.
        self.reads_clock: Transient[bool] = False
        self.compared_with: Transient[list[float]] = []
        self._kinds: Transient[i64] = -1

    def kinds_read(self) -> i64:
        """Returns the flags of `reads` for its expression."""
        if self._kinds < 0:
            self._kinds = UNKNOWN if self.opaque else reads(self.expression)
        return self._kinds

    def follow(self, sim: Simulation, listener: Subject) -> None:
        """Has the listener hear whenever the value may have changed."""
        for subject in self.subjects:
            subject.subscribe(listener)
        if self.opaque:
            _relay_of(sim).subscribe(listener)

    def number(self, sim: Simulation, entity: Entity, listener: Subject | None, span: Span | None) -> float:
        """Returns the value now. The listener subscribes to whatever is found by name on the way."""
        reader = sim.reader
        blame = sim.blame
        sim.reader = listener
        sim.blame = span
        number = self.expression.number(sim, entity)
        sim.reader = reader
        sim.blame = blame
        return number
