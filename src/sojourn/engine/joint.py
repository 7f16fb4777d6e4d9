"""Waiting for several resources together. The entity has a request in each queue; their `sibling`s form a ring."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sojourn.engine.queueing import Request

if TYPE_CHECKING:
    from sojourn.engine.entity import Entity
    from sojourn.engine.resource import Resource
    from sojourn.engine.simulation import Simulation

Wants = list[tuple["Resource", float]]


def ring_of(request: Request) -> list[Request]:
    """The request and its siblings, in the order asked for."""
    first = request.entity.request
    if request.sibling is None or first is None:
        return [request]
    ring = [first]
    following = first.sibling
    while following is not None and following is not first:
        ring.append(following)
        following = following.sibling
    return ring


def _wants(ring: list[Request]) -> Wants:
    return [(request.resource, request.amount) for request in ring if request.resource is not None]


def _breadth(want: tuple[Resource, float]) -> int:
    return len(want[0].parts())


def _fit_together(sim: Simulation, entity: Entity, wants: Wants) -> bool:
    """Pools may share members, so each resource marks what it would use. Those with least choice go first."""
    marked: dict[Resource, float] = {}
    ordered = sorted(wants, key=_breadth)
    for at, (resource, amount) in enumerate(ordered):
        wanted_later = [part for later, _ in ordered[at + 1 :] for part in later.parts()]
        if not resource.reserve(sim, entity, amount, marked, wanted_later):
            return False
    return True


def can_be_served(sim: Simulation, request: Request) -> bool:
    ring = ring_of(request)
    for one in ring:
        if one is not request and one.resource is not None and not one.resource.has_turn(one):
            return False
    return _fit_together(sim, request.entity, _wants(ring))


def acquire_together(sim: Simulation, entity: Entity, wants: Wants, priority: float) -> bool:
    """Like `Resource.acquire`, for different resources: all of them or none."""
    leads = all(resource.queue.head is None or resource.admits(sim, entity, priority) for resource, _ in wants)
    if leads and _fit_together(sim, entity, wants):
        for resource, _ in wants:
            resource.queue.served += 1
        _hand_over(sim, entity, wants)
        return True
    ring = [Request(entity) for _ in wants]
    entity.request = ring[0]
    for at, (resource, amount) in enumerate(wants):
        ring[at].sibling = ring[(at + 1) % len(ring)]
        resource.join(sim, ring[at], amount, priority)
    return False


def _hand_over(sim: Simulation, entity: Entity, wants: Wants) -> None:
    for resource, amount in wants:
        resource.hand_over_reserved(sim, entity, amount)
    sim.settle([resource for resource, _ in wants])


def _take_out(sim: Simulation, request: Request) -> Wants:
    ring = ring_of(request)
    wants = _wants(ring)
    for one in ring:
        if one.resource is not None:
            one.resource.queue.remove(sim.now, one)
        one.resource = None
        one.sibling = None
    return wants


def admit_together(sim: Simulation, request: Request) -> None:
    """To be called straight after `can_be_served`."""
    wants = _take_out(sim, request)
    wait = sim.now - request.since
    for resource, _ in wants:
        resource.queue.count_wait(wait)
    sim.wake(request.entity)
    _hand_over(sim, request.entity, wants)


def withdraw_together(sim: Simulation, request: Request) -> None:
    wants = _take_out(sim, request)
    for resource, amount in wants:
        sim.tell("withdraw", request.entity, resource, amount)
    sim.settle([resource for resource, _ in wants])
