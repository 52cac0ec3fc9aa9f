"""Minishogi on 5x5. Capturing the king wins, and a long game is drawn.

Sente's pieces are upper case and move up the board. A "+" marks a promoted piece.
"""

from dataclasses import dataclass
from typing import NamedTuple, Optional

from gamesearch import squashed

SIZE = 5
MAX_PLIES = 150
ORTHOGONAL = [(-1, 0), (1, 0), (0, -1), (0, 1)]
DIAGONAL = [(-1, -1), (-1, 1), (1, -1), (1, 1)]
GOLD = ORTHOGONAL + DIAGONAL[:2]
STEPS = {
    "K": ORTHOGONAL + DIAGONAL,
    "G": GOLD,
    "S": DIAGONAL + [(-1, 0)],
    "P": [(-1, 0)],
    "+S": GOLD,
    "+P": GOLD,
    "+B": ORTHOGONAL,
    "+R": DIAGONAL,
}
SLIDES = {"B": DIAGONAL, "+B": DIAGONAL, "R": ORTHOGONAL, "+R": ORTHOGONAL}
VALUES = {"K": 0, "P": 1, "S": 5, "G": 6, "B": 8, "R": 10, "+P": 6, "+S": 6, "+B": 11, "+R": 13}
SETUP = ["rbsgk", "....p", ".....", "P....", "KGSBR"]
LAST_RANK = (0, SIZE - 1)


class Move(NamedTuple):
    piece: str
    source: Optional[int]  # None for a drop
    target: int
    promote: bool = False


@dataclass(frozen=True)
class Position:
    board: tuple[Optional[str], ...]
    hands: tuple[tuple[str, ...], ...] = ((), ())
    player: int = 0
    ply: int = 0


def owner(piece):
    return 0 if piece.isupper() else 1


def coloured(kind, player):
    return kind.lower() if player else kind


def destinations(board, square):
    kind, player = board[square].upper(), owner(board[square])
    forward = -1 if player else 1
    row, col = divmod(square, SIZE)
    for table, reach in ((STEPS, 1), (SLIDES, SIZE - 1)):
        for dr, dc in table.get(kind, []):
            for distance in range(1, reach + 1):
                r, c = row + dr * forward * distance, col + dc * distance
                if not (0 <= r < SIZE and 0 <= c < SIZE):
                    break
                occupant = board[r * SIZE + c]
                if occupant is None or owner(occupant) != player:
                    yield r * SIZE + c
                if occupant is not None:
                    break


class Minishogi:
    def initial(self):
        return Position(tuple(None if cell == "." else cell for row in SETUP for cell in row))

    def board_moves(self, state):
        for source, piece in enumerate(state.board):
            if piece is None or owner(piece) != state.player:
                continue
            kind = piece.upper()
            for target in destinations(state.board, source):
                in_zone = LAST_RANK[state.player] in (source // SIZE, target // SIZE)
                if in_zone and "+" + kind in VALUES:
                    yield Move(kind, source, target, promote=True)
                if not (in_zone and kind == "P"):
                    yield Move(kind, source, target)

    def drops(self, state):
        pawn = coloured("P", state.player)
        for kind in sorted(set(state.hands[state.player])):
            for target, occupant in enumerate(state.board):
                row, col = divmod(target, SIZE)
                if kind == "P" and (
                    row == LAST_RANK[state.player] or pawn in state.board[col::SIZE]
                ):
                    continue
                if occupant is None:
                    yield Move(kind, None, target)

    def actions(self, state):
        return [*self.board_moves(state), *self.drops(state)]

    def apply(self, state, move):
        board = list(state.board)
        hands = [list(hand) for hand in state.hands]
        if move.source is None:
            hands[state.player].remove(move.piece)
        else:
            board[move.source] = None
        if captured := board[move.target]:
            hands[state.player].append(captured.lstrip("+").upper())
        board[move.target] = coloured(
            "+" + move.piece if move.promote else move.piece, state.player
        )
        held = tuple(tuple(sorted(hand)) for hand in hands)
        return Position(tuple(board), held, 1 - state.player, state.ply + 1)

    def is_terminal(self, state):
        return state.ply >= MAX_PLIES or any("K" in hand for hand in state.hands)

    def utility(self, state, player):
        if "K" in state.hands[player]:
            return 1
        return -1 if "K" in state.hands[1 - player] else 0


def material(state, player):
    totals = [1.1 * sum(VALUES[kind] for kind in hand) for hand in state.hands]
    for piece in filter(None, state.board):
        totals[owner(piece)] += VALUES[piece.upper()]
    return totals[player] - totals[1 - player]


GAME = Minishogi()
EVALUATOR = squashed(material, scale=15)
