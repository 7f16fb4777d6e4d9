"""The verbs that nearly every model calls for each entity. The public classes inherit them."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Generator
from typing import Any, Final, final

from mypy_extensions import mypyc_attr

from sojourn.engine.block import Expression
from sojourn.engine.entity import Entity
from sojourn.engine.simulation import Simulation
from sojourn.engine.values import finite
from sojourn.errors import Fault
from sojourn.processes.kernel.routine import Driver, Pause, Routine, real
from sojourn.resources.capacity import Capacity
from sojourn.resources.queuer import Queuer
from sojourn.resources.table import Table


@mypyc_attr(allow_interpreted_subclasses=True)
class Drawing:
    def __init__(self, sim: Simulation, expression: Expression) -> None:
        self.sim = sim
        self.expression = expression

    def __call__(self) -> float:
        """The next variate."""
        return self.expression.number(self.sim, self.sim.nobody)


def number(value: object, what: str) -> float:
    if isinstance(value, float):
        return float(value)
    if isinstance(value, Drawing):
        return value.expression.number(value.sim, value.sim.nobody)
    return real(value, what)


@mypyc_attr(allow_interpreted_subclasses=True)
class Timing:
    def __init__(self, sim: Simulation) -> None:
        self.sim = sim
        self.driver = Driver(sim)

    @property
    def now(self) -> float:
        """The simulated time."""
        return self.sim.events.now

    def delay(self, duration: float | Drawing, *, name: str | None = None) -> Awaitable[None]:
        """Waits for a time, or for a draw from a distribution. 0 lets the others of this instant go first."""
        driver = self.driver
        routine = driver.begin("delay", name, None, None)
        self.sim.delay(routine.entity, number(duration, "a delay"))
        return driver.wait(routine, False)


@final
class _Nothing:
    def __init__(self) -> None:
        self.spent: Any = iter(())

    def __await__(self) -> Any:
        return self.spent


_NOTHING: Final = _Nothing()


@final
class Allocation:
    """What one `seize` took. Await it, or enter it with `async with`, which releases it at the end."""

    def __init__(self, routine: Routine, resource: Capacity, amount: float, pause: Pause) -> None:
        self.routine = routine
        self.resource = resource
        self.amount = amount
        self.pause = pause
        self.released = False

    def __await__(self) -> Generator[Any, None, Allocation]:
        pause = self.pause
        pause.driver.awaiting()
        if pause.waits:
            yield pause.signal
        return self

    def __aenter__(self) -> Allocation:
        return self

    def __aexit__(self, kind: object, error: object, traceback: object) -> Awaitable[None]:
        routine = self.routine
        if not self.released and not routine.cancelled and not routine.driver.unawaited:
            self.released = True
            amount = min(self.amount, routine.entity.amount_held(self.resource))
            self.resource.release(routine.driver.sim, routine.entity, amount)
        return _NOTHING

    def release(self) -> None:
        """Gives back these units, and no others that the process holds."""
        routine = self.routine
        if routine.cancelled:
            return
        if self.released or routine.entity.block is not routine or routine.entity.id == 0:
            raise Fault(f"this allocation of {self.resource.name} has been released already")
        self.released = True
        self.resource.release(routine.driver.sim, routine.entity, self.amount)


@mypyc_attr(allow_interpreted_subclasses=True)
class Seizing:
    def __init__(self, driver: Driver, capacity: Capacity) -> None:
        self._driver = driver
        self._capacity = capacity

    def seize(
        self,
        amount: float | Drawing = 1.0,
        *,
        priority: float | None = None,
        patience: float | Drawing | None = None,
        deadline: float | None = None,
        queue: Any = None,
        name: str | None = None,
    ) -> Allocation:
        """Waits for the whole amount, and takes it. `queue` is a Queue in which to measure the wait as well."""
        driver = self._driver
        sim = driver.sim
        routine = driver.begin("seize", name, patience, deadline)
        entity = routine.entity
        units = finite(number(amount, "the amount"))
        rank = entity.priority if priority is None else finite(number(priority, "the priority"))
        measured = None if queue is None else _entered(routine, queue)
        done = self._capacity.seize(sim, entity, units, rank)
        if measured is not None:
            if done:
                measured.depart(sim, entity)
            else:
                routine.measured = measured
        return Allocation(routine, self._capacity, units, driver.wait(routine, done))

    def release(self, amount: float | None = None) -> None:
        """Gives back an amount, or all that the process holds of it."""
        driver = self._driver
        current = driver.current
        if current is not None and current.cancelled:
            return
        entity = driver.running("release").entity
        if amount is None:
            self._capacity.give_back(driver.sim, entity)
        else:
            self._capacity.release(driver.sim, entity, finite(number(amount, "the amount")))


def _entered(routine: Routine, queue: Any) -> Queuer:
    queuer = getattr(queue, "component", None)
    if not isinstance(queuer, Queuer):
        raise Fault(f"queue= takes a Queue, not {queue!r:.60}")
    queuer.enter(routine.driver.sim, routine.entity)
    return queuer


@mypyc_attr(allow_interpreted_subclasses=True)
class Tabulating:
    def __init__(self, sim: Simulation, table: Table) -> None:
        self._sim = sim
        self._table = table

    def tabulate(self, value: float) -> None:
        """Adds an observation."""
        self._table.tabulate(self._sim, finite(number(value, "an observation")))


@final
class Computed(Expression):
    """An expression that a Python function of the entity works out."""

    def __init__(self, function: Callable[[Entity], object]) -> None:
        super().__init__()
        self.function = function

    def value(self, sim: Simulation, entity: Entity) -> object:
        sim.charge(5)
        return self.function(entity)
