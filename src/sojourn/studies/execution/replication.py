"""What a worker does: some replications of some scenarios."""

from __future__ import annotations

import time
import traceback
from collections.abc import Mapping, Sequence
from contextlib import closing
from typing import TYPE_CHECKING, NamedTuple

from sojourn.errors import RunError, SojournError
from sojourn.files.access import NotShipped
from sojourn.files.writing import WriteError
from sojourn.garbage import collect_crowd
from sojourn.runs.engines import Engines
from sojourn.runs.model import Model
from sojourn.runs.run import Point, Run
from sojourn.studies.execution.periods import BetweenSlices, Periods, by_period
from sojourn.studies.execution.recorded import Keeping
from sojourn.studies.execution.shipping import fingerprint
from sojourn.studies.sample import Collector, Sample, joined

if TYPE_CHECKING:
    from sojourn.results.records.recording import RunRecords

# A task hands back what it has after this long, so that little is lost with a worker.
_TASK_SECONDS = 1.0


class Plan(NamedTuple):
    """All that a replication depends on, besides the model and its own number."""

    seed: int
    until: Point | None
    warmup: Point | None
    start: float | None
    params: Mapping[str, object]
    periods: Periods | None = None

    def begin(self, model: Model, number: int, engines: Engines | None = None) -> Run:
        """Starts one replication of the plan."""
        run = model.start(
            seed=self.seed,
            until=self.until,
            warmup=self.warmup,
            start=self.start,
            params=self.params,
            replication=model.in_a_study(number),
            engine=engines,
        )
        run.require_an_end()
        return run


class Failure(NamedTuple):
    """A replication that gave no figures. `report` is what a single run would have printed."""

    seed: int
    replication: int
    message: str
    report: str


class Done(NamedTuple):
    """What became of the replications of one plan. Those that are `left` were not run."""

    sample: Sample
    failures: list[Failure]
    left: Sequence[int]
    records: Sequence[RunRecords] = ()


class Returned(NamedTuple):
    """What a worker sends back for a task.

    `needs_files` means that the first replication left over cannot be run on this copy of the model.
    `changed` names a variable outside the runs that they changed in this copy, and so not in the original.
    `unwritten` says why records could not be kept.
    """

    parts: list[Done]
    seconds: float
    needs_files: bool
    files: Mapping[str, str] = {}
    changed: str = ""
    engine_news: object = None
    unwritten: WriteError | None = None


def work(
    model: Model,
    task: Sequence[tuple[Plan, Sequence[int]]],
    between_slices: BetweenSlices = None,
    engines: Engines | None = None,
    keeping: Keeping | None = None,
) -> Returned:
    """Runs the replications of a task until they are done or its time is up, and says which are left."""
    began, engines = time.perf_counter(), Engines.of(engines)
    parts, needs_files, stopped = [], False, False
    for plan, numbers in task:
        whole, sliced, failures, count = Collector(), [], [], 0
        records = []
        if not stopped:
            engines.alike.expect(len(numbers), model.assembles_alike and fingerprint(plan))
        while count < len(numbers) and not stopped:
            number = numbers[count]
            try:
                with closing(plan.begin(model, number, engines)) as run:
                    if keeping is not None:
                        recording = keeping.begin(run)
                        figures, kept = run.replicate(between_slices), recording.so_far()
                        records.append(kept.moved_to(kept.pile)._replace(replication=number))
                        whole.add(number, figures)
                    elif plan.periods is None:
                        whole.add(number, run.replicate(between_slices))
                    else:
                        sliced.append(by_period(run, number, plan.periods, between_slices))
                collect_crowd(len(run.sim.population.made()))
            except NotShipped:
                needs_files = stopped = True
                break
            except Exception as error:
                if keeping is not None and isinstance(error, WriteError) and error.filename == keeping.shown:
                    return Returned([], 0.0, False, unwritten=error)
                failures.append(_failure(plan, number, error))
            count += 1
            stopped = time.perf_counter() - began > _TASK_SECONDS
        parts.append(Done(joined([whole.sample(), *sliced]), failures, numbers[count:], records))
    return Returned(parts, time.perf_counter() - began, needs_files, engine_news=engines.news())


def _failure(plan: Plan, number: int, error: Exception) -> Failure:
    if isinstance(error, SojournError):
        first = error.diagnostic if isinstance(error, RunError) else getattr(error, "diagnostics", [None])[0]
        return Failure(plan.seed, number, first.message if first else str(error), str(error))
    message = "".join(traceback.format_exception_only(error)).strip()
    return Failure(plan.seed, number, message, f"error: {message}")
