"""Reading the moves that a person types, and telling them of the moves that are made."""

from collections.abc import Sequence
from typing import Any

from gamesearch.analysis import value_text
from gamesearch.arena.referee import Step, offered_in
from gamesearch.errors import IllegalActionError, UsageError, shown
from gamesearch.protocols import CHANCE, Game
from gamesearch.result import Result
from gamesearch.rules import Rules, action_name, move_name, optional_method, spelt
from gamesearch.text import counted, listed


def step_text(game: Game[Any, Any], step: Step[Any, Any], names: Sequence[str]) -> str:
    action, seat = move_name(game, step.before, step.action), step.before.player
    if seat == CHANCE:
        return f"Chance: {action}"
    reasons = "" if step.result is None else f" ({outlook(game, step.result)})"
    return f"Seat {seat}, {names[seat]}: {action}{reasons}"


def outlook(game: Game[Any, Any], result: Result[Any]) -> str:
    basis = "proven" if result.exact else f"estimated at depth {result.depth}"
    value = value_text(game, result, "+.3g") if result.value else "0"
    value = value if value.startswith("unproven") else f"value {value}"
    return f"{value}, {basis}, after {counted(result.nodes, 'node')}"


def after_moves(game: Game[Any, Any], moves: Sequence[str]) -> Any:
    """The state that named actions and outcomes lead to from the start."""
    rules, state = Rules(game), game.initial()
    for number, text in enumerate(moves, 1):
        if game.is_terminal(state):
            raise UsageError(f"The game is over before move {number}, {shown(text)}.")
        try:
            state = game.apply(state, read_action(rules, state, text))
        except ValueError as error:
            raise UsageError(f"Move {number}: {error}") from None
    return state


def spellings(game: Game[Any, Any], state: Any, action: Any) -> list[str]:
    """The ways to type an action. The last two differ from the first only if it holds an Enum."""
    name = action_name(game, state, action)
    others = [spelt(action, part) for part in ("name", "value")]
    return [name, *(name if other is action else str(other) for other in others)]


def read_action(rules: Rules[Any, Any], state: Any, text: str) -> Any:
    """Read a move with the game's `parse_action`, or else by its name or the start of its name."""
    offered, parse = offered_in(rules, state), optional_method(rules.game, "parse_action")
    if parse is not None and state.player != CHANCE:
        if (action := parse(state, text)) not in offered:
            raise IllegalActionError(f"{shown(text, 40)} is not legal here.")
        return action
    names = [move_name(rules.game, state, action) for action in offered]
    ways, typed = [spellings(rules.game, state, action) for action in offered], _loosely(text)
    fits = (
        lambda way: way == text,
        lambda way: _loosely(way) == typed,
        lambda way: typed.isalpha() and _loosely(way).startswith(typed),
    )
    # The closest fit decides, and at each closeness the names on the screen come first.
    for fit in fits:
        for choices in [[name] for name in names], ways:
            found = [index for index, each in enumerate(choices) if any(map(fit, each))]
            if len(found) == 1:
                return offered[found[0]]
            if found:
                options = listed([names[index] for index in found])
                raise IllegalActionError(f"{shown(text, 40)} could be any of: {options}.")
    raise IllegalActionError(f"{shown(text, 40)} is not one of: {listed(names)}.")


def _loosely(name: str) -> str:
    """Drop case and punctuation, so that `1 2` and `1,2` both name the action `(1, 2)`."""
    return " ".join(name.casefold().translate(str.maketrans("(),'_", "     ")).split())
