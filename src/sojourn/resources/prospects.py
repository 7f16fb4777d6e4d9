"""Whether a coming shift or repair could let some entity go on, which is what keeps a run alive."""

from __future__ import annotations

from sojourn.engine.joint import ring_of
from sojourn.engine.queueing import Request
from sojourn.engine.resource import Resource
from sojourn.engine.simulation import Simulation
from sojourn.resources.capacity import Capacity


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
