"""`gamesearch learn`, and its files in the other commands."""

import json

import pytest
from commands import gamesearch, typed

from gamesearch import FormatError, LearnedEvaluator, UsageError
from gamesearch.cli.agents import choose_agent
from gamesearch.cli.check import check
from gamesearch.cli.games import choose_game
from gamesearch.cli.learn import learn
from gamesearch.cli.play import analyse
from gamesearch.learning.learn import Training

GAME = "small_games:TakeAway:stones=20"
QUICK = {"native": False, "nodes": 2, "match_games": 0}


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("learned") / "take away.evaluator"
    options = QUICK | {"match_games": 60, "plot": path.with_suffix(".svg")}
    output = typed("", learn, GAME, games=400, save=path, **options)
    assert "Played 400 games" in output
    assert "Learning helped" in output
    assert "Seconds of learning" in path.with_suffix(".svg").read_text()
    return path


def test_it_says_when_the_opponent_is_stronger():
    options = QUICK | {"match_games": 60, "against": "alphabeta"}
    assert "Learning did not help" in typed("", learn, GAME, games=1, **options)


def test_the_file_works_in_other_commands(file):
    agent = f"alphabeta:depth=1,evaluator={file}"
    assert (
        json.loads(typed("", analyse, GAME, ["2"] * 6, agent=agent, json=True))["moves"][0][
            "action"
        ]
        == "2"
    )
    assert "evaluator" in typed("", check, GAME, evaluator=str(file), steps=200)
    with pytest.raises(FormatError, match="different game"):
        choose_agent(agent, choose_game("pig"))
    with pytest.raises(UsageError, match="no file absent"):
        choose_agent("mcts:evaluator=absent.evaluator", choose_game("pig"))


def test_the_file_plays_on_workers(tmp_path):
    path, game = tmp_path / "file", "pig:goal=8"
    typed("", learn, game, games=5, save=path, **QUICK)
    agent = f"alphabeta:nodes=10,evaluator={path}"
    assert "Games" in gamesearch("match", game, agent, "random", "--games", 4, "--jobs", 2)


def test_it_prints_weights_and_goes_on_from_a_file(tmp_path):
    path = tmp_path / "file"
    assert "none" in typed("", learn, GAME, games=20, features="remainders", save=path, **QUICK)
    found = json.loads(typed("", learn, GAME, games=5, start=path, save=path, json=True, **QUICK))
    assert (found["games"], list(found["weights"])) == (25, ["none", "one", "two"])


def test_ctrl_c_saves_what_was_learned(tmp_path, monkeypatch):
    def interrupted(training, report):
        training.most_games = 7
        run(training, report)
        raise KeyboardInterrupt

    run = Training.run
    monkeypatch.setattr(Training, "run", interrupted)
    with pytest.raises(KeyboardInterrupt):
        learn(GAME, games=10**6, save=tmp_path / "file", **QUICK)
    assert LearnedEvaluator.load(tmp_path / "file", choose_game(GAME).game).games == 7


def test_it_never_overwrites_another_kind_of_file(tmp_path):
    (path := tmp_path / "rules.py").write_text("precious")
    with pytest.raises(UsageError, match="is not an evaluator"):
        learn(GAME, games=1, save=path, **QUICK)
    assert path.read_text() == "precious"
