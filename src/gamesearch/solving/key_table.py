"""The hash table that gives each packed key its number, while solving and in a saved solution."""

from gamesearch.engines.layout import Int32, struct
from gamesearch.solving.keys import Words
from gamesearch.solving.memory import INT32, INT64, zeros

MISSING = -1
_LOW_HALF = 2**32 - 1
_MULTIPLIER = 0x5BD1E995


def hash_code(words: Words) -> int:
    """31 bits. No product passes 63 bits, so that compiled code gets the same."""
    code = _MULTIPLIER
    for word in words:
        code = ((code ^ word) & _LOW_HALF) * _MULTIPLIER
        code ^= code >> 29
    return (code & _LOW_HALF) * _MULTIPLIER >> 24 & 2**31 - 1


@struct
class KeyTable:
    """Open addressing with linear probing. Whole keys are compared."""

    records: list[Int32]  # each state's number, followed by its key
    used: int  # words of `records`
    index: list[int]  # a hash code in the high half, and where its key starts in the low; or 0
    size: int  # of `index`
    old_index: list[int]  # to be filed again, after a change of size
    old_size: int

    def __init__(self, size: int) -> None:
        self.records, self.used = zeros(INT32, size), 0
        self.index, self.size = zeros(INT64, size), size
        self.old_index, self.old_size = self.index, 0

    def find(self, words: Words, code: int) -> int:
        """The key's number, or `MISSING`."""
        place = code * self.size >> 31
        for _ in range(self.size):
            slot = self.index[place]
            if slot == 0:
                break
            if slot >> 32 == code and self.has_key_at(slot & _LOW_HALF, words):
                return self.records[(slot & _LOW_HALF) - 1]
            place = place + 1 if place + 1 < self.size else 0
        return MISSING

    def has_key_at(self, start: int, words: Words) -> bool:
        for word in words:
            if self.records[start] != word:
                return False
            start += 1
        return True

    def add(self, words: Words, code: int, number: int) -> None:
        records, at = self.records, self.used
        records[at] = number
        self.file(code << 32 | at + 1)
        for word in words:
            at += 1
            records[at] = word
        self.used = at + 1

    def file(self, slot: int) -> None:
        place = (slot >> 32) * self.size >> 31
        while self.index[place] != 0:
            place = place + 1 if place + 1 < self.size else 0
        self.index[place] = slot

    def resize(self, size: int) -> None:
        """`refile` must follow. It is a step of its own, so that it can run compiled."""
        self.old_index, self.old_size = self.index, self.size
        self.index, self.size = zeros(INT64, size), size

    def refile(self) -> None:
        for place in range(self.old_size):
            if self.old_index[place] != 0:
                self.file(self.old_index[place])
        self.old_size = 0
