"""Holding an entity still, whatever it is doing: for preemption, failures and interruptions, which may overlap."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sojourn.engine.decimals import add
from sojourn.engine.events import DELAY, YIELD

if TYPE_CHECKING:
    from sojourn.engine.entity import Entity
    from sojourn.engine.simulation import Simulation


def in_delay(entity: Entity) -> bool:
    """Whether it is in a delay, running or suspended."""
    if entity.pending:
        return entity.rank in (DELAY, YIELD)
    extras = entity.extras
    return extras is not None and extras.delay_left >= 0.0


def suspend(sim: Simulation, entity: Entity) -> None:
    """Stops its delay. If it waits for something else it goes on waiting, but does not move until `resume`."""
    extras = entity.extra()
    extras.suspensions += 1
    entity.halted = True
    entity.observed = True
    if entity.pending and in_delay(entity):
        freeze_delay(sim, entity)
    elif entity is sim.active:
        # The loop looks at a moving entity's state only between slices.
        sim.pause()
    if extras.suspensions == 1:
        sim.tell("suspend", entity, None, 0.0)


def freeze_delay(sim: Simulation, entity: Entity) -> None:
    entity.extra().delay_left = max(0.0, add(sim.events.time_of(entity), -sim.now))
    sim.unschedule(entity)
    sim.tell_holdings(entity, sim.now)


def change_delay_left(entity: Entity, duration: float) -> None:
    """For a suspended entity. It does nothing to one that is not in a delay."""
    extras = entity.extra()
    if extras.delay_left >= 0.0:
        extras.delay_left = duration


def resume(sim: Simulation, entity: Entity) -> None:
    extras = entity.extra()
    extras.suspensions -= 1
    if extras.suspensions > 0:
        return
    entity.halted = False
    left = extras.delay_left
    sim.tell("resume", entity, None, max(left, 0.0))
    if left >= 0.0:
        extras.delay_left = -1.0
        time = sim.events.time_after(left)
        sim.events.insert(time, entity)
        if entity.block.in_background:
            sim.background += 1
        sim.tell_holdings(entity, time)
    elif extras.missed_turn:
        extras.missed_turn = False
        sim.wake(entity)
