"""The search tree, which has a fixed amount of memory and is kept from one move to the next.

All nodes are in one array, and refer to each other by their indexes in it. A node has the index of
its first child, and each child that of the next, so every node is the same size.
"""

from collections import defaultdict
from typing import Generic

from gamesearch.engines.layout import Kept, struct
from gamesearch.protocols import A, S

NONE = 0  # the index of no node

# What is known of a node. The last two are "settled": there is nothing left to search below it.
UNTRIED = 0  # its action has not been applied yet
OPEN = 1
ESTIMATED = 2  # searched out to the budget's depth, where the evaluator gave the values
PROVEN = 3

DEFAULT_SIZE = 300_000
MOST_SOUGHT = 2_000  # nodes that are looked through for the next search's root


@struct
class Node(Generic[S, A]):
    state: Kept[S]
    action: Kept[A]  # or the outcome, that leads here
    weight: float  # that action's prior, or that outcome's probability
    player: int

    parent: int
    first_child: int
    next_sibling: int

    visits: int
    total: float  # of the visits' values, for the player who chose `action`

    # For the solver.
    status: int
    # A settled child that the mover would play. In a settled node it is the best child. In an open
    # one it is a child that scores above the one being explored, or else NONE.
    preferred: int
    distance: int  # once settled, how many steps best play takes to the end


class Tree(Generic[S, A]):
    nodes: list[Node[S, A]]
    settled: list[float]  # for each settled node, a value for each seat
    players: int
    root: int

    size: int
    used: int
    discarded: int  # the first of the subtrees whose nodes can be used again, chained as siblings
    full: bool
    queue: list[int]  # room for `find`

    def __init__(self, size: int, players: int) -> None:
        self.size, self.players, self.queue = size, players, [NONE] * MOST_SOUGHT
        self.clear()

    def clear(self) -> None:
        # Dicts stand in for the arrays, so that they take memory only as they fill.
        self.nodes = defaultdict(Node)  # type: ignore[assignment]
        self.settled = {}  # type: ignore[assignment]
        self.forget()

    def forget(self) -> None:
        """Unlike `clear`, this takes no time: the nodes stay allocated, to be written over."""
        self.root, self.used, self.discarded, self.full = NONE, 0, NONE, False

    def children(self, node: Node[S, A]) -> list[int]:
        indexes, index = [], node.first_child
        while index != NONE:
            indexes.append(index)
            index = self.nodes[index].next_sibling
        return indexes

    def settled_value(self, index: int, seat: int) -> float:
        return self.settled[index * self.players + seat]

    def set_settled_value(self, index: int, seat: int, value: float) -> None:
        self.settled[index * self.players + seat] = value

    def read_settled_values(self, index: int, values: list[float]) -> None:
        for seat in range(self.players):
            values[seat] = self.settled[index * self.players + seat]

    def add(self, parent: int) -> int:
        """A blank node, or `NONE` if there is no room."""
        index = self.discarded
        if index != NONE:
            self.discarded = self.nodes[index].next_sibling
            self.discard(self.nodes[index].first_child)
        elif self.used < self.size:
            self.used += 1
            index = self.used
        else:
            self.full = True
            return NONE
        node = self.nodes[index]
        node.parent, node.status, node.total = parent, UNTRIED, 0.0
        node.first_child = node.next_sibling = node.preferred = NONE
        node.visits = node.distance = 0
        return index

    def discard(self, first: int) -> None:
        """Give up a node, its later siblings and all below them.

        They are taken apart only as `add` needs them, so even a large subtree causes no pause.
        """
        if first != NONE:
            last = self.nodes[first]
            while last.next_sibling != NONE:
                last = self.nodes[last.next_sibling]
            last.next_sibling, self.discarded = self.discarded, first

    def reuse(self, state: S) -> bool:
        """Make the node of `state` the root, and discard the rest. False if there is none."""
        found = NONE if self.root == NONE else self.find(state)
        if found == NONE or found != self.root:
            if found != NONE:
                self.detach(found)
            self.discard(self.root)
            self.root, self.full = found, False
        return found != NONE

    def find(self, state: S) -> int:
        """A breadth-first search for `state`, among the shallowest nodes that have children."""
        queue, count, seen = self.queue, 1, 0
        queue[0] = self.root
        for head in range(MOST_SOUGHT):
            if head == count or seen > 4 * MOST_SOUGHT:
                break
            node = self.nodes[queue[head]]
            if node.state == state:
                return queue[head]
            index = node.first_child
            while index != NONE and count < MOST_SOUGHT:
                if self.nodes[index].first_child != NONE:
                    queue[count] = index
                    count += 1
                index, seen = self.nodes[index].next_sibling, seen + 1
        return NONE

    def detach(self, index: int) -> None:
        node = self.nodes[index]
        parent = self.nodes[node.parent]
        if parent.first_child == index:
            parent.first_child = node.next_sibling
        else:
            before = self.nodes[parent.first_child]
            while before.next_sibling != index:
                before = self.nodes[before.next_sibling]
            before.next_sibling = node.next_sibling
        node.parent = node.next_sibling = NONE
