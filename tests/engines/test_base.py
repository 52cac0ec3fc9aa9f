"""The budget's meter, and an engine that is shared between threads, stopped or copied."""

import copy
import gc
import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count
from random import Random

import pytest
from games import Nim, Pile, Wide, nim_with, scattered
from graphs import Counted

from gamesearch import (
    MCTS,
    AlphaBeta,
    Budget,
    Expectiminimax,
    MaxN,
    UsageError,
    squashed,
)
from gamesearch.engines import base
from gamesearch.native import driver

each_engine = pytest.mark.parametrize("engine", [AlphaBeta, Expectiminimax, MaxN])


@each_engine
def test_the_clock_is_read_after_every_call_of_the_users_code(engine, monkeypatch):
    """On a made-up clock, where each call takes a second."""
    now = 0

    def slow(function):
        def call(*arguments):
            nonlocal now
            now += 1
            return function(*arguments)

        return call

    monkeypatch.setattr(base, "perf_counter", lambda: now)
    names = "actions", "apply", "is_terminal", "utility"
    game = Counted(nim_with(**{name: slow(getattr(Nim, name)) for name in names}))
    for seconds in range(2, 120):
        for method in "search", "analyse":
            game.applied, searcher = 0, engine(game, slow(scattered))
            options = {"rng": Random(0)} if method == "search" else {}
            found = getattr(searcher, method)(Pile(40, 0), Budget(seconds=seconds - 0.5), **options)
            result = found if method == "search" else found[0]
            assert (result.seconds, result.stopped) == (seconds, "seconds")
            assert result.nodes == game.applied


@each_engine
def test_stop_returns_the_best_so_far(engine):
    stop, thresholds = threading.Event(), gc.get_threshold()
    game, stopped_at = Counted(Wide()), []

    def stopping(state, player):
        if game.applied >= 200:
            stopped_at.append(game.applied)
            stop.set()
        return scattered(state, player)

    result = engine(game, stopping).search(Pile(1, 0), Budget(depth=9), stop=stop)
    assert (result.stopped, result.depth >= 2, [result.nodes]) == ("cancelled", True, stopped_at)
    again = engine(game, stopping).search(Pile(1, 0), stop=stop)
    assert (again.action, again.nodes, again.depth, again.value) == (1, 0, 0, 0)
    assert gc.get_threshold() == thresholds


def test_threads_that_share_an_engine_take_turns():
    engine, values = AlphaBeta(Wide(), scattered), {}

    def search(stones):
        values[stones] = engine.search(Pile(stones, 0), Budget(depth=5)).value

    threads = [threading.Thread(target=search, args=(stones,)) for stones in (1, 2, 3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    alone = AlphaBeta(Wide(), scattered)
    assert values == {n: alone.search(Pile(n, 0), Budget(depth=5)).value for n in (1, 2, 3)}


def test_an_engine_refuses_to_be_called_from_its_own_search():
    engine = AlphaBeta(Nim(), lambda state, player: engine.value(state, player))
    with pytest.raises(UsageError, match="inside its own search"):
        engine.search(Pile(13, 0))


@pytest.mark.parametrize(
    "renewed",
    [copy.copy, copy.deepcopy, lambda e: pickle.loads(pickle.dumps(e)), lambda e: e.clear() or e],
)
def test_a_copied_or_cleared_engine_starts_clear(renewed):
    engine = AlphaBeta(Nim(), squashed(scattered, 1))
    fresh = engine.search(Pile(21, 0)).nodes
    assert engine.search(Pile(21, 0)).nodes < fresh
    assert renewed(engine).search(Pile(21, 0)).nodes == fresh


each_kind = pytest.mark.parametrize("build", [AlphaBeta, Expectiminimax, MCTS])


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


@each_kind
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


@each_kind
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


@each_kind
def test_stop_ends_the_wait_for_a_first_search_that_has_only_just_begun(build):
    inside, released, stop = threading.Event(), threading.Event(), threading.Event()

    class Slow(Random):
        def getrandbits(self, count):
            inside.set()
            released.wait(60)
            return super().getrandbits(count)

    engine, state, budget = build(Nim()), Pile(9, 0), Budget(nodes=50)
    stop.set()
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(engine.search, state, budget, rng=Slow())
        try:
            assert inside.wait(60)
            assert engine.search(state, budget, stop=stop).stopped == "cancelled"
        finally:
            released.set()
    assert first.result().nodes > 0


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
@each_kind
def test_ctrl_c_at_any_moment_leaves_the_engine_and_the_collector_as_they_were(build, request):
    gc.disable()  # an interrupt inside one of its callbacks can leave the profiler on
    request.addfinalizer(gc.enable)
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


def test_compiled_rollouts_through_wide_states_look_at_the_clock_often(monkeypatch):
    """The checks that come first are cheap, and must not set the pace."""

    class Broad(Wide):
        def actions(self, state):
            return range(20_000)

    engine, looks = MCTS(Broad(), rollout_steps=2, native=True), count()
    monkeypatch.setattr(base, "perf_counter", lambda: next(looks))
    assert engine.search(Pile(1, 0), Budget(seconds=100)).simulations < 500


def test_a_stopped_deepen_leaves_another_threads_search_alone():
    """With `bounds`, its next step would be an attempt to solve the game."""

    class Bounded(Wide):
        def bounds(self, state, player):
            return -1, 1

    def build(game, evaluator):
        def estimate(state, player):
            seen.append(state)
            return (evaluator if len(seen) == 100 else scattered)(state, player)

        seen, engine = [], AlphaBeta(Bounded(), estimate)
        searches.append(seen)
        waiting.append(engine.deepen(Pile(2, 0), stop=stop))
        assert next(waiting[-1]).depth == 1
        return engine

    stop, waiting, searches = threading.Event(), [], []
    with occupied(build):
        stop.set()
        assert next(waiting[0]).stopped == "cancelled"
        stop.clear()
    disturbed, alone = searches
    assert disturbed == alone
