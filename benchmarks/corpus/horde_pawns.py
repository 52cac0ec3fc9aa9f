"""Horde chess: 36 white pawns against Black's usual army.

White wins by checkmate, and Black by taking every white piece. There is no castling or
en passant, and pawns become queens or knights. Stalemate and fifty quiet moves are draws.
"""

from typing import NamedTuple

from gamesearch import squashed

WHITE, BLACK = 0, 1
START = "rnbqkbnr/pppppppp/8/1PP2PP1/PPPPPPPP/PPPPPPPP/PPPPPPPP/PPPPPPPP"
ROOK = ((1, 0), (-1, 0), (0, 1), (0, -1))
BISHOP = ((1, 1), (1, -1), (-1, 1), (-1, -1))
KNIGHT = ((1, 2), (2, 1), (-1, 2), (-2, 1), (1, -2), (2, -1), (-1, -2), (-2, -1))
VECTORS = {"r": ROOK, "b": BISHOP, "n": KNIGHT, "q": ROOK + BISHOP, "k": ROOK + BISHOP}
VALUES = {"p": 100, "n": 300, "b": 310, "r": 480, "q": 900, "k": 0}


class Piece(NamedTuple):
    colour: int
    kind: str


class Position(NamedTuple):
    pieces: tuple  # sorted ((file, rank), Piece) pairs
    player: int
    clock: int


def parse(fen):
    board = {}
    for rank, row in enumerate(reversed(fen.split("/"))):
        file = 0
        for char in row:
            if char.isdigit():
                file += int(char)
            else:
                board[file, rank] = Piece(WHITE if char.isupper() else BLACK, char.lower())
                file += 1
    return board


def attacks(board, square):
    (file, rank), piece = square, board[square]
    if piece.kind == "p":
        ahead = rank + (1 if piece.colour == WHITE else -1)
        yield from ((f, ahead) for f in (file - 1, file + 1) if 0 <= f < 8)
        return
    for df, dr in VECTORS[piece.kind]:
        f, r = file + df, rank + dr
        while f in range(8) and r in range(8):
            yield f, r
            if piece.kind in "nk" or (f, r) in board:
                break
            f, r = f + df, r + dr


def targets(board, square):
    (file, rank), (colour, kind) = square, board[square]
    for target in attacks(board, square):
        victim = board.get(target)
        if victim.colour != colour if victim else kind != "p":
            yield target
    if kind == "p":
        step, at_home = (1, rank <= 1) if colour == WHITE else (-1, rank == 6)
        if (file, rank + step) not in board:
            yield file, rank + step
            if at_home and (file, rank + 2 * step) not in board:
                yield file, rank + 2 * step


def moved(board, source, target, promotion):
    board = dict(board)
    piece = board.pop(source)
    board[target] = piece._replace(kind=promotion) if promotion else piece
    return board


def black_in_check(board):
    king = next(square for square, piece in board.items() if piece.kind == "k")
    return any(king in attacks(board, sq) for sq, piece in board.items() if piece.colour == WHITE)


def legal_moves(state):
    board = dict(state.pieces)
    for source, piece in state.pieces:
        if piece.colour != state.player:
            continue
        for target in targets(board, source):
            promotes = piece.kind == "p" and target[1] in (0, 7)
            for promotion in ("q", "n") if promotes else (None,):
                move = (source, target, promotion)
                if state.player == WHITE or not black_in_check(moved(board, *move)):
                    yield move


class Horde:
    def initial(self):
        return Position(tuple(sorted(parse(START).items())), WHITE, 0)

    def actions(self, state):
        return list(legal_moves(state))

    def apply(self, state, action):
        board = dict(state.pieces)
        source, target, _ = action
        clock = 0 if target in board or board[source].kind == "p" else state.clock + 1
        return Position(tuple(sorted(moved(board, *action).items())), 1 - state.player, clock)

    def is_terminal(self, state):
        return state.clock >= 100 or next(legal_moves(state), None) is None

    def utility(self, state, player):
        if all(piece.colour == BLACK for _, piece in state.pieces):
            return 1 if player == BLACK else -1
        if black_in_check(dict(state.pieces)) and not self.actions(state):
            return 1 if player == WHITE else -1
        return 0


def material(state, player):
    score = 0
    for (_, rank), (colour, kind) in state.pieces:
        value = VALUES[kind]
        if kind == "p":
            value += 5 * (rank if colour == WHITE else 7 - rank)
        score += value if colour == player else -value
    return score


GAME = Horde()
EVALUATOR = squashed(material, scale=1000)
