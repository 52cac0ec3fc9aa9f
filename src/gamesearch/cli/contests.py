"""`gamesearch match` and `gamesearch tournament`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Annotated, Any

import typer

from gamesearch.arena import contests
from gamesearch.arena.identity import numbered
from gamesearch.arena.referee import MAX_STEPS
from gamesearch.arena.sprt import Sprt
from gamesearch.arena.standings import standings_of
from gamesearch.cli.agents import choose_agent
from gamesearch.cli.executors import executor_for
from gamesearch.cli.games import choose_game
from gamesearch.cli.options import AGENT_HELP, GameText, Json, Plot
from gamesearch.cli.output import print_json, print_text, progress_bar
from gamesearch.cli.plot import check_plot
from gamesearch.cli.plot import plot as draw_plot
from gamesearch.errors import UsageError

Seed = Annotated[int, typer.Option(help="Decides every start, roll and random choice.")]
Opening = Annotated[
    int | None,
    typer.Option(
        help="How many random moves begin each pair.",
        show_default="a few; none if the game deals its start",
    ),
]
Record = Annotated[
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
    a: Annotated[str, typer.Argument(help=f"The agent to report on: {AGENT_HELP}")],
    b: Annotated[str, typer.Argument(help="Its opponent.")],
    games: Annotated[
        int | None,
        typer.Option(help="How many to play.", show_default="100, or at most 20,000 with --sprt"),
    ] = None,
    seed: Seed = 0,
    opening: Opening = None,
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
    record: Record = None,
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
    test = None if sprt is None else Sprt(*sprt, normalised=normalised)
    check_plot(plot)
    chosen = choose_game(game)
    (a_name, a_agent), (b_name, b_agent) = choose_agent(a, chosen), choose_agent(b, chosen)
    with _venue(jobs, scheduler, record) as venue:
        result = contests.match(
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
            **venue,
        )
    (print_json if json else print_text)(result)
    if plot is not None:
        draw_plot(standings_of([result]), chosen.title, plot)


def tournament(
    game: GameText,
    agents: Annotated[list[str], typer.Argument(help=f"Two or more, each one of: {AGENT_HELP}")],
    games: Annotated[int, typer.Option(help="How many each two agents play.")] = 100,
    seed: Seed = 0,
    opening: Opening = None,
    record: Record = None,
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
    with _venue(jobs, scheduler, record) as venue:
        standings = contests.tournament(
            chosen.game,
            dict(zip(numbered(list(names)), built, strict=True)),
            games=games,
            seed=seed,
            opening=opening,
            title=chosen.title,
            max_steps=max_steps,
            verify=verify,
            **venue,
        )
    (print_json if json else print_text)(standings)
    if plot is not None:
        draw_plot(standings, chosen.title, plot)


@contextmanager
def _venue(
    jobs: int | None, scheduler: str | None, record: Path | None
) -> Iterator[dict[str, Any]]:
    try:
        with (
            executor_for(jobs, scheduler) as (executor, ahead),
            progress_bar("Games") as progress,
            redirect_stdout(sys.stderr),
        ):  # what agents print is no part of the report
            yield {"executor": executor, "ahead": ahead, "progress": progress, "record": record}
    except KeyboardInterrupt:
        kept = "The same command resumes it." if record else "With --record it could be resumed."
        print(f"Stopped. {kept}", file=sys.stderr)
        raise
