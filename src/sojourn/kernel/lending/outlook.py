"""A look at the capacities that plans will give, which changes nothing in the run."""

from __future__ import annotations

import math
from typing import Final, final

from sojourn.kernel.decimals import add, later
from sojourn.kernel.entity import Entity
from sojourn.kernel.lending.capacity import Capacity
from sojourn.kernel.lending.capacity_plan import PlanCursor, plan_of
from sojourn.kernel.lending.faults import awaiting, kept_out_by, units_of
from sojourn.kernel.simulation import Simulation

# How far plans are followed for a time at which their capacities meet.
_STEPS_AHEAD: Final = 200_000


@final
class Outlook:
    """The capacities that some resources will have together, from now until their plans repeat."""

    def __init__(self, sim: Simulation, members: list[Capacity]) -> None:
        self.capacities = {member: member.capacity.value for member in members}
        # The capacities before the latest change.
        self.before = dict(self.capacities)
        self._cursors: dict[Capacity, PlanCursor] = {}
        self._time = sim.now
        self._seen: set[tuple[tuple[int, float, float, float], ...]] = set()
        for member in members:
            plan = plan_of(member)
            cursor = None if plan is None else plan.look_ahead(sim)
            if cursor is not None:
                self._cursors[member] = cursor

    def lasting(self, member: Capacity, lasts: float) -> float:
        """How much of a member's capacity then stays on for some time."""
        if lasts == 0.0 or member not in self._cursors:
            return self.capacities[member]
        return self._cursors[member].lasting(later(self._time, lasts))

    def kept_out(self, member: Capacity, repairs: list[Entity], lasts: float) -> float:
        """How much of what then stays on for some time is not held, and waits for one of these repairs."""
        units = None if member.rota is None or member not in self._cursors else units_of(member)
        if units is None or len(repairs) == 0:
            return kept_out_by(member, repairs)
        cursor, until = self._cursors[member], -math.inf if lasts == 0.0 else later(self._time, lasts)
        return float(len([unit for unit in awaiting(units, repairs) if cursor.team_stays(unit.team, until)]))

    def on_duty(self, member: Capacity) -> float:
        """A member's capacity then, without those who are held past their shift."""
        return sum(self._cursors[member].on_duty(), 0.0) if member in self._cursors else member.capacity.value

    def held_on_duty(self, member: Capacity, entity: Entity) -> float:
        """How much of that an entity holds."""
        units = None if member.rota is None else units_of(member)
        if units is None:
            return entity.amount_held(member)
        if member not in self._cursors:
            return units.held_on_duty(entity)
        teams = self._cursors[member].on_duty()
        return float(len([unit for unit in units.held.get(entity, []) if teams[unit.team] > 0.0]))

    def staffing(self) -> tuple[float, ...]:
        """How many of each team of each member are then on duty."""
        return tuple([staff for cursor in self._cursors.values() for staff in cursor.on_duty()])

    def step(self) -> bool:
        """Moves on to the next change. Returns False if nothing new is to come."""
        cursors = self._cursors
        time = min([cursor.ends for cursor in cursors.values()], default=math.inf)
        if time == math.inf or len(self._seen) >= _STEPS_AHEAD:
            return False
        self._time = time
        for member, cursor in cursors.items():
            self.before[member] = self.capacities[member]
            if cursor.ends == time:
                cursor.move_on(time)
                self.capacities[member] = cursor.capacity()
        # A CAPACITY block may have made the present step unlike its repeats.
        state = tuple(
            [(int(one.step), one.capacity(), add(one.ends, -time), add(one.due, -time)) for one in cursors.values()]
        )
        is_new = state not in self._seen
        self._seen.add(state)
        return is_new
