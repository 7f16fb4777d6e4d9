"""Splits a test into what it asks of a member of a crowd, and what it compares that with."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64

from sojourn.kernel.block import Expression
from sojourn.kernel.component import Variable
from sojourn.kernel.expressions.access import Age, Clock, WhenAged
from sojourn.kernel.expressions.arithmetic import Add, Subtract
from sojourn.kernel.expressions.basic import Constant
from sojourn.kernel.expressions.logic import RELATIONS, Chain, Compare, Junction, Not
from sojourn.kernel.expressions.reads import SAVEVALUES, UNKNOWN, own_parts, reads, reads_only, savevalues_read
from sojourn.kernel.ranges import COMMON_NUMBER, OWN_NUMBER, Range, operation_of
from sojourn.kernel.sifting.watching import can_be_watched

# A test with more alternatives than this is not split into them.
_MOST_CLAUSES: Final = 8
_OPERATORS: Final = {relation: operator for operator, relation in RELATIONS.items()}
_OPPOSITE: Final = {"<": ">=", "<=": ">", "==": "!=", "!=": "==", ">": "<=", ">=": "<"}


@final
class Term:
    """An expression that is added, with a sign of 1, or taken away, with -1."""

    def __init__(self, expression: Expression, sign: float) -> None:
        self.expression: Final = expression
        self.sign = sign


@final
class Bound:
    """Says that the sum of a member's terms is at most that of the outer ones or, if `strict`, is less."""

    def __init__(self, inner: list[Term], outer: list[Term], strict: bool, exact: bool) -> None:
        self.inner: Final = inner
        self.outer: Final = outer
        self.strict = strict
        # Whether the sums are the test's own sides. Terms that were moved across may round differently.
        self.exact = exact


@final
class Clause:
    """One way to pass a test: things that must all hold, though they may not be enough."""

    def __init__(self) -> None:
        # Tests of the member alone, and tests that do not read it.
        self.filters: list[Expression] = []
        self.gates: list[Expression] = []
        # The member's values that must equal the outer ones.
        self.inner_keys: list[Expression] = []
        self.outer_keys: list[Expression] = []
        self.bounds: list[Bound] = []
        # Comparisons such as `ABS(X$at - P$floor) < 2`, with the member's numbers in them and the outer ones.
        self.ranges: list[Range] = []
        self.inner_numbers: list[Expression] = []
        self.outer_numbers: list[Expression] = []
        # Members for whom these are equal form a group. One of them stands for all in the `group_tests`, and in the
        # outer keys and terms.
        self.grouped_by: list[Expression] = []
        self.group_tests: list[Expression] = []
        # Whether a group that fails by its tests, or by the rest, does so until a savevalue changes.
        self.tests_can_be_watched = False
        self.sides_can_be_watched = False

    def outer_sides(self) -> list[Expression]:
        """Returns all that the members' values are compared with."""
        return self.outer_keys + self.outer_numbers + [term.expression for bound in self.bounds for term in bound.outer]


@final
class Plan:
    """The clauses of a test. A member that meets none of them cannot pass.

    Args:
        test: The test, or None for one that all pass.
        inner: The flags of `reads` that stand for the member.
        outer: Those that may be read besides. Parts that read more are left out, unless time can only make them fail.
        in_groups: What is done with a part that mixes the member's values with others, as `X$ready[P$job]` does.
            It is bounded if it is arithmetic, or else evaluated once for each group of members with the same values.
            Otherwise it is left out, unless the others are savevalues, which are then taken to stay as they are.
    """

    def __init__(self, test: Expression | None, inner: i64, outer: i64, in_groups: bool) -> None:
        self.test: Final = test
        self.in_groups: Final = in_groups
        self.inner: i64 = inner
        self.outer: i64 = outer
        # The savevalues that go into the members' values.
        self.savevalues: list[Variable] = []
        self.clauses: list[Clause] = []
        for parts in _alternatives(test):
            clause = Clause()
            for part in parts:
                self._add(clause, part)
            for side in clause.group_tests + clause.outer_sides():
                clause.grouped_by += own_parts(side, inner)
            clause.tests_can_be_watched = all(can_be_watched(one, inner) for one in clause.group_tests)
            clause.sides_can_be_watched = all(can_be_watched(one, inner) for one in clause.outer_sides())
            self.clauses.append(clause)

    def uses_mixed_parts(self) -> bool:
        """Returns whether it puts the members in groups, or bounds a comparison."""
        return any(len(clause.grouped_by) + len(clause.ranges) > 0 for clause in self.clauses)

    def _is_inner(self, expression: Expression) -> bool:
        return reads_only(expression, self.inner if self.in_groups else self.inner | (self.outer & SAVEVALUES))

    def _is_of_group(self, expression: Expression) -> bool:
        mixes = reads_only(expression, self.inner | self.outer) and not reads_only(expression, self.inner)
        return self._is_outer(expression) or (self.in_groups and mixes)

    def _is_outer(self, expression: Expression) -> bool:
        return reads_only(expression, self.outer)

    def _add(self, clause: Clause, part: Expression) -> None:
        if self._is_outer(part):
            clause.gates.append(part)
        elif reads_only(part, self.inner):
            clause.filters.append(part)
        elif self.in_groups and isinstance(part, Compare) and not self._is_sum(part) and self._can_bound(part):
            clause.ranges.append(self._range(clause, part))
        elif isinstance(part, Compare) and self._add_comparison(clause, part):
            return
        elif self._is_inner(part):
            clause.filters.append(self._noted(part))
        elif self._is_of_group(part):
            clause.group_tests.append(part)

    def _is_sum(self, part: Compare) -> bool:
        terms = self._terms(part.left, 1.0) + self._terms(part.right, 1.0)
        return all(self._is_outer(term.expression) or self._is_inner(term.expression) for term in terms)

    def _can_bound(self, node: Expression) -> bool:
        if self._is_outer(node) or self._is_inner(node):
            return True
        operation, operands = operation_of(node)
        return operation != COMMON_NUMBER and all(self._can_bound(operand) for operand in operands)

    def _range(self, clause: Clause, node: Expression) -> Range:
        if self._is_outer(node):
            clause.outer_numbers.append(node)
            return Range(COMMON_NUMBER, [], len(clause.outer_numbers) - 1)
        if self._is_inner(node):
            clause.inner_numbers.append(node)
            return Range(OWN_NUMBER, [], len(clause.inner_numbers) - 1)
        operation, operands = operation_of(node)
        return Range(operation, [self._range(clause, operand) for operand in operands], 0)

    def _noted(self, expression: Expression) -> Expression:
        self.savevalues += savevalues_read(expression)
        return expression

    def _add_comparison(self, clause: Clause, part: Compare) -> bool:
        operator = _OPERATORS[part.relation]
        if operator == "!=":
            return False
        for inner, outer in ((part.left, part.right), (part.right, part.left)):
            if operator == "==" and reads_only(inner, self.inner) and self._is_of_group(outer):
                clause.inner_keys.append(inner)
                clause.outer_keys.append(outer)
                return True
        added = False
        if operator[0] != ">":
            added = self._add_bound(clause, part.left, part.right, operator == "<")
        if operator[0] != "<":
            added = self._add_bound(clause, part.right, part.left, operator == ">") or added
        return added

    def _add_bound(self, clause: Clause, lesser: Expression, greater: Expression, strict: bool) -> bool:
        terms = self._terms(lesser, 1.0) + self._terms(greater, -1.0)
        bound = Bound([], [], strict, len(terms) == 2)
        for term in terms:
            if self._is_of_group(term.expression) or (isinstance(term.expression, Clock) and term.sign > 0.0):
                bound.outer.append(Term(term.expression, -term.sign))
            elif self._is_inner(term.expression):
                bound.inner.append(term)
            else:
                return False
        if self.in_groups and len(bound.inner) == 0:
            # It says nothing of one member, and is better tested whole.
            return False
        for term in bound.inner:
            self._noted(term.expression)
        clause.bounds.append(bound)
        return True

    def _terms(self, side: Expression, sign: float) -> list[Term]:
        """A side as a sum, split only where it mixes the member's values with others."""
        if not reads_only(side, self.inner) and not self._is_outer(side):
            if isinstance(side, Age):
                return [Term(Clock(), sign), Term(WhenAged(Constant(0.0)), -sign)]
            if isinstance(side, Add):
                return self._terms(side.left, sign) + self._terms(side.right, sign)
            if isinstance(side, Subtract):
                return self._terms(side.left, sign) + self._terms(side.right, -sign)
        return [Term(side, sign)]


def narrows(test: Expression) -> bool:
    """Returns whether any part of a test can be used, as none of a Python function can."""
    return len(_alternatives(test)[0]) > 0


def _alternatives(test: Expression | None) -> list[list[Expression]]:
    """A test as an OR of ANDs. It ends before any part that may have an effect, which must not be skipped."""
    if test is None:
        return [[]]
    if reads(test) & UNKNOWN == 0:
        return _spread(test, False)
    if isinstance(test, Junction) and not test.either:
        first = _alternatives(test.left)
        return first if reads(test.left) & UNKNOWN != 0 else _both(first, _alternatives(test.right))
    return [[]]


def _both(first: list[list[Expression]], second: list[list[Expression]]) -> list[list[Expression]]:
    return first if len(first) * len(second) > _MOST_CLAUSES else [one + other for one in first for other in second]


def _spread(test: Expression, negated: bool) -> list[list[Expression]]:
    if isinstance(test, Not):
        return _spread(test.operand, not negated)
    if isinstance(test, Junction):
        first, second = _spread(test.left, negated), _spread(test.right, negated)
        if test.either == negated:
            return _both(first, second)
        if len(first) + len(second) <= _MOST_CLAUSES:
            return first + second
    if isinstance(test, Chain) and not negated:
        sides = test.operands
        return [[Compare(_OPERATORS[one], sides[at], sides[at + 1]) for at, one in enumerate(test.relations)]]
    if isinstance(test, Compare) and negated:
        return [[Compare(_OPPOSITE[_OPERATORS[test.relation]], test.left, test.right)]]
    return [[Not(test) if negated else test]]
