"""The agents that come with the library."""

from random import Random

from gamesearch.budget import UNTIL_SOLVED, Budget
from gamesearch.errors import UsageError, shown
from gamesearch.protocols import A, Agent, Engine, Game, S
from gamesearch.result import Result
from gamesearch.rules import Rules


class Searcher(Agent[S, A]):
    """Plays what `engine` finds within `budget`, choosing at random among equal moves.

    Attributes:
        engine: Any engine.
        budget: For each move.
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
