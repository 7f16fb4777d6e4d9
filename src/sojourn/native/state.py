"""A run whose state is in native memory."""

from __future__ import annotations

import struct
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from sojourn.garbage import without_collections
from sojourn.native import machine, memory
from sojourn.native.artefact import Artefact, Field
from sojourn.native.crossing.arena import Arena
from sojourn.native.crossing.calling_back import handlers
from sojourn.native.crossing.inward import Inward, Mismatch, fits, scalar_word, text_bytes
from sojourn.native.crossing.outward import Outward
from sojourn.native.kinds import kind_of

__all__ = ["Mismatch", "NativeState", "Trap"]

# In bytes: how much is made between two collections, at least.
_NURSERY = 1 << 20
# Nothing is collected within a slice, so one that makes more than this is left to the ordinary engine.
_MOST_IN_A_SLICE = 1 << 28
# A checkpoint is taken when the run has gone on for this many times what the last one took.
_CHECKPOINT_EVERY = 100
_CHECKPOINT_SECONDS = 0.02


class Trap(Exception):
    """The slice has reached something that only the ordinary engine can do, such as raising an error."""

    def __init__(self, reason: str, where: str) -> None:
        super().__init__(f"{reason} ({where})" if where else reason)
        self.reason = reason
        self.where = where


class NativeState:
    """A run that has crossed in. Until it leaves, its Python objects are stale and must not be changed.

    Raises Mismatch, with the run untouched, if it is not one that the artefact was made for.
    """

    @without_collections()
    def __init__(self, artefact: Artefact, root: Any, loaded: machine.Loaded | None = None) -> None:
        self._code = loaded or machine.load(artefact.code)
        self._plan = artefact.plan
        try:
            self._arena = Arena()
        except OSError as error:
            raise Mismatch(f"the system gives no memory for it: {error}") from None
        self._inward = Inward(self._plan, self._arena, root)
        self._handlers = handlers(self._inward)
        self._arena.words[memory.HANDLERS] = id(self._handlers)
        self._collect_at = max(_NURSERY, self._arena.static_size)
        self._cost = self._since = 0.0
        self._saved = b"", b""
        # What has been done since the checkpoint. A run is deterministic, so doing that again leads to the same state.
        self._done: list[Callable[[], object]] = []
        self._checkpoint()
        self._first = self._saved
        self._agreed: bytes | None = self._first[0]

    def reset(self) -> None:
        """Goes back to the state that crossed in. The caller must put the Python objects back to that too."""
        self._saved, self._done, self._since, self._agreed = self._first, [], 0.0, self._first[0]
        self._arena.restore(self._first)

    def start(self) -> None:
        """Starts the run, with code that was made to. It fails as a slice does."""
        if not self._plan.can_start:
            raise Mismatch("the code cannot start a run")
        self._do(partial(self._enter, self._code.start))

    def call(self, steps: int, until: float) -> bool:
        """Runs a slice. If it raises, a Trap or what interrupted it, the state is that from before the slice."""
        self._do(partial(self._slice, steps, float(until)))
        return self._arena.words[memory.MAILBOX] == memory.TRUE_WORD

    def ask(self, question: str) -> Any:
        """Returns the plain value that one of the hints' `questions` gives. It fails as a slice does."""
        self._do(partial(self._enter, self._code.entry(question)))
        return Outward(self._inward).fresh(self._arena.words[memory.MAILBOX])

    def _do(self, action: Callable[[], None]) -> None:
        began = time.perf_counter()
        if self._since > max(_CHECKPOINT_EVERY * self._cost, _CHECKPOINT_SECONDS):
            self._checkpoint()
        try:
            action()
        except BaseException:
            self._replay()
            raise
        self._before_slice = len(self._done)
        self._done.append(action)
        self._since += time.perf_counter() - began

    def undo(self) -> None:
        """Goes back to the start of the slice that has just been run."""
        del self._done[self._before_slice :]
        self._replay()

    def _replay(self) -> None:
        self._arena.restore(self._saved)
        for action in self._done:
            action()

    def _checkpoint(self) -> None:
        began = time.perf_counter()
        self._saved, self._done = self._arena.save(), []
        self._before_slice = 0
        self._cost, self._since = time.perf_counter() - began, 0.0

    def _slice(self, steps: int, until: float) -> None:
        arena = self._arena
        start, stop = arena.made
        if stop - start > self._collect_at:
            try:
                self._code.collect(arena.base)
            finally:
                arena.wipe(start, stop)
            start, stop = arena.made
            self._collect_at = stop - start + max(_NURSERY, arena.static_size + 2 * (stop - start))
        arena.words[memory.MAILBOX], arena.words[memory.MAILBOX + 1] = steps, scalar_word(until)
        self._enter(self._code.advance)

    def _enter(self, entry: Callable[[int], int]) -> None:
        self._arena.allow(_MOST_IN_A_SLICE)
        try:
            trap = entry(self._arena.base)
        except Exception as error:
            raise Trap(f"a function that Python was asked to call raises {type(error).__name__}", "") from error
        if trap:
            raise Trap(*self._plan.traps[trap - 1])

    def _field(self, owner: Any, name: str) -> tuple[int, Field | None]:
        address, atom = self._inward.placed.get(id(owner), (0, ""))
        return address, self._plan.records[atom].fields.get(name) if address else None

    def read(self, owner: Any, name: str) -> Any:
        """Returns a field of an object that was there when the run crossed in: plain values, as they are now."""
        address, field = self._field(owner, name)
        return getattr(owner, name) if field is None else Outward(self._inward).fresh_field(address, field)

    def length(self, owner: Any, name: str) -> int:
        """Returns the length of the container in such a field."""
        address, field = self._field(owner, name)
        if field is None:
            return len(getattr(owner, name))
        words, base = self._arena.words, self._arena.base
        return words[(words[address - base + field.offset >> 3] - base >> 3) + memory.LENGTH]

    def write(self, owner: Any, name: str, value: float | bool | str) -> None:
        """Sets such a field, here and in the object. Raises Mismatch if the code counts on its never being that."""
        address, field = self._field(owner, name)
        if field is not None:
            if not fits(value, kind_of(value), field.holds):
                raise Mismatch(f"{name} is given a value that the code does not expect")
            if field.form:
                self._done.append(partial(self._set, address - self._arena.base + field.offset, field.form, value))
                self._done[-1]()
                self._inward.written[id(owner), name] = owner, name, address, field
        setattr(owner, name, value)

    def _set(self, offset: int, form: str, value: float | bool | str) -> None:
        if isinstance(value, str):
            value = self._arena.add(text_bytes(value))
        elif form == "word":
            value = scalar_word(value)
        struct.pack_into({"i1": "?", "double": "d"}.get(form, "q"), self._arena.bytes, offset, value)

    @without_collections()
    def sync(self) -> None:
        """Brings the Python objects up to date, to be read. What the run has made gets new objects each time."""
        agreed, self._agreed = self._agreed, None
        Outward(self._inward).copy_back(agreed)

    def leave(self) -> None:
        """Crosses out, into the same Python objects. The state cannot be used afterwards."""
        self.sync()
        del self._arena, self._inward, self._handlers, self._saved, self._first, self._done
