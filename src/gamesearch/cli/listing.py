"""How a package offers a game to the commands."""

from collections.abc import Callable, Mapping
from typing import Any

from attrs import field, frozen

from gamesearch.protocols import Agent, Evaluator, Game


@frozen
class Listing:
    """What an entry point in the group `gamesearch.games` names. A game's class alone also does.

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
        from gamesearch.cli.agents import choose_agent
        from gamesearch.cli.games import Chosen

        return choose_agent(text, Chosen("", game, self))[1]
