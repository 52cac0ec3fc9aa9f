"""`gamesearch check`."""

import traceback
from typing import Annotated, Any

import typer

from gamesearch.cli.agents import code_option, default_evaluator
from gamesearch.cli.games import choose_game
from gamesearch.cli.options import EVALUATOR_HELP, GameText, Json
from gamesearch.cli.terminal import print_json, print_text
from gamesearch.errors import UsageError
from gamesearch.native import interpreted_places
from gamesearch.protocols import Evaluator, Game
from gamesearch.text import counted
from gamesearch.values import squashed


def check(
    game: GameText,
    evaluator: Annotated[
        str | None,
        typer.Option(
            help=f"{EVALUATOR_HELP}; or none.",
            show_default="a registered game's own",
        ),
    ] = None,
    scale: Annotated[
        float | None,
        typer.Option(
            help="Squash the evaluator's scores into the utility range. Give the score at which a "
            "player wins about three games in four."
        ),
    ] = None,
    games: Annotated[
        int | None,
        typer.Option(
            help="The most seeded games to play.", show_default="200, or more if --steps is raised"
        ),
    ] = None,
    steps: Annotated[
        int | None,
        typer.Option(
            help="About how many moves to check in all, which sets the time taken.",
            show_default="100 a game, and 2,000 at least",
        ),
    ] = None,
    seed: Annotated[int, typer.Option(help="Another one tries other games.")] = 0,
    native: Annotated[
        bool,
        typer.Option(
            "--native", help="Instead, list every place that native mode leaves interpreted."
        ),
    ] = False,
    json: Json = False,
) -> None:
    """Look for mistakes in a game and its evaluator. A fault exits with status 1."""
    chosen = choose_game(game)
    if evaluator is None:
        estimate = default_evaluator(chosen)
    else:
        estimate = None if evaluator == "none" else code_option("evaluator", evaluator, chosen)
    if scale is not None:
        if estimate is None:
            raise UsageError("--scale is for an evaluator, and there is none. Add --evaluator.")
        estimate = squashed(estimate, scale)
    if native:
        if games is not None or steps is not None or seed:
            raise UsageError("--games, --steps and --seed are for a check without --native.")
        _check_native(chosen.game, estimate, json)
        return
    from gamesearch.testing import CheckError, check_game

    try:
        report = check_game(chosen.game, estimate, games=games, steps=steps, seed=seed)
    except CheckError as error:
        if json:
            print_json({"fault": error.fault, "message": str(error)})
        else:
            print_text(f"{_users_traceback(error)}{error}")
        raise typer.Exit(1) from None
    if json:
        print_json({"fault": None, "report": report})
        return
    states = ("all " if report.complete else "") + counted(report.states, "state")
    checked = "the rules" if estimate is None else "the rules or the evaluator"
    finished = counted(report.games, "finished game")
    print_text(f"No fault in {checked}: checked {states} and {finished}.")
    for note in report.notes:
        print_text(f"Note: {note}")


def _check_native(game: Game[Any, Any], evaluator: Evaluator[Any] | None, json: bool) -> None:
    gaps = interpreted_places(game, evaluator)
    if json:
        print_json({"interpreted": gaps})
    elif gaps:
        print_text(f"{counted(len(gaps), 'place')} would stay interpreted:")
        for gap in gaps:
            print_text(f"- {gap}")
    else:
        print_text(f"The rules{'' if evaluator is None else ' and the evaluator'} compile whole.")
    if gaps:
        raise typer.Exit(1)


def _users_traceback(error: Exception) -> str:
    cause = error.__cause__
    return "" if cause is None else "".join(traceback.format_exception(cause)) + "\n"
