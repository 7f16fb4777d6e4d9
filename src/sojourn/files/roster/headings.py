"""What the headings of a roster mean."""

import re
import unicodedata

from sojourn.errors import Fault
from sojourn.files.weekdays import DAYS, day_ranges

_NAMES = (*DAYS, "Holiday")
_TIME = r"(?:\d{1,2}(?:[:.h]?\d\d)?(?::\d\d)?h?(?: ?[ap]\.?m?\.?(?![a-z]))?|noon|midnight)"
_AFTER_DAYS = re.compile(
    r",? (?:\d{1,2}(?:st|nd|rd|th)?(?:[./ ](?:\d\d?|[a-z]{3,9})\.?)?|staff|\(\D*\))$", re.IGNORECASE
)
HOURS = re.compile(rf"(?<![\w:.]){_TIME} ?(?:[-–—−]|to|until) ?{_TIME}(?![\w:])", re.IGNORECASE)
TOTAL = re.compile(r"(?:.* )?(?:sub)?(?:totals?|sum)(?: .*)?", re.IGNORECASE)
_PAY, _AN_HOUR = "(?:cost|rate|wage|pay)s?", "(?:per |an |p )?(?:h|hr|hour)"
# A currency's sign is read as the word "money".
_MONEY = "(?:money|gbp|usd|eur|chf|aud|cad|nzd)"
_FOR_LONGER = re.compile(
    r"(?:/ ?|\b(?:per|an?) )(?:shift|day|week|wk|month|year|annum)\b"
    r"|^shift (?:cost|wage|pay)s?\b(?!.*\b(?:h|hr|hour)\b)",
    re.IGNORECASE,
)

# The first that fits a heading holds.
_ROLES = {
    "ignored": r"(?:.* )?(?:totals?|sum)(?: .*)?|notes?|comments?|remarks?|description|id",
    "break_start": r"(?:break|lunch) (?:start|starts|from|begin|begins)(?: time)?",
    "break_end": r"(?:break|lunch) (?:end|ends|to|until|finish)(?: time)?",
    "breaks": r"(?:meal |lunch |rest )?breaks?(?: times?| hours)?|lunch",
    "cost": rf"(?:hourly |staff |shift |{_MONEY} )?{_PAY}(?: rate)?(?: {_MONEY})?(?: {_AN_HOUR})?(?: {_MONEY})?"
    rf"|{_MONEY} {_AN_HOUR}|hourly",
    "start": r"(?:shift )?(?:start|starts|from|begin|begins|in)(?: time| at)?|time (?:in|from)",
    "end": r"(?:shift )?(?:end|ends|to|until|till|finish|finishes|out)(?: time| at)?|time (?:out|to)",
    "hours": r"(?:shift |working |work )?(?:hours|hrs|times?|period|length|duration)",
    "days": r"(?:week ?)?days?|days? of (?:the )?week",
    "resource": r"resource|role|job|grade|team|position|staff (?:group|type)",
    "name": r"(?:shift|name|label|index|column1)(?: name| type| code)?",
    "person": r"(?:employee|person|staff member)(?: name)?|staff name|who",
    "staff": r"(?:(?:no|number|num) (?:of )?)?(?:staff|staffing|people|persons|head ?count|count|crew|capacity|units)"
    r"(?: (?:count|level|needed|required|on duty|on shift))?|no|number|n|qty|quantity|required|needed|on duty",
}
_PATTERNS = {role: re.compile(pattern) for role, pattern in _ROLES.items()}
_LABELS = re.compile(r"\d+|\b\w\w?\b")
_PLURAL = re.compile(r"(?:(?:no|number|num) (?:of )?)?[a-z ]*[a-z]s(?: (?:needed|required|on duty|on shift))?")


def words_of(heading: str) -> str:
    """Return the words of a heading in lower case, without signs or what stands in brackets."""
    plain = unicodedata.normalize("NFKC", heading).casefold()
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"[(\[].*?[)\]]", "", plain)))


def role_of(heading: str) -> str:
    """Return what a column holds, such as "start" or "staff", or "" if its heading does not say."""
    words = words_of(re.sub("[$€£]", " money ", heading))
    return next((role for role, pattern in _PATTERNS.items() if pattern.fullmatch(words)), "")


def is_not_hourly(heading: str) -> bool:
    """Tell whether a column of costs seems to be for more than an hour, as "Cost (per shift)" is."""
    return bool(_FOR_LONGER.search(heading))


def may_name_staff(heading: str, resource: str) -> bool:
    """Tell whether a heading is a word for the people themselves, such as "Porters"."""
    words = words_of(heading)
    return names(heading, resource) or bool(_PLURAL.fullmatch(words))


def names(text: str, resource: str) -> bool:
    """Tell whether a text is the name of the resource, in the singular or the plural."""
    return words_of(text).removesuffix("s") == words_of(resource.rpartition(".")[2]).removesuffix("s")


def mentions(text: str, resource: str) -> bool:
    """Tell whether a text has the name of the resource among its words, as "Charge nurse" has that of the nurses."""
    return any(names(word, resource) for word in words_of(text).split())


def is_slip(text: str, role: str) -> bool:
    """Tell whether a text is a role with one letter added, left out or changed, or with two swapped.

    A number or a short word, as in "Ward B", tells roles apart.
    """
    if _LABELS.findall(words_of(role)) not in ([], _LABELS.findall(words_of(text))):
        return False
    typed, meant = words_of(text).replace(" ", ""), words_of(role).replace(" ", "").removesuffix("s")
    for one in (meant, meant + "s") if len(meant) > 3 else ():
        at = next((at for at, letter in enumerate(one) if typed[at : at + 1] != letter), len(one))
        rest, other = typed[at:], one[at:]
        if other[1:] in (rest, rest[1:]) or other in (rest[1:], rest[1::-1] + rest[2:]):
            return True
    return False


def is_division(heading: str) -> bool:
    """Tell whether a column may only divide one resource's people among themselves, as "Team" does."""
    return words_of(heading) in ("team", "grade")


def days_in_heading(heading: str) -> list[str]:
    """Return the days that a column is for. A date or a word for staff may follow them, as in "Mon 22/3"."""
    return days_of(_AFTER_DAYS.sub("", " ".join(heading.split())))


def days_of(text: str) -> list[str]:
    """Return the days and ranges of days that a text lists, as in ["Mon-Wed", "Sat"]; none if it is anything else."""
    try:
        ranges = day_ranges(text, holidays=True)
    except Fault:
        return []
    return ["-".join(_NAMES[day] for day in dict.fromkeys(ends)) for ends in ranges]
