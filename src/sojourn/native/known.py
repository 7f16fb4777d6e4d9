"""Chooses the known objects: those that have a fixed address, and whose fields are followed one object at a time."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from sojourn.native.source import class_of

# From the root to an object: a text is a field, and a tuple holds an index or a key.
Path = tuple[str | tuple[int | str], ...]

_MOST_OBJECTS = 4000
_MOST_OF_A_CLASS = 64
_LONGEST_PATH = 40


@dataclass(frozen=True)
class Hints:
    """What the evaluator is told of a program. Hints change its speed, and never its results.

    Args:
        code: Classes whose instances are the steps of the program. Methods are compiled for each, and for its parts.
        shared: Classes that are no part of such a step, even if one leads to them.
        passing: Classes whose instances come and go, and so are never known.
        data: Classes whose numbers and texts differ from run to run.
        changing: Words in the annotations of fields that a run changes.
        labels: The names of fields that only say what a step is called.
        between_slices: The names of methods that no slice calls.
        interpreters: The names of functions that go through a vec of instructions. Their loops are written out.
        proven: The names of functions that make sure of their own indexes, and give `min` no NaN and no two zeros.
        is_cold: Says of a step that it is not worth code of its own.
        questions: Functions of the root that code which starts a run can also be asked to call, between slices.
        stand_ins: For some functions, another that gives the same and is to be translated instead.
    """

    code: tuple[type, ...] = ()
    shared: tuple[type, ...] = ()
    passing: tuple[type, ...] = ()
    data: tuple[type, ...] = ()
    changing: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    between_slices: tuple[str, ...] = ()
    interpreters: tuple[str, ...] = ()
    proven: tuple[str, ...] = ()
    is_cold: Callable[[Any], bool] = lambda step: False
    questions: tuple[Callable[[Any], Any], ...] = ()
    stand_ins: Mapping[Any, Any] = field(default_factory=dict)

    def changes(self, annotation: str) -> bool:
        """Returns whether a field with this annotation is said to change."""
        return any(word in annotation for word in self.changing)


@dataclass(frozen=True)
class Known:
    """A known object, and the way to its counterpart in another run."""

    value: Any
    path: Path
    is_code: bool
    # The known object before it on that way.
    owner: Known | None = None

    @property
    def is_step(self) -> bool:
        """Whether it is code, and no part of other code."""
        return self.is_code and self.owner is not None and not self.owner.is_code


def path_name(path: Path) -> str:
    """Returns the name of a known object's atom."""
    return "@" + "".join(f".{step}" if isinstance(step, str) else f"[{step[0]!r}]" for step in path)


def is_named(path: Path) -> bool:
    """Returns whether a path ends in a dict, at a text."""
    return len(path) > 0 and isinstance(path[-1], tuple) and isinstance(path[-1][0], str)


def follow(root: Any, path: Path) -> Any:
    """Returns what a path leads to, or None."""
    try:
        for step in path:
            root = getattr(root, step) if isinstance(step, str) else root[step[0]]
    except (AttributeError, LookupError, TypeError):
        return None
    return root


def parts_of(owner: Any, hints: Hints) -> Iterator[tuple[Path, Any, bool]]:
    """Yields the steps to each object that an object leads to, the object, and whether a run may replace it."""
    source = class_of(owner.__class__)
    if source is None:
        return
    for name, (_, annotation) in source.fields.items():
        value: Any = getattr(owner, name, None)
        setters = [method for method in source.setters.get(name, ()) if method not in hints.between_slices]
        is_marked, is_set_again = hints.changes(annotation), bool(setters)
        if class_of(value.__class__) is not None:
            # A wrong guess here costs a second evaluation. One setter of an unmarked field is most likely a builder's.
            is_replaced = is_set_again or isinstance(value, hints.code) if is_marked else len(setters) > 1
            if not is_replaced:
                yield (name,), value, is_set_again or (is_marked and "Final" not in annotation)
        elif is_marked:
            continue
        elif isinstance(value, dict):
            yield from (((name, (key,)), item, is_set_again) for key, item in value.items() if isinstance(key, str))
        elif isinstance(value, list | tuple) or (type(value).__name__ == "vec" and not is_set_again):
            yield from (((name, (at,)), item, is_set_again) for at, item in enumerate(value))


def choose(
    root: Any, hints: Hints, avoided: Collection[tuple[type, str]], named: Collection[Path] = ()
) -> dict[int, Known]:
    """Returns the known objects by their ids: the nearest to the root, within a budget.

    A path must go on leading to its object. So none passes an `avoided` field, and one that may change comes last.
    What has joined the `named` objects of earlier code is left out, so that the code fits when the next one joins them.
    """
    found: dict[int, Known] = {}
    counts: dict[type, int] = {}
    directories, newcomers = {path[:-1] for path in named}, set[int]()
    steady, doubtful = deque([Known(root, (), False)]), deque[Known]()
    while (steady or doubtful) and len(found) < _MOST_OBJECTS:
        owner = (steady or doubtful).popleft()
        cls = owner.value.__class__
        if id(owner.value) in found:
            continue
        if owner.path[:-1] in directories and owner.path not in named:
            newcomers.add(id(owner.value))
        if id(owner.value) in newcomers:
            continue
        counts[cls] = counts.get(cls, 0) + 1
        if hints.is_cold(owner.value) if owner.is_code else counts[cls] > _MOST_OF_A_CLASS:
            continue
        found[id(owner.value)] = owner
        for steps, value, may_change in parts_of(owner.value, hints) if len(owner.path) < _LONGEST_PATH else ():
            if (cls, steps[0]) in avoided or class_of(value.__class__) is None or isinstance(value, hints.passing):
                continue
            is_code = isinstance(value, hints.code) or (owner.is_code and not isinstance(value, hints.shared))
            (doubtful if may_change else steady).append(Known(value, owner.path + steps, is_code, owner))
    return found
