"""What `==` looks at in a user's value, and where two unequal values differ."""

import dataclasses
from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile
from operator import eq
from typing import Any

import attrs

from gamesearch.errors import shown

_SHORT = 5  # items, which are worth showing even though both values begin with them


def eq_fields(cls: type) -> list[str] | None:
    """The fields that an attrs class or a dataclass declares for `==`. None for any other class."""
    if attrs.has(cls):
        return [field.name for field in attrs.fields(cls) if field.eq]
    if dataclasses.is_dataclass(cls):
        return [field.name for field in dataclasses.fields(cls) if field.compare]
    return None


def first_difference(name: str, found: Any, wanted: Any) -> str:
    """Where two unequal values differ, which `shown` might cut off: "a.b[0] is 1, and not 2"."""
    if type(found) is type(wanted):
        with suppress(Exception):  # a field may have no plain `!=`, as an array has none
            for place, one, other in _parts(found, wanted):
                if one != other:
                    return first_difference(name + place, one, other)
        if isinstance(found, frozenset):
            return f"{name} differs in {shown(set(found ^ wanted))}"
        if isinstance(found, str | tuple) and (alike := _common_length(found, wanted)) > _SHORT:
            name, found, wanted = f"{name}[{alike}:]", found[alike:], wanted[alike:]
    return f"{name} is {shown(found)}, and not {shown(wanted)}"


def _parts(found: Any, wanted: Any) -> list[tuple[str, Any, Any]]:
    """The parts that `==` compares in two values of one type, each with its place."""
    if type(found) is tuple and len(found) == len(wanted):
        return [(f"[{n}]", part, wanted[n]) for n, part in enumerate(found)]
    names = eq_fields(type(found)) or getattr(found, "_fields", [])  # or a NamedTuple's
    return [(f".{name}", getattr(found, name), getattr(wanted, name)) for name in names]


def _common_length(one: Sequence[Any], other: Sequence[Any]) -> int:
    return sum(takewhile(bool, map(eq, one, other)))
