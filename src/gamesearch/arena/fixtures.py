"""Who plays which game of a contest, in which seat, and with which seed."""

from hashlib import blake2b
from typing import NamedTuple

from gamesearch.arena.referee import DICE_BITS


class Fixture(NamedTuple):
    """A block is a pair of games, or with more seats, each agent alone in each seat."""

    a: int  # an agent's index
    b: int
    block: int
    leg: int  # its place in the block

    def seats(self, players: int) -> tuple[int, ...]:
        seat = lone_seat(self.leg, players)
        lone, others = (self.a, self.b) if 2 * self.leg < legs(players) else (self.b, self.a)
        return tuple(lone if each == seat else others for each in range(players))

    def block_seed(self, seed: int) -> int:
        digest = blake2b(f"{seed} {self.a} {self.b} {self.block}".encode(), digest_size=8)
        return int.from_bytes(digest.digest()) & ((1 << DICE_BITS) - 1)

    def seed(self, seed: int) -> int:
        return self.block_seed(seed) | self.leg << DICE_BITS


def legs(players: int) -> int:
    return 2 if players == 2 else 2 * players


def lone_seat(leg: int, players: int) -> int:
    return leg % (legs(players) // 2)
