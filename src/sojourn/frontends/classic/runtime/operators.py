"""The operators that differ from the engine's own, and calls of library procedures."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Final, final

from mypy_extensions import i64

from sojourn.errors import Fault
from sojourn.frontends.classic.runtime.attributes import NumberOrText
from sojourn.frontends.classic.runtime.numbers import truncated
from sojourn.kernel.block import Expression, number_of
from sojourn.kernel.entity import Entity
from sojourn.kernel.expressions.arithmetic import Binary
from sojourn.kernel.expressions.basic import Logical, Numeric
from sojourn.kernel.expressions.logic import RELATIONS, numbers_relate
from sojourn.kernel.simulation import Simulation


@final
class Text(NumberOrText):
    """A string constant or, with None, UNSPECIFIED."""

    def __init__(self, text: str | None) -> None:
        super().__init__()
        self.text: Final = text

    def value(self, sim: Simulation, entity: Entity) -> object:
        return self.text


@final
class Relation(Logical):
    """Compares two values as numbers, even when it is given texts."""

    def __init__(self, operator: str, left: Expression, right: Expression) -> None:
        super().__init__()
        self.relation: i64 = RELATIONS[operator]
        self.left: Final = left
        self.right: Final = right

    def test(self, sim: Simulation, entity: Entity) -> bool:
        left = number_of(self.left, sim, entity)
        return numbers_relate(self.relation, left, number_of(self.right, sim, entity))


@final
class Connective(Logical):
    """AND or OR. Both sides are always evaluated, so a blocked transaction hears of a change in either."""

    def __init__(self, left: Expression, right: Expression, either: bool) -> None:
        super().__init__()
        self.left: Final = left
        self.right: Final = right
        self.either: Final = either

    def test(self, sim: Simulation, entity: Entity) -> bool:
        left = self.left.test(sim, entity)
        right = self.right.test(sim, entity)
        return (left or right) if self.either else (left and right)


@final
class Remainder(Binary):
    """Evaluates `@`: the remainder of the two sides truncated, which has the sign of the left."""

    def number(self, sim: Simulation, entity: Entity) -> float:
        left = truncated(number_of(self.left, sim, entity))
        right = truncated(number_of(self.right, sim, entity))
        if right == 0.0:
            raise Fault("division by zero")
        return math.fmod(left, right) + 0.0


@final
class Truncate(Numeric):
    """Drops a number's fraction."""

    def __init__(self, operand: Expression) -> None:
        super().__init__()
        self.operand: Final = operand

    def number(self, sim: Simulation, entity: Entity) -> float:
        return truncated(self.operand.number(sim, entity))


class LibraryCall(NumberOrText):
    """Calls a procedure of the library."""

    def __init__(self, function: Callable[..., object], arguments: list[Expression]) -> None:
        super().__init__()
        self.function = function
        self.arguments: Final = arguments

    def value(self, sim: Simulation, entity: Entity) -> object:
        result = self.call([argument.value(sim, entity) for argument in self.arguments])
        sim.charge(10 + (len(result) >> 6 if isinstance(result, str) else 0))
        return result

    def call(self, values: list[object]) -> object:
        """Calls the function."""
        return self.function(*values)


@final
class CallByName(LibraryCall):
    """Calls a procedure through a pure function, as machine code can. That takes its name and a list of the values."""

    def __init__(self, function: Callable[..., object], name: str, arguments: list[Expression]) -> None:
        super().__init__(function, arguments)
        self.procedure: Final = name

    def call(self, values: list[object]) -> object:
        return self.function(self.procedure, values)
