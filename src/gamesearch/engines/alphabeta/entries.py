"""What the tables hold, and which entry a full table gives up. Shared by both modes."""

from typing import Any, Generic

from gamesearch.engines.alphabeta.frame import K
from gamesearch.engines.layout import Int32, Kept
from gamesearch.protocols import A
from gamesearch.values import LOSS, WIN

_MOST_REPRIEVES = 8


class Entry(Generic[K]):
    """It is filed under a key and a tag: the root's seat and, for an estimate, the depth."""

    __slots__ = ("credit", "high", "key", "low", "tag")
    key: Kept[K]
    tag: Int32
    credit: Int32  # grows with the work that the entry saves
    low: float  # proven
    high: float


class Proof(Entry[K], Generic[K, A]):
    """What holds of a state from some depth on, and the move to try first."""

    __slots__ = ("estimated", "high_depth", "hint", "hinted", "low_depth")
    low_depth: Int32
    high_depth: Int32
    hint: Kept[A]
    hinted: bool
    estimated: bool  # whether the table of estimates is worth a look

    def reset(self) -> None:
        self.low, self.high = LOSS, WIN
        self.credit = self.low_depth = self.high_depth = 0
        self.hinted = self.estimated = False


class Estimate(Entry[K]):
    """What holds of a state at one depth only."""

    __slots__ = ("ceiling", "floor")
    floor: float
    ceiling: float

    def reset(self) -> None:
        self.low = self.floor = LOSS
        self.high = self.ceiling = WIN
        self.credit = 0


class Ring:
    """Replacement by a clock hand. It never looks at a hash, so every run evicts alike."""

    entries: Any
    size: int
    hand: int

    def victim(self) -> int:
        """The next slot round the ring, sparing for a while the entries that cost the most."""
        for _ in range(_MOST_REPRIEVES):
            self.hand = self.hand + 1 if self.hand + 1 < self.size else 0
            entry = self.entries[self.hand]
            if entry.credit == 0:
                break
            entry.credit >>= 2
        return self.hand
