"""What `hint` and `why` say: which engine is asked, how hard it looks, and the words around it.

Advice comes from a twin of the opponent, with the same evaluator and budget but with tables of its
own. So asking for it never adds to what the opponent knows.
"""

import copy
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from random import Random
from typing import Any, NamedTuple

from gamesearch.analysis import table_of_moves
from gamesearch.arena.agents import Searcher, cannot_cheat
from gamesearch.budget import Budget
from gamesearch.cli.alternatives import Alternatives
from gamesearch.engines.alphabeta.engine import AlphaBeta
from gamesearch.engines.mcts.base import MonteCarloEngine
from gamesearch.engines.minimax import Expectiminimax
from gamesearch.errors import UsageError, shown
from gamesearch.protocols import Game
from gamesearch.result import Result
from gamesearch.rules import move_name, players_of
from gamesearch.solving.cfr.strategy import Strategy
from gamesearch.text import counted, printable, tabulated, wrapped

# Valuing every move takes more than finding the best, so `why` may spend more than the move did.
_MORE_NODES, _LEAST_NODES = 20, 10_000
_MORE_SECONDS, _LEAST_SECONDS = 3, 3.0


class Decision(NamedTuple):
    """A move to explain."""

    state: Any
    action: Any
    result: Result[Any] | None  # the search behind it, if any
    agent: Any  # None for a person


class Advice:
    """Takes `Dialogue`'s arguments, and its methods `analyse` and `seat_name`.

    If the game `is_secret`, it takes advice only from an agent that cannot cheat.
    """

    def __init__(
        self,
        game: Game[Any, Any],
        agents: Sequence[Any],
        adviser: Callable[[], Any],
        analyse: Callable[[Any, Any, Result[Any] | None], list[Result[Any]]],
        seat_name: Callable[[int], str],
        is_secret: bool,
    ) -> None:
        self._is_secret = is_secret
        self._game, self._agents, self._adviser = game, agents, cache(adviser)
        self._analyse, self._seat_name = analyse, seat_name

    def hint(self, state: Any) -> Decision:
        twin = self._twin(None, "search")
        if isinstance(twin, Searcher) and twin.temperature:
            twin = copy.copy(twin)  # the adviser may be the opponent itself
            twin.temperature = 0.0  # a weak opponent errs on purpose, but its advice must not
        if self._is_secret and isinstance(twin, Searcher):
            result = twin.engine.search(state, twin.budget)  # with no rng, `why` draws the same
            return Decision(state, result.action, result, twin)
        return _decide(twin, state)

    def explain(self, decision: Decision, *, everything: bool) -> str:
        game, (state, action, result, agent) = self._game, decision
        twin = self._twin(agent, "analyse")
        if isinstance(twin, Strategy):
            return probability_table(twin, state)
        if not _can(twin, "analyse"):
            return "No engine here can value the other moves."
        is_own = result is not None and _can(agent, "analyse")
        results = self._analyse(twin, state, result if is_own else _decide(twin, state).result)
        results.sort(key=lambda each: (-each.value, each.action != action))
        few = Alternatives(game, state, results, action)

        notes = [
            f"Values are for {self._seat_name(state.player)}, from a separate search of "
            f"{counted(results[0].nodes, 'node')}."
        ]
        if not is_own:
            notes.append("No search is on record for this move, so that is a second opinion.")
        elif isinstance(agent, Searcher) and agent.temperature:
            notes.append(f"With temperature {agent.temperature}, it may play a worse move.")
        elif results[0].action != action and self._is_secret:
            notes.append("It hints the move that it tried most, as another may be high by luck.")
        elif results[0].action != action:
            notes.append("This closer look prefers another move.")
        if not everything and len(few.shown) < len(results):
            notes.append(f"Type why all to see all {len(results):,} moves.")
        if not all(each.exact for each in results):
            notes.append(no_evaluator(twin, "The search"))
        notes.append(paranoia(game, twin, "The search"))
        said = wrapped(" ".join(filter(None, notes)))
        if everything:
            return f"{tabulated(table_of_moves(game, state, results), left={0, 4})}\n{said}"
        if self._is_secret:  # the features of the true state would give it away
            return f"{few.table()}\n{said}"
        features = self._features(few, getattr(twin.engine, "evaluator", None), state.player)
        return "\n".join(filter(None, [few.table(), said, features]))

    def _features(self, few: Alternatives, evaluator: object, seat: int) -> str:
        seats = [seat, 1 - seat] if players_of(self._game) == 2 else [seat]
        try:
            table = few.features(evaluator, seats)
        except Exception as error:  # no search needs `features`, so it must not end the game
            return wrapped(f"The evaluator's features(state, player) failed: {shown(error)}")
        whose = "/".join(map(self._seat_name, seats))
        then = "each line and a middling roll" if few.took_a_roll else "each line"
        return table and f"Features for {whose}, now and after {then}:\n{table}"

    def _twin(self, agent: Any, method: str) -> Any:
        """Copy `agent`, or else the first opponent, whose engine has `method`."""
        trusted = [each for each in (agent, *self._agents) if self._trusts(each)]
        for original in (each for each in trusted if _can(each, method)):
            # Only what the agent may change needs copying, and an evaluator can be large.
            shared = self._game, getattr(original.engine, "evaluator", None)
            with suppress(Exception):  # it may hold a lock, say, which cannot be copied
                return copy.deepcopy(original, {id(each): each for each in shared})
        adviser = next((each for each in trusted if isinstance(each, Strategy)), None)
        if adviser is None and not self._trusts(adviser := self._adviser()):
            raise UsageError(
                "the adviser would see what is hidden. Give the game a determinize, or play "
                "against a strategy."
            )
        return adviser

    def _trusts(self, agent: object) -> bool:
        return cannot_cheat(agent) or not self._is_secret


def _can(agent: object, method: str) -> bool:
    return hasattr(getattr(agent, "engine", None), method) and hasattr(agent, "budget")


def _decide(agent: Any, state: Any) -> Decision:
    is_mixed = isinstance(agent, Strategy)
    action = _ranked(agent, state)[0][0] if is_mixed else agent.choose(state, Random(0))
    return Decision(state, action, getattr(agent, "last_result", None), agent)


def _ranked(strategy: Strategy[Any, Any], state: Any) -> list[tuple[Any, float]]:
    game: Any = strategy.game
    shares = strategy.probabilities(game.information_state(state, state.player))
    return sorted(shares.items(), key=lambda pair: -pair[1])


def named_probabilities(strategy: Strategy[Any, Any], state: Any) -> list[tuple[str, float]]:
    """Each move's name and probability, with the likeliest first."""
    return [(move_name(strategy.game, state, each), p) for each, p in _ranked(strategy, state)]


def probability_table(strategy: Strategy[Any, Any], state: Any) -> str:
    rows = [
        (printable(name), f"{share:.1%}") for name, share in named_probabilities(strategy, state)
    ]
    return tabulated([("Move", "How often the strategy plays it"), *rows], left={0})


def closer_look(agent: Any, result: Result[Any] | None) -> Budget:
    """The budget with which to value every move, where `agent` found the best in `result`."""
    budget: Budget = agent.budget
    if result is None or isinstance(agent.engine, MonteCarloEngine):
        return budget
    # At the same depth the chosen move keeps its value, and a proof holds at any depth.
    depth = budget.depth if result.exact else max(1, result.depth)
    nodes = max(_LEAST_NODES, _MORE_NODES * result.nodes)
    return Budget(nodes, max(_LEAST_SECONDS, _MORE_SECONDS * result.seconds), depth)


def no_evaluator(agent: object, name: str) -> str:
    """A sentence about `name` if the agent's engine has no evaluator, and otherwise nothing."""
    engine = getattr(agent, "engine", None)
    if getattr(engine, "evaluator", "unknown") is not None or cannot_cheat(agent):
        return ""
    if isinstance(engine, MonteCarloEngine):
        return f"{name} has no evaluator, so it judges a position by playing it out."
    return f"{name} has no evaluator, so it rates all unfinished positions alike."


def paranoia(game: Game[Any, Any], agent: object, name: str) -> str:
    """A sentence about `name` if its values rest on the paranoid assumption, or else nothing."""
    engine = getattr(agent, "engine", None)
    if players_of(game) < 3 or not isinstance(engine, AlphaBeta | Expectiminimax):
        return ""
    return f"{name} assumes that the others unite against it, even where it says proven."
