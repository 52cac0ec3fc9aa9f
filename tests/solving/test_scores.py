"""Solving games with a running score, in the cases where rounding or the score could mislead."""

import sys
from random import Random
from typing import NamedTuple

import pytest

from gamesearch import CHANCE, AlphaBeta, Budget, UsageError, solve

END = -1


class Spot(NamedTuple):
    node: int
    score: float
    player: int


class Paths:
    """`nodes` gives each one's mover, and its moves as pairs of a node and the points earned."""

    def __init__(self, nodes, players=1, most=100):
        self.nodes, self.players, self.utility_range = nodes, players, (-most, most)

    def at(self, node, score=0.0):
        return Spot(node, score, 0 if node == END else self.nodes[node][0])

    def initial(self):
        return self.at(0)

    def actions(self, state):
        return range(len(self.nodes[state.node][1]))

    def outcomes(self, state):
        return [(each, 1 / len(self.actions(state))) for each in self.actions(state)]

    def apply(self, state, action):
        node, points = self.nodes[state.node][1][action]
        return self.at(node, state.score + points)

    def is_terminal(self, state):
        return state.node == END

    def utility(self, state, player):
        return -state.score if player else state.score

    utility_so_far = utility

    def future_key(self, state):
        return state.node


def choices(solution, state):
    return {solution.choose(state, Random(seed)) for seed in range(20)}


@pytest.mark.parametrize("most", [100, 1e13, sys.maxsize])
def test_a_wide_range_does_not_make_a_point_look_like_rounding(most):
    game = Paths({0: (0, [(END, 0.0), (END, 1.0)])}, most=most)
    assert choices(solve(game), game.initial()) == {1}
    with pytest.raises(UsageError, match="a cycle earns"):
        solve(Paths({0: (0, [(0, 1.0), (END, 0.0)])}, most=most))


GAMBLE = {
    0: (0, [(1, 0.0), (1, 0.04), (2, 0.0)]),
    1: (CHANCE, [(2, 0.0), (2, 0.0), (END, 1.0), (END, 0.0)]),
    2: (0, [(1, 0.0)]),
}


def test_a_wide_error_does_not_hide_points_that_are_there_for_the_taking():
    solution = solve(game := Paths(GAMBLE), tolerance=0.1)
    assert solution.error > 0.02
    assert choices(solution, game.initial()) == {1}


def test_within_the_error_it_keeps_to_the_move_that_it_can_count_on():
    """The second gamble is worth 0.49, which the bounds on the first do not rule out."""
    nodes = GAMBLE | {0: (0, [(1, 0.0), (3, 0.0)]), 3: (CHANCE, [(END, 0.98), (END, 0.0)])}
    solution = solve(game := Paths(nodes), tolerance=0.1)
    assert solution.value(game.at(1), 0) > solution.value(game.at(3), 0)
    assert choices(solution, game.initial()) == {1}


def test_compiled_it_gives_the_same_values():
    game = Paths(GAMBLE, players=2)
    compiled, interpreted = solve(game, native=True), solve(game)
    for state in game.at(0), game.at(1, 3.0), game.at(2, -1.0):
        assert compiled.value(state, 0) == interpreted.value(state, 0)
    assert compiled.value(game.initial(), 0) == pytest.approx(0.54, abs=1e-9)


@pytest.mark.parametrize(("scores", "value"), [((-5, -3), 0), ((-5, 2), 2), ((2, 3), 3)])
@pytest.mark.parametrize("order", [1, -1])
def test_a_tablebase_in_which_the_score_decides_whether_to_go_on_for_ever(scores, value, order):
    nodes = {
        0: (0, [(1, score) for score in scores[::order]]),
        1: (1, [(2, 0)]),
        2: (0, [(3, 0), (END, 0)]),
        3: (1, [(2, 0)]),
        4: (0, [(2, score) for score in scores]),
    }
    game = Paths(nodes, players=2)
    engine = AlphaBeta(game, tablebase=solve(game, game.at(4)))
    result = engine.search(game.initial(), Budget(depth=8))
    assert (result.value, result.exact) == (value, True)
