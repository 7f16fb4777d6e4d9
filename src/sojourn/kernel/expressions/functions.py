"""Built-in functions on whole values, and the nodes that call functions."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from typing import Any, Final, final

from mypy_extensions import i64

from sojourn.errors import Fault
from sojourn.kernel import limits
from sojourn.kernel.block import Expression
from sojourn.kernel.conversion import equal, from_python, to_python, to_text
from sojourn.kernel.decimals import add
from sojourn.kernel.entity import Entity
from sojourn.kernel.expressions.arithmetic import rounded
from sojourn.kernel.expressions.edits import as_items, bulk, is_unset, merged
from sojourn.kernel.outside import pure
from sojourn.kernel.simulation import Simulation
from sojourn.kernel.values import (
    Array,
    Record,
    array_of,
    as_name,
    as_number,
    as_numbers,
    as_record,
    as_text,
    check_length,
    finite,
    fold,
    share,
    whole,
    wrong_type,
)

_NUMBER: Final = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?")


class Apply(Expression):
    """Calls a built-in function on whole values, and charges the run for their size."""

    def __init__(self, function: Callable[..., object], operands: list[Expression]) -> None:
        super().__init__()
        self.function = function
        self.operands = operands
        self.linear = function is not push and function is not slice_of

    def value(self, sim: Simulation, entity: Entity) -> object:
        values = [operand.value(sim, entity) for operand in self.operands]
        result = self.call(values)
        if self.linear:
            # Looking up a key takes no longer in a large object.
            sim.charge((0 if isinstance(values[0], Record) else bulk(values[0])) + bulk(result))
        return result

    def call(self, values: list[object]) -> object:
        """Calls the function."""
        return self.function(*values)


@final
class ApplyToList(Apply):
    """Calls a built-in function that takes any number of values, as one list."""

    def call(self, values: list[object]) -> object:
        return self.function(values)


@final
class External(Expression):
    """A function that the Python caller handed to the model. It takes and gives plain Python values."""

    def __init__(self, name: str, function: Callable[..., Any], operands: list[Expression]) -> None:
        super().__init__()
        self.name = name
        self.function = function
        self.operands = operands

    def value(self, sim: Simulation, entity: Entity) -> object:
        values = [to_python(operand.value(sim, entity)) for operand in self.operands]
        sim.charge(20)
        try:
            result = self.function(*values)
        except Exception as error:
            raise Fault(f"the Python function {self.name} raised {type(error).__name__}: {error}") from error
        return from_python(result)


def _joined(texts: list[str], separator: str) -> str:
    if sum([len(text) + len(separator) for text in texts]) > limits.TEXT_LENGTH:
        raise Fault(f"a text may have at most {limits.TEXT_LENGTH:,} characters")
    return separator.join(texts)


def concat(values: list[object]) -> object:
    """Joins arrays into one or, if the first value is no array, anything as text."""
    used = [value for value in values if not is_unset(value)]
    if not used or not isinstance(used[0], Array):
        return _joined([to_text(value) for value in values], "")
    check_length(sum([as_items(value).length for value in values]))
    return array_of([item for value in values for item in as_items(value).elements()])


def merge(values: list[object]) -> object:
    """Returns an object with the keys of all the values. The later one wins."""
    result = share(values[0])
    for value in values[1:]:
        result = merged(result, value)
    return result


def push(array: object, item: object) -> object:
    """Returns the array with one more item."""
    return as_items(share(array)).pushed(item)


def keys(record: object) -> object:
    """Returns an object's keys, as an array."""
    return array_of([] if is_unset(record) else list(as_record(record).names()))


def has(collection: object, wanted: object) -> object:
    """Returns 1 if an object has the key, an array the item, or a text the text; otherwise 0."""
    if isinstance(collection, Record):
        return float(collection.find(fold(as_name(wanted))) is not None)
    if isinstance(collection, str):
        return float(as_text(wanted) in collection)
    return float(any(equal(item, wanted) for item in as_items(collection).elements()))


def slice_of(whole_value: object, start: object, stop: object = None) -> object:
    """Returns a part of an array or a text, by Python's rules for a slice."""
    length = len(whole_value) if isinstance(whole_value, str) else as_items(whole_value).length
    first = whole(as_number(start), "a slice's start", -9e15)
    last = length if stop is None else whole(as_number(stop), "a slice's end", -9e15)
    if isinstance(whole_value, str):
        return whole_value[first:last]
    first = _place_in(length, first)
    return as_items(share(whole_value)).part(first, max(first, _place_in(length, last)))


def _place_in(length: i64, index: i64) -> i64:
    return max(0, index + length) if index < 0 else min(index, length)


def _sort_key(item: object, key: object) -> Any:
    if key is not None:
        if isinstance(item, Array):
            return item.at(item.offset_of(as_number(key)))
        return as_record(item).get(fold(as_name(key)), as_name(key))
    return item


def sort(array: object, key: object = None) -> object:
    """Returns the items in rising order; objects or arrays by one key or index."""
    items = as_items(array).elements()
    ranks = [_sort_key(item, key) for item in items]
    by_text = len(ranks) > 0 and isinstance(ranks[0], str)
    for rank in ranks:
        if not (isinstance(rank, str) if by_text else isinstance(rank, float)):
            raise wrong_type("text" if by_text else "a number", rank)
    return array_of([items[at] for at in sorted(range(len(items)), key=lambda at: ranks[at])])


def total(array: object) -> object:
    """Returns the sum of an array's numbers, with no error from rounding along the way."""
    try:
        return math.fsum(as_numbers(as_items(array)))
    except OverflowError:
        return finite(math.inf)


def mean(array: object) -> object:
    """Returns the mean of an array's numbers."""
    count = as_items(array).length
    if count == 0:
        raise Fault("an empty array has no mean", "test its LENGTH first")
    return as_number(total(array)) / float(count)


def column(rows: object, key: object) -> object:
    """Returns one key or index of each row, as an array."""
    return array_of([_sort_key(row, key) for row in as_items(rows).elements()])


def numbers_from(first: object, last: object, step: object = 1.0) -> object:
    """Returns the numbers from the first to the last, both included."""
    start = as_number(first)
    stride = as_number(step)
    if stride == 0.0:
        raise Fault("RANGE cannot step by 0")
    steps = (as_number(last) - start) / stride + 1e-9
    count = 0 if steps < 0.0 else i64(min(steps, 1e15)) + 1
    check_length(count)
    return array_of([finite(add(start, float(at) * stride)) for at in range(count)])


def join(array: object, separator: object = ", ") -> object:
    """Returns the items as one text."""
    return _joined([to_text(item) for item in as_items(array).elements()], as_text(separator))


def split(text: object, separator: object = None) -> object:
    """Returns the parts of a text between spaces or separators. An empty separator gives its characters."""
    if separator == "":
        return array_of(list(as_text(text)))
    return array_of(list(as_text(text).split(None if separator is None else as_text(separator))))


def to_number(value: object) -> object:
    """Returns the number that a text spells."""
    if isinstance(value, float):
        return value
    number = _spelt(as_text(value))
    if number is None:
        raise wrong_type("a number, written with a decimal point and no separators,", value)
    return finite(number)


@pure
def _spelt(text: str) -> float | None:
    return float(text.strip()) if _NUMBER.fullmatch(text.strip()) else None


def text(value: object, decimals: object = None) -> object:
    """Returns any value as text, or a number with so many decimals."""
    if decimals is None:
        return to_text(value)
    digits = min(whole(as_number(decimals), "the number of decimals"), 30)
    return format(rounded(as_number(value), float(digits)), f".{digits}f")
