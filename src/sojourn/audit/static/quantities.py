"""The mean, variance and range of an expression, where its text settles them."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

from sojourn.audit.static.outline import Outline, bare
from sojourn.engine.values import fold
from sojourn.language import kinds
from sojourn.language.binding import Statement
from sojourn.language.syntax import Call, Comparison, Dollar, Node, Number, Operation, Word, static_name

# A normal variate is further than this many deviations below its mean once in a billion draws.
_NORMAL_REACH = 6


class Quantity(NamedTuple):
    """`law` is exponential, uniform or empty."""

    mean: float
    variance: float
    low: float
    high: float
    law: str = ""

    @property
    def is_fixed(self) -> bool:
        return self.low == self.high

    def times(self, factor: float) -> Quantity:
        if factor == 0:
            return fixed(0.0)
        low, high = sorted((self.low * factor, self.high * factor))
        return Quantity(self.mean * factor, self.variance * factor**2, low, high, self.law if factor > 0 else "")

    def plus(self, other: Quantity) -> Quantity:
        if other.is_fixed and other.mean == 0:
            return self
        if self.is_fixed and self.mean == 0:
            return other
        return Quantity(
            self.mean + other.mean, self.variance + other.variance, self.low + other.low, self.high + other.high
        )


def fixed(value: float) -> Quantity:
    return Quantity(value, 0.0, value, value)


def _uniform(low: float, high: float) -> Quantity:
    return Quantity((low + high) / 2, (high - low) ** 2 / 12, low, high, "uniform")


def _pert(low: float, mode: float, high: float) -> Quantity:
    mean = (low + 4 * mode + high) / 6
    return Quantity(mean, (mean - low) * (high - mean) / 7, low, high)


def _weibull(shape: float, scale: float) -> Quantity:
    mean = scale * math.gamma(1 + 1 / shape)
    return Quantity(mean, scale**2 * math.gamma(1 + 2 / shape) - mean**2, 0, math.inf)


_LAWS: dict[str, Callable[..., Quantity]] = {
    "RANDOM": lambda: _uniform(0, 1),
    "UNIFORM": _uniform,
    "EXPONENTIAL": lambda mean: Quantity(mean, mean**2, 0, math.inf, "exponential"),
    "NORMAL": lambda mean, sd: Quantity(mean, sd**2, mean - _NORMAL_REACH * sd, mean + _NORMAL_REACH * sd),
    "LOGNORMAL": lambda mean, sd: Quantity(mean, sd**2, 0, math.inf),
    "TRIANGULAR": lambda a, m, b: Quantity((a + m + b) / 3, (a * a + m * m + b * b - a * m - a * b - m * b) / 18, a, b),
    "PERT": _pert,
    "ERLANG": lambda mean, k: Quantity(mean, mean**2 / k, 0, math.inf),
    "GAMMA": lambda shape, scale: Quantity(shape * scale, shape * scale**2, 0, math.inf),
    "WEIBULL": _weibull,
    "POISSON": lambda mean: Quantity(mean, mean, 0, math.inf),
    "RANDINT": lambda low, high: Quantity((low + high) / 2, ((high - low + 1) ** 2 - 1) / 12, low, high),
}


class Quantities:
    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        symbols = outline.symbols
        # The INITIALs that nothing changes.
        self.constants = set(symbols.initials) - set(symbols.moving)
        for statement in outline.program.statements:
            for field, node in statement.written() if statement.spec.verb != "INITIAL" else ():
                if field.name == "SAVEVALUE" or (
                    isinstance(field.kind, kinds.Target) and field.kind.describe == "savevalue"
                ):
                    name, _ = symbols.split_variable(node, statement.context)
                    if name is None:
                        self.constants.clear()
                    else:
                        self.constants.discard(symbols.variable_key(name, statement.context.chain))

    def of(self, statement: Statement, node: Node | None, settable: bool = True) -> Quantity | None:
        """What is left out is 0. Without `settable`, an INITIAL is unknown, since --set may replace it."""
        if node is None:
            return fixed(0.0)
        node = bare(node)
        if isinstance(node, Number):
            return fixed(node.value)
        if isinstance(node, Dollar):
            return self._initial(statement, node) if settable else None
        if not isinstance(node, Word | Call | Operation):
            return None
        operands = [self.of(statement, one, settable) for one in getattr(node, "arguments", ())]
        known = [one for one in operands if one is not None]
        if len(known) < len(operands):
            return None
        try:
            if isinstance(node, Operation):
                return _operated(node.operator, *known)
            law = _LAWS.get(node.name.upper())
            is_own = fold(node.name) in self.outline.program.functions or self.outline.name(statement, node).kind
            if law is None or is_own or not all(one.is_fixed for one in known):
                return None
            return law(*(one.mean for one in known))
        except (ArithmeticError, ValueError):
            return None

    def _initial(self, statement: Statement, node: Dollar) -> Quantity | None:
        name = static_name(node.arguments[0]) if node.form == "X" else None
        key = self.outline.symbols.variable_key(name, statement.context.chain) if name else ""
        number = self.outline.sim.variables[key].number if key in self.constants else math.nan
        return None if math.isnan(number) else fixed(number)

    def duration(self, statement: Statement, field: str) -> Quantity | None:
        """Of an operand together with the statement's spread."""
        base, spread = (self.of(statement, statement.nodes.get(name)) for name in (field, "spread"))
        if base is None or spread is None or not spread.is_fixed or "UNTIL" in statement.nodes:
            return None
        return base.plus(_uniform(0, spread.mean))

    def chance(self, statement: Statement) -> float | None:
        """That a condition such as RANDOM < 0.3 holds."""
        node = bare(statement.nodes["condition"])
        if not isinstance(node, Comparison) or len(node.operators) > 1 or node.operators[0][0] not in "<>":
            return None
        lesser, greater = (self.of(statement, one) for one in node.arguments[:: 1 if "<" in node.operators[0] else -1])
        if lesser is None or greater is None:
            return None
        drawn, limit = (greater, lesser) if lesser.is_fixed else (lesser, greater)
        if drawn.law != "uniform" or drawn.is_fixed or not limit.is_fixed:
            return None
        below = min(1.0, max(0.0, (limit.mean - drawn.low) / (drawn.high - drawn.low)))
        return below if drawn is lesser else 1 - below


def _operated(operator: str, left: Quantity, right: Quantity | None = None) -> Quantity | None:
    if right is None:
        return {"-": left.times(-1), "+": left}.get(operator)
    if operator in ("+", "-"):
        return left.plus(right if operator == "+" else right.times(-1))
    if operator == "*" and (left.is_fixed or right.is_fixed):
        return right.times(left.mean) if left.is_fixed else left.times(right.mean)
    return left.times(1 / right.mean) if operator == "/" and right.is_fixed else None
