"""Cutoffs, and what a value outside the window means."""

import math

from games import Pile, Wide, scattered
from generated import dice_root, seeds
from graphs import Graph
from hypothesis import given

from gamesearch import (
    AlphaBeta,
    Budget,
    Expectiminimax,
)
from gamesearch.engines.base import Meter
from gamesearch.values import LOSS, WIN, clamp


def test_alphabeta_prunes():
    textbook, pruned = (
        engine(Wide(), scattered).search(Pile(1, 0), Budget(depth=5))
        for engine in (Expectiminimax, AlphaBeta)
    )
    assert pruned.value == textbook.value
    assert pruned.nodes < textbook.nodes / 4


trees = seeds.map(lambda rng: Graph(dice_root(rng)))


@given(trees, seeds)
def test_a_window_at_the_very_value_gets_a_true_bound(game, rng):
    state, depth = game.apply(game.initial(), 0), rng.randint(1, 3)
    value = Expectiminimax(game, game.estimate).value(state, 0, Budget(depth=depth))
    edges = {LOSS, math.nextafter(value, LOSS), value, math.nextafter(value, WIN), value + 0.1, WIN}
    search = AlphaBeta(game, game.estimate)._new_search(Meter(Budget(), None), state, 0)
    for _ in range(4):
        alpha, beta = sorted(rng.sample(sorted(edges), 2))
        found = search.score(state, depth, alpha, beta).value
        assert found >= beta or clamp(found, -1, 1) >= value
        assert found <= alpha or clamp(found, -1, 1) <= value
