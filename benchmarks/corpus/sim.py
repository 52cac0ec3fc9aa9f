"""Sim: colour the edges between six dots, and lose by making a triangle of your colour."""

import functools
import itertools
from dataclasses import dataclass

from gamesearch import squashed


@functools.cache
def edges_between(vertices):
    return tuple(itertools.combinations(vertices, 2))


@dataclass(frozen=True)
class Colouring:
    red: frozenset = frozenset()
    blue: frozenset = frozenset()

    @property
    def player(self):
        return len(self.red) - len(self.blue)

    @functools.cached_property
    def taken(self):
        return self.red | self.blue

    def of(self, player):
        return (self.red, self.blue)[player]


class ClaimingGame:
    """Players take turns to claim items, until one of them holds a whole pattern."""

    completion_value = 1

    def __init__(self, items):
        self.items = tuple(items)

    def make_patterns(self):
        raise NotImplementedError

    @functools.cached_property
    def patterns(self):
        return [frozenset(pattern) for pattern in self.make_patterns()]

    @functools.lru_cache(maxsize=50_000)
    def holds_pattern(self, claimed):
        return any(pattern <= claimed for pattern in self.patterns)

    def initial(self):
        return Colouring()

    def actions(self, state):
        return [item for item in self.items if item not in state.taken]

    def apply(self, state, action):
        if state.player == 0:
            return Colouring(state.red | {action}, state.blue)
        return Colouring(state.red, state.blue | {action})

    def is_terminal(self, state):
        return len(state.taken) == len(self.items) or self.holds_pattern(state.of(1 - state.player))

    def utility(self, state, player):
        for seat, sign in ((player, 1), (1 - player, -1)):
            if self.holds_pattern(state.of(seat)):
                return sign * self.completion_value
        return 0


class AvoidanceGame(ClaimingGame):
    completion_value = -1

    def safe_items(self, state, player):
        claimed = state.of(player)
        return [item for item in self.actions(state) if not self.holds_pattern(claimed | {item})]

    def candidates(self, state):
        return self.safe_items(state, state.player) or self.actions(state)


class Sim(AvoidanceGame):
    def __init__(self, dots="ABCDEF"):
        self.dots = dots
        super().__init__(edges_between(dots))

    def make_patterns(self):
        return map(edges_between, itertools.combinations(self.dots, 3))

    def action_name(self, state, action):
        return "-".join(action)


def room_to_move(game, state, player):
    return len(game.safe_items(state, player)) - len(game.safe_items(state, 1 - player))


GAME = Sim()
EVALUATOR = squashed(functools.partial(room_to_move, GAME), scale=4)
