"""Vehicles, and fleets of them."""

from __future__ import annotations

from collections.abc import Awaitable, Iterable
from typing import Any, Literal

from sojourn.components.classes.api import By, classify
from sojourn.components.cost.api import Cost, charge
from sojourn.components.facility.api import Facility
from sojourn.components.fleet import runtime as fleet
from sojourn.components.fleet import transport
from sojourn.components.pool import runtime as pool
from sojourn.components.pool.api import Ranking, Rule, set_rule
from sojourn.components.space.api import Where, tie_of, velocity_of
from sojourn.components.space.api_journeys import Interlude, Journey, place_called
from sojourn.components.space.api_movers import Driven, Located, own_velocity
from sojourn.components.space.runtime import space_of
from sojourn.frontends.python import blame, hooks
from sojourn.frontends.python.driver.routine import real
from sojourn.frontends.python.driver.verbs import require_function
from sojourn.frontends.python.environment import Environment, Time
from sojourn.frontends.python.expressions import Varying
from sojourn.frontends.python.holding import Held
from sojourn.frontends.python.part import Drop, Order, Part, checked_name, chosen, set_limit, set_order
from sojourn.kernel.entity import Entity
from sojourn.kernel.simulation import Simulation
from sojourn.kernel.values import finite


class Carrier(Driven):
    """A vehicle or a fleet, which can fetch a process and take it somewhere."""

    def transport(
        self,
        to: Where,
        *,
        start: Where | None = None,
        load: Time = 0,
        unload: Time = 0,
        velocity: Time | None = None,
        empty_velocity: Time | None = None,
        on_load: Interlude | None = None,
        before_unload: Interlude | None = None,
        priority: float | None = None,
        move_priority: float | None = None,
        patience: Time | None = None,
        deadline: float | None = None,
        name: str | None = None,
    ) -> Awaitable[None]:
        """Waits for a vehicle, which comes, loads the process, takes it to a place, unloads it and stays there.

        Args:
            to: Where to: a place's name, or a resource that stands there.
            start: A place at which to put the process first.
            load: How long loading takes.
            unload: How long unloading takes.
            velocity: The velocity of the loaded drive, if not the vehicle's own.
            empty_velocity: The velocity of the drive to the process, if not the vehicle's own.
            on_load: A function, plain or `async`, that the process calls once it is loaded.
            before_unload: One that it calls on arrival.
            priority: The priority of this request, and of its moves and delays among those that end together, if not
                the process's. Higher goes first.
            move_priority: That of its moves and delays, if it is to differ from the request's.
            patience: How long to wait at most: a time, or a distribution.
            deadline: The time at which to give up, instead of `patience`.
            name: What this wait is called in the results and in `process.at`.

        Raises:
            GaveUp: The patience ran out, or the deadline came, first.
        """
        env = self.env
        entity = env.begin("transport", name, patience, deadline)
        origin = None if start is None else place_called(env, start)
        trip = transport.Transport(self.component.space, self.component, origin, place_called(env, to))
        trip.priority = entity.priority if priority is None else finite(real(priority, "the priority"))
        trip.follows_entity = priority is None
        trip.note_patience(env.now, env.driver.deadline)
        trip.tie = tie_of(priority if move_priority is None else move_priority)
        times = real(load, "the loading time"), real(unload, "the unloading time")
        trip.set_pace(*times, velocity_of(velocity), velocity_of(empty_velocity))
        interludes = {transport.ON_LOAD: on_load, transport.BEFORE_UNLOAD: before_unload}
        for point, interlude in interludes.items():
            if interlude is not None:
                require_function(interlude, "on_load" if point == transport.ON_LOAD else "before_unload")
                trip.calls |= point
        return Journey(env, trip, interludes)


class Vehicle(Located, Carrier, Facility):
    """A facility of one unit that is at a place, and can move.

    Args:
        env: The model's environment.
        name: Its name in the results.
        at: The place where it starts.
        velocity: Its velocity: a number, a distribution or a function, evaluated for each move. By default, that of the
            process that moves it.
        home: Whether a vehicle drives back to where it started when nobody waits.
        divert: Whether an empty vehicle turns at the next place: on its way home, for any request; on its way to a
            process, for one of higher priority.
        order: Who is served next: "priority" (then arrival), "fifo", "lifo", "random", or a function of a waiting
            process whose lowest value goes first. A tuple is several keys.
        queue_limit: The most that may wait. Dropped is raised in whoever is dropped.
        drop: Who that is: the newcomer ("newest"), whoever has waited longest ("oldest"), or the "last" in the order.
        by: Also counts its waits by class: a parameter's name, a function of the process that asks, or a list of
            those, which nests.
        cost: Its costs by kind: "hour" on shift, "busy_hour", "use" and "overtime_hour".
    """

    kinds = ("vehicle",)
    drawn = False

    def __init__(
        self,
        env: Environment,
        name: str,
        at: Where,
        *,
        velocity: Varying | None = None,
        home: bool = False,
        divert: bool = False,
        order: Order = "priority",
        queue_limit: float | None = None,
        drop: Drop = "newest",
        by: By | None = None,
        cost: Cost | None = None,
    ) -> None:
        checked_name(env, name)
        place, pace = place_called(env, at), own_velocity(env, velocity)
        made = fleet.Vehicle(space_of(env.sim), name, env.now, place, pace, bool(home))
        if divert:
            made.allow_diversion(env.sim)
        set_order(env, made, order)
        set_limit(made, queue_limit, drop)
        charge(env.setup, made, cost)
        self._declare(env, made)
        classify(env, made, by)


class Fleet(Carrier, Held[fleet.Fleet]):
    """A pool of vehicles, named like it with _1, _2 and so on.

    Args:
        env: The model's environment.
        name: Its name in the results.
        at: The places where they start: one vehicle at each.
        velocity: Its velocity: a number, a distribution or a function, evaluated for each move. By default, that of the
            process that moves it.
        rule: Which free vehicle is taken: "nearest", a rule of a Pool, or a function whose lowest value wins: of a
            vehicle, or of a vehicle and the process that asks.
        home: Whether a vehicle drives back to where it started when nobody waits.
        divert: Whether an empty vehicle turns at the next place: on its way home, for any request; on its way to a
            process, for one of higher priority.
        order: Who is served next: "priority" (then arrival), "fifo", "lifo", "random", or a function of a waiting
            process whose lowest value goes first. A tuple is several keys.
        overtake: Whether the first request that fits is served, even if one before it does not.
        queue_limit: The most that may wait. Dropped is raised in whoever is dropped.
        drop: Who that is: the newcomer ("newest"), whoever has waited longest ("oldest"), or the "last" in the order.
        by: Also counts its waits by class: a parameter's name, a function of the process that asks, or a list of
            those, which nests.
        cost: The costs of each member, as for a Facility, where it does not have its own.
    """

    kinds = ("fleet",)
    drawn = False

    def __init__(
        self,
        env: Environment,
        name: str,
        at: Iterable[Where],
        *,
        velocity: Varying | None = None,
        rule: Literal["nearest"] | Rule | Ranking[Vehicle] = "nearest",
        home: bool = False,
        divert: bool = False,
        order: Order = "priority",
        overtake: bool = False,
        queue_limit: float | None = None,
        drop: Drop = "newest",
        by: By | None = None,
        cost: Cost | None = None,
    ) -> None:
        checked_name(env, name)
        sim = env.sim
        places = [place_called(env, place) for place in ([at] if isinstance(at, str | Part | int) else at)]
        word = "ORDERED" if callable(rule) else chosen(rule, ("NEAREST", *pool.RULES), "rule")
        made = fleet.add_fleet(sim, space_of(sim), name, places, own_velocity(env, velocity), word, bool(home))
        for vehicle in made.vehicles:
            vehicle.span = blame.caller()
            if divert:
                vehicle.allow_diversion(sim)
        set_order(env, made, order, overtake)
        set_limit(made, queue_limit, drop)
        charge(env.setup, made, cost)
        self._declare(env, made)
        classify(env, made, by)
        set_rule(env, made, rule, self.vehicles if callable(rule) else ())

    def schedule(self, *steps: Any, **options: Any) -> None:
        """Has each vehicle follow steps of capacity, a calendar or shifts.

        Args:
            *steps: As for a Facility's `schedule`.
            **options: Likewise.
        """
        for vehicle in self.vehicles:
            vehicle.schedule(*steps, **options)

    def fail(self, after: Varying, repair: Varying, **options: Any) -> None:
        """Makes each vehicle fail by itself.

        Args:
            after: How long a vehicle lasts from its last repair: a number, a distribution or a function.
            repair: How long a repair takes, likewise.
            **options: As for a Facility's `fail`.
        """
        for vehicle in self.vehicles:
            vehicle.fail(after, repair, **options)

    @property
    def vehicles(self) -> list[Vehicle]:
        """Its vehicles. Each can be seized by itself, and be given failures or a schedule."""
        return [Vehicle.named(self.env, vehicle.name) for vehicle in self.component.vehicles]


@hooks.let_go.register
def _let_go(vehicle: fleet.Vehicle, sim: Simulation, entity: Entity) -> None:
    """It cannot stay between two places, so it finishes its move alone."""
    if vehicle.mover.driver is entity:
        vehicle.mover.go_on_alone(sim)
        # One that is broken or off shift stands still first.
        vehicle.serve(sim)
