"""The depths that are searched, and the results that come of them."""

import pytest
from games import EvenDice, Land, Nim, Pile, Raid, Wide, scattered
from graphs import Graph, first, forced, leaf, second

from gamesearch import (
    AlphaBeta,
    Budget,
    Expectiminimax,
    MaxN,
)

each_engine = pytest.mark.parametrize("engine", [AlphaBeta, Expectiminimax, MaxN])


@each_engine
def test_nim(engine):
    result = engine(Nim(9)).search(Pile(9, 0), Budget(nodes=2000))
    assert (result.action, result.value, result.exact, result.stopped) == (1, 1.0, True, "solved")
    assert (result.depth, len(result.line), sum(result.line)) == (5, 5, 9)


@each_engine
def test_a_substitute_chance_model_is_never_exact(engine):
    game = Raid(Land(3), turns=2)
    true, same = (engine(game, chance=chance).search(game.initial()) for chance in (None, game))
    modelled = engine(game, chance=EvenDice(game)).search(game.initial())
    assert (true.exact, same.exact, modelled.exact) == (True, True, False)
    assert modelled.value != true.value == same.value


@each_engine
def test_deepen_yields_each_depth(engine):
    results = list(engine(Wide(), scattered).deepen(Pile(1, 0), Budget(depth=4)))
    assert [result.depth for result in results] == [1, 2, 3, 4]


def test_a_long_step_into_a_wide_tree_is_taken_back():
    """After a corridor comes a win, beside a tree too wide for a doubled step to finish."""

    class Funnel(Wide):
        def actions(self, state):
            return [0] if state.stones < 0 else range(7, -1 if state.stones == 1 else 0, -1)

        def apply(self, state, action):
            if state.stones < 0:
                return Pile(state.stones + 1 or 1, 0)
            return Wide.apply(self, state, action) if action else Pile(0, 1)

    result = AlphaBeta(Funnel(), scattered).search(Pile(-200, 0), Budget(nodes=100_000))
    assert (result.value, result.exact, len(result.line)) == (1, True, 201)


def test_bounds_on_a_game_with_cycles_still_find_the_win():
    class Loose(Graph):
        def bounds(self, state, player):
            return -1, 1

    root = first(forced(4, leaf(1)))
    root.children.insert(0, second(root))
    game = Loose(root)
    assert AlphaBeta(game).search(game.initial()).action == 1
