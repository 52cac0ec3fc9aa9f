"""AlphaBeta on several threads. Set GAMESEARCH_EXAMPLES high to stress it for races."""

import copy
import threading

import pytest
from generated import seeds
from hypothesis import given, settings
from hypothesis import strategies as st
from tangle import DECISIONS, GAME

from gamesearch import AlphaBeta, Budget, NativeWarning, RulesError, UsageError

few = settings(max_examples=settings().max_examples // 8)


@pytest.fixture(autouse=True, scope="module")
def _no_head_start():
    """Or one thread would finish most of these small searches alone."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("gamesearch.native.parallel_alphabeta._HEAD_START", 0.01)
        yield


@pytest.fixture(scope="module")
def alone():
    return AlphaBeta(GAME, GAME.estimate, quiescence=GAME.noisy)


@pytest.fixture(scope="module")
def crews():
    built = AlphaBeta(GAME, GAME.estimate, quiescence=GAME.noisy, native=True, threads=2)
    crews = [built]
    for threads, table_size in (3, 1), (4, 200):
        built._threads, built._table_size = threads, table_size
        crews.append(copy.copy(built))  # a copy shares the machine code
    return crews


@few
@given(st.integers(0, 2), seeds)
def test_threads_find_one_threads_value(alone, crews, which, rng):
    state, budget = rng.choice(DECISIONS), Budget(depth=rng.randint(5, 8))
    values = {result.action: result for result in alone.analyse(state, budget)}
    result = crews[which].search(state, budget, rng=rng)
    assert result.value == values[result.action].value == max(r.value for r in values.values())
    if result.exact:
        assert alone.value(state, state.player, Budget(depth=9)) == result.value


@few
@given(st.integers(0, 2), st.integers(1, 30_000), st.sampled_from(DECISIONS))
def test_the_node_budget_is_exact(crews, which, nodes, state):
    result = crews[which].search(state, Budget(nodes=nodes))
    assert result.nodes == nodes or (result.nodes < nodes and result.stopped == "solved")


def test_the_helpers_do_search(crews):
    engine = crews[1]
    engine.clear()
    engine.search(GAME.initial(), Budget(nodes=300_000))
    assert all(helper.deepest > 0 for _, helper in engine._kernel._helpers)


def test_a_stopped_search_leaves_no_thread_behind(alone, crews):
    before, stop = threading.active_count(), threading.Event()
    timer = threading.Timer(0.05, stop.set)
    timer.start()
    assert crews[1].search(GAME.initial(), stop=stop).stopped == "cancelled"
    timer.join()
    assert threading.active_count() <= before
    budget = Budget(depth=4)
    assert crews[1].value(GAME.initial(), 0, budget) == alone.value(GAME.initial(), 0, budget)


def test_every_threads_calls_are_counted_and_its_errors_reach_the_caller():
    calls, faulty = [], []

    def estimate(state, player):
        calls.append(threading.get_ident())  # which keeps it from being compiled
        if faulty and threading.current_thread() is not threading.main_thread():
            return 7
        return GAME.estimate(state, player)

    with pytest.warns(NativeWarning):
        engine = AlphaBeta(GAME, estimate, native=True, threads=2)
    calls.clear()
    result = engine.search(GAME.initial(), Budget(nodes=5_000))
    assert len(set(calls)) > 1
    assert len(calls) <= result.nodes == 5_000
    faulty.append(True)
    with pytest.raises(RulesError, match="The evaluator gave 7"):
        engine.search(GAME.initial(), Budget(nodes=10**6))
    faulty.clear()
    assert engine.search(GAME.initial(), Budget(nodes=100)).nodes == 100


@pytest.mark.parametrize(
    ("threads", "message"),
    [(2, "threads=2 needs native=True"), (0, "1 or more"), (1.5, "whole"), (10**6, "at most 256")],
)
def test_a_bad_number_of_threads_is_refused(threads, message):
    with pytest.raises(UsageError, match=message):
        AlphaBeta(GAME, threads=threads)
