"""The ways in which a run can turn out to be stuck."""

from __future__ import annotations

import time

from sojourn.errors import Fault
from sojourn.kernel import limits
from sojourn.kernel.blocks.entities import Cancel
from sojourn.kernel.blocks.flow import SetPriority
from sojourn.kernel.entity import Entity
from sojourn.kernel.expressions.access import Identity
from sojourn.kernel.expressions.basic import ReadParameter
from sojourn.kernel.lending.capacity import Capacity
from sojourn.kernel.lending.deadlock import describe_waiters, stranded, time_formed
from sojourn.kernel.lending.dependence import is_blocked
from sojourn.kernel.simulation import Simulation
from sojourn.kernel.values import number_text
from sojourn.runs.setup import Setup

# A search of the whole run may take this share of the time.
_SEARCHING = 0.02
# The parameters in which the engine puts the ids of an entity's relations.
_RELATIONS = ("entity", "spawn", "timeout")


def _about(message: str, hint: str, entities: list[Entity]) -> Fault:
    first = next((entity for entity in entities if entity.holds_anything()), entities[0] if entities else None)
    span = None if first is None else first.block.present_span()
    return Fault(message, hint, span, describe_waiters(entities), [entity.id for entity in entities[:1000]])


class Deadlock(Fault):
    """Entities wait for each other for ever, since the time `formed`."""

    def __init__(self, sim: Simulation, stuck: list[Entity]) -> None:
        who = "an entity waits for what it holds itself"
        if len(stuck) > 1:
            who = f"{len(stuck):,} entities wait for each other"
        own_hints = [own for entity in stuck[:1000] for held, _ in entity.all_held() if (own := held.deadlock_hint())]
        hint = "take resources in the same order everywhere, or all together"
        if any(entity.block.mends is not None and not entity.holds_anything() for entity in stuck[:1000]):
            hint = "a repair needs its CREW: give the crew back first, or give repairs a crew of their own"
        elif own_hints:
            hint = own_hints[0]
        elif not any(entity.holds_anything() for entity in stuck):
            hint = "entities cannot wait for each other's end: let one go on, or give it PATIENCE"
        about = _about(f"deadlock: {who}", hint, stuck)
        super().__init__(about.message, hint, about.span, about.notes, about.entities)
        self.formed = time_formed(sim, stuck)


class DeadlockWatch:
    """Fails a run that has a deadlock: at once, or when it has lasted, if the model might yet break it."""

    def __init__(self, setup: Setup, *, in_python: bool) -> None:
        self.sim = setup.sim
        self.arbiter = setup.arbiter
        self.in_python = in_python
        self.arbiter.on_deadlock = self._found
        self._searches_from = 0.0
        # A deadlock that might be broken: its waits, and how many entities and events there had been when it was found.
        self._waits: list[tuple[Entity, int, list[int]]] = []
        self._counts = (0, 0)

    def between_slices(self) -> None:
        """Now and then looks for the kinds of deadlock that no single wait gives away, such as those on belts."""
        now = time.perf_counter()
        if now >= self._searches_from and self.sim.started:
            self._searches_from = now + self.arbiter.seconds_searched / _SEARCHING
            self.arbiter.search_all(self.sim)

    def at_the_end(self) -> None:
        """Raises Deadlock if there is one, even one that the model might have broken later."""
        if stuck := self.arbiter.lasting_deadlock(self.sim):
            raise Deadlock(self.sim, stuck)

    def _found(self, stuck: list[Entity]) -> None:
        sim = self.sim
        if self._may_be_broken(stuck):
            counts = len(sim.population.made()), sim.events.scheduled
            if not self._waits or any(_wait_of(entity) != (entity, *wait) for entity, *wait in self._waits):
                self._waits = [_wait_of(entity) for entity in stuck if entity.holds_anything()][:100]
                self._counts = counts
            is_endless = not sim.has_time_limit and counts[1] - self._counts[1] >= limits.EVENTS_PAST_DEADLOCK
            if counts[0] - self._counts[0] < limits.PILE_UP and not is_endless:
                return
        sim.active = sim.nobody
        raise Deadlock(sim, stuck)

    def _may_be_broken(self, stuck: list[Entity]) -> bool:
        """Whether something could still cancel one of them, or change their order."""
        if self.in_python or any(entity.block.may_be_called_off() for entity in stuck):
            return True
        sim = self.sim
        relations = [sim.slots[name] for name in _RELATIONS if name in sim.slots]
        slots = set()
        for block in sim.blocks:
            who = block.who if isinstance(block, Cancel | SetPriority) else None
            if isinstance(who, ReadParameter) and who.slot in relations:
                slots.add(who.slot)
            elif who is not None and not isinstance(who, Identity):
                return True
        ids, is_stuck = {float(entity.id) for entity in stuck}, set(stuck)
        for entity in sim.population.made():
            if entity.id != 0 and entity not in is_stuck:
                attached = [] if entity.extras is None else entity.extras.companions
                if any(one in ids for one in (*attached, *map(entity.raw, slots))):
                    return True
        # ON_PREEMPT starts an entity that knows the victim.
        held = [one for entity in stuck for one, _ in entity.all_held() if isinstance(one, Capacity) and one.ledger]
        return sim.entity_slot in slots and any(one.manage(sim).on_preempt for one in held)


def _wait_of(entity: Entity) -> tuple[Entity, int, list[int]]:
    return entity, entity.id, [request.arrival for request in entity.requests()]


def left_waiting(sim: Simulation) -> list[str]:
    """A line for each of the first few visible entities that nothing will ever free, saying what each waits for."""
    return describe_waiters(stranded(sim))


def nothing_moves(sim: Simulation) -> Fault:
    """The error for a run in which shifts and failures go on and on, and never let a waiter through."""
    waiting = [entity for entity in sim.population.alive() if is_blocked(entity)]
    message = f"no entity has moved during the last {limits.IDLE_CHANGES:,} changes of shift, failures and repairs"
    return _about(message, "give the run a time limit, or those who wait some PATIENCE", waiting)


def ran_out(sim: Simulation, start: float) -> Fault:
    """The error for a run whose events ended before it had counted START's terminations."""
    done = number_text(start - sim.terminations_left)
    waiting = sim.population.alive()
    hint = "nothing is left to free those who wait" if waiting else "make more entities, or lower START"
    return _about(f"the events ran out after {done} of START's {number_text(start)} terminations", hint, waiting)
