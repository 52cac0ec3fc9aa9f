"""Choosing a shape for a constant: a tuple where that works well, and rows where it does not."""

import functools
from collections.abc import Collection
from typing import Any

from gamesearch.errors import shown
from gamesearch.native.shapes import (
    Group,
    Rows,
    Shape,
    ShapeError,
    described,
    field_names,
    merged,
    number_shape,
    width,
)

SEQUENCES = (tuple, list, range, frozenset, set)

_WIDEST_TUPLE = 128  # words; indexing a wider one by a variable takes long to compile
_EMPTY = Rows(Group(()))  # takes its items' shape from the rows beside it


def constant_shape(value: Any, known: Collection[Group]) -> Shape:
    """`known` are the groups in states and actions, which a constant may need to stand in for."""
    return _filled(_shape(value, known))


def _shape(value: Any, known: Collection[Group]) -> Shape:
    if (number := number_shape(value)) is not None:
        return number
    cls = value.__class__
    if (names := field_names(cls)) is not None:
        found = Group(tuple(_shape(getattr(value, name), known) for name in names), cls)
        return next((group for group in known if _holds(group, found)), found)
    if not isinstance(value, SEQUENCES):
        raise ShapeError(f"the {cls.__name__} {shown(value, 60)}, and tables hold only numbers")

    items = tuple(_shape(item, known) for item in value)
    if not items:
        return _EMPTY
    try:
        common = functools.reduce(_joined, items)
    except ShapeError:
        if isinstance(value, tuple):
            return Group(items)
        raise
    # Numbers keep their own types, as in (index, probability).
    group = Group(items if isinstance(common, type) else (common,) * len(items))
    narrow = width(group) <= _WIDEST_TUPLE
    if isinstance(value, tuple) and (narrow or any(_holds(other, group) for other in known)):
        return group
    return Rows(common)


def _holds(wide: Shape, narrow: Shape) -> bool:
    try:
        return merged(wide, narrow) == wide
    except ShapeError:
        return False


def _joined(first: Shape, second: Shape) -> Shape:
    """Like `merged`, but tuples of different lengths become rows."""
    if first == second or isinstance(first, type) or isinstance(second, type):
        return merged(first, second)
    if isinstance(first, Group) and isinstance(second, Group):
        if first.cls is not second.cls:
            raise ShapeError(f"both {described(first)} and {described(second)}")
        if len(first.items) == len(second.items):
            return Group(tuple(map(_joined, first.items, second.items)), first.cls)
    return Rows(functools.reduce(_joined, _items(first) + _items(second)))


def _items(shape: Group | Rows) -> tuple[Shape, ...]:
    if isinstance(shape, Rows):
        return () if shape == _EMPTY else (shape.item,)
    if shape.cls is not None:
        raise ShapeError(f"both {described(shape)} and a sequence")
    return shape.items


def _filled(shape: Shape) -> Shape:
    """Rows that are empty throughout are taken to be rows of ints."""
    if isinstance(shape, Group):
        return Group(tuple(map(_filled, shape.items)), shape.cls)
    if isinstance(shape, Rows):
        return Rows(int if shape == _EMPTY else _filled(shape.item))
    return shape
