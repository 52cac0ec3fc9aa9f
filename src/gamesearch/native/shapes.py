"""The shapes of values that compiled code can hold, and their encoding as 64-bit words."""

import dataclasses
import functools
import struct
from collections.abc import Iterable, Iterator
from numbers import Integral, Real
from typing import Any

import attrs
import numpy as np
from attrs import frozen

from gamesearch.errors import shown

_LONGEST_TUPLE = 1_000  # Numba's limit
_LEAST, _GREATEST = -(2**63), 2**63 - 1


class ShapeError(Exception):
    """A value has no shape, or not the expected one. The message completes "it holds ..."."""


@frozen(cache_hash=True)
class Group:
    """A tuple of fixed length, or an instance of the record class `cls`."""

    items: tuple["Shape", ...]
    cls: type | None = None


@frozen
class Rows:
    """A constant sequence of any length."""

    item: "Shape"


# Numbers are their Python types.
Shape = type[bool] | type[int] | type[float] | Group | Rows

_WIDENING = (bool, int, float)


@functools.lru_cache(maxsize=1024)
def field_names(cls: type) -> tuple[str, ...] | None:
    """The fields of a NamedTuple, an attrs class or a dataclass; None for any other class."""
    if issubclass(cls, tuple):
        return getattr(cls, "_fields", None)
    if attrs.has(cls):
        return tuple(field.name for field in attrs.fields(cls))
    if dataclasses.is_dataclass(cls):
        return tuple(field.name for field in dataclasses.fields(cls))
    return None


def number_shape(value: object) -> Shape | None:
    if isinstance(value, bool | np.bool_):
        return bool
    if isinstance(value, int | Integral):
        if not _LEAST <= int(value) <= _GREATEST:
            raise ShapeError(f"the integer {shown(value, 40)}, which does not fit in 64 bits")
        return int
    return float if isinstance(value, float | np.floating) else None


def shape_of(value: Any) -> Shape:
    """The shape of a state, an action or a key."""
    if (number := number_shape(value)) is not None:
        return number
    cls = value.__class__
    if (names := field_names(cls)) is not None:
        items = (_as_annotated(shape_of(getattr(value, name)), cls, name) for name in names)
        return Group(tuple(items), cls)
    if cls is tuple and len(value) > _LONGEST_TUPLE:
        raise ShapeError(f"a tuple of {len(value):,} items, past the limit of {_LONGEST_TUPLE:,}")
    if cls is tuple:
        return Group(tuple(map(shape_of, value)))
    raise ShapeError(
        f"the {cls.__name__} {shown(value, 60)}, but only ints, floats, bools, and fixed-length "
        "tuples, NamedTuples and frozen attrs classes of those compile"
    )


def _as_annotated(shape: Shape, cls: type, name: str) -> Shape:
    """A field annotated as floats holds floats, even while its values happen to be ints."""
    annotation = str(_annotations(cls).get(name, ""))
    return _floats(shape) if "float" in annotation and "int" not in annotation else shape


@functools.lru_cache(maxsize=1024)
def _annotations(cls: type) -> dict[str, object]:
    found: dict[str, object] = {}
    for base in reversed(cls.__mro__):
        found.update(getattr(base, "__annotations__", {}))
    return found


def _floats(shape: Shape) -> Shape:
    if isinstance(shape, Group) and shape.cls is None:
        return Group(tuple(map(_floats, shape.items)))
    return float if shape is int else shape


def merged(first: Shape, second: Shape) -> Shape:
    """The narrowest shape that holds both."""
    if first == second:
        return first
    if isinstance(first, type) and isinstance(second, type):
        return max(first, second, key=_WIDENING.index)
    if (
        isinstance(first, Group)
        and isinstance(second, Group)
        and first.cls is second.cls
        and len(first.items) == len(second.items)
    ):
        return Group(tuple(map(merged, first.items, second.items)), first.cls)
    raise ShapeError(f"{described(second)} where it held {described(first)} before")


def described(shape: Shape) -> str:
    if isinstance(shape, Group):
        return f"a {shape.cls.__name__}" if shape.cls else f"a tuple of {len(shape.items)}"
    if isinstance(shape, Rows):
        return "a sequence"
    return "an int" if shape is int else f"a {shape.__name__}"


def groups_in(shapes: Iterable[Shape]) -> Iterator[Group]:
    for shape in shapes:
        if isinstance(shape, Group):
            yield shape
            yield from groups_in(shape.items)


def width(shape: Shape) -> int:
    """Its size in words. Rows take two: the distance to their items, and their count."""
    if isinstance(shape, Group):
        return sum(map(width, shape.items))
    return 2 if isinstance(shape, Rows) else 1


def parts(value: Any, shape: Group) -> list[Any]:
    if shape.cls is not None and value.__class__ is shape.cls:
        return [getattr(value, name) for name in field_names(shape.cls) or ()]
    if shape.cls is None and isinstance(value, tuple) and len(value) == len(shape.items):
        return list(value)
    raise ShapeError(f"{shown(value, 60)} in place of {described(shape)}")


def encoded(value: Any, shape: Shape) -> list[int]:
    """The value's words, followed by the items of any rows in it."""
    words: list[int] = []
    pending: list[tuple[int, Any, Shape]] = []

    def write(value: Any, shape: Shape) -> None:
        if isinstance(shape, Group):
            for part, item in zip(parts(value, shape), shape.items, strict=True):
                if item is int and type(part) is int and _LEAST <= part <= _GREATEST:
                    words.append(part)  # by far the commonest case, so it skips the calls
                else:
                    write(part, item)
        elif isinstance(shape, Rows):
            pending.append((len(words), value, shape.item))
            words.extend((0, len(value)))
        else:
            words.append(_word(value, shape))

    write(value, shape)
    while pending:
        place, items, shape = pending.pop()
        words[place] = len(words) - place
        for item in items:
            write(item, shape)
    return words


def _word(value: Any, shape: type) -> int:
    if shape is float and isinstance(value, Real):
        return int(struct.unpack("q", struct.pack("d", value))[0])
    found = number_shape(value)
    if found is None or (found is not shape and value != shape(value)):
        raise ShapeError(f"{shown(value, 60)} in place of {described(shape)}")
    return int(value)


def decoded(words: Iterator[int], shape: Shape) -> Any:
    if shape is float:
        return struct.unpack("d", struct.pack("q", next(words)))[0]
    if isinstance(shape, type):
        return shape(next(words))
    assert isinstance(shape, Group)
    items = [decoded(words, item) for item in shape.items]
    if shape.cls is None or issubclass(shape.cls, tuple):
        return tuple.__new__(shape.cls or tuple, items)
    # Not through __init__, whose converters would run on values that are already converted.
    record: Any = object.__new__(shape.cls)
    for name, item in zip(field_names(record.__class__) or (), items, strict=True):
        object.__setattr__(record, name, item)
    if hasattr(record, "__setstate__"):
        record.__setstate__(record.__getstate__())  # makes room for a cached hash
    return record
