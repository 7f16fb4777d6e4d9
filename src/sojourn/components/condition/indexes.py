"""Indexes of those who wait at a condition: by the times that they wait for, and by the test that they share."""

from __future__ import annotations

import math
from typing import Final, cast, final

from sojourn.kernel.block import Expression
from sojourn.kernel.expressions.reads import savevalues_read
from sojourn.kernel.following import Followed
from sojourn.kernel.queueing import Request, WaitQueue
from sojourn.kernel.resource import Resource
from sojourn.kernel.sifting.sieve import ALL, Inputs
from sojourn.kernel.sifting.sifted import Line, Mirror, Turns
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
    """Waiters with a Python test each: indexed by its form or, if it has none, in groups that have the same test.

    `likeness` gives a text for each such group.
    """

    def __init__(self, queue: WaitQueue, test: Expression, likeness: Expression) -> None:
        super().__init__()
        self.test: Final = test
        self.likeness: Final = likeness
        self.turns: Final = Turns(queue, False)
        self.groups: dict[str, Tree[Request]] = {}
        self.nodes: dict[Request, Node[Request]] = {}
        self.keys: dict[Request, str] = {}
        self.lines: dict[Followed, Line] = {}
        self.timetables: dict[Expression, Timetable] = {}
        self.forms: dict[Request, Followed] = {}

    def add(self, sim: Simulation, request: Request) -> None:
        form = self.test.form(request.entity)
        if form is not None:
            if form not in self.lines:
                self.lines[form] = Line(self.turns.queue, form.expression, False, None)
                self.timetables.update({threshold: Timetable(threshold) for threshold in form.thresholds})
            self.forms[request] = form
            self.lines[form].add(sim, request)
            for threshold in form.thresholds:
                self.timetables[threshold].add(sim, request)
            return
        key = cast(str, self.likeness.value(sim, request.entity))
        if key not in self.groups:
            self.groups[key] = Tree()
        node = Node(request, self.turns.rank(sim, request), self.turns.tie(request))
        self.groups[key].add(node)
        self.nodes[request] = node
        self.keys[request] = key

    def remove(self, request: Request) -> None:
        form = self.forms.pop(request, None)
        if form is not None:
            self.lines[form].remove(request)
            for threshold in form.thresholds:
                self.timetables[threshold].remove(request)
            return
        key = self.keys.pop(request)
        self.groups[key].remove(self.nodes.pop(request))
        if self.groups[key].first is None:
            del self.groups[key]

    def passing(self, sim: Simulation, resource: Resource) -> list[Request]:
        """Tests the waiters in turn, but none after one with the same test has failed. Returns those that pass."""
        entries = [entry for line in self.lines.values() for entry in line.sieve.first(sim, sim.nobody, ALL)]
        if 8 * (len(entries) + len(self.groups)) >= len(self.forms) + len(self.nodes):
            sim.charge(len(self.forms) + len(self.nodes))
            return [request for request in resource.queue.requests() if resource.fits(sim, request.entity, 1.0)]
        heads: Tree[Node[Request]] = Tree()
        for entry in entries:
            heads.add(Node(Node(cast(Request, entry.member), entry.rank, entry.tie), entry.rank, entry.tie))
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
