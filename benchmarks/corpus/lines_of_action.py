"""Lines of Action: gather all of your checkers into one connected group."""

from typing import NamedTuple

from gamesearch import squashed

SIZE = 8
EMPTY = "."
MARKS = "bw"
MOVE_LIMIT = 150
DIRECTIONS = [(dr, dc) for dr in (-1, 0, 1) for dc in (-1, 0, 1) if dr or dc]
START = ".bbbbbb." + "w......w" * 6 + ".bbbbbb."


class Position(NamedTuple):
    board: str
    player: int
    moves_played: int = 0


def ray(square, dr, dc):
    """The squares beyond `square` in one direction, nearest first."""
    row, col = divmod(square, SIZE)
    squares = []
    while 0 <= row + dr < SIZE and 0 <= col + dc < SIZE:
        row, col = row + dr, col + dc
        squares.append(row * SIZE + col)
    return squares


def checkers(board, mark):
    return [square for square, cell in enumerate(board) if cell == mark]


def is_connected(board, mark):
    stack = [board.index(mark)]
    group = list(stack)
    while stack:
        square = stack.pop()
        for dr, dc in DIRECTIONS:
            for neighbour in ray(square, dr, dc)[:1]:
                if board[neighbour] == mark and neighbour not in group:
                    group.append(neighbour)
                    stack.append(neighbour)
    return len(group) == board.count(mark)


class LinesOfAction:
    def initial(self):
        return Position(START, 0)

    def actions(self, state):
        mine, theirs = MARKS[state.player], MARKS[1 - state.player]
        moves = []
        for square in checkers(state.board, mine):
            for dr, dc in DIRECTIONS:
                path = ray(square, dr, dc)
                ahead = "".join(state.board[s] for s in path)
                behind = "".join(state.board[s] for s in ray(square, -dr, -dc))
                distance = 1 + len((ahead + behind).replace(EMPTY, ""))
                if distance > len(ahead):
                    continue
                if theirs not in ahead[: distance - 1] and ahead[distance - 1] != mine:
                    moves.append((square, path[distance - 1]))
        return moves or [None]

    def apply(self, state, action):
        cells = list(state.board)
        if action is not None:
            source, target = action
            cells[target], cells[source] = cells[source], EMPTY
        return Position("".join(cells), 1 - state.player, state.moves_played + 1)

    def winner(self, state):
        # A move that connects both sides wins for the side that made it.
        for player in (1 - state.player, state.player):
            if is_connected(state.board, MARKS[player]):
                return player
        return None

    def is_terminal(self, state):
        return state.moves_played >= MOVE_LIMIT or self.winner(state) is not None

    def utility(self, state, player):
        winner = self.winner(state)
        if winner is None:
            return 0
        return 1 if winner == player else -1

    def render(self, state):
        return "\n".join(state.board[i : i + SIZE] for i in range(0, SIZE * SIZE, SIZE))


def spread(board, mark):
    """The mean distance of a side's checkers from their centre of mass."""
    points = [divmod(square, SIZE) for square in checkers(board, mark)]
    rows, cols = zip(*points)
    mid_row, mid_col = sum(rows) / len(rows), sum(cols) / len(cols)
    return sum(max(abs(r - mid_row), abs(c - mid_col)) for r, c in points) / len(points)


def compactness(state, player):
    return spread(state.board, MARKS[1 - player]) - spread(state.board, MARKS[player])


GAME = LinesOfAction()
EVALUATOR = squashed(compactness, scale=1.5)
