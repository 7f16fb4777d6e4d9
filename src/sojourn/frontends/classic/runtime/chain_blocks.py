"""The blocks of user chains and groups."""

from __future__ import annotations

import math
from typing import Final, cast, final

from mypy_extensions import i64

from sojourn.frontends.classic.runtime.attributes import Assignable, Parameter
from sojourn.frontends.classic.runtime.block import BlockOperand, ClassicBlock
from sojourn.frontends.classic.runtime.entity_operands import EntityOperand
from sojourn.frontends.classic.runtime.numbers import counted, truncated
from sojourn.frontends.classic.runtime.transaction import Transaction, transaction_of
from sojourn.frontends.classic.runtime.user_chains import NumberGroup, TransactionGroup, UserChain
from sojourn.frontends.classic.runtime.value_blocks import Criterion
from sojourn.frontends.classic.runtime.world import World
from sojourn.kernel.block import Block, Expression, number_of
from sojourn.kernel.entity import Entity
from sojourn.kernel.sifting.sieve import SHORT
from sojourn.kernel.simulation import Simulation
from sojourn.kernel.waits import set_priority


@final
class Link(ClassicBlock):
    """LINK: puts a transaction on a user chain.

    Members are kept by descending `key`. `ordering` is FIFO, LIFO, or the key's text if it stays put in a chain.
    """

    def __init__(
        self, world: World, chain: EntityOperand, ordering: str, key: Expression | None, bypass: BlockOperand | None
    ) -> None:
        super().__init__(world)
        self.chain: Final = chain
        self.ordering: Final = ordering
        self.key: Final = key
        self.bypass: Final = bypass
        self.falls_through = False

    def run(self, sim: Simulation, entity: Entity) -> Block | None:
        chain = cast(UserChain, self.chain.find(sim, entity))
        if self.bypass is not None and not chain.link_indicator:
            chain.link_indicator = True
            return self.branch(sim, entity, self.bypass)
        if not chain.members:
            chain.ordering = self.ordering
        elif chain.ordering != self.ordering:
            chain.ordering = ""
        transaction = transaction_of(entity)
        transaction.destination = self.following
        transaction.membership(self.world).chain = chain
        chain.insert(sim, self._position(sim, entity, chain), transaction)
        sim.tell("link", entity, chain, 0.0)
        return None

    def _position(self, sim: Simulation, entity: Entity, chain: UserChain) -> int:
        members = chain.members
        key = self.key
        if key is None:
            return len(members) if self.ordering == "FIFO" else 0
        own = key.number(sim, entity)
        low = 0
        high = len(members)
        while low < high:
            sim.charge(1)
            middle = (low + high) >> 1 if chain.ordering else low
            if key.number(sim, members[middle].entity) < own:
                high = middle
            else:
                low = middle + 1
        return low


class MemberSelection(ClassicBlock):
    """A block that takes up to `limit` of the members that meet a criterion, and has an exit for too few."""

    def __init__(
        self,
        world: World,
        ref: EntityOperand,
        limit: Expression | None,
        criterion: Criterion | None,
        otherwise: BlockOperand | None,
    ) -> None:
        super().__init__(world)
        self.ref: Final = ref
        self.limit: Final = limit
        self.criterion: Final = criterion
        self.otherwise: Final = otherwise

    def wanted(self, sim: Simulation, entity: Entity) -> i64:
        """Returns how many members to take, or -1 for all."""
        return -1 if self.limit is None else counted(number_of(self.limit, sim, entity), "the limit", 0)

    def chosen(self, sim: Simulation, entity: Entity, group: TransactionGroup, wanted: i64) -> list[Transaction]:
        """Returns the first members of a group that meet the criterion."""
        criterion = self.criterion
        reference = 0.0 if criterion is None else criterion.reference.number(sim, entity)
        if criterion is not None and criterion.direction != 0.0:
            reference = math.nan
            for member in group.members:
                reference = criterion.better(reference, criterion.probe.number(sim, member.entity))
        found: list[Transaction] = []
        for member in group.members:
            if len(found) == wanted:
                break
            if criterion is None or criterion.holds(sim, member.entity, reference):
                found.append(member)
        sim.charge(len(found))
        return found

    def conclude(self, sim: Simulation, entity: Entity, found: i64, wanted: i64) -> Block | None:
        """Moves the transaction on: by the exit, if no member or too few were found."""
        return self.branch(sim, entity, self.otherwise if found == 0 or found < wanted else None)


@final
class Unlink(MemberSelection):
    """UNLINK: takes transactions off a user chain, and sends them to a block."""

    def __init__(
        self,
        world: World,
        chain: EntityOperand,
        limit: Expression | None,
        criterion: Criterion | None,
        otherwise: BlockOperand | None,
        place: BlockOperand,
        from_back: bool,
    ) -> None:
        super().__init__(world, chain, limit, criterion, otherwise)
        self.place: Final = place
        self.from_back: Final = from_back

    def run(self, sim: Simulation, entity: Entity) -> Block | None:
        chain = cast(UserChain, self.ref.find(sim, entity))
        wanted = self.wanted(sim, entity)
        if not chain.members:
            chain.link_indicator = False
        criterion = self.criterion
        reference = 0.0 if criterion is None or not chain.members else criterion.reference.number(sim, entity)
        found: i64 = 0
        at = 0
        passed: i64 = 0
        slot: i64 = -1 if criterion is None or len(chain.members) <= SHORT else _slot_tested(sim, entity, criterion)
        while found != wanted and at < len(chain.members):
            if criterion is not None and slot >= 0:
                at = max(at, chain.first_likely(slot, criterion.relation, reference))
                if at == len(chain.members):
                    break
            if criterion is not None and not criterion.holds(sim, chain.members[at].entity, reference):
                at += 1
                passed += 1
                slot = -1
                continue
            member = chain.remove(sim, len(chain.members) - 1 if self.from_back else at)
            member.destination = self.place.find(sim, entity)
            sim.tell("unlink", member.entity, chain, 0.0)
            self.world.make_ready(sim, member.entity)
            found += 1
        chain.effort.add(passed)
        return self.conclude(sim, entity, found, wanted)


def _slot_tested(sim: Simulation, entity: Entity, criterion: Criterion) -> i64:
    """The slot of the parameter that a criterion reads, if it is always the same; otherwise -1."""
    probe = criterion.probe
    if isinstance(probe, Parameter) and (probe.ref.name is not None or probe.ref.expression.constant >= 1.0):
        return probe.ref.slot(sim, entity)
    return -1


@final
class Join(ClassicBlock):
    """JOIN: adds the transaction to a group, or a number to a numeric group."""

    def __init__(self, world: World, group: EntityOperand, number: Expression | None) -> None:
        super().__init__(world)
        self.group: Final = group
        self.number: Final = number

    def act(self, sim: Simulation, entity: Entity) -> None:
        group = self.group.find(sim, entity)
        transaction = transaction_of(entity)
        if self.number is not None:
            cast(NumberGroup, group).members[self.number.number(sim, entity)] = None
        elif transaction not in cast(TransactionGroup, group).members:
            cast(TransactionGroup, group).members[transaction] = None
            transaction.membership(self.world).groups.append(cast(TransactionGroup, group))
        group.announce(sim)


@final
class Examine(ClassicBlock):
    """EXAMINE, and the REMOVE of a number or of the transaction itself: take the exit unless it is a member."""

    def __init__(
        self,
        world: World,
        group: EntityOperand,
        number: Expression | None,
        otherwise: BlockOperand | None,
        removes: bool,
    ) -> None:
        super().__init__(world)
        self.group: Final = group
        self.number: Final = number
        self.otherwise: Final = otherwise
        self.removes: Final = removes

    def run(self, sim: Simulation, entity: Entity) -> Block | None:
        group = self.group.find(sim, entity)
        if self.number is not None:
            number = self.number.number(sim, entity)
            belongs = number in cast(NumberGroup, group).members
            if belongs and self.removes:
                del cast(NumberGroup, group).members[number]
                group.announce(sim)
        else:
            belongs = transaction_of(entity) in cast(TransactionGroup, group).members
            if belongs and self.removes:
                _expel(sim, self.world, cast(TransactionGroup, group), transaction_of(entity))
        return self.branch(sim, entity, None if belongs else self.otherwise)


def _expel(sim: Simulation, world: World, group: TransactionGroup, member: Transaction) -> None:
    del group.members[member]
    member.membership(world).groups.remove(group)
    group.announce(sim)


@final
class Remove(MemberSelection):
    """REMOVE: takes the members that meet a criterion out of a group."""

    def run(self, sim: Simulation, entity: Entity) -> Block | None:
        group = cast(TransactionGroup, self.ref.find(sim, entity))
        wanted = self.wanted(sim, entity)
        members = self.chosen(sim, entity, group, wanted)
        for member in members:
            _expel(sim, self.world, group, member)
        return self.conclude(sim, entity, len(members), wanted)


@final
class Alter(MemberSelection):
    """ALTER: sets a parameter or, with no `cell`, the priority of a group's members."""

    def __init__(
        self,
        world: World,
        group: EntityOperand,
        limit: Expression | None,
        criterion: Criterion | None,
        otherwise: BlockOperand | None,
        cell: Assignable | None,
        value: Expression,
    ) -> None:
        super().__init__(world, group, limit, criterion, otherwise)
        self.cell: Final = cell
        self.value: Final = value

    def run(self, sim: Simulation, entity: Entity) -> Block | None:
        wanted = self.wanted(sim, entity)
        members = self.chosen(sim, entity, cast(TransactionGroup, self.ref.find(sim, entity)), wanted)
        for member in members:
            if self.cell is None:
                self._reprioritise(sim, member, truncated(self.value.number(sim, entity)))
            else:
                self.cell.put(sim, member.entity, self.value.value(sim, entity))
            chain = member.membership(self.world).chain
            if chain is not None:
                chain.ordering = ""
        return self.conclude(sim, entity, len(members), wanted)

    def _reprioritise(self, sim: Simulation, member: Transaction, priority: float) -> None:
        """Sets a member's priority. One on a delay chain keeps its place there."""
        entity = member.entity
        if entity.pending:
            set_priority(sim, entity, priority)
        entity.priority = priority
        if sim.events.is_more_due():
            self.world.reconsider()


@final
class Scan(MemberSelection):
    """SCAN: finds the first member of a group that meets a criterion, and copies one of its values."""

    def __init__(
        self,
        world: World,
        group: EntityOperand,
        criterion: Criterion | None,
        otherwise: BlockOperand | None,
        attribute: Expression | None,
        target: Assignable | None,
    ) -> None:
        super().__init__(world, group, None, criterion, otherwise)
        self.attribute: Final = attribute
        self.target: Final = target

    def run(self, sim: Simulation, entity: Entity) -> Block | None:
        members = self.chosen(sim, entity, cast(TransactionGroup, self.ref.find(sim, entity)), 1)
        if members and self.attribute is not None and self.target is not None:
            self.target.put(sim, entity, self.attribute.value(sim, members[0].entity))
        return self.conclude(sim, entity, len(members), 1)
