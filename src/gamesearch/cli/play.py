"""The commands that show one game: `gamesearch play`, `analyse` and `replay`.

After the commands come `Human`, the agent that asks a person, and the wording of the commentary.
"""

import sys
from collections.abc import Sequence
from contextlib import nullcontext, redirect_stdout
from itertools import accumulate
from pathlib import Path
from random import Random
from typing import Annotated, Any

import attrs
import typer

from gamesearch.arena import records, referee
from gamesearch.arena.file_format import GameFile, Header, SavedGame, opened
from gamesearch.arena.referee import Step
from gamesearch.budget import Budget
from gamesearch.cli.agents import HUMAN, ChosenGame, choose_agent
from gamesearch.cli.games import after_moves, choose_game, listed, read_action, registered
from gamesearch.cli.options import AGENT_HELP, GameText, Json
from gamesearch.cli.terminal import Quit, Terminal, print_json, print_text
from gamesearch.errors import UsageError, positive_count, shown
from gamesearch.protocols import CHANCE, Agent, Game
from gamesearch.result import Result
from gamesearch.rules import Rules, action_name, players_of, render
from gamesearch.text import counted, printable, tabulated


def play(
    game: GameText,
    agents: Annotated[
        list[str] | None,
        typer.Argument(
            help=f"Who sits in each seat: human, or an agent. {AGENT_HELP}",
            show_default="human, and the game's usual opponent in the other seats",
        ),
    ] = None,
    seed: Annotated[
        int | None, typer.Option(help="Decides the dice and the agents' random choices.")
    ] = None,
    record: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Add the game to this file, even if unfinished."),
    ] = None,
    json: Json = False,
) -> None:
    """Play one game yourself, or watch agents play it."""
    chosen, terminal = choose_game(game), Terminal()
    names, seated = _seated(agents or [HUMAN], chosen, terminal)
    recorder = None if record is None else records.Recorder(record, chosen.game, title=chosen.title)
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
    texts: list[str], chosen: ChosenGame, terminal: Terminal
) -> tuple[list[str], list[Agent[Any, Any]]]:
    players = players_of(chosen.game)
    if len(texts) > players:
        raise UsageError(
            f"The game has {counted(players, 'seat')}, but {len(texts)} agents are named."
        )
    seats: list[tuple[str, Agent[Any, Any]]] = [
        (HUMAN, Human(chosen, terminal)) if text.lower() == HUMAN else choose_agent(text, chosen)
        for text in texts + [chosen.opponent] * (players - len(texts))
    ]
    return [name for name, _ in seats], [agent for _, agent in seats]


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
        int | None, typer.Option(help="Search at most this many nodes in all.")
    ] = None,
    seconds: Annotated[float | None, typer.Option(help="Search for at most this long.")] = None,
    depth: Annotated[
        int | None, typer.Option(help="Look at most this many decisions ahead.")
    ] = None,
    json: Json = False,
) -> None:
    """Show the value of every move in a position, and the play expected after it."""
    chosen = choose_game(game)
    rules, state = chosen.game, after_moves(chosen.game, moves or [])
    if rules.is_terminal(state):
        raise UsageError("The game is over in this position, so there is no move to value.")
    if state.player == CHANCE:
        raise UsageError("Chance moves next in this position. Add its outcome to the moves.")
    name, searcher = choose_agent(agent or chosen.opponent, chosen)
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


def replay(
    file: Annotated[Path, typer.Argument(help="A file that --record wrote.")],
    number: Annotated[int, typer.Option(help="Which game of the file, counted from 1.")] = 1,
    game: Annotated[
        str | None,
        typer.Option(help="Your own game, as file.py:Class. A saved file never loads code."),
    ] = None,
    json: Json = False,
) -> None:
    """Show a saved game, move by move."""
    number, seen = positive_count("--number", number), 0
    with opened(file) as games:
        for header, saved in games:
            seen += saved is not None
            if saved is not None and seen == number:
                _show_game(choose_game(game or _registered_title(header)), saved, games, json)
                return
    raise UsageError(f"{file} holds {counted(seen, 'game')}, so it has no game {number:,}.")


def _registered_title(header: Header) -> str:
    if header.game.partition(":")[0].lower() not in registered():
        raise UsageError(
            f"These games are of {shown(header.game)}, which is not a registered game. Reading a "
            "file never runs the code that it names, so give the rules with --game file.py:Class."
        )
    return header.game


def _show_game(chosen: ChosenGame, saved: SavedGame, file: GameFile, json: bool) -> None:
    game = chosen.game
    origin, steps = records.replay(Rules(game), saved, file)
    if json:
        moves = [action_name(game, step.before, step.action) for step in steps]
        fields = "seats", "seed", "opening", "movers", "nodes", "seconds", "utilities"
        print_json({"moves": moves} | {name: getattr(saved, name) for name in fields})
        return
    print_text(f"{printable(chosen.title)}\n\n{render(game, origin)}\n")
    for index, (step, nodes) in enumerate(zip(steps, saved.nodes, strict=True)):
        note = " (random opening)" if index < saved.opening else ""
        note += "" if nodes is None else f" ({counted(nodes, 'node')})"
        print_text(f"{index + 1}. {printable(step_text(game, step, saved.seats))}{note}")
        if game.is_terminal(step.after) or step.after.player != CHANCE:
            print_text(f"\n{render(game, step.after)}\n")
    print_text(printable(ending(saved.utilities, saved.seats)))


class Human:
    """An agent that shows the position to a person, and asks for their move."""

    def __init__(self, chosen: ChosenGame, terminal: Terminal) -> None:
        self._chosen, self._terminal = chosen, terminal
        self._rules = Rules(chosen.game)
        self._adviser: Agent[Any, Any] | None = None

    def choose(self, state: Any, rng: Random, /) -> Any:
        game, say = self._chosen.game, self._terminal.say
        names = [action_name(game, state, each) for each in game.actions(state)]
        say(f"\n{render(game, state)}\n\nMoves: {listed(names)}")
        while True:
            answer = self._terminal.ask(f"Your move, in seat {state.player}: ")
            command = "" if answer in names else answer.lower() or "help"
            if command in ("?", "help"):
                say(f"Type hint, quit or a move: {listed(names)}")
            elif command == "hint":
                say(self._hint(state))
            else:
                try:
                    return read_action(self._rules, state, answer)
                except ValueError as mistake:
                    say(str(mistake))

    def _hint(self, state: Any) -> str:
        if self._adviser is None:
            _, self._adviser = choose_agent(self._chosen.opponent, self._chosen)
        name = action_name(self._chosen.game, state, self._adviser.choose(state, Random(0)))
        result = getattr(self._adviser, "last_result", None)
        return f"Hint: {name}" + (f" ({outlook(result)})" if result else "")


def step_text(game: Game[Any, Any], step: Step[Any, Any], names: Sequence[str]) -> str:
    action, seat = action_name(game, step.before, step.action), step.before.player
    if seat == CHANCE:
        return f"Chance: {action}"
    reasons = "" if step.result is None else f" ({outlook(step.result)})"
    return f"Seat {seat}, {names[seat]}: {action}{reasons}"


def outlook(result: Result[Any]) -> str:
    basis = "proven" if result.exact else f"estimated at depth {result.depth}"
    value = f"{result.value:+.3g}" if result.value else "0"
    return f"value {value}, {basis}, after {counted(result.nodes, 'node')}"


def ending(utilities: Sequence[float] | None, names: Sequence[str]) -> str:
    if utilities is None:
        return "The game is unfinished."
    best = [seat for seat, utility in enumerate(utilities) if utility == max(utilities)]
    payoffs = ", ".join(f"{utility:g}" for utility in utilities)
    if len(utilities) == 1:
        return f"The game is over. Utility: {payoffs}."
    verdict = f"Seat {best[0]}, {names[best[0]]}, wins" if len(best) == 1 else "It is a draw"
    return f"{verdict}. Utilities: {payoffs}."


def line_names(game: Game[Any, Any], state: Any, line: Sequence[Any]) -> list[str]:
    """Name the actions of a principal variation. The last is not applied, which saves time."""
    states = accumulate(line[:-1], game.apply, initial=state)
    return [action_name(game, *step) for step in zip(states, line, strict=False)]
