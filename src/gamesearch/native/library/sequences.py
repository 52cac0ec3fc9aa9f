"""What tuples, strings and lists share; and tuples, ranges and NumPy's constant arrays."""

import operator
from collections.abc import Callable, Iterator
from typing import Any

from gamesearch.native.compiler.classes import inline, stands_for
from gamesearch.native.compiler.comparisons import HASH_SEED
from gamesearch.native.compiler.primitives import (
    as_tuple,
    at,
    combined,
    copy,
    each,
    field,
    hash_of,
    is_fixed,
    new_array,
    record,
    same,
    trap,
    view,
    window,
)
from gamesearch.protocols import replaced

Items = tuple[Any, ...]
_LONGEST = 2**28


def copied(sequence: Any) -> Any:
    items = view(sequence)
    made = new_array(len(items), items)
    copy(made, 0, items)
    return as_tuple(made, len(items))


def joined(first: Items, second: Items) -> Any:
    count = len(first) + len(second)
    made = new_array(count, first, second)
    copy(made, 0, first)
    copy(made, len(first), second)
    return as_tuple(made, count)


def repeated(items: Items, times: int) -> Any:
    times = max(0, operator.index(times))
    if times > _LONGEST:
        trap("a sequence is repeated too many times")
    made, filled = new_array(len(items) * times, items), 0
    if len(items) == 1:
        for index in range(times):
            made[index] = at(items, 0)
        return as_tuple(made, times)
    for _ in range(times):
        copy(made, filled, items)
        filled += len(items)
    return as_tuple(made, filled)


@inline
def _place(index: int, length: int) -> int:
    place = operator.index(index)
    place += length if place < 0 else 0
    if not 0 <= place < length:
        raise IndexError
    return place


def clipped(index: int | None, default: int, length: int, least: int = 0) -> int:
    """A bound of a slice, from `least` to `length + least`."""
    if index is None:
        return default
    place = operator.index(index)
    return max(place + length, least) if place < 0 else min(place, length + least)


def slice_range(length: int, start: int | None, stop: int | None, step: int | None) -> range:
    stride = 1 if step is None else operator.index(step)
    if stride < 0:
        return range(clipped(start, length - 1, length, -1), clipped(stop, -1, length, -1), stride)
    return range(clipped(start, 0, length), clipped(stop, length, length), stride)


def part(items: Items, start: int | None, stop: int | None, step: int | None) -> Any:
    if step is None:
        first = clipped(start, 0, len(items))
        return window(items, first, max(0, clipped(stop, len(items), len(items)) - first))
    places = slice_range(len(items), start, stop, step)
    made, count = new_array(len(places), items), 0
    for place in places:
        made[count] = at(items, place)
        count += 1
    return as_tuple(made, count)


def all_same(first: Items, second: Items) -> bool:
    if len(first) != len(second):
        return False
    for index in range(len(first)):  # noqa: SIM110 (a plain loop is quicker to compile)
        if not same(at(first, index), at(second, index)):
            return False
    return True


def in_order(holds: Callable[[Any, Any], Any], first: Items, second: Items) -> Any:
    for index in range(min(len(first), len(second))):
        if not same(at(first, index), at(second, index)):
            return holds(at(first, index), at(second, index))
    return holds(len(first), len(second))


class Sequence:
    @inline
    def is_kin(self, other: object) -> bool:
        raise NotImplementedError

    def __len__(self) -> int:
        return len(view(self))

    def __getitem__(self, index: int) -> Any:
        return view(self)[index]

    def __iter__(self) -> Iterator[Any]:
        yield from view(self)

    def __contains__(self, wanted: object) -> bool:
        for item in view(self):  # noqa: SIM110
            if same(item, wanted):
                return True
        return False

    def count(self, wanted: Any) -> int:
        found = 0
        for item in view(self):
            found += same(item, wanted)
        return found

    def index(self, wanted: Any, start: int = 0, stop: int | None = None) -> int:
        items = view(self)
        for index in range(clipped(start, 0, len(items)), clipped(stop, len(items), len(items))):
            if same(at(items, index), wanted):
                return index
        raise ValueError

    def __eq__(self, other: object) -> bool:
        return all_same(view(self), view(other)) if self.is_kin(other) else NotImplemented

    def __hash__(self) -> int:
        code = HASH_SEED
        for item in view(self):
            code = combined(code, hash_of(item))
        return code

    def ordered(self, holds: Callable[[Any, Any], Any], other: object) -> Any:
        return in_order(holds, view(self), view(other)) if self.is_kin(other) else NotImplemented

    def __lt__(self, other: object) -> Any:
        return self.ordered(operator.lt, other)

    def __le__(self, other: object) -> Any:
        return self.ordered(operator.le, other)

    def __gt__(self, other: object) -> Any:
        return self.ordered(operator.gt, other)

    def __ge__(self, other: object) -> Any:
        return self.ordered(operator.ge, other)


@stands_for(tuple)
class Tuple(Sequence):
    @inline
    def is_kin(self, other: object) -> bool:
        return isinstance(other, tuple)

    def __add__(self, other: object) -> Any:
        return joined(view(self), view(other)) if isinstance(other, tuple) else NotImplemented

    def __mul__(self, times: int) -> Any:
        return repeated(view(self), times)

    __rmul__ = __mul__

    def sliced(self, start: int | None, stop: int | None, step: int | None) -> Any:
        return part(view(self), start, stop, step)


@stands_for(replaced)
def with_item(sequence: Any, index: int, value: Any) -> Any:
    items = view(tuple(sequence))
    place = _place(index, len(items))
    if is_fixed(sequence) and len(sequence) <= 4:
        return each(lambda n: value if n == place else sequence[n], (0, 1, 2, 3)[: len(sequence)])
    made = new_array(len(items), items)
    copy(made, 0, items)
    made[place] = value
    return as_tuple(made, len(items))


@stands_for(range)
class Range:
    start: int
    stop: int
    step: int

    def __len__(self) -> int:
        if self.step > 0:
            return max(0, (self.stop - self.start - 1) // self.step + 1)
        return max(0, (self.start - self.stop - 1) // -self.step + 1)

    def __getitem__(self, index: int) -> int:
        return self.start + _place(index, len(self)) * self.step

    def __contains__(self, number: Any) -> bool:
        if not isinstance(number, int):
            return any(each == number for each in range(self.start, self.stop, self.step))
        within = (
            self.start <= number < self.stop if self.step > 0 else self.stop < number <= self.start
        )
        return within and (number - self.start) % self.step == 0

    def index(self, number: int) -> int:
        if number not in self:
            raise ValueError
        return (operator.index(number) - self.start) // self.step

    def sliced(self, start: int | None, stop: int | None, step: int | None) -> range:
        places = slice_range(len(self), start, stop, step)
        first, last = self.start + places.start * self.step, self.start + places.stop * self.step
        return range(first, last, places.step * self.step)


@stands_for("numpy.ndarray")
class ConstantArray:
    def __len__(self) -> int:
        return len(field(self, 0))

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, tuple):
            if not is_fixed(index):
                trap("an array's index has no fixed length")
            return self[index[0]] if len(index) == 1 else self[index[0]][index[1:]]
        if isinstance(index, bool):
            trap("an array's index is a bool")
        item, cls = field(self, 0)[index], field(self, 1)
        return item if cls is None else record(cls, item)

    def __iter__(self) -> Iterator[Any]:
        for index in range(len(self)):
            yield self[index]
