"""A CHANNEL: values that some entities send, and others receive."""

from __future__ import annotations

import math
from typing import Any, cast, final

from mypy_extensions import i64

from sojourn.components.channel.matching import Matcher
from sojourn.components.channel.orders import ANY, ONE, TO_PYTHON, Item, Order, order_of
from sojourn.components.channel.ranking import Ranking
from sojourn.errors import Fault
from sojourn.kernel import limits
from sojourn.kernel.entity import Entity
from sojourn.kernel.following import Followed
from sojourn.kernel.limits import UNLIMITED
from sojourn.kernel.linked import linked
from sojourn.kernel.overtaking import guess
from sojourn.kernel.queue_groups import copy_order
from sojourn.kernel.queueing import Request
from sojourn.kernel.resource import Hooks, Resource
from sojourn.kernel.sifting.sieve import SHORT
from sojourn.kernel.sifting.sifted import Effort, Sifted
from sojourn.kernel.simulation import Simulation
from sojourn.kernel.state import Owned, Saved, Transient
from sojourn.kernel.statistics import Level, ratio, utilization
from sojourn.kernel.values import array_of, number_text, whole


@final
class Inlet(Resource):
    """Where senders wait for room."""

    def __init__(self, channel: Channel, now: float) -> None:
        super().__init__(channel.name, "channel", now)
        self.channel = channel

    def fits(self, sim: Simulation, entity: Entity, amount: float) -> bool:
        return self.channel.level.value < self.channel.capacity

    def exhausted(self) -> bool:
        return self.channel.level.value >= self.channel.capacity

    def hand_over(self, sim: Simulation, entity: Entity, amount: float) -> None:
        order = cast(Order, entity.request)
        self.channel.store(sim, order.value, order.slot == TO_PYTHON)
        order.value = None
        sim.tell("send", entity, self, 1.0)
        if self.hooks is not None:
            sim.react(self.hooks.on_enter, entity)

    def serve(self, sim: Simulation) -> None:
        self.channel.serve(sim)

    def describe_wait(self, amount: float) -> str:
        return f"room in channel {self.name}"


@final
class Channel(Sifted):
    """Holds values from when they are sent until they are received.

    Its own queue is that of the receivers, any of whom is served as soon as it can be. Senders wait at its
    `inlet`.
    """

    def __init__(self, name: str, now: float, capacity: float = math.inf) -> None:
        super().__init__(name, "channel", now)
        self.overtake = True
        self.capacity = (
            math.inf if capacity in (math.inf, UNLIMITED) else float(whole(capacity, "a channel's capacity", 1.0))
        )
        # Items are taken oldest first, unless one of these says otherwise.
        self.newest_first = False
        self.ranking: Ranking | None = None
        self.level: Owned[Level] = Level(now)
        self.oldest: Saved[Item | None] = None
        self.newest: Saved[Item | None] = None
        self.serial: Saved[i64] = 0
        self.received: Saved[i64] = 0
        self.total_stay: Saved[float] = 0.0
        self.longest_stay: Saved[float] = 0.0
        self.serving: Transient[bool] = False
        self.changed: Transient[bool] = False
        # Whether some WHERE can change its mind with nothing to announce it.
        self.unsteady: Saved[bool] = False
        self._inlet: Transient[Inlet | None] = None
        # Items that have been received are used again.
        self._spare: Transient[Item | None] = None
        self.effort: Transient[Effort] = Effort()
        self.matcher: Transient[Matcher | None] = None
        self.ranks_are_numbers: Transient[bool] = True
        self.has_had_python: Transient[bool] = False

    @property
    def inlet(self) -> Inlet:
        """Where senders wait. It is made when first needed, to take on the order and hooks of the receivers."""
        inlet = self._inlet
        if inlet is None:
            inlet = Inlet(self, self.level.since)
            copy_order(self.queue, inlet.queue)
            if self.hooks is not None:
                inlet.hooks = Hooks(self.hooks.on_queue, self.hooks.on_enter, None)
            self._inlet = inlet
        return inlet

    def send(self, sim: Simulation, entity: Entity, value: object, is_python: bool) -> bool:
        """Sends a value. Returns whether it is in the channel; if not, the entity is woken when it is."""
        order = order_of(entity)
        order.value = value
        order.slot = TO_PYTHON if is_python else 0
        done = self.inlet.acquire(sim, entity, 1.0, entity.priority)
        self.serve(sim)
        return done

    def receive(self, sim: Simulation, entity: Entity, slot: i64, count: i64, where: Followed | None) -> bool:
        """Asks for items, into the parameter at `slot`. Returns whether the entity has them; if not, it waits."""
        done = self.draft(sim, order_of(entity), slot, count, where)
        if done:
            self.queue.served += 1
            self.hand_over(sim, entity, 1.0)
            self.serve(sim)
        else:
            self.queue_entity(sim, entity, float(max(count, 1)), entity.priority)
        return done

    def draft(self, sim: Simulation, order: Order, slot: i64, count: i64, where: Followed | None) -> bool:
        """Fills in a receiver's order, and returns whether it can be served at once."""
        if float(count) > self.capacity:
            limit = f"whose capacity is {number_text(self.capacity)}"
            raise Fault(f"{count} items can never be together in channel {self.name}, {limit}")
        if where is not None:
            self._consider_matcher(sim)
            for subject in where.subjects:
                subject.subscribe(self)
            self.unsteady = self.unsteady or not self.is_steady(where)
        if self.unsteady:
            # What those who wait would take may have changed with the clock.
            self.serve(sim)
        order.slot = slot
        order.count = count
        order.where = where
        order.form = None
        order.seen = 0
        order.found = None
        before = sim.charged
        done = self.can_serve(sim, order)
        if where is not None and self.matcher is None:
            self.effort.add(sim.charged - before)
        return done

    def store(self, sim: Simulation, value: object, is_python: bool) -> None:
        """Adds a value as the newest item, without asking whether there is room."""
        if self.level.value >= float(limits.ARRAY_LENGTH):
            hint = "they are sent faster than they are received: give it a CAPACITY"
            raise Fault(f"channel {self.name} holds more than {limits.ARRAY_LENGTH:,} items", hint)
        self.serial += 1
        item = self._spare
        if item is None:
            item = Item()
        else:
            self._spare = item.next
            item.next = None
        item.value = value
        item.is_python = is_python
        item.since = sim.now
        item.serial = self.serial
        newest = self.newest
        item.previous = newest
        if newest is None:
            self.oldest = item
        else:
            newest.next = item
        self.newest = item
        self.level.set(sim.now, self.level.value + 1.0)
        if is_python:
            self.has_had_python = True
        if self.ranking is not None:
            self.ranking.add(sim, item)
        if self.matcher is not None:
            self.matcher.add_item(sim, item)

    def _take(self, sim: Simulation, item: Item, python: bool) -> object:
        if self.matcher is not None:
            self.matcher.remove_item(item)
        if self.ranking is not None:
            self.ranking.remove(item)
        previous = item.previous
        following = item.next
        if previous is None:
            self.oldest = following
        else:
            previous.next = following
        if following is None:
            self.newest = previous
        else:
            following.previous = previous
        item.previous = None
        item.next = self._spare
        self._spare = item
        stay = sim.now - item.since
        self.received += 1
        self.total_stay += stay
        self.longest_stay = max(self.longest_stay, stay)
        self.level.set(sim.now, self.level.value - 1.0)
        value = item.seen_by(python)
        item.value = None
        return value

    def items(self) -> list[Item]:
        """Returns the items that it holds, oldest first."""
        return linked(self.oldest, "next")

    def first_item(self) -> Item | None:
        """Returns the item that is taken next."""
        if self.ranking is not None:
            return self.ranking.first()
        return self.newest if self.newest_first else self.oldest

    def item_after(self, item: Item) -> Item | None:
        """Returns the item that is taken after this one."""
        if self.ranking is not None:
            return self.ranking.after(item)
        return item.previous if self.newest_first else item.next

    def exhausted(self) -> bool:
        return self.oldest is None

    def exhausts_mirrors(self) -> bool:
        return self.level.value <= float(SHORT)

    def _consider_matcher(self, sim: Simulation) -> Matcher | None:
        """Drops a matcher that is spent, and makes one if it pays. Returns the one to use."""
        matcher = self.matcher
        if matcher is None and self.effort.pays_for(self.level.value + self.queue.length.value):
            matcher = Matcher(self)
            self.keep(sim, matcher)
        if matcher is not None and matcher.spent:
            matcher = None
            self.mirrors = None
        self.matcher = matcher
        return matcher

    def next_served(self, sim: Simulation) -> Request | None:
        if self.oldest is None:
            return None
        matcher = self._consider_matcher(sim)
        if matcher is not None:
            tried: i64 = 0
            guessed = None if matcher.by_key else guess(sim, self.queue, math.inf, tried)
            while guessed is not None and not self.can_serve(sim, guessed):
                tried += 1
                guessed = guess(sim, self.queue, math.inf, tried)
            return guessed or matcher.next_served(sim)
        before = sim.charged
        request = super().next_served(sim)
        self.effort.add(sim.charged - before)
        return request

    def can_serve(self, sim: Simulation, request: Request) -> bool:
        order = cast(Order, request)
        least = order.least()
        if self.level.value < float(least):
            return False
        where = order.where
        if where is None:
            return True
        matcher = self.matcher
        form = None if matcher is None else matcher.form_of(order, where)
        if matcher is not None and form is not None:
            order.found = matcher.matches(sim, order, where, form)
            order.lacks = least - len(order.found)
            if order.lacks > 0:
                order.found = None
            return order.lacks <= 0
        if order.seen == 0 or self._has_new_match(sim, order, where):
            order.found = self._matches(sim, order, where)
            if len(order.found) >= least:
                return True
        order.found = None
        if self.is_steady(where):
            order.seen = self.serial
        return False

    def is_steady(self, where: Followed) -> bool:
        """Whether an item that it has passed over needs another look only when the channel hears of a change."""
        reads_channel = self.listeners is not None and self in self.listeners
        return not (where.opaque or where.drifts or where.thresholds or reads_channel)

    def _has_new_match(self, sim: Simulation, order: Order, where: Followed) -> bool:
        item = self.newest
        while item is not None and item.serial > order.seen:
            if self.wanted(sim, order, where, item):
                return True
            item = item.previous
        return False

    def _matches(self, sim: Simulation, order: Order, where: Followed) -> list[Item]:
        most = 1 if order.count == ONE else order.count
        found: list[Item] = []
        item = self.first_item()
        while item is not None and len(found) != most:
            if self.wanted(sim, order, where, item):
                found.append(item)
            item = self.item_after(item)
        return found

    def wanted(self, sim: Simulation, order: Order, where: Followed, item: Item) -> bool:
        """Returns whether an item matches an order's WHERE."""
        sim.charge(1)
        sim.item = item.seen_by(order.slot == TO_PYTHON)
        sim.asker = order.entity
        return where.number(sim, order.entity, self, order.entity.block.span) != 0.0

    def hand_over(self, sim: Simulation, entity: Entity, amount: float) -> None:
        order = cast(Order, entity.request)
        python = order.slot == TO_PYTHON
        found = order.found
        taken = 1
        if order.count == ONE:
            got = self._take(sim, cast(Item, self.first_item()) if found is None else found[0], python)
        else:
            if found is None:
                taken = int(self.level.value) if order.count == ANY else order.count
                values = [self._take(sim, cast(Item, self.first_item()), python) for _ in range(taken)]
            else:
                taken = len(found)
                values = [self._take(sim, item, python) for item in found]
            got = values if python else array_of(values)
        if order.where is not None:
            order.found = None
            order.where = None
        if python:
            order.got = got
        else:
            entity.set(order.slot, got)
        sim.tell("receive", entity, self, float(taken))
        if self.hooks is not None:
            sim.react(self.hooks.on_leave, entity)

    def serve(self, sim: Simulation) -> None:
        """Serves receivers and senders until none can be: each may make way for the other."""
        self.changed = True
        # What hears of its changes may change what a WHERE reads.
        if self.serving:
            return
        self.serving = True
        inlet = self.inlet
        while self.changed:
            self.changed = False
            request = None if self.queue.head is None else self.next_served(sim)
            if request is not None:
                self.admit(sim, request)
                self.changed = True
            elif inlet.queue.head is not None:
                request = inlet.next_served(sim)
                if request is not None:
                    inlet.admit(sim, request)
                    self.changed = True
            if not self.changed and self.listeners is not None:
                self._tell_others(sim)
        self.serving = False

    def _tell_others(self, sim: Simulation) -> None:
        for listener in list(self.listeners or ()):
            if listener is not self:
                sim.notices.deliver(sim, listener)

    def parameters_changed(self, sim: Simulation, request: Request) -> None:
        super().parameters_changed(sim, request)
        if self.matcher is not None:
            self.matcher.doubt()

    def serve_now(self, sim: Simulation) -> None:
        self.hear(sim)

    def hear(self, sim: Simulation) -> None:
        """Something that a WHERE reads has changed, so the items that it has passed over may match now."""
        if self.queue.head is not None:
            if self.matcher is not None and not self.matcher.spent:
                self.matcher.doubt()
            else:
                self.effort.add(int(self.queue.length.value))
                for request in self.queue.requests():
                    cast(Order, request).seen = 0
            self.serve(sim)

    def describe_wait(self, amount: float) -> str:
        return f"{'an item' if amount == 1.0 else number_text(amount) + ' items'} from channel {self.name}"

    def reset(self, sim: Simulation) -> None:
        super().reset(sim)
        self.inlet.reset(sim)
        self.level.reset(sim.now)
        self.received = 0
        self.total_stay = 0.0
        self.longest_stay = 0.0

    def measure(self, sim: Simulation, what: str) -> float:
        if what in ("level", "occupied"):
            return self.level.value
        if what in ("left", "capacity"):
            if self.capacity == math.inf:
                raise Fault(f"channel {self.name} has no CAPACITY")
            return self.capacity if what == "capacity" else self.capacity - self.level.value
        return super().measure(sim, what)

    def figures(self, sim: Simulation) -> dict[str, Any]:
        """Those of the items, then of the receivers, then of the senders."""
        now = sim.now
        limited = self.capacity < math.inf
        senders = self.inlet.queue.figures(now)
        return (
            {
                "capacity": self.capacity if limited else None,
                "level": self.level.value,
                "mean_level": self.level.mean(now),
                "max_level": self.level.peak,
                "utilization": utilization(self.level.mean(now), self.capacity) if limited else None,
                "sent": senders.pop("entries"),
                "received": self.received,
                "mean_stay": ratio(self.total_stay, float(self.received)),
                "max_stay": self.longest_stay if self.received > 0 else None,
            }
            | super().figures(sim)
            | {f"send_{key}": figure for key, figure in senders.items()}
        )
