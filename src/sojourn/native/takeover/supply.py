"""The machine code that this process has for a model, from the cache, a study or the compiler."""

from __future__ import annotations

import pickle
import threading
import time
from typing import TYPE_CHECKING

from sojourn.native import cache
from sojourn.native.takeover import compiling
from sojourn.native.takeover.account import Account
from sojourn.native.takeover.compiling import Compiled, Job

if TYPE_CHECKING:
    from sojourn.kernel.simulation import Simulation
    from sojourn.native.artefact import Artefact

_MODELS_KEPT = 8
_MOST_COMPILES = 6
_LOOK_SECONDS = 0.25
_PREPARING_SECONDS = 0.03


class Supply:
    """Shared by the runs of one model in this process, with what they have learnt of its costs.

    Threads hold `lock` to use it.
    """

    def __init__(self, key: str) -> None:
        self.key = key
        self.lock = threading.Lock()
        self.content: bytes | None = None
        self._artefact: Artefact | None = None
        # Whether a run has been found that the code does not fit.
        self.is_stale = False
        self.job: Job | None = None
        self.has_spare_core = compiling.CAN_FORK
        # Why there will be no more code.
        self.problem = ""
        self.compiles = 0
        self._looks_at = 0.0
        # In seconds: a step of the ordinary engine; going in and out; and what machine code has saved, less its costs.
        self.step_seconds = 0.0
        self.crossing_seconds = 0.0
        self.gain = 0.0
        self._has_crossed = False
        # How many questions machine code has answered, and at how many it has trapped.
        self.answered = self.unanswered = 0
        # The ordinary engine's time, of which a share may be risked.
        self.ordinary_seconds = 0.0

    @property
    def artefact(self) -> Artefact | None:
        """The latest code. It is unpickled when first needed."""
        if self._artefact is None and self.content is not None:
            self._artefact = pickle.loads(self.content)
        return self._artefact

    @property
    def can_answer(self) -> bool:
        """Whether it mostly answers what it is asked. A trap costs as much as the run before it."""
        return self.unanswered <= 3 + self.answered // 10

    def is_ready(self, account: Account) -> bool:
        """Takes in any code that has arrived, and returns whether there is some that is not known to be stale."""
        if self.job is not None and not self.job.is_ours:
            self.job = None
        if self.job is not None and (made := self.job.outcome()) is not None:
            self.job = None
            self._take(made, account)
        is_on_its_way = self.job is not None and self.job.allowance > 0
        if (self.content is None or self.is_stale) and not is_on_its_way and time.monotonic() > self._looks_at:
            self._looks_at = time.monotonic() + _LOOK_SECONDS
            self.offer(cache.load(self.key))
        return self.content is not None and not self.is_stale

    def offer(self, content: bytes | None) -> None:
        """Takes code from elsewhere, if it is wanted and new."""
        if content is not None and content != self.content and (self.content is None or self.is_stale):
            self.content, self._artefact, self.is_stale = content, None, False
            self.stop()

    def order(self, sim: Simulation, account: Account, allowance: float) -> None:
        """Starts to compile for the run as it stands, unless that is under way."""
        if self.problem or (self.job is not None and not self.job.is_worth_restarting(allowance)):
            return
        self.stop()
        if self.compiles >= _MOST_COMPILES:
            self.problem = f"the model changed in ways that its machine code did not expect, {self.compiles} times"
        elif not compiling.CAN_FORK:
            self._take(compiling.compile_here(sim, self.key, self.artefact), account)
        else:
            try:
                self.job = Job(sim, self.key, self.artefact, self.content, allowance)
            except OSError as error:
                self.problem = f"no process could be started to compile it: {error}"

    def note_crossing(self, seconds: float) -> None:
        """Learns what going in and out takes, though not from the first time, which has much to prepare."""
        if self._has_crossed:
            self.crossing_seconds += (seconds - self.crossing_seconds) * (0.3 if self.crossing_seconds else 1.0)
        else:
            self.gain += min(seconds, _PREPARING_SECONDS)
        self._has_crossed = True

    def stop(self) -> None:
        """Abandons any compiling."""
        if self.job is not None:
            self.job.cancel()
            self.job = None

    def _take(self, made: Compiled, account: Account) -> None:
        self.problem = made.problem
        if made.content is None:
            self.has_spare_core = False
            return
        self.content, self._artefact, self.is_stale = made.content, None, False
        self.compiles += 1
        account.compiles += made.seconds > 0
        account.compile_seconds += made.seconds


_supplies: dict[str, Supply] = {}
_finding = threading.Lock()


def supply_for(sim: Simulation) -> Supply:
    """Returns the supply for a run's model. Code is checked against each run, so the key need only be a good guess."""
    spans = [block.span for block in sim.blocks] + [one.span for one in sim.components.values()]
    texts = [source.text for source in dict.fromkeys(span.source for span in spans if span)]
    if (recorder := sim.recorder) is not None:
        texts.append(f"records {recorder.listener is not None}")
    key = cache.key_of(texts)
    with _finding:
        _supplies[key] = supply = _supplies.pop(key, None) or Supply(key)
        if len(_supplies) > _MODELS_KEPT:
            oldest = _supplies.pop(next(iter(_supplies)))
            with oldest.lock:
                oldest.stop()
    return supply
