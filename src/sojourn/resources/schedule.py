"""A SCHEDULE: a resource's capacity, step by step."""

from __future__ import annotations

import math
from typing import Final, final

from mypy_extensions import i64

from sojourn.engine.background import Background
from sojourn.engine.component import Component
from sojourn.engine.events import CAPACITY
from sojourn.engine.simulation import Simulation
from sojourn.errors import Fault
from sojourn.resources.capacity import Capacity
from sojourn.resources.facility import Facility
from sojourn.resources.prospects import frees_an_onlooker, holds_someone_up

RULES: Final = ("IGNORE", "WAIT", "PREEMPT")


@final
class _StepEnd(Background):
    def __init__(self, schedule: Schedule) -> None:
        super().__init__(schedule.span)
        self.owner = schedule
        self.rank = CAPACITY

    def describe(self) -> str:
        return self.owner.name

    def occur(self, sim: Simulation) -> None:
        self.owner.begin(sim, (self.owner.step + 1) % len(self.owner.steps))

    def awaited(self, sim: Simulation) -> bool:
        resource = self.owner.resource
        return holds_someone_up(sim, resource, []) or frees_an_onlooker(sim, resource, self.owner.to_come())


@final
class Schedule(Component):
    """`steps` are (duration, capacity). `rule` says what a cut below what is held does; it is one of RULES."""

    def __init__(self, resource: Capacity, steps: list[tuple[float, float]], repeat: bool, rule: str) -> None:
        super().__init__(f"the schedule of {resource.name}", "schedule", "")
        if rule not in RULES:
            raise Fault(f"a schedule's rule is one of {', '.join(RULES)}, not {rule}")
        for duration, capacity in steps:
            resource.check_amount(capacity)
            if duration <= 0.0:
                raise Fault("each step of a schedule needs a positive duration")
        self.resource = resource
        self.steps = steps
        self.repeat = repeat
        self.rule = rule
        self.step: i64 = 0
        # Under WAIT: the step's duration has not started, because more is held than it allows.
        self.winding_down = False
        self.step_end: _StepEnd | None = None
        resource.ceiling = max(resource.ceiling, max([capacity for _, capacity in steps]))

    def start(self, sim: Simulation) -> None:
        resource = self.resource
        resource.manage(sim).schedule = self
        if sim.now == resource.capacity.since and resource.holders == 0:
            resource.capacity.value = self.steps[0][1]
        if isinstance(resource, Facility):
            units = resource.track_units(sim)
            units.provide(sim, i64(self.best_to_come()))
        self.begin(sim, 0)

    def to_come(self) -> list[float]:
        return [capacity for _, capacity in (self.steps if self.repeat else self.steps[self.step :])]

    def best_to_come(self) -> float:
        return max(self.resource.capacity.value, max(self.to_come()))

    def capacity_due(self) -> float:
        """What the capacity is being wound down to, or infinity if it is not."""
        return self.steps[self.step][1] if self.winding_down else math.inf

    def begin(self, sim: Simulation, step: i64) -> None:
        self.step = step
        capacity = self.steps[step][1]
        held = self.resource.occupied.value
        self.winding_down = self.rule == "WAIT" and held > capacity
        if not self.winding_down:
            self._time_the_step(sim)
        self.resource.set_capacity(sim, held if self.winding_down else capacity, self.rule == "PREEMPT")

    def wind_down(self, sim: Simulation) -> None:
        """Under WAIT, each unit goes off as it is given back."""
        if self.winding_down:
            capacity = self.steps[self.step][1]
            self.resource.capacity.set(sim.now, max(capacity, self.resource.occupied.value))
            if self.resource.occupied.value <= capacity:
                self.winding_down = False
                self._time_the_step(sim)

    def _time_the_step(self, sim: Simulation) -> None:
        if self.repeat or self.step + 1 < len(self.steps):
            if self.step_end is None:
                self.step_end = _StepEnd(self)
            self.step_end.schedule(sim, sim.events.time_after(self.steps[self.step][0]))
