"""One run, advanced in slices so that Ctrl-C, progress, the studio and live pacing can share one loop."""

from __future__ import annotations

import math
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from numbers import Real
from typing import TYPE_CHECKING, Any, TypeAlias

from sojourn.errors import Fault, ModelError, RunError, Span
from sojourn.garbage import without_collections
from sojourn.kernel import limits
from sojourn.kernel.moments import point_in_time
from sojourn.kernel.outputs import output_values
from sojourn.kernel.values import number_text
from sojourn.results import replication
from sojourn.results.collect import collect
from sojourn.results.flattening import Flat, flattened
from sojourn.results.result import Result
from sojourn.runs import endings
from sojourn.runs.deciding import Deciding, Decision, Policy
from sojourn.runs.engine import Engine
from sojourn.runs.run_errors import failure
from sojourn.runs.setup import Setup
from sojourn.runs.standstill import Standstill
from sojourn.runs.units import seconds_per_unit

if TYPE_CHECKING:
    from datetime import date

    from sojourn.kernel.records.recorder import Recorder
    from sojourn.results.history.gathering import Gathering
    from sojourn.results.records.batch import Pile
    from sojourn.results.records.recording import Recording
    from sojourn.runs.model import Model

# A time on the model's clock, or a date.
Point: TypeAlias = "float | str | date"

_SLICE_SECONDS = 0.02
_LARGEST_SLICE = 200_000


class Run:
    """One run of a model, which can be advanced in slices and asked for its result at any time.

    `stop` says why it ended: count, until, empty, stop, interrupted or error. It is None until then.
    """

    def __init__(
        self, setup: Setup, name: str, dialect: str, *, until: Point | None, warmup: Point | None, start: float | None
    ) -> None:
        self.setup = setup
        self.sim = setup.sim
        # Frees what the run keeps open. A run that is dropped closes itself.
        self.close = weakref.finalize(self, setup.close)
        self.engine = Engine()
        self.name = name
        self.dialect = dialect
        # What it was started from, which a snapshot keeps.
        self.model: Model | None = None
        self.params: dict[str, object] = {}
        self.assembled_with = setup.sim.streams.seed, setup.sim.streams.replication
        self.deciding = Deciding(setup.decider, in_python=dialect == "python")
        until, warmup = _point(setup, "until", until), _point(setup, "warmup", warmup)
        self.overrides = {"until": until, "warmup": warmup, "start": start}
        self.until = _setting("until", setup.until if until is None else until)
        self.warmup = _setting("warmup", setup.warmup if warmup is None else warmup) or 0.0
        self.start = _setting("start", setup.start if start is None else start)
        if self.start == 0:
            raise ModelError.saying("start must be positive")
        if self.until is not None and 0 < self.warmup >= self.until:
            raise ModelError.saying(
                f"the warm-up ({setup.when(self.warmup)}) lasts to the end of the run ({setup.when(self.until)})",
                "the run's length includes the warm-up",
            )
        self.stop: str | None = None
        self.warming = self.warmup > 0
        self.sim.terminations_left = math.inf if self.start is None else self.start
        self.sim.has_time_limit = self.until is not None
        self._standstill = Standstill(self.sim)
        self._deadlocks = endings.DeadlockWatch(setup, in_python=dialect == "python")
        self._outputs: dict[str, object] | None = None
        # The figures of a replication that has ended in native memory.
        self._flat: Flat | None = None
        # Further sections of the result, and whoever may mend a fault of the model so that the run goes on.
        self.annex: dict[str, object] = {}
        self.rescue: Callable[[Fault], bool] | None = None
        self.recording: Recording | None = None
        self.gathering: Gathering | None = None

    def recorder(self) -> Recorder:
        """Returns what follows each request, which it does from the first call on."""
        from sojourn.results.records.under_way import attach_recorder

        return self.sim.recorder or attach_recorder(self.sim, self.setup.saved_records)

    def keep_records(self, pile: Pile | None = None) -> Recording:
        """Has the run keep a record of each request from now on, which its results then give as `records`.

        Args:
            pile: Where the records are kept, if not in memory.
        """
        from sojourn.results.records.batch import Pile
        from sojourn.results.records.recording import Recording

        if self.recording is not None and not self.recording.pile.keeps_all:
            self.recording.pile = Pile() if pile is None else pile
        if self.recording is None:
            kept = Pile() if pile is None else pile
            self.recording = Recording(self.sim, self.recorder(), kept, _seconds_in(self.setup.unit))
        return self.recording

    def keep_history(self, gantt_from: Point | None = None) -> None:
        """Has the run gather what its charts need from now on, which its results then give as `history`.

        Args:
            gantt_from: The time or date at which the Gantt chart starts, if not at the end of the warm-up.
        """
        from sojourn.results.history.gathering import Gathering
        from sojourn.results.history.window import Nowhere
        from sojourn.runs.dates import timeline_of

        since = _setting("gantt_from", _point(self.setup, "gantt_from", gantt_from))
        if since is not None and self.until is not None and since >= self.until:
            ends = f"{self.setup.when(since)}, and the run ends at {self.setup.when(self.until)}"
            raise ModelError.saying(f"the Gantt chart is to start at {ends}")
        timeline = self.sim.timeline
        if timeline is None:
            # With no known unit of time there are no hours.
            with suppress(Fault):
                timeline = timeline_of(self.setup.unit, None, None, "have hours")
        if self.gathering is None:
            since = max(self.sim.now, self.warmup if since is None else since)
            self.gathering = Gathering(self.keep_records(Nowhere()), timeline, since)

    @property
    def has_an_end(self) -> bool:
        """Whether something can end the run: a time limit, START, a STOP, or its arrivals running out."""
        setup = self.setup
        return self.until is not None or not setup.endless or setup.can_stop or bool(self.start and setup.can_count)

    def require_an_end(self) -> None:
        """Raises ModelError if nothing can end the run."""
        if not self.has_an_end:
            hint = "give --until T, or add RUN {UNTIL:T}, or START n with TERMINATE 1"
            if self.start:
                hint = "no TERMINATE counts towards START: write TERMINATE 1, or give --until T"
            if self.dialect == "python":
                hint = (
                    "give until=; or give generate a limit=, or count=1 with start=n; limit=math.inf runs to env.stop()"
                )
            raise ModelError.saying("nothing ends this run: this goes on for ever", hint, self.setup.endless)

    @property
    def progress(self) -> float | None:
        """The share of the run that is done, if it has a known length."""
        shares = [self.sim.now / self.until] if self.until else []
        shares += [1 - self.sim.terminations_left / self.start] if self.start else []
        return min(1.0, max(shares)) if shares else None

    def advance(self, steps: int, to: float = math.inf) -> bool:
        """Runs about `steps` blocks and events, none of them after the time `to`.

        Returns True once the run has ended or the clock has reached `to`. Raises RunError if the model fails.
        """
        if self.stop is not None:
            return True
        try:
            return self._advance(steps, float(to))
        except Fault as fault:
            raise self.fail(fault) from fault.__cause__

    def fail(self, fault: Fault) -> RunError:
        """Ends the run, and returns the error to raise."""
        self.stop = "error"
        self.engine.come_home()
        error = failure(self.sim, fault)
        self.sim.blame = self.sim.reader = None
        error.result = self.result()
        return error

    def fail_at(self, fault: Fault, span: Span | None) -> RunError:
        """Like `fail`, for a fault in an expression that was evaluated between slices."""
        self.sim.blame = span
        return self.fail(fault)

    def _advance(self, steps: int, to: float) -> bool:
        sim = self.sim
        if not sim.started:
            self.engine.start(self)
        limit = min(to, self.warmup if self.warming else math.inf, math.inf if self.until is None else self.until)
        try:
            reached = self.deciding.advance(self, steps, limit, to)
        except Fault as fault:
            if self.rescue is None or not self.rescue(fault):
                if len(sim.population.made()) >= limits.LIVE_ENTITIES:
                    self._deadlocks.at_the_end()
                raise
            return False
        if self.recording is not None:
            self.recording.gather(*self.engine.reach())
        if not self.engine.away:
            self._deadlocks.between_slices()
        elif not reached:
            return False
        if not reached:
            self._standstill.check(steps)
            if self.setup.arbiter.idle_changes > limits.IDLE_CHANGES:
                raise endings.nothing_moves(sim)
            return False
        if sim.stop:
            return self._end(sim.stop)
        if self.until is None and self.engine.ask(replication.is_idle, sim):
            return self._end("empty")
        self.engine.set_clock(sim, max(sim.now, float(limit)))
        if self.warming and limit == self.warmup:
            self.warming = False
            self.engine.ask(replication.end_warmup, sim)
        return self._end("until") if limit == self.until else limit == to

    def _end(self, reason: str) -> bool:
        if not (self.engine.away and self._ends_away(reason)):
            self.engine.come_home()
            self._end_at_home(reason)
        self.stop = reason
        return True

    def _ends_away(self, reason: str) -> bool:
        """Has machine code work out the figures, unless there is anything else to say."""
        sim, engine = self.sim, self.engine
        if (
            self.warming
            or self._has_run_out(reason)
            or (reason == "empty" and engine.ask(replication.has_stranded, sim))
        ):
            return False
        self._flat = engine.ask_away(replication.last_figures)
        return self._flat is not None

    def _has_run_out(self, reason: str) -> bool:
        return bool(self.start) and reason in ("empty", "until") and self.engine.ask(replication.is_idle, self.sim)

    def _end_at_home(self, reason: str) -> None:
        self.sim.active = self.sim.nobody
        self._deadlocks.at_the_end()
        if self.start and self._has_run_out(reason):
            raise endings.ran_out(self.sim, self.start)
        if self.warming:
            message = (
                f"the run ended before its warm-up of {number_text(self.warmup)} was over, so nothing was measured"
            )
            raise Fault(message, "shorten the warm-up, or lengthen the run")
        self._outputs = output_values(self.sim, self.setup.outputs, final=True)
        if reason == "empty" and (left := endings.left_waiting(self.sim)):
            self.annex["left_waiting"] = left

    def replicate(self, between_slices: Callable[[Run], None] | None) -> Flat:
        """Completes the run as one of a study's, and returns its figures. Nothing else of it may be read afterwards."""
        self.engine.holds = True
        try:
            self.complete_as_replication(between_slices)
            if self._flat is None:
                self.engine.come_home()
        finally:
            self.engine.let_go()
        self.engine.engines.account.builders += bool(self.setup.built)
        if self._flat is None:
            return flattened(replication.with_first_queues(self.sim, self.data(details=False)))
        return self._flat[0] + self.engine.engines.alike.labels, self._flat[1]

    def complete_as_replication(self, between_slices: Callable[[Run], None] | None) -> None:
        """Advances to the end, and notes the queues at the end of the warm-up."""
        if self.warmup:
            self.complete(between_slices, self.warmup)
            self.engine.ask_away(replication.note_own_queues)
            if not self.engine.away:
                replication.note_queues(self.sim, self.data(details=False))
        self.complete(between_slices)

    def complete(self, between_slices: Callable[[Run], None] | None = None, to: float = math.inf) -> None:
        """Advances to the end, or to the time `to`, in slices of some milliseconds."""
        steps = 20_000
        began = time.perf_counter()
        with self.engine:
            while not self._advance_uncollected(steps, to):
                took = time.perf_counter() - began
                steps = min(2 * steps, _LARGEST_SLICE) if took < _SLICE_SECONDS else max(steps // 2, 100)
                if between_slices is not None:
                    self.engine.before(between_slices)
                    between_slices(self)
                began = time.perf_counter()

    def _advance_uncollected(self, steps: int, to: float) -> bool:
        """A growing crowd of entities would set the garbage collector off again and again. It runs between slices."""
        if self.policy is not None:
            # A policy's own garbage, such as forks, must not pile up.
            return self.advance(steps, to)
        with without_collections():
            return self.advance(steps, to)

    @property
    def policy(self) -> Policy | None:
        """The function that makes the run's decisions, which can be set. With None they take their defaults."""
        return self.deciding.policy

    @policy.setter
    def policy(self, policy: Policy | None) -> None:
        self.deciding.follow(policy)

    @property
    def decision(self) -> Decision | None:
        """The decision at which the run stands, if any."""
        question = self.setup.decider.open
        return None if question is None else Decision(self, question)

    def next_decision(self, to: float = math.inf) -> Decision | None:
        """Runs to the next decision and returns it; or returns None at the end of the run, or at the time `to`."""
        self.deciding.go_on(self, to)
        return self.decision

    def decide(self, option: object) -> None:
        """Chooses one of the options of the decision at which the run stands. Raises ModelError for anything else."""
        self.deciding.choose_option(option)

    @property
    def reward(self) -> float:
        """The present value of the model's REWARD; of the first, if it has several. It is 0 if there is none."""
        self.engine.come_home()
        total = self.setup.decider.reward
        try:
            return 0.0 if total is None else total.number(self.sim, self.sim.nobody)
        except Fault as fault:
            raise ModelError.saying(f"the REWARD has no value now: {fault.message}", fault.hint) from None

    def fork(self, seed: int | None = None) -> Run:
        """Returns an independent copy of the run as it stands, which writes to no bridge, trace or records.

        It has the same policy, unless that policy is making it. A Python model's copy is run again from the start.

        Args:
            seed: Gives the copy a fresh future, in which the times under way are drawn again. Without one, its
                future is the same as this run's.
        """
        # Forks are built on snapshots, which are built on runs.
        fork: Run = import_module("sojourn.forking.fork").fork(self, seed)
        fork.policy = None if self.deciding.is_asking else self.policy
        return fork

    def take_progress(self, other: Run) -> None:
        """Takes over how far another run has come towards its end, for a fork that has its simulation's state."""
        self.until, self.warmup, self.start, self.warming = other.until, other.warmup, other.start, other.warming
        self.sim.terminations_left, self.sim.has_time_limit = other.sim.terminations_left, other.sim.has_time_limit
        self.stop = None if other.stop == "interrupted" else other.stop
        self._outputs, self.annex = other._outputs, dict(other.annex)

    def interrupt(self) -> None:
        """Ends the run where it stands. Call it between slices."""
        self.stop = self.stop or "interrupted"

    def result(self, *, details: bool = True) -> Result:
        """The figures so far. Without `details`, histograms, series and the log are left out."""
        result = Result(self.data(details))
        if self.gathering is not None and details:
            result.gathered = self.gathering.so_far(self.setup.unit)
        if self.recording is not None and self.recording.pile.keeps_all and details:
            from sojourn.results.records.kept import Kept

            result.kept = Kept([self.recording.so_far()])
        return result

    def data(self, details: bool = True) -> dict[str, Any]:
        """Returns the `data` of `result` alone, which is quicker."""
        outputs = (
            self._outputs if self._outputs is not None else output_values(self.sim, self.setup.outputs, final=False)
        )
        heading: dict[str, object] = {
            "model": self.name,
            "dialect": self.dialect,
            "seed": self.sim.streams.seed,
            "time": self.sim.now,
            "stop": self.stop,
            "warmup": self.sim.measured_from,
            "unit": self.setup.unit,
        }
        if (timeline := self.sim.timeline) is not None and timeline.is_dated:
            heading["dates"] = {
                "from": timeline.shown(0.0),
                "to": timeline.shown(self.sim.now),
                "zone": timeline.zone or None,
                "unit_seconds": timeline.unit_seconds,
            }
        return heading | collect(self.sim, outputs, details) | self.annex


def _seconds_in(unit: str | None) -> float:
    """Returns how many seconds a unit lasts. A unit that is no time of day, or none at all, passes for a second."""
    try:
        return seconds_per_unit(unit, "have dates")
    except Fault:
        return 1.0


def _point(setup: Setup, name: str, value: Point | None) -> float | None:
    try:
        time: float | None = point_in_time(setup.sim, value)
    except Fault as fault:
        raise ModelError.saying(f"{name}: {fault.message}", fault.hint) from None
    if time is not value and time is not None and time < 0:
        raise ModelError.saying(f"{name} is {value}, which is before the run starts ({setup.when(0.0)})")
    return time


def _setting(name: str, value: object) -> float | None:
    if value is None:
        return None
    if not isinstance(value, (float, int, Real)) or not 0 <= float(value) < math.inf:
        raise ModelError.saying(f"{name} must be a number from 0 up, not {value!r}")
    return float(value)
