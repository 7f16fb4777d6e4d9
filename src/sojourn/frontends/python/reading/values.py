"""Python values as an index keeps them. One that it cannot keep raises Fault, and is then always tested."""

from __future__ import annotations

import dataclasses
from enum import Enum
from functools import cache
from numbers import Real
from typing import Any

from sojourn.errors import Fault
from sojourn.frontends.python.driver.handles import Handle

_PLAIN = (int, float, str, bool, bytes, type(None))


def is_frozen(value: Any) -> bool:
    """Returns whether nothing that can be read from a value ever changes."""
    if type(value) in _PLAIN:
        return True
    kind: Any = type(value)
    return _is_frozen_class(kind) and all(is_frozen(part) for part in _parts(value))


@cache
def _is_frozen_class(kind: Any) -> bool:
    if issubclass(kind, Real | Enum):
        return True
    is_record = hasattr(kind, "__dataclass_params__") and kind.__dataclass_params__.frozen
    if not (is_record or (issubclass(kind, tuple | frozenset) and kind.__dictoffset__ == 0)):
        return False
    # A property may read anything.
    return not any(isinstance(one, property) for base in kind.__mro__ for one in vars(base).values())


def _parts(value: Any) -> list[Any]:
    if isinstance(value, tuple | frozenset | list):
        return list(value)
    if isinstance(value, dict):
        return list(value.items())
    return (
        [getattr(value, field.name) for field in dataclasses.fields(value)] if dataclasses.is_dataclass(value) else []
    )


def as_truth(value: object) -> float:
    """Returns 1 or 0."""
    return float(bool(value))


def as_number(value: Any) -> float:
    """Returns the float that is equal to a value."""
    if type(value) in (int, float) or isinstance(value, Real):
        number = float(value)
        if number == value and number - number == 0.0:
            return number
    raise Fault("it is no number")


def as_key(value: Any) -> object:
    """Returns a number or a text that equal values have in common."""
    equals: Any = type(value).__eq__
    if equals is str.__eq__:
        return "".join(value)
    if equals is tuple.__eq__:
        return str([str(as_key(part)) for part in value])
    if equals is object.__eq__ or value is None:
        return str(id(value))
    return float(value.id) if isinstance(value, Handle) else as_number(value) + 0.0


def as_name(value: Any) -> str:
    """Returns a text that only the same values have in common."""
    if isinstance(value, Handle):
        return f"process {value.id}"
    if type(value) in _PLAIN or isinstance(value, Real):
        return repr(value)
    if isinstance(value, Enum):
        return str(id(value))
    if not (isinstance(value, list | dict) or is_frozen(value)):
        raise Fault("it may change")
    return f"{id(type(value))}({','.join(as_name(part) for part in _parts(value))})"
