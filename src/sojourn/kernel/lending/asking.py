"""A request for what is lent, as one of several things that an entity waits for."""

from __future__ import annotations

from typing import Final, final

from sojourn.kernel.alternatives import Alternative
from sojourn.kernel.entity import Entity
from sojourn.kernel.lending.allotment import allot
from sojourn.kernel.lending.eviction import evictees
from sojourn.kernel.lending.ledger import Terms
from sojourn.kernel.lending.seizable import Seizable, seize_together
from sojourn.kernel.queueing import Request
from sojourn.kernel.simulation import Simulation


@final
class Asking(Alternative):
    """A request for an amount of each of some resources, all together."""

    def __init__(self, resources: list[Seizable], amount: float, terms: Terms | None) -> None:
        super().__init__()
        self.resources: Final = resources
        self.amount: Final = amount
        self.terms: Final = terms

    def is_ready(self, sim: Simulation, entity: Entity) -> bool:
        if self.amount == 0.0 or len(self.resources) == 0:
            return True
        terms = self.terms
        priority = entity.priority if terms is None or terms.priority is None else terms.priority
        ring: list[Request] = []
        for resource in self.resources:
            resource.check_amount(self.amount)
            if not _adds_to(ring, resource, self.amount):
                ring.append(resource.draft_request(sim, Request(entity), self.amount, priority))
        sim.terms = terms
        if len(ring) > 1:
            is_ready = allot(sim, ring, None) is not None
        else:
            lender = self.resources[0]
            is_ready = lender.has_turn(sim, ring[0])
            if not is_ready and terms is not None and terms.preempts:
                is_ready = bool(evictees(sim, lender, ring[0]))
        sim.terms = None
        return is_ready

    def begin(self, sim: Simulation, entity: Entity) -> bool:
        terms = self.terms
        if len(self.resources) != 1:
            priority = None if terms is None else terms.priority
            return seize_together(sim, entity, self.resources, self.amount, priority, terms.lasts if terms else 0.0)
        if terms is None:
            return self.resources[0].seize(sim, entity, self.amount, entity.priority)
        return self.resources[0].seize_with_terms(sim, entity, self.amount, terms)


def _adds_to(ring: list[Request], resource: Seizable, amount: float) -> bool:
    """Adds the amount to the request for a resource that is listed twice, and returns whether it is."""
    for request in ring:
        if request.resource is resource:
            request.amount += amount
            return True
    return False
