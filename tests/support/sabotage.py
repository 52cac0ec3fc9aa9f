"""Sound games, ways to break them on purpose, and asking `check_game` what is wrong."""

from typing import NamedTuple

import pytest

from gamesearch import GameSearchError, replaced
from gamesearch.examples.connect_three import ConnectN
from gamesearch.examples.pig import Pig
from gamesearch.testing import CheckError, check_game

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


def rolled(faces):
    return but(Pig(goal=15), sample=lambda self, state, rng: rng.choice(faces))


FOUR = ConnectN(7, 6, 4)


def reached(game, start, moves):
    for move in moves:
        start = game.apply(start, move)
    return start


def fault_in(game, evaluator=None, **options):
    with pytest.raises(CheckError) as caught:
        check_game(game, evaluator, **options)
    return caught.value


def each_case(broken):
    """Parametrize a test by a dict from each fault to the games that have it."""
    cases = [
        pytest.param(fault, case, id=f"{fault} {number}")
        for fault, cases in broken.items()
        for number, case in enumerate(cases)
    ]
    return pytest.mark.parametrize(("fault", "case"), cases)


def assert_caught(fault, case):
    game, evaluator = case if isinstance(case, tuple) else (case, None)
    error = fault_in(game, evaluator, steps=4_000 if isinstance(game, Noughts) else 1_200)
    assert isinstance(error, GameSearchError)
    assert error.fault == fault
    assert str(error).startswith(fault)
    assert not error.moves or str(list(error.moves)) in str(error)
