"""The commands that compare agents: `gamesearch match`, `tournament` and `results`.

After the commands comes what they share: the processes or the cluster that play the games, the
progress bar, and the plot of the ratings.
"""

import io
import multiprocessing
import os
import signal
import sys
import threading
import warnings
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any

import typer

import gamesearch
from gamesearch.arena.agents import numbered
from gamesearch.arena.fingerprints import users_modules
from gamesearch.arena.match import AHEAD
from gamesearch.arena.records import Results, read_results
from gamesearch.arena.referee import MAX_STEPS
from gamesearch.arena.results import Standings, standings_of
from gamesearch.cli.agents import choose_agent
from gamesearch.cli.games import choose_game
from gamesearch.cli.options import AGENT_HELP, GameText, Json
from gamesearch.cli.specs import load_file, loaded_files
from gamesearch.cli.terminal import print_json, print_text, progress_bar
from gamesearch.errors import UsageError, missing_extra, positive_count
from gamesearch.files import write_file
from gamesearch.text import counted, printable

_CONNECT_SECONDS = 10
_MOST_JOBS_ON_WINDOWS = 61  # the processes that Python can wait for there
_LONGEST_LABEL = 70
PLOT_STYLE: Any = {"svg.fonttype": "none", "svg.hashsalt": "gamesearch", "text.parse_math": False}

Plot = Annotated[
    Path | None,
    typer.Option(
        metavar="OUT", help="Draw the ratings to a .svg, .png or .pdf file. Needs the extra 'plot'."
    ),
]
Seed = Annotated[int, typer.Option(help="Decides every start, roll and random choice.")]
OpeningMoves = Annotated[
    int | None,
    typer.Option(
        help="How many random moves begin each pair.",
        show_default="a few; none with random_start, ismcts or a strategy",
    ),
]
RecordFile = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE", help="Add each game to this file, and resume from it if it exists."
    ),
]
Verify = Annotated[
    bool, typer.Option(help="Before resuming, check that the game and the agents play as they did.")
]
Jobs = Annotated[int | None, typer.Option(help="Play in this many processes.")]
Scheduler = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Play on this Dask cluster. Needs the extra 'cluster'."),
]
MaxSteps = Annotated[int, typer.Option(help="The steps after which a game counts as endless.")]


def match(
    game: GameText,
    a: Annotated[str, typer.Argument(help=f"The agent to report on. {AGENT_HELP}")],
    b: Annotated[str, typer.Argument(help="Its opponent.")],
    games: Annotated[
        int | None,
        typer.Option(
            help="How many games to play.", show_default="100, or at most 20,000 with --sprt"
        ),
    ] = None,
    seed: Seed = 0,
    opening: OpeningMoves = None,
    sprt: Annotated[
        tuple[float, float] | None,
        typer.Option(
            metavar="ELO0 ELO1",
            help="Stop once A is shown to lead by ELO1, or by no more than ELO0.",
        ),
    ] = None,
    normalised: Annotated[
        bool, typer.Option("--normalised", help="Take --sprt's bounds as normalised Elo.")
    ] = False,
    record: RecordFile = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    max_steps: MaxSteps = MAX_STEPS,
    plot: Plot = None,
    json: Json = False,
    verify: Verify = True,
) -> None:
    """Find out which of two agents is stronger, from pairs of games with the seats swapped."""
    if normalised and sprt is None:
        raise UsageError("--normalised describes the bounds of --sprt, which is not given.")
    test = None if sprt is None else gamesearch.Sprt(*sprt, normalised=normalised)
    check_plot(plot)
    chosen = choose_game(game)
    (a_name, a_agent), (b_name, b_agent) = choose_agent(a, chosen), choose_agent(b, chosen)
    with _running(jobs, scheduler, record) as options:
        result = gamesearch.match(
            chosen.game,
            a_agent,
            b_agent,
            games=games if games is not None else 20_000 if test else 100,
            seed=seed,
            opening=opening,
            sprt=test,
            names=[a_name, b_name],
            title=chosen.title,
            max_steps=max_steps,
            verify=verify,
            **options,
        )
    (print_json if json else print_text)(result)
    if plot is not None:
        _draw_plot(standings_of([result]), chosen.title, plot)


def tournament(
    game: GameText,
    agents: Annotated[list[str], typer.Argument(help=f"Two or more agents. {AGENT_HELP}")],
    games: Annotated[int, typer.Option(help="How many games each two agents play.")] = 100,
    seed: Seed = 0,
    opening: OpeningMoves = None,
    record: RecordFile = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    max_steps: MaxSteps = MAX_STEPS,
    plot: Plot = None,
    json: Json = False,
    verify: Verify = True,
) -> None:
    """Play a match between every two agents, and rate them all."""
    if len(agents) < 2:
        raise UsageError("A tournament needs two or more agents.")
    check_plot(plot)
    chosen = choose_game(game)
    names, built = zip(*(choose_agent(text, chosen) for text in agents), strict=True)
    with _running(jobs, scheduler, record) as options:
        standings = gamesearch.tournament(
            chosen.game,
            dict(zip(numbered(list(names)), built, strict=True)),
            games=games,
            seed=seed,
            opening=opening,
            title=chosen.title,
            max_steps=max_steps,
            verify=verify,
            **options,
        )
    (print_json if json else print_text)(standings)
    if plot is not None:
        _draw_plot(standings, chosen.title, plot)


def results(
    files: Annotated[list[Path], typer.Argument(help="Files that --record wrote.")],
    plot: Plot = None,
    json: Json = False,
) -> None:
    """Add up saved games, and show the results, the ratings and a cross table."""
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
        _draw_plot(found[0][1], found[0][0].game, plot)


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
        lines[0] += (
            f", and {results.left_out:,} left out (unfinished, repeated or past a sequential test)"
        )
    if standings.matches:
        lines.append(str(standings.matches[0] if len(standings.matches) == 1 else standings))
    for name, utilities in results.solo.items():
        games = counted(len(utilities), "game")
        lines.append(f"{printable(name)}: mean utility {fmean(utilities):.4g} in {games}")
    return "\n".join(lines)


@contextmanager
def _running(
    jobs: int | None, scheduler: str | None, record: Path | None
) -> Iterator[dict[str, Any]]:
    """Start the workers and the progress bar, and yield the arguments that pass them to a match."""
    try:
        with (
            executor_for(jobs, scheduler) as (executor, ahead),
            progress_bar("Games") as progress,
            redirect_stdout(sys.stderr),  # what agents print is no part of the report
        ):
            yield {"executor": executor, "ahead": ahead, "progress": progress, "record": record}
    except KeyboardInterrupt:
        kept = "The same command resumes it." if record else "With --record it could be resumed."
        print(f"Stopped. {kept}", file=sys.stderr)
        raise


@contextmanager
def executor_for(jobs: int | None, scheduler: str | None) -> Iterator[tuple[Executor | None, int]]:
    """Yield the executor that the options ask for, and how many tasks keep it busy."""
    if scheduler is not None and jobs is not None:
        raise UsageError("Give --jobs for this machine or --scheduler for a cluster, not both.")
    if scheduler is not None:
        with _cluster(scheduler) as found:
            yield found
    elif jobs is None or positive_count("--jobs", jobs) == 1:
        yield None, AHEAD
    else:
        if sys.platform == "win32" and jobs > _MOST_JOBS_ON_WINDOWS:
            jobs = _MOST_JOBS_ON_WINDOWS
            warnings.warn(f"Windows allows {jobs} jobs, so that many will play.", stacklevel=1)
        # Forking a process that has threads, as a progress bar does, can deadlock.
        context = multiprocessing.get_context("spawn")
        with ProcessPoolExecutor(jobs, context, _start_worker, (list(loaded_files),)) as pool:
            try:
                yield pool, 4 * jobs
            finally:  # games that are still running are not wanted, and could take minutes
                for worker in multiprocessing.active_children():
                    worker.terminate()


def _start_worker(files: list[Path]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    sys.stdout = sys.stderr
    threading.Thread(target=_end_with_parent, daemon=True).start()
    for path in files:
        load_file(path)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


@contextmanager
def _cluster(address: str) -> Iterator[tuple[Executor, int]]:
    try:
        import cloudpickle
        from distributed import Client
    except ImportError as error:
        raise UsageError(missing_extra("--scheduler", "cluster", error)) from None
    for module in users_modules(list(loaded_files.values())):
        cloudpickle.register_pickle_by_value(module)  # the workers may lack it, or have an old one
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(f"Cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        yield client.get_executor(), max(AHEAD, 4 * sum(client.nthreads().values()))


def check_plot(path: Path | None) -> None:
    """Refuse a plot that could not be drawn, before any game is played."""
    if path is None:
        return
    if path.suffix.lower() not in (".svg", ".png", ".pdf"):
        raise UsageError(
            f"Cannot tell what to draw from the name {path}. End it in .svg, .png or .pdf."
        )
    if not path.parent.is_dir():
        raise UsageError(f"Cannot write {path}: there is no folder {path.parent}.")
    try:
        import matplotlib  # noqa: F401
    except ImportError as error:
        raise UsageError(missing_extra("--plot", "plot", error)) from None


def _draw_plot(standings: Standings, title: str, path: Path) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    rows = [(row.name, row.elo, row.elo_interval) for row in reversed(standings.ratings)]
    rated = [(name, elo, ends) for name, elo, ends in rows if elo is not None and ends is not None]
    if not rated:
        raise UsageError("There are no ratings to plot, as the games do not link all the agents.")
    picture = io.BytesIO()
    with rc_context(PLOT_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        figure = Figure(figsize=(7, 1 + 0.35 * len(rated)))
        axes = figure.subplots()
        for place, (_, elo, (_, high)) in enumerate(rated):
            axes.errorbar(elo, place, xerr=high - elo, fmt="o", color="#1f5fa8", capsize=4)
        axes.set_yticks(range(len(rated)), [_label(name) for name, _, _ in rated])
        axes.set(
            title=_label(title), xlabel="Elo, with 95% intervals", ylim=(-0.6, len(rated) - 0.4)
        )
        axes.grid(color="#e4e4e4")
        kind = path.suffix.lower()[1:]
        undated = {"Date": None} if kind == "svg" else None
        figure.savefig(picture, format=kind, dpi=150, bbox_inches="tight", metadata=undated)
    write_file(path, picture.getvalue())


def _label(name: str) -> str:
    half = _LONGEST_LABEL // 2
    return printable(name if len(name) <= _LONGEST_LABEL else f"{name[:half]}...{name[-half:]}")
