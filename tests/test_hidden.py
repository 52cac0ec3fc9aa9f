"""Telling a game that hides something from an older one that only uses the name."""

from random import Random

import pytest
from hidden_games import Matrix, kuhn_with

from gamesearch import AlphaBeta, Budget
from gamesearch.examples.oh_hell import OhHell
from gamesearch.examples.pig import Pig
from gamesearch.hidden import hides_information
from gamesearch.testing import check_game


def masked(game, state, seat):
    return state._replace(cards=state.cards[seat : seat + 1])


class OnlyAfterTheDeal(OhHell):
    determinize = None

    def information_state(self, state, player):
        assert state.player >= 0
        return super().information_state(state, player)


@pytest.mark.parametrize(
    "game",
    [
        kuhn_with(information_state=masked),
        kuhn_with(information_state=masked, determinize=None),
        kuhn_with(determinize=None, outcomes=None, sample=lambda game, state, rng: "JQ"),
        type("Throwing", (Matrix,), {"determinize": None})(),
        OnlyAfterTheDeal(),
    ],
)
def test_a_game_that_hides_something(game):
    assert hides_information(game)


@pytest.mark.parametrize(
    "member",
    [
        3,
        lambda game, state: 0,
        lambda game, state, seat: list(state),
        lambda game, state, seat: (seat, *state),
        lambda game, state, seat: str(state),
        lambda game, state, seat: Random().nothing,
    ],
)
def test_an_older_game_may_use_the_name_for_something_else(member):
    game = type("Older", (Pig,), {"information_state": member})(goal=5)
    assert AlphaBeta(game).search(game.initial(), Budget(depth=1)).nodes > 0
    assert check_game(game, games=2, steps=50).states > 0
