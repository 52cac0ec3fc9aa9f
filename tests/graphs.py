"""One table-driven game that can be any small game, and independent answers for it."""

from functools import cache
from typing import NamedTuple

from gamesearch import CHANCE

SEATS = 3


class Node:
    """Set `children` later to make a cycle. Payoffs and estimates are one a seat."""

    def __init__(self, player, children=(), odds=(), payoffs=(0, 0, 0), estimates=(0, 0, 0)):
        self.player, self.odds, self.payoffs, self.estimates = player, odds, payoffs, estimates
        self.children = [leaf(c) if isinstance(c, int | float) else c for c in children]
        self.terminal = False


def leaf(value=None, payoffs=None):
    node = Node(0, payoffs=payoffs or (value, -value, -value))
    node.terminal = True
    return node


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


class At(NamedTuple):
    node: int
    player: int


class Graph:
    """Every node that `roots` lead to, in ragged tables. An action is a child's index."""

    players = SEATS

    def __init__(self, *roots, utility_range=(-1.0, 1.0)):
        self.utility_range = utility_range
        nodes, self.numbers = list(roots), {node: number for number, node in enumerate(roots)}
        for node in nodes:
            for child in node.children:
                if child not in self.numbers:
                    self.numbers[child] = len(nodes)
                    nodes.append(child)
        self.movers = tuple(node.player for node in nodes)
        self.ends = tuple(node.terminal for node in nodes)
        self.children = tuple(tuple(self.numbers[c] for c in node.children) for node in nodes)
        self.odds = tuple(tuple(map(float, node.odds)) for node in nodes)
        self.payoffs = tuple(tuple(map(float, node.payoffs)) for node in nodes)
        self.estimates = tuple(tuple(map(float, node.estimates)) for node in nodes)

    def at(self, node):
        return At(self.numbers[node], node.player)

    def initial(self):
        return At(0, self.movers[0])

    def actions(self, state):
        return list(range(len(self.children[state.node])))

    def outcomes(self, state):
        return [(index, odds) for index, odds in enumerate(self.odds[state.node])]

    def apply(self, state, action):
        child = self.children[state.node][action]
        return At(child, self.movers[child])

    def is_terminal(self, state):
        return self.ends[state.node]

    def utility(self, state, player):
        return self.payoffs[state.node][player]

    def estimate(self, state, player):
        if self.ends[state.node]:
            raise AssertionError("The evaluator was asked about a terminal state.")
        return self.estimates[state.node][player]


class Counted:
    """Counts calls of apply, from outside the engine."""

    def __init__(self, game):
        self._game, self.applied = game, 0

    def apply(self, state, action):
        self.applied += 1
        return self._game.apply(state, action)

    def __getattr__(self, name):
        return getattr(self._game, name)


class Oracle:
    """Plain recursion, sharing no code with the library."""

    def __init__(self, game, extend=lambda state: False):
        self.game, self.extend = game, extend
        self._value = cache(self._value)

    def value(self, state, seat, depth, horizon=None):
        """`horizon` stands in for every estimate."""
        return self._value(state, seat, depth, horizon)

    def _value(self, state, seat, depth, horizon):
        game = self.game
        if game.is_terminal(state):
            return game.utility(state, seat)
        if depth == 0 and not self.extend(state):
            return game.estimate(state, seat) if horizon is None else horizon
        if state.player == CHANCE:
            return sum(
                odds * self._value(game.apply(state, outcome), seat, depth, horizon)
                for outcome, odds in game.outcomes(state)
                if odds
            )
        values = [
            self._value(game.apply(state, action), seat, depth - (not self.extend(state)), horizon)
            for action in game.actions(state)
        ]
        return max(values) if state.player == seat else min(values)

    def certain(self, state, seat, depth=30):
        """The least and the most that the true value can be, whatever endless play is worth."""
        return tuple(self.value(state, seat, depth, end) for end in self.game.utility_range)

    def steps_to_end(self, state, seat):
        """The decisions in which best play forces a win or a loss; None if it forces neither."""
        bottom, top = self.game.utility_range
        for depth in range(30):
            low, high = self.certain(state, seat, depth)
            if low == top or high == bottom:
                return depth
        return None
