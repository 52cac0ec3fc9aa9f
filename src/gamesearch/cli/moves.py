"""Naming moves and results for a person, and reading the moves that they type."""

from collections.abc import Sequence
from enum import Enum
from itertools import accumulate
from typing import Any

from gamesearch.arena.referee import offered_in
from gamesearch.errors import IllegalActionError, UsageError, shown
from gamesearch.protocols import CHANCE, Game
from gamesearch.result import Result
from gamesearch.rules import Rules, action_name, optional_method, utility_range_of
from gamesearch.text import counted, listed


def move_name(game: Game[Any, Any], state: Any, action: Any) -> str:
    """The game's `action_name`, or else the action itself, with an Enum's member by its name."""
    if optional_method(game, "action_name") is None:
        return str(_spelt(action, "name"))
    return action_name(game, state, action)


def _spelt(action: Any, part: str) -> object:
    """The action with each member of an Enum replaced by that `part` of it: its name or value."""
    if isinstance(action, Enum):
        return action if getattr(action, part) is None else getattr(action, part)
    if isinstance(action, tuple) and any(isinstance(item, Enum) for item in action):
        return f"({', '.join(str(_spelt(item, part)) for item in action)})"
    return action


def line_states(game: Game[Any, Any], state: Any, line: Sequence[Any]) -> list[Any]:
    """The state in which each action of a principal variation is played."""
    return list(accumulate(line[:-1], game.apply, initial=state))


def value_text(game: Game[Any, Any], result: Result[Any], style: str) -> str:
    """An unproven value never reads as a certain win, though a model may take it for one."""
    (bottom, top), text = utility_range_of(game), format(result.value, style)
    if not result.exact and bottom == -top and text != format(0.0, style):
        ends = {format(top, style): "likely win", format(bottom, style): "likely loss"}
        return ends.get(text, text)
    return text


def outlook(game: Game[Any, Any], result: Result[Any]) -> str:
    basis = "proven" if result.exact else f"estimated at depth {result.depth}"
    value = value_text(game, result, "+.3g") if result.value else "0"
    value = value if value.startswith("likely") else f"value {value}"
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
    others = [_spelt(action, part) for part in ("name", "value")]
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
