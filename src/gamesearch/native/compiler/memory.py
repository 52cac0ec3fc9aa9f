"""Where values lie in memory, and the code that loads, stores and allocates them.

Nothing is ever freed alone. Allocation moves the top of an arena, and whoever knows that all above
some mark is dead moves it back.
"""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING

from gamesearch.native.compiler import classes, conversions, inference, types
from gamesearch.native.compiler.types import (
    FLOAT,
    FLOAT32,
    INT,
    NEVER,
    Cell,
    Embedded,
    Instance,
    Int,
    Kept,
    Type,
    UnsupportedError,
)
from gamesearch.native.compiler.values import Computed, Value

if TYPE_CHECKING:
    from gamesearch.native.compiler.flow import Translation

# What every compiled function can reach through its first argument. Each field is one word.
CONTEXT = {
    **dict.fromkeys(("top", "limit", "thread", "callback", "slots"), "ptr"),
    **dict.fromkeys(("scratch", "cursor", "scratch_limit", "lasting_top", "lasting_limit"), "ptr"),
    **dict.fromkeys(("heap_top", "heap_limit", "free_lists", "floor", "stack"), "ptr"),
    **dict.fromkeys(("fuel", "depth", "request", "status"), "i64"),
}
POLL = -1  # the request that only lets Python look at signals and the clock
OUT_OF_MEMORY = "the line being searched takes over 256 MB"
SHARED = "an object that outlives the call is changed"
WORDS = types.Seq(INT)  # a packed value
_MOST_ITEMS = 2**28
_ARENA = "arena"
_LEAF_SIZES = {"ptr": 8, "double": 8, "float": 4}
_KERNEL_MODULES = tuple(
    f"gamesearch.{name}" for name in ("engines.", "solving.", "learning.", "native.", "values")
)


def leaf_size(leaf: str) -> int:
    return _LEAF_SIZES.get(leaf) or max(1, int(leaf[1:]) // 8)


def _packed_together(parts: list[tuple[int, int]]) -> tuple[list[int], int, int]:
    """The offsets of parts of given sizes and alignments, then their joint size and alignment."""
    offsets, end, widest = [], 0, 1
    for size, alignment in parts:
        offsets.append(end + -end % alignment)
        end, widest = offsets[-1] + size, max(widest, alignment)
    return offsets, end + -end % widest, widest


@lru_cache(maxsize=1024)
def leaf_layout(leaves: tuple[str, ...]) -> tuple[list[int], int, int]:
    return _packed_together([(leaf_size(leaf), min(8, leaf_size(leaf))) for leaf in leaves])


def is_users(instance: Instance) -> bool:
    """A user's object starts with a word that says which of its attributes are set."""
    ours = instance.cls.__module__.startswith(_KERNEL_MODULES)
    return not (ours or classes.is_container(instance.cls))


def instance_layout(
    instance: Instance, fn: Translation | None = None
) -> tuple[list[int], int, int]:
    parts = [extent(fn.read(cell) if fn else cell.type, fn) for cell in instance.fields.values()]
    if not is_users(instance):
        return _packed_together(parts)
    if len(parts) > 62:
        raise UnsupportedError(f"{instance.cls.__name__} has over 62 attributes")
    offsets, size, alignment = _packed_together([(8, 8), *parts])
    return offsets[1:], size, alignment


def extent(kind: Type, fn: Translation | None = None) -> tuple[int, int]:
    """The size and the alignment of a field or an item."""
    if isinstance(kind, Embedded):
        return instance_layout(kind.instance, fn)[1:]
    if isinstance(kind, Kept):
        held = fn.read(kind.cell) if fn else kind.cell.type
        kind = held if held.flat else WORDS
    return leaf_layout(kind.leaves)[1:]


def offset(fn: Translation, address: str, distance: int | str) -> str:
    if distance == 0:
        return address
    return fn.emit(f"getelementptr inbounds i8, ptr {address}, i64 {distance}")


def item_address(fn: Translation, start: str, kind: Type, index: str) -> str:
    return fn.emit(f"getelementptr inbounds [{extent(kind, fn)[0]} x i8], ptr {start}, i64 {index}")


def _tagged(fn: Translation, leaf: str, tag: str) -> str:
    number = fn.program.tags.setdefault(tag, 10 + 2 * len(fn.program.tags))
    return f"align {min(8, leaf_size(leaf))}, !tbaa !{number}"


def load_leaf(fn: Translation, address: str, leaf: str, tag: str = _ARENA) -> str:
    return fn.emit(f"load {leaf}, ptr {address}, {_tagged(fn, leaf, tag)}")


def store_leaf(fn: Translation, address: str, leaf: str, value: str, tag: str = _ARENA) -> None:
    fn.do(f"store {leaf} {value}, ptr {address}, {_tagged(fn, leaf, tag)}")


def load(fn: Translation, address: str, kind: Type, tag: str = _ARENA) -> Value:
    if kind is NEVER:
        fn.fail("something is read that was never written")
    if isinstance(kind, Embedded):
        return Computed(kind.instance, (address,))
    if isinstance(kind, Kept):
        from gamesearch.native.compiler import packing

        return packing.load_kept(fn, address, fn.read(kind.cell), tag)
    places = zip(leaf_layout(kind.leaves)[0], kind.leaves, strict=True)
    leaves = tuple(load_leaf(fn, offset(fn, address, at), leaf, tag) for at, leaf in places)
    if isinstance(kind, Int) and kind.bits < 64:
        return Computed(INT, (fn.emit(f"sext i{kind.bits} {leaves[0]} to i64"),))
    if kind is FLOAT32:
        return Computed(FLOAT, (fn.emit(f"fpext float {leaves[0]} to double"),))
    return conversions.held(kind, leaves)


def store(fn: Translation, address: str, kind: Type, value: Value, tag: str = _ARENA) -> None:
    if isinstance(kind, Kept):
        from gamesearch.native.compiler import packing

        packing.store_kept(fn, address, admit(fn, kind.cell, value), value, tag)
        return
    if isinstance(kind, Int) and kind.bits < 64:
        leaves: tuple[str, ...] = (
            fn.emit(f"trunc i64 {conversions.convert(fn, value, INT).leaf} to i{kind.bits}"),
        )
    elif kind is FLOAT32:
        leaves = (fn.emit(f"fptrunc double {conversions.convert(fn, value, FLOAT).leaf} to float"),)
    else:
        leaves = conversions.convert(fn, value, kind).leaves
    for at, leaf, each in zip(leaf_layout(kind.leaves)[0], kind.leaves, leaves, strict=True):
        store_leaf(fn, offset(fn, address, at), leaf, each, tag)


def admit(fn: Translation, cell: Cell, value: Value) -> Type:
    """Widen a cell for a value that is about to be stored in it."""
    kind = conversions.type_of(fn, value)
    if types.is_inlined(kind):
        raise UnsupportedError(
            "an inner function or a generator is stored in an object",
            "Store a list of what it gives, or a function defined at the top of the module.",
        )
    cell.widen(kind)
    return fn.read(cell)


def _field(fn: Translation, owner: Computed, name: str) -> tuple[str, Cell, str, int]:
    kind = owner.type
    assert isinstance(kind, Instance)
    index = list(kind.fields).index(name)
    address = offset(fn, owner.leaf, instance_layout(kind, fn)[0][index])
    # An engine's fields are never in the arena, so no other store can change them.
    in_arena = is_users(kind) or classes.is_container(kind.cls)
    return address, kind.fields[name], _ARENA if in_arena else f"field {name}", index


def load_field(fn: Translation, owner: Computed, name: str) -> Value:
    address, cell, tag, index = _field(fn, owner, name)
    if isinstance(owner.type, Instance) and is_users(owner.type):
        flag = fn.emit(f"and i64 {load_leaf(fn, owner.leaf, 'i64')}, {1 << index}")
        fn.fail_if(fn.emit(f"icmp eq i64 {flag}, 0"), "an attribute is read before it is set")
    return load(fn, address, fn.read(cell), tag)


def store_field(fn: Translation, owner: Computed, name: str, value: Value) -> None:
    assert isinstance(owner.type, Instance)
    kind = admit(fn, owner.type.fields[name], value)
    address, _, tag, index = _field(fn, owner, name)
    if is_users(owner.type):
        fn.fail_if(is_shared(fn, owner), SHARED)
        flags = load_leaf(fn, owner.leaf, "i64")
        store_leaf(fn, owner.leaf, "i64", fn.emit(f"or i64 {flags}, {1 << index}"))
    store(fn, address, kind, value, tag)


def is_shared(fn: Translation, owner: Computed) -> str:
    """Whether an object is a copy of one of Python's, or is older than the rule being called."""
    assert isinstance(owner.type, Instance)
    if is_users(owner.type):
        copied = fn.emit(f"icmp slt i64 {load_leaf(fn, owner.leaf, 'i64')}, 0")
    else:
        copied = conversions.computed(fn, load_field(fn, owner, "shared")).leaf
    older = fn.emit(f"icmp ult ptr {owner.leaf}, {load_context(fn, 'floor')}")
    return fn.emit(f"or i1 {copied}, {older}")


def _context_address(fn: Translation, name: str) -> str:
    return offset(fn, "%context", 8 * list(CONTEXT).index(name))


def load_context(fn: Translation, name: str) -> str:
    return load_leaf(fn, _context_address(fn, name), CONTEXT[name], f"context {name}")


def store_context(fn: Translation, name: str, value: str) -> None:
    store_leaf(fn, _context_address(fn, name), CONTEXT[name], value, f"context {name}")


def allocate(fn: Translation, size: int, count: str = "1") -> str:
    """Room in the arena for `count` things of `size` bytes."""
    if count.isdecimal() and int(count) < _MOST_ITEMS:
        length = str(-(-int(count) * size // 8) * 8)
    else:
        fn.fail_if(fn.emit(f"icmp ugt i64 {count}, {_MOST_ITEMS}"), OUT_OF_MEMORY)
        length = fn.emit(f"mul i64 {count}, {size}")
        if size % 8:
            length = fn.emit(f"and i64 {fn.emit(f'add i64 {length}, 7')}, -8")
    start = load_context(fn, "top")
    end = fn.emit(f"getelementptr i8, ptr {start}, i64 {length}")
    fn.fail_if(fn.emit(f"icmp ugt ptr {end}, {load_context(fn, 'limit')}"), OUT_OF_MEMORY)
    store_context(fn, "top", end)
    return start


def new_instance(fn: Translation, kind: Instance) -> Computed:
    size = instance_layout(kind, fn)[1]
    address = allocate(fn, size)
    for at in range(0, size, 8):
        store_leaf(fn, offset(fn, address, at), "i64", "0")
    return Computed(kind, (address,))


def copy(fn: Translation, target: str, source: str, kind: Type, count: str) -> None:
    length = fn.emit(f"mul i64 {count}, {extent(kind, fn)[0]}")
    fn.program.declarations["declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)"] = None
    fn.do(f"call void @llvm.memmove.p0.p0.i64(ptr {target}, ptr {source}, i64 {length}, i1 false)")


def burn_fuel(fn: Translation, turns: str = "1", *, may_pause: bool = True) -> None:
    """Now and then, let Python see Ctrl-C and the clock, so that no loop can hang a search."""
    fuel = fn.emit(f"sub i64 {load_context(fn, 'fuel')}, {turns}")
    store_context(fn, "fuel", fuel)
    if may_pause:
        fn.rarely(fn.emit(f"icmp slt i64 {fuel}, 0"), lambda: call_python(fn, POLL))


def call_python(fn: Translation, request: int) -> None:
    store_context(fn, "request", str(request))
    raised = fn.emit("call i1 @call_python(ptr %context)")
    fn.pass_on(raised, str(inference.RAISED), catchable=False)
