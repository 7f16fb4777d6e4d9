"""Days of the week as people write them, such as "Mon-Fri", "Sat, Sun" or "weekends". Monday is 0."""

import re
from functools import lru_cache

from sojourn.errors import Fault, did_you_mean

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
DAYS = tuple(name[:3] for name in WEEKDAYS)
# A roster's eighth day: whichever its calendar closes.
HOLIDAY = 7
EXAMPLE = 'write hours as "Mon-Fri 08:00-16:30" or "7am-3pm"'

_LONGEST = 400
_HOLIDAYS = r"(?:(?:bank|public|national|statutory) )?hol(?:iday)?s?|[bp]h"
_GROUPS = {
    r"week ?days?|work(?:ing)? ?days": "mon-fri",
    r"weekends?": "sat-sun",
    r"daily|every ?day|24/7|all(?: days| week)?": "mon-sun",
}
_DASH = re.compile(r" ?(?:[-\u2010-\u2015\u2212]+|\.\.| (?:to|till|until|through|thru) ) ?")


def plain_ranges(text: str) -> str:
    """Returns a text in lower case, with a hyphen for each way to write "to", and groups of days as their ranges."""
    if len(text) > _LONGEST:
        raise Fault(f"hours may have at most {_LONGEST} characters", EXAMPLE)
    words = _DASH.sub("-", " ".join(text.casefold().split()))
    for group, days in _GROUPS.items():
        words = re.sub(rf"(?<![\w-])(?:{group})(?![\w-])", days, words)
    return words


def _day(word: str) -> int:
    stem = word.removesuffix("s") if len(word) > 3 else word
    for number, name in enumerate(WEEKDAYS):
        if len(stem) >= 2 and name.casefold().startswith(stem):
            return number
    raise Fault(f'"{word}" is not a day of the week', did_you_mean(word, DAYS, f"the days are {', '.join(DAYS)}"))


# A study reads the same tables for each scenario.
@lru_cache(maxsize=256)
def day_ranges(text: str, holidays: bool = False) -> tuple[tuple[int, int], ...]:
    """Returns the first and last day of each range in a text, in the order written. One day is a range too.

    With `holidays`, it may also name those, which are the day HOLIDAY.
    """
    plain = plain_ranges(text).replace(".", "")
    if holidays:
        plain = re.sub(rf"(?<![\w-])(?:{_HOLIDAYS})(?![\w-])", "holiday", plain)
    ranges = []
    for word in re.split(r"[\s,;/&+:]+", plain):
        if holidays and word == "holiday":
            ranges.append((HOLIDAY, HOLIDAY))
        elif word not in ("", "and"):
            first, dash, last = word.partition("-")
            ranges.append((_day(first), _day(last if dash else first)))
    return tuple(ranges)


def parse_days(text: str, holidays: bool = False) -> list[int]:
    """Returns the days that a text names, in order. "Fri-Mon" runs over the weekend."""
    days: set[int] = set()
    for first, last in day_ranges(text, holidays):
        days.update([first] if first == last else ((first + ahead) % 7 for ahead in range((last - first) % 7 + 1)))
    return sorted(days)
