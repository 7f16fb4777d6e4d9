"""A set of places in a list, in which the next and the k-th are found without going through it."""

from __future__ import annotations

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64


@final
class Marks:
    """Some of the places below `size`; at first, all. It is a binary tree of counts, whose root is at 1."""

    def __init__(self, size: i64) -> None:
        leaves: i64 = 1
        while leaves <= size:
            leaves *= 2
        self._leaves: Final[i64] = leaves
        counts = vec[i64]([0] * (2 * leaves))
        for at in range(size):
            counts[leaves + at] = 1
        while leaves > 1:
            leaves -= 1
            counts[leaves] = counts[2 * leaves] + counts[2 * leaves + 1]
        self._counts: Final = counts

    def count(self) -> i64:
        """Returns how many places are marked."""
        return self._counts[1]

    def set(self, at: i64, is_marked: bool) -> None:
        """Marks a place, or takes its mark away."""
        counts = self._counts
        node = self._leaves + at
        change = i64(is_marked) - counts[node]
        while change != 0 and node > 0:
            counts[node] += change
            node >>= 1

    def first_from(self, at: i64) -> i64:
        """Returns the first marked place from this one on, which may be `size`; or -1."""
        counts = self._counts
        node = self._leaves + at
        while counts[node] == 0:
            while node & 1 == 1:
                node >>= 1
            if node == 0:
                return -1
            node += 1
        return self._within(node, 0)

    def nth(self, skipped: i64) -> i64:
        """Returns the marked place that has so many before it."""
        return self._within(1, skipped)

    def _within(self, node: i64, skipped: i64) -> i64:
        counts = self._counts
        while node < self._leaves:
            node *= 2
            if counts[node] <= skipped:
                skipped -= counts[node]
                node += 1
        return node - self._leaves
