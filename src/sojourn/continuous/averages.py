"""The time average and the extremes of a variable that moves continuously."""

from __future__ import annotations

import math
from typing import final

from mypy_extensions import i64

from sojourn.continuous import quartic
from sojourn.continuous.stretch import Stretch


@final
class Averages:
    def __init__(self, now: float) -> None:
        self.since = now
        self.counted = now
        self.area: float = 0.0
        self.least: float = math.inf
        self.most: float = -math.inf

    def copy(self) -> Averages:
        copy = Averages(self.since)
        copy.counted, copy.area, copy.least, copy.most = self.counted, self.area, self.least, self.most
        return copy

    def see(self, value: float) -> None:
        self.least = min(self.least, value)
        self.most = max(self.most, value)

    def count(self, stretch: Stretch, variable: i64, now: float) -> None:
        """Takes in the part of the stretch up to now."""
        if now <= self.counted:
            return
        shape, at = stretch.shape, 5 * variable
        share, last = stretch.share(self.counted), stretch.share(now)
        self.counted = now
        self.area += stretch.length * quartic.area(shape, at, last)
        if share != 0.0:
            self.area -= stretch.length * quartic.area(shape, at, share)
        bend = math.fabs(shape[at + 2]) + math.fabs(shape[at + 3]) + math.fabs(shape[at + 4])
        self.see(quartic.value(shape, at, share))
        self.see(quartic.value(shape, at, last))
        if math.fabs(shape[at + 1]) < 4.0 * bend and (
            quartic.lower_bound(shape, at, 1.0) < self.least or -quartic.lower_bound(shape, at, -1.0) > self.most
        ):
            while (share := quartic.next_turn(shape, at, share)) < min(last, 1.0):
                self.see(quartic.value(shape, at, share))

    def figures(self, value: float) -> dict[str, float]:
        self.see(value)
        mean = self.area / (self.counted - self.since) if self.counted > self.since else value
        return {"value": value, "mean": mean, "min": self.least, "max": self.most}
