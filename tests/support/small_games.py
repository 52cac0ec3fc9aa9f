"""Little games whose true values are plain, for testing `learn`."""

from typing import NamedTuple

from gamesearch import CHANCE

LINES = (0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)


class Heap(NamedTuple):
    stones: int
    player: int


class TakeAway:
    """Take one or two stones. Whoever takes the last wins, so a multiple of three is lost."""

    def __init__(self, stones=10, players=2, misere=False):
        self.stones, self.players, self.misere = stones, players, misere

    def initial(self):
        return Heap(self.stones, 0)

    def actions(self, state):
        return [1, 2][: state.stones]

    def apply(self, state, action):
        return Heap(state.stones - action, (state.player + 1) % self.players)

    def is_terminal(self, state):
        return state.stones == 0

    def utility(self, state, player):
        return 1.0 if ((player + 1) % self.players == state.player) != self.misere else -1.0

    def remainders(self, state, player):
        sign = 1 if player == state.player else -1
        return Remainders(*[sign * (state.stones % 3 == each) for each in range(3)])


class Remainders(NamedTuple):
    none: float
    one: float
    two: float


class Marks(NamedTuple):
    board: str
    player: int


class Noughts:
    def initial(self):
        return Marks("." * 9, 0)

    def actions(self, state):
        return [square for square in range(9) if state.board[square] == "."]

    def apply(self, state, action):
        board = state.board[:action] + "XO"[state.player] + state.board[action + 1 :]
        return Marks(board, 1 - state.player)

    def is_won(self, state):
        return any(state.board[a] == state.board[b] == state.board[c] != "." for a, b, c in LINES)

    def is_terminal(self, state):
        return self.is_won(state) or "." not in state.board

    def utility(self, state, player):
        return 0.0 if not self.is_won(state) else -1.0 if player == state.player else 1.0


class Purse(NamedTuple):
    rounds: int
    score: int
    player: int


class Wagers:
    """In each round, take one point, or toss a coin for four. So a round is worth two."""

    players, utility_range = 1, (0, 10**6)

    def initial(self):
        return Purse(4, 0, 0)

    def actions(self, state):
        return ["take", "toss"]

    def outcomes(self, state):
        return [("heads", 0.5), ("tails", 0.5)]

    def apply(self, state, action):
        if action == "toss":
            return Purse(state.rounds, state.score, CHANCE)
        gain = 1 if action == "take" else 4 if action == "heads" else 0
        return Purse(state.rounds - 1, state.score + gain, 0)

    def is_terminal(self, state):
        return state.rounds == 0

    def utility(self, state, player):
        return state.score


class RunningWagers(Wagers):
    def utility_so_far(self, state, player):
        return state.score

    def future_key(self, state):
        return state.rounds, state.player


class Rope(NamedTuple):
    steps: int
    has_fallen: bool
    player: int


class Tightrope:
    """Only one step in three is safe, and it takes 14 to win. Random play always falls."""

    players = 1

    def initial(self):
        return Rope(0, False, 0)

    def actions(self, state):
        return [0, 1, 2]

    def apply(self, state, action):
        return Rope(state.steps + 1, action != state.steps * state.steps % 3, 0)

    def is_terminal(self, state):
        return state.has_fallen or state.steps == 14

    def utility(self, state, player):
        return -1.0 if state.has_fallen else 1.0
