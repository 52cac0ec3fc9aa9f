"""The agents that come with the library, and the names that agents go by in reports.

An agent is any object with a method `choose(state, rng)` that returns a legal action.
"""

from collections.abc import Sequence
from contextlib import suppress
from random import Random
from typing import Any

import attrs

from gamesearch.arena.temperature import Softmax, checked_temperature
from gamesearch.budget import UNTIL_SOLVED, Budget
from gamesearch.engines.base import BaseEngine
from gamesearch.errors import UsageError, shown
from gamesearch.protocols import CHANCE, A, Agent, Engine, Game, S
from gamesearch.result import Result
from gamesearch.rules import Rules


class Searcher(Agent[S, A]):
    """Plays what `engine` finds within `budget`, choosing at random among equal moves.

    If the budget has `seconds`, it spends only one node on a lone legal move.

    Attributes:
        engine: The engine that searches.
        budget: What it may spend on each move.
        temperature: Above 0, it values every move with the engine's `analyse`, and draws one by a
            softmax. A move that is worth `temperature` less than another, in units of utility, is
            e (2.7) times less likely.
        last_result: The search behind its latest move, or None before the first. With a
            temperature, it is that move's result from `analyse`.

    Raises:
        UsageError: `temperature` is not a number of 0 or more, or the engine has no `analyse`.
    """

    # Subclasses that do not call `__init__` fall back on these.
    temperature = 0.0
    _saves_time = True
    _tied = False  # whether, with a temperature, its latest move was one of a tie while ahead

    def __init__(
        self, engine: Engine[S, A], budget: Budget = UNTIL_SOLVED, *, temperature: float = 0.0
    ) -> None:
        if not callable(getattr(engine, "search", None)) or isinstance(engine, type):
            raise UsageError(f"Pass an engine, such as AlphaBeta(game), not {shown(engine)}.")
        if not isinstance(budget, Budget):
            raise UsageError(f"Pass a Budget, such as Budget(nodes=400), not {shown(budget)}.")
        self.engine = engine
        self.budget = budget
        if temperature := checked_temperature(temperature, engine):
            self.temperature = temperature
        self.last_result: Result[A] | None = None

    def choose(self, state: S, rng: Random, /) -> A:
        """Search `state`, and keep the result."""
        engine, game = self.engine, _game_of(self.engine)
        budget = budget_for(game, state, self.budget) if self._saves_time else self.budget
        if temperature := checked_temperature(self.temperature, engine):
            softmax = Softmax[S, A](engine, game, temperature)
            self.last_result = softmax.choose(state, budget, rng, expect_tie=self._tied)
            self._tied = softmax.tied
        else:
            self.last_result = engine.search(state, budget, rng=rng)
        return self.last_result.action

    def __getstate__(self) -> dict[str, object]:
        kept = {name: value for name, value in vars(self).items() if name != "_tied"}
        return kept | {"last_result": None}


class RandomAgent(Agent[S, A]):
    """Plays any legal action, each as likely as the next."""

    def __init__(self, game: Game[S, A]) -> None:
        self._rules = Rules(game)

    def choose(self, state: S, rng: Random, /) -> A:
        """Draw an action from `rng`."""
        return rng.choice(self._rules.legal_actions(state))


def budget_for(game: Game[S, Any] | None, state: S, budget: Budget) -> Budget:
    """One node if there is a clock and no choice. It still gives a result that can be read."""
    if budget.seconds is not None and game is not None:
        with suppress(Exception):  # the engine will meet the error too, and explain it
            deciding = state.player != CHANCE and not game.is_terminal(state)
            if deciding and len(game.actions(state)) == 1:
                return attrs.evolve(budget, nodes=1)
    return budget


def _game_of(engine: object) -> Game[Any, Any] | None:
    """An engine of the user's own can tell its game by keeping it as `game`."""
    game = engine._rules.game if isinstance(engine, BaseEngine) else getattr(engine, "game", None)
    return game if callable(getattr(game, "actions", None)) else None


def cannot_cheat(agent: object) -> bool:
    """Whether it is one of ours that sees only the mover's information state."""
    chooser = agent.engine if isinstance(agent, Searcher) else agent
    return not getattr(chooser, "_sees_everything", True)


def agent_name(agent: object) -> str:
    """The name of an agent that the user has not named, such as `AlphaBeta(depth=2)`."""
    if not isinstance(agent, Searcher):
        return type(agent).__name__
    limits = attrs.asdict(agent.budget, filter=lambda _, limit: limit is not None)
    if agent.temperature:
        limits["temperature"] = agent.temperature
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
