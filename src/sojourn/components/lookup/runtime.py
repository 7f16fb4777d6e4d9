"""A FUNCTION: a look-up table, and the expression that calls one."""

from __future__ import annotations

from typing import cast, final

from librt.vecs import vec

from sojourn.errors import Fault
from sojourn.kernel.block import Expression
from sojourn.kernel.component import Component
from sojourn.kernel.entity import Entity
from sojourn.kernel.expressions.basic import Declared
from sojourn.kernel.expressions.references import Reference
from sojourn.kernel.simulation import Simulation
from sojourn.kernel.sketch import count_below
from sojourn.kernel.values import finite, number_text


@final
class Lookup(Component):
    """A function given by its points, which is either linear or level between them."""

    def __init__(self, name: str, points: list[tuple[float, float]], linear: bool) -> None:
        super().__init__(name, "function", "")
        self.xs = vec[float]([x for x, _ in points])
        self.ys = vec[float]([y for _, y in points])
        self.linear = linear
        for at in range(1, len(points)):
            if self.xs[at] <= self.xs[at - 1]:
                order = f"{number_text(self.xs[at])} follows {number_text(self.xs[at - 1])}"
                raise Fault(f"the x values of function {name} must rise, but {order}")

    def at(self, x: float) -> float:
        """Returns the value at x. Beyond the first or last point, it is that point's."""
        after = count_below(self.xs, x, True)
        if after == 0:
            return self.ys[0]
        y = self.ys[after - 1]
        if after == len(self.xs) or not self.linear:
            return y
        return finite(y + (self.ys[after] - y) * (x - self.xs[after - 1]) / (self.xs[after] - self.xs[after - 1]))


@final
class CallLookup(Declared):
    """The value of a look-up table at an argument."""

    def __init__(self, function: Reference, argument: Expression) -> None:
        super().__init__(0, [function.name, argument])
        self.function = function
        self.argument = argument

    def number(self, sim: Simulation, entity: Entity) -> float:
        return cast(Lookup, self.function.get(sim, entity)).at(self.argument.number(sim, entity))
