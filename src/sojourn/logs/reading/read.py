"""Reads an event log, whatever its shape."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any, TypedDict, Unpack

import numpy as np
import pandas as pd

from sojourn.errors import ModelError
from sojourn.files.errors import FileError, quoted
from sojourn.files.options import Options
from sojourn.files.remarks import noting_remarks, remark
from sojourn.fitting.columns import as_flags
from sojourn.fitting.observations import seconds_in_unit
from sojourn.logs.log import NOBODY, Array, EventLog, Frame
from sojourn.logs.reading import roles as naming
from sojourn.logs.reading.cutting import as_it_stood
from sojourn.logs.reading.moments import date_columns, kind_of_column, moments_of, numbers_of
from sojourn.logs.reading.shapes import over_midnight, paired, stacked
from sojourn.logs.reading.table import Table, labels_of, names_of, table_of
from sojourn.logs.reading.tidying import attributes_of, tidied

_TIMES = ("queued", "start", "end")
# The columns by which Sojourn's own records are known, and the parameters in them that the engine sets.
_RECORDS = {"case", "activity", "resource", "unit", "queued", "start", "end", "outcome"}
_NO_ATTRIBUTES = {"unit", "wait", "suspended", "outcome", "replication", "ok", "member", "spawn", "entity", "timeout"}
_NO_ATTRIBUTES |= {"warmup", "by", "units", "unit_time", "request_id", "entity_id"}
_NO_ATTRIBUTES |= {"queued_order", "start_order", "end_order"}


class Reading(TypedDict, total=False):
    """How to read a log, where it does not show that itself.

    Attributes:
        case: The column that names the case.
        activity: The column that names the activity.
        resource: The column that names who did it, or "none".
        start: The column of the times at which activities start.
        end: The column of the times at which they end.
        lifecycle: The column that says whether a row is a start or a completion.
        as_of: A date. The log is read as it stood then, with nothing later.
        sheet: As for LOAD.
        encoding: As for LOAD.
        separator: As for LOAD.
        header: As for LOAD.
        decimal: As for LOAD.
        dates: As for LOAD.
    """

    case: str | None
    activity: str | None
    resource: str | None
    start: str | None
    end: str | None
    lifecycle: str | None
    as_of: object
    sheet: str | None
    encoding: str | None
    separator: str | None
    header: int | None
    decimal: str | None
    dates: str | None


def read_log(data: Any, unit: str | None = None, usual: str | None = None, **reading: Unpack[Reading]) -> EventLog:
    """Returns the log in a file or a data frame, or raises ModelError.

    Times that are numbers are in `unit`. Without one, they are dates if they look so, and else in the `usual` unit,
    or minutes.
    """
    if unknown := reading.keys() - Reading.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    given: dict[str, Any] = {key: value for key, value in reading.items() if value is not None}
    as_of = given.pop("as_of", None)
    options = Options(**{key: given.pop(key) for key in Options._fields if key in given})
    with noting_remarks(as_flags) as remarks:
        try:
            log = _Reader(table_of(data, options), options.checked("the log"), given, unit, usual).log()
        except FileError as error:
            raise ModelError.saying(error.plain + as_flags(error.options)) from None
    log.notes = remarks
    return log if as_of is None else as_it_stood(log, as_of)


class _Reader:
    """Gives the columns of a table their roles, and makes a log of them."""

    def __init__(
        self, table: Table, options: Options, given: Mapping[str, str], unit: str | None, usual: str | None
    ) -> None:
        if table.frame.empty:
            raise FileError(f"{table.source}: the log has no rows")
        self.table, self.options, self.unit, self.has_unit = (
            table,
            options,
            unit or usual or "minutes",
            unit is not None,
        )
        self.kinds = {name: kind_of_column(table.frame[name]) for name in table.frame.columns}
        self.has_no_resource = given.get("resource", "").casefold() == "none"
        named = {role: name for role, name in given.items() if role != "resource" or not self.has_no_resource}
        self.is_records = self.kinds.keys() >= _RECORDS
        self.has_unit |= self.is_records and usual is not None
        own = {role: role for role in ("case", "activity", "resource", *_TIMES)} if self.is_records else {}
        named = own | {role: naming.column_named(table, name) for role, name in named.items()}
        self.roles = naming.roles_by_name(table, self.kinds, named)
        if self.has_no_resource:
            self.roles.pop("resource", None)
        self.partners = date_columns(table, self.kinds)
        self.is_dated = True

    def log(self) -> EventLog:
        stamps = self._columns_of_times()
        if self._is_wide(stamps):
            rows, activities, resources = stacked(self.table, self._times(stamps), self.roles)
            rows["case"] = self._codes("case")[0][rows.index] if "case" in self.roles else rows.index
            rows["is_copy"] = self.table.frame.duplicated().to_numpy()[rows.index] & ("case" in self.roles)
        else:
            rows, activities, resources = self._long(stamps)
        if len(set(self.partners.values())) == 1:
            rows = over_midnight(rows)
        used = {*self.roles.values(), *self.partners.values()}
        others = [name for name, kind in self.kinds.items() if name not in used and kind in ("text", "number")]
        others = [name for name in others if not self.is_records or name.casefold() not in _NO_ATTRIBUTES]
        # Mining tools number each case's route, which is known only afterwards.
        others = [
            name for name in others if not re.fullmatch("(case )?variant( index)?", " ".join(naming.words_of(name)))
        ]
        log = tidied(self.table, rows, activities, resources)
        log.attributes = attributes_of(
            self.table, log.events, {name: self.kinds[name] for name in others}, self.options
        )
        log.case_names = self._case_names(log.events.drop_duplicates("case").index)
        log.events = log.events.reset_index(drop=True)
        log.is_dated, log.columns = self.is_dated, self.roles
        return log

    def _case_names(self, rows: Array) -> list[str]:
        """Returns the case of each of some rows. With no column for that, each row is one."""
        if "case" not in self.roles:
            return [f"{self.table.row_word} {number}" for number in self.table.frame.index[rows]]
        codes, names = labels_of(self.table.frame[self.roles["case"]].iloc[rows])
        return [names[code] for code in codes]

    def _codes(self, role: str) -> tuple[Array, list[str]]:
        if role not in self.roles:
            return np.full(len(self.table.frame), NOBODY), []
        column = self.table.frame[self.roles[role]]
        return labels_of(column) if role == "case" or self.is_records else names_of(column, self.table.source)

    def _free(self, *kinds: str) -> list[str]:
        return [name for name, kind in self.kinds.items() if kind in kinds and name not in self.roles.values()]

    def _columns_of_times(self) -> list[str]:
        given = [self.roles[role] for role in _TIMES if role in self.roles]
        for name in given:
            if self.kinds[name] == "text":
                raise FileError(f"{self.table.source}: {quoted(name)} holds no times; write them as 2027-03-22 08:30")
        found = [name for name in self._free("stamp", "time") if name not in self.partners.values()]
        if not any(self.kinds[name] == "stamp" or name in self.partners for name in given + found):
            found += [name for name in self._free("number") if _names_a_time(name)]
        else:
            # Beside dates, a time without one is a duration.
            found = [name for name in found if self.kinds[name] == "stamp" or name in self.partners]
        if not given + found:
            raise FileError(
                f"{self.table.source}: none of {naming.listed(list(self.kinds))} holds dates and times; "
                "write them as 2027-03-22 08:30, or name columns of numbers with --start and --end"
            )
        return given + found

    def _times(self, names: list[str]) -> dict[str, Array]:
        seconds, is_sure = seconds_in_unit(self.unit), self.has_unit or self.is_records
        times, self.is_dated = moments_of(self.table, names, self.kinds, self.options, seconds, is_sure)
        if not self.is_dated and not self.has_unit and "number" in map(self.kinds.get, names):
            remark(f"{self.table.source}: its times are numbers, and were read as {self.unit}; --unit gives another")
        return times

    def _is_wide(self, stamps: list[str]) -> bool:
        if "lifecycle" in self.roles or "activity" in self.roles or len(stamps) < 2:
            return False
        cases = self._codes("case")[0]
        if "case" in self.roles and cases.max() + 1 > 0.9 * len(cases):
            return True
        # A patient may come again, so with a column for each step a row is a case.
        if len({naming.moment_named(name)[1] for name in stamps}) > 1 and len(stamps) > 2:
            self.roles.pop("case", None)
            return True
        times = self._times(stamps[:1])[stamps[0]]
        naming.roles_by_content(self.table, self.roles, self._free("text", "number"), times)
        return "case" not in self.roles

    def _name_the_times(self, stamps: list[str]) -> None:
        free = [name for name in stamps if name not in self.roles.values()]
        # What belongs to the case as a whole, such as the day of its registration, is no time of an activity.
        free = [name for name in free if "case" not in naming.words_of(name)] or free
        for role in _TIMES:
            named = [name for name in free if naming.moment_named(name)[0] == role]
            plain = [name for name in named if naming.moment_named(name)[1] in ("", "actual")]
            if role not in self.roles and len(plain or named) > 1 and role != "queued":
                raise FileError(f"{self.table.source}: the {role} may be any of {naming.listed(named)}; give --{role}")
            if role not in self.roles and (plain or named * (role != "queued")):
                self.roles[role] = (plain or named)[0]
        free = [name for name in free if name not in self.roles.values()]
        missing = [role for role in ("start", "end") if role not in self.roles]
        bare = [name for name in free if naming.moment_named(name) == (None, "")]
        if missing == ["start", "end"] and len(free) == 2 and not bare:
            first, second = self._times(free).values()
            self.roles["start"], self.roles["end"] = free if np.nansum(second - first) >= 0 else free[::-1]
        elif missing and len(bare or free) == 1 and (bare or len(missing) == 2):
            self.roles[missing[-1]] = (bare or free)[0]
        elif len(missing) == 2:
            raise FileError(f"{self.table.source}: of {naming.listed(free)}, name the times with --start and --end")

    def _long(self, stamps: list[str]) -> tuple[Frame, list[str], list[str]]:
        """Returns the rows of a table that has one for each activity, or for each change of its state."""
        table, roles = self.table, self.roles
        self._name_the_times(stamps)
        times = self._times([roles[role] for role in _TIMES if role in roles])
        rows = pd.DataFrame({role: times[roles[role]] for role in _TIMES if role in roles}).reindex(columns=_TIMES)
        moments = rows.start.fillna(rows.end).to_numpy()
        naming.roles_by_content(table, roles, self._free("text", "number"), moments)
        for role in ("case", "activity"):
            if role not in roles:
                others = naming.listed(self._free("text", "number")) or "no other"
                raise FileError(f"{table.source}: no column shows itself to be the {role} ({others}); give --{role}")
        if "resource" not in roles and not self.has_no_resource:
            naming.resource_by_content(table, roles, self._free("text"), rows.start.to_numpy(), rows.end.to_numpy())
        rows["case"] = self._codes("case")[0]
        rows["activity"], activities = self._codes("activity")
        rows["resource"], resources = self._codes("resource")
        if self.is_records:
            resources = self._add_outcomes(rows, resources)
        elif "lifecycle" in roles and not ("start" in roles and "end" in roles):
            rows = paired(rows.assign(end=moments), table.frame[roles["lifecycle"]], table.source)
        return rows, activities, resources

    def _add_outcomes(self, rows: Frame, resources: list[str]) -> list[str]:
        """Adds what only Sojourn's records have. Returns the resources, with a pool's members in its place."""
        frame = self.table.frame
        outcomes = frame.outcome.to_numpy(object)
        rows["gave_up"] = np.isin(outcomes, ["gave_up", "dropped", "cancelled"]) & rows.start.isna()
        rows["is_open"] = outcomes == "open"
        if "wait" in frame and rows.gave_up.any():
            waits = numbers_of(frame.wait, self.options)
            # Dated records do not name the model's unit, but those who were served show it.
            unit = ((rows.start - rows.queued)[waits > 0] / waits[waits > 0]).median()
            unit = seconds_in_unit(self.unit) if np.isnan(unit) else unit
            rows["end"] = rows.end.mask(rows.gave_up & rows.end.isna(), rows.queued + waits * unit)
        if "replication" in frame:
            rows["replication"] = labels_of(frame.replication)[0]
        units, names = labels_of(frame.unit)
        is_member = np.array([*(not name.isdigit() for name in names), False])[units] & ("resource" in self.roles)
        own = np.array([*resources, ""], object)[rows.resource]
        rows["resource"], resources = labels_of(np.where(is_member, np.array([*names, ""], object)[units], own))
        return resources


def _names_a_time(heading: str) -> bool:
    role, thing = naming.moment_named(heading)
    return (
        role is not None
        or thing in ("", "arrival", "arrived", "departure", "departed", "discharged")
        or "seen" in thing.split()
    )
