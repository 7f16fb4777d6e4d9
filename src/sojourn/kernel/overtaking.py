"""The search of a queue with OVERTAKE for a request that fits."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, final

from mypy_extensions import i64

from sojourn.kernel.queueing import Request, WaitQueue
from sojourn.kernel.tree import Node

if TYPE_CHECKING:
    from sojourn.kernel.simulation import Simulation


# How many requests of a long queue in random order are drawn, before all that fit are listed.
_DRAWS: Final = 12


def guess(sim: Simulation, queue: WaitQueue, limit: float, tried: i64) -> Request | None:
    """Returns a request of a long queue that is the one to serve if it fits, unless enough have been `tried`."""
    if queue.stream is not None:
        return queue.any_of_many() if tried < _DRAWS else None
    return queue.lowest_by_bounds(sim, limit) if tried == 0 else None


@final
class Search:
    """Goes through the requests of a queue that may be for at most `limit`, in search of one that can overtake."""

    def __init__(self, sim: Simulation, queue: WaitQueue, limit: float) -> None:
        turns = queue.indexed(sim, limit, True)
        self.limit: Final = limit
        # Whether `request` is the one if it fits, as when they come by the rank of an ORDER's expression.
        self.is_ranked = turns is not None and queue.key_is_own
        self._sim: Final = sim
        self._queue: Final = queue
        self.request: Request | None = None
        # The next of each lane, if there is an index.
        self._nodes: list[Node[Request]] | None = None
        if turns is not None:
            nodes: list[Node[Request]] = []
            for lane in turns.lanes.values():
                node = None if lane.is_closed() else lane.tree.first_within(limit)
                if node is not None:
                    nodes.append(node)
            self._nodes = nodes
        # Guesses come ahead of the rest, among which they come again. This counts them, and is -1 after the last.
        self._tried: i64 = -1 if self.is_ranked or (self._nodes is not None and len(self._nodes) == 0) else 0
        self.advance()

    def advance(self) -> Request | None:
        """Moves `request` on to the next, or to None, and returns it."""
        if self._tried >= 0:
            self.request = guess(self._sim, self._queue, self.limit, self._tried)
            self.is_ranked = self.request is not None
            if self.is_ranked:
                self._tried += 1
                return self.request
            self._tried = -1
        nodes = self._nodes
        if nodes is None:
            self.request = self._queue.head if self.request is None else self.request.next
        elif len(nodes) == 0:
            self.request = None
        else:
            best = 0
            for at in range(1, len(nodes)):
                if nodes[at].is_before(nodes[best]):
                    best = at
            self.request = nodes[best].item
            following = nodes[best].next_within(self.limit)
            if following is None:
                nodes.pop(best)
            else:
                nodes[best] = following
        return self.request
