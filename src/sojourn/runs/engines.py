"""The choice between the ordinary engine and machine code, and what the runs of a study share to be quick."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from typing import TYPE_CHECKING, Any, TypeVar

from sojourn.errors import ModelError
from sojourn.native.takeover.account import Account
from sojourn.results.collect import labels_of_blocks
from sojourn.results.flattening import flattened

if TYPE_CHECKING:
    from sojourn.native.state import NativeState
    from sojourn.runs.model import Model
    from sojourn.runs.rewinding import Rewinder
    from sojourn.runs.setup import Setup

CHOICES = ("auto", "ordinary", "native")
# Learning to rewind a simulation costs about as much as assembling it this many times.
_WORTH_REWINDING = 4

_Function = TypeVar("_Function", bound=Callable[..., None])


def progress_only(between_slices: _Function) -> _Function:
    """Marks a function that only reads a run's clock and progress, or interrupts it.

    Any other is shown the whole state between slices, which takes time when that is in native memory.
    """
    vars(between_slices)["is_progress_only"] = True
    return between_slices


class Alike:
    """Runs of one model that differ only in their replication, and the one simulation that serves for them all."""

    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        """Lets go of the simulation."""
        self._key: object = None
        self.runs = 0
        self._has_tried = False
        self.rewinder: Rewinder | None = None
        # The simulation's unstarted state in native memory, once it has crossed.
        self.image: NativeState | None = None
        # When to look again for machine code that starts its runs.
        self.thinks_at = 0.0
        # The part of a run's flattened figures that machine code leaves out.
        self.labels: list[object] = []

    def expect(self, runs: int, key: object = None) -> None:
        """Says that so many runs follow, one after another. They are like those before if their `key` is the same."""
        if key != self._key:
            self.forget()
        self._key = key
        self.runs += runs

    def assemble(self, model: Model, seed: int, replication: int, params: Mapping[str, object], least: int) -> Setup:
        """Returns an unstarted simulation of the model: a rewound one, once at `least` so many runs are expected."""
        if not self._has_tried and self.runs >= least and model.assembles_alike:
            from sojourn.runs.rewinding import CannotRewind, Rewinder

            self._has_tried = True
            with (
                suppress(CannotRewind, ModelError),
                closing(_assembled(model, seed, replication, params)) as first,
                closing(_assembled(model, seed, replication + 1, params)) as second,
            ):
                self.rewinder = Rewinder(first, second)
                self.labels = flattened({"blocks": labels_of_blocks(first.sim, False)})[0]
                if any(one.section == "systems" for one in first.sim.components.values()):
                    # Starting a system builds its solver, which would take far longer to compile than all the rest.
                    self.thinks_at = math.inf
        if self.rewinder is not None:
            return self.rewinder.rewound(seed, replication)
        return _assembled(model, seed, replication, params)


def _assembled(model: Model, seed: int, replication: int, params: Mapping[str, object]) -> Setup:
    setup = model.assemble(seed, replication, params)
    setup.staffing.require_used()
    return setup


class Engines:
    """The choice of engine for a run or a study, and what its runs share.

    Args:
        choice: auto, ordinary or native. If it is left out, `SOJOURN_ENGINE` decides, or else it is auto.
    """

    def __init__(self, choice: str | None = None) -> None:
        self.choice = choice or os.environ.get("SOJOURN_ENGINE") or "auto"
        if self.choice not in CHOICES:
            raise ModelError.saying(f"the engine is auto, ordinary or native, not {self.choice!r}")
        self.account = Account()
        # Of a study: the ordinary engine's time for the events that are still expected, for a run's, and for a step.
        self.seconds_left = 0.0
        self.seconds_a_run = 0.0
        self.seconds_a_step = 0.0
        # And for the tasks before this one.
        self.seconds_spent = 0.0
        # Whether it has gone native, after which even the last of its work is worth that.
        self.has_code = False
        # Whether many of its runs build parts, and so could not stay in native memory.
        self.builds = False
        self._runs = 0
        self._process = os.getpid()
        # Machine code, by its key in the cache, which reaches workers on other machines this way.
        self.code: dict[str, bytes] = {}
        self.alike = Alike()

    @classmethod
    def of(cls, engine: str | Engines | None) -> Engines:
        """Returns what an `engine=` argument stands for."""
        return engine if isinstance(engine, Engines) else cls(engine)

    def assemble(self, model: Model, seed: int, replication: int, params: Mapping[str, object]) -> Setup:
        """Returns an unstarted simulation of the model."""
        self._runs += 1
        # In machine code, rewinding also spares each run its crossings.
        least = 1 if self.choice == "native" else 2 if self.has_code else _WORTH_REWINDING
        return self.alike.assemble(model, seed, replication, params, least)

    @property
    def is_in_a_worker(self) -> bool:
        """Whether this is a study's task in another process."""
        return self._process != os.getpid()

    def for_a_task(self) -> Engines:
        """Returns what a study's task takes with it, to a worker or in this process."""
        task = Engines(self.choice)
        task.seconds_left, task.seconds_a_run, task.code = self.seconds_left, self.seconds_a_run, dict(self.code)
        task.seconds_a_step, task.seconds_spent = self.seconds_a_step, self.account.ordinary_seconds
        task.builds = self.account.builders > self._runs / 10
        task.has_code = self.account.native_steps > 0
        return task

    def news(self) -> object:
        """Returns what a task has to tell its study."""
        return self.account, self._runs, self.code if self.account.compiles else {}

    def hear(self, news: Any, runs_left: int) -> None:
        """Takes in a task's news, and how many runs wait to be handed out."""
        account, runs, code = news
        self.account.add(account)
        self.code |= code
        self._runs += runs
        if runs and not account.native_steps:
            self.seconds_a_run = account.ordinary_seconds / runs
            self.seconds_a_step = account.ordinary_seconds / max(account.ordinary_steps, 1)
        # A search asks for a few runs at a time, and is taken to go on for as long again.
        self.seconds_left = max(runs_left, self._runs) * self.seconds_a_run

    def explain(self) -> str:
        """Says which engine ran, and why."""
        return self.account.explain(self.choice)
