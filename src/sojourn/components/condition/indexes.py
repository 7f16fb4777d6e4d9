"""Indexes of those who wait at a condition: by the times that they wait for, and by the test that they share."""

from __future__ import annotations

import math
from typing import Final, cast, final

from sojourn.kernel.block import Expression
from sojourn.kernel.expressions.reads import savevalues_read
from sojourn.kernel.queueing import Request, WaitQueue
from sojourn.kernel.resource import Resource
from sojourn.kernel.sifting.sieve import Inputs
from sojourn.kernel.sifting.sifted import Mirror, Turns
from sojourn.kernel.sifting.values import value_or_none
from sojourn.kernel.simulation import Simulation
from sojourn.kernel.tree import Node, Tree


@final
class Timetable(Mirror):
    """The waiters by the time that one threshold gives for each, which must read only OWN and SAVEVALUES."""

    def __init__(self, threshold: Expression) -> None:
        super().__init__()
        self.threshold: Final = threshold
        self.inputs: Final = Inputs(savevalues_read(threshold))
        self.tree: Final[Tree[Request]] = Tree()
        self.nodes: dict[Request, Node[Request]] = {}

    def add(self, sim: Simulation, request: Request) -> None:
        time = value_or_none(self.threshold, sim, request.entity)
        if self.is_sound() and isinstance(time, float):
            node = Node(request, time, request.arrival)
            self.nodes[request] = node
            self.tree.add(node)

    def remove(self, request: Request) -> None:
        node = self.nodes.pop(request, None)
        if node is not None:
            self.tree.remove(node)

    def is_sound(self) -> bool:
        """Returns whether it can still be used."""
        self.spent = self.spent or self.inputs.have_changed()
        return not self.spent

    def next_time(self, now: float) -> float:
        """Returns the first time at which the clock alone could free someone; infinity if there is none."""
        node = self.tree.first_from(now - now * 4e-15)
        while node is not None:
            time = time_to_look(now, node.key)
            if time < math.inf:
                return time
            node = self.tree.first_from(math.nextafter(node.key, math.inf))
        return math.inf


def time_to_look(now: float, threshold: float) -> float:
    """Returns when a comparison of the clock with a threshold next changes; infinity for never."""
    if threshold > now:
        return threshold
    # A strict comparison turns true just after its threshold.
    return math.inf if now - threshold > now * 2e-15 else math.nextafter(now, math.inf)


@final
class Alike(Mirror):
    """The waiters in groups that have one and the same test, by the text that `likeness` gives for each."""

    def __init__(self, queue: WaitQueue, likeness: Expression) -> None:
        super().__init__()
        self.likeness: Final = likeness
        self.turns: Final = Turns(queue, False)
        self.groups: dict[str, Tree[Request]] = {}
        self.nodes: dict[Request, Node[Request]] = {}
        self.keys: dict[Request, str] = {}

    def add(self, sim: Simulation, request: Request) -> None:
        key = cast(str, self.likeness.value(sim, request.entity))
        if key not in self.groups:
            self.groups[key] = Tree()
        node = Node(request, self.turns.rank(sim, request), self.turns.tie(request))
        self.groups[key].add(node)
        self.nodes[request] = node
        self.keys[request] = key

    def remove(self, request: Request) -> None:
        key = self.keys.pop(request)
        self.groups[key].remove(self.nodes.pop(request))
        if self.groups[key].first is None:
            del self.groups[key]

    def passing(self, sim: Simulation, resource: Resource) -> list[Request]:
        """Tests the waiters in turn, but none after one with the same test has failed. Returns those that pass."""
        heads: Tree[Node[Request]] = Tree()
        for group in self.groups.values():
            if group.first is not None:
                heads.add(Node(group.first, group.first.key, group.first.tie))
        found: list[Request] = []
        while heads.first is not None:
            node = heads.first.item
            heads.remove(heads.first)
            sim.charge(1)
            if resource.fits(sim, node.item.entity, 1.0):
                found.append(node.item)
                following = node.next()
                if following is not None:
                    heads.add(Node(following, following.key, following.tie))
        return found
