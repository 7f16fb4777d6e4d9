"""The parts of an ORDER that change as the run goes on, but are the same for all the waiters of a kind."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64

from sojourn.kernel.block import Expression
from sojourn.kernel.entity import Entity
from sojourn.kernel.expressions.basic import Numeric
from sojourn.kernel.expressions.reads import (
    CLOCK,
    LOOKED_UP,
    MEASURES,
    OWN,
    SAVEVALUES,
    own_parts,
    reads_only,
    savevalues_read,
)
from sojourn.kernel.queue_index import KeyInputs
from sojourn.kernel.sifting.values import name_of_values
from sojourn.kernel.simulation import Simulation
from sojourn.kernel.state import Transient

_COMMON: Final = SAVEVALUES | CLOCK | MEASURES | LOOKED_UP


class ByKind(Numeric):
    """A number that changes as the run goes on, but may be the same for all the entities of a kind."""

    def goes_by(self, sim: Simulation) -> list[Expression] | None:
        """Returns the expressions that tell an entity's kind, or None if it reads more of the entity than that."""
        raise NotImplementedError

    def kind_of(self, sim: Simulation, entity: Entity) -> str | None:
        """Returns what an entity's kind is called, once `goes_by` has been asked; None if that cannot be told."""
        raise NotImplementedError


@final
class _ByValues(ByKind):
    """Stands for a part such as `X$weight[P$class]`, in which some values of the entity's own tell its kind."""

    def __init__(self, parts: list[Expression]) -> None:
        super().__init__()
        self.parts: Final = parts

    def goes_by(self, sim: Simulation) -> list[Expression] | None:
        return self.parts

    def kind_of(self, sim: Simulation, entity: Entity) -> str | None:
        name = name_of_values(self.parts, sim, entity)
        return str(name) if isinstance(name, float) else name if isinstance(name, str) else None


def is_common(node: Expression) -> bool:
    """Returns whether an expression has the same value for every entity."""
    return reads_only(node, _COMMON)


def by_kind(node: Expression) -> ByKind | None:
    """Returns what tells the kinds of entity for which an expression has one value, if anything does."""
    if isinstance(node, ByKind):
        return node
    return _ByValues(own_parts(node, OWN)) if reads_only(node, OWN | _COMMON) else None


@final
class Kinds:
    """Tells the kinds of an ORDER's waiters, and whether those and the values of its `own` parts can be kept."""

    def __init__(self, own: list[Expression], parts: list[ByKind]) -> None:
        self.own: Final = own
        self.parts: Final = parts
        # These are found when first needed, since what a ByKind reads may be declared after the queue.
        self._inputs: Transient[KeyInputs | None] = None
        self._is_usable: Transient[bool] = True

    def version(self, sim: Simulation) -> i64:
        """Returns a number that stays the same while kinds and own parts do; or -1, if they change too often."""
        inputs = self._inputs
        if inputs is None:
            variables = [variable for own in self.own for variable in savevalues_read(own)]
            for part in self.parts:
                kinds = part.goes_by(sim)
                self._is_usable = self._is_usable and kinds is not None
                for kind in kinds or []:
                    self._is_usable = self._is_usable and reads_only(kind, OWN | SAVEVALUES)
                    variables.extend(savevalues_read(kind))
            inputs = KeyInputs(variables)
            self._inputs = inputs
        return inputs.changes if self._is_usable and inputs.are_steady() else -1

    def of(self, sim: Simulation, entity: Entity) -> str | None:
        """Returns a text that the waiters of one kind share; None if that cannot be told."""
        name = ""
        for part in self.parts:
            kind = part.kind_of(sim, entity)
            if kind is None:
                return None
            name += kind + "\n"
        return name
