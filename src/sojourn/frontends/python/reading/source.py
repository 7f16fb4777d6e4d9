"""Finds the expression that a function returns, and which of its variables keep their values."""

from __future__ import annotations

import ast
import dis
import gc
import linecache
import os
import warnings
from collections.abc import Iterator
from functools import lru_cache, partial
from inspect import CO_COROUTINE, CO_GENERATOR, CO_OPTIMIZED, CO_VARARGS, CO_VARKEYWORDS
from types import CodeType, FunctionType, MethodType
from typing import Any, NamedTuple

from sojourn.frontends.python.reading import IMPORTED_AT

# A function that is written within an awaited call of these is used only while the process that wrote it waits.
_WAITS = ("wait_until", "receive", "receive_many", "receive_all", "first")
# Stands for an argument that a function is yet to be given.
ARGUMENT = object()


class Source(NamedTuple):
    """What a function returns, if that is all it does; and its free variables that cannot change while it is used."""

    body: ast.expr | None
    steady: frozenset[str]


class Bound(NamedTuple):
    """A function with the values of its parameters and free variables. Those in `cells` are cells, and may change."""

    function: Any
    body: ast.expr | None
    values: dict[str, Any]
    cells: set[str]


def bound(function: Any) -> Bound | None:
    """Takes a function, a method or a `partial` apart. Returns None for any other callable."""
    given: tuple[object, ...] = ()
    named: dict[str, object] = {}
    if type(function) is partial:
        function, given, named = function.func, function.args, function.keywords
    if isinstance(function, MethodType):
        function, given = function.__func__, (function.__self__, *given)
    if not isinstance(function, FunctionType):
        return None
    code = function.__code__
    if code.co_flags & (CO_VARARGS | CO_VARKEYWORDS | CO_GENERATOR | CO_COROUTINE):
        return None
    source = _source_of(id(code), code)
    names = code.co_varnames[: code.co_argcount]
    values = dict.fromkeys(names, ARGUMENT)
    values |= zip(names[::-1], (function.__defaults__ or ())[::-1], strict=False)
    values |= (function.__kwdefaults__ or {}) | named
    values |= zip(names, given, strict=False)
    cells = set()
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        try:
            values[name] = cell.cell_contents if name in source.steady else cell
        except ValueError:
            values[name] = cell
        if values[name] is cell:
            cells.add(name)
    return Bound(function, source.body, values, cells)


@lru_cache(maxsize=1024)
def _source_of(identity: int, code: CodeType) -> Source:
    """Reads a function's file. Nothing is known if there is none, or if it no longer compiles to this code."""
    linecache.checkcache(code.co_filename)
    read = _compiled("".join(linecache.getlines(code.co_filename)))
    paths = [] if read is None else [path for path in _paths([read[1]]) if path[-1] == code]
    if read is None or len(paths) != 1 or not _is_as_imported(code.co_filename, paths[0]):
        return Source(None, frozenset())
    nodes = _nodes_down_to(read[0], code)
    is_awaited = _is_awaited(nodes)
    steady = frozenset(name for name in code.co_freevars if _is_steady(name, paths[0], is_awaited))
    return Source(_returned(nodes[-1]), steady)


def _is_as_imported(file: str, path: list[CodeType]) -> bool:
    """Whether the code round a function, which says who assigns its variables, is in the file as it is in memory."""
    if not os.path.isfile(file) or os.path.getmtime(file) < IMPORTED_AT - 2.0 or not path[-1].co_freevars:
        return True
    outermost = next(code for code in path if code.co_flags & CO_OPTIMIZED)
    return any(type(one) is FunctionType and one.__code__ == outermost for one in gc.get_objects())


@lru_cache(maxsize=8)
def _compiled(text: str) -> tuple[ast.Module, CodeType] | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
            return tree, compile(tree, "", "exec", dont_inherit=True)
    except (SyntaxError, ValueError):
        return None


def _paths(path: list[CodeType]) -> Iterator[list[CodeType]]:
    """The way from the module to the last of a path, and to each function within that."""
    yield path
    for constant in path[-1].co_consts:
        if isinstance(constant, CodeType):
            yield from _paths([*path, constant])


def _nodes_down_to(tree: ast.AST, code: CodeType) -> list[ast.AST]:
    """The nodes from the module down to the innermost function whose body has the last instruction with a width."""
    places = [
        (line, column) for line, last, column, end in code.co_positions() if (last, end) != (line, column) and end
    ]
    way: list[ast.AST] = [tree]
    found = way
    while places:
        inner = [node for node in ast.iter_child_nodes(way[-1]) if _has(node, places[-1])]
        if not inner:
            break
        way = [*way, inner[0]]
        if isinstance(inner[0], ast.Lambda | ast.FunctionDef) and _first_line(inner[0]) == code.co_firstlineno:
            body = inner[0].body
            if any(_has(part, places[-1]) for part in (body if isinstance(body, list) else [body])):
                found = way
    return found


def _first_line(function: ast.Lambda | ast.FunctionDef) -> int:
    return min(node.lineno for node in [function, *getattr(function, "decorator_list", ())])


def _has(node: Any, place: tuple[int | None, int | None]) -> bool:
    if not hasattr(node, "lineno"):
        return any(_has(child, place) for child in ast.iter_child_nodes(node))
    return bool((node.lineno, node.col_offset) <= place < (node.end_lineno, node.end_col_offset))


def _returned(function: ast.AST) -> ast.expr | None:
    if isinstance(function, ast.Lambda):
        return function.body
    if not isinstance(function, ast.FunctionDef):
        return None
    statements = function.body[ast.get_docstring(function) is not None :]
    return statements[0].value if len(statements) == 1 and isinstance(statements[0], ast.Return) else None


def _is_awaited(nodes: list[ast.AST]) -> bool:
    above = [node for node in nodes[:-1] if not isinstance(node, ast.keyword)]
    while above and isinstance(call := above[-1], ast.Call) and getattr(call.func, "attr", "") in _WAITS:
        above.pop()
        if isinstance(above[-1], ast.Await):
            return True
    return False


def _is_steady(name: str, path: list[CodeType], is_awaited: bool) -> bool:
    """Whether a free variable is given a value only once, or only by the process that is waiting."""
    owner = next(code for code in path[-2::-1] if name in code.co_cellvars)
    if any(name in inner[-1].co_freevars and _stores(inner[-1], name) for inner in list(_paths([owner]))[1:]):
        return False
    stores = _stores(owner, name)
    if not stores or (is_awaited and owner is path[-2]):
        return True
    loops = [(one.argval, one.offset) for one in dis.get_instructions(owner) if "BACKWARD" in one.opname]
    is_parameter = name in owner.co_varnames
    return len(stores) == 1 and not is_parameter and not any(start <= stores[0] <= end for start, end in loops)


def _stores(code: CodeType, name: str) -> list[int]:
    return [
        one.offset
        for one in dis.get_instructions(code)
        if one.opname in ("STORE_DEREF", "DELETE_DEREF") and one.argval == name
    ]
