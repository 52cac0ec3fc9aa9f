"""Budgets, arguments and upkeep."""

import copy
import gc
import math
import os
import pickle
import subprocess
import sys
import threading
from fractions import Fraction
from random import Random
from typing import NamedTuple

import pytest
from games import EvenDice, Land, Nim, Pile, Raid, Wide, scattered
from graphs import Counted, Graph, Node, first, forced, leaf, second

from gamesearch import (
    AlphaBeta,
    Budget,
    Expectiminimax,
    MaxN,
    Minimax,
    RulesError,
    UsageError,
    replaced,
    squashed,
)
from gamesearch.engines import base

each_engine = pytest.mark.parametrize("engine", [AlphaBeta, Expectiminimax, MaxN])


def nim_with(**members):
    return type("Odd", (Nim,), members)()


@each_engine
def test_nim(engine):
    result = engine(Nim(9)).search(Pile(9, 0), Budget(nodes=2000))
    assert (result.action, result.value, result.exact, result.stopped) == (1, 1.0, True, "solved")
    assert (result.depth, len(result.line), sum(result.line)) == (5, 5, 9)


def test_the_textbook_search_opens_the_whole_tree_once():
    assert Minimax(Wide()).search(Pile(1, 0), Budget(depth=3)).nodes == 7 + 7**2 + 7**3


def test_alphabeta_prunes():
    textbook, pruned = (
        engine(Wide(), scattered).search(Pile(1, 0), Budget(depth=5))
        for engine in (Expectiminimax, AlphaBeta)
    )
    assert pruned.value == textbook.value
    assert pruned.nodes < textbook.nodes / 4


def test_star1_skips_outcomes_that_cannot_matter():
    unread = second(*[0] * 50)
    gamble = Node(-1, [leaf(-1), unread], [0.9, 0.1])
    game = Graph(first(0.5, gamble))
    assert AlphaBeta(game).search(game.initial()).nodes == 3


@each_engine
def test_a_substitute_chance_model_is_never_exact(engine):
    game = Raid(Land(3), turns=2)
    true, same = (engine(game, chance=chance).search(game.initial()) for chance in (None, game))
    modelled = engine(game, chance=EvenDice(game)).search(game.initial())
    assert (true.exact, same.exact, modelled.exact) == (True, True, False)
    assert modelled.value != true.value == same.value


@each_engine
def test_deepen_yields_each_depth(engine):
    results = list(engine(Wide(), scattered).deepen(Pile(1, 0), Budget(depth=4)))
    assert [result.depth for result in results] == [1, 2, 3, 4]


@each_engine
def test_an_unfinished_first_pass_gives_an_estimate(engine):
    game = Graph(first(*(second(0, estimate=value) for value in (0.1, 0.3, 0.9))))
    result = engine(game, game.estimate).search(game.initial(), Budget(nodes=2))
    assert (result.action, result.value, result.depth, result.exact) == (1, 0.3, 0, False)


def test_a_leap_into_a_wide_tree_is_taken_back():
    """After a corridor comes a win, beside a tree too wide for a leap to finish."""

    class Funnel(Wide):
        def actions(self, state):
            return [0] if state.stones < 0 else range(7, -1 if state.stones == 1 else 0, -1)

        def apply(self, state, action):
            if state.stones < 0:
                return Pile(state.stones + 1 or 1, 0)
            return Wide.apply(self, state, action) if action else Pile(0, 1)

    result = AlphaBeta(Funnel(), scattered).search(Pile(-200, 0), Budget(nodes=100_000))
    assert (result.value, result.exact, len(result.line)) == (1, True, 201)


def test_a_move_refuted_by_an_unfinished_pass_is_not_played():
    trap, sound = second(-1, estimate=0.9), second(forced(4, leaf(0)))
    game = Graph(first(trap, sound, second(*[forced(4, leaf(0))] * 9)))
    result = AlphaBeta(game, game.estimate).search(game.initial(), Budget(nodes=5))
    assert (result.action, result.depth) == (1, 1)


def test_a_proven_root_reports_no_estimate():
    class Known(Graph):
        def bounds(self, state, player):
            return (-0.5, -0.5) if state.node == 0 else (-0.5, 1)

    game = Known(first(second(-0.5, estimate=0.25)))
    result = AlphaBeta(game, game.estimate).search(game.initial(), Budget(depth=1))
    assert (result.value, result.exact) == (-0.5, True)


def test_bounds_on_a_game_with_cycles_still_find_the_win():
    class Loose(Graph):
        def bounds(self, state, player):
            return -1, 1

    root = first(forced(4, leaf(1)))
    root.children.insert(0, second(root))
    game = Loose(root)
    assert AlphaBeta(game).search(game.initial()).action == 1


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
    game = Counted(Wide())

    def stopping(state, player):
        if game.applied >= 200:
            stop.set()
        return scattered(state, player)

    result = engine(game, stopping).search(Pile(1, 0), Budget(depth=9), stop=stop)
    assert (result.stopped, result.depth >= 2, result.nodes < 205) == ("cancelled", True, True)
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


def test_the_table_holds_no_more_states_than_its_size():
    class Tracked(Pile):
        __slots__ = ()

    class Tracking(Wide):
        def apply(self, state, action):
            return Tracked(*super().apply(state, action))

    engine = AlphaBeta(Tracking(), scattered, table_size=50)
    engine.search(Pile(1, 0), Budget(nodes=20_000))
    assert sum(type(item) is Tracked for item in gc.get_objects()) <= 2 * 50 + 20


def test_results_do_not_depend_on_the_hash_seed():
    script = """
from typing import NamedTuple
from gamesearch import *
class Word(NamedTuple):
    text: str
    player: int
class Spell:
    def initial(self): return Word("", 0)
    def actions(self, state): return "abcde"
    def apply(self, state, action):
        return Word("".join(sorted(state.text + action)), 1 - state.player)
    def is_terminal(self, state): return False
    def utility(self, state, player): return 0
engine = AlphaBeta(Spell(), lambda s, p: sum(map(ord, s.text)) ** 2 % 19 / 20, table_size=20)
result = engine.search(Word("", 0), Budget(depth=6))
print(result.line, result.value, result.nodes)
"""
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "123"
    }
    assert len(outputs) == 1


@pytest.mark.parametrize("limit", ["nodes", "seconds", "depth"])
@pytest.mark.parametrize("value", [0, -1, math.nan, -math.inf, True, "9"])
def test_a_bad_budget_is_refused(limit, value):
    with pytest.raises(UsageError, match=limit):
        Budget(**{limit: value})


def test_a_budget_takes_whole_floats_only():
    assert repr(Budget(nodes=1e6).nodes) == "1000000"
    with pytest.raises(UsageError, match="whole number"):
        Budget(nodes=2.5)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: AlphaBeta(Nim), r"write Nim\(\)"),
        (lambda: AlphaBeta(Nim(), Budget()), "evaluator must be a function"),
        (lambda: AlphaBeta(Nim(), chance=Nim()), "outcomes"),
        (lambda: AlphaBeta(Nim(), shortlist=[1]), "shortlist"),
        (lambda: AlphaBeta(Nim(), table_size=0), "table_size"),
        (lambda: AlphaBeta(Nim()).search(Pile(3, 0), 400), r"Budget\(nodes=400\)"),
        (lambda: AlphaBeta(Nim()).search(Pile(3, 0), rng=7), "random.Random"),
        (lambda: AlphaBeta(Nim()).search(Pile(3, 0), stop=True), "threading.Event"),
        (lambda: AlphaBeta(Nim()).deepen(Pile(0, 0)), "game is over"),
        (lambda: AlphaBeta(Nim()).value(Pile(3, 0), 2), "seat from 0 to 1"),
        (lambda: squashed(scattered, 0), "scale"),
        (lambda: squashed(scattered, math.inf), "scale"),
    ],
)
def test_a_bad_argument_is_named(call, message):
    with pytest.raises(UsageError, match=message):
        call()


class Anonymous(NamedTuple):
    stones: int


@each_engine
@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"utility": None}, "no method utility"),
        ({"players": 0}, "players is 0"),
        ({"players": ["a", "b"]}, "number of seats"),
        ({"utility_range": (1, -1)}, "utility_range"),
        ({"utility_range": (-math.inf, math.inf)}, "finite"),
        ({"bounds": (0, 1)}, "Make it a method"),
        ({"actions": lambda _, state: {1, 2}}, "Return a list"),
        ({"actions": lambda _, state: iter([1])}, "Return a list"),
        ({"actions": lambda _, state: [[1]]}, r"action \[1\] is unhashable"),
        ({"apply": lambda _, state, action: Pile([], 0)}, "state .* is unhashable"),
        ({"apply": lambda _, state, action: Anonymous(1)}, "has no player"),
        ({"apply": lambda _, state, action: None}, "None has no player"),
        ({"apply": lambda _, state, action: Pile(1, -1)}, "no outcomes"),
        ({"apply": lambda _, state, action: Pile(1, "X")}, "is 'X', but seats"),
        ({"utility": lambda _, state, player: None}, "utility gave None"),
    ],
)
def test_a_broken_game_is_named(engine, members, message):
    with pytest.raises(RulesError, match=message):
        engine(nim_with(**members)).search(Pile(5, 0))


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"key": lambda _, state: [state.stones]}, r"key \[\d\] is unhashable"),
        ({"bounds": lambda _, state, player: (1, -1)}, r"bounds gave \(1, -1\)"),
        ({"bounds": lambda _, state, player: (math.nan, 1)}, "bounds gave"),
        ({"candidates": lambda _, state: [9]}, "9, which is not legal"),
        ({"candidates": lambda _, state: []}, "candidates gave nothing"),
    ],
)
def test_a_broken_hook_is_named_by_the_engine_that_uses_it(members, message):
    with pytest.raises(RulesError, match=message):
        AlphaBeta(nim_with(**members)).search(Pile(5, 0))
    assert Expectiminimax(nim_with(**members)).search(Pile(5, 0)).action == 1


@each_engine
def test_probabilities_and_utilities_may_be_fractions(engine):
    class Thirds(Graph):
        def outcomes(self, state):
            return [(index, Fraction(1, 3)) for index in range(3)]

        def utility(self, state, player):
            return Fraction(super().utility(state, player))

    game = Thirds(first(Node(-1, [0.75, 0, 0])))
    assert engine(game).search(game.initial(), rng=Random(0)).value == 0.25


def test_squashed_keeps_order_and_never_reaches_the_ends():
    scores = [-math.inf, -1e6, -10, 0, 10, 1e6, math.inf]
    values = [squashed(lambda state, player, s=score: s, 10)(None, 0) for score in scores]
    assert values == sorted(set(values))
    assert values[2:5] == [-0.5, 0, 0.5]
    assert -1 < values[0] < values[-1] < 1


def test_an_engine_stretches_squashed_over_its_games_range():
    engine = AlphaBeta(nim_with(utility_range=(-1, 7)), squashed(lambda state, player: -10, 10))
    assert engine.search(Pile(13, 0), Budget(depth=1)).value == 1


def test_replaced():
    assert (replaced((1, 2, 3), 0, 9), replaced((1, 2, 3), -1, 9)) == ((9, 2, 3), (1, 2, 9))
    with pytest.raises(IndexError):
        replaced((1, 2, 3), 3, 9)
