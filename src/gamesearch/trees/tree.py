"""A tree as a game."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from gamesearch.errors import UsageError, shown
from gamesearch.trees.branches import Branch, laid_out
from gamesearch.trees.induction import Solution, solve
from gamesearch.trees.layout import LEAF, Layout
from gamesearch.trees.numerals import Number
from gamesearch.trees.writers import as_notation


class Node(NamedTuple):
    """A state of a `Tree`.

    Attributes:
        number: Its place in prefix order, from 0 at the root.
        player: The seat to move, or `CHANCE`. At a leaf it is 0.
    """

    number: int
    player: int


class Tree:
    """An explicit game tree. It is a `Game`, so any engine can search it.

    An action, or a chance outcome, is the index of a branch. Iterating gives every `Node` in
    prefix order, and `str` gives the text notation. Two trees are equal if they have the same
    shape, movers, odds, payoffs and labels.

    Args:
        root: A `Max`, `Min`, `Decision`, `Chance`, `Leaf` or number.
    """

    def __init__(self, root: Branch | Number) -> None:
        self._layout = laid_out(root)

    @property
    def players(self) -> int:
        """The number of seats: 2 for a tree of Max and Min."""
        return self._layout.players

    @cached_property
    def utility_range(self) -> tuple[float, float]:
        """From the least payoff of any player to the greatest, widened if those are equal."""
        payoffs = [payoff for row in self._utilities for payoff in row]
        least, most = min(payoffs), max(payoffs)
        spare = 0.0 if least < most else abs(least) + 1
        return least - spare, most + spare

    def payoffs(self, node: Node | None = None) -> tuple[Fraction, ...]:
        """What `node`, by default the root, is worth to each player, exactly.

        Every player maximises their own payoff, and ties go to the first action.
        """
        return self._solution.payoffs[self._number(node)]

    def best_action(self, node: Node | None = None) -> int | None:
        """The first of the best actions at `node`, by default the root, if a player moves there."""
        number = self._number(node)
        best = self._solution.best.get(number)
        return None if best is None else self._layout.children[number].index(best)

    def label(self, node: Node) -> str:
        """The name of the move or outcome that leads to `node`; empty if it has none."""
        return self._layout.labels.get(self._number(node), "")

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
        return self.label(self.apply(state, action)) or str(action + 1)

    def __len__(self) -> int:
        return len(self._layout.movers)

    def __iter__(self) -> Iterator[Node]:
        return map(Node._make, enumerate(self._seats))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tree) and self._layout == other._layout

    def __hash__(self) -> int:
        return hash(tuple(self._layout.movers))

    def __str__(self) -> str:
        return as_notation(self._layout)

    def __repr__(self) -> str:
        return f"<Tree: {self._layout.kind(0)} at the root, size {len(self):,}>"

    def _number(self, node: Node | None) -> int:
        if node is None:
            return 0
        if not (isinstance(node, Node) and 0 <= node.number < len(self)):
            raise UsageError(f"{shown(node)} is not a Node of this tree.")
        return node.number

    @cached_property
    def _solution(self) -> Solution:
        return solve(self._layout)

    # The rules read plain tables of numbers, which are quick in native mode.

    @cached_property
    def _seats(self) -> list[int]:
        return [0 if mover == LEAF else mover for mover in self._layout.movers]

    @cached_property
    def _children(self) -> list[tuple[int, ...]]:
        return list(map(tuple, self._layout.children))

    @cached_property
    def _odds(self) -> list[float]:
        return [float(self._layout.odds.get(node, 0)) for node in range(len(self))]

    @cached_property
    def _utilities(self) -> list[tuple[float, ...]]:
        return [tuple(map(float, self._layout.leaves.get(node, ()))) for node in range(len(self))]


def tree_of(layout: Layout) -> Tree:
    tree = Tree.__new__(Tree)
    tree._layout = layout
    return tree


def layout_of(tree: Tree) -> Layout:
    if not isinstance(tree, Tree):
        raise UsageError(f"Pass a Tree, such as Tree(Max(1, 2)) or parse(text), not {shown(tree)}.")
    return tree._layout


def solution_of(tree: Tree) -> Solution:
    return tree._solution
