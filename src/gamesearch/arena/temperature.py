"""Choosing a move by a softmax over the moves' values, which makes an agent err as people do.

It often plays a move that is a little worse than the best, and seldom one that is much worse.
"""

import math
from collections.abc import Sequence
from random import Random
from typing import Any, Generic

from attrs import evolve

from gamesearch.budget import Budget
from gamesearch.errors import UsageError, is_number, shown
from gamesearch.protocols import A, Game, S
from gamesearch.result import Result
from gamesearch.rules import players_of, utility_range_of
from gamesearch.values import midpoint


def checked_temperature(temperature: Any, engine: object) -> float:
    if not (is_number(temperature) and temperature >= 0):
        raise UsageError(f"temperature must be a number, 0 or more, not {shown(temperature)}.")
    if temperature and not callable(getattr(engine, "analyse", None)):
        raise UsageError(
            f"A temperature needs the value of every move, but {type(engine).__name__} has no "
            "method analyse(state, budget). Add one that returns a Result for each legal action, "
            "best first."
        )
    try:
        return float(temperature)
    except OverflowError:
        return math.inf


class Softmax(Generic[S, A]):
    """One decision at a temperature above 0. `game` is None if the engine does not tell it.

    A player who is winning could put off the end for ever by drawing among equally good moves. So
    the softmax decides how good a move to play, and the engine decides among the best ones.
    """

    def __init__(self, engine: Any, game: Game[S, A] | None, temperature: float) -> None:
        self._engine, self._temperature = engine, temperature
        self._bottom, self._top = utility_range_of(game)
        self._alone = players_of(game) == 1
        self.tied = False  # whether it was a tie that only the engine's `search` can break well

    def choose(self, state: S, budget: Budget, rng: Random, *, expect_tie: bool) -> Result[A]:
        """With `expect_tie`, half of the budget is kept back for breaking it."""
        if not isinstance(rng, Random):
            raise UsageError(f"A temperature needs a random.Random as rng, not {shown(rng)}.")
        share = _half(budget) if expect_tie else budget
        results = self._tried(self._engine.analyse(state, share))
        best = max(result.value for result in results)
        # Measured from the best, no weight is above 1, so none can overflow.
        weights = [math.exp((result.value - best) / self._temperature) for result in results]
        drawn = rng.choices(results, weights)[0]
        equal = [result for result in results if result.value == best]
        if best >= self._top and drawn in equal:
            return rng.choice(_quickest([each for each in equal if each.exact] or equal))
        if best <= self._bottom:  # a loss that is only feared beats one that is proven
            return rng.choice([each for each in equal if not each.exact] or [drawn])
        ahead = self._alone or best > midpoint(self._bottom, self._top)
        self.tied = ahead and len(equal) > 1
        ends_at_once = drawn.exact and _distance(drawn) <= (1, 1)
        if self.tied and drawn in equal and not ends_at_once:
            return self._break_tie(state, _left(budget, drawn), rng, equal, drawn)
        return drawn

    def _break_tie(
        self, state: S, left: Budget | None, rng: Random, equal: list[Result[A]], drawn: Result[A]
    ) -> Result[A]:
        """`search` ends the game soonest and avoids repeats. After `analyse` it costs little."""
        if left is None:
            proven = [each for each in equal if each.exact]
            return min(proven, key=_distance, default=drawn)
        found = self._engine.search(state, left, rng=rng)
        chosen = next((each for each in equal if each.action == found.action), drawn)
        return evolve(
            chosen, nodes=drawn.nodes + found.nodes, seconds=drawn.seconds + found.seconds
        )

    def _tried(self, results: Sequence[Result[A]]) -> Sequence[Result[A]]:
        """Leave out the moves that MCTS never visited, unless all the others are known to lose.

        Their value is a placeholder, and in a wide game they would outweigh those that it tried.
        """
        visited = [result for result in results if getattr(result, "visits", 1) or result.exact]
        hopeless = all(result.exact and result.value <= self._bottom for result in visited)
        return results if hopeless else visited


def _distance(result: Result[A]) -> tuple[int, int]:
    return result.depth, len(result.line)


def _quickest(wins: list[Result[A]]) -> list[Result[A]]:
    """`analyse` lists the quickest win first."""
    return [each for each in wins if _distance(each) == _distance(wins[0])]


def _half(budget: Budget) -> Budget:
    nodes, seconds = budget.nodes, budget.seconds
    return Budget(nodes and (nodes + 1) // 2, seconds and seconds / 2, budget.depth)


def _left(budget: Budget, spent: Result[A]) -> Budget | None:
    nodes = None if budget.nodes is None else budget.nodes - spent.nodes
    seconds = None if budget.seconds is None else budget.seconds - spent.seconds
    used_up = any(limit is not None and limit <= 0 for limit in (nodes, seconds))
    return None if used_up else Budget(nodes, seconds, budget.depth)
