"""Small games written out by hand, for three seats."""

from gamesearch import CHANCE, testing
from gamesearch.testing import graphs

SEATS = 3


class Graph(testing.Graph):
    def __init__(self, *roots, players=SEATS, **options):
        super().__init__(*roots, players=players, **options)

    def at(self, node):
        return graphs.At(self._numbers[node], node.player)


def Node(player, children=(), odds=(), estimates=()):  # noqa: N802
    """A child that is a number is a leaf."""
    children = [leaf(child) if isinstance(child, int | float) else child for child in children]
    return graphs.Node(player, children, odds, estimates=estimates)


def leaf(value=None, payoffs=None):
    return graphs.Node(0, payoffs=payoffs or (value, -value, -value))


def first(*children, estimate=0):
    return Node(0, children, estimates=(estimate, -estimate, -estimate))


def second(*children, estimate=0):
    return Node(1, children, estimates=(estimate, -estimate, -estimate))


def dice(*branches):
    return Node(CHANCE, [child for _, child in branches], [odds for odds, _ in branches])


def forced(steps, end):
    """`end` after `steps` decisions with one action each."""
    for step in range(steps):
        end = Node(step % 2, [end])
    return end


def decisions_of(game):
    return [s for s in game.states() if s.player != CHANCE and not game.is_terminal(s)]


class Counted:
    """Counts calls of apply, from outside the engine."""

    def __init__(self, game):
        self._game, self.applied = game, 0

    def apply(self, state, action):
        self.applied += 1
        return self._game.apply(state, action)

    def __getattr__(self, name):
        return getattr(self._game, name)
