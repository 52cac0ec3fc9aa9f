"""`learn` finds the true values of small games, and keeps its promises about limits and seeds."""

import copy
import pickle
from itertools import product
from random import Random

import pytest
from small_games import (
    Heap,
    Marks,
    Noughts,
    Purse,
    Remainders,
    Rope,
    RunningWagers,
    TakeAway,
    Tightrope,
    Wagers,
)

from gamesearch import (
    CHANCE,
    MCTS,
    AlphaBeta,
    Budget,
    Expectiminimax,
    RulesError,
    Searcher,
    UsageError,
    learn,
    play,
    solve,
)
from gamesearch.examples.pig import Pig, Table
from gamesearch.native.runtime import llvm
from gamesearch.testing import check_game

pytestmark = pytest.mark.filterwarnings("error")
HEAPS = [Heap(stones, player) for stones, player in product(range(1, 7), range(2))]


def values(evaluator, states=HEAPS):
    return [evaluator(state, 0) for state in states]


@pytest.fixture(scope="module")
def learned():
    return learn(TakeAway(), games=400)


def test_it_learns_who_wins_and_the_two_estimates_add_up(learned):
    for state in HEAPS:
        own = learned(state, state.player)
        assert own > 0.3 if state.stones % 3 else own < -0.3
        assert learned(state, 1 - state.player) == -own
    assert (learned.games, learned.weights) == (400, None)


def test_a_seed_decides_the_result_in_both_modes(learned):
    assert values(learn(TakeAway(), games=400, native=True)) == values(learned)
    assert values(learn(TakeAway(), games=400, native=True, seed=1)) != values(learned)


def test_both_modes_train_tuples_and_symmetries_alike(monkeypatch):
    monkeypatch.setattr("gamesearch.learning.temporal_difference._PERIOD", 64)
    slow, quick = (learn(Noughts(), games=40, native=native) for native in (False, True))
    assert "7 symmetries" in repr(slow)
    assert slow._model.grown.count() >= 2
    assert [each.tobytes() for each in slow._model.arrays()] == [
        each.tobytes() for each in quick._model.arrays()
    ]


def test_new_weights_need_no_new_code_and_search_agrees_in_both_modes(monkeypatch):
    game, compiled = Noughts(), []
    first, second = (learn(game, games=4_000, native=True, seed=seed) for seed in (1, 2))
    AlphaBeta(game, first, native=True)
    monkeypatch.setattr(llvm, "object_code", lambda *given: compiled.append(given))
    engines = AlphaBeta(game, second, native=True), Expectiminimax(game, second)
    quick, slow = (each.search(game.initial(), Budget(depth=2)).value for each in engines)
    assert (quick, compiled) == (slow, [])
    # With one move of search, it never loses to perfect play.
    player, perfect = Searcher(Expectiminimax(game, second), Budget(depth=1)), solve(game)
    for seed in range(10):
        assert play(game, [player, perfect][:: (-1) ** seed], seed=seed).utilities == (0, 0)


def test_with_dice_and_extra_turns_it_nears_the_truth_on_two_threads():
    game = Pig(goal=12)
    evaluator, truth = learn(game, games=30_001, native=True, threads=2), solve(game)
    states = [
        Table((0, 0), pot, turn, mover)
        for pot in (0, 4, 9)
        for turn in (0, 1)
        for mover in (turn, CHANCE)
    ]
    assert values(evaluator, states) == pytest.approx(values(truth, states), abs=0.12)
    assert evaluator.games == 30_001


def test_each_of_three_seats_has_its_own_estimate():
    game = TakeAway(7, players=3)
    evaluator = learn(game, games=400)
    for mover, seat in product((0, 1), range(3)):  # seat 2 hardly ever meets this heap
        assert evaluator(Heap(2, mover), seat) * (1 if seat == mover else -1) > 0.5
    assert MCTS(game, evaluator).search(Heap(2, 1), Budget(nodes=20)).action == 2


@pytest.mark.parametrize("game", [Wagers(), RunningWagers()])
def test_a_score_is_learned_in_points_however_wide_its_range(game):
    evaluator = learn(game, games=20_000, native=True)
    states = Purse(4, 0, 0), Purse(2, 5, 0), Purse(1, 8, CHANCE)
    assert values(evaluator, states) == pytest.approx([8, 9, 10], abs=0.4)
    if isinstance(game, RunningWagers):
        assert evaluator(Purse(2, 500, 0), 0) == pytest.approx(evaluator(Purse(2, 0, 0), 0) + 500)
        check_game(game, evaluator, steps=300)


def test_it_learns_from_the_length_while_every_game_is_lost():
    game = Tightrope()
    evaluator = learn(game, games=5_000, native=True)
    assert values(evaluator, [game.initial()]) > [0]


def test_features_get_named_weights_in_both_modes():
    game = TakeAway()
    slow, quick = (
        learn(game, games=300, features=game.remainders, native=n) for n in (False, True)
    )
    assert isinstance(slow.weights, Remainders)
    assert slow.weights == quick.weights
    assert slow.weights.none < -1 < 1 < min(slow.weights[1:])
    assert "none" in str(slow)
    assert AlphaBeta(game, quick, native=True).search(Heap(50, 0), Budget(depth=1)).action == 2


def test_the_weights_of_a_score_are_in_points():
    fitted = learn(RunningWagers(), games=1_500, features=lambda state, _: [state.rounds])
    assert fitted.weights == pytest.approx((2,), abs=0.2)


def test_the_users_cells_and_symmetries_are_used():
    def mirrored(state):
        return [Marks(state.board[::-1], state.player)]

    game = Noughts()
    evaluator = learn(game, games=30, cells=lambda state: state.board[4], symmetries=mirrored)
    first, second, third = values(
        evaluator, [Marks(b, 0) for b in ("XO.......", "......OX.", "O...X....")]
    )
    assert first == second != third


def test_it_goes_on_from_a_start_and_leaves_that_alone(learned):
    before, more = values(learned), learn(TakeAway(), games=50, start=learned)
    assert more.games == 450
    assert values(learned) == before != values(more)
    assert values(more) == pytest.approx(before, abs=0.2)


@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_keeps_the_progress(threads):
    def interrupt(done, total):
        assert total == 10**9
        if done > 1_000:
            raise KeyboardInterrupt

    evaluator = learn(TakeAway(), games=10**9, native=True, threads=threads, progress=interrupt)
    assert 1_000 < evaluator.games < 10**9
    assert evaluator(Heap(3, 0), 0) < 0 < evaluator(Heap(4, 0), 0)


def test_a_time_limit_ends_it_and_the_last_report_is_whole():
    reports = []
    evaluator = learn(TakeAway(), seconds=0.05, progress=lambda *report: reports.append(report))
    assert evaluator.seconds >= 0.05
    assert reports[-1] == (1, 1)


def test_it_can_be_sent_to_a_worker(learned):
    assert copy.deepcopy(learned) is learned
    assert values(pickle.loads(pickle.dumps(learned))) == values(learned)


class Pairs(Noughts):
    """Fill a 5 by 5 board, and score each pair of your own marks that lie side by side."""

    utility_range = -20, 20

    def initial(self):
        return Marks("." * 25, 0)

    def actions(self, state):
        return [square for square in range(25) if state.board[square] == "."][:6]

    def is_terminal(self, state):
        return "." not in state.board

    def utility(self, state, player):
        pairs = [state.board[n : n + 2] for n in range(24) if n % 5 < 4]
        return (pairs.count("XX") - pairs.count("OO")) * (1 - 2 * player)


def test_a_pattern_that_fills_the_board_does_not_make_a_score_diverge():
    assert abs(learn(game := Pairs(), games=12)(game.initial(), 0)) < 6


class Staked(Tightrope):
    utility_range = 0, 1_000

    def utility(self, state, player):
        return 0 if state.has_fallen else 5


class Partners(Tightrope):
    players = 2

    def utility(self, state, player):
        return 0.0 if state.has_fallen else 1.0


def test_games_that_all_end_alike_are_not_mistaken_for_another_kind():
    assert 1 < learn(Staked(), games=5_000, native=True)(Staked().initial(), 0) <= 5.5
    evaluator = learn(Partners(), games=1)
    assert evaluator(Partners().initial(), 0) != -evaluator(Partners().initial(), 1)


class Ladder(Tightrope):
    """Climb as far as 40, or get off and score the height. Random play never gets far."""

    utility_range = 0, 40

    def actions(self, state):
        return [0, 1]

    def apply(self, state, action):
        return Rope(state.steps + action, action == 0, 0)

    def is_terminal(self, state):
        return state.has_fallen or state.steps == 40

    def utility(self, state, player):
        return state.steps


def test_a_counter_is_still_read_far_beyond_what_random_play_reaches():
    assert learn(Ladder(), games=20_000, native=True)(Rope(30, False, 0), 0) > 37


def test_it_warns_if_no_game_ever_ends(monkeypatch):
    monkeypatch.setattr("gamesearch.learning.temporal_difference._LONGEST_GAME", 50)
    with pytest.warns(UserWarning, match="No game of self-play reached its end"):
        learn(TakeAway(10**5), games=1)


class Dealt(TakeAway):
    def random_start(self, rng: Random):
        return Heap(rng.randrange(30), 0)


def test_it_learns_from_random_starts_and_passes_over_finished_ones():
    assert learn(Dealt(2), games=3_000, native=True)(Heap(15, 0), 0) < -0.3


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"games": None}, UsageError, "give seconds= or games="),
        ({"seconds": -1}, UsageError, "seconds must be a number above 0"),
        ({"threads": 2}, UsageError, "needs native=True"),
        ({"start": "a file"}, UsageError, "LearnedEvaluator.load"),
        ({"features": 3}, UsageError, "features must be a function"),
        ({"progress": lambda: 0}, UsageError, r"function of \(done, total\)"),
        ({"features": lambda state, player: [state.stones]}, UsageError, "both players the same"),
        ({"features": max, "cells": repr}, UsageError, "not both"),
        ({"cells": lambda state: 0}, UsageError, "nothing that varies in what cells= gives"),
        ({"features": lambda state, player: 1.0}, RulesError, "features gave 1.0"),
        ({"features": lambda state, player: ["1"]}, RulesError, "finite numbers"),
        ({"features": lambda state, player: [1] * state.stones}, RulesError, r"at first \(10\)"),
        ({"symmetries": lambda state: state}, RulesError, "a list of states"),
    ],
)
def test_bad_arguments_are_explained(options, error, words):
    with pytest.raises(error, match=words):
        learn(TakeAway(), **{"games": 1} | options)


def test_a_start_must_be_for_the_same_game_and_a_seat_must_exist(learned):
    with pytest.raises(UsageError, match="other rules"):
        learn(TakeAway(misere=True), games=1, start=learned)
    with pytest.raises(UsageError, match="a seat from 0 to 1, not 2"):
        learned(Heap(3, 0), 2)
