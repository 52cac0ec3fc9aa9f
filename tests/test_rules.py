"""What engines say of bad arguments and broken games, and which kinds of number they take."""

import math
import warnings
from fractions import Fraction
from random import Random
from typing import NamedTuple

import numpy as np
import pytest
from games import Nim, Pile, nim_with, scattered
from graphs import Graph, Node, first
from players import Between, Duel

from gamesearch import (
    MCTS,
    AlphaBeta,
    Budget,
    Expectiminimax,
    MaxN,
    RulesError,
    UsageError,
    match,
    squashed,
)

each_engine = pytest.mark.parametrize("engine", [AlphaBeta, Expectiminimax, MaxN])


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
        ({"apply": lambda _, state, action: None}, "None has no player. Check that .* return"),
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


each_engine = pytest.mark.parametrize("build", [AlphaBeta, Expectiminimax, MaxN, MCTS])


NOT_NUMBERS = [np.array([0.1, 0.2]), (0.1,), "high", None, 1j, 10**400]


@each_engine
@pytest.mark.parametrize("seat", [np.int64, np.int8, np.uint8])
def test_numpy_integers_are_seats(build, seat):
    class Seated(Nim):
        def apply(self, state, action):
            return Pile(state.stones - action, seat(1 - state.player))

    budget = Budget(nodes=1500)
    found = build(Seated(), scattered).search(Pile(13, seat(0)), budget)
    plain = build(Nim(), scattered).search(Pile(13, 0), budget)
    assert (found.value, found.line, found.nodes) == (plain.value, plain.line, plain.nodes)


@each_engine
@pytest.mark.parametrize("value", NOT_NUMBERS, ids=lambda value: type(value).__name__)
def test_what_is_no_number_is_named(build, value):
    def gives(state, player):
        return value

    class Unpaid(Nim):
        utility = staticmethod(gives)

    for evaluator in gives, squashed(gives, 1):
        with pytest.raises(RulesError, match=r"^The evaluator gave .* in Pile"):
            build(Nim(), evaluator).search(Pile(13, 0), Budget(depth=1))
    with pytest.raises(RulesError, match=r"^utility gave .* in Pile"):
        build(Unpaid()).search(Pile(1, 0), Budget(depth=1))


def test_an_array_of_one_is_read_or_else_pointed_to_item():
    engine = AlphaBeta(Nim(), lambda state, player: np.array([0.25]))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # older NumPy still converts it
        try:
            outcome = engine.search(Pile(13, 0), Budget(depth=1)).value
        except RulesError as error:
            outcome = str(error)
    assert outcome == 0.25 or outcome.endswith(".item().")


@pytest.mark.parametrize("given", [0.5, (0, "1"), (0, 0, 1), np.zeros((2, 2))], ids=str)
def test_malformed_bounds_and_outcomes_are_named(given):
    class Bounded(Nim):
        def bounds(self, state, player):
            return given

    class Rolled(Duel):
        def outcomes(self, state):
            return [given] if isinstance(given, tuple) else given

    with pytest.raises(RulesError, match="bounds gave"):
        AlphaBeta(Bounded()).search(Pile(5, 0))
    with pytest.raises(RulesError, match="outcomes gave"):
        AlphaBeta(Rolled()).search(Duel().initial())


def ranged(ends):
    class Ranged(Nim):
        utility_range = ends

        def utility(self, state, player):
            return ends[player != state.player]

        def bounds(self, state, player):
            return ends

    return Ranged()


@pytest.mark.parametrize("build", [AlphaBeta, Expectiminimax, MaxN])
@pytest.mark.parametrize("ends", [(1e308, 1.7e308), (-1.7e308, -1e308)])
def test_a_range_whose_sum_would_overflow(build, ends):
    game, middle = ranged(ends), 1.35e308 * np.sign(ends[0])
    for evaluator in None, squashed(lambda state, player: 0, 1):
        value = build(game, evaluator).search(Pile(13, 0), Budget(depth=1)).value
        assert value == pytest.approx(middle)
    result = build(game).search(Pile(6, 0))
    assert (result.action, result.value, result.exact) == (2, ends[1], True)


def test_where_a_range_is_too_large_the_cause_is_named():
    with pytest.raises(UsageError, match="sums would overflow"):
        MCTS(ranged((1e308, 1.7e308)))
    with pytest.raises(UsageError, match=r"up to 1e\+150"):
        match(ranged((0, 1e200)), Between(), Between())
    for ends in (-1e308, 1e308), (0, 10**400):
        with pytest.raises(RulesError, match="too wide"):
            AlphaBeta(ranged(ends))


def test_priors_over_many_actions_come_in_any_order():
    class Broad(Nim):
        def actions(self, state):
            return range(1, 201)

    with pytest.raises(RulesError, match=r"priors gave \[1\], which is not legal"):
        MCTS(Broad(), priors=lambda state: [([1], 1)]).search(Pile(10**6, 0), Budget(nodes=1))

    def priors(state):
        return [(action, np.float32(action == 77)) for action in range(200, 0, -1)]

    assert (
        MCTS(Broad(), scattered, priors=priors).search(Pile(10**6, 0), Budget(nodes=1)).action == 77
    )
