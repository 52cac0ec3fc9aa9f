"""MCTS on several threads. Set GAMESEARCH_EXAMPLES high to stress it for races."""

import copy
import threading
from functools import cache

import pytest
from generated import seeds
from hypothesis import given, settings
from hypothesis import strategies as st
from tangle import DECISIONS, GAME

from gamesearch import CHANCE, MCTS, AlphaBeta, Budget, NativeWarning, RulesError, UsageError
from gamesearch.testing.engine_checks import check_line

few = settings(max_examples=settings().max_examples // 5)


@pytest.fixture(scope="module")
def crews():
    built = MCTS(GAME, GAME.estimate, rollout_steps=3, native=True, threads=2)
    crews = [built]
    for threads, tree_size in (3, 60), (4, 2_000):
        built._threads, built._tree_size = threads, tree_size
        crews.append(copy.copy(built))  # a copy shares the machine code
    return crews


@cache
def first_seats_value(state, depth):
    if GAME.is_terminal(state) or depth == 0:
        return GAME.utility(state, 0)
    if state.player == CHANCE:
        return sum(
            p * first_seats_value(GAME.apply(state, o), depth) for o, p in GAME.outcomes(state)
        )
    values = [first_seats_value(GAME.apply(state, a), depth - 1) for a in GAME.actions(state)]
    return (max, min)[state.player](values)


@few
@given(st.integers(0, 2), st.integers(1, 60_000), seeds)
def test_the_node_budget_is_exact_and_so_is_exact(crews, which, nodes, rng):
    state, engine = rng.choice(DECISIONS), crews[which]
    for results in engine.analyse(state, Budget(nodes)), [engine.search(state, Budget(nodes))]:
        assert results[0].nodes == nodes or results[0].stopped == "solved"
        assert results[0].nodes <= nodes
        for result in results:
            check_line(GAME, state, result)
            if result.exact:
                after = GAME.apply(state, result.action)
                truth = first_seats_value(after, 30) * (1 - 2 * state.player)
                assert result.value == pytest.approx(truth)


@few
@given(seeds)
def test_at_a_fixed_depth_threads_find_the_minimax_value(crews, rng):
    state, budget = rng.choice(DECISIONS), Budget(depth=rng.randint(4, 6))
    expected = AlphaBeta(GAME, GAME.estimate).value(state, state.player, budget)
    assert crews[0].search(state, budget, rng=rng).value == pytest.approx(expected)


def test_the_threads_visits_are_added_up(crews):
    engine = crews[0]
    engine.clear()
    results = engine.analyse(GAME.initial(), Budget(nodes=500_000))
    assert all(kernel.simulations > 0 for kernel in engine._kernel.kernels)
    assert sum(each.visits for each in results) == pytest.approx(results[0].simulations, rel=0.01)


def test_a_stopped_search_leaves_no_thread_behind(crews):
    before, stop = threading.active_count(), threading.Event()
    timer = threading.Timer(0.05, stop.set)
    timer.start()
    assert crews[2].search(GAME.initial(), stop=stop).stopped == "cancelled"
    timer.join()
    assert threading.active_count() <= before
    assert crews[2].search(GAME.initial(), Budget(nodes=9_000)).nodes == 9_000


def test_a_helpers_error_reaches_the_caller():
    faulty = []

    def estimate(state, player):
        is_helper = threading.current_thread() is not threading.main_thread()
        return 7 if faulty and is_helper else GAME.estimate(state, player)

    with pytest.warns(NativeWarning):
        engine = MCTS(GAME, estimate, native=True, threads=2)
    faulty.append(True)
    with pytest.raises(RulesError, match="The evaluator gave 7"):
        engine.search(GAME.initial(), Budget(nodes=10**6))
    faulty.clear()
    assert engine.search(GAME.initial(), Budget(nodes=5_000)).nodes == 5_000


def test_threads_need_native():
    with pytest.raises(UsageError, match="threads=2 needs native=True"):
        MCTS(GAME, threads=2)
