"""The sequential probability ratio test."""

import math
from collections.abc import Sequence
from typing import Literal

from attrs import frozen

from gamesearch.arena.intervals import score_of
from gamesearch.arena.likelihood import given_effect, given_mean
from gamesearch.errors import UsageError, is_number, shown

Verdict = Literal["elo0", "elo1"]

_ELO_PER_DEVIATION = 800 / math.log(10)


@frozen
class Sprt:
    """Stops a match once it shows that `a` leads by `elo1`, or by no more than `elo0`.

    Attributes:
        elo0: A lead too small to matter.
        elo1: A lead that matters. The nearer it is to `elo0`, the more games the test needs.
        alpha: The chance of accepting `elo1` when `elo0` is true.
        beta: The chance of accepting `elo0` when `elo1` is true.
        normalised: Take the bounds as normalised Elo, with which the games needed do not depend
            on how often games are drawn.
    """

    elo0: float = 0.0
    elo1: float = 20.0
    alpha: float = 0.05
    beta: float = 0.05
    normalised: bool = False

    def __attrs_post_init__(self) -> None:
        ends, reach = (self.elo0, self.elo1), 100 if self.normalised else 1000
        if not (all(map(is_number, ends)) and -reach <= self.elo0 < self.elo1 <= reach):
            raise UsageError(
                f"A sequential test needs elo0 below elo1, both from {-reach} to {reach}, "
                f"not {shown(ends)}."
            )
        if not all(is_number(rate) and 0 < rate < 0.5 for rate in (self.alpha, self.beta)):
            raise UsageError("A sequential test's alpha and beta must be above 0 and below 0.5.")

    @property
    def limits(self) -> tuple[float, float]:
        """The log-likelihood ratios at which it accepts `elo0`, and `elo1`."""
        return math.log(self.beta / (1 - self.alpha)), math.log((1 - self.beta) / self.alpha)

    def llr(self, counts: Sequence[int]) -> float:
        """The log-likelihood ratio of `elo1` to `elo0`.

        Args:
            counts: How many pairs gave `a` 0, ½, 1, 1½ and 2 points; and so on for larger blocks.
        """
        if len(counts) < 3 or not all(is_number(count) and count >= 0 for count in counts):
            raise UsageError(f"Pass the counts of pairs, worst to best, not {shown(counts)}.")
        halves = len(counts) - 1
        scores = {points / halves: count for points, count in enumerate(counts)}
        if self.normalised:
            scale = math.sqrt(halves / 2) / _ELO_PER_DEVIATION
            return given_effect(scores, self.elo1 * scale) - given_effect(scores, self.elo0 * scale)
        return given_mean(scores, score_of(self.elo1)) - given_mean(scores, score_of(self.elo0))


def verdict_of(sprt: Sprt, llr: float) -> Verdict | None:
    low, high = sprt.limits
    return "elo0" if llr <= low else "elo1" if llr >= high else None
