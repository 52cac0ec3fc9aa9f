"""The functions of `itertools`."""

import itertools
import operator
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from gamesearch.native.compiler.classes import inline, stands_for
from gamesearch.native.compiler.primitives import each, is_fixed, is_known, same
from gamesearch.native.library.dicts import Absent
from gamesearch.native.library.functions import step, steppable
from gamesearch.native.library.lists import Key

T = TypeVar("T")
Test = Callable[[Any], object]
Tuples = Iterator[tuple[Any, ...]]


@stands_for(itertools.count)
def count(start: Any = 0, step: Any = 1) -> Iterator[Any]:
    while True:
        yield start
        start = start + step


@stands_for(itertools.repeat)
def repeat(item: T, times: int | None = None) -> Iterator[T]:
    for _ in count() if times is None else range(times):
        yield item


@stands_for(itertools.cycle)
def cycle(iterable: Iterable[T], /) -> Iterator[T]:
    items = tuple(iterable)
    while items:
        yield from items


@stands_for(itertools.chain)
class Chain:
    @staticmethod
    def create(*iterables: Iterable[T]) -> Iterator[T]:
        for iterable in iterables:
            yield from iterable

    @staticmethod
    def from_iterable(iterables: Iterable[Iterable[T]], /) -> Iterator[T]:
        for iterable in iterables:
            yield from iterable


@stands_for(itertools.islice)
def islice(
    items: Iterable[T], first: int | None, second: Any = Absent, step: int | None = None, /
) -> Iterator[T]:
    start, stop = (0, first) if second is Absent else (first or 0, second)
    stride = 1 if step is None else step
    if start < 0 or stride < 1 or (stop is not None and stop < 0):
        raise ValueError
    if stop is not None and max(start, stop) == 0:
        return
    for index, item in enumerate(items):
        if index >= start and (index - start) % stride == 0:
            yield item
        if stop is not None and index + 1 >= max(start, stop):
            return


@stands_for(itertools.takewhile)
def takewhile(test: Test, items: Iterable[T], /) -> Iterator[T]:
    for item in items:
        if not test(item):
            return
        yield item


@stands_for(itertools.dropwhile)
def dropwhile(test: Test, items: Iterable[T], /) -> Iterator[T]:
    dropping = True
    for item in items:
        dropping = dropping and bool(test(item))
        if not dropping:
            yield item


@stands_for(itertools.filterfalse)
def filterfalse(test: Test | None, items: Iterable[T], /) -> Iterator[T]:
    for item in items:
        if not (item if test is None else test(item)):
            yield item


@stands_for(itertools.compress)
def compress(data: Iterable[T], selectors: Iterable[object]) -> Iterator[T]:
    for item, chosen in zip(data, selectors, strict=False):
        if chosen:
            yield item


@stands_for(itertools.starmap)
def starmap(function: Callable[..., T], items: Iterable[Any], /) -> Iterator[T]:
    for arguments in items:
        yield function(*arguments)


@stands_for(itertools.accumulate)
def accumulate(
    iterable: Iterable[Any], func: Any = operator.add, *, initial: Any = None
) -> Iterator[Any]:
    result = Absent if initial is None else initial
    if initial is not None:
        yield initial
    for item in iterable:
        result = item if result is Absent else func(result, item)
        if result is not Absent:
            yield result


@stands_for(itertools.pairwise)
def pairwise(items: Iterable[Any], /) -> Tuples:
    before: Any = Absent
    for item in items:
        if before is not Absent:
            yield before, item
        before = item


@stands_for(itertools.zip_longest)
def zip_longest(*iterables: Any, fillvalue: Any = None) -> Tuples:
    rows = each(steppable, iterables)
    for index in count():
        items = each(lambda row: step(row, index), rows)  # noqa: B023
        if all(item is Absent for item in items):
            return
        yield each(lambda item: fillvalue if item is Absent else item, items)


@stands_for(itertools.groupby)
def groupby(iterable: Iterable[Any], key: Key = None) -> Tuples:
    items = tuple(iterable)
    keys = items if key is None else tuple(map(key, items))
    start = 0
    for stop in range(1, len(items) + 1):
        if stop == len(items) or not same(keys[start], keys[stop]):
            group: Any = iter(items[start:stop])
            yield keys[start], group
            group.is_spent = True  # as Python's is, once the next begins
            start = stop


def _nested(pools: Any) -> Tuples:
    if len(pools) == 0:
        yield ()
    else:
        for item in pools[0]:
            for rest in _nested(pools[1:]):
                yield (item, *rest)


@stands_for(itertools.product)
@inline
def product(*iterables: Any, repeat: int = 1) -> Tuples:
    if repeat < 0:
        raise ValueError
    return _crossed(each(tuple, iterables) * repeat)


def _crossed(pools: Any) -> Tuples:
    if is_fixed(pools) and len(pools) <= 4:
        yield from _nested(pools)
        return
    places, turning = [0] * len(pools), 0 if all(pools) else -1
    while turning >= 0:
        yield tuple(pools[index][place] for index, place in enumerate(places))
        turning = len(pools) - 1
        while turning >= 0 and places[turning] == len(pools[turning]) - 1:
            places[turning] = 0
            turning -= 1
        if turning >= 0:
            places[turning] += 1


@inline
def _chosen(items: tuple[Any, ...], places: list[int], size: int) -> Any:
    if is_known(size) and size <= 4:
        return each(lambda index: items[places[index]], (0, 1, 2, 3)[:size])
    return tuple(items[places[index]] for index in range(size))


def _rising(items: tuple[Any, ...], size: int, gap: int) -> Tuples:
    """Choices whose places rise by at least `gap`."""
    if size < 0:
        raise ValueError
    places = [index * gap for index in range(size)]
    turning = 0 if size == 0 or places[-1] < len(items) else -1
    while turning >= 0:
        yield _chosen(items, places, size)
        turning = size - 1
        while turning >= 0 and places[turning] == len(items) - 1 - (size - 1 - turning) * gap:
            turning -= 1
        if turning >= 0:
            places[turning] += 1
            for index in range(turning + 1, size):
                places[index] = places[index - 1] + gap


@stands_for(itertools.combinations)
@inline
def combinations(iterable: Iterable[Any], r: int) -> Tuples:
    return _rising(tuple(iterable), r, 1)


@stands_for(itertools.combinations_with_replacement)
@inline
def combinations_with_replacement(iterable: Iterable[Any], r: int) -> Tuples:
    return _rising(tuple(iterable), r, 0)


@stands_for(itertools.permutations)
@inline
def permutations(iterable: Iterable[Any], r: int | None = None) -> Tuples:
    items = tuple(iterable)
    return _arranged(items, len(items) if r is None else r)


def _arranged(items: tuple[Any, ...], size: int) -> Tuples:
    if size < 0:
        raise ValueError
    places, more = list(range(len(items))), size <= len(items)
    while more:
        yield _chosen(items, places, size)
        more = _next_arrangement(places, size)


def _next_arrangement(places: list[int], size: int) -> bool:
    """The next permutation in lexicographic order that differs in its first `size` places."""
    places[size:] = places[size:][::-1]
    turning = len(places) - 2
    while turning >= 0 and places[turning] > places[turning + 1]:
        turning -= 1
    if turning < 0:
        return False
    other = len(places) - 1
    while places[other] < places[turning]:
        other -= 1
    places[turning], places[other] = places[other], places[turning]
    places[turning + 1 :] = places[:turning:-1]
    return True
