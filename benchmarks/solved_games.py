"""Games whose solutions have been published, written as a user would write them."""

import runpy
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.corpus import ur
from gamesearch import replaced
from gamesearch.examples.connect_three import PlainConnectN


def royal_game_of_ur(pieces: int, folder: Path) -> tuple[Any, Any]:
    """The corpus's game and evaluator, with one line changed. Native mode reads it from a file."""
    source = Path(ur.__file__).read_text().replace("PIECES = 7", f"PIECES = {pieces}")
    (path := folder / f"ur_{pieces}.py").write_text(source)
    names = runpy.run_path(str(path), run_name=ur.__name__)
    return names["GAME"], names["EVALUATOR"]


class Unmirrored(PlainConnectN):
    """Connect Four with a position and its mirror image as two, which is how others count them."""

    def key(self, state: Any) -> Any:
        return state


class Grid(NamedTuple):
    cells: tuple[str, ...]
    player: int


_LINES = (0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)


class TicTacToe:
    def initial(self) -> Grid:
        return Grid((".",) * 9, 0)

    def actions(self, state: Grid) -> list[int]:
        return [cell for cell in range(9) if state.cells[cell] == "."]

    def apply(self, state: Grid, action: int) -> Grid:
        return Grid(replaced(state.cells, action, "XO"[state.player]), 1 - state.player)

    def is_won(self, state: Grid) -> bool:
        cells = state.cells
        return any("." != cells[a] == cells[b] == cells[c] for a, b, c in _LINES)

    def is_terminal(self, state: Grid) -> bool:
        return self.is_won(state) or "." not in state.cells

    def utility(self, state: Grid, player: int) -> float:
        return 0.0 if not self.is_won(state) else -1.0 if player == state.player else 1.0


class Men(NamedTuple):
    """Squares are numbered from a1 to h8, rank by rank. White is seat 0."""

    king: int
    piece: int  # White's rook or queen, which is taken if the black king is on its square
    black: int
    player: int


def _ray(square: int, files: int, ranks: int) -> tuple[int, ...]:
    steps = ((square % 8 + n * files, square // 8 + n * ranks) for n in range(1, 8))
    return tuple(8 * rank + file for file, rank in steps if 0 <= file < 8 and 0 <= rank < 8)


def _image(square: int, symmetry: int) -> int:
    square ^= (0, 7, 56, 63)[symmetry % 4]
    return square if symmetry < 4 else square % 8 * 8 + square // 8


_DIRECTIONS = (1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1)
_RAYS = tuple(tuple(_ray(square, *each) for each in _DIRECTIONS) for square in range(64))
_NEIGHBOURS = tuple(tuple(ray[0] for ray in rays if ray) for rays in _RAYS)
_IMAGES = tuple(tuple(_image(square, symmetry) for square in range(64)) for symmetry in range(8))


class LoneKing:
    """Chess with a king and a rook, or a queen, against a king. No rule counts moves or repeats."""

    def __init__(self, queen: bool = False) -> None:
        self.directions = 8 if queen else 4

    def initial(self) -> Men:
        return Men(king=0, piece=9, black=18, player=0)

    def reach(self, state: Men) -> list[int]:
        """Where the piece can go, if the black king is not in its way."""
        squares = []
        for ray in _RAYS[state.piece][: self.directions]:
            for square in ray:
                if square == state.king:
                    break
                squares.append(square)
        return squares

    def actions(self, state: Men) -> list[tuple[int, int]]:
        king, piece, black, player = state
        if player == 0:
            steps = [to for to in _NEIGHBOURS[king] if to != piece and to not in _NEIGHBOURS[black]]
            return [(king, to) for to in steps] + [(piece, to) for to in self.reach(state)]
        guarded = [*_NEIGHBOURS[king], *self.reach(state)]
        return [(black, to) for to in _NEIGHBOURS[black] if to not in guarded]

    def apply(self, state: Men, action: tuple[int, int]) -> Men:
        (king, piece, black, player), (start, to) = state, action
        if player == 1:
            return Men(king, piece, to, 0)
        return Men(to, piece, black, 1) if start == king else Men(king, to, black, 1)

    def is_terminal(self, state: Men) -> bool:
        return state.piece == state.black or (state.player == 1 and not self.actions(state))

    def utility(self, state: Men, player: int) -> float:
        is_mate = state.piece != state.black and state.black in self.reach(state)
        return 0.0 if not is_mate else 1.0 if player == 0 else -1.0

    def key(self, state: Men) -> tuple[int, int, int, int]:
        """The board can be turned and mirrored in eight ways."""
        king, piece, black, player = state
        return min((image[king], image[piece], image[black], player) for image in _IMAGES)
