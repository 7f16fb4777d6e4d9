"""One replication, measured period by period. The statistics are reset between periods, as after a warm-up."""

from __future__ import annotations

import math
from collections.abc import Callable
from numbers import Real
from typing import NamedTuple

import numpy as np

from sojourn.engine.decimals import add
from sojourn.errors import ModelError
from sojourn.experiments import limits
from sojourn.experiments.analysis.intervals import means
from sojourn.experiments.sample import Collector, Floats, Sample
from sojourn.resources.table import FollowingTable
from sojourn.running.outputs import output_values
from sojourn.running.run import Run

BetweenSlices = Callable[[Run], None] | None

# The share of a period that is put down to rounding.
_SLIVER = 1e-6


class Periods(NamedTuple):
    """Period k lasts from `origin + k * length` for `length`. With a `cycle`, those so many apart are averaged."""

    length: float
    origin: float = 0.0
    cycle: int | None = None

    def start_of(self, period: int) -> float:
        return add(self.origin, add(0.0, self.length * period))


def periods_of(period: float | None, cycle: float | None) -> Periods:
    for name, length in (("period", period), ("cycle", cycle)):
        if length is not None and not (isinstance(length, Real) and 0 < length < math.inf):
            raise ModelError.saying(f"the {name} must be a positive length of time, not {length!r}")
    if period is None or (cycle and not math.isclose(cycle / period, round(cycle / period))):
        hint = "for the hours of a day, in minutes: a period of 60 and a cycle of 1440"
        raise ModelError.saying("a cycle must be a whole number of periods", hint)
    return Periods(float(period), cycle=round(cycle / period) if cycle else None)


def check_count(periods: float) -> None:
    if periods > limits.PERIODS:
        raise ModelError.saying(f"a run may have at most {limits.PERIODS:,} periods", "make them longer")


def activity(sample: Sample) -> Floats:
    """Arrivals, endings and time spent waiting, in one sum. A run's periods add up to it if resets change nothing."""
    parts = [sample.at("entities", "arrived"), sample.at("entities", "ended")]
    for trail, kind in sample.columns.labels:
        if trail[0] == "resources" and kind in ("facility", "storage"):
            parts.append(sample.at(*trail[:2], "entries") * sample.at(*trail[:2], "mean_wait"))
    total: Floats = np.nansum(parts, axis=0)
    return total


def by_period(run: Run, number: int, periods: Periods, between_slices: BetweenSlices) -> Sample:
    """A row for each period."""
    collector = Collector()
    # An OUTPUT that divides by a count has no value in an empty period, and that must not fail the run at its end.
    outputs, run.setup.outputs = run.setup.outputs, []
    if run.warmup:
        run.complete(between_slices, run.warmup)
    first = period = math.floor((run.warmup - periods.origin) / periods.length + _SLIVER)
    while run.stop is None:
        check_count(period - first + 1)
        began, ends = run.sim.now, periods.start_of(period + 1)
        run.complete(between_slices, ends)
        if 0 < (run.until or 0) - ends < _SLIVER * periods.length:
            run.complete(between_slices)
        figures = run.result(details=False).data
        del figures["blocks"]
        figures["savevalues"] |= output_values(run.sim, outputs, final=False)
        figures["period"] = {"number": period, "from": began, "to": run.sim.now, "run_activity": 0}
        collector.add(number, figures)
        if run.stop is None:
            run.sim.reset_statistics()
        period += 1
    sample = collector.sample()
    sample.at("period", "run_activity")[:] = activity(sample).sum()
    return sample if periods.cycle is None else _folded(sample, periods, periods.cycle, _counted_in(sample, run))


def _counted_in(sample: Sample, run: Run) -> dict[int, int]:
    """For each column that is a mean over entities, the column that counts them."""
    index, found = sample.columns.index, {}
    over_time = {one.name for one in run.sim.components.values() if isinstance(one, FollowingTable)}
    for (*owner, figure), at in index.items():
        if figure in ("mean_wait", "share_waited"):
            counts = [index.get((*owner, key)) for key in ("departures", "entries")]
        else:
            counts = [index.get((*owner, "count"))] if figure == "mean" and over_time.isdisjoint(owner) else []
        if owner and owner[0] != "savevalues" and (known := [one for one in counts if one is not None]):
            found[at] = known[0]
    return found


def _folded(sample: Sample, periods: Periods, cycle: int, counted_in: dict[int, int]) -> Sample:
    """Averages the same period of each cycle. Part of a period would lower the counts, so it is left out."""
    whole = sample.rows(sample.at("period", "to") - sample.at("period", "from") > periods.length * (1 - _SLIVER))
    places = whole.at("period", "number") % cycle
    found = np.unique(places)
    values = np.empty((len(found), whole.values.shape[1]))
    where = [whole.columns.index["period", key] for key in ("number", "from", "to")]
    for row, place in zip(values, found, strict=True):
        own = whole.values[places == place]
        row[:] = means(own)
        # A busy day has both more waits and longer ones, so the mean of each day's mean would be too low.
        weights = own[:, list(counted_in.values())]
        with np.errstate(invalid="ignore"):
            row[list(counted_in)] = np.nansum(own[:, list(counted_in)] * weights, axis=0) / np.nansum(weights, axis=0)
        row[where] = place, periods.start_of(int(place)), periods.start_of(int(place) + 1)
    return Sample(whole.numbers[: len(found)], whole.columns, values)
