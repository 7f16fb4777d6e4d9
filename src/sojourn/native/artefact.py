"""What compiling gives: machine code, the layout of its memory, and all that it assumes of a run."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from sojourn.native.known import Path

# The names of the atoms that a field or a container may hold.
Names = frozenset[str]


@dataclass
class Field:
    """A field that the code uses. One that only ever has a single value takes no memory, and has no `form`."""

    holds: Names
    form: str
    offset: int
    is_written: bool
    # In bytes: how far from its owner the code takes its value to be, without looking.
    distance: int | None = None


@dataclass
class Record:
    """A known object, a thing, known objects that are alike, or the other instances of a class.

    The first two have an `address`, in bytes.
    """

    origin: str
    shape: int
    words: int
    fields: dict[str, Field]
    address: int = 0
    # The address of each known object, by its path.
    places: dict[Path, int] = field(default_factory=dict)


@dataclass
class Contents:
    """What some containers hold. The code may take the `frozen` items, one by one, for granted."""

    kind: str
    arity: int
    holds: list[Names]
    frozen: list[str] | None
    is_written: bool


@dataclass
class Plan:
    """The layout and the assumptions of some code, with everything under the name of its atom."""

    records: dict[str, Record] = field(default_factory=dict)
    containers: dict[str, Contents] = field(default_factory=dict)
    # The address of each text that the code refers to.
    texts: dict[str, int] = field(default_factory=dict)
    # The values of the modules' constants, by module and name.
    constants: dict[tuple[str, str], Any] = field(default_factory=dict)
    # For the collector, two numbers a shape: its words, and where in this list those with addresses are listed.
    layouts: list[int] = field(default_factory=list)
    # The bytes that the control block, known objects and literals take.
    size: int = 0
    can_start: bool = False
    # The paths that lead to known objects by their names, whether or not the code uses those.
    named: set[Path] = field(default_factory=set)
    # By number: each function that is called back, the type of its result, and whether it does without the mailbox.
    callbacks: list[tuple[str, str, bool]] = field(default_factory=list)
    # By number: the class of a vec's items, and whether they may be None.
    vec_types: list[tuple[str, bool]] = field(default_factory=list)
    # By number, from 1: the reason and the place.
    traps: list[tuple[str, str]] = field(default_factory=list)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("by_shape", "forms")}

    @cached_property
    def forms(self) -> dict[int, Any]:
        """What crossing has worked out for each shape so far."""
        return {}

    @cached_property
    def by_shape(self) -> dict[int, Record]:
        """The records by their shapes."""
        return {record.shape: record for record in self.records.values()}


@dataclass
class Program:
    """LLVM IR and its plan. `refusals` are the traps that stand for source outside the subset."""

    ir: str
    plan: Plan
    refusals: list[tuple[str, str]]


@dataclass
class Artefact:
    """Object code and its plan. It can be pickled, and tried on any run."""

    code: bytes
    plan: Plan
