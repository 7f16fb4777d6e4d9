"""Who holds a facility or storage, and taking it from them.

A resource keeps a roster only if something needs it: preemption, a pool, a schedule or a failure.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, final

from mypy_extensions import i64

from sojourn.engine.entity import Entity
from sojourn.engine.procedure import Procedure
from sojourn.engine.queueing import Request
from sojourn.engine.simulation import Simulation
from sojourn.engine.statistics import Level
from sojourn.engine.suspension import change_delay_left, resume, suspend

if TYPE_CHECKING:
    from sojourn.resources.capacity import Capacity
    from sojourn.resources.pool import Pool
    from sojourn.resources.schedule import Schedule
    from sojourn.resources.units import Units


@final
class Hold:
    def __init__(self, resource: Capacity, entity: Entity, order: i64) -> None:
        self.resource = resource
        self.entity = entity
        self.order: i64 = order
        # The priority of its request, if that had its own; and whether that request could preempt.
        self.own_priority: float | None = None
        self.preempts = False

    @property
    def priority(self) -> float:
        return self.entity.priority if self.own_priority is None else self.own_priority

    @property
    def amount(self) -> float:
        return self.entity.amount_held(self.resource)


@final
class Reclaim(Request):
    """A victim's request to have back what was taken from it."""

    def __init__(self, hold: Hold) -> None:
        super().__init__(hold.entity)
        self.hold = hold


@final
class Terms:
    """What a request asks beyond an amount."""

    def __init__(self, priority: float | None, preempts: bool) -> None:
        self.priority = priority
        self.preempts = preempts


@final
class Roster:
    def __init__(self, resource: Capacity, now: float) -> None:
        self.resource = resource
        self.holds: dict[Entity, Hold] = {}
        self.pools: list[Pool] = []
        self.units: Units | None = None
        self.schedule: Schedule | None = None
        # What is held beyond the capacity, and what is held of failed units.
        self.overtime = Level(now)
        self.stalled = Level(now)
        self.restarts = False
        self.on_preempt: Procedure | None = None
        self.preemptions: i64 = 0

    def taken(self, sim: Simulation, entity: Entity, amount: float) -> None:
        sim.requests += 1
        hold = self.holds.get(entity)
        if hold is None:
            hold = Hold(self.resource, entity, sim.requests)
            self.holds[entity] = hold
        terms = terms_of(sim, entity)
        if terms is not None:
            hold.own_priority = terms.priority
            hold.preempts = terms.preempts
        if self.units is not None:
            self.units.assign(sim, entity, i64(amount))
        self.changed(sim)

    def returned(self, sim: Simulation, entity: Entity, amount: float, finished: bool) -> None:
        """`finished` is False when it was taken from the entity."""
        if entity.amount_held(self.resource) == 0.0:
            del self.holds[entity]
        if self.schedule is not None:
            self.schedule.wind_down(sim)
        if self.units is not None:
            self.units.vacate(sim, entity, i64(amount), finished)
        self.changed(sim)
        if finished:
            for pool in self.pools:
                pool.member_returned(sim, entity, self.resource)

    def changed(self, sim: Simulation) -> None:
        resource = self.resource
        if self.units is not None:
            self.units.staff(sim)
            self.stalled.set(sim.now, float(self.units.stalled))
        self.overtime.set(sim.now, max(0.0, resource.occupied.value - self.stalled.value - resource.capacity.value))
        resource.measure_room()

    def reset(self, sim: Simulation) -> None:
        self.overtime.reset(sim.now)
        self.stalled.reset(sim.now)
        self.preemptions = 0
        if self.units is not None:
            self.units.reset(sim)


def terms_of(sim: Simulation, entity: Entity) -> Terms | None:
    """Those of the request that the entity is making, or waits with."""
    if sim.terms is not None and entity is sim.active:
        terms: object = sim.terms
    elif entity.extras is None:
        return None
    else:
        terms = entity.extras.terms
    return terms if isinstance(terms, Terms) else None


def _latest_first(hold: Hold) -> int:
    return -hold.order


def choose_victims(holds: list[Hold], needed: float) -> list[Hold] | None:
    """As few of the holds as free `needed`, latest first; None if all of them would not."""
    waiting = sorted(holds, key=_latest_first) if len(holds) > 1 else holds
    chosen: list[Hold] = []
    while needed > 1e-12:
        if not waiting:
            return None
        victim = waiting[0]
        for hold in waiting:
            # Evicting one that can preempt would only have it evict another.
            if not victim.preempts:
                break
            if hold.priority < victim.priority:
                victim = hold
        waiting.remove(victim)
        chosen.append(victim)
        needed -= victim.amount
    for hold in chosen[-2::-1]:
        if needed + hold.amount <= 1e-12:
            needed += hold.amount
            chosen.remove(hold)
    return chosen


def evict(sim: Simulation, hold: Hold) -> None:
    """The victim stands still until it has it all back, and queues ahead of its equals."""
    resource = hold.resource
    entity = hold.entity
    roster = resource.manage(sim)
    reclaim = Reclaim(hold)
    reclaim.resource = resource
    reclaim.amount = hold.amount
    reclaim.priority = hold.priority
    reclaim.since = sim.now
    reclaim.arrival = -sim.requests
    sim.tell("preempt", entity, resource, reclaim.amount)
    suspend(sim, entity)
    if roster.restarts:
        change_delay_left(entity, entity.delay_length)
    resource.reduce(sim, entity, reclaim.amount, reclaim.amount, False)
    resource.queue.add(sim.now, reclaim, True)
    entity.extra().reclaims.append(reclaim)
    roster.preemptions += 1
    sim.react(roster.on_preempt, entity)


def restore(sim: Simulation, resource: Capacity, reclaim: Reclaim) -> None:
    entity = reclaim.entity
    resource.queue.remove(sim.now, reclaim)
    reclaim.resource = None
    entity.extra().reclaims.remove(reclaim)
    resource.grant(sim, entity, reclaim.amount)
    hold = resource.manage(sim).holds[entity]
    hold.own_priority = reclaim.hold.own_priority
    hold.preempts = reclaim.hold.preempts
    sim.tell("regain", entity, resource, reclaim.amount)
    resume(sim, entity)


def abandon(sim: Simulation, resource: Capacity, reclaim: Reclaim) -> None:
    """The victim no longer wants it back."""
    reclaim.entity.extra().reclaims.remove(reclaim)
    for pool in resource.manage(sim).pools:
        pool.member_returned(sim, reclaim.entity, resource)
    resume(sim, reclaim.entity)


def make_room(sim: Simulation, parts: list[Capacity], entity: Entity, amount: float, priority: float) -> bool:
    """Evicts holders of lower priority from the parts of a resource, if that lets the amount fit."""
    holds: list[Hold] = []
    for part in parts:
        roster = part.manage(sim)
        if part.locked:
            continue
        # Beyond a cut capacity, evicting would free nothing until the surplus has gone.
        room = part.room if roster.schedule is None else min(part.room, roster.schedule.capacity_due())
        if part.occupied.value <= room or len(parts) == 1:
            amount -= room - part.occupied.value
            for hold in roster.holds.values():
                stalled = roster.units is not None and roster.units.is_stalled(hold.entity)
                if hold.priority < priority and hold.entity is not entity and not stalled:
                    holds.append(hold)
    victims = choose_victims(holds, amount)
    if not victims:
        return False
    for victim in victims:
        evict(sim, victim)
    return True
