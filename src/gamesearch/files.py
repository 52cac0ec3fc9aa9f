"""Reading people's files and drawing pictures, for games that have their own."""

from gamesearch.graphviz import dot_label, save_dot
from gamesearch.textfiles import read_text

__all__ = ["dot_label", "read_text", "save_dot"]
