"""The commands that show one game: play, analyse and replay."""

import json
import re
from pathlib import Path

import pytest
from commands import gamesearch

from gamesearch import Result
from gamesearch.cli.moves import outlook
from gamesearch.examples.pig import Pig

TESTS = Path(__file__).parents[1] / "support"


@pytest.mark.parametrize(("value", "text"), [(0.0, "0"), (-0.0, "0"), (0.25, "+0.25")])
def test_an_even_value_has_no_sign(value, text):
    assert outlook(Pig(), Result(1, value, True, 1, 1, 0.0, (1,), "solved")).startswith(
        f"value {text},"
    )


def test_a_person_plays_is_recorded_and_replayed(tmp_path):
    path, keys = tmp_path / "g", "\nhint\nfly\n" + "roll\nhold\n" * 30
    output = gamesearch("play", "pig:goal=9", "--seed=1", "--record", path, keys=keys)
    assert all(text in output for text in ("Type hint, why", "Hint: roll", "'fly' is not one of"))
    ending = re.search(r"Seat \d, \w+, wins", output)[0]
    assert "unfinished" in gamesearch(
        "play", "pig:goal=9", "--seed=1", "--record", path, keys="roll\nquit\n"
    )
    gamesearch(
        "connect-three", "--first=human", "--record", path, keys="1\nundo\n" + "4\n3\n2\n1\n" * 9
    )
    assert ending in gamesearch("replay", path)
    assert json.loads(gamesearch("replay", path, "--number=3", "--json"))["moves"][0] == "4"
    assert "holds 3 games" in gamesearch("replay", path, "--number=4", status=2)
    tallies = json.loads(gamesearch("results", path, "--json"))["results"]
    assert [(each["games"], each["left_out"]) for each in tallies] == [(1, 1), (1, 0)]


def test_reading_a_file_runs_no_code(tmp_path):
    source = (TESTS / "players.py").read_text() + "\nPath('ran').touch()\n"
    (tmp_path / "mine.py").write_text(source)
    played = gamesearch(
        "play", "mine.py:Duel", "random", "random", "--record=g", "--json", cwd=tmp_path
    )
    (tmp_path / "ran").unlink()
    assert "1 game" in gamesearch("results", "g", cwd=tmp_path)
    assert "--game" in gamesearch("replay", "g", cwd=tmp_path, status=2)
    assert not (tmp_path / "ran").exists()
    replayed = gamesearch("replay", "g", "--game=mine:Duel", "--json", cwd=tmp_path)
    assert json.loads(replayed)["moves"] == json.loads(played)["moves"]


def test_analyse_values_every_move():
    found = json.loads(gamesearch("analyse", "connect-three", "1", "2", "--json"))["moves"]
    assert {move["action"]: move["value"] for move in found} == {"1": 1, "2": 1, "3": -1, "4": -1}
    assert re.search(
        r"roll +\+0\.\d+ +no +2", gamesearch("analyse", "pig", "roll", "2", "--depth=2")
    )
    assert "Add its outcome" in gamesearch("analyse", "pig", "roll", status=2)
