"""The verbs that nearly every model calls for each entity. The public classes inherit them.

Numbers are `SupportsFloat`, which mypyc does not check, so that both engines accept and refuse the same values.
"""

from __future__ import annotations

import math
from collections.abc import Awaitable, Callable
from typing import Any, SupportsFloat, final

from mypy_extensions import mypyc_attr

from sojourn.errors import Fault
from sojourn.frontends.python.driver.routine import Driver, Pause, real
from sojourn.frontends.python.fitted import Fitted
from sojourn.kernel.alternatives import Delaying
from sojourn.kernel.block import Expression
from sojourn.kernel.entity import Entity
from sojourn.kernel.expressions.basic import Declared
from sojourn.kernel.following import Followed
from sojourn.kernel.simulation import Simulation
from sojourn.kernel.values import array_of, as_number, finite, fold


@mypyc_attr(allow_interpreted_subclasses=True)
class Drawing:
    """The compiled part of a distribution: calling it draws a variate."""

    def __init__(self, driver: Driver, expression: Expression) -> None:
        self.sim = driver.sim
        self.latest = driver.latest
        self.expression = expression

    def __call__(self) -> float:
        """Draws the next variate."""
        variate = self.expression.number(self.sim, self.sim.nobody)
        latest = self.latest
        latest.variate = variate
        latest.expression = self.expression
        return variate


def number(value: object, what: str) -> float:
    """Does what `real` does, more quickly for floats, ints and distributions."""
    if type(value) is float:
        return value
    if type(value) is int:
        return float(value)
    if isinstance(value, Drawing):
        return value.expression.number(value.sim, value.sim.nobody)
    return real(value, what)


def require_function(function: object, what: str) -> None:
    """Raises a Fault if this cannot be called."""
    if not callable(function):
        raise Fault(f"{what} must be a function, not {function!r:.60}", "put `lambda:` before it, to be tested later")


def _source(driver: Driver, time: object) -> Expression | None:
    """Returns what a time is drawn from, if it is a distribution or a fit."""
    if type(time) is float or type(time) is int:
        return None
    if isinstance(time, Drawing):
        return time.expression
    fitted = driver.drawn(time)
    return fitted.expression if isinstance(fitted, Drawing) else None


def begin_delay(driver: Driver, duration: object, name: str | None, state: str, priority: object) -> Pause:
    """Does the work of `env.delay`."""
    routine = driver.begin("delay", name, None, None)
    if state:
        routine.activity = fold(state)
    sim = driver.sim
    source = _source(driver, duration)
    length = number(duration, "a delay") if source is None else source.number(sim, sim.nobody)
    routine.drawn_from = driver.latest.source_of(length) if source is None else source
    if priority is not None or driver.is_gathering:
        delay = Delaying(sim, length, False, None)
        delay.priority = None if priority is None else finite(number(priority, "the priority"))
        return driver.attempt(routine, delay)
    sim.delay(routine.entity, length)
    return driver.wait(routine, False)


def as_rank(value: object) -> object:
    """Returns what an order's function gave, as the engine ranks by it: a number, a text, or an array of those."""
    return array_of([_key(one) for one in value]) if isinstance(value, (tuple, list)) else _key(value)


def _key(value: object) -> object:
    return value if isinstance(value, str) else finite(number(value, "the order"))


@mypyc_attr(allow_interpreted_subclasses=True)
class Timing:
    """The compiled part of the environment: the clock, the running process and `delay`."""

    def __init__(self, sim: Simulation, handle_class: object) -> None:
        self.sim = sim
        self.driver = Driver(sim, handle_class)
        self.driver.env = self
        # While a condition's test is tried: makes the time a number that notes what it is compared with.
        self.reading: Callable[[float], Any] | None = None

    @property
    def now(self) -> Any:
        """The simulated time, as a float."""
        reading = self.reading
        return self.sim.events.now if reading is None else reading(self.sim.events.now)

    @property
    def process(self) -> Any:
        """The process that is running."""
        driver = self.driver
        return driver.handle_of(driver.current or driver.running("env.process"))

    def delay(
        self,
        duration: SupportsFloat | Drawing | Fitted,
        *,
        name: str | None = None,
        state: str = "",
        priority: SupportsFloat | None = None,
    ) -> Awaitable[None]:
        """Waits for a time. A delay of 0 lets the others of this instant go first.

        Args:
            duration: The time, or a distribution to draw it from.
            name: What this wait is called in the results and in `process.at`.
            state: What the time is called in the states of the facilities that the process holds.
            priority: Of delays that end together, the higher ends first. By default, the process's.
        """
        return begin_delay(self.driver, duration, name, state, priority)


@final
class Computed(Expression):
    """An expression that a Python function of the entity works out. `read` gives its form, if it may have one."""

    def __init__(
        self, function: Callable[[Entity], object], read: Callable[[Entity], Followed | None] | None = None
    ) -> None:
        super().__init__()
        self.function = function
        self.read = read

    def form(self, entity: Entity) -> Followed | None:
        return None if self.read is None else self.read(entity)

    def value(self, sim: Simulation, entity: Entity) -> object:
        sim.charge(5)
        return self.function(entity)


@final
class ComputedPart(Declared):
    """A leaf of a Python function's form. Its value need not be a number."""

    def __init__(self, kinds: int, operands: list[Expression], function: Callable[[Entity], object]) -> None:
        super().__init__(kinds, operands)
        self.function = function

    def value(self, sim: Simulation, entity: Entity) -> object:
        sim.charge(5)
        return self.function(entity)

    def number(self, sim: Simulation, entity: Entity) -> float:
        return as_number(self.value(sim, entity))

    def peek(self, sim: Simulation, entity: Entity) -> float:
        return math.nan
