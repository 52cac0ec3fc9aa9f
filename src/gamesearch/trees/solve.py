"""Solving a tree as a student would on paper, in exact fractions.

`backward_induction` finds every node's value and best move, from the leaves up. `AlphaBetaTrace`
then shows which nodes a search could have skipped. It makes one pass from left to right, with none
of the real engine's refinements, so its cutoffs are those that a textbook finds.
"""

import math
from collections.abc import Generator
from fractions import Fraction

from attrs import frozen

from gamesearch.engines.minimax import recurse
from gamesearch.errors import UsageError, shown
from gamesearch.protocols import CHANCE
from gamesearch.trees import storage
from gamesearch.trees.storage import LEAF, NodeTable, Number, Payoffs, exact_sum, short_text

_MAX_TOTAL_BITS = 2**32  # in all the values of a tree together

Bound = Fraction | float  # the only floats are -inf and +inf
Search = Generator[tuple[int, Bound, Bound], Fraction, Fraction]


@frozen
class Solution:
    payoffs: list[Payoffs]  # for each node
    best_child: dict[int, int]  # for each node where a player moves


def backward_induction(table: NodeTable) -> Solution:
    """Each player takes the first move that pays them most, and chance takes the weighted mean."""
    payoffs: list[Payoffs] = [()] * len(table.movers)
    best_child: dict[int, int] = {}
    bits = 0
    # In preorder children follow their parent, so going backwards solves the children first.
    for node in reversed(range(len(table.movers))):
        mover, children = table.movers[node], table.children[node]
        if mover == LEAF:
            payoffs[node] = table.leaves[node]
        elif mover == CHANCE:
            payoffs[node] = _expected_payoffs(table, node, payoffs)
            bits += sum(2 * mean.denominator.bit_length() for mean in payoffs[node])
            if bits > _MAX_TOTAL_BITS:
                raise UsageError(storage.VALUES_TOO_LONG)
        else:
            best_child[node] = max(children, key=lambda child: payoffs[child][mover])
            payoffs[node] = payoffs[best_child[node]]
    return Solution(payoffs, best_child)


def _expected_payoffs(table: NodeTable, node: int, payoffs: list[Payoffs]) -> Payoffs:
    def mean(seat: int) -> Fraction:
        return exact_sum(table.odds[child] * payoffs[child][seat] for child in table.children[node])

    if table.constant_sum is None:
        return tuple(map(mean, range(table.players)))
    first = mean(0)
    return first, table.constant_sum - first  # the second player gets the rest


def fails_low(result: Fraction, alpha: Bound, beta: Bound, lowest: Fraction) -> bool:
    """Whether a result outside its window is an upper bound on the value, and not a lower one."""
    # Star1 can shrink a window to (lowest, lowest). Every value is then at least beta.
    return result <= alpha and beta > lowest


@frozen
class Cutoff:
    """Why a node was left early: `bound` shows that its value is outside (`alpha`, `beta`)."""

    bound: Fraction
    alpha: Bound
    beta: Bound
    lowest: Fraction  # no leaf is below this

    def __str__(self) -> str:
        alpha, beta = (
            short_text(end) if isinstance(end, Fraction) else f"{end:+}"
            for end in (self.alpha, self.beta)
        )
        relation = "<=" if fails_low(self.bound, self.alpha, self.beta, self.lowest) else ">="
        return f"value {relation} {short_text(self.bound)}, window ({alpha}, {beta})"


class AlphaBetaTrace:
    """The nodes that alpha-beta visits, and its cutoffs. Values are the first player's.

    Each node is searched with a window (alpha, beta). Max can already get alpha elsewhere, and Min
    can already hold Max to beta, so a value outside the window cannot change anyone's choice.
    """

    def __init__(self, table: NodeTable, leaf_range: tuple[Number, Number] | None = None) -> None:
        if not table.can_be_pruned:
            raise UsageError(
                "Alpha-beta needs one player's gain to be the other's loss, and this tree is not a "
                "constant-sum game for two. Nothing in it can be pruned."
            )
        self._table = table
        self.lowest, self.highest = _range_of_leaves(table, leaf_range)
        self.visited = bytearray(len(table.movers))
        self.cutoffs: dict[int, Cutoff] = {}
        self.value = recurse(self._search, 0, -math.inf, math.inf)

    def _search(self, node: int, alpha: Bound, beta: Bound) -> Search:
        """Read `yield child, alpha, beta` as a recursive call, which `recurse` makes for us."""
        self.visited[node] = True
        mover = self._table.movers[node]
        if mover == LEAF:
            return self._table.leaves[node][0]
        return (yield from (self._star1 if mover == CHANCE else self._alphabeta)(node, alpha, beta))

    def _alphabeta(self, node: int, alpha: Bound, beta: Bound) -> Search:
        first, *others = self._table.children[node]
        is_max = self._table.movers[node] == 0
        value = yield first, alpha, beta
        for child in others:
            if value >= beta if is_max else value <= alpha:  # the opponent will avoid this node
                self.cutoffs[node] = Cutoff(value, alpha, beta, self.lowest)
                break
            if is_max:
                value = max(value, (yield child, max(alpha, value), beta))
            else:
                value = min(value, (yield child, alpha, min(beta, value)))
        return value

    def _star1(self, node: int, alpha: Bound, beta: Bound) -> Search:
        """Star1 is alpha-beta for a chance node. It stops once the mean must miss the window."""
        table, lowest, highest = self._table, self.lowest, self.highest
        total, unseen = Fraction(0), Fraction(1)  # the weighted sum so far, and the odds left
        for child in (child for child in table.children[node] if table.odds[child]):
            odds = table.odds[child]
            unseen -= odds
            # If the child is worth `low` or less, the mean cannot pass alpha even if every unseen
            # outcome has the highest value. In the same way, `high` or more puts it past beta.
            low = alpha if alpha == -math.inf else (alpha - total - unseen * highest) / odds
            high = beta if beta == math.inf else (beta - total - unseen * lowest) / odds
            value = yield child, max(low, lowest), min(high, highest)
            total += odds * value
            if unseen and not low < value < high:
                bound = total + unseen * (highest if value <= low else lowest)
                self.cutoffs[node] = Cutoff(bound, alpha, beta, lowest)
                return bound
        return total


def _range_of_leaves(table: NodeTable, given: object) -> tuple[Fraction, Fraction]:
    values = [payoffs[0] for payoffs in table.leaves.values()]
    lowest, highest = min(values), max(values)
    if given is None:
        return lowest, highest
    if not (isinstance(given, tuple | list) and len(given) == 2):
        raise UsageError(f"The range of the leaves must be two numbers, not {shown(given)}.")
    low, high = map(storage.to_fraction, given)
    if not low <= lowest <= highest <= high:
        raise UsageError(
            f"The range from {short_text(low)} to {short_text(high)} must hold every leaf, but the "
            f"leaves run from {short_text(lowest)} to {short_text(highest)}."
        )
    return low, high
