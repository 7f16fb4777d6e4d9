"""The numbers in a column, in the model's unit of time."""

from __future__ import annotations

import math
from numbers import Real
from typing import NamedTuple

import numpy as np

from sojourn.errors import Fault, ModelError
from sojourn.experiments.fitting.columns import Column, seconds_in
from sojourn.experiments.sample import Floats
from sojourn.files.errors import quoted
from sojourn.running.calendar import seconds_per_unit

FEWEST = 10
_LARGEST = 1e100


class Observations(NamedTuple):
    """`notes` say what was done to the cells to get these values."""

    name: str
    values: Floats
    notes: list[str]
    are_gaps: bool = False


def seconds_in_unit(unit: str) -> float:
    try:
        return seconds_per_unit(unit, "be given to --unit")
    except Fault as fault:
        raise ModelError.saying(fault.message, fault.hint) from None


def _numbers(column: Column, unit: str, local: bool = False) -> tuple[Floats, float, list[str]]:
    """The numbers, what to divide them by, and notes. Times are in seconds, which subtract exactly."""
    filled, length = column.filled, seconds_in_unit(unit)
    timed = any(not isinstance(cell, float | Real) for cell in filled)
    scale = length if timed else 1.0
    numbers = [cell * scale if isinstance(cell, float | Real) else seconds_in(cell, local=local) for cell in filled]
    if None in numbers:
        stray = str(filled[numbers.index(None)])
        raise column.error(f"{quoted(stray)} in {quoted(column.name)} is not a number", "correct or remove it")
    values = np.array(numbers, float)
    if not np.all(np.abs(values) < _LARGEST):
        raise column.error(f"a value is infinite, or beyond {_LARGEST:g}", "correct or remove it")
    empty = len(column.cells) - len(filled)
    notes = [f"Empty cells were passed over: {empty:,}."] * bool(empty)
    return values, scale, notes + [f"Times were read as {unit}; --unit chooses another unit."] * timed


def _arrivals(column: Column, unit: str, local: bool) -> tuple[Floats, float, list[str]]:
    """In order. Only dates tell a row that is out of place from one of the next day."""
    times, scale, notes = _numbers(column, unit, local)
    steps = np.diff(times)
    if not column.has_dates and np.any(steps < 0) and np.any(steps > 0):
        hint = "sort them; times that run over several days need their dates"
        raise column.error(f"the times go back at value {int(np.argmax(steps < 0)) + 2}", hint)
    return np.sort(times), scale, notes


def measurements(column: Column, unit: str) -> Observations:
    if column.has_dates:
        raise column.error(f"{quoted(column.name)} holds dates", "fit their gaps with --gaps, or rates with --period")
    values, scale, notes = _numbers(column, unit)
    return Observations(column.name, values / scale, notes)


def gaps_between(column: Column, unit: str) -> Observations:
    times, scale, notes = _arrivals(column, unit, local=False)
    # Subtracting large times leaves noise in the last digits, which would hide equal gaps.
    gaps = np.round(np.diff(times), 13 - math.ceil(math.log10(np.abs(times).max(initial=1e-9) + 1e-9)))
    return Observations(f"gaps in {column.name}", gaps / scale, notes, are_gaps=True)


def local_times(column: Column, unit: str) -> Observations:
    """By the clock on the wall, since people's days follow that. Dates count from a Monday's midnight."""
    times, scale, notes = _arrivals(column, unit, local=True)
    return Observations(column.name, times / scale, notes)
