"""Calling a function that has source. It is specialised for its arguments' types, or else inlined.

Closures and generators have no form at run time. Their variables stay among the caller's, and
their code is translated wherever they are called or looped over.
"""

from __future__ import annotations

import enum
from types import (
    GeneratorType,
)
from typing import TYPE_CHECKING, Any

from gamesearch.native.compiler import (
    calls,
    classes,
    comparisons,
    conversions,
    flow,
    guards,
    inference,
    recursion,
    signatures,
    statements,
    types,
)
from gamesearch.native.compiler.conversions import type_of
from gamesearch.native.compiler.flow import Context, Label, Scope
from gamesearch.native.compiler.source import Definition
from gamesearch.native.compiler.types import Inlined, UnsupportedError
from gamesearch.native.compiler.values import (
    Arguments,
    Bound,
    Computed,
    Known,
    Value,
    constants_in,
)

if TYPE_CHECKING:
    from gamesearch.native.compiler.flow import Translation

UNSTARTED = "unstarted"  # a generator's variable
_DEEPEST_INLINING = 40
_MOST_SPECIALISATIONS = 12  # of one function, before constants are passed like other values


def call(
    fn: Translation,
    definition: Definition,
    scope: Scope | None,
    arguments: Arguments,
    keywords: dict[str, Value],
) -> Value:
    """`scope` encloses an inner function."""
    bound = signatures.bind(fn, definition, scope, arguments, keywords)
    passes_code = any(map(is_code, bound.values()))
    if definition.is_recursive and not passes_code and (scope or definition.is_generator):
        return recursion.call(fn, definition, scope, bound)
    if definition.is_generator:
        inner = _enter(fn, definition, scope, bound | {UNSTARTED: Known(True)})
        return Computed(Inlined(GeneratorType, definition, inner), ())
    marked = definition.function in classes.ALWAYS_INLINED
    if not (scope or passes_code or marked or definition in fn.program.always_inlined):

        def body(inner: Translation, values: list[Value]) -> Value:
            inner.variables |= {
                (inner.context.scope, name): each for name, each in zip(bound, values, strict=True)
            }
            return run_body(inner)

        spec = specialised(fn, definition, definition, list(bound.values()), body)
        if not types.is_inlined(fn.read(spec.result)):
            return inference.invoke(fn, spec, list(bound.values()))
        fn.program.always_inlined.add(definition)
    return inline(fn, definition, scope, bound)


def is_code(value: Value) -> bool:
    if isinstance(value, Bound):
        return is_code(value.function) or is_code(value.receiver)
    return isinstance(value, Computed) and types.is_inlined(value.type)


def specialised(
    fn: Translation, key: Any, definition: Definition, values: list[Value], body: inference.Body
) -> inference.Specialisation:
    earlier = fn.program.by_definition.get(definition, [])
    crowded = len(earlier) >= _MOST_SPECIALISATIONS and not definition.is_ours
    parameters = [_parameter(fn, definition, value) for value in values]
    active = [spec for spec in earlier if spec.active and len(spec.parameters) == len(values)]
    if not definition.in_library and (active or crowded):
        # Recursion reuses the types of the call that it is within, or it might widen for ever.
        model = (active or earlier)[-1].parameters
        pairs = zip(parameters, model, strict=False)
        parameters = [_shared(fn, new, old, bool(active), crowded) for new, old in pairs]
    return fn.program.specialise(key, parameters, body, definition)


def _shared(
    fn: Translation,
    new: inference.Parameter,
    old: inference.Parameter,
    recursive: bool,
    crowded: bool,
) -> inference.Parameter:
    if (
        isinstance(new, Known)
        and isinstance(old, Known)
        and (new.value is old.value or not crowded)
    ):
        return new
    kinds = [type_of(fn, each) if isinstance(each, Known) else each for each in (old, new)]
    return types.join(*kinds) if recursive else kinds[1]


def _parameter(fn: Translation, definition: Definition, value: Value) -> inference.Parameter:
    if not isinstance(value, Known):
        return type_of(fn, value)
    matters = isinstance(value.value, bool) if definition.in_library else not _is_small(value.value)
    return value if matters else type_of(fn, value)


def _is_small(value: Any) -> bool:
    """Not worth a specialisation of its own."""
    if type(value) is tuple:
        return len(value) <= 3 and not any(
            type(each) is tuple or not _is_small(each) for each in value
        )
    return isinstance(value, int | float | enum.Enum) or (
        isinstance(value, str) and len(value) == 1
    )


def _enter(
    fn: Translation, definition: Definition, enclosing: Scope | None, bound: dict[str, Value]
) -> Scope:
    scope: Scope = fn.remembered(
        fn.here(definition, enclosing), lambda: Scope(definition, enclosing)
    )
    forget(fn, scope)
    fn.variables |= {(scope, name): value for name, value in bound.items()}
    return scope


def forget(fn: Translation, scope: Scope) -> None:
    fn.variables = {key: value for key, value in fn.variables.items() if key[0] is not scope}


def inner_context(fn: Translation, scope: Scope) -> Context:
    if fn.context.depth > _DEEPEST_INLINING:
        raise UnsupportedError(
            f"{scope.definition.name} is recursive, and is passed a function or a generator",
            "Define that function at the top of the module, or pass a list.",
        )
    outer = fn.context
    return Context(scope, handler=outer.handler, copy=outer.copy, depth=outer.depth + 1)


def inline(
    fn: Translation,
    definition: Definition,
    enclosing: Scope | None,
    bound: dict[str, Value],
    keep: str | None = None,
) -> Value:
    """The function's result, or with `keep` the last value of that variable."""
    scope = _enter(fn, definition, enclosing, bound)
    with fn.within(inner_context(fn, scope)):
        result = run_body(fn)
    if keep is not None:
        result = fn.resolve(fn.variables[scope, keep])
    if not is_code(result):
        forget(fn, scope)
    return result


def run_body(fn: Translation) -> Value:
    returns = Label()
    with fn.within(returns=returns):
        fn.attempt(returns, lambda: statements.block(fn, fn.definition.body))
    return fn.arrive(returns)


def call_cached(
    fn: Translation, function: Any, values: list[Value], keywords: dict[str, Value]
) -> Value:
    """Under `functools.cache`. Compiled code keeps results of its own, in memory that lasts."""
    everything = [*values, *keywords.values()]
    varying = [each for each in everything if not isinstance(each, Known) or _is_small(each.value)]
    if not keywords and (constants := constants_in(values)) is not None:
        try:
            return fn.program.evaluated(function, *constants)
        except Exception:
            fn.fail(flow.ILL_TYPED)
    if any(types.is_inlined(type_of(fn, each)) for each in varying):
        raise UnsupportedError("an inner function or a generator is passed to a cached function")
    shape = tuple(
        id(each.value) if isinstance(each, Known) and each not in varying else type_of(fn, each)
        for each in everything
    )
    fn.program.cached.add(function)
    memo = Known(fn.program.memory.setdefault((function, shape, *keywords), {}))
    key = conversions.record(fn, tuple, varying)
    place = calls.library(fn, "heap", "recall", memo, key)

    def work_out() -> Value:
        if function in fn.program.interpreted:
            result = guards.call_remembered(fn, function, everything, varying, [*keywords])
        else:
            result = calls.call(fn, Known(function.__wrapped__), values, keywords)
        calls.library(fn, "heap", "remember", memo, key, result)
        return result

    missing = comparisons.compare(fn, "lt", place, Known(0))
    return fn.choose(missing, work_out, lambda: calls.library(fn, "heap", "recalled", memo, place))
