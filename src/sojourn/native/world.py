"""The closed world: all that each field, container and parameter can ever hold.

A cell starts with what the run holds now, and grows by what reachable code puts there. Whoever has read a cell is
evaluated again when it grows. Objects are looked at only as far as code asks for their fields.
"""

from __future__ import annotations

import math
from typing import Any, Protocol

from sojourn.native import memory
from sojourn.native.artefact import Plan
from sojourn.native.atoms import (
    CONTAINERS,
    GENERAL,
    NAN,
    NOTHING,
    OPAQUE,
    Atom,
    Atoms,
    form_of,
    join,
    scalar,
    scalar_name,
    scalar_named,
)
from sojourn.native.kin import shared_paths
from sojourn.native.kinds import arity_of, identity, kind_of
from sojourn.native.known import Hints, Known, choose, path_name
from sojourn.native.source import class_of, name_of, thing_named

_LONGEST_FROZEN = 32
_MOST_INSTRUCTIONS = 400
# What a changing field holds until it is first used.
_AT_REST = (0, -1, "", math.inf, -math.inf)
_UNSET = object()


class Reader(Protocol):
    """Something that is worked out from cells."""

    def outdate(self) -> None:
        """Hears that what it has read has changed."""


class Watched:
    """Something that tells its readers when it changes."""

    def __init__(self) -> None:
        self.readers: dict[Reader, None] = {}

    def changed(self) -> None:
        """Tells the readers, who sign up again if they still care."""
        readers, self.readers = self.readers, {}
        for reader in readers:
            reader.outdate()


class Slot(Watched):
    """A field's place in the instances of a class and of its subclasses."""

    def __init__(self, number: int, owner: Any, name: str) -> None:
        super().__init__()
        self.number = number
        self.owner = owner
        self.name = name
        self.atoms = NOTHING
        self.form = "ptr"

    def add(self, atoms: Atoms) -> None:
        """Makes room for some more values."""
        self.atoms = join(self.atoms, atoms)
        if form_of(self.atoms) != self.form:
            self.form = form_of(self.atoms)
            self.changed()


class Cell(Watched):
    """A growing set of atoms. One that has a `name` is in the heap."""

    def __init__(self, name: str = "", slot: Slot | None = None) -> None:
        super().__init__()
        self.name = name
        self.slot = slot
        self.atoms = NOTHING
        self.is_written = False
        # How far its present values are taken as constants: "always", "at rest" or "never".
        self.folds = "at rest"

    def read(self, reader: Reader) -> Atoms:
        """Returns the atoms, and signs the reader up."""
        self.readers[reader] = None
        return self.atoms

    def add(self, atoms: Atoms) -> None:
        """Adds atoms. Containers of a kind that meet in the heap become one, since crossing cannot tell them apart."""
        grown = join(self.atoms, atoms)
        if grown is self.atoms:
            return
        self.atoms = grown
        if self.slot is not None:
            self.slot.add(atoms)
        self.changed()
        if self.name and any(atom.kind in CONTAINERS for atom in atoms):
            first: dict[tuple[str, int], Container] = {}
            for atom in sorted((one for one in grown if isinstance(one, Container)), key=lambda one: one.name):
                first.setdefault((atom.kind, atom.arity), atom).absorb(atom)


class Container(Atom):
    """The containers that one place makes, or that one cell held when the run was read."""

    def __init__(self, kind: str, name: str, arity: int) -> None:
        super().__init__(kind, name)
        self.arity = arity
        self.merged: Container | None = None
        self.parts = [Cell(f"{name}/{part}") for part in range(arity if arity >= 0 else 2 if kind == "dict" else 1)]
        # Their items, while all have the same and nothing changes them.
        self.frozen: list[Atom] | None = None
        self.relied_on = Watched()
        self.is_written = False

    @property
    def root(self) -> Container:
        """The atom that stands for all those that it has been merged with."""
        found = self
        while found.merged is not None:
            found = found.merged
        return found

    def items(self, reader: Reader) -> list[Atom] | None:
        """Returns its items if it is frozen, and signs the reader up."""
        if self.frozen is not None:
            self.relied_on.readers[reader] = None
        return self.frozen

    def thaw(self) -> None:
        """Notes that its items are not certain after all."""
        self.frozen = None
        self.relied_on.changed()

    def absorb(self, other: Container) -> None:
        """Merges the other into this one."""
        kept, gone = self.root, other.root
        if kept is gone:
            return
        gone.merged = kept
        kept.thaw()
        gone.thaw()
        kept.is_written |= gone.is_written
        for at, part in enumerate(gone.parts):
            kept.root.parts[at].add(part.atoms)
            part.changed()


class World:
    """The atoms and cells of one run. With an `earlier` plan, they also hold what they held then."""

    def __init__(self, root: Any, hints: Hints, earlier: Plan | None, avoided: set[tuple[type, str]]) -> None:
        self.hints = hints
        self.earlier = earlier or Plan()
        self.known = choose(root, hints, avoided, self.earlier.named)
        self._by_name = {path_name(known.path): known for known in self.known.values()}
        self._shared = shared_paths(self.known, hints)
        self.atoms: dict[str, Atom] = {}
        self.slots: dict[tuple[Any, str], Slot] = {}
        # Known objects are numbered in their order, so that a choice among neighbours is one jump through a table.
        names = dict.fromkeys(map(self._name_of, self.known.values()))
        self._numbers = {name: memory.FIRST_OBJECT + at for at, name in enumerate(names)}
        self.shapes = memory.FIRST_OBJECT + len(self._numbers)
        # By id, with the object itself, so that the id stays its own.
        self._seen: dict[int, tuple[Atom, Any]] = {}
        self._unread: list[tuple[Cell, Any]] = []
        self.root = self._object(root)

    def _name_of(self, known: Known) -> str:
        return path_name(self._shared.get(id(known.value), known.path))

    def _numbered(self, atom: Atom) -> Atom:
        atom.shape = self._numbers.get(atom.name, self.shapes)
        self.shapes = max(self.shapes, atom.shape + 1)
        self.atoms[atom.name] = atom
        return atom

    def thing(self, value: Any) -> Atom:
        """Returns the atom of a class, function or module."""
        name = f"!{name_of(value)}"
        if name not in self.atoms:
            self._numbered(Atom("thing", name, True, value)).members.append(value)
        return self.atoms[name]

    def crowd(self, cls: type) -> Atom:
        """Returns the atom of the instances of a class that are not known objects."""
        name = f"*{name_of(cls)}"
        if name not in self.atoms:
            source = class_of(cls)
            assert source is not None
            self._numbered(Atom("object", name)).source = source
        return self.atoms[name]

    def container(self, kind: str, name: str, arity: int = -1) -> Container:
        """Returns the atom of the containers from a place."""
        name = f"#{kind}{arity} {name}"
        if name not in self.atoms:
            self.atoms[name] = made = Container(kind, name, arity)
            if name in self.earlier.containers:
                for part, names in zip(made.parts, self.earlier.containers[name].holds, strict=True):
                    self._recall(part, names)
        atom = self.atoms[name]
        assert isinstance(atom, Container)
        return atom

    def field(self, atom: Atom, name: str) -> Cell:
        """Returns the cell of a field of an object, or of a variable of a module."""
        cell = atom.cells.get(name)
        if cell is None:
            owner, annotation = atom.source.fields[name] if atom.kind == "object" else (atom.value, "")
            slot = self.slots.setdefault((owner, name), Slot(len(self.slots), owner, name))
            cell = atom.cells[name] = Cell(f"{atom.name}.{name}", slot)
            if atom.kind == "object" and issubclass(atom.source.cls, self.hints.data):
                cell.folds = "never"
            elif not self.hints.changes(annotation):
                cell.folds = "always" if atom.exact or atom.is_code else "at rest"
            self._unread += [(cell, getattr(member, name, _UNSET)) for member in atom.members]
            record = self.earlier.records.get(atom.name)
            if record is not None and name in record.fields:
                self._recall(cell, record.fields[name].holds)
            while self._unread:
                self._read(*self._unread.pop())
        return cell

    def _recall(self, cell: Cell, names: frozenset[str]) -> None:
        for name in names:
            atom = scalar_named(name)
            if name in self._by_name:
                atom = self._object(self._by_name[name].value)
            elif name[0] == "*":
                atom = self.crowd(thing_named(name[1:]))
            elif name[0] == "!":
                atom = self.thing(thing_named(name[1:]))
            if atom is not None:
                cell.add(atom.alone)

    def _read(self, cell: Cell, value: Any) -> None:
        if value is not _UNSET:
            atom = self._atom_of(value, cell)
            if atom not in cell.atoms:
                cell.add(atom.alone)

    def _atom_of(self, value: Any, cell: Cell) -> Atom:
        kind = kind_of(value)
        if kind in GENERAL:
            if value != value:
                return NAN
            folds = cell.folds == "always" or (cell.folds == "at rest" and value in _AT_REST)
            return scalar(value) if folds and GENERAL[kind] not in cell.atoms else GENERAL[kind]
        if kind == "object":
            return self._object(value)
        if kind in CONTAINERS:
            return self._filled(value, kind, cell)
        return self.thing(value) if kind == "thing" else OPAQUE if kind == "opaque" else scalar(value)

    def _object(self, value: Any) -> Atom:
        if id(value) not in self._seen:
            known = self.known.get(id(value))
            if known is None:
                atom = self.crowd(type(value))
            elif (name := self._name_of(known)) in self.atoms:
                atom = self.atoms[name]
            else:
                atom = self._numbered(Atom("object", name, id(value) not in self._shared, value))
                atom.source = self.crowd(type(value)).source
                atom.is_code = known.is_code
            self._seen[id(value)] = atom, value
            atom.members.append(value)
            self._unread += [(cell, getattr(value, str(name), _UNSET)) for name, cell in atom.cells.items()]
        return self._seen[id(value)][0]

    def _filled(self, value: Any, kind: str, cell: Cell) -> Atom:
        key = identity(value)
        if key in self._seen and kind != "tuple":
            return self._seen[key][0]
        # Containers within containers share an atom from some depth on, or a deep value would make one a level.
        name = cell.name if cell.name.count("#") < 3 else "deep"
        atom = self.container(kind, name, arity_of(value))
        self._seen[key] = atom, value
        parts = atom.root.parts
        is_certain = (not atom.members or atom.frozen is not None) and atom.merged is None
        atom.members.append(value)
        longest = _MOST_INSTRUCTIONS if kind == "ints" else _LONGEST_FROZEN
        if kind == "dict":
            self._unread += [(parts[0], key) for key in value] + [(parts[1], item) for item in value.values()]
        elif is_certain and cell.folds == "always" and kind not in ("set", "deque") and len(value) <= longest:
            self._freeze(atom, value)
        else:
            atom.thaw()
            self._unread += [(parts[at if atom.arity >= 0 else 0], item) for at, item in enumerate(value)]
        return atom

    def _freeze(self, atom: Container, value: Any) -> None:
        items = []
        for at, item in enumerate(value):
            part = atom.root.parts[at if atom.arity >= 0 else 0]
            is_scalar = kind_of(item) in GENERAL
            items.append(scalar(item) if is_scalar else self._atom_of(item, part))
            part.add(items[-1].alone)
        before = self.earlier.containers.get(atom.name)
        names = [item.name if not item.exact or item.kind not in GENERAL else scalar_name(item.value) for item in items]
        agrees = len(atom.members) == 1 or atom.frozen == items
        if atom.merged is None and agrees and (before is None or before.frozen == names):
            atom.frozen = items
        else:
            atom.thaw()

    def unsteady_fields(self) -> set[tuple[type, str]]:
        """Returns the fields that the code changes, and that lie on the path to a known object which it uses."""
        found = set()
        for key in self._seen.keys() & self.known.keys():
            known = self.known[key]
            while known.owner is not None:
                name = str(known.path[len(known.owner.path)])
                known = known.owner
                owner = self.atoms.get(self._name_of(known))
                if owner is not None and name in owner.cells and self._varies(owner, name):
                    found.add((owner.source.cls, name))
        return found

    def _varies(self, owner: Atom, name: str) -> bool:
        cell = owner.cells[name]
        # What is filled on first use, as a dict often is, only seems to change. That is doubted until code has misfit.
        is_sure = bool(self.earlier.records) or self.hints.changes(owner.source.fields[name][1])
        changed = {atom.kind for atom in cell.atoms if isinstance(atom, Container) and atom.root.is_written}
        if changed - (set() if is_sure else {"dict"}):
            return True
        if cell.is_written and any(isinstance(atom, Container) for atom in cell.atoms):
            return True
        return cell.is_written and sum(is_sure or bool(atom.members) for atom in cell.atoms) > 1
