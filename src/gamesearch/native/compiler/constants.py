"""Reading types off real objects, and putting constants where compiled code can reach them."""

import enum
import functools
import logging
import operator
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from types import BuiltinFunctionType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any

from gamesearch.native.compiler import classes, types
from gamesearch.native.compiler.types import (
    NEVER,
    Cell,
    Constant,
    Instance,
    Int,
    Member,
    Record,
    Seq,
    Type,
    UnsupportedError,
)

WIDEST_INT = 4096
_LONGEST_UNIFORM_RECORD = 4
_LONGEST_RECORD = 8
_MOST_MEMBERS = 100_000
MOST_SYMBOLS = 2_000
_LONGEST_SYMBOL = 20
_MOST_FLAGS = 2**10
_SINGLETONS = (
    *(type, FunctionType, BuiltinFunctionType, MethodType, ModuleType, functools.partial),
    *(operator.itemgetter, operator.attrgetter, type(str.upper), type(int.__add__), logging.Logger),
    *(type(None), type(NotImplemented), type(...), classes.CACHED),
)


class Constants:
    """The types of the objects that one program meets."""

    def __init__(self) -> None:
        self.members: dict[type, Member] = {}
        self.symbol, self.most_symbols = types.Symbol(), MOST_SYMBOLS
        self.widest = 0  # bits in the largest int seen
        self.widest_in_play = 0  # the same, of the sample states and actions alone
        self._instances: dict[type, Instance] = {}
        self._included: dict[tuple[int, int], tuple[Type, object]] = {}
        self._typed: dict[int, tuple[object, Type]] = {}

    def type_of(self, value: Any) -> Type:
        """A container keeps one type, so that all code agrees on what its items are."""
        if type(value) in (int, float, bool, str):
            return self.including(NEVER, value)
        if id(value) not in self._typed:
            self._typed[id(value)] = value, self.including(NEVER, value)
        return self._typed[id(value)][1]

    def including(self, kind: Type, value: Any, depth: int = 0) -> Type:
        """`kind`, widened to hold `value` too."""
        cls = type(value)
        if cls is int:
            self.widest = max(self.widest, value.bit_length())
            return types.join(kind, int_type(value.bit_length() + 1))
        if cls is str:
            return types.join(kind, self._text_type(value))
        if cls is float or cls is bool:
            return types.join(kind, types.FLOAT if cls is float else types.BOOL)
        if isinstance(value, _SINGLETONS):
            return types.join(kind, Constant(value))
        if depth > types.DEEPEST:
            raise UnsupportedError(
                f"a {cls.__name__} is nested over {types.DEEPEST} deep", "Keep it in a flat tuple."
            )
        if (id(kind), id(value)) in self._included:  # states share most of their parts
            return kind
        cls = dict if cls is MappingProxyType else cls
        known = next((each for each in types.alternatives(kind) if types.family(each) is cls), None)
        wider = types.join(kind, self._compound(known, cls, value, depth + 1))
        self._included[id(wider), id(value)] = wider, value
        return wider

    def type_of_all(self, values: Iterable[Any]) -> Type:
        return self._all(NEVER, values, 0)

    def _text_type(self, text: str) -> Type:
        texts = self.symbol.texts
        if len(text) == 1:
            return types.CHAR
        if text not in texts and len(text) <= _LONGEST_SYMBOL and len(texts) < self.most_symbols:
            texts[text] = types.FIRST_SYMBOL + len(texts)
            self.symbol.growth.changed()
        return self.symbol if text in texts else types.STR

    def _compound(self, known: Type | None, cls: type, value: Any, depth: int) -> Type:
        if cls is tuple and (isinstance(known, Seq) or len(value) > _LONGEST_RECORD):
            return Seq(self._all(known.item if isinstance(known, Seq) else NEVER, value, depth))
        if classes.is_container(cls):
            return self._container(known, cls, value, depth)
        items = record_items(value)
        if items is not None:
            before = known.parts if known and len(known.parts) == len(items) else None
            pairs = zip(before or [NEVER] * len(items), items, strict=True)
            kinds = tuple(self.including(kind, item, depth) for kind, item in pairs)
            if cls is tuple and len(kinds) > _LONGEST_UNIFORM_RECORD and _uniform(kinds):
                return Seq(types.join_all(kinds))
            return Record(cls, kinds)
        if isinstance(value, enum.Enum) or classes.inherits(cls, "__eq__"):
            return self.member(value)
        instance = self.instance(cls)
        extra = set(getattr(value, "__dict__", ())) - set(instance.fields)
        if extra or not all(hasattr(value, name) for name in instance.fields):
            raise UnsupportedError(f"a {cls.__name__} has other attributes than its class assigns")
        for name, cell in instance.fields.items():
            cell.widen(self.including(cell.type, getattr(value, name), depth))
        return instance

    def _container(self, known: Type | None, cls: type, value: Any, depth: int) -> Type:
        if isinstance(value, Iterator):
            raise UnsupportedError("an iterator is kept between calls", "Keep a tuple.")
        if getattr(value, "maxlen", None) is not None:
            raise UnsupportedError("a deque has a maxlen", "Slice a list or a tuple.")
        kind = known if isinstance(known, Instance) else classes.container(cls)
        columns: list[Any] = [value]
        if hasattr(value, "keys"):
            columns.append(value.values())
        if isinstance(value, defaultdict):
            columns.append([value.default_factory])
        for cell, column in zip(kind.cells, columns, strict=True):
            cell.widen(self._all(cell.type, column, depth))
        return kind

    def _all(self, kind: Type, items: Iterable[Any], depth: int) -> Type:
        for item in {id(item): item for item in items}.values():
            kind = self.including(kind, item, depth)
        return kind

    def member(self, value: Any) -> Member:
        cls = type(value)
        if cls not in self.members:
            if not isinstance(value, enum.Enum) and cls is not object:
                require_plain(cls)
            self.members[cls] = Member(cls)
            for each in _enum_members(cls):
                self.member(each)
        kind = self.members[cls]
        if id(value) not in kind.numbers:
            if len(kind.objects) == _MOST_MEMBERS:
                raise UnsupportedError(f"there are over {_MOST_MEMBERS:,} {cls.__name__} objects")
            kind.numbers[id(value)] = len(kind.objects)
            kind.objects.append(value)
            kind.growth.changed()
        return kind

    def instance(self, cls: type) -> Instance:
        """All instances of a mutable class share one cell for each field."""
        if cls not in self._instances:
            require_plain(cls)
            fields = {name: Cell() for name in classes.instance_fields(cls)}
            self._instances[cls] = Instance(cls, tuple(fields.values()), fields)
        return self._instances[cls]


def int_type(bits: int) -> Int:
    if bits > WIDEST_INT:
        raise UnsupportedError(f"an int has over {WIDEST_INT:,} bits")
    return types.INT if bits <= 64 else Int(-(-bits // 64) * 64)


def record_items(value: Any) -> tuple[Any, ...] | None:
    """The items of what is held as a `Record`.

    A NumPy number is a record of one item. An array is its rows, or its numbers and their class.
    """
    cls: Any = type(value)
    if cls is tuple:
        return tuple(value)
    if classes.is_numpy(cls) and getattr(getattr(value, "dtype", 0), "kind", "?") in "biuf":
        if cls.__name__ != "ndarray":
            return (value.item(),)
        return (tuple(value), None) if value.ndim > 1 else (tuple(value.tolist()), value.dtype.type)
    names = classes.record_fields(cls)
    if names is None:
        return None
    if not all(hasattr(value, name) for name in names):
        raise UnsupportedError(f"a {cls.__name__} has a field that was never set")
    cached = (name for name in getattr(value, "__dict__", ()) if name not in names)
    for name in cached:
        if not (hasattr(cls, name) or name.startswith(("_attrs_", "__"))):
            raise UnsupportedError(f"{cls.__name__}.{name} is not a field", "Declare it as one.")
    return tuple(getattr(value, name) for name in names)


def require_plain(cls: type) -> None:
    """Refuse a class that keeps part of itself where only C can see it."""
    for base in cls.__mro__[:-1]:
        package = base.__module__.partition(".")[0]
        foreign = package in sys.stdlib_module_names and package not in ("abc", "typing")
        if foreign or package == "numpy" or not isinstance(base.__new__, FunctionType | type(len)):
            raise UnsupportedError(f"{cls.__module__}.{cls.__qualname__} objects do not compile")
        if base.__new__ is not object.__new__:
            raise UnsupportedError(
                f"{cls.__module__}.{cls.__qualname__} objects do not compile",
                "Use a NamedTuple or a frozen dataclass.",
            )


def _uniform(kinds: tuple[Type, ...]) -> bool:
    families = {types.family(part) for kind in kinds for part in types.alternatives(kind)}
    return len(families - {types.NONE}) <= 1


def _enum_members(cls: Any) -> list[Any]:
    """Every combination of flags is a member too."""
    if not issubclass(cls, enum.Enum):
        return []
    members = list(cls.__members__.values())
    if issubclass(cls, enum.Flag):
        combined = [cls(0)]
        for flag in cls:
            combined += [each | flag for each in combined[:_MOST_FLAGS]]
        members += combined
    return members
