"""A RESTROOM: entities sleep in it until another wakes them."""

from __future__ import annotations

from typing import Any, final

from mypy_extensions import i64

from sojourn.components.riding.runtime import RIDE_FIGURES, Rides, passengers_of
from sojourn.kernel.block import Expression
from sojourn.kernel.entity import Entity
from sojourn.kernel.expressions.reads import CLOCK, OWN, SAVEVALUES, reads_only
from sojourn.kernel.ordering import in_rank_order, rank_of
from sojourn.kernel.passage import Passage
from sojourn.kernel.queueing import RANDOM, Request
from sojourn.kernel.sifting.finder import Finder
from sojourn.kernel.sifting.sieve import ALL
from sojourn.kernel.simulation import Simulation
from sojourn.kernel.state import Transient


@final
class Restroom(Passage):
    """Holds entities until another wakes them or picks them up."""

    def __init__(self, name: str, now: float) -> None:
        super().__init__(name, "restroom", now)
        # Made when first needed. It is saved as an object of its own.
        self.rides: Transient[Rides | None] = None
        self.finder: Transient[Finder] = Finder()

    def wake(self, sim: Simulation, waker: Entity, most: i64, where: Expression | None, only: Entity | None) -> i64:
        """Wakes up to `most` sleepers in their order, of those that match. Returns how many it woke."""
        woken: i64 = 0
        if where is None and only is None and self._wakes_one_by_one(most):
            while woken < most:
                request = self.queue.first(sim)
                if request is None:
                    break
                self.admit(sim, request)
                woken += 1
        else:
            for request in self.matching(sim, waker, most, where, only):
                # Waking one may have let another case of its SELECT win.
                if request.resource is self:
                    self.admit(sim, request)
                    woken += 1
        self.announce(sim)
        return woken

    def _wakes_one_by_one(self, most: i64) -> bool:
        """Whether it is quicker to find the first again and again than to rank all, and comes to the same."""
        queue = self.queue
        if queue.key is None or (queue.key_is_own and queue.key_inputs is None):
            return True
        if queue.length.value < 16.0 * float(most):
            return False
        return most == 1 or reads_only(queue.key, OWN | SAVEVALUES | CLOCK)

    def count_rides(self) -> Rides:
        """Returns the statistics of those picked up here, which are reported from the first call on."""
        if self.rides is None:
            self.rides = Rides(self, self.queue.length.since)
        return self.rides

    def pick_up(self, sim: Simulation, carrier: Entity, most: i64, where: Expression | None) -> i64:
        """Makes up to `most` sleepers, of those that match, the carrier's riders. Returns how many."""
        rides = self.count_rides()
        requests = self.matching(sim, carrier, most, where, None)
        boarded: i64 = 0
        sim.defer_serving()
        for request in requests:
            if request.resource is self:
                selection = request.entity.selection()
                if selection is not None:
                    selection.win(sim, request)
                self.end_wait(sim, request)
                self.hand_over(sim, request.entity, 1.0)
                passengers_of(sim, carrier).board(sim, request.entity, rides)
                boarded += 1
        sim.end_deferring()
        self.announce(sim)
        return boarded

    def matching(
        self, sim: Simulation, asker: Entity, most: i64, where: Expression | None, only: Entity | None
    ) -> list[Request]:
        """Returns the requests of up to `most` sleepers in their order: of all who match, or of `only` one."""
        line = self.finder.line(sim, self, where) if only is None else None
        sim.asker = asker
        listed_in_order = self.queue.order < RANDOM or (line is not None and line.by_key)
        enough = most if listed_in_order else ALL
        found: list[Request] = []
        if only is None:
            found = self.finder.find(sim, self, line, enough, where)
        else:
            own = only.request_at(self)
            if own is not None and enough > 0 and (where is None or where.test(sim, only)):
                found.append(own)
        if listed_in_order:
            return found
        key, stream = self.queue.key, self.queue.stream
        ranks: list[object] = []
        if key is not None:
            ranks = [rank_of(key, sim, one.entity) for one in found]
            if self.queue.key_is_own and most < len(found):
                self.finder.passed_over(len(found) - most)
        elif stream is not None:
            ranks = [stream.draw() for _ in found]
        return [found[at] for at in in_rank_order(ranks)[:most]]

    def reset(self, sim: Simulation) -> None:
        super().reset(sim)
        if self.rides is not None:
            self.rides.reset(sim.now)

    def figures(self, sim: Simulation) -> dict[str, Any]:
        figures = super().figures(sim)
        return figures if self.rides is None else figures | self.rides.figures(sim.now)

    def measure(self, sim: Simulation, what: str) -> float:
        if self.rides is None and what in RIDE_FIGURES:
            return 0.0
        return super().measure(sim, "queue" if what == "occupied" else what)
