"""Treating a mutable object as a state, which must be hashable and must never change.

easyAI's games change in place. So the adapter works on an `IsolatedCopy` of the user's object, and
compares two positions by their `snapshot`, a tuple of everything that they hold.
"""

from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from copy import deepcopy
from enum import Enum
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

from gamesearch.errors import UsageError

_PLAIN = frozenset({int, str, type(None)})
# These can equal a value of another type, as True equals 1, so their type is recorded too.
_SCALARS = frozenset({bool, bytes, range})
_SHARED = (type, FunctionType, BuiltinFunctionType, ModuleType, Enum)  # never copied


class _Sealed:
    """Wraps an object that cannot be taken apart, and compares it by identity."""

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


def snapshots_within(owner: object, values: Iterable[object]) -> Iterator[tuple[Hashable, ...]]:
    """A snapshot of each value, in which any part of `owner` is recorded by its place there."""
    seen: dict[int, tuple[int, object]] = {}
    _record(owner, [], seen)
    for value in values:
        tokens: list[Any] = []
        _record(value, tokens, dict(seen))
        yield tuple(tokens)


def _record(value: Any, tokens: list[Any], seen: dict[int, tuple[int, object]]) -> None:
    """Add the value to `tokens`, depth first. An object that was `seen` before is just a number."""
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
    except TypeError:  # it has a way of its own to copy itself, which shows nothing
        return [_Sealed(value)]
    if isinstance(recipe, str):
        return [recipe]
    return [list(part) if isinstance(part, Iterator) else part for part in recipe]


class IsolatedCopy:
    """A deep copy that cannot affect the original. Each `dropped` part becomes None in it."""

    def __init__(self, original: object, dropped: Iterable[object]) -> None:
        name = type(original).__name__
        memo: dict[int, Any] = dict.fromkeys(map(id, dropped))
        try:
            self.copy: Any = deepcopy(original, memo)
        except TypeError as error:
            raise UsageError(
                f"{name} cannot be copied ({error}), and a search needs copies. "
                "Keep windows, files and the like outside the game and its players."
            ) from error
        # deepcopy lists what it has copied under the memo's own id.
        self._pairs = [(part, memo[id(part)]) for part in memo.get(id(memo)) or ()]
        copied = {id(part) for part, _ in self._pairs}
        for function in _functions_in(self.copy):
            if any(id(held) in copied for held in _held_by(function)):
                raise UsageError(
                    f"{name} keeps the function {function.__qualname__}, which is tied to this "
                    "one game, so a copy would read and change the original. Make it a method."
                )

    def for_original(self, value: Any) -> Any:
        """Copy `value`, so that where it referred to parts of the copy, it has the original's."""
        return deepcopy(value, {id(twin): part for part, twin in self._pairs})


def _functions_in(value: object) -> list[Any]:
    recorded = [token[1] for token in snapshot(value) if isinstance(token, tuple)]
    return [each for each in recorded if isinstance(each, FunctionType | BuiltinFunctionType)]


def _held_by(function: Any) -> Iterator[object]:
    """The objects that a function holds. deepcopy leaves them shared, as it does the function."""
    yield getattr(function, "__self__", None)
    yield from getattr(function, "__defaults__", None) or ()
    yield from (getattr(function, "__kwdefaults__", None) or {}).values()
    for cell in getattr(function, "__closure__", None) or ():
        with suppress(ValueError):  # it is empty
            yield cell.cell_contents
