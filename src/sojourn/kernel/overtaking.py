"""The search of a queue with OVERTAKE for a request that fits."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, final

from sojourn.kernel.queueing import Request, WaitQueue
from sojourn.kernel.tree import Node

if TYPE_CHECKING:
    from sojourn.kernel.simulation import Simulation


@final
class Search:
    """Goes through the requests of a queue that may be for at most `limit`, in search of one that can overtake."""

    def __init__(self, sim: Simulation, queue: WaitQueue, limit: float) -> None:
        turns = queue.indexed(sim, limit, True)
        self.limit: Final = limit
        # Whether they come by the rank of an ORDER's expression, so that the first that fits is the one.
        self.is_ranked = turns is not None and queue.key_is_own
        self._head: Final = queue.head
        self.request: Request | None = queue.head
        # The next of each lane, if there is an index.
        self._nodes: list[Node[Request]] | None = None
        if turns is not None:
            nodes: list[Node[Request]] = []
            for lane in turns.lanes.values():
                node = None if lane.is_closed() else lane.tree.first_within(limit)
                if node is not None:
                    nodes.append(node)
            self._nodes = nodes
        # Where the first of all is known, that comes ahead of the rest, among which it comes again.
        first = None if self.is_ranked else queue.lowest_by_bounds(sim, limit)
        self._is_ahead = first is not None
        if first is not None:
            self.request = first
            self.is_ranked = True
        elif turns is not None:
            self.advance()

    def advance(self) -> Request | None:
        """Moves `request` on to the next, or to None, and returns it."""
        nodes = self._nodes
        was_ahead = self._is_ahead
        if was_ahead:
            self._is_ahead = False
            self.is_ranked = False
        if nodes is None:
            self.request = self._head if was_ahead else None if self.request is None else self.request.next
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
