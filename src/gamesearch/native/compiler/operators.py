"""Python's operators, which choose a method by the types of their operands."""

from __future__ import annotations

import enum
import operator
from collections.abc import Callable, Sequence
from types import FunctionType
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
    sequences,
    types,
)
from gamesearch.native.compiler.arithmetic import NUMBERS
from gamesearch.native.compiler.conversions import class_of, computed, split
from gamesearch.native.compiler.types import BOOL, CHAR, Member, Record, UnsupportedError
from gamesearch.native.compiler.values import Computed, Known, Value, boolean

if TYPE_CHECKING:
    from gamesearch.native.compiler.flow import Translation

_LONGEST_JOINED_RECORD = 8

Attempt = tuple[str, Value, Value]  # a special method's name, its `self` and its argument


def binary(
    fn: Translation, name: str, left: Value, right: Value, *, in_place: bool = False
) -> Value:
    """`name` is as in the special method: "add" for `__add__`."""
    return split(fn, left, lambda a: split(fn, right, lambda b: _binary(fn, name, a, b, in_place)))


def _binary(fn: Translation, name: str, left: Value, right: Value, in_place: bool) -> Value:
    function, cls = getattr(operator, f"__{name}__"), class_of(left)
    in_place = in_place and hasattr(cls, f"__i{name}__")
    if not in_place and (known := folding.folded(fn, function, left, right)):
        return known
    if cls in NUMBERS and class_of(right) in NUMBERS:
        return arithmetic.binary(fn, name, left, right)
    if name == "add" and cls is tuple is class_of(right):
        first, second = sequences.fixed_items(left), sequences.fixed_items(right)
        if (
            first is not None
            and second is not None
            and len(first + second) <= _LONGEST_JOINED_RECORD
        ):
            return conversions.record(fn, tuple, first + second)
    if name == "mul" and cls is tuple and isinstance(right, Known) and type(right.value) is int:
        first = sequences.fixed_items(left)
        if first is not None and len(first) * right.value <= _LONGEST_JOINED_RECORD:
            return conversions.record(
                fn, tuple, first * max(0, min(right.value, _LONGEST_JOINED_RECORD))
            )
    attempts = [(f"__{name}__", left, right), (f"__r{name}__", right, left)]
    reflected = classes.written_by_user(class_of(right), f"__r{name}__")
    if issubclass(class_of(right), cls) and reflected not in (
        None,
        classes.lookup(cls, f"__r{name}__"),
    ):
        attempts.reverse()  # a subclass that overrides it is asked first
    if in_place:
        attempts.insert(0, (f"__i{name}__", left, right))
    if classes.is_numpy(cls) or classes.is_numpy(class_of(right)):
        return arrays.binary(fn, name, left, right)
    if not any(classes.written_by_user(class_of(owner), method) for method, owner, _ in attempts):
        flags = next((c for c in (cls, class_of(right)) if issubclass(c, enum.Flag)), None)
        if flags and name in ("and", "or", "xor"):
            numbers = (_flag_value(fn, each) for each in (left, right))
            return calls.call(fn, Known(flags), [binary(fn, name, *numbers)])
        raw = folding.plain(fn, left), folding.plain(fn, right)
        if raw[0] is not left or raw[1] is not right:
            return binary(fn, name, *raw)
    return dispatch(fn, attempts, lambda: _no_method(fn, attempts))


def _flag_value(fn: Translation, value: Value) -> Value:
    return attributes.get(fn, value, "_value_") if issubclass(class_of(value), enum.Flag) else value


def dispatch(fn: Translation, attempts: Sequence[Attempt], otherwise: Callable[[], Value]) -> Value:
    """The first special method that exists, and does not return `NotImplemented`."""
    if not attempts:
        return otherwise()
    name, owner, argument = attempts[0]
    method = classes.written_method(class_of(owner), name)
    result = calls.call(fn, Known(method), [owner, argument]) if method else Known(NotImplemented)

    def finish(each: Value) -> Value:
        declined = isinstance(each, Known) and each.value is NotImplemented
        return dispatch(fn, attempts[1:], otherwise) if declined else each

    may_decline = types.Constant(NotImplemented) in conversions.type_of(fn, result).parts
    return split(fn, result, finish) if may_decline else finish(result)


def _no_method(fn: Translation, attempts: Sequence[Attempt]) -> Value:
    for name, owner, _ in attempts:
        cls = class_of(owner)
        if cls not in NUMBERS and not classes.written_method(cls, name) and name in dir(cls):
            raise UnsupportedError(f"{cls.__name__}.{name} does not compile")
    return fn.fail(flow.ILL_TYPED)


def unary(fn: Translation, name: str, value: Value) -> Value:
    return split(fn, value, lambda each: _unary(fn, name, each))


def _unary(fn: Translation, name: str, value: Value) -> Value:
    function, cls = getattr(operator, name), class_of(value)
    if known := folding.folded(fn, function, value):
        return known
    if cls in NUMBERS:
        if name == "abs":
            return calls.library(fn, "numbers", "absolute", value)
        return arithmetic.unary(fn, name, value)
    if classes.is_numpy(cls):
        return arrays.unary(fn, name, value)
    if isinstance(value, Computed) and issubclass(cls, enum.Enum) and hasattr(cls, f"__{name}__"):
        return folding.tabulated(fn, value, function)
    return calls.method(fn, value, f"__{name}__")


def truth(fn: Translation, value: Value) -> Value:
    if isinstance(value, Computed) and value.type is BOOL:
        return boolean(value.leaf)
    return split(fn, value, lambda each: _truth(fn, each))


def _truth(fn: Translation, value: Value) -> Value:
    cls = class_of(value)
    if known := folding.folded(fn, bool, value):
        return known
    kind = computed(fn, value).type
    if cls in NUMBERS:
        return arithmetic.compare(fn, "ne", value, Known(0))
    if isinstance(value, Computed) and isinstance(kind, Member):
        return folding.tabulated(fn, value, bool)
    if isinstance(classes.lookup(cls, "__bool__"), FunctionType):
        return truth(fn, calls.method(fn, value, "__bool__"))
    if classes.is_numpy(cls) and isinstance(kind, Record):
        if cls.__name__ == "ndarray":
            fn.fail(flow.ILL_TYPED)
        return truth(fn, folding.plain(fn, value))
    if kind is not CHAR and classes.lookup(cls, "__len__") is not classes.MISSING:
        return truth(fn, sequences.length(fn, value))
    return Known(True)


def negated(fn: Translation, value: Value) -> Value:
    condition = truth(fn, value)
    if isinstance(condition, Known):
        return Known(not condition.value)
    return boolean(fn.negate(computed(fn, condition).leaf))
