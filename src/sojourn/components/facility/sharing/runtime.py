"""A facility with SHARING: it lets everyone in, and n users each work at the rate min(1, capacity / n)."""

from __future__ import annotations

import math
from typing import Any, Final, final

from sojourn.components.facility.runtime import Facility
from sojourn.components.facility.sharing.processors import Processors
from sojourn.components.facility.sharing.progress import Progress
from sojourn.errors import Fault
from sojourn.kernel.entity import Entity
from sojourn.kernel.lending.capacity_plan import best_to_come
from sojourn.kernel.lending.dependence import blocked_holders
from sojourn.kernel.lending.faults import units_of
from sojourn.kernel.lending.turns import lender_of
from sojourn.kernel.simulation import Simulation
from sojourn.kernel.state import Owned
from sojourn.kernel.statistics import Level
from sojourn.kernel.suspension import go_on_alone

# What a pool finds free, less the users beyond its capacity: more than any request, and less the busier it is.
_PLENTY: Final = 5e8


@final
class SharedFacility(Facility):
    """Units that all their users share. Nobody holds any one of them, so nobody is preempted or works overtime.

    `occupied` is how many units are at work, which is what utilisation and costs go by. `users` is what is held.
    """

    def __init__(self, name: str, now: float, capacity: float) -> None:
        super().__init__(name, now, capacity)
        self.is_time_shared = True
        # Only a lock, or the rest of a joint request, makes anyone wait here.
        self.overtake = True
        self.room = math.inf
        self.users: Final[Owned[Level]] = Level(now)
        self.processors: Final = Processors(self)
        self.progress: Final = Progress(self)
        self.require_limit("it has SHARING, which lets everyone in as it is")

    def start(self, sim: Simulation) -> None:
        self.manage(sim)
        super().start(sim)

    def is_plain_servers(self) -> bool:
        return False

    def greatest_capacity(self, enough: float) -> float:
        return math.inf

    def check_stay(self, lasts: float) -> None:
        message = f"work on {self.name} cannot be promised to finish in a shift: it has SHARING"
        raise Fault(message, "how long the work takes depends on who else comes")

    def usable(self) -> float:
        units = units_of(self)
        return self.capacity.value if units is None else float(units.free.count)

    def available(self) -> float:
        return 0.0 if self.locked else _PLENTY + min(self.usable(), _PLENTY) - self.users.value

    def measure_room(self) -> None:
        self.room = -1.0 if self.locked else math.inf
        for group in self.groups:
            group.note_room_at(self)

    def occupy(self, sim: Simulation, entity: Entity, amount: float) -> None:
        extras = entity.extra()
        other = extras.processor
        if isinstance(other, Progress) and other is not self.progress:
            message = f"the entity would work on {other.facility.name} and {self.name} at once, and both have SHARING"
            raise Fault(message, "give one back before taking the other")
        extras.processor = self.progress
        entity.observed = True
        entity.set_held(self, entity.amount_held(self) + amount)
        sim.requests += 1
        self.users.set(sim.now, self.users.value + amount)
        self.measure_room()

    def vacate(self, sim: Simulation, entity: Entity, held: float, amount: float, finished: bool) -> None:
        was_at_work = self.progress.stop(sim, entity)
        entity.set_held(self, held - amount)
        if amount == held:
            entity.extra().processor = None
        if was_at_work:
            go_on_alone(sim, entity)
        self.users.set(sim.now, self.users.value - amount)
        units = units_of(self)
        if units is not None:
            self.processors.count_use(sim, units)
        for group in self.groups:
            group.member_returned(sim, entity, self)

    def serve(self, sim: Simulation) -> None:
        self.take_stock(sim)
        super().serve(sim)

    def refresh(self, sim: Simulation) -> None:
        super().refresh(sim)
        # Its users may now evict others, to have back what they have lost elsewhere.
        sim.settle([lender_of(one) for user in blocked_holders(self) for one in user.extra().reclaims])

    def take_stock(self, sim: Simulation) -> None:
        """Shares the working units out again, after they or those at work have changed."""
        working, units = self.usable(), units_of(self)
        self.progress.set_pace(sim, working)
        self.occupied.set(sim.now, min(self.progress.load, working))
        if units is not None:
            self.processors.follow(units)
            self.processors.run(sim, units, self.occupied.value)
        self.manage(sim).update(sim)

    def will_work(self, live_repairs: dict[Entity, None]) -> bool:
        """Whether some unit is going to be on shift and sound, if these repairs get done."""
        most = best_to_come(self) if self.has_plan else self.capacity.value
        units = units_of(self)
        if units is None or most == 0.0:
            return most > 0.0
        stuck = {unit for clock, one in units.repairs.items() if one not in live_repairs for unit in clock.units}
        # Steps bring on the first units. A roster brings on each in its turn.
        coming = units.all if self.rota is not None else units.all[: int(min(most, float(len(units.all))))]
        return most > float(len(units.all)) or any(unit not in stuck for unit in coming)

    def describe_blockage(self) -> str:
        return f"the repair of {self.name}"

    def mean_held(self, now: float) -> float:
        return self.users.mean(now)

    def reset(self, sim: Simulation) -> None:
        super().reset(sim)
        self.users.reset(sim.now)

    def measure(self, sim: Simulation, what: str) -> float:
        return self.users.value if what == "occupied" else super().measure(sim, what)

    def figures(self, sim: Simulation) -> dict[str, Any]:
        figures = super().figures(sim)
        figures["occupied"] = self.users.value
        figures["mean_occupied"] = self.users.mean(sim.now)
        figures["max_occupied"] = self.users.peak
        return figures
