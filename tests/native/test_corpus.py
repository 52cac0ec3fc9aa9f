"""Games in ordinary Python compile whole, as any warning is an error here, and agree."""

from random import Random

import pytest

from benchmarks import corpus
from gamesearch import MCTS, AlphaBeta, Budget

VARIED = [
    *corpus.FIRST_SIX,
    *("briscola", "city_chase", "einstein", "gobblers", "gomoku_bits", "minishogi", "no_thanks"),
    *("penguins", "quixo", "quoridor", "sim", "small_go", "yacht"),
]


def traps(engine):
    return engine._kernel.machine.exchange.traps


@pytest.mark.parametrize("name", VARIED)
def test_alphabeta_finds_the_same_values(name):
    game, evaluator = corpus.load(name)
    compiled, interpreted = AlphaBeta(game, evaluator, native=True), AlphaBeta(game, evaluator)
    for state in corpus.positions(game):
        depth = max(1, interpreted.search(state, Budget(nodes=600)).depth)
        found, expected = (
            each.search(state, Budget(depth=depth)) for each in (compiled, interpreted)
        )
        assert found.value == pytest.approx(expected.value, abs=1e-12)
    assert not traps(compiled)


@pytest.mark.parametrize("name", [*corpus.FIRST_SIX, *corpus.ENDLESS])
def test_mcts_grows_the_same_tree(name):
    game, evaluator = corpus.load(name)
    compiled, interpreted = MCTS(game, evaluator, native=True), MCTS(game, evaluator)
    for state in corpus.positions(game):
        found, expected = (
            each.search(state, Budget(nodes=400), rng=Random(0)) for each in (compiled, interpreted)
        )
        assert (found.line, found.visits) == (expected.line, expected.visits)
        assert found.value == pytest.approx(expected.value, abs=1e-12)
    assert not traps(compiled)
