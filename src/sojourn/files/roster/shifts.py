"""The shifts in the rows of a roster: a row for each shift, or a grid of shifts by weekday, either way round."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, islice
from typing import Any, NamedTuple

from sojourn.errors import Fault, nearest
from sojourn.files.errors import quoted
from sojourn.files.grid import as_text
from sojourn.files.hours import idle_breaks, parse_hours, parse_time, weekly
from sojourn.files.remarks import remark
from sojourn.files.roster.headings import (
    HOURS,
    TOTAL,
    days_in_heading,
    days_of,
    is_division,
    is_not_hourly,
    is_slip,
    may_name_staff,
    mentions,
    names,
    role_of,
)
from sojourn.files.weekdays import DAYS, WEEKDAYS, parse_days

Row = Mapping[str, Any]

_NOBODY = frozenset({"", "-", "--", "–", "—", "off", "closed", "none", "n/a", "na"})
_CLOCK = re.compile(r"(?:(?:1899|1900|1904)-\d\d-\d\d[ T])?(\d\d?:\d\d)(?::00(?:\.0+)?)?")
_AMOUNT = re.compile(r"[$€£]? ?(\d+(?:[.,]\d\d?)?) ?[$€£]?")
_KEYS = ("hours", "staff", "breaks", "cost", "start", "days")
_MOST_SHIFTS = 5000
_A_DAY = 24 * 60


class RosterError(Exception):
    """A roster cannot be understood. `row` counts from 0, and is None where the fault is in a heading."""

    def __init__(self, problem: str, hint: str, row: int | None = None, column: str | None = None) -> None:
        super().__init__(problem)
        self.problem, self.hint, self.row, self.column = problem, hint, row, column


class Shift(NamedTuple):
    """One shift. Its staff stand in the table at `row` and `column`.

    Shifts with the same `series`, if that is not empty, are the turns of one shift on different days.
    """

    name: str
    hours: list[str]
    staff: float
    breaks: list[str]
    cost: float | None
    row: int
    column: str
    series: str = ""


def shifts_in(rows: Sequence[Row], resource: str) -> list[Shift]:
    """Return the shifts of a resource, row by row, or raise RosterError. An empty cell is no shift."""
    found = [] if len(rows) > _MOST_SHIFTS else list(islice(_Table(rows, resource).shifts(), _MOST_SHIFTS + 1))
    if max(len(rows), len(found)) > _MOST_SHIFTS:
        raise RosterError(f"it may have at most {_MOST_SHIFTS:,} shifts", "give people with the same hours one shift")
    if not found:
        raise RosterError("it has no shifts", "give each shift its hours and a number of staff, which may be 0")
    for row, group in groupby(found, lambda shift: shift.row):
        shifts = list(group)
        for pause in idle_breaks([text for shift in shifts for text in shift.hours], shifts[0].breaks):
            remark(f"the break {quoted(pause)} is outside the hours in row {row + 1} of the roster of {resource}")
    return found


def roles_in(rows: Sequence[Row]) -> list[str]:
    """Return the roles that a roster's rows are for; none if it has no column for that."""
    column = next((heading for row in rows for heading in row if role_of(heading) == "resource"), "")
    roles: list[str] = []
    for text in dict.fromkeys(_text(row.get(column, "")) for row in rows):
        if not _is_empty(text) and not TOTAL.fullmatch(text) and not any(names(text, role) for role in roles):
            roles.append(text)
    return roles


def check_left_out(rows: Sequence[Row], taken: Mapping[str, list[Shift]]) -> None:
    """Raise RosterError if a role that none of the resources has `taken` seems misspelt, and warn of any other."""
    used = {shift.row for shifts in taken.values() for shift in shifts}
    left = [at for at in range(len(rows)) if at not in used]
    for heading in dict.fromkeys(heading for at in left for heading in rows[at]):
        if role_of(heading) != "resource":
            continue
        whose = [_text(row.get(heading, "")) for row in rows]
        counts = Counter(whose)
        own = [one for one in counts if any(names(one, resource) for resource in taken)]
        firsts = {whose[at]: at for at in reversed(left)}
        others = {one: at for one, at in firsts.items() if not (one in own or _is_empty(one) or _is_total(one))}
        for other, at in others.items() if own else ():
            for role in own:
                # Packers may well work beside pickers.
                is_a_role = len(other) == len(role) and counts[other] > 1 and sorted(other) != sorted(role)
                if is_slip(other, role) and not is_a_role:
                    hint = f"did you mean {role}? If it is another role, give it a resource, or delete its rows"
                    raise RosterError(f"no resource of the model is {quoted(other)}", hint, at, heading)
        if own and others:
            listed = ", ".join(map(quoted, sorted(others)[:8])) + " and more" * (len(others) > 8)
            remark(f"the roster's rows for {listed} were left out, as no resource of that name has its shifts")


def _is_total(cell: object) -> bool:
    return bool(TOTAL.fullmatch(_text(cell)))


def _text(cell: object) -> str:
    return as_text(cell) if isinstance(cell, float) else " ".join(str(cell).split())


def _is_empty(cell: object) -> bool:
    return _text(cell).casefold() in _NOBODY


class _Table:
    def __init__(self, rows: Sequence[Row], resource: str) -> None:
        self.rows, self.resource = rows, resource
        self.columns: dict[str, list[str]] = {}
        for heading in dict.fromkeys(heading for row in rows for heading in row):
            self.columns.setdefault(self._role(heading), []).append(heading)
        # With no weekday beside it, a column "Holiday" is more likely somebody's leave.
        if all(days_in_heading(one) == ["Holiday"] for one in self.columns.get("day_staff", ())):
            self.columns.setdefault("", []).extend(self.columns.pop("day_staff", ()))
        self._settle_unknown(self.columns.pop("", []))
        self._refuse_days_twice()
        for heading in filter(is_not_hourly, self.columns.get("cost", ())):
            hint = "give what one person costs in an hour, under Cost per hour"
            raise RosterError(f"{quoted(heading)} does not seem to be for an hour", hint, None, heading)
        for role in ("staff", "cost", "start", "end", "days"):
            if len(found := self.columns.get(role, [])) > 1:
                problem = f"{quoted(found[0])} and {quoted(found[1])} both seem to give the {role}"
                raise RosterError(problem, "rename or remove one", None, found[1])

    def _refuse_days_twice(self) -> None:
        taken: set[int] = set()
        for heading in self.columns.get("day_staff", ()):
            days = set(parse_days(",".join(days_in_heading(heading)), holidays=True))
            if days & taken:
                hint = "a roster is one week, with one column for each day"
                raise RosterError(f"{quoted(heading)} has a day that another column has", hint, None, heading)
            taken |= days

    def _filled(self, heading: str) -> list[Any]:
        cells = (row.get(heading, "") for row in self.rows)
        return [cell for cell in cells if not _is_empty(cell) and not _is_total(cell)]

    def _role(self, heading: str) -> str:
        cells = self._filled(heading)
        role = role_of(heading)
        if role in ("", "name", "days") and cells and all(days_of(_text(cell)) for cell in cells):
            return "days"
        # "Weekday" may head a column of days or of staff.
        if days_in_heading(heading) and (role != "days" or all(isinstance(cell, int | float) for cell in cells)):
            return "day_staff"
        if HOURS.search(heading):
            return "shift_staff"
        if role == "" and cells and all(isinstance(cell, str) and HOURS.search(cell) for cell in cells):
            return "" if nearest(heading, _KEYS) else "name"
        return role

    def _settle_unknown(self, headings: list[str]) -> None:
        """A column of numbers may be the staff. Any other is left out, unless it looks like a slip."""
        is_grid = "day_staff" in self.columns or "shift_staff" in self.columns
        headings = [one for one in headings if self._filled(one)]
        for heading in headings:
            if not names(heading, self.resource) and (meant := nearest(heading, _KEYS + (DAYS + WEEKDAYS) * is_grid)):
                raise RosterError(f"{quoted(heading)} is not known", f"did you mean {meant}?", None, heading)
        numeric = [one for one in headings if any(isinstance(cell, int | float) for cell in self._filled(one))]
        if is_grid and numeric:
            hint = "head staff with a weekday or with hours, wages with Cost per hour, and anything else with Notes"
            raise RosterError(f"{quoted(numeric[0])} is not known", hint, None, numeric[0])
        if "staff" not in self.columns and numeric:
            own = [one for one in numeric if names(one, self.resource)] or numeric
            if len(own) > 1 or not may_name_staff(own[0], self.resource):
                hint = f"head its column Staff, or {self.resource}"
                raise RosterError("it is not clear which column has the number of staff", hint, None, own[0])
            self.columns["staff"] = own
        for heading in headings:
            if heading not in self.columns.get("staff", ()):
                remark(f"the column {quoted(heading)} of the roster of {self.resource} was left out")

    def _cells(self, at: int, *roles: str) -> list[tuple[str, Any]]:
        """The heading and value of each filled cell of a row with one of the roles."""
        row = self.rows[at]
        headings = [heading for role in roles for heading in self.columns.get(role, ())]
        return [(one, row[one]) for one in headings if not _is_empty(row.get(one, ""))]

    def _own_rows(self) -> list[int]:
        """Leaves out totals and, where a column says whose each row is, the rows of others."""
        rows = []
        for at in range(len(self.rows)):
            labels = self._cells(at, "name", "person", "hours", "days", "start", "resource")
            if not any(_is_total(cell) for _, cell in labels):
                rows.append(at)
        for heading in self.columns.get("resource", ()):
            whose = {at: _text(self.rows[at].get(heading, "")) for at in rows}
            if any(names(one, self.resource) for one in whose.values()):
                staff = self.columns.keys() & {"staff", "day_staff", "shift_staff"} or {"hours", "start"}
                for at in rows:
                    if _is_empty(whose[at]) and self._cells(at, *staff):
                        raise RosterError("the cell is empty", "say whose shift this is", at, heading)
                return [at for at in rows if names(whose[at], self.resource)]
            if len(others := sorted(set(whose.values()) - {""})) > 1:
                if not is_division(heading) and not all(mentions(one, self.resource) for one in others):
                    problem = f"no row is for {self.resource}; there are {', '.join(map(quoted, others[:8]))}"
                    hint = f"write {self.resource} in its rows, or delete the column if all of them are its own"
                    raise RosterError(problem, hint, rows[0], heading)
                remark(f"no {quoted(heading)} in the roster is {self.resource}, so all of its rows were taken")
        return rows

    def shifts(self) -> Iterator[Shift]:
        for at in self._own_rows():
            if "shift_staff" in self.columns:
                for heading, cell in self._cells(at, "shift_staff"):
                    hours = [self._checked(HOURS.findall(heading)[0], None, heading)]
                    yield self._shift(at, heading, cell, self._days(at, hours), hours)
            elif "day_staff" in self.columns:
                for heading, cell in self._cells(at, "day_staff"):
                    days = days_in_heading(heading)
                    # A row for each person has the hours in its cells.
                    if isinstance(cell, str) and HOURS.search(cell) and not self._has_hours(at):
                        yield self._shift(at, heading, 1, days, [self._checked(cell, at, heading)])
                    else:
                        yield self._shift(at, heading, cell, days, self._hours(at))
            elif "staff" in self.columns:
                row, (heading,) = self.rows[at], self.columns["staff"]
                if heading not in row:
                    raise RosterError("it has no staff", "give every shift its staff", at)
                if not _is_empty(row[heading]):
                    hours = self._hours(at)
                    yield self._shift(at, heading, row[heading], self._days(at, hours), hours)
            elif "person" not in self.columns:
                hint = "head a column Staff, or one for each weekday; or Employee, if each row is one person"
                raise RosterError("it has no staff", hint)
            elif self._cells(at, "hours", "start", "end"):
                hours = self._hours(at)
                yield self._shift(at, "staff", 1, self._days(at, hours), hours)

    def _shift(self, at: int, heading: str, cell: object, days: list[str], hours: list[str]) -> Shift:
        staff = self._amount(cell, "a number of staff", at, heading)
        if staff % 1:
            raise RosterError(f"its staff must be a whole number, not {staff:g}", "count people", at, heading)
        cost = [self._amount(one, "a cost", at, name) for name, one in self._cells(at, "cost")]
        if not cost and any(one in self.rows[at] and self._filled(one) for one in self.columns.get("cost", ())):
            remark(f"a shift of {self.resource} has an empty cost, so it costs only what the resource does for an hour")
        hours = [self._on(",".join(days), one, at, heading) for one in hours] if days else hours
        label = [_text(one) for _, one in self._cells(at, "name", "person")]
        name = " ".join([*label, *days]) if label and "shift_staff" not in self.columns else ""
        if (breaks := self._breaks(at)) and not weekly(hours, breaks, holidays=True):
            raise RosterError("its breaks leave no time for work", "shorten them", at)
        if "shift_staff" in self.columns:
            series = heading
        else:
            series = f"row {at}" if "day_staff" in self.columns and not label else " ".join(label) if days else ""
        return Shift(name, hours, staff, breaks, cost[0] if cost else None, at, heading, series)

    def _on(self, days: str, hours: str, at: int, heading: str) -> str:
        own = {period.day for period in parse_hours(hours, holidays=True)}
        if own == set(range(7)):
            return self._checked(f"{days} {hours}", at, heading)
        if own != set(parse_days(days, holidays=True)):
            raise RosterError(f"{quoted(hours)} names other days than {days}", "give the days once", at, heading)
        return hours

    def _amount(self, cell: object, what: str, at: int, heading: str) -> float:
        if isinstance(cell, str) and (written := _AMOUNT.fullmatch(cell.strip())):
            cell = float(written[1].replace(",", "."))
        if not isinstance(cell, int | float) or cell < 0:
            raise RosterError(f"{quoted(_text(cell))} is not {what}", "write a number from 0 up", at, heading)
        return float(cell)

    def _checked(self, hours: str, at: int | None, heading: str, holidays: bool = True) -> str:
        try:
            parse_hours(hours, holidays)
        except Fault as fault:
            raise RosterError(fault.message, fault.hint, at, heading) from None
        return hours

    def _days(self, at: int, hours: list[str]) -> list[str]:
        for heading in self.columns.get("days", ()):
            cell = self.rows[at].get(heading)
            text = ",".join(map(_text, cell)) if isinstance(cell, list) else _text(cell)
            if cell is None or (not text and days_of(HOURS.sub("", hours[0]))):
                break
            if not days_of(text):
                problem = f"{quoted(text)} is not a day of the week" if text else "the day is missing"
                raise RosterError(problem, "write Mon, Mon-Fri, Sat/Sun, daily or Holiday", at, heading)
            return days_of(text)
        return []

    def _has_hours(self, at: int) -> bool:
        texts = [_text(cell) for _, cell in self._cells(at, "hours", "name")]
        return bool(self._cells(at, "start", "end")) or any(map(HOURS.search, texts))

    def _hours(self, at: int) -> list[str]:
        if self._cells(at, "start", "end"):
            return [self._between(at, "start", "end")]
        for heading, cell in self._cells(at, "hours"):
            if not isinstance(cell, int | float) and cell != []:
                return [self._checked(_text(one), at, heading) for one in (cell if isinstance(cell, list) else [cell])]
        for heading, cell in self._cells(at, "name"):
            if found := HOURS.search(_text(cell)):
                days = days_of(_text(cell)[: found.start()])
                return [self._checked(f"{','.join(days)} {found[0]}".strip(), at, heading)]
        headings = [one for role in ("start", "hours", "name") for one in self.columns.get(role, ())]
        hint = "give hours such as 07:00-15:00, or a start and an end"
        raise RosterError("the shift has no hours", hint, at, headings[0] if headings else None)

    def _between(self, at: int, *roles: str) -> str:
        times = []
        for role in roles:
            cells = self._cells(at, role)
            if not cells:
                problem = f"the {role.replace('_', ' ')} is missing"
                raise RosterError(problem, "give both a start and an end", at, self.columns.get(role, [None])[0])
            heading, cell = cells[0]
            times.append(_time_of_day(cell))
            try:
                parse_time(times[-1])
            except Fault:
                hint = "write it as in 07:00 or 7am"
                raise RosterError(f"{quoted(_text(cell))} is not a time of day", hint, at, heading) from None
        return self._checked("-".join(times), at, heading)

    def _breaks(self, at: int) -> list[str]:
        found = [self._between(at, "break_start", "break_end")] if self._cells(at, "break_start", "break_end") else []
        for heading, cell in self._cells(at, "breaks"):
            if isinstance(cell, int | float) and cell:
                hint = "say when it is taken, as in 11:00-11:30"
                raise RosterError(f"{quoted(_text(cell))} is not the hours of a break", hint, at, heading)
            parts = cell if isinstance(cell, list) else re.split(r"[;,&\n]|\band\b", cell or "")
            found += [self._checked(_text(part), at, heading, holidays=False) for part in parts if _text(part)]
        return found


def _time_of_day(cell: object) -> str:
    """Reads 7, 7.5 (hours), 730 and a spreadsheet's share of a day, and drops seconds. Other text stays as it is."""
    if isinstance(cell, int | float):
        if cell >= 100 and cell == int(cell):
            return f"{int(cell) // 100:02}:{int(cell) % 100:02}"
        minutes = cell * (_A_DAY if 0 < cell < 1 else 60)
        # 7.30 may be half past seven or 7:18.
        if cell < 1 or cell * 4 == int(cell * 4):
            hour, minute = divmod(round(minutes), 60)
            # Without a 0 before them, 9 and 5 are found to be ambiguous.
            return f"{hour:0{2 if cell < 1 else 1}}:{minute:02}"
        return "?"
    text = _text(cell)
    if re.fullmatch(r"\d{4}", text):
        return f"{text[:2]}:{text[2:]}"
    return clock[1] if (clock := _CLOCK.fullmatch(text)) else text
