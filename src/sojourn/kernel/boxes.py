"""A k-d tree of requests, in which each node knows the ranges of the numbers of those below it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, final

from librt.vecs import vec
from mypy_extensions import i64

if TYPE_CHECKING:
    from sojourn.kernel.queueing import Request


@final
class Box:
    """A leaf, which has a `request` and its numbers, or the smallest box round the two below it."""

    def __init__(self, request: Request | None, numbers: vec[float], tie: i64, keys: i64) -> None:
        self.request: Final = request
        self.lows: Final = numbers
        self.highs: Final = numbers[:]
        # In a search, the least that each of the ORDER's keys can be within it.
        self.bounds: Final = vec[float]([0.0] * keys)
        # The earliest turn below it, and how many leaves.
        self.tie: i64 = tie
        self.count: i64 = 1
        self.parent: Box | None = None
        self.left: Box | None = None
        self.right: Box | None = None
        # Which number its two sides are divided by, and where.
        self.axis: i64 = -1
        self.cut = 0.0

    def fit(self) -> None:
        """Works out what it knows of those below it."""
        left, right = self.left, self.right
        assert left is not None
        assert right is not None
        left.parent = self
        right.parent = self
        self.tie = min(left.tie, right.tie)
        self.count = left.count + right.count
        lows, highs = self.lows, self.highs
        for at in range(i64(len(lows))):
            lows[at] = min(left.lows[at], right.lows[at])
            highs[at] = max(left.highs[at], right.highs[at])

    def gather(self, leaves: list[Box]) -> list[Box]:
        """Adds its leaves to a list, and returns that."""
        if self.left is None or self.right is None:
            leaves.append(self)
            return leaves
        return self.right.gather(self.left.gather(leaves))


def _built(leaves: list[Box], last_axis: i64) -> Box:
    """A balanced tree of some leaves. It divides them by the next of their numbers in which they differ."""
    first = leaves[0]
    if len(leaves) == 1:
        return first
    box = Box(None, first.lows[:], 0, len(first.bounds))
    axis = last_axis
    for _ in range(len(first.lows)):
        axis = (axis + 1) % len(first.lows)
        if any(leaf.lows[axis] != first.lows[axis] for leaf in leaves):
            break
    ordered = [leaves[at] for _, at in sorted([(leaves[at].lows[axis], at) for at in range(len(leaves))])]
    half = len(ordered) >> 1
    box.axis = axis
    box.cut = ordered[half].lows[axis]
    box.left = _built(ordered[:half], axis)
    box.right = _built(ordered[half:], axis)
    box.fit()
    return box


def _replaced(old: Box, above: Box | None, new: Box) -> Box:
    """Hangs a box below `above` in the place of another, and returns the root."""
    new.parent = above
    if above is not None and above.left is old:
        above.left = new
    elif above is not None:
        above.right = new
    while new.parent is not None:
        new = new.parent
        new.fit()
    return new


def with_leaf(root: Box | None, leaf: Box) -> Box:
    """Adds a leaf to a tree, and returns the root. The highest part on its way that is lopsided is built again."""
    if root is None:
        return leaf
    box = root
    while box.left is not None and box.right is not None:
        below = box.left if leaf.lows[box.axis] < box.cut else box.right
        if 5 * below.count > 4 * box.count + 8:
            break
        box = below
    above = box.parent
    leaves = box.gather([])
    leaves.append(leaf)
    return _replaced(box, above, _built(leaves, -1 if above is None else above.axis))


def without_leaf(leaf: Box) -> Box | None:
    """Takes a leaf out of its tree, and returns the root."""
    parent = leaf.parent
    if parent is None:
        return None
    sibling = parent.right if parent.left is leaf else parent.left
    assert sibling is not None
    return _replaced(parent, parent.parent, sibling)
