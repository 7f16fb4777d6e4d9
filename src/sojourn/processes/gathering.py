"""Channels that carry objects between processes, and batchers that gather processes."""

from __future__ import annotations

import math
from collections.abc import Awaitable, Callable, Hashable, Mapping
from typing import Any, Generic, TypeVar, cast

from sojourn.engine.conversion import from_python
from sojourn.engine.values import as_numbers, whole
from sojourn.errors import Fault
from sojourn.processes.awaitables import Outcome
from sojourn.processes.environment import Environment, Time
from sojourn.processes.expressions import require_function
from sojourn.processes.kernel.routine import real
from sojourn.processes.kernel.verbs import Computed
from sojourn.processes.part import Order, Part, Point, checked_name, set_order
from sojourn.processes.process import Process
from sojourn.resources import batcher, channel
from sojourn.resources.following import Followed

T = TypeVar("T")


class Channel(Part[channel.Channel], Generic[T]):
    """Carries any Python objects, oldest first. Any receiver that can be served is."""

    kinds = ("channel",)

    def __init__(
        self,
        env: Environment,
        name: str,
        capacity: float = math.inf,
        *,
        order: Order = "priority",
        at: Point | None = None,
    ) -> None:
        made = channel.Channel(checked_name(env, name), env.now, real(capacity, "the capacity"))
        set_order(env, made, order)
        self._declare(env, made, at)

    @property
    def level(self) -> int:
        return int(self.component.level.value)

    @property
    def items(self) -> list[T]:
        """A new list of what it holds, oldest first."""
        return [cast(T, item.seen_by(True)) for item in self.component.items()]

    def send(
        self, item: T, *, patience: Time | None = None, deadline: float | None = None, name: str | None = None
    ) -> Awaitable[None]:
        """Waits while it is full."""
        driver = self.env.driver
        routine = driver.begin("send", name, patience, deadline)
        return driver.wait(routine, self.component.send(driver.sim, routine.entity, item, True))

    def receive(
        self,
        *,
        where: Callable[[T], object] | None = None,
        patience: Time | None = None,
        deadline: float | None = None,
        name: str | None = None,
    ) -> Awaitable[T]:
        """Takes the oldest item, or the oldest for which `where` is true."""
        return self._receive("receive", channel.ONE, where, patience, deadline, name)

    def receive_many(
        self,
        count: int,
        *,
        where: Callable[[T], object] | None = None,
        patience: Time | None = None,
        deadline: float | None = None,
        name: str | None = None,
    ) -> Awaitable[list[T]]:
        """Takes the `count` oldest matches, all together."""
        number = whole(real(count, "the number of items"), "the number of items")
        return self._receive("receive_many", number, where, patience, deadline, name)

    def receive_all(
        self,
        *,
        where: Callable[[T], object] | None = None,
        patience: Time | None = None,
        deadline: float | None = None,
        name: str | None = None,
    ) -> Awaitable[list[T]]:
        """Takes every match, once there is one."""
        return self._receive("receive_all", channel.ANY, where, patience, deadline, name)

    def _receive(
        self,
        verb: str,
        count: int,
        where: Callable[[T], object] | None,
        patience: object,
        deadline: object,
        name: str | None,
    ) -> Awaitable[Any]:
        driver = self.env.driver
        test = None if where is None else self._test(where)
        routine = driver.begin(verb, name, patience, deadline)
        done = self.component.receive(driver.sim, routine.entity, channel.TO_PYTHON, count, test)
        return Outcome(driver.wait(routine, done), channel.order_of(routine.entity).collect)

    def _test(self, where: Callable[[T], object]) -> Followed:
        require_function(where, "where")
        driver = self.env.driver
        test = Followed(Computed(lambda entity: 1.0 if driver.call(where, (driver.sim.item,)) else 0.0))
        test.opaque = True
        return test


class Batcher(Part[batcher.Batcher]):
    """Gathers processes into batches of a `size`, or into kits, such as `{"frame": 1, "wheel": 2}`."""

    kinds = ("batcher",)
    _kit: batcher.Kit | None = None

    def __init__(
        self, env: Environment, name: str, size: int | Mapping[str, int] | None = None, *, at: Point | None = None
    ) -> None:
        self._declare(env, batcher.Batcher(checked_name(env, name), env.now), at)
        self._kit = None if size is None else _kit(size)

    def _bind(self, env: Environment, component: batcher.Batcher) -> None:
        super()._bind(env, component)
        self._slot = env.sim.slot("MEMBERS")

    @property
    def waiting(self) -> int:
        return int(self._measure("queue"))

    def join(
        self,
        part: str = "",
        *,
        by: Hashable = None,
        size: int | Mapping[str, int] | None = None,
        patience: Time | None = None,
        deadline: float | None = None,
        name: str | None = None,
    ) -> Awaitable[list[Process[Any]]]:
        """Waits for the rest of a batch, among those with the same `by`. `part` is its type in a kit.

        The first to have come leads: it gets the list of all the members, itself first. The others ride with it,
        and get an empty list when it calls `env.unbatch()`; if it ends first, they end with it.
        """
        env = self.env
        kit = self._kit if size is None else _kit(size)
        if kit is None:
            raise Fault(f"batcher {self.name} has no size", "give size= here, or where it is declared")
        if not isinstance(part, str) or ("" in kit) != (part == ""):
            raise Fault("join takes the name of a part if, and only if, the batch is a kit")
        entity = env.begin("join", name, patience, deadline)
        entity.set_number(self._slot, 0.0)

        def members() -> list[Process[Any]]:
            ids = entity.get(self._slot)
            return [] if ids == 0.0 else [member for member in map(env.find, as_numbers(ids)) if member is not None]

        return env.outcome(self.component.come(env.sim, entity, kit, part, by, self._slot), members)


def _kit(size: int | Mapping[str, int]) -> batcher.Kit:
    if isinstance(size, Mapping):
        return batcher.kit_of(from_python(size))
    return batcher.plain_kit(real(size, "the size of a batch"))
