"""A facility: servers that are taken in whole units."""

from __future__ import annotations

from sojourn.engine.simulation import Simulation
from sojourn.engine.values import whole
from sojourn.resources.capacity import Capacity
from sojourn.resources.units import Units


class Facility(Capacity):
    def __init__(self, name: str, now: float, capacity: float = 1.0) -> None:
        super().__init__(name, "facility", now, capacity)
        whole(capacity, "a facility's capacity")

    def start(self, sim: Simulation) -> None:
        super().start(sim)
        if sim.states_wanted:
            self.track_units(sim)

    def check_amount(self, amount: float) -> None:
        if amount != 1.0:
            whole(amount, "the number of units")

    def track_units(self, sim: Simulation) -> Units:
        """Its units one by one, with the time that they spend in each state, from now on."""
        roster = self.manage(sim)
        units = roster.units
        if units is None:
            units = Units(self)
            roster.units = units
            units.staff(sim)
            for entity, hold in roster.holds.items():
                units.adopt(sim, entity, hold.amount)
        return units

    def usable(self) -> float:
        roster = self.roster
        if roster is None or roster.units is None:
            return self.capacity.value
        return min(self.capacity.value, self.occupied.value + float(len(roster.units.free)))
