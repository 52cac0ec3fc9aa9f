"""One game between a person and the computer."""

from enum import StrEnum
from random import Random

from gamesearch import Budget, Engine, IllegalActionError, Result

from .game import BLACK, WHITE, ConnectN, Position
from .terminal import Quit, Terminal

_COLOURS = {WHITE: "white", BLACK: "black"}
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
        self._turns: list[Position] = []  # where the person has moved, for undo

    def run(self, first: Starter | None) -> None:
        game = self._game
        self._say(f"Get {game.connect} in a row, in any direction, to win. White moves first.")
        try:
            self._play(WHITE if (first or self._ask_starter()) is Starter.HUMAN else BLACK)
        except Quit:
            self._say("Goodbye.")

    def _ask_starter(self) -> Starter:
        while True:
            answer = self._terminal.ask("Who starts, human or computer? ")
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
        self._terminal.show_board(game.render(state))
        while not game.is_terminal(state):
            state = self._person_moves(state) if state.player == person else self._reply(state)
            self._terminal.show_board(game.render(state))
        outcome = game.utility(state, person)
        if outcome == 0:
            self._say("The board is full: it is a draw.")
        elif outcome > 0:
            self._say(f"{_COLOURS[person].capitalize()} wins. You beat the computer!")
        else:
            self._say(f"{_COLOURS[1 - person].capitalize()} wins. The computer beat you.")

    def _person_moves(self, state: Position) -> Position:
        """The state after the person's move, or before their last one if they undo it."""
        game = self._game
        while True:
            answer = self._terminal.ask(f"Your move (1-{game.columns}): ")
            if answer in ("h", "hint"):
                result = self._engine.search(state, self._budget)
                self._say(f"Hint: {self._explained(state, result, 'You can expect')}")
            elif answer in ("u", "undo"):
                if self._turns:
                    self._say("Took back your last move, and the computer's reply.")
                    return self._turns.pop()
                self._say("You have no move to undo.")
            elif answer in ("", "?", "help"):
                self._say(_HELP)
            else:
                try:
                    column = game.parse_action(state, answer)
                except IllegalActionError as mistake:
                    self._say(str(mistake))
                else:
                    self._turns.append(state)
                    return game.apply(state, column)

    def _reply(self, state: Position) -> Position:
        result = self._engine.search(state, self._budget, rng=self._rng)
        self._say(f"The computer plays {self._explained(state, result, 'It expects')}")
        return self._game.apply(state, result.action)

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
