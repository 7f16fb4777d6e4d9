"""Blocks that record: TABULATE, PLOT and PRINT."""

from __future__ import annotations

from typing import Final, cast, final

from sojourn.engine.block import Block, Expression
from sojourn.engine.conversion import to_text
from sojourn.engine.entity import Entity
from sojourn.engine.simulation import Simulation
from sojourn.expressions.references import Reference
from sojourn.resources.plotter import Plotter
from sojourn.resources.table import Table


@final
class Tabulate(Block):
    def __init__(self, table: Reference, value: Expression) -> None:
        super().__init__()
        self.table: Final = table
        self.value: Final = value

    def run(self, sim: Simulation, entity: Entity) -> Block | None:
        cast(Table, self.table.get(sim, entity)).tabulate(sim, self.value.number(sim, entity))
        return self.next


@final
class Plot(Block):
    def __init__(self, plotter: Reference, value: Expression) -> None:
        super().__init__()
        self.plotter = plotter
        self.value: Final = value

    def run(self, sim: Simulation, entity: Entity) -> Block | None:
        cast(Plotter, self.plotter.get(sim, entity)).plot(sim, self.value.number(sim, entity))
        return self.next


@final
class Print(Block):
    def __init__(self, values: list[Expression]) -> None:
        super().__init__()
        self.values = values

    def run(self, sim: Simulation, entity: Entity) -> Block | None:
        line = " ".join([to_text(value.value(sim, entity)) for value in self.values])
        sim.charge(len(line) >> 4)
        sim.write_log(line)
        return self.next
