"""What the name of a place means in a statement that moves something."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from sojourn.engine.values import Array, Record, as_array, as_name, as_number, fold
from sojourn.errors import Fault
from sojourn.language import kinds
from sojourn.language.arguments import Arguments
from sojourn.language.syntax import Node, static_name
from sojourn.resources.places import PlaceReference
from sojourn.resources.space import Place, space_of

if TYPE_CHECKING:
    from sojourn.language.scope import Scope


class Location(kinds.Kind):
    """A PlaceReference."""

    describe = "place"

    def compile(self, scope: Scope, node: Node) -> Any:
        return PlaceReference(space_of(scope.sim), scope.words(node), scope.context.chain, scope.context.prefix)


PLACE = Location()
LINKS = kinds.Value("[[from, to, length], ...]", entity=False, words=True)


def fixed_place(a: Arguments, field: str) -> Place | None:
    """The place that a block names outright, which can be checked before the run."""
    reference: PlaceReference | None = a[field]
    if reference is None or not reference.is_fixed:
        return None
    with a.blaming(field):
        return reference.get(a.sim, a.entity)


def declare_places(a: Arguments) -> None:
    """Carries out the commands that make places, since they may stand after one that names them."""
    for statement in a.assembler.program.statements:
        spec = statement.spec
        if not spec.is_block and (spec.verb in ("SPACE", "DISTANCES", "CONVEYOR") or "X" in spec.options):
            a.assembler.carry_out_once(statement)


def check_known(a: Arguments, place: Place) -> None:
    """Refuses before the run a place that nothing could ever give a distance."""
    space = space_of(a.sim)
    built_later = any(verb.startswith("NEW") for verb in a.assembler.program.verbs)
    if not a.assembler.errors and not a.assembler.value_errors and (space.has_table or not built_later):
        space.check_reachable(a.sim, place)


def links(a: Arguments, field: str) -> list[tuple[Place, Place, float]]:
    """Rows of from, to and length, as arrays or as the objects that LOAD gives.

    In an included file the places are its own, unless a file around it declares them.
    """
    space, context = space_of(a.sim), a.scope.context
    declared = _declared_places(a) if context.prefix else set()

    def place(value: object) -> Place:
        name = as_name(value)
        home = next((prefix for prefix in context.chain if prefix + fold(name) in declared), context.prefix)
        return space.place(a.sim, context.prefix[: len(home)] + name)

    def link(row: object) -> tuple[Place, Place, float]:
        cells = row.elements() if isinstance(row, Array) else [*row.fields.values()] if isinstance(row, Record) else []
        if len(cells) != 3:
            raise Fault(f"each item of {field} is two places and a length", f"write {field}:[[A,B,10],[B,C,5]]")
        return place(cells[0]), place(cells[1]), as_number(cells[2])

    rows: list[tuple[Place, Place, float]] = a.value(field, lambda rows: [link(r) for r in as_array(rows).elements()])
    return rows


def _declared_places(a: Arguments) -> set[str]:
    return {
        fold(statement.context.prefix + name)
        for statement in a.assembler.program.statements
        if "X" in statement.spec.options
        and statement.spec.declares
        and (name := static_name(statement.nodes.get("NAME")))
    }
