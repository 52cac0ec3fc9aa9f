"""The functions on the page that teaches the algorithms give the values that the engines give."""

import pytest
from generated import graphs
from graphs import SEATS
from hypothesis import given
from hypothesis import strategies as st
from pages import ROOT, python_in

from gamesearch import AlphaBeta, Budget, Expectiminimax

depths, seats = st.integers(1, 5), st.integers(0, SEATS - 1)


@pytest.fixture(scope="module")
def page():
    names = {}
    exec(python_in(ROOT / "docs/algorithms.md"), names)
    return names


def engines_values(game, state, seat, depth):
    engines = AlphaBeta(game, game.estimate), Expectiminimax(game, game.estimate)
    return [engine.value(state, seat, Budget(depth=depth)) for engine in engines]


@pytest.mark.parametrize("name", ["minimax", "alphabeta", "expectiminimax"])
@given(game=graphs(chance=False), seat=seats, depth=depths)
def test_without_dice_each_function_equals_the_engines(page, name, game, seat, depth):
    for state in game.states():
        value = page[name](game, state, seat, depth, game.estimate)
        assert engines_values(game, state, seat, depth) == [value, value]


@given(game=graphs(chance=True), seat=seats, depth=depths)
def test_with_dice_expectiminimax_equals_the_engines(page, game, seat, depth):
    for state in game.states():
        value = page["expectiminimax"](game, state, seat, depth, game.estimate)
        assert engines_values(game, state, seat, depth) == pytest.approx([value, value], abs=1e-12)


def test_the_table_entry_that_the_page_describes_is_the_one_stored(page):
    engine = AlphaBeta(page["tree"])
    engine.search(page["tree"].initial())
    entry = engine._kernel.table.proofs.find(page["c"], 0)
    assert (entry.lower, entry.upper, entry.upper_depth, entry.hash_move) == (-page["inf"], 3, 1, 0)
