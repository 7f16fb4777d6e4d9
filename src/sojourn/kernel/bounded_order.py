"""Finds the first of a long queue under an ORDER in which waiters pass each other, such as a critical ratio.

The waiters lie in nested boxes, by their own numbers. A box is opened only if the ORDER could be lowest within it.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, final

from librt.vecs import vec
from mypy_extensions import i64

from sojourn.kernel.block import Expression
from sojourn.kernel.boxes import Box, with_leaf, without_leaf
from sojourn.kernel.entity import Entity
from sojourn.kernel.expressions.reads import OWN, SAVEVALUES, reads_only
from sojourn.kernel.expressions.structures import MakeArray
from sojourn.kernel.order_kinds import ByKind, Kinds, by_kind, is_common
from sojourn.kernel.ranges import COMMON_NUMBER, OWN_NUMBER, Range, operation_of
from sojourn.kernel.sifting.values import value_or_none
from sojourn.kernel.simulation import Simulation
from sojourn.kernel.values import as_numbers

if TYPE_CHECKING:
    from sojourn.kernel.queueing import Request


@final
class BoundedOrder:
    """The parts of an ORDER. Unless `is_usable`, it has one that must be evaluated for each waiter.

    Args:
        key: Its expression.
        trusts_tables: Whether what a waiter looks up in a savevalue counts as its own, while that stays as it is.
        overtakes: Whether its queue has OVERTAKE.
    """

    def __init__(self, key: Expression, trusts_tables: bool, overtakes: bool) -> None:
        self.trusts_tables: Final = trusts_tables
        self.overtakes: Final = overtakes
        self.is_usable = True
        self.own: Final[list[Expression]] = []
        self.common: Final[list[Expression]] = []
        self.by_kind: Final[list[ByKind]] = []
        self.keys: Final[list[Range]] = []
        self.kinds: Final = Kinds(self.own, self.by_kind)
        for item in list(key.items) if isinstance(key, MakeArray) else [key]:
            self.keys.append(self._range(item))

    def _range(self, node: Expression) -> Range:
        if not is_common(node):
            operation, operands = operation_of(node)
            is_table = self.trusts_tables and operation == COMMON_NUMBER and reads_only(node, OWN | SAVEVALUES)
            if is_table or reads_only(node, OWN):
                self.own.append(node)
                return Range(OWN_NUMBER, [], len(self.own) - 1)
            if operation != COMMON_NUMBER:
                return Range(operation, [self._range(operand) for operand in operands], 0)
            kind = by_kind(node)
            if kind is None:
                self.is_usable = False
            else:
                self.by_kind.append(kind)
        self.common.append(node)
        return Range(COMMON_NUMBER, [], len(self.common) - 1)

    def contest(self, key: Expression, line: list[Request]) -> Contest:
        """Returns an index of those in a line. `key` is the ORDER itself."""
        contest = Contest(self, key)
        for request in line:
            contest.add(request)
        return contest


def _promises_more(box: Box, other: Box) -> bool:
    for at in range(i64(len(box.bounds))):
        if box.bounds[at] != other.bounds[at]:
            return box.bounds[at] < other.bounds[at]
    return box.tie < other.tie


@final
class Contest:
    """A queue's requests in a tree of boxes for each kind. The last number of each is its amount."""

    def __init__(self, order: BoundedOrder, key: Expression) -> None:
        self.order: Final = order
        self.key: Final = key
        self._joined: i64 = 0
        # Those that are yet to be put in a tree, with their turns.
        self._unplaced: dict[Request, int] = {}
        self._leaves: Final[dict[Request, Box]] = {}
        self._kinds: Final[dict[Request, str]] = {}
        self._roots: Final[dict[str, Box]] = {}
        # Whether the last search was of any use.
        self.can_tell = False
        # Of the search under way.
        self._common = vec[float]()
        self._best: Box | None = None

    def add(self, request: Request) -> None:
        """Hears that a request has joined the end of the line."""
        self._joined += 1
        self._unplaced[request] = self._joined

    def remove(self, request: Request) -> int:
        """Takes a request out, and returns its turn."""
        if request in self._unplaced:
            return self._unplaced.pop(request)
        leaf, kind = self._leaves.pop(request), self._kinds.pop(request)
        root = without_leaf(leaf)
        if root is None:
            del self._roots[kind]
        else:
            self._roots[kind] = root
        return leaf.tie

    def forget_rank(self, request: Request) -> None:
        """Has a request placed afresh."""
        if request in self._leaves:
            self._unplaced[request] = self.remove(request)

    def lowest(self, sim: Simulation, limit: float) -> Request | None:
        """Returns the first of the requests for at most `limit`; None if there is none, or if it cannot tell."""
        self.can_tell = False
        if not self._place_all(sim) or 4 * len(self._roots) > len(self._leaves):
            return None
        # The kind that promises most is searched first.
        kinds: list[tuple[Box, list[float]]] = []
        for root in self._roots.values():
            anyone = root
            while anyone.left is not None:
                anyone = anyone.left
            assert anyone.request is not None
            common = _numbers(self.order.common, sim, anyone.request.entity)
            if common is None:
                return None
            self._common = vec[float](common)
            self._bound(root)
            kinds.append((root, common))
            if _promises_more(root, kinds[0][0]):
                kinds[0], kinds[-1] = kinds[-1], kinds[0]
        self.can_tell = True
        self._best = None
        for root, numbers in kinds:
            self._common = vec[float](numbers)
            self._search(sim, root, limit)
        return self._winner()

    def _winner(self) -> Request | None:
        return None if self._best is None else self._best.request

    def _place_all(self, sim: Simulation) -> bool:
        while len(self._unplaced) > 0:
            request, tie = self._unplaced.popitem()
            numbers = _numbers(self.order.own, sim, request.entity)
            kind = None if numbers is None else self.order.kinds.of(sim, request.entity)
            if numbers is None or kind is None:
                self._unplaced[request] = tie
                return False
            numbers.append(request.amount if self.order.overtakes else 0.0)
            leaf = Box(request, vec[float](numbers), tie, len(self.order.keys))
            self._leaves[request] = leaf
            self._kinds[request] = kind
            self._roots[kind] = with_leaf(self._roots.get(kind), leaf)
        return True

    def _bound(self, box: Box) -> None:
        keys, bounds = self.order.keys, box.bounds
        for at in range(i64(len(keys))):
            bounds[at] = keys[at].work_out(box.lows, box.highs, self._common).low

    def _could_win(self, box: Box) -> bool:
        return self._best is None or _promises_more(box, self._best)

    def _search(self, sim: Simulation, box: Box, limit: float) -> None:
        if box.lows[len(box.lows) - 1] > limit or not self._could_win(box):
            return
        sim.charge(1)
        left, right = box.left, box.right
        if left is not None and right is not None:
            self._bound(left)
            self._bound(right)
            is_left_first = _promises_more(left, right)
            self._search(sim, left if is_left_first else right, limit)
            self._search(sim, right if is_left_first else left, limit)
            return
        assert box.request is not None
        value = self.key.value(sim, box.request.entity)
        ranks, bounds = [value] if isinstance(value, float) else as_numbers(value), box.bounds
        for at in range(len(ranks)):
            bounds[at] = ranks[at]
        if self._could_win(box):
            self._best = box


def _numbers(expressions: list[Expression], sim: Simulation, entity: Entity) -> list[float] | None:
    numbers: list[float] = []
    for expression in expressions:
        value = value_or_none(expression, sim, entity)
        if not isinstance(value, float):
            return None
        numbers.append(value)
    return numbers
