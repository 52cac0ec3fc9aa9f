"""One table-driven game that can be any small game."""

from collections.abc import Sequence
from typing import NamedTuple

from attrs import define, field

from gamesearch.protocols import CHANCE


@define(eq=False, repr=False)
class Node:
    """A state to be. With no payoffs it is live. Set `children` later to make a cycle."""

    player: int
    children: list["Node"] = field(factory=list)
    odds: Sequence[float] = ()
    payoffs: Sequence[float] = ()  # one a seat, as are the estimates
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

        # Tables of numbers, which native mode can compile.
        self._movers = tuple(node.player for node in nodes)
        self._ends = tuple(bool(node.payoffs) for node in nodes)
        self._children = tuple(tuple(self._numbers[c] for c in node.children) for node in nodes)
        self._odds = tuple(tuple(map(float, node.odds)) for node in nodes)
        self._values = tuple(row(node.payoffs or node.estimates) for node in nodes)

    def states(self) -> list[At]:
        """Every state, from the initial one."""
        return [At(node, player) for node, player in enumerate(self._movers)]

    def estimate(self, state: At, player: int) -> float:
        """An evaluator with arbitrary estimates. Asked about a terminal state, it raises."""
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
