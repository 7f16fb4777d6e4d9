"""A model as plain data. `text` writes it in GPSS-Plus for the engine, and `simulator` runs it as it is."""

from dataclasses import dataclass

# The places lie on a line, at these distances from its start. Vehicles drive at a velocity of 1.
PLACES = {"a": 0, "b": 2, "c": 5}
# A shift comes round after so many hours.
ROUND = 12
# A capacity that is more than all the jobs can ask for. The engine is given UNLIMITED for it.
PLENTY = 40


@dataclass(frozen=True)
class Facility:
    """A FACILITY, STORAGE or NODE. The `order` KEY serves the lowest `key`; KEYS, the highest even one, then odd."""

    name: str
    capacity: int = 1
    storage: bool = False
    restart: bool = False
    order: str = "PRIORITY"
    overtake: bool = False
    redraw: bool = False
    limit: int | None = None
    drop: str = "NEWEST"
    is_node: bool = False


@dataclass(frozen=True)
class Channel:
    """`order` is that of those who wait. The `item_order` KEY or KEYS is an expression of the item."""

    name: str
    capacity: int | None = None
    order: str = "PRIORITY"
    item_order: str = "FIFO"


@dataclass(frozen=True)
class Batcher:
    """What every BATCH at it says. A kit has one job of an odd `key`, and `by` keeps the keys 0 and 1 from 2 and 3."""

    name: str
    size: int
    timeout: int | None = None
    quiet: int | None = None
    by: bool = False
    is_kit: bool = False


@dataclass(frozen=True)
class Pool:
    name: str
    members: tuple
    rule: str = "ORDERED"
    order: str = "PRIORITY"
    overtake: bool = False
    limit: int | None = None
    drop: str = "NEWEST"


@dataclass(frozen=True)
class Fleet:
    """A FLEET with a vehicle at each of the places `at` or, if `single`, one VEHICLE."""

    name: str
    at: tuple
    single: bool = False
    home: bool = False
    rule: str = "NEAREST"
    order: str = "PRIORITY"
    overtake: bool = False
    limit: int | None = None
    drop: str = "NEWEST"
    divert: bool = False

    @property
    def members(self):
        return (self.name,) if self.single else tuple(f"{self.name}_{n + 1}" for n in range(len(self.at)))


@dataclass(frozen=True)
class Schedule:
    resource: str
    steps: tuple
    rule: str = "IGNORE"
    repeat: bool = False


@dataclass(frozen=True)
class Shift:
    """Its break begins `break_at` hours after its `start`."""

    start: int
    length: int
    staff: int
    break_at: int = 0
    break_length: int = 0


@dataclass(frozen=True)
class Roster:
    """A SCHEDULE with SHIFTS or, `as_calendar`, with a CALENDAR of its one shift."""

    resource: str
    shifts: tuple
    rule: str = "IGNORE"
    as_calendar: bool = False


@dataclass(frozen=True)
class Failure:
    resource: str
    after: int
    repair: int
    clock: str = "TIME"
    together: bool = False
    crew: str | None = None
    priority: int = 0
    hand_over: bool = False


@dataclass(frozen=True)
class SetUp:
    """A SETUP by the jobs' `key`. `times` are rows of the key before, the key after and the time."""

    resource: str
    default: int
    times: tuple = ()
    initial: int | None = None


@dataclass(frozen=True)
class Hold:
    """Takes the resources together, does the `body` and gives them back.

    With `move_on`, it gives back those of the Hold around it as soon as it has these. With `work`, it is a USE of
    that time with FINISH_IN_SHIFT, and has no body. With `give`, it passes the units on to the last waiter.
    With `others`, it takes the BEST of its resource and those: the one with the fewest who wait or are served.
    With `part`, it gives back so many units after the body, and the rest 2 later.
    """

    resources: tuple
    body: tuple = ()
    units: int = 1
    priority: int | None = None
    preempt: bool = False
    patience: int | None = None
    move_on: bool = False
    work: int = 0
    give: bool = False
    others: tuple = ()
    part: int = 0


@dataclass(frozen=True)
class Send:
    resource: str
    value: int
    patience: int | None = None


@dataclass(frozen=True)
class Receive:
    """Takes an item or, with a `count`, an array of them. With `odd`, it takes only those."""

    resource: str
    count: int | str | None = None
    odd: bool = False
    patience: int | None = None


@dataclass(frozen=True)
class Batch:
    """Joins a batch. The leader does the `body`, and then unbatches."""

    resource: str
    body: tuple = ()
    patience: int | None = None


@dataclass(frozen=True)
class Select:
    """A SELECT with a CASE for each wait of its `body`, and one for a delay if it has a `time`."""

    body: tuple
    time: int | None = None
    patience: int | None = None


@dataclass(frozen=True)
class Transport:
    """A TRANSPORT, which does the `body` before it unloads."""

    fleet: str
    start: str
    to: str
    body: tuple = ()
    load: int = 0
    unload: int = 0
    priority: int | None = None
    patience: int | None = None


@dataclass(frozen=True)
class Advance:
    time: int
    varies: bool = False
    priority: int | None = None


@dataclass(frozen=True)
class AdvanceUntil:
    """Does nothing unless the time is still to come."""

    time: int


@dataclass(frozen=True)
class Lock:
    resource: str


@dataclass(frozen=True)
class Unlock:
    resource: str


@dataclass(frozen=True)
class SetCapacity:
    resource: str
    capacity: int
    preempt: bool = False


@dataclass(frozen=True)
class SetPriority:
    """Of another `job` if that is inside, or with none, of this one."""

    priority: int
    job: str | None = None


@dataclass(frozen=True)
class Interrupt:
    job: str
    time: int
    then: str | int = "RESUME"


@dataclass(frozen=True)
class Cancel:
    job: str


@dataclass(frozen=True)
class Job:
    """One entity."""

    name: str
    steps: tuple
    at: int = 0
    priority: int = 0
    key: int = 0


@dataclass(frozen=True)
class Model:
    jobs: tuple
    facilities: tuple = ()
    pools: tuple = ()
    fleets: tuple = ()
    schedules: tuple = ()
    failures: tuple = ()
    until: int | None = None
    rosters: tuple = ()
    setups: tuple = ()
    shared: str | None = None  # the facility that has SHARING
    channels: tuple = ()
    batchers: tuple = ()


def every_step(steps):
    """The steps, and those within them."""
    for step in steps:
        yield step
        yield from every_step(getattr(step, "body", ()))
