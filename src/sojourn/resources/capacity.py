"""What facilities and storages share: a capacity that entities take part of, and give back."""

from __future__ import annotations

from typing import Any

from mypy_extensions import i64

from sojourn.engine.entity import Entity
from sojourn.engine.resource import Resource
from sojourn.engine.simulation import Simulation
from sojourn.engine.statistics import Level, ratio
from sojourn.engine.values import number_text
from sojourn.errors import Fault


class Capacity(Resource):
    def __init__(self, name: str, kind: str, now: float, capacity: float) -> None:
        super().__init__(name, kind, now)
        self.capacity = Level(now, capacity)
        self.occupied = Level(now)
        # How much may be occupied after a grant: the capacity, or less than nothing while locked.
        self.room = capacity
        # The greatest capacity that it can ever have.
        self.ceiling = capacity
        self.locked = False
        self.holders: i64 = 0

    def check_amount(self, amount: float) -> None:
        """Raises a Fault if nobody could ask for or give back this much."""
        raise NotImplementedError

    def plus(self, amount: float, change: float) -> float:
        return amount + change

    def seize(self, sim: Simulation, entity: Entity, amount: float, priority: float) -> bool:
        """Returns whether the entity has the amount now. If not, it waits, and is woken when it has."""
        if amount != 1.0:
            self.check_amount(amount)
            if amount == 0.0:
                return True
        if amount > self.ceiling:
            raise self.never_fits(amount)
        return self.acquire(sim, entity, amount, priority)

    def never_fits(self, amount: float) -> Fault:
        return Fault(
            f"a request for {number_text(amount)} can never fit in {self.kind} {self.name}, "
            f"whose capacity is {number_text(self.ceiling)}"
        )

    def fits(self, sim: Simulation, entity: Entity, amount: float) -> bool:
        return self.occupied.value + amount <= self.room

    def exhausted(self) -> bool:
        return self.occupied.value >= self.room

    def grant(self, sim: Simulation, entity: Entity, amount: float) -> None:
        held = entity.amount_held(self)
        if held == 0.0:
            self.holders += 1
        entity.set_held(self, self.plus(held, amount))
        self.occupied.set(sim.now, self.plus(self.occupied.value, amount))

    def release(self, sim: Simulation, entity: Entity, amount: float) -> None:
        self.check_amount(amount)
        held = entity.amount_held(self)
        if amount > held * (1.0 + 1e-9):
            raise self._not_held(held, amount)
        if amount > 0.0:
            self._take_back(sim, entity, held, held if amount > held * (1.0 - 1e-9) else amount)

    def give_back(self, sim: Simulation, entity: Entity) -> None:
        held = entity.amount_held(self)
        if held == 0.0:
            raise self._not_held(held, 0.0)
        self._take_back(sim, entity, held, held)

    def _take_back(self, sim: Simulation, entity: Entity, held: float, amount: float) -> None:
        if amount == held:
            self.holders -= 1
            entity.set_held(self, 0.0)
        else:
            entity.set_held(self, self.plus(held, -amount))
        self.occupied.set(sim.now, self.plus(self.occupied.value, -amount) if self.holders > 0 else 0.0)
        self.left(sim, entity, amount)
        self.serve(sim)

    def _not_held(self, held: float, amount: float) -> Fault:
        if held == 0.0:
            return Fault(f"the entity gives back {self.kind} {self.name}, which it does not hold")
        return Fault(f"the entity gives back {number_text(amount)} of {self.name}, but holds only {number_text(held)}")

    def lock(self, sim: Simulation, locked: bool) -> None:
        self.locked = locked
        self.refresh(sim)

    def refresh(self, sim: Simulation) -> None:
        """To be called when the lock or the capacity has changed."""
        self.room = -1.0 if self.locked else self.usable()
        self.serve(sim)

    def usable(self) -> float:
        return self.capacity.value

    def spare_capacity(self) -> float | None:
        return self.ceiling

    def describe_wait(self, amount: float) -> str:
        return super().describe_wait(amount) + (", which is locked" if self.locked else "")

    def reset(self, sim: Simulation) -> None:
        super().reset(sim)
        self.capacity.reset(sim.now)
        self.occupied.reset(sim.now)

    def measure(self, sim: Simulation, what: str) -> float:
        if what == "occupied":
            return self.occupied.value
        if what == "left":
            return max(0.0, self.plus(self.capacity.value, -self.occupied.value))
        if what == "capacity":
            return self.capacity.value
        if what == "locked":
            return float(self.locked)
        return super().measure(sim, what)

    def figures(self, sim: Simulation) -> dict[str, Any]:
        mean_occupied = self.occupied.mean(sim.now)
        return {
            "capacity": self.capacity.value,
            "occupied": self.occupied.value,
            "mean_occupied": mean_occupied,
            "max_occupied": self.occupied.peak,
            "utilization": ratio(mean_occupied, self.capacity.mean(sim.now)),
            "locked": int(self.locked),
        } | super().figures(sim)
