"""The `gamesearch` command, and what other packages need to add games and commands to it."""

from gamesearch.cli.listing import Listing
from gamesearch.cli.terminal import Quit, Terminal

__all__ = ["Listing", "Quit", "Terminal"]
