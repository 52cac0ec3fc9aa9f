"""Saving and loading a solution."""

import os
import pickle
import subprocess
import sys
from random import Random

import pytest
from games import Nim, Pile, nim_with
from pages import ROOT

from benchmarks.solved_games import TicTacToe
from gamesearch import AlphaBeta, Budget, FormatError, Solution, UsageError, solve
from gamesearch.examples.pig import Pig, Table
from gamesearch.solving import file_format


@pytest.fixture
def nim_file(tmp_path):
    solve(Nim()).save(path := tmp_path / "nim.solution")
    return path


def test_a_file_of_the_first_format_still_opens():
    solution = Solution.load(ROOT / "tests/data/version-1.solution", game := Pig(goal=5))
    fresh, state = solve(game), Table((2, 3), 2, 1, 1)
    assert len(solution) == len(fresh)
    assert solution.value(state, 0) == pytest.approx(fresh.value(state, 0), abs=1e-9)
    assert solution.search(state).action == fresh.search(state).action


WORDS = """
from typing import NamedTuple
from gamesearch import Solution, solve

class Left(NamedTuple):
    words: frozenset
    player: int

class Words:
    def initial(self): return Left(frozenset("ant bee cat dog eel fox".split()), 0)
    def actions(self, state): return list(state.words)
    def apply(self, state, word): return Left(state.words - {word}, 1 - state.player)
    def is_terminal(self, state): return "cat" not in state.words
    def utility(self, state, player): return 1 if (player == state.player) else -1
"""


def test_another_process_opens_it_though_its_sets_have_another_order(tmp_path):
    script = f"{WORDS}\ngame = Words()\nstart = game.initial()\n"
    for seed, line in [
        ("1", "solve(game).save('file')"),
        ("2", "r = Solution.load('file', game).search(start); assert r.value == 1 < len(r.line)"),
    ]:
        environment = os.environ | {"PYTHONHASHSEED": seed}
        subprocess.run(
            [sys.executable, "-c", script + line], cwd=tmp_path, env=environment, check=True
        )


def test_any_damaged_byte_and_any_other_length_is_refused(nim_file):
    data = nim_file.read_bytes()
    flipped = (data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :] for at in range(len(data)))
    cut = (data[:length] for length in range(0, len(data), 7))
    for damaged in *flipped, *cut, data + b"\0", data.replace(b"\n", b"\r\n"):
        nim_file.write_bytes(damaged)
        with pytest.raises(FormatError, match=r"damaged|not a solution"):
            Solution.load(nim_file, Nim())


def test_a_large_file_is_checked_as_it_is_read(nim_file, monkeypatch):
    monkeypatch.setattr(file_format, "_MOST_CHECKED_AT_ONCE", 0)
    engine = AlphaBeta(Nim(20), tablebase=Solution.load(nim_file, Nim()), native=True)
    assert engine.search(Pile(19, 0), Budget(depth=6)).exact
    del engine
    nim_file.write_bytes(nim_file.read_bytes()[:-1] + b"\x55")
    solution = Solution.load(nim_file, Nim())
    assert solution.value(Pile(5, 0), 0) == 1
    with pytest.raises(FormatError, match="damaged, a little after byte"):
        solution.search(Pile(5, 0))


@pytest.mark.parametrize(
    "game",
    [
        Nim(14),
        Pig(),
        Pig(players=3),
        nim_with(utility=lambda self, state, player: 1 if player == state.player else -1),
        nim_with(actions=lambda self, state: [1, 2][: state.stones]),
        nim_with(key=lambda self, state: (state.player, state.stones)),
        nim_with(utility_range=(-2, 2)),
    ],
)
def test_a_different_game_is_refused(nim_file, game):
    with pytest.raises(FormatError, match=r"different game\. It was solved for Nim"):
        Solution.load(nim_file, game)


class Renamed(TicTacToe):
    pass


class OneRareEnd(TicTacToe):
    def utility(self, state, player):
        is_it = state.cells == tuple("XOXOXOOXX")
        return 0.0 if is_it else super().utility(state, player)


def test_changed_code_gets_a_longer_trial(tmp_path):
    solve(TicTacToe()).save(path := tmp_path / "file")
    assert len(Solution.load(path, Renamed())) == 5_478
    with pytest.raises(FormatError, match="different game"):
        Solution.load(path, OneRareEnd())


def test_an_endgame_and_a_random_start_can_be_saved(tmp_path):
    rng = Random(0)
    for game in Nim(100), nim_with(initial=lambda self: Pile(rng.randint(1, 10**6), 0)):
        solve(game, Pile(9, 1)).save(tmp_path / "file")
        assert Solution.load(tmp_path / "file", game).search(Pile(9, 1)).action == 1


def test_a_failed_save_leaves_the_old_file_and_nothing_else(nim_file, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    before = nim_file.read_bytes()
    monkeypatch.setattr(os, "fsync", full)
    for path in nim_file, nim_file.with_name("new"):
        with pytest.raises(UsageError, match="No space"):
            solve(Nim(5)).save(path)
    assert {each.name: each.read_bytes() for each in path.parent.iterdir()} == {
        nim_file.name: before
    }


@pytest.mark.skipif(sys.platform == "win32", reason="Windows does not replace a mapped file")
def test_an_open_solution_outlives_its_file(nim_file):
    solution = Solution.load(nim_file, Nim())
    sent = pickle.dumps(solution)
    assert len(sent) < 500
    assert pickle.loads(sent).value(Pile(13, 0), 0) == 1
    solve(Nim(3)).save(nim_file)
    assert solution.value(Pile(13, 0), 0) == 1
    with pytest.raises(FormatError, match="replaced"):
        pickle.loads(sent)


def test_paths_that_cannot_be_used(tmp_path):
    for path in tmp_path, tmp_path / "missing" / "file":
        with pytest.raises(FormatError, match="Cannot read"):
            Solution.load(path, Nim())
        with pytest.raises(UsageError, match="Cannot write"):
            solve(Nim()).save(path)
