"""The agents that come with the library, and the names that agents go by in reports.

An agent is any object with a method `choose(state, rng)` that returns a legal action.
"""

from collections.abc import Sequence
from random import Random

import attrs

from gamesearch.budget import UNTIL_SOLVED, Budget
from gamesearch.errors import UsageError, shown
from gamesearch.protocols import A, Agent, Engine, Game, S
from gamesearch.result import Result
from gamesearch.rules import Rules


class Searcher(Agent[S, A]):
    """Plays what `engine` finds within `budget`, choosing at random among equal moves.

    Attributes:
        engine: The engine that searches.
        budget: What it may spend on each move.
        last_result: The search behind its latest move, or None before the first.
    """

    def __init__(self, engine: Engine[S, A], budget: Budget = UNTIL_SOLVED) -> None:
        if not callable(getattr(engine, "search", None)) or isinstance(engine, type):
            raise UsageError(f"Pass an engine, such as AlphaBeta(game), not {shown(engine)}.")
        if not isinstance(budget, Budget):
            raise UsageError(f"Pass a Budget, such as Budget(nodes=400), not {shown(budget)}.")
        self.engine = engine
        self.budget = budget
        self.last_result: Result[A] | None = None

    def choose(self, state: S, rng: Random, /) -> A:
        """Search `state`, and keep the result."""
        self.last_result = self.engine.search(state, self.budget, rng=rng)
        return self.last_result.action

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"last_result": None}


class RandomAgent(Agent[S, A]):
    """Plays any legal action, each as likely as the next."""

    def __init__(self, game: Game[S, A]) -> None:
        self._rules = Rules(game)

    def choose(self, state: S, rng: Random, /) -> A:
        """Draw an action from `rng`."""
        return rng.choice(self._rules.legal_actions(state))


def agent_name(agent: object) -> str:
    """The name of an agent that the user has not named, such as `AlphaBeta(depth=2)`."""
    if not isinstance(agent, Searcher):
        return type(agent).__name__
    limits = attrs.asdict(agent.budget, filter=lambda _, limit: limit is not None)
    options = ", ".join(f"{name}={limit}" for name, limit in limits.items())
    return f"{type(agent.engine).__name__}({options})"


def check_name_count(names: Sequence[str], count: int) -> None:
    if isinstance(names, str) or len(names) != count:
        raise UsageError(f"Pass a list of {count} names, not {shown(names)}.")


def numbered(names: list[str]) -> list[str]:
    """Tell equal names apart: `["a", "a"]` becomes `["a", "a #2"]`."""
    unique: list[str] = []
    for name in names:
        options = (name if count == 1 else f"{name} #{count}" for count in range(1, len(names) + 2))
        unique.append(next(option for option in options if option not in unique))
    return unique
