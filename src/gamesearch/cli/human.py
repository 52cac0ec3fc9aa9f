"""A person in a seat of any game."""

from random import Random
from typing import Any

from gamesearch.cli.agents import choose_agent
from gamesearch.cli.commentary import outlook
from gamesearch.cli.games import Chosen, listed, read_action
from gamesearch.cli.terminal import Terminal
from gamesearch.protocols import Agent
from gamesearch.rules import Rules, action_name, render


class Human:
    def __init__(self, chosen: Chosen, terminal: Terminal) -> None:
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
            _, self._adviser = choose_agent(self._chosen.listing.opponent, self._chosen)
        name = action_name(self._chosen.game, state, self._adviser.choose(state, Random(0)))
        result = getattr(self._adviser, "last_result", None)
        return f"Hint: {name}" + (f" ({outlook(result)})" if result else "")
