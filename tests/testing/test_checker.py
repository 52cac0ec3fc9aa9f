"""Each kind of fault, in a game broken on purpose, is caught and named. Sound games pass."""

import json
import pickle
import random
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import count
from textwrap import indent
from typing import NamedTuple

import pytest
from commands import gamesearch
from generated import graphs, hooked_graphs
from hypothesis import given, settings
from pages import ROOT, python_in

from gamesearch import CHANCE, GameSearchError, LimitError, UsageError, replaced, squashed
from gamesearch.examples.connect_three import ConnectN, ThreatEvaluator
from gamesearch.examples.pig import ROLL, Pig
from gamesearch.examples.risk import Risk, Strength, load_map
from gamesearch.testing import CheckError, check_game, perft

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


class Grid(NamedTuple):
    cells: tuple
    player: int


class Noughts:
    def initial(self):
        return Grid((None,) * 9, 0)

    def actions(self, state):
        return [cell for cell in range(9) if state.cells[cell] is None]

    def apply(self, state, cell):
        return Grid(replaced(state.cells, cell, state.player), 1 - state.player)

    def won(self, cells, seat):
        return any(cells[a] == cells[b] == cells[c] == seat for a, b, c in LINES)

    def is_terminal(self, state):
        return self.won(state.cells, 1 - state.player) or None not in state.cells

    def utility(self, state, player):
        return self.won(state.cells, player) - self.won(state.cells, 1 - player)


def lines_held(state, player):
    owners = [{state.cells[cell] for cell in line} - {None} for line in LINES]
    return (owners.count({player}) - owners.count({1 - player})) / 10


class Pile(NamedTuple):
    stones: int
    player: int


class Nim:
    def __init__(self, state=Pile, stones=13):
        self.state, self.stones = state, stones

    def initial(self):
        return self.state(self.stones, 0)

    def actions(self, state):
        return [take for take in (1, 2, 3) if take <= state.stones]

    def apply(self, state, take):
        return self.state(state.stones - take, 1 - state.player)

    def is_terminal(self, state):
        return state.stones == 0

    def utility(self, state, player):
        return -1.0 if player == state.player else 1.0


def perfect(state, player):
    return 0.9 if (state.stones % 4 != 0) == (player == state.player) else -0.9


def but(game, **members):
    """`game` with other members. A function is passed the sound game in place of `self`."""

    class Changed:
        def __getattr__(self, name):
            return getattr(game, name)

    changed = Changed()
    for name, member in members.items():
        vars(changed)[name] = member.__get__(game) if callable(member) else member
    return changed


def pile(**members):
    """A state class for Nim, with these special methods."""

    def build(self, stones, player):
        self.stones, self.player = stones, player

    both = {
        "__eq__": lambda self, other: vars(self) == vars(other),
        "__hash__": lambda self: hash((self.stones, self.player)),
    }
    chosen = {name: member for name, member in (both | members).items() if member is not ...}
    return type("Heap", (), {"__init__": build, **chosen})


@dataclass(frozen=True)
class Shared:
    cells: list = field(hash=False, repr=False)
    player: int = 0


def in_place(self, state, cell):
    state.cells[cell] = state.player
    return Shared(state.cells, 1 - state.player)


@dataclass(frozen=True)
class Tallied:
    """== overlooks what the first seat has taken."""

    stones: int
    player: int
    taken: int = field(default=0, compare=False)


def tallied(**members):
    def apply(self, state, take):
        return Tallied(state.stones - take, 1 - state.player, state.taken + take * state.player)

    return but(Nim(Tallied, 40), apply=apply, **members)


@dataclass(frozen=True)
class Remembering:
    cells: tuple
    player: int
    last: int = field(default=0, compare=False, hash=True)


def rolled(faces):
    return but(Pig(goal=15), sample=lambda self, state, rng: rng.choice(faces))


def odds(probabilities):
    return but(Pig(goal=15), outcomes=lambda self, state: list(enumerate(probabilities, 1)))


calls = count()
FOUR = ConnectN(7, 6, 4)

BROKEN = {
    "apply changed its input": [
        but(Noughts(), initial=lambda self: Shared([None] * 9), apply=in_place),
        but(Nim(pile()), apply=lambda self, s, take: vars(s).update(stones=s.stones - take) or s),
    ],
    "actions changed its input": [
        but(Nim(pile()), actions=lambda self, s: vars(s).update(player=1 - s.player) or [1]),
    ],
    "apply gives different results": [
        but(Nim(), apply=lambda self, s, take: Pile(s.stones - take, random.randrange(2))),
        but(Nim(), apply=lambda self, s, take: Pile(s.stones - take, next(calls) // 2 % 2)),
    ],
    "initial gives different results": [but(Nim(), initial=lambda self: Pile(next(calls), 0))],
    "actions gives different results": [
        but(Nim(), actions=lambda self, s: sorted(self.actions(s), key=lambda _: random.random())),
    ],
    "Equal states differ in mover": [
        Nim(pile(__eq__=lambda a, b: a.stones == b.stones, __hash__=lambda self: self.stones)),
    ],
    "Equal states differ in actions": [
        tallied(actions=lambda self, s: self.actions(s)[: 1 + (s.taken < 17)]),
    ],
    "Equal states differ in value": [
        tallied(utility=lambda self, s, player: 1 if (s.taken > 20) == player else -1),
    ],
    "States that share a key differ in mover": [but(Nim(), key=lambda self, s: s.stones)],
    "States that share a key differ in value": [
        but(Nim(), key=lambda self, s: (s.stones % 3, s.player)),
        but(Noughts(), key=lambda self, s: tuple(cell is None for cell in s.cells)),
    ],
    "States that share a key differ in estimate": [
        (
            but(Nim(), key=lambda self, s: (s.stones % 4 == 0, s.player)),
            lambda s, player: perfect(s, player) / s.stones,
        ),
    ],
    "A bad key": [but(Noughts(), key=lambda self, s: list(s.cells))],
    "A broken hash": [
        Nim(pile(__hash__=None)),
        Nim(pile(__hash__=object.__hash__)),
        but(
            Noughts(),
            initial=lambda self: Remembering(*self.initial()),
            apply=lambda self, s, cell: Remembering(*self.apply(s, cell), cell),
        ),
    ],
    "A broken hash and ==": [Nim(pile(__eq__=..., __hash__=...))],
    "A live state with no actions": [
        but(Noughts(), is_terminal=lambda self, s: self.won(s.cells, 1 - s.player)),
    ],
    "Unusable actions": [
        but(Nim(), actions=lambda self, s: iter(self.actions(s))),
        but(Nim(), actions=lambda self, s: [[1]]),
    ],
    "A repeated action": [
        but(Nim(), actions=lambda self, s: [min(take, s.stones) for take in (1, 2, 3)]),
    ],
    "A bad player": [but(Nim(), apply=lambda self, s, take: Pile(s.stones - take, s.player + 1))],
    "Bad probabilities": [odds([0.2] * 6), odds([1.5, -0.5]), odds([float("nan"), 1]), odds([])],
    "sample disagrees with outcomes": [
        rolled(range(6)),
        rolled(range(1, 6)),
        rolled([*range(1, 7)] * 3 + [6]),
    ],
    "sample ignores its rng": [but(Pig(), sample=lambda self, s, rng: random.randint(1, 6))],
    "A utility outside the range": [
        but(Noughts(), utility=lambda self, s, player: 100 * self.utility(s, player)),
        but(Noughts(), utility=lambda self, s, player: self.utility(s, player) or None),
    ],
    "An estimate outside the range": [
        (Noughts(), lambda s, player: 3 * lines_held(s, player)),
        (Nim(), lambda s, player: float("nan")),
    ],
    "The evaluator ignores player": [
        (Noughts(), lambda s, player: lines_held(s, 0)),
        (Nim(), lambda s, player: perfect(s, s.player)),
    ],
    "The evaluator has its sign backwards": [
        (Noughts(), lambda s, player: -lines_held(s, player)),
        (Nim(), lambda s, player: -perfect(s, player)),
        (Pig(goal=30), lambda s, player: -Pig(goal=30).estimate(s, player)),
        (FOUR, lambda s, player: -ThreatEvaluator(FOUR)(s, player)),
        # Greedy play by this one is poor either way round, so random games have to decide.
        (Pig(goal=30), lambda s, player: (s.scores[1 - player] - s.scores[player]) / 99),
        # Scored for the first seat, as if that were the one to move.
        (Noughts(), lambda s, player: lines_held(s, 0) * (1 if player == s.player else -1)),
    ],
    "Unsound bounds": [
        but(Nim(), bounds=lambda self, s, player: (1, -1)),
        but(Nim(), bounds=lambda self, s, player: (1, 1) if s.stones < 4 else (-1, 1)),
        but(Noughts(), bounds=lambda self, s, p: (0, 1) if s.cells[4] == p else (-1, 1)),
        but(FOUR, bounds=lambda self, s, player: self.bounds(s, s.player)),
    ],
    "Unsound candidates": [
        but(Nim(), candidates=lambda self, s: [1, 2, 3]),
        but(Nim(), candidates=lambda self, s: self.actions(s)[:2]),
        but(FOUR, candidates=lambda self, s: self.actions(s)[:5]),
        # It keeps a win, but not the quickest.
        but(
            Nim(),
            apply=lambda self, s, n: Pile(s.stones - n, n // s.stones),
            candidates=lambda *_: [1],
        ),
    ],
    "A name that does not parse back": [
        but(FOUR, parse_action=lambda self, s, text: int(text)),
        but(Nim(), action_name=lambda self, s, n: f"take {n}", parse_action=lambda _, s, t: int(t)),
        but(Noughts(), action_name=lambda self, s, cell: "abc"[cell % 3]),
    ],
    "An exception in apply": [
        but(Nim(), apply=lambda self, s, take: self.apply(s, take + 0 // (s.stones - 5))),
    ],
}  # fmt: skip


def reached(game, start, moves):
    for move in moves:
        start = game.apply(start, move)
    return start


def fault_in(game, evaluator=None, **options):
    with pytest.raises(CheckError) as caught:
        check_game(game, evaluator, **options)
    return caught.value


@pytest.mark.parametrize(
    ("fault", "case"),
    [
        pytest.param(fault, case, id=f"{fault} {number}")
        for fault, cases in BROKEN.items()
        for number, case in enumerate(cases)
    ],
)
def test_a_broken_game_is_caught(fault, case):
    game, evaluator = case if isinstance(case, tuple) else (case, None)
    error = fault_in(game, evaluator, steps=4_000 if isinstance(game, Noughts) else 1_200)
    assert isinstance(error, GameSearchError)
    assert error.fault == fault
    assert str(error).startswith(fault)
    assert not error.moves or str(list(error.moves)) in str(error)


def test_a_fault_late_in_a_game_comes_with_few_moves_that_show_it():
    game = but(FOUR, utility=lambda self, state, player: 2 * self.utility(state, player))
    error = pickle.loads(pickle.dumps(fault_in(game, steps=2_000)))
    assert len(error.moves) <= 11
    assert abs(game.utility(reached(game, error.start, error.moves), 0)) == 2
    assert f"by name: {error.moves[0] + 1}; " in str(error)


def test_the_tutorials_fault_comes_with_few_moves_and_its_board():
    """In Kalah, leaving out a move makes the later ones illegal."""
    exec(python_in(ROOT / "docs/tutorial.md", "kalah.py"), names := {"__name__": __name__})
    error = fault_in(game := names["Kalah"](), games=20)
    assert len(error.moves) <= 16
    stuck = reached(game, error.start, error.moves)
    assert not game.actions(stuck)
    assert str(error).endswith(indent(game.render(stuck), "    "))


@pytest.mark.parametrize("salt", range(4))
def test_arbitrary_estimates_in_a_small_game_are_not_called_backwards(salt):
    def arbitrary(state, player):
        return random.Random(f"{salt} {state}").uniform(-1, 1) * (1 - 2 * player)

    assert check_game(Nim(), cache(arbitrary), steps=1_000).complete


def test_fewer_games_make_a_shorter_check():
    game = Nim(stones=9_999)
    few, more = (check_game(game, games=games).states for games in (2, 30))
    assert few < more < 3_000


def test_two_states_at_odds_come_with_a_way_to_each():
    error = fault_in(but(Nim(), key=lambda self, state: state.stones))
    one = reached(Nim(), error.start, error.moves)
    other = reached(Nim(), error.other_start, error.other_moves)
    assert {one, other} == {Pile(11, 0), Pile(11, 1)}


def test_a_fault_in_a_deal_names_the_deal():
    game = but(Nim(), random_start=lambda self, rng: Pile(rng.randint(-1, 3), 0))
    assert "take random_start(Random('" in str(error := fault_in(game))
    assert error.start == Pile(-1, 0)


def test_an_exception_keeps_its_cause():
    error = fault_in(Nim(), lambda state, player: perfect(state, player) / (state.stones - 10))
    assert isinstance(error.__cause__, ZeroDivisionError)
    assert (error.fault, error.moves) == ("An exception in the evaluator", (3,))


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
