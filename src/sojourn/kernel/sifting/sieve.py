"""An index of a crowd by the values that a test asks of each member."""

from __future__ import annotations

import math
from typing import Final, final

from mypy_extensions import i64

from sojourn.kernel.block import Expression
from sojourn.kernel.component import Subject, Variable
from sojourn.kernel.entity import Entity
from sojourn.kernel.expressions.reads import ASKER, ITEM, OWN
from sojourn.kernel.sifting.bounds import Entry, Limits, gather, inserted, removed
from sojourn.kernel.sifting.plan import Bound, Clause, Plan, Term
from sojourn.kernel.sifting.values import key_of_values, name_of_values, value_or_none
from sojourn.kernel.sifting.watching import watch
from sojourn.kernel.simulation import Simulation
from sojourn.kernel.sleepers import Sleeper

# A limit on how many are found that is never reached.
ALL: Final = 1 << 60
# A search of so few costs less than an index does.
SHORT: Final = 24
# Putting a member in an index costs about as much as testing it so many times.
BUILDING: Final = 6
# And looking at a group, as so many tests.
_GROUP: Final = 2
# Far more than the share of its terms by which a sum can be rounded.
_SLACK: Final = 1e-13


def _number(expression: Expression, sim: Simulation, entity: Entity) -> float:
    value = value_or_none(expression, sim, entity)
    return value if isinstance(value, float) else math.nan


def _sum(terms: list[Term], slack: float, sim: Simulation, entity: Entity) -> float:
    """The sum of some terms, each moved by a share of itself; NaN if one is no number."""
    total = 0.0
    for term in terms:
        value = _number(term.expression, sim, entity)
        total += term.sign * value + slack * math.fabs(value)
    return total if total - total == 0.0 else math.nan


def _limit(bound: Bound, sim: Simulation, entity: Entity) -> float:
    limit = _sum(bound.outer, 0.0 if bound.exact else _SLACK, sim, entity)
    if limit != limit:
        return math.inf
    return math.nextafter(limit, -math.inf) if bound.exact and bound.strict else limit


def _fails(tests: list[Expression], sim: Simulation, entity: Entity) -> bool:
    for test in tests:
        value = value_or_none(test, sim, entity)
        if not isinstance(value, float):
            return False
        if value == 0.0:
            return True
    return False


@final
class Inputs:
    """Some savevalues, as they were when it was made."""

    def __init__(self, savevalues: list[Variable]) -> None:
        self._savevalues: Final = savevalues
        self._numbers: Final = [variable.number for variable in savevalues]
        self._changes: Final = [variable.edits for variable in savevalues]
        self._have_changed = False

    def have_changed(self) -> bool:
        """Returns whether any may hold something else now, or did when this was last asked."""
        for at in range(len(self._savevalues)):
            variable = self._savevalues[at]
            number = variable.number
            if variable.edits != self._changes[at] or (number == number and number != self._numbers[at]):
                self._have_changed = True
        return self._have_changed


@final
class _Member:
    """What a member's values are evaluated for, and its turn."""

    def __init__(self, entity: Entity, item: object, rank: float, tie: i64, known: bool) -> None:
        self.known: Final = known
        self.entity: Final = entity
        self.item: Final = item
        self.rank: Final = rank
        self.tie: Final[i64] = tie

    def stand_in(self, sim: Simulation, inner: i64, entity: Entity) -> Entity:
        """Has expressions read this member. Returns the entity to evaluate them for, in place of this one."""
        if inner & ITEM != 0:
            sim.item = self.item
        if inner & ASKER != 0:
            sim.asker = self.entity
        return self.entity if inner & OWN != 0 else entity


@final
class _Group(Sleeper):
    """The members with one `name`: a tree for each key, and one for those whose key could not be told."""

    def __init__(self, index: _Index, name: object) -> None:
        super().__init__()
        self.index: Final = index
        self.name: Final = name
        self.trees: dict[object, Entry] = {}
        # Where the clause has groups, the member that stands for all.
        self.anyone: _Member | None = None

    def wake(self) -> None:
        super().wake()
        self.index.awake[self] = None

    def gather(self, sim: Simulation, entity: Entity, most: i64, found: list[Entry]) -> bool:
        """Adds the members that may pass. Returns False if none does, and it will be woken before any can."""
        clause = self.index.clause
        if self.name is not None and _fails(clause.group_tests, sim, entity):
            return not (clause.tests_can_be_watched and self._sleep(sim, entity, clause.group_tests))
        highest = [math.inf if self.name is None else _limit(bound, sim, entity) for bound in clause.bounds]
        limits = Limits(highest, clause.ranges, [_number(one, sim, entity) for one in clause.outer_numbers])
        key = None if self.name is None else key_of_values(clause.outer_keys, sim, entity)
        if key is None:
            for tree in self.trees.values():
                gather(tree, limits, most, found)
            return True
        root = self.trees.get(key)
        gather(root, limits, most, found)
        gather(self.trees.get(None), limits, most, found)
        if self.anyone is None or not clause.sides_can_be_watched or None in self.trees:
            return True
        if root is not None and limits.admit(root.least):
            return True
        return not self._sleep(sim, entity, clause.outer_sides())

    def _sleep(self, sim: Simulation, entity: Entity, reasons: list[Expression]) -> bool:
        if all(watch(sim, entity, self, reason, []) for reason in reasons):
            return True
        self.wake()
        return False


@final
class _Index:
    """The members by one clause. Those whose group could not be told form one with no name."""

    def __init__(self, clause: Clause) -> None:
        self.clause: Final = clause
        self.entries: dict[object, Entry] = {}
        self.groups: dict[object, _Group] = {}
        self.awake: dict[_Group, None] = {}

    def add(self, sim: Simulation, entity: Entity, member: object, rank: float, tie: i64, known: bool) -> None:
        clause = self.clause
        if known and _fails(clause.filters, sim, entity):
            return
        numbers: list[float] = []
        for bound in clause.bounds:
            number = _sum(bound.inner, 0.0 if bound.exact else -_SLACK, sim, entity) if known else math.nan
            numbers.append(number if number == number else -math.inf)
        for one in clause.inner_numbers:
            number = _number(one, sim, entity) if known else math.nan
            numbers += [number, -number] if number == number else [-math.inf, -math.inf]
        entry = Entry(member, rank, tie, numbers)
        entry.key = key_of_values(clause.inner_keys, sim, entity) if known else None
        entry.group = name_of_values(clause.grouped_by, sim, entity) if known else None
        self.entries[member] = entry
        group = self.groups.get(entry.group)
        if group is None:
            group = _Group(self, entry.group)
            self.groups[entry.group] = group
        group.trees[entry.key] = inserted(group.trees.get(entry.key), entry)
        if group not in self.awake:
            group.wake()

    def remove(self, member: object) -> None:
        entry = self.entries.pop(member, None)
        if entry is None:
            return
        group = self.groups[entry.group]
        group.anyone = None
        root = removed(group.trees[entry.key], entry)
        if root is not None:
            group.trees[entry.key] = root
            return
        del group.trees[entry.key]
        if len(group.trees) == 0:
            group.wake()
            del self.awake[group]
            del self.groups[entry.group]


@final
class Sieve:
    """Finds, in turn, the members that may pass a test: all who do, and few others. The caller then tests those.

    Where the test has two plans, with groups and without, it takes the other whenever one has cost enough. The
    `listener` subscribes to whatever is found by name on the way. `Plan` explains the other arguments.
    """

    def __init__(self, test: Expression | None, inner: i64, outer: i64, listener: Subject | None) -> None:
        self._plan = Plan(test, inner, outer, False)
        self._other = Plan(test, inner, outer, True)
        self._can_change: Final = self._other.uses_mixed_parts()
        self._listener: Final = listener
        self._indexes = [_Index(clause) for clause in self._plan.clauses]
        self._inputs = Inputs(self._plan.savevalues)
        self._members: Final[dict[object, _Member]] = {}
        # Since the indexes were made: the searches, and their steps less what those who have left were worth.
        self._searches: i64 = 0
        self._wasted: i64 = 0
        # How long the better plan is kept, in searches of everyone; and the steps of a search under the other.
        self._patience: i64 = BUILDING
        self._other_steps: i64 = 0

    def add(self, sim: Simulation, entity: Entity, member: object, rank: float, tie: i64, known: bool = True) -> None:
        """Adds a member, whose values are evaluated for the entity and `sim.item`. One not `known` is always found."""
        if self._can_change:
            self._members[member] = _Member(entity, sim.item, rank, tie, known)
        # A savevalue may come back to what it was, and the values worked out meanwhile would be wrong.
        known = known and not self._inputs.have_changed()
        for index in self._indexes:
            index.add(sim, entity, member, rank, tie, known)

    def remove(self, member: object) -> None:
        """Takes a member out, if it is in."""
        if self._can_change and self._members.pop(member, None) is not None:
            self._wasted = max(0, self._wasted - SHORT)
        for index in self._indexes:
            index.remove(member)

    def first(self, sim: Simulation, entity: Entity, most: i64) -> list[Entry]:
        """Returns the first so many that may pass, with the outer values evaluated for the entity."""
        if self._can_change:
            self._review(sim)
        return self.first_again(sim, entity, most)

    def first_again(self, sim: Simulation, entity: Entity, most: i64) -> list[Entry]:
        """Does what `first` does, and keeps to the plan of the last search, so that the list starts as that did."""
        reader = sim.reader
        sim.reader = self._listener
        found: list[Entry] = []
        steps: i64 = 0
        for index in self._indexes:
            if len(index.awake) > 0 and not _fails(index.clause.gates, sim, entity):
                steps += _GROUP * len(index.awake)
                self._gather(sim, index, entity, most, found)
        sim.reader = reader
        steps += len(found)
        sim.charge(1 + steps)
        self._wasted += max(0, steps - SHORT)
        return found

    def _gather(self, sim: Simulation, index: _Index, entity: Entity, most: i64, found: list[Entry]) -> None:
        if len(index.clause.grouped_by) == 0:
            for group in index.awake:
                group.gather(sim, entity, most, found)
            return
        groups = list(index.awake)
        index.awake = {}
        for group in groups:
            anyone = group.anyone
            if anyone is None:
                # The last of a dict is found at once, whatever has been taken out.
                key, root = group.trees.popitem()
                group.trees[key] = root
                anyone = self._members[root.member]
                group.anyone = anyone
            if group.gather(sim, anyone.stand_in(sim, self._plan.inner, entity), most, found):
                index.awake[group] = None

    def _review(self, sim: Simulation) -> None:
        """Makes the indexes again if a savevalue that went into them has changed, or if they do little good."""
        self._searches += 1
        is_stale = self._inputs.have_changed()
        steps: i64 = ALL if is_stale else self._wasted // self._searches
        patience = self._patience if steps <= self._other_steps else BUILDING
        if not is_stale and self._wasted <= patience * max(SHORT, len(self._members)):
            return
        if is_stale and self._searches > 2 * BUILDING:
            self._patience = BUILDING
        else:
            self._plan, self._other = self._other, self._plan
            self._other_steps = steps
            self._patience = min(2 * self._patience, 1 << 30)
        for index in self._indexes:
            for group in index.groups.values():
                group.wake()
        self._indexes = [_Index(clause) for clause in self._plan.clauses]
        self._inputs = Inputs(self._plan.savevalues)
        self._searches = 0
        self._wasted = 0
        for member, one in self._members.items():
            entity = one.stand_in(sim, self._plan.inner, sim.nobody)
            for index in self._indexes:
                index.add(sim, entity, member, one.rank, one.tie, one.known)


@final
class Walk:
    """Goes through those whom a sieve finds, in turn. Nothing that the test reads may change meanwhile."""

    def __init__(self, sieve: Sieve, entity: Entity, expected: i64) -> None:
        self._sieve: Final = sieve
        self._entity: Final = entity
        self._most: i64 = max(expected, 1)
        self._found: list[Entry] = []
        self._at: i64 = 0
        self._is_whole = False

    def next(self, sim: Simulation) -> Entry | None:
        """Returns the next one, or None after the last."""
        if self._at == len(self._found) and not self._is_whole:
            if self._at == 0:
                self._found = self._sieve.first(sim, self._entity, self._most)
            else:
                self._found = self._sieve.first_again(sim, self._entity, self._most)
            self._is_whole = len(self._found) < self._most
            self._most = min(self._most, ALL >> 3) * 8
        if self._at == len(self._found):
            return None
        self._at += 1
        return self._found[self._at - 1]
