"""The values by which an index files a member."""

from __future__ import annotations

from typing import Final

from mypy_extensions import i64

from sojourn.errors import Fault
from sojourn.kernel.block import Expression
from sojourn.kernel.entity import Entity
from sojourn.kernel.simulation import Simulation
from sojourn.kernel.values import Array, Record

# A larger array or object is not spelled out.
_LONGEST: Final = 64


def value_or_none(expression: Expression, sim: Simulation, entity: Entity) -> object:
    """Returns an expression's value, or None if it fails. The test itself then meets the fault, if it gets so far."""
    number = expression.constant
    if number == number:
        return number
    try:
        return expression.value(sim, entity)
    except Fault:
        return None


def _spelled(value: object, depth: i64) -> str:
    """A text that is the same for equal values."""
    if isinstance(value, float):
        return str(value + 0.0)
    if isinstance(value, Array) and depth < 2:
        return ",".join([_spelled(value.at(at), depth + 1) for at in range(min(value.length, 8))])
    if isinstance(value, Record) and depth < 2 and value.length <= 8:
        return ",".join(sorted([key + _spelled(one, depth + 1) for key, one in value.fields.items()]))
    return value if isinstance(value, str) else ""


def key_of_values(expressions: list[Expression], sim: Simulation, entity: Entity) -> object:
    """Returns what equal values of some expressions have in common, and few others; None if one of them fails."""
    key = ""
    for expression in expressions:
        value = value_or_none(expression, sim, entity)
        if value is None or (len(expressions) == 1 and isinstance(value, (float, str))):
            return value
        key += _spelled(value, 0) + ";"
    return key


def name_of_values(expressions: list[Expression], sim: Simulation, entity: Entity) -> object:
    """Returns what only the same values of some expressions have in common; None if one fails or is too large."""
    name = ""
    for expression in expressions:
        value = value_or_none(expression, sim, entity)
        if len(expressions) == 1 and isinstance(value, float):
            return value
        part = _in_full(value, 0)
        if part is None:
            return None
        name += part
    return name


def _in_full(value: object, depth: i64) -> str | None:
    if isinstance(value, float):
        return f"{value};"
    if isinstance(value, str):
        return f"{len(value)}:{value}"
    parts: list[object] = []
    if isinstance(value, Array) and depth < 2 and value.length <= _LONGEST:
        text = "["
        parts = value.elements()
    elif isinstance(value, Record) and depth < 2 and value.length <= _LONGEST:
        text = "{"
        for key, one in value.fields.items():
            parts += [value.spellings[key], one]
    else:
        return None
    for one in parts:
        part = _in_full(one, depth + 1)
        if part is None:
            return None
        text += part
    return text + "]"
