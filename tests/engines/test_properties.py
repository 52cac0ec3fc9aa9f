"""The engines' promises, on generated games."""

from random import Random

import pytest
from generated import graphs, hooked_graphs, seeds
from graphs import SEATS, Counted, Graph, decisions_of
from hypothesis import given
from hypothesis import strategies as st

from gamesearch import AlphaBeta, Budget, Expectiminimax
from gamesearch.testing.engine_checks import check_depth, check_result
from gamesearch.testing.graphs import Oracle

table_sizes = st.sampled_from([1, 2, 5, 16, None])
engines = st.sampled_from([AlphaBeta, AlphaBeta, Expectiminimax])


def steps_to_end(oracle, state, seat):
    """The decisions in which best play forces a win or a loss; None if it forces neither."""
    for depth in range(30):
        low, high = oracle.certain(state, seat, depth)
        if low == 1 or high == -1:
            return depth
    return None


@given(graphs(), table_sizes, seeds)
def test_alphabeta_equals_expectiminimax_whatever_it_searched_before(game, table_size, rng):
    oracle = Oracle(game)
    reused = AlphaBeta(game, game.estimate, table_size=table_size)
    for _ in range(8):
        state, depth = rng.choice(decisions_of(game)), rng.randint(1, 5)
        textbook = Expectiminimax(game, game.estimate).search(state, Budget(depth=depth))
        fresh = AlphaBeta(game, game.estimate, table_size=table_size)
        for result in (
            textbook,
            fresh.search(state, Budget(depth=depth)),
            reused.search(state, Budget(depth=depth), rng=rng.choice((None, rng))),
        ):
            assert result.value == textbook.value
            check_result(oracle, state, result)
            check_depth(oracle, state, result, depth)
        reused.search(rng.choice(decisions_of(game)), Budget(nodes=rng.randint(1, 60)))


@given(graphs(), seeds)
def test_deep_searches_that_skip_depths_keep_the_value(game, rng):
    oracle, engine = Oracle(game), AlphaBeta(game, game.estimate)
    for _ in range(3):
        state, depth = rng.choice(decisions_of(game)), rng.randint(6, 28)
        result = engine.search(state, Budget(depth=depth))
        check_result(oracle, state, result)
        check_depth(oracle, state, result, depth)


@given(graphs(), table_sizes, seeds)
def test_value_agrees_for_any_state_and_seat(game, table_size, rng):
    oracle = Oracle(game)
    pruned = AlphaBeta(game, game.estimate, table_size=table_size)
    textbook = Expectiminimax(game, game.estimate)
    for _ in range(8):
        state, seat, depth = rng.choice(game.states()), rng.randrange(SEATS), rng.randint(1, 4)
        value = textbook.value(state, seat, Budget(depth=depth))
        assert value == pytest.approx(oracle.value(state, seat, depth), abs=1e-9)
        assert pruned.value(state, seat, Budget(depth=depth)) == value


@given(graphs(), engines, st.integers(1, 4))
def test_analyse_values_every_action_best_first(game, engine, depth):
    oracle, state = Oracle(game), game.initial()
    results = engine(game, game.estimate).analyse(state, Budget(depth=depth))
    assert sorted(result.action for result in results) == game.actions(state)
    values = [result.value for result in results]
    assert values == sorted(values, reverse=True)
    for result in results:
        expected = oracle.value(game.apply(state, result.action), state.player, depth - 1)
        assert result.value == pytest.approx(expected, abs=1e-9)
        check_result(oracle, state, result, best=False)


@given(graphs() | hooked_graphs(), engines, seeds)
def test_node_budgets_hold_as_counted_from_outside(game, engine, rng):
    oracle, counted = Oracle(game), Counted(game)
    engine = engine(counted, game.estimate)
    for _ in range(8):
        state, budget = rng.choice(decisions_of(game)), Budget(nodes=rng.choice((1, 2, 7, 30, 150)))
        counted.applied, ask = 0, rng.choice(("search", "deepen", "analyse"))
        if ask == "search":
            results = [engine.search(state, budget, rng=rng.choice((None, rng)))]
        else:
            results = list(getattr(engine, ask)(state, budget))
        assert results[-1].nodes == counted.applied <= budget.nodes
        for result in results:
            check_result(oracle, state, result, best=ask != "analyse")
        counted.applied = 0
        assert -1 <= engine.value(rng.choice(game.states()), 0, budget) <= 1
        assert counted.applied <= budget.nodes


@given(graphs(cycles=False) | hooked_graphs(), table_sizes, seeds)
def test_a_finite_game_is_solved(game, table_size, rng):
    oracle, engine = Oracle(game), AlphaBeta(game, game.estimate, table_size=table_size)
    for _ in range(3):
        state = rng.choice(decisions_of(game))
        result = engine.search(state, rng=rng.choice((None, rng)))
        assert (result.exact, result.stopped) == (True, "solved")
        check_result(oracle, state, result)
        for result in engine.analyse(state):
            assert result.exact
            check_result(oracle, state, result, best=False)
        state, seat = rng.choice(game.states()), rng.randrange(SEATS)
        assert engine.value(state, seat) == pytest.approx(oracle.value(state, seat, 30), abs=1e-9)


@given(graphs(chance=False, max_size=25), table_sizes, seeds)
def test_the_shortest_win_and_the_longest_loss(game, table_size, rng):
    oracle, engine = Oracle(game), AlphaBeta(game, game.estimate, table_size=table_size)
    for state in rng.sample(decisions_of(game), min(6, len(decisions_of(game)))):
        steps = steps_to_end(oracle, state, state.player)
        if steps is not None:
            budget = Budget(depth=rng.choice((None, steps, steps + 1, steps + 4)))
            result = engine.search(state, budget, rng=rng.choice((None, rng)))
            assert (result.exact, abs(result.value)) == (True, 1)
            after = game.apply(state, result.action)
            assert steps_to_end(oracle, after, state.player) == steps - 1


@given(hooked_graphs(), seeds)
def test_a_win_in_one_is_taken_despite_bounds(game, rng):
    for state in decisions_of(game):
        children = [game.apply(state, action) for action in game.actions(state)]
        wins = [c for c in children if game.is_terminal(c) and game.utility(c, state.player) == 1]
        if wins:
            result = AlphaBeta(game, game.estimate).search(state, Budget(depth=1), rng=rng)
            assert game.apply(state, result.action) in wins


@given(graphs(), st.integers(1, 200), st.integers(0, 99))
def test_rng_changes_only_the_choice_among_equals(game, nodes, seed):
    oracle, state = Oracle(game), game.initial()
    plain = AlphaBeta(game, game.estimate).search(state, Budget(nodes=nodes))
    varied = AlphaBeta(game, game.estimate).search(state, Budget(nodes=nodes), rng=Random(seed))
    assert (varied.value, varied.depth, varied.exact) == (plain.value, plain.depth, plain.exact)
    if varied.action != plain.action:
        worth = [
            oracle.value(game.apply(state, result.action), state.player, result.depth - 1)
            for result in (plain, varied)
        ]
        assert worth[1] == pytest.approx(worth[0], abs=1e-9)


@given(graphs() | hooked_graphs(), engines, st.integers(1, 200))
def test_deepen_ends_with_what_search_returns(game, engine, nodes):
    state, budget = game.initial(), Budget(nodes=nodes)
    *earlier, last = engine(game, game.estimate).deepen(state, budget)
    result = engine(game, game.estimate).search(state, budget)
    assert (last.line, last.value, last.nodes) == (result.line, result.value, result.nodes)
    assert last.stopped == result.stopped
    assert all(step.stopped == "depth" for step in earlier)


@given(graphs(), seeds)
def test_an_interrupted_search_leaves_the_table_truthful(game, rng):
    fuse = 0

    def interrupted(state, player):
        nonlocal fuse
        fuse -= 1
        if fuse == 0:
            raise KeyboardInterrupt
        return game.estimate(state, player)

    oracle, engine, state = Oracle(game), AlphaBeta(game, interrupted), game.initial()
    for _ in range(4):
        fuse = rng.randint(1, 12)
        try:
            engine.search(state, Budget(depth=6))
        except KeyboardInterrupt:
            continue
    fuse = 0
    check_depth(oracle, state, engine.search(state, Budget(depth=5)), 5)


@given(graphs(cycles=False), table_sizes, seeds)
def test_extended_states_cost_no_depth_and_are_not_evaluated(game, table_size, rng):
    extend = set(rng.sample(game.states(), len(game.states()) // 2)).__contains__

    def estimate(state, player):
        assert not extend(state)
        return game.estimate(state, player)

    oracle, textbook = Oracle(game, extend), Expectiminimax(game, estimate, extend=extend)
    pruned = AlphaBeta(game, estimate, extend=extend, table_size=table_size)
    for _ in range(4):
        state, depth = rng.choice(decisions_of(game)), rng.randint(1, 3)
        expected = oracle.value(state, state.player, depth - extend(state))
        for engine in textbook, pruned:
            result = engine.search(state, Budget(depth=depth), rng=rng)
            assert result.value == engine.value(state, state.player, Budget(depth=depth))
            assert result.value == pytest.approx(expected, abs=1e-9)
            check_result(Oracle(game), state, result)
            after = game.apply(state, result.action)
            assert oracle.value(after, state.player, depth - 1) == pytest.approx(expected, abs=1e-9)


class Mirrored(Graph):
    """Each node twice, the copy with its actions reversed, and one key for both."""

    def __init__(self, graph):
        size = self.size = len(graph.states())
        self.players, self.utility_range = graph.players, graph.utility_range
        for table in "_movers", "_ends", "_values", "_odds":
            setattr(self, table, getattr(graph, table) * 2)
        crossed = tuple(
            tuple(child + size * (index % 2) for index, child in enumerate(row))
            for row in graph._children
        )
        self._children = crossed + tuple(row[::-1] for row in crossed)

    def key(self, state):
        return state.node % self.size


@given(graphs(chance=False).map(Mirrored), seeds)
def test_a_key_may_fold_symmetries(game, rng):
    oracle, engine = Oracle(game), AlphaBeta(game, game.estimate)
    for _ in range(6):
        state, depth = rng.choice(decisions_of(game)), rng.randint(1, 6)
        result = engine.search(state, Budget(depth=depth))
        check_result(oracle, state, result)
        check_depth(oracle, state, result, depth)


@given(graphs(cycles=False), engines)
def test_a_shortlist_is_searched_alone_and_proves_only_a_win_in_one(game, engine):
    class Shortened(Graph):
        def __init__(self):
            vars(self).update(vars(game))

        def actions(self, state):
            return game.actions(state)[-2:]

    short, state = Shortened(), game.initial()
    result = engine(game, game.estimate, shortlist=short.actions).search(state)
    assert result.value == pytest.approx(Oracle(short).value(state, state.player, 30), abs=1e-9)
    assert result.stopped == "solved"
    assert not result.exact or game.is_terminal(game.apply(state, result.action))
    check_result(Oracle(game), state, result)
