"""Oware (abapa rules), built on a small base class for sowing games."""

from abc import ABC, abstractmethod
from functools import cached_property, lru_cache
from typing import NamedTuple


class State(NamedTuple):
    pits: tuple[int, ...]
    stores: tuple[int, int]
    player: int
    quiet_moves: int


@lru_cache(maxsize=None)
def sowing_path(start, seeds, size):
    """The pits that get a seed, in order. The emptied pit is skipped."""
    lap = [(start + step) % size for step in range(1, size)]
    return tuple(lap[i % len(lap)] for i in range(seeds))


class SowingGame(ABC):
    houses = 6
    seeds = 4
    quiet_limit = 60

    @cached_property
    def rows(self):
        return range(self.houses), range(self.houses, 2 * self.houses)

    @cached_property
    def total_seeds(self):
        return 2 * self.houses * self.seeds

    @abstractmethod
    def captures(self, pits, last, player):
        """The pits that are captured when the last seed falls in `last`."""

    def on_side(self, pits, player):
        return sum(pits[pit] for pit in self.rows[player])

    def initial(self):
        return State((self.seeds,) * (2 * self.houses), (0, 0), 0, 0)

    def actions(self, state):
        return [pit for pit in self.rows[state.player] if state.pits[pit]]

    def apply(self, state, action):
        pits, stores = list(state.pits), list(state.stores)
        path = sowing_path(action, pits[action], len(pits))
        pits[action] = 0
        for pit in path:
            pits[pit] += 1
        captured = self.captures(pits, path[-1], state.player)
        for pit in captured:
            stores[state.player] += pits[pit]
            pits[pit] = 0
        quiet_moves = 0 if captured else state.quiet_moves + 1
        return State(tuple(pits), tuple(stores), 1 - state.player, quiet_moves)

    def is_terminal(self, state):
        return state.quiet_moves >= self.quiet_limit or not self.actions(state)

    def utility(self, state, player):
        mine = state.stores[player] + self.on_side(state.pits, player)
        theirs = self.total_seeds - mine
        return 0.0 if mine == theirs else 1.0 if mine > theirs else -1.0


class MustFeed:
    """A player must give seeds to an opponent who has none."""

    def actions(self, state):
        moves = super().actions(state)
        if self.on_side(state.pits, 1 - state.player):
            return moves
        end = self.rows[state.player].stop
        return [pit for pit in moves if pit + state.pits[pit] >= end]


class Oware(MustFeed, SowingGame):
    def captures(self, pits, last, player):
        captured = []
        while last in self.rows[1 - player] and pits[last] in (2, 3):
            captured.append(last)
            last -= 1
        grand_slam = sum(pits[pit] for pit in captured) == self.on_side(pits, 1 - player)
        return [] if grand_slam else captured

    def is_terminal(self, state):
        return max(state.stores) > self.total_seeds // 2 or super().is_terminal(state)


class SeedCounter:
    def __init__(self, game, side_weight=0.2):
        self.game = game
        self.side_weight = side_weight

    def worth(self, state, player):
        return state.stores[player] + self.side_weight * self.game.on_side(state.pits, player)

    def __call__(self, state, player):
        return (self.worth(state, player) - self.worth(state, 1 - player)) / self.game.total_seeds


GAME = Oware()
EVALUATOR = SeedCounter(GAME)
