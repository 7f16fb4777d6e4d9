"""Looks, when an instant ends, for entities that wait for each other: to free them, or to report a deadlock."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from typing import Final, cast, final

from mypy_extensions import i64

from sojourn.kernel.arbiter import Arbiter
from sojourn.kernel.ending import Ending
from sojourn.kernel.entity import Entity
from sojourn.kernel.interruption import Interruption, note_interrupter
from sojourn.kernel.lending.capacity import Capacity
from sojourn.kernel.lending.capacity_plan import is_winding_down
from sojourn.kernel.lending.deadlock import deadlocked
from sojourn.kernel.lending.dependence import Dependence, blocked_holders, is_blocked, is_needed, stalled_at
from sojourn.kernel.lending.faults import RepairJob
from sojourn.kernel.lending.giving_way import Remedy, find_remedy, is_contested
from sojourn.kernel.lending.run_end import next_to_go_on
from sojourn.kernel.lending.seizable import Seizable
from sojourn.kernel.lending.serving import serve, serve_all
from sojourn.kernel.queueing import Request
from sojourn.kernel.resource import Resource
from sojourn.kernel.simulation import Simulation

# A search costs about this many requests, and more for each entity. Searches may take a fiftieth of a run's work.
_SEARCH_COST: Final = 10
_SHARE: Final = 50
_FREE_SEARCHING: Final = 600
_LEAST_SECONDS: Final = 1e-5


@final
class LendingArbiter(Arbiter):
    """Serves lent resources for the event loop, and reviews their waits when an instant ends.

    It calls `on_deadlock` with the entities that it finds deadlocked.
    """

    def __init__(self) -> None:
        self.on_deadlock: Callable[[list[Entity]], None] | None = None
        # How long the last search of the whole run took.
        self.seconds_searched: float = 0.0
        # For how many events on end the run has gone on only in the hope that a waiter will be served.
        self.idle_changes: i64 = 0
        self._hope: tuple[int, float, list[float]] = (0, 0.0, [])
        self._contested: dict[Seizable, None] = {}
        # Those whose new waits may have closed a circle, and whether to look at everyone instead.
        self._suspects: list[Entity] = []
        self._search_all = False
        self._searched: i64 = 0
        # A resumed run begins with entities that it has not been told of.
        self._has_surveyed = False

    def serve(self, sim: Simulation, changed: list[Resource]) -> None:
        if len(changed) == 1:
            serve(sim, cast(Seizable, changed[0]))
        else:
            serve_all(sim, [cast(Seizable, resource) for resource in changed])

    def contest(self, sim: Simulation, resource: Resource) -> None:
        self._contested[cast(Seizable, resource)] = None
        sim.review_due = True

    def search_all(self, sim: Simulation) -> None:
        """Has every kind of deadlock looked for when this instant ends."""
        self._search_all = True
        sim.review_due = True

    def blocked(self, sim: Simulation, entity: Entity) -> None:
        if not is_needed(entity):
            return
        self._note_holder(sim, entity, entity.held)
        holding = entity.holdings
        while holding is not None:
            self._note_holder(sim, entity, holding.resource)
            holding = holding.next
        # A circle needs someone in its way who is blocked too.
        suspect = entity.halted and (entity.holds_something_lent() or entity.block.mends is not None)
        suspect = suspect or stalled_at(entity) is not None
        selection = entity.selection()
        if selection is None or not selection.is_complete:
            suspect = self._note_waiter(sim, entity, entity.request) or suspect
        else:
            for candidate in selection.candidates:
                suspect = self._note_waiter(sim, entity, candidate.request) or suspect
        if suspect:
            self.suspect(sim, entity)

    def _note_waiter(self, sim: Simulation, entity: Entity, first: Request | None) -> bool:
        """Notes an entity in the queues of one wait. Returns whether that may have closed a circle."""
        request, suspect = first, False
        while request is not None and request.resource is not None:
            lender = request.resource
            if isinstance(lender, Seizable):
                lender.note_needed_waiter(entity)
                if not lender.exhausted():
                    self.contest(sim, lender)
                suspect = suspect or lender.may_be_kept()
            else:
                suspect = suspect or lender.is_ride or isinstance(lender, Ending)
            request = None if request.sibling is first else request.sibling
        return suspect

    def suspect(self, sim: Simulation, entity: Entity) -> None:
        if self._searched * _SHARE < sim.requests + _FREE_SEARCHING * _SHARE:
            self._suspects.append(entity)
            sim.review_due = True

    def _note_holder(self, sim: Simulation, entity: Entity, member: Resource | None) -> None:
        if not isinstance(member, Capacity):
            return
        if member.is_shared:
            member.note_trouble()
        noted = member.blocked_holders
        if noted is None:
            member.blocked_holders = {entity: None}
        else:
            noted[entity] = None
            # A facility with SHARING does not count its holders, who all stand still together.
            if len(noted) > 2 * member.holders + 16 and not member.is_time_shared:
                blocked_holders(member)
        if member.ledger is not None:
            for lender in member.lenders:
                if len(lender.queue.victims) > 0 or is_winding_down(member):
                    self.contest(sim, lender)

    def _survey_entities(self, sim: Simulation) -> None:
        self._has_surveyed = True
        for entity in sim.population.made():
            block = entity.block
            if entity.id != 0 and isinstance(block, RepairJob):
                block.register(sim, entity)
            for one in [] if entity.extras is None else entity.extras.interruptions:
                note_interrupter(cast(Interruption, one), entity)
            if is_blocked(entity):
                self.blocked(sim, entity)

    def remedy(self, sim: Simulation) -> Remedy | None:
        """What would be done, if the instant ended now, to free entities that wait for each other."""
        if not self._has_surveyed:
            self._survey_entities(sim)
        if len(self._contested) == 0:
            return None
        lenders = [lender for lender in self._contested if is_contested(lender)]
        self._contested = dict.fromkeys(lenders)
        sim.changes += 1
        return find_remedy(sim, lenders) if lenders else None

    def lasting_deadlock(self, sim: Simulation) -> list[Entity]:
        """The entities that are deadlocked, unless the end of this instant would free some."""
        return deadlocked(sim, math.inf) if self.remedy(sim) is None else []

    def review(self, sim: Simulation) -> bool:
        remedy = self.remedy(sim)
        if remedy is not None:
            sim.active = sim.nobody
            sim.defer_serving()
            remedy.apply(sim)
            sim.end_deferring()
            return True
        sim.review_due = len(self._contested) > 0
        if len(self._suspects) > 0:
            search = Dependence(sim, True, [], math.inf)
            self._search_all = len(search.solve(self._suspects)) > 0 or self._search_all
            self._searched += _SEARCH_COST + 2 * len(search.reached)
            self._suspects = []
        if self._search_all and sim.requests > 0:
            self._search_all = False
            began = time.perf_counter()
            stuck = deadlocked(sim, math.inf)
            if stuck and self.on_deadlock is not None:
                self._searched += len(sim.population.made())
                self.on_deadlock(stuck)
            self.seconds_searched = time.perf_counter() - began + _LEAST_SECONDS
        return False

    def can_go_on(self, sim: Simulation) -> bool:
        if not self._has_surveyed:
            self._survey_entities(sim)
        entity = next_to_go_on(sim)
        if entity is None:
            # An instant is played out for those who are left, since its review may free them or find their deadlock.
            return sim.events.due_now() is not None and any(_is_left(one) for one in sim.population.alive())
        left = -1.0 if entity.extras is None else entity.extras.delay_left
        hope = (int(entity.id), left, [request.since for request in entity.requests()])
        self.idle_changes = self.idle_changes + 1 if hope == self._hope and not sim.has_time_limit else 0
        self._hope = hope
        return True


def _is_left(entity: Entity) -> bool:
    """Whether an entity is more than a repair, or the keeper of a vehicle that waits for nothing."""
    return entity.block.mends is None and (is_blocked(entity) or entity.block.stands_for() == "")
