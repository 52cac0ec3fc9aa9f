"""Packing a state's key into a few bytes, which are the same in every process and in both modes.

Equal keys pack alike: `1` and `True`, a tuple and a `NamedTuple`, a set in any order. No packed key
is the start of another, so none needs a length. `native/keys.py` is the compiled form.

Every value begins with a byte that gives its kind and a small number, such as the int itself or the
length of a tuple. A number that is too large for that byte follows it, seven bits at a time.
"""

import copy
import dataclasses
import struct
import zlib
from collections import Counter, deque
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence, Set
from contextlib import suppress
from enum import Enum, Flag
from functools import partial
from numbers import Number
from types import FunctionType
from typing import Any, NamedTuple

import attrs

from gamesearch.errors import LimitError

Words = tuple[int, ...]  # a packed key, four bytes at a time


class Kind(NamedTuple):
    """The first bytes that stand for one kind of value."""

    first: int
    last: int


NATURAL, NEGATIVE, LETTER = Kind(0, 107), Kind(108, 113), Kind(114, 209)
TUPLE, SET, NAMED = Kind(210, 227), Kind(228, 235), Kind(236, 251)
TEXT, BYTES = Kind(252, 252), Kind(253, 253)
FLOAT, NONE = 254, 255

UNKNOWN = 2**40  # the number of a class or an object that the solved game never showed
LONGEST_KEY = 2**16  # bytes
_MOST_REMEMBERED = 50_000
_NAME_DEPTH = 5  # of the attributes that tell one constant from another


def head(kind: Kind, number: int) -> bytes:
    if (rest := number - (kind.last - kind.first)) < 0:
        return bytes([kind.first + number])
    data = bytearray([kind.last])
    while rest > 127:
        data.append(rest & 127 | 128)
        rest >>= 7
    return bytes([*data, rest])


def letter_number(letter: str) -> int:
    """It counts from the space, so that printable ASCII takes one byte."""
    return (ord(letter) - 32) % 0x110000


class Packer:
    """Packs the keys of one game.

    Classes and Enum members are packed as numbers, which it gives out as it meets them. So is any
    object that is not data. A file keeps their `names`, by which another process finds the numbers.
    """

    def __init__(self, names: Sequence[str] | None = None) -> None:
        self.names = list(names or ())
        self.is_open = names is None  # to new names
        self._numbers: dict[Hashable, int] = {}
        self._methods: dict[type, Callable[[Any], bytes]] = {}
        self._by_attributes: dict[tuple[type, tuple[str, ...]], bool] = {}
        self._parts = _Remembered(self.packed)

    def __getstate__(self) -> object:
        return self.names, self._numbers if self.unsavable() else {}

    def __setstate__(self, state: Any) -> None:
        Packer.__init__(self, state[0])
        self._numbers = state[1]

    def words(self, key: object) -> Words:
        try:
            data = self.packed(key)
        except RecursionError:
            raise _too_long() from None
        if len(data) > LONGEST_KEY:
            raise _too_long()
        return struct.unpack(f"<{(len(data) + 3) // 4}i", data + bytes(-len(data) % 4))

    def packed(self, value: object) -> bytes:
        method = self._methods.get(cls := type(value))
        if method is None:
            method = self._methods[cls] = self._method_for(cls)
        return method(value)

    def unsavable(self) -> str | None:
        """The name of something in the keys that another process could not tell by that name."""
        counts = Counter(self.names)
        return next((name for name in counts if counts[name] > 1 or name.endswith("?")), None)

    def record_head(self, cls: type, fields: Sequence[str]) -> bytes:
        return head(NAMED, self._number((cls, *fields), f"{cls.__name__}({', '.join(fields)})"))

    def is_its_attributes(self, cls: type, names: Sequence[str]) -> bool:
        return self._by_attributes.get((cls, tuple(names)), False)

    def _method_for(self, cls: Any) -> Callable[[Any], bytes]:
        if cls is type(None):
            return lambda _: bytes([NONE])
        if cls.__module__ == "numpy" and hasattr(cls, "tolist"):
            return lambda value: self.packed(value.tolist())
        if (fields := compared_fields(cls)) is not None:
            return partial(self._record, self.record_head(cls, fields), fields)
        if _equality_class(cls) is object:
            return self._object
        if has_own_equality(cls):
            return self._own_equality
        methods: dict[Any, Callable[[Any], bytes]] = {
            Number: self._quantity,
            str: _text,
            bytes | bytearray: lambda data: head(BYTES, len(data)) + data,
            tuple | list | deque: lambda items: head(TUPLE, len(items)) + self._joined(items),
            Set: self._set,
            Mapping: lambda mapping: self._set(mapping.items()),
        }
        return next((each for base, each in methods.items() if issubclass(cls, base)), self._object)

    def _joined(self, parts: Iterable[Any]) -> bytes:
        try:
            return b"".join(map(self._parts.__getitem__, parts))
        except (TypeError, AttributeError):  # a part has no hash, or its `==` expects its own class
            return b"".join(map(self.packed, parts))

    def _record(self, start: bytes, fields: Sequence[str], value: object) -> bytes:
        return start + self._joined([getattr(value, name) for name in fields])

    def _set(self, items: Any) -> bytes:
        return head(SET, len(items)) + b"".join(sorted(self._joined([each]) for each in items))

    def _quantity(self, number: Any) -> bytes:
        with suppress(TypeError, ValueError, OverflowError):
            if (whole := int(number)) == number:
                return head(NATURAL, whole) if whole >= 0 else head(NEGATIVE, ~whole)
        if isinstance(number, complex):
            return self._object(number)
        if isinstance(number, float) or float(number) == number:
            return struct.pack("<Bd", FLOAT, number)
        return self.record_head(Number, ("ratio",)) + self.packed(number.as_integer_ratio())

    def _own_equality(self, value: Any) -> bytes:
        """Its attributes stand for it if `==` reads them all. Otherwise only `==` can tell."""
        layout = cls, names = type(value), tuple(sorted(attributes_of(value)))
        if layout not in self._by_attributes:
            self._by_attributes[layout] = _reads_all(value, names) and _packs_like_a_copy(
                value, names
            )
        if self._by_attributes[layout]:
            self._parts.limit = 0  # equal objects may differ in their attributes
            with suppress(TypeError):  # one of them is neither data nor hashable
                return self._record(self.record_head(cls, names), names, value)
        return self._object(value)

    def _object(self, value: Any) -> bytes:
        known = self._numbers.get(value)
        return head(NAMED, self._number(value, name_of(value)) if known is None else known)

    def _number(self, thing: Hashable, name: str) -> int:
        if thing in self._numbers:
            return self._numbers[thing]
        if self.is_open:
            self._numbers[thing] = len(self.names)
            self.names.append(name)
            return self._numbers[thing]
        is_telling = not name.endswith("?") and self.names.count(name) == 1
        return self.names.index(name) if is_telling else UNKNOWN


class _Remembered(dict[Any, bytes]):
    """The same few cells and rows fill the keys again and again."""

    limit = _MOST_REMEMBERED

    def __init__(self, pack: Callable[[Any], bytes]) -> None:
        self._pack = pack

    def __missing__(self, part: object) -> bytes:
        data = self._pack(part)
        if len(self) >= self.limit:
            self.clear()
        if self.limit:
            self[part] = data
        return data


def _text(text: str) -> bytes:
    letters = b"".join([_ASCII.get(each) or head(LETTER, letter_number(each)) for each in text])
    return letters if len(text) == 1 else head(TEXT, len(text)) + letters


_ASCII = {chr(code): head(LETTER, letter_number(chr(code))) for code in range(128)}


def _equality_class(cls: type) -> type:
    return next(base for base in cls.__mro__ if "__eq__" in vars(base))


def compared_fields(cls: type) -> list[str] | None:
    """The fields that `==` looks at, if `dataclass` or attrs wrote it."""
    owner = _equality_class(cls)
    code = getattr(owner.__eq__, "__code__", None)
    if code and code.co_filename.startswith("<attrs generated") and attrs.has(owner):
        return [field.name for field in attrs.fields(owner) if field.eq]
    if code and "__create_fn__" in code.co_qualname and dataclasses.is_dataclass(owner):
        return [field.name for field in dataclasses.fields(owner) if field.compare]
    return None


def has_own_equality(cls: type) -> bool:
    owner = _equality_class(cls)
    is_standard = owner.__module__ in ("fractions", "collections", "collections.abc")
    return isinstance(owner.__eq__, FunctionType) and not is_standard


def attributes_of(value: object) -> dict[str, Any]:
    state = object.__getstate__(value)  # its `__dict__`, or that and its slots
    parts = state if isinstance(state, tuple) else (state,)
    return {name: item for part in parts if part for name, item in part.items()}


def _reads_all(value: Any, names: Sequence[str]) -> bool:
    """Whether it is made of its attributes alone, and stops being equal if any is taken away."""

    def is_equal_without(missing: str | None) -> bool:
        with suppress(Exception):
            twin = object.__new__(type(value))
            for name in names:
                if name != missing:
                    object.__setattr__(twin, name, copy.copy(getattr(value, name)))
            return bool(twin == value)
        return False

    return is_equal_without(None) and not any(map(is_equal_without, names))


def _packs_like_a_copy(value: Any, names: Sequence[str]) -> bool:
    """False if `==` looks inside an attribute that we could only tell by its identity."""
    with suppress(Exception):
        if (twin := copy.deepcopy(value)) == value:
            pack = Packer().packed
            return all(pack(getattr(twin, name)) == pack(getattr(value, name)) for name in names)
    return True


def name_of(value: Any) -> str:
    """A name that ends in "?" does not say which object it is."""
    cls = type(value)
    if isinstance(value, Enum):
        return f"{cls.__name__}.{value.value if isinstance(value, Flag) else value.name}"
    if isinstance(value, type | FunctionType):
        return value.__qualname__ + "?" * ("<" in value.__qualname__)  # as in `<lambda>`
    with suppress(TypeError):
        if _equality_class(cls) is object and attributes_of(value):  # a constant, such as a card
            return f"{cls.__name__} {zlib.crc32(_described(value, _NAME_DEPTH).encode()):08x}"
    return f"{cls.__name__}?"


def _described(value: Any, depth: int) -> str:
    """What it holds, in the same words in every process."""
    if isinstance(value, Enum | type | FunctionType):
        return name_of(value)
    if value is None or isinstance(value, Number | str | bytes | range):
        return ascii(value)
    if depth == 0:
        return type(value).__name__
    if isinstance(value, tuple | list):
        return f"[{', '.join(_described(item, depth - 1) for item in value)}]"
    if not isinstance(value, Set):
        value = (value if isinstance(value, Mapping) else attributes_of(value)).items()
    return f"{{{', '.join(sorted(_described(item, depth - 1) for item in value))}}}"


def _too_long() -> LimitError:
    return LimitError(
        f"A state's key takes over {LONGEST_KEY:,} bytes, or is nested too deeply to pack. If it "
        "holds the history of the game, give the game a key that leaves the history out."
    )
