"""Working out the OUTPUTs, each after those that it reads."""

from __future__ import annotations

from graphlib import CycleError, TopologicalSorter

from sojourn.engine.conversion import to_python
from sojourn.engine.simulation import Simulation
from sojourn.errors import Fault
from sojourn.running.setup import Output


def output_values(sim: Simulation, outputs: list[Output], *, final: bool) -> dict[str, object]:
    """Plain values by name. Before the run's end, an output that cannot be worked out yet is None."""
    values: dict[str, object] = {output.variable.name: None for output in outputs}
    try:
        for output in _in_order(outputs):
            try:
                value = output.formula.expression.value(sim, sim.nobody)
                output.variable.set(sim, value)
                values[output.variable.name] = to_python(value)
            except Fault as fault:
                fault.span = fault.span or output.span
                raise
    except Fault:
        if final:
            raise
    return values


def _in_order(outputs: list[Output]) -> list[Output]:
    if not outputs:
        return outputs
    by_variable: dict[object, Output] = {output.variable: output for output in outputs}
    needs = {one: [by_variable[read] for read in one.formula.subjects if read in by_variable] for one in outputs}
    try:
        return list(TopologicalSorter(needs).static_order())
    except CycleError as error:
        first = error.args[1][0]
        raise Fault(f"the OUTPUT {first.variable.name} depends on itself", span=first.span) from None
