"""Moves one run, on the ordinary engine or in machine code.

Every run starts on the ordinary engine, and the compiler and LLVM are imported only once the work promises to last.
"""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from sojourn.native.takeover.account import SHARE_OF_CROSSING_OUT, clock, crossing_guess, holding_guess
from sojourn.runs.engines import Engines

if TYPE_CHECKING:
    from sojourn.kernel.simulation import Simulation
    from sojourn.native.takeover.driving import Outlook, Takeover
    from sojourn.runs.run import Run

# Machine code is not thought of for less work than this, or before a run has lasted this long.
_LEAST_WORK_SECONDS = 0.7
_FIRST_SECONDS = 0.01
# A run is not trusted to last for more than this many times what it has.
_TRUSTED = 20
# How long a study goes on without looking again for machine code to start its runs.
_THINKING_SECONDS = 0.02

_Answer = TypeVar("_Answer")


class Engine:
    """Moves one run. Its state may be `away`, in native memory, but only within `complete` or `replicate`."""

    def __init__(self, engines: Engines | None = None) -> None:
        if engines is not None:
            self.engines = engines
        self.away = False
        # Whether a run that has started in native memory stays there to its end, since only its figures are wanted.
        self.holds = False
        self._may_stay = False
        self._takeover: Takeover | None = None
        # The time and the steps of the ordinary engine's slices, until there is a takeover to count them.
        self._seconds = 0.0
        self._steps = 0
        # The seconds of work, the clock and the terminations left: of late, and a while before that.
        self._marks: list[tuple[float, float, float]] = []

    @cached_property
    def engines(self) -> Engines:
        """The choice of engine, which is the ordinary one unless another is given."""
        return Engines("ordinary")

    def __enter__(self) -> None:
        self._may_stay = True

    def __exit__(self, *_: object) -> None:
        self._may_stay = False
        if self._takeover is not None and not self._takeover.is_held:
            self.come_home()

    def start(self, run: Run) -> None:
        """Starts the simulation: in native memory, if it is one that a study rewinds and machine code pays."""
        is_rewound = self.engines.alike.rewinder is not None
        if is_rewound and self._may_stay and run.sim.recorder is None and not self.engines.builds:
            self._start_away(run)
        if not self.away:
            run.sim.start()

    def _start_away(self, run: Run) -> None:
        alike = self.engines.alike
        if time.monotonic() < alike.thinks_at or not self._is_worth_a_thought(run, self.holds):
            return
        takeover = self._begin_takeover(run)
        outlook = self._outlook(run, math.inf, takeover)
        if self.holds:
            # They all share one crossing.
            outlook = outlook._replace(stretch=outlook.stretch * alike.runs)
        alike.image = takeover.start(alike.image, outlook, self.holds)
        if takeover.state is not None:
            self._takeover, self.away = takeover, True
        elif self.engines.choice == "auto":
            alike.thinks_at = time.monotonic() + _THINKING_SECONDS

    def advance(self, run: Run, steps: int, until: float) -> bool:
        """Runs a slice, as `Simulation.advance` does. The state stays away only if there is nothing to look at."""
        if self._takeover is None and self._is_worth_a_thought(run, is_held=False):
            self._takeover = self._begin_takeover(run)
        if (takeover := self._takeover) is None:
            began = clock()
            reached = run.sim.advance(steps, until)
            took = clock() - began
            steps -= max(0, run.sim.budget) + run.sim.unused
            self.engines.account.note_ordinary(took, steps)
            self._seconds += took
            self._steps += steps
            return reached
        try:
            return takeover.advance(steps, until, self._may_stay, self._outlook(run, until, takeover))
        finally:
            self.away = takeover.state is not None or takeover.is_waiting
            if self.engines.account.compiles and takeover.supply.content:
                self.engines.code[takeover.supply.key] = takeover.supply.content

    def _is_worth_a_thought(self, run: Run, is_held: bool) -> bool:
        engines = self.engines
        if engines.choice == "auto":
            blocks = len(run.sim.blocks)
            overhead = holding_guess(blocks) if is_held else SHARE_OF_CROSSING_OUT * crossing_guess(blocks)
            is_short = engines.seconds_a_run < 2 * overhead
            if not self._may_stay or (self._seconds < _FIRST_SECONDS and is_short):
                return False
            work = self._seconds + self._seconds_left(run, math.inf, self._seconds) + engines.seconds_left
            if work < _LEAST_WORK_SECONDS and not engines.has_code:
                return False
        if engines.choice != "ordinary" and run.dialect == "python":
            engines.account.reason = "the model has Python processes"
        return engines.choice != "ordinary" and run.dialect != "python"

    def _begin_takeover(self, run: Run) -> Takeover:
        from sojourn.native.takeover.driving import Takeover

        engines = self.engines
        takeover = Takeover(run.sim, engines.account, engines.choice == "native", not engines.is_in_a_worker)
        takeover.note_ordinary(self._seconds, self._steps)
        supply = takeover.supply
        with supply.lock:
            supply.step_seconds = supply.step_seconds or engines.seconds_a_step
            supply.ordinary_seconds = max(supply.ordinary_seconds, engines.seconds_spent)
            supply.offer(engines.code.get(supply.key))
        return takeover

    def _outlook(self, run: Run, until: float, takeover: Takeover) -> Outlook:
        from sojourn.native.takeover.driving import Outlook

        seconds = self._seconds + takeover.work_seconds
        stretch = self._seconds_left(run, until, seconds) if self._may_stay else 0.0
        return Outlook(stretch, self._seconds_left(run, math.inf, seconds) + self.engines.seconds_left)

    def _seconds_left(self, run: Run, until: float, seconds: float) -> float:
        """Guesses how long the ordinary engine would take to the end or to `until`, from its pace of late."""
        sim, marks = run.sim, self._marks
        if not marks or seconds > 1.3 * marks[-1][0]:
            marks[:] = [*marks[-2:], (seconds, sim.now, sim.terminations_left)]
        before, then, count = marks[0]
        until = min(until, math.inf if run.until is None else run.until)
        if seconds <= before:
            return self.engines.seconds_a_run * (until / run.until if run.until else 1.0)
        ratios = [(until - sim.now) / (sim.now - then)] if sim.now > then else []
        ratios += [sim.terminations_left / (count - sim.terminations_left)] if count > sim.terminations_left else []
        left = min(ratios, default=math.inf) * (seconds - before)
        if left == math.inf:
            return max(seconds, self.engines.seconds_a_run - seconds)
        # A STOP, or arrivals that run out, can end it far sooner than its limit.
        return min(left, max(seconds, self.engines.seconds_a_run) * _TRUSTED)

    def ask(self, question: Callable[[Simulation], _Answer], sim: Simulation) -> _Answer:
        """Calls one of the questions of a replication, wherever the state is now."""
        answer: Any = self.ask_away(question)
        return answer if self.away else question(sim)

    def ask_away(self, question: Callable[[Simulation], _Answer]) -> _Answer | None:
        """Has machine code answer. If it cannot, the answer is None, and the state is at home."""
        if self._takeover is None or not self.away:
            return None
        answer: _Answer | None = self._takeover.ask(question)
        self.away = self._takeover.state is not None
        return answer

    def set_clock(self, sim: Simulation, time: float) -> None:
        """Moves the clock on, wherever the state is now."""
        self.reach()[1](sim.events, "now", time)

    def let_go(self) -> None:
        """Gives up a state that was held in native memory, without bringing it back."""
        if self._takeover is not None:
            self._takeover.let_go()
        self.holds = self.away = False

    def reach(self) -> tuple[Callable[..., Any], Callable[..., None]]:
        """Returns what reads and what sets a field of the simulation's objects, wherever the state is now."""
        state = None if self._takeover is None else self._takeover.state
        return (getattr, setattr) if state is None else (state.read, state.write)

    def before(self, between_slices: Callable[..., None]) -> None:
        """Makes ready what a function that is called between slices may look at."""
        if self.away and not getattr(between_slices, "is_progress_only", False):
            self.come_home()

    def come_home(self) -> None:
        """Brings the state back into the simulation's objects, if it is away."""
        if self._takeover is not None:
            self._takeover.come_home()
            self.away = False

    def explain(self) -> str:
        """Says which engine ran, and why."""
        return self.engines.explain()
