"""`equilibrium`, against published values and OpenSpiel, and the strategy's file."""

import os
import pickle
import subprocess
import sys
from itertools import cycle
from pathlib import Path
from random import Random

import pyspiel
import pytest
from hidden_games import Guess, Matrix, Throws, kuhn_with
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.leduc import Leduc
from gamesearch import (
    CHANCE,
    FormatError,
    LimitError,
    RandomAgent,
    RulesError,
    Strategy,
    UsageError,
    equilibrium,
    match,
)
from gamesearch.adapters.openspiel import OpenSpielGame
from gamesearch.examples.kuhn import Hand, Kuhn, View
from gamesearch.examples.oh_hell import OhHell
from gamesearch.examples.pig import Pig

DEALS = cycle(["JQ", "QJ", "JK", "KJ", "QK"])
ROOT = Path(__file__).parents[2]


def exploitability_by_openspiel(spiel, game, strategy):
    """The two games are walked side by side. They must number their moves alike."""
    table, waiting = {}, [(spiel.new_initial_state(), game.initial())]
    while waiting:
        theirs, ours = waiting.pop()
        if theirs.is_terminal():
            assert theirs.returns() == [game.utility(ours, seat) for seat in (0, 1)]
        elif ours.player != CHANCE:
            shares = strategy.probabilities(game.information_state(ours, ours.player))
            table[theirs.information_state_string()] = list(shares.items())
        waiting += [(theirs.child(each), game.apply(ours, each)) for each in theirs.legal_actions()]
    return pyspiel.exploitability(spiel, table)


def test_kuhns_value_and_seat_1s_only_equilibrium():
    strategy = equilibrium(Kuhn())
    assert strategy.value(0) == pytest.approx(-1 / 18, abs=1e-6) == -strategy.value(1)
    assert strategy.probabilities(View(1, "J", ("check",)))["bet"] == pytest.approx(1 / 3, abs=1e-3)
    assert strategy.probabilities(View(1, "Q", ("bet",)))["call"] == pytest.approx(1 / 3, abs=1e-3)
    assert match(Kuhn(), strategy, RandomAgent(Kuhn()), games=2_000, seed=0).difference > 0.1


def test_leducs_value_and_openspiels_exploitability():
    strategy = equilibrium(Leduc(), iterations=10_000, native=True)
    assert strategy.value(0) == pytest.approx(-0.085606424078, abs=1e-7)
    theirs = exploitability_by_openspiel(pyspiel.load_game("leduc_poker"), Leduc(), strategy)
    assert strategy.exploitability == pytest.approx(theirs, abs=1e-12)


@pytest.mark.parametrize(
    "name",
    [
        "kuhn_poker",
        "matrix_brps",
        "goofspiel(num_cards=3,imp_info=True)",
        "liars_dice(dice_sides=2)",
    ],
)
@pytest.mark.parametrize("iterations", [1, 30])
def test_an_adapted_games_exploitability_is_openspiels(name, iterations):
    game = OpenSpielGame(pyspiel.load_game(name), hidden=True)
    strategy = equilibrium(game, iterations=iterations)
    theirs = exploitability_by_openspiel(game.spiel, game, strategy)
    assert strategy.exploitability == pytest.approx(theirs, abs=1e-12)


def test_rock_paper_scissors_is_a_third_each():
    strategy = equilibrium(Matrix())
    for information in strategy:
        assert strategy.probabilities(information) == pytest.approx(dict.fromkeys(range(3), 1 / 3))
    assert len(strategy) == 2


@settings(max_examples=40)
@given(
    st.integers(1, 4).flatmap(
        lambda width: st.lists(st.tuples(*[st.integers(-9, 9)] * width), min_size=1, max_size=4)
    ),
    st.integers(-3, 3),
)
def test_a_matrix_game_is_solved_alike_in_both_modes(rows, total):
    game = Matrix(tuple(rows), total)
    strategy, compiled = (equilibrium(game, tolerance=0.02, native=each) for each in (False, True))
    first, second = (strategy.probabilities((seat, ())) for seat in (0, 1))
    assert (compiled.probabilities((0, ())), compiled.iterations) == (first, strategy.iterations)
    most = max(sum(row[n] * p for n, p in second.items()) for row in rows)
    least = min(sum(rows[m][n] * p for m, p in first.items()) for n in second)
    assert strategy.exploitability == pytest.approx((most - least) / 2, abs=1e-9)
    assert strategy.exploitability <= 0.02
    assert least - 1e-9 <= strategy.value(0) <= most + 1e-9
    assert strategy.value(1) == pytest.approx(total - strategy.value(0))


def test_a_game_for_one():
    strategy = equilibrium(Guess())
    assert strategy.value(0) == pytest.approx(0.6, abs=1e-4)
    assert strategy.choose(Throws((1,), 0), Random(0)) == 2


def test_ctrl_c_keeps_the_strategy_so_far():
    reports = []

    def progress(done, total):
        reports.append((done, total))
        if len(reports) == 1:
            raise KeyboardInterrupt

    strategy = equilibrium(Kuhn(), iterations=10**9, progress=progress)
    assert reports == [(strategy.iterations, 10**9), (strategy.iterations,) * 2]


class Auction(Matrix):
    """Random play soon ends, so few of its 2**30 lines look long. Walking it would be an error."""

    def actions(self, state):
        return range(max(state.made, default=0) + 1, 31)

    def is_terminal(self, state):
        return 30 in state.made

    def utility(self, state, player):
        raise AssertionError


def test_a_tolerance_that_is_not_reached_gets_a_warning():
    with pytest.warns(UserWarning, match="After 100,000 iterations"):
        equilibrium(Kuhn(), tolerance=1e-12, native=True)


def endless(game, state, action):
    return state._replace(cards=str(int(state.cards or 0) + 1))


@pytest.mark.parametrize(
    ("game", "error", "message"),
    [
        (Pig(), UsageError, "no method information_state"),
        (OhHell(), UsageError, "3 seats"),
        (OhHell(2), LimitError, "10,000,000 histories"),
        (Auction(), LimitError, "10,000,000 histories"),
        (kuhn_with(information_state=lambda g, state, seat: object()), RulesError, "Two calls"),
        (
            kuhn_with(apply=lambda g, s, a: Kuhn.apply(g, s, a)._replace(cards=next(DEALS))),
            RulesError,
            "Two calls",
        ),
        (kuhn_with(outcomes=None, sample=lambda g, state, rng: "JQ"), UsageError, "no outcomes"),
        (
            kuhn_with(utility=lambda g, state, seat: len(state.moves) / 2),
            UsageError,
            "not zero-sum",
        ),
        (kuhn_with(information_state=lambda g, state, seat: 0), RulesError, "Both seats"),
        (
            kuhn_with(
                information_state=lambda g, s, seat: (
                    seat,
                    "bet" in s.moves,
                    s.cards[seat] * ("bet" not in s.moves),
                )
            ),
            UsageError,
            "imperfect recall",
        ),
        (
            kuhn_with(actions=lambda g, s: Kuhn.actions(g, s)[s.cards == "KJ" :]),
            RulesError,
            "other actions",
        ),
        (
            kuhn_with(initial=lambda g: Hand(next(DEALS), (), 0)),
            UsageError,
            "random state",
        ),
        (kuhn_with(outcomes=lambda g, state: [(0, 1)], apply=endless), LimitError, "10,000 steps"),
    ],
)
def test_what_cannot_be_solved_is_refused_with_the_reason(game, error, message):
    with pytest.raises(error, match=message):
        equilibrium(game)


def test_the_limit_on_histories_is_exact():
    assert len(equilibrium(Kuhn(), iterations=1, max_histories=55)) == 12
    with pytest.raises(LimitError):
        equilibrium(Kuhn(), max_histories=54)


def test_a_state_that_play_never_reaches_has_no_probabilities():
    with pytest.raises(UsageError, match="ever moves with"):
        equilibrium(Kuhn(), iterations=1).choose(Hand("AK", (), 0), Random(0))


def table(strategy):
    return {each: strategy.probabilities(each) for each in strategy}, strategy.exploitability


def test_a_file_of_the_first_format_opens():
    loaded = Strategy.load(ROOT / "tests/data/version-1.strategy", Kuhn())
    assert (loaded.iterations, round(loaded.value(0), 4)) == (3_675, -0.0556)
    assert table(pickle.loads(pickle.dumps(loaded))) == table(loaded)


def test_a_file_does_not_depend_on_the_order_of_sets(tmp_path):
    program = """if True:
        import sys
        from gamesearch import Strategy, equilibrium
        from gamesearch.examples.kuhn import Kuhn
        class Shuffled(Kuhn):
            def actions(self, state):
                return list(set(super().actions(state)))
            def outcomes(self, state):
                return list(set(super().outcomes(state)))
        equilibrium(Shuffled(), iterations=50).save(sys.argv[1])
    """
    environment = os.environ | {"PYTHONHASHSEED": "5"}
    subprocess.run([sys.executable, "-c", program, tmp_path / "file"], env=environment, check=True)
    loaded, fresh = Strategy.load(tmp_path / "file", Kuhn()), equilibrium(Kuhn(), iterations=50)
    for each in fresh:
        assert loaded.probabilities(each) == pytest.approx(fresh.probabilities(each))


@pytest.mark.parametrize(
    "game",
    [
        Leduc(),
        Matrix(),
        kuhn_with(utility=lambda game, state, seat: Kuhn.utility(game, state, seat) * 0.999),
        kuhn_with(
            outcomes=lambda game, s: [
                (c, 0.1 + 0.4 * (c == "KJ")) for c, _ in Kuhn.outcomes(game, s)
            ]
        ),
    ],
)
def test_another_games_file_is_refused(game):
    with pytest.raises(FormatError, match="different game"):
        Strategy.load(ROOT / "tests/data/version-1.strategy", game)


def test_damage_is_refused(tmp_path):
    data, path = (ROOT / "tests/data/version-1.strategy").read_bytes(), tmp_path / "damaged"
    flipped = [data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :] for at in range(len(data))]
    for damaged in *flipped, *(data[:at] for at in range(0, len(data), 7)), data + b"\n":
        path.write_bytes(damaged)
        with pytest.raises(FormatError, match=r"damaged|not a strategy"):
            Strategy.load(path, Kuhn())


def test_information_that_is_not_data_cannot_be_saved(tmp_path):
    token = object()
    game = kuhn_with(
        information_state=lambda g, s, seat: (token, Kuhn.information_state(g, s, seat))
    )
    with pytest.raises(UsageError, match="cannot be saved"):
        equilibrium(game, iterations=1).save(tmp_path / "file")
    assert not list(tmp_path.iterdir())
