"""Los Alamos chess: 6x6, with no bishops, castling, double steps or en passant."""

from dataclasses import dataclass
from itertools import product

from gamesearch import squashed

WHITE, BLACK = 0, 1
SQUARES = list(product(range(6), repeat=2))  # (file, rank)
ROOK_WAYS = ((1, 0), (0, 1), (-1, 0), (0, -1))
ALL_WAYS = tuple(way for way in product((-1, 0, 1), repeat=2) if any(way))
KNIGHT_WAYS = tuple((x, y) for x, y in product(range(-2, 3), repeat=2) if abs(x * y) == 2)
MOVEMENT = {"R": (ROOK_WAYS, 5), "Q": (ALL_WAYS, 5), "K": (ALL_WAYS, 1), "N": (KNIGHT_WAYS, 1)}
WORTH = dict(P=1, N=3, R=5, Q=9, K=0)


@dataclass(frozen=True)
class Position:
    pieces: frozenset  # of (square, (colour, kind))
    player: int = WHITE
    clock: int = 0

    @property
    def board(self):
        return dict(self.pieces)


def inside(square):
    return all(0 <= coordinate < 6 for coordinate in square)


def attacks(board, square):
    colour, kind = board[square]
    x, y = square
    if kind == "P":
        ahead = y + 1 if colour == WHITE else y - 1
        return [target for target in ((x - 1, ahead), (x + 1, ahead)) if inside(target)]
    ways, reach = MOVEMENT[kind]
    targets = []
    for dx, dy in ways:
        for n in range(1, reach + 1):
            target = (x + n * dx, y + n * dy)
            if not inside(target):
                break
            targets.append(target)
            if target in board:
                break
    return targets


def destinations(board, square):
    colour, kind = board[square]
    if kind != "P":
        return [t for t in attacks(board, square) if t not in board or board[t][0] != colour]
    captures = [t for t in attacks(board, square) if t in board and board[t][0] != colour]
    step = (square[0], square[1] + (1 if colour == WHITE else -1))
    return captures if step in board else captures + [step]


def moved(board, source, target, promotion=None):
    after = board.copy()
    colour, kind = after.pop(source)
    after[target] = (colour, promotion or kind)
    return after


def checked(board, colour):
    king = next(square for square, piece in board.items() if piece == (colour, "K"))
    return any(king in attacks(board, sq) for sq, (side, _) in board.items() if side != colour)


class LosAlamos:
    def initial(self):
        board = {}
        for file, kind in enumerate("RNQKNR"):
            board[file, 0], board[file, 1] = (WHITE, kind), (WHITE, "P")
            board[file, 5], board[file, 4] = (BLACK, kind), (BLACK, "P")
        return Position(frozenset(board.items()))

    def actions(self, state):
        board = state.board
        moves = []
        for source, (colour, kind) in sorted(board.items()):
            if colour != state.player:
                continue
            for target in destinations(board, source):
                if checked(moved(board, source, target), colour):
                    continue
                if kind == "P" and target[1] in {0, 5}:
                    moves += [(source, target, promotion) for promotion in "QRN"]
                else:
                    moves.append((source, target, None))
        return sorted(moves, key=lambda move: -WORTH[board[move[1]][1]] if move[1] in board else 0)

    def apply(self, state, action):
        board = state.board
        source, target, _ = action
        clock = 0 if target in board or board[source][1] == "P" else state.clock + 1
        return Position(frozenset(moved(board, *action).items()), 1 - state.player, clock)

    def is_terminal(self, state):
        return state.clock >= 60 or len(state.pieces) == 2 or not self.actions(state)

    def utility(self, state, player):
        if checked(state.board, state.player) and not self.actions(state):
            return -1.0 if state.player == player else 1.0
        return 0.0


def evaluate(state, player):
    totals = [0.0, 0.0]
    board = state.board
    for square in SQUARES:
        if piece := board.get(square):
            colour, kind = piece
            totals[colour] += WORTH[kind] + 0.05 * len(attacks(board, square))
    return totals[player] - totals[1 - player]


GAME = LosAlamos()
EVALUATOR = squashed(evaluate, scale=4)
