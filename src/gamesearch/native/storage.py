"""AlphaBeta's storage in compiled form, with the methods of `engines.alphabeta.storage`.

A `list` field here is an unchecked array. The runner allocates those that last, filled with zeros.
"""

from collections.abc import Sequence
from typing import Any, Generic

from gamesearch.engines.alphabeta.entries import Ring
from gamesearch.engines.alphabeta.frame import Frame
from gamesearch.engines.alphabeta.storage import E
from gamesearch.engines.layout import Byte, Int32
from gamesearch.native.compiler.classes import outline
from gamesearch.native.compiler.comparisons import HASH_SEED
from gamesearch.native.compiler.primitives import advanced, array_like, combined, hash_of, prefetch
from gamesearch.native.library.hashing import scrambled
from gamesearch.protocols import A, S

HISTORY_SLOTS = 2**14
FIRST_MASK = 2**10 - 1
LOOKAHEAD = 16  # slots
RECENT_WORDS = 2**14
PATIENCE = 1_000
_LARGEST_CACHED = 2**16
_MOST_REFILED = 2**17
_SLOT = 2**32 - 1


def _code(key: Any, tag: int) -> int:
    return scrambled(combined(combined(HASH_SEED, tag), hash_of(key)))


class Table(Ring, Generic[E]):
    """Entries fill up in order, and are found by linear probing in an index that grows with them.

    Waiting for memory is most of a lookup's cost. So a miss reads only `marks`, and an eviction
    reads no other entry. Whole keys are compared.

    In a large table even `marks` is slow to read. While what earlier searches left there is of no
    use, `find` trusts a Bloom filter of this search's keys. `claim` still looks, by which time the
    memory has been fetched, and so sees at once if old entries become useful again.
    """

    entries: list[E]  # the one before the first stays blank
    marks: list[Byte]  # for each place in the index, some bits of its hash; or 0 if it is empty
    index: list[int]  # a hash in the high half, and a slot, from 1, in the low half
    codes: list[Int32]  # each slot's hash, so that filing it again costs the same for any key
    mask: int
    widest_mask: int
    used: int
    recent: list[int]  # the Bloom filter, with one bit for a key
    patience: int  # lookups to go, before old entries are taken to be of no use

    def expect(self, key: Any, tag: int) -> None:
        place = _code(key, tag) & self.mask
        prefetch(advanced(self.marks, place))
        prefetch(advanced(self.index, place))

    def find(self, key: Any, tag: int) -> E:
        code = _code(key, tag)
        self.patience -= 1
        if self.patience < 0 and self.mask > _LARGEST_CACHED and not self.is_recent(code):
            return self.entries[-1]
        return self.entries[self.slot(key, tag, code) - 1]

    def is_recent(self, code: int) -> bool:
        return self.recent[(code >> 6) % RECENT_WORDS] >> (code & 63) & 1 != 0

    def claim(self, key: Any, tag: int) -> E:
        code = _code(key, tag)
        slot = self.slot(key, tag, code)
        self.recent[(code >> 6) % RECENT_WORDS] |= 1 << (code & 63)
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
        place = code & self.mask
        while (mark := self.marks[place]) != 0:
            if mark == _mark(code) and self.index[place] >> 32 == code:
                entry = self.entries[(self.index[place] & _SLOT) - 1]
                if entry.tag == tag and entry.key == key:
                    if not self.is_recent(code):
                        self.patience = PATIENCE
                    return self.index[place] & _SLOT
            place = (place + 1) & self.mask
        return 0

    def link(self, slot: int) -> None:
        code = self.codes[slot]
        place = code & self.mask
        while self.marks[place] != 0:
            place = (place + 1) & self.mask
        self.marks[place], self.index[place] = _mark(code), code << 32 | slot

    def unlink(self, slot: int) -> None:
        """Each later word of the run moves back into the gap, unless that is before its home."""
        marks, index, mask = self.marks, self.index, self.mask
        self.expect_slot(slot + LOOKAHEAD)  # victims come in order
        gap = self.codes[slot] & mask
        while index[gap] & _SLOT != slot:
            gap = (gap + 1) & mask
        place = (gap + 1) & mask
        while marks[place] != 0:
            if (place - (index[place] >> 32)) & mask >= (place - gap) & mask:
                marks[gap], index[gap], gap = marks[place], index[place], place
            place = (place + 1) & mask
        marks[gap] = 0

    def expect_slot(self, slot: int) -> None:
        place = self.codes[slot] & self.mask
        prefetch(advanced(self.marks, place))
        prefetch(advanced(self.index, place))
        prefetch(advanced(self.index, place + 4))

    @outline
    def widen(self) -> None:
        """The last step comes early, while filing every entry again is too quick to be noticed."""
        for place in range(self.mask + 1):
            self.marks[place] = 0
        wider = 8 * self.mask + 7 if self.used < _MOST_REFILED else self.widest_mask
        self.mask = min(wider, self.widest_mask)
        for slot in range(1, self.used + 1):
            self.expect_slot(slot + LOOKAHEAD)
            self.link(slot)


def _mark(code: int) -> int:
    return (code >> 24) - 128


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
