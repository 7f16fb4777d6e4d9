"""Finding entities that wait for each other for ever, and saying who holds and who wants what."""

from __future__ import annotations

from typing import Final

from sojourn.kernel.entity import Entity
from sojourn.kernel.joint import joint_parts
from sojourn.kernel.lending.capacity import Capacity
from sojourn.kernel.lending.dependence import Dependence, is_blocked, is_needed
from sojourn.kernel.lending.faults import repairs_awaited_by
from sojourn.kernel.queueing import Request
from sojourn.kernel.resource import Resource
from sojourn.kernel.simulation import Simulation
from sojourn.kernel.values import number_text

_DESCRIBED: Final = 8


def deadlocked(sim: Simulation, until: float) -> list[Entity]:
    """The entities that can never go on, oldest first, by the waits that had begun at the time `until`."""
    search = _search(sim, until)
    suspects = [entity for entity in sim.population.made() if is_blocked(entity) and is_needed(entity)]
    if not search.solve(suspects + list(search.behind)):
        return []
    search = _search(sim, until)
    everyone = sim.population.alive()
    stuck = search.solve([entity for entity in everyone if is_blocked(entity) or entity in search.behind])
    return [entity for entity in everyone if entity in stuck]


def stranded(sim: Simulation) -> list[Entity]:
    """The visible entities that wait, oldest first. In a run that has no events left, they do so for ever."""
    return [entity for entity in sim.population.alive() if is_blocked(entity) and not entity.virtual]


def time_formed(sim: Simulation, stuck: list[Entity]) -> float:
    """When the last of the waits began that make a deadlock, without those that only piled up behind it."""
    times = sorted({request.since for entity in stuck for request in entity.requests()})
    low, high = 0, len(times) - 1
    while low < high:
        middle = (low + high) // 2
        search = _search(sim, times[middle])
        if search.solve([one for one in stuck if is_needed(one) or one in search.behind]):
            high = middle
        else:
            low = middle + 1
    return times[low] if times else sim.now


def _search(sim: Simulation, until: float) -> Dependence:
    """A search that knows who waits for others themselves: on a belt, as a rider, or for an end."""
    search = Dependence(sim, True, [], until)
    resources = {one: None for one in sim.components.values() if isinstance(one, Resource) and not one.is_lent}
    for entity in sim.population.made():
        extras = entity.extras
        if extras is not None:
            for ending in extras.endings:
                resources[ending] = None
            if extras.load is not None:
                resources[extras.load] = None
    for resource in resources:
        search.follow(resource.held_up(sim))
    return search


def describe_waiters(entities: list[Entity]) -> list[str]:
    """Says who holds and who wants what: a line for each of the first few, with those that others wait for first."""
    first = [one for one in entities if one.holds_anything() or is_needed(one)][:_DESCRIBED]
    rest = [one for one in entities[:_DESCRIBED] if one not in first]
    lines = [_describe(one) for one in (first + rest)[:_DESCRIBED]]
    if len(entities) > _DESCRIBED:
        lines.append(f"and {len(entities) - _DESCRIBED:,} more")
    return lines


def _waits(requests: list[Request]) -> list[str]:
    return [one.resource.describe_wait_of(one) for one in requests if one.resource is not None]


def _describe(entity: Entity) -> str:
    held = [one.name if amount == 1.0 else f"{number_text(amount)} of {one.name}" for one, amount in entity.all_held()]
    cases = [" and ".join(_waits(joint_parts(first))) for first in entity.cases()]
    wanted = [" or ".join(cases)] if cases else []
    wanted += _waits([] if entity.extras is None else entity.extras.reclaims)
    for one, _ in entity.all_held():
        if isinstance(one, Capacity) and repairs_awaited_by(one, entity):
            wanted.append(f"the repair of {one.name}")
    span = entity.block.present_span()
    who = entity.block.stands_for() or f"entity {entity.id}"
    holds = f"holds {', '.join(held)} and " if held else ""
    where = "" if span is None else f" at line {span.line}"
    if entity.halted:
        otherwise = "the end of its interruption"
    else:
        otherwise = "ever"
        for one, _ in entity.all_held():
            otherwise = one.describe_blockage() or otherwise
    return f"{who} {holds}waits{where} for {' and '.join(wanted) or otherwise}"
