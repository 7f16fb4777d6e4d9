"""The indexes that spare a long queue from being walked. They are built when first needed, and never saved."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, final

from mypy_extensions import i64

from sojourn.kernel.joint import joint_parts
from sojourn.kernel.ordering import rank_of, sortable_text
from sojourn.kernel.tree import Node, Tree

if TYPE_CHECKING:
    from sojourn.kernel.block import Expression
    from sojourn.kernel.bounded_order import Contest
    from sojourn.kernel.component import Variable
    from sojourn.kernel.queueing import Request
    from sojourn.kernel.resource import Resource
    from sojourn.kernel.simulation import Simulation
    from sojourn.kernel.split_order import SplitOrder

# Building an index costs about this many walks of the queue.
_STEADY: Final = 6


@final
class PriorityIndex:
    """The last request of each priority, so that joining a long mixed queue does not walk it."""

    def __init__(self, head: Request | None) -> None:
        self.lasts: Final[dict[float, Request]] = {}
        self.levels: Final[Tree[float]] = Tree()
        while head is not None:
            self.added(head)
            head = head.next

    def last_before(self, priority: float) -> Request | None:
        """The request behind which a new one of this priority goes."""
        last = self.lasts.get(priority)
        if last is not None:
            return last
        level = self.levels.first_from(priority)
        return None if level is None else self.lasts[level.key]

    def added(self, request: Request) -> None:
        """Hears that a request has been linked into the line."""
        following = request.next
        if following is not None and following.priority == request.priority:
            return
        if request.priority not in self.lasts:
            self.levels.add(Node(request.priority, request.priority, 0))
        self.lasts[request.priority] = request

    def removing(self, request: Request) -> None:
        """Hears that a request is about to be taken out of the line."""
        following = request.next
        if following is not None and following.priority == request.priority:
            return
        previous = request.previous
        if previous is not None and previous.priority == request.priority:
            self.lasts[request.priority] = previous
            return
        del self.lasts[request.priority]
        level = self.levels.first_from(request.priority)
        assert level is not None
        self.levels.remove(level)


@final
class KeyInputs:
    """The savevalues that an ORDER's expression reads. Its values can be kept while those stay as they are."""

    def __init__(self, variables: list[Variable]) -> None:
        self.variables: Final = variables
        self._numbers: Final[list[float]] = [0.0] * len(variables)
        self._edits: Final[list[int]] = [-1] * len(variables)
        self._unchanged: i64 = 0
        self.changes: i64 = 0
        self._lasted: i64 = 0

    def are_steady(self) -> bool:
        """Whether they have been the same at the last few calls, so that an index is likely to pay."""
        self._unchanged += 1
        for at, variable in enumerate(self.variables):
            number = variable.number
            if variable.edits != self._edits[at] or (number == number and number != self._numbers[at]):
                self._numbers[at] = number
                self._edits[at] = variable.edits
                self._lasted = self._unchanged or self._lasted
                self._unchanged = 0
                self.changes += 1
        return self._unchanged > _STEADY

    def change_within(self, calls: float) -> bool:
        """Whether of late they have lasted for fewer than so many calls of `are_steady`."""
        return self.changes > len(self.variables) and float(max(self._lasted, self._unchanged)) < calls


@final
class Lane:
    """The ranked requests of one kind, or that also wait for the same `partners` and so can be passed over together."""

    def __init__(self, name: str, partners: list[Resource]) -> None:
        self.name: Final = name
        self.partners: Final = partners
        self.tree: Final[Tree[Request]] = Tree()

    def is_closed(self) -> bool:
        """Whether one of the partners has nothing free."""
        for partner in self.partners:  # noqa: SIM110 (a generator would be slower)
            if partner.exhausted():
                return True
        return False


@final
class TurnIndex:
    """The requests in the order of their turns, each with its amount as its size.

    With a `key`, a request is unranked until it could first be served. So the key is evaluated, and can fail, no
    sooner than if the queue were walked.
    """

    def __init__(self, key: Expression | None, by_priority: bool, latest_first: bool, by_partners: bool) -> None:
        self.key: Final = key
        self.by_priority: Final = by_priority
        self.step: Final[i64] = -1 if latest_first else 1
        # Joint requests have lanes of their own only if `by_partners`.
        self.by_partners: Final = by_partners
        # If the key is the own part of a split ORDER, each kind of request has a lane.
        self.split: SplitOrder | None = None
        # With no key, what finds the first by a bounded ORDER. Either is for one `version` of the ORDER's kinds.
        self.contest: Contest | None = None
        self.version: i64 = -1
        self.main: Final = Lane("", [])
        self.lanes: Final[dict[str, Lane]] = {"": self.main}
        self.lane_of: Final[dict[Request, Lane]] = {}
        self.unranked: Final[Tree[Request]] = Tree()
        self.nodes: Final[dict[Request, Node[Request]]] = {}
        self.unranked_nodes: Final[dict[Request, Node[Request]]] = {}
        self.joined: i64 = 0
        # How many are ranked by a text, and how many by several keys.
        self.texts: i64 = 0
        self.lists: i64 = 0

    def add(self, request: Request) -> None:
        """Lists a request that has just joined the queue."""
        self.joined += self.step
        self._file(request, self.joined)
        if self.contest is not None:
            self.contest.add(request)

    def _file(self, request: Request, tie: i64) -> None:
        node = Node(request, -request.priority if self.by_priority else 0.0, tie, request.amount)
        if self.key is None:
            self._enter_lane(node, "")
        else:
            self.unranked_nodes[request] = self.unranked.add(node)

    def _enter_lane(self, node: Node[Request], name: str) -> None:
        request = node.item
        lane = self.main
        if name != "" or (self.by_partners and request.sibling is not None):
            partners: list[Resource] = []
            for one in joint_parts(request):
                if one is not request and one.resource is not None:
                    partners.append(one.resource)
            name = name or "\n".join([partner.name for partner in partners])
            if name not in self.lanes:
                self.lanes[name] = Lane(name, partners)
            lane = self.lanes[name]
            self.lane_of[request] = lane
        self.nodes[request] = lane.tree.add(node)

    def remove(self, request: Request) -> i64:
        """Takes a request out, and returns what its ties went by."""
        if self.contest is not None:
            self.contest.remove(request)
        if request in self.unranked_nodes:
            node = self.unranked_nodes.pop(request)
            self.unranked.remove(node)
        else:
            node = self.nodes.pop(request)
            lane = self.lane_of.pop(request, self.main)
            lane.tree.remove(node)
            if lane.tree.count == 0 and lane is not self.main:
                del self.lanes[lane.name]
            if node.text != "":
                self.texts -= 1
            elif node.keys is not None:
                self.lists -= 1
        return node.tie

    def forget_rank(self, request: Request) -> None:
        """Has a request ranked afresh."""
        if self.contest is not None:
            self.contest.forget_rank(request)
        if self.key is not None and request in self.nodes:
            self._file(request, self.remove(request))

    def rank_within(self, sim: Simulation, limit: float) -> bool:
        """Ranks the requests for at most `limit`. Returns False if their ranks are of kinds that have no order."""
        key = self.key
        node = self.unranked.first_within(limit)
        while key is not None and node is not None:
            request = node.item
            sim.charge(1)
            rank = rank_of(key, sim, request.entity)
            tie = self.remove(request)
            if isinstance(rank, float):
                node = Node(request, rank, tie, request.amount)
            elif isinstance(rank, list):
                node = Node(request, 0.0, tie, request.amount)
                node.keys = rank
                self.lists += 1
            else:
                node = Node(request, 0.0, tie, request.amount, sortable_text(str(rank)))
                self.texts += 1
            self._enter_lane(node, "" if self.split is None else self.split.kinds.of(sim, request.entity) or "")
            node = self.unranked.first_within(limit)
        return self.texts + self.lists == 0 or max(self.texts, self.lists) == len(self.nodes)
