"""What an algorithm provides for deepening to drive it."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Generic

from attrs import define, field, frozen

from gamesearch.engines.meter import Halt, Meter
from gamesearch.protocols import A, S
from gamesearch.rules import Rules
from gamesearch.values import LOSS, WIN

# A linked list of actions, so that a step added to a long line copies nothing.
Line = tuple[Any, "Line"] | None

# The depth of a search that has no horizon, and so asks for no estimates.
BOTTOMLESS = 2**30


@frozen
class Score:
    """A state's value at some depth. At every greater depth it stays from `low` to `high`."""

    value: float
    low: float = LOSS
    high: float = WIN
    line: Line = field(default=None, eq=False, repr=False)

    @property
    def proven(self) -> bool:
        return self.low >= self.high

    @property
    def decisive(self) -> bool:
        return self.value in (WIN, LOSS)


@define(eq=False)
class Move(Generic[S, A]):
    """An action at the root. It is applied once, however many passes search it."""

    action: A
    state: S | None = None
    terminal: bool = False
    # The latest line found below it, as (action, state after).
    sequel: list[tuple[A, S]] = field(factory=list)


class Search(ABC, Generic[S, A]):
    """One call of an engine. Its values are for `seat`."""

    prunes: ClassVar[bool]
    ties_to_first: ClassVar[bool] = False

    def __init__(self, rules: Rules[S, A], meter: Meter, root: S, seat: int) -> None:
        self.rules = rules.watched(meter.check_clock) if meter.timed else rules
        self.meter = meter
        self.root = root
        self.seat = seat

    @abstractmethod
    def score(self, state: S, depth: int, alpha: float = LOSS, beta: float = WIN) -> Score:
        """Look `depth` decisions ahead of `state`.

        A value between `alpha` and `beta` is the state's value at that depth. One at or below
        `alpha` may be only an upper bound on it, and one at or above `beta` only a lower bound.
        """

    @abstractmethod
    def line(self, move: Move[S, A], score: Score, depth: int) -> tuple[A, ...]:
        """The play that gives `move` its score, as far as the budget allows."""

    def apply(self, state: S, action: A) -> S:
        self.meter.spend_node()
        return self.rules.apply(state, action)

    def after(self, move: Move[S, A]) -> S:
        if move.state is None:
            state = self.apply(self.root, move.action)
            self.rules.check_state(state)
            move.terminal = self.rules.is_terminal(state)
            if not move.terminal:
                self.rules.mover(state)
            move.state = state
        return move.state

    def guess(self) -> Score:
        """The root's value when nothing has been searched."""
        return Score(guess(self.rules, self.meter, self.root, self.seat))


def guess(rules: Rules[S, A], meter: Meter, state: S, player: int) -> float:
    """The evaluator's estimate, or the middle of the range if there is no time to ask."""
    try:
        meter.check_clock()
        return rules.estimate(state, player)
    except Halt:
        return rules.middle


def below(depth: int) -> int:
    """The depth that is left after a decision."""
    return depth if depth == BOTTOMLESS else depth - 1
