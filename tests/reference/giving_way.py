"""Who can go on: "Giving way" of docs/reference/suspension.md, and "Deadlock" of docs/guides/waiting.md."""

from reference import serving, sharing
from reference.state import Holding


def remedy(world):
    """Applies the first remedy that can be applied, and returns its name."""
    for name, attempt in REMEDIES.items():
        if attempt(world):
            return name
    return None


def stuck(world, still=None, for_good=False):
    """Those who could not go on while `still` stood still, even if all who can go on gave everything back.

    That is at the present capacities or, `for_good`, at any that is still to come, with everyone's patience run out
    and with every remedy applied in its time.
    """
    found = {one for one in world.entities if one is still or one.request or one.suspended or one.behind}
    found |= set(filter(sharing.stalled_at, world.entities))
    while free := {one for one in found if one is not still and not _waits_for(world, one, found, for_good)}:
        found -= free
    return found


def deadlocked(world):
    return stuck(world, for_good=True)


def _waits_for(world, entity, others, for_good):
    """Whether the entity cannot go on unless one of the others does."""

    def is_kept(unit, asker):
        """Whether a unit stays with the others, or stays failed because of them."""
        if unit.duty != "on" and not (for_good or unit.facility.is_amount) and unit.holder:
            return False
        if unit.holder not in others:
            return unit.on_shift and not others.isdisjoint(unit.repairs)
        holding = next(one for one in unit.holder.holdings if unit in one.units)
        if not for_good or any(not others.isdisjoint(one.repairs) for one in holding.units):
            return True
        # In time the holder would give way to a victim, or be preempted.
        return not (isinstance(asker, Holding) or (asker.preempt and holding.priority < asker.priority))

    def too_little(asker, units, facilities, barred=lambda facility: False):
        rest, theirs = 0, False
        for facility in facilities:
            capacity = world.highest_capacity(facility) if for_good else facility.capacity
            capacity -= 0 if for_good else sum(unit.duty in ("break due", "relieved") for unit in facility.units)
            kept = sum(is_kept(unit, asker) for unit in facility.units)
            if barred(facility):
                theirs = True
            elif facility.seats:
                return False
            else:
                theirs |= kept > 0
                rest += max(0, capacity - kept)
        return theirs and rest < units

    def lacks(request, resource):
        excused = serving.in_its_ring(world, request)

        def barred(facility):
            in_the_way = serving.in_the_way(world, request, resource, facility)
            if for_good:
                in_the_way = [one for one in in_the_way if _is_lasting(world, request, facility, one)]
            return any(one.entity in others and not excused(one) for one in in_the_way)

        return too_little(request, request.units, resource.members, barred)

    if not others.isdisjoint([*entity.repairs, *entity.interrupters, *entity.behind]):
        return True
    if shared := sharing.stalled_at(entity):
        coming = shared.units[: world.highest_capacity(shared)]
        return bool(coming) and all(not others.isdisjoint(unit.repairs) for unit in coming)
    losses = [loss for loss in entity.losses if for_good or not loss.is_parked]
    if any(too_little(loss, loss.lost, loss.waits_at.members) for loss in losses):
        return True
    if not entity.request or entity.delay or entity.waits:
        return False
    if for_good and (entity.selection or entity.request).deadline is not None:
        return False
    return all(any(lacks(request, resource) for resource in request.resources) for request in entity.requests)


def _is_lasting(world, request, facility, one):
    """Whether a hold-up counts towards a deadlock: no remedy would lift it, and no expression could."""
    has_key = any(other.order in ("KEY", "KEYS") and facility in other.members for other in world.resources.values())
    is_open_to_change = not isinstance(one, Holding) and (has_key or len(request.resources) > 1)
    return not is_open_to_change and not _may_pass(world, request.entity, one)


def _in_the_way_of(world, victim, dependants):
    """The fewest holdings of the dependants that would make up all that a victim lost, or None."""
    chosen = []
    for resource in dict.fromkeys(loss.waits_at for loss in victim.losses):
        losses = [loss for loss in victim.losses if loss.waits_at is resource]
        facilities = serving.places_for(losses[0])
        holdings = [one for one in serving.latest_first(world, facilities) if one.entity in dependants]
        candidates = [one for one in holdings if one not in chosen]
        more = serving.making_room(world, candidates, facilities, sum(loss.lost for loss in losses))
        if more is None:
            return None
        chosen += more
    return chosen


def _holders_give_way(world):
    for entity in dict.fromkeys(loss.entity for loss in serving.victims(world)):
        if entity.needs_a_grant or entity.repairs or any(loss.is_parked for loss in entity.losses):
            continue
        if any(not sharing.processors(seat.facility) for seat in sharing.seats_of(entity)):
            continue
        dependants = stuck(world, entity) - {entity}
        chosen = _in_the_way_of(world, entity, dependants)
        if not chosen:
            continue
        for holding in chosen:
            world.take_away(holding, holding.through)
        for loss in entity.losses:
            if serving.room(world, serving.places_for(loss)) >= loss.lost:
                world.restore(loss, serving.places_for(loss))
        return True
    return False


def _may_pass(world, entity, one):
    """Whether an entity may be served before a first or a victim that depends on it."""
    if entity.is_repair:
        return True
    return (entity.holdings or entity.loads) and (
        isinstance(one, Holding) or len(one.facilities) > 1 or serving.held_up_by(world, one)
    )


def _lent(facility):
    """Its units, unless it is shared: then it lets everyone in, whatever has become of them."""
    return () if facility.seats else facility.units


def _awaited(world, entity):
    """Those who hold, mend or are next for something that an entity waits for, directly or through others."""
    found = [entity]
    for one in found:
        others = [*one.repairs, *one.interrupters, *one.behind]
        if shared := sharing.stalled_at(one):
            others += [repair for unit in shared.units for repair in unit.repairs]
        for resource in [line for request in one.requests for line in request.resources] + [
            loss.waits_at for loss in one.losses
        ]:
            for facility in resource.members:
                for unit in _lent(facility):
                    others += [*unit.repairs, unit.holder] if unit.holder else unit.repairs
                queues = [other for other in world.resources.values() if facility in other.members]
                others += [head.entity for head in map(serving.first, queues) if head]
                others += [loss.entity for loss in serving.victims(world) if loss.waits_at in queues]
        found += set(others) - set(found)
    return found


def _served_out_of_turn(world):
    for request in serving.requests(world):
        entity = request.entity
        if not (entity.is_repair or entity.holdings or entity.loads) or not serving.offer(
            world, request, lambda one: True
        ):
            continue
        dependants = stuck(world, entity)

        def excused(one, entity=entity, dependants=dependants):
            is_joint = not isinstance(one, Holding) and len(one.resources) > 1
            if is_joint and any(entity in unit.repairs for facility in one.facilities for unit in _lent(facility)):
                return True
            return one.entity in dependants and _may_pass(world, entity, one) and entity in _awaited(world, one.entity)

        if found := serving.offer(world, request, excused):
            world.grant(request, found)
            return True
    return False


def _late_step_starts(world):
    for facility in world.facilities:
        if facility.is_late:
            cannot_go_on = {one for one in stuck(world) if one.request or not one.vehicle}
            if sum(unit.holder in cannot_go_on for unit in facility.units) > facility.capacity:
                world.start_late_step(facility)
                return True
    return False


REMEDIES = {
    "holders gave way": _holders_give_way,
    "served out of turn": _served_out_of_turn,
    "a late step started": _late_step_starts,
}
