"""The argument `by`, which the Python classes of lent resources share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from sojourn.components.classes.keys import key_of
from sojourn.components.classes.waits import count_by_class
from sojourn.errors import Fault
from sojourn.frontends.python.driver.verbs import ComputedPart
from sojourn.frontends.python.environment import Environment
from sojourn.frontends.python.expressions import reads_only_parameters
from sojourn.frontends.python.process import Process
from sojourn.kernel.block import Expression
from sojourn.kernel.expressions.reads import OWN, UNKNOWN
from sojourn.kernel.resource import Resource

One = str | Callable[[Process[Any]], object]
By = One | Sequence[One]


def classify(env: Environment, resource: Resource, by: By | None) -> None:
    """Has a resource count its waits by a parameter, a function of the process, or several of those, nested."""
    if by is not None:
        count_by_class(env.sim, resource, key_expression(env, by))


def key_expression(env: Environment, by: By) -> Expression:
    """Returns the engine's expression for a parameter, a function of the process, or an array of several of those."""
    listed: list[Any] = list(by) if isinstance(by, list | tuple) else [by]
    if not listed or not all(isinstance(one, str) or callable(one) for one in listed):
        raise Fault(f"by= takes a parameter's name, a function of the process, or a list of those, not {by!r:.60}")

    def key(process: Process[Any]) -> object:
        parts = [process[one] if isinstance(one, str) else one(process) for one in listed]
        return parts[0] if len(parts) == 1 else parts

    kinds = OWN if all(isinstance(one, str) or reads_only_parameters(one) for one in listed) else UNKNOWN
    return ComputedPart(kinds, [], lambda entity: key_of(env.driver.call(key, (env.process_of(entity),))))
