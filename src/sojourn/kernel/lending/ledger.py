"""Who holds a resource, and on what terms.

A resource keeps a ledger only if something needs it: preemption, a group, a plan of capacities or failing units.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, Final, final

from mypy_extensions import i64

from sojourn.kernel.decimals import add, later
from sojourn.kernel.entity import Entity
from sojourn.kernel.lending.holders import Holders
from sojourn.kernel.lending.units import Units
from sojourn.kernel.procedure import Procedure
from sojourn.kernel.queueing import Request
from sojourn.kernel.simulation import Simulation
from sojourn.kernel.state import Owned, Saved, SavedSince2, Transient
from sojourn.kernel.statistics import Level

if TYPE_CHECKING:
    from sojourn.kernel.lending.capacity import Capacity
    from sojourn.kernel.lending.capacity_plan import CapacityPlan


@final
class Hold:
    """One entity's holding of one resource."""

    def __init__(self, resource: Capacity, entity: Entity, order: i64) -> None:
        self.resource = resource
        self.entity = entity
        # The run's count of requests when the entity first took it. A snapshot keeps this in the hold's key.
        self.order: i64 = order
        # The priority of its request, if that had its own; and whether that request could preempt.
        self.own_priority: Saved[float | None] = None
        self.preempts: Saved[bool] = False

    @property
    def priority(self) -> float:
        """The priority that a request must exceed to evict it."""
        return self.entity.priority if self.own_priority is None else self.own_priority

    @property
    def amount(self) -> float:
        """How much is held."""
        return self.entity.amount_held(self.resource)

    def is_pinned(self) -> bool:
        """Whether a unit that it holds has failed or is due to go off, so that nobody could take it over."""
        ledger = self.resource.ledger
        units = None if ledger is None else ledger.units
        if units is None:
            return False
        if self.resource.rota is not None and units.held_on_duty(self.entity) < self.amount:
            return True
        return units.is_stalled(self.entity)


def order_of(hold: Hold) -> int:
    """The key that sorts holds by when they were first taken."""
    return hold.order


@final
class Reclaim(Request):
    """A victim's request to have back what was taken from it."""

    def __init__(self, hold: Hold) -> None:
        super().__init__(hold.entity)
        self.hold = hold
        # The shift whose work it is, or "". While that is off the request is *parked*: it stands in no queue.
        self.shift: SavedSince2[str] = ""
        self.is_parked: SavedSince2[bool] = False


@final
class Terms:
    """What a request asks beyond an amount: a priority of its own, the right to preempt, or units that stay on."""

    def __init__(self, priority: float | None, preempts: bool, lasts: float = 0.0) -> None:
        self.priority = priority
        self.preempts = preempts
        # It takes only units that do not go off within this time.
        self.lasts = lasts


@final
class Ledger:
    """The holders of one resource, and all else that only some resources need."""

    def __init__(self, resource: Capacity, now: float) -> None:
        self.resource: Final = resource
        self.holds: Saved[dict[Entity, Hold]] = {}
        self.units: Owned[Units | None] = None
        self.plan: Transient[CapacityPlan | None] = None
        # What is held beyond the capacity, and what is held of failed units.
        self.overtime: Final[Owned[Level]] = Level(now)
        self.stalled: Final[Owned[Level]] = Level(now)
        # The indexes that list its holds, its own and its groups', each with the resource's place in the group.
        self._indexes: Transient[dict[Holders, int] | None] = None
        # Whether a victim does all of its delay again, whether that is drawn anew, and what is started for each.
        self.restarts = False
        self.redraws = False
        self.on_preempt: Procedure | None = None
        self.preemptions: Saved[i64] = 0
        # Whether a plan or a failure passes work on to other units, and how often it has.
        self.hands_over = False
        self.hand_overs: SavedSince2[i64] = 0
        # For each shift that is off, the victims that wait for it.
        self.parked: SavedSince2[dict[str, dict[Reclaim, None]]] = {}
        self._supposed: Transient[dict[str, float] | None] = None

    @property
    def supposed(self) -> dict[str, float] | None:
        """While a state still to come is being tried: the properties that the resource would have."""
        return self._supposed

    @supposed.setter
    def supposed(self, properties: dict[str, float] | None) -> None:
        self._supposed = properties
        for group in self.resource.groups:
            group.note_room_at(self.resource)

    def track_units(self, sim: Simulation) -> Units:
        """Returns the units one by one, and keeps the time that they spend in each state, from now on."""
        units = self.units
        if units is None:
            units = Units(self.resource)
            self.units = units
            self.assign_units(sim, units)
        return units

    def assign_units(self, sim: Simulation, units: Units) -> None:
        """Puts new units on shift, and shares them out among the present holders."""
        units.match_capacity(sim)
        for entity, hold in self.holds.items():
            units.adopt(sim, entity, hold.amount)

    def list_holders(self, sim: Simulation) -> None:
        """Records those who took the resource before it had a ledger, the oldest entity first."""
        for entity in sim.population.alive():
            held = entity.amount_held(self.resource)
            if held > 0.0:
                self.record_grant(sim, entity, held)

    def record_grant(self, sim: Simulation, entity: Entity, amount: float) -> None:
        """Records that an entity has just been given an amount."""
        sim.requests += 1
        hold = self.holds.get(entity)
        if hold is None:
            hold = Hold(self.resource, entity, sim.requests)
            self.holds[entity] = hold
        terms = terms_of(sim, entity)
        if terms is not None:
            hold.own_priority = terms.priority
            hold.preempts = terms.preempts
        if self._indexes is not None:
            self.refile(hold)
        if self.units is not None:
            self.units.assign(sim, entity, i64(amount))
        self.update(sim)

    def record_return(self, sim: Simulation, entity: Entity, amount: float, finished: bool) -> None:
        """Records that an entity has just given back an amount or, if not `finished`, had it taken away."""
        if entity.amount_held(self.resource) == 0.0:
            if self._indexes is not None:
                for index in self._indexes:
                    index.discard(self.holds[entity])
            del self.holds[entity]
        if self.plan is not None:
            self.plan.wind_down(sim)
        if self.units is not None:
            self.units.vacate(sim, entity, i64(amount), finished)
        self.update(sim)
        if finished:
            for group in self.resource.groups:
                group.member_returned(sim, entity, self.resource)

    def carry_over(self, lost: Hold) -> None:
        """Gives the hold of a victim that has just been restored the age and the terms of the one that it lost."""
        if self.resource.is_time_shared:
            return
        hold = self.holds[lost.entity]
        hold.own_priority = lost.own_priority
        hold.preempts = lost.preempts
        if lost.order < hold.order:
            hold.order = lost.order
        self.refile(hold)

    def list_in(self, index: Holders, place: i64) -> None:
        """Lists its holds in an index, from now on. `place` is that of the resource in the index's group."""
        if self._indexes is None:
            self._indexes = {}
        self._indexes[index] = place
        for hold in self.holds.values():
            index.file(hold, place)

    def refile(self, hold: Hold) -> None:
        """Tells the indexes that a hold is new, or has another age or priority."""
        if self._indexes is not None:
            for index, place in self._indexes.items():
                index.file(hold, place)

    def update(self, sim: Simulation) -> None:
        """Brings the units on shift, the overtime and the room up to date with what is held."""
        resource = self.resource
        now = sim.events.now
        if self.units is not None:
            self.units.match_capacity(sim)
            self.stalled.set(now, float(self.units.stalled))
        if self.plan is not None:
            self.overtime.set(now, self.plan.take_stock(now, self.stalled.value))
        else:
            self.overtime.set(now, max(0.0, resource.occupied.value - self.stalled.value - resource.capacity.value))
        resource.measure_room()
        if sim.watcher is not None:
            sim.watcher.resource_changed(sim, resource)

    def reset(self, sim: Simulation) -> None:
        """Forgets the statistics so far."""
        self.overtime.reset(sim.now)
        self.stalled.reset(sim.now)
        self.preemptions = 0
        self.hand_overs = 0
        if self.units is not None:
            self.units.reset(sim)

    def figures(self, sim: Simulation) -> dict[str, Any]:
        """What it adds to its resource's results."""
        figures: dict[str, Any] = {
            "overtime": self.overtime.integral(sim.now),
            "preemptions": self.preemptions,
        }
        if self.hands_over or self.hand_overs > 0:
            figures["hand_overs"] = self.hand_overs
        return figures if self.units is None else figures | self.units.figures(sim)


def terms_of(sim: Simulation, entity: Entity) -> Terms | None:
    """The terms of the request that an entity is making, or waits with, if it has any."""
    if sim.terms is not None and entity is sim.active:
        terms: object = sim.terms
    elif entity.extras is None:
        return None
    else:
        terms = entity.extras.terms
    return terms if isinstance(terms, Terms) else None


def terms_for(sim: Simulation, request: Request) -> Terms | None:
    """Like `terms_of`, for one request. Each case of a selection has terms of its own."""
    selection = request.entity.selection()
    candidate = None if selection is None else selection.candidate_of(request)
    if candidate is None:
        return terms_of(sim, request.entity)
    return candidate.terms if isinstance(candidate.terms, Terms) else None


def stay_asked(sim: Simulation, request: Request) -> float:
    """For how long the units that a request is for must stay on, or 0 if it takes any."""
    terms = terms_for(sim, request)
    return 0.0 if terms is None else terms.lasts


def stay_at(sim: Simulation, request: Request, member: Capacity) -> float:
    """Like `stay_asked`, with the set-up that the entity must reckon with at a resource."""
    lasts = stay_asked(sim, request)
    units = None if lasts == 0.0 or member.ledger is None else member.ledger.units
    return lasts if units is None or units.keeper is None else add(lasts, units.keeper.lead_time(sim, request.entity))


def stays_long_enough(sim: Simulation, request: Request, member: Capacity) -> bool:
    """Whether the free units that a request would take of a member stay on for as long as it asks."""
    room = lasting_room(sim, request, member)
    return room == math.inf or max(0.0, room) >= min(request.amount, member.available()) * (1.0 - 1e-9)


def lasting_room(sim: Simulation, request: Request, member: Capacity) -> float:
    """How much of a member is free and stays on for as long as a request asks, or infinity if that is no matter.

    It is negative if more is held than will stay.
    """
    plan = None if member.ledger is None else member.ledger.plan
    if plan is None or isinstance(request, Reclaim) or member.is_time_shared:
        return math.inf
    lasts = stay_at(sim, request, member)
    return math.inf if lasts == 0.0 else plan.free_until(sim, later(sim.now, lasts))
