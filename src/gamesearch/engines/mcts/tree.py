"""The search tree, which has a fixed amount of memory and is kept from one move to the next.

A node is a state, and an edge is a move from it. Equal states share one node, however they were
reached (a transposition), so strictly this is a graph, and it may have cycles. Nodes and edges are
in two arrays, and refer to each other by index. One node's edges lie side by side.
"""

from collections import defaultdict
from typing import Generic

from gamesearch.engines.layout import Byte, Int32, Kept, struct
from gamesearch.protocols import A, S
from gamesearch.rules import require_hashable

NONE = 0  # the index of no node, and of no edge
NOBODY = -2

# What is known of a node. The last two are "settled": there is nothing left to search below it.
OPEN = 0
ESTIMATED = 1  # searched out to the budget's depth, where the evaluator gave the values
PROVEN = 2

DEFAULT_SIZE = 300_000
SPARE_SHARE = 4  # of a tree, which is the most that is kept when room must be made


@struct
class Node(Generic[S]):
    state: Kept[S]
    visits: int
    mark: int  # see `Tree.stretch`
    depth: Int32  # under a depth limit, the decisions from the root; otherwise 0
    player: Int32
    was_root: bool
    is_awaited: bool  # it is in the batch that is being gathered

    first_edge: Int32  # NONE until its moves are listed
    width: Int32  # how many moves it has, or 0 if they have not been counted
    applied: Int32  # how many of them have a child
    unsettled: Int32

    # For `selection.py`.
    tried: Int32  # how far the round that tries each move once has got
    first_try: Int32
    rescore_at: int  # visits

    # For `solver.py`.
    status: Byte
    best: Int32  # the settled edge that the mover would play
    settled_odds: float  # at a chance node, the probability of its settled outcomes
    distance: Int32  # how many steps best play takes to the end, if settled or guaranteed
    guaranteed_to: Int32  # a seat that can force an end worth `guarantee`, or NOBODY
    guarantee: float


@struct
class Edge(Generic[A]):
    action: Kept[A]  # or outcome
    weight: float  # the action's prior, or the outcome's probability
    visits: int
    value: float  # for the mover: the child's, as it was at the last visit by this edge
    score: float  # see `selection.py`
    summary: float
    child: Int32  # NONE until the action is applied
    pending: Int32  # visits that wait for a batch
    status: Byte  # the child's, once a visit by this edge has found it settled


class StateIndex(Generic[S]):
    """Finds a state's node. Native mode has a hash table of its own in place of the dict."""

    def __init__(self) -> None:
        self._nodes: dict[object, int] = {}

    def forget(self) -> None:
        self._nodes = {}

    def find(self, nodes: list[Node[S]], used: int, state: S, depth: int) -> int:
        try:
            return self._nodes.get((state, depth) if depth else state, NONE)
        except TypeError:
            require_hashable("state", state)
            raise

    def add(self, index: int, state: S, depth: int) -> None:
        """Call this straight after `find` has failed."""
        self._nodes[(state, depth) if depth else state] = index


class Tree(Generic[S, A]):
    nodes: list[Node[S]]
    edges: list[Edge[A]]
    index: StateIndex[S]
    root: int

    # Each of these has a number for every node and seat, at `node * players + seat`.
    means: list[float]  # of the node's visits, until it is settled; then its true values
    settled: list[float]  # the values of its `best` edge, or the mean of its settled outcomes
    players: int

    size: int  # the root and the edges count, since no edge has more than one child
    nodes_used: int
    edges_used: int
    full: bool

    # A walk down the tree is made of stretches with no luck in them. Each has a new number, with
    # which it marks its nodes. Meeting that mark again means that play is going round in a circle.
    stretch: int
    has_cycle: bool

    def __init__(self, size: int, players: int) -> None:
        self.size, self.players, self.index = size, players, StateIndex()
        self.clear()

    def clear(self) -> None:
        # Dicts stand in for the arrays, so that they take memory only as they fill.
        self.nodes, self.edges = defaultdict(Node), defaultdict(Edge)  # type: ignore[assignment]
        self.means, self.settled = {}, {}  # type: ignore[assignment]
        self.forget()

    def forget(self) -> None:
        """Unlike `clear`, this frees no nodes: they stay allocated, to be written over."""
        self.root, self.nodes_used, self.edges_used, self.stretch = NONE, 0, 0, 0
        self.full = self.has_cycle = False
        self.index.forget()

    def find(self, state: S, depth: int) -> int:
        return self.index.find(self.nodes, self.nodes_used, state, depth)

    def add_node(self, state: S, depth: int, player: int) -> int:
        """Add a state that `find` has just failed to find."""
        index = self.nodes_used + 1
        node = self.nodes[index]
        node.state, node.depth, node.player = state, depth, player
        node.visits = node.mark = node.rescore_at = node.distance = 0
        node.width = node.applied = node.unsettled = node.tried = node.first_try = 0
        node.first_edge = node.best = NONE
        node.was_root = node.is_awaited = False
        node.status, node.settled_odds, node.guaranteed_to, node.guarantee = OPEN, 0.0, NOBODY, 0.0
        for place in range(index * self.players, (index + 1) * self.players):
            self.means[place] = self.settled[place] = 0.0
        self.index.add(index, state, depth)
        self.nodes_used = index
        return index

    def has_room(self, edges: int) -> bool:
        """A node has all its edges or none, or a proof might miss one."""
        self.full = self.full or self.edges_used + edges >= self.size
        return not self.full

    def add_edge(self, action: A, weight: float) -> None:
        self.edges_used += 1
        edge = self.edges[self.edges_used]
        edge.action, edge.weight, edge.child, edge.status = action, weight, NONE, OPEN
        edge.visits = edge.pending = 0
        edge.value = edge.score = edge.summary = 0.0

    def mean(self, index: int, seat: int) -> float:
        return self.means[index * self.players + seat]

    def reuse(self, state: S, spare: "Tree[S, A]", most_kept: int) -> bool:
        """Make the node of `state` the root, if it has moves. Otherwise forget everything.

        What lies above the new root is left where it is, until the tree is half full. To come back
        to an earlier root, with no cycle to lead there, is to begin a new game.
        """
        index = NONE if self.root == NONE else self.find(state, 0)
        if index not in (NONE, self.root):
            if self.nodes[index].was_root and not self.has_cycle:
                index = NONE
            elif self.full or 2 * self.edges_used > self.size:
                spare.copy_from(self, index, min(most_kept, spare.size - 1))
                self.copy_from(spare, spare.root, spare.size)
                index = self.root
        if index == NONE or self.nodes[index].first_edge == NONE:
            self.forget()
            return False
        self.root, self.nodes[index].was_root = index, True
        return True

    def plant(self, state: S, player: int) -> None:
        self.find(state, 0)
        self.root = self.add_node(state, 0, player)
        self.nodes[self.root].was_root = True

    def copy_from(self, source: "Tree[S, A]", root: int, most: int) -> None:
        """Become the part of `source` below `root`, breadth first, as far as `most` edges.

        This is Cheney's copying collector: the nodes that have been copied are themselves the
        queue. A node whose edges do not fit keeps its values, and is a leaf again.
        """
        self.forget()
        self.copy_node(source, root)
        index, players = 1, self.players
        while index <= self.nodes_used:
            original = -self.nodes[index].mark
            old = source.nodes[original]
            if old.first_edge != NONE and self.edges_used + old.width <= most:
                self.copy_edges(source, old, self.nodes[index])
                for seat in range(players):
                    self.settled[index * players + seat] = source.settled[original * players + seat]
            index += 1
        self.root, self.has_cycle = 1, source.has_cycle

    def copy_node(self, source: "Tree[S, A]", original: int) -> int:
        old, players = source.nodes[original], self.players
        index = self.find(old.state, old.depth)
        if index == NONE:
            index = self.add_node(old.state, old.depth, old.player)
            node = self.nodes[index]
            node.visits, node.status, node.distance = old.visits, old.status, old.distance
            node.mark = -original  # which is no stretch's number
            for seat in range(players):
                self.means[index * players + seat] = source.means[original * players + seat]
        return index

    def copy_edges(self, source: "Tree[S, A]", old: Node[S], node: Node[S]) -> None:
        shift = self.edges_used + 1 - old.first_edge
        for original in range(old.first_edge, old.first_edge + old.width):
            was = source.edges[original]
            self.add_edge(was.action, was.weight)
            edge = self.edges[original + shift]
            edge.visits, edge.value, edge.status = was.visits, was.value, was.status
            edge.summary = was.summary
            edge.child = NONE if was.child == NONE else self.copy_node(source, was.child)
        node.first_edge, node.width = old.first_edge + shift, old.width
        node.applied, node.unsettled = old.applied, old.unsettled
        node.best = NONE if old.best == NONE else old.best + shift
        node.settled_odds = old.settled_odds
        node.guaranteed_to, node.guarantee = old.guaranteed_to, old.guarantee
