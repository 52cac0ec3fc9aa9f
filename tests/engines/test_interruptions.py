"""An engine that is shared between threads, interrupted by Ctrl-C, or timed by a coarse clock."""

import gc
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count

import pytest
from games import Nim, Pile, Wide, scattered

from gamesearch import MCTS, AlphaBeta, Budget, Expectiminimax
from gamesearch.engines import base
from gamesearch.native import driver

each_engine = pytest.mark.parametrize("build", [AlphaBeta, Expectiminimax, MCTS])


@contextmanager
def occupied(build):
    """An engine in the middle of another thread's search, and the event that lets it go on."""
    entered, released = threading.Event(), threading.Event()

    def evaluator(state, player):
        entered.set()
        assert released.wait(30)
        return scattered(state, player)

    engine, budget = build(Wide(), evaluator), Budget(nodes=300)
    with ThreadPoolExecutor() as threads:
        first = threads.submit(engine.search, Pile(1, 0), budget)
        entered.wait()
        try:
            yield engine, released
        finally:
            released.set()
        alone = build(Wide(), scattered).search(Pile(1, 0), budget)
        assert (first.result().value, first.result().line) == (alone.value, alone.line)


@each_engine
def test_a_search_is_timed_from_its_turn(build, monkeypatch):
    now = 0

    def sleep(seconds):
        nonlocal now
        now += 10
        if now > 50:
            released.set()

    monkeypatch.setattr(base, "perf_counter", lambda: now)
    monkeypatch.setattr(base, "sleep", sleep)
    with occupied(build) as (engine, released):
        result = engine.search(Pile(2, 0), Budget(nodes=100, seconds=1))
    assert (result.nodes, result.stopped, result.seconds) == (100, "nodes", 0)


@each_engine
def test_stop_ends_the_wait_for_a_turn(build):
    stop, state = threading.Event(), Pile(2, 0)
    with occupied(build) as (engine, _):
        threading.Timer(0.01, stop.set).start()
        results = [
            engine.search(state, stop=stop),
            *engine.analyse(state, stop=stop),
            *engine.deepen(state, stop=stop),
        ]
        assert engine.value(state, 1, stop=stop) == 0
    assert {(each.stopped, each.nodes, each.value) for each in results} == {("cancelled", 0, 0)}
    assert len(results) == 1 + 7 + 1


# Python drops an exception that lands in a finaliser, such as an abandoned generator's.
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
@each_engine
def test_ctrl_c_at_any_moment_leaves_the_engine_and_the_collector_as_they_were(build):
    engine, thresholds = build(Nim(), scattered), gc.get_threshold()
    budget, kept = Budget(nodes=2, seconds=100), []

    def interrupting(frame, event, argument):
        # Python hears a signal as it enters a function, or comes back from a call.
        nonlocal events
        events -= event != "c_call"
        if events == 0:
            raise KeyboardInterrupt

    for limit in count(1):
        events = limit
        try:
            sys.setprofile(interrupting)
            engine.search(Pile(13, 0), budget)
            sys.setprofile(None)
        except KeyboardInterrupt as error:
            kept.append(error)  # as a prompt keeps the last one, and with it all its frames
        assert gc.get_threshold() == thresholds
        if events > 0:
            break
    assert len(kept) > 100
    assert engine.search(Pile(3, 0), Budget(nodes=100)).action == 3


@pytest.mark.parametrize(("wait", "least", "most"), [(0, 0.9, 1.1), (0.005, 0.9, 2)])
@pytest.mark.parametrize("tick", [1e-9, 1 / 64])
def test_a_stretch_is_timed_by_a_coarse_clock_and_behind_a_busy_thread(tick, wait, least, most):
    load, own, stretch = driver._Load(), 0.0, 0.001
    load.own_time(1e-5, 1e-5 // tick * tick)
    shares = []
    for _ in range(500):
        before, own = own, own + stretch
        shares.append(
            load.own_time(stretch + wait, (own // tick - before // tick) * tick) / stretch
        )
    assert least <= min(shares[100:]) <= max(shares[100:]) <= most + 0.2


def test_a_compiled_search_of_wide_states_looks_at_the_clock_after_each(monkeypatch):
    class Broad(Wide):
        def actions(self, state):
            return range(20_000)

    engine, looks = MCTS(Broad(), scattered, native=True), count()
    monkeypatch.setattr(base, "perf_counter", lambda: next(looks))
    assert engine.search(Pile(1, 0), Budget(seconds=50)).nodes < 250
