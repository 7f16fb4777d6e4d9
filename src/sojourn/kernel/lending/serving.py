"""Hands out what is free, best request first, across all the queues that a change bears on."""

from __future__ import annotations

from heapq import heappop, heappush
from typing import TYPE_CHECKING, Final, cast, final

from mypy_extensions import i64

from sojourn.kernel.entity import READY, Entity
from sojourn.kernel.joint import joint_parts
from sojourn.kernel.lending.allotment import Share, allot
from sojourn.kernel.lending.eviction import evict, evictees, restore
from sojourn.kernel.lending.ledger import Hold, Reclaim, stay_asked
from sojourn.kernel.lending.turns import has_precedence, leader, lender_of, may_preempt
from sojourn.kernel.overtaking import Search
from sojourn.kernel.queueing import BY_PRIORITY, RANDOM, Request
from sojourn.kernel.resource import Resource
from sojourn.kernel.simulation import Simulation
from sojourn.kernel.waiting_room import find_places

if TYPE_CHECKING:
    from sojourn.kernel.lending.seizable import Seizable

# What a queue can do next, in the order in which these are tried.
_GRANT: Final = 0
_GRANT_IN_RING: Final = 1
_RESTORE: Final = 2
_RESTORE_TO_WAITER: Final = 3
_EVICT: Final = 4
# Up to this many partners or preempters, a queue looks at each.
_FEW: Final = 16


@final
class _Offer:
    """A request that can be served now, and how."""

    def __init__(self, step: i64, request: Request) -> None:
        self.step: i64 = step
        self.request: Final = request
        self.lender: Final = lender_of(request)
        # For a joint request, the units of each resource; for one that preempts, whom it evicts.
        self.shares: list[list[Share]] | None = None
        self.evictees: list[Hold] | None = None
        # The count of changes at which it was worked out. After another, it may no longer stand.
        self.as_of: i64 = 0


def serve(sim: Simulation, changed: Seizable) -> None:
    """Serves the queues that a change of one resource bears on. Most often there is one at most."""
    lender = changed
    if changed.has_rivals():
        for other in changed.members[0].lenders:
            if other.is_wanted():
                lender = other
        if lender is changed or lender.has_rivals() or not _is_alone(lender, changed):
            serve_all(sim, [changed])
            return
    if lender.queue.joined is not None:
        serve_all(sim, [changed])
        return
    queue = lender.queue
    while lender.is_wanted():
        sim.changes += 1
        if len(queue.victims) == 0 and len(queue.preempters) == 0:
            request = lender.next_served(sim)
            if request is None:
                break
            lender.admit_single(sim, request, False)
        else:
            offer = _offer(sim, lender)
            if offer is None:
                break
            _accept(sim, offer)
    changed.served(sim)
    if lender is not changed:
        lender.served(sim)


def _is_alone(lender: Seizable, resource: Seizable) -> bool:
    """Whether a queue is the only one in which anyone waits for the units of a resource."""
    for member in resource.stirred_members():
        for other in member.lenders:
            if other is not lender and other.is_wanted():
                return False
    return True


def serve_all(sim: Simulation, changed: list[Seizable]) -> None:
    """Serves the queues of these resources, and those that their grants bear on."""
    heap: list[tuple[int, float, int, int, _Offer]] = []
    latest: dict[Seizable, _Offer] = {}
    lenders = _around(sim, changed)
    touched = dict.fromkeys(changed)
    count = 0
    sim.changes += 1
    while True:
        for lender in lenders:
            touched[lender] = None
            offer = _offer(sim, lender)
            if offer is None:
                latest.pop(lender, None)
            else:
                offer.as_of = sim.changes
                latest[lender] = offer
                count += 1
                heappush(heap, (offer.step, -offer.request.priority, offer.request.arrival, count, offer))
        if not latest:
            break
        best = heappop(heap)[4]
        if latest.get(best.lender) is not best:
            lenders = []
        elif best.as_of != sim.changes:
            lenders = [best.lender]
        else:
            del latest[best.lender]
            # The other cases of a selection leave their queues too.
            selection = None if isinstance(best.request, Reclaim) else best.request.entity.selection()
            parts = joint_parts(best.request) if selection is None else selection.requests()
            moved = [lender_of(one) for one in parts if one.resource is not None and one.resource.is_lent]
            _accept(sim, best)
            sim.changes += 1
            extras = best.request.entity.extras
            if extras is not None and len(extras.reclaims) > 0:
                # A victim that now waits for nothing else goes before other victims.
                moved += [lender_of(one) for one in extras.reclaims if lender_of(one) in latest]
            if best.evictees is not None:
                moved += [lender_of(one) for hold in best.evictees for one in hold.entity.extra().reclaims]
            for lender in moved:
                touched[lender] = None
            lenders = _around(sim, moved)
    for lender in touched:
        lender.served(sim)


def _around(sim: Simulation, changed: list[Seizable]) -> list[Seizable]:
    """The queues with waiters that draw on the same units as these, or that a joint leader links to them."""
    found: dict[Seizable, None] = {}
    near: list[Seizable] = []
    seen = dict.fromkeys(changed)
    unvisited = list(seen)
    while unvisited:
        for member in unvisited.pop().stirred_members():
            for lender in member.lenders:
                if lender.is_wanted() and lender not in found:
                    found[lender] = None
                    for one in _partners(sim, lender):
                        linked = cast("Seizable", one)
                        if linked.exhausted() or linked in seen:
                            continue
                        # Without rings, a change reaches no further than the joint requests that wait for it.
                        if sim.rings_possible:
                            seen[linked] = None
                            unvisited.append(linked)
                        else:
                            near.append(linked)
    return list(dict.fromkeys([*found, *near]) if near else found)


def _partners(sim: Simulation, lender: Seizable) -> list[Resource]:
    """The resources that a queue's joint requests wait for. Of many, only those of a first that holds up the rest."""
    joined, head = lender.queue.joined, lender.queue.head
    if joined is None or head is None:
        return []
    if len(joined) <= _FEW or lender.overtake or sim.rings_possible:
        return list(joined)
    return [lender_of(one) for one in joint_parts(head)]


def _has_many_preempters(lender: Seizable) -> bool:
    """Whether many requests may preempt, and nothing but its priority and its amount tells one from another."""
    return len(lender.queue.preempters) > _FEW and not lender.is_shared


def _no_preempter_fits(lender: Seizable) -> bool:
    """Whether the best preempter leads the queue, and so holds the others up; or else all want more than is free."""
    queue = lender.queue
    first = queue.preempters[0]
    if first is queue.head and queue.order == BY_PRIORITY and not lender.overtake and first.entity.selection() is None:
        return True
    return queue.least_to_preempt() > lender.largest_fit()


def _offer(sim: Simulation, lender: Seizable) -> _Offer | None:
    queue = lender.queue
    offer = None if queue.head is None or lender.exhausted() else _grant(sim, lender)
    if offer is None and len(queue.victims) > 0 and lender.has_room_for_victims():
        offer = _restoration(lender)
    if offer is None and len(queue.preempters) > 0:
        offer = _eviction(sim, lender)
    return offer


def _grant(sim: Simulation, lender: Seizable) -> _Offer | None:
    queue = lender.queue
    if lender.overtake:
        offer = _first_that_fits(sim, lender)
    else:
        first = queue.first(sim) if queue.order == RANDOM else queue.leader(sim)
        offer = None if first is None else _granting(sim, first)
        selection = None if first is None else first.entity.selection()
        if first is not None and selection is not None:
            for other in selection.beside(first):
                offer = offer or _granting(sim, other)
    if _has_many_preempters(lender) and offer is None and _no_preempter_fits(lender):
        return None
    for request in queue.preempters:
        if offer is not None and request.priority <= offer.request.priority:
            break
        if not isinstance(request, Reclaim):
            better = _granting(sim, request)
            if better is not None:
                return better
            if lender.is_least_amount(request.amount) and stay_asked(sim, request) == 0.0:
                break
    if offer is not None and offer.shares is not None and _is_outranked(sim, offer.request):
        offer.step = _GRANT_IN_RING
    return offer


def _is_outranked(sim: Simulation, request: Request) -> bool:
    """Whether another queue of a joint request, one with OVERTAKE, would serve someone else first."""
    for one in joint_parts(request):
        lender = lender_of(one)
        if one is not request and lender.overtake and lender.queue.order != RANDOM:
            first = _first_that_fits(sim, lender)
            if first is not None and first.request is not one:
                return True
    return False


def _first_that_fits(sim: Simulation, lender: Seizable) -> _Offer | None:
    fitting: dict[Request, _Offer] = {}
    search = None if lender.queue.is_short() else Search(sim, lender.queue, lender.largest_fit())
    request = lender.queue.head if search is None else search.request
    while request is not None:
        sim.charge(1)
        offer = _granting(sim, request)
        if offer is not None:
            if lender.queue.order < RANDOM or (search is not None and search.is_ranked):
                return offer
            fitting[request] = offer
        request = request.next if search is None else search.advance()
    return fitting[lender.queue.best_of(sim, list(fitting))] if fitting else None


def _granting(sim: Simulation, request: Request) -> _Offer | None:
    if request.sibling is None:
        return _Offer(_GRANT, request) if lender_of(request).has_turn(sim, request) else None
    ring = joint_parts(request)
    shares = allot(sim, ring, None)
    if shares is None:
        return None
    offer = _Offer(_GRANT_IN_RING if _passes_an_order(sim, ring) else _GRANT, request)
    offer.shares = shares
    return offer


def _passes_an_order(sim: Simulation, ring: list[Request]) -> bool:
    """Whether a joint request would pass a leader, and does not itself lead a queue that has an ORDER of its own."""
    passes = False
    for request in ring:
        lender = lender_of(request)
        first = leader(sim, lender)
        if first is request and lender.queue.order != BY_PRIORITY:
            return False
        passes = passes or (first is not None and has_precedence(sim, first, request))
    return passes


def _restoration(lender: Seizable) -> _Offer | None:
    offer: _Offer | None = None
    for victim in lender.queue.victims:
        if lender.room_for(cast(Reclaim, victim)) >= victim.amount:
            if not victim.entity.needs_a_grant():
                return _Offer(_RESTORE, victim)
            offer = offer or _Offer(_RESTORE_TO_WAITER, victim)
        elif len(lender.members) == 1 and lender.is_least_amount(victim.amount):
            break
    return offer


def cannot_work(victim: Entity) -> bool:
    """Whether a victim's work is on a shared facility that stands still."""
    processor = victim.extra().processor
    return processor is not None and not processor.can_work()


def _lacks_nothing_else(victim: Entity) -> bool:
    """Whether a victim would move or work now, but for one resource that was taken from it."""
    if cannot_work(victim):
        return False
    return not victim.needs_a_grant() and victim.extra().suspensions == 1 and victim.index != READY


def _eviction(sim: Simulation, lender: Seizable) -> _Offer | None:
    # An amount that one cannot make room for, no later one can.
    hopeless: dict[float, None] = {}
    holders = lender.holders_index(sim).tree.root if _has_many_preempters(lender) else None
    for request in lender.queue.preempters:
        if holders is not None and request.priority <= holders.least:
            break
        entity = request.entity
        if isinstance(request, Reclaim) and not _lacks_nothing_else(entity):
            continue
        holds = evictees(sim, lender, request)
        if holds:
            offer = _Offer(_EVICT, request)
            offer.evictees = holds
            return offer
        if not isinstance(request, Reclaim) and stay_asked(sim, request) > 0.0:
            continue
        # One that is only held up says nothing of those who want more.
        if holds is None and lender.is_least_amount(request.amount) and not lender.members[0].locked:
            break
        if _has_many_preempters(lender) and len(lender.queue.victims) == 0 and entity.amount_held(lender) == 0.0:
            hopeless[request.amount] = None
            if len(hopeless) == len(lender.queue.preempted_amounts or {}):
                break
    return None


def _accept(sim: Simulation, offer: _Offer) -> None:
    request = offer.request
    if offer.evictees is not None:
        for hold in offer.evictees:
            evict(sim, hold, True)
    if isinstance(request, Reclaim):
        restore(sim, request)
    elif offer.shares is not None:
        admit_together(sim, request, offer.shares)
    else:
        offer.lender.admit_single(sim, request, offer.evictees is not None)
    if offer.evictees is not None and offer.lender.is_shared:
        # Its victims may be waiting in other queues: those of groups.
        lender = offer.lender
        if lender.is_large:
            members = lender.stirred_members() + [hold.resource for hold in offer.evictees]
            sim.settle(list(dict.fromkeys(members)))
        else:
            sim.settle(lender.parts())


def acquire_together(sim: Simulation, entity: Entity, wants: dict[Seizable, float], priority: float) -> bool:
    """Like `Resource.acquire`, for different resources: all of them or none."""
    ring = [lender.draft_request(sim, Request(entity), amount, priority) for lender, amount in wants.items()]
    shares = allot(sim, ring, None)
    if shares is not None:
        for lender in wants:
            lender.queue.served += 1
        _hand_over(sim, entity, ring, list(wants), shares)
        return True
    sim.defer_serving()
    if not find_places(sim, entity, ring):
        sim.end_deferring()
        return False
    entity.request = ring[0]
    for at, request in enumerate(ring):
        request.sibling = ring[(at + 1) % len(ring)]
    for request in ring:
        lender_of(request).queue.link(ring, 1)
        sim.rings_possible = sim.rings_possible or lender_of(request).queue.order != BY_PRIORITY
        lender_of(request).join(sim, request, request.amount, priority)
    if sim.terms is not None:
        entity.extra().terms = sim.terms
        sim.terms = None
    sim.end_deferring()
    return False


def admit_together(sim: Simulation, request: Request, shares: list[list[Share]]) -> None:
    """Ends a wait with a grant of the units that `allot` found."""
    selection = request.entity.selection()
    if selection is not None:
        selection.win(sim, request)
    ring = joint_parts(request)
    lenders = take_out(sim, ring)
    for lender in lenders:
        lender.queue.count_wait(sim.now - request.since)
    sim.wake(request.entity)
    _hand_over(sim, request.entity, ring, lenders, shares)
    if request.entity.extras is not None:
        request.entity.extras.terms = None


def take_out(sim: Simulation, ring: list[Request]) -> list[Seizable]:
    """Takes an entity's requests out of their queues. Returns the resources that they were for."""
    lenders = [lender_of(request) for request in ring]
    for request in ring:
        queue = lender_of(request).queue
        queue.remove(sim.now, request)
        if request.sibling is not None:
            queue.link(ring, -1)
        elif may_preempt(sim, request):
            queue.drop_preempter(request)
    for request in ring:
        request.resource = None
        request.sibling = None
    return lenders


def _hand_over(
    sim: Simulation, entity: Entity, ring: list[Request], lenders: list[Seizable], shares: list[list[Share]]
) -> None:
    sim.defer_serving()
    for at, lender in enumerate(lenders):
        lender.hand_over_shares(sim, entity, ring[at].amount, shares[at])
        lender.serve(sim)
    sim.terms = None
    sim.end_deferring()
