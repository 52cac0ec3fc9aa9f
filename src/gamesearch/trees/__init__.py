"""Explicit game trees: built, read or unfolded from a game, then solved, explained and drawn."""

from gamesearch.trees.branches import Chance, Decision, Leaf, Max, Min
from gamesearch.trees.drawing import draw
from gamesearch.trees.files import parse, read, write
from gamesearch.trees.report import explain
from gamesearch.trees.tree import Node, Tree
from gamesearch.trees.unfolding import unfold

__all__ = [
    "Chance",
    "Decision",
    "Leaf",
    "Max",
    "Min",
    "Node",
    "Tree",
    "draw",
    "explain",
    "parse",
    "read",
    "unfold",
    "write",
]
