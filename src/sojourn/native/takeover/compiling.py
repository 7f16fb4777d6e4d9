"""Compiles for a run: in a forked process while the run goes on, or else in this one."""

from __future__ import annotations

import atexit
import gc
import math
import os
import pickle
import signal
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from sojourn.native import cache

if TYPE_CHECKING:
    from sojourn.kernel.simulation import Simulation
    from sojourn.native.artefact import Artefact

# Elsewhere there is no fork, or the system's libraries are not safe after one.
CAN_FORK = sys.platform == "linux"
# A fork copies the locks of other threads too, so a child may hang.
_LONGEST_SECONDS = 600
_LOWEST_PRIORITY = 19
# The share of compiling that goes on evaluating the source.
_EVALUATING = 0.38


class Compiled(NamedTuple):
    """A pickled artefact, or why there is none. It took no `seconds` if another process made it."""

    content: bytes | None
    seconds: float = 0.0
    problem: str = ""


def compile_here(
    sim: Simulation, key: str, earlier: Artefact | None, evaluated: Callable[[], object] = tuple
) -> Compiled:
    """Compiles, and puts the code in the cache. A fault of the compiler must not cost the user a run."""
    began = time.process_time()
    try:
        from sojourn.native.compiler import assemble, translate

        content = pickle.dumps(assemble(translate(sim, earlier, not sim.started, evaluated)))
    except Exception as error:
        return Compiled(None, time.process_time() - began, f"it cannot be compiled: {type(error).__name__}: {error}")
    cache.store(key, content)
    return Compiled(content, time.process_time() - began)


class Job:
    """A child process that compiles for the run as it stood.

    It competes with the run for `allowance` seconds of CPU time. After that it uses only a core that would be idle.
    """

    def __init__(
        self, sim: Simulation, key: str, earlier: Artefact | None, stale: bytes | None, allowance: float
    ) -> None:
        self.allowance = allowance
        self._began = time.monotonic()
        self._yields_at = self._began + allowance
        self._parent = os.getpid()
        self._answer = tempfile.TemporaryFile()  # noqa: SIM115
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)
            self._child = os.fork()
        if self._child == 0:
            try:
                self._detach()
                self._answer.write(pickle.dumps(self._compile(sim, key, earlier, stale)))
                self._answer.flush()
            finally:
                os._exit(0)
        atexit.register(self.cancel)

    def _detach(self) -> None:
        """Lets go of the parent's files, connections and signal handlers, and never finalises its objects."""
        gc.disable()
        signal.set_wakeup_fd(-1)
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        for number in (signal.SIGTERM, signal.SIGALRM):
            signal.signal(number, signal.SIG_DFL)
        signal.alarm(_LONGEST_SECONDS)
        nowhere = os.open(os.devnull, os.O_RDWR)
        for descriptor in map(int, os.listdir("/proc/self/fd")):
            if descriptor != self._answer.fileno():
                os.dup2(nowhere, descriptor)

    def _compile(self, sim: Simulation, key: str, earlier: Artefact | None, stale: bytes | None) -> Compiled:
        if self.allowance == 0:
            os.nice(_LOWEST_PRIORITY)
            from loky import cpu_count

            # Priorities do not help under a container's quota.
            return compile_here(sim, key, earlier) if cpu_count() > 1 else Compiled(None)
        import fcntl

        # Of the workers on one machine, the first compiles and the others take its code.
        with suppress(OSError):
            fcntl.flock(os.open(cache.prepared() / f"{key}.lock", os.O_CREAT | os.O_RDWR, 0o600), fcntl.LOCK_EX)
        content = cache.load(key)
        if content not in (None, stale):
            return Compiled(content)
        # If evaluating is slow, the whole will not be done within the allowance, so it yields at once.
        signal.signal(signal.SIGPROF, lambda *_: os.nice(_LOWEST_PRIORITY))
        signal.setitimer(signal.ITIMER_PROF, min(_EVALUATING * self.allowance, _LONGEST_SECONDS))
        return compile_here(sim, key, earlier, lambda: signal.setitimer(signal.ITIMER_PROF, 0))

    @property
    def is_ours(self) -> bool:
        """Whether this process started it, and is not a worker that was forked since."""
        return self._parent == os.getpid()

    def is_worth_restarting(self, allowance: float) -> bool:
        """Whether it has long since yielded, and the work has grown so that far more can now be spared."""
        return allowance > 2 * self.allowance and time.monotonic() - self._began > 3 * self.allowance

    def outcome(self) -> Compiled | None:
        """Returns what it made, or None while it is at work."""
        with suppress(ChildProcessError):
            if os.waitpid(self._child, os.WNOHANG)[0] == 0:
                if time.monotonic() > self._yields_at:
                    self._yield_if_due()
                return None
        atexit.unregister(self.cancel)
        with self._answer as answer:
            answer.seek(0)
            try:
                made: Compiled = pickle.load(answer)
            except (EOFError, pickle.UnpicklingError):
                return Compiled(None, problem="the process that was compiling it died")
        return made

    def _yield_if_due(self) -> None:
        import psutil

        # Among a study's workers it has only a share of a core.
        left = self.allowance - sum(psutil.Process(self._child).cpu_times()[:2])
        self._yields_at = time.monotonic() + left if left > 0 else math.inf
        if left <= 0:
            os.setpriority(os.PRIO_PROCESS, self._child, _LOWEST_PRIORITY)

    def cancel(self) -> None:
        """Ends the child. One that is starved of time may take long to die, so nothing waits for it."""
        atexit.unregister(self.cancel)
        self._answer.close()
        if self.is_ours:
            with suppress(OSError):
                if os.waitpid(self._child, os.WNOHANG)[0] == 0:
                    os.kill(self._child, signal.SIGKILL)
                    _cancelled.append(self._child)
        for child in _cancelled[:]:
            try:
                is_gone = os.waitpid(child, os.WNOHANG)[0] != 0
            except ChildProcessError:
                is_gone = True
            if is_gone:
                _cancelled.remove(child)


_cancelled: list[int] = []
