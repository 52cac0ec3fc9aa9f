"""Working out at compile time what depends only on constants."""

from __future__ import annotations

import enum
import math
import operator
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from types import UnionType
from typing import TYPE_CHECKING, Any

from gamesearch.native.compiler import attributes, classes, conversions, sequences
from gamesearch.native.compiler.constants import WIDEST_INT
from gamesearch.native.compiler.types import Member
from gamesearch.native.compiler.values import Computed, Known, Value, constants_in, integer

if TYPE_CHECKING:
    from gamesearch.native.compiler.flow import Translation

_IMMUTABLE = (
    int,
    float,
    str,
    tuple,
    frozenset,
    range,
    type,
    type(None),
    enum.Enum,
    Fraction,
    UnionType,
)
_PURE = {
    *(abs, all, any, bin, bool, chr, divmod, float, frozenset, hex, int, issubclass, len, max),
    *(min, ord, pow, range, round, str, sum, tuple, Fraction, operator.itemgetter),
    *(operator.attrgetter, *filter(callable, vars(math).values())),
}
_LONGEST_RANGE = 100_000
_GROWING = (operator.pow, operator.lshift, operator.mul, pow)
_READING_METHODS = ("get", "index", "count")


def folded(fn: Translation, function: Callable[..., Any], *arguments: Value) -> Known | None:
    """The result, if the arguments are constants and nothing could tell it from a fresh one."""
    values = constants_in(arguments)
    if values is None or any(isinstance(value, Iterator) for value in values):
        return None
    if function is not len and any(_is_long_range(value) for value in values):
        return None
    if function in _GROWING and _would_be_huge(function, values):
        return None
    if function is operator.getitem and isinstance(values[0], defaultdict):
        return None  # it would add the key
    try:
        result = fn.program.evaluated(function, *values)
    except Exception:
        return None
    cls: Any = type(result.value)
    is_part = function is operator.getitem and not isinstance(values[1], slice)
    shareable = issubclass(cls, _IMMUTABLE) or classes.record_fields(cls) is not None
    return (
        result if is_part or shareable or callable(result.value) or classes.is_numpy(cls) else None
    )


def _is_long_range(value: object) -> bool:
    return isinstance(value, range) and bool(value[_LONGEST_RANGE:])


def _would_be_huge(function: object, values: Sequence[Any]) -> bool:
    counts = [value for value in values if isinstance(value, int)]
    if function is operator.mul:
        return len(counts) == 1 and counts[0] > WIDEST_INT
    return len(counts) == 2 and counts[1] > WIDEST_INT


def is_pure(function: object) -> bool:
    return isinstance(function, enum.EnumType) or any(function is each for each in _PURE)


def folded_method(fn: Translation, name: str, receiver: Value, *arguments: Value) -> Known | None:
    if not isinstance(receiver, Known) or not hasattr(type(receiver.value), name):
        return None
    cls = type(receiver.value)
    if issubclass(cls, dict) and name in ("items", "values"):
        return fn.program.evaluated(_entries, receiver.value, name)
    if cls in (str, int, float, tuple, frozenset) or name in _READING_METHODS:
        return folded(fn, getattr(cls, name), receiver, *arguments)
    return None


def _entries(mapping: Any, name: str) -> tuple[Any, ...]:
    return tuple(getattr(mapping, name)())


def tabulated(fn: Translation, value: Computed, function: Callable[..., Any], *more: Any) -> Value:
    """A function of one of a few known objects, as a table of its results."""
    kind = value.type
    assert isinstance(kind, Member)
    fn.read(kind.growth)
    table = fn.program.evaluated(_results, kind.objects, len(kind.objects), function, *more).value
    number = fn.emit(f"zext i32 {value.leaf} to i64")
    if all(each is table[0] for each in table):
        return Known(table[0])
    if all(type(each) is int and each == table[0] + n < 2**62 for n, each in enumerate(table)):
        return integer(fn.emit(f"add i64 {number}, {table[0]}"))
    return conversions.item_at(fn, sequences.view(fn, Known(table)), number)


def _results(
    objects: list[Any], _: int, function: Callable[..., Any], *more: Any
) -> tuple[Any, ...]:
    return tuple(function(each, *more) for each in objects)


def plain(fn: Translation, value: Value) -> Value:
    """The number or string that an `IntEnum`, a `StrEnum` or a NumPy number stands for."""
    cls = conversions.class_of(value)
    if issubclass(cls, enum.Enum) and issubclass(cls, int | float | str):
        return attributes.get(fn, value, "_value_")
    if classes.is_numpy(cls) and cls.__name__ != "ndarray":
        return (conversions.items_of(value) or [value])[0]
    return value
