"""Sharing the transposition table between states that differ only in a running score.

Such states have the same future. So the table is keyed by the game's `future_key`, and holds what
is still to be earned: the score so far is taken off a value that is stored, and added to one that
is found.
"""

from gamesearch.engines.layout import struct
from gamesearch.values import LOSS, WIN, Bounds, rounding_error


@struct
class RunningScore:
    """Bounds on what is still to be earned, on their way to or from the table."""

    bounds: Bounds
    proven: Bounds

    def __init__(self) -> None:
        self.bounds, self.proven = Bounds(), Bounds()

    def reset(self) -> None:
        self.bounds.lower = self.proven.lower = LOSS
        self.bounds.upper = self.proven.upper = WIN

    def take_off(self, earned: float, bounds: Bounds, proven: Bounds) -> None:
        self.bounds.lower, self.bounds.upper = bounds.lower - earned, bounds.upper - earned
        self.proven.lower, self.proven.upper = proven.lower - earned, proven.upper - earned

    def add(self, earned: float, bounds: Bounds, proven: Bounds, tolerance: float) -> None:
        """Tighten a state's `bounds` and `proven` bounds by these, with its own score added."""
        _tighten(proven, self.proven, earned, tolerance)
        _tighten(bounds, self.bounds, earned, tolerance)
        if proven.lower >= proven.upper:
            bounds.lower = bounds.upper = proven.lower


def _tighten(total: Bounds, future: Bounds, earned: float, tolerance: float) -> None:
    total.tighten(future.lower + earned, future.upper + earned)
    if total.upper - total.lower <= rounding_error(abs(total.lower) + abs(earned), tolerance):
        total.upper = total.lower
