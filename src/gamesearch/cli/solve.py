"""`gamesearch solve`."""

import warnings
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from time import perf_counter
from typing import Annotated, Any

import typer

from gamesearch.analysis import line_text
from gamesearch.cli.advice import named_probabilities
from gamesearch.cli.agents import SOLUTION, STRATEGY
from gamesearch.cli.games import choose_game
from gamesearch.cli.moves import after_moves
from gamesearch.cli.options import GameText, Json, Native
from gamesearch.cli.play import line_names
from gamesearch.cli.terminal import print_json, print_text, progress_bar
from gamesearch.errors import UsageError
from gamesearch.hidden import hides_information, information_notes
from gamesearch.protocols import CHANCE, Game
from gamesearch.rules import Rules, players_of
from gamesearch.solving import solve as solving
from gamesearch.solving.cfr import file_format as strategy_files
from gamesearch.solving.cfr.equilibrium import Run
from gamesearch.solving.cfr.sequence_form import MOST_HISTORIES
from gamesearch.solving.cfr.strategy import Strategy
from gamesearch.solving.file_format import check_destination, check_savable
from gamesearch.solving.keys import Packer
from gamesearch.solving.rules import SolverRules
from gamesearch.text import counted, listed, printable, shortened, wrapped

_LONGEST_LINE = 300  # characters
_MOST_SETS_SHOWN, _LEAST_SHOWN = 20, 0.0005


def solve(
    game: GameText,
    moves: Annotated[
        list[str] | None,
        typer.Argument(help="The moves and chance outcomes, by name, that lead to the start."),
    ] = None,
    save: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Keep the result, as the agent solution:FILE or strategy:FILE."
        ),
    ] = None,
    native: Native = None,
    tolerance: Annotated[
        float | None,
        typer.Option(
            help="The most that a value may be off, if a cycle has chance in it. With hidden "
            "information, the exploitability at which to stop.",
            show_default="1e-9; or 0.00001 of the spread of the utilities",
        ),
    ] = None,
    max_states: Annotated[
        int | None,
        typer.Option(
            help="Refuse a game with more states, or with hidden information, more histories.",
            show_default=f"all that fit in memory; or {MOST_HISTORIES:,}",
        ),
    ] = None,
    iterations: Annotated[
        int | None, typer.Option(help="With hidden information, how many iterations to make.")
    ] = None,
    seconds: Annotated[
        float | None, typer.Option(help="With hidden information, how long to iterate.")
    ] = None,
    see_all: Annotated[
        bool, typer.Option("--see-all", help="Solve the game as if nothing in it were hidden.")
    ] = False,
    json: Json = False,
) -> None:
    """Find perfect play in a small game, or an equilibrium if something in it is hidden."""
    rules = choose_game(game).game
    native = find_spec("llvmlite") is not None if native is None else native
    if hides_information(rules) and not see_all:
        if moves:
            raise UsageError(
                "A game with hidden information is solved only from its start, since the best "
                "play later depends on all that might have happened. Leave out the moves."
            )
        histories = MOST_HISTORIES if max_states is None else max_states
        _equilibrium(Run(rules, iterations, seconds, tolerance, native, histories), save, json)
        return
    for note in () if see_all else information_notes(rules):
        warnings.warn(note, stacklevel=1)
    if iterations is not None or seconds is not None:
        raise UsageError("--iterations and --seconds are for a game with hidden information.")
    start = after_moves(rules, moves or [])
    if save is not None:
        _check_saving(save, rules, start)
    began = perf_counter()
    with progress_bar("Finding states") as bar:
        solution = solving.solve(
            rules,
            start,
            native=native,
            tolerance=1e-9 if tolerance is None else tolerance,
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
        _print_saved(save, SOLUTION)


def _equilibrium(run: Run[Any, Any], save: Path | None, json: bool) -> None:
    if save is not None:
        strategy_files.FORMAT.check_destination(save)
    began = perf_counter()
    with progress_bar("Walking through the game") as bar:
        run.walk.run(lambda: bar and bar(run.walk.histories, None))
        if save is not None:
            strategy_files.check_savable(run.walk.sets)
        strategy = run.iterate(
            lambda: (
                bar and bar(run.done, run.expected(), f"Exploitability {run.exploitability:.2g}")
            )
        )
    seconds = perf_counter() - began
    values = [strategy.value(seat) for seat in range(run.walk.form.players)]
    if not json:
        print_text(
            f"Solved {counted(len(strategy), 'information set')} in {seconds:.1f} s, with "
            f"{counted(strategy.iterations, 'iteration')}.\n"
            f"{_values_text(values, 2 * strategy.exploitability)}\n"
            f"The exploitability is {strategy.exploitability:.2g}."
        )
        if len(strategy) <= _MOST_SETS_SHOWN:
            print_text(f"\n{_strategy_text(strategy)}\n")
    if save is not None:
        strategy.save(save)
    if json:
        found = {"information_sets": len(strategy), "values": values, "seconds": seconds}
        quality = {"exploitability": strategy.exploitability, "iterations": strategy.iterations}
        print_json(found | quality | {"file": save and str(save)})
    elif save is not None:
        _print_saved(save, STRATEGY)


def _strategy_text(strategy: Strategy[Any, Any]) -> str:
    """An action's name needs a state, so we walk until each information set has shown one."""
    rules, lines = Rules(strategy.game), dict[object, str]()
    waiting = [rules.game.initial()]
    while len(lines) < len(strategy):
        if rules.is_terminal(state := waiting.pop()):
            continue
        if state.player != CHANCE:
            information, shares = rules.information(state), named_probabilities(strategy, state)
            mix = listed([f"{name} {share:.1%}" for name, share in shares if share >= _LEAST_SHOWN])
            lines[information] = wrapped(f"{str(information).rstrip()}\n    {printable(mix)}")
        waiting += [rules.apply(state, move) for move in rules.possible_moves(state)]
    return "\n".join(sorted(lines.values()))


def _print_saved(path: Path, kind: str) -> None:
    size = max(0.1, path.stat().st_size / 10**6)
    print_text(printable(f"Saved {size:,.1f} MB. To play it, name the agent {kind}:{path}"))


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
