"""The built-in functions."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from sojourn.errors import Diagnostic, Fault, did_you_mean
from sojourn.files.errors import FileError
from sojourn.files.options import Options
from sojourn.files.remarks import noting_remarks
from sojourn.frontends.gpssplus.catalogue import declare_function
from sojourn.frontends.gpssplus.scope import Scope
from sojourn.frontends.gpssplus.syntax import Call
from sojourn.kernel.block import Expression
from sojourn.kernel.conversion import from_python
from sojourn.kernel.expressions import access, functions, operations, structures
from sojourn.kernel.expressions.basic import Constant
from sojourn.kernel.limits import UNLIMITED
from sojourn.kernel.values import Array, as_number, as_record, as_text, common, whole


def _pure(signature: str, topic: str, help: str, make: Callable[..., Expression]) -> None:
    """Declares a function whose value depends on its operands alone, and so is a constant if they are."""

    def build(scope: Scope, node: Call) -> Expression:
        operands = scope.expressions(node.arguments)
        return scope.folded(make(*operands), operands)

    declare_function(signature, topic, help, build)


for _operation in operations.FUNCTIONS.values():
    _pure(_operation.signature, "maths", _operation.help, _operation.node)
_pure("PI()", "maths", "3.14159...; it needs no brackets", lambda: Constant(math.pi))
_pure("UNLIMITED()", "values", "the capacity that has no limit; it needs no brackets", lambda: Constant(UNLIMITED))
_pure("LENGTH(value)", "values", "how many items, keys or characters it has", structures.Length)


def _applied(function: Callable[..., object], *operands: Expression) -> Expression:
    takes_any_number = function in (functions.concat, functions.merge)
    return (functions.ApplyToList if takes_any_number else functions.Apply)(function, list(operands))


_VALUE_FUNCTIONS: dict[str, tuple[Callable[..., object], str]] = {
    "CONCAT(values...)": (functions.concat, "arrays joined into one, or anything else joined as text"),
    "MERGE(objects...)": (functions.merge, "an object with the keys of all; the later value wins"),
    "PUSH(array, item)": (functions.push, "the array with one more item"),
    "KEYS(object)": (functions.keys, "its keys, as an array"),
    "HAS(collection, wanted)": (functions.has, "1 if an object has the key, an array the item, or a text the text"),
    "SLICE(value, start, end?)": (
        functions.slice_of,
        "an array or text from start up to, but without, end; negative counts from the end",
    ),
    "SORT(array, key?)": (functions.sort, "the items in rising order; objects or arrays by one key or index"),
    "COLUMN(rows, key)": (functions.column, "one key or index of each item, as an array"),
    "SUM(array)": (functions.total, "the sum of its numbers"),
    "MEAN(array)": (functions.mean, "the mean of its numbers"),
    "RANGE(first, last, step?)": (functions.numbers_from, "the numbers from first to last, both included"),
    "JOIN(array, separator?)": (
        functions.join,
        "the items as one text, with a comma and a space or the separator between",
    ),
    "SPLIT(text, separator?)": (functions.split, "the parts of a text between spaces, or between separators"),
    "NUMBER(text)": (functions.to_number, "the number that a text spells"),
    "TEXT(value, decimals?)": (functions.text, "any value as text; a number with so many decimals"),
}
for _signature, (_function, _help) in _VALUE_FUNCTIONS.items():
    _pure(_signature, "values", _help, partial(_applied, _function))


def _about_entity(make: Callable[[Expression], Expression], scope: Scope, node: Call) -> Expression:
    scope.note(opaque=True)
    return make(scope.expression(node.arguments[0]))


declare_function("ALIVE(id)", "entities", "1 if the entity exists", partial(_about_entity, access.Alive))
declare_function(
    "AT(id)",
    "entities",
    "the NAME of the block where the entity is; empty if that has none, or the entity has ended",
    partial(_about_entity, access.Whereabouts),
)


def _load_options(given: object) -> Options:
    known = [name.upper() for name in Options._fields]
    options: dict[str, Any] = {}
    for key, value in ({} if given is None else as_record(given).fields).items():
        if key.upper() not in known:
            raise Fault(f"LOAD has no option {key}", did_you_mean(key, known, f"it has {', '.join(known)}"))
        if key == "header":
            options[key] = int(whole(as_number(value), "HEADER", 0.0))
        elif key == "text":
            options[key] = tuple(map(as_text, value.elements() if isinstance(value, Array) else [value]))
        else:
            options[key] = as_text(value)
    return Options(**options)


def _load(scope: Scope, node: Call) -> Expression:
    program = scope.assembler.program
    folder = program.folders[scope.statement.span.source]
    span = scope.statement.span

    def load(name: object, given: object = None) -> object:
        from sojourn.files.data import read_data

        options = _load_options(given)
        try:
            path = program.access.resolve(as_text(name), folder)
            if (path, options) not in program.loaded:
                with noting_remarks() as remarks:
                    data = program.access.read(path, partial(read_data, **options._asdict()), options)
                program.loaded[path, options] = common(from_python(data))
                program.remarks += [Diagnostic(text, span, severity="warning") for text in remarks]
        except FileError as error:
            raise Fault(str(error)) from None
        return program.loaded[path, options]

    operands = scope.expressions(node.arguments)
    return scope.folded(functions.Apply(load, operands), operands)


declare_function(
    "LOAD(file, options?)",
    "values",
    "a table (CSV, Excel) as an array of objects, or a JSON file's value; "
    "the options are {SHEET, ENCODING, SEPARATOR, HEADER, TOTALS, DECIMAL, DATES, CLOCK, TEXT}",
    _load,
)
