"""The `gamesearch` command, and what other packages need to add games and commands to it.

`app` starts the program. The commands are in `play` (with analyse and replay), `match` (with
tournament and results), `check` and `tree`, and `options` holds the arguments that they share.
`games` and `agents` build what the user names, as read by `specs`. `terminal` does the printing.
"""

from gamesearch.cli.games import Listing
from gamesearch.cli.terminal import Quit, Terminal

__all__ = ["Listing", "Quit", "Terminal"]
