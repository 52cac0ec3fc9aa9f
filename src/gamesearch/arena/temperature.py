"""Choosing a move by a softmax over the moves' values, which makes an agent err as people do.

It often plays a move that is a little worse than the best, and seldom one that is much worse.
"""

import math
from collections.abc import Sequence
from random import Random
from typing import Any

from gamesearch.errors import UsageError, is_number, shown
from gamesearch.protocols import A, Game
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


def softmax_choice(
    results: Sequence[Result[A]], temperature: float, rng: Random, game: Game[Any, Any] | None
) -> Result[A]:
    """Draw one of the results of `analyse`. `game` is None if the engine does not tell it."""
    results = _tried(results, game)
    best = max(result.value for result in results)
    # Measured from the best, no weight is above 1, so none can overflow.
    weights = [math.exp((result.value - best) / temperature) for result in results]
    drawn = rng.choices(results, weights)[0]
    if not _wants_to_finish(drawn, game):
        return drawn
    # Of equal wins, `analyse` lists the quickest first. Any other could put off the end for ever.
    equal = [result for result in results if result.value == drawn.value]
    quickest = [result for result in equal if _distance(result) == _distance(equal[0])]
    return drawn if drawn in quickest else rng.choice(quickest)


def _tried(results: Sequence[Result[A]], game: Game[Any, Any] | None) -> Sequence[Result[A]]:
    """Leave out the moves that MCTS never visited, unless all the others are known to lose.

    Their value is a placeholder, and in a wide game they would outweigh the moves that it tried.
    """
    visited = [result for result in results if getattr(result, "visits", 1) or result.exact]
    bottom = utility_range_of(game)[0]
    hopeless = all(result.exact and result.value <= bottom for result in visited)
    return results if hopeless else visited


def _wants_to_finish(result: Result[A], game: Game[Any, Any] | None) -> bool:
    """Whether the move wins, or leads to an end that a player who is alone or ahead should take."""
    bottom, top = utility_range_of(game)
    ahead = players_of(game) == 1 or result.value > midpoint(bottom, top)
    return ahead and (result.exact or result.value >= top)


def _distance(result: Result[A]) -> tuple[int, int]:
    return result.depth, len(result.line)
