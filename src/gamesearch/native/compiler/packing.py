"""Packing values into bytes, to outlive the arena or to cross to Python.

`encoding` has the format. Values that are equal and of one type pack alike, so a table can
compare keys by their words.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

from gamesearch.native.compiler import calls, classes, conversions, flow, inference, memory, types
from gamesearch.native.compiler.conversions import computed, convert
from gamesearch.native.compiler.encoding import contents_type
from gamesearch.native.compiler.memory import WORDS
from gamesearch.native.compiler.types import (
    FLOAT,
    NEVER,
    STR,
    Cell,
    Instance,
    Record,
    Scalar,
    Seq,
    Type,
    Union,
)
from gamesearch.native.compiler.values import Computed, Known, Value, integer

if TYPE_CHECKING:
    from gamesearch.native.compiler.flow import Translation

ADDRESS = Scalar("address", memoryview, ("ptr",))
_CURSOR = "cursor"


def packed(fn: Translation, value: Computed) -> Value:
    """Its words, in the scratch buffer. They last until the next packing."""
    if value.type == WORDS:
        return value
    start = memory.load_context(fn, "scratch")
    end = pack(fn, value, start)
    fn.do(f"store i64 0, ptr {end}, align 1")
    first, last = (fn.emit(f"ptrtoint ptr {each} to i64") for each in (start, end))
    length = fn.emit(f"add i64 {fn.emit(f'sub i64 {last}, {first}')}, 7")
    return Computed(WORDS, (start, fn.emit(f"lshr i64 {length}, 3")))


def load_kept(fn: Translation, address: str, kind: Type, tag: str) -> Value:
    if kind.flat or kind == WORDS:
        return memory.load(fn, address, kind, tag)
    start = memory.load_leaf(fn, address, "ptr", tag)
    fn.fail_if(fn.emit(f"icmp eq ptr {start}, null"), "something is read that was never written")
    return unpack(fn, kind, start)[0]


def store_kept(fn: Translation, address: str, kind: Type, value: Value, tag: str) -> None:
    if not kind.flat:
        words, old = packed(fn, convert(fn, value, kind)), memory.load(fn, address, WORDS, tag)
        value, kind = calls.library(fn, "heap", "keep", old, words), WORDS
    memory.store(fn, address, kind, value, tag)


def send(fn: Translation, values: Sequence[Value]) -> None:
    """Pack values for Python, which reads from the start of the scratch buffer to the cursor."""
    cursor = memory.load_context(fn, "scratch")
    for value in values:
        cursor = pack(fn, value, cursor)
    memory.store_context(fn, "cursor", cursor)


def receive(fn: Translation, kinds: Sequence[Type]) -> list[Value]:
    """Unpack what Python has put in the scratch buffer."""
    values, cursor = [], memory.load_context(fn, "scratch")
    for kind in kinds:
        value, cursor = unpack(fn, kind, cursor)
        values.append(value)
    return values


def pack(fn: Translation, value: Value, cursor: str) -> str:
    """Write a value at `cursor`, and give the address after it."""
    value = computed(fn, value)
    if value.type is FLOAT:
        fn.do(f"store double {value.leaf}, ptr {cursor}, align 1")
        return memory.offset(fn, cursor, 8)
    if isinstance(value.type, Record):
        for item, kind in zip(conversions.items_of(value) or (), value.type.items, strict=True):
            cursor = pack(fn, convert(fn, item, kind), cursor)
        return cursor
    if not value.leaves:
        return cursor
    end = inference.call_helper(fn, "pack", _pack, value, Computed(ADDRESS, (cursor,)))
    return computed(fn, end).leaf


def _pack(fn: Translation, arguments: list[Value]) -> Value:
    value, cursor = computed(fn, arguments[0]), computed(fn, arguments[1]).leaf
    kind = value.type
    if isinstance(kind, Union):
        after = _put(fn, Computed(types.Int(8), (value.leaf,)), cursor)
        return conversions.split(fn, value, lambda each: _address(pack(fn, each, after)))
    if kind.flat:
        return _address(_put(fn, value, cursor))
    if isinstance(kind, Instance) and not classes.is_container(kind.cls):
        for name, cell in kind.fields.items():
            field = convert(fn, memory.load_field(fn, value, name), fn.read(cell))
            cursor = pack(fn, field, cursor)
        return _address(cursor)
    items = value
    if isinstance(kind, Instance):
        items = convert(fn, calls.method(fn, value, "contents"), Seq(_contents(fn, kind)))
    variable = fn.context.scope, _CURSOR
    fn.variables[variable] = _address(pack(fn, integer(items.leaves[1]), cursor))
    limit = memory.load_context(fn, "scratch_limit")

    def pack_item(index: str) -> None:
        at = _cursor(fn)
        fn.fail_if(fn.emit(f"icmp ugt ptr {at}, {limit}"), memory.OUT_OF_MEMORY)
        fn.variables[variable] = _address(pack(fn, conversions.item_at(fn, items, index), at))

    fn.repeat(items.leaves[1], pack_item, [variable])
    if isinstance(kind, Instance) and kind.cls is defaultdict:
        return _address(pack(fn, memory.load_field(fn, value, "default_factory"), _cursor(fn)))
    return _address(_cursor(fn))


def _put(fn: Translation, value: Computed, cursor: str) -> str:
    leaf = value.type.leaves[0]
    if leaf in ("i1", "i8"):
        byte = value.leaf if leaf == "i8" else fn.emit(f"zext i1 {value.leaf} to i8")
        fn.do(f"store i8 {fn.emit(f'shl i8 {byte}, 1')}, ptr {cursor}")
        return memory.offset(fn, cursor, 1)
    fn.program.declarations[_PUT.format(leaf=leaf, sign=int(leaf[1:]) - 1)] = None
    return fn.emit(f"call ptr @put.{leaf}({leaf} {value.leaf}, ptr {cursor})")


def unpack(fn: Translation, kind: Type, cursor: str) -> tuple[Value, str]:
    """The value at `cursor`, and the address after it."""
    if kind is NEVER:
        fn.fail(conversions.MISFIT)
    if kind is FLOAT:
        number = fn.emit(f"load double, ptr {cursor}, align 1")
        return Computed(FLOAT, (number,)), memory.offset(fn, cursor, 8)
    if isinstance(kind, Record):
        leaves: list[str] = []
        for part in kind.items:
            item, cursor = unpack(fn, part, cursor)
            leaves += convert(fn, item, part).leaves
        return Computed(kind, tuple(leaves)), cursor
    if not kind.leaves:
        return conversions.held(kind, ()), cursor
    if kind.flat and not isinstance(kind, Union):
        number, cursor = _get(fn, kind.leaves[0], cursor)
        return Computed(kind, (number,)), cursor

    def body(inner: Translation, given: list[Value]) -> Value:
        value, end = _unpack(inner, kind, computed(inner, given[0]).leaf)
        return conversions.record(inner, tuple, [convert(inner, value, kind), _address(end)])

    *found, end = computed(
        fn, inference.call_helper(fn, ("unpack", kind), body, _address(cursor))
    ).leaves
    return Computed(kind, tuple(found)), end


def _unpack(fn: Translation, kind: Type, cursor: str) -> tuple[Value, str]:
    variable = fn.context.scope, _CURSOR
    if isinstance(kind, Union):
        tag, after = _get(fn, "i8", cursor)

        def alternative(each: Value) -> Value:
            value, end = unpack(fn, conversions.type_of(fn, each), after)
            fn.variables[variable] = _address(end)
            return convert(fn, value, kind)

        unread = Computed(kind, (tag, *["poison"] * (len(kind.leaves) - 1)))
        return conversions.split(fn, unread, alternative), _cursor(fn)
    if isinstance(kind, Instance):
        return _unpack_instance(fn, kind, cursor)
    item = types.item_type(kind)
    count, cursor = _get(fn, "i64", cursor)
    start = memory.allocate(fn, memory.extent(item)[0], count)
    fn.variables[variable] = _address(cursor)

    def unpack_item(index: str) -> None:
        value, end = unpack(fn, item, _cursor(fn))
        memory.store(fn, memory.item_address(fn, start, item, index), item, value)
        fn.variables[variable] = _address(end)

    fn.repeat(count, unpack_item, [variable])
    return Computed(STR if kind is STR else Seq(item), (start, count)), _cursor(fn)


def _unpack_instance(fn: Translation, kind: Instance, cursor: str) -> tuple[Value, str]:
    """It is a copy, so it is marked as shared: a change to it would not reach the original."""
    made = memory.new_instance(fn, kind)
    if not classes.is_container(kind.cls):
        for name, cell in kind.fields.items():
            value, cursor = unpack(fn, fn.read(cell), cursor)
            memory.store_field(fn, made, name, value)
        memory.store_leaf(fn, made.leaf, "i64", "-1")
        return made, cursor
    items, cursor = unpack(fn, Seq(_contents(fn, kind)), cursor)
    calls.method(fn, made, "restore", items)
    if kind.cls is defaultdict:
        factory, cursor = unpack(fn, fn.read(kind.cells[2]), cursor)
        memory.store_field(fn, made, "default_factory", factory)
    memory.store_field(fn, made, "shared", Known(True))
    return made, cursor


def _contents(fn: Translation, kind: Instance) -> Type:
    cell: Cell
    for cell in kind.cells:
        fn.read(cell)
    return contents_type(kind)


def _get(fn: Translation, leaf: str, cursor: str) -> tuple[str, str]:
    if leaf in ("i1", "i8"):
        byte = fn.emit(f"lshr i8 {fn.emit(f'load i8, ptr {cursor}')}, 1")
        number = byte if leaf == "i8" else fn.emit(f"trunc i8 {byte} to i1")
        return number, memory.offset(fn, cursor, 1)
    fn.program.declarations[_GET.format(leaf=leaf)] = None
    pair = fn.emit(f"call {{{leaf}, ptr}} @get.{leaf}(ptr {cursor})")
    number, end = (fn.emit(f"extractvalue {{{leaf}, ptr}} {pair}, {index}") for index in (0, 1))
    return number, end


def _address(register: str) -> Computed:
    return Computed(ADDRESS, (register,))


def _cursor(fn: Translation) -> str:
    scope: flow.Scope = fn.context.scope
    return computed(fn, fn.resolve(fn.variables[scope, _CURSOR])).leaf


_PUT = """define internal ptr @put.{leaf}({leaf} %number, ptr %start) nounwind {{
entry:
  %doubled = shl {leaf} %number, 1
  %sign = ashr {leaf} %number, {sign}
  %zigzag = xor {leaf} %doubled, %sign
  br label %test
test:
  %left = phi {leaf} [%zigzag, %entry], [%rest, %more]
  %at = phi ptr [%start, %entry], [%next, %more]
  %byte = trunc {leaf} %left to i8
  %next = getelementptr i8, ptr %at, i64 1
  %long = icmp ugt {leaf} %left, 127
  br i1 %long, label %more, label %last
more:
  %marked = or i8 %byte, 128
  store i8 %marked, ptr %at
  %rest = lshr {leaf} %left, 7
  br label %test
last:
  store i8 %byte, ptr %at
  ret ptr %next
}}"""

_GET = """define internal {{{leaf}, ptr}} @get.{leaf}(ptr %start) nounwind {{
entry:
  br label %read
read:
  %known = phi {leaf} [0, %entry], [%zigzag, %read]
  %shift = phi {leaf} [0, %entry], [%further, %read]
  %at = phi ptr [%start, %entry], [%next, %read]
  %byte = load i8, ptr %at
  %low = and i8 %byte, 127
  %wide = zext i8 %low to {leaf}
  %moved = shl {leaf} %wide, %shift
  %zigzag = or {leaf} %known, %moved
  %further = add {leaf} %shift, 7
  %next = getelementptr i8, ptr %at, i64 1
  %more = icmp slt i8 %byte, 0
  br i1 %more, label %read, label %last
last:
  %half = lshr {leaf} %zigzag, 1
  %odd = and {leaf} %zigzag, 1
  %sign = sub {leaf} 0, %odd
  %number = xor {leaf} %half, %sign
  %first = insertvalue {{{leaf}, ptr}} undef, {leaf} %number, 0
  %both = insertvalue {{{leaf}, ptr}} %first, ptr %next, 1
  ret {{{leaf}, ptr}} %both
}}"""
