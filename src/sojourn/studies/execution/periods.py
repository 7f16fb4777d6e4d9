"""One replication, measured period by period. The statistics are reset between periods, as after a warm-up."""

from __future__ import annotations

import math
from collections.abc import Callable
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from sojourn.errors import ModelError
from sojourn.kernel.decimals import add
from sojourn.kernel.outputs import output_values
from sojourn.results.flattening import flattened
from sojourn.runs.run import Run
from sojourn.studies import limits
from sojourn.studies.execution.cycles import Cycles
from sojourn.studies.sample import Collector, Floats, Sample

BetweenSlices = Callable[[Run], None] | None

# The share of a period that is put down to rounding.
_SLIVER = 1e-6


class Periods(NamedTuple):
    """Period k lasts from `origin + k * length` for `length`. With a `cycle`, those so many apart are pooled."""

    length: float
    origin: float = 0.0
    cycle: int | None = None
    # Classes can take most of the time that figures do.
    by_class: bool = True

    def start_of(self, period: int) -> float:
        """Returns the time at which a period begins."""
        return add(self.origin, add(0.0, self.length * period))

    def is_whole(self, duration: float | Floats) -> Any:
        """Whether a stretch of this duration is a whole period, but for rounding."""
        return duration > self.length * (1 - _SLIVER)


def periods_of(period: float | None, cycle: float | None) -> Periods:
    """Returns the periods that a user asked for, or raises ModelError."""
    for name, length in (("period", period), ("cycle", cycle)):
        if length is not None and not (isinstance(length, Real) and 0 < length < math.inf):
            raise ModelError.saying(f"the {name} must be a positive length of time, not {length!r}")
    if period is None or (cycle and not math.isclose(cycle / period, round(cycle / period))):
        hint = "for the hours of a day, in minutes: a period of 60 and a cycle of 1440"
        raise ModelError.saying("a cycle must be a whole number of periods", hint)
    return Periods(float(period), cycle=round(cycle / period) if cycle else None)


def check_count(periods: float) -> None:
    """Raises ModelError if a run would have too many periods."""
    if periods > limits.PERIODS:
        raise ModelError.saying(f"a run may have at most {limits.PERIODS:,} periods", "make them longer")


def activity(sample: Sample) -> Floats:
    """Sums arrivals, endings and time spent waiting. A run's periods add up to it if resets change nothing."""
    parts = [sample.at("entities", "arrived"), sample.at("entities", "ended")]
    for trail, kind in sample.columns.labels:
        if trail[0] == "resources" and kind in ("facility", "storage"):
            parts.append(sample.at(*trail[:2], "entries") * sample.at(*trail[:2], "mean_wait"))
    total: Floats = np.nansum(parts, axis=0)
    return total


def by_period(run: Run, number: int, periods: Periods, between_slices: BetweenSlices) -> Sample:
    """Completes a run, and returns a row for each period, or with a cycle for each of its periods."""
    collector = Collector()
    run.sim.reports_classes = periods.by_class
    # An OUTPUT that divides by a count has no value in an empty period, and that must not fail the run at its end.
    outputs, run.setup.outputs = run.setup.outputs, []
    cycles = Cycles(run.sim, {output.variable.name for output in outputs})
    if run.warmup:
        run.complete(between_slices, run.warmup)
    first = period = math.floor((run.warmup - periods.origin) / periods.length + _SLIVER)
    while run.stop is None:
        check_count(period - first + 1)
        began, ends = run.sim.now, periods.start_of(period + 1)
        run.complete(between_slices, ends)
        if 0 < (run.until or 0) - ends < _SLIVER * periods.length:
            run.complete(between_slices)
        figures = run.data(details=False)
        del figures["blocks"]
        figures["savevalues"] |= output_values(run.sim, outputs, final=False)
        place = period % periods.cycle if periods.cycle else period
        figures["period"] = {"number": place, "from": began, "to": run.sim.now, "run_activity": 0}
        collector.add(number, flattened(figures))
        # Part of a period would lower the counts.
        if periods.cycle and periods.is_whole(run.sim.now - began):
            cycles.note(place)
        if run.stop is None:
            run.sim.reset_statistics()
        period += 1
    sample = collector.sample()
    sample.at("period", "run_activity")[:] = activity(sample).sum()
    if periods.cycle is None:
        return sample
    pooled = cycles.pooled(sample.rows(periods.is_whole(sample.at("period", "to") - sample.at("period", "from"))))
    for key, offset in (("from", 0), ("to", 1)):
        pooled.at("period", key)[:] = [periods.start_of(round(one) + offset) for one in pooled.at("period", "number")]
    return pooled
