"""The columns of a file, a data frame or a list, and which of them is meant."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from sojourn.engine.values import fold
from sojourn.errors import ModelError, did_you_mean
from sojourn.files.data import read_data
from sojourn.files.errors import FileError, quoted
from sojourn.running.calendar import is_dated, seconds_of

_CELLS_LOOKED_AT = 100


class Column(NamedTuple):
    """`source` is the file that it came from, for messages."""

    source: str
    name: str
    cells: list[Any]

    @property
    def filled(self) -> list[Any]:
        return [cell for cell in self.cells if not is_empty(cell)]

    def _first(self) -> list[Any]:
        return self._replace(cells=self.cells[:_CELLS_LOOKED_AT]).filled or self.filled[:_CELLS_LOOKED_AT]

    @property
    def has_times(self) -> bool:
        return any(seconds_in(cell) is not None for cell in self._first())

    @property
    def has_dates(self) -> bool:
        return any(is_dated(str(cell)) for cell in self._first())

    @property
    def has_numbers(self) -> bool:
        return self.has_times or any(isinstance(cell, Real) for cell in self._first())

    @property
    def counts_the_rows(self) -> bool:
        return any(self.cells == list(range(first, first + len(self.cells))) for first in (0, 1))

    def error(self, what: str, hint: str = "") -> ModelError:
        return ModelError.saying(f"{self.source}: {what}", hint)


def is_empty(cell: object) -> bool:
    return cell is None or str(cell) in ("", "nan", "NaT", "<NA>")


def seconds_in(cell: object, *, local: bool = False) -> float | None:
    """Of a time of day, a duration or a date."""
    return float(cell.total_seconds()) if hasattr(cell, "total_seconds") else seconds_of(str(cell), local=local)


def _as_flags(text: str) -> str:
    """LOAD's options, as the command line has them. What stands in quotes is the user's."""
    text = re.sub(r'\{(DECIMAL|SHEET|HEADER):("[^"]*"|\d+)\}', r"\1 \2", text)
    return re.sub(
        r'"[^"]*"|(DECIMAL|SHEET|HEADER)', lambda found: f"--{found[1].lower()}" if found[1] else found[0], text
    )


class Columns:
    def __init__(self, data: Any, sheet: str | None, decimal: str | None, header: int | None) -> None:
        self.source = str(data) if isinstance(data, str | PathLike) else "the data"
        if isinstance(data, str | PathLike):
            try:
                data = read_data(Path(data), sheet=sheet, decimal=decimal, header=header)
            except FileError as error:
                raise ModelError.saying(error.plain + _as_flags(error.options)) from None
        self.all = [Column(self.source, name, cells) for name, cells in _cells_by_name(data, self.source).items()]
        self._listed = ", ".join(quoted(column.name) for column in self.all[:20])

    def named(self, name: str) -> Column:
        for column in self.all:
            if fold(column.name) == fold(name.strip()):
                return column
        hint = did_you_mean(name, [column.name for column in self.all], f"it has {self._listed}")
        raise ModelError.saying(f"{self.source} has no column {quoted(name)}", hint)

    def only(self, arrivals: bool, besides: Column | None) -> Column:
        """The one that can be meant. For arrivals, dates go before other times, and those before numbers."""
        columns = [column for column in self.all if column is not besides]
        tiers = [[column for column in columns if column.has_numbers and not column.counts_the_rows], columns]
        if arrivals:
            tiers[:0] = [one for one in columns if one.has_dates], [one for one in columns if one.has_times]
        likely = next(filter(None, tiers), [])
        if len(likely) != 1:
            raise ModelError.saying(f"{self.source} has the columns {self._listed}", "choose one with --column")
        return likely[0]


def _cells_by_name(data: Any, source: str) -> dict[str, list[Any]]:
    if hasattr(data, "columns") or isinstance(data, Mapping):
        if all(isinstance(data[name], Iterable) and not isinstance(data[name], str) for name in data):
            return {str(name): list(data[name]) for name in data}
    elif isinstance(data, Iterable) and not isinstance(data, str):
        rows = list(data)
        if not rows or not all(isinstance(row, Mapping) for row in rows):
            return {str(getattr(data, "name", None) or "values"): rows}
        return {str(name): [row.get(name) for row in rows] for name in rows[0]}
    raise ModelError.saying(f"{source} is neither a table nor a list of numbers")
