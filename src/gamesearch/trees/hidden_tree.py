"""`HiddenTree`, a tree from a Gambit file whose players cannot tell some of its nodes apart."""

from functools import cached_property
from random import Random
from typing import NamedTuple

from gamesearch.protocols import CHANCE
from gamesearch.trees.storage import NodeTable
from gamesearch.trees.tree_game import Node, TreeGame

WAITING = -1


class Information(NamedTuple):
    """An information state of a `HiddenTree`.

    Attributes:
        player: The seat, from 0.
        number: The file's number for the information set. It is -1 if the seat is not to move,
            since a file says only what movers know.
        name: The file's name for the set.
    """

    player: int
    number: int
    name: str

    def __str__(self) -> str:
        if self.number == WAITING:
            return f"The file does not say what seat {self.player} can see here."
        return f"Seat {self.player}, set {self.number}{f' ({self.name})' if self.name else ''}"


class HiddenTree(TreeGame):
    """A `Game` that `read` and `parse` give with `hidden=True`. Its states are `Node`s.

    Solve it with `equilibrium`, or search it with `ISMCTS`. An action is the index of a branch.
    """

    def __init__(self, table: NodeTable, sets: dict[int, tuple[int, str]]) -> None:
        self._table = table
        self._sets = {node: Information(table.movers[node], *each) for node, each in sets.items()}
        self._hides_something = len(set(self._sets.values())) < len(sets)

    def information_state(self, state: Node, player: int) -> Information:
        """The information set that the node is in."""
        found = self._sets.get(state.number)
        return found if found and found.player == player else Information(player, WAITING, "")

    def determinize(self, information: Information, rng: Random) -> Node:
        """A node of the set, by the odds of reaching it if every player moves at random."""
        nodes, odds = self._members[information]
        return Node(rng.choices(nodes, odds if any(odds) else None)[0], information.player)

    def __repr__(self) -> str:
        return f"<HiddenTree of size {len(self._table.movers):,}>"

    @cached_property
    def _members(self) -> dict[Information, tuple[list[int], list[float]]]:
        members: dict[Information, tuple[list[int], list[float]]] = {}
        reach = [1.0] * len(self._children)
        for node, children in enumerate(self._children):  # a parent comes before its children
            is_chance = self._table.movers[node] == CHANCE
            for child in children:
                reach[child] = reach[node] * (self._odds[child] if is_chance else 1 / len(children))
            if node in self._sets:
                nodes, odds = members.setdefault(self._sets[node], ([], []))
                nodes.append(node)
                odds.append(reach[node])
        return members
