"""The command `gamesearch connect-three`, and its options."""

from pathlib import Path
from random import Random
from typing import Annotated

import typer

from gamesearch import Budget, Recorder, UsageError
from gamesearch.cli import Terminal

from .dialogue import Dialogue, Starter
from .game import BLACK, WHITE, ConnectN
from .opponent import computer

DEFAULT_NODES = 400


def connect_three(
    first: Annotated[
        Starter | None,
        typer.Option(case_sensitive=False, help="Who starts, as white. Asked if not given."),
    ] = None,
    nodes: Annotated[
        int | None,
        typer.Option(
            help="The computer's strength: the most nodes that it searches for a move.",
            show_default=f"{DEFAULT_NODES}, or no limit with --seconds",
        ),
    ] = None,
    seconds: Annotated[
        float | None, typer.Option(help="The most time that the computer takes for a move.")
    ] = None,
    columns: Annotated[int, typer.Option(help="The board's width.")] = 4,
    rows: Annotated[int, typer.Option(help="The board's height.")] = 4,
    connect: Annotated[int, typer.Option(help="How many in a row win.")] = 3,
    seed: Annotated[
        int | None, typer.Option(help="Makes the computer's choice among equal moves repeatable.")
    ] = None,
    native: Annotated[
        bool, typer.Option("--native", help="Compile the search. Needs the extra 'native'.")
    ] = False,
    record: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Add the game to this file, even unfinished."),
    ] = None,
) -> None:
    """Play connect-three against the computer."""
    game = ConnectN(columns, rows, connect)
    if connect > max(columns, rows):
        raise UsageError(
            f"{connect} in a row cannot fit on {columns} columns and {rows} rows. "
            "Lower --connect, or raise --columns or --rows."
        )
    budget = Budget(DEFAULT_NODES if nodes is None and seconds is None else nodes, seconds)
    title = f"connect-three:columns={columns},rows={rows},connect={connect}"
    title = "connect-three" if game == ConnectN() else title
    recorder = None if record is None else Recorder(record, game, title=title)
    terminal = Terminal()
    try:
        if native:
            terminal.say("Compiling the search.")
        dialogue = Dialogue(game, computer(game, native=native), budget, Random(seed), terminal)
        try:
            dialogue.run(first)
        finally:
            if recorder is not None and dialogue.steps:
                names = ["human" if s == dialogue.person else "computer" for s in (WHITE, BLACK)]
                recorder.save(dialogue.steps, names)
    except KeyboardInterrupt:
        terminal.say("\nGoodbye.")
        raise typer.Exit(130) from None
