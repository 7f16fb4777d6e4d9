"""Between the times of the world and a model's clock: units, times of day and dates."""

from __future__ import annotations

import re
from datetime import UTC, datetime

from sojourn.engine.values import Record, fold
from sojourn.errors import Fault, did_you_mean

DAY = 86_400.0
_SECONDS = {
    **dict.fromkeys(("ms", "millisecond"), 0.001),
    **dict.fromkeys(("s", "sec", "second"), 1.0),
    **dict.fromkeys(("min", "minute"), 60.0),
    **dict.fromkeys(("h", "hr", "hour"), 3600.0),
    **dict.fromkeys(("d", "day"), DAY),
    "week": 7 * DAY,
}
_UNITS = ["milliseconds", "seconds", "minutes", "hours", "days", "weeks"]
_MONDAY = datetime(2001, 1, 1, tzinfo=UTC)
_CLOCK = re.compile(r"(\d+):(\d\d)(?::(\d\d(?:\.\d+)?))?")
_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T].*)?")


def seconds_per_unit(unit: str | None, purpose: str) -> float:
    """`purpose` ends the message for a unit that is missing or unknown: "so it cannot ..."."""
    if unit is None:
        hint = f"add RUN {{UNIT:seconds}}; the units are {', '.join(_UNITS)}"
        raise Fault(f"the model does not say what its unit of time is, so it cannot {purpose}", hint)
    name = unit.strip().lower()
    seconds = _SECONDS.get(name) or _SECONDS.get(name.removesuffix("s"))
    if seconds is None:
        hint = did_you_mean(name, _UNITS, f"the units are {', '.join(_UNITS)}")
        raise Fault(f"{unit} is not a known unit of time, so it cannot {purpose}", hint)
    return seconds


def is_dated(text: str) -> bool:
    return _DATE.fullmatch(text) is not None


def seconds_of(text: str, *, local: bool = False) -> float | None:
    """Of a duration or a time of day; for a date, since a Monday's midnight. `local` ignores a time zone."""
    if clock := _CLOCK.fullmatch(text):
        return int(clock[1]) * 3600 + int(clock[2]) * 60 + float(clock[3] or 0)
    try:
        moment = datetime.fromisoformat(text) if is_dated(text) else None
    except ValueError:
        return None
    if moment is None:
        return None
    return (moment.replace(tzinfo=UTC if local else moment.tzinfo or UTC) - _MONDAY).total_seconds()


def on_the_clock(rows: list[Record], column: str, unit: str | None) -> list[Record]:
    """The rows, with a column of dates or times of day turned into times since the midnight before the earliest."""
    key = fold(column)
    first = rows[0].fields.get(key) if rows else None
    if not isinstance(first, str) or seconds_of(first) is None:
        return rows
    length = seconds_per_unit(unit, f"read the times in {column}")
    texts = [str(row.get(key, column)) for row in rows]
    moments = []
    for number, text in enumerate(texts, 1):
        moment = seconds_of(text)
        if moment is None or is_dated(text) != is_dated(first):
            raise Fault(f'{column} in row {number} must be a time like "{first}", not "{text[:40]}"')
        moments.append(moment)
    earliest, text = min(zip(moments, texts, strict=True))
    midnight = earliest - (seconds_of(text, local=True) or 0) % DAY if is_dated(first) else 0
    return [
        Record(row.fields | {key: (moment - midnight) / length}, row.spellings)
        for row, moment in zip(rows, moments, strict=True)
    ]
