"""Small games given as graphs, for testing engines.

`Graph` is the game, `random_root` draws one at random, and `Oracle` knows the right answers for it.
"""

from collections.abc import Callable, Sequence
from functools import cache
from random import Random
from typing import Any, NamedTuple

from attrs import define, field

from gamesearch.protocols import CHANCE

# There are few values to draw from, so that many tie. The second set has ones that floats round.
_COARSE = (-1, -0.5, 0, 0.5, 1)
_AWKWARD = (-1, -0.7, -0.1, 0, 0.1, 0.2, 0.3, 1)


@define(eq=False, repr=False)
class Node:
    """A state of a graph, terminal if it has payoffs. Set `children` later to make a cycle."""

    player: int
    children: list["Node"] = field(factory=list)
    odds: Sequence[float] = ()
    payoffs: Sequence[float] = ()  # one for each seat, like the estimates
    estimates: Sequence[float] = ()


class At(NamedTuple):
    node: int
    player: int


class Graph:
    """A generated game, as `strategies.games` gives. An action or an outcome is a child's index.

    It has `players`, `utility_range` and `outcomes`, and its `repr` lists every state.
    """

    def __init__(
        self, *roots: Node, players: int = 2, utility_range: tuple[float, float] = (-1.0, 1.0)
    ) -> None:
        self.players, self.utility_range = players, utility_range
        nodes, self._numbers = list(roots), {node: number for number, node in enumerate(roots)}
        for node in nodes:
            for child in node.children:
                if child not in self._numbers:
                    self._numbers[child] = len(nodes)
                    nodes.append(child)

        def row(values: Sequence[float]) -> tuple[float, ...]:
            return tuple(map(float, values[:players])) or (0.0,) * players

        # The nodes are kept as tables of numbers, so that native mode can compile the game.
        self._movers = tuple(node.player for node in nodes)
        self._ends = tuple(bool(node.payoffs) for node in nodes)
        self._children = tuple(tuple(self._numbers[c] for c in node.children) for node in nodes)
        self._odds = tuple(tuple(map(float, node.odds)) for node in nodes)
        self._values = tuple(row(node.payoffs or node.estimates) for node in nodes)

    def states(self) -> list[At]:
        """All the states, with the initial one first."""
        return [At(node, player) for node, player in enumerate(self._movers)]

    def estimate(self, state: At, player: int) -> float:
        """An evaluator with arbitrary estimates. It raises if the state is terminal."""
        if self._ends[state.node]:
            raise AssertionError("The evaluator was asked about a terminal state.")
        return self._values[state.node][player]

    def initial(self) -> At:
        return At(0, self._movers[0])

    def actions(self, state: At) -> list[int]:
        return list(range(len(self._children[state.node])))

    def outcomes(self, state: At) -> list[tuple[int, float]]:
        return [(index, odds) for index, odds in enumerate(self._odds[state.node])]

    def apply(self, state: At, action: int) -> At:
        child = self._children[state.node][action]
        return At(child, self._movers[child])

    def is_terminal(self, state: At) -> bool:
        return self._ends[state.node]

    def utility(self, state: At, player: int) -> float:
        return self._values[state.node][player]

    def __repr__(self) -> str:
        return "Graph(\n" + "".join(f"  {self._described(at)}\n" for at in self.states()) + ")"

    def _described(self, state: At) -> str:
        node, children, values = state.node, self._children[state.node], self._values[state.node]
        if self._ends[node]:
            return f"node {node}: over, utilities {values}"
        if state.player == CHANCE:
            odds = ", ".join(f"{odds:.3g}" for odds in self._odds[node])
            return f"node {node}: chance, to {list(children)} by odds {odds}, estimates {values}"
        return f"node {node}: player {state.player}, to {list(children)}, estimates {values}"


def random_root(
    rng: Random, size: int, *, players: int, zero_sum: bool, cycles: bool, chance: bool
) -> Node:
    """A random game of at most `size` unfinished states, with transpositions and extra turns."""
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
        # Chance never leads back, so that every cycle holds a decision, and so costs depth.
        may_return = cycles and node.player != CHANCE
        nearby = inner[number + 1 : number + 6] * 3 + leaves + inner[: number + 1] * may_return
        node.children = [rng.choice(nearby) for _ in range(rng.choice((1, 2, 2, 3, 3, 4)))]
        if node.player == CHANCE:
            weights = [rng.choice((0, 1, 1, 2, 3, 7)) for _ in node.children]
            weights[rng.randrange(len(weights))] += 1
            node.odds = [weight / sum(weights) for weight in weights]
    return inner[0]


class Oracle:
    """Plain expectiminimax, which shares no code with the engines that it judges.

    The game needs `estimate` and `utility_range`. One seat maximises, and all the others minimise.
    """

    def __init__(
        self, game: Any, extend: Callable[[Any], bool] = lambda state: False, longest: int = 30
    ) -> None:
        self.game, self._extend, self._longest = game, extend, longest
        self._known = cache(self._value)

    def value(self, state: Any, seat: int, depth: int, horizon: float | None = None) -> float:
        """The value at `depth`. If `horizon` is given, it takes the place of every estimate."""
        return self._known(state, seat, depth, horizon)

    def certain(self, state: Any, seat: int, depth: int | None = None) -> tuple[float, float]:
        """The least and the most that the true value can be, whatever endless play is worth."""
        bottom, top = self.game.utility_range
        depth = self._longest if depth is None else depth
        return self.value(state, seat, depth, bottom), self.value(state, seat, depth, top)

    def _value(self, state: Any, seat: int, depth: int, horizon: float | None) -> float:
        game, extended = self.game, self._extend(state)
        if game.is_terminal(state):
            return float(game.utility(state, seat))
        if depth == 0 and not extended:
            return game.estimate(state, seat) if horizon is None else horizon
        if state.player == CHANCE:
            return sum(
                float(odds) * self._known(game.apply(state, outcome), seat, depth, horizon)
                for outcome, odds in game.outcomes(state)
                if odds
            )
        values = [
            self._known(game.apply(state, action), seat, depth - (not extended), horizon)
            for action in game.actions(state)
        ]
        return max(values) if state.player == seat else min(values)
