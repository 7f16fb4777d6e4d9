"""Turns a column of observations into text to paste into a model."""

from __future__ import annotations

from typing import Any

from sojourn.errors import ModelError
from sojourn.experiments.fitting.columns import Columns
from sojourn.experiments.fitting.distribution import Fit, distribution_of
from sojourn.experiments.fitting.groups import Groups
from sojourn.experiments.fitting.observations import FEWEST, gaps_between, measurements
from sojourn.experiments.fitting.rates import Rates


def fit(
    data: Any,
    column: str | None = None,
    *,
    by: str | None = None,
    gaps: bool = False,
    period: float | None = None,
    cycle: float | None = None,
    unit: str = "minutes",
    sheet: str | None = None,
    decimal: str | None = None,
    header: int | None = None,
) -> Fit | Groups | Rates:
    """Finds a distribution for observed values: a file, a data frame, or a sequence of numbers.

    `by` names a column of classes, and fits each class by itself. For times of arrival, `gaps` fits the time between
    them, and `period` finds the rate in each period of a `cycle`. Times are converted to `unit`.
    """
    if period is None and cycle is not None:
        raise ModelError.saying("a cycle needs a period", "for the hours of a day, in minutes: --period 60")
    if (by is not None) + gaps + (period is not None) > 1:
        raise ModelError.saying(
            "--by, --gaps and --period do not go together", "fit the arrivals, and then the classes"
        )
    columns = Columns(data, sheet, decimal, header)
    classes = None if by is None else columns.named(by)
    chosen = columns.only(gaps or period is not None, classes) if column is None else columns.named(column)
    count = len(chosen.filled) - gaps
    if count < FEWEST:
        raise chosen.error(f"a fit needs at least {FEWEST} values, and there are {max(count, 0)}")
    if period is not None:
        return Rates(chosen, period, cycle, unit)
    if classes is not None:
        return Groups(classes, chosen, unit)
    if not gaps and not chosen.has_numbers:
        return Groups(chosen, None, unit)
    return distribution_of(gaps_between(chosen, unit) if gaps else measurements(chosen, unit))
