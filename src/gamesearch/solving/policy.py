"""Reading a solution's tables: the value of a state, and its best move.

States that share a key may have different actions, as mirror images do. So the tables name the
state that a best move leads to, and we apply actions until one leads there.
"""

import math
from contextlib import suppress
from random import Random
from typing import Generic

from attrs import frozen

from gamesearch.engines.base import Halt, Meter
from gamesearch.errors import RulesError, UsageError, shown
from gamesearch.protocols import CHANCE, A, Game, S
from gamesearch.result import Stopped
from gamesearch.solving.key_table import MISSING
from gamesearch.solving.rules import SolverRules
from gamesearch.solving.solver import HINTS
from gamesearch.solving.state_graph import ROUNDING
from gamesearch.solving.tables import Tables
from gamesearch.values import NEGLIGIBLE, clamp

LONGEST_LINE = 1_000


@frozen
class Move(Generic[S, A]):
    """An action that has been applied, and what the tables say of the state after it."""

    action: A
    state: S
    number: int
    value: float  # for seat 0; NaN if the tables lack the state
    distance: int


class Policy(Generic[S, A]):
    """Its values are for seat 0, and include the running score if there is one."""

    def __init__(self, game: Game[S, A], tables: Tables) -> None:
        self.tables = tables
        self.rules = SolverRules(game, tables.packer, by_future_key=tables.by_future_key)
        # With two players and no running score, a value says who is ahead.
        self._has_lead = self.rules.players == 2 and not tables.by_future_key
        self._even = self.rules.even_share(tables.total)
        # Moves to one state may earn different scores, which so wide an error could hide.
        self._tries_all = tables.by_future_key and tables.error > NEGLIGIBLE

    def is_near(self, value: float, other: float) -> bool:
        """Whether one could be a state's value, and the other that of its best move."""
        slack = 2 * self.tables.error + self.tables.rounding
        return math.isclose(value, other, rel_tol=ROUNDING, abs_tol=slack)

    def number(self, state: S) -> int:
        return self.tables.number(self.rules.packed_key(state))

    def known_number(self, state: S) -> int:
        number = self.number(state)
        if number == MISSING:
            raise UsageError(
                f"{shown(state)} is not in this solution, which holds only the states that can be "
                "reached from its start. Solve the game from this one: solve(game, state). If it "
                "can be reached, the game's key merges states whose moves lead to different keys."
            )
        return number

    def value(self, state: S, number: int) -> float:
        value: float = self.tables.values[number]
        return value + self.rules.earned(state, 0) if self.tables.by_future_key else value

    def for_seat(self, value: float, seat: int) -> float:
        rules = self.rules
        if seat == 1:
            is_end = self.tables.total == rules.bottom + rules.top and value == rules.bottom
            value = rules.top if is_end else self.tables.total - value
        return clamp(value, rules.bottom, rules.top) + 0.0

    def move(self, state: S, action: A, meter: Meter) -> Move[S, A]:
        meter.spend_node()
        return self.look_up(action, self.rules.apply(state, action))

    def look_up(self, action: A, child: S) -> Move[S, A]:
        rules = self.rules
        number = self.tables.number(rules.packed_state(child))
        if rules.is_terminal(child):
            return Move(action, child, number, rules.utility(child, 0), 0)
        if number == MISSING:
            return Move(action, child, number, math.nan, 0)
        value, distance = self.value(child, number), self.tables.distances[number]
        return Move(action, child, number, value, distance)

    def likely_actions(self, state: S, number: int) -> list[A]:
        """The legal actions, beginning with the one that was best in the state that was solved."""
        actions, hint = self.rules.legal_actions(state), self.tables.best_moves[number]
        return actions[hint::HINTS] + [a for n, a in enumerate(actions) if n % HINTS != hint]

    def is_best(self, move: Move[S, A], number: int, value: float) -> bool:
        """Whether it leads to the state that the solver chose, or to one that is just as good."""
        tables, chosen = self.tables, self.tables.best_children[number]
        if tables.by_future_key:
            is_equal = self.is_near(move.value, value)
            is_equal &= move.number == chosen or tables.error == 0
        else:
            is_equal = move.value == tables.values[chosen]
        is_drawn = self._has_lead and move.value == self._even
        return is_equal and (is_drawn or move.distance == tables.distances[chosen])

    def rank(self, move: Move[S, A], seat: int) -> tuple[float, int]:
        """The better a move is for `seat`, the lower."""
        if math.isnan(move.value):
            return math.inf, 0
        value = self.for_seat(move.value, seat)
        is_behind = self._has_lead and value < self._even
        return -value, -move.distance if is_behind else move.distance

    def best(self, state: S, meter: Meter, rng: Random | None) -> tuple[Move[S, A], Stopped | None]:
        """A best move. Or if the budget ran out first, the best of those tried, and the reason."""
        number, seat, tried = self.known_number(state), self.rules.mover(state), []
        value, actions = self.value(state, number), self.likely_actions(state, number)
        if rng is not None and meter.room >= len(actions):
            rng.shuffle(actions)
        try:
            for action in actions:
                tried.append(self.move(state, action, meter))
                if not self._tries_all and self.is_best(tried[-1], number, value):
                    return tried[-1], None
        except Halt as halt:
            if not tried:
                raise
            return min(tried, key=lambda move: self.rank(move, seat)), halt.reason
        # States that share a key must have the same value, but need not have the same children.
        chosen = [move for move in tried if self.is_best(move, number, value)]
        best = min(chosen or tried, key=lambda move: self.rank(move, seat))
        if not self.is_near(best.value, value):
            raise RulesError(
                f"The solution gives {shown(state)} a value that none of its actions leads to. "
                "Either the rules have changed since they were solved, or the game's key merges "
                "states that do not play alike. gamesearch check looks for such a key."
            )
        return best, None

    def line(self, state: S, move: Move[S, A], meter: Meter) -> tuple[A, ...]:
        """It ends with the game, at a chance state, where it comes round, or with the budget."""
        line, seen = [move.action], {self.number(state)}
        longest = min(meter.budget.depth or LONGEST_LINE, LONGEST_LINE)
        with suppress(Halt, RulesError):
            while len(line) < longest and move.number not in seen:
                if self.rules.is_terminal(move.state) or move.state.player == CHANCE:
                    break
                seen.add(move.number)
                move, halted = self.best(move.state, meter, None)
                if halted is not None:
                    break
                line.append(move.action)
        return tuple(line)
