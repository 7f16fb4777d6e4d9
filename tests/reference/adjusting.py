"""The blocks CAPACITY and PRIORITY, and giving back a part: their rules, and how they are drawn."""

from dataclasses import replace

from reference.description import PLENTY, Advance, Batch, Hold, Select, SetCapacity, SetPriority, Transport

FEATURES = {"setting capacities": 0.2, "setting priorities": 0.2, "giving back a part": 0.25}

# The rules


def set_priority(world, entity, priority):
    """Its events, and its requests in queues that go by priority, come after those that have this priority already."""
    if priority == entity.priority:
        return
    entity.priority = priority
    if entity.working:
        entity.delay.scheduled = world.ticket()
    for request in [*entity.requests, *(holding.request for holding in entity.holdings)]:
        if not request.has_own_priority:
            request.priority = priority
    for request in entity.requests:
        if not request.has_own_priority:
            request.requeued = world.ticket()
    for wait in entity.waits:
        if getattr(wait.place.rules, "order", "FIFO") == "PRIORITY":
            wait.arrival = world.ticket()
    if waiting := entity.selection or entity.request:
        waiting.scheduled = world.ticket()


def parts_of(request, units):
    """Splits off so many units of each resource of a request, those taken last first, as holdings to give back."""
    entity, parts = request.entity, []
    for resource in request.resources:
        own, left = [one for one in entity.holdings if one.request is request and one.through is resource], units
        for holding in sorted(own, key=lambda one: one.lent)[::-1]:
            if len(holding.units) <= left:
                parts.append(holding)
            elif left:
                parts.append(replace(holding, units=holding.units[-left:]))
                entity.holdings.append(parts[-1])
                del holding.units[-left:]
            else:
                break
            left -= len(parts[-1].units)
    return parts


# Drawing them


def with_adjustments(model, random, without):
    """The model with some of FEATURES."""
    features = {name for name, share in FEATURES.items() if random.random() < share and name not in without}
    fixed = {one.resource for one in model.rosters} | {one.resource for one in model.schedules if one.rule == "WAIT"}
    settable = [one for one in model.facilities if one.name not in fixed and one.capacity < PLENTY and not one.is_node]

    def uses(feature, share):
        return feature in features and random.random() < share

    def steps(listed):
        return tuple(new for one in listed for new in (*before(), step(one)))

    def before():
        if settable and uses("setting capacities", 0.2):
            facility = random.choice(settable)
            yield SetCapacity(facility.name, random.randrange(facility.capacity), random.random() < 0.6)
            yield Advance(random.randint(0, 4))
            yield from [SetCapacity(facility.name, facility.capacity)] * (random.random() < 0.9)
        if uses("setting priorities", 0.3):
            yield SetPriority(random.randint(0, 3), random.choice([None, random.choice(model.jobs).name]))

    def step(one):
        if isinstance(one, Select):
            return replace(one, body=tuple(map(step, one.body)))
        if isinstance(one, Hold) and one.units > 1 and not (one.work or one.give) and uses("giving back a part", 0.8):
            is_left_early = any(getattr(inner, "move_on", False) for inner in one.body)
            one = one if is_left_early else replace(one, part=random.randrange(1, one.units))
        return replace(one, body=steps(one.body)) if isinstance(one, Hold | Transport | Batch) and one.body else one

    return replace(model, jobs=tuple(replace(job, steps=steps(job.steps)) for job in model.jobs))
