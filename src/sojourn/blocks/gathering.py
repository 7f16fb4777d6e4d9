"""Blocks on channels, batches and riders, and the expressions that go with them."""

from __future__ import annotations

from typing import cast, final

from mypy_extensions import i64

from sojourn.blocks.signalling import EVERYONE
from sojourn.blocks.waiting import Waiting
from sojourn.engine.block import Block, Expression, number_of
from sojourn.engine.conversion import to_text
from sojourn.engine.entity import Entity
from sojourn.engine.frames import Frame
from sojourn.engine.simulation import Simulation
from sojourn.engine.values import Container, array_of, as_name, share, whole
from sojourn.errors import Fault
from sojourn.expressions.basic import Numeric
from sojourn.expressions.references import Reference
from sojourn.resources.batcher import Batcher, kit_of, plain_kit
from sojourn.resources.channel import ANY, ONE, Channel
from sojourn.resources.following import Followed
from sojourn.resources.restroom import Restroom
from sojourn.resources.riding import carrier_of, drop_off, riders_of, unbatch


@final
class Send(Waiting):
    def __init__(self, channel: Reference, value: Expression) -> None:
        super().__init__()
        self.channel = channel
        self.value = value

    def attempt(self, sim: Simulation, entity: Entity) -> bool:
        channel = cast(Channel, self.channel.get(sim, entity))
        return channel.send(sim, entity, share(self.value.value(sim, entity)), False)


@final
class Receive(Waiting):
    """It takes `count` items, or else one by itself or, with `every`, each match."""

    def __init__(
        self, channel: Reference, slot: i64, count: Expression | None, every: bool, condition: Followed | None
    ) -> None:
        super().__init__()
        self.channel = channel
        self.slot: i64 = slot
        self.count = count
        self.otherwise: i64 = ANY if every else ONE
        self.condition = condition

    def attempt(self, sim: Simulation, entity: Entity) -> bool:
        channel = cast(Channel, self.channel.get(sim, entity))
        count = (
            self.otherwise if self.count is None else whole(number_of(self.count, sim, entity), "the number of items")
        )
        return channel.receive(sim, entity, self.slot, count, self.condition)


@final
class ReadItem(Expression):
    def value(self, sim: Simulation, entity: Entity) -> object:
        return sim.item


@final
class Batch(Waiting):
    """`size` is a kit if there is a `part`. `procedure` is the one that the block stands in, or empty."""

    def __init__(self, batcher: Reference, size: Expression, members: i64, procedure: str) -> None:
        super().__init__()
        self.batcher = batcher
        self.size = size
        self.members: i64 = members
        self.procedure = procedure
        self.part: Expression | None = None
        self.by: Expression | None = None

    def attempt(self, sim: Simulation, entity: Entity) -> bool:
        batcher = cast(Batcher, self.batcher.get(sim, entity))
        group = None if self.by is None else self.by.value(sim, entity)
        if isinstance(group, Container):
            group = (to_text(group),)
        if self.part is None:
            return batcher.come(sim, entity, plain_kit(number_of(self.size, sim, entity)), "", group, self.members)
        kit = kit_of(self.size.value(sim, entity))
        return batcher.come(sim, entity, kit, as_name(self.part.value(sim, entity)), group, self.members)

    def gave_up(self, sim: Simulation, entity: Entity) -> None:
        super().gave_up(sim, entity)
        entity.set(self.members, array_of([]))


def _in_same_loops(one: Frame | None, other: Frame | None) -> bool:
    while one is not None and one.is_loop:
        if other is None or other.block is not one.block:
            return False
        one = one.parent
        other = other.parent
    return other is None or not other.is_loop


@final
class Unbatch(Block):
    def __init__(self, procedure: str) -> None:
        super().__init__()
        self.procedure = procedure

    def run(self, sim: Simulation, entity: Entity) -> Block | None:
        for member in unbatch(sim, entity):
            batch = member.block
            # A Python process goes on in its own code.
            if isinstance(batch, Batch):
                self._bring(member, batch, entity)
        return self.next

    def _bring(self, member: Entity, batch: Batch, leader: Entity) -> None:
        """The member keeps its own calls and loops, so that it returns to its own caller."""
        if batch.procedure != self.procedure or not _in_same_loops(member.frame, leader.frame):
            if leader.frame is not None:
                raise Fault(
                    f"entity {member.id} cannot carry on from here: it was batched in another procedure or FOREACH",
                    "put UNBATCH in the same procedure and FOREACH as BATCH, or outside all of them",
                )
            member.frame = None
        member.block = self
        self.entries += 1


@final
class Pickup(Block):
    def __init__(self, restroom: Reference, most: Expression | None, where: Expression | None, picked: i64) -> None:
        super().__init__()
        self.restroom = restroom
        self.most = most
        self.where = where
        self.picked: i64 = picked

    def run(self, sim: Simulation, entity: Entity) -> Block | None:
        restroom = cast(Restroom, self.restroom.get(sim, entity))
        most = EVERYONE if self.most is None else whole(self.most.number(sim, entity), "the number to pick up")
        entity.set_number(self.picked, float(restroom.pick_up(sim, entity, most, self.where)))
        return self.next


@final
class Dropoff(Block):
    def __init__(self, where: Expression | None, dropped: i64) -> None:
        super().__init__()
        self.where = where
        self.dropped: i64 = dropped

    def run(self, sim: Simulation, entity: Entity) -> Block | None:
        entity.set_number(self.dropped, float(len(drop_off(sim, entity, self.where))))
        return self.next


@final
class Riders(Expression):
    def __init__(self, who: Expression) -> None:
        super().__init__()
        self.who = who

    def value(self, sim: Simulation, entity: Entity) -> object:
        carrier = sim.population.find_or_ended(self.who.number(sim, entity))
        riders = [] if carrier is None else riders_of(carrier)
        sim.charge(len(riders))
        return array_of([float(rider.id) for rider in riders])


@final
class Carrier(Numeric):
    def __init__(self, who: Expression) -> None:
        super().__init__()
        self.who = who

    def number(self, sim: Simulation, entity: Entity) -> float:
        rider = sim.population.find_or_ended(self.who.number(sim, entity))
        carrier = None if rider is None else carrier_of(rider)
        return 0.0 if carrier is None else float(carrier.id)
