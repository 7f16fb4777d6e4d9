"""How common each class is, and a distribution for each."""

from __future__ import annotations

import re
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple

from sojourn.engine.values import fold
from sojourn.experiments.findings import Findings, Rows
from sojourn.experiments.fitting.columns import Column, is_empty
from sojourn.experiments.fitting.distribution import Fit, distribution_of
from sojourn.experiments.fitting.observations import measurements
from sojourn.files.errors import quoted

if TYPE_CHECKING:
    from sojourn.results.html import Page

_MOST_CLASSES = 100


class Group(NamedTuple):
    """`literal` is its name as a model writes it. It has no `fit` if none of its rows has a value."""

    name: str
    literal: str
    size: int
    fit: Fit | None


class Groups(Findings):
    """`expression` draws a class, and `blocks` draws a class and then its value. `groups[name]` is a class's Fit."""

    def __init__(self, classes: Column, measured: Column | None, unit: str) -> None:
        self.name = classes.name if measured is None else f"{measured.name}, by {classes.name}"
        self.notes = [] if measured is None else measurements(measured, unit).notes
        self.groups = []
        for rows in sorted(_rows_by_class(classes), key=len, reverse=True):
            cell, found = classes.cells[rows[0]], None
            name = f"{cell:.15g}" if isinstance(cell, Real) else str(cell).strip()
            if measured is not None:
                own = measurements(measured._replace(name=name, cells=[measured.cells[row] for row in rows]), unit)
                found = distribution_of(own) if len(own.values) else None
            self.groups.append(Group(name, name if isinstance(cell, Real) else _literal(name), len(rows), found))
        self.count = sum(group.size for group in self.groups)
        if unclassed := len(classes.cells) - self.count:
            self.notes.append(f"Rows with no {classes.name} were passed over: {unclassed:,}.")
        self.warnings = [f"in {one.name}, {text}" for one in self.groups if one.fit for text in one.fit.warnings]
        if measured is not None:
            self.warnings += [f"{one.name} has no values, so it is given 0" for one in self.groups if not one.fit]
        literals, sizes = zip(*((one.literal, str(one.size)) for one in self.groups), strict=True)
        self.expression = f"CHOICE([{','.join(literals)}],[{','.join(sizes)}])"
        self.blocks = self._blocks(_parameter(classes.name), None if measured is None else _parameter(measured.name))

    def _blocks(self, kind: str, value: str | None) -> str:
        lines = [f"ASSIGN {kind},{self.expression}"]
        if value is not None:
            value += "_value" * (value == kind)
            lines.append(f"SWITCH P${kind}")
            for group in self.groups:
                drawn = group.fit.expression if group.fit else "0"
                lines += [f"  CASE {group.literal}", f"    ASSIGN {value},{drawn}", "  ENDCASE"]
            lines.append("ENDSWITCH")
        return "\n".join(lines)

    def __getitem__(self, name: str) -> Fit:
        return {group.name: group.fit for group in self.groups if group.fit}[name]

    def __repr__(self) -> str:
        return f"<Groups of {self.name}: {len(self.groups)}>"

    @property
    def data(self) -> dict[str, Any]:
        about = {"column": self.name, "count": self.count, "expression": self.expression, "blocks": self.blocks}
        groups = [{**row, "fit": one.fit and one.fit.data} for row, one in zip(self.rows(), self.groups, strict=True)]
        return about | {"warnings": self.warnings, "notes": self.notes, "groups": groups}

    def rows(self) -> Rows:
        """A row for each class, the commonest first."""
        return [
            {"class": one.name, "count": one.size, "share": one.size / self.count}
            | ({key: one.fit.data[key] for key in ("mean", "std", "expression")} if one.fit else {})
            for one in self.groups
        ]

    def page(self, *, for_terminal: bool = False) -> Page:
        from sojourn.experiments.pages.fit import groups_page

        return groups_page(self, for_terminal)


def _rows_by_class(classes: Column) -> list[list[int]]:
    """People type `Red`, `red` and `RED ` for the same thing."""
    rows: dict[object, list[int]] = {}
    for row, cell in enumerate(classes.cells):
        if not is_empty(cell):
            rows.setdefault(cell if isinstance(cell, Real) else fold(str(cell).strip()), []).append(row)
    if not 0 < len(rows) <= _MOST_CLASSES:
        hint = f"a column of classes has 1 to {_MOST_CLASSES}"
        raise classes.error(f"{quoted(classes.name)} has {len(rows):,} different values", hint)
    return list(rows.values())


def _literal(text: str) -> str:
    for plain, escaped in (("\\", "\\\\"), ('"', '\\"'), ("\r", ""), ("\n", "\\n"), ("$", "$$")):
        text = text.replace(plain, escaped)
    return f'"{text}"'


def _parameter(heading: str) -> str:
    name = re.sub(r"\W+", "_", heading.lower()).strip("_")
    return name if name[:1].isalpha() else f"column_{name}"
