"""What a front end hands over for one run."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from sojourn.errors import Fault, Span
from sojourn.kernel.block import Block, Expression
from sojourn.kernel.blocks.arrivals import Generate
from sojourn.kernel.decisions import Decider
from sojourn.kernel.entity import Entity
from sojourn.kernel.lending.arbiter import LendingArbiter
from sojourn.kernel.outputs import in_order
from sojourn.kernel.procedure import Procedure
from sojourn.kernel.simulation import Simulation
from sojourn.kernel.values import number_text
from sojourn.runs.staffing import Staffing

if TYPE_CHECKING:
    from datetime import date

    from sojourn.kernel.timeline import Timeline
    from sojourn.results.records.under_way import SavedRecords

# The builder of a facility that nothing declares, and whose name is worked out during the run.
IMPLIED = "(implied)"


class Built(NamedTuple):
    """Something made during the run: by which block, from which values, and with which parameters."""

    builder: str
    answers: dict[str, list[object]]
    maker: Entity


class Setup:
    """A simulation that has been built but not started, and the model's own run settings."""

    def __init__(self, sim: Simulation) -> None:
        self.sim = sim
        sim.arbiter = self.arbiter = LendingArbiter()
        self.until: float | None = None
        self.warmup: float | None = None
        self.start: float | None = None
        self.unit: str | None = None
        # The records that were open in the snapshot that it goes on from, if that run kept any.
        self.saved_records: SavedRecords | None = None
        # The date at time 0 and the time zone, and what settles those and the unit if they are needed early.
        self.from_: str | None = None
        self.zone: str | None = None
        self.settle_clock: Callable[[], None] | None = None
        self.staffing = Staffing()
        # The model's own date at time 0, which the run may replace; and that of ROWS, if it has only those.
        self.written_from: str | None = None
        self.rows_from: date | None = None
        self.outputs = sim.outputs
        # Whether anything ever happens, whether a termination can count towards START, and whether there is a STOP.
        self.can_move = False
        self.can_count = False
        self.can_stop = False
        # The first generator or timer that never ends by itself.
        self.endless: Span | None = None
        # Whether bridges write to the files beside the model. Otherwise they write to copies, which end with the run.
        self.writes_files = False
        # Compiles a condition as if it were written in a block, or raises Fault. None if the front end cannot.
        self.condition_at: Callable[[Block, str], Expression] | None = None
        # Called in order when the run is closed, after its results have been read.
        self.closers: list[Callable[[], None]] = []
        # For snapshots: the blocks that are parts of others, what has been made during the run, and how to make it
        # again, by the identity of its block.
        self.parts: list[Block] = []
        self.built: list[Built] = []
        self.builders: dict[str, Callable[[dict[str, list[object]], Entity], None]] = {}
        self.on_resume: Procedure | None = None
        self.decider = Decider()
        # Called when a fork has been given other random numbers.
        self.on_reseed: list[Callable[[], None]] = []

    def timeline(self, purpose: str) -> Timeline:
        """Returns the run's dates and hours. Without a unit of time, it raises a Fault: "so it cannot `purpose`"."""
        if self.sim.timeline is None:
            from sojourn.runs.dates import timeline_of

            if self.settle_clock is not None:
                self.settle_clock()
            self.sim.timeline = timeline_of(self.unit, self.from_, self.zone, purpose)
        return self.sim.timeline

    def dates(self) -> Timeline | None:
        """Returns the run's timeline if it has a date at time 0, and otherwise None."""
        if self.settle_clock is not None:
            self.settle_clock()
        return None if self.from_ is None else self.timeline("have dates")

    def time_written(self, point: object) -> float:
        """Returns the time of a date in the model's run settings, which moves with a start that replaces its own."""
        from sojourn.runs import dates

        return dates.moved(self.timeline("have dates"), self.written_from, dates.date_written(point))

    def when(self, time: float) -> str:
        """Returns a time for a message: its date if the run has dates, and otherwise its number."""
        timeline = self.sim.timeline
        return (timeline.shown(time) if timeline is not None else "") or number_text(time)

    def finish(self, cases: int | None) -> None:
        """Ends the assembly. With `cases`, that many entities arrive, and the run lasts until they have ended."""
        timeline = self.dates() or self.sim.timeline
        if timeline is not None and timeline.knows_weekdays and self.rows_from and self.rows_from.weekday():
            message = f"time 0 is a Monday without a date, but the ROWS begin on {self.rows_from:%A}, {self.rows_from}"
            raise Fault(message, f'add RUN {{FROM:"{self.rows_from}"}}')
        self.outputs[:] = in_order(self.outputs)
        if cases is not None:
            self._limit_to(cases)

    def _limit_to(self, count: int) -> None:
        from sojourn.kernel.blocks.cases import Cases

        generators = [block for block in self.sim.blocks if isinstance(block, Generate)]
        if not generators:
            raise Fault("the model has no GENERATE, so no cases arrive", "leave the number of cases out")
        sources = [one for one in generators if one.limit != 1.0 or one.rows is not None] or generators
        self.sim.cases = Cases(count, sources, [one for one in generators if one not in sources])
        for one in generators:
            one.cases, one.is_control = self.sim.cases, one not in sources
        self.until = self.start = self.endless = None

    def note_built(self, builder: str, answers: dict[str, list[object]], entity: Entity) -> None:
        """Records that an entity has made something during the run, so that a snapshot can make it again."""
        maker = Entity(self.sim.nobody.block)
        maker.copy_parameters(entity)
        self.built.append(Built(builder, answers, maker))

    def close(self) -> None:
        """Frees what the run keeps open, such as files and connections."""
        while self.closers:
            self.closers.pop(0)()
