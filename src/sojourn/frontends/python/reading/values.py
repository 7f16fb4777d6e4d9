"""Python values as an index keeps them. One that it cannot keep raises Fault, and is then always tested."""

from __future__ import annotations

import dataclasses
from enum import Enum
from functools import cache
from numbers import Real
from types import FunctionType
from typing import Any

from sojourn.errors import Fault
from sojourn.frontends.python.driver.handles import Handle

_PLAIN = (int, float, str, bool, bytes, type(None))
# The methods that a form may call, which are taken to change nothing.
METHODS = ("count", "endswith", "get", "level", "lower", "startswith", "upper")
# The special methods that dataclasses, named tuples and enums are given.
_INERT = {
    f"__{name}__"
    for names in (
        ("new", "init", "post_init", "repr", "str", "format", "setattr", "delattr", "replace", "annotate_func"),
        ("eq", "lt", "le", "gt", "ge", "hash", "getnewargs", "getstate", "setstate", "reduce_ex"),
    )
    for name in names
}


def is_frozen(value: Any) -> bool:
    """Returns whether nothing that can be read from a value ever changes."""
    if type(value) in _PLAIN:
        return True
    kind: Any = type(value)
    return _is_frozen_class(kind) and all(is_frozen(part) for part in _parts(value))


@cache
def _is_frozen_class(kind: Any) -> bool:
    if issubclass(kind, Enum):
        if any(name[0] != "_" for member in kind for name in vars(member)):
            return False
        fields = list(kind.__members__)
    elif dataclasses.is_dataclass(kind) and kind.__dataclass_params__.frozen:  # type: ignore[union-attr]
        fields = [field.name for field in dataclasses.fields(kind)]
    elif issubclass(kind, tuple | frozenset) and kind.__dictoffset__ == 0:
        fields = list(getattr(kind, "_fields", ()))
    else:
        return issubclass(kind, Real) and kind.__module__ in ("numpy", "fractions")
    bases = [base for base in kind.__mro__ if base.__module__ not in ("builtins", "enum", "typing")]
    return all(name in fields or _is_inert(name, one) for base in bases for name, one in vars(base).items())


def _is_inert(name: str, member: object) -> bool:
    """Whether no form reaches a member of a class. A property may read anything, and a variable may be assigned."""
    if name.startswith("__"):
        return name in _INERT or not isinstance(member, FunctionType)
    if isinstance(member, FunctionType | classmethod | staticmethod):
        return name not in METHODS
    return name in ("_fields", "_field_defaults", "_abc_impl") or (name[0] == name[-1] == "_")


def _parts(value: Any) -> list[Any]:
    if isinstance(value, tuple | frozenset | list):
        return list(value)
    if isinstance(value, Enum):
        return [value.value]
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
    # Other kinds, such as NumPy's float32, compare and round in ways of their own.
    if isinstance(value, int | float) or type(value).__name__ == "int64":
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
    if not (isinstance(value, list | dict) or is_frozen(value)):
        raise Fault("it may change")
    if not isinstance(value, list | dict) and type(value) not in (tuple, frozenset):
        # Two records with equal fields may yet be told apart.
        return f"@{id(value)}"
    return f"{id(type(value))}({','.join(as_name(part) for part in _parts(value))})"
