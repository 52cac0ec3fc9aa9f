"""Fitting the weights of `Strength` by self-play, with `learn`.

`learn` looks one move ahead, and one move of RISK says little: an attack that has not been rolled
changes no feature. So it is given `Turns`, in which one move is a whole turn.
"""

from random import Random

from attrs import frozen

from gamesearch import CHANCE, learn

from .battles import even_outcome
from .evaluation import Features, Strength
from .game import Risk
from .position import PLACE, Action, Position
from .shortlist import Shortlist

_PLACEMENTS = 6


@frozen
class Turns:
    """RISK in which a player only places. The rest of the turn follows the shortlist."""

    game: Risk

    def initial(self) -> Position:
        return self.game.initial()

    def random_start(self, rng: Random) -> Position:
        deal = self.game.random_start
        return self.initial() if deal is None else deal(rng)

    def actions(self, state: Position) -> list[Action]:
        return Shortlist(self.game, _PLACEMENTS)(state)

    def apply(self, state: Position, action: Action) -> Position:
        game, state = self.game, self.game.apply(state, action)
        while state.phase != PLACE and not game.is_terminal(state):
            if state.player == CHANCE:
                action = even_outcome(state.strength(state.source), state.strength(state.target))
            else:
                action = Shortlist(game, 1)(state)[0]
            state = game.apply(state, action)
        return state

    def is_terminal(self, state: Position) -> bool:
        return self.game.is_terminal(state)

    def utility(self, state: Position, player: int) -> float:
        return self.game.utility(state, player)

    def features(self, state: Position, player: int) -> Features:
        """The counts that `Strength` weighs, as shares of all the armies on the board."""
        armies = sum(map(abs, state.armies))
        return Features(*[each / armies for each in Strength(self.game).features(state, player)])


def fit_weights(
    game: Risk, games: int = 20_000, *, seed: int = 0, native: bool = False
) -> Features:
    """Weights for `Strength` that suit the map and the rules of `game`.

    The arguments are those of `learn`. The weights are scaled so that an army is worth 1.
    """
    turns = Turns(game)
    weights = learn(turns, games=games, features=turns.features, seed=seed, native=native).weights
    return Features(*[round(each / abs(weights.armies or 1), 2) for each in weights])
