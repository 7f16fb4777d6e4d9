"""Finds the savevalues, and the items of them, that an expression reads for one entity."""

from __future__ import annotations

from mypy_extensions import i64

from sojourn.kernel.block import Expression
from sojourn.kernel.entity import Entity
from sojourn.kernel.expressions.access import NamedVariable, Savevalue
from sojourn.kernel.expressions.functions import Apply, has
from sojourn.kernel.expressions.reads import SAVEVALUES, operands_of, read_directly
from sojourn.kernel.expressions.structures import Index, Member
from sojourn.kernel.sifting.values import value_or_none
from sojourn.kernel.simulation import Simulation
from sojourn.kernel.sleepers import Sleeper, Watch
from sojourn.kernel.values import Record


def can_be_watched(node: Expression, steady: i64) -> bool:
    """Returns whether an expression reads nothing but savevalues and the `steady` kinds of thing."""
    operands = operands_of(node)
    if not isinstance(node, NamedVariable) and read_directly(node) & ~(steady | SAVEVALUES) != 0:
        return False
    return all(can_be_watched(operand, steady) for operand in operands or [])


def watch(sim: Simulation, entity: Entity, sleeper: Sleeper, node: Expression, path: list[object]) -> bool:
    """Has a sleeper woken when the part at `path` of an expression's value may change. Returns whether it will be."""
    if isinstance(node, Member):
        return watch(sim, entity, sleeper, node.base, [node.key, *path])
    if isinstance(node, Index):
        return _watch_item(sim, entity, sleeper, node.base, node.index, path)
    if (
        isinstance(node, Apply)
        and node.function is has
        and isinstance(value_or_none(node.operands[0], sim, entity), Record)
    ):
        return _watch_item(sim, entity, sleeper, node.operands[0], node.operands[1], [])
    if isinstance(node, Savevalue):
        if value_or_none(node, sim, entity) is None:
            return False
        variable = node.variable(sim, entity)
        if not variable.is_stored():
            return False
        if variable.watch is None:
            variable.watch = Watch(None, "")
        variable.watch.add(sleeper, path)
    return all(watch(sim, entity, sleeper, operand, []) for operand in operands_of(node) or [])


def _watch_item(
    sim: Simulation, entity: Entity, sleeper: Sleeper, base: Expression, index: Expression, path: list[object]
) -> bool:
    key = value_or_none(index, sim, entity)
    if not isinstance(key, (float, str)):
        return False
    return watch(sim, entity, sleeper, index, []) and watch(sim, entity, sleeper, base, [key, *path])
