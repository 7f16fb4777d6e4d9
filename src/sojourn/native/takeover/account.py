"""What the engines did for a run or a study, and why."""

from __future__ import annotations

import sys
import time
from collections import Counter

_TRAPS_SHOWN = 3
# The processor's time, so that a busy machine does not sway the choice of engine. Windows counts it too coarsely.
clock = time.perf_counter if sys.platform == "win32" else time.thread_time
# A rewound run only crosses out, which is the cheaper way.
SHARE_OF_CROSSING_OUT = 0.5


def crossing_guess(blocks: int) -> float:
    """Returns the seconds that a model of so many blocks takes to cross in and out, until that has been timed."""
    return 6e-4 + 6e-5 * blocks


def holding_guess(blocks: int) -> float:
    """Returns what a replication that stays in native memory takes besides its events, in seconds."""
    return 1e-4 + 3e-6 * blocks


class Account:
    """Counts each engine's seconds, and keeps the reasons."""

    def __init__(self) -> None:
        self.ordinary_seconds = 0.0
        self.native_seconds = 0.0
        self.crossing_seconds = 0.0
        self.ordinary_steps = 0
        self.native_steps = 0
        # How many replications have built a part of their model, which only the ordinary engine can do.
        self.builders = 0
        self.compiles = 0
        self.compile_seconds = 0.0
        # The latest reason for keeping to the ordinary engine.
        self.reason = ""
        self.traps: Counter[str] = Counter()

    def note_ordinary(self, seconds: float, steps: int) -> None:
        """Counts a slice of the ordinary engine."""
        self.ordinary_seconds += seconds
        self.ordinary_steps += steps

    def add(self, other: Account) -> None:
        """Takes in the account of a study's task."""
        for name, value in vars(other).items():
            setattr(self, name, (value or self.reason) if name == "reason" else getattr(self, name) + value)

    def explain(self, choice: str) -> str:
        """Returns a few lines for the user. The first names the engine."""
        asked = "it was asked for"
        if self.native_steps:
            source = f"compiled in {self.compile_seconds:.2f} s" if self.compiles else "compiled earlier"
            lines = [
                f"engine: native, because {asked if choice == 'native' else 'the work was long enough'}",
                f"  machine code ran {self.native_steps:,} steps in {self.native_seconds:.2f} s; it was {source}",
                f"  the ordinary engine ran for {self.ordinary_seconds:.2f} s, "
                f"and changing engines took {self.crossing_seconds:.2f} s",
            ]
            lines += [f"  machine code did not run it all, because {self.reason}"] * bool(self.reason)
        else:
            reason = asked if choice == "ordinary" else self.reason or "the work was too short for machine code to pay"
            lines = [f"engine: ordinary, because {reason}"]
        for trap, times in self.traps.most_common(_TRAPS_SHOWN):
            lines.append(f"  {times:,} {'slice was' if times == 1 else 'slices were'} handed back: {trap}")
        return "\n".join(lines)
