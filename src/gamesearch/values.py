"""The arithmetic of values, shared by every engine so that all of them round alike.

Inside a search a certain win is `WIN`, above any estimate, even one at the top of the utility
range. That is how a proven win beats an equal estimate. Users see the ends of the range.
"""

import math
from collections.abc import Sequence
from typing import Generic

from attrs import frozen

from gamesearch.errors import NOT_A_NUMBER, UsageError, positive_number, shown
from gamesearch.protocols import Evaluator, S

WIN = math.inf
LOSS = -math.inf

# No score, however large, may pass for a finished game.
_ALMOST_ONE = 1 - 1e-12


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
    """The mean of `count` values: within their range, and a `WIN` or `LOSS` only if all are.

    Raising one value never lowers the result, rounding included. So bounds on the values give
    true bounds on their mean.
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
    evaluator: Evaluator[S]
    scale: float
    middle: float = 0.0
    reach: float = 1.0

    def __call__(self, state: S, player: int, /) -> float:
        given = self.evaluator(state, player)
        try:
            score = float(given) / self.scale
        except NOT_A_NUMBER:
            return given  # for the engine to name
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
