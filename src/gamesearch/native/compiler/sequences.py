"""Lengths, subscripts and unpacking. Tuples, strings and lists are indexed here, without a call."""

from __future__ import annotations

import ctypes
import operator
from typing import TYPE_CHECKING

from gamesearch.native.compiler import (
    arithmetic,
    calls,
    classes,
    comparisons,
    conversions,
    flow,
    folding,
    memory,
    types,
)
from gamesearch.native.compiler.conversions import class_of, computed, convert, split
from gamesearch.native.compiler.types import CHAR, NEVER, STR, Array, Record, Seq
from gamesearch.native.compiler.values import Computed, Known, Value, constants_in, integer

if TYPE_CHECKING:
    from gamesearch.native.compiler.flow import Translation

_MOST_FIXED = 16
_MOST_SELECTED = 4
_MOST_TESTED_KEYS = 16
_VIEW_ITEMS = {
    "b": types.Int(8),
    "i": types.Int(32),
    "q": types.INT,
    "f": types.FLOAT32,
    "d": types.FLOAT,
}
_VIEW_ARRAYS = {name: Array(types.Cell(kind, fixed=True)) for name, kind in _VIEW_ITEMS.items()}


def is_sequence(value: Value) -> bool:
    """Whether `view` takes it."""
    cls = class_of(value)
    overridden = any(classes.written_by_user(cls, name) for name in ("__iter__", "__getitem__"))
    return cls in (str, list) or (
        issubclass(cls, tuple) and not overridden and not hasattr(cls, "_member_map_")
    )


def fixed_items(value: Value) -> list[Value] | None:
    """The items of a short tuple whose length is known at compile time."""
    if conversions.is_union(value) or not issubclass(class_of(value), tuple):
        return None
    if isinstance(value, Known):
        return [Known(each) for each in value.value] if len(value.value) <= _MOST_FIXED else None
    return conversions.items_of(value)


def view(fn: Translation, value: Value) -> Computed:
    """The items of a tuple or a list as a `Seq`, or of a string as a `STR`. None is copied."""
    if not issubclass(class_of(value), tuple | str) and not classes.is_container(class_of(value)):
        fn.fail(flow.ILL_TYPED)
    if isinstance(value, Known) and not isinstance(value.value, str):
        items = fn.program.evaluated(tuple, value.value)
        kind = conversions.type_of(fn, items)
        return convert(fn, items, Seq(types.item_type(kind)))
    cls = class_of(value)
    if cls is str:
        return convert(fn, value, STR)
    whole = computed(fn, value)
    if classes.is_container(cls):
        start, size = (
            computed(fn, memory.load_field(fn, whole, name)) for name in ("items", "size")
        )
        assert isinstance(start.type, Array)
        return Computed(Seq(fn.read(start.type.cell)), (start.leaf, size.leaf))
    if isinstance(whole.type, Record):
        whole = Computed(Record(tuple, whole.type.items), whole.leaves, whole.items)
    return convert(fn, whole, Seq(types.item_type(whole.type)))


def as_sequence(fn: Translation, value: Value) -> Value:
    """Any iterable, as something that can be indexed."""

    def each(items: Value) -> Value:
        if is_sequence(items) or class_of(items) is range:
            return items
        return calls.call(fn, Known(tuple), [items])

    return split(fn, value, each)


def tuples_only(fn: Translation, value: Value) -> Value:
    """An action that is a tuple or "pass" is taken apart only when it is a tuple."""
    parts = types.alternatives(value.type) if isinstance(value, Computed) else ()
    if any(issubclass(types.class_of(part), tuple) for part in parts):
        for text in STR, fn.program.constants.symbol:
            value = conversions.without(fn, value, text, "a string is taken apart where tuples are")
    return value


def length(fn: Translation, value: Value) -> Value:
    return split(fn, value, lambda each: _length(fn, each))


def _length(fn: Translation, value: Value) -> Value:
    if known := folding.folded(fn, len, value):
        return known
    if not is_sequence(value) or classes.written_by_user(class_of(value), "__len__"):
        return calls.method(fn, value, "__len__")
    kind = computed(fn, value).type
    if kind is CHAR or isinstance(kind, Record):
        return Known(1 if kind is CHAR else len(kind.parts))
    return integer(view(fn, value).leaves[1])


def as_index(fn: Translation, value: Value) -> str:
    def each(number: Value) -> Value:
        number = folding.plain(fn, number)
        if class_of(number) not in (int, bool):
            number = calls.method(fn, number, "__index__")
        return integer(arithmetic.as_int(fn, number))

    return computed(fn, split(fn, value, each)).leaf


def _checked_index(fn: Translation, index: Value, count: str) -> str:
    place = as_index(fn, index)
    negative = fn.emit(f"icmp slt i64 {place}, 0")
    place = fn.emit(f"add i64 {place}, {fn.select(negative, 'i64', count, '0')}")
    fn.fail_if(fn.emit(f"icmp uge i64 {place}, {count}"), IndexError)
    return place


def item(fn: Translation, collection: Value, index: Value) -> Value:
    return split(fn, tuples_only(fn, collection), lambda each: _item(fn, each, index))


def _item(fn: Translation, collection: Value, index: Value) -> Value:
    if known := folding.folded(fn, operator.getitem, collection, index):
        return known
    if isinstance(collection, Computed) and isinstance(collection.type, Array):
        kind = fn.read(collection.type.cell)
        address = memory.item_address(fn, collection.leaf, kind, as_index(fn, index))
        return memory.load(fn, address, kind)
    if isinstance(collection, Known) and type(collection.value) is memoryview:
        return _borrowed_item(fn, collection.value, index)
    if found := looked_up(fn, collection, index, None):
        return found
    if not is_sequence(collection):
        return calls.method(fn, collection, "__getitem__", index)
    items = None if isinstance(collection, Known) else fixed_items(collection)
    if items is not None and isinstance(index, Known) and isinstance(index.value, int):
        return (
            items[index.value] if -len(items) <= index.value < len(items) else fn.fail(IndexError)
        )
    if items and len(items) <= _MOST_SELECTED:
        return _selected(fn, items, _checked_index(fn, index, str(len(items))))
    sequence = view(fn, collection)
    return conversions.item_at(fn, sequence, _checked_index(fn, index, sequence.leaves[1]))


def _borrowed_item(fn: Translation, view: memoryview, index: Value) -> Value:
    start, kind = borrowed(fn, view).leaf, _VIEW_ITEMS[view.format]
    place = _checked_index(fn, index, str(len(view)))
    return memory.load(fn, memory.item_address(fn, start, kind, place), kind)


def borrowed(fn: Translation, view: memoryview) -> Computed:
    """Other constants are copied into the program. A `memoryview` is read where it lies."""
    kind = _VIEW_ARRAYS.get(view.format)
    if kind is None or view.readonly or view.ndim != 1 or not view.contiguous:
        raise types.UnsupportedError("this kind of memoryview does not compile", "Use a tuple.")
    box = conversions.in_slot(fn, fn.program.evaluated(_address_of, view).value, Seq(types.INT))
    return Computed(kind, (memory.load_leaf(fn, box.leaf, "ptr", "slot"),))


def _address_of(view: memoryview) -> tuple[int]:
    return (ctypes.addressof((ctypes.c_char * 0).from_buffer(view)),)


def looked_up(fn: Translation, table: Value, key: Value, default: Value | None) -> Value | None:
    """In a small constant dict, by tests that LLVM turns into a table. None if it is not one."""
    if not (isinstance(table, Known) and type(table.value) is dict):
        return None
    kind = conversions.type_of(fn, key)
    if len(table.value) > _MOST_TESTED_KEYS or not kind.flat or len(kind.leaves) > 2:
        return None
    done = flow.Label()

    def search() -> Value:
        for each, value in table.value.items():
            found, onward = flow.Label(), flow.Label()
            fn.fork(comparisons.equal(fn, key, Known(each), contained=True), found, onward)
            fn.continue_from(found, done, lambda: Known(value))  # noqa: B023 (called at once)
            fn.arrive(onward)
        return default or fn.fail(KeyError)

    fn.attempt(done, search)
    return fn.arrive(done)


def _selected(fn: Translation, items: list[Value], index: str) -> Value:
    kind = types.join_all(conversions.type_of(fn, each) for each in items)
    leaves = convert(fn, items[0], kind).leaves
    for number, each in enumerate(items[1:], 1):
        chosen = fn.emit(f"icmp eq i64 {index}, {number}")
        columns = zip(kind.leaves, convert(fn, each, kind).leaves, leaves, strict=True)
        leaves = tuple(fn.select(chosen, *column) for column in columns)
    return conversions.held(kind, leaves)


def store_item(fn: Translation, collection: Value, index: Value, value: Value) -> None:
    def each(target: Value) -> None:
        if isinstance(target, Computed) and isinstance(target.type, Array):
            kind = memory.admit(fn, target.type.cell, value)
            address = memory.item_address(fn, target.leaf, kind, as_index(fn, index))
            memory.store(fn, address, kind, value)
        else:
            calls.method(fn, target, "__setitem__", index, value)

    split(fn, collection, each)


def sliced(fn: Translation, collection: Value, *bounds: Value) -> Value:
    def each(items: Value) -> Value:
        if (constants := constants_in(bounds)) is not None:
            part = fn.program.evaluated(slice, *constants)
            if known := folding.folded(fn, operator.getitem, items, part):
                return known
            is_valid = all(type(each) in (int, type(None)) for each in constants)
            if (fixed := fixed_items(items)) is not None and is_valid and part.value.step != 0:
                return conversions.record(fn, tuple, fixed[part.value])
        if not classes.written_method(class_of(items), "sliced") and classes.written_method(
            class_of(items), "__getitem__"
        ):
            raise types.UnsupportedError(f"a {class_of(items).__name__} is sliced")
        return calls.method(fn, items, "sliced", *bounds)

    return split(fn, tuples_only(fn, collection), each)


def unpacked(fn: Translation, value: Value, count: int, star: int | None = None) -> list[Value]:
    """The values for `count` targets. The one at `star` takes what is left, as a list."""

    def each(whole: Value) -> Value:
        return conversions.record(fn, tuple, _unpacked(fn, whole, count, star))

    value = tuples_only(fn, value)
    if not conversions.is_union(value):
        return _unpacked(fn, value, count, star)
    together = split(fn, value, each)
    items = fixed_items(together)
    return _unpacked(fn, together, count, None) if items is None else items


def _unpacked(fn: Translation, value: Value, count: int, star: int | None) -> list[Value]:
    value = as_sequence(fn, value)
    if star is None and (items := fixed_items(value)) is not None:
        return items if len(items) == count else fn.fail(ValueError)
    size = as_index(fn, length(fn, value))
    wrong = f"ne i64 {size}, {count}" if star is None else f"slt i64 {size}, {count - 1}"
    fn.fail_if(fn.emit(f"icmp {wrong}"), ValueError)
    if conversions.type_of(fn, value) == Seq(NEVER) and star is None and count:
        fn.fail(ValueError)
    if star is None:
        return [item(fn, value, Known(index)) for index in range(count)]
    after = count - star - 1
    rest = sliced(fn, value, Known(star), Known(-after or None), Known(None))
    return [
        *(item(fn, value, Known(index)) for index in range(star)),
        calls.call(fn, Known(list), [rest]),
        *(item(fn, value, Known(index)) for index in range(-after, 0)),
    ]
