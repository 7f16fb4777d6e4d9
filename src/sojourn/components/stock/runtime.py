"""A STOCK: goods that outlive the entities that bring and take them. Each item has its own queues."""

from __future__ import annotations

import math
from typing import Any, Final, final

from sojourn.components.stock.deliveries import Deliveries
from sojourn.errors import Fault
from sojourn.kernel.component import Component
from sojourn.kernel.decimals import add
from sojourn.kernel.entity import Entity
from sojourn.kernel.lending.amounts import SLACK, check_quantity, room_left
from sojourn.kernel.limits import UNLIMITED
from sojourn.kernel.queue_groups import copy_limit, copy_order, summed_figures
from sojourn.kernel.queueing import Request, WaitQueue
from sojourn.kernel.resource import Hooks, Resource
from sojourn.kernel.sifting.sifted import Sifted
from sojourn.kernel.simulation import Simulation
from sojourn.kernel.state import Owned, Saved, Transient
from sojourn.kernel.statistics import Level, ratio, utilization
from sojourn.kernel.values import as_name, finite, fold, number_text

# Up to this many items with deliveries that wait, looking at each is quicker than an index.
_FEW: Final = 16


@final
class Counter(Sifted):
    """Where entities wait to bring in, or to take out, one item."""

    def __init__(self, stock: Stock, item: str, level: Level, inward: bool, now: float) -> None:
        super().__init__(f"{stock.name}.{item}", "stock", now)
        self.stock: Final = stock
        self.item = item
        self.level: Final[Owned[Level]] = level
        self.inward: Final = inward
        self.moved: Saved[float] = 0.0
        self.overtake = stock.rules.overtake
        copy_order(stock.rules.queue, self.queue)
        if not inward:
            copy_limit(stock.rules.queue, self.queue)
        self.take_hooks()

    def take_hooks(self) -> None:
        """Takes on the hooks of its stock, if that has any."""
        hooks = self.stock.rules.hooks
        if hooks is not None:
            self.hooks = Hooks(hooks.on_queue, hooks.on_enter if self.inward else hooks.on_leave, None)

    def fits(self, sim: Simulation, entity: Entity, amount: float) -> bool:
        if self.inward:
            return self.stock.total.value + amount <= self.stock.capacity * SLACK
        return amount <= self.level.value * SLACK

    def largest_fit(self) -> float:
        if self.inward:
            return room_left(self.stock.capacity * SLACK, self.stock.total.value)
        return self.level.value * SLACK

    def grant(self, sim: Simulation, entity: Entity, amount: float) -> None:
        self.moved = add(self.moved, amount)
        # Taking all but a rounding error takes all, so that empty reads exactly 0.
        change = amount if self.inward else -amount if amount * SLACK < self.level.value else -self.level.value
        self.level.set(sim.now, finite(add(self.level.value, change)))
        self.stock.total.set(sim.now, max(0.0, add(self.stock.total.value, change)))
        if self.inward:
            self.stock.unsettled.append(self.stock.shelf(sim, self.item).outward)

    def enqueue(self, sim: Simulation, request: Request, amount: float, priority: float) -> None:
        super().enqueue(sim, request, amount, priority)
        awaited = self.stock.awaited
        if awaited is not None and not self.inward:
            awaited[self] = None

    def exhausts_mirrors(self) -> bool:
        return False

    def serve(self, sim: Simulation) -> None:
        if not self.inward:
            self.stock.unsettled.append(self)
        self.stock.settle(sim)

    def describe_wait(self, amount: float) -> str:
        room = "room for " if self.inward else ""
        return f"{room}{number_text(amount)} {self.item} in stock {self.stock.name}"


@final
class Shelf:
    """One item of a stock: its level, and the counters at which it comes in and goes out."""

    def __init__(self, stock: Stock, item: str, level: Level, now: float) -> None:
        self.item = item
        self.level: Final = level
        self.inward: Final = Counter(stock, item, level, True, now)
        self.outward: Final = Counter(stock, item, level, False, now)


@final
class Stock(Component):
    """Holds an amount of each of several items, which share one capacity."""

    def __init__(self, name: str, now: float, capacity: float = math.inf) -> None:
        super().__init__(name, "stock", "resources")
        self.capacity = math.inf if capacity == UNLIMITED else check_quantity(capacity, "a stock's capacity")
        self.total: Final[Owned[Level]] = Level(now)
        # Holds the order and the hooks that each item's queues take on.
        self.rules = Resource(name, "stock", now)
        self.shelves: Saved[dict[str, Shelf]] = {}
        self._by_spelling: Transient[dict[str, Shelf]] = {}
        # Counters whose takers may now be served, and counters at which deliveries wait for room.
        self.unsettled: Transient[list[Counter]] = []
        self._delivering: Saved[dict[Counter, None]] = {}
        self._deliveries: Transient[Deliveries | None] = None
        # Once its QUEUE has been read: the counters at which takers wait, among some at which none does any more.
        self.awaited: Transient[dict[Counter, None] | None] = None

    def fill(self, sim: Simulation, item: str, amount: float) -> None:
        """Sets an item's level at the start."""
        self.shelf(sim, item).level.value = check_quantity(amount, f"the level of {item}")
        self.total.value = add(self.total.value, amount)
        if self.total.value > self.capacity * SLACK:
            raise Fault(f"the items of stock {self.name} exceed its capacity of {number_text(self.capacity)}")
        self.shelf(sim, item).level.reset(sim.now)
        self.total.reset(sim.now)

    def shelf(self, sim: Simulation, item: str) -> Shelf:
        """Returns the shelf of an item, which is made empty if the item is new."""
        shelf = self._by_spelling.get(item)
        if shelf is None:
            shelf = self.shelves.get(fold(item))
            if shelf is None:
                sim.count_part()
                shelf = self._empty_shelf(item)
                self.shelves[fold(item)] = shelf
            self._by_spelling[item] = shelf
        return shelf

    def _empty_shelf(self, item: str) -> Shelf:
        return Shelf(self, item, Level(self.total.since), self.total.since)

    def move(self, sim: Simulation, entity: Entity, item: str, amount: float, inward: bool) -> bool:
        """Brings in or takes out. Returns whether that is done; if not, the entity is woken when it is."""
        if check_quantity(amount) > self.capacity:
            raise Fault(
                f"{number_text(amount)} can never fit in stock {self.name}, "
                f"whose capacity is {number_text(self.capacity)}"
            )
        if amount == 0.0:
            return True
        shelf = self.shelf(sim, item)
        counter = shelf.inward if inward else shelf.outward
        done = counter.acquire(sim, entity, amount, entity.priority)
        if inward and not done:
            self._delivering[counter] = None
            if self._deliveries is not None and counter.mirrors is None:
                counter.keep(sim, self._deliveries)
        self.settle(sim)
        return done

    def settle(self, sim: Simulation) -> None:
        """Serves takers and deliveries until none can be: each may make way for the other."""
        while True:
            if self.unsettled:
                counter = self.unsettled[-1]
                request = None if counter.queue.head is None else counter.next_served(sim)
                if request is None:
                    self.unsettled.pop()
                else:
                    counter.admit(sim, request)
            elif not self._delivering or not self._admit_delivery(sim):
                break
        self.announce(sim)

    def _admit_delivery(self, sim: Simulation) -> bool:
        is_indexed = len(self._delivering) > _FEW and self.rules.queue.stream is None
        best = self._first_indexed(sim) if is_indexed else self._first_delivery(sim)
        if best is None or best.resource is None:
            return False
        best.resource.admit(sim, best)
        return True

    def _first_indexed(self, sim: Simulation) -> Request | None:
        """Does what `_first_delivery` does, by going through those that fit, unless too many of them are held up."""
        deliveries = self._deliveries
        if deliveries is None:
            deliveries = Deliveries()
            self._deliveries = deliveries
            for counter in self._delivering:
                counter.keep(sim, deliveries)
        room = room_left(self.capacity * SLACK, self.total.value)
        node = deliveries.tree.first_within(room)
        for _ in range(len(self._delivering)):
            if node is None:
                return None
            resource = node.item.resource
            if resource is not None and resource.next_served(sim) is node.item:
                return node.item
            node = node.next_within(room)
        return self._first_delivery(sim)

    def _first_delivery(self, sim: Simulation) -> Request | None:
        """The delivery with the best claim, of those that their items' queues would let in now."""
        best: Request | None = None
        for counter in list(self._delivering):
            if counter.queue.head is None:
                del self._delivering[counter]
                continue
            request = counter.next_served(sim)
            if request is not None and (best is None or request.goes_before(best)):
                best = request
        return best

    def reset(self, sim: Simulation) -> None:
        self.total.reset(sim.now)
        for shelf in self.shelves.values():
            shelf.level.reset(sim.now)
            for counter in (shelf.inward, shelf.outward):
                counter.reset(sim)
                counter.moved = 0.0

    def measure(self, sim: Simulation, what: str) -> float:
        if what in ("level", "occupied"):
            return self.total.value
        if what in ("left", "capacity"):
            if self.capacity == math.inf:
                raise Fault(f"stock {self.name} has no CAPACITY")
            return self.capacity if what == "capacity" else max(0.0, add(self.capacity, -self.total.value))
        if what == "queue":
            return self._takers_waiting()
        return self.read_figure(sim, self._totals(sim.now), what)

    def _takers_waiting(self) -> float:
        counters = [shelf.outward for shelf in self.shelves.values()] if self.awaited is None else list(self.awaited)
        awaited = {counter: None for counter in counters if counter.queue.head is not None}
        self.awaited = awaited
        return sum([counter.queue.length.value for counter in awaited], 0.0)

    def answers_all_alike(self) -> bool:
        return True

    def inspect(self, sim: Simulation, entity: Entity, what: str, argument: object) -> object:
        if argument is None:
            return self.measure(sim, what)
        item = as_name(argument)
        # Reading an item must not add it to the results.
        shelf = self._by_spelling.get(item) or self.shelves.get(fold(item)) or self._empty_shelf(item)
        if what == "level":
            return shelf.level.value
        return self.read_figure(sim, _shelf_figures(shelf, sim.now), what)

    def figures(self, sim: Simulation) -> dict[str, Any]:
        items = {shelf.item: _shelf_figures(shelf, sim.now) for shelf in self.shelves.values()}
        return self._totals(sim.now) | {"items": items}

    def _totals(self, now: float) -> dict[str, Any]:
        takers = summed_figures([shelf.outward.queue for shelf in self.shelves.values()], now)
        del takers["max_wait"]
        if self.rules.queue.room is not None:
            takers.setdefault("dropped", 0)
        limited = self.capacity < math.inf
        return {
            "capacity": self.capacity if limited else None,
            "level": self.total.value,
            "mean_level": self.total.mean(now),
            "max_level": self.total.peak,
            "utilization": utilization(self.total.mean(now), self.capacity) if limited else None,
            **takers,
        }


def _shelf_figures(shelf: Shelf, now: float) -> dict[str, Any]:
    deliveries: WaitQueue = shelf.inward.queue
    return {
        "level": shelf.level.value,
        "mean_level": shelf.level.mean(now),
        "max_level": shelf.level.peak,
        "received": shelf.inward.moved,
        "issued": shelf.outward.moved,
        "delivery_queue": int(deliveries.length.value),
        "mean_delivery_wait": ratio(deliveries.total_wait, float(deliveries.served)),
    } | shelf.outward.queue.figures(now)
