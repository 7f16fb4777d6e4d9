"""A balanced tree that finds, earliest turn first, the entries whose numbers are all within some limits."""

from __future__ import annotations

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from sojourn.kernel.ranges import Range


@final
class Entry:
    """A member's place in a tree. Turns go by `rank`, and then by `tie`, which no two members share."""

    def __init__(self, member: object, rank: float, tie: i64, numbers: list[float]) -> None:
        self.member = member
        self.rank = rank
        self.tie: i64 = tie
        self.numbers = numbers
        # The tree is a treap, ordered by the first number. Scrambling `tie` balances it without a random stream.
        self.order = numbers[0] if len(numbers) > 0 else 0.0
        mixed: i64 = (tie & 0x7FFFFFFF) * 1103515245 & 0x7FFFFFFF
        self.height: i64 = (mixed ^ (mixed >> 15)) * 1664525021 & 0x7FFFFFFF
        self.left: Entry | None = None
        self.right: Entry | None = None
        # Of itself and all below it: the least of each number, and the earliest turn.
        self.least = numbers.copy()
        self.first_rank = rank
        self.first_tie: i64 = tie
        # Which tree of which group it is in; None for those of the members whose values could not be told.
        self.key: object = None
        self.group: object = None

    def is_after(self, rank: float, tie: i64) -> bool:
        """Returns whether its turn comes after this one."""
        return self.rank > rank or (self.rank == rank and self.tie > tie)

    def leads(self, other: Entry) -> bool:
        """Returns whether the earliest turn below it comes before that below another."""
        if self.first_rank != other.first_rank:
            return self.first_rank < other.first_rank
        return self.first_tie < other.first_tie

    def is_left_of(self, other: Entry) -> bool:
        """Returns whether it lies before another in a tree."""
        return self.order < other.order or (self.order == other.order and other.is_after(self.rank, self.tie))

    def sum_up(self) -> Entry:
        """Works out what it keeps of those below it, and returns itself."""
        self.first_rank = self.rank
        self.first_tie = self.tie
        for at in range(len(self.numbers)):
            self.least[at] = self.numbers[at]
        if self.left is not None:
            self.take_in(self.left)
        if self.right is not None:
            self.take_in(self.right)
        return self

    def take_in(self, below: Entry) -> None:
        """Counts an entry, with those below it, as below this one."""
        if below.leads(self):
            self.first_rank = below.first_rank
            self.first_tie = below.first_tie
        for at in range(len(self.least)):
            if below.least[at] < self.least[at]:
                self.least[at] = below.least[at]


def inserted(root: Entry | None, entry: Entry) -> Entry:
    """Adds an entry to a tree, and returns the root."""
    if root is None:
        return entry
    if entry.height > root.height:
        _split(root, entry)
        return entry.sum_up()
    root.take_in(entry)
    if entry.is_left_of(root):
        root.left = inserted(root.left, entry)
    else:
        root.right = inserted(root.right, entry)
    return root


def _split(root: Entry | None, at: Entry) -> None:
    """Hangs a tree's entries on the two sides of `at`."""
    if root is None:
        return
    if root.is_left_of(at):
        _split(root.right, at)
        root.right = at.left
        at.left = root.sum_up()
    else:
        _split(root.left, at)
        root.left = at.right
        at.right = root.sum_up()


def removed(root: Entry | None, entry: Entry) -> Entry | None:
    """Takes an entry out of a tree, and returns the root."""
    if root is None or root is entry:
        return _joined(entry.left, entry.right)
    if entry.is_left_of(root):
        root.left = removed(root.left, entry)
    else:
        root.right = removed(root.right, entry)
    return root.sum_up()


def _joined(left: Entry | None, right: Entry | None) -> Entry | None:
    if left is None or right is None:
        return right if left is None else left
    if left.height > right.height:
        left.right = _joined(left.right, right)
        return left.sum_up()
    right.left = _joined(left, right.left)
    return right.sum_up()


@final
class Limits:
    """The `highest` that an entry's first numbers may be, and some `ranges` that must not be false.

    Each of the entry's numbers in those follows the first numbers, as it is and negated.
    """

    def __init__(self, highest: list[float], ranges: list[Range], common: list[float]) -> None:
        self.highest: Final = highest
        self.ranges: Final = ranges
        self.common: Final = vec[float](common)

    def admit(self, least: list[float]) -> bool:
        """Returns whether an entry whose numbers are at least these may be within the limits."""
        count = len(self.highest)
        for at in range(count):
            if least[at] > self.highest[at]:
                return False
        if len(self.ranges) == 0:
            return True
        lows = vec[float]([least[at] for at in range(count, len(least), 2)])
        highs = vec[float]([-least[at + 1] for at in range(count, len(least), 2)])
        return all(one.work_out(lows, highs, self.common).high > 0.0 for one in self.ranges)


def gather(root: Entry | None, limits: Limits, most: i64, found: list[Entry]) -> None:
    """Adds the entries within the limits to `found`, which is in turn, lists no member twice and keeps `most`."""
    if root is None or not limits.admit(root.least):
        return
    if len(found) == most and not found[-1].is_after(root.first_rank, root.first_tie):
        return
    sooner = root.left
    later = root.right
    if sooner is not None and later is not None and later.leads(sooner):
        sooner = root.right
        later = root.left
    gather(sooner, limits, most, found)
    if limits.admit(root.numbers):
        place(root, most, found)
    gather(later, limits, most, found)


def place(entry: Entry, most: i64, found: list[Entry]) -> None:
    """Puts an entry in its turn among those found, unless its member is there, and keeps the first `most`."""
    low: i64 = 0
    high: i64 = len(found)
    while low < high:
        middle = (low + high) >> 1
        if entry.is_after(found[middle].rank, found[middle].tie):
            low = middle + 1
        else:
            high = middle
    if low == len(found) or found[low].member is not entry.member:
        found.insert(low, entry)
        if len(found) > most:
            found.pop()
