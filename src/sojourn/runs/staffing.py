"""The rosters of one run, and the parameters such as `nurses.staff` that replace the staff of their shifts."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple

from sojourn.errors import Fault, ModelError, counted, did_you_mean
from sojourn.kernel.values import fold

if TYPE_CHECKING:
    from sojourn.files.roster.shifts import RosterError, Shift

STAFF = ".staff"
# Is given how many rows a table has, a row and a heading, and returns that cell's place in its file, or "".
Locate = Callable[[int, int | None, str | None], str]


class Roster(NamedTuple):
    """A resource's table of shifts as the model gives it, and the shifts that it holds."""

    resource: str
    rows: list[dict[str, Any]]
    shifts: list[Shift]

    def with_staff(self, staffed: Iterable[tuple[Roster, list[float]]]) -> list[dict[str, Any]]:
        """Returns the table with other numbers of staff, for each of some rosters that is in it.

        Totals would be out of date, and are left out.
        """
        from sojourn.files.roster.headings import TOTAL

        rows = [{key: cell for key, cell in row.items() if not TOTAL.fullmatch(key)} for row in self.rows]
        used = set()
        for roster, staff in staffed:
            if self.shares_table_with(roster):
                for shift, count in zip(roster.shifts, staff, strict=True):
                    rows[shift.row][shift.column] = count
                    used.add(shift.row)
        return [
            row for at, row in enumerate(rows) if at in used or not any(TOTAL.fullmatch(str(c)) for c in row.values())
        ]

    def shares_table_with(self, other: Roster) -> bool:
        """Tells whether a roster is this one, or other rows of the same table."""
        apart = {shift.row for shift in self.shifts}.isdisjoint(shift.row for shift in other.shifts)
        return other is self or (apart and other.rows == self.rows)


class Staffing:
    """Reads each roster of a run into plain shifts, with the staff that the run's parameters give them."""

    def __init__(self) -> None:
        # Both by the folded name of the resource.
        self.rosters: dict[str, Roster] = {}
        self.staff: dict[str, object] = {}
        self.locators: dict[str, Locate | None] = {}

    def take(self, staff: Mapping[str, object]) -> None:
        """Notes the parameters that `staff_among` found."""
        self.staff |= {fold(name)[: -len(STAFF)]: value for name, value in staff.items()}

    def shifts(self, resource: str, table: Any, locate: Locate | None = None) -> list[Shift]:
        """Returns the shifts of a table, which is a list with a dict for each row.

        Args:
            resource: Whose roster it is.
            table: The rows.
            locate: Finds a cell in the file that the table came from.
        """
        from sojourn.files.roster.shifts import RosterError, shifts_in

        if not isinstance(table, list) or not all(isinstance(row, dict) for row in table):
            hint = 'for example [{hours:"07:00-15:00", staff:2}], or a loaded spreadsheet'
            raise Fault("the shifts must be a table, or an array with an object for each shift", hint)
        try:
            shifts = shifts_in(table, resource)
        except RosterError as error:
            raise Fault(_placed(error, resource, table, locate), error.hint) from None
        self.locators[resource] = locate
        self.rosters[fold(resource)] = Roster(resource, table, shifts)
        staff: Any = self.staff.get(fold(resource))
        if staff is None:
            return shifts
        if not (
            isinstance(staff, list | tuple)
            and len(staff) == len(shifts)
            and all(isinstance(one, Real) and float(one) >= 0 and float(one).is_integer() for one in staff)
        ):
            hint = "list them row by row, and leave out the roster's empty cells"
            raise Fault(
                f"{resource}{STAFF} needs a list of {counted(len(shifts), 'whole number')}, one for each shift", hint
            )
        return [shift._replace(staff=float(count)) for shift, count in zip(shifts, staff, strict=True)]

    def roster(self, resource: str) -> Roster:
        """Returns a resource's roster, or raises ModelError."""
        if fold(resource) not in self.rosters:
            known = [one.resource for one in self.rosters.values()]
            otherwise = f"these have: {', '.join(known)}" if known else "give it a SCHEDULE with SHIFTS"
            raise ModelError.saying(f"{resource} has no roster of shifts", did_you_mean(resource, known, otherwise))
        return self.rosters[fold(resource)]

    def require_used(self) -> None:
        """Raises ModelError if staff were given for a roster that the model does not have, or a role is misspelt."""
        for resource in self.staff:
            self.roster(resource)
        tables: dict[str, list[Roster]] = {}
        for roster in self.rosters.values():
            tables.setdefault(repr(roster.rows), []).append(roster)
        for sharing in tables.values():
            from sojourn.files.roster.shifts import RosterError, check_left_out

            resource, table, _ = sharing[0]
            try:
                check_left_out(table, {one.resource: one.shifts for one in sharing})
            except RosterError as error:
                raise ModelError.saying(_placed(error, resource, table, self.locators[resource]), error.hint) from None


def _placed(error: RosterError, resource: str, table: list[dict[str, Any]], locate: Locate | None) -> str:
    """Returns what is wrong with a roster, after where that is."""
    within = [f"row {error.row + 1}"] if error.row is not None else []
    within += [] if error.column is None else [f'column "{error.column}"']
    place = locate and locate(len(table), error.row, error.column)
    return f"{place or ', '.join([f'the roster of {resource}', *within])}: {error.problem}"


def staff_among(params: Mapping[str, object], own: Callable[[], Iterable[str]]) -> dict[str, object]:
    """Returns the parameters of the form `nurses.staff`, but for those that the model has as its `own`."""
    named = {name: value for name, value in params.items() if fold(name).endswith(STAFF)}
    return {name: value for name, value in named.items() if fold(name) not in map(fold, own())}
