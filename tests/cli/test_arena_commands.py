"""The commands that work with any game."""

import json
import re
import subprocess
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest
from commands import GAMESEARCH, gamesearch
from games import Pile, scattered

from gamesearch import Budget, Result, UsageError
from gamesearch.cli.agents import choose_agent
from gamesearch.cli.games import after_moves, choose_game
from gamesearch.cli.play import outlook
from gamesearch.cli.specs import parse_spec
from gamesearch.examples.connect_three import ConnectN
from gamesearch.examples.pig import Table

TESTS = Path(__file__).parents[1] / "support"
DUEL, BETWEEN = f"{TESTS / 'players.py'}:Duel", f"{TESTS / 'players.py'}:Between"


def untimed(output):
    return json.loads(output) | {"seconds": None}


@pytest.mark.parametrize(
    ("text", "target", "options"),
    [
        ("AlphaBeta: nodes = 1e3, native,", "alphabeta", {"nodes": 1000, "native": True}),
        (
            "alphabeta:table-size=5,evaluator=a.py:f",
            "alphabeta",
            {"table_size": 5, "evaluator": "a.py:f"},
        ),
        (
            r"C:\my games\a.py:Nim:stones=-5,fast=no",
            r"C:\my games\a.py:Nim",
            {"stones": -5, "fast": False},
        ),
        (r"C:\games\a.py", r"C:\games\a.py", {}),
        ("package.module:Nim,name=1,5", "package.module:Nim", {"name": "1,5"}),
    ],
)
def test_specs(text, target, options):
    spec = parse_spec(text, ["alphabeta"])
    assert (spec.target, spec.options) == (target, options)


def test_a_bare_name_is_sought_in_the_games_own_file():
    for source in TESTS / "games.py", "games":
        chosen = choose_game(f"{source}:Nim")
        agent = choose_agent("minimax:depth=1,evaluator=scattered", chosen)[1]
        best = max(scattered(Pile(stones, 1), 0) for stones in (10, 11, 12))
        assert agent.engine.search(chosen.game.initial(), agent.budget).value == best
        with pytest.raises(UsageError, match=r"no method lead, and .*games(\.py)? has no such"):
            choose_agent("minimax:evaluator=lead", chosen)


def test_a_file_alone_is_answered_with_its_games():
    with pytest.raises(UsageError, match=r"games\.py:Nim or .*games\.py:Wide or .*:Raid\.$"):
        choose_game(str(TESTS / "games.py"))
    with pytest.raises(UsageError, match="defines Fence, but no class with a method apply"):
        choose_game(str(TESTS / "pages.py"))


@pytest.mark.parametrize(("value", "text"), [(0.0, "0"), (-0.0, "0"), (0.25, "+0.25")])
def test_an_even_value_has_no_sign(value, text):
    assert outlook(Result(1, value, True, 1, 1, 0.0, (1,), "solved")).startswith(f"value {text},")


def test_games_and_agents_are_built_from_their_specs():
    chosen = choose_game("connect-three:columns=5")
    name, agent = choose_agent("minimax:depth=1,evaluator=players:flat,scale=2,name=Flat", chosen)
    assert (chosen.game, name, agent.budget) == (ConnectN(columns=5), "Flat", Budget(depth=1))
    state = after_moves(chosen.game, ["3"])
    assert agent.engine.search(state, agent.budget).value == 0
    assert choose_agent("minimax", chosen)[1].engine.search(state, agent.budget).value != 0
    assert choose_agent("players:First", chosen)[1].game is chosen.game
    assert after_moves(choose_game("pig").game, ["R", "5"]) == Table((0, 0), 5, 0, 0)


@pytest.mark.parametrize(
    ("game", "agent", "message"),
    [
        ("chess", "", "no game 'chess'. Choose from connect-three, pig, risk"),
        ("pig:seats=3", "", "seats.*Its options are players, goal"),
        ("connect-three:scored=off", "", "scored must be true or false"),
        ("pig:goal=5,goal=6", "", "given twice"),
        ("missing.py:Game", "", "no file missing.py"),
        ("missing:Game", "", "No module named 'missing'"),
        ("players:duel", "", "players has no duel"),
        ("pig", "alpha", "no agent 'alpha'. Choose from alphabeta"),
        ("pig", "alphabeta:node=4", "node.*Its options are .*nodes"),
        ("pig", "alphabeta:400", "as name=value"),
        ("pig", "alphabeta:seconds=0,5", "not '0,5'"),
        ("pig", "alphabeta:evaluator=score", "as file.py:name"),
        ("pig", "human", "only in gamesearch play"),
        ("pig", "players:Duel", "not an object with a method choose"),
    ],
)
def test_a_bad_spec_is_explained(game, agent, message):
    with pytest.raises(UsageError, match=message):
        choose_agent(agent, choose_game(game))


def test_a_person_plays_is_recorded_and_replayed(tmp_path):
    path, keys = tmp_path / "g", "\nhint\nfly\n" + "roll\nhold\n" * 30
    output = gamesearch("play", "pig:goal=9", "--seed=1", "--record", path, keys=keys)
    assert all(text in output for text in ("Type hint, quit", "Hint: roll", "'fly' is not one of"))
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


def test_a_game_unfolds_into_a_tree():
    output = gamesearch("tree", "pig:goal=10", "--depth=2", "--after=roll", "--after=6", "--prune")
    assert output.startswith("max = ")
    assert "Best move: roll" in output


def test_a_killed_match_resumes_in_processes(tmp_path):
    path = tmp_path / "m"
    arguments = "match", DUEL, f"{BETWEEN}:least=5", "random", "--games=6000", "--json"
    with subprocess.Popen([*GAMESEARCH, *arguments, "--record", path, "--jobs=2"]) as process:
        while process.poll() is None and not (path.exists() and path.stat().st_size > 20_000):
            time.sleep(0.01)
        process.kill()
    assert len(path.read_bytes().splitlines()) < 6000
    resumed = gamesearch(*arguments, "--record", path, "--jobs=2")
    assert untimed(resumed) == untimed(gamesearch(*arguments))
    assert len(path.read_bytes().splitlines()) == 6001


def test_a_sequential_test_stops_its_processes_quietly():
    options = "--sprt", "0", "200", "--jobs=2", "--json"
    output = gamesearch("match", "pig:goal=30", "alphabeta:nodes=300", "random", *options)
    assert json.loads(output)["verdict"] == "elo1"


def test_a_tournament_is_plotted_with_its_names_as_text(tmp_path):
    pytest.importorskip("matplotlib")
    name = "$x^$ <b>&[red]"
    agents = f"{BETWEEN}:least=99,name={name}", f"{BETWEEN}:most=0,name=\x1bc", "random"
    options = "--games=10", "--opening=0", "--plot", tmp_path / "a.svg"
    output = gamesearch("tournament", DUEL, *agents, *options)
    assert (name in output, "\x1b" in output) == (True, False)
    texts = {text.text for text in ElementTree.parse(tmp_path / "a.svg").iterfind(".//{*}text")}
    assert {name, "\\x1bc", "random"} <= texts
