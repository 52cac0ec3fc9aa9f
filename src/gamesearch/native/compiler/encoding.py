"""Python objects as the bytes that compiled code packs and unpacks, and back again.

A flat value is its leaves: floats as eight bytes, and the rest as zigzag varints. Anything longer
is its parts in order, after a tag if it is a union and a count if it is a collection.
"""

import struct
from collections import defaultdict
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from itertools import islice
from types import MappingProxyType, MethodType
from typing import Any

from gamesearch.native.compiler import classes, types
from gamesearch.native.compiler.constants import record_items
from gamesearch.native.compiler.types import (
    BOOL,
    CHAR,
    FLOAT,
    Constant,
    Instance,
    Int,
    Member,
    Record,
    Symbol,
    Type,
    Union,
    UnsupportedError,
)

Encoder = Callable[[Any, bytearray], None]
Decoder = Callable[[Iterator[int]], Any]
_MOST_REMEMBERED = 2_000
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


def _fields(value: Any) -> tuple[Any, ...]:
    try:
        items = record_items(value)
    except UnsupportedError:
        items = None
    if items is None:
        raise MisfitError
    return items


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
        case Record(_, parts) if len(items := _fields(value)) == len(parts):
            return [leaf for leaves in map(leaves_of, items, parts) for leaf in leaves]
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
    encoder(kind)(value, data)


def encoder(kind: Type) -> Encoder:
    """A function for one type, which spares every value the choice of how to encode it."""
    match kind:
        case Int(bits):
            return partial(_encode_int, 1 << bits - 1)
        case Union(parts):
            return partial(_encode_union, [(part, encoder(part)) for part in parts])
        case Record(cls, items):
            return partial(_encode_record, cls, [encoder(item) for item in items])
        case Instance(cls) if not classes.is_container(cls):
            return partial(
                _encode_instance,
                cls,
                [(name, encoder(cell.type)) for name, cell in kind.fields.items()],
            )
    if kind.flat:
        return partial(_encode_scalar, kind)
    item = contents_type(kind)
    write = encoder(item) if types.is_mutable(item) else _remembering(encoder(item))
    return partial(_encode_collection, kind, write)


def _remembering(write: Encoder) -> Encoder:
    """The same few objects fill a board again and again. Holding each keeps its id unique."""
    known: dict[int, tuple[bytearray, object]] = {}

    def remembered(value: Any, data: bytearray) -> None:
        found = known.get(id(value))
        if found is None:
            write(value, encoded := bytearray())
            if len(known) == _MOST_REMEMBERED:
                known.clear()
            found = known[id(value)] = encoded, value
        data += found[0]

    return remembered


def _encode_int(limit: int, value: Any, data: bytearray) -> None:
    if type(value) is not int or not -limit <= value < limit:
        raise MisfitError
    _put(value, data)


def _encode_scalar(kind: Type, value: Any, data: bytearray) -> None:
    for leaf in leaves_of(value, kind):
        if kind is FLOAT:
            data += _DOUBLE.pack(leaf)
        else:
            _put(leaf, data)


def _encode_union(parts: list[tuple[Type, Encoder]], value: Any, data: bytearray) -> None:
    for tag, (part, write) in enumerate(parts):
        if _is_of(value, part):
            data.append(tag << 1)
            return write(value, data)
    raise MisfitError


def _encode_record(cls: type, writers: list[Encoder], value: Any, data: bytearray) -> None:
    if type(value) is not cls:
        raise MisfitError
    items = value if isinstance(value, tuple) else _fields(value)
    if len(items) != len(writers):
        raise MisfitError
    for write, item in zip(writers, items, strict=False):
        write(item, data)


def _encode_instance(
    cls: type, writers: list[tuple[str, Encoder]], value: Any, data: bytearray
) -> None:
    if type(value) is not cls:
        raise MisfitError
    for name, write in writers:
        write(getattr(value, name, classes.MISSING), data)


def _encode_collection(kind: Type, write: Encoder, value: Any, data: bytearray) -> None:
    if not _is_of(value, kind) or getattr(value, "maxlen", None) is not None:
        raise MisfitError
    _put(len(value), data)
    for item in value.items() if hasattr(value, "keys") else value:
        write(item, data)
    if isinstance(kind, Instance) and isinstance(value, defaultdict):
        encode(value.default_factory, kind.cells[2].type, data)


def contents_type(kind: Type) -> Type:
    """What a collection is packed as a run of."""
    if not isinstance(kind, Instance):
        return types.item_type(kind)
    if len(kind.cells) == 1:
        return kind.cells[0].type
    return Record(tuple, (kind.cells[0].type, kind.cells[1].type))


def _number(data: Iterator[int]) -> int:
    number = next(data)
    if number > 127:
        number, shift = number & 127, 7
        for byte in data:
            number |= (byte & 127) << shift
            if byte < 128:
                break
            shift += 7
    return ~(number >> 1) if number & 1 else number >> 1


def decoder(kind: Type) -> Decoder:
    """A function that reads one value of a type from an iterator of bytes."""
    match kind:
        case Int():
            return _number
        case Union(parts):
            readers = [decoder(part) for part in parts]
            return lambda data: readers[next(data) >> 1](data)
        case Constant(value):
            return lambda _: value
        case Member(_, objects):
            return lambda data: objects[_number(data)]
        case Symbol(texts):
            names = {number: text for text, number in texts.items()}
            return lambda data: names[n] if (n := _number(data)) in names else chr(n)
        case Record(cls, items):
            readers = [decoder(item) for item in items]
            return lambda data: _rebuilt(cls, [read(data) for read in readers])
        case Instance(cls) if not classes.is_container(cls):
            fields = {name: decoder(cell.type) for name, cell in kind.fields.items()}
            return lambda data: _with_fields(
                cls, {name: read(data) for name, read in fields.items()}
            )
    if kind is FLOAT:
        return lambda data: _DOUBLE.unpack(bytes(islice(data, 8)))[0]
    if kind.flat:
        return lambda data: (chr if kind is CHAR else bool)(_number(data))
    return partial(_decode_collection, kind, decoder(contents_type(kind)))


def _decode_collection(kind: Type, read: Decoder, data: Iterator[int]) -> Any:
    cls: Any = types.class_of(kind)
    items = [read(data) for _ in range(_number(data))]
    if isinstance(kind, Instance) and cls is defaultdict:
        return defaultdict(decoder(kind.cells[2].type)(data), items)
    return "".join(items) if cls is str else cls(dict(items) if issubclass(cls, dict) else items)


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
