"""The builtin functions that take iterables, and those of `functools` and `copy`."""

import copy
import functools
import operator
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Enum
from types import GeneratorType
from typing import Any, Generic, TypeVar

from gamesearch.native.compiler.classes import inline, stands_for
from gamesearch.native.compiler.primitives import (
    address_of,
    as_sequence,
    by_type,
    copied_object,
    each,
    has_own_iter,
    is_endless,
    is_fixed,
    is_mutable,
    is_record,
    same,
    trap,
    will_change,
    will_run_ahead,
)
from gamesearch.native.library.dicts import Absent
from gamesearch.native.library.lists import Key, T

Items = TypeVar("Items", bound=Sequence[Any])

_VALUES = int, float, str, tuple, frozenset, Enum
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
    if default is not Absent and len(arguments) != 1:
        raise TypeError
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
    if is_fixed(iterables) and len(iterables) == 2 and is_endless(iterables[1]) and not strict:
        items = steppable(iterables[0])
        for index, second in enumerate(iterables[1]):
            if (first := step(items, index)) is Absent:
                return
            yield first, second
        return
    if len(iterables) == 0:
        return
    for other in iterables[1:] if is_fixed(iterables) else ():
        will_run_ahead(other)
    others, index = each(steppable, iterables[1:]), 0
    for item in iterables[0]:
        try:
            rest = each(lambda other: _step_or_stop(other, index), others)  # noqa: B023
        except StopIteration:
            if strict:
                raise ValueError from None
            return
        yield (item, *rest)
        index += 1
    if strict and any(step(other, index) is not Absent for other in others):
        raise ValueError


@inline
def _is_iterator(items: Any) -> bool:
    """Generators apart, which can only drive a loop."""
    return not isinstance(items, GeneratorType) and hasattr(items, "__next__")


@inline
def steppable(items: Any) -> Any:
    return items if _is_iterator(items) else as_sequence(items)


@inline
def step(items: Any, index: int) -> Any:
    """The item at `index` of something `steppable`, or `Absent` at its end."""
    try:
        return _step_or_stop(items, index)
    except StopIteration:
        return Absent


@inline
def _step_or_stop(items: Any, index: int) -> Any:
    if _is_iterator(items):
        return items.__next__()
    if index >= len(items):
        raise StopIteration
    return items[index]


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
@inline
def backwards(sequence: Any, /) -> Iterator[Any]:
    if isinstance(sequence, set | frozenset | GeneratorType | _TupleIterator):
        trap("what has no order is reversed")
    items = as_sequence(sequence)
    return _back_from(items, len(items) - 1)


def _back_from(items: Any, last: int) -> Iterator[Any]:
    for index in range(last, -1, -1):
        if index >= len(items):
            return
        yield items[index]


@stands_for(_TupleIterator)
class Cursor(Generic[Items]):
    """What `iter` gives. It reads a list in place, so that it sees any change, as Python's does."""

    items: Items
    place: int
    is_spent: bool  # it stays so, even if the list grows
    shared: bool  # as a list's

    def __init__(self, items: Items) -> None:
        self.items, self.place, self.is_spent = items, 0, False

    def __next__(self) -> Any:
        will_change(self)
        self.is_spent = self.is_spent or self.place >= len(self.items)
        if self.is_spent:
            raise StopIteration
        self.place += 1
        return self.items[self.place - 1]


@stands_for(iter)
def iterator(items: Any, /) -> Any:
    if isinstance(items, GeneratorType | _TupleIterator):
        return items
    if has_own_iter(items):
        own = items.__iter__()
        return own if _is_iterator(own) else _TupleIterator(tuple(own))
    return _TupleIterator(items if isinstance(items, list | range) else tuple(items))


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


def read_only(value: Any) -> Any:
    """Make any change a trap, since a cached property would lose it."""
    if isinstance(value, list | set | dict | _TupleIterator):
        value.shared = True  # type: ignore[union-attr]
    return value


def generated(items: list[T], reads: object) -> Iterator[T]:
    will_run_ahead(reads)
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


@stands_for(operator.itemgetter)
def item_getter(index: Any, /) -> Callable[[Any], Any]:
    return lambda items: items[index]


@stands_for(copy.copy)
def shallow_copy(value: Any) -> Any:
    if isinstance(value, list | set | dict | deque):
        return value.copy()
    return (
        value
        if _is_a_value(value) or isinstance(value, tuple)
        else copied_object(value, lambda field: field)
    )


@stands_for(copy.deepcopy)
def deep_copy(value: Any) -> Any:
    return _deep_copy(value, set())


@inline
def _is_a_value(value: Any) -> Any:
    return not is_mutable(value) and (
        isinstance(value, _VALUES) or value is None or is_record(value)
    )


def _deep_copy(value: Any, seen: set[int]) -> Any:
    return by_type(lambda each: _deep_copy_of(each, seen), value)


@inline
def _deep_copy_of(value: Any, seen: set[int]) -> Any:
    if _is_a_value(value):
        return value
    if type(value) is tuple:
        return each(lambda item: _deep_copy(item, seen), value)
    if not is_record(value):
        if address_of(value) in seen:
            trap("deepcopy() meets one object twice")
        seen.add(address_of(value))
    if not isinstance(value, list | set | dict | deque):
        return copied_object(value, lambda field: _deep_copy(field, seen))
    made: Any = value.copy()
    for key in (
        () if isinstance(value, set) else value if isinstance(value, dict) else range(len(value))
    ):
        made[key] = _deep_copy(value[key], seen)  # type: ignore[index]
    return made
