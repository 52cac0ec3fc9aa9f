"""Calls. A function is specialised for its arguments' types, or inlined if it takes a closure.

Closures and generators have no form at run time. Their variables stay among the caller's, and
their code is translated wherever they are called or looped over.
"""

from __future__ import annotations

import enum
import functools
import importlib
import operator
from collections.abc import Callable, Sequence
from types import (
    BuiltinFunctionType,
    FunctionType,
    GeneratorType,
    MethodDescriptorType,
    MethodType,
    ModuleType,
    WrapperDescriptorType,
)
from typing import TYPE_CHECKING, Any

from gamesearch.native.compiler import (
    attributes,
    classes,
    comparisons,
    conversions,
    flow,
    folding,
    guards,
    inference,
    records,
    recursion,
    sequences,
    statements,
    types,
)
from gamesearch.native.compiler.conversions import class_of, type_of
from gamesearch.native.compiler.flow import Context, Label, Scope
from gamesearch.native.compiler.source import Definition
from gamesearch.native.compiler.types import Inlined, UnsupportedError
from gamesearch.native.compiler.values import NOTHING, Bound, Computed, Known, Spread, Value

if TYPE_CHECKING:
    from gamesearch.native.compiler.flow import Translation

# Functions that the compiler translates itself, each as `translate(fn, *arguments, **keywords)`.
PRIMITIVES: dict[Any, Callable[..., Value | None]] = {}
UNSTARTED = "unstarted"  # a generator's variable
_CACHED = type(functools.cache(len))
_DEEPEST_INLINING = 40
_MOST_SPECIALISATIONS = 12  # of one function, before constants are passed like other values

Arguments = Sequence[Value | Spread]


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
        function, receiver = conversions.items_of(callee) or ()
        if (known := _method_of_constant(fn, function, receiver, arguments, keywords)) is not None:
            return known
        return call(fn, function, [receiver, *arguments], keywords)
    kind = type_of(fn, callee)
    if isinstance(kind, Inlined) and kind.cls is FunctionType:
        return call_definition(fn, kind.definition, kind.scope, arguments, keywords)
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
        name in classes.MUTATORS
        and classes.is_container(class_of(receiver))
        and not fn.definition.is_ours
    ):
        raise UnsupportedError(*attributes.CHANGES_A_CONSTANT)
    known = folding.folded_method(fn, name, receiver, *values)
    if known is None and name == "get" and type(receiver.value) is dict and len(values) in (1, 2):
        return sequences.looked_up(fn, receiver, values[0], [*values, NOTHING][1])
    return known


def _call_constant(
    fn: Translation, function: Any, arguments: list[Value | Spread], keywords: dict[str, Value]
) -> Value:
    values = _values(arguments)
    if values is not None and not keywords and folding.is_pure(function):
        if known := folding.folded(fn, function, *values):
            return known
    if isinstance(
        function, FunctionType | BuiltinFunctionType | WrapperDescriptorType | type | _CACHED
    ):
        if function in PRIMITIVES:
            if values is None:
                raise UnsupportedError(f"{function.__name__}() is given a starred argument")
            return _call_primitive(fn, function, values, keywords)
        if isinstance(stand_in := classes.STAND_INS.get(function), FunctionType):
            return _call_stand_in(fn, function, stand_in, arguments, keywords)
    match function:
        case type():
            return records.construct(fn, function, arguments, keywords)
        case FunctionType() if not classes.is_foreign(function):
            return call_definition(fn, fn.program.definition(function), None, arguments, keywords)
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
    if isinstance(function, _CACHED) and values is not None:
        return _call_cached(fn, function, values, keywords)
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


def _call_primitive(
    fn: Translation, function: Any, values: list[Value], keywords: dict[str, Value]
) -> Value:
    translate = PRIMITIVES[function]
    if not classes.accepts(translate, len(values) + 1, tuple(keywords)):
        raise UnsupportedError(f"{function.__name__}() does not compile with these arguments")
    return translate(fn, *values, **keywords) or NOTHING


def _call_stand_in(
    fn: Translation,
    function: Any,
    stand_in: FunctionType,
    arguments: Arguments,
    keywords: dict[str, Value],
) -> Value:
    if _values(arguments) is not None and not classes.accepts(
        stand_in, len(arguments), tuple(keywords)
    ):
        raise UnsupportedError(f"{function.__name__}() does not compile with these arguments")
    return call(fn, Known(stand_in), arguments, keywords)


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


def _call_cached(
    fn: Translation, function: Any, values: list[Value], keywords: dict[str, Value]
) -> Value:
    """Under `functools.cache`. Compiled code keeps results of its own, in memory that lasts."""
    everything = [*values, *keywords.values()]
    varying = [each for each in everything if not isinstance(each, Known) or _is_small(each.value)]
    if not keywords and all(isinstance(each, Known) for each in values):
        try:
            return fn.program.evaluated(function, *(getattr(each, "value") for each in values))  # noqa: B009
        except Exception:
            fn.fail(flow.ILL_TYPED)
    if any(types.is_inlined(type_of(fn, each)) for each in varying):
        raise UnsupportedError("an inner function or a generator is passed to a cached function")
    shape = tuple(
        type_of(fn, each) if each in varying else id(getattr(each, "value")) for each in everything
    )  # noqa: B009
    memo = Known(fn.program.memory.setdefault((function, shape, *keywords), {}))
    key = conversions.record(fn, tuple, varying)
    place = library(fn, "heap", "recall", memo, key)

    def work_out() -> Value:
        result = call(fn, Known(function.__wrapped__), values, keywords)
        library(fn, "heap", "remember", memo, key, result)
        return result

    missing = comparisons.compare(fn, "lt", place, Known(0))
    return fn.choose(missing, work_out, lambda: library(fn, "heap", "recalled", memo, place))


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


def _bound(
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
            raise UnsupportedError(f"{definition.name}() does not compile with these arguments")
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
    from gamesearch.native.compiler.operators import binary

    runs: list[Value] = []
    loose: list[Value] = []
    for part in parts:
        if isinstance(part, Spread):
            runs += [conversions.record(fn, tuple, loose)] * bool(loose)
            runs.append(call(fn, Known(tuple), [part.items]))
            loose = []
        else:
            loose.append(part)
    runs += [conversions.record(fn, tuple, loose)] * bool(loose or not runs)
    return functools.reduce(functools.partial(binary, fn, "add"), runs)


def call_definition(
    fn: Translation,
    definition: Definition,
    scope: Scope | None,
    arguments: Arguments,
    keywords: dict[str, Value],
) -> Value:
    """`scope` encloses an inner function."""
    bound = _bound(fn, definition, scope, arguments, keywords)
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
    if isinstance(value, Known):
        if isinstance(value.value, bool) if definition.in_library else not _is_small(value.value):
            return value
    return type_of(fn, value)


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
