"""Lays out memory once nothing more is learnt, and writes down what the code assumes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Any

from sojourn.native import memory
from sojourn.native.artefact import Contents, Field, Names, Plan, Record
from sojourn.native.atoms import Atom, Atoms, only
from sojourn.native.evaluate.evaluation import Unit
from sojourn.native.known import is_named
from sojourn.native.source import name_of
from sojourn.native.world import Container, Slot

_FIXED_SIZES = {
    memory.LIST: memory.LIST_SIZE,
    memory.DEQUE: memory.DEQUE_SIZE,
    memory.DICT: memory.DICT_SIZE,
    memory.SET: memory.DICT_SIZE,
    memory.OPAQUE: 2,
    memory.INT: 2,
}


def _name(atom: Atom) -> str:
    return atom.root.name if isinstance(atom, Container) else atom.name


def _names(atoms: Atoms) -> Names:
    return frozenset(map(_name, atoms))


class Layout:
    """The place of every field and constant. A class's slots follow those of its base."""

    def __init__(self, unit: Unit, used: dict[Atom, None]) -> None:
        self.unit = unit
        # The constants whose addresses are in the code.
        self.used = used
        self.plan = Plan(constants=unit.constants, callbacks=list(unit.callbacks), vec_types=list(unit.vec_types))
        self.plan.traps = [(reason, where) for reason, where, _ in unit.traps]
        self.plan.named = {one.path for one in unit.world.known.values() if is_named(one.path)}
        self.offsets: dict[int, int] = {}
        self.addresses: dict[Atom, int] = {}
        self.words: dict[int, int] = {}
        self._slots: dict[Any, list[Slot]] = {}
        for slot in unit.world.slots.values():
            if slot.atoms and only(slot.atoms) is None:
                self._slots.setdefault(slot.owner, []).append(slot)
        self._placed: dict[Any, tuple[int, list[int]]] = {}
        # The atom and, once it has one, the address of each known object that the code can reach, by its id.
        reached = {id(one): atom for atom in unit.world.atoms.values() for one in atom.members}
        self._known = {key: reached[key] for key in unit.world.known if key in reached}
        self._located: dict[int, int] = {}
        self._lay_out()

    def _place(self, owner: Any) -> tuple[int, list[int]]:
        """Returns the size in bytes of a class's instances, or of a module, and the words that may hold addresses."""
        if owner not in self._placed:
            bases = [base for base in getattr(owner, "__bases__", ()) if self._place(base)[0] > 8]
            assert len(bases) < 2, f"{owner} has two bases with fields"
            size, pointers = self._place(bases[0]) if bases else (8, [])
            pointers = list(pointers)
            for slot in sorted(self._slots.get(owner, []), key=lambda slot: (slot.form == "i1") != (size % 8 != 0)):
                width = 1 if slot.form == "i1" else 8
                size = -(-size // width) * width
                self.offsets[slot.number] = size
                pointers += [size // 8] if slot.form in ("ptr", "word") else []
                size += width
            self._placed[owner] = size, pointers
        return self._placed[owner]

    def _lay_out(self) -> None:
        world, plan = self.unit.world, self.plan
        plan.layouts = [number for shape in range(world.shapes) for number in (_FIXED_SIZES.get(shape, 1), 0)]
        plan.size = 8 * memory.CONTROL_SIZE
        held = {atom for slot in world.slots.values() for atom in slot.atoms}
        held |= {a for one in world.atoms.values() if isinstance(one, Container) for p in one.parts for a in p.atoms}
        for atom in world.atoms.values():
            if isinstance(atom, Container):
                if atom.merged is None:
                    plan.containers[atom.name] = self._contents(atom)
                continue
            if atom.kind == "thing" and not (atom.cells or atom in held or atom in self.used):
                continue
            owner = atom.source.cls if atom.kind == "object" else atom.value
            size, pointers = self._place(owner) if atom.kind == "object" or atom.cells else (8, [])
            words = self.words[atom.shape] = -(-size // 8)
            plan.layouts[2 * atom.shape : 2 * atom.shape + 2] = words, len(plan.layouts)
            plan.layouts += [*pointers, 0]
            record = plan.records[atom.name] = Record(name_of(owner), atom.shape, words, self._fields(atom))
            if atom.kind == "thing":
                record.address = self.addresses[atom] = self._reserve(words)
        self._locate_known()
        for atom in self.used:
            if atom.kind == "str":
                words = memory.CHARACTERS + (len(atom.value) + 1) // 2
                plan.texts[atom.value] = self.addresses[atom] = self._reserve(words)

    def _reserve(self, words: int) -> int:
        self.plan.size += 8 * words
        return self.plan.size - 8 * words

    def _parts(self, key: int) -> Iterator[tuple[str, int]]:
        """Yields the fields of a known object that always hold the same known object, with the id of that."""
        known = self.unit.world.known
        for name, cell in sorted(self._known[key].cells.items()):
            part = id(getattr(known[key].value, str(name), None))
            if not cell.is_written and part in self._known:
                yield str(name), part

    def _locate_known(self) -> None:
        """Puts each known object's own parts right after it, so that objects that are alike have theirs equally far."""
        known = self.unit.world.known
        parts = {key: list(self._parts(key)) for key in self._known}
        owners = Counter(part for found in parts.values() for part in found)
        own = {key: [part for name, part in found if owners[name, part] == 1] for key, found in parts.items()}
        # The root's parts are within reach of a short offset, and the others go with the steps that use them.
        pending = sorted(self._known, key=lambda key: bool(known[key].path) and not known[key].is_step)[::-1]
        while pending:
            key = pending.pop()
            if key not in self._located:
                atom = self._known[key]
                record = self.plan.records[atom.name]
                self._located[key] = record.places[known[key].path] = self._reserve(record.words)
                if atom.exact:
                    record.address = self.addresses[atom] = self._located[key]
                pending += sorted(own[key], key=lambda part: not known[part].is_step)

    def distance(self, owners: Atoms, name: str) -> int | None:
        """Returns how far the value of a field always is from its owner, if it is, and has crossing in check that."""
        found = set()
        for atom in owners:
            if not self.plan.records[atom.name].places or atom.cells[name].is_written:
                return None
            for one in atom.members:
                part = self._located.get(id(getattr(one, name, None)))
                found.add(None if part is None else part - self._located[id(one)])
        # Code that is made for a second run should fit the first as well.
        if len(found) > 1 or None in found or not all(self._agrees(atom, name) for atom in owners):
            return None
        for atom in owners:
            self.plan.records[atom.name].fields[name].distance = next(iter(found))
        return found.pop()

    def _agrees(self, atom: Atom, name: str) -> bool:
        """Whether a field holds nothing but what it does in this run."""
        return atom.cells[name].atoms == {self._known[id(getattr(one, name))] for one in atom.members}

    def _fields(self, atom: Atom) -> dict[str, Field]:
        fields = {}
        for name, cell in atom.cells.items():
            assert cell.slot is not None
            offset = self.offsets.get(cell.slot.number, 0)
            fields[str(name)] = Field(_names(cell.atoms), cell.slot.form if offset else "", offset, cell.is_written)
        return dict(sorted(fields.items(), key=lambda pair: pair[1].offset))

    def _contents(self, atom: Container) -> Contents:
        frozen = None if atom.frozen is None or not atom.relied_on.readers else [_name(item) for item in atom.frozen]
        return Contents(atom.kind, atom.arity, [_names(part.atoms) for part in atom.parts], frozen, atom.is_written)
