"""Kalah, built on a base class for sowing games."""

from abc import ABC, abstractmethod
from collections import namedtuple
from functools import cached_property, lru_cache

Position = namedtuple("Position", "pits player")


@lru_cache(maxsize=None)
def sowing_path(start, seeds, ring, skipped):
    """The pits that receive a seed, in order."""
    path = []
    pit = start
    while len(path) < seeds:
        pit = (pit + 1) % ring
        if pit != skipped:
            path.append(pit)
    return tuple(path)


class SowingGame(ABC):
    def __init__(self, houses, seeds):
        self.houses = houses
        self.seeds = seeds

    @cached_property
    def ring(self):
        return 2 * self.houses + 2

    @cached_property
    def total_seeds(self):
        return 2 * self.houses * self.seeds

    def store(self, player):
        return self.houses + player * (self.houses + 1)

    def side(self, player):
        return range(self.store(player) - self.houses, self.store(player))

    def initial(self):
        return Position(((self.seeds,) * self.houses + (0,)) * 2, 0)

    def actions(self, state):
        return [pit for pit in self.side(state.player) if state.pits[pit]]

    def apply(self, state, action):
        pits = list(state.pits)
        seeds, pits[action] = pits[action], 0
        path = sowing_path(action, seeds, self.ring, self.store(1 - state.player))
        for pit in path:
            pits[pit] += 1
        self.capture(pits, path[-1], state.player)
        return Position(tuple(pits), self.next_player(path[-1], state.player))

    @abstractmethod
    def capture(self, pits, last, player):
        """Move any captured seeds to the player's store, in place."""

    def next_player(self, last, player):
        return 1 - player

    def is_terminal(self, state):
        return any(not any(state.pits[pit] for pit in self.side(seat)) for seat in (0, 1))

    def final_score(self, state, player):
        return state.pits[self.store(player)]

    def utility(self, state, player):
        margin = self.final_score(state, player) - self.final_score(state, 1 - player)
        return (margin > 0) - (margin < 0)


class Kalah(SowingGame):
    def __init__(self, houses=6, seeds=4):
        super().__init__(houses, seeds)

    def capture(self, pits, last, player):
        opposite = 2 * self.houses - last
        if last in self.side(player) and pits[last] == 1 and pits[opposite]:
            pits[self.store(player)] += pits[opposite] + 1
            pits[last] = pits[opposite] = 0

    def next_player(self, last, player):
        return player if last == self.store(player) else super().next_player(last, player)

    def final_score(self, state, player):
        return super().final_score(state, player) + sum(state.pits[p] for p in self.side(player))


class StoreLead:
    def __init__(self, game):
        self.game = game

    def __call__(self, state, player):
        mine, theirs = (state.pits[self.game.store(seat)] for seat in (player, 1 - player))
        return (mine - theirs) / self.game.total_seeds


GAME = Kalah()
EVALUATOR = StoreLead(GAME)
