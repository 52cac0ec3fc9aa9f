"""Building each of the RISK agents from its name."""

from collections.abc import Callable, Sequence

from gamesearch import (
    MCTS,
    Agent,
    AlphaBeta,
    Budget,
    Chance,
    Evaluator,
    RandomAgent,
    Searcher,
    UsageError,
    squashed,
)

from .battles import Losses
from .dialogue import Human
from .evaluation import WEIGHTS, Strength
from .game import Risk, ThreeOutcomes
from .planner import Planner
from .plans import Plans
from .position import BATTLE, Action, Position
from .scripted import Aggressive, Greedy, Pacifist, Passive
from .shortlist import Shortlist

NODES = 700  # for a decision, on the world map
_WORLD_SIZE = 42
_EXPLORATION = 0.1  # low, because the estimates of a turn's actions lie close together
# `textbook` stops in mid-turn. If it counted tempo, it would end its turn at once, just to see the
# opponent place and the tempo come back to it.
_NO_TEMPO = WEIGHTS._replace(tempo=0.0)

_PLAIN: dict[str, Callable[[Risk], Agent[Position, Action]]] = {
    "random": RandomAgent,
    "passive": Passive,
    "pacifist": Pacifist,
    "aggressive": Aggressive,
}
NAMES = ("human", *_PLAIN, "greedy", "textbook", "search", "minimax", "mcts")


def agent(
    name: str,
    game: Risk,
    *,
    nodes: int | None = None,
    seconds: float | None = None,
    depth: int | None = None,
    evaluator: Evaluator[Position] | None = None,
    scale: float | None = None,
    model: str | Chance[Position, Losses] = "three",
    shortlist: Callable[[Position], Sequence[Action]] | None = None,
    native: bool = False,
) -> Agent[Position, Action]:
    """Build an agent for `game`. An agent ignores any option that does not apply to it.

    Args:
        name: `human`, `random`, `passive`, `pacifist`, `aggressive`, `greedy`, `textbook`,
            `search`, `minimax` or `mcts`.
        game: The rules.
        nodes: The most nodes for each decision. If you give no limit at all, it is 700 on the
            world map, more on a smaller map, and fewer on a larger one.
        seconds: The most time for each decision.
        depth: The most turns to look ahead, counting its own. For `textbook` and `mcts` it
            counts decisions.
        evaluator: Estimates who is ahead. The default is `Strength(game)`, for `textbook` with no
            weight on tempo.
        scale: Wraps the evaluator in `squashed` with this scale, so that it may give any score.
        model: How to reason about dice: `"three"`, `"exact"`, or a `Chance` of your own.
        shortlist: Gives the actions worth trying, best first. The default is `Shortlist(game)`,
            except for `textbook`, which then tries every action.
        native: Compile `textbook`, `search` or `mcts`. Needs the extra `native`.
    """
    if name not in NAMES:
        raise UsageError(f"RISK has no agent {name!r}. Choose from {', '.join(NAMES)}.")
    if not hasattr(game, "board"):
        raise UsageError(f"Pass a game, such as Risk(load_map('world')), not {game!r}.")
    if name in _PLAIN:
        return _PLAIN[name](game)
    if evaluator is None:
        evaluator = Strength(game, _NO_TEMPO if name == "textbook" else WEIGHTS)
    if not callable(evaluator):
        raise UsageError(f"The evaluator must be a function of (state, player), not {evaluator!r}.")
    if scale is not None:
        evaluator = squashed(evaluator, scale)
    chance = _model(model, game)
    if name == "greedy":
        return Greedy(game, evaluator, chance)
    budget = Budget(nodes, seconds, depth)
    if budget == Budget():
        budget = Budget(nodes=default_nodes(game))
    if name == "textbook":
        odds = chance if game.dice else None  # a result that rests on a model is never exact
        alphabeta = AlphaBeta(
            game, evaluator, chance=odds, shortlist=shortlist, extend=in_battle, native=native
        )
        return Searcher(alphabeta, budget)
    shortlist = shortlist or Shortlist(game)
    if name == "mcts":
        engine = MCTS(
            game,
            evaluator,
            chance=chance,
            shortlist=shortlist,
            native=native,
            exploration=_EXPLORATION,
        )
        return Searcher(engine, budget)
    plans = Plans(game, evaluator, chance, shortlist)
    searcher = Searcher(Planner(plans, prune=name != "minimax", native=native), budget)
    return Human(game, searcher) if name == "human" else searcher


def in_battle(state: Position) -> bool:
    """A search that stopped here would judge an attack before its dice were rolled."""
    return state.phase == BATTLE


def default_nodes(game: Risk) -> int:
    """Fewer nodes on a larger map, where each takes longer, so a decision takes about as long."""
    return max(1, min(NODES * _WORLD_SIZE // len(game.neighbours), 5 * NODES))


def _model(model: str | Chance[Position, Losses], game: Risk) -> Chance[Position, Losses]:
    if not isinstance(model, str) and callable(getattr(model, "outcomes", None)):
        return model
    if model not in ("three", "exact"):
        raise UsageError(f"model must be three, exact or an object with outcomes, not {model!r}.")
    return game if model == "exact" else ThreeOutcomes(game)
