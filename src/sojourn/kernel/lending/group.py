"""The base of resources that lend the units of others, such as a pool."""

from __future__ import annotations

import math
from typing import Final

from mypy_extensions import i64

from sojourn.errors import Fault
from sojourn.kernel.entity import Entity
from sojourn.kernel.lending.allotment import Share
from sojourn.kernel.lending.capacity import Capacity
from sojourn.kernel.lending.ledger import Reclaim, stay_asked
from sojourn.kernel.lending.seizable import Seizable
from sojourn.kernel.lending.turns import is_open, is_shut_out
from sojourn.kernel.marks import Marks
from sojourn.kernel.queueing import RANDOM, Request
from sojourn.kernel.simulation import Simulation
from sojourn.kernel.state import Saved, Transient
from sojourn.kernel.values import whole

# Up to this many members, looking at each is quicker than an index.
_FEW: Final = 16
# Free units are counted up to this many at each member, so that their sum is exact.
_PLENTY: Final = 1e9


def _is_troubled(member: Capacity) -> bool:
    return bool(member.blocked_holders) or member.has_failed_units()


def _could_serve(member: Capacity) -> bool:
    """Whether a change in another queue could bear on those in a member's own."""
    queue = member.queue
    is_plain = queue.joined is None and len(queue.victims) + len(queue.preempters) == 0
    return member.is_wanted() and not (is_plain and member.exhausted())


class ResourceGroup(Seizable):
    """One queue for the whole units of several members. An entity that seizes it holds units of those.

    It keeps count of what each entity has through it. Which members an entity gets is for a subclass to say, in
    `choose`, `ranked` and `shares_for`.
    """

    def __init__(self, name: str, kind: str, now: float, members: list[Capacity]) -> None:
        super().__init__(name, kind, now)
        if not members or len(set(members)) < len(members):
            raise Fault(f"{kind} {name} needs one or more members, each listed once")
        self._members = members
        self.in_whole_units = True
        self.is_shared = True
        self.is_group = True
        # Whether a victim may take another member in place of the one that it lost.
        self.victims_may_move = False
        # What each entity has through it, in the order taken.
        self.shares: Saved[dict[Entity, list[Share]]] = {}
        # What the next grant is to be made of.
        self.chosen: Transient[list[Share]] = []
        # Where each member stands in the list.
        self.places: Final = {member: at for at, member in enumerate(members)}
        self.is_large = len(members) > _FEW
        # The other groups of its members, each with the place of the first member that they have in common.
        self._overlapping: Transient[dict[ResourceGroup, int]] = {}
        # The members that have waiters of their own, and a mark for each that has free units. Both may be out of date
        # for members that no longer have, and are put right as they are read.
        self._awaited_members: Transient[dict[Capacity, None]] = {}
        self.has_room: Transient[Marks | None] = None
        # Likewise, those of the awaited members at which someone could be served.
        self._stirred: Transient[dict[Capacity, None]] = {}
        # The members that have a blocked holder or a failed unit, among some that no longer have.
        self.troubled: Transient[dict[Capacity, None]] = {}
        # If it is large: the places of the members that have changed since `take_stock`, and what that found.
        self._changed: Transient[dict[int, None]] = {}
        self._free: Transient[list[float]] = [0.0] * len(members)
        self._free_total: Transient[float] = 0.0
        self._locked: Transient[dict[Capacity, None]] = {}

    def start(self, sim: Simulation) -> None:
        for member in self.members:
            member.manage(sim)
            for other in member.groups:
                self._overlapping.setdefault(other, self.places[member])
                place = other.places[member]
                other._overlapping[self] = min(place, other._overlapping.get(self, place))
            member.join_group(self)
        self.forget_members_state()

    def forget_members_state(self) -> None:
        """Has it look at every member again, after they have changed without telling it."""
        members = self.members
        self._awaited_members = dict.fromkeys(members)
        self.troubled = dict.fromkeys(members)
        if self.is_large:
            self._stirred = dict.fromkeys(members)
            self.has_room = Marks(len(members))
            self._changed = dict.fromkeys(range(len(members)))

    def note_waiter_at(self, member: Capacity) -> None:
        """Hears that a request or a victim is joining a member's own queue."""
        self._awaited_members[member] = None
        if self.is_large:
            self._stirred[member] = None

    def note_room_at(self, member: Capacity) -> None:
        """Hears that a member may have free units."""
        if self.has_room is not None:
            at = self.places[member]
            self.has_room.set(at, True)
            if member.is_wanted():
                self._stirred[member] = None
            self._changed[at] = None

    def take_stock(self) -> None:
        """Brings the indexes of a large group up to date."""
        while len(self._changed) > 0:
            at, _ = self._changed.popitem()
            self.refile(at)

    def refile(self, at: i64) -> None:
        """Brings the indexes up to date for the member at one place."""
        member = self.members[at]
        free = min(member.available(), _PLENTY)
        self._free_total += free - self._free[at]
        self._free[at] = free
        if self.has_room is not None:
            self.has_room.set(at, not member.exhausted())
        if member.locked:
            self._locked[member] = None
        elif len(self._locked) > 0:
            self._locked.pop(member, None)

    def largest_fit(self) -> float:
        if not self.is_large:
            total = 0.0
            for member in self.members:
                total += member.available()
            return total
        self.take_stock()
        return self._free_total if self._free_total < _PLENTY else math.inf

    def at_places(self, places: list[int]) -> list[Capacity]:
        """The members at some places, each once, in the order listed."""
        members = self.members
        return [members[at] for at in sorted(set(places))]

    def linking_members(self) -> list[Capacity]:
        if not self.is_large:
            return self.members
        awaited = [member for member in self._awaited_members if member.is_wanted()]
        if len(awaited) < len(self._awaited_members):
            self._awaited_members = dict.fromkeys(awaited)
        return self._with_overlaps(awaited)

    def stirred_members(self) -> list[Capacity]:
        if not self.is_large:
            return self.members
        stirred = [member for member in self._stirred if _could_serve(member)]
        if len(stirred) < len(self._stirred):
            self._stirred = dict.fromkeys(stirred)
        return self._with_overlaps(stirred)

    def _with_overlaps(self, members: list[Capacity]) -> list[Capacity]:
        return self.at_places([0, *self._overlapping.values(), *[self.places[member] for member in members]])

    def troubled_members(self) -> list[Capacity]:
        if not self.is_large:
            return self.members
        found = [member for member in self.troubled if _is_troubled(member)]
        if len(found) < len(self.troubled):
            self.troubled = dict.fromkeys(found)
        return self.at_places([self.places[member] for member in found])

    def may_be_kept(self) -> bool:
        while len(self.troubled) > 0:
            member, _ = self.troubled.popitem()
            if _is_troubled(member):
                self.troubled[member] = None
                return True
        return not self.exhausted()

    def overlaps(self, other: Seizable) -> bool:
        return other in self._overlapping or other in self.places

    def has_room_for_victims(self) -> bool:
        return not self.is_large or self.largest_fit() > 0.0 or len(self._locked) > 0

    def next_free(self, at: i64) -> i64:
        """The first place in the list, from this one on, of a member with free units; or -1."""
        members = self.members
        has_room = self.has_room
        while at < len(members):
            if has_room is not None:
                at = has_room.first_from(at)
            if at < 0 or not members[at].exhausted():
                return at
            if has_room is not None:
                has_room.set(at, False)
            at += 1
        return -1

    def free_members(self) -> list[Capacity]:
        found: list[Capacity] = []
        at = self.next_free(0)
        while at >= 0:
            found.append(self.members[at])
            at = self.next_free(at + 1)
        return found

    def has_rivals(self) -> bool:
        for other in self._overlapping:
            if other.is_wanted():
                return True
        awaited = self._awaited_members
        while len(awaited) > 0:
            member, _ = awaited.popitem()
            if member.is_wanted():
                awaited[member] = None
                return True
        return False

    def is_undisputed(self, sim: Simulation, request: Request) -> bool:
        """Whether a request that has the turn may take any free member: nobody else wants them, and any will do."""
        return len(self.queue.victims) == 0 and not self.has_rivals() and stay_asked(sim, request) == 0.0

    def has_turn(self, sim: Simulation, request: Request) -> bool:
        at = self.next_free(0)
        if at < 0:
            return False
        queue = self.queue
        leads = queue.head is None or (queue.head is request and queue.order < RANDOM)
        is_unopposed = leads and self.is_undisputed(sim, request)
        amount = request.amount
        if self.is_large:
            if amount > 1.0 and amount > self.largest_fit():
                return False
            if not is_unopposed and is_shut_out(sim, request):
                return False
        while at >= 0:
            member = self.members[at]
            if is_unopposed or is_open(sim, request, member):
                amount -= member.available()
                if amount <= 0.0:
                    return True
            at = self.next_free(at + 1)
        return False

    def fits(self, sim: Simulation, entity: Entity, amount: float) -> bool:
        if self.is_large and amount > 1.0 and amount > self.largest_fit():
            return False
        at = self.next_free(0)
        while at >= 0:
            amount -= self.members[at].available()
            if amount <= 0.0:
                return True
            at = self.next_free(at + 1)
        return False

    def can_serve(self, sim: Simulation, request: Request) -> bool:
        if stay_asked(sim, request) > 0.0:
            return self.has_turn(sim, request)
        return self.fits(sim, request.entity, request.amount)

    def exhausted(self) -> bool:
        return self.next_free(0) < 0

    def room_for(self, reclaim: Reclaim) -> float:
        if self.is_large and self.largest_fit() < math.inf:
            own = reclaim.hold.resource
            return self._free_total - own.available() + max(0.0, own.room_for(reclaim))
        room = 0.0
        for member in self.members:
            room += max(0.0, member.room_for(reclaim))
        return room

    def check_amount(self, amount: float) -> None:
        if amount != 1.0:
            whole(amount, "the number of units")

    def greatest_capacity(self, enough: float) -> float:
        total = 0.0
        for member in self.members:
            total += member.ceiling
            if total >= enough:
                break
        return total

    def hand_over_shares(self, sim: Simulation, entity: Entity, amount: float, shares: list[Share]) -> None:
        self.chosen = shares
        self.hand_over(sim, entity, amount)

    def grant(self, sim: Simulation, entity: Entity, amount: float) -> None:
        shares = self.chosen
        earlier = self.shares.get(entity)
        self.shares[entity] = shares if earlier is None else earlier + shares
        grant = sim.requests
        if sim.recorder is not None:
            sim.recorder.lent_through(sim, entity, self, amount)
        for share in shares:
            share.grant = grant
            share.member.queue.served += 1
            share.member.hand_over(sim, entity, share.amount)
        if sim.recorder is not None:
            sim.recorder.has_lent()
        for share in shares:
            share.member.announce(sim)
            for group in share.member.groups:
                if group is not self:
                    group.announce(sim)

    def shares_of(self, entity: Entity) -> list[Share] | None:
        shares = self.shares.get(entity)
        return [] if shares is None else shares

    def held_by(self, entity: Entity, member: Capacity | None = None) -> float:
        """How many units an entity has through this group: in all, or of one member."""
        held = 0.0
        shares = self.shares.get(entity)
        if shares is not None:
            for share in shares:
                if member is None or share.member is member:
                    held += share.amount
        return held

    def give_back(self, sim: Simulation, entity: Entity) -> None:
        held = self.held_by(entity)
        if held == 0.0 and not self.took_nothing(entity):
            raise self.not_held(entity, 0.0, 0.0)
        self._take_back(sim, entity, held)

    def release(self, sim: Simulation, entity: Entity, amount: float) -> None:
        self.check_amount(amount)
        held = self.held_by(entity)
        if amount > held:
            raise self.not_held(entity, held, amount)
        self._take_back(sim, entity, amount)

    def _take_back(self, sim: Simulation, entity: Entity, amount: float) -> None:
        """Takes back units, those taken last first."""
        sim.defer_serving()
        while amount > 0.0:
            shares = self.shares[entity]
            share = shares[-1]
            returned = min(amount, share.amount)
            amount -= returned
            self._reduce(sim, entity, shares, share, returned)
            if sim.recorder is not None:
                sim.recorder.returning_to(self)
            share.member.release(sim, entity, returned)
        sim.end_deferring()

    def member_returned(self, sim: Simulation, entity: Entity, member: Capacity) -> None:
        """Hears that an entity has given back units of a member, which it may have done by the member's own name."""
        shares = self.shares.get(entity)
        if shares is None:
            return
        surplus = -entity.amount_held(member)
        for share in shares:
            if share.member is member:
                surplus += share.amount
        at: i64 = len(shares)
        while surplus > 0.0:
            at -= 1
            share = shares[at]
            if share.member is member:
                returned = min(surplus, share.amount)
                surplus -= returned
                self._reduce(sim, entity, shares, share, returned)

    def _reduce(self, sim: Simulation, entity: Entity, shares: list[Share], share: Share, amount: float) -> None:
        """Takes an amount off one of an entity's shares."""
        share.amount -= amount
        if share.amount == 0.0:
            if len(shares) == 1:
                del self.shares[entity]
            else:
                shares.remove(share)
        self.left(sim, entity, amount)

    def serve(self, sim: Simulation) -> None:
        # Its requests compete with those for each member, and for the members' other groups.
        sim.settle([self])

    def served(self, sim: Simulation) -> None:
        self.announce(sim)
        if self.is_wanted() and (self.needed_waiters or len(self.queue.victims) > 0):
            sim.arbiter.contest(sim, self)
