"""The commands that compare agents."""

import json
import subprocess
import time
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
from commands import GAMESEARCH, gamesearch

from gamesearch.cli import match as commands

TESTS = Path(__file__).parents[1] / "support"
DUEL, BETWEEN = f"{TESTS / 'players.py'}:Duel", f"{TESTS / 'players.py'}:Between"


def test_windows_gets_no_more_jobs_than_it_allows(monkeypatch):
    monkeypatch.setattr(commands, "sys", SimpleNamespace(platform="win32"))
    with pytest.warns(UserWarning, match="61 jobs"), commands.executor_for(64, None) as (pool, _):
        assert pool._max_workers == 61


def untimed(output):
    return json.loads(output) | {"seconds": None}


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
