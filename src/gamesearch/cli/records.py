"""`gamesearch replay` and `gamesearch results`."""

import warnings
from pathlib import Path
from typing import Annotated

import typer

from gamesearch.arena.gamefile import GameFile, opened
from gamesearch.arena.lines import Header, Played
from gamesearch.arena.replaying import replayed
from gamesearch.arena.results import Results, read_results
from gamesearch.arena.standings import Standings
from gamesearch.cli.commentary import ending, step_text
from gamesearch.cli.games import Chosen, choose_game, registered
from gamesearch.cli.options import Json, Plot
from gamesearch.cli.output import print_json, print_text
from gamesearch.cli.plot import check_plot
from gamesearch.cli.plot import plot as draw_plot
from gamesearch.errors import UsageError, positive_count, shown
from gamesearch.protocols import CHANCE
from gamesearch.rules import Rules, action_name, render
from gamesearch.text import counted, printable


def replay(
    file: Annotated[Path, typer.Argument(help="A file that --record wrote.")],
    number: Annotated[int, typer.Option(help="Which game of the file, counted from 1.")] = 1,
    game: Annotated[
        str | None,
        typer.Option(help="The rules. Needed for your own game, as a file never loads code."),
    ] = None,
    json: Json = False,
) -> None:
    """Show a saved game, move by move."""
    number, seen = positive_count("--number", number), 0
    with opened(file) as games:
        for header, played in games:
            seen += played is not None
            if played is not None and seen == number:
                _show(choose_game(game or _registered_title(header)), played, games, json)
                return
    raise UsageError(f"{file} holds {counted(seen, 'game')}, so it has no game {number:,}.")


def _registered_title(header: Header) -> str:
    if header.game.partition(":")[0].lower() not in registered():
        raise UsageError(
            f"These games are of {shown(header.game)}, which is not a registered game. Reading a "
            "file never runs the code that it names, so give the rules with --game file.py:Class."
        )
    return header.game


def _show(chosen: Chosen, played: Played, file: GameFile, json: bool) -> None:
    game = chosen.game
    origin, steps = replayed(Rules(game), played, file)
    if json:
        moves = [action_name(game, step.before, step.action) for step in steps]
        fields = "seats", "seed", "opening", "movers", "nodes", "seconds", "utilities"
        print_json({"moves": moves} | {name: getattr(played, name) for name in fields})
        return
    print_text(f"{printable(chosen.title)}\n\n{render(game, origin)}\n")
    for index, (step, nodes) in enumerate(zip(steps, played.nodes, strict=True)):
        note = " (random opening)" if index < played.opening else ""
        note += "" if nodes is None else f" ({counted(nodes, 'node')})"
        print_text(f"{index + 1}. {printable(step_text(game, step, played.seats))}{note}")
        if game.is_terminal(step.after) or step.after.player != CHANCE:
            print_text(f"\n{render(game, step.after)}\n")
    print_text(printable(ending(played.utilities, played.seats)))


def results(
    files: Annotated[list[Path], typer.Argument(help="Files that --record wrote.")],
    plot: Plot = None,
    json: Json = False,
) -> None:
    """Tally saved games: results, ratings and a cross table for each game."""
    check_plot(plot)
    notes: list[str] = []
    found = [(each, each.standings()) for each in read_results(dict.fromkeys(files), notes)]
    for note in notes:
        warnings.warn(note, stacklevel=1)
    if json:
        print_json({"results": [_as_data(*each) for each in found]})
    else:
        print_text("\n\n".join(_as_text(*each) for each in found) or "There are no games.")
    if plot is not None:
        if len(found) != 1:
            raise UsageError(f"--plot draws one game's ratings, and the files hold {len(found)}.")
        draw_plot(found[0][1], found[0][0].game, plot)


def _as_data(results: Results, standings: Standings) -> dict[str, object]:
    return {
        "game": results.game,
        "games": results.games,
        "left_out": results.left_out,
        "ratings": standings.ratings,
        "matches": standings.matches,
        "solo": results.solo,
    }


def _as_text(results: Results, standings: Standings) -> str:
    lines = [f"{printable(results.game)}: {counted(results.games, 'game')}"]
    if results.left_out:
        lines[0] += f", and {results.left_out:,} left out (unfinished, repeated or after the test)"
    if standings.matches:
        lines.append(str(standings.matches[0] if len(standings.matches) == 1 else standings))
    for name, utilities in results.solo.items():
        mean = sum(utilities) / len(utilities)
        lines.append(
            f"{printable(name)}: mean utility {mean:.4g} in {counted(len(utilities), 'game')}"
        )
    return "\n".join(lines)
