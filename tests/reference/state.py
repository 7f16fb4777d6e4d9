"""What the reference simulator keeps track of. Whatever can be worked out from the rest is worked out each time."""

from collections import Counter
from dataclasses import dataclass, field
from math import inf

from reference.description import PLACES, Send

record = dataclass(eq=False, repr=False)


def _list():
    return field(default_factory=list)


@record
class Unit:
    facility: "Resource"
    on_shift: bool
    free_since: int
    holder: "Entity | None" = None
    repairs: list = _list()  # the entities that mend it; it is failed while there are any
    shifts: tuple = ()  # under a roster: its own or, for a vehicle, those of all its drivers
    turn: tuple = ("off", None)  # what the roster last said of it
    duty: str = "on"
    is_spare: bool = False  # with no limit: it has yet to be added
    owed: int = 0  # the time of the breaks that it has put off
    rests_until: int | None = None
    value: int | None = None  # what it is set up for
    setup_left: int = 0
    setup_since: int | None = None  # a ticket, while its set-up is running
    setup_priority: int = 0  # its holder's, at that time


@record
class Drive:
    """`kind` is "empty", "loaded" or "unattended". `ahead` is what is left of the `distance`."""

    vehicle: "Resource"
    to: str
    kind: str
    distance: int
    ahead: float


@record
class Delay:
    """The delay of an entity, or of a vehicle that drives by itself."""

    length: int
    left: int
    scheduled: int | None
    on_time: bool = False  # an ADVANCE UNTIL
    until: int | None = None  # its time, while it is suspended
    stopped_with: int = 0  # what was left when it was last suspended
    drive: Drive | None = None
    tie: int | None = None  # its priority within an instant, if not the entity's
    step: object = None  # its Advance, if it is work
    is_shared: bool = False  # whether a shared facility is doing it


@record
class Resource:
    """Anything with a queue. A pool or fleet has other `members`; a facility, storage or vehicle is its own."""

    name: str
    order: str = "PRIORITY"
    overtake: bool = False
    rule: str = "ORDERED"
    restart: bool = False
    redraw: bool = False
    setup: object = None
    seats: list = _list()  # what it lends, if it has SHARING
    limit: int | None = None
    drop: str = "NEWEST"
    members: list = _list()
    queue: list = _list()
    last_taken: int = -1
    capacity: int = 0
    highest_set: int = 0  # by any CAPACITY block of the model
    units: list = _list()
    locked: bool = False
    timetable: "Timetable | None" = None
    roster: object = None
    looked_at: int = -1  # the last hour for which its roster was applied
    is_amount: bool = False  # a storage that has no people, only a capacity
    place: str | None = None
    home: str | None = None
    trip: Delay | None = None
    diverts: bool = False
    route: list = _list()  # the places to which it has yet to set off
    driver: "Entity | None" = None
    due_on: int | None = None  # since when, while it is about to go on by itself
    awaited_by: "Entity | None" = None
    keeper: "Entity | None" = None  # if there are nodes
    due_home: int | None = None  # since when, while it is about to drive home
    waits: list = _list()
    totals: Counter = field(default_factory=Counter)

    @property
    def is_pool(self):
        return self.members != [self]

    @property
    def held(self):
        return sum(unit.holder is not None for unit in self.units)

    @property
    def is_unattended(self):
        """Whether it is a vehicle on its way with no driver."""
        return bool(self.trip or (self.route and not self.driver))

    @property
    def is_late(self):
        return self.timetable is not None and self.timetable.late is not None

    @property
    def staffed(self):
        """The capacity that the figures go by: under RULE:WAIT, a unit goes off only as it is given back."""
        return self.held if self.is_late else self.capacity

    def distance_to(self, place):
        if self.trip:
            return self.trip.left + abs(PLACES[self.trip.drive.to] - PLACES[place])
        return abs(PLACES[self.place] - PLACES[place])


@record
class Request:
    entity: "Entity"
    resources: list
    units: int
    priority: int
    preempt: bool
    arrival: int
    since: int
    deadline: int | None
    lasts: int = 0
    member: Resource | None = None  # P$MEMBER, once it is granted
    has_own_priority: bool = False
    requeued: int | None = None  # when a new priority last moved it
    scheduled: int | None = None  # when one last moved its deadline

    @property
    def facilities(self):
        return [member for resource in self.resources for member in resource.members]

    @property
    def rank(self):
        """Lowest for the best request: by priority, and then by arrival."""
        return min(map(self.rank_in, self.resources))

    def rank_in(self, resource):
        return (-self.priority, (resource.order == "PRIORITY" and self.requeued) or self.arrival)


@record
class Meeting:
    """A channel or a batcher, which lends nothing. Its `queue` has Waits."""

    rules: object
    queue: list = _list()
    items: list = _list()  # each value, with a ticket from when it was sent
    stays: list = _list()
    last_came: dict = field(default_factory=dict)  # by group
    closings: dict = field(default_factory=dict)  # by group, a time and a ticket
    waits: list = _list()  # those that were served, each with its length
    totals: Counter = field(default_factory=Counter)


@record
class Wait:
    """A Send, a Receive or a Batch that is under way."""

    entity: "Entity"
    place: Meeting
    step: object
    arrival: int
    since: int

    @property
    def line(self):
        """What the names of its queue's figures begin with."""
        return "send_" if isinstance(self.step, Send) else ""


@record
class Selection:
    """A SELECT that is under way. `cases` has the Hold of each request that is left."""

    deadline: int | None
    cases: dict = field(default_factory=dict)
    scheduled: int = 0
    is_begun: bool = False


@record
class Holding:
    """What a request was given of one facility. While its entity is a victim, it has no `units`, and wants `lost`
    units of `waits_at`.
    """

    request: Request
    through: Resource
    facility: Resource
    units: list
    taken: int
    lost: int = 0
    waits_at: Resource | None = None
    shifts: tuple = ()  # those of the units that it waits for, if they are one shift's
    is_parked: bool = False
    lent: int = 0  # its place among what was taken through a pool, which it keeps if it moves

    @property
    def entity(self):
        return self.request.entity

    @property
    def priority(self):
        return self.request.priority

    @property
    def rank(self):
        return (-self.priority, self.taken)


@record
class Entity:
    name: str
    priority: int
    key: int = 0
    is_repair: bool = False
    script: object = None
    place: str | None = None
    request: Request | None = None
    waits: list = _list()
    got: object = None  # what its last Wait gave: the items or, for a leader, the size of its batch
    carrier: "Entity | None" = None
    loads: list = _list()  # the riders of each batch that it leads
    vehicle: Resource | None = None  # the one whose keeper it is
    awaits: Resource | None = None  # the vehicle that it waits for to stop, or to have room ahead
    selection: Selection | None = None
    won: tuple | None = None  # the request, if any, and the step that its last selection or Wait ended with
    granted: bool = False
    delay: Delay | None = None
    holdings: list = _list()
    interrupters: dict = field(default_factory=dict)  # each with its THEN
    setting_up: list = _list()  # the units that it stands still for
    stopped: bool = False  # whether it stood still when the simulator last looked

    @property
    def requests(self):
        return list(self.selection.cases) if self.selection else [self.request] if self.request else []

    @property
    def needs_a_grant(self):
        """A selection that has a delay does not."""
        return bool(self.request or self.waits or self.carrier or self.awaits) and self.delay is None

    @property
    def is_job(self):
        return not self.is_repair and not self.vehicle

    @property
    def behind(self):
        """Those who have to go on before it can: its carrier, its vehicle's keeper or, for a keeper, the driver."""
        if self.awaits and self.awaits.keeper and self.awaits.keeper.request:
            return [self.awaits.keeper]
        if self.vehicle and self.holdings and not self.request and not self.vehicle.is_unattended:
            return [unit.holder for unit in self.vehicle.units if unit.holder and not unit.holder.awaits]
        return [self.carrier] if self.carrier else []

    @property
    def losses(self):
        return [holding for holding in self.holdings if holding.lost]

    @property
    def units(self):
        return [unit for holding in self.holdings for unit in holding.units]

    @property
    def repairs(self):
        """The repairs of the units that it holds."""
        return [repair for unit in self.units for repair in unit.repairs]

    @property
    def suspended(self):
        return bool(self.interrupters or self.losses or self.repairs)

    @property
    def stands_still(self):
        return self.suspended or bool(self.setting_up)

    @property
    def working(self):
        return self.delay is not None and not self.stands_still


@record
class Wear:
    """How much is `left` until a failure stops these units. It is None while they are being mended."""

    failure: object
    units: list
    left: int | None
    scheduled: int

    @property
    def running(self):
        if self.left is None or self.failure.clock == "COUNT":
            return False
        is_busy = any(unit.setup_since or (unit.holder and unit.holder.working) for unit in self.units)
        return self.failure.clock == "TIME" or is_busy or self.left == 0


@record
class Timetable:
    """Where a facility is in its schedule. `ends` is infinite in the step that persists, and while a step is `late`."""

    schedule: object
    ends: float = 0
    late: float | None = None  # under RULE:WAIT, the duration of a step that has yet to start

    def step_at(self, time):
        """The timetable's step at this time, as its duration, its capacity and its end."""
        steps = self.schedule.steps
        end = time - time % sum(duration for duration, _ in steps) if self.schedule.repeat else 0
        for duration, capacity in steps if self.schedule.repeat else steps[:-1]:
            end += duration
            if end > time:
                return duration, capacity, end
        return inf, steps[-1][1], inf
