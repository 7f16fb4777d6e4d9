"""A POOL: facilities that stand in for each other. An entity that seizes it holds units of its members."""

from __future__ import annotations

from typing import Any, Final, final

from mypy_extensions import i64

from sojourn.engine.block import Expression
from sojourn.engine.entity import Entity
from sojourn.engine.resource import Resource
from sojourn.engine.simulation import Simulation
from sojourn.engine.statistics import ratio
from sojourn.engine.streams import Stream
from sojourn.engine.values import whole
from sojourn.errors import Fault
from sojourn.resources.capacity import Capacity
from sojourn.resources.roster import make_room
from sojourn.resources.seizable import Seizable

RULES: Final = ("ORDERED", "RANDOM", "CYCLIC", "LEAST_USED", "MOST_FREE")


@final
class Share:
    """Units of one member."""

    def __init__(self, member: Capacity, amount: float) -> None:
        self.member = member
        self.amount = amount


def _available(member: Capacity) -> float:
    return max(0.0, member.room - member.occupied.value)


class Pool(Seizable):
    """`rule` is one of RULES; with a `key` instead, that is evaluated with each member's name as P$MEMBER."""

    def __init__(self, name: str, kind: str, now: float, members: list[Capacity], rule: str) -> None:
        super().__init__(name, kind, now)
        if not members or len(set(members)) < len(members):
            raise Fault(f"{kind} {name} needs one or more members, each listed once")
        self.members = members
        self.rule = rule
        self.in_rotation = rule == "CYCLIC"
        self.key: Expression | None = None
        self.stream: Stream | None = None
        # The parameter that receives the first member's name, or -1.
        self.member_slot: i64 = -1
        # Under CYCLIC, the place in the list to look from.
        self.turn: i64 = 0
        self.shares: dict[Entity, list[Share]] = {}
        self._reserved: list[Share] = []

    def start(self, sim: Simulation) -> None:
        for member in self.members:
            member.manage(sim).pools.append(self)

    def rank(self, sim: Simulation, entity: Entity, at: i64) -> float:
        """Of the member at this place in the list. The lowest is taken first; ties go to the first listed."""
        member = self.members[at]
        rule = self.rule
        if self.key is not None:
            before = entity.get(self.member_slot)
            entity.set(self.member_slot, member.name)
            rank = self.key.number(sim, entity)
            entity.set(self.member_slot, before)
            return rank
        if self.stream is not None:
            return self.stream.draw()
        if self.in_rotation:
            return float((at - self.turn) % len(self.members))
        if rule == "LEAST_USED":
            return member.occupied.integral(sim.now) / max(1.0, member.capacity.value)
        return -_available(member) if rule == "MOST_FREE" else 0.0

    def _choose(
        self, sim: Simulation, entity: Entity, amount: float, marked: dict[Resource, float], avoided: list[Resource]
    ) -> list[Share] | None:
        ranked: list[tuple[bool, float, int]] = []
        for at, member in enumerate(self.members):
            if _available(member) > marked.get(member, 0.0):
                ranked.append((member in avoided, self.rank(sim, entity, at), at))
        ranked.sort()
        shares: list[Share] = []
        for _, _, at in ranked:
            member = self.members[at]
            share = Share(member, min(amount, _available(member) - marked.get(member, 0.0)))
            shares.append(share)
            marked[member] = marked.get(member, 0.0) + share.amount
            amount -= share.amount
            if amount <= 0.0:
                return shares
        return None

    def parts(self) -> list[Resource]:
        return list(self.members)

    def check_amount(self, amount: float) -> None:
        whole(amount, "the number of units")

    def most(self) -> float:
        most = 0.0
        for member in self.members:
            most += member.ceiling
        return most

    def fits(self, sim: Simulation, entity: Entity, amount: float) -> bool:
        for member in self.members:
            amount -= _available(member)
            if amount <= 0.0:
                return True
        return False

    def reserve(
        self,
        sim: Simulation,
        entity: Entity,
        amount: float,
        marked: dict[Resource, float],
        wanted_later: list[Resource],
    ) -> bool:
        self._reserved = self._choose(sim, entity, amount, marked, wanted_later) or []
        return len(self._reserved) > 0

    def hand_over(self, sim: Simulation, entity: Entity, amount: float) -> None:
        self.reserve(sim, entity, amount, {}, [])
        super().hand_over(sim, entity, amount)
        for member in self.members:
            member.announce(sim)

    def hand_over_reserved(self, sim: Simulation, entity: Entity, amount: float) -> None:
        super().hand_over(sim, entity, amount)

    def grant(self, sim: Simulation, entity: Entity, amount: float) -> None:
        shares = self._reserved
        earlier = self.shares.get(entity)
        self.shares[entity] = shares if earlier is None else earlier + shares
        if self.in_rotation:
            self.turn = self.members.index(shares[-1].member) + 1
        if self.member_slot >= 0:
            entity.set(self.member_slot, shares[0].member.name)
        for share in shares:
            share.member.queue.served += 1
            share.member.hand_over(sim, entity, share.amount)

    def held_by(self, entity: Entity) -> float:
        return sum([share.amount for share in self.shares.get(entity, [])], 0.0)

    def give_back(self, sim: Simulation, entity: Entity) -> None:
        if entity not in self.shares and not self.took_nothing(entity):
            raise self.not_held(0.0, 0.0)
        self.release(sim, entity, self.held_by(entity))

    def release(self, sim: Simulation, entity: Entity, amount: float) -> None:
        """The units taken last go first."""
        self.check_amount(amount)
        if amount > self.held_by(entity):
            raise self.not_held(self.held_by(entity), amount)
        sim.defer_serving()
        while amount > 0.0:
            share = self.shares[entity][-1]
            part = min(amount, share.amount)
            amount -= part
            self._reduce(sim, entity, share, part)
            share.member.release(sim, entity, part)
        sim.end_deferring()

    def member_returned(self, sim: Simulation, entity: Entity, member: Capacity) -> None:
        """An entity may also give back a member by its own name."""
        shares = [share for share in self.shares.get(entity, []) if share.member is member]
        surplus = sum([share.amount for share in shares], 0.0) - entity.amount_held(member)
        while surplus > 0.0:
            share = shares.pop()
            part = min(surplus, share.amount)
            surplus -= part
            self._reduce(sim, entity, share, part)

    def _reduce(self, sim: Simulation, entity: Entity, share: Share, amount: float) -> None:
        share.amount -= amount
        if share.amount == 0.0:
            self.shares[entity].remove(share)
            if not self.shares[entity]:
                del self.shares[entity]
        self.left(sim, entity, amount)

    def serve(self, sim: Simulation) -> None:
        # Its requests compete with those for each member, and for the members' other pools.
        sim.settle(self.parts())

    def make_room(self, sim: Simulation, entity: Entity, amount: float, priority: float) -> bool:
        return make_room(sim, self.members, entity, amount, priority)

    def could_fit(self, amount: float, held: dict[Resource, float]) -> bool:
        return amount <= sum([max(0.0, member.ceiling - held.get(member, 0.0)) for member in self.members], 0.0)

    def measure(self, sim: Simulation, what: str) -> float:
        if what == "left":
            return sum([member.free() for member in self.members], 0.0)
        if what in ("occupied", "capacity"):
            return sum([member.measure(sim, what) for member in self.members], 0.0)
        return super().measure(sim, what)

    def figures(self, sim: Simulation) -> dict[str, Any]:
        """What is occupied, and the utilisation, are those of its members, whoever took them."""
        now = sim.now
        busy = sum([member.mean_busy(now) for member in self.members], 0.0)
        return {
            "capacity": self.measure(sim, "capacity"),
            "occupied": self.measure(sim, "occupied"),
            "mean_occupied": sum([member.occupied.mean(now) for member in self.members], 0.0),
            "utilization": ratio(busy, sum([member.capacity.mean(now) for member in self.members], 0.0)),
        } | super().figures(sim)
