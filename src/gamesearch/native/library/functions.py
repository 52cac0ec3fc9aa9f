"""The builtin functions that take iterables, and those of `functools` and `copy`."""

import copy
import functools
import operator
from collections.abc import Callable, Iterable, Iterator
from types import GeneratorType
from typing import Any, Generic

from gamesearch.native.compiler.classes import inline, stands_for
from gamesearch.native.compiler.primitives import (
    as_sequence,
    each,
    is_fixed,
    is_mutable,
    same,
    trap,
)
from gamesearch.native.library.dicts import Absent
from gamesearch.native.library.lists import Key, List, T

_TupleIterator: Any = type(iter(()))


@stands_for(all)
def all_true(items: Iterable[object], /) -> bool:
    for item in items:  # noqa: SIM110 (this is all)
        if not item:
            return False
    return True


@stands_for(any)
def any_true(items: Iterable[object], /) -> bool:
    for item in items:  # noqa: SIM110 (this is any)
        if item:
            return True
    return False


def occurs_in(items: Iterable[object], wanted: object) -> bool:
    return any(same(item, wanted) for item in items)


def _best(beats: Callable[[Any, Any], Any], arguments: Any, key: Key, default: Any) -> Any:
    """The first that none beats."""
    if not is_fixed(arguments) and len(arguments) < 2:
        trap("min() or max() is given one starred argument")
    best: Any = Absent
    record: Any = Absent
    for item in arguments[0] if is_fixed(arguments) and len(arguments) == 1 else arguments:
        score = item if key is None else key(item)
        if record is Absent or beats(score, record):
            best, record = item, score
    if best is not Absent:
        return best
    if default is Absent:
        raise ValueError
    return default


@stands_for(min)
def least(*arguments: Any, key: Key = None, default: Any = Absent) -> Any:
    if key is None and is_fixed(arguments) and len(arguments) == 2:
        return arguments[1] if arguments[1] < arguments[0] else arguments[0]
    return _best(operator.lt, arguments, key, default)


@stands_for(max)
def greatest(*arguments: Any, key: Key = None, default: Any = Absent) -> Any:
    if key is None and is_fixed(arguments) and len(arguments) == 2:
        return arguments[1] if arguments[1] > arguments[0] else arguments[0]
    return _best(operator.gt, arguments, key, default)


@stands_for(enumerate)
def numbered(iterable: Iterable[T], start: int = 0) -> Iterator[tuple[int, T]]:
    number = operator.index(start)
    for item in iterable:
        yield number, item
        number += 1


@stands_for(zip)
def zipped(*iterables: Any, strict: bool = False) -> Iterator[Any]:
    """Only one generator can drive the loop. Any others are run to their ends first."""
    if is_fixed(iterables) and len(iterables) == 2 and not strict:
        first, second = iterables
        if isinstance(second, GeneratorType) and not isinstance(first, GeneratorType):
            for theirs, ours in zip(second, first):  # noqa: B905
                yield ours, theirs
            return
    if len(iterables) == 0:
        return
    others, index = each(as_sequence, iterables[1:]), 0
    for item in iterables[0]:
        for other in others:
            if index >= len(other):
                if strict:
                    raise ValueError
                return
        yield (item, *each(lambda other: other[index], others))  # noqa: B023
        index += 1
    if strict and any(len(other) != index for other in others):
        raise ValueError


@stands_for(map)
def mapped(function: Callable[..., T], /, *iterables: Any) -> Iterator[T]:
    if is_fixed(iterables) and len(iterables) == 1:
        for item in iterables[0]:
            yield function(item)
    else:
        for items in zip(*iterables):  # noqa: B905
            yield function(*items)


@stands_for(filter)
def filtered(test: Callable[[T], object] | None, items: Iterable[T], /) -> Iterator[T]:
    for item in items:
        if item if test is None else test(item):
            yield item


@stands_for(reversed)
def backwards(sequence: Any, /) -> Iterator[Any]:
    if isinstance(sequence, set | frozenset | GeneratorType):
        trap("what has no order is reversed")
    items = as_sequence(sequence)
    for index in range(len(items) - 1, -1, -1):
        if index >= len(items):
            return
        yield items[index]


@stands_for(_TupleIterator)
class Cursor(List[T], Generic[T]):
    """What `iter` gives: the items that are left."""

    def __next__(self) -> T:
        if self.size == 0:
            raise StopIteration
        return self.pop(0)

    def __bool__(self) -> bool:
        return True


@stands_for(iter)
def iterator(items: Any, /) -> Any:
    return items if isinstance(items, GeneratorType | _TupleIterator) else _TupleIterator(items)


@stands_for(next)
def following(items: Any, default: Any = Absent, /) -> Any:
    if not (isinstance(items, GeneratorType) or hasattr(items, "__next__")):
        trap("next() is given no iterator")
    for item in items:
        return item
    if default is Absent:
        raise StopIteration
    return default


def drained(items: Any) -> Iterator[Any]:
    while True:
        try:
            item = items.__next__()
        except StopIteration:
            return
        yield item


def generated(items: list[T]) -> Iterator[T]:
    yield from items


def weighted(pairs: Iterable[tuple[T, Any]]) -> list[tuple[T, float]]:
    return [(item, float(weight)) for item, weight in pairs]


@inline
def member(cls: Any, value: Any) -> Any:
    """`cls(value)`, for an Enum."""
    if isinstance(value, cls):
        return value
    found = cls._value2member_map_.get(value)
    return trap("an Enum has no member of some value") if found is None else found


@stands_for(functools.reduce)
def reduced(
    function: Callable[[Any, Any], Any], items: Iterable[Any], result: Any = Absent, /
) -> Any:
    for item in items:
        result = item if result is Absent else function(result, item)
    if result is Absent:
        raise TypeError
    return result


@stands_for(functools.partial)
def partly_applied(function: Callable[..., T], /, *first: Any) -> Callable[..., T]:
    return lambda *rest: function(*first, *rest)


@stands_for(copy.copy)
def shallow_copy(value: Any) -> Any:
    return value if isinstance(value, tuple) or not is_mutable(value) else value.copy()


@stands_for(copy.deepcopy)
def deep_copy(value: Any) -> Any:
    if not is_mutable(value):
        return value
    if type(value) is list:
        for index, item in enumerate(value):
            if is_mutable(item) and any(item is other for other in value[:index]):
                trap("deepcopy() is given a list that holds one object twice")
        return [copy.deepcopy(item) for item in value]
    if any(is_mutable(item) for item in (value.values() if isinstance(value, dict) else value)):
        trap("deepcopy() is given more than nested lists")
    return value.copy()
