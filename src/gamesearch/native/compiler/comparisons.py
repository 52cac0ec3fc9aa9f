"""Equality, order, identity, membership and hashing."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from gamesearch.native.compiler import (
    arithmetic,
    arrays,
    attributes,
    calls,
    classes,
    conversions,
    flow,
    folding,
    memory,
    operators,
    sequences,
    types,
)
from gamesearch.native.compiler.arithmetic import NUMBERS
from gamesearch.native.compiler.conversions import class_of, computed, is_union, split
from gamesearch.native.compiler.types import (
    BOOL,
    CHAR,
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
from gamesearch.native.compiler.values import Computed, Known, Value, boolean, integer

if TYPE_CHECKING:
    from gamesearch.native.compiler.flow import Translation

_IDENTITY = "it asks for the identity of an object that outlives the call"
_MIRRORED = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}
_MOST_TESTS = 12  # for membership of a constant collection, before it is searched in a loop
HASH_SEED = 0x243F6A8885A308D3
_HASH_ROTATION = 29
_HASH_MULTIPLIER = 0x2545F4914F6CDD1D


def compare(fn: Translation, name: str, left: Value, right: Value) -> Value:
    if name in ("eq", "ne") and not any(map(_compares_oddly, (left, right))):
        same = equal(fn, left, right)
        return same if name == "eq" else operators.negated(fn, same)
    return split(fn, left, lambda a: split(fn, right, lambda b: _compare(fn, name, a, b)))


def _compares_oddly(value: Value) -> bool:
    """Whether `==` may give something other than a bool, or `!=` other than its opposite."""
    kinds = types.alternatives(value.type) if isinstance(value, Computed) else ()
    return any(
        classes.is_numpy(cls)
        or any(classes.written_by_user(cls, each) for each in ("__eq__", "__ne__"))
        for cls in ([types.class_of(kind) for kind in kinds] or [class_of(value)])
    )


def _compare(fn: Translation, name: str, left: Value, right: Value) -> Value:
    both = class_of(left), class_of(right)
    if any(map(classes.is_numpy, both)) and all(
        classes.is_numpy(cls) or cls in NUMBERS for cls in both
    ):
        return arrays.compare(fn, name, left, right)
    if name == "eq":
        return equal(fn, left, right)
    if name != "ne":
        return _ordered(fn, name, left, right)
    for owner, other in (left, right), (right, left):
        if classes.written_by_user(class_of(owner), "__ne__"):
            return calls.method(fn, owner, "__ne__", other)
        if issubclass(class_of(owner), tuple) and classes.written_by_user(
            class_of(owner), "__eq__"
        ):
            raise UnsupportedError(
                "a tuple has its own __eq__, which != ignores", "Write `not a == b`."
            )
    return operators.negated(fn, equal(fn, left, right))


def equal(fn: Translation, left: Value, right: Value, *, contained: bool = False) -> Value:
    """Inside a container NaN equals itself if it is the same object, so there it is a trap."""
    if isinstance(left, Known) and isinstance(right, Known):
        if contained and left.value is right.value:
            return Known(True)
        if known := folding.folded(fn, operator.eq, left, right):
            return known
    for first, second in (left, right), (right, left):
        if is_union(first) and (quick := _equal_by_leaves(fn, computed(fn, first), second)):
            return quick
    return split(fn, left, lambda a: split(fn, right, lambda b: _equal(fn, a, b, contained)))


def _is_its_leaves(kind: Type) -> bool:
    """Whether values of this type are equal just when their leaves are."""
    if isinstance(kind, Union):
        classes_ = [types.class_of(part) for part in kind.parts]
        for base in int, str, tuple:
            if sum(issubclass(cls, base) for cls in classes_) > 1:
                return False
    elif isinstance(kind, Record):
        fields = classes.record_fields(kind.cls)
        if classes.written_method(kind.cls, "__eq__") and kind.cls is not tuple:
            return False
        if classes.is_numpy(kind.cls) or classes.compared_fields(kind.cls) not in (
            None,
            [*(fields or ())],
        ):
            return False
    elif isinstance(kind, Member):
        return not classes.written_by_user(kind.cls, "__eq__")
    elif not (kind is BOOL or kind is CHAR or isinstance(kind, Int | Constant | Symbol)):
        return False
    return all(map(_is_its_leaves, kind.parts))


def _equal_by_leaves(fn: Translation, first: Computed, second: Value) -> Value | None:
    """With no branches, as cells of a board are compared so often and so unpredictably."""
    kind = first.type
    simple: tuple[type, ...] = (int, str, tuple, type(None), *fn.program.constants.members)
    if isinstance(second, Known) and not isinstance(second.value, simple):
        return None
    other = conversions.type_of(fn, second)
    if not (other.flat and _is_its_leaves(kind) and types.join(kind, other) == kind):
        return None
    pairs = zip(
        kind.leaves, first.leaves, conversions.convert(fn, second, kind).leaves, strict=True
    )
    return boolean(fn.all_of([fn.emit(f"icmp eq {leaf} {a}, {b}") for leaf, a, b in pairs]))


def _equal(fn: Translation, left: Value, right: Value, contained: bool) -> Value:
    first, second = class_of(left), class_of(right)
    if first in NUMBERS and second in NUMBERS:
        if contained and first is float is second:
            a, b = arithmetic.as_float(fn, left), arithmetic.as_float(fn, right)
            fn.fail_if(fn.emit(f"fcmp uno double {a}, {b}"), "NaN is inside a container")
        return arithmetic.compare(fn, "eq", left, right)
    if "ndarray" in (first.__name__, second.__name__):
        raise UnsupportedError("NumPy compares whole arrays", "Loop over the items.")
    attempts = [("__eq__", left, right), ("__eq__", right, left)]
    if any(classes.written_by_user(cls, "__eq__") for cls in (first, second)):
        answer = operators.dispatch(fn, attempts, lambda: identical(fn, left, right))
        return operators.truth(fn, answer)
    if isinstance(left, Computed) and (quick := _equal_by_leaves(fn, left, right)):
        return quick
    raw = folding.plain(fn, left), folding.plain(fn, right)
    if raw[0] is not left or raw[1] is not right:
        return equal(fn, *raw, contained=contained)
    if (ours := _fields(fn, left)) is not None and (theirs := _fields(fn, right)) is not None:
        tuples = issubclass(first, tuple) and issubclass(second, tuple)
        if len(ours) != len(theirs) or not (tuples or first is second):
            return Known(False)
        pairs = zip(ours, theirs, strict=True)
        return _all(fn, [partial(equal, fn, a, b, contained=True) for a, b in pairs])
    if first is str is second and all(conversions.type_of(fn, each).flat for each in (left, right)):
        return boolean(
            fn.emit(f"icmp eq i32 {computed(fn, left).leaf}, {computed(fn, right).leaf}")
        )
    if first is range is second:
        raise UnsupportedError("ranges are compared")
    return operators.dispatch(fn, attempts, lambda: _equal_as_objects(fn, left, right))


def _equal_as_objects(fn: Translation, left: Value, right: Value) -> Value:
    for cls in class_of(left), class_of(right):
        known = cls in (*NUMBERS, type(None), range) or classes.written_method(cls, "__eq__")
        by_identity = classes.inherits(cls, "__eq__") or classes.compared_fields(cls) is not None
        if not (known or by_identity or issubclass(cls, tuple)):
            raise UnsupportedError(f"{cls.__name__} objects are compared")
    return identical(fn, left, right)


def _fields(fn: Translation, value: Value, purpose: str = "eq") -> list[Value] | None:
    """What a tuple of known length, or a dataclass, is compared by."""
    cls = class_of(value)
    if issubclass(cls, tuple):
        return sequences.fixed_items(value)
    names = classes.compared_fields(cls, purpose)
    if names is None or classes.inherits(cls, "__eq__" if purpose == "eq" else "__lt__"):
        return None
    return [attributes.get(fn, value, name) for name in names]


def _all(fn: Translation, tests: Sequence[Callable[[], Value]], *, wanted: bool = True) -> Value:
    """With `wanted=False`, whether any holds."""
    done = flow.Label()

    def run() -> Value:
        for test in tests:
            onward, settled = flow.Label(), flow.Label()
            fn.fork(test(), *((onward, settled) if wanted else (settled, onward)))
            fn.continue_from(settled, done, lambda: Known(not wanted))
            fn.arrive(onward)
        return Known(wanted)

    fn.attempt(done, run)
    return fn.arrive(done)


def _ordered(fn: Translation, name: str, left: Value, right: Value) -> Value:
    if known := folding.folded(fn, getattr(operator, name), left, right):
        return known
    first, second = class_of(left), class_of(right)
    if first in NUMBERS and second in NUMBERS:
        return arithmetic.compare(fn, name, left, right)
    attempts = [(f"__{name}__", left, right), (f"__{_MIRRORED[name]}__", right, left)]
    if not any(classes.written_by_user(class_of(owner), method) for method, owner, _ in attempts):
        raw = folding.plain(fn, left), folding.plain(fn, right)
        if raw[0] is not left or raw[1] is not right:
            return compare(fn, name, *raw)
        if first is second or (issubclass(first, tuple) and issubclass(second, tuple)):
            ours, theirs = _fields(fn, left, "order"), _fields(fn, right, "order")
            if ours is not None and theirs is not None:
                return _lexicographic(fn, name, ours, theirs)
        if first is str is second and {conversions.type_of(fn, v) for v in (left, right)} == {CHAR}:
            return compare(fn, name, *(calls.call(fn, Known(ord), [v]) for v in (left, right)))
    return operators.dispatch(fn, attempts, lambda: fn.fail(flow.ILL_TYPED))


def _lexicographic(fn: Translation, name: str, ours: list[Value], theirs: list[Value]) -> Value:
    if not (ours and theirs):
        return Known(getattr(operator, name)(len(ours), len(theirs)))
    return fn.choose(
        equal(fn, ours[0], theirs[0], contained=True),
        lambda: _lexicographic(fn, name, ours[1:], theirs[1:]),
        lambda: compare(fn, name, ours[0], theirs[0]),
    )


def identical(fn: Translation, left: Value, right: Value) -> Value:
    for first, second in (left, right), (right, left):
        constant = Constant(second.value) if isinstance(second, Known) else None
        if isinstance(first, Computed) and is_union(first) and constant in first.type.parts:
            return boolean(fn.emit(f"icmp eq i8 {first.leaf}, {first.type.parts.index(constant)}"))
    return split(fn, left, lambda a: split(fn, right, lambda b: _identical(fn, a, b)))


def _identical(fn: Translation, left: Value, right: Value) -> Value:
    if isinstance(left, Known) and isinstance(right, Known):
        return Known(left.value is right.value)
    if class_of(left) is not class_of(right):
        return Known(False)
    first, second = computed(fn, left), computed(fn, right)
    if type(first.type) is not type(second.type) and isinstance(first.type, Member | Instance):
        return Known(False)
    if (
        first.type is BOOL
        or isinstance(first.type, Member)
        or (isinstance(first.type, Instance) and first.type.cls is not frozenset)
    ):
        same = fn.emit(f"icmp eq {first.type.leaves[0]} {first.leaf}, {second.leaf}")
        if isinstance(first.type, Instance):
            copies = [fn.negate(same), memory.is_shared(fn, first), memory.is_shared(fn, second)]
            fn.fail_if(fn.all_of(copies), _IDENTITY)
        return boolean(same)
    raise UnsupportedError(
        f"`is` compares two {class_of(left).__name__} values, which have no identity when compiled",
        "Use ==.",
    )


def contains(fn: Translation, collection: Value, item: Value) -> Value:
    return split(fn, collection, lambda each: _contains(fn, each, item))


def _contains(fn: Translation, collection: Value, item: Value) -> Value:
    if known := folding.folded(fn, operator.contains, collection, item):
        return known
    cls, kind = class_of(collection), conversions.type_of(fn, item)
    options = sequences.fixed_items(collection) if cls is tuple else None
    if isinstance(collection, Known) and kind.flat:
        few = cls in (tuple, list, set, frozenset, dict) or (cls is str and kind is CHAR)
        if few and len(collection.value) <= _MOST_TESTS:
            options = [Known(each) for each in collection.value]
    if options is not None:
        tests = [partial(equal, fn, option, item, contained=True) for option in options]
        return _all(fn, tests, wanted=False)
    if hasattr(cls, "_flag_mask_") and not classes.written_by_user(cls, "__contains__"):
        return equal(fn, operators.binary(fn, "and", collection, item), item)
    if classes.written_method(cls, "__contains__"):
        return operators.truth(fn, calls.method(fn, collection, "__contains__", item))
    return calls.library(fn, "functions", "occurs_in", collection, item)


def hash_of(fn: Translation, value: Value) -> Value:
    """Not Python's hash, but like it alike for equal values, however they are held."""
    return split(fn, value, lambda each: _hash_of(fn, each))


def _hash_of(fn: Translation, value: Value) -> Value:
    if classes.written_by_user(class_of(value), "__hash__"):
        return hash_of(fn, calls.method(fn, value, "__hash__"))
    value = folding.plain(fn, value)
    cls, held = class_of(value), computed(fn, value)
    if cls.__hash__ is None:
        fn.fail(flow.ILL_TYPED)
    if cls is float:
        return calls.library(fn, "hashing", "float_hash", value)
    if cls in NUMBERS:
        return _int_hash(fn, value)
    if held.type is CHAR or isinstance(held.type, Member):
        return combined(fn, Known(HASH_SEED), integer(fn.emit(f"zext i32 {held.leaf} to i64")))
    if isinstance(held.type, Symbol):
        return conversions.by_symbol(fn, held, partial(hash_of, fn), _text_hash, types.INT)
    if (fields := _fields(fn, value)) is not None:
        code: Value = Known(HASH_SEED)
        for field in fields:
            code = combined(fn, code, hash_of(fn, field))
        return code
    if classes.written_method(cls, "__hash__"):
        return calls.method(fn, value, "__hash__")
    if isinstance(held.type, Instance):
        fn.fail_if(memory.is_shared(fn, held), _IDENTITY)
        return integer(fn.emit(f"ptrtoint ptr {held.leaf} to i64"))
    return Known(HASH_SEED)


def _text_hash(text: str) -> int:
    """What compiled code would make of the same string, letter by letter."""

    def mixed(code: int, more: int) -> int:
        word = (code ^ more) * _HASH_MULTIPLIER % 2**64
        return (word << _HASH_ROTATION | word >> 64 - _HASH_ROTATION) % 2**64

    code = HASH_SEED
    for letter in text:
        code = mixed(code, ord(letter))
    return code - (code >> 63 << 64)


def _int_hash(fn: Translation, value: Value) -> Value:
    bits = arithmetic.width(fn, value)
    number = arithmetic.as_int(fn, value, bits)
    if bits == 64:
        return integer(number)
    code = fn.emit(f"trunc i{bits} {number} to i64")
    excess = fn.emit(f"sub i{bits} {number}, {conversions.resized(fn, code, 64, bits)}")
    for shift in range(64, bits, 64):  # each word of the excess is 0 if it fits in 64 bits
        word = fn.emit(f"trunc i{bits} {fn.emit(f'lshr i{bits} {excess}, {shift}')} to i64")
        code = fn.emit(f"add i64 {code}, {fn.emit(f'mul i64 {word}, {_HASH_MULTIPLIER + shift}')}")
    return integer(code)


def combined(fn: Translation, code: Value, more: Value) -> Value:
    mixed = fn.emit(f"xor i64 {arithmetic.as_int(fn, code)}, {arithmetic.as_int(fn, more)}")
    word = "i64", fn.emit(f"mul i64 {mixed}, {_HASH_MULTIPLIER}")
    return integer(
        arithmetic.intrinsic(fn, "llvm.fshl.i64", "i64", word, word, ("i64", str(_HASH_ROTATION)))
    )
