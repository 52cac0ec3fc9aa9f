"""Count the nodes that Star1 and Star2 save, against one unpruned pass to the same depth.

    python benchmarks/chance.py

AlphaBeta starts each search with an empty table, and all of its deepening is counted.
"""

import argparse
import sys
from collections.abc import Iterable
from random import Random
from typing import Any, NamedTuple

from attrs import frozen

from gamesearch import CHANCE, AlphaBeta, Budget, Expectiminimax
from gamesearch.examples.pig import Pig, Table


class Place(NamedTuple):
    seed: int
    worth: float  # to the first player
    next_seat: int
    player: int


@frozen
class Drift:
    """An endless tree. Two players alternate, with a roll between moves.

    Each move and each outcome adds a seeded, uniform step to its parent's worth, which is the
    estimate. Moves come in no useful order, and no two lines meet.
    """

    seed: int
    step: float
    moves: int = 6
    faces: int = 6

    def initial(self) -> Place:
        return Place(self.seed, 0.0, 0, 0)

    def actions(self, state: Place) -> range:
        return range(self.moves)

    def outcomes(self, state: Place) -> list[tuple[int, float]]:
        return [(face, 1 / self.faces) for face in range(self.faces)]

    def apply(self, state: Place, action: int) -> Place:
        seed = _scrambled(state.seed + action + 1)
        worth = state.worth + self.step * (seed / 2**63 - 1)
        if state.player == CHANCE:
            return Place(seed, worth, state.next_seat, state.next_seat)
        return Place(seed, worth, 1 - state.player, CHANCE)

    def is_terminal(self, state: Place) -> bool:
        return False

    def utility(self, state: Place, player: int) -> float:
        return 0.0

    def estimate(self, state: Place, player: int) -> float:
        worth = max(-1.0, min(1.0, state.worth))
        return -worth if player else worth


def _scrambled(number: int) -> int:
    for _ in range(2):
        number = number * 0x9E3779B97F4A7C15 % 2**64
        number ^= number >> 29
    return number


def pig_positions(game: Pig, count: int) -> Iterable[tuple[Pig, Table]]:
    rng = Random(0)
    for _ in range(count):
        scores = tuple(rng.randrange(game.goal - 10) for _ in range(game.players))
        yield game, Table(scores, rng.randint(2, 20), 0, 0)


def compare(name: str, cases: Iterable[tuple[Any, Any]], depth: int) -> None:
    totals = [0, 0, 0]
    for game, state in cases:
        engines = (
            Expectiminimax(game, game.estimate),
            AlphaBeta(game, game.estimate, star2=False),
            AlphaBeta(game, game.estimate),
        )
        results = [engine.search(state, Budget(depth=depth)) for engine in engines]
        if len({result.value for result in results}) > 1:
            sys.exit(f"The values differ for {game} at {state}: {results}")
        totals = [total + result.nodes for total, result in zip(totals, results, strict=True)]
    full, star1, star2 = totals
    print(
        f"{name:<34}{full:>11,}{star1:>11,}{full / star1:>7.1f}{star2:>11,}{full / star2:>7.1f}",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=10, help="searches for each row (10)")
    count = parser.parse_args().count
    if count < 1:
        parser.error("--count must be 1 or more.")
    print(f"{'':<34}{'unpruned':>11}{'Star1':>11}{'ratio':>7}{'Star2':>11}{'ratio':>7}")
    for step in 0.05, 0.15, 0.3:
        trees = (Drift(_scrambled(seed + 1), step) for seed in range(count))
        compare(f"Trees, steps to {step}, depth 4", ((tree, tree.initial()) for tree in trees), 4)
    for players in 2, 3:
        compare(f"Pig, {players} players, depth 7", pig_positions(Pig(players), count), 7)
    print("All values are equal.")


if __name__ == "__main__":
    main()
