"""Random games with shared states, cycles, chance, extra turns and tied values."""

from random import Random

from gamesearch.protocols import CHANCE
from gamesearch.testing.graphs import Node

# Few values, to force ties. Estimates reach the ends of the range too.
_COARSE = (-1, -0.5, 0, 0.5, 1)
_AWKWARD = (-1, -0.7, -0.1, 0, 0.1, 0.2, 0.3, 1)


def random_root(
    rng: Random, size: int, *, players: int, zero_sum: bool, cycles: bool, chance: bool
) -> Node:
    """A decision, with at most `size` live states from it on."""
    values = rng.choice((_COARSE, _COARSE, _AWKWARD, (-1, 1)))
    movers = min(players, rng.choice((1, 2, 2, players)))
    cycles, chance = cycles and rng.random() < 0.5, chance and rng.random() < 0.6

    def each_seat() -> list[float]:
        drawn = [rng.choice(values) for _ in range(players)]
        if zero_sum and players > 1:
            return [drawn[0]] + [-drawn[0] / (players - 1)] * (players - 1)
        return drawn

    inner = [
        Node(
            CHANCE if number and chance and rng.random() < 0.35 else rng.randrange(movers),
            estimates=each_seat(),
        )
        for number in range(size)
    ]
    leaves = [Node(0, payoffs=each_seat()) for _ in range(rng.randint(1, 5))]
    for number, node in enumerate(inner):
        # Chance leads only onwards, so every cycle holds a decision.
        may_return = cycles and node.player != CHANCE
        nearby = inner[number + 1 : number + 6] * 3 + leaves + inner[: number + 1] * may_return
        node.children = [rng.choice(nearby) for _ in range(rng.choice((1, 2, 2, 3, 3, 4)))]
        if node.player == CHANCE:
            weights = [rng.choice((0, 1, 1, 2, 3, 7)) for _ in node.children]
            weights[rng.randrange(len(weights))] += 1
            node.odds = [weight / sum(weights) for weight in weights]
    return inner[0]
