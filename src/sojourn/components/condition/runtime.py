"""CONDITIONS: entities held until an expression is true for them."""

from __future__ import annotations

import math
from typing import cast, final

from sojourn.components.condition.indexes import Alike, Timetable, time_to_look
from sojourn.components.condition.prospects import will_pass
from sojourn.kernel.block import Expression
from sojourn.kernel.entity import Entity
from sojourn.kernel.events import ARRIVAL, Event
from sojourn.kernel.expressions.reads import OWN, SAVEVALUES, UNKNOWN, reads, reads_only
from sojourn.kernel.following import Followed
from sojourn.kernel.lending.run_end import StateWait
from sojourn.kernel.queueing import Request
from sojourn.kernel.sifting.plan import narrows
from sojourn.kernel.sifting.sieve import ALL, SHORT
from sojourn.kernel.sifting.sifted import Effort, Line
from sojourn.kernel.sifting.values import value_or_none
from sojourn.kernel.simulation import Simulation
from sojourn.kernel.state import Transient


@final
class _Alarm(Event):
    """The next time at which the clock alone could make a condition true."""

    def __init__(self, conditions: Conditions) -> None:
        super().__init__()
        self.conditions = conditions
        self.rank = ARRIVAL

    def describe(self) -> str:
        return f"conditions {self.conditions.name}"

    def fire(self, sim: Simulation) -> Entity | None:
        sim.active = sim.nobody
        self.conditions.check(sim)
        return None


@final
class Conditions(StateWait):
    """Holds entities until a condition is true for them. Unless `automatic`, it is tested only by `check`."""

    def __init__(self, name: str, now: float, condition: Followed, automatic: bool) -> None:
        super().__init__(name, "conditions", now)
        self.condition = condition
        self.automatic = automatic
        self.alarm: Transient[_Alarm | None] = None
        self.checking: Transient[bool] = False
        self.changed: Transient[bool] = False
        self.effort: Transient[Effort] = Effort()
        self.line: Transient[Line | None] = None
        self.alike: Transient[Alike | None] = None
        self.clock_effort: Transient[Effort] = Effort()
        self.timetables: Transient[dict[Expression, Timetable]] = {}

    def start(self, sim: Simulation) -> None:
        if self.automatic:
            self.condition.follow(sim, self)

    def fits(self, sim: Simulation, entity: Entity, amount: float) -> bool:
        return self.condition.number(sim, entity, self if self.automatic else None, self.span) != 0.0

    def may_come_true(self, sim: Simulation, waiters: list[Entity], live_repairs: dict[Entity, None]) -> bool:
        return self.automatic and will_pass(sim, self, self.condition, waiters, live_repairs)

    def join(self, sim: Simulation, request: Request, amount: float, priority: float) -> None:
        if self.automatic:
            for threshold in self.condition.thresholds:
                self._wake_at(sim, _time_for(sim, threshold, request.entity))
            if self.condition.reads_clock:
                self._watch_compared(sim)
        super().join(sim, request, amount, priority)

    def hear(self, sim: Simulation) -> None:
        if self.queue.head is not None:
            self.check(sim)

    def serve(self, sim: Simulation) -> None:
        if self.automatic:
            self.check(sim)
        self.announce(sim)

    def check(self, sim: Simulation) -> None:
        """Frees every held entity that passes now."""
        self.changed = True
        # Freeing some can change what the condition reads, which calls this again.
        if self.checking:
            return
        self.checking = True
        while self.changed:
            self.changed = False
            if self.condition.reads_clock:
                self._forget_compared(sim)
            passing = self._passing(sim)
            for request in passing:
                # Freeing one may have let another case of its SELECT win.
                if request.resource is self:
                    self.admit(sim, request)
            if passing:
                self.announce(sim)
        self.checking = False
        if self.automatic and self.condition.thresholds:
            if self.alarm is not None:
                sim.events.cancel(self.alarm)
            self._watch_clock(sim)
        elif self.condition.reads_clock:
            self._watch_compared(sim)

    def _forget_compared(self, sim: Simulation) -> None:
        self.condition.compared_with = []
        if self.alarm is not None:
            sim.events.cancel(self.alarm)

    def _watch_compared(self, sim: Simulation) -> None:
        for time in self.condition.compared_with:
            self._wake_at(sim, time_to_look(sim.now, time))
        self.condition.compared_with = []
        if self.alike is not None:
            for timetable in self.alike.timetables.values():
                self._wake_at(sim, timetable.next_time(sim.now))

    def _passing(self, sim: Simulation) -> list[Request]:
        head = self.queue.head
        if head is None:
            return []
        if not self.condition.personal:
            return self.queue.requests() if self.fits(sim, head.entity, 1.0) else []
        if self.queue.length.value <= float(SHORT):
            requests = self.queue.requests()
        elif self.condition.likeness is not None:
            return self._passing_alike(sim, self.condition.likeness)
        else:
            requests = self._candidates(sim)
        sim.charge(len(requests))
        return [request for request in requests if self.fits(sim, request.entity, 1.0)]

    def _candidates(self, sim: Simulation) -> list[Request]:
        """Those of a long queue who may pass."""
        line = self.line
        if line is not None and not line.spent:
            return [cast(Request, entry.member) for entry in line.sieve.first(sim, sim.nobody, ALL)]
        requests = self.queue.requests()
        self.effort.add(len(requests))
        if self.effort.pays_for(self.queue.length.value) and narrows(self.condition.expression):
            line = Line(self.queue, self.condition.expression, False, self if self.automatic else None)
            self.line = line
            self.keep(sim, line)
        return requests

    def _passing_alike(self, sim: Simulation, likeness: Expression) -> list[Request]:
        alike = self.alike
        if alike is None or alike.spent:
            alike = Alike(self.queue, self.condition.expression, likeness)
            self.alike = alike
            self.keep(sim, alike)
        return alike.passing(sim, self)

    def _watch_clock(self, sim: Simulation) -> None:
        head = self.queue.head
        if head is None:
            return
        if not self.condition.personal:
            for threshold in self.condition.thresholds:
                self._wake_at(sim, _time_for(sim, threshold, head.entity))
            return
        scanned = self.condition.thresholds
        if self.queue.length.value > float(SHORT):
            scanned = [threshold for threshold in scanned if not self._watch_at_once(sim, threshold, head.entity)]
        if len(scanned) > 0:
            for request in self.queue.requests():
                sim.charge(1)
                for threshold in scanned:
                    self._wake_at(sim, _time_for(sim, threshold, request.entity))

    def _watch_at_once(self, sim: Simulation, threshold: Expression, anyone: Entity) -> bool:
        """Sets the alarm by one threshold without going through the queue, and returns True, if it can."""
        timetable = self.timetables.get(threshold)
        if timetable is not None and timetable.is_sound():
            self._wake_at(sim, timetable.next_time(sim.now))
            return True
        if reads(threshold) & (OWN | UNKNOWN) == 0:
            self._wake_at(sim, _time_for(sim, threshold, anyone))
            return True
        self.clock_effort.add(int(self.queue.length.value))
        if reads_only(threshold, OWN | SAVEVALUES) and self.clock_effort.pays_for(self.queue.length.value):
            self.timetables[threshold] = Timetable(threshold)
            self.keep(sim, self.timetables[threshold])
        return False

    def _wake_at(self, sim: Simulation, time: float) -> None:
        if time < math.inf:
            if self.alarm is None:
                self.alarm = _Alarm(self)
            if not self.alarm.pending or time < sim.events.time_of(self.alarm):
                sim.events.at(time, self.alarm)


def _time_for(sim: Simulation, threshold: Expression, entity: Entity) -> float:
    time = value_or_none(threshold, sim, entity)
    # The condition has just been tested, so AND or OR shields a part that fails until something changes.
    return time_to_look(sim.now, time) if isinstance(time, float) else math.inf
