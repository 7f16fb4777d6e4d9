"""A POOL: facilities that stand in for each other. An entity that seizes it holds units of its members."""

from __future__ import annotations

import math
from typing import Any, Final

from mypy_extensions import i64

from sojourn.components.pool.shelves import Shelves
from sojourn.components.pool.totals import Total
from sojourn.errors import Fault
from sojourn.kernel.block import Expression
from sojourn.kernel.entity import Entity
from sojourn.kernel.lending.allotment import AFTER_EVICTING, ANY, IN_TURN, Access, Share
from sojourn.kernel.lending.capacity import Capacity
from sojourn.kernel.lending.faults import units_of
from sojourn.kernel.lending.group import ResourceGroup
from sojourn.kernel.lending.ledger import Reclaim
from sojourn.kernel.limits import UNLIMITED
from sojourn.kernel.queueing import Request
from sojourn.kernel.simulation import Simulation
from sojourn.kernel.state import Saved, Transient
from sojourn.kernel.statistics import utilization
from sojourn.kernel.streams import Stream
from sojourn.kernel.tree import Node
from sojourn.kernel.waits import note_parameters

RULES: Final = ("ORDERED", "RANDOM", "CYCLIC", "LEAST_USED", "MOST_FREE", "LONGEST_IDLE")
_ROUNDING: Final = 1e-14


def _fill(free: list[tuple[Capacity, float]], amount: float) -> list[Share]:
    """Makes up an amount from what is free of some members, in their order."""
    shares: list[Share] = []
    for member, room in free:
        if amount > 0.0:
            shares.append(Share(member, min(amount, room)))
            amount -= room
    return shares


def _idle_since(member: Capacity) -> float:
    """Since when the member's longest idle unit has been free."""
    units = units_of(member)
    first = None if units is None else units.free.first
    return math.inf if first is None else first.idle_since


class Pool(ResourceGroup):
    """A group that chooses among its free members by a rule.

    `rule` is one of RULES. With a `key` instead, that is evaluated with each member's name as P$MEMBER.
    """

    def __init__(self, name: str, kind: str, now: float, members: list[Capacity], rule: str) -> None:
        super().__init__(name, kind, now, members)
        self.victims_may_move = True
        self.rule = rule
        self.in_rotation = rule == "CYCLIC"
        self._is_by_place = rule in ("ORDERED", "CYCLIC")
        self.key: Expression | None = None
        self.stream: Stream | None = None
        # The parameter that receives the first member's name, or -1.
        self.member_slot: i64 = -1
        # Under CYCLIC, the place in the list to look from.
        self.turn: Saved[i64] = 0
        # The free members of a large pool, from when its rule first needs them sorted.
        self._shelves: Transient[Shelves | None] = None
        # Under RANDOM, the last shortlist of a large pool, which is already in order.
        self._drawn: Transient[list[Capacity]] = []
        # The properties of a large pool that have been read.
        self._totals: Transient[dict[str, Total]] = {}

    def start(self, sim: Simulation) -> None:
        super().start(sim)
        if self.rule == "LONGEST_IDLE":
            for member in self.members:
                if member.is_time_shared:
                    raise Fault(f"{member.name} has SHARING, so none of its units waits idle", "use RULE:MOST_FREE")
                member.manage(sim).track_units(sim)

    def refile(self, at: i64) -> None:
        super().refile(at)
        for total in self._totals.values():
            total.changed[at] = None
        shelves = self._shelves
        if shelves is not None:
            shelves.discard(at)
            if not self.members[at].exhausted():
                self.shelve(shelves, at)

    def shelve(self, shelves: Shelves, at: i64) -> None:
        """Puts a free member on a shelf, on which the keys are in the order of the ranks until a member changes."""
        member = self.members[at]
        if self.rule == "MOST_FREE":
            shelves.put(at, self, -member.available())
        elif self.rule == "LONGEST_IDLE":
            shelves.put(at, self, _idle_since(member))
        else:
            # Those whose use grows at one rate stay in order.
            use, size = member.occupied, max(1.0, member.capacity.value)
            shelves.put(at, use.value / size, (use.area - use.value * use.changed) / size)

    def shortlist(self, sim: Simulation, access: Access) -> list[Capacity]:
        if not self.is_large or self.key is not None:
            return super().shortlist(sim, access)
        if self.stream is not None:
            return self._draw(sim, access, self.stream)
        places: list[int] = []
        if self._is_by_place:
            turn: i64 = self.turn if self.in_rotation else 0
            needed = self._gather(sim, access, turn, len(self.members), access.request.amount, places)
            self._gather(sim, access, 0, turn, needed, places)
            return self.at_places(places)
        shelves = self._shelves
        if shelves is None:
            shelves = Shelves()
            self._shelves = shelves
            self.forget_members_state()
        self.take_stock()
        self.search_shelves(sim, access, shelves, places)
        return self.at_places(places)

    def _draw(self, sim: Simulation, access: Access, stream: Stream) -> list[Capacity]:
        """Draws free members, each as likely as another, until those that a request may take make up its amount."""
        self.take_stock()
        free = self.has_room
        assert free is not None
        drawn: list[int] = []
        self._drawn = []
        needed = access.request.amount
        while needed > 0.0 and free.count() > 0:
            at = free.nth(i64(stream.draw() * float(free.count())))
            free.set(at, False)
            drawn.append(at)
            if access.allows(sim, self.members[at]):
                self._drawn.append(self.members[at])
                needed -= access.amount_at(sim, self.members[at])
        for place in drawn:
            free.set(place, True)
        return self._drawn

    def search_shelves(self, sim: Simulation, access: Access, shelves: Shelves, places: list[int]) -> None:
        """Adds the places of the members that could be the best for a request."""
        for tree in shelves.trees.values():
            self.search_shelf(sim, access, tree.first, places)

    def search_shelf(self, sim: Simulation, access: Access, node: Node[object] | None, places: list[int]) -> None:
        """Adds the places of the first members on one shelf, from a node on, that make up what a request wants."""
        needed = access.request.amount
        last = -math.inf
        while node is not None and (needed > 0.0 or node.key < last):
            member = self.members[node.tie]
            if access.allows(sim, member):
                places.append(node.tie)
                if needed > 0.0 and isinstance(node.item, float) and node.item > 0.0:
                    # Uses that grow, and are all but equal, may be rounded into another order.
                    last = node.key + _ROUNDING * (math.fabs(node.key) + node.item * sim.now)
                needed -= access.amount_at(sim, member)
            node = node.next() if needed > 0.0 or last > -math.inf else None

    def _gather(self, sim: Simulation, access: Access, start: i64, end: i64, needed: float, places: list[int]) -> float:
        """Adds the places of the first members in a range that make up an amount. Returns how much they lack."""
        while needed > 0.0:
            at = self.next_free(start)
            if at < 0 or at >= end:
                break
            if access.allows(sim, self.members[at]):
                places.append(at)
                needed -= access.amount_at(sim, self.members[at])
            start = at + 1
        return needed

    def reset(self, sim: Simulation) -> None:
        super().reset(sim)
        self.forget_members_state()

    def rank(self, sim: Simulation, entity: Entity, at: i64) -> float:
        """The rank of the member at this place in the list. The lowest is taken first, and of equals the first."""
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
        if rule == "LONGEST_IDLE":
            return _idle_since(member)
        if rule == "LEAST_USED":
            return member.occupied.integral(sim.now) / max(1.0, member.capacity.value)
        return -member.available() if rule == "MOST_FREE" else 0.0

    def ranked(self, sim: Simulation, entity: Entity, members: list[Capacity], spared: set[Capacity]) -> list[Capacity]:
        if members is self._drawn:
            return members
        places = [self.places[member] for member in members]
        ranks = sorted([(self.members[at] in spared, self.rank(sim, entity, at), at) for at in places])
        return [self.members[at] for _, _, at in ranks]

    def choose(self, sim: Simulation, request: Request, has_evicted: bool) -> None:
        is_undisputed = self.is_undisputed(sim, request)
        is_scanned = self.key is not None or self.stream is not None
        if request.amount == 1.0 and is_undisputed and self._is_by_place and not is_scanned:
            at = self.next_free(self.turn if self.in_rotation else 0)
            self.chosen = [Share(self.members[at if at >= 0 else self.next_free(0)], 1.0)]
            return
        access = None if is_undisputed else Access(request, AFTER_EVICTING if has_evicted else IN_TURN, None)
        if request.amount == 1.0 and (self.key is not None or not self.is_large):
            self.chosen = [Share(self.members[self._best_place(sim, request, access)], 1.0)]
            return
        access = access or Access(request, ANY, None)
        free = self.ranked(sim, request.entity, self.shortlist(sim, access), set())
        self.chosen = _fill([(one, access.amount_at(sim, one)) for one in free], request.amount)

    def _best_place(self, sim: Simulation, request: Request, access: Access | None) -> i64:
        """The place of the member that a request for one unit takes. There is no need to sort them all."""
        best: i64 = -1
        lowest = 0.0
        at = self.next_free(0)
        while at >= 0:
            if access is None or access.allows(sim, self.members[at]):
                rank = self.rank(sim, request.entity, at)
                if best < 0 or rank < lowest:
                    best = at
                    lowest = rank
            at = self.next_free(at + 1)
        assert best >= 0
        return best

    def grant(self, sim: Simulation, entity: Entity, amount: float) -> None:
        if self.in_rotation:
            self.turn = self.places[self.chosen[-1].member] + 1
        if self.member_slot >= 0:
            entity.set(self.member_slot, self.chosen[0].member.name)
        super().grant(sim, entity, amount)

    def shares_for(self, sim: Simulation, reclaim: Reclaim) -> list[Share]:
        entity = reclaim.entity
        members = self.members
        if self.is_large:
            # A victim's own member joins the others before any is drawn.
            others = self.shortlist(sim, Access(reclaim, ANY, None)) if self.stream is None else self.free_members()
            members = [reclaim.hold.resource, *others]
            members = self.at_places([self.places[one] for one in members])
        free = self.ranked(sim, entity, [one for one in members if one.room_for(reclaim) > 0.0], set())
        taken = _fill([(one, one.room_for(reclaim)) for one in free], reclaim.amount)
        # The victim's shares of its old member move to the new ones.
        own = self.shares[entity]
        left = [Share(share.member, share.amount) for share in taken]
        moved: list[Share] = []
        for share in own:
            while share.member is reclaim.hold.resource and share.amount > 0.0 and left:
                piece = Share(left[0].member, min(share.amount, left[0].amount))
                piece.first_member, piece.grant = share.first_member, share.grant
                moved.append(piece)
                share.amount -= piece.amount
                left[0].amount -= piece.amount
                left = left if left[0].amount > 0.0 else left[1:]
            if share.amount > 0.0:
                moved.append(share)
        self.shares[entity] = moved
        if self.in_rotation:
            self.turn = self.places[taken[-1].member] + 1
        named = entity.get(self.member_slot) if self.member_slot >= 0 else None
        if named == reclaim.hold.resource.name:
            entity.set(self.member_slot, taken[0].member.name)
            note_parameters(sim, entity)
        return taken

    def measure(self, sim: Simulation, what: str) -> float:
        if what not in ("left", "occupied", "capacity"):
            return super().measure(sim, what)
        if not self.is_large:
            return min(UNLIMITED, sum([member.measure(sim, what) for member in self.members], 0.0))
        if what not in self._totals:
            self._totals[what] = Total(self.members, what)
        self.take_stock()
        return min(UNLIMITED, self._totals[what].read(sim))

    def figures(self, sim: Simulation) -> dict[str, Any]:
        # What is occupied, and the utilisation, are those of its members, whoever took them.
        now = sim.now
        busy = sum([member.mean_busy(now) for member in self.members], 0.0)
        capacity = self.measure(sim, "capacity")
        offered = sum([member.capacity.mean(now) for member in self.members], 0.0)
        return (
            {
                "capacity": None if capacity == UNLIMITED else capacity,
                "occupied": self.measure(sim, "occupied"),
                "mean_occupied": sum([member.mean_held(now) for member in self.members], 0.0),
                "utilization": None if self.was_unlimited() else utilization(busy, offered),
            }
            | super().figures(sim)
            | self._figures_of_shifts(now)
        )

    def _figures_of_shifts(self, now: float) -> dict[str, Any]:
        """Its members' overtime and hand-overs, if they can have any."""
        ledgers = [member.ledger for member in self.members if member.ledger is not None]
        figures: dict[str, Any] = {}
        if any(ledger.plan is not None for ledger in ledgers):
            figures["overtime"] = sum([ledger.overtime.integral(now) for ledger in ledgers], 0.0)
        if any(ledger.hands_over for ledger in ledgers):
            figures["hand_overs"] = sum([int(ledger.hand_overs) for ledger in ledgers])
        return figures
