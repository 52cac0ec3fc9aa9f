"""Explicit game trees: built, read or unfolded from a game, then solved, explained and drawn.

Start with `tree.py`, which has `Tree` and the ways to make one. The algorithms are in `solve.py`.
`hidden_tree.py` has the game that a Gambit file with information sets becomes.
`page.py` makes the web page that steps through a search, and `notebook.py` a notebook's picture.
"""

from gamesearch.trees.branches import Chance, Decision, Leaf, Max, Min
from gamesearch.trees.drawing import draw
from gamesearch.trees.hidden_tree import HiddenTree
from gamesearch.trees.report import explain
from gamesearch.trees.tree import Tree, parse, read, unfold, write
from gamesearch.trees.tree_game import Node

__all__ = [
    "Chance",
    "Decision",
    "HiddenTree",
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
