"""The table's size, and its replacement scheme."""

import gc
import os
import subprocess
import sys

from games import Pile, Wide, scattered

from gamesearch import (
    AlphaBeta,
    Budget,
)


def test_the_table_holds_no_more_states_than_its_size():
    class Tracked(Pile):
        __slots__ = ()

    class Tracking(Wide):
        def apply(self, state, action):
            return Tracked(*super().apply(state, action))

    engine = AlphaBeta(Tracking(), scattered, table_size=50)
    engine.search(Pile(1, 0), Budget(nodes=20_000))
    assert sum(type(item) is Tracked for item in gc.get_objects()) <= 2 * 50 + 20


def test_results_do_not_depend_on_the_hash_seed():
    script = """
from typing import NamedTuple
from gamesearch import *
class Word(NamedTuple):
    text: str
    player: int
class Spell:
    def initial(self): return Word("", 0)
    def actions(self, state): return "abcde"
    def apply(self, state, action):
        return Word("".join(sorted(state.text + action)), 1 - state.player)
    def is_terminal(self, state): return False
    def utility(self, state, player): return 0
engine = AlphaBeta(Spell(), lambda s, p: sum(map(ord, s.text)) ** 2 % 19 / 20, table_size=20)
result = engine.search(Word("", 0), Budget(depth=6))
print(result.line, result.value, result.nodes)
"""
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "123"
    }
    assert len(outputs) == 1
