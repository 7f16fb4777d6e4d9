"""The bases of what a resource may do to its holder's time: come before it, as a set-up does, or stretch it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sojourn.kernel.events import Event
from sojourn.kernel.state import Saved

if TYPE_CHECKING:
    from sojourn.kernel.entity import Entity
    from sojourn.kernel.simulation import Simulation


class Preparation(Event):
    """Work on a unit that its holder stands still for. It stops while the holder is suspended. The event is its end."""

    def __init__(self) -> None:
        super().__init__()
        # The holder's next preparation, which goes on at the same time.
        self.next: Saved[Preparation | None] = None

    def go_on(self, sim: Simulation) -> None:
        """Starts it, or does the rest."""
        raise NotImplementedError

    def stop(self, sim: Simulation) -> None:
        """Keeps what is left of it, if it is running."""
        raise NotImplementedError

    def abandon(self, sim: Simulation) -> None:
        """Stops it, and lets its holder go on without it."""
        raise NotImplementedError


class Processor(Event):
    """Does the work of many entities at once, at a pace that changes. The event is the end of the next to finish.

    An entity whose work it has is in a delay, but not in the event queue. Its `delay_left` is out of date meanwhile.
    """

    def start(self, sim: Simulation, entity: Entity) -> None:
        """Takes on what is left of an entity's delay."""
        raise NotImplementedError

    def stop(self, sim: Simulation, entity: Entity) -> bool:
        """Hands back what is left of an entity's delay. Returns whether it had that."""
        raise NotImplementedError

    def can_work(self) -> bool:
        """Whether it has something to work with."""
        raise NotImplementedError

    def is_stalled(self, entity: Entity) -> bool:
        """Whether it has work of an entity, and nothing to do that with."""
        raise NotImplementedError

    def repairs(self) -> list[Entity]:
        """Returns the repairs of what it works with."""
        raise NotImplementedError

    def will_finish(self, sim: Simulation, entity: Entity, live_repairs: dict[Entity, None]) -> bool:
        """Whether it has work of an entity, and a coming shift or one of these repairs will let that go on."""
        raise NotImplementedError
