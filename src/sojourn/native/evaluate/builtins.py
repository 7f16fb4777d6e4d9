"""Evaluates calls of Python's own functions, or finds them in the library."""

from __future__ import annotations

import ast
import bisect
import collections
import heapq
import inspect
import itertools
import json
import math
import sys
import unicodedata
from collections.abc import Callable
from functools import cache
from typing import Any

from librt import vecs
from mypy_extensions import i64, u8

from sojourn.native.atoms import NUMBERS, join, kinds_of, only
from sojourn.native.evaluate import calls, classes, conditions, loops, numbers, outside, raw
from sojourn.native.evaluate.builder import Value, static
from sojourn.native.evaluate.evaluation import Evaluation
from sojourn.native.library import arithmetic, functions, ordering
from sojourn.native.source import Unsupported, name_of


@cache
def _accepts(handler: Callable[..., Value], count: int, keywords: tuple[str, ...]) -> bool:
    try:
        inspect.signature(handler).bind(*range(1 + count), **dict.fromkeys(keywords))
    except TypeError:
        return False
    return True


def is_special(thing: Any) -> bool:
    """Returns whether the evaluator knows a function or class."""
    return id(thing) in _HANDLERS or id(thing) in _WRITTEN or thing is vecs.vec


def call(e: Evaluation, thing: Any, arguments: list[Value], keywords: dict[str, Value]) -> Value | None:
    """Calls a function that the evaluator or the library knows. Returns None if it is another."""
    if id(thing) in _WRITTEN:
        return calls.library(e, _WRITTEN[id(thing)], *arguments, **keywords)
    if id(thing) in _HANDLERS:
        handler = _HANDLERS[id(thing)]
        if not _accepts(handler, len(arguments), tuple(keywords)):
            raise Unsupported(f"{thing.__name__} with these arguments")
        return handler(e, *arguments, **keywords)
    if getattr(thing, "__module__", "") != "math":
        return None
    name = thing.__name__
    if name in ("floor", "ceil", "trunc") and [kinds_of(one.atoms) for one in arguments] == [{"int"}]:
        return arguments[0]
    if name == "log" and len(arguments) == 2:
        return calls.library(e, arithmetic.logarithm, *arguments)
    if name in numbers.LIBM or name in ("fabs", "sqrt", "floor", "ceil", "trunc", "copysign"):
        return numbers.mathematical(e, name, arguments)
    return outside.call_back(
        e, name_of(thing), "int" if name in ("gcd", "isqrt", "lcm", "comb") else "float", arguments
    )


def of_constant_text(e: Evaluation, owner: Value, name: str, arguments: list[Value]) -> Value | None:
    """Returns the result of a method of a constant text, if it is a constant too."""
    known = [only(one.atoms) for one in (owner, *arguments)]
    if name not in ("lower", "upper", "casefold", "isascii", "startswith", "endswith") or None in known:
        return None
    return e.constant(getattr(str, name)(*(atom.value for atom in known if atom)))


# Numbers


def _converter(of_number: Callable[[Evaluation, Value, str], Value], name: str) -> Callable[..., Value]:
    def convert(e: Evaluation, value: Value) -> Value:
        def of_kind(one: Value, kind: str) -> Value:
            if kind == "str":
                return outside.call_back(e, f"builtins:{name}", name, [one])
            return of_number(e, one, kind) if kind in NUMBERS else e.trap("a number is needed")

        return e.cases(e.solid(value), lambda atom: atom.kind, of_kind)

    return convert


def _whole(e: Evaluation, value: Value, kind: str) -> Value:
    return numbers.truncated(e, value) if kind == "float" else numbers.as_int(e, value)


def bit_length(e: Evaluation, value: Value) -> Value:
    """Returns `int.bit_length`."""
    size = e.let(f"call i64 @llvm.abs.i64(i64 {e.convert(value, 'i64')}, i1 false)")
    return e.integer(f"sub i64 64, {e.let(f'call i64 @llvm.ctlz.i64(i64 {size}, i1 false)')}")


def is_integer(e: Evaluation, value: Value) -> Value:
    """Returns `float.is_integer`."""
    ref = e.convert(value, "double")
    rest = e.let(f"fsub double {ref}, {e.let(f'call double @llvm.floor.f64(double {ref})')}")
    return e.boolean(f"fcmp oeq double {rest}, 0.0")


def _extreme(op: type) -> Callable[..., Value]:
    def extreme(e: Evaluation, *values: Value, **keywords: Value) -> Value:
        forms = {one.form for one in values}
        if len(values) < 2 or keywords or forms not in ({"double"}, {"i64"}):
            items = values[0] if len(values) == 1 else static(list(values))
            return calls.library(e, ordering.extreme, items, e.constant(op is ast.Gt), **keywords)
        best = values[0]
        for other in values[1:]:
            better = conditions.compare(e, op, other, best)
            if (known := only(better.atoms)) is not None:
                best = other if known.value else best
            else:
                # Told that NaN and the sign of zero do not matter, LLVM makes one instruction of it.
                select = "select nnan nsz" if e.is_proven and best.form == "double" else "select"
                ref = e.let(f"{select} i1 {better.ref}, {best.form} {other.ref}, {best.form} {best.ref}")
                best = Value(join(best.atoms, other.atoms), ref, best.form)
        return best

    return extreme


# Iteration


def _range(e: Evaluation, *limits: Value) -> Value:
    found = [numbers.as_int(e, one) for one in limits]
    found = [e.constant(0), *found] if len(found) == 1 else found
    return static(loops.Range(found[0], found[1], found[2] if len(found) == 3 else e.constant(1)))


def _reversed(e: Evaluation, items: Value) -> Value:
    source = items.static
    if isinstance(source, list):
        return static(source[::-1])
    if isinstance(source, loops.Range) and source.step.ref == "1":
        ends = [numbers.binary(e, ast.Sub, one, e.constant(1)) for one in (source.stop, source.start)]
        return static(loops.Range(ends[0], ends[1], e.constant(-1)))
    items = items if source is None else calls.library(e, functions.list_, items)
    return calls.library(e, functions.reversed_, items)


def _zip(e: Evaluation, *sources: Value, strict: Value | None = None) -> Value:
    indexed = ("list", "tuple", "floats", "ints", "vec", "none")
    lists = [
        one if one.static is None and kinds_of(one.atoms).issubset(indexed) else calls.library(e, functions.list_, one)
        for one in sources
    ]
    return calls.library(e, functions.zip_, static(lists), strict or e.constant(False))


def _sum(e: Evaluation, items: Value, *start: Value) -> Value:
    # mypyc writes its own loop for the sum of a generator expression.
    module = sys.modules[e.frame.function.module]
    is_inlined = not (module.__file__ or "").endswith(".py") and isinstance(e.frame.node.args[0], ast.GeneratorExp)
    is_plain = sys.version_info < (3, 12) or is_inlined or e.frame.function.in_library
    return calls.library(e, functions.sum_ if is_plain else functions.compensated_sum, items, *start)


_BY_FUNCTION: dict[Any, Callable[..., Value]] = {
    len: lambda e, value: calls.method(e, value, "__len__", []),
    float: _converter(lambda e, value, _: numbers.as_float(e, value), "float"),
    **dict.fromkeys([int, i64], _converter(_whole, "int")),
    bool: lambda e, value: conditions.truth(e, value),
    type: classes.type_of,
    getattr: classes.get_attribute,
    min: _extreme(ast.Lt),
    max: _extreme(ast.Gt),
    range: _range,
    reversed: _reversed,
    zip: _zip,
    sum: _sum,
    iter: lambda e, items: items,
    unicodedata.normalize: lambda e, *texts: outside.call_back(e, "unicodedata:normalize", "str", list(texts)),
    sys.intern: lambda e, text: text,
    vecs.append: lambda e, items, item: calls.method(e, items, "appended", [item]),
    vecs.pop: lambda e, items, *at: calls.method(e, items, "popped", list(at)),
    **raw.HANDLERS,
}
_HANDLERS = {id(thing): handler for thing, handler in _BY_FUNCTION.items()}
_IN_LIBRARY: dict[Any, Callable[..., Any]] = {
    list: functions.list_,
    tuple: functions.tuple_,
    bytearray: functions.bytearray_,
    json.dumps: functions.dumps,
    set: functions.set_,
    dict: functions.dict_,
    collections.deque: functions.deque_,
    str: functions.str_,
    format: functions.format_,
    enumerate: functions.enumerate_,
    map: functions.map_,
    filter: functions.filter_,
    next: functions.next_,
    any: functions.any_,
    all: functions.all_,
    itertools.islice: functions.islice,
    itertools.chain: functions.chain,
    itertools.pairwise: functions.pairwise,
    vecs.extend: functions.extend_vec,
    sorted: ordering.sorted_,
    bisect.bisect_left: ordering.bisect_left,
    bisect.bisect_right: ordering.bisect_right,
    bisect.insort_left: ordering.insort_left,
    bisect.insort_right: ordering.insort_right,
    heapq.heappush: ordering.heappush,
    heapq.heappop: ordering.heappop,
    heapq.heapreplace: ordering.heapreplace,
    heapq.heapify: ordering.heapify,
    abs: arithmetic.abs_,
    u8: arithmetic.u8_,
    pow: arithmetic.pow_,
    round: arithmetic.round_,
    divmod: arithmetic.divmod_,
    math.isnan: arithmetic.isnan,
    math.isinf: arithmetic.isinf,
    math.isfinite: arithmetic.isfinite,
    math.isclose: arithmetic.isclose,
    math.fsum: arithmetic.fsum,
}
_WRITTEN = {id(thing): written for thing, written in _IN_LIBRARY.items()}
