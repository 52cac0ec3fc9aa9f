"""`gamesearch learn`."""

import io
import warnings
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

import gamesearch
from gamesearch.arena.results import Match
from gamesearch.cli.agents import ChosenGame, choose_agent, code_option, default_evaluator
from gamesearch.cli.games import choose_game
from gamesearch.cli.match import PLOT_STYLE, check_plot
from gamesearch.cli.options import GameText, Json, Native
from gamesearch.cli.terminal import print_json, print_text, progress_bar
from gamesearch.errors import UsageError, positive_count, whole_number
from gamesearch.files import write_file
from gamesearch.protocols import Agent
from gamesearch.rules import players_of
from gamesearch.text import counted, printable, tabulated, wrapped

_DEFAULT_SECONDS = 60.0
_CHECKPOINTS = 0.03, 0.1, 0.25, 0.5  # as shares of the learning
_BAR_WIDTH = 40


class _Point(NamedTuple):
    seconds: float
    games: int
    match: Match


def learn(
    game: GameText,
    seconds: Annotated[
        float | None, typer.Option(help="How long to learn.", show_default="60, without --games")
    ] = None,
    games: Annotated[int | None, typer.Option(help="How many games to learn from.")] = None,
    save: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Keep the evaluator, to use as evaluator=FILE."),
    ] = None,
    start: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Go on from this saved evaluator.")
    ] = None,
    features: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Fit weights to this function of (state, player)."),
    ] = None,
    cells: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Read only what this function gives for a state."),
    ] = None,
    symmetries: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="A function that gives a state's equivalent states."),
    ] = None,
    native: Native = None,
    threads: Annotated[int, typer.Option(help="How many threads play.")] = 1,
    seed: Annotated[int, typer.Option(help="Decides every random choice.")] = 0,
    against: Annotated[
        str | None,
        typer.Option(
            metavar="AGENT",
            help="The opponent in the closing match, such as alphabeta:nodes=500,evaluator=NAME.",
            show_default="the same search, without the learned evaluator",
        ),
    ] = None,
    nodes: Annotated[int, typer.Option(help="For each move of the closing match.")] = 500,
    match_games: Annotated[
        int, typer.Option(help="The games in the closing match. With 0 there is none.")
    ] = 100,
    plot: Annotated[
        Path | None,
        typer.Option(
            metavar="OUT",
            help="Draw strength against time to a .svg, .png or .pdf file. Needs the extra 'plot'.",
        ),
    ] = None,
    json: Json = False,
) -> None:
    """Learn an evaluator by self-play, and find out whether it helps."""
    from gamesearch.learning.learn import Training  # every command loads this module
    from gamesearch.learning.rules import LearnerRules

    chosen = choose_game(game)
    native = find_spec("llvmlite") is not None if native is None else native
    named = {"features": features, "cells": cells, "symmetries": symmetries}
    functions = {role: code_option(role, text, chosen) for role, text in named.items() if text}
    if save is not None:
        _check_saving(save, chosen, functions)
    check_plot(plot)
    if whole_number("--match-games", match_games, 0) == 0 and plot is not None:
        raise UsageError("--plot needs the results of matches, so --match-games cannot be 0.")
    engine = "maxn" if players_of(chosen.game) > 2 else "alphabeta"
    search = f"{engine}:nodes={positive_count('--nodes', nodes)}"
    search += ",native" * (native and engine == "alphabeta")
    opponent = choose_agent(against or search, chosen)[1] if match_games else None

    earlier = None
    if start is not None:
        given = {role: functions.get(role) for role in ("features", "cells")}
        earlier = gamesearch.LearnedEvaluator.load(start, chosen.game, **given)
    with progress_bar("Studying the game") as bar:
        rules = LearnerRules(chosen.game, **functions)
        limit = _DEFAULT_SECONDS if seconds is None and games is None else seconds
        training = Training(rules, limit, games, earlier, native=native, threads=threads, seed=seed)
        evaluators, is_stopped = _run(training, bar, keeps_checkpoints=match_games > 0)
    evaluator = evaluators[-1]
    if save is not None:
        evaluator.save(save)
    if not json:
        verb = "Stopped after" if is_stopped else "Played"
        print_text(f"{verb} {counted(training.games, 'game')} in {training.seconds:.1f} s.")
        print_text(evaluator if evaluator.features else wrapped(str(evaluator)))
        print_text(printable(_saving_note(save, engine)))

    points = []
    if opponent is not None and not is_stopped:
        rival = against or ("its own evaluator" if default_evaluator(chosen) else "no evaluator")
        points = _matches(chosen, search, evaluators, (rival, opponent), match_games, seed)
    if json:
        found = {"games": evaluator.games, "seconds": evaluator.seconds, "file": save and str(save)}
        weights = evaluator.weights
        weights = weights._asdict() if hasattr(weights, "_asdict") else weights
        print_json(found | {"weights": weights, "strength": [each._asdict() for each in points]})
    elif points:
        print_text(f"\n{_chart(points)}\n\n{points[-1].match}\n\n{_verdict(points[-1].match)}")
    if points and plot is not None:
        _draw(points, plot)
    if is_stopped:
        raise KeyboardInterrupt


def _check_saving(path: Path, chosen: ChosenGame, functions: dict[str, Any]) -> None:
    """Refuse now what would otherwise go wrong after all the work."""
    from gamesearch.learning.evaluator import find_function, function_name
    from gamesearch.learning.file_format import FORMAT

    FORMAT.check_destination(path)
    for role in functions.keys() - {"symmetries"}:
        if find_function(function_name(functions[role]), chosen.game) != functions[role]:
            raise UsageError(
                f"A file holds only the name of --{role}, so evaluator=FILE could not find it. "
                "Make it a method of the game, or a function in the game's file."
            )


def _run(training: Any, bar: Any, *, keeps_checkpoints: bool) -> tuple[list[Any], bool]:
    """The evaluators of some moments on the way, then the last, and whether Ctrl-C ended it."""
    evaluators, waiting = [], list(_CHECKPOINTS) * keeps_checkpoints

    def report() -> None:
        if bar is not None:
            bar(*training.progress(), f"Learning, {counted(training.games, 'game')}")
        done = training.share_done()
        if waiting and waiting[0] <= done < 1:
            waiting[:] = [share for share in waiting if share > done]
            evaluators.append(training.evaluator())

    try:
        training.run(report)
    except KeyboardInterrupt:
        return [training.evaluator()], True
    return [*evaluators, training.evaluator()], False


def _saving_note(path: Path | None, engine: str) -> str:
    if path is None:
        return "It is not saved. Next time, add --save FILE to keep it."
    size = max(0.1, path.stat().st_size / 10**6)
    return f"Saved {size:,.1f} MB. To use it, name the agent {engine}:evaluator={path}"


def _matches(
    chosen: ChosenGame,
    search: str,
    evaluators: list[Any],
    opponent: tuple[str, Agent[Any, Any]],
    games: int,
    seed: int,
) -> list[_Point]:
    """The last evaluator plays a whole match, and the earlier ones shorter matches."""
    points = []
    with progress_bar("Testing") as bar:
        for evaluator in evaluators:
            is_last = evaluator is evaluators[-1]
            stage = f"Testing it as it was after {evaluator.seconds:.1f} s"
            with warnings.catch_warnings():
                if not is_last:
                    warnings.simplefilter("ignore")  # the last match will give the same warnings
                match = gamesearch.match(
                    chosen.game,
                    choose_agent(search, chosen, evaluator=evaluator)[1],
                    opponent[1],
                    games=games if is_last else max(1, games * 2 // 5),
                    seed=seed,
                    names=("learned", opponent[0]),
                    progress=bar and (lambda done, total, stage=stage: bar(done, total, stage)),
                )
            points.append(_Point(evaluator.seconds, evaluator.games, match))
    return points


def _chart(points: list[_Point]) -> str:
    rows = [["Seconds in all", "Games in all", "Score", "95% interval", ""]]
    for seconds, games, match in points:
        low, high = match.score_interval
        bar = "#" * round(match.score * _BAR_WIDTH)
        rows.append(
            [f"{seconds:.1f}", f"{games:,}", f"{match.score:.0%}", f"{low:.0%} to {high:.0%}", bar]
        )
    return tabulated(rows, left=[4])


def _verdict(match: Match) -> str:
    low, high = match.score_interval
    if low > 0.5:
        return "Learning helped: the search is stronger with the learned evaluator."
    if high < 0.5:
        return "Learning did not help: the opponent is stronger. Try learning for longer."
    return wrapped(
        "This match cannot tell whether learning helped. Try more --match-games, or fewer --nodes "
        "if the game is so small that the search sees to its end."
    )


def _draw(points: list[_Point], path: Path) -> None:
    import matplotlib
    from matplotlib.figure import Figure

    with matplotlib.rc_context(PLOT_STYLE):
        figure = Figure(figsize=(6.4, 4.0), layout="constrained")
        axes, seconds = figure.subplots(), [each.seconds for each in points]
        low, high = ([100 * each.match.score_interval[end] for each in points] for end in (0, 1))
        axes.fill_between(seconds, low, high, alpha=0.2, label="95% interval")
        axes.plot(seconds, [100 * each.match.score for each in points], marker="o")
        axes.axhline(50, color="grey", linewidth=0.8)
        title = printable(f"Against {points[-1].match.names[1]}")
        axes.set(xlabel="Seconds of learning", ylabel="Score (%)", ylim=(0, 100), title=title)
        axes.legend(loc="lower right")
        figure.savefig(picture := io.BytesIO(), format=path.suffix[1:].lower())
    write_file(path, picture.getvalue())
