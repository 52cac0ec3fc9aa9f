"""The cache of machine code: never stale, bounded, and proof against damage."""

import os
import subprocess
import sys

import pytest
from compiling import module_of

from gamesearch import AlphaBeta, Budget, NativeWarning
from gamesearch.native.runtime import cache, llvm

SOURCE = """
import functools
from typing import NamedTuple
import numpy as np
from gamesearch import AlphaBeta, squashed

MOST = 3
TABLE = ((1, 2), (3,))
ARRAY = np.array([0.0, 0.5])
class Settings:
    step = 1

class Pile(NamedTuple):
    stones: int
    player: int = 0
    def doubled(self): return 2 * self.stones

def helper(n, less=0):
    return n - less + TABLE[1][0] - 3

def weighted(weight):
    return lambda state, player, tilt: weight * state.doubled() + tilt + ARRAY[1]

class Nim:
    win = 1.0
    def __init__(self): self.least, self.notes = 1, "unused"
    @property
    def step(self): return Settings.step
    def initial(self): return Pile(13)
    def actions(self, state):
        return [n for n in range(self.least, MOST + 1, self.step) if n <= state.stones]
    def apply(self, state, action): return Pile(helper(state.stones - action), 1 - state.player)
    def is_terminal(self, state): return state.stones <= 0
    def utility(self, state, player): return -self.win if player == state.player else self.win
    def render(self, state): return "unused"

evaluator = squashed(functools.partial(weighted(0.25), tilt=0.125), 8)
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("GAMESEARCH_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


def values(module, native):
    engine = AlphaBeta(module.Nim(), module.evaluator, native=native)
    return [engine.value(module.Pile(stones), 0, Budget(depth=2)) for stones in (2, 13, 40)]


def test_every_edit_is_seen(tmp_path, folder):
    edits = [
        ("", ""),
        ("MOST = 3", "MOST = 4"),
        ("((1, 2), (3,))", "((1,), (2, 3))"),
        ("[0.0, 0.5]", "[0.0, 0.75]"),
        ("2 * self.stones", "3 * self.stones"),
        ("less=0", "less=1"),
        ("tilt=0.125", "tilt=0.25"),
    ]
    seen = []
    for number, (old, new) in enumerate(edits):
        module = module_of(tmp_path / f"nim{number}.py", SOURCE.replace(old, new))
        seen.append(values(module, native=True))
        assert seen[-1] == values(module, native=False)
    assert all(each != seen[0] for each in seen[1:])


def test_what_is_not_compiled_in_needs_no_compiling(tmp_path, folder):
    edited = "# A comment.\nstones = 5\n" + SOURCE.replace('"unused"', '"edited"')
    for name, source in ("first.py", SOURCE), ("second.py", edited):
        values(module_of(tmp_path / name, source), native=True)
    assert len(list(folder.iterdir())) == 1


def test_a_helper_in_a_wrapper_is_read_afresh(tmp_path, folder):
    wrapped = (
        SOURCE + "import numpy\nevaluator = numpy.vectorize(lambda s, p: SCALE, excluded={0})\n"
    )
    for scale in 0.25, 0.5:
        module = module_of(tmp_path / f"scaled{int(scale * 4)}.py", f"SCALE = {scale}\n{wrapped}")
        with pytest.warns(NativeWarning):
            assert values(module, native=True)[-1] == scale


def test_a_file_that_changed_after_its_import_is_not_compiled(tmp_path, folder):
    module = module_of(tmp_path / "nim.py", SOURCE)
    (tmp_path / "nim.py").write_text(SOURCE.replace("2 * self.stones", "30 * self.stones"))
    with pytest.warns(NativeWarning, match="has changed since it was imported"):
        assert values(module, native=True) == values(module, native=False)


def test_a_script_reuses_its_cache_and_survives_damage_to_it(tmp_path):
    script, old_folder = tmp_path / "nim.py", tmp_path / "cache"
    script.write_text(
        SOURCE + "print(AlphaBeta(Nim(), evaluator, native=True).search(Pile(13)).action)"
    )

    def run(hash_seed):
        settings = {
            "GAMESEARCH_CACHE_DIR": "",
            "NUMBA_CACHE_DIR": str(old_folder),
            "PYTHONHASHSEED": hash_seed,
        }
        done = subprocess.run(
            [sys.executable, script], env=os.environ | settings, capture_output=True, text=True
        )
        assert (done.stdout, done.stderr) == ("1\n", "")
        (path,) = (old_folder / "gamesearch").iterdir()
        return path, path.stat().st_ino, path.read_bytes()

    path, inode, data = run("1")
    assert run("2") == (path, inode, data)
    path.write_bytes(data[:4096] + bytes(4096) + data[8192:])
    assert run("3")[2] == data


def test_the_cache_is_bounded_and_drops_what_has_gone_unused_longest(folder, monkeypatch):
    monkeypatch.setattr(cache, "MOST_BYTES", 3_500)
    for age, key in enumerate("abc"):
        cache.write(key, bytes(1000))
        os.utime(cache._path(key), (age, age))
    cache.read("a")
    cache.write("d", bytes(1000))
    assert [key for key in "abcd" if cache.read(key)] == ["a", "c", "d"]


def test_a_cache_that_cannot_be_written_is_done_without(tmp_path, folder):
    folder.write_text("a file, where a folder is wanted")
    module = module_of(tmp_path / "nim.py", SOURCE)
    assert values(module, native=True) == values(module, native=False)


@pytest.mark.parametrize(
    ("triple", "magic"),
    [
        ("x86_64-pc-windows-msvc", b"\x64\x86"),
        ("aarch64-unknown-linux-gnu", b"\x7fELF"),
        ("arm64-apple-macosx11", b"\xcf\xfa\xed\xfe"),
    ],
)
def test_machine_code_is_made_for_other_platforms(tmp_path, triple, magic):
    module = module_of(tmp_path / "nim.py", SOURCE)
    engine = AlphaBeta(module.Nim(), module.evaluator, native=True)
    text = engine._kernel.build.executable.module.text
    assert llvm.object_code(text, triple).startswith(magic)
