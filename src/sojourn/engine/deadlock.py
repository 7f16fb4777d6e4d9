"""Finding entities that wait for each other for ever, and saying who holds and who wants what."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from sojourn.engine.queueing import RANDOM, Request
from sojourn.engine.values import number_text

if TYPE_CHECKING:
    from sojourn.engine.entity import Entity
    from sojourn.engine.resource import Resource
    from sojourn.engine.simulation import Simulation

_DESCRIBED: Final = 8


def requests_of(entity: Entity) -> list[Request]:
    found: list[Request] = []
    request = entity.request
    while request is not None and request.resource is not None:
        found.append(request)
        request = request.sibling
    return found


def deadlocked(sim: Simulation) -> list[Entity]:
    """Waiters without patience whose requests cannot fit even once everyone else has given everything back."""
    stuck: dict[Entity, None] = {}
    held_by_stuck: dict[Resource, float] = {}
    for entity in sim.population.alive():
        resource = entity.awaited()
        if resource is not None and not entity.pending and resource.spare_capacity() is not None:
            stuck[entity] = None
            for held, amount in entity.all_held():
                held_by_stuck[held] = held_by_stuck.get(held, 0.0) + amount
    awaited = {request.resource: None for entity in stuck for request in requests_of(entity)}
    if not any(resource in held_by_stuck for resource in awaited):
        return []
    lines = {resource: resource.queue.requests()[::-1] for resource in awaited if resource is not None}
    to_try = list(lines)
    while to_try:
        for entity in _able_to_go(to_try.pop(), lines, stuck, held_by_stuck):
            for held, amount in entity.all_held():
                held_by_stuck[held] -= amount
                to_try.append(held)
            to_try += [request.resource for request in requests_of(entity)[1:] if request.resource is not None]
    return list(stuck)


def _able_to_go(
    resource: Resource, lines: dict[Resource, list[Request]], stuck: dict[Entity, None], held: dict[Resource, float]
) -> list[Entity]:
    """Takes out of `stuck` those in the resource's line (which is listed last first) that could be served."""
    line = lines.get(resource, [])
    any_order = resource.overtake or resource.queue.order >= RANDOM
    freed: list[Entity] = []
    passed_over: list[Request] = []
    while line:
        entity = line[-1].entity
        if entity not in stuck:
            line.pop()
        elif all(_could_fit(request, held) for request in requests_of(entity)):
            del stuck[entity]
            freed.append(entity)
        elif any_order:
            passed_over.append(line.pop())
        else:
            break
    line.extend(reversed(passed_over))
    return freed


def _could_fit(request: Request, held: dict[Resource, float]) -> bool:
    resource = request.resource
    capacity = None if resource is None else resource.spare_capacity()
    if resource is None or capacity is None:
        return True
    return request.amount + held.get(resource, 0.0) <= capacity * (1.0 + 1e-9)


def describe_waiters(entities: list[Entity]) -> list[str]:
    """A line for each of the first few, those who hold something first."""
    ordered = [one for one in entities if one.holds_anything()] + [one for one in entities if not one.holds_anything()]
    lines = [_describe(entity) for entity in ordered[:_DESCRIBED]]
    if len(ordered) > _DESCRIBED:
        lines.append(f"and {len(ordered) - _DESCRIBED:,} more")
    return lines


def _describe(entity: Entity) -> str:
    held = [one.name if amount == 1.0 else f"{number_text(amount)} of {one.name}" for one, amount in entity.all_held()]
    wanted = [one.resource.describe_wait(one.amount) for one in requests_of(entity) if one.resource is not None]
    span = entity.block.present_span()
    holds = f"holds {', '.join(held)} and " if held else ""
    where = "" if span is None else f" at line {span.line}"
    return f"entity {entity.id} {holds}waits{where} for {' and '.join(wanted) or 'ever'}"
