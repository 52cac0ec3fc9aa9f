"""The file of games: what it can hold, and how damage and a second writer are met."""

import enum
import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import attrs
import pytest
from commands import gamesearch
from games import Nim, Pile
from players import Duel
from recording import duel, fixtures_in, tallied

from gamesearch import (
    FormatError,
    RandomAgent,
    Recorder,
    Sprt,
    UsageError,
    match,
    read_records,
)
from gamesearch.examples.connect_three import ConnectN
from gamesearch.examples.pig import Pig

DATA = Path(__file__).parents[1] / "data"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "games.jsonl"


def test_a_match_cut_off_at_any_byte_resumes_to_the_same_result(path):
    unbroken, whole, fixtures = duel(path), path.read_bytes(), fixtures_in(path)
    line_ends = [
        index + extra for index, byte in enumerate(whole) if byte == 10 for extra in (0, 1)
    ]
    for length in *range(0, len(whole), 23), *line_ends:
        path.write_bytes(whole[:length])
        assert duel(path) == unbroken
        assert fixtures_in(path) == fixtures
        assert path.read_bytes().startswith(whole[: whole.rfind(b"\n", 0, length) + 1])


@pytest.mark.parametrize(("written", "meant"), [("1", True), ("0", False), ("null", False)])
def test_a_flag_that_was_saved_as_it_was_passed_still_resumes(path, written, meant):
    sprt = Sprt(0, 20, normalised=meant)
    result, text = duel(path, sprt=sprt), path.read_text()
    flag = f'"normalised": {json.dumps(meant)}'
    assert flag in text
    path.write_text(text.replace(flag, f'"normalised": {written}'))
    assert duel(path, sprt=sprt) == result


@pytest.mark.parametrize("before", [b'"players"', b'"blocks"', b'"seats"'])
@pytest.mark.parametrize("name", ["année".encode(), "année".encode("latin-1"), rb"\ud800"])
def test_a_field_that_a_user_added_is_ignored_whatever_its_name(path, before, name):
    result, data = duel(path), path.read_bytes()
    assert before in data
    path.write_bytes(data.replace(before, b'"%s": 1, %s' % (name, before)))
    assert tallied(path)[0].matches == (result,)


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
        ('"utilities":[', '"utilities":[NaN,0],"old":[', "line 2: utilities must be .*not nan"),
        ('"utilities":[', '"utilities":["1",', r"line 2: The field utilities\[0\] .*got str"),
        ('"nodes":[null', '"nodes":[-1', "line 2: nodes must be from 0"),
        ('"seconds":[', '"seconds":[Infinity,', "line 2: seconds must be .*not inf"),
        ('"opening":0', '"opening":-1', "line 2: opening must be from 0"),
        ("[0,1,0,1]", "[0,1,0,-1]", "line 3: This game does not belong"),
        ('"blocks": 3', '"blocks": true', "line 1: The field contest.blocks .*got bool"),
        ('"sprt": null', '"sprt": {"elo1": -5}', "line 1: A sequential test needs"),
        ('"utilities":[', '"utilities":[0,', "line 2: .*2 items each"),
        ('"movers":[0', '"movers":[5', "line 2: movers must be from -1 to 1, not 5"),
        ('"players": 2', '"players": 1099511627776', "line 1: players must be .*to 10,000"),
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
