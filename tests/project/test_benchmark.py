"""The benchmark compares like with like. Nothing here depends on a time."""

import pytest

from benchmarks import solving
from benchmarks.speed import interpreted
from benchmarks.speed.chart import draw
from benchmarks.speed.figures import DisagreementError, Figure, race
from benchmarks.speed.games import FOUR, KALAH, LEAN_FOUR
from benchmarks.speed.puzzles import read_puzzles
from gamesearch import RandomAgent, solve
from gamesearch.testing import check_game, perft


def test_the_peers_find_our_values_and_the_chart_shows_each_race(tmp_path, monkeypatch):
    monkeypatch.setattr("gc.collect", lambda: 0)  # slow among the other tests, and only for timing
    figures = list(interpreted.peers(repeats=1, depth=4))
    assert len(figures) == 14
    draw(figures, tmp_path / "speed.svg")
    drawn = (tmp_path / "speed.svg").read_text()
    assert all(figure.work in drawn for figure in figures)


def test_a_race_stops_at_a_different_value():
    with pytest.raises(DisagreementError, match="differ at 2"):
        race({"ours": lambda number: number, "theirs": lambda number: 1}, [1, 2], repeats=1)


def test_a_target_is_missed_on_the_side_that_its_unit_says():
    assert Figure("", "", [1, 4, 9], target=5).verdict == "5, missed"
    assert Figure("", "", [1, 4, 9], "s", target=5).verdict == "5"


@pytest.mark.parametrize("case", [LEAN_FOUR, KALAH], ids=lambda case: case.name)
def test_its_games_are_sound(case):
    assert not check_game(case.game, case.evaluator, steps=1_500).notes


def test_both_connect_fours_are_one_game():
    late = [case.positions(9)[-1] for case in (FOUR, LEAN_FOUR)]
    assert perft(FOUR.game, 4, late[0]) == perft(LEAN_FOUR.game, 4, late[1]) < 7**4


@pytest.mark.parametrize(
    ("name", "peer"), [("pig:8", solving.pig_alone), ("connect-four:3x2", solving.cached_minimax)]
)
def test_the_solving_peers_find_our_values(name, peer):
    game = solving.load(name)[0]
    assert peer(game) == pytest.approx((solve(game).value(game.initial(), 0) + 1) / 2, abs=1e-9)


def test_only_imperfect_play_throws_anything_away():
    solution = solve(game := solving.load("pig:8")[0])
    perfect, careless = (
        sum(solving.thrown_away(solution, agent, seed) for seed in range(10))
        for agent in (solution, RandomAgent(game))
    )
    assert abs(perfect) < 1e-5 < careless


def test_a_bad_position_is_named_by_its_line(tmp_path):
    (tmp_path / "set").write_text("44 0\n\n48 1\n")
    with pytest.raises(ValueError, match="line 3: '8' is not a column"):
        read_puzzles(tmp_path / "set")
