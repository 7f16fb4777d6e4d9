"""What an experiment shows: each scenario's figures, their differences, the best, and what matters most."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np

from sojourn.errors import ModelError, did_you_mean
from sojourn.studies.analysis import comparison
from sojourn.studies.analysis.growth import consequence
from sojourn.studies.analysis.intervals import Estimate, estimates
from sojourn.studies.analysis.sensitivity import Effect, sensitivity
from sojourn.studies.analysis.summary import Summary
from sojourn.studies.execution.study import Runs
from sojourn.studies.findings import Rows, StudyFindings, plain
from sojourn.studies.formula import Formula
from sojourn.studies.goal import Goal
from sojourn.studies.measures import Measures
from sojourn.studies.sample import Floats, Samples
from sojourn.studies.scenarios import Design

_NAMED_IN_A_WARNING = 5


class Scenario:
    """One scenario of an experiment, with its estimates.

    Attributes:
        name: Its name in the table of scenarios, or else its settings, such as `tellers=3`.
        params: The parameters that it sets.
        figures: The `Estimate` of each figure of the experiment, by the figure's text.
        differences: Likewise, of each figure less the baseline's.
        summary: The estimate of every figure of the model, by name.
    """

    def __init__(self, design: Design, runs: Runs, long_run: bool) -> None:
        self.name, self.params = design
        self.runs = runs
        self.summary = Summary(runs.sample, long_run=long_run)
        self.figures: dict[str, Estimate] = {}
        self.differences: dict[str, Estimate] = {}
        self.withheld: dict[str, str] = {}

    def __repr__(self) -> str:
        from sojourn.studies.pages.common import interval_text

        figures = (f"; {text} {interval_text(one, text, self.withheld[text])}" for text, one in self.figures.items())
        return f"<Scenario {self.name}{''.join(figures)}>"


class ExperimentFindings(StudyFindings):
    """The figures of an `Experiment`, from which its page is drawn."""

    def __init__(
        self,
        measures: Measures,
        scenarios: list[Scenario],
        replications: int,
        figures: Sequence[Formula],
        goal: Goal | None,
        baseline: int | None,
    ) -> None:
        super().__init__(measures, [(one.params, failure) for one in scenarios for failure in one.runs.failures])
        self.scenarios = scenarios
        self.replications = replications
        self.goal = goal
        self.asked = figures
        chosen = [*([goal.formula] if goal else []), *(figures or measures.key([one.runs.sample for one in scenarios]))]
        self.figures = list({figure.text: figure for figure in chosen}.values())
        self.varied = list(dict.fromkeys(name for one in scenarios for name in one.params))
        self.baseline = self._natural_baseline() if baseline is None else scenarios[baseline]
        self.best: list[Scenario] = []
        self.unranked: list[Scenario] = []
        self.sensitivity: dict[str, list[Effect]] = {}
        self._warn(
            f"a queue is still growing at the end, so {consequence(measures.long_run)}",
            [one for one in scenarios if one.summary.growing],
        )
        self.note_absent_classes([one.runs.sample for one in scenarios])
        self.note_if_identical([one.runs.sample for one in scenarios])
        # The figures whose sensitivity leaves out the same scenarios, and those for which there is the same doubt.
        self._left_out: dict[tuple[Scenario, ...], list[str]] = {}
        self._doubts: dict[str, list[str]] = {}
        for figure in self.figures:
            self._analyse(figure)
        if self.sensitivity_tells:
            self._warn_of_sensitivity()

    @property
    def sensitivity_tells(self) -> bool:
        """Whether the sensitivity adds anything. One parameter that is no number has no rival, and no direction."""
        return len(self.varied) > 1 or any(one.low is not None for found in self.sensitivity.values() for one in found)

    def _warn_of_sensitivity(self) -> None:
        for left_out, texts in self._left_out.items():
            what = f"the sensitivity of {', '.join(texts)} leaves out scenarios in which runs failed or lack the figure"
            self._warn(what, left_out)
        for doubt, texts in self._doubts.items():
            self.warnings.append(f"the sensitivity of {', '.join(texts)} may not show what matters most: {doubt}")

    def _natural_baseline(self) -> Scenario:
        """The model as it is written is what the others are alternatives to."""
        sound = [one for one in self.scenarios if not one.summary.growing and not one.runs.failures]
        own = {name: plain(self.measures.defaults.get(name)) for name in self.varied}
        unchanged = (one for one in sound if all(self.setting(one, name) == own[name] for name in own))
        return next(unchanged, (sound or self.scenarios)[0])

    def _warn(self, what: str, scenarios: Sequence[Scenario]) -> None:
        if scenarios:
            more = len(scenarios) - _NAMED_IN_A_WARNING
            names = "; ".join(one.name for one in scenarios[:_NAMED_IN_A_WARNING])
            self.warnings.append(f"{what}, in: {names}" + (f"; and {more:,} more" if more > 0 else ""))

    def _values(self, figure: Formula) -> Floats:
        """A row for each replication and a column for each scenario."""
        values = np.full((self.replications, len(self.scenarios)), np.nan)
        for at, (plan, sample, _) in enumerate(one.runs for one in self.scenarios):
            values[sample.numbers, at] = figure.values(sample, self.measures.known(plan))
        return values

    def _analyse(self, figure: Formula) -> None:
        values, text = self._values(figure), figure.text
        differences = comparison.differences(values, self.scenarios.index(self.baseline))
        for one in self.scenarios:
            one.withheld[text] = figure.withheld(one.summary, self.measures.known(one.runs.plan))
        for one, own, difference in zip(self.scenarios, estimates(values), differences, strict=True):
            one.figures[text] = own._replace(half_width=math.nan) if one.withheld[text] else own
            doubtful = one.withheld[text] or self.baseline.withheld[text]
            one.differences[text] = difference._replace(half_width=math.nan) if doubtful else difference
        # Pairs need the same replications of every scenario, so one that lacks a value that another has stays out.
        present = values[~np.isnan(values).all(axis=1)]
        ran = np.array([len(present) > 0 and not one.runs.failures for one in self.scenarios])
        whole = ran & ~np.isnan(present).any(axis=0)
        compared, present = list(compress(self.scenarios, whole)), present[:, whole]
        if self.goal is not None and text == self.goal.formula.text:
            self.unranked = list(compress(self.scenarios, ~whole))
            self._warn(f"some replications have no {text}, so no rank is given", self.unranked)
            if compared:
                self.best = [compared[at] for at in comparison.may_be_least(self.goal.sign * present)]
        if len(compared) > 1:
            self._find_effects(text, compared, present)
            if left_out := tuple(compress(self.scenarios, ~whole)):
                self._left_out.setdefault(left_out, []).append(text)

    def _find_effects(self, text: str, compared: Sequence[Scenario], values: Floats) -> None:
        """Overloaded scenarios take part: without them, what overloads the model would seem to matter least."""
        settings = {name: [self.setting(one, name) for one in compared] for name in self.varied}
        found, doubt = sensitivity(settings, values)
        if any(one.withheld[text] for one in compared):
            found = [one._replace(change=one.change._replace(half_width=math.nan)) for one in found]
        self.sensitivity[text] = found
        if doubt:
            self._doubts.setdefault(doubt, []).append(text)

    def setting(self, scenario: Scenario, name: str) -> Any:
        """Returns a parameter's value in a scenario, which is the model's own if the scenario leaves it."""
        return plain(scenario.runs.plan.params.get(name, self.measures.defaults.get(name)))

    def __getitem__(self, name: str) -> Scenario:
        return self.scenarios[position_of(name, [one.name for one in self.scenarios])]

    def __repr__(self) -> str:
        return f"<Experiment on {self.model.name}: {len(self.scenarios):,} scenarios, seed {self.plan.seed}>"

    @cached_property
    def data(self) -> dict[str, Any]:
        data = self.heading() | {"replications": self.replications, "baseline": self.baseline.name}
        if self.goal is not None:
            data |= self.goal.plain() | {"best": [one.name for one in self.best]}
        data["sensitivity"] = {
            text: [one._asdict() | {"change": one.change.plain()} for one in found]
            for text, found in self.sensitivity.items()
        }
        data["scenarios"] = [
            {
                "name": one.name,
                "params": plain(one.params),
                "growing": [growth.place[1] for growth in one.summary.growing],
                "figures": {text: found.plain() for text, found in one.figures.items()},
                "differences": {text: found.plain() for text, found in one.differences.items()},
                "summary": one.summary.tree(),
            }
            for one in self.scenarios
        ]
        return data

    def _about(self, scenario: Scenario) -> dict[str, Any]:
        return {"scenario": scenario.name} | {name: self.setting(scenario, name) for name in self.varied}

    def rows(self) -> Rows:
        """Returns a row for each scenario."""
        rows, best = [], set(self.best)
        for one in self.scenarios:
            row = self._about(one) | {"replications": len(one.runs.sample.numbers), "failed": len(one.runs.failures)}
            row |= {"growing": bool(one.summary.growing)} | ({"may_be_best": one in best} if self.goal else {})
            for text, own in one.figures.items():
                difference = one.differences[text]
                row |= {text: own.mean} if text not in row else {}
                row |= {f"{text} half_width": own.half_width, f"{text} difference": difference.mean}
                row[f"{text} difference half_width"] = difference.half_width
            rows.append(row)
        return rows

    def samples(self) -> Samples:
        return [(self._about(one), one.runs.sample) for one in self.scenarios]


def position_of(name: str, names: Sequence[str]) -> int:
    """Returns where a scenario's name stands among all, or raises ModelError."""
    if name not in names:
        raise ModelError.saying(
            f"there is no scenario called {name}", did_you_mean(name, names, f"the first is {names[0]}")
        )
    return names.index(name)
