"""`gamesearch play`."""

import sys
from contextlib import nullcontext, redirect_stdout
from pathlib import Path
from typing import Annotated, Any

import typer

from gamesearch.arena import referee
from gamesearch.arena.record import Step
from gamesearch.arena.recorder import Recorder
from gamesearch.cli.agents import HUMAN, choose_agent
from gamesearch.cli.commentary import ending, step_text
from gamesearch.cli.games import Chosen, choose_game
from gamesearch.cli.human import Human
from gamesearch.cli.options import AGENT_HELP, GameText, Json
from gamesearch.cli.output import print_json
from gamesearch.cli.terminal import Quit, Terminal
from gamesearch.errors import UsageError
from gamesearch.protocols import Agent
from gamesearch.rules import action_name, players_of, render
from gamesearch.text import counted


def play(
    game: GameText,
    agents: Annotated[
        list[str] | None,
        typer.Argument(
            help=f"One a seat: human; {AGENT_HELP}",
            show_default="human, and the game's usual opponent in the other seats",
        ),
    ] = None,
    seed: Annotated[
        int | None, typer.Option(help="Decides the dice and the agents' random choices.")
    ] = None,
    record: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Add the game to this file, even unfinished."),
    ] = None,
    json: Json = False,
) -> None:
    """Play one game of anything, or watch agents play it."""
    chosen, terminal = choose_game(game), Terminal()
    names, seated = _seated(agents or [HUMAN], chosen, terminal)
    recorder = None if record is None else Recorder(record, chosen.game, title=chosen.title)
    seed = referee.fresh_seed() if seed is None else seed
    steps: list[Step[Any, Any]] = []
    watched, utilities = not json or HUMAN in names, None

    def on_step(step: Step[Any, Any]) -> None:
        steps.append(step)
        if watched:
            terminal.say(step_text(chosen.game, step, names))

    with redirect_stdout(sys.stderr) if json else nullcontext():
        try:
            played = referee.play(chosen.game, seated, seed=seed, on_step=on_step)
            utilities = played.utilities
            if watched:
                terminal.say(f"\n{render(chosen.game, played.final)}\n")
        except Quit:
            pass
        finally:
            if recorder is not None and (steps or utilities):
                recorder.save(steps, names, seed=seed)
        if watched:
            terminal.say(f"{ending(utilities, names)} The seed was {seed}.")
    if json:
        moves = [action_name(chosen.game, step.before, step.action) for step in steps]
        print_json({"seats": names, "seed": seed, "moves": moves, "utilities": utilities})


def _seated(
    texts: list[str], chosen: Chosen, terminal: Terminal
) -> tuple[list[str], list[Agent[Any, Any]]]:
    players = players_of(chosen.game)
    if len(texts) > players:
        raise UsageError(
            f"The game has {counted(players, 'seat')}, but {len(texts)} agents are named."
        )
    seats: list[tuple[str, Agent[Any, Any]]] = [
        (HUMAN, Human(chosen, terminal)) if text.lower() == HUMAN else choose_agent(text, chosen)
        for text in texts + [chosen.listing.opponent] * (players - len(texts))
    ]
    return [name for name, _ in seats], [agent for _, agent in seats]
