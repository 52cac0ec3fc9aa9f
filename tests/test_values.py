"""Evaluators that are squashed into the utility range."""

import math

from games import Pile, nim_with

from gamesearch import (
    AlphaBeta,
    Budget,
    squashed,
)


def test_squashed_keeps_order_and_never_reaches_the_ends():
    scores = [-math.inf, -1e6, -10, 0, 10, 1e6, math.inf]
    values = [squashed(lambda state, player, s=score: s, 10)(None, 0) for score in scores]
    assert values == sorted(set(values))
    assert values[2:5] == [-0.5, 0, 0.5]
    assert -1 < values[0] < values[-1] < 1


def test_an_engine_stretches_squashed_over_its_games_range():
    engine = AlphaBeta(nim_with(utility_range=(-1, 7)), squashed(lambda state, player: -10, 10))
    assert engine.search(Pile(13, 0), Budget(depth=1)).value == 1
