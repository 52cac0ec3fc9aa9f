"""What the library and the engines' storage are written with: raw arrays, bits and static tests.

Each is called like a function, without its first parameter, and only from compiled code. Nothing
here checks an index.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from gamesearch.native.compiler import (
    arithmetic,
    attributes,
    builtins,
    calls,
    classes,
    comparisons,
    conversions,
    memory,
    packing,
    records,
    recursion,
    sequences,
    types,
)
from gamesearch.native.compiler.arithmetic import as_float, as_int, intrinsic
from gamesearch.native.compiler.conversions import class_of, computed, convert, split, type_of
from gamesearch.native.compiler.folding import plain
from gamesearch.native.compiler.types import (
    CHAR,
    INT,
    NEVER,
    STR,
    Array,
    Cell,
    Inlined,
    Member,
    Record,
    Seq,
    Symbol,
    UnsupportedError,
)
from gamesearch.native.compiler.values import Computed, Known, Value, boolean, integer, real

if TYPE_CHECKING:
    from gamesearch.native.compiler.flow import Translation

_WORD_ARRAY = Array(Cell(INT, fixed=True))


def primitive(translate: Callable[..., Value | None]) -> Callable[..., Any]:
    def only_compiled(*_: Any) -> Any:
        raise TypeError(f"{translate.__name__} can only be called from compiled code.")

    calls.PRIMITIVES[only_compiled] = translate
    return only_compiled


def _array(fn: Translation, array: Value) -> tuple[str, Cell]:
    held = computed(fn, array)
    assert isinstance(held.type, Array)
    return held.leaf, held.type.cell


def _text(value: Value) -> Any:
    assert isinstance(value, Known)
    return value.value


# Tests that are answered at compile time.


@primitive
def is_known(fn: Translation, value: Value) -> Value:
    return Known(isinstance(value, Known))


@primitive
def is_fixed(fn: Translation, items: Value) -> Value:
    return Known(sequences.fixed_items(items) is not None)


@primitive
def is_flat(fn: Translation, value: Value) -> Value:
    return Known(type_of(fn, value).flat)


@primitive
def is_mutable(fn: Translation, value: Value) -> Value:
    return Known(types.is_mutable(type_of(fn, value)))


@primitive
def is_record(fn: Translation, value: Value) -> Value:
    return Known(isinstance(type_of(fn, value), Record))


@primitive
def by_type(fn: Translation, function: Value, value: Value) -> Value:
    """Call a function apart for each type in a union, so that its tests are answered early."""
    return split(fn, value, lambda held: calls.call(fn, function, [held]))


@primitive
def is_char(fn: Translation, value: Value) -> Value:
    return Known(type_of(fn, value) is CHAR)


@primitive
def holds_chars(fn: Translation, items: Value) -> Value:
    return Known(types.item_type(type_of(fn, items)) is CHAR)


@primitive
def is_sequence(fn: Translation, value: Value) -> Value:
    return Known(not conversions.is_union(value) and sequences.is_sequence(value))


@primitive
def has_own_iter(fn: Translation, value: Value) -> Value:
    """Whether the user wrote its `__iter__`."""
    is_single = not conversions.is_union(value)
    return Known(is_single and classes.written_by_user(class_of(value), "__iter__") is not None)


@primitive
def same_items(fn: Translation, first: Value, second: Value) -> Value:
    kinds = {fn.read(_array(fn, each)[1]) for each in (first, second)} - {NEVER}
    return Known(len(kinds) <= 1)


@primitive
def is_endless(fn: Translation, value: Value) -> Value:
    kind = type_of(fn, value)
    is_ours = isinstance(kind, Inlined) and kind.definition.in_library
    return Known(
        isinstance(kind, Inlined)
        and is_ours
        and kind.definition.name in ("count", "cycle", "repeat")
    )


@primitive
def will_run_ahead(fn: Translation, source: Value) -> None:
    """A generator, or the names that one reads. It is run to its end before the loop begins."""
    kind = type_of(fn, source)
    is_users = isinstance(kind, Inlined) and not kind.definition.in_library
    names = kind.definition.free_names if isinstance(kind, Inlined) and is_users else ()
    if isinstance(source, Known) and isinstance(source.value, recursion.Reads):
        names = source.value.names
    if changed := sorted(
        fn.context.consumer.changed.intersection(names) if fn.context.consumer else ()
    ):
        raise UnsupportedError(
            f"a loop changes {changed[0]}, which the generator that it loops over reads",
            "Loop over a list.",
        )


@primitive
def trap(fn: Translation, cause: Value) -> None:
    fn.fail(_text(cause))


# Tuples and arrays.

as_sequence = primitive(sequences.as_sequence)
copied_object = primitive(records.copied)


@primitive
def view(fn: Translation, value: Value) -> Value:
    """The items of a tuple, string or list, not copied, as a tuple."""

    def each(items: Value) -> Value:
        held = sequences.view(fn, plain(fn, items))
        return Computed(Seq(types.item_type(held.type)), held.leaves)

    return split(fn, value, each)


@primitive
def at(fn: Translation, items: Value, index: Value) -> Value:
    return conversions.item_at(fn, computed(fn, items), as_int(fn, index))


@primitive
def window(fn: Translation, items: Value, start: Value, count: Value) -> Value:
    """Part of a view."""
    held = computed(fn, items)
    address = memory.item_address(fn, held.leaf, types.item_type(held.type), as_int(fn, start))
    return Computed(held.type, (address, as_int(fn, count)))


@primitive
def each(fn: Translation, function: Value, items: Value) -> Value:
    """`tuple(map(function, items))`, which keeps a length that is known."""
    fixed = sequences.fixed_items(items)
    if fixed is None:
        return calls.call(fn, Known(tuple), [calls.call(fn, Known(map), [function, items])])
    results = []
    for number, item in enumerate(fixed):
        with fn.within(copy=(*fn.context.copy, number)):
            results.append(calls.call(fn, function, [item]))
    return conversions.record(fn, tuple, results)


@primitive
def record(fn: Translation, cls: Value, *items: Value) -> Value:
    return conversions.record(fn, _text(cls), items)


@primitive
def field(fn: Translation, value: Value, index: Value) -> Value:
    return (conversions.items_of(computed(fn, value)) or [])[int(_text(index))]


@primitive
def new_array(fn: Translation, count: Value, *samples: Value) -> Value:
    """With room for the items of each sample, which is a view."""
    cell: Cell = fn.remembered(fn.here("array"), Cell)
    for sample in samples:
        cell.widen(types.item_type(type_of(fn, sample)))
    size = memory.extent(fn.read(cell))[0]
    return Computed(Array(cell), (memory.allocate(fn, size, as_int(fn, count)),))


@primitive
def array_like(fn: Translation, array: Value, count: Value) -> Value:
    cell = _array(fn, array)[1]
    return Computed(
        Array(cell), (memory.allocate(fn, memory.extent(fn.read(cell))[0], as_int(fn, count)),)
    )


@primitive
def grown(fn: Translation, array: Value, room: Value, wanted: Value) -> Value:
    """A longer array with the same items. One at the top of the arena grows where it is."""
    start, cell = _array(fn, array)
    kind, before = fn.read(cell), as_int(fn, room)
    end, top = (
        fn.emit(f"ptrtoint ptr {address} to i64")
        for address in (
            memory.item_address(fn, start, kind, before),
            memory.load_context(fn, "top"),
        )
    )

    def extend() -> Value:
        more = fn.emit(f"sub i64 {as_int(fn, wanted)}, {before}")
        memory.allocate(fn, memory.extent(kind)[0], more)
        return array

    def move() -> Value:
        target = memory.allocate(fn, memory.extent(kind)[0], as_int(fn, wanted))
        memory.copy(fn, target, start, kind, before)
        return Computed(Array(cell), (target,))

    return fn.choose(boolean(fn.emit(f"icmp eq i64 {end}, {top}")), extend, move)


@primitive
def advanced(fn: Translation, array: Value, count: Value) -> Value:
    start, cell = _array(fn, array)
    return Computed(
        Array(cell), (memory.item_address(fn, start, fn.read(cell), as_int(fn, count)),)
    )


@primitive
def admit(fn: Translation, array: Value, value: Value) -> None:
    """Say what an array will hold, before its items' size is asked for."""
    memory.admit(fn, _array(fn, array)[1], value)


@primitive
def admit_all(fn: Translation, array: Value, items: Value) -> None:
    kind = type_of(fn, items)
    _array(fn, array)[1].widen(
        fn.read(kind.cell) if isinstance(kind, Array) else types.item_type(kind)
    )


@primitive
def copy(fn: Translation, array: Value, index: Value, items: Value) -> None:
    """Write a view's items from `index` on. They may overlap."""
    start, cell = _array(fn, array)
    cell.widen(types.item_type(type_of(fn, items)))
    kind = fn.read(cell)
    source, count = convert(fn, items, Seq(kind)).leaves
    memory.copy(fn, memory.item_address(fn, start, kind, as_int(fn, index)), source, kind, count)


@primitive
def as_tuple(fn: Translation, array: Value, count: Value) -> Value:
    start, cell = _array(fn, array)
    return Computed(Seq(fn.read(cell)), (start, as_int(fn, count)))


@primitive
def as_text(fn: Translation, letters: Value) -> Value:
    return Computed(STR, convert(fn, letters, Seq(CHAR)).leaves)


@primitive
def as_words(fn: Translation, value: Value) -> Value:
    """The array of ints at an address, or at the start of an object."""
    address = computed(fn, value).leaf
    if class_of(value) is int:
        address = fn.emit(f"inttoptr i64 {address} to ptr")
    return Computed(_WORD_ARRAY, (address,))


@primitive
def address_of(fn: Translation, value: Value) -> Value:
    return integer(fn.emit(f"ptrtoint ptr {computed(fn, value).leaf} to i64"))


@primitive
def prefetch(fn: Translation, value: Value) -> None:
    fn.program.declarations["declare void @llvm.prefetch.p0(ptr, i32, i32, i32)"] = None
    fn.do(f"call void @llvm.prefetch.p0(ptr {computed(fn, value).leaf}, i32 0, i32 3, i32 1)")


# Words that several threads use. What one wrote before a write is seen by another after its read.


def _word(fn: Translation, array: Value, index: Value) -> str:
    return memory.item_address(fn, _array(fn, array)[0], INT, as_int(fn, index))


@primitive
def atomic_read(fn: Translation, array: Value, index: Value) -> Value:
    return integer(fn.emit(f"load atomic i64, ptr {_word(fn, array, index)} acquire, align 8"))


@primitive
def atomic_write(fn: Translation, array: Value, index: Value, value: Value) -> None:
    fn.do(f"store atomic i64 {as_int(fn, value)}, ptr {_word(fn, array, index)} release, align 8")


@primitive
def atomic_swap(fn: Translation, array: Value, index: Value, value: Value) -> Value:
    word, new = _word(fn, array, index), as_int(fn, value)
    return integer(fn.emit(f"atomicrmw xchg ptr {word}, i64 {new} acquire, align 8"))


# Memory that outlives a call.


@primitive
def will_change(fn: Translation, container: Value) -> None:
    fn.fail_if(memory.is_shared(fn, computed(fn, container)), memory.SHARED)


@primitive
def get_context(fn: Translation, name: Value) -> Value:
    return integer(fn.emit(f"ptrtoint ptr {memory.load_context(fn, _text(name))} to i64"))


@primitive
def set_context(fn: Translation, name: Value, address: Value) -> None:
    memory.store_context(fn, _text(name), fn.emit(f"inttoptr i64 {as_int(fn, address)} to ptr"))


@primitive
def packed(fn: Translation, value: Value) -> Value:
    return packing.packed(fn, computed(fn, value))


@primitive
def unpacked(fn: Translation, words: Value, like: Value) -> Value:
    return packing.unpack(fn, type_of(fn, like), computed(fn, words).leaf)[0]


# Hashing, and the codes by which a set holds small values as bits.

hash_of = primitive(comparisons.hash_of)
combined = primitive(comparisons.combined)


@primitive
def same(fn: Translation, first: Value, second: Value) -> Value:
    """Equality as a container tests it."""
    return comparisons.equal(fn, first, second, contained=True)


def _is_pair(kind: types.Type) -> bool:
    if not (isinstance(kind, Record) and issubclass(kind.cls, tuple) and kind.items == (INT, INT)):
        return False
    return not classes.written_by_user(kind.cls, "__eq__")


@primitive
def small_code(fn: Translation, array: Value, value: Value) -> Value:
    """From 0 to 255 if a set of the array's items would hold this value as a bit; else outside."""
    kind = fn.read(_array(fn, array)[1])

    def of_type(item: Value) -> Value:
        if isinstance(kind, Member) and type_of(fn, item) is kind:
            return integer(fn.emit(f"zext i32 {computed(fn, item).leaf} to i64"))
        if isinstance(kind, Member):
            if not issubclass(kind.cls, int | float | str) or class_of(item) is type(None):
                return Known(-1)
            by_value = attributes.get(fn, Known(kind.cls), "_value2member_map_")
            return calls.library(fn, "sets", "member_code", array, by_value, item)
        if isinstance(kind, Symbol):
            return _symbol_code(fn, kind, plain(fn, item))
        name = "int_code" if kind == INT else "char_code" if kind is CHAR else "pair_code"
        return calls.library(fn, "sets", name, plain(fn, item))

    is_coded = kind == INT or kind is CHAR or isinstance(kind, Member | Symbol) or _is_pair(kind)
    return split(fn, value, of_type) if is_coded else Known(-1)


def _symbol_code(fn: Translation, kind: Symbol, text: Value) -> Value:
    """ASCII letters have the first half of the codes, and the first symbols the second."""
    if class_of(text) is not str:
        return Known(-1)
    if type_of(fn, text).flat:
        number: Value = integer(fn.emit(f"zext i32 {computed(fn, text).leaf} to i64"))
    else:
        fn.read(kind.growth)
        numbers = fn.program.evaluated(_snapshot, kind.texts, len(kind.texts))
        number = calls.library(fn, "sets", "symbol_number", text, numbers)
    return calls.library(fn, "sets", "symbol_code", number)


def _snapshot(texts: dict[str, int], _: int) -> dict[str, int]:
    return dict(texts)


@primitive
def from_code(fn: Translation, array: Value, code: Value) -> Value:
    kind, number = fn.read(_array(fn, array)[1]), as_int(fn, code)
    if isinstance(kind, Symbol):
        symbol = fn.emit(f"add i64 {number}, {types.FIRST_SYMBOL - 128}")
        number = fn.select(fn.emit(f"icmp ult i64 {number}, 128"), "i64", number, symbol)
    if kind is CHAR or isinstance(kind, Member | Symbol):
        return Computed(kind, (fn.emit(f"trunc i64 {number} to i32"),))
    if _is_pair(kind):
        return Computed(kind, (fn.emit(f"lshr i64 {number}, 4"), fn.emit(f"and i64 {number}, 15")))
    return code if kind == INT else fn.fail("a set has a bit that stands for nothing")


# Numbers.


def _counted(fn: Translation, name: str, value: Value, *flags: tuple[str, str]) -> Value:
    bits = arithmetic.width(fn, value)
    leaf = f"i{bits}"
    count = intrinsic(fn, f"llvm.{name}.{leaf}", leaf, (leaf, as_int(fn, value, bits)), *flags)
    return integer(count if bits == 64 else fn.emit(f"trunc {leaf} {count} to i64"))


@primitive
def count_ones(fn: Translation, value: Value) -> Value:
    return _counted(fn, "ctpop", value)


@primitive
def trailing_zeros(fn: Translation, value: Value) -> Value:
    return _counted(fn, "cttz", value, ("i1", "false"))


@primitive
def bits_used(fn: Translation, value: Value) -> Value:
    zeros = as_int(fn, _counted(fn, "ctlz", value, ("i1", "false")))
    return integer(fn.emit(f"sub i64 {arithmetic.width(fn, value)}, {zeros}"))


@primitive
def float_bits(fn: Translation, value: Value) -> Value:
    return integer(fn.emit(f"bitcast double {as_float(fn, value)} to i64"))


@primitive
def float_from_bits(fn: Translation, bits: Value) -> Value:
    return real(fn.emit(f"bitcast i64 {as_int(fn, bits)} to double"))


@primitive
def c_function(fn: Translation, name: Value, *values: Value) -> Value:
    numbers = [("double", computed(fn, builtins.real_number(fn, value)).leaf) for value in values]
    return real(intrinsic(fn, _text(name), "double", *numbers))
