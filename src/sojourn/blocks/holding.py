"""Blocks that take and give back facilities, storages and queues."""

from __future__ import annotations

from typing import cast, final

from sojourn.blocks.waiting import Waiting
from sojourn.engine.block import Block, Expression, number_of
from sojourn.engine.entity import Entity
from sojourn.engine.simulation import Simulation
from sojourn.expressions.references import Reference
from sojourn.resources.capacity import Capacity
from sojourn.resources.queuer import Queuer


@final
class Seize(Waiting):
    def __init__(self, resource: Reference, amount: Expression, priority: Expression | None) -> None:
        super().__init__()
        self.resource = resource
        self.amount = amount
        self.priority = priority

    def attempt(self, sim: Simulation, entity: Entity) -> bool:
        resource = cast(Capacity, self.resource.get(sim, entity))
        priority = entity.priority if self.priority is None else self.priority.number(sim, entity)
        return resource.seize(sim, entity, number_of(self.amount, sim, entity), priority)


@final
class Release(Block):
    def __init__(self, resource: Reference, amount: Expression | None) -> None:
        super().__init__()
        self.resource = resource
        self.amount = amount

    def run(self, sim: Simulation, entity: Entity) -> Block | None:
        resource = cast(Capacity, self.resource.get(sim, entity))
        if self.amount is None:
            resource.give_back(sim, entity)
        else:
            resource.release(sim, entity, self.amount.number(sim, entity))
        return self.next


@final
class Lock(Block):
    def __init__(self, resource: Reference, locked: bool) -> None:
        super().__init__()
        self.resource = resource
        self.locked = locked

    def run(self, sim: Simulation, entity: Entity) -> Block | None:
        cast(Capacity, self.resource.get(sim, entity)).lock(sim, self.locked)
        return self.next


@final
class Queue(Block):
    def __init__(self, queuer: Reference, entering: bool) -> None:
        super().__init__()
        self.queuer = queuer
        self.entering = entering

    def run(self, sim: Simulation, entity: Entity) -> Block | None:
        queuer = cast(Queuer, self.queuer.get(sim, entity))
        if self.entering:
            queuer.enter(sim, entity)
        else:
            queuer.depart(sim, entity)
        return self.next
