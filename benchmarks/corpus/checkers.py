"""English draughts. An action is the tuple of squares that a piece visits."""

from dataclasses import dataclass, replace

from gamesearch import squashed

MEN = ("b", "w")  # kings are upper case
FORWARD = {"b": 1, "w": -1}
CROWN_ROW = {"b": 7, "w": 0}
VALUE = {"b": 100, "w": 100, "B": 150, "W": 150}
DRAW_PLIES = 80


@dataclass(frozen=True)
class State:
    board: tuple[tuple[str | None, ...], ...]
    player: int = 0
    quiet: int = 0  # plies since a capture or a man's move


def on_board(r, c):
    return 0 <= r < 8 and 0 <= c < 8


def directions(piece):
    rows = (-1, 1) if piece.isupper() else (FORWARD[piece],)
    return [(dr, dc) for dr in rows for dc in (-1, 1)]


def pieces(board, side):
    for r, row in enumerate(board):
        for c, piece in enumerate(row):
            if piece and piece.lower() == side:
                yield (r, c), piece


def jumps(board, piece, path, taken=frozenset()):
    r, c = path[-1]
    ended = True
    for dr, dc in directions(piece):
        over, land = (r + dr, c + dc), (r + 2 * dr, c + 2 * dc)
        if not on_board(*land) or over in taken:
            continue
        victim = board[over[0]][over[1]]
        if (
            victim
            and victim.lower() != piece.lower()
            and (board[land[0]][land[1]] is None or land == path[0])
        ):
            ended = False
            yield from jumps(board, piece, path + (land,), taken | {over})
    if ended and len(path) > 1:
        yield path


class Checkers:
    def initial(self):
        def start(r, c):
            if (r + c) % 2 == 0 or r in (3, 4):
                return None
            return "b" if r < 3 else "w"

        return State(tuple(tuple(start(r, c) for c in range(8)) for r in range(8)))

    def actions(self, state):
        mine = list(pieces(state.board, MEN[state.player]))
        captures = [path for square, piece in mine for path in jumps(state.board, piece, (square,))]
        return captures or [
            ((r, c), (r + dr, c + dc))
            for (r, c), piece in mine
            for dr, dc in directions(piece)
            if on_board(r + dr, c + dc) and state.board[r + dr][c + dc] is None
        ]

    def apply(self, state, action):
        board = [list(row) for row in state.board]
        (r0, c0), (r1, c1) = action[0], action[-1]
        piece, board[r0][c0] = board[r0][c0], None
        captured = False
        for (ra, ca), (rb, cb) in zip(action, action[1:]):
            if abs(ra - rb) == 2:
                board[(ra + rb) // 2][(ca + cb) // 2] = None
                captured = True
        quiet = 0 if captured or piece.islower() else state.quiet + 1
        board[r1][c1] = piece.upper() if r1 == CROWN_ROW.get(piece) else piece
        return replace(state, board=tuple(map(tuple, board)), player=1 - state.player, quiet=quiet)

    def is_terminal(self, state):
        return state.quiet >= DRAW_PLIES or not self.actions(state)

    def utility(self, state, player):
        if state.quiet >= DRAW_PLIES:
            return 0.0
        return -1.0 if player == state.player else 1.0

    def render(self, state):
        rows = [
            f"{r + 1} " + " ".join(cell or "." for cell in row) for r, row in enumerate(state.board)
        ]
        return "\n".join(["  a b c d e f g h", *rows])

    def action_name(self, state, action):
        return "-".join(f"{'abcdefgh'[c]}{r + 1}" for r, c in action)


def material(state, player):
    mine, theirs = (
        sum(VALUE[piece] for _, piece in pieces(state.board, MEN[p])) for p in (player, 1 - player)
    )
    return mine - theirs


GAME = Checkers()
EVALUATOR = squashed(material, scale=250)
