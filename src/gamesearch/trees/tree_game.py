"""The rules of a game whose every position is written out in a table."""

from functools import cached_property
from typing import NamedTuple

from gamesearch.trees.storage import LEAF, NodeTable


class Node(NamedTuple):
    """A state of a `Tree`.

    Attributes:
        number: Its place in preorder (a node, then each of its subtrees), from 0 at the root.
        player: The seat to move, or `CHANCE`. At a leaf it is 0.
    """

    number: int
    player: int


class TreeGame:
    """What `Tree` and `HiddenTree` share, which makes each a `Game`."""

    _table: NodeTable

    @property
    def players(self) -> int:
        """The number of seats, which is 2 for a tree of Max and Min."""
        return self._table.players

    @cached_property
    def utility_range(self) -> tuple[float, float]:
        """The lowest and the highest payoff of any player, moved apart if they are equal."""
        payoffs = [payoff for row in self._utilities for payoff in row]
        lowest, highest = min(payoffs), max(payoffs)
        margin = 0.0 if lowest < highest else abs(lowest) + 1
        return lowest - margin, highest + margin

    def initial(self) -> Node:
        return Node(0, self._seats[0])

    def actions(self, state: Node) -> range:
        return range(len(self._children[state.number]))

    def outcomes(self, state: Node) -> list[tuple[int, float]]:
        children = self._children[state.number]
        return [(index, self._odds[child]) for index, child in enumerate(children)]

    def apply(self, state: Node, action: int) -> Node:
        child = self._children[state.number][action]
        return Node(child, self._seats[child])

    def is_terminal(self, state: Node) -> bool:
        return len(self._children[state.number]) == 0

    def utility(self, state: Node, player: int) -> float:
        return self._utilities[state.number][player]

    def action_name(self, state: Node, action: int) -> str:
        """The branch's label, or else its place, counted from 1."""
        return self._table.labels.get(self.apply(state, action).number) or str(action + 1)

    # The rules above read these plain lists of ints and floats, which native mode can compile.

    @cached_property
    def _seats(self) -> list[int]:
        return [0 if mover == LEAF else mover for mover in self._table.movers]

    @cached_property
    def _children(self) -> list[tuple[int, ...]]:
        return list(map(tuple, self._table.children))

    @cached_property
    def _odds(self) -> list[float]:
        return [float(self._table.odds.get(node, 0)) for node in range(len(self._table.movers))]

    @cached_property
    def _utilities(self) -> list[tuple[float, ...]]:
        return [
            tuple(map(float, self._table.leaves.get(node, ())))
            for node in range(len(self._table.movers))
        ]
