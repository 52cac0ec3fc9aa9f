"""Arguments and options that several commands take."""

from typing import Annotated

import typer

from gamesearch.cli.agents import AGENTS

GameText = Annotated[
    str,
    typer.Argument(
        metavar="GAME",
        help="A registered game, such as connect-three:columns=5 or pig:players=3; or your own, "
        "as file.py:Class, module:Class or a Gambit .efg file.",
        show_default=False,
    ),
]
AGENT_HELP = (
    f"The built-in agents are {', '.join(AGENTS)}. Options follow a colon, as in "
    "alphabeta:nodes=400. Any search takes temperature=0.1 to make it weaker. With native, "
    "alphabeta and mcts take threads=2. The options evaluator, quiescence (for alphabeta and "
    "minimax) and batch (for mcts, with batch_size) name your code, as file.py:name or a method "
    "of the game. The evaluator may be a file that gamesearch learn saved. You can also "
    "name one of the game's own agents, your own class as file.py:Class, or a file that "
    "gamesearch solve saved as solution:FILE or strategy:FILE. Where something is hidden, only "
    "ismcts, equilibrium and a strategy cannot cheat."
)
CODE_HELP = "file.py:name, or just a name from the game or its file"
EVALUATOR_HELP = f"A file that gamesearch learn saved; or {CODE_HELP}"
Json = Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")]
Native = Annotated[
    bool | None,
    typer.Option(
        "--native/--no-native",
        help="Compile the game, which takes a few seconds.",
        show_default="if the extra native is installed",
    ),
]
