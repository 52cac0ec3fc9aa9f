"""The agents that come with the library."""

from random import Random

from gamesearch.budget import UNTIL_SOLVED, Budget
from gamesearch.protocols import A, Agent, Engine, Game, S
from gamesearch.result import Result
from gamesearch.rules import Rules


class Searcher(Agent[S, A]):
    """Plays what `engine` finds within `budget`, choosing at random among equal moves.

    Attributes:
        last_result: The search behind its latest move, or None before the first.
    """

    def __init__(self, engine: Engine[S, A], budget: Budget = UNTIL_SOLVED) -> None:
        self.engine = engine
        self.budget = budget
        self.last_result: Result[A] | None = None

    def choose(self, state: S, rng: Random, /) -> A:
        """Search `state`, and keep the result."""
        self.last_result = self.engine.search(state, self.budget, rng=rng)
        return self.last_result.action


class RandomAgent(Agent[S, A]):
    """Plays any legal action, each as likely as the next."""

    def __init__(self, game: Game[S, A]) -> None:
        self._rules = Rules(game)

    def choose(self, state: S, rng: Random, /) -> A:
        """Draw an action from `rng`."""
        return rng.choice(self._rules.legal_actions(state))
