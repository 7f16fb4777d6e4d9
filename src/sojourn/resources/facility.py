"""A facility: servers that are taken in whole units."""

from __future__ import annotations

from sojourn.engine.values import whole
from sojourn.resources.capacity import Capacity


class Facility(Capacity):
    def __init__(self, name: str, now: float, capacity: float = 1.0) -> None:
        super().__init__(name, "facility", now, capacity)
        whole(capacity, "a facility's capacity")

    def check_amount(self, amount: float) -> None:
        whole(amount, "the number of units")
