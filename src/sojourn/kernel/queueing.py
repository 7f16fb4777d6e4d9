"""A line of waiting entities: who is next, and how long they waited."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Final, final

from mypy_extensions import i64

from sojourn.kernel.ordering import is_lower, rank_of
from sojourn.kernel.queue_index import KeyInputs, PriorityIndex, TurnIndex
from sojourn.kernel.state import Owned, Saved, SavedSince2, Transient
from sojourn.kernel.statistics import Level, ratio

if TYPE_CHECKING:
    from sojourn.kernel.block import Expression
    from sojourn.kernel.bounded_order import BoundedOrder
    from sojourn.kernel.entity import Entity
    from sojourn.kernel.resource import Resource
    from sojourn.kernel.simulation import Simulation
    from sojourn.kernel.split_order import SplitOrder
    from sojourn.kernel.streams import Stream
    from sojourn.kernel.waiting_room import WaitingRoom

BY_PRIORITY: Final = 0
FIFO: Final = 1
LIFO: Final = 2
RANDOM: Final = 3
BY_EXPRESSION: Final = 4

# Up to this many requests, walking a queue is quicker than keeping an index of it.
SHORT: Final = 12.0
# And up to this many, than searching by bounds or by drawing.
LONG: Final = 128.0


class Request:
    """An entity's place in a queue. `resource` is None while it is not waiting."""

    def __init__(self, entity: Entity) -> None:
        self.entity: Final = entity
        self.resource: Saved[Resource | None] = None
        self.amount: Saved[float] = 0.0
        self.since: Saved[float] = 0.0
        self.priority: Saved[float] = 0.0
        self.previous: Transient[Request | None] = None
        self.next: Transient[Request | None] = None
        # The entity's next request, when it waits for several resources together.
        self.sibling: Saved[Request | None] = None
        # Counts the requests of the whole run, to order those made in one instant.
        self.arrival: Saved[i64] = 0

    def goes_before(self, other: Request) -> bool:
        """Returns whether it has the better claim, by priority and then arrival, among different queues."""
        if self.priority != other.priority:
            return self.priority > other.priority
        return self.arrival < other.arrival


# Shared by the queues that have never had a victim or a preempter, and so never changed.
_NOBODY: Final[list[Request]] = []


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


def _place_in(requests: list[Request], request: Request) -> i64:
    """How many of some requests, which are listed best first, go before this one."""
    low: i64 = 0
    high: i64 = len(requests)
    while low < high:
        middle = (low + high) >> 1
        if requests[middle].goes_before(request):
            low = middle + 1
        else:
            high = middle
    return low


def _insert(requests: list[Request], request: Request) -> None:
    at = _place_in(requests, request)
    if at == len(requests):
        requests.append(request)
    else:
        requests.insert(at, request)


def _drop(requests: list[Request], request: Request) -> None:
    at = _place_in(requests, request)
    while requests[at] is not request:
        at += 1
    requests.pop(at)


@final
class WaitQueue:
    """The requests that wait for one resource, as a linked list in its `order`, with their statistics."""

    def __init__(self, now: float) -> None:
        # What every request reads comes first, to lie together in memory.
        self.head: Saved[Request | None] = None
        self.tail: Saved[Request | None] = None
        self.order: i64 = BY_PRIORITY
        self.room: WaitingRoom | None = None
        # The resources that its joint requests are for, and how many are for each.
        self.joined: Saved[dict[Resource, int] | None] = None
        self.length: Final[Owned[Level]] = Level(now)
        self.served: Saved[i64] = 0
        self.delayed: Saved[i64] = 0
        self.gave_up: Saved[i64] = 0
        self.dropped: SavedSince2[i64] = 0
        self.total_wait: Saved[float] = 0.0
        self.longest_wait: Saved[float] = 0.0
        self.key: Expression | None = None
        # Whether the key reads nothing but the waiter itself and `key_inputs`, so that its value can be kept.
        self.key_is_own = False
        self.key_inputs: KeyInputs | None = None
        # If it reads more, its parts: see `index_order`. A Python function's are found `when_long`.
        self.split: SplitOrder | None = None
        self.bounded: BoundedOrder | None = None
        self.when_long: Callable[[WaitQueue], None] | None = None
        self.stream: Stream | None = None
        self._index: Transient[PriorityIndex | None] = None
        self._turns: Transient[TurnIndex | None] = None
        self._bag: Saved[_Bag | None] = None
        # Those that want back what was taken from them, and all that may preempt; each list has the best first.
        self.victims: Saved[list[Request]] = _NOBODY
        self.preempters: Saved[list[Request]] = _NOBODY
        # How many of the preempters want each amount.
        self.preempted_amounts: Transient[dict[float, int] | None] = None
        self._leader: Transient[Request | None] = None
        self._leader_as_of: Transient[i64] = -1

    def add_victim(self, now: float, request: Request, preempts: bool) -> None:
        """Adds a victim's request, which counts in the length but stands apart from the line."""
        self.length.set(now, self.length.value + 1.0)
        if self.victims is _NOBODY:
            self.victims = []
        _insert(self.victims, request)
        if preempts:
            self.add_preempter(request)

    def remove_victim(self, now: float, request: Request, preempts: bool) -> None:
        """Undoes `add_victim`."""
        self.length.set(now, self.length.value - 1.0)
        _drop(self.victims, request)
        if preempts:
            self.drop_preempter(request)

    def add_preempter(self, request: Request) -> None:
        """Notes that a request in the queue may preempt."""
        if self.preempters is _NOBODY:
            self.preempters = []
        _insert(self.preempters, request)
        if self.preempted_amounts is None:
            self.preempted_amounts = {}
        self.preempted_amounts[request.amount] = self.preempted_amounts.get(request.amount, 0) + 1

    def drop_preempter(self, request: Request) -> None:
        """Undoes `add_preempter`."""
        _drop(self.preempters, request)
        amounts = self.preempted_amounts
        assert amounts is not None
        amounts[request.amount] -= 1
        if amounts[request.amount] == 0:
            del amounts[request.amount]

    def least_to_preempt(self) -> float:
        """The least amount that a request which may preempt wants."""
        least = math.inf
        for amount in self.preempted_amounts or {}:
            least = min(least, amount)
        return least

    def link(self, ring: list[Request], change: int) -> None:
        """Counts a joint request in, with a change of 1, or out, with -1."""
        joined = self.joined or {}
        for request in ring:
            resource = request.resource
            if resource is not None:
                joined[resource] = joined.get(resource, 0) + change
                if joined[resource] == 0:
                    del joined[resource]
        self.joined = joined or None

    def add(self, now: float, request: Request) -> None:
        """Puts a request at its place in the line."""
        self.length.set(now, self.length.value + 1.0)
        if self.room is not None:
            self.room.added(request)
        if self.order > FIFO or self._index is not None or self._turns is not None:
            self._insert(request)
        elif self.tail is None:
            self.head = request
            self.tail = request
        elif request.priority <= self.tail.priority:
            self.tail.next = request
            request.previous = self.tail
            self.tail = request
        else:
            self._insert(request)

    def _insert(self, request: Request) -> None:
        after = self.tail
        self._leader_as_of = -1
        when_long = self.when_long
        if when_long is not None and self.length.value > SHORT:
            self.when_long = None
            self._turns = None
            when_long(self)
        if self.order == BY_PRIORITY:
            if after is not None and request.priority > after.priority:
                after = self._last_before(request.priority)
        elif self.order == LIFO:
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
        if self._turns is not None:
            self._turns.add(request)

    def remove(self, now: float, request: Request) -> None:
        """Takes a request out of the line, wherever it stands."""
        self.length.set(now, self.length.value - 1.0)
        if self.room is not None:
            self.room.removed(request)
        if self._index is not None:
            self._index.removing(request)
            if self.head is self.tail:
                self._index = None
        if self._turns is not None:
            self._turns.remove(request)
            if self.head is self.tail:
                self._turns = None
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

    def _last_before(self, priority: float) -> Request | None:
        """The request behind which a new one of this priority goes."""
        index = self._index
        if index is None:
            if self.length.value <= SHORT:
                after = self.tail
                while after is not None and after.priority < priority:
                    after = after.previous
                return after
            index = PriorityIndex(self.head)
            self._index = index
        return index.last_before(priority)

    def is_short(self) -> bool:
        """Whether it is quicker to walk than to search."""
        return self.length.value <= SHORT

    def indexed(self, sim: Simulation, limit: float, overtakes: bool) -> TurnIndex | None:
        """An index in which all the requests for at most `limit` are ranked; or None if the line is to be walked."""
        turns = self._turns
        if self.key_inputs is not None:
            are_steady = self.key_inputs.are_steady()
            if turns is not None and turns.contest is not None:
                if not are_steady or (turns.contest.can_tell and self.key_inputs.change_within(self.length.value)):
                    return None
                turns = None
            if not are_steady:
                self._turns = None
                return None
        if turns is None:
            if self.length.value <= SHORT or (limit == math.inf and not self.key_is_own):
                return None
            key = self.key if self.key_is_own else None
            turns = self._index_turns(key, overtakes)
        return turns if turns.rank_within(sim, limit) else None

    def _index_turns(self, key: Expression | None, overtakes: bool) -> TurnIndex:
        turns = TurnIndex(key, self.order == BY_PRIORITY, self.order == LIFO, overtakes)
        line = self.line()
        if self.order == LIFO:
            line.reverse()
        for request in line:
            turns.add(request)
        self._turns = turns
        return turns

    def _contenders(self, sim: Simulation) -> list[Request]:
        """Those for whom the ORDER's expression may be lowest, in the order of the line."""
        split, turns = self.split, self._turns
        if split is None or (turns is None and self.is_short()):
            return self.line()
        version = split.kinds.version(sim)
        if version < 0:
            self._turns = None
            return self.line()
        if turns is None or turns.version != version:
            turns = self._index_turns(split.own, False)
            turns.split = split
            turns.version = version
        return split.contenders(sim, turns) or self.line()

    def lowest_by_bounds(self, sim: Simulation, limit: float) -> Request | None:
        """The first of the requests for at most `limit`, if there is one and a bounded ORDER tells which."""
        bounded, turns = self.bounded, self._turns
        if bounded is None or self.key is None or self.length.value <= LONG:
            return None
        if self.key_inputs is not None and not self.key_inputs.change_within(self.length.value):
            # Sorting afresh at each change costs less.
            return None
        version = bounded.kinds.version(sim)
        if version < 0:
            return None
        turns = turns or self._index_turns(None, bounded.overtakes)
        if turns.key is not None:
            return None
        if turns.contest is None or turns.version != version:
            turns.contest = bounded.contest(self.key, self.line())
            turns.version = version
        return turns.contest.lowest(sim, limit)

    def forget_rank(self, request: Request) -> None:
        """Hears that the parameters of a request's entity have changed."""
        if self._turns is not None:
            self._turns.forget_rank(request)

    def _random_access(self) -> _Bag:
        bag = self._bag
        if bag is None:
            bag = _Bag()
            self._bag = bag
        return bag

    def any_or_none(self) -> Request | None:
        """Under a random order, draws one of the line or None, each as likely as another."""
        requests, stream = self._random_access().requests, self.stream
        assert stream is not None
        at = i64(stream.draw() * float(len(requests) + 1))
        return requests[at] if at < len(requests) else None

    def any_of_many(self) -> Request | None:
        """Under a random order, draws one of a long line. Of a shorter one, it returns None."""
        requests = self._random_access().requests
        stream = self.stream
        assert stream is not None
        return requests[i64(stream.draw() * float(len(requests)))] if float(len(requests)) > LONG else None

    def requests(self) -> list[Request]:
        """All that wait here: the victims, and then the line in its order."""
        return self.victims + self.line() if len(self.victims) > 0 else self.line()

    def line(self) -> list[Request]:
        """Those that have yet to be granted anything, in the queue's order."""
        found: list[Request] = []
        request = self.head
        while request is not None:
            found.append(request)
            request = request.next
        return found

    def first(self, sim: Simulation) -> Request | None:
        """Returns the request whose turn it is. A random order draws afresh."""
        if self.order < RANDOM or self.head is self.tail:
            return self.head
        return self.best_of(sim, self._random_access().requests) if self.order == RANDOM else self._lowest(sim)

    def _lowest(self, sim: Simulation) -> Request:
        """The request for which the ORDER's expression is lowest."""
        turns = self.indexed(sim, math.inf, False) if self.key_is_own else None
        node = None if turns is None or turns.by_partners else turns.main.tree.first
        if node is not None:
            return node.item
        return self.lowest_by_bounds(sim, math.inf) or self.best_of(sim, self._contenders(sim))

    def leader(self, sim: Simulation) -> Request | None:
        """Like `first`, but an ORDER's expression is evaluated only once between two changes."""
        if self.order != BY_EXPRESSION:
            return self.head
        leader = self._leader
        if self._leader_as_of != sim.changes or leader is None or leader.resource is None:
            self._leader = self.first(sim)
            self._leader_as_of = sim.changes
        return self._leader

    def best_of(self, sim: Simulation, requests: list[Request]) -> Request:
        """Whose turn it is among some requests, which are listed in the queue's order."""
        best = requests[0]
        stream = self.stream
        key = self.key
        if stream is not None:
            return requests[i64(stream.draw() * float(len(requests)))]
        if key is not None:
            sim.charge(len(requests))
            lowest = rank_of(key, sim, best.entity)
            for at in range(1, len(requests)):
                rank = rank_of(key, sim, requests[at].entity)
                if is_lower(rank, lowest):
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
            return is_lower(rank_of(key, sim, entity), rank_of(key, sim, self._lowest(sim).entity))
        return self.order == BY_PRIORITY and priority > head.priority

    def count_wait(self, wait: float) -> None:
        """Adds a wait that has ended with a grant to the statistics."""
        self.served += 1
        if wait > 0.0:
            self.delayed += 1
            self.total_wait += wait
            if wait > self.longest_wait:
                self.longest_wait = wait

    def reset(self, now: float) -> None:
        """Forgets the statistics so far."""
        self.length.reset(now)
        self.served = 0
        self.delayed = 0
        self.gave_up = 0
        self.dropped = 0
        self.total_wait = 0.0
        self.longest_wait = 0.0

    def figures(self, now: float) -> dict[str, Any]:
        """Returns the statistics of the line's length and of the waits."""
        figures: dict[str, Any] = {
            "entries": self.served,
            "queue": int(self.length.value),
            "mean_queue": self.length.mean(now),
            "max_queue": int(self.length.peak),
            "mean_wait": ratio(self.total_wait, float(self.served)),
            "max_wait": self.longest_wait if self.served > 0 else None,
            "share_waited": ratio(float(self.delayed), float(self.served)),
            "gave_up": self.gave_up,
        }
        if self.room is not None:
            figures["dropped"] = self.dropped
        return figures
