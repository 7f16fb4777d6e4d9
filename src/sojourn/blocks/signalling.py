"""Blocks on conditions, restrooms, stocks and state machines."""

from __future__ import annotations

from typing import Final, cast, final

from mypy_extensions import i64

from sojourn.blocks.waiting import Waiting
from sojourn.engine.block import Block, Expression, number_of
from sojourn.engine.entity import Entity
from sojourn.engine.simulation import Simulation
from sojourn.engine.values import as_name, whole
from sojourn.expressions.references import Reference
from sojourn.resources.conditions import Conditions
from sojourn.resources.passage import Passage
from sojourn.resources.restroom import Restroom
from sojourn.resources.state_machine import StateMachine
from sojourn.resources.stock import Stock

EVERYONE: Final = 1 << 60


@final
class Pass(Waiting):
    """WAITUNTIL and REST."""

    def __init__(self, passage: Reference) -> None:
        super().__init__()
        self.passage = passage

    def attempt(self, sim: Simulation, entity: Entity) -> bool:
        return cast(Passage, self.passage.get(sim, entity)).come(sim, entity)


@final
class WaitCheck(Block):
    def __init__(self, conditions: Reference) -> None:
        super().__init__()
        self.conditions = conditions

    def run(self, sim: Simulation, entity: Entity) -> Block | None:
        cast(Conditions, self.conditions.get(sim, entity)).check(sim)
        return self.next


@final
class Wake(Block):
    def __init__(
        self,
        restroom: Reference,
        count: Expression | None,
        where: Expression | None,
        who: Expression | None,
        woken: i64,
    ) -> None:
        super().__init__()
        self.restroom = restroom
        self.count = count
        self.where = where
        self.who = who
        self.woken: i64 = woken

    def run(self, sim: Simulation, entity: Entity) -> Block | None:
        restroom = cast(Restroom, self.restroom.get(sim, entity))
        most = EVERYONE if self.count is None else whole(self.count.number(sim, entity), "the number to wake")
        only = None if self.who is None else sim.population.find(self.who.number(sim, entity)) or sim.nobody
        entity.set_number(self.woken, float(restroom.wake(sim, entity, most, self.where, only)))
        return self.next


@final
class MoveStock(Waiting):
    def __init__(self, stock: Reference, item: Expression, amount: Expression, inward: bool) -> None:
        super().__init__()
        self.stock = stock
        self.item = item
        self.amount = amount
        self.inward = inward

    def attempt(self, sim: Simulation, entity: Entity) -> bool:
        stock = cast(Stock, self.stock.get(sim, entity))
        item = as_name(self.item.value(sim, entity))
        return stock.move(sim, entity, item, number_of(self.amount, sim, entity), self.inward)


@final
class Signal(Block):
    def __init__(self, machine: Reference, signal: Expression) -> None:
        super().__init__()
        self.machine = machine
        self.signal = signal

    def run(self, sim: Simulation, entity: Entity) -> Block | None:
        machine = cast(StateMachine, self.machine.get(sim, entity))
        machine.signal(sim, entity, as_name(self.signal.value(sim, entity)))
        return self.next
