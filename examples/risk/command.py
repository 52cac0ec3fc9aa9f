"""The command `gamesearch risk`, and its options."""

from enum import StrEnum
from functools import partial
from pathlib import Path
from random import SystemRandom
from typing import Annotated

import typer

from gamesearch import Recorder, Step, UsageError, play
from gamesearch.cli import Quit, Terminal

from ..listings import RISK
from .agents import NAMES, agent
from .commentary import Commentary
from .game import Risk
from .human import STYLES
from .loading import BUNDLED, load_map
from .picture import draw as draw_position
from .position import PLACE, Action, Position

_AGENTS = ", ".join(NAMES)


class Model(StrEnum):
    THREE = "three"
    EXACT = "exact"


def risk(
    board: Annotated[
        str, typer.Option("--map", help=f"A map file, or one of: {', '.join(BUNDLED)}.")
    ] = "islands",
    dice: Annotated[bool, typer.Option("--dice", help="Decide battles by rolling dice.")] = False,
    model: Annotated[
        Model, typer.Option(case_sensitive=False, help="How the computer reasons about dice.")
    ] = Model.THREE,
    red: Annotated[
        str, typer.Option(help=f"Who moves first: {_AGENTS}, or any agent of gamesearch match.")
    ] = "human",
    blue: Annotated[str, typer.Option(help="Who moves second.")] = "search",
    attacks: Annotated[
        int | None, typer.Option(help="The most attacks in a turn.", show_default="no limit")
    ] = None,
    turn_limit: Annotated[int, typer.Option(help="The turns after which it is a draw.")] = 200,
    nodes: Annotated[
        int | None,
        typer.Option(help="The computer's node limit for a decision.", show_default="by the map"),
    ] = None,
    seconds: Annotated[float | None, typer.Option(help="Its time limit for a decision.")] = None,
    seed: Annotated[int | None, typer.Option(help="Decides the deal and the dice.")] = None,
    record: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Add the game to this file, even unfinished."),
    ] = None,
    draw: Annotated[
        Path | None,
        typer.Option(
            metavar="OUT", help="Keep a picture of the position: .svg, .png, .pdf or .dot."
        ),
    ] = None,
    native: Annotated[
        bool, typer.Option("--native", help="Compile the search. Needs the extra 'native'.")
    ] = False,
) -> None:
    """Play simplified RISK against the computer, or watch two agents."""
    seed = SystemRandom().randrange(10**6) if seed is None else seed
    game = Risk(load_map(board), dice, attacks, turn_limit, seed)
    terminal, names = (
        Terminal(),
        [each.lower() if each.lower() in NAMES else each for each in (red, blue)],
    )
    if not set(names) <= set(NAMES) and (nodes or seconds or native or model is Model.EXACT):
        raise UsageError(
            "--nodes, --seconds, --model and --native are for agents given by a bare name of "
            "RISK's. Give each agent its own options instead, as in search:nodes=500,depth=2."
        )
    title = _title(game, board)
    recorder = None if record is None else Recorder(record, game, title=title)
    commentary, steps = Commentary(game, terminal), list[Step[Position, Action]]()

    def keep_picture() -> None:
        if draw is not None:
            draw_position(game, steps[-1].after if steps else game.initial(), draw)

    def on_step(step: Step[Position, Action]) -> None:
        steps.append(step)
        commentary.tell(step)
        if step.after.phase == PLACE and "human" in names:
            keep_picture()

    try:
        keep_picture()
        if native:
            terminal.say("Compiling the search. The first time for a map takes a few seconds.")
        named = partial(agent, nodes=nodes, seconds=seconds, model=model.value, native=native)
        agents = [(named if name in NAMES else RISK.agent)(name, game) for name in names]
        rule = "dice" if dice else "fixed battles"
        terminal.say(
            f"Red is {names[0]} and blue is {names[1]}, with {rule} (seed {seed}).", STYLES
        )
        opening = "Type help at any time." if "human" in names else game.render(game.initial())
        terminal.say(opening, STYLES)
        played = play(commentary, agents, seed=seed, on_step=on_step, max_steps=10**8)
        commentary.close(played.final)
    except Quit:
        terminal.say("Goodbye.")
    except KeyboardInterrupt:
        terminal.say("\nGoodbye.")
        raise typer.Exit(130) from None
    finally:
        if steps:
            if recorder is not None:
                recorder.save(steps, names, seed=seed)
            keep_picture()


def _title(game: Risk, board: str) -> str:
    """The game's name and options, written as the general commands take them."""
    options = f"map={board},dice={game.dice},attacks={game.attacks},turn_limit={game.turn_limit}"
    return f"risk:{options.replace('=None', '=none')},seed={game.seed}"
