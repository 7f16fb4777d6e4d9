"""Rows of totals, which would count everything twice if they were read as data."""

import math
import re
from collections.abc import Sequence

from sojourn.files.errors import quoted
from sojourn.files.grid import Cell, Grid, Row

_TOTAL = r"(?:grand |sub[- ]?)?total(?:s|e|es|t)?|totaal|sum|(?:zwischen)?summe|gesamt|summa|somme|suma|итого|всего"
_MEAN = "average|avg|mean|mittelwert|durchschnitt|moyenne|promedio|среднее"
_LABEL = re.compile(rf"(?:{_TOTAL}|(?P<mean>{_MEAN})) ?:?", re.IGNORECASE)
# A spreadsheet labels a subtotal "North Total".
_PART_OF_LABEL = re.compile(rf"\b(?:{_TOTAL}|ergebnis|итог)\b", re.IGNORECASE)
# The parts may have been rounded when the file was saved.
_TOLERANCE = 0.005


def totals_among(grid: Grid, body: list[Row], columns: Sequence[Sequence[Cell]]) -> set[int]:
    """Return the positions of the rows that sum up others. Refuse one that may as well be a record."""
    found: set[int] = set()
    labels = [row.cells[0] or next(cell for cell in row.cells if cell != "") for row in body]
    marked = {label for label in set(labels) if isinstance(label, str) and _is_label(label)}
    sums = _Sums(columns)
    for at, label in enumerate(labels) if marked else ():
        if label not in marked or at == 0:
            continue
        exact = _LABEL.fullmatch(str(label))
        is_last = all(other in marked for other in labels[at + 1 : at + 4])
        sums_up = sums.are_at(at, mean=bool(exact and exact["mean"]), every=not exact)
        if sums_up or (exact and is_last and not exact["mean"] and not sums.has_numbers(at)):
            found.add(at)
            sums.skip(at)
        elif exact and is_last and not exact["mean"]:
            problem = "is not the sum of the rows above; delete the row, or rename it if it is a record"
            raise grid.error(body[at], f"{quoted(str(label))} {problem}")
    last = len(body) - 1
    lacks_label = any(column[last] == "" and all(map(_is_text, column[:last])) for column in columns)
    if last > 1 and last not in found and lacks_label and sums.are_at(last, every=True):
        raise grid.error(body[last], "this is the sum of the rows above; label it Total, or name it if it is a record")
    return found


def _is_label(text: str) -> bool:
    return bool(_LABEL.fullmatch(text) or _PART_OF_LABEL.search(text))


def _is_text(cell: Cell) -> bool:
    return isinstance(cell, str) and cell != ""


class _Sums:
    """Running sums of each column: of all records so far, and of those since the latest total."""

    def __init__(self, columns: Sequence[Sequence[Cell]]) -> None:
        self.columns = columns
        self.reached = 0
        self.whole = [0.0] * len(columns)
        self.group = [0.0] * len(columns)
        self.counts = [0] * len(columns)

    def skip(self, at: int) -> None:
        self.reached = at + 1
        self.group = [0.0] * len(self.columns)

    def has_numbers(self, at: int) -> bool:
        return any(isinstance(column[at], float) for column in self.columns)

    def are_at(self, at: int, *, mean: bool = False, every: bool = False) -> bool:
        """Tell whether some, or `every`, number in the row sums up its column."""
        fits = []
        for index, column in enumerate(self.columns):
            parts = [cell for cell in column[self.reached : at] if isinstance(cell, float)]
            self.whole[index] += sum(parts)
            self.group[index] += sum(parts)
            self.counts[index] += len(parts)
            if isinstance(cell := column[at], float):
                whole = self.whole[index]
                wanted = [whole / max(self.counts[index], 1)] if mean else [whole, self.group[index]]
                fits.append(any(math.isclose(cell, one, rel_tol=_TOLERANCE) for one in wanted))
        self.reached = at
        return bool(fits) and all(fits) if every else any(fits)
