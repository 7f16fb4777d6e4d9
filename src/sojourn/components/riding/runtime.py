"""Entities that ride with another: the members of a batch, and sleepers that have been picked up."""

from __future__ import annotations

from typing import Any, Final, cast, final

from mypy_extensions import i64

from sojourn.components.space.runtime import find_space
from sojourn.kernel.block import Expression
from sojourn.kernel.component import Component
from sojourn.kernel.entity import Entity, Extras
from sojourn.kernel.linked import linked
from sojourn.kernel.queueing import FIFO, Request
from sojourn.kernel.resource import Resource
from sojourn.kernel.sifting.finder import Finder
from sojourn.kernel.sifting.sieve import ALL
from sojourn.kernel.sifting.sifted import Sifted
from sojourn.kernel.simulation import Simulation
from sojourn.kernel.state import Owned, Saved, Transient
from sojourn.kernel.statistics import Level, ratio

RIDE_FIGURES: Final = ("boarded", "riding", "mean_riding", "mean_ride")


@final
class Rides:
    """The statistics of those who boarded at one restroom or batcher."""

    def __init__(self, origin: Component, now: float) -> None:
        self.origin = origin
        self.riding: Owned[Level] = Level(now)
        self.boarded: Saved[i64] = 0
        self.finished: Saved[i64] = 0
        self.total_time: Saved[float] = 0.0

    def count_end(self, duration: float) -> None:
        """Counts a ride that has ended."""
        self.finished += 1
        self.total_time += duration

    def reset(self, now: float) -> None:
        """Forgets the statistics so far."""
        self.riding.reset(now)
        self.boarded = 0
        self.finished = 0
        self.total_time = 0.0

    def figures(self, now: float) -> dict[str, Any]:
        """Returns the figures that its origin adds to its own."""
        return {
            "boarded": self.boarded,
            "riding": int(self.riding.value),
            "mean_riding": self.riding.mean(now),
            "mean_ride": ratio(self.total_time, float(self.finished)),
        }


@final
class Seat(Request):
    """A rider's place in a load."""

    def __init__(self, entity: Entity, rides: Rides) -> None:
        super().__init__(entity)
        self.rides = rides


@final
class Load(Sifted):
    """The riders of one carrier, who wait in its queue: all that it has picked up, or the others of one batch."""

    def __init__(self, now: float, carrier: Entity, is_batch: bool) -> None:
        super().__init__(f"entity {carrier.id}", "load", now)
        self.is_ride = True
        self.queue.order = FIFO
        self.carrier = carrier
        self.carrier_id: i64 = carrier.id
        self.is_batch = is_batch
        self.extras: Extras = carrier.extra()
        self.earlier: Saved[Resource | None] = self.extras.load
        self.finder: Transient[Finder | None] = None

    def board(self, sim: Simulation, rider: Entity, rides: Rides) -> None:
        """Makes an entity one of the riders, and counts it in `rides`."""
        seat = Seat(rider, rides)
        seat.resource = self
        seat.amount = 1.0
        seat.since = sim.now
        rider.request = seat
        seat.arrival = 0 if self.queue.tail is None else self.queue.tail.arrival + 1
        self.queue.add(sim.now, seat)
        self.note_joined(sim, seat)
        sim.arbiter.blocked(sim, rider)
        rides.boarded += 1
        rides.riding.set(sim.now, rides.riding.value + 1.0)
        sim.tell("board", rider, rides.origin, float(self.carrier_id))

    def withdraw(self, sim: Simulation, request: Request) -> None:
        """Takes a rider off, at the place where its carrier is."""
        rides = cast(Seat, request).rides
        self.note_gone(request)
        self.queue.remove(sim.now, request)
        request.resource = None
        rides.riding.set(sim.now, rides.riding.value - 1.0)
        space = find_space(sim)
        place = None if space is None else space.where(sim, outermost(self.carrier))
        if space is not None and place is not None:
            space.put(request.entity, place)
        sim.tell("alight", request.entity, rides.origin, float(self.carrier_id))
        rides.origin.announce(sim)

    def held_up(self, sim: Simulation) -> dict[Entity, list[Entity]]:
        """Returns the riders of this load and of the earlier ones, if their carrier is itself waiting."""
        loads = linked(None if self.carrier.pending and self.carrier.awaited() is None else self, "earlier")
        return {request.entity: [self.carrier] for load in loads for request in load.queue.requests()}

    def matching(self, sim: Simulation, where: Expression) -> list[Request]:
        """Returns the seats of the riders who pass a WHERE, in the order of boarding."""
        finder = self.finder
        if finder is None:
            finder = Finder()
            self.finder = finder
            # Seats from an older snapshot have no numbers.
            for number, seat in enumerate(self.queue.line()):
                seat.arrival = number
        return finder.find(sim, self, finder.line(sim, self, where), ALL, where)

    def let_off(self, sim: Simulation, request: Request) -> Entity:
        """Ends a ride, and wakes and returns the rider."""
        cast(Seat, request).rides.count_end(sim.now - request.since)
        self.withdraw(sim, request)
        sim.wake(request.entity)
        return request.entity

    def give_back(self, sim: Simulation, entity: Entity) -> None:
        """The carrier is ending. The members of its batches end with it, and those that it picked up get off."""
        load: Resource | None = self
        while isinstance(load, Load):
            for request in load.queue.requests():
                if load.is_batch:
                    cast(Seat, request).rides.count_end(sim.now - request.since)
                    self.extras.companions.append(request.entity.id)
                else:
                    load.let_off(sim, request)
            load = load.earlier

    def describe_wait(self, amount: float) -> str:
        return f"{self.name} to {'unbatch' if self.is_batch else 'drop it off'}"


def new_load(sim: Simulation, carrier: Entity, is_batch: bool) -> Load:
    """Gives a carrier a further, empty load."""
    load = Load(sim.now, carrier, is_batch)
    carrier.extra().load = load
    return load


def _latest(carrier: Entity, is_batch: bool) -> Load | None:
    load = None if carrier.extras is None else carrier.extras.load
    while isinstance(load, Load):
        if load.is_batch == is_batch:
            return load
        load = load.earlier
    return None


def passengers_of(sim: Simulation, carrier: Entity) -> Load:
    """Returns the load of those that a carrier has picked up, which is made if it has none."""
    return _latest(carrier, False) or new_load(sim, carrier, False)


def passengers(carrier: Entity) -> list[Entity]:
    """Returns the entities that a carrier has picked up, in that order."""
    load = _latest(carrier, False)
    return [] if load is None else [request.entity for request in load.queue.requests()]


def riders_of(carrier: Entity) -> list[Entity]:
    """Returns the entities that a carrier carries itself, and not those that they carry."""
    loads = linked(None if carrier.extras is None else carrier.extras.load, "earlier")
    return [request.entity for load in loads[::-1] for request in load.queue.requests()]


def carrier_of(entity: Entity) -> Entity | None:
    """Returns the entity that has picked this one up or leads its batch, if any."""
    load = entity.awaited()
    return load.carrier if isinstance(load, Load) else None


def outermost(entity: Entity) -> Entity:
    """Returns the entity that this one moves with, through any number of carriers; itself if there is none."""
    while (carrier := carrier_of(entity)) is not None:
        entity = carrier
    return entity


def drop_off(sim: Simulation, carrier: Entity, where: Expression | None) -> list[Entity]:
    """Wakes those that it has picked up, or those of them that match, and returns them."""
    load = _latest(carrier, False)
    if load is None:
        return []
    sim.asker = carrier
    leaving = load.queue.requests() if where is None else load.matching(sim, where)
    sim.charge(len(leaving))
    return [load.let_off(sim, request) for request in leaving]


def unbatch(sim: Simulation, carrier: Entity) -> list[Entity]:
    """Wakes the other members of the latest batch that it leads, if any, and returns them."""
    load = _latest(carrier, True)
    if load is None:
        return []
    top = cast(Load, load.extras.load)
    if top is load:
        load.extras.load = load.earlier
    else:
        top.earlier = load.earlier
    return [load.let_off(sim, request) for request in load.queue.requests()]
