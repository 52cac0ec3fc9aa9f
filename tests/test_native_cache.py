"""Compiled code is reused exactly when nothing that was compiled in has changed."""

import os
import subprocess
import sys
import types

import pytest

from gamesearch.native.fingerprint import fingerprint
from gamesearch.rules import Rules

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


def digest(source):
    module = types.ModuleType("rules_under_test")
    exec(source, vars(module))
    return fingerprint([Rules(module.Nim(), module.evaluator, hooks=True)], Rules.kernel_members)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("MOST = 3", "MOST = 4"),
        ("MOST = 3", "MOST = 3.0"),
        ("((1, 2), (3,))", "((1,), (2, 3))"),
        ("[0.0, 0.5]", "[0.0, 0.75]"),
        ("step = 1", "step = 2"),
        ("player: int = 0", "player: int = 1"),
        ("2 * self.stones", "3 * self.stones"),
        ("less=0", "less=1"),
        ("n - less", "n + less"),
        ("win = 1.0", "win = 0.5"),
        ('= 1, "unused"', '= 2, "unused"'),
        ("if n <= state", "if n < state"),
        ("weighted(0.25)", "weighted(0.5)"),
        ("tilt=0.125", "tilt=0.25"),
        ("), 8)", "), 9)"),
        ("    win =", "    utility_range = (-2, 2)\n    win ="),
        ("    win =", "    players = 3\n    win ="),
        ("    win =", "    def key(self, state): return state.stones\n    win ="),
    ],
)
def test_an_edit_changes_the_fingerprint(old, new):
    assert old in SOURCE
    assert digest(SOURCE.replace(old, new)) != digest(SOURCE)


def test_what_is_not_compiled_in_leaves_the_fingerprint_alone():
    assert digest("# A comment.\n" + SOURCE.replace('"unused"', '"edited"')) == digest(SOURCE)


def test_a_script_reuses_its_cache_and_survives_damage_to_it(tmp_path):
    script, cache = tmp_path / "nim.py", tmp_path / "cache"
    script.write_text(
        SOURCE + "print(AlphaBeta(Nim(), evaluator, native=True).search(Pile(13)).action)"
    )

    def run(hash_seed):
        settings = {"NUMBA_CACHE_DIR": str(cache), "PYTHONHASHSEED": hash_seed}
        done = subprocess.run(
            [sys.executable, script], env=os.environ | settings, capture_output=True, text=True
        )
        assert (done.stdout, done.stderr) == ("1\n", "")
        return {path: path.stat().st_mtime_ns for path in cache.rglob("*.nb?")}

    written = run("1")
    assert len(written) == 2
    assert run("2") == written
    for path in written:
        path.write_bytes(path.read_bytes()[:100])
    assert run("3").keys() == written.keys()
