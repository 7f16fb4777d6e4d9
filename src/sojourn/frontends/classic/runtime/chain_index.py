"""An index of a long user chain by one parameter, for an UNLINK that picks members by it."""

from __future__ import annotations

import math
from bisect import bisect_left
from typing import Final, final

from mypy_extensions import i64

from sojourn.frontends.classic.runtime.transaction import Transaction
from sojourn.kernel.expressions.logic import RELATIONS
from sojourn.kernel.sifting.bounds import Entry, Limits, gather, inserted, removed

_LESS: Final = RELATIONS["<"]
_EQUAL: Final = RELATIONS["=="]
_GREATER: Final = RELATIONS[">"]


@final
class ChainIndex:
    """Finds the first member whose parameter may stand in a relation to a number. `ranks` rise along the chain."""

    def __init__(self, slot: i64) -> None:
        self.slot: i64 = slot
        self.ranks: list[float] = []
        self.entries: list[Entry] = []
        self.root: Entry | None = None
        self.added: i64 = 0

    def insert(self, at: int, member: Transaction) -> bool:
        """Notes a new member, and returns True unless there is no rank left between its neighbours'."""
        ranks = self.ranks
        if at == len(ranks):
            rank = ranks[-1] + 1.0 if at > 0 else 0.0
        elif at == 0:
            rank = ranks[0] - 1.0
        else:
            rank = (ranks[at - 1] + ranks[at]) / 2.0
            if not ranks[at - 1] < rank < ranks[at]:
                return False
        number = member.entity.raw(self.slot) if member.has(self.slot) else math.nan
        self.added += 1
        # One that lacks the number is always found, for UNLINK to deal with.
        entry = Entry(member, rank, self.added, [number, -number] if number == number else [-math.inf, -math.inf])
        ranks.insert(at, rank)
        self.entries.insert(at, entry)
        self.root = inserted(self.root, entry)
        return True

    def remove(self, at: int) -> None:
        """Notes that the member at a position has left."""
        self.ranks.pop(at)
        self.root = removed(self.root, self.entries.pop(at))

    def first(self, relation: i64, reference: float) -> int:
        """Returns the position of the first that may match, or the chain's length."""
        limits = [_limit(relation, _GREATER, reference), _limit(relation, _LESS, -reference)]
        found: list[Entry] = []
        gather(self.root, Limits(limits, [], []), 1, found)
        return bisect_left(self.ranks, found[0].rank) if len(found) > 0 else len(self.ranks)


def _limit(relation: i64, beyond: i64, reference: float) -> float:
    if relation & beyond != 0:
        return math.inf
    return reference if relation & _EQUAL != 0 else math.nextafter(reference, -math.inf)
