"""Quarto: place the piece you were handed, then choose one for your opponent."""

from dataclasses import dataclass, field, replace
from enum import Enum, Flag, auto
from functools import reduce
from operator import and_


class Trait(Flag):
    TALL = auto()
    DARK = auto()
    ROUND = auto()
    HOLLOW = auto()


class Phase(Enum):
    GIVE = "give"
    PLACE = "place"
    WON = "won"


@dataclass(frozen=True, slots=True)
class Piece:
    traits: Trait


@dataclass(frozen=True, slots=True)
class Give:
    piece: Piece


@dataclass(frozen=True, slots=True)
class Place:
    square: int


PIECES = tuple(Piece(Trait(bits)) for bits in range(16))
LINES = (
    [range(4 * row, 4 * row + 4) for row in range(4)]
    + [range(col, 16, 4) for col in range(4)]
    + [range(0, 16, 5), range(3, 13, 3)]
)


@dataclass(frozen=True)
class State:
    board: tuple[Piece | None, ...] = (None,) * 16
    pool: tuple[Piece, ...] = field(default=PIECES, repr=False)
    held: Piece | None = None
    phase: Phase = Phase.GIVE
    player: int = 0

    def pieces_on(self, line):
        return [self.board[square] for square in line if self.board[square] is not None]


def alike(pieces):
    all_have = reduce(and_, (piece.traits for piece in pieces))
    all_lack = reduce(and_, (~piece.traits for piece in pieces))
    return bool(all_have or all_lack)


class Quarto:
    def initial(self):
        return State()

    def actions(self, state):
        if state.phase is Phase.GIVE:
            return [Give(piece) for piece in state.pool]
        return [Place(square) for square, piece in enumerate(state.board) if piece is None]

    def apply(self, state, action):
        match action:
            case Give(piece):
                pool = tuple(other for other in state.pool if other != piece)
                return State(state.board, pool, piece, Phase.PLACE, 1 - state.player)
            case Place(square):
                board = (*state.board[:square], state.held, *state.board[square + 1 :])
                placed = replace(state, board=board, held=None, phase=Phase.GIVE)
                through = (placed.pieces_on(line) for line in LINES if square in line)
                if any(len(pieces) == 4 and alike(pieces) for pieces in through):
                    return replace(placed, phase=Phase.WON)
                return placed
        raise TypeError(f"not an action: {action!r}")

    def is_terminal(self, state):
        return state.phase is Phase.WON or None not in state.board

    def utility(self, state, player):
        if state.phase is not Phase.WON:
            return 0.0
        return 1.0 if state.player == player else -1.0


def evaluate(state, player):
    threats = [pieces for pieces in map(state.pieces_on, LINES) if len(pieces) == 3]

    def wins(piece):
        return any(alike([*pieces, piece]) for pieces in threats)

    if state.phase is Phase.PLACE:
        value = 0.9 if wins(state.held) else 0.0
    else:
        safe = sum(not wins(piece) for piece in state.pool)
        value = -0.9 if safe == 0 else 0.1 if safe % 2 else -0.1
    return value if player == state.player else -value


GAME = Quarto()
EVALUATOR = evaluate
