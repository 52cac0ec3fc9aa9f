"""What a model is to predict, and how its output becomes a utility."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import partial
from statistics import fmean, pstdev
from typing import Any

from attrs import frozen

from gamesearch.rules import Rules

# The share of a result that is lost by waiting for the length of a random game.
_IMPATIENCE, _IMPATIENCE_IF_ALIKE = 0.05, 0.3


@frozen
class Targets:
    """A model predicts the utility that is still to come, less `offset`, in units of `scale`.

    Attributes:
        seats: How many seats it predicts for.
        is_opposed: Whether one player's gain is the other's loss. Seat 0 is then enough.
        total: What the utilities of two opposed players add up to.
        is_squashed: Whether the output goes through tanh, which suits a game that is won or lost.
        discount: What a result keeps of its worth for each step that it lies ahead. So an early win
            and a late loss are better, which guides learning while every game still ends alike.
    """

    seats: int
    is_opposed: bool
    total: float
    offset: float
    scale: float
    is_squashed: bool
    discount: float

    def squash(self, output: float) -> float:
        return math.tanh(output) if self.is_squashed else output


Ends = Sequence[tuple[float, ...]]  # the utilities that some random games ended with


def targets_for(rules: Rules[Any, Any], ends: Ends, length: float) -> Targets:
    """`length` is the mean number of steps in those games."""
    is_opposed = _are_opposed(rules, ends)
    seats, total = (1, sum(ends[0])) if is_opposed else (rules.players, 0.0)
    targets = partial(Targets, seats, is_opposed, total)
    are_alike = not ends or Counter(ends).most_common(1)[0][1] >= 0.95 * len(ends)
    discount = 1 - (_IMPATIENCE_IF_ALIKE if are_alike else _IMPATIENCE) / max(length, 10)
    reach = rules.top - rules.middle
    if _is_won_or_lost(rules, ends):
        return targets(rules.middle, reach, True, discount)

    scores = [each for end in ends for each in end[:seats]] or [rules.middle]
    scale = 2 * pstdev(scores) or min(1.0, reach)
    if rules.has_running_score:
        return targets(0.0, max(scale, abs(fmean(scores)) / 2), False, 1.0)
    if are_alike and not is_opposed:  # to play on is then worth a little more than to end badly
        endless = fmean(scores) + math.copysign(scale, rules.middle - fmean(scores))
        return targets(endless, scale, False, discount)
    return targets(total / 2 if is_opposed else fmean(scores), scale, False, 1.0)


def _are_opposed(rules: Rules[Any, Any], ends: Ends) -> bool:
    """Games that were all drawn do not show it, since the players may be partners."""
    if rules.players != 2 or all(first == second for first, second in ends):
        return False
    totals, rounding = [sum(end) for end in ends], 1e-9 * (rules.top - rules.bottom)
    is_centred = abs(totals[0] / 2 - rules.middle) <= rounding
    return max(totals) - min(totals) <= rounding and (is_centred or len(set(ends)) > 1)


def _is_won_or_lost(rules: Rules[Any, Any], ends: Ends) -> bool:
    """If not, it has a score. A wide range is taken for one, unless its two ends were both seen."""
    seen, limits = {each for end in ends for each in end}, {rules.bottom, rules.top}
    if rules.has_running_score or len(seen) > 3:
        return False
    if rules.top - rules.bottom > 2:
        return limits <= seen
    return seen <= {rules.middle} or not seen.isdisjoint(limits)
