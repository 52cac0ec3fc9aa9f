"""Reaching into a state, and turning what is there into an int.

Equal values get the same *code* in every process, so a file can name a piece without holding any
object. `native/cells.py` has the compiled forms of `code`, `follow` and `code_at`.
"""

import math
import zlib
from collections.abc import Iterable, Mapping, Set
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from functools import cached_property, lru_cache
from numbers import Integral
from typing import Any

from gamesearch.solving.keys import attributes_of, compared_fields, name_of

Path = tuple[str | int, ...]  # attributes and indexes, so ("sides", 0) is state.sides[0]

ABSENT = 0  # the code of None, and of what is not there at all
PRIME = 2**31 - 1
_FIRST_LETTER = 1_000  # clear of the codes of small ints
_DEEPEST = 8


def follow(value: Any, path: Path) -> Any:
    """The part of `value` at the end of the path, or None if it has no such part."""
    for step in path:
        value = getattr(value, step, None) if isinstance(step, str) else item(value, step)
    return value


def item(items: Any, index: int) -> Any:
    return items[index] if is_ordered(items) and -len(items) <= index < len(items) else None


def is_ordered(value: Any) -> bool:
    return hasattr(value, "__getitem__") and hasattr(value, "__len__") and not is_mapping(value)


def is_mapping(value: Any) -> bool:
    return hasattr(value, "keys") and hasattr(value, "items")


def code_at(value: Any, paths: tuple[Path, ...]) -> int:
    """The code of one part of `value`, or of the tuple of several."""
    parts = tuple(follow(value, path) for path in paths)
    return code(parts[0] if len(parts) == 1 else parts)


def code(value: Any) -> int:
    try:
        return _remembered(value)
    except (TypeError, AttributeError):  # it has no hash, or its `==` expects its own class
        return _code(value, _DEEPEST)


@lru_cache(maxsize=2**14, typed=True)
def _remembered(value: Any) -> int:
    return _code(value, _DEEPEST)


def _code(value: Any, depth: int) -> int:
    if type(value).__module__ == "numpy":
        value = value.tolist()
    if value is None or depth == 0:
        return ABSENT
    if isinstance(value, Integral):
        return int_code(int(value))
    if isinstance(value, float | Decimal):
        return float_code(float(value))
    if isinstance(value, str):
        return text_code(value)
    if isinstance(value, Set | Mapping):
        items = value.items() if isinstance(value, Mapping) else value
        return set_code(_code(each, depth - 1) for each in items)
    if (names := fields_of(value)) is not None:
        return tuple_code(_code(getattr(value, name, None), depth - 1) for name in names)
    if is_ordered(value) and not isinstance(value, Enum | type):
        return tuple_code(_code(each, depth - 1) for each in value)
    return zlib.crc32(name_of(value).encode(errors="replace")) % PRIME


def int_code(number: int) -> int:
    """Small ints keep their order, so a counter can be read back from its code."""
    if -PRIME < number < PRIME:
        return number + (number >= 0)
    return number % PRIME


def float_code(number: float) -> int:
    return int_code(math.floor(number)) if abs(number) < PRIME else PRIME


def text_code(text: str) -> int:
    total = 0
    for letter in text:
        total = then(total, _FIRST_LETTER + ord(letter))
    return total


def tuple_code(codes: Iterable[int]) -> int:
    total = 1
    for each in codes:
        total = then(total, each)
    return total


def set_code(codes: Iterable[int]) -> int:
    total = 0
    for each in codes:
        total = (total + then(each, each * each)) & PRIME
    return total


def then(total: int, following: int) -> int:
    return (total * 1_000_003 + following) & PRIME


def fields_of(value: Any) -> list[str] | None:
    """The fields of a record, which is an object that is compared by what it holds."""
    cls: Any = type(value)
    is_record = cls.__eq__ is not object.__eq__ and not isinstance(value, Enum | Set | Mapping)
    if not is_record or (isinstance(value, int | float | str | tuple) and not is_named(cls)):
        return None
    return fields_among(cls, attributes_of(value)) or None


def fields_among(cls: Any, attributes: Iterable[str]) -> list[str]:
    """If a class does not declare its fields, they are the attributes that are not caches."""
    if is_named(cls):
        return list(cls._fields)
    if cls is Fraction:
        return ["numerator", "denominator"]
    if (declared := compared_fields(cls)) is not None:
        return declared
    return sorted(
        name
        for name in attributes
        if not ("hash" in name or "cache" in name or name.startswith("__"))
        and not isinstance(getattr(cls, name, None), cached_property)
    )


def is_named(cls: type) -> bool:
    return issubclass(cls, tuple) and hasattr(cls, "_fields")
