"""Alpha-beta and Star1 as a student works them: left to right, once, in exact fractions."""

import math
from collections.abc import Generator
from fractions import Fraction

from attrs import frozen

from gamesearch.engines.minimax import recurse
from gamesearch.errors import UsageError, shown
from gamesearch.protocols import CHANCE
from gamesearch.trees.layout import LEAF, Layout
from gamesearch.trees.numerals import Number, displayed, exact

Bound = Fraction | float  # a float is an infinity
_Calls = Generator[tuple[int, Bound, Bound], Fraction, Fraction]


@frozen
class Cut:
    """A node left early. Its `bound` is at or below `alpha`, or at or above `beta`."""

    bound: Fraction
    alpha: Bound
    beta: Bound

    def __str__(self) -> str:
        reason = "<=" if self.bound <= self.alpha else ">="
        return (
            f"value {reason} {displayed(self.bound)}, "
            f"window ({displayed(self.alpha)}, {displayed(self.beta)})"
        )


class Pruning:
    """Star1 takes every leaf to lie from `least` to `most`: by default, as the leaves do."""

    def __init__(self, layout: Layout, leaf_range: tuple[Number, Number] | None = None) -> None:
        if layout.players != 1 and layout.total is None:
            raise UsageError(
                "Alpha-beta needs one player's gain to be the other's loss, and this tree is not a "
                "constant-sum game for two. Nothing in it can be pruned."
            )
        self._layout = layout
        self.least, self.most = _checked_range(layout, leaf_range)
        self.visited = bytearray(len(layout.movers))
        self.cuts: dict[int, Cut] = {}
        self.value = recurse(self._search, 0, -math.inf, math.inf)

    def _search(self, node: int, alpha: Bound, beta: Bound) -> _Calls:
        """Read `yield child, alpha, beta` as a recursive call."""
        self.visited[node] = True
        mover = self._layout.movers[node]
        if mover == LEAF:
            return self._layout.leaves[node][0]
        return (yield from (self._star1 if mover == CHANCE else self._alphabeta)(node, alpha, beta))

    def _alphabeta(self, node: int, alpha: Bound, beta: Bound) -> _Calls:
        first, *others = self._layout.children[node]
        maximising = self._layout.movers[node] == 0
        value = yield first, alpha, beta
        for child in others:
            if value >= beta if maximising else value <= alpha:
                self.cuts[node] = Cut(value, alpha, beta)
                break
            if maximising:
                value = max(value, (yield child, max(alpha, value), beta))
            else:
                value = min(value, (yield child, alpha, min(beta, value)))
        return value

    def _star1(self, node: int, alpha: Bound, beta: Bound) -> _Calls:
        least, most, layout = self.least, self.most, self._layout
        searched, rest = Fraction(0), Fraction(1)
        for child in (child for child in layout.children[node] if layout.odds[child]):
            odds = layout.odds[child]
            rest -= odds
            # The child's values at which even the best, or the worst, of the rest cannot matter.
            low = alpha if alpha == -math.inf else (alpha - searched - rest * most) / odds
            high = beta if beta == math.inf else (beta - searched - rest * least) / odds
            value = yield child, max(low, least), min(high, most)
            searched += odds * value
            if rest and not low < value < high:
                bound = searched + rest * (most if value <= low else least)
                self.cuts[node] = Cut(bound, alpha, beta)
                return bound
        return searched


def _checked_range(
    layout: Layout, given: tuple[Number, Number] | None
) -> tuple[Fraction, Fraction]:
    values = [payoffs[0] for payoffs in layout.leaves.values()]
    least, most = min(values), max(values)
    if given is None:
        return least, most
    if not (isinstance(given, tuple | list) and len(given) == 2):
        raise UsageError(f"The range of the leaves must be two numbers, not {shown(given)}.")
    low, high = map(exact, given)
    if not low <= least <= most <= high:
        raise UsageError(
            f"The range from {displayed(low)} to {displayed(high)} must hold every leaf, but the "
            f"leaves run from {displayed(least)} to {displayed(most)}."
        )
    return low, high
