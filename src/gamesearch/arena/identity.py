"""What to call games and agents."""

import re

import attrs

from gamesearch.arena.agents import Searcher
from gamesearch.errors import shown


def game_name(game: object) -> str:
    text = shown(game, 200)
    return type(game).__name__ if re.search(r" at 0x[0-9a-fA-F]+", text) else text


def agent_name(agent: object) -> str:
    if not isinstance(agent, Searcher):
        return type(agent).__name__
    limits = attrs.asdict(agent.budget, filter=lambda _, limit: limit is not None)
    options = ", ".join(f"{name}={limit}" for name, limit in limits.items())
    return f"{type(agent.engine).__name__}({options})"


def numbered(names: list[str]) -> list[str]:
    """The names, with repeats told apart."""
    unique: list[str] = []
    for name in names:
        options = (name if count == 1 else f"{name} #{count}" for count in range(1, len(names) + 2))
        unique.append(next(option for option in options if option not in unique))
    return unique
