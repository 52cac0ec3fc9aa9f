"""Looking for decisive moves, which win at once (Teytaud and Teytaud, 2010).

Sampling finds a single winning reply among fifty only after many visits, and by then the move that
allows it may lead the field. So some nodes are *checked*: all their moves are applied, with no
rollouts. That is done for the root, and for each of its moves before it can become the most
visited. It is done elsewhere if it costs no more than a simulation does.
"""

from typing import Generic

from gamesearch.engines.mcts.tree import NONE, OPEN, Node, Tree
from gamesearch.protocols import A, S

_STRETCHED = 4  # a budget is taken to cover this many times its nodes, as widths vary
_WIN_CREDIT, _MOST_CREDIT = 100, 2_000  # nodes


class Checks(Generic[S, A]):
    """Decides which of the root's moves to check. A check must not take all of a small budget."""

    budget: int  # nodes
    spent: int
    needed: int  # about how many nodes it would take to check every move
    leader: int  # the most visited of the root's edges
    threat: int  # the edge by which an opponent last won at once, which is tried first next time

    credit: int  # nodes that may be spent on peeking

    def start(self, budget: int) -> None:
        self.budget, self.spent, self.needed = budget, 0, 0
        self.leader = self.threat = NONE

    def would_lead(self, tree: Tree[S, A], index: int, child: Node[S], least_visits: int) -> bool:
        """Whether one more visit makes this edge the leader, or it leads and is unchecked."""
        visits = tree.edges[index].visits
        if index == self.leader:
            return child.applied < child.width
        if visits < least_visits:
            return False
        return not self.has_leader(tree) or visits >= max(1, tree.edges[self.leader].visits)

    def has_leader(self, tree: Tree[S, A]) -> bool:
        return self.leader != NONE and tree.edges[self.leader].status == OPEN

    def promote(self, tree: Tree[S, A], index: int, child: Node[S], nodes: int) -> bool:
        """Make an edge the leader. True if there are the nodes to check its `child` first."""
        cost, is_first = child.width - child.applied, not self.has_leader(tree)
        self.leader = index
        self.needed = max(self.needed, tree.nodes[tree.root].width * (1 + child.width))
        is_spare = nodes + cost <= self.budget if is_first else 2 * (self.spent + cost) <= nodes
        if cost == 0 or not (is_spare or self.covers(self.budget)):
            return False
        self.spent += cost
        return True

    def covers(self, nodes: int) -> bool:
        """Whether a search of that size should answer only with a move that has been checked."""
        return self.threat != NONE or self.needed // _STRETCHED <= nodes

    def may_peek(self) -> bool:
        """Each leaf earns a little credit, and a win that is found earns a lot."""
        self.credit += 1
        return self.credit > 0

    def count_peek(self, nodes: int, has_won: bool) -> None:
        self.credit = min(self.credit - nodes + has_won * _WIN_CREDIT, _MOST_CREDIT)

    def first_reply(self, tree: Tree[S, A], node: Node[S]) -> int:
        """The node's edge with the action that won last time (a killer move), or else its first."""
        if self.threat != NONE:
            for index in range(node.first_edge, node.first_edge + node.width):
                if tree.edges[index].action == tree.edges[self.threat].action:
                    return index
        return node.first_edge
