"""What facilities and storages share: a capacity that entities take part of, and give back."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, Final

from mypy_extensions import i64

from sojourn.engine.decimals import add
from sojourn.engine.entity import Entity
from sojourn.engine.queueing import Request
from sojourn.engine.resource import Resource
from sojourn.engine.simulation import Simulation
from sojourn.engine.statistics import Level, ratio
from sojourn.resources.roster import Reclaim, Roster, abandon, choose_victims, evict, make_room, restore
from sojourn.resources.seizable import Seizable

if TYPE_CHECKING:
    from sojourn.resources.pool import Pool


class Capacity(Seizable):
    def __init__(self, name: str, kind: str, now: float, capacity: float) -> None:
        super().__init__(name, kind, now)
        self.capacity: Final = Level(now, capacity)
        self.occupied: Final = Level(now)
        # How much may be occupied after a grant: less than the capacity with failed units, and -1 while locked.
        self.room = capacity
        # The greatest capacity that it can ever have.
        self.ceiling = capacity
        self.in_whole_units = kind != "storage"
        self.locked = False
        self.holders: i64 = 0
        self.roster: Roster | None = None

    def start(self, sim: Simulation) -> None:
        if sim.rosters_wanted:
            self.manage(sim)
        if sim.capacities_vary:
            self.ceiling = math.inf

    def manage(self, sim: Simulation) -> Roster:
        """Its roster, which it keeps from now on. Any present holders are listed by age."""
        roster = self.roster
        if roster is None:
            roster = Roster(self, self.occupied.since)
            self.roster = roster
            if self.holders > 0:
                for entity in sim.population.alive():
                    if entity.amount_held(self) > 0.0:
                        roster.taken(sim, entity, entity.amount_held(self))
        return roster

    def most(self) -> float:
        return self.ceiling

    def plus(self, amount: float, change: float) -> float:
        return amount + change if self.in_whole_units else add(amount, change)

    def fits(self, sim: Simulation, entity: Entity, amount: float) -> bool:
        return self.occupied.value + amount <= self.room

    def exhausted(self) -> bool:
        return self.occupied.value >= self.room

    def grant(self, sim: Simulation, entity: Entity, amount: float) -> None:
        self.occupy(sim, entity, amount)

    def occupy(self, sim: Simulation, entity: Entity, amount: float) -> None:
        held = entity.amount_held(self)
        if held == 0.0:
            self.holders += 1
        entity.set_held(self, self.plus(held, amount))
        self.occupied.set(sim.events.now, self.plus(self.occupied.value, amount))
        if self.roster is not None:
            self.roster.taken(sim, entity, amount)

    def release(self, sim: Simulation, entity: Entity, amount: float) -> None:
        self.check_amount(amount)
        held = entity.amount_held(self)
        if amount > held * (1.0 + 1e-9):
            raise self.not_held(held, amount)
        if amount > 0.0:
            self._take_back(sim, entity, held, held if amount > held * (1.0 - 1e-9) else amount)

    def give_back(self, sim: Simulation, entity: Entity) -> None:
        held = entity.amount_held(self)
        if held > 0.0:
            self._take_back(sim, entity, held, held)
        elif not self.took_nothing(entity):
            raise self.not_held(held, 0.0)

    def _take_back(self, sim: Simulation, entity: Entity, held: float, amount: float) -> None:
        self.left(sim, entity, amount)
        self.reduce(sim, entity, held, amount, True)
        self.serve(sim)

    def reduce(self, sim: Simulation, entity: Entity, held: float, amount: float, finished: bool) -> None:
        if amount == held:
            self.holders -= 1
            entity.set_held(self, 0.0)
        else:
            entity.set_held(self, self.plus(held, -amount))
        self.occupied.set(sim.events.now, self.plus(self.occupied.value, -amount) if self.holders > 0 else 0.0)
        if self.roster is not None:
            self.roster.returned(sim, entity, amount, finished)

    def serve(self, sim: Simulation) -> None:
        if self.roster is None:
            super().serve(sim)
        elif sim.deferrals > 0:
            sim.settle([self])
        else:
            sim.defer_serving()
            self.serve_now(sim)
            sim.end_deferring()

    def serve_now(self, sim: Simulation) -> None:
        if self.roster is None:
            super().serve(sim)
            return
        pools = self.roster.pools
        while self._serve_best(sim, pools):
            pass
        self.announce(sim)
        for pool in pools:
            pool.announce(sim)

    def _serve_best(self, sim: Simulation, pools: list[Pool]) -> bool:
        """Grants the best request, in its own queue or a pool's, that can be granted. Returns whether there was one."""
        best = None if self.queue.head is None else self.next_served(sim)
        for pool in pools:
            request = None if pool.queue.head is None else pool.next_served(sim)
            if request is not None and (best is None or request.goes_before(best)):
                best = request
        if best is not None and best.resource is not None:
            # Trying other joint requests may have changed what the pools have reserved for this one.
            if best.sibling is not None:
                best.resource.can_serve(sim, best)
            best.resource.admit(sim, best)
            return True
        return self.preempts_for_first(sim) or any(pool.preempts_for_first(sim) for pool in pools)

    def rivals(self) -> list[Resource]:
        found: list[Resource] = [self]
        if self.roster is not None:
            found.extend(self.roster.pools)
        return found

    def admit(self, sim: Simulation, request: Request) -> None:
        if self.roster is not None and isinstance(request, Reclaim):
            restore(sim, self, request)
        else:
            super().admit(sim, request)

    def withdraw(self, sim: Simulation, request: Request) -> None:
        if isinstance(request, Reclaim):
            abandon(sim, self, request)
        super().withdraw(sim, request)

    def make_room(self, sim: Simulation, entity: Entity, amount: float, priority: float) -> bool:
        return make_room(sim, [self], entity, amount, priority)

    def holder_works(self, sim: Simulation, entity: Entity, until: float) -> None:
        if self.roster is not None and self.roster.units is not None:
            self.roster.units.holder_works(sim, entity, until)

    def lock(self, sim: Simulation, locked: bool) -> None:
        self.locked = locked
        self.measure_room()
        self.serve(sim)

    def set_capacity(self, sim: Simulation, capacity: float, preempt: bool) -> None:
        """On a cut below what is held, the holders finish or, with `preempt`, the latest are suspended."""
        self.check_amount(capacity)
        roster = self.manage(sim)
        self.ceiling = max(self.ceiling, capacity)
        self.capacity.set(sim.now, capacity)
        if preempt:
            for victim in choose_victims(list(roster.holds.values()), self.occupied.value - capacity) or []:
                evict(sim, victim)
        self.refresh(sim)

    def refresh(self, sim: Simulation) -> None:
        """To be called when its capacity or its units have changed."""
        self.manage(sim).changed(sim)
        self.serve(sim)

    def measure_room(self) -> None:
        self.room = -1.0 if self.locked else self.usable()

    def usable(self) -> float:
        return self.capacity.value

    def could_fit(self, amount: float, held: dict[Resource, float]) -> bool:
        return amount + held.get(self, 0.0) <= self.ceiling * (1.0 + 1e-9)

    def describe_wait(self, amount: float) -> str:
        closed = ", which is locked" if self.locked else ", whose capacity is 0" if self.capacity.value == 0.0 else ""
        return super().describe_wait(amount) + closed

    def reset(self, sim: Simulation) -> None:
        super().reset(sim)
        self.capacity.reset(sim.now)
        self.occupied.reset(sim.now)
        if self.roster is not None:
            self.roster.reset(sim)

    def free(self) -> float:
        """What is neither held, failed nor off shift, locked or not."""
        usable = min(self.capacity.value, self.usable())
        return max(0.0, self.plus(usable, -self.occupied.value))

    def measure(self, sim: Simulation, what: str) -> float:
        if what == "occupied":
            return self.occupied.value
        if what == "left":
            return self.free()
        if what == "capacity":
            return self.capacity.value
        if what == "locked":
            return float(self.locked)
        if what in ("failed", "failures", "preemptions", "overtime"):
            return float(self.figures(sim).get(what, 0.0))
        return super().measure(sim, what)

    def mean_busy(self, now: float) -> float:
        """What was held, of working units within the capacity, averaged over time."""
        roster = self.roster
        lost = 0.0 if roster is None else roster.overtime.mean(now) + roster.stalled.mean(now)
        return max(0.0, self.occupied.mean(now) - lost)

    def figures(self, sim: Simulation) -> dict[str, Any]:
        now = sim.now
        figures = {
            "capacity": self.capacity.value,
            "occupied": self.occupied.value,
            "mean_occupied": self.occupied.mean(now),
            "max_occupied": self.occupied.peak,
            "utilization": ratio(self.mean_busy(now), self.capacity.mean(now)),
            "locked": int(self.locked),
        } | super().figures(sim)
        roster = self.roster
        if roster is not None:
            figures["mean_capacity"] = self.capacity.mean(now)
            figures["overtime"] = roster.overtime.integral(now)
            figures["preemptions"] = roster.preemptions
            if roster.units is not None:
                figures |= roster.units.figures(sim)
        return figures
