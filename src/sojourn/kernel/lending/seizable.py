"""The base of everything that SEIZE and RELEASE work on, and taking or giving back several of those together."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, cast

from mypy_extensions import i64

from sojourn.errors import Fault
from sojourn.kernel.entity import Entity
from sojourn.kernel.joint import joint_parts
from sojourn.kernel.lending.allotment import Access, Share
from sojourn.kernel.lending.capacity_plan import plan_of
from sojourn.kernel.lending.eviction import abandon, evict, evictees
from sojourn.kernel.lending.holders import Holders
from sojourn.kernel.lending.ledger import Reclaim, Terms, terms_for
from sojourn.kernel.lending.serving import acquire_together, take_out
from sojourn.kernel.lending.turns import may_preempt
from sojourn.kernel.limits import UNLIMITED
from sojourn.kernel.queueing import BY_PRIORITY, Request
from sojourn.kernel.resource import Resource
from sojourn.kernel.simulation import Simulation
from sojourn.kernel.state import Transient
from sojourn.kernel.values import number_text
from sojourn.kernel.waiting_room import find_place
from sojourn.kernel.waits import drop_reclaims

if TYPE_CHECKING:
    from sojourn.kernel.lending.capacity import Capacity


class Seizable(Resource):
    """A lender: a queue for the units of its `members`. It is either a `Capacity` or a `ResourceGroup`."""

    def __init__(self, name: str, kind: str, now: float) -> None:
        super().__init__(name, kind, now)
        self.is_lent = True
        self.is_recorded = True
        self.in_whole_units = False
        # Whether other queues draw on its units too.
        self.is_shared: Transient[bool] = False
        # The entities in its queue that others may be waiting for, among some that have left it.
        self.needed_waiters: Transient[dict[Entity, None] | None] = None
        self._members: Transient[list[Capacity] | None] = None
        # Whether it has so many members that it keeps indexes of them.
        self.is_large = False
        self._holders: Transient[Holders | None] = None
        # The count of changes at which `would_lead` was last worked out, and its answer.
        self._judged_at: Transient[i64] = -1
        self._newcomer_leads: Transient[bool] = False

    @property
    def members(self) -> list[Capacity]:
        """The resources whose units it lends: those of a group, or else itself alone."""
        members = self._members
        if members is None:
            members = [cast("Capacity", self)]
            self._members = members
        return members

    def holders_index(self, sim: Simulation) -> Holders:
        """The holds of all its members. The index is kept up from now on."""
        index = self._holders
        if index is None:
            index = Holders()
            self._holders = index
            for at, member in enumerate(self.members):
                member.manage(sim).list_in(index, at)
        return index

    # A large group answers these without looking at every member.

    def free_members(self) -> list[Capacity]:
        """The members that have free units, in the order listed."""
        return [member for member in self.members if not member.exhausted()]

    def shortlist(self, sim: Simulation, access: Access) -> list[Capacity]:
        """Free members that a request may take, in the order listed, and among them those that `ranked` puts first."""
        return [member for member in self.free_members() if access.allows(sim, member)]

    def linking_members(self) -> list[Capacity]:
        """Members, in the order listed, whose `lenders` include all who have waiters for any of its units."""
        return self.members

    def stirred_members(self) -> list[Capacity]:
        """Does what `linking_members` does, but may leave out those whose own waiters only wait for a release."""
        return self.members

    def overlaps(self, other: Seizable) -> bool:
        """Whether it may have a member in common with another."""
        return True

    def troubled_members(self) -> list[Capacity]:
        """Members, in the order listed, among which are all that have a blocked holder or a failed unit."""
        return self.members

    def has_room_for_victims(self) -> bool:
        """Whether any victim might fit."""
        return True

    # What a subclass says.

    def check_amount(self, amount: float) -> None:
        """Raises a Fault if this is no amount that could be asked for or given back."""
        raise NotImplementedError

    def greatest_capacity(self, enough: float) -> float:
        """The greatest capacity that it can ever have. It may stop counting once it has found `enough`."""
        raise NotImplementedError

    def release(self, sim: Simulation, entity: Entity, amount: float) -> None:
        """Takes back part of what the entity holds."""
        raise NotImplementedError

    def has_turn(self, sim: Simulation, request: Request) -> bool:
        """Whether a request for this alone fits in the free units at which nobody holds it up."""
        raise NotImplementedError

    def room_for(self, reclaim: Reclaim) -> float:
        """How much is free for a victim."""
        raise NotImplementedError

    def shares_for(self, sim: Simulation, reclaim: Reclaim) -> list[Share]:
        """Chooses the units that the victim of a group takes in place of those that it lost."""
        raise NotImplementedError

    def ranked(self, sim: Simulation, entity: Entity, members: list[Capacity], spared: set[Capacity]) -> list[Capacity]:
        """Some of its members, in the order in which an entity takes them, with those in `spared` last."""
        return members

    def hand_over_shares(self, sim: Simulation, entity: Entity, amount: float, shares: list[Share]) -> None:
        """Grants an amount, made up of units that have been chosen already."""
        self.hand_over(sim, entity, amount)

    def choose(self, sim: Simulation, request: Request, has_evicted: bool) -> None:
        """Picks the units that `hand_over` is about to grant to a request which has its turn, or has made room."""

    def served(self, sim: Simulation) -> None:
        """Tells those who want to know, once all that can be granted has been."""
        raise NotImplementedError

    def check_preemptible(self) -> None:
        """Raises a Fault if it cannot be taken from its holders by another entity."""

    def has_rivals(self) -> bool:
        """Whether anyone waits for its units in another queue."""
        raise NotImplementedError

    def expect_waiter(self) -> None:
        """Hears that a request or a victim is about to join its queue."""

    def shares_of(self, entity: Entity) -> list[Share] | None:
        """The units that an entity has through a group, in the order taken. None if this is no group."""
        return None

    def seize_one(self, sim: Simulation, entity: Entity) -> bool:
        """Does what `seize` does for one unit at the entity's priority, by a shortcut if there is one."""
        return self.seize(sim, entity, 1.0, entity.priority)

    def release_whole(self, sim: Simulation, entity: Entity) -> None:
        """Does what `give_back` does, by a shortcut if there is one."""
        self.give_back(sim, entity)

    # Who waits.

    def parts(self) -> list[Resource]:
        return list(self.members)

    def was_unlimited(self) -> bool:
        """Whether it has had no limit at some time since the statistics began, so that it has no utilisation."""
        return any(member.capacity.peak == UNLIMITED for member in self.members)

    def figures(self, sim: Simulation) -> dict[str, Any]:
        figures = super().figures(sim)
        if any(member.ledger is not None for member in self.members):
            is_limited = not self.was_unlimited()
            levels = [member.capacity for member in self.members]
            figures["mean_capacity"] = sum([one.mean(sim.now) for one in levels], 0.0) if is_limited else None
            figures["max_capacity"] = sum([one.peak for one in levels], 0.0) if is_limited else None
        return figures

    def is_wanted(self) -> bool:
        """Whether anyone waits in its own queue."""
        return self.queue.length.value > 0.0

    def would_lead(self, sim: Simulation, draft: Request) -> bool:
        """Whether a request that has yet to join the queue would go before all who wait in it.

        It is worked out once for all the members, since an ORDER's expression may draw random numbers.
        """
        if self._judged_at != sim.changes:
            self._newcomer_leads = self.queue.would_lead(sim, draft.entity, draft.priority)
            self._judged_at = sim.changes
        return self._newcomer_leads

    def is_least_amount(self, amount: float) -> bool:
        """Whether no request is for less than this amount."""
        return self.in_whole_units and amount <= 1.0

    def note_needed_waiter(self, entity: Entity) -> None:
        """Notes that an entity which others may be waiting for is in its queue."""
        noted = self.needed_waiters
        if noted is None:
            self.needed_waiters = {entity: None}
            return
        noted[entity] = None
        if float(len(noted)) > 2.0 * self.queue.length.value + 16.0:
            self.needed_waiters = {one: None for one in noted if self._has_waiter(one)}

    def has_needed_waiter(self) -> bool:
        """Whether one of those that were noted still waits here."""
        noted = self.needed_waiters
        while noted:
            entity, _ = noted.popitem()
            if self._has_waiter(entity):
                noted[entity] = None
                return True
        return False

    def _has_waiter(self, entity: Entity) -> bool:
        return entity.request_at(self) is not None

    def may_be_kept(self) -> bool:
        """Whether someone who is blocked may be keeping it from those who wait."""
        for member in self.members:
            if member.blocked_holders or member.has_failed_units():
                return True
        return not self.exhausted()

    # Asking for it.

    def took_nothing(self, entity: Entity) -> bool:
        """Whether the entity asked for an amount of 0, which it may give back once."""
        return entity.extras is not None and entity.extras.local.pop(self, None) is not None

    def check_request(self, entity: Entity, amount: float) -> None:
        """Raises a Fault if a request for this amount could never be met. It remembers one for 0."""
        self.check_amount(amount)
        if amount == 0.0:
            entity.extra().local[self] = 0.0
        if amount > self.greatest_capacity(amount):
            limit = f"whose capacity is {number_text(self.greatest_capacity(amount))}"
            raise Fault(f"a request for {number_text(amount)} can never fit in {self.kind} {self.name}, {limit}")

    def check_stay(self, lasts: float) -> None:
        """Raises a Fault if none of its units is ever on for so long without a pause."""
        longest = 0.0
        for member in self.members:
            plan = plan_of(member)
            if plan is None or member.highest_set > 0.0:
                return
            longest = max(longest, plan.longest_stretch())
            if lasts <= longest:
                return
        if longest > 0.0:
            raise Fault(
                f"work of {number_text(lasts)} can never be finished in a shift: {self.kind} {self.name} "
                f"is never on for longer than {number_text(longest)} without a break",
                "split the work, or let it go on past the shift",
            )

    def not_held(self, entity: Entity, held: float, amount: float) -> Fault:
        """The error for giving back more than is held."""
        if held == 0.0:
            others = ", ".join([resource.name for resource, _ in entity.all_held()])
            hint = f"it holds {others}: if that is a slip for {self.name}, mend it where it is taken" if others else ""
            return Fault(f"the entity gives back {self.kind} {self.name}, which it does not hold", hint)
        return Fault(f"the entity gives back {number_text(amount)} of {self.name}, but holds only {number_text(held)}")

    def seize(self, sim: Simulation, entity: Entity, amount: float, priority: float) -> bool:
        """Asks for an amount, and returns whether the entity has it now. If not, it waits, and is woken when it has."""
        self.check_request(entity, amount)
        return amount == 0.0 or self.acquire(sim, entity, amount, priority)

    def seize_with_terms(self, sim: Simulation, entity: Entity, amount: float, terms: Terms) -> bool:
        """Like `seize`, with terms of the request's own."""
        self.check_request(entity, amount)
        if terms.lasts > 0.0:
            self.check_stay(terms.lasts)
        sim.terms = terms
        priority = entity.priority if terms.priority is None else terms.priority
        granted = amount == 0.0 or self.acquire(sim, entity, amount, priority)
        sim.terms = None
        return granted

    def draft_request(self, sim: Simulation, request: Request, amount: float, priority: float) -> Request:
        """Fills in a request as if it had just come, without putting it in the queue."""
        request.resource = self
        request.amount = amount
        request.priority = priority
        request.since = -1.0
        request.arrival = sim.requests + 1
        sim.changes += 1
        return request

    def acquire(self, sim: Simulation, entity: Entity, amount: float, priority: float) -> bool:
        request = self.draft_request(sim, entity.own_request(), amount, priority)
        preempts = sim.terms is not None and may_preempt(sim, request)
        granted = self.has_turn(sim, request)
        if preempts and not granted and not self.fits(sim, entity, amount):
            self.check_preemptible()
        holds = evictees(sim, self, request) if preempts and not granted else None
        if not granted and not holds:
            if self.queue.room is None:
                self._wait(sim, request, preempts)
            else:
                self._wait_if_there_is_room(sim, request, preempts)
            return False
        sim.defer_serving()
        if holds is not None:
            for hold in holds:
                evict(sim, hold, True)
        self.queue.served += 1
        self.choose(sim, request, holds is not None)
        request.resource = None
        self.hand_over(sim, entity, amount)
        sim.terms = None
        # A victim may fit in what is left over, or evict another in its turn.
        if self._has_preempters() or (holds is not None and (self.is_shared or not self.exhausted())):
            self.serve(sim)
        else:
            self.served(sim)
        sim.end_deferring()
        return True

    def _has_preempters(self) -> bool:
        """Whether a request that may preempt waits for its units. One that a grant leaves too few now evicts."""
        if not self.has_rivals():
            return len(self.queue.preempters) > 0
        for member in self.stirred_members():
            for lender in member.lenders:
                if len(lender.queue.preempters) > 0:
                    return True
        return False

    def _wait_if_there_is_room(self, sim: Simulation, request: Request, preempts: bool) -> None:
        request.resource = None
        sim.defer_serving()
        if find_place(sim, request.entity, self, request.amount, request.priority):
            self._wait(sim, request, preempts)
        sim.terms = None
        sim.end_deferring()

    def _wait(self, sim: Simulation, request: Request, preempts: bool) -> None:
        if sim.terms is not None:
            request.entity.extra().terms = sim.terms
            sim.terms = None
        self.join(sim, request, request.amount, request.priority)
        if preempts:
            self.queue.add_preempter(request)

    def join(self, sim: Simulation, request: Request, amount: float, priority: float) -> None:
        if self.is_shared:
            self.expect_waiter()
        super().join(sim, request, amount, priority)
        if self.queue.head is request and not self.is_least_amount(amount) and self.members[0].blocked_holders:
            self.suspect_large_head(sim)
        # A new leader may hold up less than the last did, or close a ring of joint requests.
        is_linked = self.is_shared or self.queue.joined is not None
        if is_linked and (not self.exhausted() or (sim.rings_possible and self.queue.order != BY_PRIORITY)):
            sim.settle([self])

    def suspect_large_head(self, sim: Simulation) -> None:
        """Tells the arbiter of a large request at the head, which can close a deadlock though it holds nothing."""
        head = self.queue.head
        if head is not None and not self.is_least_amount(head.amount):
            sim.arbiter.suspect(sim, head.entity)

    def admit_single(self, sim: Simulation, request: Request, has_evicted: bool) -> None:
        """Ends the wait of a request for this alone with a grant."""
        entity = request.entity
        if len(self.queue.preempters) > 0 and may_preempt(sim, request):
            self.queue.drop_preempter(request)
        # Once its other cases have left their queues, new firsts may hold it up.
        self.choose(sim, request, has_evicted)
        selection = entity.selection()
        if selection is not None:
            selection.win(sim, request)
        self.dequeue(sim, request)
        self.hand_over(sim, entity, request.amount)
        _forget_terms(entity)

    def admit(self, sim: Simulation, request: Request) -> None:
        self.admit_single(sim, request, False)

    def withdraw(self, sim: Simulation, request: Request) -> None:
        if isinstance(request, Reclaim):
            abandon(sim, request)
            return
        ring = joint_parts(request)
        sim.defer_serving()
        for at, lender in enumerate(take_out(sim, ring)):
            counter = lender.counter()
            if counter is not None:
                counter.left(sim, request.entity)
            sim.tell("withdraw", request.entity, lender, ring[at].amount)
            lender.serve(sim)
        _forget_terms(request.entity)
        sim.end_deferring()

    def step_out(self, sim: Simulation, request: Request) -> None:
        self.withdraw(sim, request)

    def reprioritise(self, sim: Simulation, request: Request, priority: float) -> None:
        queue = self.queue
        if isinstance(request, Reclaim):
            if request.is_parked:
                return
            queue.remove_victim(sim.now, request, request.hold.preempts)
            request.priority = request.hold.priority
            queue.add_victim(sim.now, request, request.hold.preempts)
            return
        terms = terms_for(sim, request)
        # A request with a priority of its own keeps that.
        if terms is not None and terms.priority is not None:
            return
        if terms is not None and terms.preempts:
            queue.drop_preempter(request)
        super().reprioritise(sim, request, priority)
        if terms is not None and terms.preempts:
            queue.add_preempter(request)


def _forget_terms(entity: Entity) -> None:
    if entity.extras is not None:
        entity.extras.terms = None


def seize_together(
    sim: Simulation,
    entity: Entity,
    resources: list[Seizable],
    amount: float,
    priority: float | None,
    lasts: float = 0.0,
) -> bool:
    """Takes `amount` of each resource, all together or none. One that is listed twice is taken twice.

    `priority` is that of the request, if it is not the entity's. The units must stay on for `lasts`.
    """
    totals: dict[Seizable, float] = {}
    for resource in resources:
        totals[resource] = totals.get(resource, 0.0) + amount
    for resource, total in totals.items():
        resource.check_request(entity, total)
        if lasts > 0.0:
            resource.check_stay(lasts)
    if amount == 0.0 or not totals:
        return True
    sim.terms = None if priority is None and lasts == 0.0 else Terms(priority, False, lasts)
    rank = entity.priority if priority is None else priority
    if len(totals) == 1:
        granted = resources[0].acquire(sim, entity, totals[resources[0]], rank)
    else:
        granted = acquire_together(sim, entity, totals, rank)
    sim.terms = None
    return granted


def release_together(sim: Simulation, entity: Entity, resources: list[Seizable], amount: float | None) -> None:
    """Gives back `amount` of each resource, or all that is held of each, and only then serves the queues."""
    sim.defer_serving()
    for resource in resources if amount is not None or len(resources) == 1 else list(dict.fromkeys(resources)):
        if amount is None:
            resource.give_back(sim, entity)
        else:
            resource.release(sim, entity, amount)
    sim.end_deferring()


def release_all(sim: Simulation, entity: Entity) -> None:
    """Gives back all that an entity has been lent, and ends its claims to what was taken from it."""
    release_together(sim, entity, [one for one, _ in entity.all_held() if isinstance(one, Seizable)], None)
    drop_reclaims(sim, entity)
