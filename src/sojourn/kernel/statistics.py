"""Running statistics: of a level over time, and of observations."""

from __future__ import annotations

import math
from bisect import bisect_left
from typing import final

from sojourn.kernel.state import Saved, SavedSince2


def ratio(numerator: float, denominator: float) -> float | None:
    """Divides, or returns None if there is nothing to divide by."""
    return numerator / denominator if denominator > 0.0 else None


def utilization(used: float, available: float) -> float | None:
    """The share of a capacity that was used. Rounding cannot take it above 1."""
    return min(1.0, used / available) if available > 0.0 else None


@final
class Level:
    """A quantity that steps from value to value, such as the length of a queue."""

    def __init__(self, now: float, value: float = 0.0) -> None:
        self.value: Saved[float] = value
        self.peak: Saved[float] = value
        self.since: Saved[float] = now
        self.changed: Saved[float] = now
        self.area: Saved[float] = 0.0
        # For each 1 that the peak has risen by, the last mark before that. Later rises came after every mark.
        self.rises: SavedSince2[list[int] | None] = None

    def set(self, now: float, value: float) -> None:
        """Steps to a new value."""
        self.area += self.value * (now - self.changed)
        self.changed = now
        self.value = value
        if value > self.peak:
            self.peak = value

    def mark(self, mark: int) -> None:
        """Hears that a 1 is about to be added which may be discounted. Its `mark` is above all before it."""
        rises = [] if self.rises is None else self.rises
        while float(len(rises)) < self.peak:
            rises.append(mark - 1)
        self.rises = rises

    def discount(self, now: float, since: float, mark: int) -> None:
        """Takes out of the mean and the peak what a 1 has added, which is about to be taken away."""
        self.set(now, self.value)
        # All that has happened since it came was 1 lower without it, so the first rise since then was none.
        rises = [] if self.rises is None else self.rises
        before = bisect_left(rises, mark)
        if float(before) < self.peak:
            self.peak -= 1.0
        if before < len(rises):
            rises.pop(before)
        self.area -= now - max(since, self.since)
        # All that is left may be a rounding error.
        if abs(self.area) < 1e-12 * now:
            self.area = 0.0

    def integral(self, now: float) -> float:
        """Returns the area under the quantity since the last reset."""
        return self.area + self.value * (now - self.changed)

    def mean(self, now: float) -> float:
        """Returns the mean over time since the last reset. Over no time at all, that is the present value."""
        return self.integral(now) / (now - self.since) if now > self.since else self.value

    def reset(self, now: float) -> None:
        """Forgets the past, and keeps the value."""
        self.peak = self.value
        self.rises = None
        self.since = now
        self.changed = now
        self.area = 0.0


@final
class Tally:
    """Weighted observations. Sums are taken about the first one, so that a large mean does not drown the spread."""

    def __init__(self) -> None:
        self.weight: Saved[float] = 0.0
        self.origin: Saved[float] = 0.0
        self.total: Saved[float] = 0.0
        self.squares: Saved[float] = 0.0
        self.least: Saved[float] = math.inf
        self.most: Saved[float] = -math.inf

    def add(self, value: float, weight: float) -> None:
        """Counts an observation with its weight."""
        if self.weight == 0.0:
            self.origin = value
        offset = value - self.origin
        self.weight += weight
        self.total += offset * weight
        self.squares += offset * offset * weight
        if value < self.least:
            self.least = value
        if value > self.most:
            self.most = value

    def absorb(self, more: Tally) -> None:
        """Adds all that another tally has observed."""
        if more.weight == 0.0:
            return
        if self.weight == 0.0:
            self.origin = more.origin
        shift = more.origin - self.origin
        self.squares += more.squares + shift * (2.0 * more.total + shift * more.weight)
        self.total += more.total + shift * more.weight
        self.weight += more.weight
        self.least, self.most = min(self.least, more.least), max(self.most, more.most)

    def copy(self) -> Tally:
        """Returns a tally of the same observations."""
        copy = Tally()
        copy.weight, copy.origin, copy.total, copy.squares = self.weight, self.origin, self.total, self.squares
        copy.least, copy.most = self.least, self.most
        return copy

    def mean(self) -> float:
        """Returns the weighted mean, which is exact if all the observations are equal."""
        return (self.origin * self.weight + self.total) / self.weight if self.least < self.most else self.origin

    def deviation(self, degrees_lost: float) -> float | None:
        """Returns the standard deviation, or None for too few observations. A sample loses one degree of freedom."""
        if self.weight <= degrees_lost:
            return None
        spread = self.squares - self.total * self.total / self.weight
        return math.sqrt(max(0.0, spread) / (self.weight - degrees_lost))


@final
class TimeInStates:
    """How long something has been in each of its named states."""

    def __init__(self, now: float, state: str) -> None:
        self.state: Saved[str] = state
        self.changed: Saved[float] = now
        self.totals: Saved[dict[str, float]] = {}

    def enter(self, now: float, state: str) -> None:
        """Leaves the present state for another."""
        self.totals[self.state] = self.time_in(now, self.state)
        self.state = state
        self.changed = now

    def time_in(self, now: float, state: str) -> float:
        """Returns the time spent in a state since the last reset."""
        total = self.totals.get(state, 0.0)
        return total + (now - self.changed) if state == self.state else total

    def reset(self, now: float) -> None:
        """Forgets the times, and keeps the state."""
        self.totals = {}
        self.changed = now
