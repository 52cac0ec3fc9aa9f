"""easyAI's games for our engines, and our engines in place of its `Negamax`."""

import io
import math
from collections.abc import Callable, Hashable, Sequence
from contextlib import redirect_stdout
from copy import deepcopy
from enum import Enum
from functools import cached_property
from numbers import Number
from typing import Any, SupportsFloat

from attrs import evolve, field, frozen

from gamesearch.adapters.common import distinct_names, illegal, named_action, needing
from gamesearch.adapters.snapshots import IsolatedCopy, snapshot, snapshots_within
from gamesearch.arena.agents import Searcher, budget_for
from gamesearch.budget import Budget
from gamesearch.engines.alphabeta.engine import AlphaBeta
from gamesearch.engines.base import BaseEngine
from gamesearch.errors import RulesError, UsageError, positive_number, shown
from gamesearch.protocols import Engine, Evaluator
from gamesearch.result import Result
from gamesearch.values import squashed

with needing("The easyAI adapter", "easyai"):
    from easyAI import TwoPlayerGame

__all__ = ["EasyAIEngine", "EasyAIGame", "EasyAIState"]


@frozen(repr=False)
class EasyAIState:
    """A position, made by an `EasyAIGame`. States are equal if all their attributes are.

    Attributes:
        game: A copy of the `TwoPlayerGame`, to read. Its players have no `AI_algo`.
        player: The seat to move, which is `current_player` minus 1.
    """

    game: Any = field(eq=False)
    player: int = field(eq=False)
    _over: bool = field(eq=False)
    _contents: tuple[Hashable, ...]

    @cached_property
    def _moves(self) -> dict[Hashable, Any]:
        return _moves_by_action(self.game)

    @cached_property
    def _names(self) -> dict[Hashable, str]:
        return distinct_names({action: _label(move) for action, move in self._moves.items()})

    def __repr__(self) -> str:
        fields = {name: value for name, value in vars(self.game).items() if name != "players"}
        return f"EasyAIState({type(self.game).__name__}, {' '.join(repr(fields).split())})"


class EasyAIGame:
    """An easyAI `TwoPlayerGame`, unchanged. Its player 1 has seat 0.

    Actions are the game's moves, with lists and arrays as tuples. Where a move is some other
    object, actions are numbers from 0.

    Args:
        game: The starting position, which is copied.
        scoring: Scores a `TwoPlayerGame` for its player to move. By default, its `scoring` method.
        scale: The score that lies halfway between an even position and a win.
        win_score: The least final score that is a win. Its negative is a loss, and scores between
            the two are scaled like estimates. By default, any final score above 0 is a win.
    """

    def __init__(
        self,
        game: Any,
        scoring: Callable[[Any], float] | None = None,
        *,
        scale: float = 100,
        win_score: float | None = None,
    ) -> None:
        _check_options(scoring, scale, win_score)
        _check_game(game)
        if scoring is None and not callable(getattr(game, "scoring", None)):
            raise UsageError(
                f"{type(game).__name__} has no method scoring, so nothing says who wins. "
                "Pass scoring=, a function of the game, as you would to Negamax."
            )
        self._scoring = scoring
        self._estimate = squashed(self._score, scale)
        self._win_score = win_score
        self._start = self.wrap(game)

    def __repr__(self) -> str:
        return f"EasyAIGame({type(self._start.game).__name__})"

    def initial(self) -> EasyAIState:
        """The position that the game was given."""
        # A copy, as some games take notes while they score, which a resumed match would notice.
        return evolve(self._start, game=deepcopy(self._start.game))

    def wrap(self, game: Any, /) -> EasyAIState:
        """Make a state to search from a copy of your `TwoPlayerGame` as it stands."""
        return _state(_isolated(game).copy)

    def actions(self, state: EasyAIState, /) -> Sequence[Hashable]:
        """An action for each distinct move of `possible_moves()`, in its order."""
        return tuple(state._moves)

    def move(self, position: Any, action: Hashable, /) -> Any:
        """The move that an action stands for, in the game's own form.

        Args:
            position: A state. If moves refer to the game's pieces, pass your `TwoPlayerGame`
                instead, to get a move that refers to its own.
            action: One of that position's actions.
        """
        if isinstance(position, EasyAIState):
            return deepcopy(_legal_move(position, action))
        isolated = _isolated(position)
        return isolated.for_original(_legal_move(_state(isolated.copy), action))

    def apply(self, state: EasyAIState, action: Hashable, /) -> EasyAIState:
        """A copy of the game after `make_move` and `switch_player`."""
        # Copied together, as a move may refer to one of the game's own pieces.
        game, move = deepcopy((state.game, _legal_move(state, action)))
        game.make_move(move)
        game.switch_player()
        return _state(game)

    def is_terminal(self, state: EasyAIState, /) -> bool:
        """What `is_over()` says."""
        return state._over

    def utility(self, state: EasyAIState, player: int, /) -> float:
        """1 for a win and -1 for a loss, by the final score."""
        score = self._score(state, player)
        if score != 0 and abs(score) >= (self._win_score or 0):
            return math.copysign(1.0, score)
        return self.evaluate(state, player)

    def evaluate(self, state: EasyAIState, player: int, /) -> float:
        """An evaluator: the game's score as `player` sees it, mapped between -1 and 1."""
        return self._estimate(state, player) + 0.0  # never -0.0

    def key(self, state: EasyAIState, /) -> Hashable:
        """All of the game's attributes. `ttentry` is not used, as it often leaves some out."""
        return state._contents

    def render(self, state: EasyAIState, /) -> str:
        """What `show()` prints."""
        if not callable(getattr(state.game, "show", None)):
            return repr(state)
        with redirect_stdout(io.StringIO()) as printed:
            deepcopy(state.game).show()
        return printed.getvalue().strip("\n")

    def action_name(self, state: EasyAIState, action: Hashable, /) -> str:
        """The move as easyAI's `Human_Player` would type it."""
        _legal_move(state, action)
        return state._names[action]

    def parse_action(self, state: EasyAIState, text: str, /) -> Hashable:
        """The legal action that has this name."""
        return named_action(state._names, text)

    def _score(self, state: EasyAIState, player: int) -> float:
        score: object = state.game.scoring() if self._scoring is None else self._scoring(state.game)
        if not isinstance(score, SupportsFloat) or math.isnan(score):
            raise RulesError(f"scoring gave {shown(score)} for {shown(state)}. Make it a number.")
        return float(score) if player == state.player else -float(score)


class EasyAIEngine:
    """An engine where easyAI expects `Negamax`: `AI_Player(EasyAIEngine(Budget(depth=6)))`.

    Each move has a new engine, so one `EasyAIEngine` can serve any number of players and games.

    Args:
        budget: The limits on the search for each move.
        scoring: As for `EasyAIGame`.
        engine: Builds the engine from a game and an evaluator, as `AlphaBeta` and `MCTS` do.
        scale: As for `EasyAIGame`.
        win_score: As for `EasyAIGame`.

    Attributes:
        last_result: The search behind its latest move, or None before the first.
    """

    def __init__(
        self,
        budget: Budget,
        scoring: Callable[[Any], float] | None = None,
        *,
        engine: Callable[
            [EasyAIGame, Evaluator[EasyAIState]], Engine[EasyAIState, Hashable]
        ] = AlphaBeta,
        scale: float = 100,
        win_score: float | None = None,
    ) -> None:
        if not isinstance(budget, Budget):
            raise UsageError(f"Pass a Budget, such as Budget(depth=6), not {shown(budget)}.")
        if not callable(engine):
            raise UsageError(
                f"engine= must be a class such as AlphaBeta, or a function, not {shown(engine)}."
            )
        _check_options(scoring, scale, win_score)
        self._budget = budget
        self._scoring = scoring
        self._build = engine
        self._scale = scale
        self._win_score = win_score
        self.last_result: Result[Hashable] | None = None

    def __call__(self, game: Any) -> Any:
        """The move to play in a `TwoPlayerGame`, which is left as it is."""
        rules = EasyAIGame(game, self._scoring, scale=self._scale, win_score=self._win_score)
        isolated = _isolated(game)
        state = _state(isolated.copy)
        budget = budget_for(rules, state, self._budget)
        self.last_result = self._build(rules, rules.evaluate).search(state, budget)
        return isolated.for_original(_legal_move(state, self.last_result.action))


def _state(game: Any) -> EasyAIState:
    # This comes first, because some games note something in is_over that their scoring then reads.
    over = bool(game.is_over())
    if game.current_player not in (1, 2):
        raise RulesError(
            f"{type(game).__name__}.current_player is {shown(game.current_player)}. Make it 1 or 2."
        )
    return EasyAIState(game, int(game.current_player) - 1, over, snapshot(game))


def _isolated(game: Any) -> IsolatedCopy:
    """Copy the game without its AI. The players stay, as many games keep pieces or scores there."""
    _check_game(game)
    algorithms = [
        value
        for player in getattr(game, "players", None) or ()
        for name, value in getattr(player, "__dict__", {}).items()
        if name == "AI_algo" or _is_algorithm(value)
    ]
    return IsolatedCopy(game, algorithms)


def _is_algorithm(value: object) -> bool:
    ours = isinstance(value, EasyAIEngine | BaseEngine | Searcher)
    return ours or type(value).__module__.startswith("easyAI.AI.")


def _legal_move(state: EasyAIState, action: Hashable) -> Any:
    try:
        return state._moves[action]
    except (KeyError, TypeError):
        raise illegal(action, state, state._moves) from None


def _check_game(game: object) -> None:
    if not isinstance(game, TwoPlayerGame):
        raise UsageError(
            f"Pass an instance of an easyAI TwoPlayerGame, such as TicTacToe(players), "
            f"not {shown(game)}."
        )
    if not hasattr(game, "current_player"):
        raise RulesError(f"{type(game).__name__} has no current_player. Set it to 1 or 2.")


def _check_options(scoring: object, scale: object, win_score: object) -> None:
    if scoring is not None and not callable(scoring):
        raise UsageError(f"scoring must be a function of the game, not {shown(scoring)}.")
    if math.isinf(positive_number("scale", scale)):
        raise UsageError("scale must be finite.")
    if win_score is not None:
        positive_number("win_score", win_score)


# An action must be hashable, but a move may be a list, an array or one of the game's own pieces.


def _moves_by_action(game: Any) -> dict[Hashable, Any]:
    """A move that is plain data is its own action. Other moves are numbered."""
    possible = game.possible_moves()
    moves = [] if possible is None else list(possible)
    found = {_hashable(move): move for move in moves} if all(map(_is_data, moves)) else {}
    if len(found) == len(moves):
        return found
    # A repeated move may be dropped. But two of the game's own lists may be equal, yet two moves.
    marks = list(snapshots_within(game, moves))
    if len(found) == len(set(marks)):
        return found
    # Number them by their contents, since equal positions may list them in different orders.
    ranked = sorted(range(len(moves)), key=lambda at: (repr(snapshot(moves[at])), repr(marks[at])))
    numbers = {at: number for number, at in enumerate(ranked)}
    return {numbers[at]: move for at, move in enumerate(moves)}


def _is_data(move: Any) -> bool:
    if move is None or isinstance(move, str | int | bytes | Enum | Number):
        return True
    if isinstance(move, tuple | list):
        return all(map(_is_data, move))
    return hasattr(move, "tolist") and _is_data(move.tolist())


def _hashable(move: Any) -> Any:
    if hasattr(move, "tolist"):
        move = move.tolist()
    if not isinstance(move, tuple | list):
        return move
    items = tuple(map(_hashable, move))
    return move._make(items) if hasattr(move, "_make") else items


def _label(move: object) -> str:
    kind = type(move)
    has_text = kind.__str__ is not object.__str__ or kind.__repr__ is not object.__repr__
    return str(move) if has_text else kind.__name__  # an address would differ between copies
