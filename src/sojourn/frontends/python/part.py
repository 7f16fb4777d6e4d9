"""The base of the named things of a Python model."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Sequence
from typing import Any, ClassVar, Generic, Literal, Self, TypeVar

from sojourn.errors import Fault
from sojourn.frontends.python import blame
from sojourn.frontends.python.driver.routine import real
from sojourn.frontends.python.environment import Environment
from sojourn.frontends.python.expressions import rank_of_process, reads_only_parameters
from sojourn.frontends.python.process import Process
from sojourn.kernel import queueing, streams
from sojourn.kernel.component import Component
from sojourn.kernel.conversion import from_python, to_python
from sojourn.kernel.entity import Entity
from sojourn.kernel.expressions.basic import Constant
from sojourn.kernel.expressions.references import Reference
from sojourn.kernel.limits import UNLIMITED
from sojourn.kernel.order_indexes import index_order
from sojourn.kernel.resource import Resource
from sojourn.kernel.values import finite, fold
from sojourn.kernel.waiting_room import DROPS
from sojourn.kernel.watchers.drawing import Figure
from sojourn.results.result import Names

C = TypeVar("C", bound=Component)
Order = Literal["priority", "fifo", "lifo", "random"] | Callable[[Process[Any]], float | str | Sequence[float | str]]
Drop = Literal["newest", "oldest", "last"]
Point = tuple[float, float]
# What a Python model knows as UNLIMITED.
NO_LIMIT = math.inf

_ORDERS = {"PRIORITY": queueing.BY_PRIORITY, "FIFO": queueing.FIFO, "LIFO": queueing.LIFO, "RANDOM": queueing.RANDOM}


class Part(Generic[C]):
    """The Python face of one of the engine's components. A subclass makes the component, and calls `_declare`."""

    # The kinds of component that `named` accepts, and whether it has a place on the canvas.
    kinds: ClassVar[tuple[str, ...]]
    drawn: ClassVar[bool] = True
    env: Environment
    component: C

    @classmethod
    def named(cls, env: Environment, name: str) -> Self:
        """Returns one that exists already, such as a resource of the text model that this model extends.

        Args:
            env: The model's environment.
            name: Its name, in any case.
        """
        component: Any = Reference(Constant(name), list(cls.kinds), [""]).named(env.sim, name)
        part = cls.__new__(cls)
        part._bind(env, component)
        return part

    def _declare(self, env: Environment, component: C, at: Point | None = None) -> None:
        component.span = blame.caller()
        self._bind(env, component)
        env.sim.add(component)
        if self.drawn:
            place = {} if at is None else {"X": finite(real(at[0], "x")), "Y": finite(real(at[1], "y"))}
            figure = Figure(component.name, component.kind.upper(), {}, None)
            env.sim.places.setdefault(fold(component.name), figure).options |= place

    def _bind(self, env: Environment, component: C) -> None:
        self.env = env
        self.component = component

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}>"

    @property
    def name(self) -> str:
        """Its name in the results."""
        return self.component.name

    @property
    def figures(self) -> dict[str, Any]:
        """Its statistics so far, as the results give them."""
        return Names(self.component.figures(self.env.sim) | self.component.class_figures(self.env.sim))

    def read(self, what: str, argument: object = None) -> Any:
        """Returns one property, as R$ does: `desks.read("mean_wait")`, or `shelves.read("mean_level", "bolts")`.

        Args:
            what: The property's name, in any case.
            argument: The item, place, state or number that it is of, if it takes one.
        """
        given = None if argument is None else from_python(argument)
        return to_python(self.component.inspect(self.env.sim, self._reader(), fold(what), given))

    def _reader(self) -> Entity:
        running = self.env.driver.current
        return self.env.sim.nobody if running is None else running.entity

    def _measure(self, what: str) -> float:
        return self.component.measure(self.env.sim, what)


def checked_name(env: object, name: object) -> str:
    """Returns a component's name, having checked the two arguments that every class starts with."""
    if not isinstance(env, Environment):
        raise Fault(f"the first argument must be the model's environment, not {env!r:.60}", "put `env` first")
    if not isinstance(name, str) or not name:
        raise Fault(f"a name is needed after `env`, not {name!r:.60}", "the results and the random streams go by it")
    return name


def set_order(env: Environment, resource: Resource, order: Order, overtake: bool = False) -> None:
    """Gives a resource's queue its order, and lets requests overtake if that is asked for."""
    resource.overtake |= overtake
    if callable(order):
        resource.queue.order = queueing.BY_EXPRESSION
        key = resource.queue.key = rank_of_process(env, order)
        resource.queue.key_is_own = reads_only_parameters(order)

        def read(queue: queueing.WaitQueue) -> None:
            if form := key.form(env.sim.nobody):
                index_order(queue, form.expression, resource.overtake)

        resource.queue.when_long = None if resource.queue.key_is_own else read
        return
    resource.queue.order = _ORDERS[chosen(order, _ORDERS, "order")]
    if resource.queue.order == queueing.RANDOM:
        resource.queue.stream = env.sim.streams.stream(f"{fold(resource.name)}/ORDER#1", streams.UNIFORM)


def capacity_of(value: object, what: str = "the capacity") -> float:
    """Returns a capacity as the engine has it. In Python, no limit is infinity."""
    number = real(value, what)
    return UNLIMITED if number == math.inf else finite(number)


def set_limit(resource: Resource, queue_limit: float | None, drop: Drop) -> None:
    """Gives a resource's queue its limit, if it is to have one."""
    rule = chosen(drop, DROPS, "drop")
    if queue_limit is not None:
        resource.limit_queue(capacity_of(queue_limit, "queue_limit"), rule)
    elif rule != "NEWEST":
        raise Fault("drop= means nothing without queue_limit=")


def chosen(word: object, choices: Collection[str], option: str) -> str:
    """The engine's upper-case form of one of some words."""
    if not isinstance(word, str) or word.upper() not in choices:
        raise Fault(f"{option}= cannot be {word!r:.60}", f"the choices are {', '.join(choices).lower()}")
    return word.upper()
