"""ASSIGN and SAVEVALUE."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64

from sojourn.kernel.block import Block, Expression
from sojourn.kernel.component import Variable
from sojourn.kernel.entity import Entity
from sojourn.kernel.expressions.access import Savevalue
from sojourn.kernel.expressions.edits import Edit
from sojourn.kernel.simulation import Simulation
from sojourn.kernel.values import Container, share
from sojourn.kernel.waits import reconsider


@final
class SetParameter(Block):
    """ASSIGN of a whole value to one of the entity's own parameters."""

    def __init__(self, slot: i64, source: Expression) -> None:
        super().__init__()
        self.slot: i64 = slot
        self.source: Final = source

    def run(self, sim: Simulation, entity: Entity) -> Block | None:
        number = self.source.peek(sim, entity)
        if number == number:
            entity.set_number(self.slot, number)
        else:
            entity.set(self.slot, share(self.source.value(sim, entity)))
        return self.next


@final
class SetVariable(Block):
    """SAVEVALUE of a whole value to a savevalue whose name is fixed."""

    def __init__(self, variable: Variable, source: Expression) -> None:
        super().__init__()
        self.variable: Final = variable
        self.source: Final = source

    def run(self, sim: Simulation, entity: Entity) -> Block | None:
        number = self.source.peek(sim, entity)
        if number == number:
            self.variable.set_number(sim, number)
        else:
            self.variable.set(sim, share(self.source.value(sim, entity)))
        return self.next


@final
class Update(Block):
    """The general case: a method or a path, on a savevalue or (if that is None) on some entity's parameter.

    `receiver` is the slot that takes what pop or shift removes, or -1.
    """

    def __init__(self, method: str, keys: list[Expression], operand: Expression | None, receiver: i64) -> None:
        super().__init__()
        self.edit = Edit(method)
        self.keys = keys
        self.operand = operand
        self.receiver: i64 = receiver
        self.savevalue: Savevalue | None = None
        self.slot: i64 = 0
        self.owner: Expression | None = None

    def run(self, sim: Simulation, entity: Entity) -> Block | None:
        keys = [key.value(sim, entity) for key in self.keys]
        operand = None if self.operand is None else share(self.operand.value(sim, entity))
        if self.savevalue is not None:
            variable = self.savevalue.variable(sim, entity)
            before = variable.get(sim)
            value = self.edit.along(before, keys, 0, operand)
            if variable.watch is not None and isinstance(before, Container) and isinstance(value, Container):
                variable.set_part(sim, value, self.edit.part_changed(before, keys, operand))
            else:
                variable.set(sim, value)
        else:
            owner = entity if self.owner is None else sim.population.require(self.owner.number(sim, entity))
            owner.set(self.slot, self.edit.along(owner.get(self.slot), keys, 0, operand))
            reconsider(sim, owner)
        sim.charge(self.edit.work >> 3)
        self.edit.work = 0
        if self.receiver >= 0:
            entity.set(self.receiver, self.edit.taken)
        return self.next
