"""Makes a woken run one of many futures: new random numbers, also for the delays that are under way.

Nobody knows yet when a service that has begun will end. So its time is drawn again, given how long it has lasted.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial

from librt.vecs import vec

from sojourn.blocks.arrivals import Firing, Generate, Intervals, Rates
from sojourn.blocks.flow import Advance
from sojourn.engine.block import Block
from sojourn.engine.decimals import add
from sojourn.engine.entity import Entity
from sojourn.engine.events import DELAY, Event
from sojourn.engine.simulation import Simulation
from sojourn.engine.values import fold
from sojourn.errors import Fault, Span
from sojourn.expressions.distributions import Exponential
from sojourn.resources.failure import Failure, Repair, Wear
from sojourn.snapshots.kinds.flow import firings, step_at

# A time so far in its tail that this many draws are all shorter keeps the value that it has.
_DRAWS = 2000
_READ = re.compile(r"(\w*)\$(\w*)")


def branch(sim: Simulation, seed: int, replication: int) -> None:
    """What has been drawn and used stands. All that is drawn from now on is new."""
    streams = sim.streams
    streams.seed, streams.replication, streams.key = seed, replication, f"{seed} {replication} from {sim.now!r}"
    for stream in streams.by_identity.values():
        stream.batch, stream.position = vec[float](), 0


class Redrawing:
    """`initials` are the savevalues of the model as it starts, by their folded names."""

    def __init__(self, sim: Simulation, initials: Mapping[str, object]) -> None:
        self.sim = sim
        self.changed = {
            key.rpartition(".")[2]
            for key, variable in sim.variables.items()
            if key not in initials or variable.get(sim) != initials[key]
        }
        self._is_open: dict[object, bool] = {}

    def redraw(self) -> None:
        sim = self.sim
        for entity in sim.population.alive():
            self._delay(entity)
        pending = firings(sim)
        for block in sim.blocks:
            if isinstance(block, Generate) and float(block.made) < block.limit:
                self._arrival(block, pending.get(block))
        for failure in sim.components.values():
            for wear in failure.wears if isinstance(failure, Failure) else ():
                self._life(wear)

    def _delay(self, entity: Entity) -> None:
        sim, block, extras = self.sim, entity.block, entity.extras
        if entity.pending:
            left = self._left(entity) if entity.rank == DELAY else 0.0
        else:
            left = 0.0 if extras is None else extras.delay_left
        draw = _drawing(sim, block, entity)
        if draw is None or not 0.0 < left <= entity.delay_length:
            return
        spent = add(entity.delay_length, -left)
        source = block.wear.failure.repair if isinstance(block, Repair) else block
        if (length := self._longer_than(spent, draw, source, block.span)) is None:
            return
        entity.delay_length, left = length, add(length, -spent)
        if entity.pending:
            sim.events.at(sim.events.time_after(left), entity)
            sim.tell_holdings(entity, sim.events.time_of(entity))
        elif extras is not None:
            extras.delay_left = left

    def _arrival(self, generator: Generate, firing: Firing | None) -> None:
        """Only in a Poisson stream, where the time since the last arrival does not matter."""
        sim, pace = self.sim, generator.pace
        if firing is not None and self._left(firing) == 0.0:
            return
        if isinstance(pace, Rates):
            pace.step, pace.step_end = step_at(sim.now, pace.steps, pace.repeat)
            time = pace.next_time(sim)
        elif firing and isinstance(pace, Intervals) and type(pace.interval) is Exponential:
            draw = partial(pace.interval.number, sim, sim.nobody)
            has_begun = generator.made > 0 or pace.first is None
            if not has_begun or (wait := self._longer_than(0.0, draw, generator, generator.span)) is None:
                return
            time = sim.events.time_after(wait)
        else:
            return
        if firing is not None:
            sim.events.cancel(firing)
        Firing(generator).schedule(sim, time)

    def _life(self, wear: Wear) -> None:
        sim, failure = self.sim, wear.failure
        by_time = failure.clock == "TIME" and wear.pending and self._left(wear) > 0.0
        if wear.broken or not (by_time or (failure.clock == "BUSY" and type(failure.after) is Exponential)):
            return
        spent = add(wear.life, -self._left(wear)) if by_time else 0.0
        life = self._longer_than(spent, partial(failure.after.number, sim, sim.nobody), failure, failure.span)
        if life is not None:
            wear.life, wear.works_from = life, sim.now
            if by_time:
                wear.schedule(sim, sim.events.time_after(add(life, -spent)))
            else:
                wear.used(sim, False)

    def _left(self, event: Event) -> float:
        return add(self.sim.events.time_of(event), -self.sim.now)

    def _longer_than(self, spent: float, draw: Callable[[], float], source: object, span: Span | None) -> float | None:
        """None if the time is to stay as it is."""
        with suppress(Fault):
            if source not in self._is_open:
                self._is_open[source] = span is not None and self._reads_nothing_changed(span) and self._is_random(draw)
            for _ in range(_DRAWS if self._is_open[source] else 0):
                if (length := draw()) > spent:
                    return length
        return None

    def _reads_nothing_changed(self, span: Span) -> bool:
        """Otherwise its distribution now may not be the one that the time was drawn from."""
        return all(
            name and (form.upper() == "P" or (form.upper() == "X" and fold(name) not in self.changed))
            for form, name in _READ.findall(span.text)
        )

    def _is_random(self, draw: Callable[[], float]) -> bool:
        streams = self.sim.streams.by_identity.values()
        before = [(stream.batches, stream.position) for stream in streams]
        draw()
        return before != [(stream.batches, stream.position) for stream in streams]


def _drawing(sim: Simulation, block: Block, entity: Entity) -> Callable[[], float] | None:
    if isinstance(block, Repair):
        return partial(block.wear.failure.repair.number, sim, sim.nobody)
    if isinstance(block, Advance):
        duration, spread = block.duration, block.spread
        return lambda: duration.number(sim, entity) + (spread.draw(sim, entity) if spread else 0.0)
    return None
