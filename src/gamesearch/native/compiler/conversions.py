"""Changing how a value is held: constants to registers, records to tuples, in and out of unions.

A conversion to a narrower type is checked, and traps if the value does not fit.
"""

from __future__ import annotations

import struct
from collections.abc import Callable, Sequence
from types import MethodType
from typing import TYPE_CHECKING, Any

from gamesearch.native.compiler import encoding, flow, inference, memory, types
from gamesearch.native.compiler.constants import record_items
from gamesearch.native.compiler.ir import double, zero
from gamesearch.native.compiler.types import (
    CHAR,
    NEVER,
    STR,
    Array,
    Constant,
    Instance,
    Int,
    Record,
    Seq,
    Type,
    Union,
)
from gamesearch.native.compiler.values import Bound, Computed, Known, Value, boolean, constants_in

if TYPE_CHECKING:
    from gamesearch.native.compiler.flow import Translation

OVERFLOW = "an int outgrows the bits that it was given"
MISFIT = "a value has a shape that sample games did not show"
_LONGEST_IN_CODE = 256  # a longer table is passed by pointer, so that new weights need no compiling


def held(kind: Type, leaves: tuple[str, ...]) -> Value:
    return Known(kind.value) if isinstance(kind, Constant) else Computed(kind, leaves)


def simplest(value: Value) -> Value:
    if isinstance(value, Computed) and isinstance(value.type, Constant):
        return Known(value.type.value)
    return value


def type_of(fn: Translation, value: Value) -> Type:
    if isinstance(value, Computed):
        return value.type
    if isinstance(value, Bound):
        return Record(MethodType, (type_of(fn, value.function), type_of(fn, value.receiver)))
    return fn.program.constants.type_of(value.value)


def class_of(value: Value) -> type:
    """Of a value that is no union."""
    if isinstance(value, Computed):
        return types.class_of(value.type)
    return MethodType if isinstance(value, Bound) else type(value.value)


def is_union(value: Value) -> bool:
    return isinstance(value, Computed) and isinstance(value.type, Union)


def computed(fn: Translation, value: Value) -> Computed:
    return value if isinstance(value, Computed) else convert(fn, value, type_of(fn, value))


def record(fn: Translation, cls: type, items: Sequence[Value]) -> Value:
    if cls is tuple and (constants := constants_in(items)) is not None:
        return fn.program.evaluated(_tuple_of, *constants)
    parts = [computed(fn, item) for item in items]
    kind = Record(cls, tuple(part.type for part in parts))
    return Computed(kind, tuple(leaf for part in parts for leaf in part.leaves), tuple(items))


def _tuple_of(*items: Any) -> tuple[Any, ...]:
    return items


def without(fn: Translation, value: Value, unwanted: Type, cause: str) -> Value:
    """A union's value, which is taken not to be of one of its types. If it is, that is a trap."""
    if not (isinstance(value, Computed) and unwanted in value.type.parts and is_union(value)):
        return value
    fn.fail_if(fn.emit(f"icmp eq i8 {value.leaf}, {value.type.parts.index(unwanted)}"), cause)
    rest = types.union(part for part in value.type.parts if part != unwanted)
    return held(rest, convert(fn, value, rest).leaves)


def items_of(value: Value) -> list[Value] | None:
    """The items of a record, or of a constant that would be held as one."""
    if isinstance(value, Bound):
        return [value.function, value.receiver]
    if isinstance(value, Known):
        found = record_items(value.value)
        return None if found is None else [Known(item) for item in found]
    if not isinstance(value.type, Record):
        return None
    if value.items is not None:
        return list(value.items)
    leaves = iter(value.leaves)
    return [held(kind, tuple(next(leaves) for _ in kind.leaves)) for kind in value.type.items]


def alternative(value: Computed, part: Type) -> Value:
    """A union's value, if it is of the type `part`."""
    assert isinstance(value.type, Union)
    return held(part, tuple(value.leaves[slot] for slot in value.type.slots(part)))


def split(fn: Translation, value: Value, each: Callable[[Value], Value | None]) -> Value:
    """Translate `each` once for every type that a value may have."""
    if not (isinstance(value, Computed) and isinstance(value.type, Union)):
        return each(simplest(value)) or Known(None)
    blocks = [fn.new_block() for _ in value.type.parts]
    cases = " ".join(f"i8 {tag}, label %{block.name}" for tag, block in enumerate(blocks[:-1]))
    fn.block.ending = f"switch i8 {value.leaf}, label %{blocks[-1].name} [{cases}]"
    done, variables = flow.Label(), fn.variables
    for block, part in zip(blocks, value.type.parts, strict=True):
        fn.block, fn.variables = block, variables
        fn.attempt(done, lambda: each(alternative(value, part)))  # noqa: B023 (called at once)
    return fn.arrive(done)


def convert(fn: Translation, value: Value, target: Type) -> Computed:
    if isinstance(value, Known):
        return _constant(fn, value.value, target)
    if isinstance(value, Bound):
        value = computed(fn, record(fn, MethodType, [value.function, value.receiver]))
    if value.type == target:
        return value
    if isinstance(value.type, Union):
        return _from_union(fn, value, value.type, target)
    if isinstance(target, Union):
        part = _kin(target, value.type)
        if part is None:
            fn.fail(MISFIT)
        return _tagged(target, convert(fn, value, part))
    if types.family(value.type) != types.family(target) or target is NEVER:
        fn.fail(MISFIT)
    return Computed(target, _converted_leaves(fn, value, target))


def _kin(union: Type, kind: Type) -> Type | None:
    family = types.family(kind)
    return next((part for part in types.alternatives(union) if types.family(part) == family), None)


def _tagged(union: Union, value: Computed) -> Computed:
    leaves = [zero(leaf) for leaf in union.leaves]
    leaves[0] = str(union.parts.index(value.type))
    for slot, leaf in zip(union.slots(value.type), value.leaves, strict=True):
        leaves[slot] = leaf
    return Computed(union, tuple(leaves))


def _from_union(fn: Translation, value: Computed, union: Union, target: Type) -> Computed:
    if target in union.parts:
        fn.fail_if(fn.emit(f"icmp ne i8 {value.leaf}, {union.parts.index(target)}"), MISFIT)
        return Computed(target, tuple(value.leaves[slot] for slot in union.slots(target)))
    return computed(fn, split(fn, value, lambda each: convert(fn, each, target)))


def _converted_leaves(fn: Translation, value: Computed, target: Type) -> tuple[str, ...]:
    source, items = value.type, items_of(value)
    match source, target:
        case Int(bits), Int(wanted):
            return (resized(fn, value.leaf, bits, wanted),)
        case (Instance(), Instance()) | (Array(), Array()):
            types.join(source, target)  # links their cells
            return value.leaves
        case Record(), Record(_, kinds) if items is not None and len(items) == len(kinds):
            return _all_converted(fn, items, kinds)
        case Record(), Seq(kind) if items is not None:
            return _stored(fn, items, kind)
        case Seq(kind), Record(_, kinds):
            fn.fail_if(fn.emit(f"icmp ne i64 {value.leaves[1]}, {len(kinds)}"), MISFIT)
            return _all_converted(
                fn, [item_at(fn, value, str(n)) for n in range(len(kinds))], kinds
            )
        case Seq(kind), Seq(wanted):
            if kind is NEVER or _same_layout(kind, wanted):
                return value.leaves
            copy = inference.call_helper(
                fn,
                ("convert", target),
                lambda inner, given: _mapped(inner, given[0], wanted),
                value,
            )
            return computed(fn, copy).leaves
    return _converted_text(fn, value, target) if types.class_of(source) is str else fn.fail(MISFIT)


def _converted_text(fn: Translation, text: Computed, target: Type) -> tuple[str, ...]:
    if text.type is STR:
        fn.fail_if(fn.emit(f"icmp ne i64 {text.leaves[1]}, 1"), MISFIT)
        return (memory.load_leaf(fn, text.leaf, "i32"),)
    if text.type is CHAR:
        return _stored(fn, [text], CHAR) if target is STR else text.leaves
    if target is CHAR:
        fn.fail_if(fn.emit(f"icmp uge i32 {text.leaf}, {types.FIRST_SYMBOL}"), MISFIT)
        return text.leaves

    def spell(inner: Translation, given: list[Value]) -> Value:
        return by_symbol(
            inner, computed(inner, given[0]), lambda letter: convert(inner, letter, STR), str, STR
        )

    return computed(fn, inference.call_helper(fn, "spell", spell, text)).leaves


def by_symbol(
    fn: Translation,
    symbol: Computed,
    of_letter: Callable[[Value], Value],
    of_text: Callable[[str], Any],
    kind: Type,
) -> Value:
    """A function of a symbol: worked out if it is one letter, and otherwise read from a table."""
    assert isinstance(symbol.type, types.Symbol)
    fn.read(symbol.type.growth)
    texts = symbol.type.texts
    table = fn.program.evaluated(_tabulated, of_text, texts, len(texts))

    def look_up() -> Value:
        index = fn.emit(
            f"sub i64 {fn.emit(f'zext i32 {symbol.leaf} to i64')}, {types.FIRST_SYMBOL}"
        )
        return item_at(fn, convert(fn, table, Seq(kind)), index)

    is_letter = boolean(fn.emit(f"icmp ult i32 {symbol.leaf}, {types.FIRST_SYMBOL}"))
    return fn.choose(is_letter, lambda: of_letter(Computed(CHAR, symbol.leaves)), look_up)


def _tabulated(function: Callable[[str], Any], texts: dict[str, int], _: int) -> tuple[Any, ...]:
    return tuple(map(function, texts))


def _same_layout(source: Type, target: Type) -> bool:
    """Objects whose cells are linked are held alike, though their types are not equal."""
    if source == target:
        return True
    if type(source) is not type(target) or len(source.parts) != len(target.parts):
        return False
    if isinstance(source, Union):
        return all(map(_same_layout, source.parts, target.parts))
    if types.family(source) != types.family(target):
        return False
    if isinstance(source, Instance):
        types.join(source, target)
        return True
    return isinstance(source, Record | Seq) and all(map(_same_layout, source.parts, target.parts))


def _all_converted(
    fn: Translation, items: Sequence[Value], kinds: Sequence[Type]
) -> tuple[str, ...]:
    pairs = zip(items, kinds, strict=True)
    return tuple(leaf for item, kind in pairs for leaf in convert(fn, item, kind).leaves)


def _stored(fn: Translation, items: Sequence[Value], kind: Type) -> tuple[str, ...]:
    size = memory.extent(kind)[0]
    start = memory.allocate(fn, size, str(len(items)))
    for index, item in enumerate(items):
        memory.store(fn, memory.offset(fn, start, index * size), kind, item)
    return start, str(len(items))


def _mapped(fn: Translation, items: Value, kind: Type) -> Value:
    assert isinstance(items, Computed)
    count = items.leaves[1]
    start = memory.allocate(fn, memory.extent(kind)[0], count)
    fn.repeat(
        count,
        lambda n: memory.store(
            fn, memory.item_address(fn, start, kind, n), kind, item_at(fn, items, n)
        ),
    )
    return Computed(Seq(kind), (start, count))


def item_at(fn: Translation, items: Computed, index: str) -> Value:
    """Of a `Seq` or a string, unchecked."""
    kind = types.item_type(items.type)
    return memory.load(fn, memory.item_address(fn, items.leaf, kind, index), kind)


def resized(fn: Translation, register: str, bits: int, wanted: int) -> str:
    if bits == wanted:
        return register
    if bits < wanted:
        return fn.emit(f"sext i{bits} {register} to i{wanted}")
    narrow = fn.emit(f"trunc i{bits} {register} to i{wanted}")
    again = fn.emit(f"sext i{wanted} {narrow} to i{bits}")
    fn.fail_if(fn.emit(f"icmp ne i{bits} {again}, {register}"), OVERFLOW)
    return narrow


def _constant(fn: Translation, value: Any, target: Type) -> Computed:
    if isinstance(target, Constant) and target.value is value:
        return Computed(target, ())
    own = fn.program.constants.type_of(value)
    part = _kin(target, own)
    if part is None or (types.join(part, own) != part and not encoding.fits(value, part)):
        fn.fail(MISFIT)
    if isinstance(target, Union):
        return _tagged(target, _constant(fn, value, part))
    if isinstance(target, Record):
        items = [Known(item) for item in fn.program.evaluated(record_items, value).value]
        return Computed(target, _all_converted(fn, items, target.items))
    if target.flat:
        numbers = zip(target.leaves, encoding.leaves_of(value, target), strict=True)
        return Computed(target, tuple(_literal(leaf, number) for leaf, number in numbers))
    if not isinstance(target, Instance) and len(value) <= _LONGEST_IN_CODE:
        item = types.item_type(target)
        if item.flat:
            data = b"".join(_item_bytes(each, item) for each in value)
            arrays = fn.program.arrays
            return Computed(target, (arrays.setdefault(data, f"@a{len(arrays)}"), str(len(value))))
    return in_slot(fn, value, target)


def _literal(leaf: str, number: Any) -> str:
    if leaf == "i1":
        return "true" if number else "false"
    return double(number) if leaf == "double" else str(number)


def _item_bytes(value: Any, kind: Type) -> bytes:
    offsets, size, _ = memory.leaf_layout(kind.leaves)
    data = bytearray(size)
    for at, leaf, number in zip(offsets, kind.leaves, encoding.leaves_of(value, kind), strict=True):
        length = memory.leaf_size(leaf)
        data[at : at + length] = (
            struct.pack("<d", number)
            if leaf == "double"
            else int(number).to_bytes(length, "little", signed=True)
        )
    return bytes(data)


def in_slot(fn: Translation, value: Any, kind: Type) -> Computed:
    """A constant that is unpacked when the program starts. Its slot has two words."""
    slots = fn.program.slots
    if (id(value), kind) not in slots:
        slots[id(value), kind] = 16 * len(slots), value, kind
        fn.program.more_slots.changed()
    start = memory.offset(fn, memory.load_context(fn, "slots"), slots[id(value), kind][0])
    pointer = memory.load_leaf(fn, start, "ptr", "slot")
    return Computed(kind, (pointer,) if isinstance(kind, Instance) else (pointer, str(len(value))))
