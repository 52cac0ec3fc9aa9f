"""Saying what happens in a game."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from gamesearch.arena.record import Step
from gamesearch.protocols import CHANCE, Game
from gamesearch.result import Result
from gamesearch.rules import action_name
from gamesearch.text import counted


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
    """The last action is not applied, so naming every move of a large game costs little."""
    states = accumulate(line[:-1], game.apply, initial=state)
    return [action_name(game, *step) for step in zip(states, line, strict=False)]
