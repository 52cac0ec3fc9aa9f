"""Pig, a game with a die and with cycles, for two or more players.

On your turn, roll as often as you dare, adding each face to the pot. Hold to bank the pot. Roll a
1 and the pot is lost. The first to bank `goal` points wins.
"""

from typing import NamedTuple

from attrs import frozen

from gamesearch import CHANCE, UsageError, replaced

__all__ = ["HOLD", "ROLL", "Pig", "Table"]

# Actions. The outcomes of a roll are the faces, 1 to 6.
ROLL = 0
HOLD = -1

_TURN_WORTH = 8.0  # the points that a well-played turn banks, on average


class Table(NamedTuple):
    """A state of Pig.

    Attributes:
        scores: Each seat's banked points.
        pot: The points at stake in this turn.
        turn: The seat whose turn it is.
        player: Who moves next: the seat `turn`, or `CHANCE` while the die is being rolled.
    """

    scores: tuple[int, ...]
    pot: int
    turn: int
    player: int

    def _repr_html_(self) -> str:
        """For a notebook."""
        pots = replaced(("",) * len(self.scores), self.turn, str(self.pot))
        rows = (
            f"<tr><td>{seat}</td><td>{score}</td><td>{pots[seat]}</td></tr>"
            for seat, score in enumerate(self.scores)
        )
        doing = "is rolling" if self.player == CHANCE else "is to move"
        head = "<tr><th>Seat</th><th>Score</th><th>Pot</th></tr>"
        return f"<table>{head}{''.join(rows)}</table><p>Seat {self.turn} {doing}.</p>"


@frozen
class Pig:
    """The rules. A win is worth 1, and a loss -1.

    Attributes:
        players: The number of seats, 2 or more.
        goal: The points that win.
    """

    players: int = 2
    goal: int = 100

    def __attrs_post_init__(self) -> None:
        for name, number, least in ("players", self.players, 2), ("goal", self.goal, 1):
            if type(number) is not int or number < least:
                raise UsageError(f"Pig's {name} must be an int, {least} or more, not {number!r}.")

    def initial(self) -> Table:
        return Table((0,) * self.players, 0, 0, 0)

    def actions(self, state: Table) -> list[int]:
        """A turn starts with a roll, so that players cannot all pass for ever."""
        return [HOLD, ROLL] if state.pot else [ROLL]

    def outcomes(self, state: Table) -> list[tuple[int, float]]:
        return [(face, 1 / 6) for face in range(1, 7)]

    def apply(self, state: Table, action: int) -> Table:
        scores, pot, turn, _ = state
        if action == ROLL:
            return Table(scores, pot, turn, CHANCE)
        if action > 1:
            return Table(scores, pot + action, turn, turn)
        if action == HOLD:
            scores = replaced(scores, turn, scores[turn] + pot)
        following = (turn + 1) % self.players
        return Table(scores, 0, following, following)

    def is_terminal(self, state: Table) -> bool:
        return max(state.scores) >= self.goal

    def utility(self, state: Table, player: int) -> float:
        return 1.0 if state.scores[player] >= self.goal else -1.0

    def key(self, state: Table) -> tuple[tuple[int, ...], int, int, int]:
        """A pot has no limit, but one that would win is as good as any larger one."""
        scores, pot, turn, player = state
        return scores, min(pot, self.goal - scores[turn]), turn, player

    def estimate(self, state: Table, player: int) -> float:
        """An evaluator: the utility that `player` can expect, from -1 to 1.

        It guesses how many turns each seat still needs. The fewer a seat needs, the larger its
        share of the chance of winning.
        """
        own = total = 0.0
        for seat in range(self.players):
            needed = self.goal - state.scores[seat] - (state.pot if seat == state.turn else 0)
            wait = (seat - state.turn) % self.players / self.players
            speed = 1 / (max(needed, 0) / _TURN_WORTH + wait + 1)
            strength = speed * speed * speed
            total += strength
            if seat == player:
                own = strength
        return 2 * own / total - 1

    def render(self, state: Table) -> str:
        scores = ", ".join(f"seat {seat} has {score}" for seat, score in enumerate(state.scores))
        pot = f" The pot holds {state.pot}." if state.pot else ""
        return f"Of {self.goal} points, {scores}.{pot}"

    def action_name(self, state: Table, action: int) -> str:
        return "roll" if action == ROLL else "hold" if action == HOLD else str(action)
