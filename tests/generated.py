"""Random games with shared states, cycles, chance, extra turns and tied values."""

from random import Random

from graphs import SEATS, Graph, Node, Oracle, leaf
from hypothesis import strategies as st

from gamesearch import CHANCE

# Few values, to force ties. Estimates reach the ends of the range too.
COARSE = (-1, -0.5, 0, 0.5, 1)
AWKWARD = (-1, -0.7, -0.1, 0, 0.1, 0.2, 0.3, 1)

seeds = st.integers(0, 2**32).map(Random)


def random_root(rng, *, cycles=True, chance=True, size=14):
    values = rng.choice((COARSE, COARSE, AWKWARD, (-1, 1)))
    seats = rng.choice((1, 2, 2, SEATS))
    cycles, chance = cycles and rng.random() < 0.5, chance and rng.random() < 0.6

    def each_seat():
        return tuple(rng.choice(values) for _ in range(SEATS))

    inner = [
        Node(
            CHANCE if number and chance and rng.random() < 0.35 else rng.randrange(seats),
            estimates=each_seat(),
        )
        for number in range(rng.randint(1, size))
    ]
    leaves = [leaf(payoffs=each_seat()) for _ in range(rng.randint(1, 5))]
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


def dice_root(rng, depth=4):
    """A tree that invites probing, with every irregularity that could mislead a probe."""
    grain = rng.choice((0.1, 0.1, 1 / 3, 1e-3))
    irregular = rng.choice((0, 0.1, 0.3))

    def grow(worth, player, depth, rolls):
        worth = max(-1.0, min(1.0, worth + grain * round(rng.uniform(-0.4, 0.4) / grain)))
        if depth == 0 or rng.random() < irregular / 2:
            return leaf(worth)
        estimates, width = (worth, -worth, -worth), rng.choice((1, 2, 2, 3))
        if rolls:
            weights = [rng.choice((0, 1, 1, 2, 3, 7)) for _ in range(width - 1)] + [1]
            children = [
                grow(worth, player ^ (rng.random() < irregular), depth, rolls - 1) for _ in weights
            ]
            return Node(CHANCE, children, [w / sum(weights) for w in weights], estimates=estimates)
        rolls = rng.choice((0, 2)) if rng.random() < irregular else 1
        children = [grow(worth, 1 - player, depth - 1, rolls) for _ in range(width)]
        return Node(player, children, estimates=estimates)

    return Node(0, [grow(0, 1, depth - 1, 1) for _ in range(3)])


def graphs(**options):
    return seeds.map(lambda rng: Graph(random_root(rng, **options)))


class Hooked(Graph):
    """An acyclic graph with sound `bounds` and `candidates`, as loose or tight as `rng` likes."""

    def __init__(self, *roots, rng):
        super().__init__(*roots)
        oracle = Oracle(self)
        states = [self.at(node) for node in self.numbers]
        truth = [[oracle.value(state, seat, 30) for seat in range(SEATS)] for state in states]

        def slack(value, sign):
            # The oracle rounds differently, so only round values are pinned down exactly.
            pinned = value in (-1, -0.5, 0, 0.5, 1) and CHANCE not in self.movers
            gap = rng.choice((0 if pinned else 1e-9, 0.25, 0.5, 2, 2))
            return max(-1.0, min(1.0, value + sign * gap))

        self.lows = tuple(tuple(slack(value, -1) for value in row) for row in truth)
        self.highs = tuple(tuple(slack(value, +1) for value in row) for row in truth)
        self.orders = tuple(tuple(rng.sample(range(len(c)), len(c))) for c in self.children)

    def bounds(self, state, player):
        return self.lows[state.node][player], self.highs[state.node][player]

    def candidates(self, state):
        return self.orders[state.node]


def hooked_graphs():
    return seeds.map(lambda rng: Hooked(random_root(rng, cycles=False), rng=rng))
