"""Gives the Python classes of facilities and pools their `setup` and `setup_time`."""

from __future__ import annotations

from collections.abc import Callable
from os import PathLike
from typing import TYPE_CHECKING, Any

from sojourn.components.classes.api import By, key_expression
from sojourn.components.classes.keys import key_of
from sojourn.errors import Fault
from sojourn.files.errors import FileError
from sojourn.frontends.python import blame
from sojourn.frontends.python.driver.verbs import Drawing
from sojourn.frontends.python.environment import Environment
from sojourn.frontends.python.expressions import Varying, expression
from sojourn.frontends.python.process import Process
from sojourn.kernel.block import Expression
from sojourn.kernel.conversion import from_python, to_python
from sojourn.kernel.expressions.basic import Constant
from sojourn.kernel.expressions.references import Reference

if TYPE_CHECKING:
    from sojourn.components.setup.times import Duration


class SettingUp:
    """A resource whose units can need a set-up between jobs."""

    env: Environment
    component: Any

    def setup(
        self,
        by: By,
        times: object = None,
        *,
        default: Varying | None = None,
        factor: Varying = 1,
        initial: object = None,
    ) -> None:
        """Has a unit set up first whenever it is granted to a process with another value than its last.

        Args:
            by: The process's value: a parameter's name, or a function of the process.
            times: The time of each change: rows of (from, to, time), a dict by (from, to), a dict of dicts, a data
                frame, or the path of a table or matrix. A time may be a distribution, and "*" is any value.
            default: The time of a change that is not listed: a number, a distribution or a function. 0 if left out.
            factor: What each time is multiplied by, likewise.
            initial: The value that the units start with. Without it, a unit's first job needs no set-up.
        """
        from sojourn.components.setup.declaring import changes_in, times_of
        from sojourn.components.setup.runtime import UNUSED, SetUp, add_setup

        env = self.env
        if times is None and default is None:
            raise Fault("a set-up needs times, a default or both")
        changes = (
            (before, after, _duration(env, time, "a set-up time") if _varies(env, time) else time)
            for before, after, time in changes_in(_table(times))
        )
        table = times_of(changes, _duration(env, default or 0, "default"))
        first = UNUSED if initial is None else table.label(key_of(initial))
        value, scale = key_expression(env, by), _duration(env, factor, "factor")
        for facility in self.component.parts():
            add_setup(env.sim, SetUp(facility, value, table, scale, first), blame.caller())

    def setup_time(self, process: Process[Any] | None = None) -> float:
        """Returns the set-up that a process would need here now; of a random one, the mean.

        Args:
            process: Which. By default, the one that is running.
        """
        from sojourn.components.setup.runtime import time_to_set_up

        return time_to_set_up(self.env.sim, (process or self.env.process).entity, self.component)

    def _setup_time_expression(self) -> Expression:
        """What stands for `setup_time` in the form of an order."""
        from sojourn.components.setup.runtime import SetupTime

        reference = Reference(Constant(self.component.name), [], [""])
        reference.fixed = self.component
        return SetupTime(reference)


def _varies(env: Environment, time: object) -> bool:
    return callable(env.driver.drawn(time))


def _duration(env: Environment, time: Any, what: str) -> Duration:
    from sojourn.components.setup.times import Duration, MeanOf

    made = expression(env, time, what)
    if hasattr(time, "as_time"):
        return Duration(made, Constant(float(time.data["mean"])))
    if not isinstance(time, Drawing):
        return Duration(made, made)
    name = getattr(time, "function", "EMPIRICAL")
    operands = getattr(getattr(made, "choice", made), "operands", [])
    return Duration(made, MeanOf(name, [] if name == "RANDOM" else operands))


def _table(given: Any) -> object:
    """Returns rows or a dict, from those or from a file or a data frame."""
    if given is None or isinstance(given, dict | list | tuple):
        return given or []
    if isinstance(given, str | PathLike):
        from sojourn.files.data import read_data

        try:
            return read_data(blame.callers_folder() / given)
        except FileError as error:
            raise Fault(error.plain) from None
    reset: Callable[[], object] | None = getattr(given, "reset_index", None)
    # In pandas, a matrix has the values before as its index.
    is_matrix = reset is not None and len(set(given.columns) & set(given.index)) > 0
    return to_python(from_python(reset() if reset and is_matrix else given))
