"""Copies native memory back into the Python objects that crossed in, and makes new ones for what the run has made."""

from __future__ import annotations

import ctypes
import struct
from collections import deque
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from librt.vecs import extend, vec
from mypy_extensions import i64

from sojourn.native import memory
from sojourn.native.artefact import Field
from sojourn.native.atoms import scalar_named
from sojourn.native.crossing.forms import form_of_shape
from sojourn.native.crossing.inward import Inward
from sojourn.native.kinds import items_address
from sojourn.native.source import thing_named

_DOUBLE, _WORD = struct.Struct("d"), struct.Struct("Q")
_TP_METHODS = 64
_EMPTY: dict[int, Callable[[], Any]] = {memory.LIST: list, memory.DICT: dict, memory.SET: set}


@cache
def _maker(origin: str) -> Callable[[], Any]:
    """Returns what makes an instance without calling `__init__`."""
    cls = thing_named(origin)
    if "__internal_mypyc_setup" not in vars(cls):
        return partial(object.__new__, cls)
    # mypyc keeps its allocator first among a class's methods, where it can be called only from C.
    slot = ctypes.PYFUNCTYPE(ctypes.POINTER(ctypes.c_void_p), ctypes.py_object, ctypes.c_int)
    methods = slot(("PyType_GetSlot", ctypes.pythonapi))(cls, _TP_METHODS)
    assert ctypes.string_at(methods[0]) == b"__internal_mypyc_setup"
    return partial(ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.py_object)(methods[1]), cls)


class Outward(dict[int, Any]):
    """One reading of native memory: the value of each word. What a value leads to is filled in by `finish`."""

    def __init__(self, inward: Inward) -> None:
        super().__init__({0: None, memory.FALSE_WORD: False, memory.TRUE_WORD: True})
        self.inward = inward
        self.arena = inward.arena
        self.words = inward.arena.words
        self._pending: list[tuple[Any, int]] = []

    def __missing__(self, word: int) -> Any:
        if memory.INT_TAG <= word < 0:
            return word if word >= -memory.INT_REACH else word - memory.INT_TAG
        if not 0 < word < memory.FLOAT_BIAS:
            return _DOUBLE.unpack(_WORD.pack((word - memory.FLOAT_BIAS) % (1 << 64)))[0]
        found = self.inward.objects.get(word)
        found = self[word] = self._new(word) if found is None else found
        return found

    def fresh(self, word: int) -> Any:
        """Returns a plain value, or a sequence of them, as it is now and without touching what crossed in."""
        if not memory.GAP < word < memory.FLOAT_BIAS:
            return self[word]
        if type(text := self.inward.objects.get(word)) is str:
            self.inward.plain[word] = text
            return text
        at = word - self.arena.base >> 3
        shape, length = self.words[at] & 0xFFFFFFFF, self.words[at + memory.LENGTH]
        if shape in (memory.INT, memory.STR, memory.FLOATS, memory.INTS):
            return self._new(word)
        if shape == memory.DICT:
            return {self.fresh(key): self.fresh(item) for key, item in self._entries(at)}
        if shape not in (memory.LIST, memory.TUPLE):
            raise TypeError("only plain values are handed to Python")
        first = (self.words[at + memory.BUFFER] - self.arena.base >> 3 if shape == memory.LIST else at) + memory.ITEMS
        known = self.inward.plain
        items = [known[item] if item in known else self.fresh(item) for item in self.words[first : first + length]]
        return items if shape == memory.LIST else tuple(items)

    def _new(self, address: int) -> Any:
        at = address - self.arena.base >> 3
        shape, length = self.words[at] & 0xFFFFFFFF, self.words[at + memory.LENGTH]
        if shape == memory.INT:
            return self.words[at + 1]
        if shape == memory.STR:
            start = 8 * (at + memory.CHARACTERS)
            return self.arena.bytes[start : start + 4 * length].decode("utf-32-le", "surrogatepass")
        if memory.FLOATS <= shape <= memory.VEC:
            return self._buffer(at, shape, length)
        if shape == memory.DEQUE:
            beyond = self.words[at + memory.MAXLEN]
            made: Any = deque(maxlen=beyond - 1 if beyond else None)
        elif self.words[at] == memory.BYTEARRAY:
            made = bytearray()
        else:
            made = _EMPTY[shape]() if shape in _EMPTY else _maker(self.inward.plan.by_shape[shape].origin)()
        self._pending.append((made, address))
        return made

    def _buffer(self, at: int, shape: int, length: int) -> Any:
        items = self.words[at + memory.ITEMS : at + memory.ITEMS + length]
        if shape == memory.FLOATS:
            return vec[float](items.cast("B").cast("d")) if length else vec[float]()
        if shape == memory.INTS:
            return vec[i64](items) if length else vec[i64]()
        values = [self[word] for word in items]
        if shape == memory.TUPLE:
            return tuple(values)
        kind = self.inward.vec_types[self.words[at] >> 32]
        if not isinstance(kind, tuple):
            return extend(kind[:0], values)
        cls, generic = thing_named(kind[0]), getattr(vec, "__class_getitem__")  # noqa: B009
        return generic(cls | None if kind[1] else cls)(values)

    def _constant(self, field: Field) -> Any:
        (name,) = field.holds
        atom = scalar_named(name)
        return atom.value if atom else self[self.arena.base + self.inward.plan.records[name].address]

    def field(self, address: int, field: Field) -> Any:
        """Returns the value of one field."""
        if not field.form:
            return self._constant(field)
        code = "?" if field.form == "i1" else "d" if field.form == "double" else "q"
        (bits,) = struct.unpack_from(code, self.arena.bytes, address - self.arena.base + field.offset)
        return self[bits] if field.form in ("ptr", "word") else bits

    def fresh_field(self, address: int, field: Field) -> Any:
        """Returns a field that holds a plain value, or a sequence of them, as `fresh` does."""
        if field.form in ("ptr", "word"):
            return self.fresh(self.words[address - self.arena.base + field.offset >> 3])
        if not field.form and not scalar_named(name := next(iter(field.holds))):
            return self.fresh(self.arena.base + self.inward.plan.records[name].address)
        return self.field(address, field)

    def finish(self) -> None:
        """Fills in the objects and containers that have been made."""
        while self._pending:
            made, address = self._pending.pop()
            offset = address - self.arena.base
            shape = self.words[offset >> 3] & 0xFFFFFFFF
            if shape < memory.FIRST_OBJECT:
                self._refill(made, offset >> 3, shape)
                continue
            form = form_of_shape(self.inward.plan, shape)
            row = form.row.unpack_from(self.arena.bytes, offset)
            for name, at in form.numbers:
                setattr(made, name, row[at])
            for name, at in form.words:
                setattr(made, name, self[row[at]])
            for name, value in form.scalars.items():
                setattr(made, name, value)
            for name, field in form.links:
                if field.holds:
                    setattr(made, name, self._constant(field))

    def _items(self, at: int) -> memoryview:
        buffer = self.words[at + memory.BUFFER] - self.arena.base >> 3
        return self.words[buffer + memory.ITEMS : buffer + memory.ITEMS + self.words[buffer + memory.CAPACITY]]

    def _entries(self, at: int) -> list[tuple[int, int]]:
        used = self._items(at)[: 2 * self.words[at + memory.USED]].tolist()
        return [pair for pair in zip(used[::2], used[1::2], strict=True) if pair[0] != memory.GAP]

    def _refill(self, container: Any, at: int, shape: int) -> None:
        container.clear()
        if shape == memory.DICT:
            container.update([(self[key], self[item]) for key, item in self._entries(at)])
        elif shape == memory.SET:
            container.update([self[key] for key, _ in self._entries(at)])
        else:
            items, head = self._items(at), self.words[at + memory.HEAD] if shape == memory.DEQUE else 0
            in_order = items[head:].tolist() + items[:head].tolist()
            container.extend([self[word] for word in in_order[: self.words[at + memory.LENGTH]]])

    def copy_back(self, before: bytes | None) -> None:
        """Brings the objects that crossed in up to date. `before` is the memory that they still agree with, if any."""
        base, now = self.arena.base, self.arena.bytes

        def is_unchanged(start: int, words: int) -> bool:
            return before is not None and now[start : start + 8 * words] == before[start : start + 8 * words]

        for container, address, contents in self.inward.containers:
            at = address - base >> 3
            shape, length = self.words[at] & 0xFFFFFFFF, self.words[at + memory.LENGTH]
            if shape >= memory.FLOATS:
                if shape == memory.TUPLE or is_unchanged(8 * at, memory.ITEMS + length):
                    continue
                if shape != memory.VEC and length == len(container) > 0:
                    # In place, since fields that the code never reads may share it.
                    ctypes.memmove(items_address(container), address + 8 * memory.ITEMS, 8 * length)
                else:
                    self[address] = self._new(address)
                continue
            buffer = self.words[at + memory.BUFFER] - base
            size = memory.ITEMS + self.words[(buffer >> 3) + memory.CAPACITY]
            is_same = is_unchanged(8 * at, self.inward.plan.layouts[2 * shape]) and is_unchanged(buffer, size)
            if not is_same or self.inward.holds_vecs(contents):
                self._pending.append((container, address))
        for value, address, form in self.inward.records:
            if not is_unchanged(address - base, form.record.words):
                row = form.row.unpack_from(now, address - base)
                for name, at in form.written_numbers:
                    setattr(value, name, row[at])
                for name, at in form.written_words:
                    setattr(value, name, self[row[at]])
        # A vec is a value, so one whose length has changed is given afresh to whoever holds it.
        for value, name, address, field in self.inward.written.values():
            setattr(value, name, self.field(address, field))
        self.finish()
