"""Lists and deques, sorting, heaps and bisection."""

import bisect
import heapq
import operator
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Generic, TypeVar

from gamesearch.native.compiler.classes import inline, outline, stands_for
from gamesearch.native.compiler.primitives import (
    admit,
    admit_all,
    advanced,
    array_like,
    as_tuple,
    copy,
    grown,
    is_sequence,
    trap,
    view,
    will_change,
    window,
)
from gamesearch.native.library.sequences import Sequence, copied, part, repeated, slice_range

T = TypeVar("T")
Key = Callable[[Any], Any] | None

_FIRST_ROOM = 8
_LONGEST_INSERTION_SORT = 16


@stands_for(list)
class List(Sequence, Generic[T]):
    items: list[T]
    size: int
    room: int
    shared: bool  # with Python, which would not see a change

    def __init__(self, items: Iterable[T] = ()) -> None:
        if is_sequence(items):
            source = view(items)
            admit_all(self.items, source)
            self.items = array_like(self.items, len(source))
            copy(self.items, 0, source)
            self.size = self.room = len(source)
        else:
            self.extend(items)

    @inline
    def is_kin(self, other: object) -> bool:
        return type(other) is type(self)

    def contents(self) -> Any:
        return view(self)

    def restore(self, items: Any) -> None:
        self.extend(items)

    def reserve(self, room: int) -> None:
        will_change(self)
        if room > self.room:
            self.items, self.room = grown(self.items, self.room, room), room

    @outline
    def grow(self) -> None:
        self.reserve(max(_FIRST_ROOM, 2 * self.size))

    def append(self, item: T) -> None:
        admit(self.items, item)
        will_change(self)
        size = self.size
        if size == self.room:
            self.grow()
        self.items[size] = item
        self.size = size + 1

    def gather(self, item: T) -> None:
        self.append(item)

    def extend(self, more: Iterable[T]) -> None:
        if is_sequence(more):
            items = view(more)
            admit_all(self.items, items)
            size = self.size + len(items)
            self.reserve(max(size, 2 * self.size) if size > self.room else 0)
            copy(self.items, self.size, items)
            self.size = size
        else:
            for item in more:
                self.append(item)

    def place(self, index: int) -> int:
        will_change(self)
        place = operator.index(index)
        place += self.size if place < 0 else 0
        if not 0 <= place < self.size:
            raise IndexError
        return place

    def __setitem__(self, index: int, item: T) -> None:
        admit(self.items, item)
        self.items[self.place(index)] = item

    def __delitem__(self, index: int) -> None:
        self.pop(index)

    def pop(self, index: int = -1) -> T:
        place = self.place(index)
        item = self.items[place]
        self.size -= 1
        if place == 0 and self.size > 0:
            self.items, self.room = advanced(self.items, 1), self.room - 1
        elif place < self.size:
            copy(self.items, place, as_tuple(advanced(self.items, place + 1), self.size - place))
        return item

    def insert(self, index: int, item: T) -> None:
        place = slice_range(self.size, index, None, None).start
        self.append(item)
        copy(self.items, place + 1, window(view(self), place, self.size - 1 - place))
        self.items[place] = item

    def remove(self, item: T) -> None:
        self.pop(self.index(item))

    def clear(self) -> None:
        will_change(self)
        self.size = 0

    def reverse(self) -> None:
        will_change(self)
        items, last = self.items, self.size - 1
        for index in range(self.size // 2):
            items[index], items[last - index] = items[last - index], items[index]

    def copy(self) -> Any:
        return type(self)(view(self))

    def sliced(self, start: int | None, stop: int | None, step: int | None) -> Any:
        return list(part(view(self), start, stop, step))

    def splice(self, start: int | None, stop: int | None, step: int | None, new: Any) -> None:
        places, items = slice_range(self.size, start, stop, step), tuple(new)
        if len(items) == len(places):
            for index, place in enumerate(places):
                self[place] = items[index]
        elif places.step != 1:
            raise ValueError
        else:
            will_change(self)
            tail = copied(part(view(self), max(places.start, places.stop), None, None))
            self.size = places.start
            self.extend(items)
            self.extend(tail)

    def delete_slice(self, start: int | None, stop: int | None, step: int | None) -> None:
        places, items = slice_range(self.size, start, stop, step), copied(self)
        self.clear()
        self.extend(item for index, item in enumerate(items) if index not in places)

    def __add__(self, other: Any) -> Any:
        if not self.is_kin(other):
            return NotImplemented
        made = self.copy()
        made.extend(other)
        return made

    def __iadd__(self, other: Any) -> Any:
        self.extend(other)
        return self

    def __mul__(self, times: int) -> Any:
        return type(self)(repeated(view(self), times))

    __rmul__ = __mul__

    def __imul__(self, times: int) -> Any:
        self.splice(None, None, None, repeated(view(self), times))
        return self

    def sort(self, *, key: Key = None, reverse: bool = False) -> None:
        """Stable, as Python's is: so a reversed sort reverses, sorts and reverses again."""
        will_change(self)
        if key is None:
            _sort(self, None, reverse)
        else:
            items, keys = view(self), []
            for item in items:
                self.size = 0  # as CPython hides the list from `key`
                try:
                    keys.append(key(item))
                except Exception:
                    trap("the key of a sort raises an exception")
                if self.size != 0:
                    trap("the key of a sort changes the list")
            self.size = len(items)
            _sort(keys, self, reverse)


@outline
def _sort(keys: Any, items: Any, reverse: bool) -> None:
    """Sort `keys`, and move `items` with them."""
    for each in keys:
        if isinstance(each, set | frozenset) or (isinstance(each, float) and each != each):
            trap("what is sorted has no total order")
    if reverse:
        _reverse_both(keys, items)
    size, run = keys.size, _LONGEST_INSERTION_SORT
    for start in range(0, size, run):
        _insertion_sort(
            keys.items, None if items is None else items.items, start, min(start + run, size)
        )
    while run < size:
        for start in range(0, size - run, 2 * run):
            _merge(
                keys.items,
                None if items is None else items.items,
                start,
                run,
                min(start + 2 * run, size),
            )
        run *= 2
    if reverse:
        _reverse_both(keys, items)


def _reverse_both(keys: Any, items: Any) -> None:
    keys.reverse()
    if items is not None:
        items.reverse()


def _insertion_sort(keys: Any, items: Any, start: int, stop: int) -> None:
    for unsorted in range(start + 1, stop):
        key, item, place = keys[unsorted], None if items is None else items[unsorted], unsorted
        while place > start and key < keys[place - 1]:
            _move(keys, items, place, keys, items, place - 1)
            place -= 1
        keys[place] = key
        if items is not None:
            items[place] = item


@outline
def _merge(keys: Any, items: Any, start: int, run: int, stop: int) -> None:
    left_keys, left_items = array_like(keys, run), None if items is None else array_like(items, run)
    for index in range(run):
        _move(left_keys, left_items, index, keys, items, start + index)
    left, right = 0, start + run
    while left < run:
        if right < stop and keys[right] < left_keys[left]:
            _move(keys, items, right - run + left, keys, items, right)
            right += 1
        else:
            _move(keys, items, right - run + left, left_keys, left_items, left)
            left += 1


def _move(keys: Any, items: Any, place: int, from_keys: Any, from_items: Any, source: int) -> None:
    keys[place] = from_keys[source]
    if items is not None:
        items[place] = from_items[source]


@stands_for(sorted)
def sorted_list(items: Iterable[Any], /, *, key: Key = None, reverse: bool = False) -> list[Any]:
    made = list(items)
    made.sort(key=key, reverse=reverse)
    return made


@stands_for(deque)
class Deque(List[T], Generic[T]):
    def __iter__(self) -> Iterator[T]:
        size = self.size
        for index in range(size):
            yield self.items[index]
            if self.size != size:
                raise RuntimeError

    def popleft(self) -> T:
        return self.pop(0)

    def appendleft(self, item: T) -> None:
        self.insert(0, item)

    def extendleft(self, items: Iterable[T]) -> None:
        for item in tuple(items):
            self.insert(0, item)

    def rotate(self, steps: int = 1) -> None:
        if self.size > 1:
            items, cut = copied(self), -steps % self.size
            self.splice(None, None, None, items[cut:] + items[:cut])


@stands_for(heapq.heappush)
def heappush(heap: list[Any], item: Any) -> None:
    heap.append(item)
    _rise(heap, 0, len(heap) - 1)


@stands_for(heapq.heappop)
def heappop(heap: list[Any]) -> Any:
    last = heap.pop()
    if not heap:
        return last
    least, heap[0] = heap[0], last
    _sink(heap, 0)
    return least


@stands_for(heapq.heapify)
def heapify(heap: list[Any]) -> None:
    for place in range(len(heap) // 2 - 1, -1, -1):
        _sink(heap, place)


def _rise(heap: list[Any], top: int, place: int) -> None:
    item = heap[place]
    while place > top and item < heap[(place - 1) // 2]:
        heap[place] = heap[(place - 1) // 2]
        place = (place - 1) // 2
    heap[place] = item


def _sink(heap: list[Any], top: int) -> None:
    """To the bottom and then back up, as CPython does, so that ties fall the same way."""
    item, place = heap[top], top
    while (child := 2 * place + 1) < len(heap):
        if child + 1 < len(heap) and not heap[child] < heap[child + 1]:
            child += 1
        heap[place], place = heap[child], child
    heap[place] = item
    _rise(heap, top, place)


@stands_for(heapq.nsmallest)
def nsmallest(n: int, iterable: Iterable[Any], key: Key = None) -> list[Any]:
    return sorted_list(iterable, key=key)[: max(n, 0)]


@stands_for(heapq.nlargest)
def nlargest(n: int, iterable: Iterable[Any], key: Key = None) -> list[Any]:
    return sorted_list(iterable, key=key, reverse=True)[: max(n, 0)]


def _bisected(items: Any, item: Any, key: Key, after_equals: bool) -> int:
    low, high = 0, len(items)
    while low < high:
        middle = (low + high) // 2
        found = items[middle] if key is None else key(items[middle])
        if (not item < found) if after_equals else found < item:
            low = middle + 1
        else:
            high = middle
    return low


@stands_for(bisect.bisect_left)
def bisect_left(items: Any, item: Any, *, key: Key = None) -> int:
    return _bisected(items, item, key, False)


@stands_for(bisect.bisect_right)
def bisect_right(items: Any, item: Any, *, key: Key = None) -> int:
    return _bisected(items, item, key, True)


@stands_for(bisect.insort)
def insort(items: list[Any], item: Any) -> None:
    items.insert(_bisected(items, item, None, True), item)
