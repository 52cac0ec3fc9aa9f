"""A game that is large enough to keep several threads busy, and small enough to check."""

from typing import NamedTuple

from gamesearch import CHANCE

PLACES = 3_001


class Place(NamedTuple):
    digits: tuple[int, ...]  # of several lengths, so that the table keeps them in the heap
    player: int


def number_of(state):
    return sum(digit * 10**place for place, digit in enumerate(state.digits))


def place_at(number):
    digits = (
        (number % 10, number // 10)
        if number % 3
        else (number % 10, number // 10 % 10, number // 100)
    )
    return Place(digits, CHANCE if number % 11 == 0 else number // 7 % 2)


class Tangle:
    """A scrambled graph, with transpositions, cycles, extra turns, dice and a few endings."""

    def initial(self):
        return place_at(1)

    def actions(self, state):
        return range(2 + number_of(state) % 5)

    def outcomes(self, state):
        return (0, 0.3), (1, 0.1), (2, 0.6)

    def apply(self, state, action):
        number = (number_of(state) * 31 + action * action * 977 + 5) % PLACES
        return place_at(number + (state.player == CHANCE and number % 11 == 0))

    def is_terminal(self, state):
        return number_of(state) % 23 == 0

    def utility(self, state, player):
        return (number_of(state) % 5 - 2) / 2 * (1 - 2 * player)

    def estimate(self, state, player):
        return (number_of(state) * 7919 % 199 - 99) / 100 * (1 - 2 * player)

    def noisy(self, state):
        return [1] if number_of(state) % 4 == 0 else []


GAME = Tangle()
DECISIONS = [
    state
    for state in map(place_at, range(PLACES))
    if state.player != CHANCE and not GAME.is_terminal(state)
]
