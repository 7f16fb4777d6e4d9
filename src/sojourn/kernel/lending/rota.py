"""The base of plans under which each unit is a person, who comes and goes whatever the others do."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from mypy_extensions import i64

from sojourn.kernel.entity import Entity
from sojourn.kernel.lending.capacity_plan import CapacityPlan
from sojourn.kernel.simulation import Simulation
from sojourn.kernel.state import Transient

if TYPE_CHECKING:
    from sojourn.kernel.lending.capacity import Capacity
    from sojourn.kernel.lending.units import Unit

# A unit's duty. Only one that is ON_DUTY takes new work, and those up to RELIEVED count in the capacity.
ON_DUTY: Final = 0
# It goes off in this instant.
LEAVING: Final = 1
# It takes a break once it has been given back.
BREAK_DUE: Final = 2
# A vehicle whose driver is in overtime, while the next one waits.
RELIEVED: Final = 3
IN_BREAK: Final = 4
OFF_DUTY: Final = 5


class Rota(CapacityPlan):
    """A plan that gives each unit its duty. It is its resource's `rota` while it does so."""

    def __init__(self, kind: str, resource: Capacity, rule: str) -> None:
        super().__init__(kind, resource, rule, True)
        # How many units are ON_DUTY.
        self.ready: Transient[i64] = 0
        # While a victim is being given its units back: the shift that it waited for, or "" for any.
        self.wanted_shift: Transient[str | None] = None

    def choose(self, sim: Simulation, entity: Entity) -> Unit | None:
        """The free unit that an entity is to have next, or None for the one that has been idle longest."""
        raise NotImplementedError

    def refile(self, unit: Unit) -> None:
        """Hears that a unit has another duty, holder or number of faults."""
        raise NotImplementedError

    def given_back(self, sim: Simulation, unit: Unit) -> None:
        """Hears that a unit which was working past its time is no longer held."""
        raise NotImplementedError
