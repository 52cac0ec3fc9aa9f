"""The wording of a game between a person and the computer."""

from enum import StrEnum
from random import Random

from gamesearch import AlphaBeta, Result, Searcher, Step
from gamesearch.cli import Dialogue, Terminal

from .rules import BLACK, WHITE, PlainConnectN, Position

_COLOURS = {WHITE: "white", BLACK: "black"}
_STONE_STYLES = {"W": "bold yellow", "B": "bold blue"}
_HELP = "Type a column's number to drop a stone there, or hint, why, undo or quit."


class Starter(StrEnum):
    HUMAN = "human"
    COMPUTER = "computer"


def ask_starter(terminal: Terminal) -> Starter:
    while True:
        answer = terminal.ask("Who starts, human or computer? ").lower()
        if answer in ("me", "i", "person"):
            return Starter.HUMAN
        for starter in Starter:
            if answer and starter.startswith(answer):
                return starter
        terminal.say("Type human (h) to move first, computer (c) to move second, or quit.")


class Computer(Searcher[Position, int]):
    """Starts each move with an empty table, so that a move owes nothing to earlier nodes."""

    engine: AlphaBeta[Position, int]

    def choose(self, state: Position, rng: Random, /) -> int:
        self.engine.clear()
        return super().choose(state, rng)


class ConnectDialogue(Dialogue[Position, int]):
    def __init__(
        self, game: PlainConnectN, computer: Computer, person: int, seed: int | None
    ) -> None:
        agents = [None if seat == person else computer for seat in (WHITE, BLACK)]
        super().__init__(game, agents, lambda: computer, seed=seed)
        self._game, self._person = game, person

    def run(self) -> None:
        person = self._person
        self.say(f"You are {_COLOURS[person]} ({_COLOURS[person][0].upper()}).\n{_HELP}")
        if person == BLACK:
            self.show(self.state)
        self.play()
        self.show(self.state)
        outcome = self._game.utility(self.state, person)
        if outcome == 0:
            self.say("The board is full: it is a draw.")
        elif outcome > 0:
            self.say(f"{_COLOURS[person].capitalize()} wins. You beat the computer!")
        else:
            self.say(f"{_COLOURS[1 - person].capitalize()} wins. The computer beat you.")

    def show(self, state: Position) -> None:
        self.terminal.say(f"\n{self._game.render(state)}\n", _STONE_STYLES)

    def offer(self, state: Position) -> None:
        """The numbers under the board are enough."""

    def prompt(self, state: Position) -> str:
        return f"Your move (1-{self._game.columns}): "

    def tell(self, step: Step[Position, int]) -> None:
        if step.result is not None:
            self.say(f"The computer plays {self._explained(step.result, 'It expects')}")
        elif not self._game.is_terminal(step.after):
            self.show(step.after)

    def seat_name(self, seat: int) -> str:
        return _COLOURS[seat]

    def help(self) -> None:
        self.say(f"{_HELP}\nwhy explains the computer's last move, or the hint that you asked for.")

    def hint(self, state: Position, action: int, result: Result[int] | None) -> None:
        assert result is not None, "the computer always searches"
        self.say(f"Hint: {self._explained(result, 'You can expect')}")

    def command(self, text: str) -> bool:
        return super().command({"h": "hint", "u": "undo", "w": "why"}.get(text.lower(), text))

    def _explained(self, result: Result[int], expects: str) -> str:
        if result.exact:
            outcome = "to win" if result.value > 0 else "to lose" if result.value else "a draw"
            outlook = f"{outcome} with best play (proven)"
        elif abs(result.value) >= 0.995:  # it would be printed as 1
            outcome = "win" if result.value > 0 else "loss"
            outlook = f"an unproven {outcome} (estimated at depth {result.depth})"
        else:
            outlook = (
                f"{result.value:+.2f} on a scale of -1 to +1 (estimated at depth {result.depth})"
            )
        nodes = f"{result.nodes} node{'' if result.nodes == 1 else 's'}"
        text = f"column {result.action + 1}, after {nodes}.\n{expects} {outlook}."
        if len(result.line) > 1:
            text += f"\nLine: {' '.join(str(column + 1) for column in result.line)}."
        return text
