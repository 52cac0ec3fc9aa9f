"""Each mistake in an evaluator is caught and named, and a merely useless one passes."""

import random
from functools import cache

import pytest
from sabotage import (
    FOUR,
    Nim,
    Noughts,
    assert_caught,
    each_case,
    lines_held,
    perfect,
)

from gamesearch.examples.connect_three import ThreatEvaluator
from gamesearch.examples.pig import Pig
from gamesearch.testing import check_game

BROKEN = {
    "An estimate outside the range": [
        (Noughts(), lambda s, player: 3 * lines_held(s, player)),
        (Nim(), lambda s, player: float("nan")),
    ],
    "The evaluator ignores player": [
        (Noughts(), lambda s, player: lines_held(s, 0)),
        (Nim(), lambda s, player: perfect(s, s.player)),
    ],
    "The evaluator has its sign backwards": [
        (Noughts(), lambda s, player: -lines_held(s, player)),
        (Nim(), lambda s, player: -perfect(s, player)),
        (Pig(goal=30), lambda s, player: -Pig(goal=30).estimate(s, player)),
        (FOUR, lambda s, player: -ThreatEvaluator(FOUR)(s, player)),
        # Greedy play by this one is poor either way round, so random games have to decide.
        (Pig(goal=30), lambda s, player: (s.scores[1 - player] - s.scores[player]) / 99),
        # Scored for the first seat, as if that were the one to move.
        (Noughts(), lambda s, player: lines_held(s, 0) * (1 if player == s.player else -1)),
    ],
}  # fmt: skip


@each_case(BROKEN)
def test_a_broken_evaluator_is_caught(fault, case):
    assert_caught(fault, case)


@pytest.mark.parametrize("salt", range(4))
def test_arbitrary_estimates_in_a_small_game_are_not_called_backwards(salt):
    def arbitrary(state, player):
        return random.Random(f"{salt} {state}").uniform(-1, 1) * (1 - 2 * player)

    assert check_game(Nim(), cache(arbitrary), steps=1_000).complete
