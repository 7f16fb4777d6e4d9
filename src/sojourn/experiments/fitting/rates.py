"""The rate of arrival in each period of a day, a week or another cycle."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from sojourn.experiments.findings import Findings, Rows
from sojourn.experiments.fitting.columns import Column
from sojourn.experiments.fitting.observations import local_times, seconds_in_unit
from sojourn.experiments.runs.periods import check_count, periods_of
from sojourn.experiments.sample import Floats
from sojourn.running.calendar import DAY

if TYPE_CHECKING:
    from sojourn.results.html import Page

_RISK = 0.002
# Chance leaves a cycle empty once in a thousand if it expects so many.
_SURELY_SOME = 7
_MOST_CELLS = 10_000_000
_STEPS_A_LINE = 6


class Rates(Findings):
    """`rates` are arrivals per unit of time: the `counts` of each period, over the time that it was `watched`."""

    def __init__(self, column: Column, period: float, cycle: float | None, unit: str) -> None:
        self.name, times, self.notes, _ = local_times(column, unit)
        self.warnings = []
        # How many seconds a unit is, if the log tells the time of day.
        self.seconds = seconds_in_unit(unit) if column.has_times else None
        if cycle is None and self.seconds:
            cycle = DAY / self.seconds
        periods = periods_of(period, cycle)
        self.period, self.repeats = periods.length, cycle is not None
        if times[-1] == times[0] or (times[0] < 0 and not self.repeats):
            raise column.error("the times of arrival must differ, and count from 0")
        each = periods.cycle or math.floor(times[-1] / period) + 1
        check_count(each)
        times = times - math.floor(times[0] / (each * period)) * each * period
        if times[-1] / period > _MOST_CELLS:
            raise column.error(f"the log spans over {_MOST_CELLS:,} periods", "look for a mistyped date")
        counts, watched = self._without_closures(*_tallied(times, period, each))
        self.counts, self.watched = counts.sum(axis=0), watched.sum(axis=0)
        self.rates = np.divide(self.counts, self.watched, out=np.zeros(each), where=self.watched > 0)
        self._judge(counts, watched)

    def _without_closures(self, counts: Floats, watched: Floats) -> tuple[Floats, Floats]:
        """A day with nobody, among busy ones, was a closed day or a hole in the log."""
        totals = counts.sum(axis=1)
        closed = (totals == 0) & (watched.min(axis=1) > 0.999 * self.period)
        if not closed.any() or totals[~closed].mean() < _SURELY_SOME:
            return counts, watched
        self.notes.append(f"Cycles with no arrival were taken for closed, and left out: {closed.sum():,}.")
        return counts[~closed], watched[~closed]

    def _judge(self, counts: Floats, watched: Floats) -> None:
        seen = self.watched > 0
        if not seen.all():
            self.warnings.append(f"the log does not reach {np.sum(~seen):,} of the periods, so their rate is 0")
        gap = self.watched.sum() / self.counts.sum()
        if seen.sum() > 1 and _dispersion(self.counts[seen], self.watched[seen] / gap, 1)[1] > 0.05:
            self.notes.append(f"The rates differ no more than by chance, so GENERATE EXPONENTIAL({gap:.4g}) would do.")
        due = watched * self.rates
        # The test needs a few arrivals in each count.
        tested = due >= 1
        ratio, p_value = _dispersion(counts[tested], due[tested], int(tested.any(axis=0).sum()))
        if p_value < _RISK and ratio > 1.2:
            self.warnings.append(
                f"a period's count varies {ratio:.1f} times as much from cycle to cycle as a Poisson stream's, so the "
                "model will understate the peaks; try a longer --cycle, such as a week, or GENERATE {ROWS, TIME}"
            )

    @property
    def expression(self) -> str:
        steps = [f"[{self.period:.12g},{rate:.4g}]" for rate in self.rates]
        lines = [", ".join(steps[at : at + _STEPS_A_LINE]) for at in range(0, len(steps), _STEPS_A_LINE)]
        return "GENERATE {RATES:[" + ",\n    ".join(lines) + "]" + ", REPEAT:1" * self.repeats + "}"

    def __repr__(self) -> str:
        return f"<Rates of {self.name}: {len(self.rates):,} periods>"

    @property
    def data(self) -> dict[str, Any]:
        about = {"column": self.name, "expression": self.expression}
        return about | {"warnings": self.warnings, "notes": self.notes, "periods": self.rows()}

    def rows(self) -> Rows:
        """A row for each period. `low` and `high` are the exact 95% interval of a Poisson rate."""
        from scipy.special import gammaincinv

        watched = np.where(self.watched > 0, self.watched, np.nan)
        lows = np.nan_to_num(gammaincinv(self.counts, 0.025)) / watched
        highs = gammaincinv(self.counts + 1, 0.975) / watched
        return [
            {"from": at * self.period, "to": (at + 1) * self.period, "arrivals": int(self.counts[at])}
            | {"rate": float(self.rates[at]), "low": float(lows[at]), "high": float(highs[at])}
            for at in range(len(self.rates))
        ]

    def page(self, *, for_terminal: bool = False) -> Page:
        from sojourn.experiments.pages.rates import rates_page

        return rates_page(self, for_terminal)


def _tallied(times: Floats, period: float, each: int) -> tuple[Floats, Floats]:
    """Arrivals, and the time that the log covers, with a row for each cycle and a column for each period.

    The first and the last arrival only show when the log ran. To count them too would overstate the rate.
    """
    cells = np.floor(times / period + 1e-9).astype(int)
    size = (cells[-1] // each + 1) * each
    watched = np.diff(np.clip(np.arange(size + 1) * period, times[0], times[-1]))
    counts = np.bincount(cells[1:-1], minlength=size).astype(float)
    return counts.reshape(-1, each), watched.reshape(-1, each)


def _dispersion(counts: Floats, due: Floats, fitted: int) -> tuple[float, float]:
    """How many times a Poisson count's variance these have, and the p-value of Pearson's test."""
    from scipy.special import chdtrc

    freedom, statistic = len(counts) - fitted, float(np.sum((counts - due) ** 2 / due))
    return (statistic / freedom, float(chdtrc(freedom, statistic))) if freedom > 0 else (1.0, 1.0)
