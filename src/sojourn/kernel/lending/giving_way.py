"""The remedies for entities that wait for each other only because of a suspension, or of a joint request's place."""

from __future__ import annotations

import math
from typing import cast, final

from sojourn.kernel.entity import Entity
from sojourn.kernel.joint import joint_parts
from sojourn.kernel.lending.allotment import Share, allot
from sojourn.kernel.lending.amounts import SLACK
from sojourn.kernel.lending.capacity import Capacity
from sojourn.kernel.lending.capacity_plan import CapacityPlan, is_winding_down, plan_of, room_after_cuts
from sojourn.kernel.lending.dependence import Dependence, blocked_holders, is_needed
from sojourn.kernel.lending.eviction import Shortfall, choose_victims, evictable_members, restore, take_from
from sojourn.kernel.lending.faults import repairs_awaited_by
from sojourn.kernel.lending.ledger import Hold, Reclaim
from sojourn.kernel.lending.outlook import Outlook
from sojourn.kernel.lending.seizable import Seizable
from sojourn.kernel.lending.serving import admit_together, cannot_work
from sojourn.kernel.lending.turns import can_be_passed, leader, leaders_ahead, lender_of, victims_ahead
from sojourn.kernel.queueing import Request
from sojourn.kernel.records.record import GAVE_WAY
from sojourn.kernel.simulation import Simulation


class Remedy:
    """A change that lets some entity go on."""

    def apply(self, sim: Simulation) -> None:
        """Makes the change."""
        raise NotImplementedError


@final
class _GiveWay(Remedy):
    """Holders that depend on a victim become victims in its place."""

    def __init__(self, victim: Entity, holds: list[Hold]) -> None:
        self.victim = victim
        self.holds = holds

    def apply(self, sim: Simulation) -> None:
        for hold in self.holds:
            take_from(sim, hold, True, GAVE_WAY)
            hold.resource.serve(sim)
        for request in list(self.victim.extra().reclaims):
            reclaim = cast(Reclaim, request)
            if lender_of(reclaim).room_for(reclaim) >= reclaim.amount:
                restore(sim, reclaim)


@final
class _OutOfTurn(Remedy):
    """A request is served before those that hold it up, since they depend on it."""

    def __init__(self, request: Request, shares: list[list[Share]]) -> None:
        self.request = request
        self.shares = shares

    def apply(self, sim: Simulation) -> None:
        admit_together(sim, self.request, self.shares)


@final
class _StartStep(Remedy):
    """A cut stops waiting for holders that cannot go on."""

    def __init__(self, plan: CapacityPlan) -> None:
        self.plan = plan

    def apply(self, sim: Simulation) -> None:
        self.plan.stop_winding_down(sim)


def is_contested(lender: Seizable) -> bool:
    """Whether a remedy could apply at a resource, now or after a change elsewhere."""
    if len(lender.queue.victims) > 0 and any(len(blocked_holders(member)) > 0 for member in lender.troubled_members()):
        return True
    if isinstance(lender, Capacity) and is_winding_down(lender) and len(blocked_holders(lender)) > 0:
        return True
    return _could_serve_out_of_turn(lender)


def _could_serve_out_of_turn(lender: Seizable) -> bool:
    # A full storage is not exhausted, since it allows for rounding.
    is_full = lender.occupied.value * SLACK >= lender.room if isinstance(lender, Capacity) else lender.exhausted()
    return lender.queue.head is not None and not is_full and lender.has_needed_waiter()


def find_remedy(sim: Simulation, lenders: list[Seizable]) -> Remedy | None:
    """The first remedy that applies at the contested resources, if any does."""
    return _give_way(sim, lenders) or _out_of_turn(sim, lenders) or _start_step(sim, lenders)


def _best_first(request: Request) -> tuple[float, int]:
    return -request.priority, request.arrival


def stuck_behind(sim: Simulation, entities: list[Entity], frozen: list[Entity]) -> dict[Entity, None]:
    """Those of the entities who could not go on, at the present capacities, while the others stood `frozen`."""
    return Dependence(sim, False, frozen, math.inf).solve(entities)


def _give_way(sim: Simulation, lenders: list[Seizable]) -> Remedy | None:
    victims: list[Request] = []
    for lender in lenders:
        members = lender.troubled_members() if lender.queue.victims else []
        holders = [one for member in members for one in blocked_holders(member)]
        ready = [victim for victim in lender.queue.victims if _is_ready(victim.entity)] if holders else []
        # Most often no holder depends on any of them, which one search shows.
        stuck = stuck_behind(sim, holders, [victim.entity for victim in ready]) if ready else {}
        if any(one in stuck for one in holders):
            victims += ready
    for victim in sorted(victims, key=_best_first):
        holds = _in_the_way(sim, victim.entity)
        if holds:
            return _GiveWay(victim.entity, holds)
    return None


def _is_ready(victim: Entity) -> bool:
    """Whether a victim lacks nothing but what was taken from it."""
    stalled = any(isinstance(held, Capacity) and repairs_awaited_by(held, victim) for held, _ in victim.all_held())
    # Two whose shared work stands still would otherwise give way to each other for ever.
    stalled = stalled or cannot_work(victim)
    is_parked = any(cast(Reclaim, one).is_parked for one in victim.extra().reclaims)
    return not victim.needs_a_grant() and not stalled and not is_parked


def _in_the_way(sim: Simulation, victim: Entity) -> list[Hold] | None:
    """The fewest holds, of those who depend on a victim, that would make up all that it lost."""
    chosen: list[Hold] = []
    reclaims = victim.extra().reclaims
    for reclaim in reclaims:
        lender = lender_of(reclaim)
        if next(one for one in reclaims if one.resource is lender) is not reclaim:
            continue
        members = evictable_members(sim, lender, reclaim)
        holders = [(member, one) for member in members for one in blocked_holders(member) if one is not victim]
        stuck = stuck_behind(sim, [one for _, one in holders], [victim])
        holds = [member.manage(sim).holds[one] for member, one in holders if one in stuck]
        shortfall = Shortfall(sum([one.amount for one in reclaims if one.resource is lender], 0.0))
        for member in members:
            shortfall.count_room(member, room_after_cuts(member) - member.occupied.value)
        more = choose_victims([hold for hold in holds if not hold.is_pinned() and hold not in chosen], shortfall, False)
        if more is None:
            return None
        chosen += more
    return chosen


def _out_of_turn(sim: Simulation, lenders: list[Seizable]) -> Remedy | None:
    waiting: dict[Request, None] = {}
    for lender in lenders:
        if _could_serve_out_of_turn(lender):
            # Only one that those ahead are waiting for can have them depend on it.
            search = Dependence(sim, False, [], math.inf)
            search.solve(_ahead_of_anyone(sim, lender))
            for entity in search.reached:
                for request in entity.cases():
                    if any(one.resource is lender for one in joint_parts(request)):
                        waiting[request] = None
    for request in sorted(waiting, key=_best_first):
        passed = passable(sim, request.entity, ahead_of(sim, request), None)
        shares = allot(sim, joint_parts(request), passed) if passed else None
        if shares is not None:
            return _OutOfTurn(request, shares)
    return None


def _ahead_of_anyone(sim: Simulation, lender: Seizable) -> list[Entity]:
    found: list[Entity] = []
    for member in lender.members:
        for other in member.lenders:
            first = leader(sim, other)
            found += [one.entity for one in (other.queue.victims if first is None else [first, *other.queue.victims])]
    return found


def ahead_of(sim: Simulation, request: Request) -> list[Request]:
    """The victims and firsts that hold up a request anywhere."""
    return [
        other
        for one in joint_parts(request)
        for member in lender_of(one).members
        for other in victims_ahead(sim, one, member) + leaders_ahead(sim, one, member)
    ]


def passable(sim: Simulation, entity: Entity, ahead: list[Request], outlook: Outlook | None) -> dict[Entity, None]:
    """The entities of the requests ahead that an entity may be served before, now or in an outlook."""
    mended = entity.block.mends
    if isinstance(mended, Capacity) and mended.is_time_shared:
        mended = None
    if not ahead or not is_needed(entity):
        return {}
    stuck = Dependence(sim, False, [entity], math.inf, outlook).solve([one.entity for one in ahead])
    passed: dict[Entity, None] = {}
    for one in ahead:
        wants_mended = one.sibling is not None and any(mended in lender_of(other).members for other in joint_parts(one))
        depends = may_yield(sim, one, entity) and one.entity in stuck and _awaits(sim, one.entity, entity, outlook)
        if one.entity is not entity and (wants_mended or depends):
            passed[one.entity] = None
    return passed


def may_yield(sim: Simulation, ahead: Request, entity: Entity) -> bool:
    """Whether an entity may pass a request that holds it up, should that depend on it."""
    return entity.block.mends is not None or can_be_passed(sim, ahead)


def _awaits(sim: Simulation, entity: Entity, other: Entity, outlook: Outlook | None) -> bool:
    """Whether an entity's waits lead to another. One that is stuck for a cause of its own does not depend on that."""
    search = Dependence(sim, False, [], math.inf, outlook)
    search.solve([entity])
    return other in search.reached


def _start_step(sim: Simulation, lenders: list[Seizable]) -> Remedy | None:
    for _, member in sorted([(one.name, one) for one in lenders if isinstance(one, Capacity) and is_winding_down(one)]):
        plan = plan_of(member)
        holders = blocked_holders(member)
        stuck = stuck_behind(sim, holders, [])
        held = sum([one.amount_held(member) for one in holders if one in stuck], 0.0)
        if plan is not None and held > plan.capacity_due():
            return _StartStep(plan)
    return None
