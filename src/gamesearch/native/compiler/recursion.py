"""Inner functions and generators that call themselves, and so cannot be inlined.

An inner function is lambda-lifted: the variables that it uses are passed to it, and those that it
assigns are returned. A generator is run to its end, into a list.
"""

from __future__ import annotations

import ast
from types import FunctionType
from typing import TYPE_CHECKING

from attrs import frozen

from gamesearch.native.compiler import (
    calls,
    conversions,
    flow,
    functions,
    inference,
    memory,
    sequences,
    source,
    types,
)
from gamesearch.native.compiler.flow import Consumer, Scope
from gamesearch.native.compiler.source import Definition
from gamesearch.native.compiler.types import Inlined, UnsupportedError
from gamesearch.native.compiler.values import Computed, Known, Value

if TYPE_CHECKING:
    from gamesearch.native.compiler.flow import Translation


@frozen(eq=False)
class Reads:
    """The caller's names that a generator can see."""

    names: list[str]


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
    if assigned and fn.context.handler is not None:
        raise UnsupportedError(
            f"the recursive {definition.name} assigns a nonlocal, inside a `try`"
        )
    if definition.is_generator:
        _require_no_effects(
            fn, definition, assigned, dict(zip([*bound, *captured], values, strict=True))
        )

    defaults = {name: _constant_defaults(fn, sibling) for name, sibling in siblings.items()}

    def body(inner: Translation, given: list[Value]) -> Value:
        outer: Scope = inner.remembered(
            "outer", lambda: Scope(definition, None, {*captured, *siblings})
        )
        own: Scope = inner.remembered("own", lambda: Scope(definition, outer))
        variables = [*((own, name) for name in bound), *((outer, name) for name in captured)]
        inner.variables |= dict(zip(variables, given, strict=True))
        for name, sibling in siblings.items():
            inner.variables[outer, name] = Computed(Inlined(FunctionType, sibling, outer), ())
            for parameter, default in defaults[name].items():
                inner.variables[outer, (sibling, parameter)] = default
        with inner.within(scope=own):
            result = _collected(inner) if definition.is_generator else functions.run_body(inner)
        finals = [inner.resolve(inner.variables[outer, name]) for name in assigned]
        return conversions.record(inner, tuple, [result, *finals]) if assigned else result

    spec = functions.specialised(fn, (definition, "lifted"), definition, values, body)
    floor = memory.load_context(fn, "floor")
    if definition.is_generator:  # so that a change through a helper is a trap
        memory.store_context(fn, "floor", memory.load_context(fn, "top"))
    result = inference.invoke(fn, spec, values)
    memory.store_context(fn, "floor", floor)
    if assigned:
        result, *finals = sequences.unpacked(fn, result, len(assigned) + 1)
        fn.variables |= {
            captured[name]: value for name, value in zip(assigned, finals, strict=True)
        }
    if not definition.is_generator:
        return result
    passed = (node.id for node in ast.walk(fn.node) if isinstance(node, ast.Name))
    reads = fn.remembered(fn.here(Reads), lambda: Reads([*captured, *passed]))
    return calls.library(fn, "functions", "generated", result, Known(reads))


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


def _constant_defaults(fn: Translation, definition: Definition) -> dict[str, Value]:
    defaults: dict[str, Value] = {}
    for (_, key), value in fn.variables.items():
        if isinstance(key, tuple) and key[0] is definition and isinstance(value, Known):
            defaults[key[1]] = value
    return defaults


def _collected(fn: Translation) -> Value:
    found = calls.call(fn, Known(list), [])
    with fn.within(consumer=Consumer(lambda item: calls.method(fn, found, "append", item))):
        functions.run_body(fn)
    return found


def _require_no_effects(
    fn: Translation, definition: Definition, assigned: list[str], given: dict[str, Value]
) -> None:
    """Whoever loops over a generator could see what it changes between one item and the next."""
    changed = source.changed_names(definition.node) | set(assigned)
    for name in sorted(changed & given.keys()):
        if name in assigned or types.is_mutable(conversions.type_of(fn, given[name])):
            raise UnsupportedError(
                f"the recursive generator {definition.name} changes {name} as it goes",
                "Pass on a changed copy, or collect the results in a list.",
            )
