"""Finding the game that the user names, or that a saved file was played with.

A game is registered by an entry point, or else written as `file.py:Class` or `module:Class`, or is
a file in Gambit's format.
"""

import os
from collections.abc import Callable, Mapping, Sequence
from importlib import metadata
from typing import Any

from attrs import field, frozen

from gamesearch.arena import records
from gamesearch.arena.file_format import Header, SavedGame, opened
from gamesearch.arena.referee import Step
from gamesearch.cli.agents import ChosenGame, choose_agent
from gamesearch.cli.specs import build, load_source, load_unlisted, parse_spec
from gamesearch.errors import UsageError, positive_count, shown
from gamesearch.files import AnyPath
from gamesearch.protocols import Agent, Evaluator, Game
from gamesearch.rules import Rules, check_methods
from gamesearch.text import counted, listed


@frozen
class Listing:
    """Offers a game to the commands, through an entry point in the group `gamesearch.games`.

    The entry point can also name just the game's class, if you need none of the rest.

    Attributes:
        game: Builds the game, from the options after its name as keyword arguments.
        evaluator: Gives a game's default evaluator, which the engines use unless told otherwise.
        agents: The game's own agents, by name. Each is built from the game, and from the options
            after its name. They take the place of any general agent of the same name.
        opponent: The agent that plays a person, gives hints and analyses, unless one is named. If
            the game has hidden information, the default is `ismcts` or `equilibrium`.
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
    if text.lower().endswith(".efg") and ("=" not in text or os.path.isfile(text)):
        return _gambit_game(text)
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


def _gambit_game(file: str) -> ChosenGame:
    from gamesearch.trees.tree import read_game_tree  # other games need not wait for it

    return ChosenGame(read_game_tree(os.path.expanduser(file)), None, {}, "alphabeta", file)


def _which_class(file: str) -> str:
    module = load_source(file)
    classes = {name: found for name, found in vars(module).items() if isinstance(found, type)}
    own = [name for name, found in classes.items() if found.__module__ == module.__name__]
    games = [name for name in own if hasattr(classes[name], "apply")]
    if games:
        return f"Name the game in {file}: write {' or '.join(f'{file}:{n}' for n in games)}."
    defined = f"It defines {listed(own)}, but" if own else "It defines"
    return f"Name the game in {file}, as {file}:Class. {defined} no class with a method apply."


@frozen
class StoredGame:
    """One game from a file that `--record` wrote, finished or not, as `read_game` gives it.

    Attributes:
        game: The rules.
        title: The game and its options, as the command line writes them.
        seats: The name of each seat's agent.
        seed: The seed that it was played with, if any.
        start: Its first state.
        steps: Every step from there on.
    """

    game: Game[Any, Any]
    title: str
    seats: Sequence[str]
    seed: int | None
    start: Any
    steps: Sequence[Step[Any, Any]]


@frozen
class _StoredStep(Step[Any, Any]):
    """A file keeps a move's nodes but not its result, and saving the game again must keep them."""

    _nodes: int | None = None

    @property
    def nodes(self) -> int | None:
        return self._nodes


def read_game(path: AnyPath, number: int | None = None) -> StoredGame:
    """Read a saved game of a registered game, and check it against the rules.

    Args:
        path: A file of games.
        number: Which game of the file, counted from 1. By default it is the last.

    Raises:
        FormatError: The file is damaged, or the game does not fit its rules.
        UsageError: There is no such game in it, or its rules are not registered.
    """
    return stored_game(path, number, None)[0]


def stored_game(
    path: AnyPath, number: int | None, rules: str | None
) -> tuple[StoredGame, ChosenGame, SavedGame]:
    """The game, with its listing and its line of the file. `rules` is a spec of the game."""
    with opened(path) as file:
        if number is None:
            number = max(1, sum(saved is not None for _, saved in file))
        wanted, seen = positive_count("--number", number), 0
        for header, saved in file:
            seen += saved is not None
            if saved is not None and seen == wanted:
                chosen = choose_game(rules or _registered_title(header))
                start, bare = records.replay(Rules(chosen.game), saved, file)
                steps = [
                    _StoredStep(step.before, step.action, step.after, None, step.seconds, nodes)
                    for step, nodes in zip(bare, saved.nodes, strict=True)
                ]
                stored = StoredGame(
                    chosen.game, chosen.title, saved.seats, saved.seed, start, steps
                )
                return stored, chosen, saved
    raise UsageError(f"{path} holds {counted(seen, 'game')}, so it has no game {number:,}.")


def _registered_title(header: Header) -> str:
    if header.game.partition(":")[0].lower() not in registered():
        raise UsageError(
            f"These games are of {shown(header.game)}, which is not a registered game. Reading a "
            "file never runs the code that it names, so give the rules to gamesearch replay, with "
            "--game file.py:Class."
        )
    return header.game
