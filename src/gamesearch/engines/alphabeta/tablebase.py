"""Searching with a tablebase: a solution of some of the game's states, such as an endgame.

The search needs nothing new for it. A state that the tablebase holds is taken as a finished game,
whose utility is its true value. So the search stops there, proves what follows from it, and takes
the shortest way to a state that is won. From such a state on, the tablebase itself chooses the
moves, since only it knows which of them make progress.
"""

from typing import Any

from gamesearch.errors import UsageError, shown
from gamesearch.rules import Rules
from gamesearch.values import NEGLIGIBLE


def tablebase_for(game: object, solution: Any) -> Any:
    """The solution, once it has been checked to be one of this game."""
    if not hasattr(solution, "_as_tablebase") or isinstance(solution, type):
        raise UsageError(
            f"tablebase= must be a Solution, from solve or Solution.load, not {shown(solution)}."
        )
    return solution._as_tablebase(game)


def allows_running_score(tablebase: Any) -> bool:
    """One that was solved by `key` may hold a state at one score, and not at another."""
    return tablebase is None or bool(tablebase._by_future_key)


def add_tablebase(rules: Rules[Any, Any], tablebase: Any) -> None:
    """Make `rules` end the game at the tablebase's states."""
    rules.is_terminal, rules.utility_function = tablebase.__contains__, tablebase.value
    rules.distance_function = tablebase._distance
    rules.approximate |= tablebase.error > NEGLIGIBLE
