"""Backgammon with twelve points, four checkers each and four-sided dice.

Each side counts points by its own distance from bearing off. One action plays one die.
"""

from collections import Counter
from itertools import chain, product, repeat
from typing import NamedTuple

from gamesearch import CHANCE, squashed

POINTS = 12
BAR = POINTS + 1
HOME = 4
FACES = range(1, 5)
ROLLS = Counter(tuple(sorted(roll)) for roll in product(FACES, repeat=2))


class State(NamedTuple):
    checkers: tuple[tuple[int, ...], tuple[int, ...]]
    dice: tuple[int, ...]
    turn: int

    @property
    def player(self):
        return self.turn if self.dice else CHANCE


def flatten(counter):
    return tuple(sorted(counter.elements()))


def playable(state, point, die):
    own = state.checkers[state.turn]
    if BAR in own and point != BAR:
        return False
    target = point - die
    if target > 0:
        return Counter(state.checkers[1 - state.turn])[BAR - target] < 2
    return max(own) <= HOME and (target == 0 or point == max(own))


class Minigammon:
    def initial(self):
        side = tuple(chain(repeat(4, 2), repeat(POINTS, 2)))
        return State((side, side), (), 0)

    def outcomes(self, state):
        total = sum(ROLLS.values())
        return [(roll, ways / total) for roll, ways in ROLLS.items()]

    def actions(self, state):
        options = product(set(state.checkers[state.turn]), set(state.dice))
        moves = [option for option in options if playable(state, *option)]
        return sorted(moves, reverse=True) or [None]

    def apply(self, state, action):
        if state.player == CHANCE:
            low, high = action
            return state._replace(dice=action * 2 if low == high else action)
        if action is None:
            return State(state.checkers, (), 1 - state.turn)

        point, die = action
        sides = [Counter(side) for side in state.checkers]
        own, other = sides[state.turn], sides[1 - state.turn]
        own[point] -= 1
        if (target := point - die) > 0:
            own[target] += 1
            other[BAR] += other.pop(BAR - target, 0)
        dice = flatten(Counter(state.dice) - Counter([die]))
        turn = state.turn if dice else 1 - state.turn
        return State(tuple(flatten(side) for side in sides), dice, turn)

    def is_terminal(self, state):
        return not all(state.checkers)

    def utility(self, state, player):
        return -1 if state.checkers[player] else 1


def pip_lead(state, player):
    def burden(side):
        blots = sum(1 for count in Counter(side).values() if count == 1)
        return sum(side) + blots

    return burden(state.checkers[1 - player]) - burden(state.checkers[player])


GAME = Minigammon()
EVALUATOR = squashed(pip_lead, scale=12)
