"""One state in the tree. Native mode lays these fields out from their annotations."""

from typing import Generic

from gamesearch.engines.layout import Kept
from gamesearch.protocols import A, S

# What is known of a node.
UNREACHED = 0  # its action has not been applied yet
OPEN = 1
GUESSED = 2  # nothing is left to search below it, but its values rest on an estimate
PROVEN = 3


class Node(Generic[S, A]):
    """Nodes refer to each other by their places in the pool, and 0 is none."""

    __slots__ = (
        *("action", "child", "distance", "outdone_by", "parent", "player", "sibling", "state"),
        *("status", "total", "visits", "weight"),
    )
    state: Kept[S]
    action: Kept[A]  # or outcome, that leads here
    weight: float  # its prior, or its probability
    player: int
    status: int
    distance: int  # once settled, the steps of best play to the end

    parent: int
    child: int  # the first
    sibling: int

    visits: int
    total: float  # of the visits' values, for the parent's mover
    outdone_by: int  # a settled child that its mover prefers to the one being explored
