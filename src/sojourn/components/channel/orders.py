"""What a channel holds: items, and the orders of those who send and receive them."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64

from sojourn.kernel.conversion import from_python, to_python
from sojourn.kernel.entity import Entity
from sojourn.kernel.following import Followed
from sojourn.kernel.queueing import Request
from sojourn.kernel.state import Saved, SavedSince2, Transient

# What a receiver can ask for besides a number of items: one by itself, or every match.
ONE: Final = -1
ANY: Final = -2
# The slot of a Python process's order, whose items are left in `Order.got`.
TO_PYTHON: Final = -1


@final
class Item:
    """A value in a channel. What Python sends is kept as it is, and converted only if a text model looks at it."""

    def __init__(self) -> None:
        self.value: Saved[object] = None
        # A run with Python processes cannot be saved.
        self.is_python: Transient[bool] = False
        self.since: Saved[float] = 0.0
        self.serial: Saved[i64] = 0
        # What the channel's order gave for it, if that is an expression.
        self.rank: SavedSince2[object] = None
        self.previous: Transient[Item | None] = None
        self.next: Transient[Item | None] = None

    def seen_by(self, python: bool) -> object:
        """Returns the value in the form that a Python process, or else a text model, uses."""
        if python == self.is_python:
            return self.value
        return to_python(self.value) if python else from_python(self.value)


@final
class Order(Request):
    """An entity's request at a channel: what it sends, or what it wants to receive."""

    def __init__(self, entity: Entity) -> None:
        super().__init__(entity)
        self.value: Saved[object] = None
        self.slot: Saved[i64] = TO_PYTHON
        self.count: Saved[i64] = ONE
        self.where: Transient[Followed | None] = None
        # What the channel's matcher knows that by, once it has asked: itself or, of a Python function, its form.
        self.form: Transient[Followed | None] = None
        # The serial of the newest item with which it was found that it cannot be served.
        self.seen: Saved[i64] = 0
        self.found: Transient[list[Item] | None] = None
        self.got: Transient[object] = None
        # At least how many more items must match before it can be served.
        self.lacks: Transient[i64] = 0

    def least(self) -> i64:
        """Returns how many items it needs."""
        return self.count if self.count >= 0 else 1

    def collect(self) -> object:
        """Returns what a Python process has received, and forgets it."""
        got = self.got
        self.got = None
        return got


def order_of(entity: Entity) -> Order:
    """Returns the entity's order, which is made at its first use of a channel and then used again."""
    request = entity.request
    if isinstance(request, Order):
        return request
    order = Order(entity)
    entity.request = order
    return order
