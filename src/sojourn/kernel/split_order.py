"""Spares a long queue from being walked under an ORDER that also reads the clock, a resource or a set-up time.

In `P$due - AC1$` or `[SETUP_TIME(press),P$due]`, waiters of one kind stay in the order of the part that is their own.
So only the first of each kind contend.
"""

from __future__ import annotations

import math
from typing import Final, final

from sojourn.kernel.block import Expression
from sojourn.kernel.entity import Entity
from sojourn.kernel.expressions.access import Measure
from sojourn.kernel.expressions.arithmetic import Add, Subtract
from sojourn.kernel.expressions.basic import Constant, Declared
from sojourn.kernel.expressions.reads import OWN, SAVEVALUES, UNKNOWN, operands_of, read_directly, reads_only
from sojourn.kernel.expressions.structures import MakeArray
from sojourn.kernel.order_kinds import ByKind, Kinds, is_common
from sojourn.kernel.queue_index import TurnIndex
from sojourn.kernel.queueing import Request
from sojourn.kernel.sifting.values import value_or_none
from sojourn.kernel.simulation import Simulation
from sojourn.kernel.tree import Node

_NOTHING: Final = Constant(0.0)


@final
class _Term(Declared):
    """The own term of a Python function's sum, which may add other things than numbers. Those give a text."""

    def __init__(self, term: Expression) -> None:
        super().__init__(0, [term])

    def value(self, sim: Simulation, entity: Entity) -> object:
        value = value_or_none(self.operands[0], sim, entity)
        return value if isinstance(value, float) else ""


def split_order(key: Expression, form: Expression) -> SplitOrder | None:
    """Returns the parts of an ORDER's `key`, if its `form` has such parts."""
    by_kind: list[ByKind] = []
    if not isinstance(form, MakeArray):
        own = _own_part(form, by_kind)
        return None if own is None else SplitOrder(key, own if form is key else _Term(own), by_kind, True)
    items: list[Expression] = []
    for item in form.items:
        own = _own_part(item, by_kind)
        if own is item:
            items.append(item)
        elif own is not _NOTHING:
            # Rounding may make its sums equal, and then a later key decides.
            return None
    return SplitOrder(key, MakeArray(items), by_kind, False)


def _own_part(node: Expression, by_kind: list[ByKind]) -> Expression | None:
    """The one term of the entity's own that a value rises with, or _NOTHING. None if it is not of that form."""
    if isinstance(node, ByKind):
        by_kind.append(node)
        return _NOTHING
    # A resource that its own ORDER reads is not yet there to be fixed.
    if is_common(node) or (isinstance(node, Measure) and isinstance(node.component.name, Constant)):
        return _NOTHING
    if reads_only(node, OWN | SAVEVALUES):
        return node
    operands = operands_of(node)
    if operands is None or read_directly(node) & UNKNOWN != 0:
        return None
    parts = [_own_part(operand, by_kind) for operand in operands]
    owns = [part for part in parts if part is not _NOTHING]
    if len(owns) == 0:
        return _NOTHING
    own = owns[0]
    if own is None or len(owns) > 1 or not isinstance(node, (Add, Subtract)):
        return None
    return Subtract(_NOTHING, own) if isinstance(node, Subtract) and parts[0] is _NOTHING else own


def _joined(node: Node[Request]) -> int:
    return node.tie


@final
class SplitOrder:
    """An ORDER's `key`, which among waiters of one kind never falls as `own` rises."""

    def __init__(self, key: Expression, own: Expression, by_kind: list[ByKind], is_sum: bool) -> None:
        self.key: Final = key
        self.own: Final = own
        self.kinds: Final = Kinds([own], by_kind)
        self.is_sum: Final = is_sum

    def contenders(self, sim: Simulation, turns: TurnIndex) -> list[Request] | None:
        """Returns those whose key may be the lowest, in the order in which they joined; None if anyone's may."""
        is_sum = self.is_sum
        if not turns.rank_within(sim, math.inf) or (is_sum and turns.texts + turns.lists > 0):
            return None
        nodes: list[Node[Request]] = []
        for lane in turns.lanes.values():
            first = lane.tree.first
            node = first
            while first is not None and node is not None:
                nodes.append(node)
                # A greater term may round to the same sum.
                node = lane.tree.first_from(math.nextafter(node.key, math.inf)) if is_sum else None
                if node is not None and self._rank(sim, node) != self._rank(sim, first):
                    break
        nodes.sort(key=_joined)
        return [node.item for node in nodes]

    def _rank(self, sim: Simulation, node: Node[Request]) -> float:
        return self.key.number(sim, node.item.entity)
