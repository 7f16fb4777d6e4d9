"""How classes are named and ordered in results."""

from __future__ import annotations

import re
from typing import Final

from sojourn.kernel.outside import pure

# The class of an empty text, which is what a missing value in data becomes.
BLANK: Final = "(blank)"
# The class of the repairs that wait for a crew.
REPAIR: Final = "(repair)"

_LONG: Final = 200
_NUMBER: Final = re.compile(r"-?[0-9]+(\.[0-9]+)?(e[-+][0-9]+)?")
_DIGITS: Final = re.compile(r"[0-9]{1,20}")


def order_of(label: str) -> tuple[int, float, str, str]:
    """Sorts numbers by size, then texts by the alphabet with "ward 9" before "ward 10", and then the two above."""
    if _is_number(label):
        return 0, float(label), "", label
    return 2 if label in (BLANK, REPAIR) else 1, 0.0, _padded(label), label


@pure
def _is_number(label: str) -> bool:
    return _NUMBER.fullmatch(label) is not None


@pure
def _padded(label: str) -> str:
    return _DIGITS.sub(lambda digits: digits[0].zfill(20), label.casefold())


def path_text(path: tuple[str, ...]) -> str:
    """Returns what a report calls a nested class."""
    return " / ".join(path)


def in_reading_order(paths: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """Sorts classes so that each is followed by those within it. Where a report would cut them, outer ones go first."""
    ordered = sorted(paths, key=lambda path: [order_of(label) for label in path])
    return ordered if len(paths) < _LONG else sorted(ordered, key=len)
