"""Runs a seed again with a watcher: for the ways that entities went, or for the path of one."""

from __future__ import annotations

from collections import Counter, defaultdict, deque
from contextlib import closing, suppress
from typing import NamedTuple

from sojourn.audit.execution.trials import Conditions, Incident
from sojourn.engine.block import Block
from sojourn.engine.component import Component
from sojourn.engine.entity import Entity
from sojourn.engine.simulation import Simulation
from sojourn.engine.watching import Watcher
from sojourn.errors import RunError, Span

STEPS_FOLLOWED = 300_000
_PATH_SHOWN = 40


class Flows(Watcher):
    """By the blocks' identities: how many came, how long they stayed, and where they went next."""

    def __init__(self) -> None:
        self.entries: Counter[str] = Counter()
        self.left: Counter[str] = Counter()
        self.time: dict[str, float] = defaultdict(float)
        self.moves: Counter[tuple[str, str]] = Counter()
        self.until = 0.0
        self._at: dict[int, tuple[str, float]] = {}

    def _move(self, entity: Entity, now: float, to: str | None) -> None:
        if last := self._at.pop(entity.id, None):
            self.left[last[0]] += 1
            self.time[last[0]] += now - last[1]
            if to is not None:
                self.moves[last[0], to] += 1
        if to is not None:
            self.entries[to] += 1
            self._at[entity.id] = (to, now)

    def entering(self, sim: Simulation, entity: Entity, block: Block) -> None:
        if block.part_of is None:
            self._move(entity, sim.now, block.identity)

    def happened(self, sim: Simulation, what: str, entity: Entity, subject: Component | None, amount: float) -> None:
        if what in ("start", "end"):
            self._move(entity, sim.now, entity.block.identity if what == "start" else None)

    def mean_time(self, identity: str) -> float | None:
        return self.time[identity] / self.left[identity] if self.left[identity] else None


def follow_flows(conditions: Conditions, seed: int) -> Flows:
    flows = Flows()
    # A failure has been reported from the run that this repeats.
    with closing(conditions.begin(seed, [flows])) as run, suppress(RunError):
        for _ in range(STEPS_FOLLOWED // 10_000):
            if run.advance(10_000):
                break
    flows.until = run.sim.now
    return flows


class Step(NamedTuple):
    time: float
    span: Span | None


class _Path(Watcher):
    def __init__(self, incident: Incident) -> None:
        self.incident = incident
        self.steps: deque[Step] = deque(maxlen=_PATH_SHOWN)
        self.is_over = False

    def entering(self, sim: Simulation, entity: Entity, block: Block) -> None:
        if entity.id == self.incident.entity and block.part_of is None and not self.is_over:
            self.steps.append(Step(sim.now, block.present_span()))
            self.is_over = sim.now == self.incident.time and str(block.span) == str(self.incident.diagnostic.span)

    def happened(self, sim: Simulation, what: str, entity: Entity, subject: Component | None, amount: float) -> None:
        if what == "start" and entity.block.is_origin:
            self.entering(sim, entity, entity.block)


def path_to(conditions: Conditions, incident: Incident) -> list[Step]:
    """The last blocks that the incident's entity entered."""
    if incident.entity is None:
        return []
    path = _Path(incident)
    with closing(conditions.begin(incident.seed, [path])) as run, suppress(RunError):
        run.complete(conditions.between_slices, incident.time)
    return list(path.steps)
