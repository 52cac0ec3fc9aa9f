"""Strings. Case and the classes of characters are known for ASCII; beyond it they are a trap."""

from collections.abc import Callable, Iterable
from enum import Enum
from typing import Any

from gamesearch.native.compiler.classes import inline, stands_for
from gamesearch.native.compiler.comparisons import HASH_SEED
from gamesearch.native.compiler.primitives import (
    as_text,
    as_tuple,
    at,
    combined,
    copy,
    holds_chars,
    is_char,
    new_array,
    trap,
    view,
    window,
)
from gamesearch.native.library.sequences import Sequence, all_same, clipped, joined, part, repeated

_SPACES = " \t\n\r\x0b\x0c\x1c\x1d\x1e\x1f"
_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"


def _ascii(letter: str) -> int:
    if ord(letter) > 127:
        trap("the case or the class of a character beyond ASCII is asked for")
    return ord(letter)


def _is_upper(letter: str) -> bool:
    return 65 <= _ascii(letter) <= 90


def _is_lower(letter: str) -> bool:
    return 97 <= _ascii(letter) <= 122


def _is_digit(letter: str) -> bool:
    return 48 <= _ascii(letter) <= 57


def _is_space(letter: str) -> bool:
    return chr(_ascii(letter)) in _SPACES


def _upper(letter: str) -> str:
    return chr(ord(letter) - 32 * _is_lower(letter))


def _lower(letter: str) -> str:
    return chr(ord(letter) + 32 * _is_upper(letter))


def _swapped(letter: str) -> str:
    return _lower(letter) if _is_upper(letter) else _upper(letter)


def _mapped(change: Callable[[str], str], text: Any) -> Any:
    return change(text) if is_char(text) else as_text(tuple(change(letter) for letter in text))


def _all_are(test: Callable[[str], bool], text: Any) -> bool:
    return len(text) > 0 and all(test(letter) for letter in text)


def _require_text(value: object) -> None:
    if not isinstance(value, str):
        trap("a string is expected")


def _is_at(text: Any, wanted: Any, place: int) -> bool:
    """`wanted` must fit there."""
    if is_char(wanted):
        return bool(at(view(text), place) == wanted)
    return all_same(window(view(text), place, len(wanted)), view(wanted))


def _starts(text: Any, wanted: str, start: int | None, stop: int | None) -> range:
    """The places where `wanted` would fit."""
    _require_text(wanted)
    first = (
        len(text) + 1 if start is not None and start > len(text) else clipped(start, 0, len(text))
    )
    return range(first, clipped(stop, len(text), len(text)) - len(wanted) + 1)


@inline
def _digits(number: int, base: int) -> Any:
    letters, left = [_DIGITS[abs(number) % base]], abs(number) // base
    while left:
        letters.append(_DIGITS[left % base])
        left //= base
    return as_text(view(letters))[::-1]


def formatted(value: Any) -> Any:
    if isinstance(value, Enum):
        trap("an Enum is written as text")
    if isinstance(value, str):
        return value
    if isinstance(value, bool) or value is None:
        return "None" if value is None else "True" if value else "False"
    if isinstance(value, int):
        return "-" * (value < 0) + _digits(value, 10)
    return value.__str__()


def parsed(text: str, base: int) -> int:
    sign, digits = (-1, text[1:]) if text.startswith("-") else (1, text)
    number = 0
    for letter in digits:
        digit = ord(letter) - 48 if _is_digit(letter) else ord(_lower(letter)) - 87
        if not (_is_digit(letter) or 10 <= digit < 36) or digit >= base:
            trap("int() is given more than digits")
        number = number * base + digit
    if not (digits and 2 <= base <= 36):
        trap("int() is given no digits")
    return sign * number


@stands_for(bin)
def binary(number: int) -> Any:
    return ("-0b" if number < 0 else "0b") + _digits(number, 2)


@stands_for(str)
class String(Sequence):
    @staticmethod
    def create(value: Any = "") -> Any:
        return formatted(value)

    @inline
    def is_kin(self, other: object) -> bool:
        return isinstance(other, str)

    def __hash__(self) -> int:
        code = HASH_SEED
        for letter in view(self):
            code = combined(code, ord(letter))
        return code

    def __add__(self, other: object) -> Any:
        return (
            as_text(joined(view(self), view(other))) if isinstance(other, str) else NotImplemented
        )

    def __mul__(self, times: int) -> Any:
        return as_text(repeated(view(self), times))

    __rmul__ = __mul__

    def sliced(self, start: int | None, stop: int | None, step: int | None) -> Any:
        return as_text(part(view(self), start, stop, step))

    def join(self, texts: Iterable[str]) -> Any:
        parts = view(tuple(texts))
        if holds_chars(parts) and len(self) == 0:
            return as_text(parts)
        size = max(0, len(parts) - 1) * len(self)
        for text in parts:
            _require_text(text)
            size += len(text)
        made, filled = new_array(size, view(self)), 0
        for index in range(len(parts)):
            if index > 0 and len(self) > 0:
                copy(made, filled, view(self))
                filled += len(self)
            text = at(parts, index)
            if isinstance(text, str):
                copy(made, filled, view(text))
                filled += len(text)
        return as_text(as_tuple(made, size))

    def find(self, wanted: str, start: int | None = None, stop: int | None = None) -> int:
        for place in _starts(self, wanted, start, stop):
            if _is_at(self, wanted, place):
                return place
        return -1

    def rfind(self, wanted: str, start: int | None = None, stop: int | None = None) -> int:
        for place in reversed(_starts(self, wanted, start, stop)):
            if _is_at(self, wanted, place):
                return place
        return -1

    def index(self, wanted: str, start: int | None = None, stop: int | None = None) -> int:
        if (place := self.find(wanted, start, stop)) < 0:
            raise ValueError
        return place

    def rindex(self, wanted: str, start: int | None = None, stop: int | None = None) -> int:
        if (place := self.rfind(wanted, start, stop)) < 0:
            raise ValueError
        return place

    def __contains__(self, wanted: Any) -> bool:
        return self.find(wanted) >= 0

    def count(self, wanted: str, start: int | None = None, stop: int | None = None) -> int:
        found, free = 0, 0
        for place in _starts(self, wanted, start, stop):
            if is_char(wanted):
                found += _is_at(self, wanted, place)
            elif place >= free and _is_at(self, wanted, place):
                found, free = found + 1, place + len(wanted)
        return found

    def startswith(self, prefix: Any, start: int | None = None) -> bool:
        if isinstance(prefix, tuple):
            return any(self.startswith(each, start) for each in prefix)
        places = _starts(self, prefix, start, None)
        return places.start < places.stop and _is_at(self, prefix, places.start)

    def endswith(self, suffix: Any) -> bool:
        if isinstance(suffix, tuple):
            return any(self.endswith(each) for each in suffix)
        _require_text(suffix)
        return len(suffix) <= len(self) and _is_at(self, suffix, len(self) - len(suffix))

    def removeprefix(self: Any, prefix: str) -> Any:
        return self[len(prefix) :] if self.startswith(prefix) else self

    def removesuffix(self: Any, suffix: str) -> Any:
        return self[: len(self) - len(suffix)] if self.endswith(suffix) else self

    def split(self: Any, sep: str | None = None, maxsplit: int = -1) -> list[str]:
        if sep is None:
            if maxsplit >= 0:
                trap("split() has a limit and no separator")
            spaced = as_text(tuple(" " if _is_space(letter) else letter for letter in self))
            return [word for word in spaced.split(" ") if word]
        if len(sep) == 0:
            raise ValueError
        parts: list[str] = []
        start = 0
        while len(parts) != maxsplit and (place := self.find(sep, start)) >= 0:
            parts.append(self[start:place])
            start = place + len(sep)
        parts.append(self[start:])
        return parts

    def partition(self: Any, sep: str) -> tuple[str, str, str]:
        parts = self.split(sep, 1)
        return (parts[0], sep, parts[1]) if len(parts) == 2 else (self, "", "")

    def replace(self: Any, old: str, new: str, count: int = -1) -> Any:
        if is_char(old) and is_char(new) and count < 0:
            return _mapped(lambda letter: new if letter == old else letter, self)
        if len(old) == 0:
            trap("replace() is given an empty string")
        return new.join(self.split(old, count))

    def translate(self: Any, table: Any) -> Any:
        news = (table.get(ord(letter), letter) for letter in self)
        return "".join(chr(new) if isinstance(new, int) else new for new in news if new is not None)

    def lstrip(self: Any, letters: str | None = None) -> Any:
        start = 0
        while start < len(self) and (
            _is_space(self[start]) if letters is None else self[start] in letters
        ):
            start += 1
        return self[start:]

    def rstrip(self: Any, letters: str | None = None) -> Any:
        stop = len(self)
        while stop and (
            _is_space(self[stop - 1]) if letters is None else self[stop - 1] in letters
        ):
            stop -= 1
        return self[:stop]

    def strip(self: Any, letters: str | None = None) -> Any:
        return self.lstrip(letters).rstrip(letters)

    def ljust(self: Any, width: int, fill: str = " ") -> Any:
        return self + chr(ord(fill)) * (width - len(self))

    def rjust(self: Any, width: int, fill: str = " ") -> Any:
        return chr(ord(fill)) * (width - len(self)) + self

    def zfill(self: Any, width: int) -> Any:
        sign = int(self.startswith(("+", "-")))
        return self[:sign] + "0" * (width - len(self)) + self[sign:]

    def upper(self) -> Any:
        return _mapped(_upper, self)

    def lower(self) -> Any:
        return _mapped(_lower, self)

    def swapcase(self) -> Any:
        return _mapped(_swapped, self)

    def isupper(self) -> bool:
        return any(_is_upper(letter) for letter in self) and not any(
            _is_lower(letter) for letter in self
        )

    def islower(self) -> bool:
        return any(_is_lower(letter) for letter in self) and not any(
            _is_upper(letter) for letter in self
        )

    def isalpha(self) -> bool:
        return _all_are(lambda letter: _is_upper(letter) or _is_lower(letter), self)

    def isdigit(self) -> bool:
        return _all_are(_is_digit, self)

    def isspace(self) -> bool:
        return _all_are(_is_space, self)
