"""The runs of an audit. Each can be repeated by `sojourn run` or the studio with its seed."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import partial
from json import dumps
from typing import Any, NamedTuple, SupportsFloat

from sojourn.audit.evidence import Incident
from sojourn.errors import Diagnostic, Fault, RunError, Span
from sojourn.kernel.claims import claims_of
from sojourn.kernel.values import number_text
from sojourn.kernel.watchers.base import Watcher
from sojourn.results.flattening import flattened
from sojourn.results.replication import with_first_queues
from sojourn.runs.model import Model
from sojourn.runs.replacing import split_replaced
from sojourn.runs.run import Point, Run
from sojourn.runs.run_errors import failure
from sojourn.studies.sample import Collector, Sample


class Conditions(NamedTuple):
    """What all the runs share. `opening` is how a command line names the model."""

    model: Model
    until: Point | None
    warmup: Point | None
    start: float | None
    params: Mapping[str, object]
    between_slices: Callable[[Run], None] | None
    opening: Sequence[str]

    @property
    def overrides(self) -> list[str]:
        """What replaces the model's own settings, as a command line gives it."""
        words: list[str] = []
        params, (from_, cases) = split_replaced(self.params)
        given = {
            "--from": from_,
            "--until": self.until,
            "--warmup": self.warmup,
            "--start": self.start,
            "--cases": cases,
        }
        for option, value in given.items():
            words += (
                []
                if value is None
                else [option, number_text(float(value)) if isinstance(value, SupportsFloat) else str(value)]
            )
        for name, setting in params.items():
            text = repr(setting).removesuffix(".0") if isinstance(setting, float) else dumps(setting, default=str)
            words += ["--set", f"{name}={text}"]
        return words

    def begin(self, seed: int, watchers: Sequence[Watcher] = ()) -> Run:
        """A run that goes on when a claim fails."""
        run = self.model.start(
            seed=seed, until=self.until, warmup=self.warmup, start=self.start, params=self.params, watchers=watchers
        )
        for claim in claims_of(run.sim):
            claim.on_failure = lambda fault: None
        return run


class Waiter(NamedTuple):
    """An entity that is still waiting when a run ends, with how long it has waited and where."""

    entity: int
    waited: float
    span: Span | None


class Trial:
    """What is kept of one run, which is nothing that would keep the run alive. `figures` is None if it failed."""

    def __init__(self, conditions: Conditions, seed: int, prepare: Callable[[Run], None] | None = None) -> None:
        self.seed = seed
        self.figures: dict[str, Any] | None = None
        self.crash: Incident | None = None
        # By the claim's name, its first failure.
        self.violations: dict[str, Incident] = {}
        # By the block's identity, with what a warm-up or a RESET has cleared.
        self.entries: Counter[str] = Counter()
        self.inside_after_warmup = 0
        # By rostered resource, its staff and demand in each hour of the week.
        self.week: dict[str, Any] = {}
        with closing(conditions.begin(seed)) as run:
            self.warmup = run.warmup
            claims = claims_of(run.sim)
            for claim in claims:
                claim.on_failure = partial(self._note, run, claim.name)
            if prepare is not None:
                prepare(run)
            try:
                self._complete(run, conditions.between_slices)
            except RunError as error:
                self.crash = Incident.of(seed, error)
            self._count(run)
            self.checks = {claim.name: claim.checks for claim in claims}
            self.oldest = _oldest_waiters(run)
            self.spans = {component.name: component.span for component in run.sim.components.values()}

    def _note(self, run: Run, name: str, fault: Fault) -> None:
        self.violations[name] = Incident.of(self.seed, failure(run.sim, fault), name)

    def _count(self, run: Run) -> None:
        for block in run.sim.blocks:
            self.entries[block.identity] += block.entries

    def _complete(self, run: Run, between_slices: Callable[[Run], None] | None) -> None:
        if run.warmup:
            # The warm-up's end clears the counts, so its last instant is run here, ahead of that.
            run.complete(between_slices, math.nextafter(run.warmup, 0))
            run.warming = False
            run.complete(between_slices, run.warmup)
            run.warming = True
            if run.stop is not None:
                hint = "shorten the warm-up, or lengthen the run"
                raise RunError(Diagnostic("the run ended before its warm-up was over", None, hint), run.sim.now)
            self._count(run)
            self.inside_after_warmup = run.result(details=False).entities["inside"]
        run.complete_as_replication(between_slices)
        self.figures = with_first_queues(run.sim, run.data(details=False))
        if run.sim.timeline is not None:
            self.week = run.result().data.get("week", {})
        for claim in claims_of(run.sim):
            if claim.is_expectation and (fault := claim.unmet(run.sim)):
                self._note(run, claim.name, fault)


def run_trials(conditions: Conditions, seeds: range) -> Iterator[Trial]:
    """Runs each seed, but stops if the first two fail: a run can take long to fail, and more would add little."""
    crashes = 0
    for done, seed in enumerate(seeds, 1):
        trial = Trial(conditions, seed)
        yield trial
        crashes += trial.crash is not None
        if done == crashes == 2:
            break


def _oldest_waiters(run: Run) -> dict[str, Waiter]:
    """By resource. A virtual entity that waits is most often a server with nothing to do."""
    oldest: dict[str, Waiter] = {}
    for entity in run.sim.population.alive():
        resource, request = entity.awaited(), entity.request
        if resource is not None and request is not None and not (entity.virtual or resource.is_ride):
            waiter = Waiter(entity.id, run.sim.now - request.since, entity.block.present_span())
            if resource.name not in oldest or waiter.waited > oldest[resource.name].waited:
                oldest[resource.name] = waiter
    return oldest


def sample_of(trials: Sequence[Trial]) -> Sample:
    """Returns the figures of the runs that came to their end."""
    collector = Collector()
    for number, trial in enumerate(trials):
        if trial.figures is not None:
            collector.add(number, flattened(trial.figures))
    return collector.sample()
