"""Preemption: choosing victims, taking their units, and giving those back."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Final, final

from mypy_extensions import i64

from sojourn.errors import Fault
from sojourn.kernel import limits
from sojourn.kernel.decimals import later
from sojourn.kernel.entity import Entity
from sojourn.kernel.lending.capacity_plan import plan_of, room_after_cuts
from sojourn.kernel.lending.ledger import Hold, Reclaim, lasting_room, order_of, stay_at
from sojourn.kernel.lending.turns import has_precedence, is_kept_for_a_victim, lender_of
from sojourn.kernel.queueing import Request
from sojourn.kernel.records.record import CANCELLED, HANDED_OVER, PREEMPTED
from sojourn.kernel.simulation import Simulation
from sojourn.kernel.suspension import change_delay_left, draw_delay_again, resume, suspend
from sojourn.kernel.tree import Node
from sojourn.kernel.values import number_text

if TYPE_CHECKING:
    from sojourn.kernel.lending.capacity import Capacity
    from sojourn.kernel.lending.seizable import Seizable

_ROUNDING: Final = 1e-12
# Up to this many holders, looking at each is quicker than keeping them in order.
_FEW: Final = 24


def _is_sorted(holds: list[Hold]) -> bool:
    order: i64 = 0
    for hold in holds:
        if hold.order < order:
            return False
        order = hold.order
    return True


@final
class Shortfall:
    """How much is still `needed`. Where more is held than a cut leaves, nothing is gained until that surplus is out."""

    def __init__(self, needed: float) -> None:
        self.needed = needed
        # The room of the members that began with less than none.
        self._rooms: dict[Capacity, float] | None = None

    def count_room(self, member: Capacity, room: float) -> None:
        """Takes in what a member has to begin with."""
        if room >= 0.0:
            self.needed -= room
        elif self._rooms is None:
            self._rooms = {member: room}
        elif member not in self._rooms:
            self._rooms[member] = room

    def count_freed(self, member: Capacity, amount: float) -> None:
        """Takes in an amount that is freed or, if it is negative, is not freed after all."""
        rooms = self._rooms
        if rooms is None or member not in rooms:
            self.needed -= amount
        else:
            self.needed -= max(0.0, rooms[member] + amount) - max(0.0, rooms[member])
            rooms[member] += amount


def choose_victims(holds: list[Hold], shortfall: Shortfall, spare_preempters: bool) -> list[Hold] | None:
    """Chooses as few of the holds as make up a shortfall, latest first. Returns None if all of them would not."""
    waiting = holds if _is_sorted(holds) else sorted(holds, key=order_of)
    chosen: list[Hold] = []
    while shortfall.needed > _ROUNDING:
        if not waiting:
            return None
        best = at = len(waiting) - 1
        # Evicting one that can preempt would only have it evict another.
        while spare_preempters and at > 0 and waiting[best].preempts:
            at -= 1
            if waiting[at].priority < waiting[best].priority:
                best = at
        chosen.append(waiting.pop(best))
        shortfall.count_freed(chosen[-1].resource, chosen[-1].amount)
    return _without_needless(chosen, shortfall)


def _without_needless(chosen: list[Hold], shortfall: Shortfall) -> list[Hold]:
    """Spares those of the chosen holds that later ones have made needless."""
    for at in range(len(chosen) - 2, -1, -1):
        hold = chosen[at]
        shortfall.count_freed(hold.resource, -hold.amount)
        if shortfall.needed <= _ROUNDING:
            chosen.pop(at)
        else:
            shortfall.count_freed(hold.resource, hold.amount)
    return chosen


def evictees(sim: Simulation, lender: Seizable, request: Request) -> list[Hold] | None:
    """The holds of lower priority that a preempting request would evict: none if that is needless.

    Returns None if there are no such holds, or too few.
    """
    if lender.is_large or _has_many_holds(lender):
        return _evictees_among_many(sim, lender, request)
    shortfall = Shortfall(request.amount)
    holds: list[Hold] = []
    for member in lender.members:
        if not _is_evictable(sim, request, member):
            continue
        shortfall.count_room(member, _free_for(sim, request, member))
        if member.ledger is not None:
            for hold in member.ledger.holds.values():
                if _is_outranked(sim, hold, request):
                    holds.append(hold)
    return choose_victims(holds, shortfall, True) if len(holds) > 0 else None


def _is_outranked(sim: Simulation, hold: Hold, request: Request) -> bool:
    if hold.priority >= request.priority or hold.entity is request.entity or hold.is_pinned():
        return False
    plan = plan_of(hold.resource)
    lasts = 0.0 if plan is None or isinstance(request, Reclaim) else stay_at(sim, request, hold.resource)
    return plan is None or lasts == 0.0 or plan.keeps_until(sim, hold, later(sim.now, lasts))


def _free_for(sim: Simulation, request: Request, member: Capacity) -> float:
    """What a request could have of a member without evicting. It is negative while more is held than a cut allows."""
    free = room_after_cuts(member) - member.occupied.value
    return free if plan_of(member) is None else min(free, lasting_room(sim, request, member))


def _has_many_holds(lender: Seizable) -> bool:
    count: i64 = 0
    for member in lender.members:
        if member.ledger is not None:
            count += len(member.ledger.holds)
    return count > _FEW


def _evictees_among_many(sim: Simulation, lender: Seizable, request: Request) -> list[Hold] | None:
    """Does what `evictees` does, with an index of the holds."""
    victims = lender.queue.victims
    if not isinstance(request, Reclaim) and len(victims) > 0 and has_precedence(sim, victims[0], request):
        return None
    members = lender.members
    if len(members) == 1 and not _is_evictable(sim, request, members[0]):
        return None
    if lender.is_large:
        # The others have no room, or cannot be evicted from.
        members = lender.free_members()
        if isinstance(request, Reclaim) and request.hold.resource.exhausted():
            members.append(request.hold.resource)
    shortfall = Shortfall(request.amount)
    for member in members:
        if _is_evictable(sim, request, member):
            shortfall.count_room(member, _free_for(sim, request, member))
    return _choose_among_many(sim, lender, request, shortfall)


def victims_of_cut(sim: Simulation, resource: Capacity, needed: float) -> list[Hold] | None:
    """Chooses the holds that a cut in capacity suspends, to free `needed`."""
    holds = resource.manage(sim).holds
    if len(holds) > _FEW:
        return _choose_among_many(sim, resource, None, Shortfall(needed))
    return choose_victims(list(holds.values()), Shortfall(needed), True)


def _choose_among_many(
    sim: Simulation, lender: Seizable, request: Request | None, shortfall: Shortfall
) -> list[Hold] | None:
    """Chooses as `choose_victims` does, among the holds that a request could evict or, with none, among all."""
    tree = lender.holders_index(sim).tree
    limit = math.inf if request is None else math.nextafter(request.priority, -math.inf)
    chosen: dict[Hold, None] = {}
    latest = tree.first_within(limit)
    if latest is None and request is not None:
        return None
    while shortfall.needed > _ROUNDING:
        latest = _next_evictable(sim, request, latest, limit, chosen)
        if latest is None:
            return None
        best = latest
        while best.item.preempts:
            lower = math.nextafter(best.size, -math.inf)
            earlier = _next_evictable(sim, request, best.next_within(lower), lower, chosen)
            if earlier is None:
                break
            best = earlier
        chosen[best.item] = None
        member = best.item.resource
        if request is not None and lender.is_large:
            # Only the members with free units have been counted.
            shortfall.count_room(member, min(0.0, _free_for(sim, request, member)))
        shortfall.count_freed(member, best.item.amount)
    return _without_needless(list(chosen), shortfall)


def _next_evictable(
    sim: Simulation,
    request: Request | None,
    node: Node[Hold] | None,
    limit: float,
    chosen: dict[Hold, None],
) -> Node[Hold] | None:
    """The first hold from this one on, of a priority up to `limit`, that could be chosen and has not been."""
    while node is not None:
        hold = node.item
        if hold not in chosen and (
            request is None or (_is_outranked(sim, hold, request) and _is_evictable(sim, request, hold.resource))
        ):
            break
        node = node.next_within(limit)
    return node


def evictable_members(sim: Simulation, lender: Seizable, request: Request) -> list[Capacity]:
    """The members of a lender at which evicting holders could make room for a request."""
    return [member for member in lender.members if _is_evictable(sim, request, member)]


def _is_evictable(sim: Simulation, request: Request, member: Capacity) -> bool:
    if isinstance(request, Reclaim):
        return not member.locked or member is request.hold.resource
    return not member.locked and not is_kept_for_a_victim(sim, request, member)


def evict(sim: Simulation, hold: Hold, any_member: bool) -> None:
    """Preempts a holder: takes its units, counts that, and does what ON_PREEMPT says."""
    ledger = hold.resource.manage(sim)
    entity = hold.entity
    take_from(sim, hold, any_member, PREEMPTED)
    if ledger.restarts and entity.extra().delay_left >= 0.0:
        _restart(sim, entity, hold.resource)
    ledger.preemptions += 1
    sim.react(ledger.on_preempt, entity)


def pass_on(sim: Simulation, hold: Hold) -> None:
    """Takes work from its units, to go on with any others of the resource, or of the group that lent them."""
    take_from(sim, hold, True, HANDED_OVER)
    hold.resource.manage(sim).hand_overs += 1


def park(sim: Simulation, hold: Hold, shift: str) -> None:
    """Preempts a holder, which then holds nobody up until `unpark` is called for its shift."""
    evict(sim, hold, False)
    reclaim = hold.entity.extra().reclaims[-1]
    assert isinstance(reclaim, Reclaim)
    queue = hold.resource.queue
    queue.remove_victim(sim.now, reclaim, hold.preempts)
    queue.length.set(sim.now, queue.length.value + 1.0)
    reclaim.shift = shift
    reclaim.is_parked = True
    hold.resource.manage(sim).parked.setdefault(shift, {})[reclaim] = None


def unpark(sim: Simulation, resource: Capacity, shift: str) -> None:
    """Lets the victims that waited for a shift stand in the resource's queue."""
    parked = resource.manage(sim).parked
    if shift in parked:
        for reclaim in sorted(parked[shift], key=_best_first):
            _unpark(sim, reclaim)
            sim.arbiter.blocked(sim, reclaim.entity)


def _best_first(reclaim: Reclaim) -> tuple[float, int]:
    return -reclaim.hold.priority, reclaim.hold.order


def _unpark(sim: Simulation, reclaim: Reclaim) -> None:
    hold = reclaim.hold
    resource = hold.resource
    parked = resource.manage(sim).parked
    del parked[reclaim.shift][reclaim]
    if len(parked[reclaim.shift]) == 0:
        del parked[reclaim.shift]
    reclaim.is_parked = False
    reclaim.priority = hold.priority
    reclaim.arrival = hold.order
    resource.expect_waiter()
    resource.queue.length.set(sim.now, resource.queue.length.value - 1.0)
    resource.queue.add_victim(sim.now, reclaim, hold.preempts)


def take_from(sim: Simulation, hold: Hold, any_member: bool, why: i64) -> None:
    """Makes a holder a victim, which stands still until it has it all back, or as much of `any_member` of its group."""
    resource = hold.resource
    entity = hold.entity
    lender = lent_through(hold) if any_member else resource
    reclaim = Reclaim(hold)
    reclaim.resource = lender
    reclaim.amount = hold.amount
    reclaim.priority = hold.priority
    reclaim.since = sim.now
    reclaim.arrival = hold.order
    sim.tell("preempt", entity, resource, reclaim.amount)
    if sim.recorder is not None:
        sim.recorder.evicted(sim, entity, resource, lender, why)
    suspend(sim, entity)
    resource.vacate(sim, entity, reclaim.amount, reclaim.amount, False)
    lender.expect_waiter()
    lender.queue.add_victim(sim.now, reclaim, hold.preempts)
    entity.extra().reclaims.append(reclaim)
    sim.arbiter.blocked(sim, entity)
    if lender is not resource:
        # It now holds up the firsts at the other members, which lets those who may preempt past them.
        sim.settle([lender])


def lent_through(hold: Hold) -> Seizable:
    """The group through which all of a hold was taken, if that lets victims move; or else the resource itself."""
    # A group still lists what the entity has lost of the resource, and is waiting to have back.
    amount = hold.amount
    for claim in hold.entity.extra().reclaims:
        if isinstance(claim, Reclaim) and claim.hold.resource is hold.resource:
            amount += claim.amount
    for group in hold.resource.groups:
        if group.victims_may_move and group.held_by(hold.entity, hold.resource) == amount:
            return group
    return hold.resource


def _restart(sim: Simulation, entity: Entity, resource: Capacity) -> None:
    """Has the victim do all of its delay again, and refuses work that would start again for ever."""
    extras = entity.extra()
    if extras.delay_ends >= 0.0:
        return
    is_new = resource.manage(sim).redraws and draw_delay_again(sim, entity)
    change_delay_left(entity, entity.delay_length)
    extras.restarts += 1
    plan = plan_of(resource)
    is_cut = plan is not None and plan.rule == "PREEMPT" and resource.highest_set == 0.0
    longest = plan.longest_stretch() if plan is not None and is_cut else math.inf
    hopeless = not is_new and longest < entity.delay_length and extras.reclaims[-1].resource is resource
    if extras.restarts > (limits.HOPELESS_RESTARTS if hopeless else limits.RESTARTS):
        why = f"is never on for longer than {number_text(longest)}" if hopeless else "never leaves it long enough"
        word = "REDRAW" if resource.manage(sim).redraws else "RESTART"
        raise Fault(
            f"work of {number_text(entity.delay_length)} can never finish: {resource.kind} {resource.name} {why}",
            f"ON_PREEMPT:{word} starts it again each time: use RESUME, or split the work",
            entity.block.present_span(),
            [f"entity {entity.id} has started it {extras.restarts:,} times"],
            [entity.id],
        )


def _end_claim(sim: Simulation, reclaim: Reclaim) -> Seizable:
    lender = lender_of(reclaim)
    if reclaim.is_parked:
        _unpark(sim, reclaim)
    lender.queue.remove_victim(sim.now, reclaim, reclaim.hold.preempts)
    reclaim.resource = None
    reclaim.entity.extra().reclaims.remove(reclaim)
    return lender


def _regain(sim: Simulation, reclaim: Reclaim, member: Capacity, amount: float) -> None:
    rota = member.rota
    if rota is not None:
        rota.wanted_shift = reclaim.shift
    member.grant(sim, reclaim.entity, amount)
    if rota is not None:
        rota.wanted_shift = None
    member.manage(sim).carry_over(reclaim.hold)
    if sim.recorder is not None:
        sim.recorder.regained(sim, reclaim.entity, reclaim.hold.resource, member, amount)
    sim.tell("regain", reclaim.entity, member, amount)


def restore(sim: Simulation, reclaim: Reclaim) -> None:
    """Gives a victim its units back."""
    entity = reclaim.entity
    lender = _end_claim(sim, reclaim)
    if lender is reclaim.hold.resource:
        _regain(sim, reclaim, reclaim.hold.resource, reclaim.amount)
    else:
        for share in lender.shares_for(sim, reclaim):
            _regain(sim, reclaim, share.member, share.amount)
            share.member.announce(sim)
            for group in share.member.groups:
                if group is not lender:
                    group.announce(sim)
    resume(sim, entity)
    if entity.halted or entity.awaited() is not None:
        sim.arbiter.blocked(sim, entity)


def abandon(sim: Simulation, reclaim: Reclaim) -> None:
    """Ends the claim of a victim that no longer wants its units back."""
    entity, member = reclaim.entity, reclaim.hold.resource
    lender = _end_claim(sim, reclaim)
    if sim.recorder is not None:
        sim.recorder.abandoned(sim, entity, member, CANCELLED)
    for group in member.groups:
        group.member_returned(sim, entity, member)
    resume(sim, entity)
    sim.tell("withdraw", entity, member, reclaim.amount)
    lender.serve(sim)
