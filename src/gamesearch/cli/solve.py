"""`gamesearch solve`."""

from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from time import perf_counter
from typing import Annotated, Any

import typer

from gamesearch.analysis import line_text
from gamesearch.cli.games import choose_game
from gamesearch.cli.moves import after_moves
from gamesearch.cli.options import GameText, Json, Native
from gamesearch.cli.play import line_names
from gamesearch.cli.terminal import print_json, print_text, progress_bar
from gamesearch.protocols import CHANCE, Game
from gamesearch.rules import players_of
from gamesearch.solving import solve as solving
from gamesearch.solving.file_format import check_destination, check_savable
from gamesearch.solving.keys import Packer
from gamesearch.solving.rules import SolverRules
from gamesearch.text import counted, printable, shortened, wrapped

_LONGEST_LINE = 300  # characters


def solve(
    game: GameText,
    moves: Annotated[
        list[str] | None,
        typer.Argument(help="The moves and chance outcomes, by name, that lead to the start."),
    ] = None,
    save: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Keep the solution, to use as the agent solution:FILE."),
    ] = None,
    native: Native = None,
    tolerance: Annotated[
        float, typer.Option(help="The most that a value may be off, if a cycle has chance in it.")
    ] = 1e-9,
    max_states: Annotated[
        int | None,
        typer.Option(help="Refuse a game with more states.", show_default="all that fit in memory"),
    ] = None,
    json: Json = False,
) -> None:
    """Find perfect play in every state of a small game."""
    rules = choose_game(game).game
    start = after_moves(rules, moves or [])
    if save is not None:
        _check_saving(save, rules, start)
    began = perf_counter()
    with progress_bar("Finding states") as bar:
        solution = solving.solve(
            rules,
            start,
            native=find_spec("llvmlite") is not None if native is None else native,
            tolerance=tolerance,
            max_states=max_states,
            progress=None if bar is None else _progress(bar),
        )
    seconds = perf_counter() - began
    values = [solution.value(start, seat) for seat in range(players_of(rules))]
    has_move = not rules.is_terminal(start) and start.player != CHANCE
    line = solution.search(start).line if has_move else ()
    if not json:
        print_text(f"Solved {counted(len(solution), 'state')} in {seconds:.1f} s.")
        print_text(_values_text(values, solution.error))
        if line:
            best = shortened(line_text(rules, start, line), _LONGEST_LINE)
            print_text(wrapped(f"Best play: {best}"))
    if save is not None:
        solution.save(save)
    if json:
        found = {"states": len(solution), "values": values, "error": solution.error}
        names = line_names(rules, start, line) if line else []
        print_json(found | {"line": names, "seconds": seconds, "file": save and str(save)})
    elif save is not None:
        size = max(0.1, save.stat().st_size / 10**6)
        print_text(printable(f"Saved {size:,.1f} MB. To play it, name the agent solution:{save}"))


def _check_saving(path: Path, game: Game[Any, Any], start: Any) -> None:
    """Refuse now what would otherwise be refused after all the work."""
    check_destination(path)
    rules = SolverRules(game, Packer(), by_future_key=True)
    rules.check_state(start)
    rules.packed_state(start)
    check_savable(rules.packer)


def _progress(bar: Callable[..., None]) -> Callable[[int, int], None]:
    def show(solved: int, found: int) -> None:
        if solved:
            bar(solved, found, "Solving")
        else:
            bar(found, None)

    return show


def _values_text(values: list[float], error: float) -> str:
    worth = " and ".join(f"{value:.9g} to seat {seat}" for seat, value in enumerate(values))
    return f"The start is worth {worth}, {f'within {error:.1e}' if error else 'exactly'}."
