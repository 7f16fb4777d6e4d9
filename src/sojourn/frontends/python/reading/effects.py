"""Finds whether calling a function may change something, so that it matters how often it is called."""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from inspect import getattr_static
from itertools import islice
from random import Random
from types import BuiltinMethodType, CodeType, FunctionType, MemberDescriptorType, MethodType
from typing import Any, NamedTuple

from sojourn.frontends.python.driver.verbs import Drawing, Timing

# How many items stand for a collection, and how many things are looked at before the worst is assumed.
_SAMPLE, _MOST = 8, 1000
# The insides of these are not gone through. Their sources of random numbers are known by type, and SciPy's by `rvs`.
_LIBRARIES = {"sojourn", "numpy", "pandas", "polars", "scipy", *sys.stdlib_module_names}


class Effects(NamedTuple):
    """Whether a function may draw, and so give another answer each time; and whether a look-up may add a key."""

    draws: bool
    adds_keys: bool


def effects_of(function: object) -> Effects:
    """Goes through all that a function, and the functions that it reaches, have a name for. Nothing is called."""
    names = {"__call__", "__getitem__"}
    reached = {id(function): function}
    size = 0
    while size != len(reached) + len(names):
        size = len(reached) + len(names)
        if size > _MOST or "rvs" in names or any(_is_random(one, names) for one in reached.values()):
            return Effects(True, True)
        reached |= {id(part): part for one in reached.values() for part in _within(one, names)}
    return Effects(False, any(isinstance(one, defaultdict) for one in reached.values()))


def _is_random(value: object, names: set[str]) -> bool:
    if isinstance(value, Timing):
        return "rng" in names
    return isinstance(value, Random | Drawing | Iterator) or type(value).__module__.startswith("numpy.random")


def _within(value: Any, names: set[str]) -> Iterator[object]:
    """What a value leads to by some names. A function adds those that it uses."""
    if isinstance(value, FunctionType):
        if str(value.__module__).partition(".")[0] not in _LIBRARIES:
            used = set(_names(value.__code__))
            names |= used
            yield from (value.__globals__.get(name) for name in used)
            yield from (*(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values())
            for cell in value.__closure__ or ():
                with suppress(ValueError):
                    yield cell.cell_contents
    elif isinstance(value, MethodType | BuiltinMethodType):
        yield from (value.__self__, getattr(value, "__func__", None))
    elif isinstance(value, partial):
        yield from (value.func, *value.args, *value.keywords.values())
    elif isinstance(value, property | staticmethod | classmethod):
        yield value.fget if isinstance(value, property) else value.__func__
    else:
        if isinstance(value, list | tuple | dict):
            yield from islice(value.values() if isinstance(value, dict) else value, _SAMPLE)
        for name in list(names):
            part = getattr_static(value, name, None)
            yield getattr(value, name, None) if isinstance(part, MemberDescriptorType) else part


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
