"""Small games in which something is hidden."""

from typing import NamedTuple

from gamesearch import CHANCE
from gamesearch.examples.kuhn import Kuhn


class Throws(NamedTuple):
    made: tuple[int, ...]
    player: int


class Matrix:
    """Seat 0 picks a row, and seat 1 a column, unseen. By default it is rock-paper-scissors."""

    def __init__(self, rows=((0, -1, 1), (1, 0, -1), (-1, 1, 0)), total=0):
        self.rows, self.total = rows, total
        reach = max(abs(each) for row in rows for each in row) + abs(total) or 1
        self.utility_range = -reach, reach

    def initial(self):
        return Throws((), 0)

    def actions(self, state):
        return range(len(self.rows[0] if state.player else self.rows))

    def apply(self, state, action):
        return Throws((*state.made, action), 1 - state.player)

    def is_terminal(self, state):
        return len(state.made) == 2

    def utility(self, state, player):
        value = self.rows[state.made[0]][state.made[1]]
        return self.total - value if player else value

    def information_state(self, state, player):
        return player, state.made[player : player + 1]

    def determinize(self, information, rng):
        return Throws((rng.randrange(len(self.rows)),) * information[0], information[0])


class Guess(Matrix):
    """One player takes a sure 0.6, or 1 for guessing a coin. One who saw the coin would guess."""

    players, utility_range = 1, (0, 1)

    def __init__(self):
        pass

    def initial(self):
        return Throws((), CHANCE)

    def outcomes(self, state):
        return [(0, 0.5), (1, 0.5)]

    def actions(self, state):
        return [0, 1] if len(state.made) == 2 else [2, 3]  # 2 takes the sure thing

    def apply(self, state, action):
        return Throws((*state.made, action), 0)

    def is_terminal(self, state):
        return len(state.made) == 3 or 2 in state.made

    def utility(self, state, player):
        return 0.6 if 2 in state.made else float(state.made[0] == state.made[2])

    def information_state(self, state, player):
        return state.made[1:]

    def determinize(self, information, rng):
        return Throws((rng.randrange(2), *information), 0)


def kuhn_with(**members):
    return type("Variant", (Kuhn,), members)()


def decisions(game, rng):
    """The states of one random game in which a player moves."""
    state = game.initial()
    while not game.is_terminal(state):
        if state.player == CHANCE:
            state = game.apply(state, rng.choice(game.outcomes(state))[0])
        else:
            yield state
            state = game.apply(state, rng.choice(game.actions(state)))
