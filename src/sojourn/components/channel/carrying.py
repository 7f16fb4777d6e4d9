"""The compiled part of the Python class `Channel`: the verbs that most models call for each item."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, Generic, SupportsFloat, TypeVar

from mypy_extensions import mypyc_attr

from sojourn.components.channel import orders
from sojourn.components.channel.cases import Receiving, Sending
from sojourn.components.channel.runtime import Channel
from sojourn.frontends.python.driver.awaitables import Outcome
from sojourn.frontends.python.driver.routine import Driver
from sojourn.frontends.python.driver.verbs import Computed, Drawing, require_function
from sojourn.frontends.python.fitted import Fitted
from sojourn.frontends.python.reading import RECEIVING
from sojourn.kernel.entity import Entity
from sojourn.kernel.following import Followed

T = TypeVar("T")


@mypyc_attr(allow_interpreted_subclasses=True)
class Carrying(Generic[T]):
    """Gives a channel its `send` and `receive`."""

    def __init__(self, driver: Driver, channel: Channel) -> None:
        self._driver = driver
        self._channel = channel

    def send(
        self,
        item: T,
        *,
        patience: SupportsFloat | Drawing | Fitted | None = None,
        deadline: SupportsFloat | None = None,
        name: str | None = None,
    ) -> Awaitable[None]:
        """Puts an item in, waiting while the channel is full.

        Args:
            item: Any object.
            patience: How long to wait at most: a time, or a distribution.
            deadline: The time at which to give up, instead of `patience`.
            name: What this wait is called in the results and in `process.at`.

        Raises:
            GaveUp: The patience ran out, or the deadline came, first.
        """
        driver = self._driver
        routine = driver.begin("send", name, patience, deadline)
        if driver.is_gathering:
            return driver.offer(routine, Sending(self._channel, item, True))
        return driver.wait(routine, self._channel.send(driver.sim, routine.entity, item, True))

    def receive(
        self,
        *,
        where: Callable[[T], object] | None = None,
        patience: SupportsFloat | Drawing | Fitted | None = None,
        deadline: SupportsFloat | None = None,
        name: str | None = None,
    ) -> Awaitable[T]:
        """Takes the first item, waiting until there is one.

        Args:
            where: Takes only items for which this function is true.
            patience: How long to wait at most: a time, or a distribution.
            deadline: The time at which to give up, instead of `patience`.
            name: What this wait is called in the results and in `process.at`.

        Returns:
            An awaitable that gives the item.

        Raises:
            GaveUp: The patience ran out, or the deadline came, first.
        """
        return receiving(self, "receive", orders.ONE, where, patience, deadline, name)


def receiving(
    face: Carrying[Any], verb: str, count: int, where: Any, patience: object, deadline: object, name: str | None
) -> Awaitable[Any]:
    """Begins a verb that takes items from a channel."""
    driver = face._driver
    test = None if where is None else _test(driver, where)
    routine = driver.begin(verb, name, patience, deadline)
    entity = routine.entity
    if driver.is_gathering:
        case = driver.offer(routine, Receiving(face._channel, orders.TO_PYTHON, count, test))
        return Outcome(case, partial(_collect, entity))
    done = face._channel.receive(driver.sim, entity, orders.TO_PYTHON, count, test)
    return Outcome(driver.wait(routine, done), orders.order_of(entity).collect)


def _collect(entity: Entity) -> object:
    return orders.order_of(entity).collect()


def _test(driver: Driver, where: Any) -> Followed:
    require_function(where, "where")
    env: Any = driver.env
    computed = Computed(lambda entity: 1.0 if driver.call(where, (driver.sim.item,)) else 0.0)
    # A form keeps one function for each process, and `env.first` may give it several.
    if not driver.is_gathering:
        computed.read = lambda entity: env.forms.of(where, RECEIVING, entity)
    test = Followed(computed)
    test.opaque = True
    return test
