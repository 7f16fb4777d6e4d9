"""The base of the resources that keep indexes of their queue, once searching it has cost enough."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from sojourn.kernel.block import Expression
from sojourn.kernel.component import Subject
from sojourn.kernel.expressions.reads import OWN, UNKNOWN, reads_only
from sojourn.kernel.queueing import BY_PRIORITY, LIFO, Request, WaitQueue
from sojourn.kernel.resource import Resource
from sojourn.kernel.sifting.sieve import BUILDING, SHORT, Sieve
from sojourn.kernel.sifting.values import value_or_none
from sojourn.kernel.simulation import Simulation
from sojourn.kernel.state import Transient


@final
class Effort:
    """Counts the work of plain searches, to tell when an index pays."""

    def __init__(self) -> None:
        self._wasted: i64 = 0

    def add(self, steps: i64) -> None:
        """Counts a search."""
        if steps > SHORT:
            self._wasted += steps - SHORT

    def is_enough_for(self, members: float) -> bool:
        """Returns whether it would pay to index so many."""
        return self._wasted > BUILDING * i64(members)

    def pays_for(self, members: float) -> bool:
        """Returns whether to index so many now. If so, the count starts again."""
        if not self.is_enough_for(members):
            return False
        self._wasted = 0
        return True


@mypyc_attr(allow_interpreted_subclasses=True)
class Mirror:
    """Something that is kept in step with a queue. One that is `spent` is dropped."""

    def __init__(self) -> None:
        self.spent = False

    def add(self, sim: Simulation, request: Request) -> None:
        """Hears that a request has joined."""

    def remove(self, request: Request) -> None:
        """Hears that a request has left."""


@final
class Turns:
    """Gives the requests of a queue their turns: as they are listed or, while `by_key`, by a fixed ORDER."""

    def __init__(self, queue: WaitQueue, wants_key: bool) -> None:
        self.queue: Final = queue
        self.by_key = wants_key and queue.key is not None and reads_only(queue.key, OWN)

    def rank(self, sim: Simulation, request: Request) -> float:
        """Returns the first part of a turn. An ORDER that gives no number ends `by_key`."""
        key = self.queue.key
        if self.by_key and key is not None:
            rank = value_or_none(key, sim, request.entity)
            if isinstance(rank, float):
                return rank
            self.by_key = False
        return -request.priority if self.queue.order == BY_PRIORITY else 0.0

    def tie(self, request: Request) -> i64:
        """Returns the second part."""
        return -request.arrival if self.queue.order == LIFO else request.arrival


@final
class Line(Mirror):
    """A queue's requests in a sieve, by a test of their entities."""

    def __init__(self, queue: WaitQueue, test: Expression | None, wants_key: bool, listener: Subject | None) -> None:
        super().__init__()
        self.sieve: Final = Sieve(test, OWN, UNKNOWN - 1 - OWN, listener)
        self.turns: Final = Turns(queue, wants_key)
        self.by_key: Final = self.turns.by_key

    def add(self, sim: Simulation, request: Request) -> None:
        self.sieve.add(sim, request.entity, request, self.turns.rank(sim, request), self.turns.tie(request))
        self.spent = self.spent or self.turns.by_key != self.by_key

    def remove(self, request: Request) -> None:
        self.sieve.remove(request)


@mypyc_attr(allow_interpreted_subclasses=True)
class Sifted(Resource):
    """A resource whose `mirrors` follow its queue. They are all spent when that has emptied."""

    def __init__(self, name: str, kind: str, now: float) -> None:
        super().__init__(name, kind, now)
        self.mirrors: Transient[list[Mirror] | None] = None

    def keep(self, sim: Simulation, mirror: Mirror) -> None:
        """Fills a mirror with those who wait, and keeps it in step."""
        for request in self.queue.line():
            mirror.add(sim, request)
        self.mirrors = [*[one for one in self.mirrors or [] if not one.spent], mirror]

    def note_joined(self, sim: Simulation, request: Request) -> None:
        """Tells the mirrors of a request that has been put in the queue."""
        mirrors = self.mirrors
        if mirrors is not None:
            for mirror in mirrors:
                if not mirror.spent:
                    mirror.add(sim, request)

    def _leaving(self, request: Request) -> None:
        mirrors = self.mirrors
        if mirrors is not None:
            for mirror in mirrors:
                mirror.remove(request)

    def note_gone(self, request: Request) -> None:
        """Tells the mirrors of a request that is about to leave the queue."""
        self._leaving(request)
        mirrors = self.mirrors
        if mirrors is not None and self.queue.head is self.queue.tail and self.exhausts_mirrors():
            for mirror in mirrors:
                mirror.spent = True
            self.mirrors = None

    def exhausts_mirrors(self) -> bool:
        """Whether the mirrors are to go with the last who waits."""
        return True

    def enqueue(self, sim: Simulation, request: Request, amount: float, priority: float) -> None:
        super().enqueue(sim, request, amount, priority)
        if self.mirrors is not None:
            self.note_joined(sim, request)

    def dequeue(self, sim: Simulation, request: Request) -> None:
        if self.mirrors is not None:
            self.note_gone(request)
        super().dequeue(sim, request)

    def end_wait(self, sim: Simulation, request: Request) -> None:
        self.note_gone(request)
        super().end_wait(sim, request)

    def take_out(self, sim: Simulation, request: Request) -> None:
        self.note_gone(request)
        super().take_out(sim, request)

    def reprioritise(self, sim: Simulation, request: Request, priority: float) -> None:
        self._leaving(request)
        super().reprioritise(sim, request, priority)
        self.note_joined(sim, request)

    def parameters_changed(self, sim: Simulation, request: Request) -> None:
        super().parameters_changed(sim, request)
        self._leaving(request)
        self.note_joined(sim, request)
