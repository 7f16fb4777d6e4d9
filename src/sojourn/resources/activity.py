"""Verbs that take several steps. A block and a Python call go through the same one."""

from __future__ import annotations

from typing import final

from mypy_extensions import i64

from sojourn.engine.entity import Entity
from sojourn.engine.events import bad_delay
from sojourn.engine.simulation import Simulation
from sojourn.resources.conveyor import Conveyor
from sojourn.resources.space import Place


class Activity:
    def __init__(self) -> None:
        self.stage: i64 = 0
        # The point, if not 0, at which it has stopped for the entity to run a procedure.
        self.calling: i64 = 0
        # The id of its entity, and the activity that the entity was in when it began this one.
        self.owner: i64 = 0
        self.outer: Activity | None = None

    def step(self, sim: Simulation, entity: Entity) -> bool:
        """Returns True when it is over. If not, the entity waits, and this is to be called again when it is woken."""
        done = True
        while done and self.stage >= 0:
            stage = self.stage
            self.stage = stage + 1
            done = self.do(sim, entity, stage)
        return done

    def do(self, sim: Simulation, entity: Entity, stage: i64) -> bool:
        """Begins a stage, and returns whether it is done. The last returns `finish()`."""
        raise NotImplementedError

    def finish(self) -> bool:
        self.stage = -1
        return True


def checked_time(time: float, what: str) -> float:
    if not time >= 0.0:
        raise bad_delay(time, what)
    return time


def spend(sim: Simulation, entity: Entity, time: float) -> bool:
    """Unlike ADVANCE 0, no time at all keeps the entity's turn."""
    if time == 0.0:
        return True
    sim.delay(entity, time)
    return False


@final
class Conveyance(Activity):
    """Access, load, ride, unload and exit."""

    def __init__(
        self,
        conveyor: Conveyor,
        origin: Place,
        destination: Place,
        cells: float,
        priority: float,
        load: float,
        unload: float,
    ) -> None:
        super().__init__()
        self.conveyor = conveyor
        self.origin = origin
        self.destination = destination
        self.cells = cells
        self.priority = priority
        self.load = checked_time(load, "loading time")
        self.unload = checked_time(unload, "unloading time")

    def do(self, sim: Simulation, entity: Entity, stage: i64) -> bool:
        conveyor = self.conveyor
        if stage == 0:
            return conveyor.access(sim, entity, self.origin, self.cells, self.priority)
        if stage == 1:
            gave_up = entity.amount_held(conveyor) == 0.0
            return self.finish() if gave_up else spend(sim, entity, self.load)
        if stage == 2:
            return conveyor.ride(sim, entity, self.destination)
        if stage == 3:
            return spend(sim, entity, self.unload)
        return conveyor.exit(sim, entity) if stage == 4 else self.finish()
