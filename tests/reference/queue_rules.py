"""Full queues, GIVE, LONGEST_IDLE, several keys and UNLIMITED: their rules, and how they are drawn."""

from dataclasses import replace

from reference import serving
from reference.description import PLENTY, Hold, Transport
from reference.state import Request

FEATURES = {"queue limits": 0.3, "giving": 0.2, "longest idle": 0.3, "several keys": 0.3, "no limit": 0.15}

# The rules


def find_places(world, request):
    """Drops a new request that has to wait, or as many others as make room for it."""
    losers = {one: loser for one in request.resources if (loser := _loser(one, request))}
    if request in losers.values():
        _drop(world, request)
        return
    for resource, loser in losers.items():
        if loser in resource.queue and _loser(resource, request):
            _drop(world, loser)


def _loser(resource, newcomer):
    placed = [one for one in serving.in_order(resource) if not one.entity.is_repair]
    if resource.limit is None or newcomer not in placed or len(placed) <= resource.limit:
        return None
    return {"NEWEST": newcomer, "OLDEST": min(placed, key=lambda one: one.arrival), "LAST": placed[-1]}[resource.drop]


def _drop(world, request):
    for resource in request.resources:
        resource.totals["dropped"] += resource.limit is not None
    world.leave_queues(request)
    world.wake(request.entity)


def give_to_last(world, request):
    """Gives back a request's units, and serves the last waiter first. Returns P$OK, or None if nobody waits."""
    (resource,) = request.resources
    losses = [loss for entity in world.entities for loss in entity.losses if loss.waits_at is resource]
    holdings = [one for one in request.entity.holdings if one.request is request]
    line = list(dict.fromkeys(one.entity for one in serving.in_order(resource)))
    world.give_back(holdings[::-1])
    if not line or any(loss.is_parked for loss in losses):
        return 0 if losses else None
    freed = [one.facility for one in sorted(holdings, key=lambda one: one.taken)]
    for case in line[-1].requests:
        if set(freed) & set(case.facilities) and (
            offer := serving.offer(world, case, lambda one: isinstance(one, Request))
        ):
            world.grant(case, offer, preferred=freed)
            return 1
    return 0


# Drawing them


def with_queue_rules(model, random, without):
    """The model with some of FEATURES."""
    features = {name for name, share in FEATURES.items() if random.random() < share and name not in without}
    features -= {"giving"} if model.shared else set()

    def changed(one):
        if one.name == model.shared:
            return one
        if "queue limits" in features and random.random() < 0.7:
            one = replace(one, limit=random.choice([0, 1, 1, 1, 2]), drop=random.choice(["NEWEST", "OLDEST", "LAST"]))
        if "several keys" in features and one.order in ("KEY", "FIFO"):
            one = replace(one, order="KEYS")
        if "longest idle" in features and hasattr(one, "rule") and model.shared not in one.members:
            one = replace(one, rule="LONGEST_IDLE")
        return one

    kinds = {kind: tuple(map(changed, getattr(model, kind))) for kind in ("facilities", "pools", "fleets")}
    model = replace(model, **kinds)
    is_full = any(one.limit is not None for one in model.fleets)

    def steps(listed):
        return tuple(map(step, listed))

    def step(one):
        if isinstance(one, Transport):
            # A request in the body would set P$OK, by which the job tells whether it was carried.
            return replace(one, body=() if is_full else steps(one.body))
        if not isinstance(one, Hold):
            return one
        is_plain = len(one.resources) == 1 and not one.work and not any(getattr(s, "move_on", 0) for s in one.body)
        return replace(one, body=steps(one.body), give="giving" in features and is_plain and random.random() < 0.7)

    model = replace(model, jobs=tuple(replace(job, steps=steps(job.steps)) for job in model.jobs))
    return _without_limit(model, random.choice(model.facilities)) if "no limit" in features else model


def _without_limit(model, facility):
    """The model in which a facility is UNLIMITED whenever it was at its full capacity."""
    name = facility.name
    counts_units = any(name in one.members and one.rule in ("LEAST_USED", "LONGEST_IDLE") for one in model.pools)
    if counts_units or name == model.shared or model.setups or any(one.resource == name for one in model.rosters):
        return model

    def lifted(steps):
        return tuple((time, PLENTY if capacity == facility.capacity else capacity) for time, capacity in steps)

    return replace(
        model,
        facilities=tuple(replace(one, capacity=PLENTY) if one is facility else one for one in model.facilities),
        schedules=tuple(replace(s, steps=lifted(s.steps)) if s.resource == name else s for s in model.schedules),
        failures=tuple(replace(one, together=True) if one.resource == name else one for one in model.failures),
    )
