"""The name of a place in a model's text, and the expressions about places."""

from __future__ import annotations

from typing import final

from sojourn.components.space.runtime import Place, Space
from sojourn.kernel.block import Expression
from sojourn.kernel.entity import Entity
from sojourn.kernel.expressions.basic import Constant, Declared
from sojourn.kernel.expressions.reads import LOOKED_UP
from sojourn.kernel.simulation import Simulation
from sojourn.kernel.state import Transient
from sojourn.kernel.values import as_name, fold


@final
class PlaceReference:
    """A place as a statement names it, which may differ from entity to entity.

    `contexts` are the folded prefixes to try, innermost first. A place that none has belongs to `home`.
    """

    def __init__(self, space: Space, name: Expression, contexts: list[str], home: str) -> None:
        self.space = space
        self.name = name
        self.contexts = contexts
        self.home = home
        self.is_fixed = isinstance(name, Constant)
        self._fixed: Transient[Place | None] = None
        self._found: Transient[dict[str, Place]] = {}

    def get(self, sim: Simulation, entity: Entity) -> Place:
        """Returns the place that it names for this entity."""
        place = self._fixed
        if place is None:
            place = self.named(sim, as_name(self.name.value(sim, entity)))
            if self.is_fixed:
                self._fixed = place
        return place

    def named(self, sim: Simulation, name: str) -> Place:
        """Returns the place that a name stands for in its file, which is made if it is new."""
        place = self._found.get(name)
        if place is None:
            place = self.space.place(sim, self._home_of(sim, name) + name)
            self._found[name] = place
        return place

    def _home_of(self, sim: Simulation, name: str) -> str:
        for context in self.contexts:
            key = context + fold(name)
            if key in self.space.places or key in sim.places:
                return self.home[: len(context)]
        return self.home


@final
class Distance(Declared):
    """The distance between two places."""

    def __init__(self, origin: PlaceReference, destination: PlaceReference) -> None:
        super().__init__(LOOKED_UP, [origin.name, destination.name])
        self.origin = origin
        self.destination = destination

    def number(self, sim: Simulation, entity: Entity) -> float:
        return self.origin.space.distance(sim, self.origin.get(sim, entity), self.destination.get(sim, entity))


@final
class Here(Expression):
    """HERE$: the name of the place where the entity is, or empty text."""

    def __init__(self, space: Space) -> None:
        super().__init__()
        self.space = space

    def value(self, sim: Simulation, entity: Entity) -> object:
        place = self.space.where(sim, entity)
        return "" if place is None else place.name
