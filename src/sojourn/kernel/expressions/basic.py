"""Constants, parameters, and the bases of the nodes that always give a number or a truth value."""

from __future__ import annotations

from typing import final

from mypy_extensions import i64

from sojourn.kernel.block import Expression
from sojourn.kernel.entity import Entity
from sojourn.kernel.simulation import Simulation
from sojourn.kernel.values import as_number


class Numeric(Expression):
    """The base of the expressions that always give a number. Subclasses give `number`."""

    def number(self, sim: Simulation, entity: Entity) -> float:
        raise NotImplementedError

    def value(self, sim: Simulation, entity: Entity) -> object:
        return self.number(sim, entity)

    def peek(self, sim: Simulation, entity: Entity) -> float:
        return self.number(sim, entity)


class Declared(Numeric):
    """The base of the expressions that change nothing, and read only their `operands` and these `kinds` of `reads`."""

    def __init__(self, kinds: i64, operands: list[Expression]) -> None:
        super().__init__()
        self.kinds: i64 = kinds
        self.operands = operands


class Logical(Numeric):
    """The base of the expressions that are true or false, which count as 1 and 0. Subclasses give `test`."""

    def test(self, sim: Simulation, entity: Entity) -> bool:
        raise NotImplementedError

    def number(self, sim: Simulation, entity: Entity) -> float:
        return 1.0 if self.test(sim, entity) else 0.0


@final
class Constant(Expression):
    """A value that is known before the run."""

    def __init__(self, fixed: object) -> None:
        super().__init__()
        self.fixed = fixed
        if isinstance(fixed, float):
            self.constant = fixed

    def value(self, sim: Simulation, entity: Entity) -> object:
        return self.fixed

    def peek(self, sim: Simulation, entity: Entity) -> float:
        return self.constant


@final
class ReadParameter(Expression):
    """Reads a parameter of the entity."""

    def __init__(self, slot: i64) -> None:
        super().__init__()
        self.slot: i64 = slot

    def value(self, sim: Simulation, entity: Entity) -> object:
        return entity.get(self.slot)

    def number(self, sim: Simulation, entity: Entity) -> float:
        number = entity.raw(self.slot)
        return number if number == number else as_number(entity.get(self.slot))

    def peek(self, sim: Simulation, entity: Entity) -> float:
        return entity.raw(self.slot)
