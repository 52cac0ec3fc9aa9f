"""One game between a person and the computer."""

from enum import StrEnum
from random import Random
from time import perf_counter

from gamesearch import Budget, Engine, IllegalActionError, Result, Step
from gamesearch.cli import Quit, Terminal

from .game import BLACK, WHITE, ConnectN, Position

_COLOURS = {WHITE: "white", BLACK: "black"}
_STONE_STYLES = {"W": "bold yellow", "B": "bold blue"}
_HELP = "Type a column's number to drop a stone there, or hint, undo or quit."


class Starter(StrEnum):
    HUMAN = "human"
    COMPUTER = "computer"


class Dialogue:
    def __init__(
        self,
        game: ConnectN,
        engine: Engine[Position, int],
        budget: Budget,
        rng: Random,
        terminal: Terminal,
    ) -> None:
        self._game, self._engine, self._budget, self._rng = game, engine, budget, rng
        self._terminal, self._say = terminal, terminal.say
        self.person = WHITE
        self.steps: list[Step[Position, int]] = []

    def run(self, first: Starter | None) -> None:
        game = self._game
        self._say(f"Get {game.connect} in a row, in any direction, to win. White moves first.")
        try:
            self.person = WHITE if (first or self._ask_starter()) is Starter.HUMAN else BLACK
            self._play(self.person)
        except Quit:
            self._say("Goodbye.")

    def _ask_starter(self) -> Starter:
        while True:
            answer = self._terminal.ask("Who starts, human or computer? ").lower()
            if answer in ("me", "i", "person"):
                return Starter.HUMAN
            for starter in Starter:
                if answer and starter.startswith(answer):
                    return starter
            self._say("Type human (h) to move first, computer (c) to move second, or quit.")

    def _play(self, person: int) -> None:
        game = self._game
        self._say(f"You are {_COLOURS[person]} ({_COLOURS[person][0].upper()}). {_HELP}")
        state = game.initial()
        self._show(state)
        while not game.is_terminal(state):
            state = self._person_moves(state) if state.player == person else self._reply(state)
            self._show(state)
        outcome = game.utility(state, person)
        if outcome == 0:
            self._say("The board is full: it is a draw.")
        elif outcome > 0:
            self._say(f"{_COLOURS[person].capitalize()} wins. You beat the computer!")
        else:
            self._say(f"{_COLOURS[1 - person].capitalize()} wins. The computer beat you.")

    def _show(self, state: Position) -> None:
        self._say(f"\n{self._game.render(state)}\n", _STONE_STYLES)

    def _person_moves(self, state: Position) -> Position:
        """The state after the person's move, or before their last one if they undo it."""
        game, began = self._game, perf_counter()
        while True:
            answer = self._terminal.ask(f"Your move (1-{game.columns}): ").lower()
            if answer in ("h", "hint"):
                result = self._engine.search(state, self._budget)
                self._say(f"Hint: {self._explained(state, result, 'You can expect')}")
            elif answer in ("u", "undo"):
                if len(self.steps) >= 2:
                    self._say("Took back your last move, and the computer's reply.")
                    self.steps.pop()
                    return self.steps.pop().before
                self._say("You have no move to undo.")
            elif answer in ("", "?", "help"):
                self._say(_HELP)
            else:
                try:
                    column = game.parse_action(state, answer)
                except IllegalActionError as mistake:
                    self._say(str(mistake))
                else:
                    return self._step(state, column, None, perf_counter() - began)

    def _reply(self, state: Position) -> Position:
        result = self._engine.search(state, self._budget, rng=self._rng)
        self._say(f"The computer plays {self._explained(state, result, 'It expects')}")
        return self._step(state, result.action, result, result.seconds)

    def _step(
        self, state: Position, column: int, result: Result[int] | None, seconds: float
    ) -> Position:
        self.steps.append(Step(state, column, self._game.apply(state, column), result, seconds))
        return self.steps[-1].after

    def _explained(self, state: Position, result: Result[int], expects: str) -> str:
        if result.exact:
            outcome = "to win" if result.value > 0 else "to lose" if result.value else "a draw"
            outlook = f"{outcome} with best play (proven)"
        else:
            outlook = (
                f"{result.value:+.2f} on a scale of -1 to +1 (estimated at depth {result.depth})"
            )
        nodes = f"{result.nodes} node{'' if result.nodes == 1 else 's'}"
        text = f"column {self._game.action_name(state, result.action)}, after {nodes}."
        text += f"\n{expects} {outlook}."
        if len(result.line) > 1:
            columns = (self._game.action_name(state, action) for action in result.line)
            text += f" Line: {' '.join(columns)}."
        return text
