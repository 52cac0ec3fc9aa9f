"""The kernel's storage in compiled form, with the methods of `engines.alphabeta.storage`.

A `list` field here is an unchecked array in memory that the runner allocates, filled with zeros.
"""

from collections.abc import Sequence
from typing import Any, Generic

from gamesearch.engines.alphabeta.entries import Int32, Ring
from gamesearch.engines.alphabeta.frame import Frame
from gamesearch.engines.alphabeta.storage import E
from gamesearch.native.words import identical, prefetch, scrambled
from gamesearch.protocols import A, S

MOST_MOVES = 4_000_000  # held at once, along one line
NUMBERS_PER_MOVE = 5
HISTORY_SLOTS = 2**14
FIRST_MASK = 2**10 - 1
_MOST_REFILED = 2**15


class Bucket:
    first: Int32  # slots in chains count from 1, and 0 ends one
    marks: Int32  # a bit for each key in the chain, so that a miss seldom reads an entry


class Table(Ring, Generic[E]):
    """Entries fill up in order, chained from an index that grows with them.

    Waiting for memory is most of a lookup's cost, and this keeps a short search within the
    processor's cache. Whole keys are compared.
    """

    entries: list[E]  # the one before the first stays blank
    buckets: list[Bucket]
    links: list[Int32]
    codes: list[Int32]  # each slot's hash, so that filing it again costs the same for any key
    mask: int
    widest_mask: int
    used: int

    def expect(self, key: Any, tag: int) -> None:
        prefetch(self.buckets[scrambled(key, tag) & self.mask])

    def find(self, key: Any, tag: int) -> E:
        return self.entries[self.slot(key, tag, scrambled(key, tag)) - 1]

    def claim(self, key: Any, tag: int) -> E:
        code = scrambled(key, tag)
        slot = self.slot(key, tag, code)
        if slot != 0:
            return self.entries[slot - 1]
        if self.used < self.size:
            if self.mask < self.widest_mask and 2 * self.used > self.mask:
                self.widen()
            self.used += 1
            slot = self.used
        else:
            slot = self.victim() + 1
            self.unlink(slot)
        entry = self.entries[slot - 1]
        entry.reset()
        entry.key, entry.tag = key, tag
        self.codes[slot] = code
        self.link(slot)
        return entry

    def slot(self, key: Any, tag: int, code: int) -> int:
        bucket = self.buckets[code & self.mask]
        slot = bucket.first if bucket.marks & _mark(code) else 0
        while slot != 0:
            entry = self.entries[slot - 1]
            if entry.tag == tag and identical(entry.key, key):
                break
            slot = self.links[slot]
        return slot

    def link(self, slot: int) -> None:
        code = self.codes[slot]
        bucket = self.buckets[code & self.mask]
        self.links[slot], bucket.first = bucket.first, slot
        bucket.marks |= _mark(code)

    def unlink(self, evicted: int) -> None:
        """Build its chain again without it, and so without its mark."""
        bucket = self.buckets[self.codes[evicted] & self.mask]
        slot, bucket.first, bucket.marks = bucket.first, 0, 0
        while slot != 0:
            following = self.links[slot]
            if slot != evicted:
                self.link(slot)
            slot = following

    def widen(self) -> None:
        """The last step comes early, while filing every entry again is too quick to be noticed."""
        for index in range(self.mask + 1):
            self.buckets[index].first = self.buckets[index].marks = 0
        wider = 8 * self.mask + 7 if self.used < _MOST_REFILED else self.widest_mask
        self.mask = min(wider, self.widest_mask)
        for slot in range(1, self.used + 1):
            self.link(slot)


def _mark(code: int) -> int:
    return 1 << (code >> 27 & 31)


class Stack(Generic[S, A]):
    """Each frame's moves follow those of the frame below it, in one pool."""

    frames: list[Frame[S, A, Any]]
    starts: list[int]  # for each ply, where its moves start
    moves: list[A]
    numbers: list[float]
    deepest: int
    overflowed: bool

    def hold_actions(self, ply: int, actions: Sequence[A]) -> None:
        frame = self.reserve(ply, len(actions))
        moves = frame.moves
        for index, action in enumerate(actions):
            moves[index] = action

    def hold_outcomes(self, ply: int, outcomes: Sequence[tuple[A, float]]) -> None:
        room = len(outcomes)
        frame = self.reserve(ply, room)
        numbers: Any = self.numbers
        numbers = numbers + NUMBERS_PER_MOVE * self.starts[ply]
        frame.odds, frame.floors, frame.ceilings = numbers, numbers + room, numbers + 2 * room
        frame.lows, frame.highs = numbers + 3 * room, numbers + 4 * room
        frame.count = 0
        for outcome, odds in outcomes:
            if odds > 0:
                frame.moves[frame.count], frame.odds[frame.count] = outcome, odds
                frame.count += 1

    def reserve(self, ply: int, count: int) -> Frame[S, A, Any]:
        start = self.starts[ply]
        if start + count > MOST_MOVES:
            self.overflowed = True
            raise MemoryError
        self.starts[ply + 1] = start + count
        self.deepest = max(self.deepest, ply)
        frame = self.frames[ply]
        frame.moves, frame.count = self.moves + start, count  # type: ignore[operator]
        return frame

    def promote(self, frame: Frame[S, A, Any], action: A) -> None:
        moves = frame.moves
        for found in range(frame.count):
            if identical(moves[found], action):
                for index in range(found, 0, -1):
                    moves[index] = moves[index - 1]
                moves[0] = action
                return


class History(Generic[A]):
    """Actions that hash alike share their merit, which can only change the order of search."""

    merits: list[int]
    sorted_merits: list[int]

    def reward(self, side: bool, action: A, amount: int) -> None:
        self.merits[scrambled(action, side) % HISTORY_SLOTS] += amount

    def sort(self, side: bool, frame: Frame[Any, A, Any]) -> None:
        moves, merits = frame.moves, self.sorted_merits
        for unsorted in range(frame.count):
            action = moves[unsorted]
            merit = self.merits[scrambled(action, side) % HISTORY_SLOTS]
            place = unsorted
            while place > 0 and merits[place - 1] < merit:
                moves[place], merits[place] = moves[place - 1], merits[place - 1]
                place -= 1
            moves[place], merits[place] = action, merit
