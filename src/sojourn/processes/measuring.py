"""What a model records: savevalues, tables and time series."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Self, cast

from sojourn.continuous.tabulating import MovingTable
from sojourn.continuous.terms import Formula, Term
from sojourn.engine.block import Expression
from sojourn.engine.component import Variable
from sojourn.engine.conversion import from_python, to_python
from sojourn.engine.values import as_number, finite, fold
from sojourn.errors import Fault
from sojourn.expressions.references import unknown
from sojourn.processes import blame
from sojourn.processes.environment import Environment
from sojourn.processes.expressions import expression, require_function
from sojourn.processes.kernel.routine import real
from sojourn.processes.kernel.verbs import Computed, Tabulating
from sojourn.processes.part import Part, checked_name
from sojourn.resources import plotter, table
from sojourn.resources.following import Followed
from sojourn.running import setup

if TYPE_CHECKING:
    from sojourn.processes.quantities import Quantity


class Savevalue:
    """A value that is in the results: a number, text, or lists and dicts of them. A text model reads it as X$name."""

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
        """One that exists already, such as a savevalue of the text model that this model extends."""
        variables = env.sim.variables
        if fold(name) not in variables:
            raise unknown("savevalue", name, [variable.name for variable in variables.values()])
        found = cls.__new__(cls)
        found.env, found.component = env, variables[fold(name)]
        return found

    @property
    def value(self) -> Any:
        """A list or dict that is read is a copy: assign it again to change it."""
        return to_python(self.component.get(self.env.sim))

    @value.setter
    def value(self, value: object) -> None:
        self.component.set(self.env.sim, from_python(value))

    def add(self, amount: float = 1) -> None:
        sim = self.env.sim
        self.component.set_number(sim, as_number(self.component.get(sim)) + real(amount, "the amount"))


class Counter(Savevalue):
    """A savevalue that starts at 0, and that the end of the warm-up sets to 0 again."""

    def __init__(self, env: Environment, name: str) -> None:
        super().__init__(env, name)
        self.component.is_counter = True


class Output(Savevalue):
    """A savevalue that `formula()` works out when the run ends."""

    def __init__(self, env: Environment, name: str, formula: Callable[[], object]) -> None:
        super().__init__(env, name)
        require_function(formula, "the formula")
        computed = Computed(lambda entity: from_python(env.driver.call(formula, ())))
        env.setup.outputs.append(setup.Output(self.component, Followed(computed), blame.caller()))


Watched = Part[Any] | Savevalue


def followed(value: Expression, watching: Sequence[Watched] | None) -> Followed:
    """What a Python function reads cannot be seen, so it is looked at after every event unless the user says."""
    made = Followed(value)
    made.opaque = watching is None
    for one in watching or ():
        if not isinstance(one, Part | Savevalue):
            raise Fault(f"watching= takes resources, tables and savevalues, not {one!r:.60}")
        made.subjects.append(one.component)
    return made


def _optional(number: float | None, what: str) -> float | None:
    return None if number is None else finite(real(number, what))


class Table(Tabulating, Part[table.Table]):
    """The distribution of what is tabulated, or of the value of `follow()` over time.

    That is read after every event; or, if `watching` is given, only when one of those changes. `follow` may also
    be a continuous state, or a formula of states.
    """

    kinds = ("table",)
    drawn = False

    def __init__(
        self,
        env: Environment,
        name: str,
        *,
        low: float | None = None,
        width: float | None = None,
        bins: int | None = None,
        follow: Callable[[], float] | Quantity | None = None,
        watching: Sequence[Watched] | None = None,
    ) -> None:
        checked_name(env, name)
        shape = _optional(low, "low"), _optional(width, "width"), _optional(bins, "bins")
        if follow is None:
            self._declare(env, table.Table(name, *shape))
        elif isinstance(term := getattr(follow, "term", None), Term):
            self._declare(env, MovingTable(name, Formula(term, f"table {name}", blame.caller()), *shape))
        else:
            require_function(follow, "follow")
            value = followed(expression(env, cast(Callable[[], float], follow), "what a table follows"), watching)
            self._declare(env, table.FollowingTable(name, value, *shape))

    def _bind(self, env: Environment, component: table.Table) -> None:
        super()._bind(env, component)
        Tabulating.__init__(self, env.sim, component)

    @property
    def count(self) -> int:
        return int(self._measure("count"))

    @property
    def mean(self) -> float:
        return self._measure("mean")

    def quantile(self, share: float) -> float:
        return self._inspect("quantile", share)

    def below(self, value: float) -> float:
        """The share of the observations that are at most `value`."""
        return self._inspect("below", value)

    def _inspect(self, what: str, point: float) -> float:
        sim = self.env.sim
        return as_number(self.component.inspect(sim, sim.nobody, what, real(point, f"the argument of {what}")))


class Plotter(Part[plotter.Plotter]):
    """A time series of what is plotted, or of `follow()`: sampled `every` so long, or else at each change."""

    kinds = ("plotter",)
    drawn = False

    def __init__(
        self,
        env: Environment,
        name: str,
        *,
        follow: Callable[[], float] | None = None,
        every: float | None = None,
        watching: Sequence[Watched] | None = None,
    ) -> None:
        checked_name(env, name)
        value = None
        if follow is not None:
            require_function(follow, "follow")
            value = followed(expression(env, follow, "what a plotter follows"), watching)
        self._declare(env, plotter.Plotter(name, value, _optional(every, "every")))

    def plot(self, value: float) -> None:
        self.component.plot(self.env.sim, finite(real(value, "a plotted value")))
