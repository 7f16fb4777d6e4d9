"""Which expressions have the same value for all transactions on the same retry chains, and change nothing."""

from __future__ import annotations

from typing import Final

from mypy_extensions import i64

from sojourn.frontends.classic.runtime.attributes import (
    SIMPLE,
    BlockCount,
    EntityAttribute,
    NameValue,
    Parameter,
    Savevalue,
    SystemAttribute,
)
from sojourn.frontends.classic.runtime.entity_operands import EntityOperand
from sojourn.frontends.classic.runtime.formulas import Evaluation, Formula
from sojourn.frontends.classic.runtime.operators import Connective, Relation, Truncate
from sojourn.kernel.block import Expression
from sojourn.kernel.expressions.basic import Constant
from sojourn.kernel.expressions.reads import operands_of

# Variables may refer to themselves.
_DEEPEST: Final = 12


def is_impersonal(node: Expression, depth: i64) -> bool:
    """Tells whether an expression, which has just been evaluated, is known to be such. `depth` starts at 0."""
    if depth > _DEEPEST:
        return False
    if isinstance(node, (Relation, Connective)):
        return is_impersonal(node.left, depth + 1) and is_impersonal(node.right, depth + 1)
    if isinstance(node, (Savevalue, EntityAttribute)):
        return names_one_for_all(node.ref, depth)
    if isinstance(node, Evaluation):
        formula = node.ref.last if _is_fixed(node.ref, depth) else None
        return isinstance(formula, Formula) and is_impersonal(formula.expression, depth + 1)
    if isinstance(node, SystemAttribute):
        return SIMPLE[node.which] in ("AC1", "C1")
    if isinstance(node, BlockCount):
        return not node.is_match and node.place.block is not None
    operands = [node.operand] if isinstance(node, Truncate) else operands_of(node)
    if operands is None:
        return isinstance(node, NameValue)
    return all(is_impersonal(operand, depth + 1) for operand in operands)


def names_one_for_all(operand: EntityOperand, depth: i64) -> bool:
    """Tells whether an operand names the same entity for every transaction that is on that entity's retry chain."""
    named = operand.expression
    return _is_fixed(operand, depth) or (isinstance(named, Parameter) and _is_always_one(named))


def _is_always_one(parameter: Parameter) -> bool:
    return parameter.ref.name is not None or isinstance(parameter.ref.expression, Constant)


def _is_fixed(operand: EntityOperand, depth: i64) -> bool:
    return operand.name is not None or is_impersonal(operand.expression, depth + 1)
