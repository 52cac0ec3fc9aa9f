"""Arguments and options that several commands take."""

from typing import Annotated

import typer

from gamesearch.cli.agents import AGENTS

GameText = Annotated[
    str,
    typer.Argument(
        metavar="GAME",
        help="A registered game, such as connect-three:columns=5 or pig:players=3; or your own, "
        "as file.py:Class or module:Class.",
        show_default=False,
    ),
]
AGENT_HELP = (
    f"The built-in agents are {', '.join(AGENTS)}. Options follow a colon, as in "
    "alphabeta:nodes=400. You can also name one of the game's own agents, or your own class as "
    "file.py:Class."
)
CODE_HELP = "file.py:name, or just a name from the game or its file"
Json = Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")]
