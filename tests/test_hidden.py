"""Telling a game that hides something from an older one that only uses the name."""

from itertools import cycle
from random import Random

import pytest
from commands import typed
from hidden_games import Guess, Matrix, Throws, kuhn_with

from gamesearch import CHANCE, AlphaBeta, Budget
from gamesearch.cli.play import play
from gamesearch.cli.solve import solve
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


class LateDeal(Guess):
    """The coin is tossed after many open moves, each with many choices."""

    determinize = None

    def initial(self):
        return Throws((), 0)

    def actions(self, state):
        return range(300)

    def apply(self, state, action):
        return Throws((*state.made, action), CHANCE if len(state.made) == 150 else 0)

    def is_terminal(self, state):
        return len(state.made) > 152

    def information_state(self, state, player):
        return state.made[:151]


class FixedCoin(Guess):
    determinize = None

    def initial(self):
        return Throws((1,), 0)


def coin_with(**members):
    return type("Coin", (FixedCoin,), members)()


def random_start(game, rng):
    return Throws((rng.randrange(2),), 0)


def hand(game, state, seat):
    """Of so many deals that no two of those drawn look alike."""
    return round(state.made[0], 9), state.made[1:]


def for_the_mover(view):
    def checked(game, state, seat):
        assert seat == state.player
        return view(game, state, seat)

    return checked


def network_input(game, state, seat):
    return seat, *state


SELDOM_HEADS = cycle([0] * 9 + [1])
OWN_THROW, OPEN_THROWS = for_the_mover(Matrix.information_state), for_the_mover(network_input)


class MovingTwice(Matrix):
    """Seat 1 may not ask what it sees until seat 0 has followed its secret move by another."""

    determinize = None

    def apply(self, state, action):
        return Throws((*state.made, action), len(state.made) % 2)

    def is_terminal(self, state):
        return len(state.made) == 3

    @for_the_mover
    def information_state(self, state, player):
        return player, state.made[player:]


@pytest.mark.parametrize(
    "game",
    [
        LateDeal(),
        MovingTwice(),
        kuhn_with(
            determinize=None, random_start=lambda game, rng: game.apply(game.initial(), "JQ")
        ),
        coin_with(random_start=random_start),
        coin_with(initial=lambda game: Throws((next(SELDOM_HEADS),), 0)),
        coin_with(
            random_start=lambda game, rng: Throws((rng.random(),), 0), information_state=hand
        ),
        kuhn_with(information_state=for_the_mover(masked), determinize=None),
        type("Throwing", (Matrix,), {"determinize": None, "information_state": OWN_THROW})(),
        kuhn_with(determinize=None, apply=lambda game, state, action: 1 / 0),
        kuhn_with(information_state=masked),
        kuhn_with(information_state=masked, determinize=None),
        kuhn_with(
            determinize=None, outcomes=None, sample=lambda g, s, rng: rng.choice(["JQ", "JK"])
        ),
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


@pytest.mark.parametrize(
    "game",
    [
        coin_with(information_state=lambda game, state, seat: state, random_start=random_start),
        coin_with(actions=lambda game, state: range(3, 500)),
        coin_with(information_state=network_input, random_start=random_start),
        type("Open", (Matrix,), {"determinize": None, "information_state": OPEN_THROWS})(),
        kuhn_with(
            information_state=network_input,
            determinize=None,
            outcomes=None,
            sample=lambda game, state, rng: rng.choice(["JQ", "QJ", "JK"]),
        ),
    ],
)
def test_chance_many_moves_or_a_view_for_the_mover_alone_need_not_hide_anything(game):
    assert not hides_information(game)


def assert_check_and_play_say(note, game):
    assert note in " ".join(check_game(game()).notes)
    with pytest.warns(UserWarning, match=note):
        typed("quit", play, f"{__name__}:{game.__name__}")


class Misspelt(FixedCoin):
    def information_state(self, state, player):
        return state.maid


class Listed(FixedCoin):
    def information_state(self, state, player):
        return list(state.made)


class Misnamed(Guess):
    information_state, info_state = None, Guess.information_state


@pytest.mark.parametrize(
    ("game", "reason"),
    [
        (FixedCoin, "hid nothing"),
        (Misspelt, "maid"),
        (Listed, "unhashable"),
        (Misnamed, "no information_state"),
    ],
)
def test_the_commands_say_why_they_show_the_whole_state(game, reason):
    assert_check_and_play_say(reason, game)
    with pytest.warns(UserWarning, match=reason):
        typed("", solve, f"{__name__}:{game.__name__}", native=False)


class GivenTheState(Guess):
    def determinize(self, state, player, rng):
        return state


class British(Guess):
    determinize, determinise = None, Guess.determinize


class DealtInMatches(FixedCoin):
    determinize, random_start = Guess.determinize, random_start


@pytest.mark.parametrize(
    ("game", "note"),
    [
        (GivenTheState, "determinize is unused"),
        (British, "determinize is unused"),
        (DealtInMatches, "always has the same deal"),
    ],
)
def test_the_commands_say_what_keeps_a_hidden_game_from_being_played_as_meant(game, note):
    assert_check_and_play_say(note, game)
