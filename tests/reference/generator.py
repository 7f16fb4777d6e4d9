"""Seeded random models. They are small, with short whole times, so that the features meet and events coincide."""

import random

from reference import adjusting, diverting, gathering, nodes, queue_rules, selecting, setting_up, sharing, staffing
from reference.description import (
    PLACES,
    Advance,
    AdvanceUntil,
    Cancel,
    Facility,
    Failure,
    Fleet,
    Hold,
    Interrupt,
    Job,
    Lock,
    Model,
    Pool,
    Schedule,
    Transport,
    Unlock,
)

# The share of the models that may use each feature.
_OWN = {
    "orders": 0.5,
    "overtaking": 0.3,
    "priorities": 0.7,
    "storages": 0.3,
    "locks": 0.2,
    "joint requests": 0.5,
    "pools": 0.5,
    "patience": 0.3,
    "preemption": 0.5,
    "schedules": 0.6,
    "failures": 0.5,
    "crews": 0.6,
    "vehicles": 0.3,
    "interruptions": 0.2,
    "cancelling": 0.15,
    "any order": 0.3,
}
FEATURES = _OWN | selecting.FEATURES | staffing.FEATURES | sharing.FEATURES | setting_up.FEATURES | queue_rules.FEATURES
FEATURES |= diverting.FEATURES | gathering.FEATURES | nodes.FEATURES | adjusting.FEATURES


def generate(seed, without=()):
    """The model of this seed, which uses none of the FEATURES in `without`.

    Without "any order", every job takes its resources in one order. No job asks for a facility that it may already
    hold, or twice in one request.
    """
    generator = _Generator(seed, without)
    model = staffing.staffed(generator.model(), generator.random, without)
    model = sharing.with_sharing(model, generator.random, without)
    model = setting_up.with_set_ups(model, generator.random, without)
    model = diverting.with_diversions(model, random.Random(f"diversions {seed}"), without)
    model = queue_rules.with_queue_rules(model, random.Random(f"queues {seed}"), without)
    model = selecting.with_selections(model, random.Random(f"selecting {seed}"), without)
    model = gathering.with_gathering(model, random.Random(f"gathering {seed}"), without)
    model = nodes.with_nodes(model, random.Random(f"nodes {seed}"), without)
    return adjusting.with_adjustments(model, random.Random(f"adjusting {seed}"), without)


class _Generator:
    def __init__(self, seed, without):
        self.random = random.Random(seed)
        self.features = {name for name, share in _OWN.items() if self.chance(share) and name not in without}

    def chance(self, share):
        return self.random.random() < share

    def uses(self, feature, share=1.0):
        return feature in self.features and self.chance(share)

    def pick(self, *choices):
        return self.random.choice(choices)

    def between(self, low, high):
        return self.random.randint(low, high)

    def some(self, names, count):
        return tuple(self.random.sample(names, min(count, len(names))))

    def model(self):
        facilities = tuple(self.facility(number) for number in range(self.pick(1, 2, 2, 3, 3, 4)))
        self.storages = [one.name for one in facilities if one.storage]
        self.servers = [one.name for one in facilities if not one.storage]
        pools = tuple(self.pool(name) for name in "pq" if self.servers and self.uses("pools", 0.7))
        self.fleets = (self.fleet(),) if self.uses("vehicles") else ()
        self.members = {one.name: (one.name,) for one in facilities} | {one.name: one.members for one in pools}
        self.crews = self.servers + [one.name for one in pools]
        self.capacities = {one.name: one.capacity for one in facilities}
        # Vehicles come first in the one order, then the facilities as they are declared.
        self.ranks = {one.name: rank for rank, one in enumerate(facilities)}
        schedules = [self.schedule(one.name, one.capacity) for one in facilities if self.uses("schedules", 0.6)]
        vehicles = [self.pick(one.name, one.name, one.members[0]) for one in self.fleets]
        schedules += [self.schedule(name, 1) for name in vehicles if self.uses("schedules", 0.6)]
        failures = [
            self.failure(name) for name in self.servers + vehicles for odds in (0.5, 0.1) if self.uses("failures", odds)
        ]
        self.jobs = [f"job{number}" for number in range(self.between(2, 6))]
        jobs = tuple(self.job(name) for name in self.jobs)
        until = self.pick(None, self.between(10, 50))
        return Model(jobs, facilities, pools, self.fleets, tuple(schedules), tuple(failures), until)

    def queueing(self):
        order = self.pick("FIFO", "LIFO", "KEY") if self.uses("orders", 0.6) else "PRIORITY"
        return {"order": order, "overtake": self.uses("overtaking", 0.5)}

    def facility(self, number):
        if self.uses("storages", 0.4):
            return Facility(f"s{number}", self.between(2, 5), True, self.chance(0.15), **self.queueing())
        return Facility(f"f{number}", self.pick(1, 1, 1, 2, 2, 3), False, self.chance(0.15), **self.queueing())

    def pool(self, name):
        rule = self.pick("ORDERED", "ORDERED", "CYCLIC", "LEAST_USED", "MOST_FREE")
        return Pool(name, self.some(self.servers, self.pick(1, 2, 2, 3)), rule, **self.queueing())

    def fleet(self):
        at = tuple(self.pick(*PLACES) for _ in range(self.pick(1, 2, 2)))
        rule = self.pick("NEAREST", "NEAREST", "ORDERED", "CYCLIC")
        return Fleet("v", at, len(at) == 1 and self.chance(0.7), self.chance(0.5), rule, **self.queueing())

    def schedule(self, name, capacity):
        """A timetable that starts or ends at the full capacity, and mostly comes back to it."""
        steps = [(self.pick(0, 1, 2, 3, 4, 5, 8), self.between(0, capacity)) for _ in range(self.between(1, 3))]
        steps.insert(self.pick(0, 0, len(steps)), (self.between(2, 8), capacity))
        repeat = self.chance(0.5)
        if not repeat and self.chance(0.85):
            steps.append((self.pick(0, 1), capacity))
        return Schedule(name, tuple(steps), self.pick("IGNORE", "WAIT", "PREEMPT", "PREEMPT"), repeat)

    def failure(self, name):
        clock = self.pick("TIME", "BUSY", "COUNT")
        after = self.between(1, 3) if clock == "COUNT" else self.between(2, 12)
        crews = [crew for crew in self.crews if crew != name and (name not in self.members[crew] or self.chance(0.3))]
        crew = self.pick(*crews) if crews and self.uses("crews", 0.7) else None
        return Failure(name, after, self.between(1, 4), clock, self.chance(0.25), crew, self.priority() if crew else 0)

    def priority(self):
        return self.between(0, 3) if self.uses("priorities") else 0

    def job(self, name):
        steps = self.steps(name, frozenset(), may_ride=True)
        return Job(name, steps, self.between(0, 8), self.priority(), self.between(0, 3))

    def steps(self, job, held, may_ride=False):
        return tuple(step for _ in range(self.pick(1, 1, 2)) for step in self.step(job, held, may_ride))

    def step(self, job, held, may_ride):
        """One step, or a few that belong together, for a job that holds these facilities."""
        other = self.pick(*(name for name in self.jobs if name != job))
        if self.uses("interruptions", 0.2):
            return [Interrupt(other, self.between(1, 4), self.pick("RESUME", "RESUME", "RESTART", 2))]
        if self.uses("cancelling", 0.15):
            return [Cancel(other)]
        if self.uses("locks", 0.2):
            name = self.pick(*self.capacities, *(member for one in self.fleets for member in one.members))
            return [Lock(name), self.delay(), Unlock(name)] if self.chance(0.85) else [Lock(name)]
        if self.fleets and may_ride and (not held or self.uses("any order")) and self.chance(0.5):
            return [self.transport(job, held)]
        if self.chance(0.5 if held else 0.9) and (names := self.allowed(held)):
            return [self.hold(job, held, names, may_ride)]
        return [self.delay()]

    def delay(self):
        return AdvanceUntil(self.between(3, 20)) if self.chance(0.1) else Advance(self.pick(0, 1, 1, 2, 3, 4, 5, 7))

    def allowed(self, held):
        """The resources that a job may ask for while it holds these facilities."""
        last = -1 if self.uses("any order") else max((self.ranks[name] for name in held), default=-1)
        return [
            name
            for name, members in self.members.items()
            if all(member not in held and self.ranks[member] > last for member in members)
        ]

    def asking(self):
        priority = self.priority() if self.uses("priorities", 0.15) else None
        return {"priority": priority, "patience": self.between(0, 6) if self.uses("patience", 0.4) else None}

    def hold(self, job, held, allowed, may_ride):
        names = [self.pick(*allowed)]
        taken = set(self.members[names[0]])
        if names[0] not in self.storages and self.uses("joint requests", 0.45):
            for name in self.some(allowed, 3):
                if name not in self.storages and taken.isdisjoint(self.members[name]):
                    names.append(name)
                    taken.update(self.members[name])
        most = min(sum(self.capacities[member] for member in self.members[name]) for name in names)
        return Hold(
            tuple(names),
            self.steps(job, held | taken, may_ride),
            units=self.pick(1, self.between(1, most)),
            preempt=len(names) == 1 and self.uses("preemption", 0.5),
            move_on=bool(held) and self.chance(0.15),
            **self.asking(),
        )

    def transport(self, job, held):
        (fleet,) = self.fleets
        name = self.pick(fleet.name, fleet.name, fleet.name, self.pick(*fleet.members))
        body = self.steps(job, held) if self.chance(0.25) else ()
        # A request in the body would set P$OK, by which the job tells whether it was carried.
        asking = self.asking() | ({"patience": None} if body else {})
        return Transport(name, *self.some(list(PLACES), 2), body, self.pick(0, 1, 2), self.pick(0, 0, 1), **asking)
