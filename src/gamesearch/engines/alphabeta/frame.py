"""One state on the search's stack.

Native mode lays these fields out in memory from their annotations, and compiles the methods.
"""

from typing import Generic, TypeVar

from attrs import define

from gamesearch.engines.layout import Kept
from gamesearch.protocols import A, S
from gamesearch.values import clamp

K = TypeVar("K")  # a table key

# A frame's stages.
ARRIVED = 0  # not yet looked at
OPEN = 1  # has moves left to search
CLOSED = 2  # has its value

# Where a frame's value is expected to fall, beside its window.
BELOW = -1
INSIDE = 0
ABOVE = 1


@define(eq=False, repr=False, init=False)
class Frame(Generic[S, A, K]):
    """All values are for the root's seat.

    A closed frame's `value` is the state's value at `depth` if it lies between `alpha` and `beta`.
    At or below `alpha` it is an upper bound on that, and at or above `beta` a lower bound.
    """

    # The question.
    state: S
    depth: int
    alpha: float
    beta: float
    expected: int
    probed: bool  # a bound on the expected side, from one move alone, is answer enough
    share: float  # a probe's bound that would keep its chance state on course for a cutoff

    # The answer.
    stage: int
    value: float
    floor: float  # the value at this depth lies from floor to ceiling
    ceiling: float
    low: float  # the value at this and every greater depth lies from low to high
    high: float

    # The search of its moves.
    key: K
    player: int
    extended: bool  # its moves cost no depth
    first_node: int
    moves: list[A]
    count: int
    tried: int
    best: int  # the index of the move that last narrowed the window, or -1
    lower: float  # what is left of the window
    upper: float
    moves_low: float  # what the moves prove
    moves_high: float

    # Moves to try first.
    hinted: bool
    hint: A
    has_killer: bool
    killer: Kept[A]  # the last move to cause a cutoff at this height of the stack

    # For a chance state: each outcome's probability, and the answer for it.
    odds: list[float]
    floors: list[float]
    ceilings: list[float]
    lows: list[float]
    highs: list[float]
    proves: bool  # whether lows and highs say anything
    floor_sum: float  # of probability times floor
    ceiling_sum: float
    surplus: float  # of probability times each probe's distance above the window's edge
    probing: bool  # in Star2's first round

    def __init__(self) -> None:
        self.has_killer = False

    def ask(self, depth: int, alpha: float, beta: float, expected: int) -> None:
        self.depth, self.alpha, self.beta, self.stage = depth, alpha, beta, ARRIVED
        self.expected, self.probed = expected, False

    def close_at(self, value: float) -> None:
        self.value = self.floor = self.ceiling = value
        self.stage = CLOSED

    def settled(self) -> bool:
        """Close the frame if what is known already answers its question."""
        if self.floor >= self.beta or self.floor >= self.ceiling:
            self.value = self.floor
        elif self.ceiling <= self.alpha:
            self.value = self.ceiling
        else:
            return False
        self.stage = CLOSED
        return True

    def probe_done(self, maximising: bool) -> bool:
        """Trust the table's move. With none the first is a blind guess, so try for the share."""
        return self.hinted or (self.value >= self.share if maximising else self.value <= self.share)

    def close(self) -> None:
        """Combine what the moves showed with what was known before."""
        if self.moves_low > self.low or self.moves_high < self.high:
            self.take_proof()
        value = self.value
        if not self.floor <= value <= self.ceiling:
            self.value = value = clamp(value, self.floor, self.ceiling)
        if value > self.alpha:
            self.floor = value
        elif self.low > self.floor:
            self.floor = self.low
        if value < self.beta:
            self.ceiling = value
        elif self.high < self.ceiling:
            self.ceiling = self.high
        self.stage = CLOSED

    def close_between(self, floor: float, ceiling: float) -> None:
        """Close a frame whose moves bound its value on both sides."""
        low, high = self.floor, self.ceiling
        self.floor, self.ceiling = clamp(floor, low, high), clamp(ceiling, low, high)
        self.value = self.floor if self.floor >= self.beta else self.ceiling
        self.stage = CLOSED

    def take_proof(self) -> None:
        low, high = self.low, self.high
        self.low, self.high = clamp(self.moves_low, low, high), clamp(self.moves_high, low, high)
