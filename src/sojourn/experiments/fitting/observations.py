"""The numbers to fit, from a column of a file or from Python, and what their order shows."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sojourn.engine.values import fold
from sojourn.errors import ModelError, did_you_mean
from sojourn.experiments.analysis.intervals import correlation
from sojourn.experiments.sample import Floats
from sojourn.files.data import read_data
from sojourn.files.errors import FileError, quoted

_FEWEST = 10
_LARGEST = 1e100
_RISK = 0.002
_EPOCH = datetime(2000, 1, 1, tzinfo=UTC)
_CLOCK = re.compile(r"(\d+):(\d\d)(?::(\d\d(?:\.\d+)?))?")
_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T].*)?")


class Observations(NamedTuple):
    """`notes` say what was done to the cells to get these values."""

    name: str
    values: Floats
    notes: list[str]


def observations(data: Any, column: str | None, gaps: bool, sheet: str | None, decimal: str | None) -> Observations:
    source = str(data) if isinstance(data, str | PathLike) else "the data"
    if isinstance(data, str | PathLike):
        try:
            data = read_data(Path(data), sheet=sheet, decimal=decimal)
        except FileError as error:
            # The messages name LOAD's options.
            message = re.sub(
                r'\{(DECIMAL|SHEET):("[^"]*")\}', lambda found: f"--{found[1].lower()} {found[2]}", str(error)
            )
            raise ModelError.saying(message) from None
    name, cells = _chosen(_columns(data, source), column, source)
    filled = [cell for cell in cells if not _is_empty(cell)]
    numbers = [_number(cell) for cell in filled]
    if None in numbers:
        stray = str(filled[numbers.index(None)])
        raise ModelError.saying(f"{source}: {quoted(stray)} in {quoted(name)} is not a number", "correct or remove it")
    values = np.array(numbers, float)
    notes = [f"Empty cells were passed over: {len(cells) - len(filled):,}."] * (len(filled) < len(cells))
    notes += ["Times were read as minutes."] * any(not isinstance(cell, Real) for cell in filled)
    if gaps:
        values = _gaps(values, source)
    elif any(_DATE.fullmatch(str(cell)) for cell in filled[:1]):
        raise ModelError.saying(f"{source}: {quoted(name)} holds dates", "fit the times between them with --gaps")
    if len(values) < _FEWEST:
        raise ModelError.saying(f"{source}: a fit needs at least {_FEWEST} values, and there are {len(values)}")
    if not np.all(np.abs(values) < _LARGEST):
        raise ModelError.saying(f"{source}: a value is infinite, or beyond {_LARGEST:g}", "correct or remove it")
    return Observations(f"gaps in {name}" if gaps else name, values, notes)


def _gaps(times: Floats, source: str) -> Floats:
    steps = np.diff(times)
    # Logs are often newest first.
    steps = -steps[::-1] if np.all(steps <= 0) else steps
    if np.any(steps < 0):
        message = f"{source}: the times go back at value {int(np.argmax(steps < 0)) + 2}, so they have no gaps there"
        raise ModelError.saying(message, "sort them; times that run over several days need their dates")
    # Subtracting large times leaves noise in the last digits, which would hide equal gaps.
    return np.round(steps, 13 - math.ceil(math.log10(np.abs(times).max(initial=1e-9) + 1e-9)))


def _columns(data: Any, source: str) -> dict[str, list[Any]]:
    if hasattr(data, "columns") or isinstance(data, Mapping):
        if all(isinstance(data[name], Iterable) and not isinstance(data[name], str) for name in data):
            return {str(name): list(data[name]) for name in data}
    elif isinstance(data, Iterable) and not isinstance(data, str):
        rows = list(data)
        if not rows or not all(isinstance(row, Mapping) for row in rows):
            return {str(getattr(data, "name", None) or "values"): rows}
        return {str(name): [row.get(name) for row in rows] for name in rows[0]}
    raise ModelError.saying(f"{source} is neither a table nor a list of numbers")


def _chosen(columns: dict[str, list[Any]], wanted: str | None, source: str) -> tuple[str, list[Any]]:
    names = ", ".join(map(quoted, list(columns)[:20]))
    if wanted is not None:
        for name, cells in columns.items():
            if fold(name) == fold(wanted.strip()):
                return name, cells
        raise ModelError.saying(
            f"{source} has no column {quoted(wanted)}", did_you_mean(wanted, columns, f"it has {names}")
        )
    # A column that counts the rows is not what was measured.
    numeric = {
        name: cells
        for name, cells in columns.items()
        if any(_number(cell) is not None for cell in cells[:100])
        and not any(cells == list(range(first, first + len(cells))) for first in (0, 1))
    }
    if len(numeric or columns) != 1:
        raise ModelError.saying(f"{source} has the columns {names}", "choose one with --column")
    return next(iter((numeric or columns).items()))


def _is_empty(cell: object) -> bool:
    return cell is None or str(cell) in ("", "nan", "NaT", "<NA>")


def _number(cell: object) -> float | None:
    """Times of day, durations and dates are in minutes."""
    if isinstance(cell, float | Real):
        return float(cell)
    if hasattr(cell, "total_seconds"):
        return float(cell.total_seconds() / 60)
    if clock := _CLOCK.fullmatch(str(cell)):
        return int(clock[1]) * 60 + int(clock[2]) + float(clock[3] or 0) / 60
    try:
        moment = datetime.fromisoformat(str(cell)) if _DATE.fullmatch(str(cell)) else None
    except ValueError:
        return None
    return None if moment is None else (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH).total_seconds() / 60


def doubts_about_order(values: Floats) -> list[str]:
    """A distribution stands for independent draws. Ranks are compared, so that a few large values do not decide."""
    from scipy import stats

    steps = np.diff(values)
    if not steps.any():
        return []
    if np.all(steps >= 0) or np.all(steps <= 0):
        return ["the values are sorted, so no trend can be told; if they are times of arrival, fit them with --gaps"]
    ranks, fifth = stats.rankdata(values), len(values) // 5
    trend = stats.pearsonr(np.arange(len(values)), ranks)
    if trend.pvalue < _RISK and abs(trend.statistic) > 0.03:
        first, last = values[:fifth].mean(), values[-fifth:].mean()
        return [
            f"the data trend {'up' if trend.statistic > 0 else 'down'}wards, from a mean of {first:.4g} in the first "
            f"fifth to {last:.4g} in the last, so no one distribution describes them; fit each stretch by itself"
        ]
    following = correlation(ranks[:-1], ranks[1:])
    if abs(following) > max(stats.norm.isf(_RISK / 2) / math.sqrt(len(values)), 0.03):
        return [
            f"each value depends on the one before (rank correlation {following:.2f}), as with rush hours or shifts, "
            "and independent draws will not show that; fit each stretch by itself"
        ]
    return []
