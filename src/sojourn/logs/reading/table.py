"""The columns of a log, from a file or a data frame, with their cells as they were written."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sojourn.files import limits
from sojourn.files.data import kind_of, read_data, read_grid
from sojourn.files.errors import FileError, quoted
from sojourn.files.frames import columns_of, is_frame
from sojourn.files.grid import as_text
from sojourn.files.layout import find_table
from sojourn.files.options import Options
from sojourn.files.remarks import remark
from sojourn.files.table import check_widths
from sojourn.garbage import without_collections
from sojourn.logs.log import Array, Frame
from sojourn.logs.reading.xes import read_xes

# "NA" and "None" are left out: they may be somebody's initials, or a class.
_NOTHING = frozenset({"", "-", "n/a", "#n/a", "nan", "null", "<na>", "nat"})


class Table(NamedTuple):
    """Named columns. The index of `frame` is the number by which a message points at each row."""

    source: str
    frame: Frame
    row_word: str = "row"

    def error(self, position: int, message: str, options: str = "") -> FileError:
        """Returns the error for a fault in the row at this position."""
        return FileError(f"{self.source}, {self.row_word} {self.frame.index[position]}: {message}", options)


def table_of(data: Any, options: Options) -> Table:
    """Returns the table in a file, a data frame, a dict of columns or a list of rows."""
    if not isinstance(data, str | PathLike):
        return _in_memory("the log", data)
    path = Path(data)
    options = options.checked(path)
    with without_collections():
        if kind_of(path) == ".xes":
            return _in_memory(str(path), read_xes(path))._replace(row_word="event")
        if kind_of(path) == ".json":
            return _in_memory(str(path), read_data(path, **options._asdict()))
        if kind_of(path) == ".parquet":
            return _in_memory(str(path), _read_parquet(path))
        return _from_grid(path, options)


def labels_of(column: Any) -> tuple[Array, list[str]]:
    """Returns the distinct texts of a column, and the number of each cell's among them: -1 for an empty cell."""
    codes, distinct = pd.factorize(column)
    if distinct.dtype.kind == "i":
        return codes, list(map(str, distinct.tolist()))
    texts = [" ".join(as_text(one if isinstance(one, str | float) else str(one)).split()) for one in distinct.tolist()]
    kept = [None if one.lower() in _NOTHING else unicodedata.normalize("NFC", one) for one in texts]
    merged, names = pd.factorize(np.array(kept, object))
    return np.append(merged, -1)[codes], list(names)


def names_of(column: Any, source: str) -> tuple[Array, list[str]]:
    """Returns labels as `labels_of` does. Those that were merely typed differently become their commonest spelling."""
    codes, labels = labels_of(column)
    keys = [unicodedata.normalize("NFKC", one).casefold().rstrip(".") for one in labels]
    commonest: dict[str, int] = {}
    for at in np.argsort(-np.bincount(codes[codes >= 0], minlength=len(labels)), kind="stable").tolist():
        commonest.setdefault(keys[at], at)
    meant = [commonest[key] for key in keys]
    if others := [at for at, one in enumerate(meant) if one != at]:
        more = f", and {len(others) - 1:,} more spellings likewise" * (len(others) > 1)
        remark(f"{source}: took {quoted(labels[others[0]])} for {quoted(labels[meant[others[0]]])}{more}")
    return np.array([*meant, -1])[codes], labels


def _read_parquet(path: Path) -> Frame:
    try:
        return pd.read_parquet(path)
    except (OSError, ValueError) as error:
        raise FileError(f"{path}: cannot be read as Parquet ({error}); check its name, or save it again") from None


def _in_memory(source: str, data: Any) -> Table:
    if isinstance(data, pd.DataFrame):
        is_named = any(name is not None and name not in data.columns for name in data.index.names)
        frame = data.reset_index(drop=not is_named)
    elif is_frame(data):
        frame = pd.DataFrame(columns_of(data), dtype=object)
    elif isinstance(data, dict) and all(np.ndim(column) == 1 for column in data.values()):
        if len({len(column) for column in data.values()}) > 1:
            raise FileError(f"{source}: its columns differ in length")
        frame = pd.DataFrame(data, dtype=object)
    elif isinstance(data, list) and all(isinstance(row, dict) for row in data):
        frame = pd.DataFrame(data, dtype=object)
    else:
        raise FileError(f"{source}: not a table; a log has a row for each activity done")
    frame.index = np.arange(1, len(frame) + 1)
    return Table(source, frame.set_axis(_headings(source, [str(name) for name in frame.columns]), axis=1))


def _from_grid(path: Path, options: Options) -> Table:
    grid = read_grid(path, options, limits.LOG)
    header, body = find_table(grid, options.header)
    if not body:
        raise FileError(f"{grid.source}: the log has a header, but no rows")
    check_widths(grid, header or body[0], body, limits.LOG)
    headings = [as_text(cell) for cell in header.cells] if header else [""] * len(body[0].cells)
    columns = {
        name: np.array([row.cells[at] if at < len(row.cells) else "" for row in body], object)
        for at, name in enumerate(_headings(grid.source, headings))
    }
    return Table(grid.source, pd.DataFrame(columns, [row.line for row in body], dtype=object), grid.row_word)


def _headings(source: str, written: Sequence[str]) -> list[str]:
    names = [" ".join(name.split()) or f"column{at}" for at, name in enumerate(written, 1)]
    for at, name in enumerate(names):
        if name in names[:at]:
            raise FileError(f"{source}: two columns are named {quoted(name)}; rename one")
    return names
