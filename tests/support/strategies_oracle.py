"""The true values of small games with cycles and chance, by trying every pair of strategies.

It shares nothing with the solver. Both players have a best strategy that picks one fixed move in
each state, and a pair of those leaves a Markov chain, which is a system of linear equations.
"""

from itertools import product

import numpy

from gamesearch import CHANCE
from gamesearch.testing import Graph
from gamesearch.testing.graphs import Node


def tangled_game(rng, *, chance=True, players=None, size=9):
    """Any state may lead to any other, and many can wait, so most games have end components."""
    players = players or rng.choice((1, 2, 2))
    bottom, top = rng.choice(((-1.0, 1.0), (-1.0, 1.0), (0.0, 1.0), (-3.0, 50.0)))
    shares = rng.choice(((0, 1), (0, 0.5, 1), (0, 0.1, 0.3, 0.5, 0.7, 0.75, 1)))
    payoffs = [rng.choice(shares) * (top - bottom) for _ in range(rng.randint(1, 4))]
    leaves = [Node(0, payoffs=(bottom + each, top - each)) for each in payoffs]
    inner = [
        Node(CHANCE if chance and rng.random() < 0.4 else rng.randrange(players))
        for _ in range(rng.randint(2, size))
    ]
    for node in inner:
        width = rng.choice((2, 2, 3) if node.player == CHANCE else (1, 2, 2, 2, 3))
        node.children = rng.choices([node, *inner, *inner, *leaves, *leaves], k=width)
        if node.player == CHANCE:
            weights = [rng.choice((0, 1, 1, 2, 3, 9)) for _ in range(width - 1)] + [1]
            node.odds = [weight / sum(weights) for weight in weights]
    return Graph(inner[0], players=players, utility_range=(bottom, top))


class StrategyOracle:
    def __init__(self, game):
        self.game, self.states, self.steps = game, [game.initial()], {}
        for state in self.states:
            if game.is_terminal(state):
                continue
            is_chance = state.player == CHANCE
            moves = game.outcomes(state) if is_chance else [(a, 1) for a in game.actions(state)]
            self.steps[state] = [(game.apply(state, move), odds) for move, odds in moves if odds]
            self.states += {c: 0 for c, _ in self.steps[state] if c not in self.states}
        self.numbers = {state: number for number, state in enumerate(self.states)}
        bottom, top = game.utility_range
        self.endless = bottom if game.players == 1 else (bottom + top) / 2

    def strategies(self, seat):
        own = [state for state in self.steps if state.player == seat]
        for children in product(*({c: 0 for c, _ in self.steps[state]} for state in own)):
            yield dict(zip(own, children, strict=True))

    def outcome(self, choices):
        """What each state is worth to seat 0, if every decision is made as `choices` says."""
        count = len(self.states)
        chain, payoffs = numpy.zeros((count, count)), numpy.zeros(count)
        for state, steps in self.steps.items():
            for child, odds in [(choices[state], 1)] if state in choices else steps:
                chain[self.numbers[state], self.numbers[child]] += odds
        can_end = numpy.array([state not in self.steps for state in self.states])
        for number in numpy.flatnonzero(can_end):
            payoffs[number] = self.game.utility(self.states[number], 0) - self.endless
        for _ in range(count):
            can_end |= chain @ can_end > 0
        chain[~can_end] = 0
        return numpy.linalg.solve(numpy.eye(count) - chain, payoffs) + self.endless

    def against_best_reply(self, seat, strategy):
        outcomes = [self.outcome(strategy | reply) for reply in self.strategies(1 - seat)]
        return (numpy.min if seat == 0 else numpy.max)(outcomes, axis=0)

    def values(self):
        return numpy.max([self.against_best_reply(0, each) for each in self.strategies(0)], axis=0)
