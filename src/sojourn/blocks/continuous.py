"""INTEGRATE and SOLVE."""

from __future__ import annotations

from typing import cast, final

from sojourn.continuous.solver import Solver
from sojourn.continuous.system import System, solve_frame
from sojourn.engine.block import Block, Expression
from sojourn.engine.entity import Entity
from sojourn.engine.events import bad_delay
from sojourn.engine.simulation import Simulation
from sojourn.expressions.references import Reference


def _duration(expression: Expression, sim: Simulation, entity: Entity) -> float:
    duration = expression.number(sim, entity)
    if duration < 0.0:
        raise bad_delay(duration, "DT")
    return duration


@final
class Integrate(Block):
    def __init__(self, solver: Solver, duration: Expression) -> None:
        super().__init__()
        self.solver = solver
        self.duration = duration

    def run(self, sim: Simulation, entity: Entity) -> Block | None:
        solve_frame(sim, entity, self.solver, _duration(self.duration, sim, entity))
        return self.next


@final
class Solve(Block):
    def __init__(self, system: Reference, duration: Expression) -> None:
        super().__init__()
        self.system = system
        self.duration = duration

    def run(self, sim: Simulation, entity: Entity) -> Block | None:
        cast(System, self.system.get(sim, entity)).solve(sim, entity, _duration(self.duration, sim, entity))
        return self.next
