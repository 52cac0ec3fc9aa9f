"""Matches on every kind of executor, and what happens when a worker fails."""

import logging
import multiprocessing
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest
from commands import gamesearch
from players import Between, Duel, Faulty, Mortal, Unloadable
from recording import games_in

from gamesearch import (
    AlphaBeta,
    Budget,
    IllegalActionError,
    MatchError,
    RandomAgent,
    Searcher,
    Sprt,
    UsageError,
    match,
    play,
)
from gamesearch.examples.pig import Pig


def processes():
    return ProcessPoolExecutor(2, multiprocessing.get_context("spawn"))


@pytest.fixture(scope="module")
def pool():
    with processes() as executor:
        yield executor


@pytest.fixture(scope="module")
def dask():
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(host="127.0.0.1", **options) as cluster:
        client = distributed.Client(cluster)
        yield client
        client.close()


@pytest.fixture(params=["threads", "processes", "dask"])
def executor(request):
    if request.param == "threads":
        with ThreadPoolExecutor(3) as threads:
            yield threads
    elif request.param == "processes":
        yield request.getfixturevalue("pool")
    else:
        yield request.getfixturevalue("dask").get_executor()


def test_results_are_the_same_on_any_executor(executor):
    game = Pig(goal=15)
    agents = Searcher(AlphaBeta(game, game.estimate), Budget(nodes=30)), RandomAgent(game)
    for options in {"games": 30}, {"games": 2000, "sprt": Sprt(0, 100), "ahead": 7}:
        assert match(game, *agents, executor=executor, **options) == match(game, *agents, **options)
    assert executor.submit(abs, -1).result() == 1


@pytest.mark.parametrize(("illegal", "fault"), [(False, LookupError), (True, IllegalActionError)])
def test_a_failed_game_can_be_repeated_from_its_report(pool, illegal, fault):
    agents = {"Faulty": Faulty(illegal), "Between": Between()}
    for executor in None, pool:
        with pytest.raises(MatchError, match=rf"(?s)of Duel.*{fault.__name__}.*Bet\(") as caught:
            match(Duel(), *agents.values(), games=2000, executor=executor)
        error = caught.value
        assert f"seed={error.seed}, start={error.start}" in str(error)
        with pytest.raises(fault):
            play(Duel(), [agents[name] for name in error.seats], seed=error.seed, start=error.start)


def test_an_agent_that_cannot_travel_is_explained(pool):
    local = Searcher(AlphaBeta(Duel(), lambda state, player: 0.0), Budget(depth=1))
    with pytest.raises(UsageError, match=r"AlphaBeta\(depth=1\) cannot be sent .*lambda"):
        match(Duel(), Between(), local, executor=pool)
    with pytest.raises(MatchError, match=r"could not load .*not on this worker"):
        match(Duel(), Between(), Unloadable(), executor=pool)
    locked = Between()
    locked.lock = threading.Lock()
    with pytest.raises(UsageError, match=r"cannot be copied .*lock"):
        match(Duel(), Between(), locked)


def test_a_killed_worker_loses_no_finished_game(tmp_path):
    fuse, path = tmp_path / "fuse", tmp_path / "m"
    contest = Duel(), Mortal(fuse, path), Between()
    fuse.touch()
    with processes() as doomed, pytest.raises(MatchError, match="resumes from the file"):
        match(*contest, games=2000, executor=doomed, record=path, ahead=4)
    kept = path.read_bytes()
    assert 10 < len(games_in(path)) < 2000
    fuse.unlink()
    assert match(*contest, games=2000, record=path) == match(*contest, games=2000)
    assert path.read_bytes().startswith(kept)
    assert len(games_in(path)) == 2000


def test_the_command_plays_on_a_cluster_that_lacks_the_users_file(dask, tmp_path):
    source = "import helper\ndef score(state, player):\n    return helper.worth(state) / 9\n"
    (tmp_path / "mine.py").write_text(source)
    (tmp_path / "helper.py").write_text("def worth(state):\n    return hash(state) % 7\n")
    arguments = "match", "connect-three", "alphabeta:nodes=9,evaluator=mine.py:score", "random"
    here, there = (
        gamesearch(*arguments, "--games=20", *more, cwd=tmp_path).splitlines()[:6]
        for more in ([], ["--scheduler", dask.scheduler.address, "--record=m"])
    )
    assert here == there


def test_a_match_that_stops_early_leaves_dask_quiet_and_can_be_repeated(dask, caplog):
    options = {"games": 5000, "sprt": Sprt(0, 100), "opening": 0}
    expected = match(Duel(), Between(30), Between(), **options)
    for _ in range(5):
        assert (
            match(Duel(), Between(30), Between(), executor=dask.get_executor(), **options)
            == expected
        )
    assert dask.submit(abs, -1).result() == 1
    assert [record.message for record in caplog.records if record.levelno >= logging.ERROR] == []


def test_a_cluster_with_no_workers_says_that_it_is_waiting():
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(n_workers=0, threads_per_worker=1, **options) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
        pytest.raises(UserWarning, match="no workers, so the games are waiting"),
    ):
        match(Duel(), Between(), Between(), games=2, executor=client.get_executor())
