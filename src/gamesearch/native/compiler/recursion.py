"""Inner functions and generators that call themselves, and so cannot be inlined.

An inner function is lambda-lifted: the variables that it uses are passed to it, and those that it
assigns are returned. A generator is run to its end, into a list.
"""

from __future__ import annotations

import ast
from types import FunctionType
from typing import TYPE_CHECKING

from gamesearch.native.compiler import (
    calls,
    classes,
    conversions,
    flow,
    inference,
    sequences,
    types,
)
from gamesearch.native.compiler.flow import Consumer, Scope
from gamesearch.native.compiler.source import Definition
from gamesearch.native.compiler.types import Inlined, UnsupportedError
from gamesearch.native.compiler.values import Computed, Known, Value

if TYPE_CHECKING:
    from gamesearch.native.compiler.flow import Translation


def call(
    fn: Translation, definition: Definition, scope: Scope | None, bound: dict[str, Value]
) -> Value:
    captured: dict[str, flow.Variable] = {}
    siblings: dict[str, Definition] = {}
    if scope is not None:
        _capture(fn, definition, scope, captured, siblings)
    assigned = sorted(
        {name for each in [definition, *siblings.values()] for name in each.nonlocals}
    )
    values = [
        *bound.values(),
        *(fn.resolve(fn.variables.get(key, flow.UNBOUND)) for key in captured.values()),
    ]
    if definition.is_generator:
        _require_no_effects(
            fn, definition, assigned, dict(zip([*bound, *captured], values, strict=True))
        )

    def body(inner: Translation, given: list[Value]) -> Value:
        outer: Scope = inner.remembered(
            "outer", lambda: Scope(definition, None, {*captured, *siblings})
        )
        own: Scope = inner.remembered("own", lambda: Scope(definition, outer))
        variables = [*((own, name) for name in bound), *((outer, name) for name in captured)]
        inner.variables |= dict(zip(variables, given, strict=True))
        for name, sibling in siblings.items():
            inner.variables[outer, name] = Computed(Inlined(FunctionType, sibling, outer), ())
            for parameter, default in _constant_defaults(fn, sibling, scope).items():
                inner.variables[outer, (sibling, parameter)] = default
        with inner.within(scope=own):
            result = _collected(inner) if definition.is_generator else calls.run_body(inner)
        finals = [inner.resolve(inner.variables[outer, name]) for name in assigned]
        return conversions.record(inner, tuple, [result, *finals]) if assigned else result

    spec = calls.specialised(fn, (definition, "lifted"), definition, values, body)
    result = inference.invoke(fn, spec, values)
    if assigned:
        result, *finals = sequences.unpacked(fn, result, len(assigned) + 1)
        fn.variables |= {
            captured[name]: value for name, value in zip(assigned, finals, strict=True)
        }
    return (
        calls.library(fn, "functions", "generated", result) if definition.is_generator else result
    )


def _capture(
    fn: Translation,
    definition: Definition,
    scope: Scope,
    captured: dict[str, flow.Variable],
    siblings: dict[str, Definition],
) -> None:
    for name in definition.free_names + sorted(definition.nonlocals):
        owner = scope.owner_of(name)
        if owner is None or name in siblings:
            continue
        value = fn.resolve(fn.variables.get((owner, name), flow.UNBOUND))
        kind = value.type if isinstance(value, Computed) else types.NEVER
        if (
            isinstance(kind, Inlined)
            and kind.cls is FunctionType
            and kind.definition.function is definition.function
        ):
            siblings[name] = kind.definition
            _capture(fn, kind.definition, kind.scope, captured, siblings)
        elif types.is_inlined(kind) or captured.setdefault(name, (owner, name)) != (owner, name):
            raise UnsupportedError(
                f"the recursive inner function {definition.name} uses {name}",
                "Define it at the top of the module.",
            )


def _constant_defaults(
    fn: Translation, definition: Definition, scope: Scope | None
) -> dict[str, Value]:
    names = [
        key[1] for key in fn.variables if isinstance(key[1], tuple) and key[1][0] is definition
    ]
    found = {key[1][1]: value for key, value in fn.variables.items() if key[1] in names}  # type: ignore[index]
    return {name: value for name, value in found.items() if isinstance(value, Known)}


def _collected(fn: Translation) -> Value:
    found = calls.call(fn, Known(list), [])
    with fn.within(consumer=Consumer(lambda item: calls.method(fn, found, "append", item))):
        calls.run_body(fn)
    return found


def _require_no_effects(
    fn: Translation, definition: Definition, assigned: list[str], given: dict[str, Value]
) -> None:
    """Whoever loops over a generator could see what it changes between one item and the next."""
    changed = set(assigned)
    for node in ast.walk(definition.node):
        match node:
            case ast.Subscript(target, _, ast.Store() | ast.Del()) | ast.Attribute(
                target, _, ast.Store()
            ):
                changed.add(ast.unparse(target).partition("[")[0])
            case ast.Attribute(ast.Name(name), method) if method in classes.MUTATORS:
                changed.add(name)
    for name in sorted(changed & given.keys()):
        if name in assigned or types.is_mutable(conversions.type_of(fn, given[name])):
            raise UnsupportedError(
                f"the recursive generator {definition.name} changes {name}, which its caller can see",
                "Pass on a changed copy, or collect the results in a list.",
            )
