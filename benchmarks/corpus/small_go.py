"""Go on a 5x5 board, with area scoring, simple ko and no suicide."""

from typing import NamedTuple

from gamesearch import squashed

SIZE = 5
WIDTH = SIZE + 1  # each row ends in a newline, which doubles as the edge
KOMI = 2.5
STONES = "XO"
PASS = -1
MAX_MOVES = 80


class Goban(NamedTuple):
    board: str
    previous: str = ""
    player: int = 0
    passes: int = 0
    moves: int = 0


def put(board, point, char):
    return f"{board[:point]}{char}{board[point + 1 :]}"


def adjacent(board, point):
    around = (point - WIDTH, point - 1, point + 1, point + WIDTH)
    return [p for p in around if 0 <= p < len(board) and not board[p].isspace()]


def flood(board, point):
    """Paint the point's region with '#'. Return that board and the characters around it."""
    colour = board[point]
    board = put(board, point, "#")
    border = ""
    stack = [point]
    while stack:
        for p in adjacent(board, stack.pop()):
            if board[p] == colour:
                board = put(board, p, "#")
                stack.append(p)
            elif board[p] != "#":
                border += board[p]
    return board, border


def play(board, point, stone):
    """The board after a stone is played, or None if that is suicide."""
    board = put(board, point, stone)
    for p in adjacent(board, point):
        if board[p] not in (stone, "."):
            painted, border = flood(board, p)
            if "." not in border:
                board = painted.replace("#", ".")
    return board if "." in flood(board, point)[1] else None


def area_lead(state, player):
    board = state.board
    while (point := board.find(".")) != -1:
        painted, border = flood(board, point)
        board = painted.replace("#", border[0].lower() if len(set(border)) == 1 else "-")
    board = board.upper()
    lead = board.count("X") - board.count("O") - KOMI
    return lead if player == 0 else -lead


class SmallGo:
    def initial(self):
        return Goban(("." * SIZE + "\n") * SIZE)

    def actions(self, state):
        stone = STONES[state.player]
        points = [
            point
            for point, char in enumerate(state.board)
            if char == "." and play(state.board, point, stone) not in (None, state.previous)
        ]
        return [*points, PASS]

    def apply(self, state, action):
        if action == PASS:
            return Goban(state.board, "", 1 - state.player, state.passes + 1, state.moves + 1)
        board = play(state.board, action, STONES[state.player])
        return Goban(board, state.board, 1 - state.player, 0, state.moves + 1)

    def is_terminal(self, state):
        return state.passes == 2 or state.moves >= MAX_MOVES

    def utility(self, state, player):
        return 1 if area_lead(state, player) > 0 else -1

    def render(self, state):
        return state.board.rstrip()


GAME = SmallGo()
EVALUATOR = squashed(area_lead, scale=8)
