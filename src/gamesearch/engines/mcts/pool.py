"""The tree's nodes, in bounded memory. Shared by both modes."""

from collections import defaultdict
from typing import Generic

from gamesearch.engines.mcts.node import UNREACHED, Node
from gamesearch.protocols import A, S

MOST_SOUGHT = 2_000  # nodes looked through for a new root


def same_state(first: object, second: object) -> bool:
    return first == second


class Pool(Generic[S, A]):
    """A discarded subtree is taken apart only as its nodes are needed, so it costs no pause."""

    nodes: list[Node[S, A]]
    settled: list[float]  # for each node, a value for each seat
    queue: list[int]
    size: int
    used: int
    spare: int  # discarded subtrees, chained as siblings
    full: bool

    def __init__(self, size: int) -> None:
        self.nodes = defaultdict(Node)  # type: ignore[assignment]
        self.settled = {}  # type: ignore[assignment]
        self.queue = [0] * MOST_SOUGHT
        self.size, self.used, self.spare, self.full = size, 0, 0, False

    def take(self, parent: int) -> int:
        """A blank node, or 0 if there is no room."""
        place = self.spare
        if place != 0:
            self.spare = self.nodes[place].sibling
            self.discard(self.nodes[place].child)
        elif self.used < self.size:
            self.used += 1
            place = self.used
        else:
            self.full = True
            return 0
        node = self.nodes[place]
        node.parent, node.status, node.total = parent, UNREACHED, 0.0
        node.child = node.sibling = node.visits = node.outdone_by = node.distance = 0
        return place

    def discard(self, first: int) -> None:
        """Give up a node, its later siblings and all below them."""
        if first != 0:
            last = self.nodes[first]
            while last.sibling != 0:
                last = self.nodes[last.sibling]
            last.sibling, self.spare = self.spare, first

    def find(self, root: int, state: S) -> int:
        """The node of `state`, among the shallowest that have children; or 0."""
        queue, count, looked = self.queue, 1, 0
        queue[0] = root
        for index in range(MOST_SOUGHT):
            if index == count or looked > 4 * MOST_SOUGHT:
                break
            node = self.nodes[queue[index]]
            if same_state(node.state, state):
                return queue[index]
            place = node.child
            while place != 0 and count < MOST_SOUGHT:
                if self.nodes[place].child != 0:
                    queue[count] = place
                    count += 1
                place, looked = self.nodes[place].sibling, looked + 1
        return 0

    def detach(self, place: int) -> None:
        node = self.nodes[place]
        parent = self.nodes[node.parent]
        if parent.child == place:
            parent.child = node.sibling
        else:
            before = self.nodes[parent.child]
            while before.sibling != place:
                before = self.nodes[before.sibling]
            before.sibling = node.sibling
        node.parent = node.sibling = 0
