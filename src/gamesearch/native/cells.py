"""The compiled form of `learning/codes.py`.

The interpreter looks at each value to see what it is. Here that is known from its type, so the
choice is made at compile time. The codes must be the very same.
"""

from functools import reduce
from typing import Any

from gamesearch.learning import codes
from gamesearch.native.compiler import attributes, calls, classes, conversions, folding, types
from gamesearch.native.compiler.flow import Translation
from gamesearch.native.compiler.types import INT, Instance, Member, Record, Symbol
from gamesearch.native.compiler.values import Computed, Known, Value


def _call(fn: Translation, function: Any, *arguments: Value) -> Value:
    return calls.call(fn, Known(function), arguments)


def _follow(fn: Translation, value: Value, path: Known) -> Value:
    for step in path.value:
        if isinstance(step, str):
            value = attributes.get(fn, value, step, Known(None))
        else:
            value = conversions.split(fn, value, lambda items: _item(fn, items, step))  # noqa: B023
    return value


def _item(fn: Translation, items: Value, index: int) -> Value:
    if not codes.is_ordered(conversions.class_of(items)):
        return Known(None)
    fixed = conversions.items_of(items) if issubclass(conversions.class_of(items), tuple) else None
    if fixed is not None:
        return fixed[index] if -len(fixed) <= index < len(fixed) else Known(None)
    return _call(fn, codes.item, items, Known(index))


def _by_class(test: Any) -> Any:
    def translate(fn: Translation, value: Value) -> Value:
        return conversions.split(fn, value, lambda each: Known(test(conversions.class_of(each))))

    return translate


def _code(fn: Translation, value: Value) -> Value:
    return conversions.split(fn, value, lambda each: _code_of_type(fn, each))


def _code_of_type(fn: Translation, value: Value) -> Value:
    if isinstance(value, Known):
        return Known(codes.code(value.value))
    assert isinstance(value, Computed)
    kind, cls = value.type, conversions.class_of(value)
    if isinstance(kind, Member):
        return folding.tabulated(fn, value, codes.code)
    if isinstance(kind, Symbol):
        return conversions.by_symbol(fn, value, lambda letter: _code(fn, letter), codes.code, INT)
    if classes.is_numpy(cls) and cls.__name__ != "ndarray":
        return _code(fn, folding.plain(fn, value))
    if cls in _SCALARS:
        return conversions.convert(fn, _call(fn, _SCALARS[cls], value), INT)
    if isinstance(kind, Record) and issubclass(cls, tuple):
        return _of_parts(fn, conversions.items_of(value) or [])
    if codes.is_mapping(cls):
        return _call(fn, _set_code, calls.method(fn, value, "items"))
    if classes.is_container(cls) or cls is tuple or classes.is_numpy(cls):
        return _call(fn, _tuple_code if codes.is_ordered(cls) else _set_code, value)
    held = kind.fields if isinstance(kind, Instance) else classes.record_fields(cls)
    if held is None:
        raise types.UnsupportedError(f"a cell holds a {cls.__name__}", "Give learn cells=.")
    return _of_parts(fn, [attributes.get(fn, value, n) for n in codes.fields_among(cls, held)])


def _of_parts(fn: Translation, parts: list[Value]) -> Value:
    first: Value = Known(codes.tuple_code(()))
    return reduce(lambda total, part: _call(fn, codes.then, total, _code(fn, part)), parts, first)


def _code_at(fn: Translation, value: Value, paths: Known) -> Value:
    parts = [_follow(fn, value, Known(path)) for path in paths.value]
    return _code(fn, parts[0]) if len(parts) == 1 else _of_parts(fn, parts)


# These are compiled.


def _int_code(value: int) -> int:
    return codes.int_code(int(value))


def _tuple_code(items: Any) -> int:
    return codes.tuple_code(codes.code(each) for each in items)


def _set_code(items: Any) -> int:
    return codes.set_code(codes.code(each) for each in items)


_SCALARS = {int: _int_code, bool: _int_code, float: codes.float_code, str: codes.text_code}
calls.PRIMITIVES.update(
    {
        codes.follow: _follow,
        codes.code: _code,
        codes.code_at: _code_at,
        codes.is_ordered: _by_class(codes.is_ordered),
        codes.is_mapping: _by_class(codes.is_mapping),
    }
)
