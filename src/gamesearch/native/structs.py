"""A compiled kernel's fields, as ctypes structures through which Python reads and writes them."""

import ctypes
import weakref
from array import array
from collections.abc import Collection, Iterator
from functools import partial
from types import FunctionType
from typing import Any

from attrs import frozen

from gamesearch.native.compiler import conversions, memory, packing
from gamesearch.native.compiler.flow import Translation
from gamesearch.native.compiler.module import Entry
from gamesearch.native.compiler.types import (
    BOOL,
    FLOAT,
    INT,
    Array,
    Cell,
    Embedded,
    Instance,
    Int,
    Kept,
    Type,
)
from gamesearch.native.compiler.values import Value
from gamesearch.native.runtime.machine import Machine

_SCALARS: dict[Type, Any] = {
    INT: ctypes.c_int64,
    Int(32): ctypes.c_int32,
    Int(8): ctypes.c_int8,
    BOOL: ctypes.c_bool,
    FLOAT: ctypes.c_double,
}


def _instances(kind: Type) -> Iterator[Instance]:
    if isinstance(kind, Array):
        yield from _instances(kind.cell.type)
    elif isinstance(kind, Embedded):
        yield kind.instance
        for cell in kind.instance.fields.values():
            yield from _instances(cell.type)


def accessors(kernel: Instance, wanted: Collection[str]) -> dict[str, Entry]:
    """Entries for the fields that hold a game's values, named as "read_Frame_state" is."""
    entries = {}
    for instance in _instances(Embedded(kernel)):
        for name, cell in instance.fields.items():
            for verb, body in ("read", _read), ("write", _write):
                if (entry := f"{verb}_{instance.cls.__name__}_{name}") in wanted:
                    entries[entry] = Entry(partial(body, cell))
    return entries


def _value_cell(cell: Cell) -> Cell:
    return cell.type.cell if isinstance(cell.type, Kept) else cell


def _read(cell: Cell, fn: Translation, address: str, _: Value) -> None:
    top = memory.load_context(fn, "top")
    value = memory.load(fn, address, fn.read(cell))
    packing.send(fn, [conversions.convert(fn, value, fn.read(_value_cell(cell)))])
    memory.store_context(fn, "top", top)


def _write(cell: Cell, fn: Translation, address: str, _: Value) -> None:
    memory.store(fn, address, fn.read(cell), packing.receive(fn, [fn.read(_value_cell(cell))])[0])


def structure(kind: Type, machine: Machine) -> Any:
    if isinstance(kind, Array):
        return ctypes.POINTER(_field_type(kind.cell, machine))
    assert isinstance(kind, Embedded)
    fields, properties = [], {}
    instance = kind.instance
    for (name, cell), offset in zip(
        instance.fields.items(), memory.instance_layout(instance)[0], strict=True
    ):
        entry = f"{instance.cls.__name__}_{name}"
        is_exposed = {f"read_{entry}", f"write_{entry}"} & machine.executable.code.entries.keys()
        fields.append((f"_{name}" if is_exposed else name, _field_type(cell, machine)))
        if is_exposed:
            properties[name] = _property(machine, entry, offset, _value_cell(cell).type)
    # Python calls those that set up a search or read its result, such as `start` and `clear`.
    methods = {
        name: each
        for cls in reversed(instance.cls.__mro__)
        for name, each in vars(cls).items()
        if isinstance(each, FunctionType) and name[0] != "_"
    }
    return type(
        instance.cls.__name__, (ctypes.Structure,), {"_fields_": fields, **methods, **properties}
    )


def _field_type(cell: Cell, machine: Machine) -> Any:
    kind = cell.type
    if isinstance(kind, Array | Embedded):
        return structure(kind, machine)
    if kind in _SCALARS:
        return _SCALARS[kind]
    size, alignment = memory.extent(kind)
    return getattr(ctypes, f"c_uint{8 * alignment}") * (size // alignment)


def _property(machine: Machine, entry: str, offset: int, kind: Type) -> property:
    machine = weakref.proxy(machine)  # a class is freed late, and the machine's memory need not be

    def read(struct: Any) -> Any:
        machine.call(f"read_{entry}", ctypes.addressof(struct) + offset)
        return machine.exchange.receive([kind])[0]

    def write(struct: Any, value: Any) -> None:
        machine.exchange.send(
            value.data if isinstance(value, Encoded) else machine.exchange.encoded([value], [kind])
        )
        machine.call(f"write_{entry}", ctypes.addressof(struct) + offset)

    return property(read, write)


@frozen
class Encoded:
    """A value that is written often, and so is encoded only once."""

    data: bytes


def allocate(machine: Machine, struct: Any, field: str, count: int, skip: int = 0) -> None:
    """Give an array its memory, with `skip` more items before the first."""
    pointer = type(getattr(struct, field))
    size = ctypes.sizeof(pointer._type_)
    start = machine.reserve((count + skip) * size)
    setattr(struct, field, ctypes.cast(start + skip * size, pointer))


def share(source: Any, target: Any, *fields: str) -> None:
    """Copy fields between two machines' structures. An array among them is then in both."""
    for name in fields:
        field = getattr(type(source), name)
        start, end = (ctypes.addressof(each) + field.offset for each in (source, target))
        ctypes.memmove(end, start, field.size)


def lend(twin: Any, struct: Any) -> None:
    """Give a structure the numbers of its twin in Python, and point it at the twin's arrays."""
    for owner, target, name, kind in _twin_fields(twin, struct):
        value = getattr(owner, name)
        if isinstance(value, memoryview | array):
            value = ctypes.cast(ctypes.addressof(ctypes.c_char.from_buffer(value)), kind)
        setattr(target, name, value)


def take_back(twin: Any, struct: Any) -> None:
    for owner, source, name, kind in _twin_fields(twin, struct):
        if kind in _SCALARS.values():
            setattr(owner, name, getattr(source, name))


def _twin_fields(twin: Any, struct: Any) -> Iterator[tuple[Any, Any, str, Any]]:
    """The numbers and arrays that both have, however deep."""
    for name, kind in struct._fields_:
        if hasattr(twin, name) and issubclass(kind, ctypes.Structure):
            yield from _twin_fields(getattr(twin, name), getattr(struct, name))
        elif hasattr(twin, name) and not issubclass(kind, ctypes.Array):
            yield twin, struct, name, kind


def zero(items: Any, count: int, start: int = 0) -> None:
    size = ctypes.sizeof(items._type_)
    ctypes.memset(ctypes.addressof(items.contents) + start * size, 0, max(0, count) * size)
