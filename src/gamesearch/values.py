"""Values and their arithmetic: wins and losses, bounds, windows, means, and squashed scores.

Inside a search a certain win is `WIN`, which is above any estimate, even one at the top of the
utility range. So a proven win beats a position that only looks won. Users see the ends of the range
instead. The depth-first engines all use these functions, so that they round alike.
"""

import math
from collections.abc import Sequence
from typing import Generic

from attrs import define, frozen

from gamesearch.errors import NOT_A_NUMBER, UsageError, positive_number, shown
from gamesearch.protocols import Evaluator, S

WIN = math.inf
LOSS = -math.inf

NEGLIGIBLE = 1e-9  # a value that is this near the truth counts as exact

# Where a value can fall, in relation to a search window.
FAIL_LOW, INSIDE, FAIL_HIGH = -1, 0, 1

# No score, however large, may pass for a finished game.
_ALMOST_ONE = 1 - 1e-12


@define
class Window:
    """What a caller wants to know: the value itself only if it is between `alpha` and `beta`."""

    alpha: float = LOSS
    beta: float = WIN


@define
class Bounds:
    """What is known of a value: it is at least `lower`, and at most `upper`."""

    lower: float = LOSS
    upper: float = WIN

    def tighten(self, lower: float, upper: float) -> None:
        """Add new bounds, as far as they agree with the old ones."""
        least, most = self.lower, self.upper
        self.lower, self.upper = clamp(lower, least, most), clamp(upper, least, most)


def rounding_error(size: float, most: float) -> float:
    """How far apart sums of numbers of about this size may be by rounding, but at `most` so far."""
    return min(most, (1 + abs(size)) * 2.0**-30)


def midpoint(low: float, high: float) -> float:
    return low / 2 + high / 2  # their sum might overflow


def clamp(value: float, low: float, high: float) -> float:
    return low if value < low else high if value > high else value


def just_above(value: float) -> float:
    return math.nextafter(value, WIN)


def just_below(value: float) -> float:
    return math.nextafter(value, LOSS)


def expectation(
    odds: Sequence[float], values: Sequence[float], count: int, bottom: float, top: float
) -> float:
    """The weighted mean of the first `count` values. It is a `WIN` or a `LOSS` only if all are.

    Raising one value never lowers the result, even by rounding. So bounds on the values give true
    bounds on their mean.
    """
    total, least, most = 0.0, WIN, LOSS
    for index in range(count):
        value = values[index]
        total += odds[index] * (bottom if value < bottom else top if value > top else value)
        if value < least:
            least = value
        if value > most:
            most = value
    return clamp(clamp(total, bottom, top), least, most)


@frozen
class Squashed(Generic[S]):
    """What `squashed` returns. Its estimates lie within `reach` of `middle`."""

    evaluator: Evaluator[S]
    scale: float
    middle: float = 0.0
    reach: float = 1.0

    def __call__(self, state: S, player: int, /) -> float:
        given = self.evaluator(state, player)
        try:
            score = float(given) / self.scale
        except NOT_A_NUMBER:
            return given  # the engine will report it, together with the state
        if abs(score) > 1 / (1 - _ALMOST_ONE):
            return self.middle + self.reach * math.copysign(_ALMOST_ONE, score)
        return self.middle + self.reach * (score / (1 + abs(score)))

    def stretched(self, bottom: float, top: float) -> "Squashed[S]":
        return Squashed(self.evaluator, self.scale, midpoint(bottom, top), (top - bottom) / 2)


def squashed(evaluator: Evaluator[S], scale: float) -> Evaluator[S]:
    """An evaluator that maps any score into the utility range, keeping the scores' order.

    Called directly it gives `score / (scale + abs(score))`, between -1 and 1. An engine that is
    given it stretches that over its game's `utility_range`.

    Args:
        evaluator: Gives scores of any size, with 0 for an even position.
        scale: The score that lies halfway between an even position and a win.
    """
    if not callable(evaluator):
        raise UsageError(f"squashed needs a function of (state, player), not {shown(evaluator)}.")
    if math.isinf(positive_number("squashed's scale", scale)):
        raise UsageError("squashed's scale must be finite.")
    return Squashed(evaluator, float(scale))
