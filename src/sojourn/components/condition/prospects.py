"""Whether a coming change of capacity, or a failure, can make a condition true."""

from __future__ import annotations

from typing import Final

from sojourn.errors import Fault
from sojourn.kernel.entity import Entity
from sojourn.kernel.following import Followed
from sojourn.kernel.lending.capacity import Capacity
from sojourn.kernel.lending.capacity_plan import evicts_at_cuts
from sojourn.kernel.lending.faults import units_of, will_fail
from sojourn.kernel.lending.outlook import Outlook
from sojourn.kernel.resource import Resource
from sojourn.kernel.simulation import Simulation

# How many ways for units to be failed, and how many counts of further failures, are tried.
_FAILURES_TRIED: Final = 256
_COUNTS_TRIED: Final = 100


def will_pass(
    sim: Simulation, wait: Resource, condition: Followed, waiters: list[Entity], live_repairs: dict[Entity, None]
) -> bool:
    """Whether a condition comes true for one of its waiters in some state that the resources it reads will be in."""
    resources = [
        resource
        for resource in sim.components.values()
        if isinstance(resource, Capacity)
        and resource.ledger is not None
        and (condition.opaque or any(wait in (lender.listeners or {}) for lender in resource.lenders))
    ]
    failures: list[list[float]] = [[]]
    for resource in resources:
        possible = _failed_counts(sim, resource, live_repairs)
        failures = [[*way, count] for way in failures for count in possible][:_FAILURES_TRIED]
    failing = {resource for resource in resources if will_fail(resource, live_repairs)}
    counts = [*[float(count) for count in range(_COUNTS_TRIED)], 1e9] if failing else [0.0]
    cases = [(more, failed) for more in counts for failed in failures]
    outlook = Outlook(sim, resources)
    tried: set[tuple[float, ...]] = set()
    try:
        while len(resources) > 0:
            capacities = tuple(outlook.capacities.values())
            for more, failed in cases if capacities not in tried else []:
                for at, resource in enumerate(resources):
                    _suppose(
                        sim, resource, capacities[at], failed[at], more if resource in failing else 0.0, live_repairs
                    )
                for entity in waiters if condition.personal else waiters[:1]:
                    if wait.fits(sim, entity, 1.0):
                        return True
            tried.add(capacities)
            if not outlook.step():
                break
    except Fault:
        # The run meets this error for itself, when that state comes.
        sim.blame = sim.reader = None
        return True
    finally:
        for resource in resources:
            resource.manage(sim).supposed = None
    return False


def _failed_counts(sim: Simulation, resource: Capacity, live_repairs: dict[Entity, None]) -> list[float]:
    """How many of a resource's units may be failed at once, from now on."""
    units = units_of(resource)
    if units is None:
        return [0.0]
    never_mended = len(
        {unit for clock, repair in units.repairs.items() if repair not in live_repairs for unit in clock.units}
    )
    most = len(units.all) if will_fail(resource, live_repairs) else int(resource.measure(sim, "failed"))
    return [float(count) for count in dict.fromkeys([never_mended, most, *range(never_mended, most)])]


def _suppose(
    sim: Simulation, resource: Capacity, capacity: float, failed: float, more: float, gone: dict[Entity, None]
) -> None:
    """Has a resource read as at another capacity, with so many units failed, `more` failures, and some holders gone."""
    ledger = resource.manage(sim)
    ledger.supposed = None
    occupied = resource.occupied.value - sum([entity.amount_held(resource) for entity in gone], 0.0)
    if evicts_at_cuts(resource):
        occupied = min(occupied, capacity)
    ledger.supposed = {
        "capacity": capacity,
        "occupied": occupied,
        "left": max(0.0, capacity - occupied - failed),
        "failed": failed,
        "failures": resource.measure(sim, "failures") + more,
    }
