"""However a game keeps its board, the same grid is found, and both modes read the same cells."""

from dataclasses import dataclass
from enum import Enum
from typing import Any, NamedTuple

import numpy
import pytest
from small_games import Noughts

from benchmarks import corpus
from gamesearch import AlphaBeta, Budget, learn
from gamesearch.learning.cells import Bitboard
from gamesearch.learning.codes import code
from gamesearch.learning.design import design_for
from gamesearch.learning.rules import LearnerRules, play_at_random
from gamesearch.learning.survey import survey
from gamesearch.learning.targets import targets_for

pytestmark = pytest.mark.filterwarnings("error")


class Mark(Enum):
    X = "X"
    O = "O"  # noqa: E741


@dataclass(frozen=True)
class Piece:
    row: int
    column: int
    mark: Mark


class Boxed(NamedTuple):
    hash: int
    board: Any


def squares(board, mark):
    return frozenset(divmod(index, 3) for index in range(9) if board[index] == mark)


def bits(board, mark):
    return sum(1 << index for index in range(9) if board[index] == mark)


FORMS = {
    "string": lambda board: board,
    "lines": lambda board: f"{board[:3]}\n{board[3:6]}\n{board[6:]}\n",
    "rows of text": lambda board: (board[:3], board[3:6], board[6:]),
    "ints": lambda board: tuple("O.X".index(each) - 1 for each in board),
    "rows of enums": lambda board: tuple(
        tuple(None if each == "." else Mark(each) for each in board[row : row + 3])
        for row in (0, 3, 6)
    ),
    "sets": lambda board: (squares(board, "X"), squares(board, "O")),
    "dict": lambda board: {divmod(n, 3): each for n, each in enumerate(board) if each != "."},
    "pieces": lambda board: frozenset(
        Piece(n // 3, n % 3, Mark(each)) for n, each in enumerate(board) if each != "."
    ),
    "bitboards": lambda board: (bits(board, "X"), bits(board, "O")),
    "NumPy": lambda board: (numpy.uint64(bits(board, "X")), numpy.uint64(bits(board, "O"))),
    "with a hash": lambda board: Boxed(
        (bits(board, "X") * 512 + bits(board, "O") + 1) ** 5 * 7919 % (2**31 - 1), board
    ),
}


def design_of(game, cells=None):
    trial = play_at_random(rules := LearnerRules(game, cells=cells))
    return design_for(rules, trial, targets_for(rules, trial.ends, trial.length))


@pytest.fixture(autouse=True)
def _short_trial(monkeypatch):
    monkeypatch.setattr("gamesearch.learning.rules._ENOUGH_STATES", 600)


@pytest.mark.parametrize("form", FORMS)
def test_each_form_of_a_board_gives_the_same_grid(form):
    design = design_of(Noughts(), lambda state: FORMS[form](state.board))
    assert len(design.layout.groups) == 1
    assert len(design.symmetries) == 7
    # Nine squares, four blocks and eight lines.
    assert sum(len(shape.anchors) for shape in design.shapes) == 21


def every_form(state):
    board = state.board
    return (
        (FORMS["rows of enums"](board), FORMS["sets"](board), FORMS["dict"](board)),
        (FORMS["pieces"](board), FORMS["bitboards"](board), FORMS["rows of text"](board)),
        (board.count("X") / 7, None if board[0] == "." else ("corner", board[0])),
        tuple([Mark(each) for each in board if each != "."]),
    )


def test_compiled_code_reads_every_form_as_the_interpreter_does():
    game = Noughts()
    evaluator = learn(game, games=3, cells=every_form)
    engines = (AlphaBeta(game, evaluator, native=native) for native in (False, True))
    slow, quick = ([r.value for r in e.analyse(game.initial(), Budget(depth=3))] for e in engines)
    assert slow == quick


@pytest.mark.parametrize(
    ("name", "symmetries", "has_mobility"),
    [("hex", 1, False), ("breakthrough", 1, True), ("quoridor", 0, False), ("g2048", 7, True)],
)
def test_only_true_symmetries_are_kept_and_only_cheap_mobility(name, symmetries, has_mobility):
    design = design_of(corpus.load(name)[0])
    assert (len(design.symmetries), design.layout.has_mobility) == (symmetries, has_mobility)


@pytest.mark.parametrize(
    ("low", "high", "unit"), [(-51, 55, 1), (0, 120, 1), (40, 45, 1), (-500, 900, 1), (0, 90, 100)]
)
def test_the_levels_of_a_counter_cover_all_that_it_was_seen_to_hold(low, high, unit):
    numbers = [unit * each for each in range(low, high + 1)]
    (found,) = survey(numbers, 2)
    levels = [found.group.values.number(code(each)) for each in numbers]
    assert levels == sorted(levels)
    assert len(set(levels)) >= min(len(numbers), 55)
    assert levels.count(levels[-1]) <= found.group.values.step >= levels.count(levels[0])


def test_bitboards_that_swap_at_every_turn_are_no_hash():
    trial = play_at_random(LearnerRules(corpus.load("breakthrough")[0]))
    (found,) = survey([(s.white, s.black)[:: 1 - 2 * s.player] for s in trial.states], 2)
    assert [type(source) for source in found.group.sources] == [Bitboard, Bitboard]


def test_a_board_of_dominoes_is_a_bitboard_although_it_is_always_a_multiple_of_three():
    (found,) = survey([sum(3 << 2 * n for n in range(count % 20)) for count in range(60)], 2)
    assert [type(source) for source in found.group.sources] == [Bitboard]


def test_no_tuple_spans_two_boards_of_a_board_of_boards():
    design = design_of(corpus.load("ultimate_ttt")[0])
    tuples = [[at + n for n in shape.offsets] for shape in design.shapes for at in shape.anchors]
    assert len(tuples) == 10 * 21
    assert all(len({(cell - 2) // 9 for cell in cells}) == 1 for cells in tuples if cells[0] < 83)
