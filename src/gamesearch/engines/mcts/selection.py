"""Selecting one of a node's unsettled edges: an action by its score, or an outcome by its odds.

Looking at every edge is quickest if there are few. For a wide node, the edges are read as a binary
tree, in which the one at place `i` is above those at `2i + 1` and `2i + 2`. Each edge's `summary`
covers itself and all below it: the highest score among actions, or the total odds of outcomes.
Selecting or changing one of `n` edges then takes about log `n` steps.
"""

from gamesearch.engines.mcts.policies import MCTSRules
from gamesearch.engines.mcts.tree import NONE, OPEN, Edge, Node, Tree
from gamesearch.protocols import CHANCE, A, S
from gamesearch.values import LOSS, WIN

WIDE = 48  # edges
_STRIDE = 2**31 - 1  # a prime, so that steps of this size come to every edge once


def untried_action(tree: Tree[S, A], rules: MCTSRules[S, A], node: Node[S]) -> int:
    """The next action that has had no visit, or NONE. Unless ordered, they come shuffled."""
    while node.tried < node.width:
        place = node.tried if rules.ordered else node.first_try + node.tried * _STRIDE
        index = node.first_edge + place % node.width
        edge = tree.edges[index]
        if edge.visits + edge.pending == 0:
            edge.score = WIN
            return index
        node.tried += 1
    return NONE


def best_action(tree: Tree[S, A], rules: MCTSRules[S, A], node: Node[S], exploration: float) -> int:
    """The action to which the selection policy gives the highest score. That is its `score`."""
    if node.width > WIDE:
        return _best_of_many(tree, rules, node, exploration)
    edges, policy, has_cycle = tree.edges, rules.selection, tree.has_cycle
    rate = exploration * policy.exploration_rate(node.visits)
    best, best_score = NONE, LOSS
    for index in range(node.first_edge, node.first_edge + node.width):
        edge = edges[index]
        if edge.status == OPEN:
            if has_cycle and edge.child != NONE and tree.nodes[edge.child].mark == tree.stretch:
                score = rules.endless  # from here it leads back, whatever it is worth elsewhere
            elif edge.pending:
                score = _score(rules, edge, rate)
            else:
                mean = edge.value if edge.visits else rules.middle
                score = policy.score(mean, edge.visits, edge.weight, rate)
            if score > best_score:
                best, best_score = index, score
    edges[best].score = best_score
    return best


def _score(rules: MCTSRules[S, A], edge: Edge[A], rate: float) -> float:
    """A pending visit counts as a loss (a virtual loss), so that the next one goes elsewhere."""
    visits, mean = edge.visits + edge.pending, edge.value if edge.visits else rules.middle
    if edge.pending:
        mean += (rules.bottom - mean) * edge.pending / visits
    return rules.selection.score(mean, visits, edge.weight, rate)


def _best_of_many(
    tree: Tree[S, A], rules: MCTSRules[S, A], node: Node[S], exploration: float
) -> int:
    """Every score rises with the node's visits, but so slowly that we seldom need new ones."""
    edges, first = tree.edges, node.first_edge
    if node.visits >= node.rescore_at:
        node.rescore_at = node.visits + node.visits // 4 + 1
        rate = exploration * rules.selection.exploration_rate(node.rescore_at)
        for index in range(first, first + node.width):
            edge = edges[index]
            edge.score = _score(rules, edge, rate) if edge.status == OPEN else LOSS
        summarise(tree, node)
    place, highest = 0, edges[first].summary
    while edges[first + place].score < highest:
        place = 2 * place + (1 if edges[first + 2 * place + 1].summary == highest else 2)
    return first + place


def rescore(
    tree: Tree[S, A], rules: MCTSRules[S, A], node: Node[S], index: int, exploration: float
) -> None:
    """Call this when an edge of a wide node, or of a chance node, has changed."""
    edge = tree.edges[index]
    if node.player != CHANCE:
        if node.rescore_at == 0:
            return  # it has no scores yet
        rate = exploration * rules.selection.exploration_rate(node.rescore_at)
        edge.score = _score(rules, edge, rate) if edge.status == OPEN else LOSS
    elif edge.status == OPEN:
        return
    place = index - node.first_edge
    while place >= 0:
        _summarise_one(tree, node, place)
        place = (place - 1) >> 1


def summarise(tree: Tree[S, A], node: Node[S]) -> None:
    for place in range(node.width - 1, -1, -1):
        _summarise_one(tree, node, place)


def _summarise_one(tree: Tree[S, A], node: Node[S], place: int) -> None:
    edges, first, is_chance = tree.edges, node.first_edge, node.player == CHANCE
    edge = edges[first + place]
    summary = _open_odds(edge) if is_chance else edge.score
    for below in range(first + 2 * place + 1, first + min(2 * place + 3, node.width)):
        other = edges[below].summary
        summary = summary + other if is_chance else max(summary, other)
    edge.summary = summary


def random_outcome(tree: Tree[S, A], node: Node[S], fraction: float) -> int:
    """The outcome at that `fraction` of the way through the odds of the unsettled ones."""
    edges, first, place = tree.edges, node.first_edge, 0
    left = fraction * edges[first].summary
    while True:
        own, below = _open_odds(edges[first + place]), 2 * place + 1
        lower = edges[first + below].summary if below < node.width else 0.0
        upper = edges[first + below + 1].summary if below + 1 < node.width else 0.0
        # Rounding must never lead to a part that has no odds.
        if own > 0 and (left < own or lower + upper == 0):
            return first + place
        left -= own
        if lower > 0 and (left < lower or upper == 0):
            place = below
        else:
            place, left = below + 1, left - lower


def _open_odds(edge: Edge[A]) -> float:
    return edge.weight if edge.status == OPEN else 0.0
