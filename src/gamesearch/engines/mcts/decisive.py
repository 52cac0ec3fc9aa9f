"""Looking for decisive moves, which win at once (Teytaud and Teytaud, 2010).

Sampling finds a single winning reply among fifty only after many visits, and by then the move that
allows it may lead the field. So moves are also applied with no rollout, in two ways.

A *check* adds all of a node's children to the tree. It is made at the root, and after each of the
root's moves before that move can become the most visited. So neither a win in one nor a loss in one
is missed. A *peek* tries a new leaf's moves before its rollout, and keeps nothing unless one wins.
"""

from typing import Generic

from gamesearch.engines.mcts import selection, solver
from gamesearch.engines.mcts.policies import MCTSRules
from gamesearch.engines.mcts.search import (
    BACK_UP,
    BEGIN,
    CHECK,
    PEEK,
    SELECT,
    SIMULATE,
    MonteCarlo,
)
from gamesearch.engines.mcts.tree import NOBODY, NONE, OPEN, PROVEN, Node, Tree
from gamesearch.protocols import CHANCE, A, S

_STRETCHED = 4  # a budget is taken to cover this many times its nodes, since widths vary
_WIN_CREDIT, _MOST_CREDIT = 40, 2_000  # nodes


class DecisiveMonteCarlo(MonteCarlo[S, A], Generic[S, A]):
    killers: list[int]  # for each seat, the edge by which it last won at once, to be tried first
    cursor: int  # the place, among a node's moves, that a check or a peek has reached

    leader: int  # the most visited of the root's edges
    has_threat: bool  # whether one of the root's moves has been found to lose at once
    checked: int  # nodes spent on checking the root's moves
    needed: int  # about how many it would take to check them all

    credit: int  # nodes that may be spent on peeking
    peeks_left: int
    is_past_killer: bool

    def __init__(
        self, rules: MCTSRules[S, A], tree_size: int, exploration: float, rollout_steps: int
    ) -> None:
        super().__init__(rules, tree_size, exploration, rollout_steps)
        self.killers = [NONE] * rules.players

    def find_root(self) -> None:
        super().find_root()
        self.leader, self.has_threat, self.checked, self.needed = NONE, False, 0, 0
        if self.tree.stretch == 0:  # the tree is new, or its edges have moved
            self.credit = 0
            for seat in range(self.rules.players):
                self.killers[seat] = NONE

    def run_phases(self, pause: int) -> None:
        super().run_phases(pause)
        if self.phase == PEEK:
            self.peek(pause)
        if self.phase == CHECK:
            self.check(pause)

    def begin_simulation(self) -> None:
        super().begin_simulation()
        root = self.tree.nodes[self.tree.root]
        if (
            self.phase == SELECT
            and root.player != CHANCE
            and (root.first_edge != NONE or self.add_edges(root, True))
            and 1 < root.width <= self.budget
            and not is_checked(root)
        ):
            self.phase, self.cursor = CHECK, 0

    def enter(self, node: Node[S], goes_on: bool) -> None:
        if self.steps == self.first_step + 1 and self.takes_the_lead(node):
            self.phase, self.cursor = CHECK, max(0, self.place_of_killer(node))
            return
        super().enter(node, goes_on)
        if self.phase == SIMULATE and node.player != CHANCE:
            self.begin_peek(node)

    def place_of_killer(self, node: Node[S]) -> int:
        """Where the mover's killer move is among the node's moves, or -1."""
        if (killer := self.killers[node.player]) != NONE:
            wanted = self.tree.edges[killer].action
            for place, action in enumerate(self.rules.options(node.state)):
                if action == wanted:
                    return place
        return -1

    # Checks.

    def takes_the_lead(self, child: Node[S]) -> bool:
        """Whether this visit makes a move of the root's the leader, and so it must be checked."""
        tree, index = self.tree, self.path[self.first_step].edge
        root, visits = tree.nodes[tree.root], tree.edges[index].visits
        if CHANCE in (root.player, child.player) or root.applied < root.width:
            return False
        if can_win_at_once(tree, self.rules.top, child, root.player):
            return False
        is_first = self.leader == NONE or tree.edges[self.leader].status > OPEN
        if not (self.every_action and self.needed <= self.budget):  # `analyse` checks them all
            if not is_first and visits < max(1, tree.edges[self.leader].visits):
                return False
            if visits == 0 and self.rollout_steps == 0:
                return False  # valuing it takes no nodes, and may show that a check is no use
        self.leader = index
        if child.first_edge == NONE and not self.add_edges(child, True):
            return False
        self.needed = max(self.needed, root.width * (1 + child.width))
        return not is_checked(child) and self.spend_on_check(child.width - child.applied, is_first)

    def spend_on_check(self, cost: int, is_first: bool) -> bool:
        """A budget too small to check every move gives the checks about half of its nodes."""
        is_spare = (
            self.nodes + cost <= self.budget
            if is_first
            else 2 * (self.checked + cost) <= self.nodes
        )
        if not (is_spare or self.covers(self.budget)):
            return False
        self.checked += cost
        return True

    def covers(self, nodes: int) -> bool:
        """Whether a search of that size should answer only with a move that has been checked."""
        return self.has_threat or self.needed // _STRETCHED <= nodes

    def check(self, pause: int) -> None:
        rules, tree, node = self.rules, self.tree, self.tree.nodes[self.index]
        while not is_checked(node):
            if self.nodes >= pause or self.work >= self.most_work:
                return
            index = node.first_edge + self.cursor % node.width
            if tree.edges[index].child == NONE:
                child = self.apply_edge(node, index)
                if tree.nodes[child].status > OPEN:
                    solver.settle_edge(tree, rules, self.index, index)
                    selection.rescore(tree, rules, node, index, self.exploration)
            self.cursor += 1
            self.work += 1
        if self.steps == self.first_step:
            self.phase = BEGIN
            return
        if can_win_at_once(tree, rules.top, node, NOBODY):
            self.killers[node.player] = node.best
            if self.steps == self.first_step + 1:
                self.has_threat = True
                if node.status == OPEN and self.leader == self.path[self.first_step].edge:
                    self.leader = NONE
        if node.status > OPEN:
            self.phase = BACK_UP
        elif self.is_leaf(node, node.width == 1):
            self.begin_rollout(node, self.rollout_steps)
        else:
            self.phase = SELECT

    # Peeks.

    def begin_peek(self, node: Node[S]) -> None:
        """The killer move is always tried. The others are tried as often as that has paid."""
        place = self.place_of_killer(node)
        self.cursor, self.peeks_left = max(0, place), int(place >= 0)
        self.credit, self.is_past_killer = min(self.credit + 1, _MOST_CREDIT), place < 0
        if self.credit >= self.tree.nodes[self.tree.root].width:
            self.peeks_left = len(self.rules.options(self.state))
        if self.peeks_left > 0:
            self.phase = PEEK

    def peek(self, pause: int) -> None:
        rules, node, state = self.rules, self.tree.nodes[self.index], self.state
        actions = rules.options(state)
        while self.peeks_left > 0:
            if self.nodes >= pause:
                return
            self.nodes += 1
            after = rules.apply(state, actions[self.cursor % len(actions)])
            if rules.is_terminal(after) and rules.payoff(after, node.player) >= rules.top:
                self.credit += _WIN_CREDIT * self.is_past_killer
                is_listed = node.first_edge != NONE or self.add_edges(node, True)
                self.phase = CHECK if is_listed else SIMULATE
                return
            self.credit -= self.is_past_killer
            self.cursor += 1
            self.peeks_left -= 1
            self.is_past_killer = True
        self.phase = SIMULATE


def can_win_at_once(tree: Tree[S, A], top: float, node: Node[S], but: int) -> bool:
    """Whether any seat `but` one is known to win here. Unless the rest lose, it stays open."""
    if node.best == NONE or node.player in (CHANCE, but):
        return False
    edge = tree.edges[node.best]
    return edge.status == PROVEN and edge.value == top and tree.nodes[edge.child].distance == 0


def is_checked(node: Node[S]) -> bool:
    return 0 < node.width == node.applied or (node.status > OPEN and node.distance == 1)
