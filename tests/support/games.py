"""Small games written as users write them."""

import enum
import functools
import math
from typing import NamedTuple

from attrs import field, frozen

import gamesearch
from gamesearch import CHANCE, replaced


class Pile(NamedTuple):
    stones: int
    player: int


class Nim:
    def __init__(self, stones=13):
        self.stones = stones

    def initial(self):
        return Pile(self.stones, 0)

    def actions(self, state):
        return [n for n in (1, 2, 3) if n <= state.stones]

    def apply(self, state, action):
        return Pile(state.stones - action, 1 - state.player)

    def is_terminal(self, state):
        return state.stones == 0

    def utility(self, state, player):
        return -1.0 if player == state.player else 1.0


class Wide(Nim):
    """Never ends, and never meets a state twice."""

    def actions(self, state):
        return range(1, 8)

    def apply(self, state, action):
        return Pile((state.stones * 31 + action) % 1_000_000_007 + 1, 1 - state.player)


def scattered(state, player):
    return (state.stones * 7919 % 201 - 100) / 101


# Raid uses as much as it can of what must compile.


class Kind(enum.IntEnum):
    REST = 0
    RAID = 1
    ROLL = 2


class Order(NamedTuple):
    kind: int
    place: int = 0


@frozen(cache_hash=True)
class Realm:
    armies: tuple[int, ...]
    camps: tuple[tuple[int, int], ...]
    gold: float
    turn: int
    rolling: bool = field(default=False, kw_only=True)

    @property
    def player(self):
        return CHANCE if self.rolling else self.turn % 2

    def camp(self, seat):
        return self.camps[seat][0]


REST = Order(Kind.REST)
LOOT = (1, 0.5, 2)
FACES = ((1, 0.25), (2, 0.75), (3, 0))


class OutOfBoundsError(Exception):
    pass


def gcd(a, b):
    return a if b == 0 else gcd(b, a % b)


@functools.cache
def bonus(count, *, cap=3):
    return min(count, cap)


class Land:
    def __init__(self, size):
        self.names = {f"place {place}": place for place in range(size)}
        self.roads = tuple(
            tuple(other for other in range(size) if 0 < abs(other - place) <= 1 + place % 2)
            for place in range(size)
        )
        self.walls = [[0] * (place % 3) for place in range(size)]


@frozen
class Raid:
    land: Land
    turns: int = 6
    utility_range = (0, 10)

    @property
    def size(self):
        return len(self.land.names)

    @staticmethod
    def rival(seat):
        return 1 - seat

    def initial(self):
        return Realm(tuple(range(1, self.size + 1)), ((0, 0), (self.size - 1, 0)), 0, 0)

    def actions(self, state):
        orders = [REST]
        for place in self.land.roads[state.camp(state.player)]:
            if state.armies[place] > len(self.land.walls[place]) or not self.land.walls[place]:
                orders.append(Order(place=place, kind=Kind.RAID))
        return orders

    def outcomes(self, state):
        return [(Order(Kind.ROLL, face), odds) for face, odds in FACES]

    def apply(self, state, order):
        seat = state.turn % 2
        if order == REST:
            return Realm(state.armies, state.camps, state.gold, state.turn + 1)
        kind, place = order
        if kind == Kind.RAID:
            if place not in self.land.roads[state.camp(seat)]:
                raise OutOfBoundsError(f"{state!r} has no road to {place:>3}")
            camps = gamesearch.replaced(state.camps, seat, (place, state.camps[seat][1] + 1))
            return Realm(state.armies, camps, state.gold, state.turn, rolling=True)
        here = state.camp(seat)
        taken = bonus(gcd(state.armies[here], place), cap=2) * LOOT[here % 3]
        armies = replaced(state.armies, here - self.size, max(0, state.armies[here] - place))
        return Realm(armies, state.camps, state.gold + taken * (1 - 2 * seat), state.turn + 1)

    def is_terminal(self, state):
        return state.turn >= self.turns or sum(state.armies) == 0

    def utility(self, state, player):
        return 5 + 4 * math.tanh(state.gold if player != self.rival(0) else -state.gold)

    def key(self, state):
        return state.armies, state.camps, state.gold, state.turn, state.rolling


@frozen
class EvenDice:
    game: Raid

    def outcomes(self, state):
        return ((Order(2, 1), 0.5), (Order(2, self.game.rival(-1)), 0.5))


def riches(weight, state, player, *, offset):
    return (weight * state.gold + offset * state.turn.bit_length()) * (1 - 2 * player)


def nearest(game, most):
    def shortlist(state):
        return game.actions(state)[:most]

    return shortlist


def nim_with(**members):
    return type("Odd", (Nim,), members)()
