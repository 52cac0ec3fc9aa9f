"""Structs and arrays in memory that Python owns, which both Python and compiled code can use.

They are bare pointers. Numba's own containers count references, which costs more than the rest of
a node. Python reads the same memory through ctypes, so nothing is ever boxed.
"""

import ctypes
import operator
from collections.abc import Callable
from types import FunctionType
from typing import Any

from attrs import frozen
from llvmlite import ir
from numba import types
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, lower_setattr_generic, models, register_model

from gamesearch.native import words
from gamesearch.native.owners import Member, has_members, method
from gamesearch.native.shapes import Shape, decoded, encoded, width
from gamesearch.native.words import WORD

_ADDRESS = ir.IntType(8).as_pointer()


@frozen
class Slot:
    """How one field or item is held. `load` and `store` emit code, given its address."""

    kind: Any
    ctype: Any
    load: Callable[[Any, Any, Any], Any]
    store: Callable[[Any, Any, Any], None] | None
    shape: Shape | None = None


def narrow_slot(kind: Any, ctype: Any) -> Slot:
    """A bool or an int held in less than a word."""
    held = ir.IntType(8 * ctypes.sizeof(ctype))

    def load(context: Any, builder: Any, address: Any) -> Any:
        number = builder.load(builder.bitcast(address, held.as_pointer()))
        if kind == types.boolean:
            return builder.trunc(number, ir.IntType(1))
        return builder.sext(number, WORD)

    def store(builder: Any, value: Any, address: Any) -> None:
        resize = builder.zext if kind == types.boolean else builder.trunc
        builder.store(resize(value, held), builder.bitcast(address, held.as_pointer()))

    return Slot(kind, ctype, load, store)


def word_slot(kind: Any, ctype: Any, shape: Shape | None = None) -> Slot:
    return Slot(
        kind,
        ctype,
        lambda context, builder, address: words.load(context, builder, kind, address),
        lambda builder, value, address: words.store(builder, kind, value, address),
        shape,
    )


def value_slot(kind: Any, shape: Shape) -> Slot:
    """A state, an action or a key."""
    return word_slot(kind, ctypes.c_int64 * width(shape), shape)


def constant_slot(member: Member) -> Slot:
    return Slot(member.kind, ctypes.c_int64 * 0, member.read, None)


def array_slot(item: Slot) -> Slot:
    def pointer(builder: Any, address: Any) -> Any:
        return builder.bitcast(address, _ADDRESS.as_pointer())

    def store(builder: Any, value: Any, address: Any) -> None:
        builder.store(value, pointer(builder, address))

    return Slot(
        Array(item),
        ctypes.POINTER(item.ctype),
        lambda context, builder, address: builder.load(pointer(builder, address)),
        store,
    )


def struct_slot(struct: "Struct") -> Slot:
    return Slot(struct, struct.ctype, lambda context, builder, address: address, None)


@has_members
class Struct(types.Type):
    """Has the given fields, and the methods of `cls`."""

    def __init__(self, cls: type, slots: dict[str, Slot], twin: Callable[[Any], Any]) -> None:
        self.cls, self.slots, self._twin = cls, slots, twin
        # Widest first, so that nothing is padded.
        ordered = sorted(slots.items(), key=lambda item: -ctypes.alignment(item[1].ctype))
        body: dict[str, Any] = {"_fields_": [(_held(*item), item[1].ctype) for item in ordered]}
        body |= {name: _converted(name, slot.shape) for name, slot in ordered if slot.shape}
        body |= {
            name: member
            for name, member in vars(cls).items()
            if isinstance(member, FunctionType) and not name.startswith("__")
        }
        self.ctype = type(cls.__name__, (ctypes.Structure,), body)
        super().__init__(f"{cls.__name__}[{', '.join(slots)}]{ctypes.sizeof(self.ctype)}")

    @property
    def key(self) -> object:
        return self.ctype

    @property
    def mangling_args(self) -> tuple[str, tuple[int, ...]]:
        return self.cls.__name__, (ctypes.sizeof(self.ctype),)

    def address(self, builder: Any, struct: Any, name: str) -> Any:
        offset = getattr(self.ctype, _held(name, self.slots[name])).offset
        return builder.gep(struct, [WORD(offset)], inbounds=True)

    def member(self, name: str) -> Member | None:
        if name not in self.slots:
            return method(self._twin(getattr(self.cls, name)), self)
        slot = self.slots[name]
        return Member(
            slot.kind,
            lambda context, builder, struct: slot.load(
                context, builder, self.address(builder, struct, name)
            ),
        )

    def at(self) -> Any:
        """A compiled function from an address to the struct there."""

        @intrinsic
        def at(context: Any, address: Any) -> Any:
            return self(types.int64), lambda _, builder, __, args: builder.inttoptr(
                args[0], _ADDRESS
            )

        return at


def _held(name: str, slot: Slot) -> str:
    return f"{name}_words" if slot.shape else name


def _converted(name: str, shape: Shape) -> property:
    held = f"{name}_words"

    def write(struct: Any, value: object) -> None:
        getattr(struct, held)[:] = encoded(value, shape)

    return property(lambda struct: decoded(iter(getattr(struct, held)), shape), write)


@lower_setattr_generic(Struct)
def _set_field(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    struct = signature.args[0]
    struct.slots[name].store(builder, args[1], struct.address(builder, args[0], name))


class Array(types.Type):
    """Unchecked. `array + n` is the array that starts n items later."""

    def __init__(self, item: Slot) -> None:
        self.item = item
        super().__init__(f"array of {item.kind} in {ctypes.sizeof(item.ctype)} bytes")

    @property
    def key(self) -> object:
        return self.item.kind, self.item.ctype

    def address(self, builder: Any, array: Any, index: Any) -> Any:
        offset = builder.mul(index, WORD(ctypes.sizeof(self.item.ctype)))
        return builder.gep(array, [offset], inbounds=True)


register_model(Struct)(models.OpaqueModel)
register_model(Array)(models.OpaqueModel)


def _array_operator(function: Any, signature: Callable[[Array], Any]) -> None:
    class Template(AbstractTemplate):
        def generic(self, args: Any, kws: Any) -> Any:
            return signature(args[0]) if isinstance(args[0], Array) else None

    infer_global(function)(Template)


_array_operator(operator.getitem, lambda array: array.item.kind(array, types.int64))
_array_operator(operator.setitem, lambda array: types.none(array, types.int64, array.item.kind))
_array_operator(operator.add, lambda array: array(array, types.int64))


@lower_builtin(operator.getitem, Array, types.Integer)
def _get_item(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    array = signature.args[0]
    return array.item.load(context, builder, array.address(builder, *args))


@lower_builtin(operator.setitem, Array, types.Integer, types.Any)
def _set_item(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    array = signature.args[0]
    array.item.store(builder, args[2], array.address(builder, *args[:2]))
    return context.get_dummy_value()


@lower_builtin(operator.add, Array, types.Integer)
def _skip(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return signature.args[0].address(builder, *args)
