"""Whether a coming shift, repair or failure can let some entity go on, which keeps a run without a time limit alive."""

from __future__ import annotations

import math

from sojourn.kernel.entity import Entity
from sojourn.kernel.joint import joint_parts
from sojourn.kernel.lending.capacity import Capacity
from sojourn.kernel.lending.capacity_plan import best_to_come, evicts_at_cuts, plan_of
from sojourn.kernel.lending.dependence import Dependence, blocked_holders, is_blocked, is_needed
from sojourn.kernel.lending.eviction import lent_through
from sojourn.kernel.lending.faults import repairs_awaited_by, repairs_of
from sojourn.kernel.lending.giving_way import ahead_of, may_yield, passable
from sojourn.kernel.lending.ledger import Reclaim, stay_at
from sojourn.kernel.lending.outlook import Outlook
from sojourn.kernel.lending.turns import leaders_ahead, lender_of, may_preempt, victims_ahead
from sojourn.kernel.passage import Passage
from sojourn.kernel.queueing import Request
from sojourn.kernel.resource import Resource
from sojourn.kernel.simulation import Simulation


class StateWait(Passage):
    """The base of waits for a state of the model, which a change of capacity or a failure may bring about."""

    def may_come_true(self, sim: Simulation, waiters: list[Entity], live_repairs: dict[Entity, None]) -> bool:
        """Whether one of these waiters will pass, if nothing moves but plans, failures and these repairs."""
        raise NotImplementedError


def next_to_go_on(sim: Simulation) -> Entity | None:
    """Some entity of the model that will move again, when only shifts, failures and repairs are pending."""
    sim.changes += 1
    # Looking for those whose way a later staffing clears takes long, and is seldom needed.
    entity = _search(sim, False)
    return _search(sim, True) if entity is None else entity


def _search(sim: Simulation, thorough: bool) -> Entity | None:
    entities = [entity for entity in sim.population.made() if entity.id != 0]
    repairs = [entity for entity in entities if entity.block.mends is not None]
    # The repairs that will get done.
    live_repairs = {repair: None for repair in repairs if not is_blocked(repair)}
    count = -1
    while count < len(live_repairs):
        count = len(live_repairs)
        for repair in repairs:
            if repair not in live_repairs and _can_be_served(sim, repair, live_repairs, thorough):
                live_repairs[repair] = None
    watching: dict[StateWait, list[Entity]] = {}
    others: dict[Resource, Entity] = {}
    for entity in entities:
        if entity.block.mends is None and _has_work_to_come(sim, entity, live_repairs):
            return entity
        if entity.block.mends is not None or not is_blocked(entity):
            continue
        if not entity.needs_a_grant() and _can_get_further(sim, entity, live_repairs, thorough):
            return entity
        for request in entity.cases():
            awaited = request.resource
            if isinstance(awaited, StateWait):
                if not entity.virtual:
                    watching.setdefault(awaited, []).append(entity)
            elif awaited is not None and awaited.is_lent:
                parts = joint_parts(request)
                if _will_fit(sim, parts, {}, live_repairs) or (
                    thorough and _will_find_a_way(sim, parts, {}, live_repairs)
                ):
                    return entity
            elif awaited is not None:
                others[awaited] = entity
    for resource, waiter in others.items():
        if resource.will_move(sim, live_repairs):
            return waiter
    for wait, waiters in watching.items():
        if wait.may_come_true(sim, waiters, live_repairs):
            return waiters[0]
    return None


def _has_work_to_come(sim: Simulation, entity: Entity, live_repairs: dict[Entity, None]) -> bool:
    """Whether an entity's work stands still on a shared facility, which will work again."""
    processor = None if entity.extras is None else entity.extras.processor
    return processor is not None and processor.will_finish(sim, entity, live_repairs)


def _can_get_further(sim: Simulation, entity: Entity, live_repairs: dict[Entity, None], thorough: bool) -> bool:
    """Whether a suspended entity will go on or, if it has lost several things, be given one that it then keeps."""
    requests = _needs(entity)
    lasting = [one for one in requests if _is_for_keeps(one)]
    if len(requests) > 1 and any(_will_fit(sim, [one], {}, live_repairs) for one in lasting):
        return True
    return _can_be_served(sim, entity, live_repairs, thorough)


def _can_be_served(sim: Simulation, entity: Entity, live_repairs: dict[Entity, None], thorough: bool) -> bool:
    """Whether a time will come at which an entity has all that it waits for, if only the live repairs move."""
    held = [one for one, _ in entity.all_held() if isinstance(one, Capacity)]
    repairs = [repair for member in held for repair in repairs_awaited_by(member, entity)]
    requests = _needs(entity)
    if not (requests or repairs) or any(repair not in live_repairs for repair in repairs):
        return False
    # A victim also needs to keep what it has while it gets the rest, unless it can keep that and wait again.
    at_once = not entity.needs_a_grant() and not (len(requests) > 0 and all(_is_for_keeps(one) for one in requests))
    needed = {member: entity.amount_held(member) for member in held if at_once and _is_tied_to(entity, member)}
    return _will_fit(sim, requests, needed, live_repairs) or (
        thorough and _will_find_a_way(sim, requests, needed, live_repairs)
    )


def _needs(entity: Entity) -> list[Request]:
    """The requests without which it cannot go on. No one case of a selection is among them."""
    return entity.requests() if entity.selection() is None else list(entity.extra().reclaims)


def _is_for_keeps(request: Request) -> bool:
    return not any(evicts_at_cuts(member) for member in lender_of(request).members)


def _is_tied_to(entity: Entity, member: Capacity) -> bool:
    """Whether a holder stands still at cuts that repeat. Any that may move it within its group are waited for."""
    plan, ledger = plan_of(member), member.ledger
    if plan is None or ledger is None or not (plan.repeat and plan.evicts):
        return False
    return not ledger.hands_over or lent_through(ledger.holds[entity]) is member


def _gains_by_cuts(request: Request, member: Capacity) -> bool:
    """Whether a victim would go before the holders that a cut evicts, since they all wait for something else too."""
    if not isinstance(request, Reclaim) or member.ledger is None or not evicts_at_cuts(member):
        return False
    return not request.entity.needs_a_grant() and all(holder.needs_a_grant() for holder in member.ledger.holds)


def _will_fit(
    sim: Simulation, requests: list[Request], needed: dict[Capacity, float], live_repairs: dict[Entity, None]
) -> bool:
    """Whether a time will come at which the requests all fit, and the `needed` capacities are there."""
    kept = [_kept_from(sim, request, live_repairs, None) for request in requests]
    # Following the plans takes long, and is no use to one for whom no capacity would do.
    if any(request.amount > _most_room(request, kept[at]) * (1.0 + 1e-9) for at, request in enumerate(requests)):
        return False
    outlook = Outlook(sim, [*needed, *[member for members in kept for member in members]])
    # What fits now and is not served is waiting for a repair, or for nothing that will come.
    counts_now = len(live_repairs) > 0
    while counts_now or outlook.step():
        counts_now = False
        if _is_there(needed, outlook) and _fits(sim, requests, kept, outlook, live_repairs):
            return True
    return False


def _most_room(request: Request, kept: dict[Capacity, float]) -> float:
    room = 0.0
    for member, amount in kept.items():
        most = math.inf if member.is_time_shared else max(best_to_come(member), member.capacity.value)
        room += most if _gains_by_cuts(request, member) else max(0.0, most - amount)
    return room


def _fits(
    sim: Simulation,
    requests: list[Request],
    kept: list[dict[Capacity, float]],
    outlook: Outlook,
    live_repairs: dict[Entity, None],
) -> bool:
    for at, request in enumerate(requests):
        room = 0.0
        for member, amount in kept[at].items():
            if amount > outlook.before[member] and _gains_by_cuts(request, member):
                amount = outlook.before[member]
            lasts = 0.0 if isinstance(request, Reclaim) else stay_at(sim, request, member)
            failed = outlook.kept_out(member, [one for one in repairs_of(member) if one not in live_repairs], lasts)
            room += math.inf if member.is_time_shared else max(0.0, outlook.lasting(member, lasts) - amount - failed)
        if request.amount > room * (1.0 + 1e-9):
            return False
    return True


def _will_find_a_way(
    sim: Simulation, requests: list[Request], needed: dict[Capacity, float], live_repairs: dict[Entity, None]
) -> bool:
    """Like `_will_fit`, for requests whose way is cleared by a staffing still to come.

    Those who hold them up may then depend on them, and a holder may give way or be parked.
    """
    others = _may_be_passed(sim, requests)
    for request in requests:
        for member in lender_of(request).members:
            if isinstance(request, Reclaim) or _parks(member):
                others += blocked_holders(member)
    if len(others) == 0:
        return False
    search = Dependence(sim, False, [], math.inf)
    search.solve(others)
    members = [member for one in requests for member in lender_of(one).members]
    outlook = Outlook(sim, [*search.surveyed(), *needed, *members])
    kept: dict[tuple[float, ...], list[dict[Capacity, float]]] = {}
    while outlook.step():
        staffing = outlook.staffing()
        if staffing not in kept:
            kept[staffing] = [_kept_from(sim, one, live_repairs, outlook) for one in requests]
        if _is_there(needed, outlook) and _fits(sim, requests, kept[staffing], outlook, live_repairs):
            return True
    return False


def _may_be_passed(sim: Simulation, requests: list[Request]) -> list[Entity]:
    """Those who hold up some requests, if they could come to depend on the entity that has made these."""
    asked = [one for one in requests if not isinstance(one, Reclaim)]
    if len(asked) == 0 or not is_needed(asked[0].entity):
        return []
    entity = asked[0].entity
    ahead = [one.entity for one in ahead_of(sim, asked[0]) if may_yield(sim, one, entity)]
    search = Dependence(sim, False, [], math.inf)
    search.solve(ahead)
    return ahead if entity in search.reached or entity.halted else []


def _is_there(needed: dict[Capacity, float], outlook: Outlook) -> bool:
    return all(amount <= outlook.capacities[member] for member, amount in needed.items())


def _parks(member: Capacity) -> bool:
    return member.rota is not None and member.rota.rule == "PREEMPT"


def _kept_from(
    sim: Simulation, request: Request, live_repairs: dict[Entity, None], outlook: Outlook | None
) -> dict[Capacity, float]:
    """For each member that a request can hope to take, how much of it others will keep.

    Whom it may pass, and who gives way to it, goes by the `outlook`, or else by the present capacities.
    """
    kept: dict[Capacity, float] = {}
    own = request.hold.resource if isinstance(request, Reclaim) else None
    for member in lender_of(request).members:
        if member.locked and member is not own:
            continue
        amount = member.occupied.value - sum([repair.amount_held(member) for repair in live_repairs], 0.0)
        if own is None:
            ahead = victims_ahead(sim, request, member) + leaders_ahead(sim, request, member)
            ahead = [one for one in ahead if one.entity not in live_repairs and one.entity is not request.entity]
            passed = passable(sim, request.entity, ahead, outlook)
            ahead = [one for one in ahead if one.entity not in passed]
            if not all(isinstance(one, Reclaim) for one in ahead):
                continue
            # Victims hold nobody up once they have their units back, even if they then cannot go on.
            amount += sum([one.amount for one in ahead], 0.0)
        taken = _to_be_taken(sim, request, member, live_repairs, outlook)
        kept[member] = amount - max(taken, _to_be_moved(sim, request, member))
    return kept


def _to_be_moved(sim: Simulation, request: Request, member: Capacity) -> float:
    """How much of a resource its cuts will free, by handing holds over to members of a pool that stay on."""
    plan, ledger = plan_of(member), member.ledger
    if plan is None or ledger is None or not (plan.repeat and ledger.hands_over):
        return 0.0
    amount = 0.0
    for entity, hold in ledger.holds.items():
        members = lent_through(hold).members
        has_room = any(hold.amount <= one.available() and not (one.locked or evicts_at_cuts(one)) for one in members)
        if has_room and entity is not request.entity and _goes_off(sim, member, entity):
            amount += hold.amount
    return amount


def _goes_off(sim: Simulation, member: Capacity, holder: Entity) -> bool:
    outlook = Outlook(sim, [member])
    while outlook.step():
        if min(outlook.on_duty(member), outlook.held_on_duty(member, holder)) == 0.0:
            return True
    return False


def _to_be_taken(
    sim: Simulation, request: Request, member: Capacity, live_repairs: dict[Entity, None], outlook: Outlook | None
) -> float:
    """How much of a resource a request could have from its holders, as they are preempted, give way or are parked."""
    preempts, is_victim = may_preempt(sim, request), isinstance(request, Reclaim)
    parks = outlook is not None and _parks(member)
    if member.ledger is None or not (preempts or is_victim or parks):
        return 0.0
    holders = blocked_holders(member) if is_victim else []
    dependants = Dependence(sim, False, [request.entity], math.inf, outlook).solve(holders) if holders else {}
    amount = 0.0
    for entity, hold in member.ledger.holds.items():
        yields = entity in dependants or (preempts and hold.priority < request.priority)
        is_mended = all(repair in live_repairs for repair in repairs_awaited_by(member, entity))
        is_off = parks and outlook is not None and outlook.held_on_duty(member, entity) == 0.0
        if (is_off or (yields and is_mended)) and entity is not request.entity and entity not in live_repairs:
            amount += hold.amount
    return amount
