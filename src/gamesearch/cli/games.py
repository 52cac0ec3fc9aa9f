"""Finding the game that the user names, and reading the moves that they type.

A game is registered by an entry point, or else written as `file.py:Class` or `module:Class`.
"""

from collections.abc import Callable, Mapping, Sequence
from importlib import metadata
from typing import Any

from attrs import field, frozen

from gamesearch.arena.referee import offered_in
from gamesearch.cli.agents import ChosenGame, choose_agent
from gamesearch.cli.specs import build, load_source, load_unlisted, parse_spec
from gamesearch.errors import IllegalActionError, UsageError, shown
from gamesearch.protocols import CHANCE, Agent, Evaluator, Game
from gamesearch.rules import Rules, action_name, check_methods, optional_method

_MOST_LISTED = 30


@frozen
class Listing:
    """Offers a game to the commands, through an entry point in the group `gamesearch.games`.

    The entry point can also name just the game's class, if you need none of the rest.

    Attributes:
        game: Builds the game, from the options after its name as keyword arguments.
        evaluator: Gives a game's default evaluator, which the engines use unless told otherwise.
        agents: The game's own agents, by name. Each is built from the game, and from the options
            after its name. They take the place of any general agent of the same name.
        opponent: The agent that plays a person, gives hints and analyses, unless one is named.
    """

    game: Callable[..., Game[Any, Any]]
    evaluator: Callable[[Any], Evaluator[Any]] | None = None
    agents: Mapping[str, Callable[..., Agent[Any, Any]]] = field(factory=dict)
    opponent: str = "alphabeta"

    def agent(self, text: str, game: Game[Any, Any]) -> Agent[Any, Any]:
        """The agent that `text` names, as the general commands read it."""
        return choose_agent(text, ChosenGame(game, self.evaluator, self.agents, self.opponent))[1]


def registered() -> dict[str, metadata.EntryPoint]:
    return {entry.name: entry for entry in metadata.entry_points(group="gamesearch.games")}


def choose_game(text: str) -> ChosenGame:
    """Build the game that a spec describes, such as `pig:goal=50`."""
    entries = registered()
    spec = parse_spec(text, entries)
    if spec.target in entries:
        found = entries[spec.target].load()
    elif spec.target.endswith(".py"):
        raise UsageError(_which_class(spec.target))
    else:
        found = load_unlisted("game", spec, entries)
    if isinstance(found, Listing):
        listing = found
    else:
        listing = Listing(found if callable(found) else lambda: found)
    game = build(spec, listing.game, **spec.options)
    check_methods(game)
    source = spec.target.rpartition(":")[0] or None
    return ChosenGame(game, listing.evaluator, listing.agents, listing.opponent, spec.text, source)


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
    """Read a move with the game's `parse_action`, or else by its name or the start of its name."""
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
    """Drop case and punctuation, so that `1 2` and `1,2` both name the action `(1, 2)`."""
    return " ".join(name.casefold().translate(str.maketrans("(),'", "    ")).split())
