"""Saving single games, replaying saved ones, and adding up files."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from games import Nim
from players import Between, Duel, First
from recording import duel, fixtures_in, tallied

from gamesearch import (
    FormatError,
    RandomAgent,
    Recorder,
    Sprt,
    UsageError,
    match,
    play,
    read_records,
)
from gamesearch.arena.records import read_results


@pytest.fixture
def path(tmp_path):
    return tmp_path / "games.jsonl"


def test_games_in_any_order_and_repeated_count_once(path):
    options = {"games": 1000, "sprt": Sprt(0, 100)}
    unbroken = duel(path, **options)
    header, *games = path.read_text().splitlines(keepends=True)
    path.write_text("".join([header, *games[::-3], *games[:5]]))
    assert duel(path, **options) == unbroken == tallied(path, path)[0].matches[0]
    finished = path.read_bytes()
    assert duel(path, **options) == unbroken
    assert path.read_bytes() == finished


def test_replaying_under_other_rules_is_refused(path):
    match(Nim(13), First(Nim()), RandomAgent(Nim()), games=2, record=path)
    with pytest.raises(FormatError, match=r"line 2: This game did not start from Pile\(stones=12"):
        list(read_records(path, Nim(12)))
    path.write_text(path.read_text().replace('"actions":[', '"actions":[9'))
    with pytest.raises(FormatError, match=r"Step 1, 9\d, is not legal"):
        list(read_records(path, Nim(13)))


def test_single_games_are_added_and_tallied(path):
    game, recorder = Nim(3), Recorder(path, Nim(3))
    steps = list(play(game, [First(game)] * 2).replay(game))
    for names in ["Ann", "Bo"], ["Bo", "Ann"], ["Ann", "Bo"]:
        recorder.save(steps, names)
    recorder.save(steps[:1], ["Ann", "Bo"])
    (results,) = read_results([path], [])
    rows = [(row.name, row.wins, row.losses) for row in results.standings().ratings]
    assert (rows, results.games, results.left_out) == ([("Ann", 2, 1), ("Bo", 1, 2)], 3, 1)
    with pytest.raises(UsageError, match="holds single games"):
        duel(path)


def test_matches_in_several_files_are_added_together(tmp_path):
    first = duel(tmp_path / "1")
    second = match(
        Duel(), Between(), Between(20), seed=1, names=first.names[::-1], record=tmp_path / "2"
    )
    duel(tmp_path / "3", a=Between(21))
    both, other = tallied(*(tmp_path / name for name in "123"))[0].matches
    assert (both.games, both.wins) == (106, first.wins + second.losses)
    assert other.names == ("Between (version 2)", "Between #2")


def test_a_longer_match_with_the_same_seed_adds_only_its_new_games(tmp_path):
    duel(tmp_path / "1")
    longer = duel(tmp_path / "2", games=10)
    assert tallied(tmp_path / "1", tmp_path / "2")[0].matches == (longer,)


def test_games_with_other_settings_are_tallied_apart(tmp_path):
    for stones in 30, 31:
        game = Nim(stones)
        match(
            game,
            First(game),
            RandomAgent(game),
            games=2,
            title="nim",
            record=tmp_path / str(stones),
        )
    found = read_results([tmp_path / "30", tmp_path / "31"], [])
    assert [results.game for results in found] == ["nim", "nim (version 2)"]


def test_single_games_that_are_saved_at_once_wait_for_each_other(path):
    game = Nim(3)
    steps = list(play(game, [First(game)] * 2).replay(game))
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda _: Recorder(path, game).save(steps, ["a", "b"]), range(12)))
    assert len(fixtures_in(path)) == 1 + 12


@pytest.mark.parametrize(
    ("names", "seed", "message"),
    [([1, 2], 0, "names must all be text"), (["a", "b"], "x", "The field seed")],
)
def test_a_game_that_could_not_be_read_back_is_not_saved(path, names, seed, message):
    with pytest.raises(UsageError, match=message):
        Recorder(path, Nim()).save([], names, seed=seed)
    assert path.read_text() == ""
