"""The compiled forms of what AlphaBeta's kernel keeps in Python's lists and dicts.

A `list` field here is an unchecked array. Those that last are allocated by `alphabeta.py`, and
start as zeros. `clear` and `new_search` are run by Python, and the other methods are compiled.
"""

from collections.abc import Sequence
from typing import Any, Generic

from gamesearch.engines.alphabeta.move_ordering import MoveList
from gamesearch.engines.alphabeta.star import ChanceNode
from gamesearch.engines.alphabeta.transposition_table import (
    E,
    Estimate,
    Proof,
    TranspositionTable,
    slot_to_evict,
)
from gamesearch.engines.base import UNLIMITED
from gamesearch.engines.layout import Byte, Int32
from gamesearch.native.compiler.classes import outline
from gamesearch.native.compiler.comparisons import HASH_SEED
from gamesearch.native.compiler.primitives import advanced, array_like, combined, hash_of, prefetch
from gamesearch.native.library.hashing import scrambled
from gamesearch.native.structs import zero
from gamesearch.protocols import A
from gamesearch.values import LOSS, WIN, Bounds

HISTORY_SLOTS = 2**14
FIRST_MASK = 2**10 - 1
LOOKAHEAD = 16  # slots
RECENT_WORDS = 2**14
PATIENCE = 1_000
_LARGEST_CACHED = 2**16
_MOST_REFILED = 2**17
_SLOT = 2**32 - 1


def code_of(key: Any, tag: int) -> int:
    return scrambled(combined(combined(HASH_SEED, tag), hash_of(key)))


class NativeTable(TranspositionTable[A], Generic[A]):
    """Asks for memory some time before it is read, since waiting for it is most of a probe."""

    proofs: "NativeEntries[Proof[Any, Any]]"  # type: ignore[assignment]
    estimates: "NativeEntries[Estimate[Any]]"  # type: ignore[assignment]

    def prefetch(self, key: Any, view: int) -> None:
        self.proofs.prefetch(key, view)

    def probe(
        self,
        key: Any,
        view: int,
        depth: int,
        bounds: Bounds,
        proven: Bounds,
        moves: MoveList[A],
        earned: float,
    ) -> None:
        if depth != UNLIMITED:
            self.estimates.prefetch(key, depth * self.views + view)
        super().probe(key, view, depth, bounds, proven, moves, earned)

    def new_search(self) -> None:
        for entries in self.proofs, self.estimates:
            zero(entries.recent, RECENT_WORDS)
            entries.patience = PATIENCE


class NativeEntries(Generic[E]):
    """Entries fill up in order, and are found by linear probing in an index that grows with them.

    Waiting for memory is most of a lookup's cost. So a miss reads only `marks`, and an eviction
    reads no other entry. Whole keys are compared.

    In a large table even `marks` is slow to read. While what earlier searches left there is of no
    use, `find` trusts a Bloom filter of this search's keys. `find_or_add` still looks, by which
    time the memory has been fetched, and so sees at once if old entries become useful again.
    """

    slots: list[E]  # the one before the first stays blank
    size: int
    hand: int
    marks: list[Byte]  # for each place in the index, some bits of its hash; or 0 if it is empty
    index: list[int]  # a hash in the high half, and a slot, from 1, in the low half
    codes: list[Int32]  # each slot's hash, so that filing it again costs the same for any key
    mask: int
    widest_mask: int
    used: int
    recent: list[int]  # the Bloom filter, with one bit for a key
    patience: int  # lookups to go, before old entries are taken to be of no use

    def clear(self) -> None:
        if self.used:
            zero(self.marks, self.mask + 1)
        self.used = self.hand = 0
        self.mask = min(FIRST_MASK, self.widest_mask)

    def prefetch(self, key: Any, tag: int) -> None:
        place = code_of(key, tag) & self.mask
        prefetch(advanced(self.marks, place))
        prefetch(advanced(self.index, place))

    def find(self, key: Any, tag: int) -> E:
        code = code_of(key, tag)
        self.patience -= 1
        if self.patience < 0 and self.mask > _LARGEST_CACHED and not self.is_recent(code):
            return self.slots[-1]
        return self.slots[self.slot(key, tag, code) - 1]

    def is_recent(self, code: int) -> bool:
        return self.recent[(code >> 6) % RECENT_WORDS] >> (code & 63) & 1 != 0

    def note_recent(self, code: int) -> None:
        self.recent[(code >> 6) % RECENT_WORDS] |= 1 << (code & 63)

    def find_or_add(self, key: Any, tag: int) -> E:
        code = code_of(key, tag)
        slot = self.slot(key, tag, code)
        self.note_recent(code)
        if slot != 0:
            return self.slots[slot - 1]
        if self.used < self.size:
            if self.mask < self.widest_mask and 2 * self.used > self.mask:
                self.widen()
            self.used += 1
            slot = self.used
        else:
            slot = slot_to_evict(self) + 1
            self.unlink(slot)
        entry = self.slots[slot - 1]
        entry.reset()
        entry.key, entry.tag = key, tag
        self.codes[slot] = code
        self.link(slot)
        return entry

    def slot(self, key: Any, tag: int, code: int) -> int:
        place = code & self.mask
        while (mark := self.marks[place]) != 0:
            if mark == _mark(code) and self.index[place] >> 32 == code:
                entry = self.slots[(self.index[place] & _SLOT) - 1]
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
        self.prefetch_slot(slot + LOOKAHEAD)  # victims come in order
        gap = self.codes[slot] & mask
        while index[gap] & _SLOT != slot:
            gap = (gap + 1) & mask
        place = (gap + 1) & mask
        while marks[place] != 0:
            if (place - (index[place] >> 32)) & mask >= (place - gap) & mask:
                marks[gap], index[gap], gap = marks[place], index[place], place
            place = (place + 1) & mask
        marks[gap] = 0

    def prefetch_slot(self, slot: int) -> None:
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
            self.prefetch_slot(slot + LOOKAHEAD)
            self.link(slot)


def _mark(code: int) -> int:
    return (code >> 24) - 128


class NativeMoveList(MoveList[A], Generic[A]):
    """A frame's moves are in the arena, above those of the frame below it."""

    def fill(self, actions: Sequence[A]) -> None:
        self.actions = held = array_like(self.actions, len(actions))
        self.count, self.tried = len(actions), 0
        for index, action in enumerate(actions):
            held[index] = action

    def move_to_front(self, action: A) -> None:
        actions = self.actions
        for found in range(self.count):
            move = actions[found]
            if move == action:
                for index in range(found, 0, -1):
                    actions[index] = actions[index - 1]
                actions[0] = move
                return


class NativeHistory(Generic[A]):
    """Actions that hash alike share their rewards, which can only change the order of search."""

    rewards: list[int]

    def clear(self) -> None:
        zero(self.rewards, HISTORY_SLOTS)

    def reward(self, maximising: bool, action: A, amount: int) -> None:
        self.rewards[code_of(action, maximising) % HISTORY_SLOTS] += amount

    def sort(self, maximising: bool, moves: MoveList[A]) -> None:
        """An insertion sort, which keeps equals in order as Python's sort does."""
        actions, rewards = moves.actions, array_like(self.rewards, moves.count)
        for unsorted in range(moves.count):
            action = actions[unsorted]
            reward = self.rewards[code_of(action, maximising) % HISTORY_SLOTS]
            place = unsorted
            while place > 0 and rewards[place - 1] < reward:
                actions[place], rewards[place] = actions[place - 1], rewards[place - 1]
                place -= 1
            actions[place], rewards[place] = action, reward


class NativeChanceNode(ChanceNode[A], Generic[A]):
    def fill(self, outcomes: Sequence[tuple[A, float]]) -> float:
        bounds, proven, room = self.bounds, self.proven, len(outcomes)
        self.outcomes, self.odds = array_like(self.outcomes, room), array_like(self.odds, room)
        bounds.lower, bounds.upper = array_like(self.odds, room), array_like(self.odds, room)
        proven.lower, proven.upper = array_like(self.odds, room), array_like(self.odds, room)
        count, total = 0, 0.0
        for outcome, odds in outcomes:
            if odds > 0:
                self.outcomes[count], self.odds[count] = outcome, odds
                bounds.lower[count] = proven.lower[count] = LOSS
                bounds.upper[count] = proven.upper[count] = WIN
                count, total = count + 1, total + odds
        self.count = count
        return total
