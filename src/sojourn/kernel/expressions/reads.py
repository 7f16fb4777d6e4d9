"""What an expression reads, so that a value that cannot change need be worked out only once."""

from __future__ import annotations

from typing import Final

from mypy_extensions import i64

from sojourn.kernel.block import Expression
from sojourn.kernel.component import Variable
from sojourn.kernel.expressions import access, arithmetic, choosing, functions, logic, structures
from sojourn.kernel.expressions.basic import Constant, Declared, ReadParameter

# The parameters, id and time of birth of the entity that it is evaluated for.
OWN: Final = 1
# Savevalues whose names are fixed.
SAVEVALUES: Final = 2
CLOCK: Final = 4
# The properties of components whose names are fixed, as in R$(desk,LEFT).
MEASURES: Final = 8
# MY$ and ITEM$, in a WHERE.
ASKER: Final = 16
ITEM: Final = 32
# What is found by a name, an id or an argument that is worked out, as in R$("desk_P$i",LEFT) or P$(due,P$partner).
LOOKED_UP: Final = 64
# Anything else, which may differ at each evaluation or have an effect, as a random draw does.
UNKNOWN: Final = 128


def reads(expression: Expression) -> i64:
    """Returns the kinds of thing that an expression reads, as a sum of the flags above; 0 for a constant."""
    found = read_directly(expression)
    for operand in operands_of(expression) or []:
        found |= reads(operand)
    return found


def reads_only(expression: Expression, kinds: i64) -> bool:
    """Returns whether an expression reads nothing but these kinds of thing."""
    return reads(expression) & ~kinds == 0


def savevalues_read(expression: Expression) -> list[Variable]:
    """Returns the savevalues with fixed names that an expression reads."""
    if isinstance(expression, access.ReadVariable):
        return [expression.fixed]
    return [variable for operand in operands_of(expression) or [] for variable in savevalues_read(operand)]


def own_parts(expression: Expression, own: i64) -> list[Expression]:
    """Returns the largest parts that read only the `own` kinds of thing. The rest of the expression reads none."""
    found = reads(expression)
    if found & own == 0:
        return []
    if found & ~own == 0:
        return [expression]
    if isinstance(expression, access.Age):
        return [access.Birth()]
    return [part for operand in operands_of(expression) or [] for part in own_parts(operand, own)]


def read_directly(node: Expression) -> i64:
    """Returns what one node reads, apart from its operands."""
    if isinstance(node, Declared):
        return node.kinds
    if isinstance(node, (ReadParameter, access.Identity, access.Birth, access.WhenAged)):
        return OWN
    if isinstance(node, access.ReadVariable):
        return SAVEVALUES if node.fixed.is_stored() else MEASURES
    if isinstance(node, access.Clock):
        return CLOCK
    if isinstance(node, access.Age):
        return OWN | CLOCK
    if isinstance(node, access.Measure) and node.component.fixed is not None:
        return MEASURES
    if isinstance(node, access.ReadOthersParameter) and node.owner is None:
        return ASKER
    if isinstance(node, access.ReadItem):
        return ITEM
    if _looked_up_by(node) is not None:
        return LOOKED_UP
    return UNKNOWN if operands_of(node) is None else 0


def _looked_up_by(node: Expression) -> list[Expression] | None:
    if isinstance(node, access.NamedVariable):
        return [node.name]
    if isinstance(node, access.Measure):
        return [node.component.name]
    if isinstance(node, access.Inspect):
        fixed = node.component.fixed
        return (
            [node.argument] if node.argument is not None and fixed is not None and fixed.answers_all_alike() else None
        )
    if isinstance(node, access.ReadOthersParameter):
        return None if node.owner is None else [node.owner]
    return [node.who] if isinstance(node, (access.Alive, access.Whereabouts)) else None


def operands_of(node: Expression) -> list[Expression] | None:
    """The operands of a node whose value follows from theirs and from what it reads directly; None for any other."""
    if isinstance(node, Constant):
        return []
    if isinstance(node, (arithmetic.Binary, logic.Compare, logic.Junction)):
        return [node.left, node.right]
    if isinstance(node, (arithmetic.Unary, logic.Not, structures.Length)):
        return [node.operand]
    if isinstance(node, (arithmetic.Mathematical, arithmetic.Extreme, logic.Chain, functions.Apply, Declared)):
        return node.operands
    if isinstance(node, (structures.MakeArray, structures.MakeRecord)):
        return list(node.items)
    if isinstance(node, choosing.Conditional):
        return [node.condition, node.then, node.otherwise]
    if isinstance(node, structures.Template):
        return node.parts
    if isinstance(node, structures.Member):
        return [node.base]
    if isinstance(node, structures.Index):
        return [node.base, node.index]
    return [node.age] if isinstance(node, access.WhenAged) else _looked_up_by(node)
