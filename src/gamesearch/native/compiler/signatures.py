"""Matching a call's arguments to a function's parameters."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING

from gamesearch.native.compiler import (
    calls,
    classes,
    conversions,
    flow,
    operators,
    sequences,
)
from gamesearch.native.compiler.flow import Scope
from gamesearch.native.compiler.source import Definition
from gamesearch.native.compiler.types import UnsupportedError
from gamesearch.native.compiler.values import (
    Arguments,
    Known,
    Spread,
    Value,
)

if TYPE_CHECKING:
    from gamesearch.native.compiler.flow import Translation


def spread_out(fn: Translation, arguments: Arguments, wanted: int) -> list[Value]:
    """A starred argument of unknown length is taken to fill all the parameters that are left."""
    values: list[Value] = []
    for argument in arguments:
        if isinstance(argument, Spread):
            count = max(0, wanted - len(arguments) + 1)
            size = sequences.as_index(fn, sequences.length(fn, argument.items))
            fn.fail_if(
                fn.emit(f"icmp ne i64 {size}, {count}"),
                "a starred argument has an unexpected length",
            )
            values += sequences.unpacked(fn, argument.items, count)
        else:
            values.append(argument)
    return values


def bind(
    fn: Translation,
    definition: Definition,
    scope: Scope | None,
    arguments: Arguments,
    keywords: dict[str, Value],
) -> dict[str, Value]:
    signature, names = definition.node.args, definition.positional
    bound: dict[str, Value] = {}
    if signature.vararg is None:
        values = spread_out(fn, arguments, len([name for name in names if name not in keywords]))
    else:
        values = spread_out(fn, arguments[: len(names)], len(names))
        bound[signature.vararg.arg] = tuple_from(fn, arguments[len(names) :])
    named = [each.arg for each in signature.args + signature.kwonlyargs]
    if signature.kwarg is not None:
        others = {key: value for key, value in keywords.items() if key not in named}
        keywords = {key: value for key, value in keywords.items() if key in named}
        bound[signature.kwarg.arg] = conversions.record(
            fn, classes.keywords_class(tuple(others)), [*others.values()]
        )
    if len(values) > len(names) or any(
        key not in named or key in names[: len(values)] for key in keywords
    ):
        if definition.in_library:
            called = definition.owner.removesuffix(".__init__").lower()
            raise UnsupportedError(f"{called}() does not compile with these arguments")
        fn.fail(flow.ILL_TYPED)
    bound |= dict(zip(names, values, strict=False)) | keywords
    for name in [*names, *named]:
        if name not in bound:
            bound[name] = _default(fn, definition, scope, name)
    return {name: bound[name] for name in sorted(bound)}


def _default(fn: Translation, definition: Definition, scope: Scope | None, name: str) -> Value:
    if scope is not None:
        binding = fn.variables.get((scope, (definition, name)))
        return fn.fail(flow.ILL_TYPED) if binding is None else fn.resolve(binding)
    function = definition.function
    pairs = zip(definition.positional[::-1], (function.__defaults__ or ())[::-1], strict=False)
    defaults = dict(pairs) | (function.__kwdefaults__ or {})
    return Known(defaults[name]) if name in defaults else fn.fail(flow.ILL_TYPED)


def tuple_from(fn: Translation, parts: Arguments) -> Value:
    """Of a display such as `(a, *b)`."""
    runs: list[Value] = []
    loose: list[Value] = []
    for part in parts:
        if isinstance(part, Spread):
            runs += [conversions.record(fn, tuple, loose)] * bool(loose)
            runs.append(calls.call(fn, Known(tuple), [part.items]))
            loose = []
        else:
            loose.append(part)
    runs += [conversions.record(fn, tuple, loose)] * bool(loose or not runs)
    return functools.reduce(functools.partial(operators.binary, fn, "add"), runs)
