"""Dates and times in one spelling: 2024-03-01, 08:30, 08:30:15 and 2024-03-01 08:30."""

import re
from collections.abc import Iterable
from datetime import date
from functools import lru_cache

from sojourn.files.grid import CellError

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:size]: number for number, name in enumerate(_MONTH_NAMES.split(), 1) for size in (3, 4, 9)}
_MONTH = f"(?P<month>{'|'.join(_MONTHS)})"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_DATES = [
    re.compile(pattern, re.IGNORECASE | re.ASCII)
    for pattern in (
        r"(?P<year>\d{4})([-/.])(?P<month>\d\d?)\2(?P<day>\d\d?)",
        r"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?(?P<year>\d{4})",
        r"(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>\d\d)",
        rf"(?P<first>\d\d?)([-/])(?P<second>\d\d?)\2{_YEAR}",
        rf"(?P<day>\d\d?)\.?[- ]{_MONTH}\.?[- ]{_YEAR}",
        rf"{_MONTH}\.? (?P<day>\d\d?),? (?P<year>\d{{4}})",
    )
]
_TIME = re.compile(
    r"(?:^|(?<=\d)(?:T|,? +))(\d{1,4}):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))?(?:\s?([AaPp])\.?[Mm]\.?)?"
    r"(Z|(?<=:\d\d:\d\d)[-+]\d\d:\d\d|(?<=\d{3})[-+]\d\d:\d\d)?$"
)
_LAST_TWO_DIGIT_YEAR = 68


def is_date_or_time(text: str) -> bool:
    """Tell whether the text has the form of a date, a time or both."""
    return _split(text) is not None


def clock_text(seconds: float) -> str:
    """Spell a time of day or a duration, to the millisecond, with seconds only where it has some."""
    minutes, milliseconds = divmod(round(abs(seconds) * 1000), 60_000)
    text = f"{'-' if seconds < 0 else ''}{minutes // 60:02}:{minutes % 60:02}"
    return f"{text}:{milliseconds / 1000:06.3f}".rstrip("0").rstrip(".") if milliseconds else text


def standard_dates(texts: Iterable[str]) -> dict[str, str]:
    """Return the standard spelling of each date or time among the distinct texts of a column."""
    found = {text: parts for text in texts if (parts := _split(text))}
    # One example of each day, for messages.
    days = {day: text for text, (day, _) in reversed(found.items()) if day}
    fields = {day: _fields(day) or {} for day in reversed(days)}
    order = _order({days[day]: parts for day, parts in fields.items() if "first" in parts})
    standard = {day: _iso(parts, order) for day, parts in fields.items()}
    if invalid := [day for day, iso in standard.items() if not iso]:
        if len(invalid) == len(standard):
            return {}  # Codes such as 45-67-89.
        raise CellError(days[invalid[0]], "is not a date like the others; write it as year-month-day")
    # A workbook cannot tell midnight from no time at all, so the column decides.
    timed = any(day and time not in ("", "00:00") for day, time in found.values())
    return {
        text: (f"{standard[day]} {time or '00:00'}" if timed else standard[day]) if day else time
        for text, (day, time) in found.items()
    }


def _split(text: str) -> tuple[str, str] | None:
    """Return the date as written and the time as it should be; either may be empty."""
    clock = _TIME.search(text) if ":" in text else None
    if clock is None:
        return (text, "") if text[-1:].isdigit() and _fields(text) else None
    day = text[: clock.start()]
    if day and not _fields(day):
        return None
    hours, minutes, seconds, half, zone = clock.groups("")
    hour = int(hours) % 12 + (12 if half in "Pp" else 0) if half else int(hours)
    return day, clock_text(hour * 3600 + int(minutes) * 60 + float(seconds.replace(",", ".") or 0)) + zone


@lru_cache(maxsize=1024)
def _fields(day: str) -> dict[str, str] | None:
    return next((match.groupdict() for pattern in _DATES if (match := pattern.fullmatch(day))), None)


def _order(dates: dict[str, dict[str, str]]) -> tuple[str, str]:
    """Return which fields of dates such as 01/02/2024 are the month and the day."""
    for parts in dates.values():
        if int(parts["first"]) > 12:
            return "second", "first"
        if int(parts["second"]) > 12:
            return "first", "second"
    for text, parts in dates.items():
        if int(parts["first"]) != int(parts["second"]):
            raise CellError(text, "may have the day or the month first; write dates as year-month-day (2024-03-01)")
    return "first", "second"


def _iso(parts: dict[str, str], order: tuple[str, str]) -> str:
    month, day = (parts[name] for name in (order if "first" in parts else ("month", "day")))
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year += 2000 if year <= _LAST_TWO_DIGIT_YEAR else 1900
    try:
        return date(year, _MONTHS.get(month.lower()) or int(month), int(day)).isoformat()
    except ValueError:
        return ""
