"""The figures of many runs, as a matrix with a row for each run."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sojourn.kernel.values import fold
from sojourn.results.figures import NAMED_SECTIONS, dotted, short_names
from sojourn.results.flattening import Flat, Trail, decoded

Floats = NDArray[np.float64]
# The figures that are 0 in a run that had nothing of a class. Its other figures have no value there.
CLASS_COUNTS = ("count", "entries", "gave_up", "dropped", "queue", "mean_queue", "max_queue")


def class_path(trail: Trail) -> tuple[str, ...]:
    """Returns the class that a figure is of, after those that it is within. It is empty for any other figure."""
    return tuple(map(str, trail[3::2])) if trail[2:3] == ("by",) and trail[0] in ("tables", "resources") else ()


class Columns:
    """Where each column's figure stands in a result, and the texts that stand beside them."""

    def __init__(self, trails: tuple[Trail, ...], labels: tuple[tuple[Trail, Any], ...]) -> None:
        self.trails = trails
        self.labels = labels
        self.index = {trail: at for at, trail in enumerate(trails)}

    def __reduce__(self) -> tuple[Any, ...]:
        return columns_of, (self.trails, self.labels)

    @cached_property
    def names(self) -> list[str]:
        """The shortest sure name of each figure: `stay.mean` for `tables.stay.mean`."""
        return short_names(self.trails, self.labels)

    @cached_property
    def _by_name(self) -> dict[str, int]:
        # A savevalue called `time` is what its author means by that name.
        own = {fold(dotted(trail[1:])): at for at, trail in enumerate(self.trails) if trail[0] == "savevalues"}
        full = {fold(dotted(trail)): at for at, trail in enumerate(self.trails)}
        return full | {fold(name): at for at, name in enumerate(self.names)} | own

    @cached_property
    def _of_classes(self) -> dict[str, int]:
        # Classes are data, in which "A" is not "a".
        own = [(at, trail) for at, trail in enumerate(self.trails) if class_path(trail)]
        return {dotted(trail[start:]): at for at, trail in own for start in (0, 1)}

    def find(self, name: str) -> int | None:
        """Returns the column of the figure with this name, in any case, or None."""
        if name in self._of_classes:
            return self._of_classes[name]
        key = fold(name)
        return self._by_name.get(key, self._by_name.get(key.replace("utilisation", "utilization")))

    def tree(self, leaves: Iterable[object]) -> dict[str, Any]:
        """A result's tree, with these in place of its figures."""
        root: dict[Any, Any] = {section: {} for section in NAMED_SECTIONS}
        for trail, leaf in (*self.labels, *zip(self.trails, leaves, strict=True)):
            branch = root
            for key in trail[:-1]:
                branch = branch.setdefault(key, _Branch()) if isinstance(branch, dict) else {}
            if isinstance(branch, dict):
                branch[trail[-1]] = leaf
        return {key: _with_lists(value) for key, value in root.items()}


class _Branch(dict[Any, Any]):
    """A part of a tree under construction, which is a list if its keys are numbers."""


def _with_lists(tree: Any) -> Any:
    if not isinstance(tree, dict) or not any(isinstance(key, int) or type(tree[key]) is _Branch for key in tree):
        return dict(tree) if isinstance(tree, dict) else tree
    if all(isinstance(key, int) for key in tree):
        return [_with_lists(tree.get(at)) for at in range(max(tree) + 1)]
    return {str(key): _with_lists(value) for key, value in tree.items()}


@lru_cache(maxsize=256)
def columns_of(trails: tuple[Trail, ...], labels: tuple[tuple[Trail, Any], ...]) -> Columns:
    """Runs of one shape share their Columns, so that they can be compared by identity."""
    return Columns(trails, labels)


class Sample(NamedTuple):
    """The figures of some runs, a row for each. `numbers` are their replications, and a missing figure is NaN."""

    numbers: NDArray[np.int64]
    columns: Columns
    values: Floats

    def at(self, *trail: str | int) -> Floats:
        """Returns one figure of every run, which is all NaN if no run has it."""
        column = self.columns.index.get(trail)
        return np.full(len(self.numbers), np.nan) if column is None else self.values[:, column]

    def is_constant(self) -> bool:
        """Whether all its rows have the same figures."""
        return all(np.array_equal(row, self.values[0], equal_nan=True) for row in self.values[1:])

    def rows(self, chosen: NDArray[Any]) -> Sample:
        """Returns the sample of the chosen rows."""
        return Sample(self.numbers[chosen], self.columns, self.values[chosen])


def joined(samples: Sequence[Sample]) -> Sample:
    """Joins samples in the order of their replications, with every column that any of them has."""
    samples = sorted((one for one in samples if len(one.numbers)), key=lambda one: int(one.numbers[0]))
    if len(samples) < 2:
        return samples[0] if samples else Sample(np.empty(0, np.int64), columns_of((), ()), np.empty((0, 0)))
    kinds = list(dict.fromkeys(one.columns for one in samples))
    agreed = set(kinds[0].labels).intersection(*(kind.labels for kind in kinds[1:]))
    trails = tuple(dict.fromkeys(trail for kind in kinds for trail in kind.trails))
    columns = columns_of(trails, tuple(label for label in kinds[0].labels if label in agreed))
    places = {kind: [columns.index[trail] for trail in kind.trails] for kind in kinds}
    numbers = np.concatenate([one.numbers for one in samples])
    values = np.full((len(numbers), len(trails)), np.nan)
    values[:, [at for at, trail in enumerate(trails) if trail[-1] in CLASS_COUNTS and class_path(trail)]] = 0
    row = 0
    for one in samples:
        values[row : row + len(one.numbers), places[one.columns]] = one.values
        row += len(one.numbers)
    return Sample(numbers, columns, values).rows(np.argsort(numbers, kind="stable"))


# Each with the columns that say what it is a sample of.
Samples = Sequence[tuple[Mapping[str, object], Sample]]


def frame_of_runs(samples: Samples) -> Any:
    """Returns a pandas DataFrame with a row for each run of each sample."""
    import pandas as pd

    frames = []
    for about, (numbers, columns, values) in samples:
        heading = pd.DataFrame(
            {name: [value] * len(numbers) for name, value in about.items()} | {"replication": numbers}
        )
        figures = pd.DataFrame(values, columns=columns.names).drop(columns=heading.columns, errors="ignore")
        frames.append(pd.concat([heading, figures], axis=1))
    return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame()


class Collector:
    """Turns results into rows. Runs of a model mostly have one shape, which is worked out once."""

    def __init__(self) -> None:
        self._stretches: list[tuple[list[object], list[int], list[Any]]] = []

    def add(self, number: int, flat: Flat) -> None:
        """Adds a row with the figures of one run's result."""
        shape, row = flat
        if not self._stretches or self._stretches[-1][0] != shape:
            self._stretches.append((shape, [], []))
        self._stretches[-1][1].append(number)
        self._stretches[-1][2].append(row)

    def sample(self) -> Sample:
        """Returns the rows so far, as one sample."""
        parts = []
        for shape, numbers, rows in self._stretches:
            values = np.frombuffer(bytearray().join(rows)).reshape(len(rows), -1)
            values[np.isinf(values)] = np.nan
            parts.append(Sample(np.array(numbers, np.int64), _decoded(tuple(shape)), values))
        return joined(parts)


@lru_cache(maxsize=256)
def _decoded(shape: tuple[Any, ...]) -> Columns:
    return columns_of(*decoded(shape))
