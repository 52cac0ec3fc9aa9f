"""Gobblet Gobblers: noughts and crosses in which big pieces swallow small ones."""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import Enum, IntEnum

from gamesearch import squashed

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]
MOVE_LIMIT = 60


class Colour(Enum):
    ORANGE = 0
    BLUE = 1

    @property
    def other(self) -> Colour:
        return Colour.BLUE if self is Colour.ORANGE else Colour.ORANGE


class Size(IntEnum):
    SMALL = 1
    MEDIUM = 2
    LARGE = 3


@dataclass(frozen=True)
class Piece:
    colour: Colour
    size: Size


@dataclass(frozen=True)
class Move:
    size: Size
    target: int
    source: int | None = None


@dataclass(frozen=True)
class State:
    stacks: tuple[tuple[Piece, ...], ...] = ((),) * 9
    to_move: Colour = Colour.ORANGE
    moves_made: int = 0

    @property
    def player(self) -> int:
        return self.to_move.value

    def top(self, square: int) -> Piece | None:
        stack = self.stacks[square]
        return stack[-1] if stack else None

    def owns(self, colour: Colour, square: int) -> bool:
        piece = self.top(square)
        return piece is not None and piece.colour is colour

    def in_reserve(self, piece: Piece) -> int:
        return 2 - sum(piece in stack for stack in self.stacks)

    def winner(self) -> Colour | None:
        for colour in (self.to_move, self.to_move.other):
            if any(all(self.owns(colour, square) for square in line) for line in LINES):
                return colour
        return None


class Gobblers:
    def initial(self) -> State:
        return State()

    def actions(self, state: State) -> list[Move]:
        available = [
            (size, None) for size in reversed(Size) if state.in_reserve(Piece(state.to_move, size))
        ]
        available += [(state.top(sq).size, sq) for sq in range(9) if state.owns(state.to_move, sq)]
        return [
            Move(size, target, source)
            for size, source in available
            for target in range(9)
            if (top := state.top(target)) is None or top.size < size
        ]

    def apply(self, state: State, move: Move) -> State:
        stacks = list(state.stacks)
        if move.source is not None:
            stacks[move.source] = stacks[move.source][:-1]
        stacks[move.target] += (Piece(state.to_move, move.size),)
        return replace(
            state,
            stacks=tuple(stacks),
            to_move=state.to_move.other,
            moves_made=state.moves_made + 1,
        )

    def is_terminal(self, state: State) -> bool:
        return state.winner() is not None or state.moves_made >= MOVE_LIMIT

    def utility(self, state: State, player: int) -> float:
        winner = state.winner()
        if winner is None:
            return 0.0
        return 1.0 if winner is Colour(player) else -1.0


def line_control(state: State, player: int) -> int:
    me = Colour(player)
    score = 0
    for line in LINES:
        for piece in filter(None, map(state.top, line)):
            score += piece.size if piece.colour is me else -piece.size
    return score


GAME = Gobblers()
EVALUATOR = squashed(line_control, scale=15)
