"""The `gamesearch` command, and what other packages need to add games and commands to it.

`app` starts the program. The commands are in `play` (with analyse and replay), `match` (with
tournament and results), `check` and `tree`, and `options` holds the arguments that they share.
`games` and `agents` build what the user names, as read by `specs`.

`dialogue` runs a game with a person, and `moves` reads what they type. `advice` answers `hint` and
`why`, with the tables of `alternatives`. `terminal` does the printing.
"""

from gamesearch.cli.agents import load_evaluator
from gamesearch.cli.dialogue import Dialogue
from gamesearch.cli.games import Listing, StoredGame, read_game
from gamesearch.cli.terminal import Quit, Terminal

__all__ = ["Dialogue", "Listing", "Quit", "StoredGame", "Terminal", "load_evaluator", "read_game"]
