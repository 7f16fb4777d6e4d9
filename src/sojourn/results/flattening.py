"""Turns the tree of a result into a row of numbers and a shape, which says where each of them stands."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, Final, final

from librt.vecs import append, vec

from sojourn.results.collect import BRIEF_ITEMS

# The keys that lead to a figure in a run's result, such as ("tables", "stay", "mean").
Trail = tuple[str | int, ...]
Labels = tuple[tuple[Trail, Any], ...]
# A result's shape, which most runs of a model share, and its figures. One that has no value is NaN.
Flat = tuple[list[object], vec[float]]

_NOT_FIGURES: Final = (
    "model", "dialect", "dates", "seed", "replication", "stop", "warmup", "unit", "log", "log_dropped"
)  # fmt: skip
# No key is a negative number.
_OPEN: Final = -1
_CLOSE: Final = -2
_LABEL: Final = -3


def flattened(result: dict[str, Any]) -> Flat:
    """Returns a result's shape and its figures."""
    flat = _Flattening()
    for key, part in result.items():
        if key == "savevalues":
            flat.add_savevalues(part)
        elif key == "blocks":
            flat.add_blocks(part)
        elif key not in _NOT_FIGURES:
            flat.add(key, part)
    return flat.shape, flat.row


@final
class _Flattening:
    """A number goes in `row`, and its key in `shape`. That also gets each text with its key, and brackets."""

    def __init__(self) -> None:
        self.shape: list[object] = []
        self.row = vec[float]()

    def add(self, key: object, value: object) -> None:
        if isinstance(value, float):
            self._number(key, value)
        elif isinstance(value, str):
            self._label(key, value)
        elif isinstance(value, int):
            self._number(key, float(value))
        elif value is None:
            self._number(key, math.nan)
        elif isinstance(value, dict):
            self._open(key)
            for inner, part in value.items():
                self.add(inner, part)
            self.shape.append(_CLOSE)
        elif isinstance(value, list):
            self._open(key)
            for at, part in enumerate(value):
                self.add(at, part)
            self.shape.append(_CLOSE)

    def add_savevalues(self, savevalues: dict[str, Any]) -> None:
        self._open("savevalues")
        for name, value in savevalues.items():
            marks, figures = len(self.shape), len(self.row)
            self.add(name, value)
            if len(self.row) - figures > BRIEF_ITEMS:
                del self.shape[marks:]
                self.row = self.row[:figures]
        self.shape.append(_CLOSE)

    def add_blocks(self, blocks: list[dict[str, Any]]) -> None:
        self._open("blocks")
        for at, block in enumerate(blocks):
            self._open(at)
            for key, value in block.items():
                if key == "entries" or key == "current":
                    self.add(key, value)
                elif key == "line" or key == "name" or key == "verb":
                    self._label(key, value)
            self.shape.append(_CLOSE)
        self.shape.append(_CLOSE)

    def _number(self, key: object, number: float) -> None:
        self.shape.append(key)
        self.row = append(self.row, number)

    def _label(self, key: object, text: object) -> None:
        self.shape.append(_LABEL)
        self.shape.append(key)
        self.shape.append(text)

    def _open(self, key: object) -> None:
        self.shape.append(_OPEN)
        self.shape.append(key)


def decoded(shape: Sequence[Any]) -> tuple[tuple[Trail, ...], Labels]:
    """Returns where each figure of a flattened result stands, and the texts that stand beside them."""
    trails: list[Trail] = []
    labels: list[tuple[Trail, Any]] = []
    within: list[Any] = []
    marks = iter(shape)
    for mark in marks:
        if mark == _OPEN:
            within.append(next(marks))
        elif mark == _CLOSE:
            within.pop()
        elif mark == _LABEL:
            labels.append(((*within, next(marks)), next(marks)))
        else:
            trails.append((*within, mark))
    return tuple(trails), tuple(labels)
