"""Interpreted and compiled searches agree. One compiled game carries every generated case."""

from random import Random

import pytest
from generated import Hooked, Scored, dice_root, random_root, seeds
from graphs import SEATS, Graph, decisions_of
from hypothesis import given
from hypothesis import strategies as st

from gamesearch import AlphaBeta, Budget, Expectiminimax
from gamesearch.testing.engine_checks import check_depth, check_result
from gamesearch.testing.graphs import Oracle


class Forest:
    def __init__(self, game):
        self.game, self.oracle = game, Oracle(game)
        self.states = game.states()
        self.decisions = decisions_of(game)
        self._engines = {}

    def engines(self, table_size):
        if table_size not in self._engines:
            self._engines[table_size] = [
                AlphaBeta(self.game, self.game.estimate, native=native, table_size=table_size)
                for native in (False, True)
            ]
        for engine in self._engines[table_size]:
            engine.clear()
        return self._engines[table_size]


@pytest.fixture(scope="module")
def plain():
    roots = [random_root(Random(seed)) for seed in range(400)]
    return Forest(Graph(*roots, *(dice_root(Random(seed)) for seed in range(40))))


@pytest.fixture(scope="module")
def hooked():
    roots = (random_root(Random(seed), cycles=False) for seed in range(200))
    return Forest(Hooked(*roots, rng=Random(0)))


table_sizes = st.sampled_from([1, 3, 16, 1000])


def summary(result):
    return result.line, result.value, result.exact, result.depth, result.nodes, result.stopped


@given(table_sizes, seeds)
def test_the_modes_search_alike_node_for_node(plain, table_size, rng):
    engines = plain.engines(table_size)
    for state in rng.sample(plain.decisions, 3) * 2:
        budget = rng.choice((Budget(depth=rng.randint(1, 7)), Budget(nodes=rng.randint(1, 300))))
        interpreted, native = (engine.search(state, budget, rng=Random(1)) for engine in engines)
        assert summary(native) == summary(interpreted)
        check_result(plain.oracle, state, native)
        if budget.depth:
            check_depth(plain.oracle, state, native, budget.depth)


@pytest.mark.parametrize("star2", [False, True])
def test_the_modes_probe_alike(plain, star2):
    game = plain.game
    engines = [AlphaBeta(game, game.estimate, native=mode, star2=star2) for mode in (False, True)]
    for state in plain.states[400:440]:
        interpreted, native = (engine.search(state) for engine in engines)
        assert summary(native) == summary(interpreted)
        check_result(plain.oracle, state, native)


@given(table_sizes, seeds)
def test_the_modes_value_alike(plain, table_size, rng):
    engines = plain.engines(table_size)
    for state in rng.sample(plain.states, 6):
        seat, depth = rng.randrange(SEATS), rng.randint(1, 6)
        interpreted, native = (engine.value(state, seat, Budget(depth=depth)) for engine in engines)
        assert native == interpreted
        assert native == pytest.approx(plain.oracle.value(state, seat, depth), abs=1e-9)


@given(table_sizes, seeds)
def test_the_modes_solve_alike_with_bounds_and_candidates(hooked, table_size, rng):
    engines = hooked.engines(table_size)
    for state in rng.sample(hooked.decisions, 4):
        interpreted, native = (engine.search(state) for engine in engines)
        assert summary(native) == summary(interpreted)
        assert native.exact
        check_result(hooked.oracle, state, native)
        interpreted, native = (engine.analyse(state) for engine in engines)
        assert list(map(summary, native)) == list(map(summary, interpreted))


@pytest.fixture(scope="module")
def scored():
    game = Scored(Graph(*(random_root(Random(seed)) for seed in range(150))), Random(0))
    options = {"quiescence": game.noisy, "table_size": 16}
    engines = [AlphaBeta(game, game.estimate, native=mode, **options) for mode in (False, True)]
    return game, engines, Expectiminimax(game, game.estimate, quiescence=game.noisy)


@given(seeds)
def test_the_modes_search_alike_with_quiescence_and_a_running_score(scored, rng):
    game, engines, textbook = scored
    state, budget = rng.choice(decisions_of(game)), Budget(depth=rng.randint(1, 4))
    for engine in engines:
        engine.clear()
    interpreted, native = (engine.search(state, budget, rng=Random(1)) for engine in engines)
    assert summary(native) == summary(interpreted)
    assert native.value == pytest.approx(textbook.search(state, budget).value, abs=1e-9)
