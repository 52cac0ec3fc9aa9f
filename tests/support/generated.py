"""Generated games beyond those of `gamesearch.testing`: trees with dice, and optional members."""

from fractions import Fraction
from functools import cache, partial
from random import Random
from typing import NamedTuple

from graphs import SEATS, Graph, Node, leaf
from hypothesis import strategies as st

from gamesearch import CHANCE
from gamesearch.testing import strategies
from gamesearch.testing.graphs import Oracle
from gamesearch.testing.graphs import random_root as root_of_size

seeds = st.integers(0, 2**32).map(Random)
graphs = partial(strategies.games, players=SEATS, zero_sum=False)


def random_root(rng, *, cycles=True, size=14):
    options = {"players": SEATS, "zero_sum": False, "cycles": cycles, "chance": True}
    return root_of_size(rng, rng.randint(1, size), **options)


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


class Hooked(Graph):
    """An acyclic graph with sound `bounds` and `candidates`, as loose or tight as `rng` likes."""

    def __init__(self, *roots, rng):
        super().__init__(*roots)
        oracle = Oracle(self)
        states = self.states()
        truth = [[oracle.value(state, seat, 30) for seat in range(SEATS)] for state in states]

        def slack(value, sign):
            # The oracle rounds differently, so only round values are pinned down exactly.
            pinned = value in (-1, -0.5, 0, 0.5, 1) and CHANCE not in self._movers
            gap = rng.choice((0 if pinned else 1e-9, 0.25, 0.5, 2, 2))
            return max(-1.0, min(1.0, value + sign * gap))

        self.lows = tuple(tuple(slack(value, -1) for value in row) for row in truth)
        self.highs = tuple(tuple(slack(value, +1) for value in row) for row in truth)
        self.orders = tuple(tuple(rng.sample(range(len(c)), len(c))) for c in self._children)

    def bounds(self, state, player):
        return self.lows[state.node][player], self.highs[state.node][player]

    def candidates(self, state):
        return self.orders[state.node]


def hooked_graphs():
    return seeds.map(lambda rng: Hooked(random_root(rng, cycles=False), rng=rng))


class Points(NamedTuple):
    node: int
    player: int
    points: float  # seat 0 gains them, and the others lose them


class Scored:
    """A graph with points on its edges, some of which floats round, and with some noisy actions."""

    utility_range = (-40.0, 40.0)

    def __init__(self, graph, rng):
        self.graph, self.players = graph, graph.players
        rewards = rng.choice(((-1.0, 0.0, 0.0, 1.0), (-0.7, -0.1, 0.0, 0.1, 0.2, 0.3)))
        self.rewards = tuple(tuple(rng.choice(rewards) for _ in row) for row in graph._children)
        self.noises = noises_of(graph, rng)

    def states(self):
        return [Points(node, player, node % 3 / 10) for node, player in self.graph.states()]

    def initial(self):
        return Points(0, self.graph.initial().player, 0.0)

    def actions(self, state):
        return self.graph.actions(state)

    def outcomes(self, state):
        return self.graph.outcomes(state)

    def apply(self, state, action):
        node, player = self.graph.apply(state, action)
        return Points(node, player, state.points + self.rewards[state.node][action])

    def is_terminal(self, state):
        return self.graph.is_terminal(state)

    def utility(self, state, player):
        return self.graph.utility(state, player) + self.utility_so_far(state, player)

    def estimate(self, state, player):
        return self.graph.estimate(state, player) + self.utility_so_far(state, player)

    def utility_so_far(self, state, player):
        return state.points if player == 0 else -state.points

    def future_key(self, state):
        return state.node

    def noisy(self, state):
        """Only actions that lead on, since the points would make a noisy cycle endless."""
        row = self.graph._children[state.node]
        return [action for action in self.noises[state.node] if row[action] > state.node]


def noises_of(graph, rng):
    """For each node, up to two of its actions."""
    return tuple(
        tuple(rng.sample(range(len(row)), min(len(row), rng.choice((0, 1, 1, 2)))))
        for row in graph._children
    )


def maxn_oracle(game):
    """Max-n by plain recursion, in exact fractions."""
    seats = range(game.players)

    def exact(number):
        return Fraction(number).limit_denominator(1000)

    @cache
    def best(state, depth):
        """The action, and each seat's value."""
        if game.is_terminal(state) or depth == 0:
            worth = game.utility if game.is_terminal(state) else game.estimate
            return None, [exact(worth(state, seat)) for seat in seats]
        if state.player == CHANCE:
            ends = [
                (exact(p), best(game.apply(state, o), depth)[1]) for o, p in game.outcomes(state)
            ]
            return None, [sum(p * values[seat] for p, values in ends) for seat in seats]
        options = [(a, best(game.apply(state, a), depth - 1)[1]) for a in game.actions(state)]
        return max(options, key=lambda option: option[1][state.player])

    return best
