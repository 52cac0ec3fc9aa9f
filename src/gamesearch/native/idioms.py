"""Everyday Python that Numba lacks."""

import operator
from typing import Any

from numba import types
from numba.extending import overload

from gamesearch.native.rows import RowsType

_COLLECTIONS = (types.List, types.UniTuple, RowsType)


@overload(operator.not_, strict=False)
def _not(items: Any) -> Any:
    return (lambda items: len(items) == 0) if isinstance(items, _COLLECTIONS) else None


@overload(any, strict=False)
def _any(items: Any) -> Any:
    def any_of(items: Any) -> bool:
        for item in items:  # noqa: SIM110 (this is any)
            if item:
                return True
        return False

    return any_of if isinstance(items, _COLLECTIONS) else None


@overload(all, strict=False)
def _all(items: Any) -> Any:
    def all_of(items: Any) -> bool:
        for item in items:  # noqa: SIM110 (this is all)
            if not item:
                return False
        return True

    return all_of if isinstance(items, _COLLECTIONS) else None


@overload(sum, strict=False)
def _sum(items: Any, start: Any = 0) -> Any:
    def total(items: Any, start: Any = 0) -> Any:
        for item in items:
            start += item
        return start

    return total if isinstance(items, RowsType) else None


@overload(float, strict=False)
def _float(number: Any) -> Any:
    """For a function that ends in `elif`, and so may return None as far as Numba knows."""
    return (lambda number: number + 0.0) if isinstance(number, types.Optional) else None


@overload(operator.getitem, strict=False)
def _range_item(items: Any, index: Any) -> Any:
    def item(items: Any, index: Any) -> Any:
        count = len(items)
        if not -count <= index < count:
            raise IndexError
        return items.start + items.step * (index + count if index < 0 else index)

    return item if isinstance(items, types.RangeType) and isinstance(index, types.Integer) else None
