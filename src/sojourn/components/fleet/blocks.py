"""TRANSPORT, and the procedures that it calls on the way."""

from __future__ import annotations

from typing import cast, final

from librt.vecs import vec

from sojourn.components.fleet import transport
from sojourn.components.fleet.transport import BEFORE_UNLOAD, NO_CALL, ON_LOAD
from sojourn.components.space.activity import Activity
from sojourn.components.space.activity_block import ActivityBlock
from sojourn.components.space.blocks import given_velocity
from sojourn.components.space.places import PlaceReference
from sojourn.kernel.block import Block, Expression, number_of
from sojourn.kernel.blocks.control import Caller
from sojourn.kernel.entity import Entity
from sojourn.kernel.expressions.references import Reference
from sojourn.kernel.lending.seizable import Seizable
from sojourn.kernel.procedure import Procedure
from sojourn.kernel.simulation import Simulation


@final
class Transport(ActivityBlock):
    """Has a vehicle fetch the entity and take it to a place."""

    def __init__(self, carrier: Reference, destination: PlaceReference, load: Expression, unload: Expression) -> None:
        super().__init__(destination.space)
        self.carrier = carrier
        self.destination = destination
        self.load = load
        self.unload = unload
        self.origin: PlaceReference | None = None
        self.priority: Expression | None = None
        self.move_priority: Expression | None = None
        self.velocity: Expression | None = None
        self.empty_velocity: Expression | None = None
        self.on_load: Interlude | None = None
        self.before_unload: Interlude | None = None

    def begin(self, sim: Simulation, entity: Entity) -> Activity:
        activity = transport.Transport(
            self.space,
            cast(Seizable, self.carrier.get(sim, entity)),
            None if self.origin is None else self.origin.get(sim, entity),
            self.destination.get(sim, entity),
        )
        activity.priority = entity.priority if self.priority is None else self.priority.number(sim, entity)
        activity.follows_entity = self.priority is None
        if self.move_priority is not None:
            activity.tie = self.move_priority.number(sim, entity)
        elif self.priority is not None:
            activity.tie = activity.priority
        activity.set_pace(
            number_of(self.load, sim, entity),
            number_of(self.unload, sim, entity),
            given_velocity(self.velocity, sim, entity),
            given_velocity(self.empty_velocity, sim, entity),
        )
        if self.on_load is not None:
            activity.calls |= ON_LOAD
        if self.before_unload is not None:
            activity.calls |= BEFORE_UNLOAD
        return activity

    def can_be_case(self) -> bool:
        return True

    def limit(self, sim: Simulation, entity: Entity, deadline: float) -> None:
        cast(transport.Transport, self.activity_of(entity)).note_patience(sim.now, deadline)
        super().limit(sim, entity, deadline)

    def patient_since(self, entity: Entity) -> float:
        since = cast(transport.Transport, self.activity_of(entity)).asked_at
        return since if since == since else super().patient_since(entity)

    def run(self, sim: Simulation, entity: Entity) -> Block | None:
        return super().run(sim, entity) or self._interlude(entity)

    def resume(self, sim: Simulation, entity: Entity) -> Block | None:
        return super().resume(sim, entity) or self._interlude(entity)

    def successors(self) -> list[Block]:
        interludes = [self.on_load, self.before_unload]
        return super().successors() + [interlude.procedure for interlude in interludes if interlude is not None]

    def _interlude(self, entity: Entity) -> Block | None:
        if self.on_load is None and self.before_unload is None:
            return None
        calling = self.activity_of(entity).calling
        if calling == NO_CALL:
            return None
        return self.on_load if calling == ON_LOAD else self.before_unload


@final
class Interlude(Caller):
    """Has the entity run a procedure in the middle of a block, which then goes on."""

    def __init__(self, procedure: Procedure, whole: Block) -> None:
        super().__init__()
        self.procedure = procedure
        self.whole = whole

    def run(self, sim: Simulation, entity: Entity) -> Block | None:
        return self.call(sim, entity, self.procedure, vec[Expression]())

    def returned(self, sim: Simulation, entity: Entity) -> Block | None:
        entity.block = self.whole
        return self.whole.resume(sim, entity)
