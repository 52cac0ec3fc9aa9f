"""Changing immutable states."""

from typing import TypeVar

T = TypeVar("T")


def replaced(items: tuple[T, ...], index: int, value: T) -> tuple[T, ...]:
    """A copy of `items` with one item changed.

    Raises:
        IndexError: `items` has no such index.
    """
    changed = list(items)
    changed[index] = value
    return tuple(changed)
