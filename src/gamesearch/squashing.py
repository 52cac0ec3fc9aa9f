"""Fitting any score into a game's utility range."""

import math
from typing import Generic

from attrs import frozen

from gamesearch.arguments import positive_number
from gamesearch.errors import UsageError, shown
from gamesearch.protocols import Evaluator, S
from gamesearch.values import NOT_A_NUMBER, midpoint

# No score, however large, may pass for a finished game.
_ALMOST_ONE = 1 - 1e-12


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
