"""Python objects as the bytes that compiled code packs and unpacks, and back again.

A flat value is its leaves: floats as eight bytes, and the rest as zigzag varints. Anything longer
is its parts in order, after a tag if it is a union and a count if it is a collection.
"""

import struct
from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from types import MappingProxyType, MethodType
from typing import Any

from gamesearch.native.compiler import classes, types
from gamesearch.native.compiler.constants import record_items
from gamesearch.native.compiler.types import (
    BOOL,
    CHAR,
    FLOAT,
    STR,
    Constant,
    Instance,
    Int,
    Member,
    Record,
    Seq,
    Symbol,
    Type,
    Union,
    UnsupportedError,
)

_DOUBLE = struct.Struct("<d")


class MisfitError(Exception):
    """A value is not of the type that was compiled for it."""


def fits(value: Any, kind: Type) -> bool:
    try:
        encode(value, kind, bytearray())
    except MisfitError:
        return False
    return True


def _part_for(value: Any, union: Union) -> Type:
    for part in union.parts:
        if _is_of(value, part):
            return part
    raise MisfitError


def _is_of(value: Any, kind: Type) -> bool:
    if isinstance(kind, Constant):
        return value is kind.value
    if isinstance(kind, Member):
        return id(value) in kind.numbers
    cls = types.class_of(kind)
    return type(value) is cls or (cls is dict and type(value) is MappingProxyType)


def _items(value: Any, kind: Record) -> Iterator[tuple[Any, Type]]:
    try:
        items = record_items(value)
    except UnsupportedError:
        items = None
    if items is None or len(items) != len(kind.items):
        raise MisfitError
    return zip(items, kind.items, strict=True)


def leaves_of(value: Any, kind: Type) -> list[Any]:
    """Of a flat type."""
    if isinstance(kind, Union):
        part = _part_for(value, kind)
        leaves = [0] * len(kind.leaves)
        leaves[0] = kind.parts.index(part)
        for slot, leaf in zip(kind.slots(part), leaves_of(value, part), strict=True):
            leaves[slot] = leaf
        return leaves
    if not _is_of(value, kind):
        raise MisfitError
    match kind:
        case Int(bits) if (value if value >= 0 else ~value).bit_length() < bits:
            return [value]
        case Constant():
            return []
        case Member():
            return [kind.numbers[id(value)]]
        case Symbol(texts) if len(value) == 1 or value in texts:
            return [texts.get(value) or ord(value)]
        case Record():
            return [leaf for item, part in _items(value, kind) for leaf in leaves_of(item, part)]
    if kind is CHAR and len(value) == 1:
        return [ord(value)]
    if kind is BOOL or kind is FLOAT:
        return [value]
    raise MisfitError


def _put(number: int, data: bytearray) -> None:
    number = number << 1 if number >= 0 else ~number << 1 | 1
    while number > 127:
        data.append(number & 127 | 128)
        number >>= 7
    data.append(number)


def encode(value: Any, kind: Type, data: bytearray) -> None:
    if isinstance(kind, Union):
        part = _part_for(value, kind)
        _put(kind.parts.index(part), data)
        encode(value, part, data)
    elif not _is_of(value, kind):
        raise MisfitError
    elif isinstance(kind, Record):
        for item, part in _items(value, kind):
            encode(item, part, data)
    elif kind is FLOAT:
        data += _DOUBLE.pack(value)
    elif kind.flat:
        for leaf in leaves_of(value, kind):
            _put(leaf, data)
    elif isinstance(kind, Instance) and not classes.is_container(kind.cls):
        for name, cell in kind.fields.items():
            encode(getattr(value, name, classes.MISSING), cell.type, data)
    else:
        item = contents_type(kind)
        _put(len(value), data)
        for each in value.items() if hasattr(value, "keys") else value:
            encode(each, item, data)
        if isinstance(kind, Instance) and isinstance(value, defaultdict):
            encode(value.default_factory, kind.cells[2].type, data)


def contents_type(kind: Type) -> Type:
    """What a collection is packed as a run of."""
    if not isinstance(kind, Instance):
        return types.item_type(kind)
    if len(kind.cells) == 1:
        return kind.cells[0].type
    return Record(tuple, (kind.cells[0].type, kind.cells[1].type))


class Decoder:
    def __init__(self, data: bytes) -> None:
        self._bytes = iter(data)

    def _number(self) -> int:
        number = shift = 0
        for byte in self._bytes:
            number |= (byte & 127) << shift
            if byte < 128:
                break
            shift += 7
        return ~(number >> 1) if number & 1 else number >> 1

    def decode(self, kind: Type) -> Any:
        match kind:
            case Int():
                return self._number()
            case Union(parts):
                return self.decode(parts[self._number()])
            case Constant(value):
                return value
            case Member():
                return kind.objects[self._number()]
            case Symbol(texts):
                number = self._number()
                return chr(number) if number < types.FIRST_SYMBOL else list(texts)[number - types.FIRST_SYMBOL]
            case Record(cls, items):
                return _rebuilt(cls, [self.decode(item) for item in items])
            case Instance(cls) if not classes.is_container(cls):
                fields = {name: self.decode(cell.type) for name, cell in kind.fields.items()}
                return _with_fields(cls, fields)
            case Seq() | Instance():
                return self._collection(kind)
        if kind is STR:
            return "".join([chr(self._number()) for _ in range(self._number())])
        if kind is FLOAT:
            return _DOUBLE.unpack(bytes(next(self._bytes) for _ in range(8)))[0]
        return (chr if kind is CHAR else bool)(self._number())

    def _collection(self, kind: Seq | Instance) -> Any:
        cls: Any = kind.cls
        item = contents_type(kind)
        items = [self.decode(item) for _ in range(self._number())]
        if isinstance(kind, Instance) and cls is defaultdict:
            return defaultdict(self.decode(kind.cells[2].type), items)
        return cls(dict(items) if issubclass(cls, dict) else items)


def _rebuilt(cls: Any, items: list[Any]) -> Any:
    """Its constructor has run once already, and converters must not run again."""
    if issubclass(cls, tuple):
        return tuple.__new__(cls, items)
    if cls in (range, Fraction, MethodType):
        return cls(*items)
    if classes.is_numpy(cls):
        import numpy

        return (numpy.array if cls is numpy.ndarray else cls)(*items)
    return _with_fields(cls, dict(zip(classes.record_fields(cls) or (), items, strict=True)))


def _with_fields(cls: Any, fields: dict[str, Any]) -> Any:
    made = object.__new__(cls)
    names = getattr(getattr(cls.__hash__, "__code__", None), "co_names", ())
    if "_attrs_cached_hash" in names:
        fields["_attrs_cached_hash"] = None
    for name, value in fields.items():
        object.__setattr__(made, name, value)
    return made
