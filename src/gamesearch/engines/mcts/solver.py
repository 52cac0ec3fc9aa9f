"""MCTS-Solver (Winands, Björnsson and Saito, 2008): minimax for the parts of the tree that end.

An average of random games approaches a forced win only slowly, and never shows that it is certain.
So a node whose value is known is *settled*. A terminal node is settled at once. Any other is
settled when all its children are, or when one of them is a proven win for the mover.

A node on a cycle may never be settled, but a player can still be sure of some result from it. That
is its *guarantee*, the pessimistic bound of score-bounded MCTS (Cazenave and Saffidine, 2010). By
following it, a player who is ahead gets to the end.
"""

from gamesearch.engines.mcts.policies import MCTSRules
from gamesearch.engines.mcts.tree import NONE, OPEN, PROVEN, Node, Tree
from gamesearch.protocols import CHANCE, A, S
from gamesearch.values import LOSS, WIN, clamp

_MOST_COMPARED = 256  # edges, at each visit, for a guarantee


def settle_leaf(tree: Tree[S, A], index: int, values: list[float], status: int) -> None:
    for seat in range(tree.players):
        tree.means[index * tree.players + seat] = values[seat]
    tree.nodes[index].status = status


def settle_edge(tree: Tree[S, A], rules: MCTSRules[S, A], index: int, settled: int) -> None:
    """Tell a node that the child of one of its edges is settled. That may settle the node too."""
    node = tree.nodes[index]
    _count_settled(tree, rules, index, settled)
    if node.status == OPEN and (node.unsettled == 0 or _is_outright_win(tree, rules, node)):
        _settle(tree, rules, index)
    elif node.status > OPEN:  # a root that is won, and goes on searching its other moves
        node.distance = tree.nodes[tree.edges[node.best].child].distance + 1


def _count_settled(tree: Tree[S, A], rules: MCTSRules[S, A], index: int, settled: int) -> None:
    node, edge, players = tree.nodes[index], tree.edges[settled], tree.players
    edge.status, edge.visits = tree.nodes[edge.child].status, max(1, edge.visits)
    node.unsettled -= 1
    if node.player == CHANCE:
        node.settled_odds += edge.weight
        share = edge.weight / node.settled_odds
    else:
        edge.value, share = tree.mean(edge.child, node.player), 0.0
    if node.best == NONE or (
        _beats(tree, rules, node, settled, node.best)
        and (node.status == OPEN or _are_alike(tree, edge.child, index))
    ):
        node.best, share = settled, share if node.player == CHANCE else 1.0
    for seat in range(players):
        old = tree.settled[index * players + seat]
        new = tree.mean(edge.child, seat)
        tree.settled[index * players + seat] = new if share == 1 else old + share * (new - old)


def _settle(tree: Tree[S, A], rules: MCTSRules[S, A], index: int) -> None:
    """The edges are compared again in their order, so that ties do not depend on the sampling."""
    node, edges, status = tree.nodes[index], tree.edges, PROVEN
    best, outright = node.best, _is_outright_win(tree, rules, node)
    if not outright:
        best = node.first_edge
    for each in range(node.first_edge, node.first_edge + node.width):
        child = edges[each].child
        if child == NONE or tree.nodes[child].status == OPEN:
            continue
        if not outright:
            status = min(status, edges[each].status)  # as sure as its least sure child
        elif not _are_alike(tree, child, edges[best].child):
            continue
        if _beats(tree, rules, node, each, best):
            best = each
    if edges[best].status == OPEN:  # a quicker win, which was proven by way of another parent
        _count_settled(tree, rules, index, best)
    for seat in range(tree.players):
        is_chance = node.player == CHANCE
        value = _expectation(tree, node, seat) if is_chance else tree.mean(edges[best].child, seat)
        tree.means[index * tree.players + seat] = value
    node.best, node.status = best, status
    node.distance = tree.nodes[edges[best].child].distance + 1


def _beats(
    tree: Tree[S, A], rules: MCTSRules[S, A], parent: Node[S], edge: int, rival: int
) -> bool:
    """A tie goes to the earlier action, but for a surer value, a quicker end or a slower loss."""
    one, other = tree.edges[edge].child, tree.edges[rival].child
    longer = tree.nodes[one].distance - tree.nodes[other].distance
    if parent.player == CHANCE:
        return longer > 0  # nobody chooses, so this only finds the longest way to the end
    value = tree.mean(one, parent.player)
    if value != tree.mean(other, parent.player):
        return value > tree.mean(other, parent.player)
    if not _are_alike(tree, one, other):
        return False  # the choice matters to another seat, so it is made as MaxN makes it
    surer = tree.nodes[one].status - tree.nodes[other].status
    if surer != 0:
        return (surer > 0) != (value == rules.bottom)  # but any estimate beats a proven loss
    if rules.players == 1 or value > rules.middle:
        return longer < 0
    return value == rules.bottom and longer > 0


def _are_alike(tree: Tree[S, A], one: int, other: int) -> bool:
    seat = 0
    while seat < tree.players and tree.mean(one, seat) == tree.mean(other, seat):
        seat += 1
    return seat == tree.players


def _is_outright_win(tree: Tree[S, A], rules: MCTSRules[S, A], node: Node[S]) -> bool:
    """All the others must lose, since otherwise another winning move might change their values."""
    edge = tree.edges[node.best]
    if node.player == CHANCE or edge.status != PROVEN:
        return False
    for seat in range(rules.players):
        if tree.mean(edge.child, seat) != (rules.top if seat == node.player else rules.bottom):
            return False
    return True


def _expectation(tree: Tree[S, A], node: Node[S], seat: int) -> float:
    """The mean of the outcomes, which rounding must not take out of their range."""
    total, least, most = 0.0, WIN, LOSS
    for index in range(node.first_edge, node.first_edge + node.width):
        edge = tree.edges[index]
        value = tree.mean(edge.child, seat)
        total += edge.weight * value
        least, most = min(least, value), max(most, value)
    return clamp(total, least, most)


def raise_guarantee(
    tree: Tree[S, A], rules: MCTSRules[S, A], node: Node[S], visited: int, seat: int
) -> None:
    """After a visit by one edge, see whether `seat` can now force a better end, or a sooner one."""
    value, steps = guarantee_of(tree, visited, seat), _steps(tree, visited)
    if node.player == seat:
        _offer(rules, node, seat, value, steps)
        if node.best != NONE:
            _offer(rules, node, seat, guarantee_of(tree, node.best, seat), _steps(tree, node.best))
    elif value > LOSS and node.applied == node.width <= _MOST_COMPARED:
        least, most, mean = value, value, 0.0
        for index in range(node.first_edge, node.first_edge + node.width):
            value = guarantee_of(tree, index, seat)
            if value == LOSS:
                return
            least, most = min(least, value), max(most, value)
            mean += tree.edges[index].weight * value
            steps = max(steps, _steps(tree, index))
        _offer(
            rules, node, seat, clamp(mean, least, most) if node.player == CHANCE else least, steps
        )


def _offer(rules: MCTSRules[S, A], node: Node[S], seat: int, value: float, steps: int) -> None:
    if value > rules.endless and (
        node.guaranteed_to != seat
        or value > node.guarantee
        or (value == node.guarantee and steps < node.distance)
    ):
        node.guaranteed_to, node.guarantee, node.distance = seat, value, steps


def guarantee_of(tree: Tree[S, A], edge: int, seat: int) -> float:
    """What `seat` can force after an edge, or LOSS if nothing is known."""
    index = tree.edges[edge].child
    if index == NONE:
        return LOSS
    child = tree.nodes[index]
    if child.status == PROVEN:
        return tree.mean(index, seat)
    return child.guarantee if child.status == OPEN and child.guaranteed_to == seat else LOSS


def _steps(tree: Tree[S, A], edge: int) -> int:
    return tree.nodes[tree.edges[edge].child].distance + 1
