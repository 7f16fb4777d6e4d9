"""Savevalues, counters and outputs in Python."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Self

from sojourn.errors import Fault
from sojourn.frontends.python import blame
from sojourn.frontends.python.driver.routine import real
from sojourn.frontends.python.driver.verbs import Computed, require_function
from sojourn.frontends.python.environment import Environment
from sojourn.frontends.python.part import Part, checked_name
from sojourn.kernel import outputs
from sojourn.kernel.block import Expression
from sojourn.kernel.component import Variable
from sojourn.kernel.conversion import from_python, to_python
from sojourn.kernel.expressions.references import unknown
from sojourn.kernel.following import Followed
from sojourn.kernel.values import as_number, finite, fold


class Savevalue:
    """A value that is in the results: a number, text, or lists and dicts of them. A text model reads it as X$name.

    Args:
        env: The model's environment.
        name: Its name in the results.
        value: Its first value.
    """

    def __init__(self, env: Environment, name: str, value: object = 0) -> None:
        if fold(checked_name(env, name)) in env.sim.variables:
            raise Fault(f"there is already a savevalue called {name}", "Savevalue.named(env, name) gives that one")
        self.env = env
        self.component = self._variable(name)
        env.sim.add_variable(self.component)
        self.value = value

    def _variable(self, name: str) -> Variable:
        return Variable(name)

    @classmethod
    def named(cls, env: Environment, name: str) -> Self:
        """Returns one that exists already, such as a savevalue of the text model that this model extends.

        Args:
            env: The model's environment.
            name: Its name, in any case.
        """
        variables = env.sim.variables
        if fold(name) not in variables:
            raise unknown("savevalue", name, [variable.name for variable in variables.values()])
        found = cls.__new__(cls)
        found.env, found.component = env, variables[fold(name)]
        return found

    @property
    def value(self) -> Any:
        """Its value, which can be set. A list or dict that is read is a copy: assign it again to change it."""
        return to_python(self.component.get(self.env.sim))

    @value.setter
    def value(self, value: object) -> None:
        self.component.set(self.env.sim, from_python(value))

    def add(self, amount: float = 1) -> None:
        """Adds to its value, which must be a number.

        Args:
            amount: How much.
        """
        sim = self.env.sim
        self.component.set_number(sim, as_number(self.component.get(sim)) + real(amount, "the amount"))


class Counter(Savevalue):
    """A savevalue that starts at 0, and that the end of the warm-up sets to 0 again.

    Args:
        env: The model's environment.
        name: Its name in the results.
    """

    def __init__(self, env: Environment, name: str) -> None:
        super().__init__(env, name)
        self.component.is_counter = True


class Output(Savevalue):
    """A savevalue that is worked out when the run ends.

    Args:
        env: The model's environment.
        name: Its name in the results.
        formula: A function of no arguments that gives the value.
    """

    def __init__(self, env: Environment, name: str, formula: Callable[[], object]) -> None:
        super().__init__(env, name)
        require_function(formula, "the formula")
        computed = Computed(lambda entity: from_python(env.driver.call(formula, ())))
        env.setup.outputs.append(outputs.Output(self.component, Followed(computed), blame.caller()))


Watched = Part[Any] | Savevalue


def followed(value: Expression, watching: Sequence[Watched] | None) -> Followed:
    """Wraps an expression so that its changes are followed: after every event, or when what it is `watching`
    changes.
    """
    made = Followed(value)
    made.opaque = watching is None
    for one in watching or ():
        if not isinstance(one, Part | Savevalue):
            raise Fault(f"watching= takes resources, tables and savevalues, not {one!r:.60}")
        made.subjects.append(one.component)
    return made


def optional(number: float | None, what: str) -> float | None:
    """Returns a finite number, or None for one that was left out."""
    return None if number is None else finite(real(number, what))
