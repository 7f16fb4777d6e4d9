"""Classic GPSS's values: numbers, and texts that turn into numbers where one is needed."""

from __future__ import annotations

import math
import re
from typing import Final

from mypy_extensions import i64

from sojourn.errors import Fault
from sojourn.frontends.gpssplus.lexemes import NUMBER
from sojourn.kernel.outside import pure
from sojourn.kernel.values import finite, number_text

_LEADING_NUMBER: Final = re.compile(rf"\s*[-+]?{NUMBER}")


def numeric(value: object) -> float:
    """Returns a value as a number. A text is worth the number that it starts with, or 0. None is UNSPECIFIED."""
    if isinstance(value, float):
        return value
    if not isinstance(value, str):
        raise Fault("this value is UNSPECIFIED")
    return finite(_leading_number(value))


@pure
def _leading_number(text: str) -> float:
    found = _LEADING_NUMBER.match(text)
    return 0.0 if found is None else float(found.group())


def textual(value: object) -> str:
    """Returns a value as a text."""
    return value if isinstance(value, str) else number_text(numeric(value))


def truncated(number: float) -> float:
    """Returns a number without its fraction."""
    return number + 0.0 if number == 0.0 or math.fabs(number) >= 4.5e15 else float(i64(number))


def counted(number: float, what: str, least: i64) -> i64:
    """Returns a count or an entity's number, truncated. If it is below `least`, the error calls it `what`."""
    if not float(least) <= number <= 9e15:
        raise Fault(f"{what} must be {least} or more, not {number_text(number)}")
    return i64(number)


def share(part: float, whole: float) -> float:
    """Divides two numbers. A mean of nothing is 0 in classic GPSS, where the kernel's `ratio` has no value."""
    return part / whole if whole > 0.0 else 0.0
