"""Sound games pass `check_game`, which reports what it tried. `perft` counts their lines."""

import json
from dataclasses import dataclass
from functools import cached_property

import pytest
from commands import gamesearch
from generated import graphs, hooked_graphs
from hypothesis import given, settings
from sabotage import (
    FOUR,
    Nim,
    Noughts,
    Pile,
    but,
    lines_held,
    perfect,
    pile,
    rolled,
)

from gamesearch import CHANCE, LimitError, UsageError, squashed
from gamesearch.examples.connect_three import ConnectN, ThreatEvaluator
from gamesearch.examples.pig import ROLL, Pig
from gamesearch.examples.risk import Risk, Strength, load_map
from gamesearch.testing import check_game, perft


def test_fewer_games_make_a_shorter_check():
    game = Nim(stones=9_999)
    few, more = (check_game(game, games=games).states for games in (2, 30))
    assert few < more < 3_000


@dataclass(frozen=True)
class Cached:
    stones: int
    player: int

    @cached_property
    def takes(self):
        return [take for take in (1, 2, 3) if take <= self.stones]


def mirrored(self, state):
    return min(str(state.cells), str(state.cells[::-1]))


THREE, SCORED = ConnectN(), ConnectN(5, 4, 4, scored=True)
TINY, WORLD = Risk(load_map("tiny"), dice=True), Risk(load_map("world"), turn_limit=10)
MISERE = but(Nim(), utility=lambda self, state, player: -self.utility(state, player))
SOUND = {
    "connect-three": (THREE, ThreatEvaluator(THREE)),
    "connect-four": (SCORED, ThreatEvaluator(SCORED)),
    "pig": (Pig(3, 20), Pig(3, 20).estimate),
    "risk with dice": (TINY, Strength(TINY)),
    "risk": (WORLD, Strength(WORLD)),
    "a key for symmetries": (but(Noughts(), key=mirrored), squashed(lines_held, 0.5)),
    "a cache in the state": (but(Nim(Cached), actions=lambda self, s: s.takes), perfect),
    "an evaluator for best play": (MISERE, lambda s, p: perfect(Pile(s.stones - 1, s.player), p)),
    "a constant": (Nim(), lambda state, player: 0.25),
    "partners": (but(Nim(), utility=lambda self, s, p: s.player), lambda s, p: s.stones / 99),
    "fair dice": (rolled(range(1, 7)), None),
    "repeated outcomes": (but(Pig(goal=9), outcomes=lambda *_: [(1, 0.25), (5, 0.25)] * 2), None),
}  # fmt: skip


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_game_passes(name):
    report = check_game(*SOUND[name], steps=1_000)
    assert report.games > 0
    assert report.states >= 25


@settings(max_examples=60)
@given(graphs() | hooked_graphs())
def test_a_generated_game_passes_in_every_state(game):
    report = check_game(game, games=3, steps=500)
    assert report.complete
    assert 1 <= report.states <= len(game.states())


@pytest.mark.parametrize(
    ("note", "game", "evaluator"),
    [
        ("add a turn limit", but(Nim(), apply=lambda self, state, take: state), None),
        (
            "Only seat 0",
            but(Nim(), apply=lambda self, s, n: self.apply(s, n)._replace(player=0)),
            None,
        ),
        ("only 1 hash", Nim(pile(__hash__=lambda self: 0), 30), None),
        ("ignores player", but(Nim(), utility=lambda self, s, p: self.utility(s, 0)), None),
        ("needs chance=", but(rolled(range(1, 7)), outcomes=None), None),
        ("name chance outcomes", but(Pig(), action_name=lambda self, s, a: "rh"[a]), None),
        ("sign is unchecked", Nim(), lambda state, player: 0),
        ("No state could be", but(Nim(stones=9_999), candidates=Nim.actions), None),
    ],
)
def test_what_may_be_meant_or_went_unchecked_is_noted(note, game, evaluator):
    assert [each for each in check_game(game, evaluator, steps=400).notes if note in each]


def test_the_same_seed_gives_the_same_report():
    assert check_game(FOUR, steps=300) == check_game(FOUR, steps=300)
    assert check_game(FOUR, steps=300) != check_game(FOUR, steps=300, seed=1)


def test_perft_counts_lines_of_exactly_the_depth():
    assert [perft(Noughts(), depth) for depth in (0, 1, 2, 6)] == [1, 9, 72, 54_720]
    assert perft(Nim(), 2, Pile(2, 0)) == 1
    # A roll, then five faces that leave two actions, and one that leaves the next seat one.
    assert [perft(Pig(), depth) for depth in (1, 2)] == [1, 5 * 2 + 1]


def test_perft_refuses_what_it_cannot_count():
    with pytest.raises(UsageError, match="depth"):
        perft(Nim(), -1)
    rerolls = but(Nim(), apply=lambda *_: Pile(1, CHANCE), outcomes=lambda *_: [(ROLL, 1)])
    with pytest.raises(LimitError):
        perft(rerolls, 2, Pile(1, CHANCE))


def test_the_command_reports_a_pass_and_a_fault(tmp_path):
    assert "No fault in the rules or the evaluator" in gamesearch("check", "pig", "--steps", 300)
    (tmp_path / "mine.py").write_text("def lead(state, player):\n    return 1 / state.pot\n")
    arguments = "check", "pig", "--evaluator", f"{tmp_path / 'mine.py'}:lead", "--json"
    found = json.loads(gamesearch(*arguments, status=1))
    assert found["fault"] == "An exception in the evaluator"
