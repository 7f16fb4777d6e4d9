"""The work under way on a shared facility.

All users advance at one pace, so one clock counts the work that each has had, and a user is done at a fixed reading of
it. A change of pace moves only the next end.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Final, final

from sojourn.kernel.decimals import add, snapped
from sojourn.kernel.entity import Entity
from sojourn.kernel.events import Event, EventQueue
from sojourn.kernel.lending.faults import repairs_of
from sojourn.kernel.pacing import Processor
from sojourn.kernel.simulation import Simulation
from sojourn.kernel.state import Saved, Transient

if TYPE_CHECKING:
    from sojourn.components.facility.sharing.runtime import SharedFacility

# Those who finish take their places among the instant's delays before any of those ends.
_FIRST: Final = 1e300
# Thirds and sevenths add up to a round time only within some rounding errors.
_SLACK: Final = 8.0


@final
class Job(Event):
    """One entity's place among those at work. The entity keeps it for its next work."""

    def __init__(self, entity: Entity) -> None:
        super().__init__()
        self.entity: Final = entity
        self.units: Transient[float] = 0.0


def _job_of(entity: Entity) -> Job | None:
    """Returns an entity's job, if it is at work."""
    job = entity.extra().job
    return job if isinstance(job, Job) and job.pending else None


@final
class Progress(Processor):
    """The users of a shared facility who are at work, in the order in which they will finish."""

    def __init__(self, facility: SharedFacility) -> None:
        super().__init__()
        self.facility: Final = facility
        self.priority = _FIRST
        # The clock's reading, when that was taken, and the time that a unit of work takes since then.
        self.done: Saved[float] = 0.0
        self.since: Saved[float] = 0.0
        self.slowness: Saved[float] = 1.0
        # Those at work, by the reading at which each is done; and how many units they have asked for.
        self.line: Final[Saved[EventQueue]] = EventQueue()
        self.load: Saved[float] = 0.0

    def jobs(self) -> dict[Entity, tuple[float, float]]:
        """For each who is at work, the first to finish first: the reading at which it is done, and its units."""
        return {job.entity: (reading, job.units) for reading, job in self.line.pending() if isinstance(job, Job)}

    def enter(self, entity: Entity, reading: float, units: float) -> None:
        """Puts an entity among those at work, after any that are done at the same reading."""
        extras = entity.extra()
        job = extras.job
        if not isinstance(job, Job):
            job = Job(entity)
            extras.job = job
        job.units = units
        self.line.insert(reading, job)

    def describe(self) -> str:
        return f"the next to finish at {self.facility.name}"

    def start(self, sim: Simulation, entity: Entity) -> None:
        self._catch_up(sim.now)
        units = entity.amount_held(self.facility)
        self.enter(entity, add(self.done, entity.extra().delay_left), units)
        self.load += units
        sim.tell_holdings(entity, math.inf)
        self.facility.take_stock(sim)
        if self.slowness == math.inf:
            sim.arbiter.blocked(sim, entity)

    def stop(self, sim: Simulation, entity: Entity) -> bool:
        job = _job_of(entity)
        if job is None:
            return False
        self._note_work_left(job, sim.now)
        self.line.cancel(job)
        self._left(sim, job)
        self.facility.take_stock(sim)
        return True

    def can_work(self) -> bool:
        return self.facility.usable() > 0.0

    def is_stalled(self, entity: Entity) -> bool:
        return self.slowness == math.inf and _job_of(entity) is not None

    def repairs(self) -> list[Entity]:
        return repairs_of(self.facility)

    def will_finish(self, sim: Simulation, entity: Entity, live_repairs: dict[Entity, None]) -> bool:
        job = _job_of(entity)
        if job is None:
            return False
        # By this the arbiter sees that it gets further from shift to shift.
        self._note_work_left(job, sim.now)
        return self.facility.will_work(live_repairs)

    def fire(self, sim: Simulation) -> Entity | None:
        now, line = sim.now, self.line
        self._catch_up(now)
        self.done = line.next_time()
        while line.size > 0 and self._end_at(line.next_time(), now) <= now:
            job = line.take()
            assert isinstance(job, Job)
            self._left(sim, job)
            job.entity.extra().delay_left = -1.0
            sim.events.insert(now, job.entity)
        self.facility.take_stock(sim)
        return None

    def set_pace(self, sim: Simulation, processors: float) -> None:
        """Shares so many working units out from now on, and schedules the next end."""
        now = sim.now
        self._catch_up(now)
        if self.line.size == 0:
            self.done = 0.0
            sim.events.cancel(self)
            return
        first = self.line.next_time()
        is_due = self._end_at(first, now) <= now
        was_stalled = self.slowness == math.inf
        self.slowness = max(1.0, self.load / processors) if processors > 0.0 else math.inf
        if processors <= 0.0 and not was_stalled:
            for entity in self.jobs():
                sim.arbiter.blocked(sim, entity)
        end = now if is_due else self._end_at(first, now)
        if end == math.inf:
            sim.events.cancel(self)
        elif not self.pending or sim.events.time_of(self) != end:
            sim.events.at(end, self)

    def _end_at(self, reading: float, now: float) -> float:
        """When the clock, which is up to date, shows a reading."""
        left = reading - self.done
        if left <= 0.0:
            return now
        if self.slowness == math.inf:
            return math.inf
        end = now + left * self.slowness
        return max(now, snapped(end, _SLACK * (end + reading * self.slowness)))

    def _note_work_left(self, job: Job, now: float) -> None:
        self._catch_up(now)
        reading = self.line.time_of(job)
        job.entity.extra().delay_left = max(0.0, snapped(reading - self.done, _SLACK * (reading + now)))

    def _catch_up(self, now: float) -> None:
        if now > self.since:
            if self.line.size > 0:
                done = self.done + (now - self.since) / self.slowness
                self.done = snapped(done, _SLACK * (done + now))
            self.since = now

    def _left(self, sim: Simulation, job: Job) -> None:
        self.load -= job.units
        sim.tell_holdings(job.entity, sim.now)
