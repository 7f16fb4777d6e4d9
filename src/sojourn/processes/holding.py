"""What a process takes and gives back: facilities, storages and measured queues."""

from __future__ import annotations

from sojourn.engine.values import finite
from sojourn.processes.environment import Environment
from sojourn.processes.kernel.routine import real
from sojourn.processes.kernel.verbs import Seizing
from sojourn.processes.part import Order, Part, Point, checked_name, set_order
from sojourn.resources import capacity, facility, queuer, storage


class Held(Seizing, Part[capacity.Capacity]):
    """What facilities and storages have in common."""

    def _bind(self, env: Environment, component: capacity.Capacity) -> None:
        super()._bind(env, component)
        Seizing.__init__(self, env.driver, component)

    @property
    def capacity(self) -> float:
        return self._measure("capacity")

    @property
    def occupied(self) -> float:
        return self._measure("occupied")

    @property
    def free(self) -> float:
        return self._measure("left")

    @property
    def waiting(self) -> int:
        return int(self._measure("queue"))

    def lock(self) -> None:
        """Lets nobody new in, while those inside finish."""
        self.component.lock(self.env.sim, True)

    def unlock(self) -> None:
        self.component.lock(self.env.sim, False)


class Facility(Held):
    """Servers that are taken in whole units. With `overtake`, the first request that fits is served."""

    kinds = ("facility",)

    def __init__(
        self,
        env: Environment,
        name: str,
        capacity: int = 1,
        *,
        order: Order = "priority",
        overtake: bool = False,
        at: Point | None = None,
    ) -> None:
        made = facility.Facility(checked_name(env, name), env.now, real(capacity, "the capacity"))
        set_order(env, made, order, overtake)
        self._declare(env, made, at)


class Storage(Held):
    """Room that is taken by any amount, and given back."""

    kinds = ("storage",)

    def __init__(
        self,
        env: Environment,
        name: str,
        capacity: float,
        *,
        order: Order = "priority",
        overtake: bool = False,
        at: Point | None = None,
    ) -> None:
        made = storage.Storage(checked_name(env, name), env.now, finite(real(capacity, "the capacity")))
        set_order(env, made, order, overtake)
        self._declare(env, made, at)


class Queue(Part[queuer.Queuer]):
    """Measures any stretch of a process, as `with queue:`. It never makes anyone wait."""

    kinds = ("queue",)

    def __init__(self, env: Environment, name: str, *, at: Point | None = None) -> None:
        self._declare(env, queuer.Queuer(checked_name(env, name), env.now), at)

    def enter(self) -> None:
        self.component.enter(self.env.sim, self.env.entity("enter"))

    def depart(self) -> None:
        current = self.env.driver.current
        if current is None or not current.cancelled:
            self.component.depart(self.env.sim, self.env.entity("depart"))

    def __enter__(self) -> None:
        self.enter()

    def __exit__(self, *error: object) -> None:
        self.depart()

    @property
    def inside(self) -> int:
        return int(self._measure("queue"))
