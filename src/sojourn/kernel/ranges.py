"""The least and the greatest value that an expression can have for waiters whose own numbers lie within some ranges.

Rounding never turns the order of two results round, so the bounds are worked out as the values are, and are exact.
"""

from __future__ import annotations

import math
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from sojourn.kernel.block import Expression
from sojourn.kernel.decimals import floor
from sojourn.kernel.expressions import arithmetic
from sojourn.kernel.expressions.access import Age, Birth, Clock, age_at
from sojourn.kernel.expressions.choosing import Conditional
from sojourn.kernel.expressions.logic import RELATIONS, Compare
from sojourn.kernel.state import Transient

# A number of the waiter's own, and one that is the same for all the waiters of a kind.
OWN_NUMBER: Final = 0
COMMON_NUMBER: Final = 1
_AGE: Final = 2
_ADD: Final = 3
_SUBTRACT: Final = 4
_MULTIPLY: Final = 5
_DIVIDE: Final = 6
_LEAST: Final = 7
_GREATEST: Final = 8
_IS_LESS: Final = 9
_IS_AT_MOST: Final = 10
_IF: Final = 11
_ABS: Final = 12
_SQUARE: Final = 13
_FLOOR: Final = 14
_EXP: Final = 15
_FUNCTIONS: Final = {"abs": _ABS, "floor": _FLOOR, "exp": _EXP}
# More than the share by which the library's exp may be off.
_SLACK: Final = 1e-15


def operation_of(node: Expression) -> tuple[int, list[Expression]]:
    """Returns the `Range` operation that bounds a node, and its operands; or COMMON_NUMBER, if there is none."""
    if isinstance(node, (arithmetic.Add, arithmetic.Subtract)):
        return _ADD if isinstance(node, arithmetic.Add) else _SUBTRACT, [node.left, node.right]
    if isinstance(node, (arithmetic.Multiply, arithmetic.Divide)):
        return _MULTIPLY if isinstance(node, arithmetic.Multiply) else _DIVIDE, [node.left, node.right]
    if isinstance(node, arithmetic.Power) and node.right.constant == 2.0:
        return _SQUARE, [node.left]
    if isinstance(node, arithmetic.Extreme) and len(node.operands) > 1:
        rest = node.operands[1] if len(node.operands) == 2 else arithmetic.Extreme(node.operands[1:], node.greatest)
        return _GREATEST if node.greatest else _LEAST, [node.operands[0], rest]
    if isinstance(node, arithmetic.Unary) and arithmetic.INLINED[node.which] in _FUNCTIONS:
        return _FUNCTIONS[arithmetic.INLINED[node.which]], [node.operand]
    if isinstance(node, Compare) and node.relation in (RELATIONS["<"], RELATIONS["<="]):
        return _IS_LESS if node.relation == RELATIONS["<"] else _IS_AT_MOST, [node.left, node.right]
    if isinstance(node, Compare) and node.relation in (RELATIONS[">"], RELATIONS[">="]):
        return _IS_LESS if node.relation == RELATIONS[">"] else _IS_AT_MOST, [node.right, node.left]
    if isinstance(node, Age):
        return _AGE, [Clock(), Birth()]
    if isinstance(node, Conditional):
        return _IF, [node.condition, node.then, node.otherwise]
    return COMMON_NUMBER, []


@final
class Range:
    """One part of an expression. After `work_out`, its value is from `low` to `high`.

    A number has no operands, and is at `place` in the list of those of its kind.
    """

    def __init__(self, operation: i64, operands: list[Range], place: i64) -> None:
        self.operation: Final[i64] = operation
        self.operands: Final = operands
        self.place: Final[i64] = place
        self.low: Transient[float] = 0.0
        self.high: Transient[float] = 0.0

    def work_out(self, lows: vec[float], highs: vec[float], common: vec[float]) -> Range:
        """Finds its bounds, given those of the own numbers, and returns itself."""
        operation = self.operation
        if operation == OWN_NUMBER:
            return self._is(lows[self.place], highs[self.place])
        if operation == COMMON_NUMBER:
            return self._is(common[self.place], common[self.place])
        a = self.operands[0].work_out(lows, highs, common)
        if operation >= _ABS:
            return self._of_one(a.low, a.high)
        b = self.operands[1].work_out(lows, highs, common)
        if operation == _IF:
            c = self.operands[2].work_out(lows, highs, common)
            if a.low > 0.0 or a.high < 0.0:
                return self._is(b.low, b.high)
            return self._is(c.low, c.high) if a.low == a.high else self._is(min(b.low, c.low), max(b.high, c.high))
        return self._of_two(a.low, a.high, b.low, b.high)

    def _is(self, low: float, high: float) -> Range:
        is_known = low - high > -math.inf
        self.low = low if is_known else -math.inf
        self.high = high if is_known else math.inf
        return self

    def _of_one(self, low: float, high: float) -> Range:
        operation = self.operation
        if low == -math.inf or (operation == _EXP and high > 700.0):
            return self._is(-math.inf, math.inf)
        if operation == _FLOOR:
            return self._is(floor(low), floor(high))
        if operation == _EXP:
            if low == high:
                return self._is(math.exp(low), math.exp(low))
            return self._is(math.exp(low) * (1.0 - _SLACK), math.exp(high) * (1.0 + _SLACK))
        near, far = max(0.0, max(low, -high)), max(-low, high)
        return self._is(near, far) if operation == _ABS else self._is(near * near, far * far)

    def _of_two(self, low: float, high: float, other_low: float, other_high: float) -> Range:
        operation = self.operation
        if low == -math.inf or other_low == -math.inf:
            return self._is(-math.inf, math.inf)
        if operation == _AGE:
            return self._is(age_at(low, other_high), age_at(low, other_low))
        if operation == _ADD:
            return self._is(low + other_low, high + other_high)
        if operation == _SUBTRACT:
            return self._is(low - other_high, high - other_low)
        if operation == _MULTIPLY:
            return self._spans(low * other_low, low * other_high, high * other_low, high * other_high)
        if operation == _DIVIDE:
            if other_low <= 0.0 <= other_high:
                return self._is(-math.inf, math.inf)
            return self._spans(low / other_low, low / other_high, high / other_low, high / other_high)
        if operation == _LEAST:
            return self._is(min(low, other_low), min(high, other_high))
        if operation == _GREATEST:
            return self._is(max(low, other_low), max(high, other_high))
        if operation == _IS_LESS:
            return self._is(float(high < other_low), float(low < other_high))
        return self._is(float(high <= other_low), float(low <= other_high))

    def _spans(self, a: float, b: float, c: float, d: float) -> Range:
        return self._is(min(min(a, b), min(c, d)), max(max(a, b), max(c, d)))
