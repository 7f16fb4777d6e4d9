"""Finding entities that wait for each other for ever, and saying who holds and who wants what."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from sojourn.engine.queueing import RANDOM, Request
from sojourn.engine.resource import Resource
from sojourn.engine.values import number_text

if TYPE_CHECKING:
    from sojourn.engine.entity import Entity
    from sojourn.engine.simulation import Simulation

_DESCRIBED: Final = 8


def deadlocked(sim: Simulation) -> list[Entity]:
    """Waiters without patience who could not go on even once everyone else has moved and given everything back."""
    blockers = _blockers(sim)
    if not blockers and not any(_waits_while_holding(entity) for entity in sim.population.made()):
        return []
    stuck: dict[Entity, None] = {}
    held_by_stuck: dict[Resource, float] = {}
    for entity in sim.population.alive():
        if not entity.pending and (_waits_to_borrow(entity) or entity in blockers):
            stuck[entity] = None
            for held, amount in entity.all_held():
                held_by_stuck[held] = held_by_stuck.get(held, 0.0) + amount
    awaited = {request.resource: None for entity in stuck for request in entity.requests()}
    lines = {
        resource: resource.queue.requests()[::-1] for resource in awaited if resource is not None and resource.is_lent
    }
    served_from: dict[Resource, list[Resource]] = {}
    for line in lines:
        for part in line.parts():
            served_from.setdefault(part, []).append(line)
    if not blockers and not any(part in held_by_stuck for part in served_from):
        return []
    behind: dict[Entity, list[Entity]] = {}
    in_the_way: dict[Entity, int] = {}
    for entity, others in blockers.items():
        in_the_way[entity] = 0
        for other in others:
            if other in stuck:
                in_the_way[entity] += 1
                behind.setdefault(other, []).append(entity)
    to_try = list(lines)
    freed = _released([entity for entity in blockers if in_the_way[entity] == 0], stuck)
    while to_try or freed:
        if not freed:
            freed = _able_to_go(to_try.pop(), lines, stuck, held_by_stuck)
            continue
        entity = freed.pop()
        for held, amount in entity.all_held():
            held_by_stuck[held] -= amount
            to_try += served_from.get(held, [])
        to_try += [request.resource for request in entity.requests() if request.resource is not None]
        followers = behind.get(entity, [])
        for follower in followers:
            in_the_way[follower] -= 1
        freed += _released([follower for follower in followers if in_the_way[follower] == 0], stuck)
    return list(stuck)


def _blockers(sim: Simulation) -> dict[Entity, list[Entity]]:
    """Who waits for other entities themselves, and not for what they hold: on a belt, as riders, or for their end."""
    resources = {one: None for one in sim.components.values() if isinstance(one, Resource)}
    for entity in sim.population.made():
        if entity.extras is not None:
            for ending in entity.extras.endings:
                resources[ending] = None
            if entity.extras.load is not None:
                resources[entity.extras.load] = None
    found: dict[Entity, list[Entity]] = {}
    for resource in resources:
        found.update(resource.held_up(sim))
    return found


def _released(entities: list[Entity], stuck: dict[Entity, None]) -> list[Entity]:
    released = [entity for entity in dict.fromkeys(entities) if entity in stuck]
    for entity in released:
        del stuck[entity]
    return released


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
    otherwise = "its way to clear" if any(one.kind == "conveyor" for one, _ in entity.all_held()) else "ever"
    return f"entity {entity.id} {holds}waits{where} for {' and '.join(wanted) or otherwise}"
