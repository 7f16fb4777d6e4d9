"""What SEIZE and RELEASE work on: a facility, a storage, a pool or a fleet."""

from __future__ import annotations

from sojourn.engine.entity import Entity
from sojourn.engine.joint import Wants, acquire_together
from sojourn.engine.queueing import Request
from sojourn.engine.resource import Resource
from sojourn.engine.simulation import Simulation
from sojourn.engine.values import number_text
from sojourn.errors import Fault
from sojourn.resources.roster import Reclaim, Terms, terms_of


class Seizable(Resource):
    def __init__(self, name: str, kind: str, now: float) -> None:
        super().__init__(name, kind, now)
        self.is_lent = True

    def check_amount(self, amount: float) -> None:
        """Raises a Fault if this is no amount that could be asked for or given back."""
        raise NotImplementedError

    def most(self) -> float:
        """The greatest capacity that it can ever have."""
        raise NotImplementedError

    def release(self, sim: Simulation, entity: Entity, amount: float) -> None:
        """Takes back part of what the entity holds."""
        raise NotImplementedError

    def make_room(self, sim: Simulation, entity: Entity, amount: float, priority: float) -> bool:
        """Evicts holders of lower priority, if that lets the request fit. Returns whether it did."""
        raise NotImplementedError

    def took_nothing(self, entity: Entity) -> bool:
        """Whether the entity asked for an amount of 0, which it may give back once."""
        return entity.extras is not None and entity.extras.local.pop(self, None) is not None

    def check_request(self, entity: Entity, amount: float) -> None:
        self.check_amount(amount)
        if amount == 0.0:
            entity.extra().local[self] = 0.0
        if amount > self.most():
            limit = f"whose capacity is {number_text(self.most())}"
            raise Fault(f"a request for {number_text(amount)} can never fit in {self.kind} {self.name}, {limit}")

    def not_held(self, held: float, amount: float) -> Fault:
        if held == 0.0:
            return Fault(f"the entity gives back {self.kind} {self.name}, which it does not hold")
        return Fault(f"the entity gives back {number_text(amount)} of {self.name}, but holds only {number_text(held)}")

    def seize(self, sim: Simulation, entity: Entity, amount: float, priority: float) -> bool:
        """Returns whether the entity has the amount now. If not, it waits, and is woken when it has."""
        self.check_request(entity, amount)
        return amount == 0.0 or self.acquire(sim, entity, amount, priority)

    def seize_on(self, sim: Simulation, entity: Entity, amount: float, terms: Terms) -> bool:
        """Like `seize`, with a priority of the request's own, or the right to preempt."""
        self.check_request(entity, amount)
        priority = entity.priority if terms.priority is None else terms.priority
        sim.terms = terms
        if (
            terms.preempts
            and amount > 0.0
            and not self.fits(sim, entity, amount)
            and self.make_room(sim, entity, amount, priority)
        ):
            self.queue.served += 1
            self.hand_over(sim, entity, amount)
            self.serve(sim)
        elif amount > 0.0 and not self.acquire(sim, entity, amount, priority):
            entity.extra().terms = terms
            sim.terms = None
            return False
        sim.terms = None
        return True

    def preempts_for_first(self, sim: Simulation) -> bool:
        """Makes room for the first in the queue, if that has the right to preempt and now can."""
        head = self.queue.head
        if head is None:
            return False
        terms = terms_of(sim, head.entity)
        preempts = head.hold.preempts if isinstance(head, Reclaim) else terms is not None and terms.preempts
        if not preempts or self.fits(sim, head.entity, head.amount):
            return False
        if not self.make_room(sim, head.entity, head.amount, head.priority):
            return False
        self.admit(sim, head)
        sim.settle(self.parts())
        return True

    def admit(self, sim: Simulation, request: Request) -> None:
        super().admit(sim, request)
        _forget_terms(request.entity)

    def withdraw(self, sim: Simulation, request: Request) -> None:
        if not isinstance(request, Reclaim):
            _forget_terms(request.entity)
        super().withdraw(sim, request)


def _forget_terms(entity: Entity) -> None:
    if entity.extras is not None:
        entity.extras.terms = None


def seize_together(sim: Simulation, entity: Entity, resources: list[Seizable], amount: float, priority: float) -> bool:
    """`amount` of each, all together or none. A resource that is listed twice is taken twice."""
    totals: dict[Seizable, float] = {}
    for resource in resources:
        totals[resource] = totals.get(resource, 0.0) + amount
    wants: Wants = []
    for resource, total in totals.items():
        resource.check_request(entity, total)
        if total > 0.0:
            wants.append((resource, total))
    if len(wants) == 1:
        return wants[0][0].acquire(sim, entity, wants[0][1], priority)
    return acquire_together(sim, entity, wants, priority)


def release_together(sim: Simulation, entity: Entity, resources: list[Seizable], amount: float | None) -> None:
    """`amount` of each, or all that the entity holds of each. Nobody is served until all are back."""
    sim.defer_serving()
    for resource in resources if amount is not None or len(resources) == 1 else list(dict.fromkeys(resources)):
        if amount is None:
            resource.give_back(sim, entity)
        else:
            resource.release(sim, entity, amount)
    sim.end_deferring()


def release_all(sim: Simulation, entity: Entity) -> None:
    release_together(sim, entity, [one for one, _ in entity.all_held() if isinstance(one, Seizable)], None)
    sim.drop_reclaims(entity)
