"""Who is served: "Interrupted work goes first" and "Whose turn it is" of docs/reference/suspension.md."""

from reference import rosters, sharing
from reference.state import Holding, Request

ORDERS = {
    "PRIORITY": lambda request: (-request.priority, request.arrival),
    "FIFO": lambda request: request.arrival,
    "LIFO": lambda request: -request.arrival,
    "KEY": lambda request: (request.entity.key, request.arrival),
    "KEYS": lambda request: (request.entity.key % 2, -request.entity.key, request.arrival),
}

# A pool takes the member with the lowest value, and the first listed on a tie.
RULES = {
    "ORDERED": lambda pool, member, free, entity: 0,
    "CYCLIC": lambda pool, member, free, entity: (pool.members.index(member) - pool.last_taken - 1) % len(pool.members),
    "LEAST_USED": lambda pool, member, free, entity: member.totals["occupied"] / (member.staffed or 1),
    "MOST_FREE": lambda pool, member, free, entity: -len(free),
    "LONGEST_IDLE": lambda pool, member, free, entity: free[0].free_since.time,
    "NEAREST": lambda pool, member, free, entity: member.distance_to(entity.place),
}


def settle(world):
    """Tries the three steps in order, and again from the top after each grant."""
    while any(step(world) for step in (_request_takes, _victim_takes, _someone_evicts)) or world.plan_drives():
        pass
    world.plan_batches()


def grant_at_once(world, request):
    """Serves a new request if it fits and nobody holds it up, or if it can evict. Returns whether it did."""
    if found := offer(world, request):
        world.grant(request, found)
        return True
    return request.preempt and _preempts(world, request)


# Units


def free_units(world, facility, given_up=()):
    """The units that could be given out now, or once these holdings are given up. The longest free come first."""
    if facility.is_unattended and not facility.diverts:
        return []
    if facility.seats:
        return [seat for seat in facility.seats if not seat.holder]
    if facility.roster:
        ready = [unit for unit in facility.units if rosters.is_ready(unit, world.now) and not unit.repairs]
        free = [unit for unit in ready if not unit.holder or any(unit in holding.units for holding in given_up)]
        return sorted(free, key=lambda unit: unit.free_since)
    unheld = [
        unit
        for unit in facility.units
        if unit.on_shift and (not unit.holder or any(unit in holding.units for holding in given_up))
    ]
    sound = sorted((unit for unit in unheld if not unit.repairs), key=lambda unit: (unit.is_spare, unit.free_since))
    held = sum(unit.on_shift for unit in facility.units) - len(unheld)
    return sound[: max(0, world.lasting_capacity(facility) - held)]


def lasting(world, facility, units, lasts, given_up=()):
    """Those of some free units that stay on for a time. Under STEPS, the other holders count as staying."""
    if facility.seats:
        return units
    if facility.roster:
        return [unit for unit in units if rosters.stays_until(unit, world.now, world.now + lasts)]
    timetable = facility.timetable
    if not timetable:
        return units
    hours = [time for time in range(int(world.now), int(world.now + lasts)) if time >= timetable.ends]
    least = min([facility.capacity, *(timetable.step_at(time)[1] for time in hours)])
    staying = facility.held - sum(len(holding.units) for holding in given_up if holding.facility is facility)
    return units[: max(0, least - staying)]


def room(world, facilities, given_up=(), lasts=0):
    return sum(len(lasting(world, one, free_units(world, one, given_up), lasts, given_up)) for one in facilities)


def _stays_on(world, request, facility):
    """Whether all that a request could take of a facility stays on for as long as it asks."""
    return room(world, [facility], lasts=request.lasts) >= min(request.units, room(world, [facility]))


def fewest(candidates, is_enough):
    """As few of the holdings as are enough, preferring the first. None if all of them would not be."""
    if not is_enough(candidates):
        return None
    chosen = list(candidates)
    for holding in reversed(candidates):
        others = [other for other in chosen if other is not holding]
        if is_enough(others):
            chosen = others
    return chosen


def making_room(world, candidates, facilities, units, lasts=0):
    """The fewest of the holdings that make room for these units. One with a unit that has failed or is going stays."""

    def can_be_taken(unit):
        if not unit.facility.roster:
            return not unit.repairs
        stays = rosters.stays_until(unit, world.now, world.now + lasts)
        return not unit.repairs and rosters.is_ready(unit, world.now) and stays

    sound = [holding for holding in candidates if all(map(can_be_taken, holding.units))]
    return fewest(sound, lambda given_up: room(world, facilities, given_up, lasts) >= units)


def preempters_last(holdings):
    """The holdings in their order, but that one which could preempt is passed over while there is a lower one."""
    left, ranked = list(holdings), []
    while left:
        best = left[0]
        for other in left:
            if best.request.preempt and other.priority < best.priority:
                best = other
        ranked.append(best)
        left.remove(best)
    return ranked


def latest_first(world, facilities):
    holdings = [one for entity in world.entities for one in entity.holdings if one.units and one.facility in facilities]
    holdings = [one for one in holdings if not one.facility.seats]
    return sorted(holdings, key=lambda holding: (-holding.taken, -facilities.index(holding.facility)))


# Victims


def victims(world):
    """The holdings that have been lost, in the order in which they are given back."""
    losses = [loss for entity in world.entities for loss in entity.losses if not loss.is_parked]
    return sorted(losses, key=lambda loss: (loss.entity.needs_a_grant, loss.rank))


def places_for(loss):
    """The facilities whose units a victim would take."""
    return [member for member in loss.waits_at.members if member is loss.facility or not member.locked]


# Turns


def _order_of(resource):
    return (lambda request: request.rank_in(resource)) if resource.order == "PRIORITY" else ORDERS[resource.order]


def in_order(resource):
    return sorted(resource.queue, key=_order_of(resource))


def first(resource):
    """The request that holds up others, if there is one."""
    return min(resource.queue, key=_order_of(resource)) if resource.queue and not resource.overtake else None


def in_the_way(world, request, resource, facility):
    """The victims and firsts that hold up a request, in the queue of `resource`, at one of its facilities."""
    losses = [loss for loss in victims(world) if facility in places_for(loss)]
    found = list(losses)
    for other in world.resources.values():
        head = first(other)
        if not head or head.entity is request.entity or facility not in other.members:
            continue
        if request.preempt and not all(_outranks(head, loss) for loss in losses):
            continue
        if other is resource or head.rank_in(other) < request.rank_in(resource):
            found.append(head)
    return [one for one in found if not _outranks(request, one)]


def _outranks(request, other):
    return request.preempt and request.priority > other.priority


def held_up_by(world, request):
    """Everyone who holds up a request anywhere."""
    return [
        one
        for resource in request.resources
        for facility in resource.members
        for one in in_the_way(world, request, resource, facility)
    ]


def ahead_of(world, request):
    """The requests that hold this one up, directly or through others."""
    found = [request]
    for one in found:
        found += {other for other in held_up_by(world, one) if isinstance(other, Request) and other not in found}
    return found[1:]


def open_to(world, request, resource, excused=lambda one: False):
    """The facilities of a resource that are not locked, and at which only the excused hold the request up."""
    return [
        facility
        for facility in resource.members
        if not facility.locked and all(excused(one) for one in in_the_way(world, request, resource, facility))
    ]


def offer(world, request, excused=lambda one: False):
    """For each resource of the request, the facilities that it may take from. None unless it fits in them all."""
    found = {}
    for resource in request.resources:
        if room(world, resource.members) < request.units:
            return None
        found[resource] = [one for one in open_to(world, request, resource, excused) if _stays_on(world, request, one)]
        if room(world, found[resource]) < request.units:
            return None
    return found


def in_its_ring(world, request):
    """The test for those whom a joint request may pass: it holds them up itself."""
    return lambda one: len(request.resources) > 1 and isinstance(one, Request) and request in ahead_of(world, one)


def _has_turn(world, request, head):
    """A case of a SELECT also has it when another of its cases is first, and cannot be served."""
    if head in (None, request):
        return True
    return head.entity is request.entity and not offer(world, head, in_its_ring(world, head))


def _offer_in_turn(world, request):
    is_first = any(_has_turn(world, request, first(resource)) for resource in request.resources)
    # Only a higher priority takes it past a case of its own whose turn it is.
    head = first(request.resources[0])
    may_pass = request.preempt and not (head and head.entity is request.entity and head.priority >= request.priority)
    return offer(world, request, in_its_ring(world, request)) if is_first or may_pass else None


def requests(world):
    return sorted((one for entity in world.entities for one in entity.requests), key=lambda request: request.rank)


# The three steps


def _victim_takes(world):
    for loss in victims(world):
        if room(world, places_for(loss)) >= loss.lost:
            world.restore(loss, places_for(loss))
            return True
    return False


def _request_takes(world):
    offers = {request: found for request in requests(world) if (found := _offer_in_turn(world, request))}
    if not offers:
        return False

    def leads_an_ordered_queue(request):
        return any(one.order != "PRIORITY" and first(one) is request for one in request.resources)

    def is_next(request):
        """Whether it passes nobody in its own queues, or else has an ORDER on its side."""
        passes = len(request.resources) > 1 and any(
            first(one) not in (None, *request.entity.requests) for one in request.resources
        )
        if passes and not leads_an_ordered_queue(request):
            return False
        return all(offered_by(resource) is request for resource in request.resources if resource.overtake)

    def offered_by(resource):
        turn = next(one for one in in_order(resource) if one in offers)
        urgent = (one for one in offers if one in resource.queue and one.preempt and one.priority > turn.priority)
        return next(urgent, turn)

    # Joint requests can be in queues whose orders disagree. Then it is enough to be next in one.
    offered = [one for one in offers if any(not line.overtake or offered_by(line) is one for line in one.resources)]
    best = next(filter(is_next, offered), offered[0])
    world.grant(best, offers[best])
    return True


def _someone_evicts(world):
    def may_evict(loss):
        entity = loss.entity
        waits = entity.needs_a_grant or entity.repairs or entity.interrupters or entity in world.woken
        waits = waits or any(not sharing.processors(seat.facility) for seat in sharing.seats_of(entity))
        return entity.losses == [loss] and not waits

    askers = [loss for loss in victims(world) if loss.request.preempt and may_evict(loss)]
    askers += [request for request in requests(world) if request.preempt]
    return any(_preempts(world, asker) for asker in sorted(askers, key=lambda one: one.rank))


def _preempts(world, asker):
    """Serves a victim or a request by evicting holders, if that is needed and enough. Returns whether it did."""
    if isinstance(asker, Holding):
        if done := _evict_for(world, asker, places_for(asker), asker.lost):
            world.restore(asker, places_for(asker))
        return done
    (resource,) = asker.resources
    facilities = open_to(world, asker, resource, lambda one: isinstance(one, Request))
    if done := _evict_for(world, asker, facilities, asker.units, asker.lasts):
        world.grant(asker, {resource: [one for one in facilities if room(world, [one], lasts=asker.lasts)]})
    return done


def _evict_for(world, asker, facilities, units, lasts=0):
    lower = [one for one in latest_first(world, facilities) if one.priority < asker.priority]
    chosen = making_room(world, preempters_last(lower), facilities, units, lasts)
    for holding in chosen or ():
        world.evict(holding, holding.through)
    return bool(chosen)
