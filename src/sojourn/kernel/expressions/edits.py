"""The methods of ASSIGN and SAVEVALUE, applied at the end of a path."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64

from sojourn.errors import Fault
from sojourn.kernel.conversion import equal
from sojourn.kernel.values import (
    Array,
    Container,
    Record,
    array_of,
    as_array,
    as_name,
    as_number,
    as_record,
    finite,
    fold,
    share,
    wrong_type,
)

METHODS: Final = ("", "inc", "dec", "push", "pop", "shift", "merge", "remove")
_SET: Final = 0
_INC: Final = 1
_DEC: Final = 2
_PUSH: Final = 3
_POP: Final = 4
_SHIFT: Final = 5
_MERGE: Final = 6


def is_unset(value: object) -> bool:
    """Tells whether a value is the 0 that variables start at, which serves as an empty array or object."""
    return isinstance(value, float) and value == 0.0


def as_items(value: object) -> Array:
    """Returns a value as an array, in which an unset one is empty."""
    return array_of([]) if is_unset(value) else as_array(value)


def bulk(value: object) -> i64:
    """Returns about how many steps it is worth to go through a value's top level."""
    if isinstance(value, Array):
        return value.length
    if isinstance(value, Record):
        return value.length
    return len(value) >> 4 if isinstance(value, str) else 0


def _copied(before: object, after: object) -> i64:
    """How many items were copied to make one value from the other."""
    return bulk(after) if after is not before and isinstance(after, Container) and not after.shared else 0


def merged(current: object, addition: object) -> object:
    """Returns `current` with the keys or the items of `addition`. It is changed in place, unless it is shared."""
    if is_unset(addition):
        return current
    if is_unset(current):
        return share(addition if isinstance(addition, Array) else as_record(addition))
    if isinstance(current, Array):
        for item in as_array(addition).elements():
            current = current.pushed(item)
        return current
    record = as_record(current)
    other = as_record(addition)
    for key, value in other.fields.items():
        record = record.with_value(other.spellings[key], share(value))
    return record


def _without_key(current: object, key: object) -> object:
    if isinstance(current, Array):
        return current.without_item(current.offset_of(as_number(key)))
    record = as_record(current).own()
    folded = fold(as_name(key))
    if folded in record.fields:
        del record.fields[folded]
        del record.spellings[folded]
    return record


def _without(current: object, unwanted: object) -> object:
    if is_unset(current):
        return current
    if not isinstance(current, Array):
        return _without_key(current, unwanted)
    for at in range(current.length):
        if equal(current.at(at), unwanted):
            return _without_key(current, float(at))
    return current


@final
class Edit:
    """One of the `METHODS`, as a block applies it to a value or to a part of one."""

    def __init__(self, method: str) -> None:
        self.method: i64 = METHODS.index(method)
        # What the last pop or shift took.
        self.taken: object = 0.0
        # The items that have been copied or searched, for the caller to charge.
        self.work: i64 = 0

    def along(self, current: object, keys: list[object], depth: i64, operand: object) -> object:
        """Returns `current`, edited at the path `keys[depth:]`. Containers on the path are copied if they are
        shared.
        """
        edited = self._apply(current, operand) if depth == len(keys) else self._within(current, keys, depth, operand)
        if edited is not current and edited is not operand:
            self.work += _copied(current, edited)
        return edited

    def part_changed(self, before: object, keys: list[object], operand: object) -> list[object]:
        """Returns the path of a part outside which an edit has left an array or object as it was."""
        if self.method <= _MERGE:
            return keys
        if isinstance(before, Record) and len(keys) == 0 and isinstance(operand, (float, str)):
            return [operand]
        # Taking an item out of an array moves those after it.
        return keys[:-1] if operand is None and not (isinstance(before, Record) and len(keys) == 1) else keys

    def _within(self, current: object, keys: list[object], depth: i64, operand: object) -> object:
        key = keys[depth]
        if operand is None and self.method > _MERGE and depth == len(keys) - 1:
            return _without_key(current, key)
        if isinstance(current, Array):
            at = current.offset_of(as_number(key))
            item = share(current.at(at)) if current.shared else current.at(at)
            return current.with_item(at, self.along(item, keys, depth + 1, operand))
        if is_unset(current) and isinstance(key, str):
            current = Record({}, {})
        if not isinstance(current, Record):
            raise wrong_type("an array or object", current)
        name = as_name(key)
        item = current.find(fold(name))
        if current.shared:
            share(item)
        return current.with_value(name, self.along(0.0 if item is None else item, keys, depth + 1, operand))

    def _apply(self, current: object, operand: object) -> object:
        method = self.method
        if method == _SET:
            return operand
        if method == _INC:
            return finite(as_number(current) + as_number(operand))
        if method == _DEC:
            return finite(as_number(current) - as_number(operand))
        if method == _PUSH:
            return as_items(current).pushed(operand)
        if method in (_POP, _SHIFT):
            array = as_items(current)
            if array.length == 0:
                raise Fault(f"there is nothing to {METHODS[method]}: the array is empty", "test its LENGTH first")
            self.taken = share(array.at(0 if method == _SHIFT else array.length - 1))
            return array.without_end(method == _SHIFT)
        if method == _MERGE:
            self.work += bulk(operand)
            return merged(current, operand)
        self.work += 0 if isinstance(current, Record) else bulk(current)
        return _without(current, operand)
