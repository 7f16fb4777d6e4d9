"""Copies Python objects into native memory, and checks on the way all that the code assumes of them."""

from __future__ import annotations

import math
import struct
import sys
from array import array
from functools import cache
from typing import Any

from sojourn.native import memory
from sojourn.native.artefact import Contents, Field, Names, Plan, Record
from sojourn.native.atoms import CONTAINERS, LONGEST_CONSTANT, VECS, scalar_name
from sojourn.native.crossing.arena import Arena
from sojourn.native.crossing.forms import Form, form_of_shape, spelled
from sojourn.native.kinds import VEC_TYPES, arity_of, identity, kind_of
from sojourn.native.known import follow
from sojourn.native.source import name_of, thing_named

_DOUBLE, _WORD = struct.Struct("d"), struct.Struct("q")
# Only this NaN may get in: in a word, others could pass for an integer or an address.
_QUIET_NAN = float("nan")
_VEC_NAMES = tuple(f"#{kind}" for kind in VECS)


class Mismatch(Exception):
    """The run is not one that the code was made for."""


def scalar_word(value: float | int | None) -> int:
    """Returns the word of None, a bool or a number."""
    if isinstance(value, float):
        bits: int = _WORD.unpack(_DOUBLE.pack(value if value == value else _QUIET_NAN))[0] + memory.FLOAT_BIAS
        return bits if bits < 1 << 63 else bits - (1 << 64)
    if value is None or isinstance(value, bool):
        return 0 if value is None else memory.TRUE_WORD if value else memory.FALSE_WORD
    if not -memory.INT_REACH <= value < memory.INT_REACH:
        raise OverflowError("the integer needs a box")
    return value | memory.INT_TAG


def text_bytes(text: str) -> bytes:
    """Returns a text as it lies in memory."""
    return (
        struct.pack("qq", memory.STR, len(text)) + text.encode("utf-32-le", "surrogatepass") + bytes(len(text) % 2 * 4)
    )


def buffer_bytes(header: int, items: bytes) -> bytes:
    """Returns a full buffer as it lies in memory."""
    return struct.pack("qqq", header, len(items) // 8, len(items) // 8) + items


def fits(value: Any, kind: str, holds: Names) -> bool:
    """Returns whether None, a bool, a number or a text is among some atoms."""
    return (kind in holds and value == value) or scalar_name(value) in holds


@cache
def _crowd(cls: Any) -> str:
    return f"*{name_of(cls)}"


class Inward:
    """One crossing in. It remembers each Python object by its address, for the way out."""

    def __init__(self, plan: Plan, arena: Arena, root: Any) -> None:
        self.plan = plan
        self.arena = arena
        self.top = plan.size
        self.objects: dict[int, Any] = {}
        # By their words, values that are often read out: small integers, and the texts that crossed in.
        self.plain: dict[int, Any] = dict(_SMALL)
        # By identity: the address and the atom.
        self.placed: dict[int, tuple[int, str]] = {}
        self.records: list[tuple[Any, int, Form]] = []
        self.containers: list[tuple[Any, int, Contents]] = []
        # The fields to copy back even if they look unchanged.
        self.written: dict[tuple[int, str], tuple[Any, str, int, Field]] = {}
        self.vec_types: list[Any] = list(plan.vec_types)
        self._texts: dict[str, int] = {}
        self._known: dict[int, tuple[int, str]] = {}
        self._choices: dict[tuple[Names, str, int], str | None] = {}
        self._vec_numbers: dict[str, int] = {}
        self._pending: list[tuple[Any, int, Record | Contents]] = []
        self._start(root)
        while self._pending:
            value, address, form = self._pending.pop()
            if isinstance(form, Record):
                self._fill_record(value, address, form)
            else:
                self._fill_container(value, address, form)
        arena.words[memory.LAYOUTS] = self._store(buffer_bytes(memory.INTS, array("q", plan.layouts).tobytes())) + 24
        arena.words[memory.STATIC_END] = arena.base + self.top

    def _start(self, root: Any) -> None:
        arena = self.arena
        for (module, name), value in self.plan.constants.items():
            now = getattr(sys.modules.get(module) or thing_named(f"{module}:"), name)
            if now != value and scalar_name(now) != scalar_name(value):
                raise Mismatch(f"{module}.{name} has changed")
        for text, offset in self.plan.texts.items():
            data = text_bytes(text)
            arena.bytes[offset : offset + len(data)] = data
            self._texts[text] = arena.base + offset
            self.objects[arena.base + offset] = sys.intern(text)
        for name, record in self.plan.records.items():
            for path, offset in record.places.items():
                arena.words[offset >> 3] = record.shape
                value = follow(root, path)
                if name_of(type(value)) == record.origin:
                    self._known.setdefault(id(value), (arena.base + offset, name))
            if record.address and not record.places:
                arena.words[record.address >> 3] = record.shape
                value = self.objects[arena.base + record.address] = thing_named(record.origin)
                if record.fields:
                    self._pending.append((value, arena.base + record.address, record))
        self.word(root, frozenset(["@"]), "the run")

    def _reserve(self, size: int) -> int:
        self.top += size
        if self.top > memory.SPACE_SIZE:
            raise Mismatch("the run is too large for native memory")
        return self.arena.base + self.top - size

    def _store(self, data: bytes) -> int:
        address = self._reserve(len(data))
        self.arena.bytes[self.top - len(data) : self.top] = data
        return address

    def word(self, value: Any, holds: Names, where: str) -> int:
        """Returns the word of a value, which must be among some atoms."""
        key = identity(value)
        found = self.placed.get(key)
        if found is not None and found[1] in holds:
            return found[0]
        kind = kind_of(value)
        if kind == "object" or kind in CONTAINERS:
            if found is None or kind == "tuple":
                found = self._object(value) if kind == "object" else self._container(value, key, kind, holds)
            if found[1] in holds:
                return found[0]
        elif kind == "thing":
            if (name := f"!{name_of(value)}") in holds:
                return self.arena.base + self.plan.records[name].address
        elif kind == "opaque":
            if kind in holds:
                return (found or self._keep(value, key, self._store(_OPAQUE), kind))[0]
        elif fits(value, kind, holds):
            if kind == "int" and not -memory.INT_REACH <= value < memory.INT_REACH:
                return self._store(struct.pack("qq", memory.INT, value))
            if kind != "str":
                return scalar_word(value)
            if value not in self._texts:
                self._texts[value] = self._store(text_bytes(value))
                self.objects[self._texts[value]] = sys.intern(value) if len(value) <= LONGEST_CONSTANT else value
            return self._texts[value]
        raise Mismatch(f"{where} holds a {type(value).__name__} that the code does not expect")

    def _keep(self, value: Any, key: int, address: int, name: str) -> tuple[int, str]:
        self.objects[address] = value
        found = self.placed[key] = address, name
        return found

    def _object(self, value: Any) -> tuple[int, str]:
        address, name = self._known.get(id(value)) or (0, _crowd(value.__class__))
        record = self.plan.records.get(name)
        if record is None:
            return 0, name
        address = address or self._reserve(8 * record.words)
        self._pending.append((value, address, record))
        return self._keep(value, id(value), address, name)

    def _fill_record(self, value: Any, address: int, record: Record) -> None:
        form = form_of_shape(self.plan, record.shape)
        try:
            scalars, stored = form.get_scalars(value), form.get_stored(value)
            links = [getattr(value, name) for name, _ in form.links]
        except AttributeError as error:
            raise Mismatch(f"a field is not set: {error}") from None
        if scalars and spelled(scalars) != form.spelled_scalars:
            for name, item in zip(form.scalars, scalars, strict=True):
                self.word(item, record.fields[name].holds, name)
        for item, (name, field) in zip(links, form.links, strict=True):
            self.word(item, field.holds, name)
        row: list[Any] = [record.shape]
        for item, (name, field, certain) in zip(stored, form.stored, strict=True):
            if type(item) is certain and item == item:
                row.append(item)
            elif field.form in ("ptr", "word"):
                row.append(0 if item is None and "None" in field.holds else self.word(item, field.holds, name))
                if field.distance is not None and field.distance != row[-1] - address:
                    raise Mismatch(f"{name} holds another object than the code expects")
                if type(item) in VEC_TYPES and self._holds_written(field):
                    self.written[id(value), name] = value, name, address, field
            elif fits_number(item, field.holds):
                row.append(item if item == item else _QUIET_NAN)
            else:
                raise Mismatch(f"{name} holds a value that the code does not expect")
        try:
            form.row.pack_into(self.arena.bytes, address - self.arena.base, *row)
        except struct.error:
            raise Mismatch("an integer is too large") from None
        if form.written_numbers or form.written_words:
            self.records.append((value, address, form))

    def _container(self, value: Any, key: int, kind: str, holds: Names) -> tuple[int, str]:
        case = holds, kind, arity_of(value)
        if case not in self._choices:
            names = [name for arity in (case[2], -1) for name in holds if name.startswith(f"#{kind}{arity} ")]
            self._choices[case] = names[0] if names else None
        name = self._choices[case]
        if name is None:
            return 0, ""
        contents = self.plan.containers[name]
        if kind in VECS or kind == "tuple":
            address = self._reserve(8 * (memory.ITEMS + len(value)))
        else:
            address = self._reserve(8 * self.plan.layouts[2 * memory.SHAPES[kind]])
        self._pending.append((value, address, contents))
        return self._keep(value, key, address, name)

    def _fill_container(self, value: Any, address: int, contents: Contents) -> None:
        kind, holds, count = contents.kind, contents.holds, len(value)
        header = memory.BYTEARRAY if type(value) is bytearray else memory.SHAPES[kind]
        if contents.frozen is not None:
            if len(contents.frozen) != count:
                raise Mismatch(f"a {kind} has another length")
            for item, name in zip(value, contents.frozen, strict=True):
                self._check(item, frozenset([name]), kind)
        if kind in ("floats", "ints"):
            items = bytes(memoryview(value)) if count else b""
            has_nan = kind == "floats" and math.isnan(sum(memoryview(items).cast("d")))
            for item in value if (has_nan and "nan" not in holds[0]) or kind[:-1] not in holds[0] else ():
                self._check(item, holds[0], kind)
            if has_nan:
                items = array("d", [item if item == item else _QUIET_NAN for item in value]).tobytes()
        elif kind == "dict":
            pairs = [(self.word(key, holds[0], "a key"), self.word(one, holds[1], kind)) for key, one in value.items()]
            items = array("q", [word for pair in pairs for word in pair]).tobytes()
        elif kind == "set":
            items = array("q", [word for one in value for word in (self.word(one, holds[0], kind), 0)]).tobytes()
        else:
            places = holds if contents.arity >= 0 else holds * count
            items = array("q", [self.word(one, held, kind) for one, held in zip(value, places, strict=True)]).tobytes()
        if kind == "vec":
            header |= self._vec_number(value) << 32
        if kind in VECS or kind == "tuple":
            data = buffer_bytes(header, items)
        else:
            empty = self.arena.base + 8 * memory.EMPTY_BUFFER
            row = [header, count, self._store(buffer_bytes(memory.VEC, items)) if count else empty]
            if kind == "deque":
                row += [0, 0 if value.maxlen is None else value.maxlen + 1]
            data = array("q", row + ([count, 0, 0] if kind in ("dict", "set") else [])).tobytes()
        self.arena.bytes[address - self.arena.base : address - self.arena.base + len(data)] = data
        if (contents.is_written or self.holds_vecs(contents)) and type(value) is not frozenset:
            self.containers.append((value, address, contents))

    def _holds_written(self, field: Field) -> bool:
        return any(name[0] == "#" and self.plan.containers[name].is_written for name in field.holds)

    def holds_vecs(self, contents: Contents) -> bool:
        """Returns whether containers may hold vecs."""
        return any(name.startswith(_VEC_NAMES) for names in contents.holds for name in names)

    def _check(self, item: Any, holds: Names, kind: str) -> None:
        if kind not in ("floats", "ints"):
            self.word(item, holds, kind)
        elif not fits_number(item, holds):
            raise Mismatch("a vec holds a number that the code does not expect")

    def _vec_number(self, value: Any) -> int:
        """Returns the number of a vec's type, of which an empty one is kept."""
        empty = value[:0]
        number = self._vec_numbers.setdefault(repr(empty), len(self.vec_types))
        if number == len(self.vec_types):
            self.vec_types.append(empty)
        return number


def fits_number(value: Any, holds: Names) -> bool:
    """Returns whether a value is a bool or a number that is among some atoms."""
    kind = kind_of(value)
    return kind in ("bool", "int", "float") and fits(value, kind, holds)


_SMALL = {scalar_word(number): number for number in range(-3, 100)}
_OPAQUE = struct.pack("qq", memory.OPAQUE, 0)
