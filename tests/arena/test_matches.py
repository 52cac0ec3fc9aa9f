"""Matches and tournaments, on every kind of executor."""

import json
import logging
import multiprocessing
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from attrs import evolve
from commands import gamesearch
from games import Nim, Wide
from players import Bet, Between, Duel, Faulty, First, Mortal, Unloadable

from gamesearch import (
    AlphaBeta,
    Budget,
    IllegalActionError,
    MatchError,
    MaxN,
    RandomAgent,
    Searcher,
    Sprt,
    UsageError,
    match,
    play,
    read_records,
    tournament,
)
from gamesearch.cli import match as commands
from gamesearch.examples.connect_three import ConnectN, computer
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


def games_in(path):
    return [json.loads(line) for line in path.read_text().splitlines()[1:]]


def test_a_stronger_agent_is_found_to_be_stronger():
    game = ConnectN(5, 4, 3)
    searcher = Searcher(computer(game), Budget(nodes=100))
    result = match(game, searcher, RandomAgent(game), games=39)
    assert result.games == result.wins + result.draws + result.losses == 40
    assert result.score == (result.wins + result.draws / 2) / 40
    assert 0 < result.elo_interval[0] < result.elo < result.elo_interval[1]
    assert (0 < result.nodes[0] <= 100, result.nodes[1]) == (True, None)
    assert result.names == ("AlphaBeta(nodes=100)", "RandomAgent")
    assert searcher.last_result is None


def test_a_pair_shares_its_start_and_its_dice_but_not_the_agents_streams(tmp_path):
    match(Duel(), Between(), Between(), games=60, opening=1, record=tmp_path / "m")
    games = games_in(tmp_path / "m")
    pairs = [(a["actions"], b["actions"]) for a, b in zip(games[::2], games[1::2], strict=True)]
    assert all(a[0] == b[0] and a[2] == b[2] for a, b in pairs)
    assert sum(a[1] == b[1] for a, b in pairs) < 3
    assert len({a[2] for a, _ in pairs}) == 6
    assert games[0]["seats"] == games[1]["seats"][::-1] == ["Between", "Between #2"]


def test_one_seed_repeats_any_game_of_a_match(tmp_path):
    game = Pig(goal=20)
    match(game, RandomAgent(game), RandomAgent(game), games=6, record=tmp_path / "m")
    records = list(read_records(tmp_path / "m", game))
    assert len(records) == 6
    for record in records:
        assert play(game, [RandomAgent(game)] * 2, seed=record.seed, start=record.start) == record


def test_deterministic_agents_get_varied_openings_or_a_warning():
    game = ConnectN(7, 6, 4)
    assert match(game, First(game), First(game)).distinct >= 48
    with pytest.warns(UserWarning, match="Only 1 of the 100 games") as caught:
        match(game, First(game), First(game), opening=0)
    assert caught[0].filename == __file__


def test_starts_are_dealt_if_the_game_deals(tmp_path):
    class Dealt(Duel):
        def random_start(self, rng):
            return Bet(1, rng.randrange(100))

    result = match(Dealt(), First(Dealt()), First(Dealt()), games=10, record=tmp_path / "m")
    starts = [record.start for record in read_records(tmp_path / "m", Dealt())]
    assert starts[::2] == starts[1::2]
    assert len(set(starts)) == result.distinct == 5


@pytest.mark.filterwarnings("ignore:Only")
@pytest.mark.parametrize("opening", [None, 2, 50])
@pytest.mark.parametrize("game", [Nim(1), Nim(5), Duel()])
def test_an_opening_never_ends_the_game(tmp_path, game, opening):
    match(game, First(game), First(game), games=20, opening=opening, record=tmp_path / "m")
    assert all(record.actions for record in read_records(tmp_path / "m", game))


def test_every_seat_of_every_game_has_a_fresh_agent():
    class Once(Between):
        moves = 0

        def choose(self, state, rng):
            self.moves += 1
            return super().choose(state, rng) if self.moves == 1 else -1

    agent = Once()
    assert match(Duel(), agent, agent, games=10, opening=0).games == 10
    assert agent.moves == 0


def test_three_seats_are_taken_in_turn(tmp_path):
    game = Pig(players=3, goal=20)
    strong = Searcher(MaxN(game, game.estimate), Budget(depth=2))
    result = match(
        game, strong, RandomAgent(game), games=58, names=["a", "b"], record=tmp_path / "m"
    )
    games = games_in(tmp_path / "m")
    assert ["".join(each["seats"]) for each in games[:6]] == [
        "abb",
        "bab",
        "bba",
        "baa",
        "aba",
        "aab",
    ]
    lone = [each["utilities"][index % 3] * (-1) ** (index // 3) for index, each in enumerate(games)]
    assert (result.games, result.difference) == (60, pytest.approx(sum(lone) / 30))
    assert 0 < result.difference_interval[0] < result.difference < result.difference_interval[1]


@pytest.mark.filterwarnings("ignore:Only")
def test_in_a_game_for_one_the_agents_games_are_compared():
    class Solo(Duel):
        players, utility_range = 1, (0, 104)

        def apply(self, state, action):
            return Bet(0, state.first, 0, action) if state.player else Bet(-1, action)

        def utility(self, state, player):
            return state.first + state.luck

    result = match(Solo(), Between(7, 7), Between(4, 4), games=10, opening=0)
    assert (result.wins, result.difference) == (10, 3)


def test_the_sequential_test_stops_early_either_way():
    options = {"games": 10_000, "sprt": Sprt(0, 50), "opening": 0}
    ahead = match(Duel(), Between(30), Between(), **options)
    behind = match(Duel(), Between(), Between(30), **options)
    assert (ahead.verdict, behind.verdict) == ("elo1", "elo0")
    assert ahead.llr > 2.94 > -2.94 > behind.llr
    assert max(ahead.games, behind.games) < 400


def test_a_tournament_ranks_and_tabulates():
    agents = {"low": Between(0, 50), "high": Between(50), "any": Between()}
    standings = tournament(Duel(), agents, games=60, opening=0)
    assert [row.name for row in standings.ratings] == ["high", "any", "low"]
    assert sum(row.elo for row in standings.ratings) == pytest.approx(0, abs=1e-6)
    alone = match(Duel(), agents["low"], agents["high"], games=60, opening=0)
    assert standings.matches[0] == evolve(alone, names=("low", "high"))
    assert standings.score("high", "low") == 1 - alone.score
    assert str(standings).splitlines()[1].split()[-1] == f"{1 - alone.score:.1%}"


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


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"games": 0}, "games must be"),
        ({"opening": -1}, "opening must be"),
        ({"seed": "x"}, "seed must be"),
        ({"sprt": (0, 5)}, "must be an Sprt"),
        ({"executor": 2}, "must be a concurrent"),
        ({"names": ["a"]}, "2 names"),
    ],
)
def test_a_bad_argument_is_named(options, message):
    with pytest.raises(UsageError, match=message):
        match(Duel(), Between(), Between(), **options)


def test_an_endless_game_is_reported():
    with pytest.raises(MatchError, match="not over after 50 steps"):
        match(Wide(), First(Wide()), First(Wide()), max_steps=50)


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


def test_windows_gets_no_more_jobs_than_it_allows(monkeypatch):
    monkeypatch.setattr(commands, "sys", SimpleNamespace(platform="win32"))
    with pytest.warns(UserWarning, match="61 jobs"), commands.executor_for(64, None) as (pool, _):
        assert pool._max_workers == 61
