"""Star1 and Star2."""

import pytest
from generated import dice_root, seeds
from graphs import Graph, Node, dice, first, leaf, second
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.chance import Drift
from gamesearch import AlphaBeta, Budget, Expectiminimax
from gamesearch.testing.engine_checks import check_depth, check_result
from gamesearch.testing.graphs import Oracle

trees = seeds.map(lambda rng: Graph(dice_root(rng)))


@given(trees, st.sampled_from([1, 8, None]), st.booleans(), seeds)
def test_pruning_chance_keeps_the_value_to_the_last_bit(game, table_size, star2, rng):
    oracle, state = Oracle(game), game.initial()
    engine = AlphaBeta(game, game.estimate, table_size=table_size, star2=star2)
    for depth in rng.sample(range(1, 5), 4):
        engine.search(state, Budget(nodes=rng.randint(1, 200)))
        result = engine.search(state, Budget(depth=depth), rng=rng)
        textbook = Expectiminimax(game, game.estimate).search(state, Budget(depth=depth))
        assert result.value == textbook.value
        check_result(oracle, state, result)
        check_depth(oracle, state, result, depth)
    assert engine.search(state).exact


def test_star1_skips_outcomes_that_cannot_matter():
    unread = second(*[0] * 50)
    gamble = Node(-1, [leaf(-1), unread], [0.9, 0.1])
    game = Graph(first(0.5, gamble))
    assert AlphaBeta(game).search(game.initial()).nodes == 3


def test_one_reply_to_each_outcome_refutes_a_gamble():
    replies = [second(0.1, *[0.9] * 20) for _ in range(4)]
    game = Graph(first(second(0.2), dice(*[(0.25, reply) for reply in replies])))
    results = [
        AlphaBeta(game, game.estimate, star2=star2).search(game.initial())
        for star2 in (False, True)
    ]
    assert [result.value for result in results] == [0.2, 0.2]
    assert results[0].nodes > 3 * 20
    assert results[1].nodes == 2 + 1 + 4 * 2 + 1  # the last for the line


def nodes_of(games, depth, **options):
    engines = [(game, AlphaBeta(game, game.estimate, **options)) for game in games]
    return sum(each.search(game.initial(), Budget(depth=depth)).nodes for game, each in engines)


def test_star2_opens_a_sixth_of_a_tree_or_less():
    unpruned = sum(6**level for level in range(1, 8))
    assert 6 * nodes_of([Drift(seed * 1000, 0.1) for seed in range(2)], 4) < 2 * unpruned


@pytest.mark.parametrize(("moves", "faces", "step"), [(1, 4, 0.1), (2, 2, 2.0), (2, 9, 2.0)])
def test_probing_costs_little_where_it_cannot_pay(moves, faces, step):
    games = [Drift(seed * 1000, step, moves, faces) for seed in range(5)]
    assert nodes_of(games, 3) <= 1.1 * nodes_of(games, 3, star2=False)
