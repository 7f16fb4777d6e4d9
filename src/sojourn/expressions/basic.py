"""Constants, and the bases of the nodes that always give a number or a truth value."""

from __future__ import annotations

from typing import final

from sojourn.engine.block import Expression
from sojourn.engine.entity import Entity
from sojourn.engine.simulation import Simulation


class Numeric(Expression):
    """Subclasses give `number`."""

    def number(self, sim: Simulation, entity: Entity) -> float:
        raise NotImplementedError

    def value(self, sim: Simulation, entity: Entity) -> object:
        return self.number(sim, entity)

    def peek(self, sim: Simulation, entity: Entity) -> float:
        return self.number(sim, entity)


class Logical(Numeric):
    """Subclasses give `test`."""

    def test(self, sim: Simulation, entity: Entity) -> bool:
        raise NotImplementedError

    def number(self, sim: Simulation, entity: Entity) -> float:
        return 1.0 if self.test(sim, entity) else 0.0


@final
class Constant(Expression):
    def __init__(self, fixed: object) -> None:
        super().__init__()
        self.fixed = fixed
        if isinstance(fixed, float):
            self.constant = fixed

    def value(self, sim: Simulation, entity: Entity) -> object:
        return self.fixed

    def peek(self, sim: Simulation, entity: Entity) -> float:
        return self.constant
