"""MCTS-Solver (Winands, Björnsson and Saito, 2008): minimax for the parts of the tree that end.

An average of random games approaches a forced win only slowly, and never shows that it is certain.
So a node whose value is known is *settled*. A terminal node is settled at once. Any other is
settled when all its children are, or when one of them is a proven win for the mover.
"""

from gamesearch.engines.mcts.tree import NONE, OPEN, PROVEN, Node, Tree
from gamesearch.protocols import CHANCE, A, S
from gamesearch.rules import Rules
from gamesearch.values import LOSS, WIN, clamp


def settle(tree: Tree[S, A], rules: Rules[S, A], index: int, every_action: bool) -> bool:
    """Settle a node if its children allow it. With `every_action`, the root waits for them all."""
    nodes, node = tree.nodes, tree.nodes[index]
    best, status, child = NONE, PROVEN, node.first_child
    while child != NONE:
        status = min(status, nodes[child].status)  # as sure as its least sure child
        if nodes[child].status > OPEN and (best == NONE or _beats(tree, rules, child, best, node)):
            best = child
        child = nodes[child].next_sibling
    waits = every_action and index == tree.root
    if best != NONE and not waits and _is_outright_win(tree, rules, best, node.player):
        status = PROVEN
    if status <= OPEN:
        return False
    for seat in range(rules.players):
        if node.player == CHANCE:
            tree.set_settled_value(index, seat, _settled_mean(tree, node, seat, NONE))
        else:
            tree.set_settled_value(index, seat, tree.settled_value(best, seat))
    node.preferred, node.distance, node.status = best, nodes[best].distance + 1, status
    return True


def _beats(
    tree: Tree[S, A], rules: Rules[S, A], index: int, rival: int, parent: Node[S, A]
) -> bool:
    """A tie goes to the earlier action, but for a surer value, a quicker win or a slower loss."""
    longer = tree.nodes[index].distance - tree.nodes[rival].distance
    if parent.player == CHANCE:
        return longer > 0  # nobody chooses, so this only finds the longest way to the end
    value, other = (
        tree.settled_value(index, parent.player),
        tree.settled_value(rival, parent.player),
    )
    if value != other:
        return value > other
    for seat in range(rules.players):
        if tree.settled_value(index, seat) != tree.settled_value(rival, seat):
            return False  # the choice matters to another seat, so it is made as MaxN makes it
    surer = tree.nodes[index].status - tree.nodes[rival].status
    if surer != 0:
        return (surer > 0) != (value == rules.bottom)  # but any estimate beats a proven loss
    return (value == rules.top and longer < 0) or (value == rules.bottom and longer > 0)


def _is_outright_win(tree: Tree[S, A], rules: Rules[S, A], index: int, mover: int) -> bool:
    """All the others must lose, since otherwise another winning move might change their values."""
    if mover == CHANCE or tree.nodes[index].status != PROVEN:
        return False
    for seat in range(rules.players):
        if tree.settled_value(index, seat) != (rules.top if seat == mover else rules.bottom):
            return False
    return True


def mix_with_settled(tree: Tree[S, A], node: Node[S, A], sampled: int, values: list[float]) -> None:
    """Turn the `values` of one sampled outcome into values for the chance `node`.

    Settled outcomes are never sampled, so a sample stands only for the unsettled ones. The settled
    ones are added at their known values, or the node's mean would leave them out.
    """
    share, index = 1.0, node.first_child
    while index != NONE:
        child = tree.nodes[index]
        if index != sampled and child.status > OPEN:
            share -= child.weight
        index = child.next_sibling
    if share < 1:
        for seat in range(tree.players):
            values[seat] = _settled_mean(tree, node, seat, sampled) + max(share, 0.0) * values[seat]


def _settled_mean(tree: Tree[S, A], node: Node[S, A], seat: int, skipped: int) -> float:
    """The settled outcomes' part of the mean. If that is all of it, it stays within their range."""
    total, least, most, index = 0.0, WIN, LOSS, node.first_child
    while index != NONE:
        child = tree.nodes[index]
        if index != skipped and child.status > OPEN:
            value = tree.settled_value(index, seat)
            total += child.weight * value
            least, most = min(least, value), max(most, value)
        index = child.next_sibling
    return clamp(total, least, most) if skipped == NONE else total
