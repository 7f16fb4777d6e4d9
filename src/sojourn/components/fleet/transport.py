"""An entity's whole trip by vehicle, step by step."""

from __future__ import annotations

import math
from typing import Final, cast, final

from mypy_extensions import i64

from sojourn.components.fleet.runtime import Fleet, Vehicle
from sojourn.components.space.activity import Activity, checked_time, spend
from sojourn.components.space.runtime import Place, Space
from sojourn.components.space.track import check_on_no_track
from sojourn.components.space.trip import awaits_stop, drives_on, set_out, start_from
from sojourn.errors import Fault
from sojourn.kernel.entity import Entity
from sojourn.kernel.lending.asking import Asking
from sojourn.kernel.lending.ledger import Terms
from sojourn.kernel.lending.seizable import Seizable
from sojourn.kernel.resource import Resource
from sojourn.kernel.simulation import Simulation
from sojourn.kernel.state import Saved, SavedSince2
from sojourn.kernel.waits import limit_wait

# The points of a transport at which the entity can run a procedure.
NO_CALL: Final = 0
ON_LOAD: Final = 1
BEFORE_UNLOAD: Final = 2


@final
class Transport(Activity):
    """One entity's trip by vehicle: seize, drive to the entity, load, drive, unload and release.

    At each point in `calls` it stops with that point in `calling`: the entity runs its procedure, and steps on.
    """

    def __init__(self, space: Space, carrier: Seizable, origin: Place | None, destination: Place) -> None:
        super().__init__()
        self.space = space
        self.carrier = carrier
        self.origin = origin
        self.destination = destination
        self.priority: Saved[float] = 0.0
        # Whether that is the entity's, and so changes with it.
        self.follows_entity: SavedSince2[bool] = False
        self.load: Saved[float] = 0.0
        self.unload: Saved[float] = 0.0
        self.velocity: Saved[float] = 0.0
        self.empty_velocity: Saved[float] = 0.0
        self.calls: Saved[i64] = 0
        self.vehicle: Saved[Vehicle | None] = None
        self._held_before: Saved[float] = 0.0
        # When its patience began and ends. That holds again if its vehicle is diverted.
        self.asked_at: SavedSince2[float] = math.nan
        self.deadline: SavedSince2[float] = math.inf

    def note_patience(self, now: float, deadline: float) -> None:
        """Notes that its patience lasts from now to a deadline."""
        self.asked_at = now
        self.deadline = deadline

    def set_pace(self, load: float, unload: float, velocity: float, empty_velocity: float) -> None:
        """Sets its times and velocities. A velocity of NaN stands for the vehicle's own."""
        self.load = checked_time(load, "loading time")
        self.unload = checked_time(unload, "unloading time")
        self.velocity = velocity
        self.empty_velocity = empty_velocity

    def do(self, sim: Simulation, entity: Entity, stage: i64) -> bool:
        space = self.space
        if self.follows_entity:
            self.priority = entity.priority
        if stage == 0:
            start_from(space, entity, self.origin)
            space.require_where(sim, entity)
            self._held_before = self._held(entity)
            return self._ask(sim, entity)
        vehicle = self.vehicle
        if vehicle is None or stage == 1:
            return self._fetch(sim, entity)
        if stage == 2:
            vehicle.mover.arrive(sim)
            if vehicle.mover.diverts and len(vehicle.mover.ahead) > 0 and vehicle.is_wanted_above(self.priority):
                return self._give_way(sim, entity, vehicle)
            if drives_on(sim, entity, vehicle.mover):
                return self.repeat(stage)
            return spend(sim, entity, self.load)
        if stage == 3:
            return self._call(ON_LOAD)
        if stage == 4:
            self._check_still_held(entity, vehicle)
            check_on_no_track(entity)
            return set_out(sim, entity, space, vehicle.mover, True, self.destination, self.velocity)
        if stage == 5:
            if drives_on(sim, entity, vehicle.mover):
                return self.repeat(stage)
            space.put(entity, self.destination)
            vehicle.mover.arrive(sim)
            return self._call(BEFORE_UNLOAD)
        if stage == 6:
            self._check_still_held(entity, vehicle)
            return spend(sim, entity, self.unload)
        vehicle.give_back(sim, entity)
        return self.finish()

    def is_ready(self, sim: Simulation, entity: Entity) -> bool:
        return Asking([self.carrier], 1.0, Terms(self.priority, False, 0.0)).is_ready(sim, entity)

    def taken(self) -> Resource | None:
        return self.vehicle

    def _ask(self, sim: Simulation, entity: Entity) -> bool:
        """Asks for a vehicle. A priority of the request's own stays with the vehicle's hold, as after a SEIZE."""
        if self.priority == entity.priority:
            return self.carrier.seize(sim, entity, 1.0, self.priority)
        return self.carrier.seize_with_terms(sim, entity, 1.0, Terms(self.priority, False, 0.0))

    def _held(self, entity: Entity) -> float:
        carrier = self.carrier
        return carrier.held_by(entity) if isinstance(carrier, Fleet) else entity.amount_held(carrier)

    def _fetch(self, sim: Simulation, entity: Entity) -> bool:
        vehicle = self.vehicle
        if vehicle is None:
            if self._held(entity) == self._held_before:
                # Its patience ran out.
                return self.finish()
            carrier = self.carrier
            vehicle = cast(Vehicle, carrier.shares[entity][-1].member if isinstance(carrier, Fleet) else carrier)
            self.vehicle = vehicle
            # Another case of a selection may have put it elsewhere.
            start_from(self.space, entity, self.origin)
        if awaits_stop(sim, entity, vehicle.mover):
            return self.repeat(1)
        here = self.space.require_where(sim, entity)
        return set_out(sim, entity, self.space, vehicle.mover, False, here, self.empty_velocity)

    def _give_way(self, sim: Simulation, entity: Entity, vehicle: Vehicle) -> bool:
        """Lets a more urgent request have the vehicle that was coming, and asks for one again."""
        vehicle.divert(sim)
        vehicle.give_back(sim, entity)
        self.vehicle = None
        self.stage = 1
        if self._ask(sim, entity):
            return True
        if self.deadline < math.inf and entity.awaited() is not None:
            limit_wait(sim, entity, max(self.deadline, sim.now))
        return False

    def _call(self, point: i64) -> bool:
        self.calling = point & self.calls
        return self.calling == NO_CALL

    def _check_still_held(self, entity: Entity, vehicle: Vehicle) -> None:
        self.calling = NO_CALL
        if entity.amount_held(vehicle) == 0.0:
            hint = "the transport gives it back by itself; release the rest by name, not with RELEASE.all"
            raise Fault(f"the entity gave back vehicle {vehicle.name} in the middle of its transport", hint)
