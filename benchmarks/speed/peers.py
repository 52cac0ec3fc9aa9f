"""The Python peers, each at its best, on the same rules code and the same evaluator as ours.

Each function gives the value of a state for its mover.
"""

from typing import Any

from easyAI import Negamax, TranspositionTable
from open_spiel.python.algorithms import minimax

from gamesearch import CHANCE

from .games import Case


class _EasyAIGame:
    """With `unmake_move`, Negamax copies nothing. Its table is keyed by the state itself."""

    def __init__(self, case: Case, state: Any) -> None:
        self.game, self.evaluator = case.game, case.evaluator
        self.state, self.earlier = state, list[Any]()

    def possible_moves(self) -> Any:
        return self.game.actions(self.state)

    def make_move(self, move: Any) -> None:
        self.earlier.append(self.state)
        self.state = self.game.apply(self.state, move)

    def unmake_move(self, move: Any) -> None:
        self.state = self.earlier.pop()

    def switch_player(self) -> None:
        """The state knows who moves."""

    def is_over(self) -> Any:
        return self.game.is_terminal(self.state)

    def scoring(self) -> Any:
        state = self.state
        worth = self.game.utility if self.game.is_terminal(state) else self.evaluator
        return worth(state, state.player)

    def ttentry(self) -> Any:
        return self.state


def easyai_negamax(case: Case, state: Any, depth: int) -> float:
    """Only for games in which the players alternate."""
    negamax = Negamax(depth, _EasyAIGame.scoring, win_score=1, tt=TranspositionTable())
    negamax(_EasyAIGame(case, state))
    return float(max(-1, min(1, negamax.alpha)))  # it adds a little to an early win


class _OpenSpielState:
    """Only what its searches call. A real `pyspiel.State` costs far more to clone."""

    __slots__ = ("game", "state")

    def __init__(self, game: Any, state: Any) -> None:
        self.game, self.state = game, state

    def clone(self) -> "_OpenSpielState":
        return _OpenSpielState(self.game, self.state)

    def apply_action(self, action: Any) -> None:
        self.state = self.game.apply(self.state, action)

    def current_player(self) -> Any:
        return self.state.player

    def is_chance_node(self) -> Any:
        return self.state.player == CHANCE

    def legal_actions(self) -> Any:
        return self.game.actions(self.state)

    def chance_outcomes(self) -> Any:
        return self.game.outcomes(self.state)

    def is_terminal(self) -> Any:
        return self.game.is_terminal(self.state)

    def player_return(self, player: int) -> Any:
        return self.game.utility(self.state, player)


def openspiel_alpha_beta(case: Case, state: Any, depth: int) -> float:
    """The search behind `alpha_beta_search`, with the range of the utility as its window."""
    seat, evaluator = state.player, case.evaluator
    root = _OpenSpielState(case.game, state)
    value, _ = minimax._alpha_beta(root, depth, -1, 1, lambda at: evaluator(at.state, seat), seat)
    return float(value)


def openspiel_expectiminimax(case: Case, state: Any, depth: int) -> float:
    seat, evaluator = state.player, case.evaluator
    root = _OpenSpielState(case.game, state)
    value, _ = minimax.expectiminimax(root, depth, lambda at: evaluator(at.state, seat), seat)
    return float(value)
