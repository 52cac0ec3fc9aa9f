"""Gardner's 5x5 minichess. White's pieces are upper case."""

from typing import NamedTuple

from gamesearch import squashed

SIZE = 5
START = ("rnbqk", "ppppp", ".....", "PPPPP", "RNBQK")
STRAIGHT = [(-1, 0), (1, 0), (0, -1), (0, 1)]
DIAGONAL = [(-1, -1), (-1, 1), (1, -1), (1, 1)]
JUMPS = [(-2, -1), (-2, 1), (-1, -2), (-1, 2), (1, -2), (1, 2), (2, -1), (2, 1)]
STEPS = {
    "r": STRAIGHT,
    "b": DIAGONAL,
    "n": JUMPS,
    "q": STRAIGHT + DIAGONAL,
    "k": STRAIGHT + DIAGONAL,
}
VALUES = {"p": 100, "n": 300, "b": 320, "r": 500, "q": 900, "k": 0}


class Position(NamedTuple):
    board: tuple
    player: int
    quiet_plies: int


class Move(NamedTuple):
    source: tuple
    target: tuple
    promotion: str = ""


def owner(piece):
    if piece == ".":
        return None
    return 0 if piece.isupper() else 1


def on_board(row, col):
    return 0 <= row < SIZE and 0 <= col < SIZE


def pawn_moves(board, row, col, side):
    ahead = row + (1 if side else -1)
    promotions = "qrbn" if ahead in (0, SIZE - 1) else [""]
    for file, wanted in ((col - 1, 1 - side), (col + 1, 1 - side), (col, None)):
        if on_board(ahead, file) and owner(board[ahead][file]) == wanted:
            for promotion in promotions:
                yield Move((row, col), (ahead, file), promotion)


def pseudo_moves(board, side):
    for row, rank in enumerate(board):
        for col, piece in enumerate(rank):
            if owner(piece) != side:
                continue
            kind = piece.lower()
            if kind == "p":
                yield from pawn_moves(board, row, col, side)
                continue
            for dr, dc in STEPS[kind]:
                r, c = row + dr, col + dc
                while on_board(r, c) and owner(board[r][c]) != side:
                    yield Move((row, col), (r, c))
                    if kind in "nk" or board[r][c] != ".":
                        break
                    r, c = r + dr, c + dc


def in_check(board, side):
    king = "Kk"[side]
    return any(board[r][c] == king for _, (r, c), _ in pseudo_moves(board, 1 - side))


class MiniChess:
    def initial(self):
        return Position(tuple(tuple(rank) for rank in START), 0, 0)

    def legal_moves(self, state):
        for move in pseudo_moves(state.board, state.player):
            if not in_check(self.apply(state, move).board, state.player):
                yield move

    def actions(self, state):
        return list(self.legal_moves(state))

    def apply(self, state, move):
        (r0, c0), (r1, c1), promotion = move
        board = [list(rank) for rank in state.board]
        piece = board[r0][c0]
        progress = piece in "Pp" or board[r1][c1] != "."
        if promotion:
            piece = promotion if state.player else promotion.upper()
        board[r0][c0], board[r1][c1] = ".", piece
        quiet = 0 if progress else state.quiet_plies + 1
        return Position(tuple(map(tuple, board)), 1 - state.player, quiet)

    def is_terminal(self, state):
        return state.quiet_plies >= 50 or next(self.legal_moves(state), None) is None

    def utility(self, state, player):
        if self.actions(state) or not in_check(state.board, state.player):
            return 0
        return -1 if player == state.player else 1

    def render(self, state):
        return "\n".join(" ".join(rank) for rank in state.board)


def material(state, player):
    return sum(
        VALUES[piece.lower()] * (1 if owner(piece) == player else -1)
        for rank in state.board
        for piece in rank
        if piece != "."
    )


GAME = MiniChess()
EVALUATOR = squashed(material, scale=400)
