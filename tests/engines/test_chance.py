"""Star1, Star2 and Pig."""

import math

import pytest
from generated import dice_root, seeds
from graphs import Graph, dice, first, second
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.chance import Drift
from gamesearch import CHANCE, AlphaBeta, Budget, Expectiminimax, MaxN, UsageError
from gamesearch.engines.base import Meter
from gamesearch.examples.pig import HOLD, ROLL, Pig, Table
from gamesearch.testing.contract import check_depth, check_result
from gamesearch.testing.oracle import Oracle
from gamesearch.values import LOSS, WIN, clamp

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


def test_pig_follows_its_rules():
    game = Pig(players=3, goal=10)
    state = game.initial()
    assert game.actions(state) == [ROLL]
    for action in ROLL, 6, HOLD, ROLL, 5, ROLL, 1, ROLL, 4, ROLL, 6:
        state = game.apply(state, action)
    assert state == Table((6, 0, 0), 10, 2, 2)
    assert not game.is_terminal(state)
    state = game.apply(state, HOLD)
    assert game.is_terminal(state)
    assert [game.utility(state, seat) for seat in range(3)] == [-1, -1, 1]


def test_pig_to_two_points_has_the_value_that_algebra_gives():
    """The mover wins with p = 5/6 + (1 - p) / 6, which is 6/7. Endless play proves nothing."""
    game = Pig(goal=2)
    result = AlphaBeta(game).search(game.initial(), Budget(depth=20))
    assert (result.value, result.exact) == (pytest.approx(2 * 6 / 7 - 1), False)


@pytest.mark.parametrize("engine", [AlphaBeta, MaxN])
@pytest.mark.parametrize(("pot", "action"), [(4, ROLL), (45, HOLD)])
def test_pig_is_played_sensibly(engine, pot, action):
    game = Pig(players=3)
    state = Table((20, 20, 20), pot, 1, 1)
    assert engine(game, game.estimate).search(state, Budget(depth=3)).action == action


def test_pig_compiles():
    game = Pig(players=3)
    state = Table((70, 85, 60), 12, 0, CHANCE)
    values = [
        engine.value(state, 0, Budget(depth=4))
        for engine in (
            AlphaBeta(game, game.estimate, native=True),
            Expectiminimax(game, game.estimate),
        )
    ]
    assert values[0] == values[1]


@pytest.mark.parametrize("options", [{"players": 1}, {"goal": 0}, {"players": "3"}])
def test_a_bad_pig_is_refused(options):
    with pytest.raises(UsageError, match="or more"):
        Pig(**options)
