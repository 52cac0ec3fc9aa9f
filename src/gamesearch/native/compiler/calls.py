"""Calls: finding out what is called, and handing it to the stage that translates it."""

from __future__ import annotations

import functools
import importlib
import operator
from collections.abc import Callable
from types import (
    BuiltinFunctionType,
    FunctionType,
    GenericAlias,
    MethodDescriptorType,
    MethodType,
    ModuleType,
    WrapperDescriptorType,
)
from typing import TYPE_CHECKING, Any

from gamesearch.native.compiler import (
    attributes,
    classes,
    conversions,
    flow,
    folding,
    functions,
    guards,
    records,
    sequences,
    source,
)
from gamesearch.native.compiler.conversions import class_of, type_of
from gamesearch.native.compiler.types import Inlined, UnsupportedError
from gamesearch.native.compiler.values import (
    NOTHING,
    Arguments,
    Known,
    Spread,
    Value,
)

if TYPE_CHECKING:
    from gamesearch.native.compiler.flow import Translation

# Functions that the compiler translates itself, each as `translate(fn, *arguments, **keywords)`.
PRIMITIVES: dict[Any, Callable[..., Value | None]] = {}


def library_function(module: str, name: str) -> Any:
    return getattr(importlib.import_module(f"gamesearch.native.library.{module}"), name)


def library(fn: Translation, module: str, name: str, *arguments: Value) -> Value:
    return call(fn, Known(library_function(module, name)), arguments)


def method(fn: Translation, owner: Value, name: str, *arguments: Value) -> Value:
    """Call a method as the compiler's own code would: it may be one that only the library has."""

    def each(receiver: Value) -> Value:
        defined = classes.lookup(class_of(receiver), name)
        if defined is classes.MISSING:
            fn.fail(flow.ILL_TYPED)
        return call(fn, attributes.from_class(fn, defined, receiver, name), arguments)

    return conversions.split(fn, owner, each)


def call(
    fn: Translation, callee: Value, arguments: Arguments, keywords: dict[str, Value] | None = None
) -> Value:
    return conversions.split(
        fn, callee, lambda each: _call(fn, each, list(arguments), keywords or {})
    )


def _call(
    fn: Translation, callee: Value, arguments: list[Value | Spread], keywords: dict[str, Value]
) -> Value:
    if isinstance(callee, Known):
        return _call_constant(fn, callee.value, arguments, keywords)
    if class_of(callee) is MethodType:
        function, receiver = conversions.items_of(callee) or []
        if (known := _method_of_constant(fn, function, receiver, arguments, keywords)) is not None:
            return known
        return call(fn, function, [receiver, *arguments], keywords)
    kind = type_of(fn, callee)
    if isinstance(kind, Inlined) and kind.cls is FunctionType:
        return functions.call(fn, kind.definition, kind.scope, arguments, keywords)
    return call(fn, attributes.get(fn, callee, "__call__"), arguments, keywords)


def _values(arguments: Arguments) -> list[Value] | None:
    values = [each for each in arguments if not isinstance(each, Spread)]
    return values if len(values) == len(arguments) else None


def _method_of_constant(
    fn: Translation,
    function: Value,
    receiver: Value,
    arguments: Arguments,
    keywords: dict[str, Value],
) -> Value | None:
    values = _values(arguments)
    if (
        not (isinstance(function, Known) and isinstance(receiver, Known))
        or values is None
        or keywords
    ):
        return None
    if not classes.is_stand_in(function.value):
        return None
    name = function.value.__name__
    if (
        name in source.MUTATORS
        and classes.is_container(class_of(receiver))
        and not fn.definition.is_ours
    ):
        raise UnsupportedError(*attributes.CHANGES_A_CONSTANT)
    known = folding.folded_method(fn, name, receiver, *values)
    if known is None and name == "get" and len(values) in (1, 2):
        return sequences.looked_up(fn, receiver, values[0], [*values, NOTHING][1])
    return known


def _call_constant(
    fn: Translation, function: Any, arguments: list[Value | Spread], keywords: dict[str, Value]
) -> Value:
    values = _values(arguments)
    foldable = values is not None and not keywords and folding.is_pure(function)
    if foldable and (known := folding.folded(fn, function, *values or ())):
        return known
    if isinstance(
        function, FunctionType | BuiltinFunctionType | WrapperDescriptorType | type | classes.CACHED
    ):
        if function in PRIMITIVES:
            if values is None:
                raise UnsupportedError(f"{function.__name__}() is given a starred argument")
            _require_accepted(function, PRIMITIVES[function], len(values) + 1, keywords)
            return PRIMITIVES[function](fn, *values, **keywords) or NOTHING
        if isinstance(stand_in := classes.STAND_INS.get(function), FunctionType):
            if values is not None:
                _require_accepted(function, stand_in, len(values), keywords)
            return call(fn, Known(stand_in), arguments, keywords)
    match function:
        case type():
            return records.construct(fn, function, arguments, keywords)
        case FunctionType() if not classes.is_foreign(function):
            return functions.call(fn, fn.program.definition(function), None, arguments, keywords)
        case GenericAlias():  # as in `set[int]()`
            return call(fn, Known(function.__origin__), arguments, keywords)
        case MethodType():
            return call(
                fn, Known(function.__func__), [Known(function.__self__), *arguments], keywords
            )
        case functools.partial():
            fixed = {name: Known(value) for name, value in function.keywords.items()}
            return call(
                fn, Known(function.func), [*map(Known, function.args), *arguments], fixed | keywords
            )
        case guards.Guarded() if values is not None:
            return guards.call(fn, function, values)
        case operator.itemgetter() | operator.attrgetter() if values:
            return _got(fn, function, values[0])
        case MethodDescriptorType() | WrapperDescriptorType() if values:
            return call(fn, attributes.get(fn, values[0], function.__name__), values[1:], keywords)
        case BuiltinFunctionType() if not isinstance(function.__self__, ModuleType | None):
            return _call_builtin_method(fn, function, arguments, keywords)
    if isinstance(function, classes.CACHED) and values is not None:
        return functions.call_cached(fn, function, values, keywords)
    if hasattr(function, "py_func") or hasattr(getattr(function, "_dispatcher", None), "py_func"):
        original = getattr(function, "_dispatcher", function).py_func  # decorated for Numba
        return call(fn, Known(original), arguments, keywords)
    if classes.written_by_user(type(function), "__call__"):
        return call(fn, attributes.get(fn, Known(function), "__call__"), arguments, keywords)
    if not callable(function):
        fn.fail(flow.ILL_TYPED)
    raise _foreign(function)


def _foreign(function: Any) -> UnsupportedError:
    module = getattr(function, "__module__", None) or type(function).__module__
    name = getattr(function, "__qualname__", None) or getattr(
        function, "__name__", type(function).__name__
    )
    name = name if module == "builtins" else f"{module.lstrip('_')}.{name}"
    return UnsupportedError(
        f"it calls {name}, which does not compile",
        "Write that step in plain Python, or work it out beforehand and keep it in a table.",
    )


def _require_accepted(function: Any, ours: Any, count: int, keywords: dict[str, Value]) -> None:
    """Ours may take fewer kinds of argument than the builtin does."""
    if not classes.accepts(ours, count, tuple(keywords)):
        raise UnsupportedError(f"{function.__name__}() does not compile with these arguments")


def _call_builtin_method(
    fn: Translation, function: Any, arguments: Arguments, keywords: dict[str, Value]
) -> Value:
    owner, name = function.__self__, function.__name__
    defined = classes.lookup(owner if isinstance(owner, type) else type(owner), name)
    if isinstance(defined, FunctionType | staticmethod):
        return call(fn, attributes.from_class(fn, defined, Known(owner), name), arguments, keywords)
    values = _values(arguments)
    known = (
        None
        if values is None or keywords
        else folding.folded_method(fn, name, Known(owner), *values)
    )
    if known is None:
        raise _foreign(function)
    return known


def _got(fn: Translation, getter: Any, value: Value) -> Value:
    keys = getter.__reduce__()[1]
    if isinstance(getter, operator.itemgetter):
        parts = [sequences.item(fn, value, Known(key)) for key in keys]
    else:
        step = functools.partial(attributes.get, fn)
        parts = [functools.reduce(step, key.split("."), value) for key in keys]
    return parts[0] if len(parts) == 1 else conversions.record(fn, tuple, parts)
