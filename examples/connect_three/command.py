"""The command `gamesearch connect-three`, and its options."""

from pathlib import Path
from typing import Annotated

import typer

from gamesearch import Budget, Recorder, UsageError, squashed
from gamesearch.cli import Quit, Terminal, load_evaluator

from .dialogue import Computer, ConnectDialogue, Starter, ask_starter
from .game import ConnectN
from .opponent import computer
from .rules import BLACK, WHITE, PlainConnectN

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
    plain: Annotated[
        bool,
        typer.Option(
            "--plain", help="Search without bounds and candidates, so that the evaluator decides."
        ),
    ] = False,
    evaluator: Annotated[
        str | None,
        typer.Option(
            metavar="FILE:NAME",
            help="Your own function of (state, player), a class that is built from the game, or a "
            "file that gamesearch learn saved.",
            show_default="ThreatEvaluator",
        ),
    ] = None,
    scale: Annotated[
        float | None,
        typer.Option(help="Lets --evaluator give any score. This one is halfway to a win."),
    ] = None,
) -> None:
    """Play connect-three against the computer."""
    game = (PlainConnectN if plain else ConnectN)(columns, rows, connect)
    if connect > max(columns, rows):
        raise UsageError(
            f"{connect} in a row cannot fit on {columns} columns and {rows} rows. "
            "Lower --connect, or raise --columns or --rows."
        )
    budget = Budget(DEFAULT_NODES if nodes is None and seconds is None else nodes, seconds)
    own = None if evaluator is None else load_evaluator(evaluator, game)
    if scale is not None:
        if own is None:
            raise UsageError("--scale is for an evaluator of your own. Name it with --evaluator.")
        own = squashed(own, scale)
    recorder = None if record is None else Recorder(record, game, title=_title(game))
    terminal = Terminal()
    try:
        if native:
            terminal.say("Compiling the search.")
        opponent = Computer(computer(game, own, native), budget)
        terminal.say(f"Get {connect} in a row, in any direction, to win. White moves first.")
        person = WHITE if (first or ask_starter(terminal)) is Starter.HUMAN else BLACK
        dialogue = ConnectDialogue(game, opponent, person, seed)
        try:
            dialogue.run()
        finally:
            if recorder is not None and dialogue.steps:
                name = "computer" if evaluator is None else f"computer with {evaluator}"
                names = ["human" if seat == person else name for seat in (WHITE, BLACK)]
                recorder.save(dialogue.steps, names, seed=dialogue.seed)
    except Quit:
        terminal.say("Goodbye.")
    except KeyboardInterrupt:
        terminal.say("\nGoodbye.")
        raise typer.Exit(130) from None


def _title(game: PlainConnectN) -> str:
    """The game's name and options, written as the general commands take them."""
    options = []
    if (game.columns, game.rows, game.connect) != (4, 4, 3):
        options.append(f"columns={game.columns},rows={game.rows},connect={game.connect}")
    if not isinstance(game, ConnectN):
        options.append("plain")
    return f"connect-three:{','.join(options)}" if options else "connect-three"
