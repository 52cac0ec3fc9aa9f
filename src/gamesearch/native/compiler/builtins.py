"""The builtins that depend on their arguments' types, and so are translated rather than written."""

from __future__ import annotations

import dataclasses
import math
import operator
import typing
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import attrs

from gamesearch.native.compiler import (
    arithmetic,
    attributes,
    calls,
    comparisons,
    conversions,
    flow,
    iteration,
    operators,
    records,
    sequences,
)
from gamesearch.native.compiler.arithmetic import NUMBERS
from gamesearch.native.compiler.calls import PRIMITIVES
from gamesearch.native.compiler.conversions import class_of, computed, convert, split
from gamesearch.native.compiler.folding import plain
from gamesearch.native.compiler.types import CHAR, Int, UnsupportedError
from gamesearch.native.compiler.values import Computed, Known, Value, integer, real

if TYPE_CHECKING:
    from gamesearch.native.compiler.flow import Translation

Translator = Callable[..., Value | None]
_ZERO, _FALSE, _EMPTY = Known(0), Known(False), Known(())


def translates(*functions: Any) -> Callable[[Translator], Translator]:
    def register(translate: Translator) -> Translator:
        PRIMITIVES.update(dict.fromkeys(functions, translate))
        return translate

    return register


def _constant(value: Value, what: str) -> Any:
    if not isinstance(value, Known):
        raise UnsupportedError(f"{what} is computed", "Write out each case, with `if`.")
    return value.value


@translates(bool, operator.truth)
def _bool(fn: Translation, value: Value = _FALSE) -> Value:
    return operators.truth(fn, value)


@translates(int)
def _int(fn: Translation, value: Value = _ZERO, base: Value | None = None) -> Value:
    def each(number: Value) -> Value:
        number = plain(fn, number)
        cls = class_of(number)
        if cls is str:
            return calls.library(fn, "strings", "parsed", number, base or Known(10))
        if base is not None:
            fn.fail(flow.ILL_TYPED)
        if cls is float:
            real_number = arithmetic.as_float(fn, number)
            size = arithmetic.intrinsic(fn, "llvm.fabs.f64", "double", ("double", real_number))
            fn.fail_if(
                fn.emit(f"fcmp uge double {size}, 9.0e18"), "a float is too large for an int"
            )
            return integer(fn.emit(f"fptosi double {real_number} to i64"))
        if cls in NUMBERS:
            bits = arithmetic.width(fn, number)
            return Computed(Int(bits), (arithmetic.as_int(fn, number, bits),))
        return calls.method(fn, number, "__int__" if hasattr(cls, "__int__") else "__index__")

    return split(fn, value, each)


PRIMITIVES[operator.index] = lambda fn, value: integer(sequences.as_index(fn, value))


@translates(float)
def to_float(fn: Translation, value: Value = _ZERO) -> Value:
    def each(number: Value) -> Value:
        number = plain(fn, number)
        if class_of(number) is str:
            raise UnsupportedError("float() reads a string")
        if class_of(number) in NUMBERS:
            return real(arithmetic.as_float(fn, number))
        return calls.method(fn, number, "__float__")

    return split(fn, value, each)


@translates(tuple)
def _tuple(fn: Translation, value: Value = _EMPTY) -> Value:
    def each(items: Value) -> Value:
        if class_of(items) is tuple:
            return items
        if not sequences.is_sequence(items):
            made = calls.call(fn, Known(list), [])
            return sequences.view(fn, iteration.collect(fn, made, "append", items))
        if (fixed := sequences.fixed_items(items)) is not None:
            return conversions.record(fn, tuple, fixed)
        return calls.library(fn, "sequences", "copied", items)

    return split(fn, value, each)


@translates(range)
def _range(
    fn: Translation, first: Value, second: Value | None = None, step: Value | None = None
) -> Value:
    bounds = [_ZERO, first] if second is None else [first, second]
    numbers = [
        each
        if isinstance(each, Known) and type(each.value) is int
        else integer(sequences.as_index(fn, each))
        for each in (*bounds, step or Known(1))
    ]
    fn.fail_if(fn.emit(f"icmp eq i64 {sequences.as_index(fn, numbers[2])}, 0"), ValueError)
    return conversions.record(fn, range, numbers)


@translates(isinstance)
def _isinstance(fn: Translation, value: Value, wanted: Value) -> Value:
    classes_ = _constant(wanted, "the class in isinstance()")

    def each(held: Value) -> Value:
        if isinstance(held, Known):
            return Known(isinstance(held.value, classes_))
        return Known(issubclass(class_of(held), classes_))

    return split(fn, value, each)


@translates(type)
def _type(fn: Translation, value: Value) -> Value:
    return split(fn, value, lambda each: Known(class_of(each)))


@translates(callable)
def _callable(fn: Translation, value: Value) -> Value:
    return split(fn, value, lambda each: Known("__call__" in dir(class_of(each))))


@translates(getattr)
def _getattr(fn: Translation, value: Value, name: Value, default: Value | None = None) -> Value:
    return attributes.for_each_name(
        fn, value, name, lambda each: attributes.get(fn, value, each, default)
    )


@translates(hasattr)
def _hasattr(fn: Translation, value: Value, name: Value) -> Value:
    absent = Known(flow.Unbound)
    found = attributes.get(fn, value, _constant(name, "the name in hasattr()"), absent)
    return operators.negated(fn, comparisons.identical(fn, found, absent))


@translates(setattr)
def _setattr(fn: Translation, value: Value, name: Value, new: Value) -> None:
    attributes.assign(fn, value, _constant(name, "the name in setattr()"), new)


@translates(ord)
def _ord(fn: Translation, value: Value) -> Value:
    letter = split(fn, value, lambda each: convert(fn, plain(fn, each), CHAR))
    return integer(fn.emit(f"zext i32 {computed(fn, letter).leaf} to i64"))


@translates(chr)
def _chr(fn: Translation, value: Value) -> Value:
    number = sequences.as_index(fn, value)
    fn.fail_if(
        fn.emit(f"icmp ugt i64 {number}, {0x10FFFF}"), "chr() is given no character's number"
    )
    return Computed(CHAR, (fn.emit(f"trunc i64 {number} to i32"),))


@translates(hash)
def _hash(fn: Translation, value: Value) -> Value:
    if fn.definition.name != "__hash__":
        raise UnsupportedError(
            "hash() would give other numbers than Python's", "Compare the values themselves."
        )
    return comparisons.hash_of(fn, value)


def _c_function(name: str, fn: Translation, *values: Value) -> Value:
    """Python raises an exception, or has a rule of its own, wherever the result is not finite."""
    numbers = [("double", computed(fn, real_number(fn, each)).leaf) for each in values]
    result = arithmetic.intrinsic(fn, name, "double", *numbers)
    fn.fail_if(
        fn.negate(arithmetic.is_finite(fn, result)), "a function of math has no finite result"
    )
    return real(result)


def real_number(fn: Translation, value: Value) -> Value:
    return split(
        fn,
        value,
        lambda each: fn.fail(flow.ILL_TYPED) if class_of(each) is str else to_float(fn, each),
    )


def _register_math() -> None:
    names = "exp exp2 expm1 cbrt log1p log2 log10 erf erfc sin cos tan asin acos atan sinh cosh"
    names += " tanh asinh acosh atanh"
    for name in names.split():
        PRIMITIVES[getattr(math, name)] = lambda fn, x, name=name: _c_function(name, fn, x)
    for name in "atan2", "fmod", "pow":
        PRIMITIVES[getattr(math, name)] = lambda fn, x, y, name=name: _c_function(name, fn, x, y)
    PRIMITIVES[math.sqrt] = lambda fn, x: _c_function("llvm.sqrt.f64", fn, x)
    PRIMITIVES[math.log] = lambda fn, *numbers: calls.library(fn, "numbers", "logarithm", *numbers)


def _register_operators() -> None:
    for name in "add sub mul truediv floordiv mod pow lshift rshift and or xor".split():  # noqa: SIM905
        PRIMITIVES[getattr(operator, f"__{name}__")] = partial(_binary, operators.binary, name)
    for name in "eq", "ne", "lt", "le", "gt", "ge":
        PRIMITIVES[getattr(operator, name)] = partial(_binary, comparisons.compare, name)
    for name in "neg", "pos", "invert", "abs":
        PRIMITIVES[getattr(operator, name)] = lambda fn, x, name=name: operators.unary(fn, name, x)
    PRIMITIVES[abs] = PRIMITIVES[operator.abs]
    PRIMITIVES[operator.not_] = operators.negated
    PRIMITIVES[operator.is_] = comparisons.identical
    PRIMITIVES[operator.contains] = comparisons.contains
    PRIMITIVES[operator.getitem] = sequences.item


def _binary(translate: Translator, name: str, fn: Translation, left: Value, right: Value) -> Any:
    return translate(fn, name, left, right)


_register_math()
_register_operators()
PRIMITIVES[len] = sequences.length
PRIMITIVES[typing.cast] = lambda fn, _, value: value
PRIMITIVES[object.__setattr__] = records.set_while_building
translates(dataclasses.replace, attrs.evolve, records.replace_fields)(records.replaced)
