"""Checking the members that tell what is past: a running score, and `repetition_keys`."""

from typing import NamedTuple

import pytest
from sabotage import Nim, assert_caught, but, each_case, fault_in

from gamesearch import squashed
from gamesearch.testing import check_game


class Row(NamedTuple):
    coins: tuple
    lead: int
    player: int


class Coins:
    """Take a coin from either end of the row."""

    utility_range = (-30, 30)

    def initial(self):
        return Row((3, 1, 7, 2, 5, 4), 0, 0)

    def actions(self, state):
        return 0, -1

    def apply(self, state, end):
        coins, lead, player = state
        rest = coins[:-1] if end else coins[1:]
        return Row(rest, lead + (1 - 2 * player) * coins[end], 1 - player)

    def is_terminal(self, state):
        return not state.coins

    def utility(self, state, player):
        return state.lead * (1 - 2 * player)

    utility_so_far = utility

    def future_key(self, state):
        return state.coins


class Path(NamedTuple):
    places: tuple
    player: int


class Ring:
    """Walk four steps round a ring of three places."""

    def initial(self):
        return Path((0,), 0)

    def actions(self, state):
        return 1, -1

    def apply(self, state, step):
        return Path((*state.places, (state.places[-1] + step) % 3), 1 - state.player)

    def is_terminal(self, state):
        return len(state.places) == 5

    def utility(self, state, player):
        return (state.places[-1] - 1) * (1 - 2 * player)

    def repetition_keys(self, state):
        return state.places


COINS, RING = Coins(), Ring()
BROKEN = {
    "States that share a future_key differ in mover": [but(COINS, future_key=lambda self, s: 0)],
    "States that share a future_key differ in value": [
        but(COINS, future_key=lambda self, s: len(s.coins)),
        but(COINS, utility_so_far=lambda self, s, player: s.lead),
        but(COINS, utility=lambda self, s, player: self.utility(s, player) / 2),
    ],
    "States that share a future_key differ in estimate": [
        (COINS, lambda s, player: COINS.utility(s, player) / 2),
        (
            but(Nim(), utility_so_far=lambda *_: 0, future_key=lambda _, s: (s[0] % 4, s.player)),
            squashed(lambda s, player: s.stones, 5),
        ),
    ],
    "States that share a key differ in value": [but(COINS, key=lambda self, s: s.coins)],
    "A bad future_key": [but(COINS, future_key=lambda self, s: list(s.coins))],
    "A bad utility_so_far": [but(COINS, utility_so_far=lambda self, s, player: None)],
    "An exception in utility_so_far": [but(COINS, utility_so_far=lambda _, s, p: 1 / s.lead)],
    "Bad repetition_keys": [
        but(RING, repetition_keys=lambda self, s: s.places[:-1]),
        but(RING, repetition_keys=lambda self, s: s.places[::-1]),
        but(RING, repetition_keys=lambda self, s: set(s.places)),
        but(RING, repetition_keys=lambda self, s: [[place] for place in s.places]),
        but(RING, repetition_keys=lambda self, s: (*s.places, s.places[-1])),
        but(RING, repetition_keys=lambda self, s: () if self.is_terminal(s) else s.places),
    ],
}  # fmt: skip


@each_case(BROKEN)
def test_a_broken_member_is_caught(fault, case):
    assert_caught(fault, case)


def test_the_message_gives_both_values_and_both_scores():
    error = fault_in(but(COINS, utility_so_far=lambda self, s, player: s.lead), games=5)
    assert "their values for player 1 are" in str(error)
    assert "while utility_so_far gives" in str(error)
    assert len(error.moves) == len(error.other_moves) == 2


@pytest.mark.parametrize(
    ("game", "evaluator"),
    [
        (COINS, None),
        (COINS, COINS.utility),
        (COINS, squashed(COINS.utility, 5)),
        (but(COINS, key=lambda self, s: (min(s.coins, s.coins[::-1]), s.lead)), COINS.utility),
        (RING, None),
        (but(RING, repetition_keys=lambda self, s: s.places[-3:]), None),
        # These members have the names, but are there for something else.
        (but(Nim(), utility_so_far=3, future_key="F1", repetition_keys=("a", "b")), None),
        (but(Nim(), future_key=lambda self: [], repetition_keys=lambda self, a, b: None), None),
    ],
)
def test_a_sound_game_passes_with_no_note(game, evaluator):
    assert check_game(game, evaluator, games=10).notes == ()


@pytest.mark.parametrize(
    ("game", "note"),
    [
        (but(Nim(), future_key=lambda self, s: []), "no method utility_so_far(state, player)"),
        (but(Nim(), utility_so_far=lambda self, s, player: None), "no method future_key(state)"),
        (but(COINS, utility_so_far=lambda self, s: 0), "no method utility_so_far(state, player)"),
        (but(RING, repetition_keys=lambda self, s: s.places[-1:]), "never gave an earlier"),
    ],
)
def test_a_member_that_does_no_good_gets_a_note(game, note):
    (said,) = check_game(game, games=10).notes
    assert note in said
