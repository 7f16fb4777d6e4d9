"""Which figures a study is about: those that were asked for, or else the model's main ones."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import closing
from typing import Any

import numpy as np

from sojourn.errors import ModelError
from sojourn.kernel.claims import claims_of
from sojourn.results.figures import is_of_a_state
from sojourn.results.flattening import Trail, flattened
from sojourn.studies import classes
from sojourn.studies.execution.replication import Plan
from sojourn.studies.execution.study import Study
from sojourn.studies.formula import Formula, Known, unknown_name
from sojourn.studies.sample import Collector, Sample, columns_of

_KEY_FIGURES = 8
_TRIALS_FOR_A_CLASS = 20


class Measures:
    """Knows a model's figures, its claims and the length of its runs, and chooses the figures to report.

    Making one builds a first run, so that what is wrong with the settings shows before any work is done.
    """

    def __init__(self, study: Study, plan: Plan) -> None:
        self.study = study
        self.plan = plan
        self.defaults = study.parameters
        # The figures that were asked for, and that a trial run did not have.
        self.doubted: list[Formula] = []
        with closing(plan.begin(study.model, 0)) as run:
            self.until, self.warmup, self.unit = run.until, run.warmup, run.setup.unit
            self.dates = run.setup.dates()
            # A warm-up shows that the long run is meant. A forecast only resets its statistics as it starts.
            self.long_run = study.finds_warmup or run.warmup > run.sim.now
            self.outputs = {output.variable.name for output in run.setup.outputs}
            self.claims = claims_of(run.sim)
            collector = Collector()
            collector.add(0, flattened(run.data(details=False)))
        self._at_first = collector.sample().columns

    def known(self, plan: Plan) -> Known:
        """Returns the parameters that a formula can name under a plan."""
        return Known(plan.params, self.defaults)

    def has(self, figure: str) -> bool:
        """Whether a run has this figure from its start."""
        return self._at_first.find(figure) is not None

    def check(self, formulas: Sequence[Formula]) -> None:
        """Raises ModelError for a name that stands for nothing. What a run builds is looked for in one replication."""
        known = self.known(self.plan)
        if not any(formula.unknown_names(self._at_first, known) for formula in formulas):
            return
        (trial,) = self.study.run([self.plan], range(1))
        for name in [name for formula in formulas for name in formula.unknown_names(trial.sample.columns, known)]:
            if not trial.failures and not self._may_yet_come(name, trial.sample):
                raise unknown_name(name, trial.sample.columns, known)
            self.doubted.append(Formula.of_figure(name))

    def _may_yet_come(self, name: str, trial: Sample) -> bool:
        """Whether a name may be of a class that only other replications or scenarios have."""
        others = classes.classes_beside(name, trial.columns)
        if not others:
            return others is not None and not classes.has_had_any(name, trial)
        if not classes.looks_misspelt(name, trial.columns):
            return True
        (more,) = self.study.run([self.plan], range(1, _TRIALS_FOR_A_CLASS))
        return more.sample.columns.find(name) is not None

    def main(self, samples: Sequence[Sample]) -> list[Formula]:
        """The OUTPUTs and the tables' means; failing those, the mean waits; failing those, the savevalues."""
        outputs, tables, waits, _, savevalues = self._tiers(samples)
        return [*map(Formula.of_figure, (outputs + tables or waits or savevalues)[:_KEY_FIGURES])]

    def key(self, samples: Sequence[Sample]) -> list[Formula]:
        """The main figures, and some more for a reader."""
        names = [name for tier in self._tiers(samples) for name in tier]
        return [*map(Formula.of_figure, names[:_KEY_FIGURES] or ["entities.ended"])]

    def _tiers(self, samples: Sequence[Sample]) -> list[list[str]]:
        samples = [sample for sample in samples if len(sample.numbers)]
        tiers: list[list[str]] = [[], [], [], [], []]
        columns = samples[0].columns if samples else columns_of((), ())
        waited = {}
        for trail, name in zip(columns.trails, columns.names, strict=True):
            tier = self._tier(trail)
            if tier is not None:
                values = np.concatenate([sample.at(*trail) for sample in samples])
                values = values[~np.isnan(values)]
                if len(values) and (tier < 2 or np.ptp(values) > 0):
                    tiers[tier].append(name)
                if tier == 2:
                    waited[name] = sum(np.nansum(one.at(*trail) * one.at(*trail[:2], "entries")) for one in samples)
        if sum(map(len, tiers[:3])) > _KEY_FIGURES:
            # Not all can be shown, so the most waiting comes first: that for a pool, say, before its members' own.
            tiers[2].sort(key=lambda name: -waited[name])
        return tiers

    def _tier(self, trail: Trail) -> int | None:
        if trail[0] == "savevalues" and len(trail) == 2:
            return 0 if trail[1] in self.outputs else None if self._is_input(str(trail[1])) else 4
        if is_of_a_state(trail) and trail[-1] == "mean":
            return 3
        if len(trail) == 3 and trail[0] in ("tables", "resources", "queues"):
            return {"mean": 1, "mean_wait": 2, "utilization": 3}.get(str(trail[2]))
        return None

    def _is_input(self, name: str) -> bool:
        return name.casefold() in map(str.casefold, self.plan.params)


def first_sound(study: Study, candidates: Sequence[Mapping[str, Any]]) -> Measures:
    """Returns the measures of the first scenario that can be built.

    If none of the first few can, the fault is not in one scenario, and the first error is raised.
    """
    errors = []
    for params in (*candidates[:5], *candidates[5:][-1:]):
        try:
            return Measures(study, study.varied(params))
        except ModelError as error:
            errors.append(error)
    raise errors[0]
