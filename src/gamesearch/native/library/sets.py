"""Sets and frozensets. Small ints, letters, Enums and pairs of coordinates are held as bits.

Those come first when a set is looped over, in order. The rest follow as they were added.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, Generic

from gamesearch.native.compiler.classes import inline, outline, stands_for
from gamesearch.native.compiler.primitives import (
    admit,
    admit_all,
    as_words,
    count_ones,
    from_code,
    hash_of,
    is_mutable,
    same_items,
    small_code,
    trailing_zeros,
    trap,
    will_change,
)
from gamesearch.native.compiler.types import FIRST_SYMBOL
from gamesearch.native.library.hashing import CODES, K, Keys, scrambled

_WORDS = CODES // 64


def int_code(value: Any) -> int:
    if isinstance(value, int | float):
        return int(value) if 0 <= value < CODES and value == int(value) else -1
    if hasattr(value, "denominator"):
        trap("a Fraction is looked for among ints")
    return -1


def char_code(value: Any) -> int:
    return ord(value[0]) if isinstance(value, str) and len(value) == 1 else -1


def member_code(items: Any, members: dict[Any, Any], value: Any) -> Any:
    return small_code(items, members.get(value))


def symbol_number(text: str, numbers: dict[str, int]) -> int:
    return ord(text) if len(text) == 1 else numbers.get(text, -1)


def symbol_code(number: int) -> int:
    return number if number < 128 else number - FIRST_SYMBOL + 128 if number >= FIRST_SYMBOL else -1


def pair_code(value: Any) -> int:
    if not isinstance(value, tuple) or len(value) != 2:
        return -1
    first, second = int_code(value[0]), int_code(value[1])
    return 16 * first + second if 0 <= first | second < 16 else -1


@inline
def _is_set(value: object) -> bool:
    return isinstance(value, set | frozenset)


class Bits:
    word0: int
    word1: int
    word2: int
    word3: int


@stands_for(set, frozenset)
class Set(Keys[K], Bits, Generic[K]):
    def __init__(self, items: Iterable[K] = (), /) -> None:
        self.absorb(items)

    def contents(self) -> tuple[K, ...]:
        """In an order that does not depend on the set's history."""
        return tuple(sorted(self, key=hash_of) if self.size > 1 else list(self))

    def restore(self, items: Iterable[K]) -> None:
        self.absorb(items)

    @inline
    def matches(self, other: Any) -> Any:
        """Whether the bits of both stand for the same values. It is known at compile time."""
        return _is_set(other) and same_items(self.entries, other.entries)

    def __len__(self) -> int:
        bits: int = count_ones(self.word0) + count_ones(self.word1)
        return int(bits + count_ones(self.word2) + count_ones(self.word3) + self.size)

    def __bool__(self) -> bool:
        return self.word0 | self.word1 | self.word2 | self.word3 | self.size != 0

    def __contains__(self, item: object) -> bool:
        code = small_code(self.entries, item)
        if is_mutable(item):
            hash_of(item)  # which fails if it is a list
        if 0 <= code < CODES:
            return bool(as_words(self)[code >> 6] >> (code & 63) & 1)
        return self.size != 0 and self.has_entry(item)

    @outline
    def has_entry(self, item: object) -> bool:
        return self.find(item) >= 0

    def __iter__(self) -> Iterator[K]:
        word, bits, place, size = 0, self.word0, 0, len(self)
        while True:
            while bits == 0 and word < _WORDS - 1:
                word += 1
                bits = as_words(self)[word]
            if bits != 0:
                item = from_code(self.entries, 64 * word + trailing_zeros(bits))
                bits &= bits - 1
            elif place < self.size:
                item = self.entries[place]
                place += 1
            else:
                return
            yield item
            if isinstance(self, set) and len(self) != size:
                raise RuntimeError

    def add(self, item: K) -> None:
        admit(self.entries, item)
        will_change(self)
        code = small_code(self.entries, item)
        if 0 <= code < CODES:
            as_words(self)[code >> 6] |= 1 << (code & 63)
        else:
            self.add_entry(item)

    @outline
    def add_entry(self, item: K) -> None:
        if self.find(item) < 0:
            self.push(item)

    def gather(self, item: K) -> None:
        self.add(item)

    def discard(self, item: K) -> None:
        will_change(self)
        code = small_code(self.entries, item)
        if 0 <= code < CODES:
            as_words(self)[code >> 6] &= ~(1 << (code & 63))
        elif (place := self.find(item)) >= 0:
            self.drop(place)

    def remove(self, item: K) -> None:
        if item not in self:
            raise KeyError
        self.discard(item)

    def pop(self) -> K:
        if not self:
            raise KeyError
        item = self.entries[self.size - 1] if self.size else next(self.__iter__())
        self.discard(item)
        return item

    def clear(self) -> None:
        will_change(self)
        self.word0 = self.word1 = self.word2 = self.word3 = self.size = 0
        self.index_all()

    def absorb(self, other: Any) -> None:
        will_change(self)
        if _is_set(other):
            admit_all(self.entries, other.entries)
        if self.matches(other):
            for word in range(_WORDS):
                as_words(self)[word] |= as_words(other)[word]
            if self.room == 0 and other.size != 0:
                self.copy_keys(other)
            else:
                for place in range(other.size):
                    self.add_entry(other.entries[place])
        else:
            for item in other:
                self.add(item)

    def sift(self, other: Any, wanted: bool) -> None:
        """Keep the items that are in `other`, or those that are not."""
        will_change(self)
        if not _is_set(other):
            self.sift(set(other), wanted)
        elif self.matches(other):
            for word in range(_WORDS):
                as_words(self)[word] &= as_words(other)[word] if wanted else ~as_words(other)[word]
            kept = 0
            for place in range(self.size):
                if (self.entries[place] in other) == wanted:
                    self.entries[kept] = self.entries[place]
                    kept += 1
            if kept != self.size:
                self.size = kept
                self.index_all()
        else:
            for item in [item for item in self if (item in other) != wanted]:
                self.discard(item)

    def copy(self) -> Any:
        return type(self)(self)

    def update(self, *others: Any) -> None:
        for other in others:
            self.absorb(other)

    def intersection_update(self, *others: Any) -> None:
        for other in others:
            self.sift(other, True)

    def difference_update(self, *others: Any) -> None:
        for other in others:
            self.sift(other, False)

    def symmetric_difference_update(self, other: Any) -> None:
        theirs = set(other)
        added = theirs.difference(self)
        self.sift(theirs, False)
        self.absorb(added)

    def union(self, *others: Any) -> Any:
        made = self.copy()
        made.update(*others)
        return made

    def intersection(self, *others: Any) -> Any:
        made = self.copy()
        made.intersection_update(*others)
        return made

    def difference(self, *others: Any) -> Any:
        made = self.copy()
        made.difference_update(*others)
        return made

    def symmetric_difference(self, other: Any) -> Any:
        made = self.copy()
        made.symmetric_difference_update(other)
        return made

    def __or__(self, other: Any) -> Any:
        return self.union(other) if _is_set(other) else NotImplemented

    def __and__(self, other: Any) -> Any:
        return self.intersection(other) if _is_set(other) else NotImplemented

    def __sub__(self, other: Any) -> Any:
        return self.difference(other) if _is_set(other) else NotImplemented

    def __xor__(self, other: Any) -> Any:
        return self.symmetric_difference(other) if _is_set(other) else NotImplemented

    def updated(self, update: Callable[[Any, Any], None], other: Any) -> Any:
        if not _is_set(other):
            return NotImplemented
        update(self, other)
        return self

    def __ior__(self, other: Any) -> Any:
        return self.updated(Set.absorb, other)

    def __iand__(self, other: Any) -> Any:
        return self.updated(Set.intersection_update, other)

    def __isub__(self, other: Any) -> Any:
        return self.updated(Set.difference_update, other)

    def __ixor__(self, other: Any) -> Any:
        return self.updated(Set.symmetric_difference_update, other)

    def issubset(self, other: Any) -> bool:
        if not _is_set(other):
            return self.issubset(set(other))
        if not self.matches(other):
            return all(item in other for item in self)
        for word in range(_WORDS):
            if as_words(self)[word] & ~as_words(other)[word]:
                return False
        return all(self.entries[place] in other for place in range(self.size))

    def issuperset(self, other: Any) -> bool:
        return other.issubset(self) if self.matches(other) else all(item in self for item in other)

    def isdisjoint(self, other: Any) -> bool:
        if not self.matches(other):
            return not any(item in self for item in other)
        for word in range(_WORDS):
            if as_words(self)[word] & as_words(other)[word]:
                return False
        return not any(self.entries[place] in other for place in range(self.size))

    def __le__(self, other: Any) -> Any:
        return self.issubset(other) if _is_set(other) else NotImplemented

    def __ge__(self, other: Any) -> Any:
        return other.issubset(self) if _is_set(other) else NotImplemented

    def __lt__(self, other: Any) -> Any:
        return self <= other and len(self) < len(other)

    def __gt__(self, other: Any) -> Any:
        return self >= other and len(self) > len(other)

    def __eq__(self, other: Any) -> bool:
        if not _is_set(other):
            return NotImplemented
        return len(self) == len(other) and self.issubset(other)

    def __hash__(self) -> int:
        return sum(scrambled(hash_of(item)) for item in self)
