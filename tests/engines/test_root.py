"""Which move is reported, when an iteration is unfinished or the root is proven."""

import pytest
from graphs import Graph, first, forced, leaf, second

from gamesearch import (
    AlphaBeta,
    Budget,
    Expectiminimax,
    MaxN,
)

each_engine = pytest.mark.parametrize("engine", [AlphaBeta, Expectiminimax, MaxN])


@each_engine
def test_an_unfinished_first_iteration_gives_an_estimate(engine):
    game = Graph(first(*(second(0, estimate=value) for value in (0.1, 0.3, 0.9))))
    result = engine(game, game.estimate).search(game.initial(), Budget(nodes=2))
    assert (result.action, result.value, result.depth, result.exact) == (1, 0.3, 0, False)


def test_a_move_refuted_by_an_unfinished_iteration_is_not_played():
    trap, sound = second(-1, estimate=0.9), second(forced(4, leaf(0)))
    game = Graph(first(trap, sound, second(*[forced(4, leaf(0))] * 9)))
    result = AlphaBeta(game, game.estimate).search(game.initial(), Budget(nodes=5))
    assert (result.action, result.depth) == (1, 1)


def test_a_proven_root_reports_no_estimate():
    class Known(Graph):
        def bounds(self, state, player):
            return (-0.5, -0.5) if state.node == 0 else (-0.5, 1)

    game = Known(first(second(-0.5, estimate=0.25)))
    result = AlphaBeta(game, game.estimate).search(game.initial(), Budget(depth=1))
    assert (result.value, result.exact) == (-0.5, True)
