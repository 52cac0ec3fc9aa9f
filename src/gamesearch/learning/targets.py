"""What a model is to predict, and how its output becomes a utility."""

import math
from collections import Counter
from collections.abc import Sequence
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


def targets_for(
    rules: Rules[Any, Any], ends: Sequence[tuple[float, ...]], length: float
) -> Targets:
    """From the utilities that some random games ended with, and their mean length."""
    totals, utilities = [sum(end) for end in ends], {each for end in ends for each in end}
    reach = rules.top - rules.middle
    is_constant_sum = not ends or max(totals) - min(totals) <= 1e-9 * reach
    is_centred = not ends or abs(totals[0] / 2 - rules.middle) <= 1e-9 * reach
    is_opposed = rules.players == 2 and is_constant_sum and (is_centred or len(utilities) > 1)
    seats, total = (
        (1, totals[0] if ends else 2 * rules.middle) if is_opposed else (rules.players, 0.0)
    )
    are_alike = not ends or Counter(ends).most_common(1)[0][1] >= 0.95 * len(ends)
    is_won_or_lost = not rules.has_running_score and (
        are_alike or (len(utilities) <= 3 and not utilities.isdisjoint((rules.bottom, rules.top)))
    )
    if is_won_or_lost:
        discount = 1 - (_IMPATIENCE_IF_ALIKE if are_alike else _IMPATIENCE) / max(length, 10)
        return Targets(seats, is_opposed, total, rules.middle, reach, True, discount)
    scores = [each for end in ends for each in end[:seats]] or [rules.middle]
    offset = 0.0 if rules.has_running_score else total / 2 if is_opposed else fmean(scores)
    scale = 2 * pstdev(scores) or abs(scores[0]) or min(1.0, reach)
    return Targets(seats, is_opposed, total, offset, scale, False, 1.0)
