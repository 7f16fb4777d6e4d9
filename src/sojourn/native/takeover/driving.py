"""Moves one run between the engines, a slice at a time.

Machine code is tried when that promises to pay, and given up when it has not. What is risked on it, in compiling,
crossing and slices that trap, is kept to a small share of the run.
"""

from __future__ import annotations

import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from sojourn.kernel import limits
from sojourn.kernel.lending.arbiter import LendingArbiter
from sojourn.kernel.simulation import Simulation
from sojourn.kernel.values import Array, Record
from sojourn.native.takeover.account import SHARE_OF_CROSSING_OUT, Account, clock, crossing_guess
from sojourn.native.takeover.supply import supply_for

if TYPE_CHECKING:
    from sojourn.native.state import NativeState

# The share of the work that may be lost on machine code that turns out to be of no use.
_RISK = 0.08
# Estimates, in seconds: of importing LLVM; of compiling; and of crossing in and out.
_LOADING = 0.07
_COMPILING, _COMPILING_A_BLOCK, _BLOCKS_COMPILED = 1.3, 0.04, 80
_COMPILING_A_PART, _PARTS_COMPILED = 0.08, 30
_CROSSING_AN_ENTITY, _CROSSING_A_PART, _CROSSING_AN_ITEM = 2e-5, 1.5e-4, 2e-6
_SLICE_SECONDS = 0.015
_FIRST_SLICE, _LARGEST_SLICE = 100_000, 1_600_000
# A run comes back now and then to be searched for deadlocks: after this long, or this many times what crossing takes.
_VISIT_SECONDS, _VISIT_CROSSINGS = 0.5, 100
_WAITING_SECONDS = 0.02
# A run comes back once machine code has been this much slower, as it can be with much printing.
_LOSS_SECONDS = 0.05
_SEARCH_STEPS = 2000


class Outlook(NamedTuple):
    """The seconds that the ordinary engine would still take: before it must stop, and for all the work."""

    stretch: float
    work: float


def _items_in(value: object, depth: int = 3) -> int:
    """Guesses how many values a savevalue holds, taking an array's items to be like its first."""
    if isinstance(value, Array) and value.length and depth:
        return value.length * _items_in(value.items[value.start], depth - 1)
    return 1 + len(value.fields) if isinstance(value, Record) else 1


class Takeover:
    """Chooses the engine for each slice of a run. A `forced` one takes machine code whatever it costs."""

    def __init__(self, sim: Simulation, account: Account, forced: bool, may_be_modest: bool) -> None:
        self.sim = sim
        self.account = account
        self.forced = forced
        self.may_be_modest = may_be_modest
        self.supply = supply_for(sim)
        self.state: NativeState | None = None
        # Whether the last slice did nothing but wait for the compiler.
        self.is_waiting = False
        self.is_held = False
        self._is_one_of_many = False
        # What the run's slices have taken, or would have on the ordinary engine.
        self.work_seconds = 0.0
        self._steps = 0
        # The steps that the ordinary engine is to take before machine code is tried again, and the instant to pass.
        self._owed = 0
        self._stuck_at = -1.0
        self._setbacks = 0
        self._away_since = math.inf
        self._seconds_in = 0.0
        self._items = sum(_items_in(variable.boxed) for variable in sim.variables.values())
        self._gain_on_entry = self.supply.gain
        self._image: NativeState | None = None
        self._printer, self._on_growth = sim.printer, sim.population.on_growth

    def start(self, image: NativeState | None, outlook: Outlook, holds: bool) -> NativeState | None:
        """Starts a rewound run in native memory if that pays, and returns the image of its start for the next one.

        The run has been started if there is then a `state`. If it `holds`, that stays when the run stops.
        """
        self._is_one_of_many = holds
        if not (self.forced or self._is_worth_crossing(outlook, SHARE_OF_CROSSING_OUT)):
            return image
        if image is None:
            if not self._keeps_other_code(outlook):
                self._try_to_enter(False, outlook)
            if (image := self.state) is None:
                return None
        else:
            self._remove_callbacks()
        from sojourn.native.state import Mismatch, Trap

        began = clock()
        try:
            image.reset()
            image.write(self.sim.streams, "key", self.sim.streams.key)
            image.start()
        except (Mismatch, Trap) as problem:
            self.account.traps[str(problem)] += 1
            self.state = None
            self._restore_callbacks()
        else:
            self.state = self._image = image
            self.is_held = holds and self.supply.can_answer
            self.sim.started, self._steps = True, _FIRST_SLICE
            self._away_since = min(self._away_since, began)
        self._spend(began)
        return image

    def advance(self, steps: int, until: float, may_stay: bool, outlook: Outlook) -> bool:
        """Runs a slice. If the state `may_stay` in native memory, that may be longer than `steps`."""
        self.is_waiting = False
        if self.state is None and steps > 0 and self._owed <= 0 and self.sim.now != self._stuck_at:
            self._try_to_enter(may_stay, outlook)
            self._steps = max(steps, self._steps * may_stay)
        if self.is_waiting:
            return False
        reached = None if self.state is None else self._native_slice(self.state, until)
        if reached is None:
            return self._ordinary_slice(steps, until)
        if (reached and not self.is_held) or not may_stay:
            self.come_home()
        return reached

    def ask(self, question: Callable[..., Any]) -> Any:
        """Returns machine code's answer to a question; or None, with the state at home, if it has none."""
        from sojourn.native.state import Trap

        assert self.state is not None
        began = clock()
        try:
            answer = self.state.ask(question.__name__)
        except Trap as trap:
            self.account.traps[str(trap)] += 1
            self.supply.unanswered += 1
            self.come_home()
            return None
        self.supply.answered += 1
        # The ordinary engine would take about as long, so it is no loss.
        self.account.native_seconds += clock() - began
        return answer

    def let_go(self) -> None:
        """Forgets the state in native memory, if it is there."""
        if self.state is not None:
            self.state, self.is_held = None, False
            self._restore_callbacks()

    def come_home(self) -> None:
        """Brings the state back into the simulation's objects, if it is away."""
        if self.state is not None:
            began = clock()
            state, self.state, self.is_held = self.state, None, False
            state.sync() if state is self._image else state.leave()
            self._restore_callbacks()
            took = self._spend(began)
            self.supply.note_crossing(took / SHARE_OF_CROSSING_OUT if state is self._image else self._seconds_in + took)

    def _ordinary_slice(self, steps: int, until: float) -> bool:
        began = clock()
        reached = self.sim.advance(steps, until)
        took = clock() - began
        taken = steps - max(0, self.sim.budget) - self.sim.unused
        self.account.note_ordinary(took, taken)
        self.work_seconds += took
        self.note_ordinary(took, taken)
        self._owed -= steps
        return reached

    def note_ordinary(self, seconds: float, steps: int) -> None:
        """Learns from a slice of the ordinary engine."""
        supply = self.supply
        supply.ordinary_seconds += seconds
        if steps >= _SEARCH_STEPS:
            supply.step_seconds += (seconds / steps - supply.step_seconds) * (0.3 if supply.step_seconds else 1.0)

    # Going in

    def _try_to_enter(self, may_stay: bool, outlook: Outlook) -> None:
        if self.sim.watcher is not None and self.sim.watcher.is_onlooker():
            self.account.reason = "the run is traced, drawn or otherwise watched"
        elif self.forced:
            while not self._enter_or_order(math.inf) and not self.supply.problem:
                time.sleep(_WAITING_SECONDS)
                if may_stay:
                    self.is_waiting = True
                    return
        elif self._is_worth_crossing(outlook, 1.0 if self.sim.started else SHARE_OF_CROSSING_OUT):
            self._enter_or_order(self._allowance(outlook))

    def _allowance(self, outlook: Outlook) -> float | None:
        """Returns the seconds that may be risked on compiling: 0 for an idle core alone, or None if it is no use."""
        sim, supply = self.sim, self.supply
        compiling = _COMPILING + _COMPILING_A_BLOCK * min(len(sim.blocks), _BLOCKS_COMPILED)
        if self._is_one_of_many and not sim.started:
            # Its figures are compiled too. It is all but sure to gain, since it never changes engines.
            compiling += _COMPILING_A_PART * min(len(sim.components), _PARTS_COMPILED)
            allowance = outlook.work / 3
        else:
            allowance = min(_RISK * (outlook.work + supply.ordinary_seconds), outlook.work / 4)
        compiling *= 1 + supply.compiles
        if compiling < allowance:
            return allowance
        return 0.0 if self.may_be_modest and supply.has_spare_core and outlook.work > compiling / 4 else None

    def _keeps_other_code(self, outlook: Outlook) -> bool:
        """Whether the code is for a run under way. That is given up if the study can afford some to start its runs."""
        supply = self.supply
        with supply.lock:
            artefact = supply.artefact if supply.is_ready(self.account) else None
            if artefact is None or artefact.plan.can_start:
                return False
            supply.is_stale = self._allowance(outlook) is not None and not supply.problem
            return not supply.is_stale

    def _is_worth_crossing(self, outlook: Outlook, share: float) -> bool:
        sim, supply = self.sim, self.supply
        by_size = _CROSSING_AN_ENTITY * len(sim.population.made()) + _CROSSING_A_PART * len(sim.components)
        by_size += _CROSSING_AN_ITEM * self._items
        crossing = max(supply.crossing_seconds or crossing_guess(len(sim.blocks)), by_size)
        crossing *= share
        loading = 0.0 if "sojourn.native.machine" in sys.modules else _LOADING
        if outlook.stretch < 2 * crossing:
            # It may have been timed at a bad moment, so it is tried again in the end.
            supply.crossing_seconds *= 0.99
            if outlook.work > 2 * crossing:
                self.account.reason = "its stretches between stops are too short to pay for changing engines"
            return False
        if supply.gain + _RISK * (supply.ordinary_seconds + outlook.work * (supply.gain >= 0)) < crossing + loading:
            if supply.gain < 0:
                self.account.reason = "machine code was not faster, with its traps and changes of engine"
            return False
        return supply.step_seconds > 0

    def _enter_or_order(self, allowance: float | None) -> bool:
        """Crosses in if there is code that fits. Otherwise orders some, if there is an allowance, as for a `Job`."""
        supply = self.supply
        with supply.lock:
            if supply.is_ready(self.account) and self._enter():
                return True
            if allowance is not None:
                with self._as_machine_code_sees_it():
                    supply.order(self.sim, self.account, allowance)
            self.account.reason = supply.problem or ("its machine code was not ready in time" if supply.job else "")
        return False

    def _enter(self) -> bool:
        from sojourn.native import machine
        from sojourn.native.state import Mismatch, NativeState

        artefact = self.supply.artefact
        assert artefact is not None
        # Loading is paid for once, so it says nothing of what another crossing would gain.
        machine.load(artefact.code)
        began = clock()
        self._remove_callbacks()
        try:
            self.state = NativeState(artefact, self.sim)
        except Mismatch:
            self.supply.is_stale = True
            return False
        finally:
            self._seconds_in = self._spend(began)
            if self.state is None:
                self._restore_callbacks()
        self.account.reason, self._gain_on_entry = "", self.supply.gain
        self._away_since = min(self._away_since, began)
        return True

    def _remove_callbacks(self) -> None:
        """What these do is done between slices instead."""
        sim = self.sim
        self._printer, self._on_growth = sim.printer, sim.population.on_growth
        sim.printer = sim.population.on_growth = None
        if isinstance(sim.arbiter, LendingArbiter):
            sim.arbiter._search_all = False

    def _restore_callbacks(self) -> None:
        self.sim.printer, self.sim.population.on_growth = self._printer, self._on_growth

    @contextmanager
    def _as_machine_code_sees_it(self) -> Iterator[None]:
        arbiter = self.sim.arbiter
        is_search_due = isinstance(arbiter, LendingArbiter) and arbiter._search_all
        self._remove_callbacks()
        try:
            yield
        finally:
            self._restore_callbacks()
            if is_search_due and isinstance(arbiter, LendingArbiter):
                arbiter.search_all(self.sim)

    def _spend(self, began: float) -> float:
        took = clock() - began
        self.account.crossing_seconds += took
        self.supply.gain -= took
        return took

    # Being away

    def _native_slice(self, state: NativeState, until: float) -> bool | None:
        """Returns None, with the state at home, if the ordinary engine must run the slice."""
        from sojourn.native.state import Trap

        sim, steps, began = self.sim, self._steps, clock()
        try:
            reached = state.call(steps, until)
        except Trap as trap:
            self.account.traps[str(trap)] += 1
            self._hand_back(began)
            return None
        now, lines = state.read(sim.events, "now"), state.read(sim, "lines_logged") - sim.lines_logged
        if self._printer is not None and lines > limits.LOG_LINES:
            state.undo()
            self.account.traps["it prints more lines than the log keeps"] += 1
            self._hand_back(began)
            return None
        if now == sim.now and not reached and steps >= _FIRST_SLICE:
            # Only the ordinary engine watches for an instant that never ends.
            state.undo()
            self._stuck_at = now
            self._hand_back(began)
            return None
        took = self._count(began, steps - max(0, state.read(sim, "budget")) - state.read(sim, "unused"))
        self._steps = min(2 * steps, _LARGEST_SLICE) if took < _SLICE_SECONDS else max(steps // 2, 100)
        if self._printer is not None and lines:
            began = clock()
            state.sync()
            self._spend(began)
            for moment, text in islice(sim.log, len(sim.log) - lines, None):
                self._printer(moment, text)
        sim.events.now, sim.terminations_left = now, state.read(sim, "terminations_left")
        if reached and self.is_held:
            sim.stop = state.read(sim, "stop")
        is_losing = not self.forced and self._gain_on_entry - self.supply.gain > _LOSS_SECONDS
        if is_losing or self._is_visit_due(state):
            self.come_home()
            self._owed, self._away_since = _SEARCH_STEPS, math.inf
        return reached

    def _is_visit_due(self, state: NativeState) -> bool:
        away = clock() - self._away_since
        if away < _VISIT_SECONDS:
            return False
        crossing = max(2 * self._seconds_in, _CROSSING_AN_ENTITY * state.length(self.sim.population, "_all"))
        return away > _VISIT_CROSSINGS * crossing

    def _count(self, began: float, steps: int) -> float:
        took = clock() - began
        self.account.native_seconds += took
        self.account.native_steps += steps
        self.work_seconds += steps * self.supply.step_seconds
        self.supply.gain += steps * self.supply.step_seconds - took
        return took

    def _hand_back(self, began: float) -> None:
        self._count(began, 0)
        self.come_home()
        self.account.reason = "it reached something that machine code cannot do"
        self._owed = self._steps << min(self._setbacks // 2, 10)
        self._setbacks += 1
        self._steps = 0
