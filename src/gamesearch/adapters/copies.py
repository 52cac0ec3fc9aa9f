"""Copying the caller's object so that nothing done to the copy reaches it."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from copy import deepcopy
from typing import Any

from gamesearch.adapters.snapshots import functions_in
from gamesearch.errors import UsageError

__all__: list[str] = []


class Detached:
    """A deep copy, with None in place of each of the `dropped` parts."""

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
        for function in functions_in(self.copy):
            if any(id(held) in copied for held in _held_by(function)):
                raise UsageError(
                    f"{name} keeps the function {function.__qualname__}, which is tied to this "
                    "one game, so a copy would read and change the original. Make it a method."
                )

    def carried_back(self, value: Any) -> Any:
        """A copy of `value` that refers to the original's parts, where it did to the copy's."""
        return deepcopy(value, {id(twin): part for part, twin in self._pairs})


def _held_by(function: Any) -> Iterator[object]:
    """Copies share a function, and so all that it holds."""
    yield getattr(function, "__self__", None)
    yield from getattr(function, "__defaults__", None) or ()
    yield from (getattr(function, "__kwdefaults__", None) or {}).values()
    for cell in getattr(function, "__closure__", None) or ():
        with suppress(ValueError):  # it is empty
            yield cell.cell_contents
