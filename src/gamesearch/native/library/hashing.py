"""The hash table behind dicts and sets. Its arithmetic wraps round, unchecked."""

from typing import Any, Generic, TypeVar

from gamesearch.engines.layout import Int32
from gamesearch.native.compiler.classes import outline
from gamesearch.native.compiler.primitives import (
    admit,
    advanced,
    array_like,
    as_tuple,
    c_function,
    copy,
    float_bits,
    grown,
    hash_of,
    is_mutable,
    same,
    small_code,
)

K = TypeVar("K")

CODES = 256  # for small values; see `small_code`
_MOST_SCANNED = 8  # keys, before there is an index


def scrambled(code: int) -> int:
    """31 bits, each of which depends on every bit of the code."""
    code = (code ^ code >> 32 & 0xFFFFFFFF) * -0x61C8864680B583EB
    return code >> 33 & 0x7FFFFFFF


def float_hash(number: float) -> Any:
    if c_function("llvm.floor.f64", number) != number or number - number != 0:
        return float_bits(number)
    return int(number)


class Keys(Generic[K]):
    """Keys in the order of their arrival, found by linear probing once there are many."""

    entries: list[K]
    size: int
    room: int
    slots: list[Int32]  # each is a place in `entries` plus 1, or else 0
    mask: int
    shared: bool  # with Python, which would not see a change

    def home(self, key: Any) -> int:
        """A small key is its own hash, so the cells of a board never collide."""
        code: int = small_code(self.entries, key)
        return code if 0 <= code < CODES else scrambled(hash_of(key)) & self.mask

    def find(self, key: Any) -> int:
        """Its place, or -1."""
        if self.mask != 0:
            slot = self.home(key)
            while (place := self.slots[slot] - 1) >= 0 and not same(self.entries[place], key):
                slot = (slot + 1) & self.mask
            return place
        if is_mutable(key):
            hash_of(key)  # which fails if it is a list
        for place in range(self.size):
            if same(self.entries[place], key):
                return place
        return -1

    def push(self, key: K) -> None:
        """Add a key that is not there."""
        admit(self.entries, key)
        if self.size == self.room:
            self.grow()
        self.entries[self.size] = key
        self.size += 1
        if self.mask != 0:
            self.slots[self.slot_holding(0, key)] = self.size

    @outline
    def grow(self) -> None:
        room = max(_MOST_SCANNED, 4 * self.room)
        self.entries, self.room = grown(self.entries, self.room, room), room
        if room > _MOST_SCANNED and 2 * room > self.mask + 1:
            count = max(CODES, 2 * room)
            self.slots, self.mask = array_like(self.slots, count), count - 1
            self.index_all()

    @outline
    def copy_keys(self, other: Any) -> None:
        """Into a table that has never had any."""
        self.size, self.room, self.mask = other.size, other.room, other.mask
        self.entries = array_like(self.entries, self.room)
        copy(self.entries, 0, as_tuple(other.entries, self.size))
        if self.mask != 0:
            self.slots = array_like(self.slots, self.mask + 1)
            copy(self.slots, 0, as_tuple(other.slots, self.mask + 1))

    @outline
    def drop(self, place: int) -> None:
        self.size -= 1
        if place < self.size:
            copy(
                self.entries, place, as_tuple(advanced(self.entries, place + 1), self.size - place)
            )
            self.index_all()
        elif self.mask != 0:  # the latest key is in no other's way
            self.slots[self.slot_holding(place + 1, self.entries[place])] = 0

    def slot_holding(self, wanted: int, key: K) -> int:
        slot = self.home(key)
        while self.slots[slot] != wanted:
            slot = (slot + 1) & self.mask
        return slot

    @outline
    def index_all(self) -> None:
        if self.mask != 0:
            slots = self.slots
            for slot in range(self.mask + 1):
                slots[slot] = 0
            for place in range(self.size):
                self.slots[self.slot_holding(0, self.entries[place])] = place + 1
