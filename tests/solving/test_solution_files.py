"""Saving and loading a solution."""

import os
import pickle
import subprocess
import sys
from random import Random
from typing import NamedTuple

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


class Misere(Nim):
    def __init__(self, stones=13, losing=()):
        self.stones, self.losing = stones, losing

    def utility(self, state, player):
        return super().utility(state, player) * (-1 if self.losing else 1)


def test_an_endgame_is_checked_from_its_own_start(tmp_path):
    """No trial from the initial state comes near the end of so long a game."""
    solve(Misere(10**6), Pile(9, 1)).save(path := tmp_path / "file")
    Solution.load(path, Nim(10**6)).save(path)
    with pytest.raises(FormatError, match=r"for Nim\(stones=1000000\), and this Misere\(stones"):
        Solution.load(path, Misere(10**6, losing=True))


@pytest.mark.parametrize("starts", [2, 10**6])
def test_a_random_start_tells_neither_for_a_file_nor_against_it(tmp_path, starts):
    rng, path = Random(0), tmp_path / "file"
    game, other = Misere(), Misere(losing=True)
    game.initial = other.initial = lambda: Pile(20 + rng.randrange(starts), 0)
    for _ in range(10):
        solve(game, Pile(9, 1)).save(path)
        assert Solution.load(path, game).value(Pile(9, 1), 1) == 1
    for different in other, Pig():
        with pytest.raises(FormatError, match="different game"):
            Solution.load(path, different)


class Heaps(NamedTuple):
    stones: int
    player: int
    marks: object = frozenset()  # JSON would bring it back as a tuple


class Marked(Nim):
    def initial(self):
        return Heaps(self.stones, 0)

    def apply(self, state, action):
        return Heaps(*super().apply(state, action))


def test_an_endgame_that_cannot_be_checked_opens_only_for_the_very_same_game(tmp_path):
    solve(game := Marked(100), Heaps(9, 1)).save(path := tmp_path / "file")
    assert Solution.load(path, game).value(Heaps(9, 1), 1) == 1
    with pytest.raises(FormatError, match="cannot be read back"):
        Solution.load(
            path, type("Other", (Marked,), {"__init__": lambda _, most=2: None, "stones": 100})()
        )


class Drawn(TicTacToe):
    def __init__(self, boards):
        object.__setattr__(self, "boards", boards)

    def utility(self, state, player):
        return 0.0 if "".join(state.cells) in self.boards else super().utility(state, player)


@pytest.mark.parametrize("kind", [list, set, dict.fromkeys])
def test_an_option_that_is_mutable_gets_the_longer_trial_too(tmp_path, kind):
    solve(Drawn(kind([]))).save(path := tmp_path / "file")
    with pytest.raises(FormatError, match="different game"):
        Solution.load(path, Drawn(kind(["XOXOXOOXX"])))


@pytest.mark.parametrize("change", [{"stones": 12}, {"losing": [True]}])
def test_a_game_that_has_changed_since_it_was_solved_is_not_saved(tmp_path, change):
    solution = solve(game := Misere(losing=[]))
    vars(game).update(change)
    with pytest.raises(UsageError, match="changed since it was solved"):
        solution.save(tmp_path / "file")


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
