"""Backward induction, in exact fractions."""

from fractions import Fraction

from attrs import frozen

from gamesearch.protocols import CHANCE
from gamesearch.trees import limits
from gamesearch.trees.layout import LEAF, Layout, Payoffs, too_long_to_hold


@frozen
class Solution:
    payoffs: list[Payoffs]  # for each node
    best: dict[int, int]  # for each decision, the child that its mover chooses


def solve(layout: Layout) -> Solution:
    """Each mover takes the first of their best moves. In prefix order, children follow parents."""
    payoffs: list[Payoffs] = [()] * len(layout.movers)
    best: dict[int, int] = {}
    bits = 0
    for node in reversed(range(len(layout.movers))):
        mover, children = layout.movers[node], layout.children[node]
        if mover == LEAF:
            payoffs[node] = layout.leaves[node]
        elif mover == CHANCE:
            payoffs[node] = _means(layout, [(layout.odds[c], payoffs[c]) for c in children])
            bits += sum(2 * mean.denominator.bit_length() for mean in payoffs[node])
            if bits > limits.MOST_BITS_IN_ALL:
                raise too_long_to_hold()
        else:
            own = [payoffs[child][mover] for child in children]
            best[node] = children[max(range(len(own)), key=own.__getitem__)]
            payoffs[node] = payoffs[best[node]]
    return Solution(payoffs, best)


def _means(layout: Layout, branches: list[tuple[Fraction, Payoffs]]) -> Payoffs:
    if layout.total is not None:
        first = _mean(branches, 0)
        return first, layout.total - first
    return tuple(_mean(branches, seat) for seat in range(layout.players))


def _mean(branches: list[tuple[Fraction, Payoffs]], seat: int) -> Fraction:
    mean = Fraction(0)
    for odds, payoffs in branches:
        mean += odds * payoffs[seat]
        if mean.denominator.bit_length() > limits.MOST_VALUE_BITS:
            raise too_long_to_hold()
    return mean
