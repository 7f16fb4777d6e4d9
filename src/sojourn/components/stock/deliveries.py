"""The deliveries that wait for room in a stock, of all its items together."""

from __future__ import annotations

from typing import Final, final

from sojourn.kernel.queueing import Request
from sojourn.kernel.sifting.sifted import Mirror
from sojourn.kernel.simulation import Simulation
from sojourn.kernel.tree import Node, Tree


@final
class Deliveries(Mirror):
    """The requests of many queues by priority and then arrival, each with its amount as its size."""

    def __init__(self) -> None:
        super().__init__()
        self.tree: Final[Tree[Request]] = Tree()
        self._nodes: Final[dict[Request, Node[Request]]] = {}

    def add(self, sim: Simulation, request: Request) -> None:
        self._nodes[request] = self.tree.add(Node(request, -request.priority, request.arrival, request.amount))

    def remove(self, request: Request) -> None:
        self.tree.remove(self._nodes.pop(request))
