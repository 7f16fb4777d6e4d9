"""Whether a coming shift or repair could let some entity go on, which is what keeps a run alive."""

from __future__ import annotations

from sojourn.engine.entity import Entity
from sojourn.engine.joint import ring_of
from sojourn.engine.queueing import Request
from sojourn.engine.resource import Resource
from sojourn.engine.simulation import Simulation
from sojourn.errors import Fault
from sojourn.resources.capacity import Capacity
from sojourn.resources.conditions import Conditions


def _could_be_served(request: Request) -> bool:
    """At the best capacity still to come, if nobody gives anything back."""
    for one in ring_of(request):
        room = 0.0
        for part in [] if one.resource is None else one.resource.parts():
            if isinstance(part, Capacity) and not part.locked:
                schedule = None if part.roster is None else part.roster.schedule
                best = part.capacity.value if schedule is None else schedule.best_to_come()
                room += max(0.0, best - part.occupied.value)
        if one.amount > room * (1.0 + 1e-9):
            return False
    return True


def holds_someone_up(sim: Simulation, resource: Capacity, visited: list[Resource]) -> bool:
    """Whether an entity of the model waits for the resource to come on shift or be mended, even through a repair."""
    if resource in visited:
        return False
    visited.append(resource)
    roster = resource.manage(sim)
    waiting = [entity for entity in roster.holds if roster.units is not None and roster.units.is_stalled(entity)]
    for rival in resource.rivals():
        for request in rival.queue.requests():
            if _could_be_served(request):
                waiting.append(request.entity)
            elif not rival.overtake:
                break
    return any(not entity.block.in_background or entity.block.matters(sim, visited) for entity in waiting)


def onlookers(resource: Capacity) -> list[tuple[Conditions, Entity]]:
    """The visible entities that wait for a condition which reads the resource."""
    found: list[tuple[Conditions, Entity]] = []
    for rival in resource.rivals():
        for listener in rival.listeners or {}:
            if isinstance(listener, Conditions):
                found += [(listener, one.entity) for one in listener.queue.requests() if not one.entity.virtual]
    return found


def frees_an_onlooker(sim: Simulation, resource: Capacity, capacities: list[float]) -> bool:
    """Whether one of them would pass its condition at one of these capacities, with every unit in order."""
    roster = resource.manage(sim)
    present, units = resource.capacity.value, roster.units
    roster.units = None
    frees = False
    for conditions, entity in onlookers(resource):
        for capacity in capacities:
            resource.capacity.value = capacity
            try:
                frees = frees or conditions.fits(sim, entity, 1.0)
            except Fault:
                # The run meets this error for itself, when that capacity comes.
                sim.blame = sim.reader = None
                frees = True
    resource.capacity.value, roster.units = present, units
    return frees
