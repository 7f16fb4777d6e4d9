"""A line of waiting entities: who is next, and how long they waited."""

from __future__ import annotations

from bisect import bisect_left
from typing import TYPE_CHECKING, Any, Final, final

from mypy_extensions import i64

from sojourn.engine.statistics import Level, ratio

if TYPE_CHECKING:
    from sojourn.engine.block import Expression
    from sojourn.engine.entity import Entity
    from sojourn.engine.resource import Resource
    from sojourn.engine.simulation import Simulation
    from sojourn.engine.streams import Stream

BY_PRIORITY: Final = 0
FIFO: Final = 1
LIFO: Final = 2
RANDOM: Final = 3
BY_EXPRESSION: Final = 4


class Request:
    """An entity's place in a queue. `resource` is None while it is not waiting."""

    def __init__(self, entity: Entity) -> None:
        self.entity: Final = entity
        self.resource: Resource | None = None
        self.amount: float = 0.0
        self.since: float = 0.0
        self.priority: float = 0.0
        self.previous: Request | None = None
        self.next: Request | None = None
        # The entity's next request, when it waits for several resources together.
        self.sibling: Request | None = None
        # Counts the requests of the whole run, to order those made in one instant.
        self.arrival: i64 = 0

    def goes_before(self, other: Request) -> bool:
        """For choosing between the heads of different queues."""
        if self.priority != other.priority:
            return self.priority > other.priority
        return self.arrival < other.arrival


@final
class _PriorityIndex:
    """The last request of each priority, so that joining a long mixed queue does not walk it."""

    def __init__(self, head: Request | None) -> None:
        self.lasts: dict[float, Request] = {}
        while head is not None:
            self.lasts[head.priority] = head
            head = head.next
        self.levels: list[float] = sorted(self.lasts)

    def last_above(self, priority: float, or_equal: bool) -> Request | None:
        if or_equal:
            last = self.lasts.get(priority)
            if last is not None:
                return last
        at = bisect_left(self.levels, priority)
        if at < len(self.levels) and self.levels[at] == priority:
            at += 1
        return self.lasts[self.levels[at]] if at < len(self.levels) else None

    def added(self, request: Request) -> None:
        following = request.next
        if following is not None and following.priority == request.priority:
            return
        if request.priority not in self.lasts:
            self.levels.insert(bisect_left(self.levels, request.priority), request.priority)
        self.lasts[request.priority] = request

    def removing(self, request: Request) -> None:
        following = request.next
        if following is not None and following.priority == request.priority:
            return
        previous = request.previous
        if previous is not None and previous.priority == request.priority:
            self.lasts[request.priority] = previous
        else:
            del self.lasts[request.priority]
            del self.levels[bisect_left(self.levels, request.priority)]


@final
class _Bag:
    """The requests again, in a list, so that one can be drawn at random without walking the queue."""

    def __init__(self) -> None:
        self.requests: list[Request] = []
        self.places: dict[Request, int] = {}

    def add(self, request: Request) -> None:
        self.places[request] = len(self.requests)
        self.requests.append(request)

    def remove(self, request: Request) -> None:
        place = self.places.pop(request)
        last = self.requests.pop()
        if last is not request:
            self.places[last] = place
            self.requests[place] = last


@final
class WaitQueue:
    def __init__(self, now: float) -> None:
        self.head: Request | None = None
        self.tail: Request | None = None
        self.order: i64 = BY_PRIORITY
        self.key: Expression | None = None
        self.stream: Stream | None = None
        self.length: Final = Level(now)
        self.served: i64 = 0
        self.delayed: i64 = 0
        self.gave_up: i64 = 0
        self.total_wait: float = 0.0
        self.longest_wait: float = 0.0
        self._index: _PriorityIndex | None = None
        self._bag: _Bag | None = None

    def add(self, now: float, request: Request, ahead_of_equals: bool = False) -> None:
        self.length.set(now, self.length.value + 1.0)
        if self.order > FIFO or self._index is not None or ahead_of_equals:
            self._insert(request, ahead_of_equals)
        elif self.tail is None:
            self.head = request
            self.tail = request
        elif request.priority <= self.tail.priority:
            self.tail.next = request
            request.previous = self.tail
            self.tail = request
        else:
            self._insert(request, False)

    def _insert(self, request: Request, ahead_of_equals: bool) -> None:
        after = self.tail
        if self.order == BY_PRIORITY:
            if after is not None and (request.priority > after.priority or ahead_of_equals):
                after = self._priorities().last_above(request.priority, not ahead_of_equals)
        elif self.order == LIFO or ahead_of_equals:
            after = None
        if self.order == RANDOM:
            self._random_access().add(request)
        following = self.head if after is None else after.next
        request.previous = after
        request.next = following
        if after is None:
            self.head = request
        else:
            after.next = request
        if following is None:
            self.tail = request
        else:
            following.previous = request
        index = self._index
        if index is not None:
            index.added(request)

    def remove(self, now: float, request: Request) -> None:
        self.length.set(now, self.length.value - 1.0)
        if self._index is not None:
            self._index.removing(request)
        if self.order == RANDOM:
            self._random_access().remove(request)
        if request.next is None:
            self.tail = request.previous
        else:
            request.next.previous = request.previous
        if request.previous is None:
            self.head = request.next
        else:
            request.previous.next = request.next
            request.previous = None
        request.next = None

    def _priorities(self) -> _PriorityIndex:
        index = self._index
        if index is None:
            index = _PriorityIndex(self.head)
            self._index = index
        return index

    def _random_access(self) -> _Bag:
        bag = self._bag
        if bag is None:
            bag = _Bag()
            self._bag = bag
        return bag

    def requests(self) -> list[Request]:
        found: list[Request] = []
        request = self.head
        while request is not None:
            found.append(request)
            request = request.next
        return found

    def first(self, sim: Simulation) -> Request | None:
        """Whose turn it is. A random order draws afresh."""
        if self.order < RANDOM or self.head is self.tail:
            return self.head
        return self.best_of(sim, self._random_access().requests if self.order == RANDOM else self.requests())

    def best_of(self, sim: Simulation, requests: list[Request]) -> Request:
        """Whose turn it is among some requests, which are listed in the queue's order."""
        best = requests[0]
        stream = self.stream
        key = self.key
        if stream is not None:
            return requests[i64(stream.draw() * float(len(requests)))]
        if key is not None:
            sim.charge(len(requests))
            lowest = key.number(sim, best.entity)
            for at in range(1, len(requests)):
                rank = key.number(sim, requests[at].entity)
                if rank < lowest:
                    lowest = rank
                    best = requests[at]
        return best

    def would_lead(self, sim: Simulation, entity: Entity, priority: float) -> bool:
        """Whether a newcomer would go before everyone who waits."""
        head = self.head
        if head is None or self.order == LIFO:
            return True
        key = self.key
        if key is not None:
            return key.number(sim, entity) < key.number(sim, self.best_of(sim, self.requests()).entity)
        return self.order == BY_PRIORITY and priority > head.priority

    def count_wait(self, wait: float) -> None:
        self.served += 1
        if wait > 0.0:
            self.delayed += 1
            self.total_wait += wait
            if wait > self.longest_wait:
                self.longest_wait = wait

    def reset(self, now: float) -> None:
        self.length.reset(now)
        self.served = 0
        self.delayed = 0
        self.gave_up = 0
        self.total_wait = 0.0
        self.longest_wait = 0.0

    def figures(self, now: float) -> dict[str, Any]:
        return {
            "entries": self.served,
            "queue": int(self.length.value),
            "mean_queue": self.length.mean(now),
            "max_queue": int(self.length.peak),
            "mean_wait": ratio(self.total_wait, float(self.served)),
            "max_wait": self.longest_wait if self.served > 0 else None,
            "share_waited": ratio(float(self.delayed), float(self.served)),
            "gave_up": self.gave_up,
        }
