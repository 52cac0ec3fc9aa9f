"""Games, as the command line writes them."""

from collections.abc import Sequence
from importlib import metadata
from typing import Any

from attrs import frozen

from gamesearch.arena.encoding import offered_in
from gamesearch.cli.listing import Listing
from gamesearch.cli.loading import load, load_source
from gamesearch.cli.specs import build, parse_spec
from gamesearch.errors import IllegalActionError, UsageError, shown
from gamesearch.protocols import CHANCE, Game
from gamesearch.rules import Rules, action_name, check_methods, optional_method

GAMES = "gamesearch.games"
_MOST_LISTED = 30


@frozen
class Chosen:
    """A game that the user named, and its listing."""

    title: str
    game: Game[Any, Any]
    listing: Listing
    source: str | None = None  # the user's file or module, unless the game is registered


def registered() -> dict[str, metadata.EntryPoint]:
    return {entry.name: entry for entry in metadata.entry_points(group=GAMES)}


def choose_game(text: str) -> Chosen:
    entries = registered()
    spec = parse_spec(text, entries)
    if spec.target in entries:
        found = entries[spec.target].load()
    elif spec.target.endswith(".py"):
        raise UsageError(_which_class(spec.target))
    elif ":" in spec.target:
        found = load(spec.target)
    else:
        raise UsageError(
            f"There is no game {shown(spec.target)}. Choose from {', '.join(sorted(entries))}, "
            "or write your own as file.py:Class or module:Class."
        )
    if isinstance(found, Listing):
        listing = found
    else:
        listing = Listing(found if callable(found) else lambda: found)
    game = build(spec, listing.game, **spec.options)
    check_methods(game)
    return Chosen(spec.text, game, listing, spec.target.rpartition(":")[0] or None)


def _which_class(file: str) -> str:
    module = load_source(file)
    classes = {name: found for name, found in vars(module).items() if isinstance(found, type)}
    own = [name for name, found in classes.items() if found.__module__ == module.__name__]
    games = [name for name in own if hasattr(classes[name], "apply")]
    if games:
        return f"Name the game in {file}: write {' or '.join(f'{file}:{n}' for n in games)}."
    defined = f"It defines {listed(own)}, but" if own else "It defines"
    return f"Name the game in {file}, as {file}:Class. {defined} no class with a method apply."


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


def read_action(rules: Rules[Any, Any], state: Any, text: str) -> Any:
    """By the game's `parse_action`, or else by name, or by the start of one."""
    offered, parse = offered_in(rules, state), optional_method(rules.game, "parse_action")
    if parse is not None and state.player != CHANCE:
        if (action := parse(state, text)) not in offered:
            raise IllegalActionError(f"{shown(text, 40)} is not legal here.")
        return action
    names = [action_name(rules.game, state, action) for action in offered]
    typed = _loosely(text)
    for found in (
        [index for index, name in enumerate(names) if name == text],
        [index for index, name in enumerate(names) if _loosely(name) == typed],
        [i for i, name in enumerate(names) if typed.isalpha() and _loosely(name).startswith(typed)],
    ):
        if len(found) == 1:
            return offered[found[0]]
        if found:
            options = listed([names[index] for index in found])
            raise IllegalActionError(f"{shown(text, 40)} could be any of: {options}.")
    raise IllegalActionError(f"{shown(text, 40)} is not one of: {listed(names)}.")


def listed(names: Sequence[str]) -> str:
    rest = len(names) - _MOST_LISTED
    comma = "; " if any("," in name for name in names) else ", "
    return comma.join(names[:_MOST_LISTED]) + (f" and {rest:,} more" if rest > 0 else "")


def _loosely(name: str) -> str:
    """So that `1 2` and `1,2` name the action `(1, 2)`."""
    return " ".join(name.casefold().translate(str.maketrans("(),'", "    ")).split())
