"""All that a mutable object holds, as one hashable value."""

from collections.abc import Hashable, Iterable, Iterator
from enum import Enum
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

__all__: list[str] = []

_PLAIN = frozenset({int, str, type(None)})
# Equal to values of other types, as True is to 1, so their type is noted too.
_SCALARS = frozenset({bool, bytes, range})
_SHARED = (type, FunctionType, BuiltinFunctionType, ModuleType, Enum)


class _Sealed:
    """An object that cannot be looked into."""

    def __init__(self, value: object) -> None:
        self.value = value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Sealed) and other.value is self.value

    def __hash__(self) -> int:
        return id(self.value)


def snapshot(value: object) -> tuple[Hashable, ...]:
    """Equal snapshots mean equal contents, down to which parts are one and the same object."""
    tokens: list[Any] = []
    _record(value, tokens, {})
    return tuple(tokens)


def snapshots_beside(owner: object, values: Iterable[object]) -> Iterator[tuple[Hashable, ...]]:
    """One for each value, in which a part of `owner` is noted by its place there."""
    seen: dict[int, tuple[int, object]] = {}
    _record(owner, [], seen)
    for value in values:
        tokens: list[Any] = []
        _record(value, tokens, dict(seen))
        yield tuple(tokens)


def functions_in(value: object) -> list[Any]:
    noted = [token[1] for token in snapshot(value) if isinstance(token, tuple)]
    return [each for each in noted if isinstance(each, FunctionType | BuiltinFunctionType)]


def _record(value: Any, tokens: list[Any], seen: dict[int, tuple[int, object]]) -> None:
    kind = type(value)
    if kind in _PLAIN or kind is _Sealed:
        tokens.append(value)
    elif kind in _SCALARS or isinstance(value, _SHARED):
        tokens.append((kind.__name__, value))
    elif kind is float or kind is complex:
        tokens.append((kind.__name__, repr(value)))  # NaN is not equal to itself
    elif id(value) in seen:
        tokens.append((None, seen[id(value)][0]))
    else:
        if kind is not tuple:  # whether equal tuples are one object makes no difference
            seen[id(value)] = len(seen), value  # kept alive, so that its id is not reused
        parts = _parts(value)
        tokens.append((kind.__name__, len(parts)))
        for part in parts:
            if type(part) in _PLAIN:
                tokens.append(part)
            else:
                _record(part, tokens, seen)


def _parts(value: Any) -> Any:
    kind = type(value)
    if kind is list or kind is tuple:
        return value
    if kind is dict:
        return [*value, *value.values()]
    if kind.__module__ == "numpy" and hasattr(value, "tobytes") and not value.dtype.hasobject:
        fields = value.dtype.names and str(value.dtype)
        return value.dtype.str, fields, value.shape, value.tobytes()
    # Anything else is taken apart as the copy module would take it.
    try:
        recipe = value.__reduce_ex__(4)
    except TypeError:  # it copies itself, and is equal only to itself
        return [_Sealed(value)]
    if isinstance(recipe, str):
        return [recipe]
    return [list(part) if isinstance(part, Iterator) else part for part in recipe]
