"""A SCHEDULE: a resource's capacity, step by step."""

from __future__ import annotations

import math
from typing import final

from mypy_extensions import i64

from sojourn.errors import Fault
from sojourn.kernel.block import Expression
from sojourn.kernel.decimals import add, later
from sojourn.kernel.lending.capacity import Capacity
from sojourn.kernel.lending.capacity_plan import CapacityPlan, PlanCursor
from sojourn.kernel.lending.dependence import blocked_holders, suspect_repairs
from sojourn.kernel.limits import UNLIMITED
from sojourn.kernel.simulation import Simulation
from sojourn.kernel.state import Saved, SavedSince2


@final
class Position(PlanCursor):
    """A step of a timetable."""

    def __init__(self, steps: list[tuple[float, float]], repeat: bool, step: i64, due: float, ends: float) -> None:
        super().__init__(step, due, ends)
        self.steps = steps
        self.repeat = repeat
        # What a CAPACITY block has made of this step, or -1.
        self.set_to = -1.0

    def capacity(self) -> float:
        return self.steps[self.step][1] if self.set_to < 0.0 else self.set_to

    def move_on(self, now: float) -> None:
        self.set_to = -1.0
        while True:
            self.step = (self.step + 1) % len(self.steps)
            duration = self.steps[self.step][0]
            if not self.repeat and self.step + 1 == len(self.steps):
                self.due = math.inf
            elif duration > 0.0:
                self.due = later(self.due, duration)
            if self.due > now:
                break
        self.ends = self.due

    def lasting(self, until: float) -> float:
        ahead = Position(self.steps, self.repeat, self.step, self.due, self.ends)
        least = self.capacity()
        # A whole cycle has shown all that there is.
        for _ in range(len(self.steps)):
            if ahead.ends >= until or least == 0.0:
                break
            ahead.move_on(ahead.ends)
            least = min(least, ahead.capacity())
        return least


@final
class Schedule(CapacityPlan):
    """A timetable of one resource's capacity.

    `steps` are (duration, capacity). `rule` says what a cut below what is held does.
    """

    def __init__(self, resource: Capacity, steps: list[tuple[float, float]], repeat: bool, rule: str) -> None:
        super().__init__("schedule", resource, rule, repeat)
        for duration, capacity in steps:
            resource.check_amount(capacity)
            if duration < 0.0:
                raise Fault("a step of a schedule cannot have a negative duration")
        if repeat and not any(duration > 0.0 for duration, _ in steps):
            raise Fault("a schedule that repeats needs a step with a positive duration")
        self.steps: SavedSince2[list[tuple[float, float]]] = steps
        # For forecasts, which draw random steps again: how they were written, and how they first came out.
        self.written: Expression | None = None
        self.first_drawn = steps
        self.step: Saved[i64] = 0
        # When the timetable has the present step end. A snapshot of format 1 leaves it unknown, which is -1.
        self.due: SavedSince2[float] = -1.0
        # Under WAIT: the step's duration has not started, because more is held than it allows.
        self.winding_down: Saved[bool] = False
        # The greatest capacity from each step on.
        self._best: list[float] = []
        best = 0.0 if repeat else steps[-1][1]
        for duration, capacity in steps[::-1]:
            best = max(best, capacity) if duration > 0.0 else best
            self._best.append(best)
        self._best.reverse()
        resource.ceiling = max(resource.ceiling, best)

    def start(self, sim: Simulation) -> None:
        self.start_from(sim, sim.now)

    def start_from(self, sim: Simulation, origin: float) -> None:
        """Begins with the step that is under way, if the first began at the time `origin`."""
        resource = self.resource
        cycle = math.fsum([duration for duration, _ in self.steps])
        if self.repeat:
            origin = add(origin, (sim.now - origin) // cycle * cycle)
        position = Position(self.steps, self.repeat, -1, origin, origin)
        position.move_on(sim.now)
        self.take_charge(sim)
        if sim.now == resource.capacity.since and resource.holders == 0:
            resource.capacity.value = position.capacity()
            resource.capacity.reset(sim.now)
        self.step = position.step
        if resource.in_whole_units:
            best = self.best_to_come()
            resource.manage(sim).track_units(sim).provide(sim, 0 if best == UNLIMITED else i64(best))
        self.begin(sim, position)

    def best_to_come(self) -> float:
        present = 0.0 if self.winding_down else self.resource.capacity.value
        return max(present, self._best[0 if self.repeat else self.step])

    def longest_stretch(self) -> float:
        lasting = [step for step in self.steps if step[0] > 0.0]
        if not self.repeat or all(capacity > 0.0 for _, capacity in lasting):
            return math.inf
        longest = stretch = 0.0
        for duration, capacity in lasting + lasting:
            stretch = add(stretch, duration) if capacity > 0.0 else 0.0
            longest = max(longest, stretch)
        return longest

    def capacity_due(self) -> float:
        return self.steps[self.step][1] if self.winding_down else math.inf

    def close(self, sim: Simulation) -> None:
        self.resource.close_down_to(self.following(sim).capacity())

    def change(self, sim: Simulation) -> None:
        self.begin(sim, self.following(sim))

    def following(self, sim: Simulation) -> Position:
        """The step that begins now, as the present one ends."""
        position = Position(self.steps, self.repeat, self.step, sim.now if self.due < 0.0 else self.due, sim.now)
        position.move_on(sim.now)
        return position

    def look_ahead(self, sim: Simulation) -> PlanCursor | None:
        end = self.next_change
        if self.winding_down:
            # Only a repair, which holds it as its crew, can still give it back.
            if not any(entity.block.mends is not None for entity in self.resource.manage(sim).holds):
                return None
            ends = sim.events.time_after(self.steps[self.step][0])
        elif end is not None and end.pending:
            ends = sim.events.time_of(end)
        else:
            return None
        due = ends if self.due < 0.0 else self.due
        if due == math.inf:
            return None
        position = Position(self.steps, self.repeat, self.step, due, ends)
        if not self.winding_down:
            position.set_to = self.resource.capacity.value
        return position

    def begin(self, sim: Simulation, position: Position) -> None:
        """Puts a step into force."""
        self.step = position.step
        self.due = position.due
        resource = self.resource
        held = resource.occupied.value
        self.winding_down = self.rule == "WAIT" and held > position.capacity()
        if self.winding_down:
            sim.arbiter.contest(sim, resource)
        else:
            self.change_at(sim, self.due)
        resource.closing_to = math.inf
        resource.set_capacity(sim, held if self.winding_down else position.capacity(), self.evicts, self.hands_over)
        # A deadlock can form with no new wait: as the last hope of more capacity passes.
        for entity in [] if self.repeat else blocked_holders(resource):
            sim.arbiter.blocked(sim, entity)
        suspect_repairs(sim, resource)

    def wind_down(self, sim: Simulation) -> None:
        """Under WAIT, each unit goes off as it is given back."""
        if self.winding_down:
            capacity = self.steps[self.step][1]
            self.resource.capacity.set(sim.now, max(capacity, self.resource.occupied.value))
            if self.resource.occupied.value <= capacity:
                self._start_duration(sim)

    def stop_winding_down(self, sim: Simulation) -> None:
        """Starts the step's duration now, and leaves the holders in overtime."""
        self._start_duration(sim)
        self.resource.set_capacity(sim, self.steps[self.step][1], False)

    def _start_duration(self, sim: Simulation) -> None:
        self.winding_down = False
        if self.repeat or self.step + 1 < len(self.steps):
            self.change_at(sim, sim.events.time_after(self.steps[self.step][0]))
