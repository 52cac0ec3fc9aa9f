"""Files of games: resuming, refusing, replaying and tallying."""

import enum
import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import attrs
import pytest
from commands import gamesearch
from games import Nim, Pile
from players import Between, Duel, First

from gamesearch import (
    FormatError,
    RandomAgent,
    Recorder,
    Sprt,
    UsageError,
    match,
    play,
    read_records,
    tournament,
)
from gamesearch.arena.records import read_results
from gamesearch.examples.connect_three import ConnectN
from gamesearch.examples.pig import Pig

DATA = Path(__file__).parents[1] / "data"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "games.jsonl"


def duel(path, a=None, game=None, **options):
    options = {"games": 6, "opening": 0} | options
    return match(game or Duel(), a or Between(20), Between(), record=path, **options)


def tallied(*paths):
    return [results.standings() for results in read_results(paths, [])]


def fixtures_in(path):
    return [json.loads(line).get("fixture") for line in path.read_text("utf-8-sig").splitlines()]


def test_a_match_cut_off_at_any_byte_resumes_to_the_same_result(path):
    unbroken, whole, fixtures = duel(path), path.read_bytes(), fixtures_in(path)
    line_ends = [
        index + extra for index, byte in enumerate(whole) if byte == 10 for extra in (0, 1)
    ]
    for length in *range(0, len(whole), 11), *line_ends:
        path.write_bytes(whole[:length])
        assert duel(path) == unbroken
        assert fixtures_in(path) == fixtures
        assert path.read_bytes().startswith(whole[: whole.rfind(b"\n", 0, length) + 1])


def test_games_in_any_order_and_repeated_count_once(path):
    options = {"games": 1000, "sprt": Sprt(0, 100)}
    unbroken = duel(path, **options)
    header, *games = path.read_text().splitlines(keepends=True)
    path.write_text("".join([header, *games[::-3], *games[:5]]))
    assert duel(path, **options) == unbroken == tallied(path, path)[0].matches[0]
    finished = path.read_bytes()
    assert duel(path, **options) == unbroken
    assert path.read_bytes() == finished


def test_a_tournament_resumes_after_ctrl_c(path):
    def impatient(done, total):
        if 2 * done > total:
            raise KeyboardInterrupt

    contest = Duel(), [Between(0), Between(10), Between(20)]
    with pytest.raises(KeyboardInterrupt):
        tournament(*contest, games=10, record=path, progress=impatient)
    assert len(fixtures_in(path)) == 1 + 16
    assert tournament(*contest, games=10, record=path) == tournament(*contest, games=10)
    assert tallied(path) == [tournament(*contest, games=10)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"seed": 1}, "seed=0, not 1"),
        ({"games": 8}, "games=6, not 8"),
        ({"opening": 1}, "opening=0, not 1"),
        ({"sprt": Sprt()}, "sprt=None"),
        ({"a": Between(21)}, "settings or code of 'Between'"),
        ({"names": ["x", "y"]}, "agents="),
        ({"game": Nim()}, "its game is 'Duel', not"),
    ],
)
def test_resuming_with_other_settings_is_refused_and_the_file_kept(path, options, message):
    duel(path)
    path.write_bytes(cut := path.read_bytes()[:-30])
    with pytest.raises(UsageError, match=message):
        duel(path, **options)
    assert path.read_bytes() == cut


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_saved_by_an_editor_reads_the_same(path, encoding):
    result = duel(path)
    text = path.read_text().replace("\n", " \r\n\r\n").rstrip()
    path.write_bytes(text.encode(encoding))
    assert tallied(path)[0].matches == (result,)
    if encoding == "utf-16":
        with pytest.raises(UsageError, match="save it as UTF-8"):
            duel(path)
    else:
        assert duel(path) == result


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 2', "line 1: .*version 2.*Upgrade"),
        ('{"format"', 'notes\n{"format"', "line 1: This is not a file of games"),
        ('{"fixture":[0,1,0,1]', '{"fixture":[0,1,0,1', "line 3: This is not JSON"),
        ('{"fixture":[0,1,0,1]', "[" * 100_000, "line 3: .*too deep"),
        ("[0,1,0,1]", "[0,1,1,1]", "line 3: This game does not belong"),
        ('"utilities":[', '"utilities":[NaN,', "line 2: The field utilities.0. is not valid"),
        ('"utilities":[', '"utilities":[0,', "line 2: .*2 items each"),
        ('"movers":[0', '"movers":[5', "line 2: movers must be seats"),
        ('"players": 2', '"players": 1099511627776', "line 1: The field players .*10000"),
        ('"id"', '"ID"', "line 2: .*missing required field id"),
    ],
    ids=lambda value: value[:25],
)
def test_damage_is_placed_and_the_file_kept(path, old, new, message):
    duel(path)
    path.write_text(damaged := path.read_text().replace(old, new, 1))
    for reader in duel, tallied:
        with pytest.raises(FormatError, match=message):
            reader(path)
    assert path.read_text() == damaged


@pytest.mark.parametrize("text", ["my notes", '{"mine": 1}', '{"mine":'])
def test_another_kind_of_file_is_never_written_to(path, text):
    path.write_text(text)
    for writer in duel, lambda path: Recorder(path, Nim()):
        with pytest.raises(FormatError, match="not a file of games"):
            writer(path)
    assert path.read_text() == text


class Size(enum.Enum):
    SMALL = 1


@attrs.frozen
class Take:
    value: int


class Opaque:
    value = 3


@pytest.mark.filterwarnings("ignore:Only")
def test_any_kind_of_action_is_saved_and_replayed(path):
    moves = [Size.SMALL, Take(2), Opaque()]

    class Odd(Nim):
        def actions(self, state):
            return moves[: state.stones]

        def apply(self, state, action):
            return Pile(state.stones - action.value, 1 - state.player)

    game = Odd()
    match(game, RandomAgent(game), RandomAgent(game), games=10, record=path)
    assert {action for each in read_records(path, game) for action in each.actions} == set(moves)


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


def test_a_game_that_only_samples_replays(path):
    class Sampled(Duel):
        outcomes = None

        def sample(self, state, rng):
            return Take(rng.randrange(6))

        def apply(self, state, action):
            return super().apply(state, action.value if state.player < 0 else action)

    duel(path, game=Sampled())
    assert [type(each.actions[-1]) for each in read_records(path, Sampled())] == [Take] * 6


def test_a_file_of_version_1_opens_whole():
    (pig,), (board,) = (tallied(DATA / f"version-1-{name}.jsonl") for name in ("match", "single"))
    assert (pig.matches[0].games, board.ratings[0].name) == (4, "computer")
    assert len(list(read_records(DATA / "version-1-match.jsonl", Pig(goal=10)))) == 4
    (record,) = read_records(DATA / "version-1-single.jsonl", ConnectN())
    assert record.utilities == (1, -1)


def test_a_second_writer_is_refused_however_the_file_is_read_or_named(path):
    refusals = []

    def meddle(done, total):
        if done == 2:
            assert len(list(read_records(path, Duel()))) == 2
            with ThreadPoolExecutor() as threads:
                refusals.append(str(threads.submit(duel, path).exception()))
            arguments = "match", "pig", "random", "random", "--record", path.name
            refusals.append(gamesearch(*arguments, cwd=path.parent, status=2))

    duel(path, progress=meddle)
    assert ["Another match or game is writing" in each for each in refusals] == [True, True]
    assert len(fixtures_in(path)) == 7


def test_single_games_that_are_saved_at_once_wait_for_each_other(path):
    game = Nim(3)
    steps = list(play(game, [First(game)] * 2).replay(game))
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda _: Recorder(path, game).save(steps, ["a", "b"]), range(12)))
    assert len(fixtures_in(path)) == 1 + 12


def test_a_full_disk_is_reported_and_loses_nothing(tmp_path):
    resource = pytest.importorskip("resource")

    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))

    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}}
    arguments = "match", "pig:goal=10", "random", "random", "--games=40", "--record=m"
    assert "Cannot write m: " in gamesearch(*arguments, status=2, preexec_fn=fill, **options)
    kept = (tmp_path / "m").read_bytes().rpartition(b"\n")[0]
    assert "Games       40" in gamesearch(*arguments, **options)
    assert (tmp_path / "m").read_bytes().startswith(kept)

    (tmp_path / "a.dot").write_text("an earlier picture")
    drawing = "tree", "pig", "--depth=3", "--draw=a.dot"
    assert "Cannot write a.dot" in gamesearch(*drawing, status=2, preexec_fn=fill, **options)
    assert (tmp_path / "a.dot").read_text() == "an earlier picture"
    assert not list(tmp_path.glob("*.part"))


def test_files_that_were_joined_keep_their_byte_order_marks_harmlessly(path):
    result = duel(path)
    path.write_bytes(path.read_text().encode("utf-8-sig") * 2)
    assert tallied(path)[0].matches == (result,)


def test_a_header_with_too_many_agents_is_refused_before_they_are_paired(path):
    duel(path)
    header, names = json.loads(path.read_text().splitlines()[0]), list(map(str, range(1001)))
    header["contest"] |= {"agents": names, "agent_marks": names, "marks": []}
    path.write_text(json.dumps(header) + "\n")
    with pytest.raises(FormatError, match="over 1,000 agents"):
        tallied(path)
