"""The kernel's storage as Python objects. `gamesearch.native.storage` is its compiled form."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import Any, Generic, TypeVar

from gamesearch.engines.alphabeta.entries import Estimate, Proof, Ring
from gamesearch.engines.alphabeta.frame import Frame
from gamesearch.protocols import A, S
from gamesearch.rules import require_hashable

E = TypeVar("E", Proof[Any, Any], Estimate[Any])


class Table(Ring, Generic[E]):
    """At most `size` entries."""

    def __init__(self, blank: Callable[[], E], size: int) -> None:
        self.size = size
        self._blank: Callable[[], E] = blank
        self._missing: E = blank()
        self._missing.reset()
        self.clear()

    def clear(self) -> None:
        self._by_tag: dict[int, dict[Hashable, E]] = defaultdict(dict)
        self.entries: list[E] = []
        self.hand = 0

    def expect(self, key: Hashable, tag: int) -> None:
        """Compiled, this starts fetching the memory that `find` will need."""

    def find(self, key: Hashable, tag: int) -> E:
        """The entry, or a blank one that must not be written to."""
        try:
            return self._by_tag[tag].get(key, self._missing)
        except TypeError:
            require_hashable("state or key", key)
            raise

    def claim(self, key: Hashable, tag: int) -> E:
        """The entry, added if it is missing."""
        index = self._by_tag[tag]
        entry = index.get(key)
        if entry is None:
            # Always a new object, indexed last, so Ctrl-C cannot leave old values under a new key.
            entry = self._blank()
            entry.reset()
            entry.key, entry.tag = key, tag
            if len(self.entries) < self.size:
                self.entries.append(entry)
            else:
                slot = self.victim()
                self._by_tag[self.entries[slot].tag].pop(self.entries[slot].key, None)
                self.entries[slot] = entry
            index[key] = entry
        return entry


class Stack(Generic[S, A]):
    """The frames of the line being searched, and their moves."""

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self.frames: dict[int, Frame[S, A, Any]] = defaultdict(Frame)

    def hold_actions(self, ply: int, actions: Sequence[A]) -> None:
        frame = self.frames[ply]
        frame.moves, frame.count = list(actions), len(actions)

    def hold_outcomes(self, ply: int, outcomes: Sequence[tuple[A, float]]) -> None:
        """Keep the outcomes that can happen, with room for the answers."""
        frame = self.frames[ply]
        frame.moves, frame.odds = [], []
        for outcome, probability in outcomes:
            if (odds := float(probability)) > 0:
                frame.moves.append(outcome)
                frame.odds.append(odds)
        frame.count = len(frame.moves)
        frame.floors, frame.ceilings = frame.odds[:], frame.odds[:]
        frame.lows, frame.highs = frame.odds[:], frame.odds[:]

    def promote(self, frame: Frame[S, A, Any], action: A) -> None:
        """Move `action` to the front, if it is there at all."""
        moves = frame.moves
        if moves[0] != action and action in moves:
            moves.insert(0, moves.pop(moves.index(action)))


class History(Generic[A]):
    """How often each action has caused cutoffs, for the root's seat and for the others."""

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self._merits: tuple[dict[A, int], ...] = (defaultdict(int), defaultdict(int))

    def reward(self, side: bool, action: A, amount: int) -> None:
        self._merits[side][action] += amount

    def sort(self, side: bool, frame: Frame[Any, A, Any]) -> None:
        """Most merit first; equals keep their order."""
        merits = self._merits[side]
        if len(merits) > _MOST_ACTIONS:
            merits.clear()
        try:
            frame.moves.sort(key=merits.__getitem__, reverse=True)
        except TypeError:
            for action in frame.moves:
                require_hashable("action", action)
            raise


_MOST_ACTIONS = 2**15  # keeps memory flat in games that never repeat an action
