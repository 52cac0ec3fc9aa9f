"""Quixo: take a cube from the rim, turn it to your mark and push it back in."""

from typing import NamedTuple

SIZE = 5
MARKS = "XO"
BLANK = "."
MAX_TURNS = 120


class Position(NamedTuple):
    board: str
    player: int
    turn: int


def rows(board):
    return [board[start : start + SIZE] for start in range(0, SIZE * SIZE, SIZE)]


def transpose(board):
    return "".join(board[col::SIZE] for col in range(SIZE))


def lines(board):
    diagonals = [board[:: SIZE + 1], board[SIZE - 1 : -1 : SIZE - 1]]
    return rows(board) + rows(transpose(board)) + diagonals


def has_line(board, mark):
    return mark * SIZE in lines(board)


def push(board, row, col, mark, at_start):
    """Remove a cube from a row and slide it in at one of the row's ends."""
    grid = rows(board)
    rest = grid[row][:col] + grid[row][col + 1 :]
    grid[row] = mark + rest if at_start else rest + mark
    return "".join(grid)


class Quixo:
    def initial(self):
        return Position(BLANK * SIZE**2, 0, 0)

    def actions(self, state):
        last = SIZE - 1
        moves = []
        for index, cube in enumerate(state.board):
            row, col = divmod(index, SIZE)
            if 0 < row < last and 0 < col < last:
                continue
            if cube not in (BLANK, MARKS[state.player]):
                continue
            sides = {"left": col > 0, "right": col < last, "top": row > 0, "bottom": row < last}
            moves.extend((row, col, side) for side, allowed in sides.items() if allowed)
        return moves or ["pass"]

    def apply(self, state, action):
        board = state.board
        if action != "pass":
            row, col, side = action
            mark = MARKS[state.player]
            if side in ("left", "right"):
                board = push(board, row, col, mark, side == "left")
            else:
                board = transpose(push(transpose(board), col, row, mark, side == "top"))
        return Position(board, 1 - state.player, state.turn + 1)

    def winner(self, state):
        # Completing the opponent's line loses, even if it also completes yours.
        for seat in (state.player, 1 - state.player):
            if has_line(state.board, MARKS[seat]):
                return seat
        return None

    def is_terminal(self, state):
        return state.turn >= MAX_TURNS or self.winner(state) is not None

    def utility(self, state, player):
        winner = self.winner(state)
        if winner is None:
            return 0
        return 1 if winner == player else -1

    def render(self, state):
        return "\n".join(" ".join(row) for row in rows(state.board))


def evaluate(state, player):
    mine, theirs = MARKS[player], MARKS[1 - player]
    score = sum(line.count(mine) ** 2 - line.count(theirs) ** 2 for line in lines(state.board))
    return score / 300


GAME = Quixo()
EVALUATOR = evaluate
