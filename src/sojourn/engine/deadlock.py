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


def deadlocked(sim: Simulation) -> list[Entity]:
    """Waiters without patience whose requests cannot fit even once everyone else has given everything back."""
    if not any(_waits_while_holding(entity) for entity in sim.population.made()):
        return []
    stuck: dict[Entity, None] = {}
    held_by_stuck: dict[Resource, float] = {}
    for entity in sim.population.alive():
        if not entity.pending and _waits_to_borrow(entity):
            stuck[entity] = None
            for held, amount in entity.all_held():
                held_by_stuck[held] = held_by_stuck.get(held, 0.0) + amount
    awaited = {request.resource: None for entity in stuck for request in entity.requests()}
    lines = {resource: resource.queue.requests()[::-1] for resource in awaited if resource is not None}
    served_from: dict[Resource, list[Resource]] = {}
    for line in lines:
        for part in line.parts():
            served_from.setdefault(part, []).append(line)
    if not any(part in held_by_stuck for part in served_from):
        return []
    to_try = list(lines)
    while to_try:
        for entity in _able_to_go(to_try.pop(), lines, stuck, held_by_stuck):
            for held, amount in entity.all_held():
                held_by_stuck[held] -= amount
                to_try += served_from.get(held, [])
            to_try += [request.resource for request in entity.requests() if request.resource is not None]
    return list(stuck)


def _waits_while_holding(entity: Entity) -> bool:
    return entity.holds_anything() and _waits_to_borrow(entity) and any(one.is_lent for one, _ in entity.all_held())


def _waits_to_borrow(entity: Entity) -> bool:
    resource = entity.awaited()
    return (resource is not None and resource.is_lent) or (
        entity.extras is not None and len(entity.extras.reclaims) > 0
    )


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
        elif all(_could_fit(request, held) for request in entity.requests()):
            del stuck[entity]
            freed.append(entity)
        elif any_order:
            passed_over.append(line.pop())
        else:
            break
    line.extend(reversed(passed_over))
    return freed


def _could_fit(request: Request, held: dict[Resource, float]) -> bool:
    return request.resource is None or request.resource.could_fit(request.amount, held)


def describe_waiters(entities: list[Entity]) -> list[str]:
    """A line for each of the first few, those who hold something first."""
    ordered = [one for one in entities if one.holds_anything()] + [one for one in entities if not one.holds_anything()]
    lines = [_describe(entity) for entity in ordered[:_DESCRIBED]]
    if len(ordered) > _DESCRIBED:
        lines.append(f"and {len(ordered) - _DESCRIBED:,} more")
    return lines


def _describe(entity: Entity) -> str:
    held = [one.name if amount == 1.0 else f"{number_text(amount)} of {one.name}" for one, amount in entity.all_held()]
    span = entity.block.present_span()
    wanted = [one.resource.describe_wait(one.amount) for one in entity.requests() if one.resource is not None]
    holds = f"holds {', '.join(held)} and " if held else ""
    where = "" if span is None else f" at line {span.line}"
    return f"entity {entity.id} {holds}waits{where} for {' and '.join(wanted) or 'ever'}"
