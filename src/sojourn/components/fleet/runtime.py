"""Vehicles, and a FLEET of them: a pool whose members are somewhere."""

from __future__ import annotations

import math
from typing import Any, Final, final

from mypy_extensions import i64

from sojourn.components.facility.runtime import Facility
from sojourn.components.pool.runtime import Pool
from sojourn.components.pool.shelves import Shelves
from sojourn.components.space.mover import Movable, Mover
from sojourn.components.space.routes import Routes
from sojourn.components.space.runtime import Place, Space, checked_velocity, travel_time
from sojourn.components.space.sweep import Sweep
from sojourn.components.space.traffic import traffic_of
from sojourn.errors import Fault
from sojourn.kernel.block import Expression
from sojourn.kernel.component import Component
from sojourn.kernel.entity import Entity
from sojourn.kernel.events import PATIENCE, Event
from sojourn.kernel.lending.allotment import Access
from sojourn.kernel.lending.capacity import Capacity
from sojourn.kernel.lending.capacity_plan import plan_of, room_after_cuts
from sojourn.kernel.lending.faults import repairs_of
from sojourn.kernel.queueing import BY_PRIORITY, Request
from sojourn.kernel.records.states import States
from sojourn.kernel.simulation import Simulation
from sojourn.kernel.state import SavedSince2, Transient
from sojourn.kernel.tree import Node

# Up to this many places with a free vehicle, looking at each is quicker than a search of the paths.
_FEW: Final = 8
# The key, on its shelf, of a vehicle that is between two places.
_UNDER_WAY: Final = -1.0
_OF_TRAFFIC: Final = ("time_blocked", "diversions")


@final
class ReturnHome(Event):
    """Sets an idle vehicle off for home. It is last in its instant, so a request of that instant comes first."""

    def __init__(self, vehicle: Vehicle) -> None:
        super().__init__()
        self.vehicle = vehicle
        self.rank = PATIENCE
        self.priority = -math.inf

    def describe(self) -> str:
        return f"vehicle {self.vehicle.name}"

    def fire(self, sim: Simulation) -> Entity | None:
        sim.active = sim.nobody
        sim.blame = self.vehicle.span
        self.vehicle.drive_home(sim)
        sim.blame = None
        return None


@final
class Vehicle(Facility):
    """A facility of one unit that is at a place. While it drives with no driver, it is free only if it diverts."""

    def __init__(
        self, space: Space, name: str, now: float, place: Place, velocity: Expression | None, returns: bool
    ) -> None:
        super().__init__(name, now, 1.0)
        self.kind = "vehicle"
        self.space = space
        self.home = place if returns else None
        self.mover = Mover(space, self, place, velocity)
        self.return_home = ReturnHome(self)
        # Whether a cut that suspends work has taken it off shift.
        self.is_parked: SavedSince2[bool] = False

    def start(self, sim: Simulation) -> None:
        super().start(sim)
        self.manage(sim)
        self.mover.start(sim)

    def allow_diversion(self, sim: Simulation) -> None:
        """Lets a request divert it at the next place while it is empty."""
        traffic_of(sim, self.space)
        self.mover.diverts = True

    def grant(self, sim: Simulation, entity: Entity, amount: float) -> None:
        super().grant(sim, entity, amount)
        if self.mover.diverts and self.mover.is_unattended():
            self.divert(sim)

    def divert(self, sim: Simulation) -> None:
        """Ends its route at the place where it stands, or at the next."""
        self.mover.diversions += 1
        if sim.recorder is not None:
            sim.recorder.counted(sim, self, "diversion")
        traffic_of(sim, self.space).stop_short(sim, self.mover)

    def is_wanted_above(self, priority: float) -> bool:
        """Whether it would go to a request of a higher priority than this, if it were given back now."""
        for lender in self.lenders:
            head = lender.queue.head if lender.queue.order == BY_PRIORITY else None
            if head is not None and head.priority > priority and head.amount == 1.0 and head.sibling is None:
                ledger = self.ledger
                is_going = ledger is not None and any(hold.is_pinned() for hold in ledger.holds.values())
                return self.room >= 1.0 and room_after_cuts(self) >= 1.0 and not is_going
        return False

    def is_in_space(self) -> bool:
        return True

    def check_amount(self, amount: float) -> None:
        super().check_amount(amount)
        if amount > 1.0:
            raise Fault(f"{self.name} is one vehicle", "for more, list more places in a FLEET")

    def check_preemptible(self) -> None:
        raise _cannot_be_preempted(self)

    def expect_capacity(self, capacity: float, preempt: bool) -> None:
        self.is_parked = capacity == 0.0 and (preempt or self.is_parked)

    def give_back(self, sim: Simulation, entity: Entity) -> None:
        if self.mover.driver is entity:
            self.mover.go_on_alone(sim)
        super().give_back(sim, entity)

    def usable(self) -> float:
        return 0.0 if self.mover.is_unattended() and not self.mover.diverts else super().usable()

    def withdraw(self, sim: Simulation, request: Request) -> None:
        if self.mover.driver is request.entity:
            self.mover.go_on_alone(sim)
            self.measure_room()
        super().withdraw(sim, request)

    def holder_works(self, sim: Simulation, entity: Entity, until: float) -> None:
        self.mover.driver_works(sim, entity, until)
        super().holder_works(sim, entity, until)

    def serve(self, sim: Simulation) -> None:
        if self.mover.is_unattended():
            self.mover.halt(sim, self.is_parked or self.has_failed_units())
        self.measure_room()
        super().serve(sim)

    def served(self, sim: Simulation) -> None:
        super().served(sim)
        self.plan_return(sim)

    def plan_return(self, sim: Simulation) -> None:
        """Has it set off for home at the end of this instant, if it should."""
        if self.home is None:
            return
        if not self._should_return():
            sim.events.cancel(self.return_home)
        elif not self.return_home.pending:
            sim.events.at(sim.now, self.return_home)

    def is_idle_elsewhere(self) -> bool:
        """Whether it is free, and stands elsewhere than at home."""
        mover = self.mover
        return mover.place is not self.home and self.holders == 0 and self.room >= 1.0 and not mover.is_unattended()

    def _should_return(self) -> bool:
        return self.is_idle_elsewhere() and not self.is_wanted() and not self.has_rivals()

    def will_move(self, sim: Simulation, live_repairs: dict[Entity, None]) -> bool:
        if any(repair not in live_repairs for repair in repairs_of(self)):
            return False
        plan = plan_of(self)
        will_be_on = self.capacity.value > 0.0 or (plan is not None and plan.best_to_come() > 0.0)
        if self.mover.is_unattended():
            return will_be_on or not self.is_parked
        is_away = self.home is not None and self.mover.place is not self.home
        is_wanted = self.holders > 0 or self.is_wanted() or self.has_rivals()
        return will_be_on and is_away and not is_wanted and not self.locked

    def drive_home(self, sim: Simulation) -> None:
        """Sets off for home with no driver, if it is still idle and unwanted."""
        home = self.home
        mover = self.mover
        if home is None or not self._should_return():
            return
        distance = mover.space.distance(sim, mover.place, home)
        traffic = mover.traffic()
        if traffic is not None:
            traffic.plan(sim, mover, None, home, checked_velocity(mover.own_velocity(sim, sim.nobody)), False)
            traffic.drive_alone(sim, mover)
        elif distance == 0.0:
            mover.place = home
        else:
            duration = travel_time(distance, mover.own_velocity(sim, sim.nobody))
            mover.set_out(sim, None, home, distance, duration, False)
            sim.events.after(duration, mover)
        self.serve(sim)

    def reset(self, sim: Simulation) -> None:
        super().reset(sim)
        self.mover.reset(sim)

    def add_states(self, sim: Simulation, states: States) -> None:
        self.mover.show(sim)

    def inspect(self, sim: Simulation, entity: Entity, what: str, argument: object) -> object:
        return self.mover.inspect(what) or super().inspect(sim, entity, what, argument)

    def measure(self, sim: Simulation, what: str) -> float:
        return self.mover.measure(sim, what) if what in _OF_TRAFFIC else super().measure(sim, what)

    def figures(self, sim: Simulation) -> dict[str, Any]:
        return super().figures(sim) | {"time_busy": self.occupied.integral(sim.now)} | self.mover.figures(sim)


@final
class Fleet(Pool):
    """A pool of vehicles, which can give each request the nearest one."""

    def __init__(self, space: Space, name: str, now: float, vehicles: list[Vehicle], rule: str) -> None:
        members: list[Capacity] = list(vehicles)
        super().__init__(name, "fleet", now, members, rule)
        self.space = space
        self.vehicles = vehicles
        self.victims_may_move = False
        self.by_distance = rule == "NEAREST"
        # If it is large and its vehicles go home: the places in its list of those that may have yet to.
        self._astray: Transient[dict[int, None]] = {}
        # Without a table of distances: the places that have a shelf, among some that no longer have.
        self._sweep: Final[Transient[Sweep]] = Sweep(space)

    def refile(self, at: i64) -> None:
        super().refile(at)
        if self.vehicles[at].home is not None:
            self._astray[at] = None

    def shelve(self, shelves: Shelves, at: i64) -> None:
        if not self.by_distance:
            super().shelve(shelves, at)
            return
        mover = self.vehicles[at].mover
        # One that is under way is at least as far off as the next place that it comes to.
        place = mover.destination or mover.place
        shelves.put(at, place, 0.0 if mover.destination is None else _UNDER_WAY)
        if not self.space.has_table:
            self._sweep.add(place)

    def search_shelf(self, sim: Simulation, access: Access, node: Node[object] | None, places: list[int]) -> None:
        while self.by_distance and node is not None and node.key == _UNDER_WAY:
            if access.allows(sim, self.members[node.tie]):
                places.append(node.tie)
            node = node.next()
        super().search_shelf(sim, access, node, places)

    def search_shelves(self, sim: Simulation, access: Access, shelves: Shelves, places: list[int]) -> None:
        is_spread = self.by_distance and len(shelves.trees) > _FEW and access.request.amount == 1.0
        place = self.space.where(sim, access.request.entity) if is_spread else None
        if place is None or not self._search_around(sim, access, shelves, place, places):
            super().search_shelves(sim, access, shelves, places)

    def _search_around(self, sim: Simulation, access: Access, shelves: Shelves, place: Place, found: list[int]) -> bool:
        """Searches outwards from a place. Returns False if it gave up, since the free vehicles are few and far."""
        routes = Routes(place, None, True) if self.space.has_table else None
        if routes is None:
            self._sweep.start(sim, place)
        nearest = math.inf
        while routes is None or len(routes.distances) < 4 * len(shelves.trees):
            # Either search gives a lower bound of each distance, to within rounding.
            limit = nearest * (1.0 + 1e-9)
            origin = self._sweep.next_within(limit) if routes is None else routes.next_within(limit)
            if origin is None:
                return nearest < math.inf
            if origin in shelves.trees:
                known = len(found)
                self.search_shelf(sim, access, shelves.trees[origin].first, found)
                for at in range(known, len(found)):
                    nearest = min(nearest, self.vehicles[found[at]].mover.distance_to(sim, place))
            elif routes is None:
                self._sweep.remove(origin)
        return False

    def is_in_space(self) -> bool:
        return True

    def rank(self, sim: Simulation, entity: Entity, at: i64) -> float:
        if not self.by_distance:
            return super().rank(sim, entity, at)
        place = self.space.where(sim, entity)
        return 0.0 if place is None else self.vehicles[at].mover.distance_to(sim, place)

    def check_preemptible(self) -> None:
        raise _cannot_be_preempted(self)

    def served(self, sim: Simulation) -> None:
        super().served(sim)
        # Those that were kept for its queue may go home now.
        if self.is_wanted() or self.vehicles[0].home is None:
            return
        if not self.is_large:
            for vehicle in self.vehicles:
                vehicle.plan_return(sim)
            return
        self.take_stock()
        astray = sorted(self._astray)
        self._astray = {at: None for at in astray if self.vehicles[at].is_idle_elsewhere()}
        for at in astray:
            self.vehicles[at].plan_return(sim)

    def measure(self, sim: Simulation, what: str) -> float:
        if what in _OF_TRAFFIC:
            return math.fsum([vehicle.measure(sim, what) for vehicle in self.vehicles])
        return super().measure(sim, what)

    def figures(self, sim: Simulation) -> dict[str, Any]:
        own = [vehicle.figures(sim) for vehicle in self.vehicles]
        summed = [name for name in own[0] if name.startswith(("time_", "distance", "diversions")) and name != "time_in"]
        return super().figures(sim) | {name: math.fsum([one[name] for one in own]) for name in ["moving", *summed]}


def add_fleet(
    sim: Simulation, space: Space, name: str, places: list[Place], velocity: Expression | None, rule: str, returns: bool
) -> Fleet:
    """Adds a vehicle at each place to the run, and returns their fleet, which has yet to be added."""
    vehicles = [
        Vehicle(space, f"{name}_{at + 1}", sim.now, place, velocity, returns) for at, place in enumerate(places)
    ]
    fleet = Fleet(space, name, sim.now, vehicles, rule)
    for vehicle in vehicles:
        sim.add(vehicle)
    return fleet


def _cannot_be_preempted(resource: Component) -> Fault:
    hint = "a vehicle may be between two places; give the request a PRIORITY instead"
    return Fault(f"{resource.kind} {resource.name} cannot be preempted", hint)


def movers(sim: Simulation) -> list[Mover]:
    """Returns the movers of all the run's vehicles and movables."""
    return [one.mover for one in sim.components.values() if isinstance(one, Vehicle | Movable)]
