"""How long a set-up takes, from one value to another."""

from __future__ import annotations

import math
from typing import Final, final

from sojourn.distributions import DISTRIBUTIONS
from sojourn.errors import Fault
from sojourn.kernel.block import Expression
from sojourn.kernel.class_names import BLANK
from sojourn.kernel.entity import Entity
from sojourn.kernel.expressions.basic import Constant, Numeric
from sojourn.kernel.order_kinds import is_common
from sojourn.kernel.outside import pure
from sojourn.kernel.simulation import Simulation
from sojourn.kernel.state import Transient
from sojourn.kernel.values import Array, as_number, as_numbers, fold, number_text, wrong_type

# In a table it stands for any value.
ANY: Final = "*"
# So many numbers are remembered with their spellings.
_SPELT: Final = 10_000


def label_of(value: object) -> str:
    """Returns what a number, a text or an array of those is called. It is never empty."""
    if isinstance(value, str):
        return value if value != "" else BLANK
    if isinstance(value, float):
        return number_text(value)
    if not isinstance(value, Array):
        raise wrong_type("a number or a text to be set up for", value)
    return " / ".join([label_of(part) for part in value.elements()]) if value.length > 0 else BLANK


@final
class Duration:
    """A time that may be random, and its mean, which draws nothing."""

    def __init__(self, time: Expression, mean: Expression) -> None:
        self.time: Final = time
        self.mean: Final = mean

    def is_common(self) -> bool:
        """Returns whether its mean is the same for every entity."""
        mean = self.mean
        return all(is_common(one) for one in mean.operands) if isinstance(mean, MeanOf) else is_common(mean)


def fixed(time: float) -> Duration:
    """Returns a duration that is always the same."""
    constant = Constant(time)
    return Duration(constant, constant)


@final
class Times:
    """The durations of the listed changes, by the value before and then the value after, and of all others."""

    def __init__(self, listed: dict[str, dict[str, Duration]], default: Duration) -> None:
        self.listed: Final = listed
        self.default: Final = default
        # The table's own spelling of each of its values, by that and by its folded form.
        self.spellings: Final[dict[str, str]] = {}
        for before, row in listed.items():
            self.spellings[before] = before
            for after in row:
                self.spellings[after] = after
        for label in list(self.spellings):
            self.spellings.setdefault(fold(label), label)
        self._numbers: Transient[dict[float, str]] = {}

    def label(self, value: object) -> str:
        """Returns what a value is called, as the table spells it if it has it in another case."""
        if isinstance(value, float):
            known = self._numbers.get(value)
            if known is None:
                known = label_of(value)
                if len(self._numbers) < _SPELT:
                    self._numbers[value] = known
            return known
        label = label_of(value)
        if len(self.spellings) == 0:
            return label
        spelt = self.spellings.get(label)
        return self.spellings.get(fold(label), label) if spelt is None else spelt

    def are_common(self) -> bool:
        """Returns whether each mean is the same for every entity."""
        return self.default.is_common() and all(one.is_common() for row in self.listed.values() for one in row.values())

    def between(self, before: str, after: str) -> Duration:
        """Returns the duration of a change from one value to another."""
        found = self._in_row(before, after)
        if found is None:
            found = self._in_row(ANY, after)
        return self.default if found is None else found

    def _in_row(self, before: str, after: str) -> Duration | None:
        row = self.listed.get(before)
        if row is None:
            return None
        found = row.get(after)
        return row.get(ANY) if found is None else found


@pure
def _mean(name: str, parameters: list[float]) -> float:
    """The mean of a distribution, or NaN if it is not known."""
    moments = DISTRIBUTIONS[name].moments
    try:
        return math.nan if moments is None else float(moments(*parameters).mean)
    except (ArithmeticError, ValueError):
        return math.nan


@final
class MeanOf(Numeric):
    """The mean of a distribution whose parameters are these expressions."""

    def __init__(self, name: str, operands: list[Expression]) -> None:
        super().__init__()
        self.name: Final = name
        self.operands: Final = operands
        # The parameters that it was last worked out for.
        self._parameters: Transient[list[object]] = []
        self._mean: Transient[float] = math.nan

    def number(self, sim: Simulation, entity: Entity) -> float:
        is_known = self._mean == self._mean
        for at, operand in enumerate(self.operands):
            if not is_known or not isinstance(operand, Constant):
                value = operand.value(sim, entity)
                if at == len(self._parameters):
                    self._parameters.append(value)
                last = self._parameters[at]
                is_known = is_known and isinstance(value, float) and isinstance(last, float) and value == last
                self._parameters[at] = value
        if not is_known:
            self._mean = self._worked_out()
        return self._mean

    def _worked_out(self) -> float:
        parameters = self._parameters
        if self.name in ("CHOICE", "EMPIRICAL"):
            values = as_numbers(parameters[0])
            weights = as_numbers(parameters[1]) if len(parameters) > 1 else [1.0] * len(values)
            total, weight = 0.0, 0.0
            for at in range(min(len(values), len(weights))):
                total += values[at] * weights[at]
                weight += weights[at]
            mean = total / weight if weight > 0.0 else math.nan
        else:
            mean = _mean(self.name, [as_number(one) for one in parameters])
        if not math.isfinite(mean):
            raise Fault(f"the set-up time to be expected is not known: this {self.name} has no mean")
        return mean
