"""Finds a warm-up from pilot runs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from sojourn.studies.analysis.mser import BATCH, mser5, welch
from sojourn.studies.execution.periods import Periods
from sojourn.studies.execution.replication import Plan
from sojourn.studies.execution.study import PILOTS, Runs, Study
from sojourn.studies.formula import Formula
from sojourn.studies.measures import Measures
from sojourn.studies.sample import Floats

_PILOTS = 10
_WINDOWS = 500
_SMOOTHING = 10


class Warmup(NamedTuple):
    """A warm-up `time` that pilot runs found, and whether they had `settled` by then.

    `values` are the mean over the pilots, at `times`, of the `figure` that was slowest to settle.
    """

    time: float
    settled: bool
    figure: str
    times: list[float]
    values: list[float]
    smoothed: list[float]

    def plain(self) -> dict[str, Any]:
        """Returns the search as the JSON has it."""
        return {"method": "MSER-5", "pilots": _PILOTS, **self._asdict()}


def find_warmup(study: Study, measures: Measures, plan: Plan, figures: Sequence[Formula]) -> Warmup:
    """Finds the longest warm-up that the entities inside, the entities waiting, or one of `figures` needs."""
    study.stage = "warm-up pilots"
    length = measures.until or float(_pilots(study, plan, 1).sample.at("time")[0])
    window = length / _WINDOWS or 1.0
    by_class = any(".by." in name.casefold() for figure in figures for name in figure.names)
    sample = _pilots(study, plan._replace(periods=Periods(window, by_class=by_class)), _PILOTS).sample
    study.stage = "replications"
    queues = [sample.at(*trail) for trail in sample.columns.trails if trail[::2] == ("resources", "mean_queue")]
    series = {"entities inside": sample.at("entities", "inside")}
    series |= {"entities waiting": np.nansum(queues, axis=0)} if queues else {}
    series |= {figure.text: figure.values(sample, measures.known(plan)) for figure in figures}
    # Runs that end by themselves differ in length, and only the windows that all of them have can be averaged.
    shared = max(int(np.unique(sample.numbers, return_counts=True)[1].min()), BATCH)
    windows = sample.at("period", "number").astype(int)
    averaged = {name: _averaged(values, windows, shared) for name, values in series.items()}
    name = max(averaged, key=lambda name: mser5(averaged[name])[0])
    dropped, settled = mser5(averaged[name])
    times = (np.arange(1, shared + 1) * window).tolist()
    smoothed = welch(averaged[name], min(_SMOOTHING, shared // 4)).tolist()
    return Warmup(float(f"{dropped * window:.4g}"), settled, name, times, averaged[name].tolist(), smoothed)


def _pilots(study: Study, plan: Plan, count: int) -> Runs:
    (runs,) = study.run([plan], range(PILOTS, PILOTS + count))
    runs.require_all("a pilot run for the warm-up")
    return runs


def _averaged(values: Floats, windows: Any, count: int) -> Floats:
    """The mean in each window. One in which nothing was observed takes its value from its neighbours."""
    known = ~np.isnan(values) & (windows < count)
    counts = np.bincount(windows[known], minlength=count)
    seen = np.flatnonzero(counts)
    sums = np.bincount(windows[known], values[known], count)
    return np.interp(np.arange(count), seen, sums[seen] / counts[seen]) if len(seen) else np.zeros(count)
