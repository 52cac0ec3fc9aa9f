"""Arithmetic on the numbers in NumPy's arrays, by NumPy's rules. A result that wraps is a trap."""

from __future__ import annotations

import enum
import operator
from typing import TYPE_CHECKING, Any

from gamesearch.native.compiler import arithmetic, calls, conversions, folding, operators
from gamesearch.native.compiler.types import UnsupportedError
from gamesearch.native.compiler.values import Known, Value, real

if TYPE_CHECKING:
    from gamesearch.native.compiler.flow import Translation


def binary(fn: Translation, name: str, left: Value, right: Value) -> Value:
    cls = _result_class(getattr(operator, f"__{name}__"), left, right)
    first, second = _cast(fn, cls, left), _cast(fn, cls, right)
    if name in ("truediv", "floordiv", "mod"):
        is_zero = conversions.computed(fn, operators.negated(fn, second)).leaf
        fn.fail_if(is_zero, "a NumPy number is divided by zero")
    if name == "pow" and cls.__name__ == "float32":
        raise UnsupportedError(
            "a power of a numpy.float32 does not compile", "Convert it with float()."
        )
    return conversions.record(fn, cls, [_cast(fn, cls, operators.binary(fn, name, first, second))])


def unary(fn: Translation, name: str, value: Value) -> Value:
    cls = _result_class(getattr(operator, name), value)
    number = _cast(fn, cls, value)
    is_not = name == "invert" and _kind(cls) == "b"
    result = operators.negated(fn, number) if is_not else operators.unary(fn, name, number)
    return conversions.record(fn, cls, [_cast(fn, cls, result)])


def compare(fn: Translation, name: str, left: Value, right: Value) -> Value:
    common = _result_class(operator.add, left, right)
    numbers = [
        _cast(fn, common, each) if _kind(common) == "f" else folding.plain(fn, each)
        for each in (left, right)
    ]
    cls = _result_class(operator.eq, left, right)
    return conversions.record(fn, cls, [arithmetic.compare(fn, name, *numbers)])


def _result_class(function: Any, *operands: Value) -> type:
    """NumPy is asked, as its rules of promotion differ between versions."""
    classes: list[Any] = [conversions.class_of(each) for each in operands]
    if any(cls.__name__ == "ndarray" for cls in classes):
        raise UnsupportedError("NumPy computes on whole arrays", "Loop over the items.")
    try:
        return type(function(*(1 if issubclass(cls, enum.Enum) else cls(1) for cls in classes)))
    except (TypeError, ValueError):
        raise UnsupportedError("a NumPy number meets something that is not a number") from None


def _kind(cls: type) -> str:
    import numpy

    return str(numpy.dtype(cls).kind)


def _cast(fn: Translation, cls: Any, value: Value) -> Value:
    """The Python number that equals `cls(value)`."""
    import numpy

    number = folding.plain(fn, value) if not conversions.is_union(value) else value
    if _kind(cls) == "b":
        return operators.truth(fn, number)
    if _kind(cls) in "iu":
        limits = numpy.iinfo(cls)
        return calls.library(fn, "numbers", "within", number, Known(limits.min), Known(limits.max))
    if cls not in (numpy.float32, numpy.float64):
        raise UnsupportedError(f"arithmetic on numpy.{cls.__name__} does not compile")
    double = arithmetic.as_float(fn, number)
    if cls is numpy.float32:
        double = fn.emit(f"fpext float {fn.emit(f'fptrunc double {double} to float')} to double")
    return real(double)
