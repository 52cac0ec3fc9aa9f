"""Othello, 8x8."""

from dataclasses import dataclass

from gamesearch import squashed

DISCS = ("X", "O")
DIRECTIONS = [(dr, dc) for dr in (-1, 0, 1) for dc in (-1, 0, 1) if (dr, dc) != (0, 0)]
CORNERS = {(0, 0), (0, 7), (7, 0), (7, 7)}
PASS = "pass"


@dataclass(frozen=True)
class State:
    board: tuple[tuple[str | None, ...], ...]
    player: int


def flips(board, row, col, me):
    """The discs turned over if `me` plays at (row, col)."""
    turned = []
    for dr, dc in DIRECTIONS:
        line = []
        r, c = row + dr, col + dc
        while 0 <= r < 8 and 0 <= c < 8 and board[r][c] not in (None, me):
            line.append((r, c))
            r, c = r + dr, c + dc
        if line and 0 <= r < 8 and 0 <= c < 8 and board[r][c] == me:
            turned.extend(line)
    return turned


def legal_moves(board, me):
    return [
        (r, c) for r in range(8) for c in range(8) if board[r][c] is None and flips(board, r, c, me)
    ]


def has_move(board, me):
    return any(board[r][c] is None and flips(board, r, c, me) for r in range(8) for c in range(8))


def count(board, disc):
    return sum(row.count(disc) for row in board)


class Othello:
    def initial(self):
        board = [[None] * 8 for _ in range(8)]
        board[3][3] = board[4][4] = "O"
        board[3][4] = board[4][3] = "X"
        return State(tuple(tuple(row) for row in board), 0)

    def actions(self, state):
        return legal_moves(state.board, DISCS[state.player]) or [PASS]

    def apply(self, state, action):
        if action == PASS:
            return State(state.board, 1 - state.player)
        me = DISCS[state.player]
        board = [list(row) for row in state.board]
        for r, c in [action, *flips(state.board, *action, me)]:
            board[r][c] = me
        return State(tuple(map(tuple, board)), 1 - state.player)

    def is_terminal(self, state):
        return not any(has_move(state.board, disc) for disc in DISCS)

    def utility(self, state, player):
        lead = count(state.board, DISCS[player]) - count(state.board, DISCS[1 - player])
        return 1.0 if lead > 0 else -1.0 if lead < 0 else 0.0

    def render(self, state):
        rows = [
            f"{r + 1} " + " ".join(cell or "." for cell in row) for r, row in enumerate(state.board)
        ]
        return "\n".join(["  a b c d e f g h", *rows])

    def action_name(self, state, action):
        return PASS if action == PASS else f"{'abcdefgh'[action[1]]}{action[0] + 1}"


def score(state, player):
    me, you = DISCS[player], DISCS[1 - player]
    corners = sum((state.board[r][c] == me) - (state.board[r][c] == you) for r, c in CORNERS)
    mobility = len(legal_moves(state.board, me)) - len(legal_moves(state.board, you))
    return 25 * corners + 3 * mobility + 0.2 * (count(state.board, me) - count(state.board, you))


GAME = Othello()
EVALUATOR = squashed(score, scale=40)
