"""The right answers for a small game, by plain recursion that shares no code with the engines."""

from collections.abc import Callable
from functools import cache
from typing import Any

from gamesearch.protocols import CHANCE


class Oracle:
    """For a game with `estimate` and `utility_range`. A seat maximises, and the others minimise."""

    def __init__(
        self, game: Any, extend: Callable[[Any], bool] = lambda state: False, longest: int = 30
    ) -> None:
        self.game, self._extend, self._longest = game, extend, longest
        self._known = cache(self._value)

    def value(self, state: Any, seat: int, depth: int, horizon: float | None = None) -> float:
        """`horizon` stands in for every estimate."""
        return self._known(state, seat, depth, horizon)

    def certain(self, state: Any, seat: int, depth: int | None = None) -> tuple[float, float]:
        """The least and the most that the true value can be, whatever endless play is worth."""
        bottom, top = self.game.utility_range
        depth = self._longest if depth is None else depth
        return self.value(state, seat, depth, bottom), self.value(state, seat, depth, top)

    def _value(self, state: Any, seat: int, depth: int, horizon: float | None) -> float:
        game, extended = self.game, self._extend(state)
        if game.is_terminal(state):
            return float(game.utility(state, seat))
        if depth == 0 and not extended:
            return game.estimate(state, seat) if horizon is None else horizon
        if state.player == CHANCE:
            return sum(
                float(odds) * self._known(game.apply(state, outcome), seat, depth, horizon)
                for outcome, odds in game.outcomes(state)
                if odds
            )
        values = [
            self._known(game.apply(state, action), seat, depth - (not extended), horizon)
            for action in game.actions(state)
        ]
        return max(values) if state.player == seat else min(values)
