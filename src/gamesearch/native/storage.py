"""AlphaBeta's storage in compiled form, with the methods of `engines.alphabeta.storage`.

A `list` field here is an unchecked array. The runner allocates those that last, filled with zeros.
"""

from collections.abc import Sequence
from typing import Any, Generic

from gamesearch.engines.alphabeta.entries import Ring
from gamesearch.engines.alphabeta.frame import Frame
from gamesearch.engines.alphabeta.storage import E
from gamesearch.layout import Int32
from gamesearch.native.compiler.primitives import array_like, combined, hash_of, prefetch
from gamesearch.native.library.hashing import scrambled
from gamesearch.protocols import A, S

HISTORY_SLOTS = 2**14
FIRST_MASK = 2**10 - 1
_MOST_REFILED = 2**15


def _code(key: Any, tag: int) -> int:
    return scrambled(combined(hash_of(key), tag))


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
        prefetch(self.buckets[_code(key, tag) & self.mask])

    def find(self, key: Any, tag: int) -> E:
        return self.entries[self.slot(key, tag, _code(key, tag)) - 1]

    def claim(self, key: Any, tag: int) -> E:
        code = _code(key, tag)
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
            if entry.tag == tag and entry.key == key:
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
    return 1 << (code >> 26 & 31)


class Stack(Generic[S, A]):
    """A frame's state and moves are in the arena, above those of the frame below it."""

    frames: list[Frame[S, A, Any]]
    deepest: int

    def hold_actions(self, ply: int, actions: Sequence[A]) -> None:
        frame = self.frames[ply]
        frame.moves = moves = array_like(frame.moves, len(actions))
        frame.count, self.deepest = len(actions), max(self.deepest, ply)
        for index, action in enumerate(actions):
            moves[index] = action

    def hold_outcomes(self, ply: int, outcomes: Sequence[tuple[A, float]]) -> None:
        frame, room = self.frames[ply], len(outcomes)
        frame.moves, frame.odds = array_like(frame.moves, room), array_like(frame.odds, room)
        frame.floors, frame.ceilings = array_like(frame.odds, room), array_like(frame.odds, room)
        frame.lows, frame.highs = array_like(frame.odds, room), array_like(frame.odds, room)
        frame.count = 0
        for outcome, odds in outcomes:
            if odds > 0:
                frame.moves[frame.count], frame.odds[frame.count] = outcome, odds
                frame.count += 1

    def promote(self, frame: Frame[S, A, Any], action: A) -> None:
        moves = frame.moves
        for found in range(frame.count):
            move = moves[found]
            if move == action:
                for index in range(found, 0, -1):
                    moves[index] = moves[index - 1]
                moves[0] = move
                return


class History(Generic[A]):
    """Actions that hash alike share their merit, which can only change the order of search."""

    merits: list[int]

    def reward(self, side: bool, action: A, amount: int) -> None:
        self.merits[_code(action, side) % HISTORY_SLOTS] += amount

    def sort(self, side: bool, frame: Frame[Any, A, Any]) -> None:
        moves, merits = frame.moves, array_like(self.merits, frame.count)
        for unsorted in range(frame.count):
            action = moves[unsorted]
            merit = self.merits[_code(action, side) % HISTORY_SLOTS]
            place = unsorted
            while place > 0 and merits[place - 1] < merit:
                moves[place], merits[place] = moves[place - 1], merits[place - 1]
                place -= 1
            moves[place], merits[place] = action, merit
