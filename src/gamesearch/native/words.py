"""Compiled code's view of values as 64-bit words: the counterpart of `shapes.encoded`."""

import math
from collections.abc import Iterator
from random import Random
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload_method

from gamesearch.native.rows import RowsType, make_rows

WORD = ir.IntType(64)

_GOLDEN_RATIO = 0x9E3779B97F4A7C15


def words_of(builder: Any, kind: Any, value: Any) -> Iterator[Any]:
    if isinstance(kind, types.BaseTuple):
        for index, item in enumerate(kind):
            yield from words_of(builder, item, builder.extract_value(value, index))
    elif kind == types.float64:
        yield builder.bitcast(value, WORD)
    else:
        yield builder.zext(value, WORD) if kind == types.boolean else value


def store(builder: Any, kind: Any, value: Any, address: Any) -> None:
    start = builder.bitcast(address, WORD.as_pointer())
    for offset, word in enumerate(words_of(builder, kind, value)):
        builder.store(word, builder.gep(start, [WORD(offset)]))


def load(context: Any, builder: Any, kind: Any, address: Any) -> Any:
    start, offset = builder.bitcast(address, WORD.as_pointer()), 0

    def next_address() -> Any:
        nonlocal offset
        offset += 1
        return builder.gep(start, [WORD(offset - 1)])

    def read(kind: Any) -> Any:
        if isinstance(kind, types.BaseTuple):
            return context.make_tuple(builder, kind, [read(item) for item in kind])
        place = next_address()
        word = builder.load(place)
        if isinstance(kind, RowsType):
            return make_rows(builder, builder.gep(place, [word]), builder.load(next_address()))
        if kind == types.float64:
            return builder.bitcast(word, ir.DoubleType())
        return builder.trunc(word, ir.IntType(1)) if kind == types.boolean else word

    return read(kind)


@intrinsic
def identical(context: Any, first: Any, second: Any) -> Any:
    """Whether two values of one type have the same words."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        difference = WORD(0)
        for pair in zip(*(words_of(builder, first, value) for value in args), strict=True):
            difference = builder.or_(difference, builder.xor(*pair))
        return builder.icmp_unsigned("==", difference, WORD(0))

    return types.boolean(first, first), emit


def native_same_state(first: Any, second: Any) -> Any:
    return identical(first, second)


@intrinsic
def scrambled(context: Any, value: Any, salt: Any) -> Any:
    """A hash of 32 bits in which every bit of the value has a say."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        # No product waits for another, so a long state costs about a cycle a word.
        masks, total = Random(0), WORD(0)
        masked = [
            builder.xor(word, WORD(masks.getrandbits(64)))
            for word in (*words_of(builder, value, args[0]), WORD(0))
        ]
        for pair in zip(masked[::2], masked[1::2], strict=False):
            total = builder.add(total, _folded_product(builder, *pair))
        total = builder.add(total, builder.mul(args[1], WORD(_GOLDEN_RATIO)))
        return builder.lshr(_folded_product(builder, total, WORD(_GOLDEN_RATIO)), WORD(32))

    return types.int64(value, types.int64), emit


def _folded_product(builder: Any, first: Any, second: Any) -> Any:
    wide = ir.IntType(128)
    product = builder.mul(builder.zext(first, wide), builder.zext(second, wide))
    return builder.trunc(builder.xor(product, builder.lshr(product, wide(64))), WORD)


@intrinsic
def prefetch(context: Any, struct: Any) -> Any:
    """Start reading a struct into the processor's cache, without waiting for it."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        flag = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [args[0].type, flag, flag, flag])
        fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(fetch, [args[0], flag(0), flag(3), flag(1)])  # to read, to keep, as data
        return context.get_dummy_value()

    return types.none(struct), emit


@intrinsic
def _stepped(context: Any, number: Any, steps: Any) -> Any:
    """The float that is `steps` further from zero."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.bitcast(builder.add(builder.bitcast(args[0], WORD), args[1]), args[0].type)

    return types.float64(types.float64, types.int64), emit


def native_just_above(value: float) -> Any:
    """The C library's nextafter is a call, and a slow one near zero."""
    if value == math.inf:
        return value
    return _stepped(value + 0.0, 1 if value >= 0 else -1)  # adding 0.0 turns -0.0 into 0.0


def native_just_below(value: float) -> Any:
    return -native_just_above(-value)


@intrinsic
def _ones(context: Any, number: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, _, args: builder.ctpop(args[0])


@intrinsic
def _leading_zeros(context: Any, number: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.ctlz(args[0], ir.IntType(1)(0))

    return types.int64(types.int64), emit


# Numba lacks these two, and bitboards need them.


@overload_method(types.Integer, "bit_count", jit_options={"forceinline": True}, strict=False)
def _bit_count(number: Any) -> Any:
    return lambda number: _ones(abs(number))


@overload_method(types.Integer, "bit_length", jit_options={"forceinline": True}, strict=False)
def _bit_length(number: Any) -> Any:
    return lambda number: 64 - _leading_zeros(abs(number))
