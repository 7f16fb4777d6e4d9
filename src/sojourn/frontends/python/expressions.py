"""Python numbers, distributions and functions where the engine wants an expression."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from inspect import isawaitable, iscoroutinefunction, signature
from operator import itemgetter
from types import CodeType, FunctionType, MethodType
from typing import TYPE_CHECKING, Any

from sojourn.frontends.python.driver.routine import Launch, real
from sojourn.frontends.python.driver.verbs import Computed, Drawing, as_rank, require_function
from sojourn.frontends.python.fitted import Fitted
from sojourn.frontends.python.reading import CHOOSING, RANKING
from sojourn.kernel.block import Expression
from sojourn.kernel.entity import Entity
from sojourn.kernel.expressions.basic import Constant
from sojourn.kernel.procedure import Procedure
from sojourn.kernel.values import finite

if TYPE_CHECKING:
    from sojourn.frontends.python.environment import Environment
    from sojourn.frontends.python.process import Process

# What is evaluated afresh at each use: a number, a distribution, or a function of no arguments.
Varying = float | Callable[[], float] | Fitted


def expression(env: Environment, value: Varying, what: str) -> Expression:
    """Returns the engine's expression for a number, a distribution or a function. `what` names it in messages."""
    drawn = env.driver.drawn(value)
    if isinstance(drawn, Drawing):
        return drawn.expression
    if callable(value):
        return Computed(lambda entity: finite(real(env.driver.call(value, ()), what)))
    return Constant(finite(real(value, what)))


def rank_of_process(env: Environment, function: Callable[[Process[Any]], object]) -> Expression:
    """What an order ranks each process by: a number, a text, or a tuple of those."""
    driver = env.driver
    return Computed(
        lambda entity: as_rank(driver.call(function, (driver.process_of(entity),))),
        lambda entity: env.forms.of(function, RANKING, entity),
    )


def predicate(env: Environment, function: Callable[[Process[Any]], object], what: str) -> Expression:
    """Returns the engine's expression for a test of each process."""
    require_function(function, what)
    return Computed(
        lambda entity: float(env.driver.call(lambda process: bool(function(process)), (env.process_of(entity),))),
        lambda entity: env.forms.of(function, CHOOSING, entity),
    )


def likeness(function: object) -> str:
    """Returns a text that two live functions share if they run the same code on the same things."""
    if isinstance(function, MethodType):
        return f"{id(function.__self__)}.{likeness(function.__func__)}"
    if not isinstance(function, FunctionType) or function.__kwdefaults__:
        return str(id(function))
    parts = [function.__code__, function.__globals__, *(function.__closure__ or ()), *(function.__defaults__ or ())]
    return " ".join([str(id(part)) for part in parts])


def reads_only_parameters(function: object) -> bool:
    """Returns whether a function of a process, such as `lambda job: job["due"]`, has no way to reach anything else."""
    if not isinstance(function, FunctionType):
        return isinstance(function, itemgetter)
    code = function.__code__
    has_inner_code = any(isinstance(constant, CodeType) for constant in code.co_consts)
    return not (code.co_names or code.co_freevars or function.__defaults__ or function.__kwdefaults__ or has_inner_code)


def arguments_needed(function: Callable[..., object]) -> int:
    """Returns how many positional arguments a function must be given. A built-in that does not say takes one."""
    try:
        parameters = signature(function).parameters.values()
    except ValueError:
        return 1
    return sum(one.kind <= one.POSITIONAL_OR_KEYWORD and one.default is one.empty for one in parameters)


def reaction(env: Environment, function: Callable[[Process[Any]], object]) -> Procedure:
    """What a virtual entity runs to call a function, plain or `async`, with the process that caused it."""
    sim = env.sim
    sim.entity_slot = sim.slot("ENTITY")

    async def react() -> None:
        cause = env.find(env.process["ENTITY"])
        if cause is not None and isawaitable(steps := function(cause)):
            await steps

    procedure = Procedure("reaction", [], -1)
    procedure.next = Launch(env.driver, react, 0.0)
    return procedure


def of_sender(env: Environment, function: Callable[..., object], what: str) -> Expression:
    """Returns the engine's expression for a test that takes no arguments, or the process that is acting."""
    require_function(function, what)
    if arguments_needed(function) == 0:
        return expression(env, lambda: bool(function()), what)

    def test(entity: Entity) -> float:
        return float(bool(env.driver.call(function, (None if entity is env.sim.nobody else env.process_of(entity),))))

    return Computed(test)


def trigger(env: Environment, function: Callable[[], object], name: str) -> Procedure:
    """What a virtual entity runs to call a function of no arguments, plain or `async`."""
    require_function(function, "what is to be called")

    async def call() -> None:
        if isawaitable(steps := function()):
            await steps

    # Its row in the results goes by the name of its code.
    call.__code__ = call.__code__.replace(co_name=getattr(function, "__name__", name))
    procedure = Procedure(name, [], -1)
    procedure.next = Launch(env.driver, function if iscoroutinefunction(function) else call, 0.0)
    return procedure


def reaction_to(env: Environment, function: Callable[..., object], what: str) -> Procedure:
    """Like `reaction`, also if the cause has ended by then or is no process. The function need not take the cause."""
    require_function(function, what)
    if arguments_needed(function) == 0:
        return trigger(env, function, what)
    causes: deque[Process[Any] | None] = deque()

    def note(cause: Entity) -> None:
        causes.append(None if cause is env.sim.nobody else env.process_of(cause))

    def react() -> object:
        cause = causes.popleft()
        if cause is not None and not cause.alive:
            cause.remember(env.process.entity)
        return function(cause)

    react.__name__ = getattr(function, "__name__", what)
    procedure = trigger(env, react, what)
    procedure.noting = Computed(note)
    return procedure
