"""Pruning at chance nodes, by Star1 and Star2 (Ballard, 1983).

A chance node's value is the mean of its outcomes' values, weighted by their probabilities.

Star1: an outcome that has not been searched is still worth something within the utility range.
That bounds the mean. As outcomes are searched the bounds close in, and once they are both on one
side of the window, the remaining outcomes are cut off.

Star2: any one of our moves gives a lower bound on a state's value, and any one of an opponent's an
upper bound. So where a cutoff is expected, a first round *probes* each outcome by searching its
most promising move, and seldom any more. If those cheap bounds give no cutoff, a second round
searches in full.
"""

from collections.abc import Sequence
from typing import Generic

from gamesearch.engines.layout import struct
from gamesearch.protocols import A
from gamesearch.values import (
    FAIL_LOW,
    INSIDE,
    LOSS,
    WIN,
    Bounds,
    Window,
    clamp,
    expectation,
    just_above,
)

# What the search must do after an outcome has returned.
NEXT_OUTCOME, SEARCH_AGAIN, FINISHED = 0, 1, 2


@struct
class OutcomeBounds:
    """A lower and an upper bound for each outcome."""

    lower: list[float]
    upper: list[float]


@struct
class ChanceNode(Generic[A]):
    """The outcomes of the chance state that is being searched at one ply."""

    outcomes: list[A]
    odds: list[float]
    count: int
    index: int  # of the outcome that is being searched

    bounds: OutcomeBounds  # at this depth
    proven: OutcomeBounds  # at every depth
    has_proofs: bool  # whether `proven` says anything yet
    mean: Bounds  # running sums of probability times bound
    bottom: float  # of the utility range
    top: float

    # Star2.
    expected: int  # FAIL_LOW or FAIL_HIGH; with INSIDE, there are no probes
    probing: bool  # in the first round
    only_probing: bool  # this node is itself being probed, so there is no second round
    surplus: float  # how far the probes so far lie above the window's edge, weighted by their odds

    def __init__(self) -> None:
        self.bounds, self.proven, self.mean = OutcomeBounds(), OutcomeBounds(), Bounds()

    def begin(
        self,
        outcomes: Sequence[tuple[A, float]],
        bottom: float,
        top: float,
        expected: int,
        only_probing: bool,
    ) -> None:
        total = self.fill(outcomes)
        self.mean.lower, self.mean.upper = total * bottom, total * top
        self.bottom, self.top, self.index, self.has_proofs = bottom, top, 0, False
        self.expected, self.probing, self.only_probing = expected, expected != INSIDE, only_probing
        self.surplus = 0.0

    def fill(self, outcomes: Sequence[tuple[A, float]]) -> float:
        """Keep the outcomes that can happen, with nothing known of them. Gives their total odds."""
        self.outcomes, self.odds, total = [], [], 0.0
        for outcome, probability in outcomes:
            if (odds := float(probability)) > 0:
                self.outcomes.append(outcome)
                self.odds.append(odds)
                total += odds
        self.count = count = len(self.odds)
        self.bounds.lower, self.bounds.upper = [LOSS] * count, [WIN] * count
        self.proven.lower, self.proven.upper = [LOSS] * count, [WIN] * count
        return total

    def outcome_window(self, window: Window) -> tuple[float, float]:
        """Star1's window for the next outcome, given the `window` for the mean.

        At or below its alpha, the mean fails low even if the other outcomes are all at their best.
        At or above its beta, the mean fails high even if they are all at their worst.
        """
        index, odds = self.index, self.odds[self.index]
        lower, upper = self.finite(self.bounds.lower[index]), self.finite(self.bounds.upper[index])
        alpha = min(upper - (self.mean.upper - window.alpha) / odds, self.top)
        beta = max(lower + (window.beta - self.mean.lower) / odds, self.bottom)
        return alpha, max(beta, just_above(alpha))

    def probe_target(self, window: Window) -> float:
        """The bound that the next probe must reach to keep the mean on course for a cutoff."""
        return self.edge(window) - self.surplus / self.odds[self.index]

    def update(self, window: Window, child_window: Window, bounds: Bounds, proven: Bounds) -> int:
        """Take in the `bounds` and the `proven` bounds that an outcome returned."""
        self.tighten(bounds, proven)
        # The cutoffs. The running sums are rounded, so each is confirmed by the very sum that
        # Expectiminimax would make. That is why the two engines agree to the last bit.
        if bounds.upper <= child_window.alpha and self.mean_of(self.bounds.upper) <= window.alpha:
            return FINISHED
        if bounds.lower >= child_window.beta and self.mean_of(self.bounds.lower) >= window.beta:
            return FINISHED
        if bounds.lower < bounds.upper and not self.probing:
            return SEARCH_AGAIN  # rounding made its window too narrow

        if self.probing:
            bound = self.finite(bounds.upper if self.expected == FAIL_LOW else bounds.lower)
            self.surplus += self.odds[self.index] * (bound - self.edge(window))
        self.index = self.first_unknown(self.index + 1)
        if self.index == self.count and not (self.probing and self.only_probing):
            # The second round. Or with several threads, back to the outcomes that were skipped.
            self.index, self.probing = self.first_unknown(0), False
        return FINISHED if self.index == self.count else NEXT_OUTCOME

    def tighten(self, bounds: Bounds, proven: Bounds) -> None:
        """Add what was learnt of the outcome to what was known, and keep the sums up to date."""
        index, odds, known = self.index, self.odds[self.index], self.bounds
        old_lower, old_upper = known.lower[index], known.upper[index]
        known.lower[index] = lower = clamp(old_lower, bounds.lower, bounds.upper)
        known.upper[index] = upper = clamp(old_upper, bounds.lower, bounds.upper)
        self.mean.lower += odds * (self.finite(lower) - self.finite(old_lower))
        self.mean.upper += odds * (self.finite(upper) - self.finite(old_upper))
        if proven.lower > LOSS or proven.upper < WIN:
            known, self.has_proofs = self.proven, True
            known.lower[index] = clamp(known.lower[index], proven.lower, proven.upper)
            known.upper[index] = clamp(known.upper[index], proven.lower, proven.upper)

    def finish(self, bounds: Bounds, proven: Bounds) -> None:
        """Tighten the chance state's own bounds. Means of bounds are bounds on the mean."""
        if self.has_proofs:
            proven.tighten(self.mean_of(self.proven.lower), self.mean_of(self.proven.upper))
        bounds.tighten(self.mean_of(self.bounds.lower), self.mean_of(self.bounds.upper))

    def first_unknown(self, index: int) -> int:
        """The first outcome from `index` on whose bounds have not met, or else `count`."""
        while index < self.count and self.bounds.lower[index] >= self.bounds.upper[index]:
            index += 1
        return index

    def mean_of(self, values: list[float]) -> float:
        return expectation(self.odds, values, self.count, self.bottom, self.top)

    def edge(self, window: Window) -> float:
        """The side of the window that the mean is expected to pass."""
        return self.finite(window.alpha if self.expected == FAIL_LOW else window.beta)

    def finite(self, value: float) -> float:
        """`WIN` and `LOSS` are infinite, but in a mean they count as the ends of the range."""
        return self.bottom if value < self.bottom else self.top if value > self.top else value
