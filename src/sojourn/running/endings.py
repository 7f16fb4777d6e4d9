"""The ways in which a run can turn out to be stuck."""

from __future__ import annotations

from sojourn.engine import limits
from sojourn.engine.deadlock import deadlocked, describe_waiters
from sojourn.engine.entity import Entity
from sojourn.engine.simulation import Simulation
from sojourn.engine.values import number_text
from sojourn.errors import Fault


def _about(message: str, hint: str, entities: list[Entity]) -> Fault:
    first = next((entity for entity in entities if entity.holds_anything()), entities[0] if entities else None)
    span = None if first is None else first.block.present_span()
    return Fault(message, hint, span, describe_waiters(entities), [entity.id for entity in entities[:1000]])


def check_for_deadlock(sim: Simulation) -> None:
    if stuck := deadlocked(sim):
        who = (
            "an entity waits for what it holds itself"
            if len(stuck) == 1
            else f"{len(stuck):,} entities wait for each other"
        )
        hint = "take resources in the same order everywhere, or all together"
        if any(held.kind == "conveyor" for entity in stuck for held, _ in entity.all_held()):
            hint = "an item that stands blocks its belt: EXIT before waiting, or limit how many are let on"
        elif not any(entity.holds_anything() for entity in stuck):
            hint = "entities cannot wait for each other's end: let one go on, or give it PATIENCE"
        raise _about(f"deadlock: {who}", hint, stuck)


def explain_crowd(sim: Simulation) -> None:
    """A run that waits for a count never ends once it is deadlocked, so it fills up."""
    if len(sim.population.made()) >= limits.LIVE_ENTITIES:
        check_for_deadlock(sim)


def ran_out(sim: Simulation, start: float) -> Fault:
    done = number_text(start - sim.terminations_left)
    waiting = sim.population.alive()
    hint = "nothing is left to free those who wait" if waiting else "make more entities, or lower START"
    return _about(f"the events ran out after {done} of START's {number_text(start)} terminations", hint, waiting)


class Standstill:
    """Notices when steps go on while the clock does not."""

    def __init__(self, sim: Simulation) -> None:
        self.sim = sim
        self.time = -1.0
        self.steps = 0
        self.entries_half_way: list[int] | None = None

    def check(self, slice_size: int) -> None:
        sim = self.sim
        if sim.now != self.time:
            self.time, self.steps, self.entries_half_way = sim.now, 0, None
            return
        # Heavy work, such as sorting, counts for a tenth of what it takes from a slice.
        self.steps += slice_size - sim.budget - sim.unused - sim.charged + sim.charged // 10
        if self.entries_half_way is None:
            if self.steps > limits.STEPS_IN_ONE_INSTANT // 2:
                self.entries_half_way = [block.entries for block in sim.blocks]
        elif self.steps > limits.STEPS_IN_ONE_INSTANT:
            repeats = [block.entries - before for block, before in zip(sim.blocks, self.entries_half_way, strict=False)]
            often = max(repeats, default=0) // 2
            first = next((block for block, count in zip(sim.blocks, repeats, strict=False) if count > often), None)
            raise Fault(
                f"time stands still: this repeats, for over {limits.STEPS_IN_ONE_INSTANT:,} steps in one instant",
                "a loop needs an ADVANCE or an end, and a GENERATE or TIMER needs an interval or a limit",
                first.span if first else None,
            )
