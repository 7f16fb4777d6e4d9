"""The free members of a large pool, sorted so that the best are found without ranking them all."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64

from sojourn.kernel.tree import Node, Tree


@final
class Shelves:
    """Places in a pool's list of members. Each is on one shelf at most, in order of a key and then of place."""

    def __init__(self) -> None:
        # By what their members have in common, such as where they stand. None is empty.
        self.trees: Final[dict[object, Tree[object]]] = {}
        self.nodes: Final[dict[int, Node[object]]] = {}

    def put(self, at: i64, shelf: object, key: float) -> None:
        """Puts a place that is on no shelf on one."""
        tree = self.trees.get(shelf)
        if tree is None:
            tree = Tree()
            self.trees[shelf] = tree
        self.nodes[at] = tree.add(Node(shelf, key, at))

    def discard(self, at: i64) -> None:
        """Takes a place off its shelf, if it is on one."""
        if at in self.nodes:
            node = self.nodes.pop(at)
            tree = self.trees[node.item]
            tree.remove(node)
            if tree.count == 0:
                del self.trees[node.item]
