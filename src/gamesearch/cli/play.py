"""The commands that show one game: `gamesearch play`, `analyse` and `replay`."""

import sys
import warnings
from collections.abc import Mapping, Sequence
from contextlib import nullcontext, redirect_stdout, suppress
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import attrs
import typer

from gamesearch.analysis import line_states, table_of_moves
from gamesearch.arena import records, referee
from gamesearch.arena.agents import cannot_cheat
from gamesearch.arena.file_format import SavedGame
from gamesearch.budget import Budget
from gamesearch.cli.advice import named_probabilities, no_evaluator, paranoia, probability_table
from gamesearch.cli.agents import HUMAN, ChosenGame, choose_agent, usual_opponent
from gamesearch.cli.dialogue import Dialogue
from gamesearch.cli.games import StoredGame, choose_game, stored_game
from gamesearch.cli.moves import after_moves, step_text
from gamesearch.cli.options import AGENT_HELP, GameText, Json
from gamesearch.cli.terminal import Quit, Terminal, print_json, print_text
from gamesearch.errors import UsageError
from gamesearch.hidden import information_notes
from gamesearch.protocols import CHANCE, Agent, Game
from gamesearch.rules import Rules, action_name, players_of, render
from gamesearch.solving.cfr.strategy import Strategy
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
    chosen = choose_game(game)
    for note in information_notes(chosen.game):
        warnings.warn(note, stacklevel=1)
    names, seated = _seated(agents or [HUMAN], chosen)
    recorder = None if record is None else records.Recorder(record, chosen.game, title=chosen.title)
    adviser = partial(_usual_opponent, chosen, seated)
    dialogue = Dialogue(chosen.game, seated, adviser, names=names, seed=seed)
    if json and HUMAN not in names:
        dialogue.terminal = _Unwatched()
    utilities = None
    with redirect_stdout(sys.stderr) if json else nullcontext():  # the JSON must stand alone
        for name, agent in dict(zip(names, seated, strict=True)).items():
            if note := no_evaluator(agent, name):
                dialogue.say(f"{note} Its option evaluator=file.py:name gives it one.")
            if note := paranoia(chosen.game, agent, name):
                dialogue.say(note)
        try:
            dialogue.play()
            utilities = referee.final_utilities(Rules(chosen.game), dialogue.state)
            dialogue.show(dialogue.state)
        except Quit:
            pass
        finally:
            if recorder is not None and (dialogue.steps or utilities):
                recorder.save(dialogue.steps, names, seed=dialogue.seed)
        dialogue.terminal.say(f"{ending(utilities, names)} The seed was {dialogue.seed}.")
    if json:
        moves = [action_name(chosen.game, step.before, step.action) for step in dialogue.steps]
        print_json({"seats": names, "seed": dialogue.seed, "moves": moves, "utilities": utilities})


class _Unwatched(Terminal):
    def say(self, text: str, colours: Mapping[str, str] | None = None) -> None:
        """Print nothing."""


def _seated(texts: list[str], chosen: ChosenGame) -> tuple[list[str], list[Agent[Any, Any] | None]]:
    players = players_of(chosen.game)
    if len(texts) > players:
        raise UsageError(
            f"The game has {counted(players, 'seat')}, but {len(texts)} agents are named."
        )
    if len(texts) < players:
        texts = texts + [usual_opponent(chosen)] * (players - len(texts))
    seats = [
        (HUMAN, None) if text.lower() == HUMAN else choose_agent(text, chosen) for text in texts
    ]
    return [name for name, _ in seats], [agent for _, agent in seats]


def _usual_opponent(chosen: ChosenGame, seated: Sequence[object] = ()) -> Agent[Any, Any]:
    """It advises if no opponent can. One that has an evaluator still lends it."""
    opponent = usual_opponent(chosen)
    owners = (getattr(each, "engine", each) for each in seated)
    for evaluator in filter(callable, (getattr(each, "evaluator", None) for each in owners)):
        with suppress(UsageError):  # the usual opponent may take no evaluator
            return choose_agent(opponent, chosen, evaluator=evaluator)[1]
    return choose_agent(opponent, chosen)[1]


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
    name, searcher = choose_agent(agent or usual_opponent(chosen), chosen)
    if isinstance(searcher, Strategy):
        _print_probabilities(searcher, state, json)
        return
    engine = getattr(searcher, "engine", None)
    if engine is None or not hasattr(engine, "analyse"):
        raise UsageError(f"{name} cannot analyse. Name an engine, such as --agent alphabeta.")
    budget = Budget(nodes, seconds, depth)
    results = engine.analyse(
        state, getattr(searcher, "budget", budget) if budget == Budget() else budget
    )
    if json:
        lines = [line_names(rules, state, result.line) for result in results]
        found = [
            attrs.asdict(result, recurse=False) | {"action": line[0], "line": line}
            for result, line in zip(results, lines, strict=True)
        ]
        print_json({"player": int(state.player), "moves": found})
        return
    whose = f", as {name} judges them from what that seat can see" if cannot_cheat(searcher) else ""
    print_text(
        f"{render(rules, state)}\n\nValues are for seat {state.player}{whose}.\n"
        f"{tabulated(table_of_moves(rules, state, results), left={0, 4})}\n"
        f"{counted(results[0].nodes, 'node')} in {results[0].seconds:.2f} s; "
        f"stopped: {results[0].stopped}."
    )


def _print_probabilities(strategy: Strategy[Any, Any], state: Any, json: bool) -> None:
    if json:
        shares = named_probabilities(strategy, state)
        moves = [{"action": name, "probability": share} for name, share in shares]
        print_json({"player": int(state.player), "moves": moves})
    else:
        print_text(f"{render(strategy.game, state)}\n\n{probability_table(strategy, state)}")


def replay(
    file: Annotated[Path, typer.Argument(help="A file that --record wrote.")],
    number: Annotated[int, typer.Option(help="Which game of the file, counted from 1.")] = 1,
    game: Annotated[
        str | None,
        typer.Option(help="Your own game, as file.py:Class. A saved file never loads code."),
    ] = None,
    json: Json = False,
    step: Annotated[
        bool, typer.Option("--step", help="Wait after each move. You can go back, and ask why.")
    ] = False,
) -> None:
    """Show a saved game, move by move."""
    if step and json:
        raise UsageError("--step is for a person and --json for a program. Give one of them.")
    stored, chosen, saved = stored_game(file, number, game)
    if json:
        moves = [action_name(stored.game, each.before, each.action) for each in stored.steps]
        fields = "seats", "seed", "opening", "movers", "nodes", "seconds", "utilities"
        print_json({"moves": moves} | {name: getattr(saved, name) for name in fields})
        return
    print_text(printable(stored.title))
    if step:
        nobody, adviser = [None] * len(stored.seats), partial(_usual_opponent, chosen)
        dialogue = Dialogue(stored.game, nobody, adviser, names=stored.seats)
        try:
            dialogue.replay(stored.start, stored.steps)
        except Quit:
            return
    else:
        _print_game(stored, saved)
    print_text(printable(ending(saved.utilities, saved.seats)))


def _print_game(stored: StoredGame, saved: SavedGame) -> None:
    game = stored.game
    print_text(f"\n{render(game, stored.start)}\n")
    for index, step in enumerate(stored.steps):
        note = " (random opening)" if index < saved.opening else ""
        note += "" if step.nodes is None else f" ({counted(step.nodes, 'node')})"
        print_text(f"{index + 1}. {printable(step_text(game, step, saved.seats))}{note}")
        if game.is_terminal(step.after) or step.after.player != CHANCE:
            print_text(f"\n{render(game, step.after)}\n")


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
    steps = zip(line_states(game, state, line), line, strict=True)
    return [action_name(game, *step) for step in steps]
