"""`gamesearch analyse`."""

from typing import Annotated

import attrs
import typer

from gamesearch.budget import Budget
from gamesearch.cli.agents import choose_agent
from gamesearch.cli.commentary import line_names
from gamesearch.cli.games import after_moves, choose_game
from gamesearch.cli.options import GameText, Json
from gamesearch.cli.output import print_json, print_text
from gamesearch.errors import UsageError
from gamesearch.protocols import CHANCE
from gamesearch.rules import render
from gamesearch.text import counted, printable, tabulated


def analyse(
    game: GameText,
    moves: Annotated[
        list[str] | None,
        typer.Argument(help="The moves and chance outcomes, by name, that lead to the position."),
    ] = None,
    agent: Annotated[
        str | None,
        typer.Option(
            help="An engine, such as alphabeta:evaluator=mine.py:score.",
            show_default="the game's usual opponent",
        ),
    ] = None,
    nodes: Annotated[
        int | None, typer.Option(help="The most nodes, for all moves together.")
    ] = None,
    seconds: Annotated[float | None, typer.Option(help="The most time.")] = None,
    depth: Annotated[int | None, typer.Option(help="The most decisions to look ahead.")] = None,
    json: Json = False,
) -> None:
    """Value every move in a position, each with its expected line."""
    chosen = choose_game(game)
    rules, state = chosen.game, after_moves(chosen.game, moves or [])
    if rules.is_terminal(state):
        raise UsageError("The game is over in this position, so there is no move to value.")
    if state.player == CHANCE:
        raise UsageError("Chance moves next in this position. Add its outcome to the moves.")
    name, searcher = choose_agent(agent or chosen.listing.opponent, chosen)
    engine = getattr(searcher, "engine", None)
    if engine is None or not hasattr(engine, "analyse"):
        raise UsageError(f"{name} cannot analyse. Name an engine, such as --agent alphabeta.")
    budget = Budget(nodes, seconds, depth)
    results = engine.analyse(
        state, getattr(searcher, "budget", budget) if budget == Budget() else budget
    )
    lines = [line_names(rules, state, result.line) for result in results]
    if json:
        found = [
            attrs.asdict(result, recurse=False) | {"action": line[0], "line": line}
            for result, line in zip(results, lines, strict=True)
        ]
        print_json({"player": int(state.player), "moves": found})
        return
    rows = [["Move", "Value", "Proven", "Depth", "Line"]]
    for result, line in zip(results, lines, strict=True):
        comma = "; " if any(" " in each for each in line) else " "
        figures = [f"{result.value:+z.3f}", "yes" if result.exact else "no", str(result.depth)]
        rows.append([printable(line[0]), *figures, printable(comma.join(line))])
    print_text(
        f"{render(rules, state)}\n\nValues are for seat {state.player}.\n"
        f"{tabulated(rows, left={0, 4})}\n"
        f"{counted(results[0].nodes, 'node')} in {results[0].seconds:.2f} s; "
        f"stopped: {results[0].stopped}."
    )
