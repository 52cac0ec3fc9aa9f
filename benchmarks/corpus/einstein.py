"""EinStein wuerfelt nicht: a die picks the cube that races for the far corner."""

import itertools
from collections import Counter
from typing import NamedTuple

from gamesearch import CHANCE

SIZE = 5
DIE = range(1, 7)
GOALS = ((SIZE - 1, SIZE - 1), (0, 0))
HOME = [(r, c) for r, c in itertools.product(range(3), repeat=2) if r + c <= 2]
STEPS = [step for step in itertools.product((0, 1), repeat=2) if any(step)]


class State(NamedTuple):
    cubes: tuple  # for each side, its sorted (number, square) pairs
    turn: int
    choices: tuple = ()  # the cubes that the roll allows, or none before the roll

    @property
    def player(self):
        return self.turn if self.choices else CHANCE


def movable(numbers, roll):
    """The cube that was rolled, or else the nearest below and above it."""
    if roll in numbers:
        return (roll,)
    lower = [n for n in numbers if n < roll]
    higher = [n for n in numbers if n > roll]
    return tuple(lower[-1:] + higher[:1])


def roll_counts(cubes):
    numbers = [number for number, _ in cubes]
    return Counter(movable(numbers, roll) for roll in DIE)


def set_up(red, blue):
    far = [(SIZE - 1 - r, SIZE - 1 - c) for r, c in HOME]
    return State((tuple(sorted(zip(red, HOME))), tuple(sorted(zip(blue, far)))), 0)


class EinStein:
    def initial(self):
        return set_up([1, 5, 4, 6, 2, 3], [6, 2, 3, 1, 5, 4])

    def random_start(self, rng):
        return set_up(rng.sample(DIE, 6), rng.sample(DIE, 6))

    def outcomes(self, state):
        counts = roll_counts(state.cubes[state.turn])
        return [(choices, count / counts.total()) for choices, count in counts.most_common()]

    def actions(self, state):
        squares = dict(state.cubes[state.turn])
        sign = 1 if state.turn == 0 else -1
        moves = []
        for number, (dr, dc) in itertools.product(state.choices, STEPS):
            row, col = squares[number]
            target = (row + sign * dr, col + sign * dc)
            if all(0 <= x < SIZE for x in target):
                moves.append((number, target))
        return moves

    def apply(self, state, action):
        if state.player == CHANCE:
            return state._replace(choices=action)
        number, target = action
        sides = [{n: square for n, square in side if square != target} for side in state.cubes]
        sides[state.turn][number] = target
        return State(tuple(tuple(sorted(side.items())) for side in sides), 1 - state.turn)

    def has_won(self, state, player):
        arrived = any(square == GOALS[player] for _, square in state.cubes[player])
        return arrived or not state.cubes[1 - player]

    def is_terminal(self, state):
        return self.has_won(state, 0) or self.has_won(state, 1)

    def utility(self, state, player):
        return 1 if self.has_won(state, player) else -1


def threat(state, player):
    cubes = state.cubes[player]
    odds = Counter(itertools.chain.from_iterable(roll_counts(cubes).elements()))
    goal_row, goal_col = GOALS[player]
    return sum(odds[n] / 2 ** max(abs(goal_row - r), abs(goal_col - c)) for n, (r, c) in cubes)


def balance(state, player):
    mine, theirs = threat(state, player), threat(state, 1 - player)
    return (mine - theirs) / (mine + theirs)


GAME = EinStein()
EVALUATOR = balance
