"""`gamesearch solve`, and its files in the other commands."""

import json

import pytest
from commands import gamesearch, typed

from gamesearch import Budget, FormatError, UsageError
from gamesearch.cli.agents import choose_agent
from gamesearch.cli.games import choose_game
from gamesearch.cli.play import analyse, play
from gamesearch.cli.solve import solve

GAME = "connect-three:columns=3,rows=3"


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("solved") / "three, by 3.solution"
    output = gamesearch("solve", GAME, "--save", path, "--no-native")
    assert "The start is worth 0 to seat 0 and 0 to seat 1, exactly." in output
    assert f"solution:{path}" in output
    return path


def test_it_prints_json_and_solves_from_a_position():
    found = json.loads(typed("", solve, "pig:goal=6", ["roll", "6"], native=False, json=True))
    assert (found["values"], found["line"], found["file"]) == ([1, -1], ["hold"], None)
    assert 0 < found["error"] <= 1e-9


def test_a_solution_plays_a_match_on_workers(file):
    arguments = GAME, f"solution:{file},name=perfect", "random", "--games", 10, "--opening", 0
    assert "perfect" in (output := gamesearch("match", *arguments, "--jobs", 2))
    assert " 0 losses" in output


def test_a_solution_analyses_and_gives_hints(file):
    found = json.loads(typed("", analyse, GAME, agent=f"solution:{file}", json=True))
    assert [move["exact"] for move in found["moves"]] == [True] * 3
    assert "proven" in typed("hint, 1, why, quit", play, GAME, ["human", f"solution:{file}"])


@pytest.mark.parametrize(
    "text",
    [
        "alphabeta:depth=1,tablebase={}",
        "alphabeta:depth=1,evaluator=solution:{}",
        "solution:{},temperature=0.01",
    ],
)
def test_a_file_serves_in_other_ways(file, text):
    chosen = choose_game(GAME)
    engine = choose_agent(text.format(file), chosen)[1].engine
    perfect = choose_agent(f"solution:{file}", chosen)[1].engine
    state = chosen.game.initial()
    for column in 0, 1, 0, 2:
        state = chosen.game.apply(state, column)
    assert engine.search(state, Budget(depth=1)).value == perfect.value(state, 0) == 1


def test_a_module_named_solution_still_gives_its_agents(tmp_path):
    (tmp_path / "solution.py").write_text("from gamesearch import RandomAgent as Mine\n")
    gamesearch("play", GAME, "solution:Mine", "random", cwd=tmp_path)


@pytest.mark.parametrize(
    ("game", "text", "error", "reason"),
    [
        ("pig", "solution:{}", FormatError, "different game"),
        (GAME, "solution:{}x", FormatError, "Cannot read"),
        (GAME, "solution", UsageError, "solution:FILE"),
        (GAME, "solution:{},speed=2", UsageError, "Its options are"),
    ],
)
def test_a_bad_spec_is_explained(file, game, text, error, reason):
    with pytest.raises(error, match=reason):
        choose_agent(text.format(file), choose_game(game))


def test_a_file_that_cannot_be_written_is_refused_before_the_work(tmp_path):
    with pytest.raises(UsageError, match="folder is missing"):
        solve("pig", save=tmp_path / "missing" / "file", max_states=1)


def test_it_saves_over_a_solution_but_over_no_other_file(tmp_path):
    for goal in 3, 4:
        typed("", solve, f"pig:goal={goal}", save=tmp_path / "file", native=False)
    (rules := tmp_path / "rules.py").write_text("# my game")
    with pytest.raises(UsageError, match="is not a solution"):
        solve("pig", save=rules, max_states=1)
    assert rules.read_text() == "# my game"
