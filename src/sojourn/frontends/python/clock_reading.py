"""Finds the times with which a Python test compares the clock, so that it is tried again at those very times."""

from __future__ import annotations

import operator
from collections.abc import Callable
from numbers import Real
from typing import Any, NoReturn

from sojourn.errors import Fault
from sojourn.frontends.python.driver.verbs import Timing
from sojourn.kernel.following import Followed


def unforeseeable() -> Fault:
    """Returns the refusal of a test that could turn true between two events, at a time that cannot be told."""
    hint = (
        "compare env.now with a time, as in `env.now - came >= 5`; or make a Condition with watching=[], and check() it"
    )
    return Fault("this test uses the clock in a way that does not show when it turns true", hint)


def _refuse_to_follow(now: float) -> NoReturn:
    hint = (
        "give a formula and no function, as in `follow=clock - since`, with `clock` from sojourn.processes.quantities "
        "and an Input for `since`"
    )
    raise Fault("the clock changes between events, so a function that a table follows cannot read it", hint)


def without_clock(env: Timing, function: Callable[[], float]) -> float:
    """Calls a function whose value is taken to last until the next event, and refuses one that reads the clock."""
    outer, env.reading = env.reading, _refuse_to_follow
    try:
        return function()
    finally:
        env.reading = outer


class ClockWatch:
    """Evaluates tests with `env.now` as a Reading."""

    def __init__(self, env: Timing) -> None:
        self.env = env
        self.times: list[float] = []
        self._reading = lambda now: Reading(self, now, 1.0, 0.0)

    def passes(self, test: Callable[[], object], followed: Followed) -> bool:
        """Tries a test. If it is false, `followed` hears what it compared the clock with."""
        env = self.env
        outer, env.reading = env.reading, self._reading
        try:
            passed = bool(test())
        finally:
            env.reading = outer
        if self.times:
            if not passed:
                followed.reads_clock = True
                followed.compared_with += self.times
            self.times = []
        return passed

    def time_compared(self, comparison: Callable[[], object]) -> float | None:
        """Returns the time at which one comparison with the clock turns; None if it never does."""
        env = self.env
        outer, env.reading = env.reading, self._reading
        try:
            comparison()
            return float(self.times[0]) if self.times else None
        finally:
            env.reading = outer
            self.times = []


def _comparing(compare: Callable[[float, Any], Any]) -> Callable[[Reading, Any], Any]:
    def method(self: Reading, other: Any) -> Any:
        if self.is_watched and isinstance(other, Real):
            slope, offset = _line(other)
            if self.slope != slope:
                self.watch.times.append((offset - self.offset) / (self.slope - slope))
        return compare(float(self), _plain(other))

    return method


def _refusing(function: Callable[..., Any]) -> Callable[..., Any]:
    def method(self: Reading, *others: Any) -> Any:
        if self.is_watched:
            raise unforeseeable()
        return function(float(self), *others)

    return method


def _line(number: Any) -> tuple[float, float]:
    return (number.slope, number.offset) if isinstance(number, Reading) and number.is_watched else (0.0, float(number))


def _plain(number: Any) -> Any:
    return float(number) if isinstance(number, Reading) else number


class Reading(float):
    """A number that is `slope` times the clock, plus `offset`. One that outlives its test is a plain number."""

    __slots__ = ("_read_at", "offset", "slope", "watch")
    watch: ClockWatch
    slope: float
    offset: float
    _read_at: float
    # NumPy's numbers then leave their arithmetic with it to the methods below.
    __array_priority__ = 1.0

    def __new__(cls, watch: ClockWatch, value: float, slope: float, offset: float) -> Reading:
        made = super().__new__(cls, value)
        made.watch, made.slope, made.offset, made._read_at = watch, slope, offset, watch.env.sim.now
        return made

    def __reduce__(self) -> tuple[Any, ...]:
        return float, (float(self),)

    @property
    def is_watched(self) -> bool:
        """Whether it stands for the clock in a test that is being tried."""
        env = self.watch.env
        return env.reading is not None and self._read_at == env.sim.now

    def _sum(self, sign: float, other: Any, other_sign: float) -> Any:
        value = sign * float(self) + other_sign * _plain(other)
        if not (self.is_watched and isinstance(other, Real)):
            return value
        slope, offset = _line(other)
        return Reading(
            self.watch, value, sign * self.slope + other_sign * slope, sign * self.offset + other_sign * offset
        )

    def _scaled(self, scale: Callable[[float, Any], Any], other: Any) -> Any:
        by = _plain(other)
        if not (self.is_watched and isinstance(other, Real)):
            return scale(float(self), by)
        if _line(other)[0] != 0.0:
            raise unforeseeable()
        return Reading(self.watch, scale(float(self), by), scale(self.slope, by), scale(self.offset, by))

    def __add__(self, other: Any) -> Any:
        return self._sum(1.0, other, 1.0)

    def __sub__(self, other: Any) -> Any:
        return self._sum(1.0, other, -1.0)

    def __rsub__(self, other: Any) -> Any:
        return self._sum(-1.0, other, 1.0)

    def __mul__(self, other: Any) -> Any:
        return self._scaled(operator.mul, other)

    def __truediv__(self, other: Any) -> Any:
        return self._scaled(operator.truediv, other)

    def __neg__(self) -> Any:
        return self._scaled(operator.mul, -1.0)

    def __abs__(self) -> Any:
        return -self if self < 0.0 else self

    __radd__, __rmul__, __hash__ = __add__, __mul__, float.__hash__


for _name in ("lt", "le", "gt", "ge", "eq", "ne"):
    setattr(Reading, f"__{_name}__", _comparing(getattr(operator, _name)))
for _name in [
    "mod",
    "rmod",
    "floordiv",
    "rfloordiv",
    "divmod",
    "rdivmod",
    "pow",
    "rpow",
    "rtruediv",
    "int",
    "trunc",
    "floor",
    "ceil",
    "round",
]:
    setattr(Reading, f"__{_name}__", _refusing(getattr(float, f"__{_name}__")))
