"""The row of totals under a table, which would count everything twice if it were read as data."""

import math
import re
from collections.abc import Sequence

from sojourn.files.errors import quoted
from sojourn.files.grid import Cell, Grid, Row

_LABEL = re.compile(
    r"(?:(?:grand )?total(?:s|e|es|t)?|totaal|sum|summe|gesamt|summa|somme|suma|итого|всего) ?:?", re.IGNORECASE
)
# The parts may have been rounded when the file was saved.
_TOLERANCE = 0.005


def total_label(row: Row) -> str | None:
    """Return the word by which a row calls itself a total, if it starts with one."""
    first = next(cell for cell in row.cells if cell != "")
    return first if isinstance(first, str) and _LABEL.fullmatch(first) else None


def check_totals(grid: Grid, row: Row, label: str, columns: Sequence[Sequence[Cell]]) -> None:
    """Refuse a last row that is called a total but sums no column, since it may be a record."""
    numeric = [(column[-1], column[:-1]) for column in columns if isinstance(column[-1], float)]
    if numeric and not any(
        math.isclose(float(total), sum(cell for cell in parts if isinstance(cell, float)), rel_tol=_TOLERANCE)
        for total, parts in numeric
    ):
        raise grid.error(
            row, f"{quoted(label)} is not the sum of the rows above; delete the row, or rename it if it is a record"
        )
