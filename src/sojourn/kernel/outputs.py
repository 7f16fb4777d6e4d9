"""Working out the OUTPUTs, each after those that it reads."""

from __future__ import annotations

from graphlib import CycleError, TopologicalSorter
from typing import TYPE_CHECKING, final

from sojourn.errors import Fault, Span
from sojourn.kernel.component import Subject, Variable
from sojourn.kernel.conversion import to_python

if TYPE_CHECKING:
    from sojourn.kernel.following import Followed
    from sojourn.kernel.simulation import Simulation


@final
class Output:
    """A savevalue that is worked out when the run ends."""

    def __init__(self, variable: Variable, formula: Followed, span: Span | None) -> None:
        self.variable = variable
        self.formula = formula
        self.span = span


def output_values(sim: Simulation, outputs: list[Output], *, final: bool) -> dict[str, object]:
    """Works out some OUTPUTs, which are `in_order`, and returns their plain values by name.

    One that rests on a figure of nothing is None: a 0 would pass for a result, and drag down a mean over runs.
    Before the run's end, so is one that cannot be worked out yet.
    """
    values: dict[str, object] = {}
    blank: set[Subject] = set()
    for output in outputs:
        values[output.variable.name] = None
        sim.read_a_blank = not blank.isdisjoint(output.formula.subjects)
        try:
            value = output.formula.expression.value(sim, sim.nobody)
            if sim.read_a_blank:
                blank.add(output.variable)
            else:
                values[output.variable.name] = to_python(value)
            output.variable.set(sim, value)
        except Fault as fault:
            if final:
                fault.span = fault.span or output.span
                raise
            blank.add(output.variable)
    return values


def in_order(outputs: list[Output]) -> list[Output]:
    """Returns the OUTPUTs, each after those that it reads. Raises Fault if one reads itself."""
    by_variable: dict[object, Output] = {output.variable: output for output in outputs}
    needs = {one: [by_variable[read] for read in one.formula.subjects if read in by_variable] for one in outputs}
    try:
        return list(TopologicalSorter(needs).static_order())
    except CycleError as error:
        first = error.args[1][0]
        raise Fault(f"the OUTPUT {first.variable.name} depends on itself", span=first.span) from None
