"""The command `gamesearch risk`, and its options."""

import os
import re
import shlex
from collections.abc import Sequence
from enum import StrEnum
from functools import partial
from pathlib import Path
from random import SystemRandom
from typing import Annotated, Any, cast

import typer

from gamesearch import Agent, Recorder, UsageError
from gamesearch.cli import Quit, StoredGame, Terminal, read_game

from ..listings import RISK
from .agents import NAMES, agent
from .commentary import ending
from .dialogue import RiskDialogue
from .game import Risk
from .loading import BUNDLED, load_map
from .picture import draw as draw_position
from .position import Action, Position
from .scripted import Greedy

_AGENTS = ", ".join(NAMES)
_THEN = ", then "
_FOLLOW_A_RULE = "random", "passive", "pacifist", "aggressive"  # and so take no options
# An agent that a saved game may name: a built-in one, with options that load no code.
_HARMLESS = re.compile(
    rf"({'|'.join(NAMES)}|alphabeta|expectiminimax|maxn)"
    r"([:,](native|(nodes|seconds|depth|scale|model|native)=[\w.+-]+))*"
)


class Model(StrEnum):
    THREE = "three"
    EXACT = "exact"


def risk(
    board: Annotated[
        str | None,
        typer.Option(
            "--map", help=f"A map file, or one of: {', '.join(BUNDLED)}.", show_default="islands"
        ),
    ] = None,
    dice: Annotated[bool, typer.Option("--dice", help="Decide battles by rolling dice.")] = False,
    model: Annotated[
        Model, typer.Option(case_sensitive=False, help="How the computer reasons about dice.")
    ] = Model.THREE,
    red: Annotated[
        str | None,
        typer.Option(
            help=f"Who moves first: {_AGENTS}, or any agent of gamesearch match.",
            show_default="human",
        ),
    ] = None,
    blue: Annotated[
        str | None, typer.Option(help="Who moves second.", show_default="search")
    ] = None,
    attacks: Annotated[
        int | None, typer.Option(help="The most attacks in a turn.", show_default="no limit")
    ] = None,
    turn_limit: Annotated[
        int | None, typer.Option(help="The turns after which it is a draw.", show_default="200")
    ] = None,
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
    rolls: Annotated[
        bool, typer.Option("--rolls", help="Show the computer's turns in full, with every roll.")
    ] = False,
    resume: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Go on with a saved game, and add it to the same file."),
    ] = None,
    replay: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Step through a saved game, turn by turn.")
    ] = None,
    number: Annotated[
        int | None,
        typer.Option(help="Which game of that file, counted from 1.", show_default="the last"),
    ] = None,
) -> None:
    """Play simplified RISK against the computer, or watch two agents."""
    if replay and (resume or record or red or blue):
        raise UsageError(
            "--replay only shows a game. Leave out --resume, --record, --red and --blue."
        )
    if file := resume or replay:
        if dice or {board, attacks, turn_limit, seed} != {None}:
            raise UsageError(
                "A saved game has its own rules and seed. Leave out --map, --dice, --attacks, "
                "--turn-limit and --seed."
            )
        stored = _read(file, number, unfinished=resume is not None)
    elif number is not None:
        raise UsageError("--number chooses a game for --resume or --replay.")
    else:
        seed = SystemRandom().randrange(10**6) if seed is None else seed
        board = "islands" if board is None else board
        new = Risk(load_map(board), dice, attacks, 200 if turn_limit is None else turn_limit, seed)
        stored = StoredGame(new, _title(new, board), ("human", "search"), seed, new.initial(), ())
    game = cast(Risk, stored.game)

    exact = model.value if model is Model.EXACT else None
    flags = {"nodes": nodes, "seconds": seconds, "model": exact, "native": native or None}
    options: dict[str, Any] = {name: value for name, value in flags.items() if value is not None}
    seats: list[tuple[str, Agent[Position, Action] | None]] = [("human", None)] * 2
    terminal = Terminal()
    try:
        if native:
            terminal.say("Compiling the search. The first time for a map takes a few seconds.")
        if not replay:
            seats = [
                _seat(game, *each, options) for each in zip((red, blue), stored.seats, strict=True)
            ]
        names, agents = zip(*seats, strict=True)
        adviser = partial(_adviser, game, agents, options)
        dialogue = RiskDialogue(game, agents, adviser, seed=stored.seed, rolls=rolls)
        if draw is not None:
            dialogue.on_show = lambda state: draw_position(game, state, draw)
        if replay:
            dialogue.introduce(stored.seats)
            dialogue.replay(stored.start, stored.steps)
            dialogue.say(ending(game, dialogue.state))
        else:
            _play(dialogue, stored, names, record or resume)
    except Quit:
        terminal.say("Goodbye.")
    except KeyboardInterrupt:
        terminal.say("\nGoodbye.")
        raise typer.Exit(130) from None


def _play(
    dialogue: RiskDialogue, stored: StoredGame, names: Sequence[str], record: Path | None
) -> None:
    """Play the game, and add it to `record` however it ends."""
    recorder = None if record is None else Recorder(record, stored.game, title=stored.title)
    seats = list(map(_handed_over, stored.seats, names)) if stored.steps else names

    def save(file: str) -> str:
        path = os.path.expanduser(file.strip("\"'"))
        keeper = Recorder(path, stored.game, title=stored.title)
        keeper.save(dialogue.steps, seats, seed=dialogue.seed)
        return f"Saved. To go on later: gamesearch risk --resume {shlex.quote(path)}"

    dialogue.save = save
    dialogue.on_show(stored.steps[-1].after if stored.steps else stored.start)  # fail before play
    dialogue.introduce(names)
    try:
        dialogue.play(stored.steps)
    finally:
        if recorder is not None and dialogue.steps and dialogue.steps != list(stored.steps):
            recorder.save(dialogue.steps, seats, seed=dialogue.seed)
        dialogue.on_show(dialogue.state)
    dialogue.show(dialogue.state)
    dialogue.say(ending(cast(Risk, stored.game), dialogue.state))


def _handed_over(old: str, new: str) -> str:
    """A game that changes hands is not tallied as if its last players had played it all."""
    return old if old.split(_THEN)[-1] == new else f"{old}{_THEN}{new}"


def _read(file: Path, number: int | None, *, unfinished: bool) -> StoredGame:
    stored = read_game(file, number)
    which = f"{'The last game' if number is None else f'Game {number:,}'} of {file}"
    if not isinstance(stored.game, Risk):
        raise UsageError(f"{which} is of {stored.title}, not RISK. Choose another with --number.")
    if unfinished and stored.steps and stored.game.is_terminal(stored.steps[-1].after):
        raise UsageError(f"{which} is over. Watch it with --replay, or choose one with --number.")
    return stored


def _seat(
    game: Risk, given: str | None, saved: str, options: dict[str, Any]
) -> tuple[str, Agent[Position, Action] | None]:
    """A seat's agent, or None for a person, and a name from which a resumed game can rebuild it."""
    saved = saved.split(_THEN)[-1]
    text = saved if given is None else given
    if given is None and not _HARMLESS.fullmatch(saved):
        raise UsageError(
            f"The saved game names the agent {saved!r}. Reading a file never runs code that it "
            "names, so give that agent, or another, with --red or --blue."
        )
    if given is not None and given.lower() not in NAMES:
        if options:
            raise UsageError(
                "--nodes, --seconds, --model and --native are for agents given by a bare name of "
                "RISK's. Give each agent its own options instead, as in search:nodes=500,depth=2."
            )
        return text, RISK.agent(text, game)
    name, _, rest = text.lower().partition(":")
    if name == "human":
        return name, None
    settings = {item.partition("=")[0]: item for item in rest.split(",") if item}
    if name not in _FOLLOW_A_RULE:
        settings |= {key: f"{key}={value}" for key, value in options.items()}
    built = RISK.agent(f"{name}:{','.join(settings.values())}", game)
    settings.pop("native", None)  # it plays the same moves, so its games are tallied with the rest
    return f"{name}:{','.join(settings.values())}".removesuffix(":"), built


def _adviser(
    game: Risk, agents: Sequence[object], options: dict[str, Any]
) -> Agent[Position, Action]:
    """It gives the hints if no opponent searches, with `greedy`'s evaluator if that is playing."""
    lent = next((each.evaluator for each in agents if isinstance(each, Greedy)), None)
    return agent("search", game, evaluator=lent, **options)


def _title(game: Risk, board: str) -> str:
    """The game's name and options, written as the general commands take them."""
    options = f"map={board},dice={game.dice},attacks={game.attacks},turn_limit={game.turn_limit}"
    return f"risk:{options.replace('=None', '=none')},seed={game.seed}"
