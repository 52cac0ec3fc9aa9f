"""Translating expressions."""

from __future__ import annotations

import ast
import builtins
import logging
from functools import lru_cache
from types import FunctionType
from typing import TYPE_CHECKING, Any

from gamesearch.native.compiler import (
    attributes,
    calls,
    classes,
    comparisons,
    conversions,
    flow,
    functions,
    iteration,
    operators,
    sequences,
    signatures,
    statements,
)
from gamesearch.native.compiler.flow import Label, Narrowed
from gamesearch.native.compiler.types import Constant, Inlined, UnsupportedError
from gamesearch.native.compiler.values import NOTHING, Computed, Known, Spread, Value

if TYPE_CHECKING:
    from gamesearch.native.compiler.flow import Translation

OPERATORS: dict[type, str] = {
    **{ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv", ast.Mod: "mod"},
    **{ast.FloorDiv: "floordiv", ast.Pow: "pow", ast.MatMult: "matmul", ast.LShift: "lshift"},
    **{ast.RShift: "rshift", ast.BitAnd: "and", ast.BitOr: "or", ast.BitXor: "xor"},
    **{ast.USub: "neg", ast.UAdd: "pos", ast.Invert: "invert"},
    **{ast.Eq: "eq", ast.NotEq: "ne", ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge"},
}
_COLLECTIONS: dict[type, type] = {ast.ListComp: list, ast.SetComp: set, ast.DictComp: dict}


def evaluate(fn: Translation, node: ast.expr) -> Value:
    with fn.at(node):
        return _evaluate(fn, node)


def _evaluate(fn: Translation, node: ast.expr) -> Value:
    match node:
        case ast.Constant(literal):
            return Known(literal)
        case ast.Name(name):
            return load_name(fn, name)
        case ast.Attribute(ast.Call(ast.Name("super"), [], []), name):
            owner = load_name(fn, fn.definition.positional[0])
            return attributes.of_super(fn, owner, _outer_name(fn, "__class__"), name)
        case ast.Attribute(owner_node, name):
            return attributes.get(fn, evaluate(fn, owner_node), mangled(fn, name))
        case ast.Call(
            ast.Attribute(ast.Call(function, [number], []), "count"), [ast.Constant("1")], []
        ) if _is_bin(fn, function):
            return calls.method(fn, evaluate(fn, number), "bit_count")
        case ast.Call():
            return _call(fn, node)
        case ast.BinOp(left, op, right):
            return operators.binary(
                fn, OPERATORS[type(op)], evaluate(fn, left), evaluate(fn, right)
            )
        case ast.UnaryOp(ast.Not(), operand):
            return operators.negated(fn, evaluate(fn, operand))
        case ast.UnaryOp(op, operand):
            return operators.unary(fn, OPERATORS[type(op)], evaluate(fn, operand))
        case ast.BoolOp(op, operands):
            return _short_circuit(fn, isinstance(op, ast.And), operands)
        case ast.Compare(left, ops, rights):
            return _chain(fn, evaluate(fn, left), ops, rights)
        case ast.IfExp(test, body, otherwise):
            yes, no, done = Label(), Label(), Label()
            branch_on(fn, test, yes, no)
            fn.continue_from(yes, done, lambda: evaluate(fn, body))
            fn.continue_from(no, done, lambda: evaluate(fn, otherwise))
            return fn.arrive(done)
        case ast.Subscript(collection, ast.Slice() as part):
            return sequences.sliced(fn, evaluate(fn, collection), *slice_bounds(fn, part))
        case ast.Subscript(collection, index):
            return sequences.item(fn, read_only(fn, collection), evaluate(fn, index))
        case ast.NamedExpr(target, source):
            value = evaluate(fn, source)
            statements.assign(fn, target, value)
            return value
        case ast.Lambda():
            return closure(fn, node)
        case ast.Yield(source):
            assert fn.context.consumer is not None
            fn.context.consumer.visit(evaluate(fn, source) if source else NOTHING)
            return NOTHING
        case ast.JoinedStr(parts):
            texts = conversions.record(fn, tuple, [evaluate(fn, part) for part in parts])
            return calls.method(fn, Known(""), "join", texts)
        case ast.FormattedValue(source, conversion, None) if conversion in (-1, ord("s")):
            return calls.library(fn, "strings", "formatted", evaluate(fn, source))
    return _collection(fn, node)


def _is_bin(fn: Translation, node: ast.expr) -> bool:
    named = isinstance(node, ast.Name) and node.id == "bin"
    return named and getattr(load_name(fn, "bin"), "value", None) is bin


def _collection(fn: Translation, node: ast.expr) -> Value:
    match node:
        case ast.Tuple(items):
            return signatures.tuple_from(fn, arguments(fn, items))
        case ast.List(items) | ast.Set(items):
            contents = [signatures.tuple_from(fn, arguments(fn, items))] if items else []
            return calls.call(fn, Known(list if isinstance(node, ast.List) else set), contents)
        case ast.Dict(keys, values):
            made = calls.call(fn, Known(dict), [])
            for key, value in zip(keys, values, strict=True):
                if key is None:
                    calls.method(fn, made, "merge", evaluate(fn, value))
                else:
                    sequences.store_item(fn, made, evaluate(fn, key), evaluate(fn, value))
            return made
        case ast.GeneratorExp() | ast.ListComp() | ast.SetComp() | ast.DictComp():
            definition = fn.program.definition(fn.definition.function, _as_generator(node))
            first = read_only(fn, node.generators[0].iter)
            generator = functions.call(fn, definition, fn.context.scope, [first], {})
            if isinstance(node, ast.GeneratorExp):
                return generator
            made = calls.call(fn, Known(_COLLECTIONS[type(node)]), [])
            return iteration.collect(fn, made, "gather", generator)
    what = (
        "a format in an f-string"
        if isinstance(node, ast.FormattedValue)
        else f"`{ast.unparse(node)}`"
    )
    raise UnsupportedError(f"{what} does not compile")


def read_only(fn: Translation, node: ast.expr) -> Value:
    """A display that is only looked through need not be built."""
    if isinstance(node, ast.List):
        with fn.at(node):
            return signatures.tuple_from(fn, arguments(fn, node.elts))
    if isinstance(node, ast.Set | ast.Dict) and (constant := _literal(node)) is not None:
        return Known(constant)
    return evaluate(fn, node)


@lru_cache(maxsize=4096)
def _literal(node: ast.expr) -> Any:
    mutable = (each for each in ast.walk(node) if isinstance(each, ast.List | ast.Set | ast.Dict))
    try:
        return ast.literal_eval(node) if len(list(mutable)) == 1 else None
    except (ValueError, TypeError):
        return None


@lru_cache(maxsize=4096)
def _as_generator(node: Any) -> ast.FunctionDef:
    """A comprehension as the generator function that Python makes of it."""
    item = (
        ast.Tuple([node.key, node.value], ast.Load())
        if isinstance(node, ast.DictComp)
        else node.elt
    )
    body: ast.stmt = ast.Expr(ast.copy_location(ast.Yield(item), getattr(node, "elt", node)))
    for clause in reversed(node.generators):
        for test in reversed(clause.ifs):
            body = ast.If(test, [body], [])
        source = ast.Name(".0", ast.Load()) if clause is node.generators[0] else clause.iter
        body = ast.For(clause.target, source, [body], [])
    outer = [each.target.id for each in ast.walk(node) if isinstance(each, ast.NamedExpr)]
    signature = ast.arguments([], [ast.arg(".0")], None, [], [], None, [])
    function: Any = ast.FunctionDef
    made: ast.FunctionDef = function("<comprehension>", signature, [ast.Nonlocal(outer), body], [])
    return ast.fix_missing_locations(ast.copy_location(made, node))


def closure(fn: Translation, node: ast.Lambda | ast.FunctionDef) -> Value:
    definition, scope = fn.program.definition(fn.definition.function, node), fn.context.scope
    signature, function = node.args, fn.definition.function
    if isinstance(node, ast.Lambda) and not (signature.defaults or signature.kwonlyargs):
        enclosed = (
            scope.owner_of(name) or name in function.__code__.co_freevars
            for name in definition.free_names
        )
        if not any(enclosed):  # so it is a constant, which can be stored like any other
            made = fn.program.evaluated(_loaded, node, function)
            fn.program.define(made.value, definition)
            return made
    defaults = [
        *zip(
            definition.positional[len(definition.positional) - len(signature.defaults) :],
            signature.defaults,
            strict=True,
        ),
        *zip([each.arg for each in signature.kwonlyargs], signature.kw_defaults, strict=True),
    ]
    if defaults:  # which belong to this closure alone
        enclosing = scope
        scope = fn.remembered(fn.here("defaults"), lambda: flow.Scope(definition, enclosing, ()))
    for name, default in defaults:
        if default is not None:
            fn.variables[scope, (definition, name)] = evaluate(fn, default)
    return Computed(Inlined(FunctionType, definition, scope), ())


def _loaded(node: ast.Lambda, within: FunctionType) -> Any:
    return eval(
        compile(ast.Expression(node), within.__code__.co_filename, "eval"), within.__globals__
    )


def load_name(fn: Translation, name: str) -> Value:
    owner = fn.context.scope.owner_of(name)
    if owner is None:
        return Known(_outer_name(fn, name))
    value = fn.resolve(fn.variables.get((owner, name), flow.UNBOUND))
    cause = "a variable is read before it is assigned"
    if isinstance(value, Known) and value.value is flow.Unbound:
        fn.fail(cause)
    return conversions.without(fn, value, Constant(flow.Unbound), cause)


def _outer_name(fn: Translation, name: str) -> Any:
    function = fn.definition.function
    cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
    try:
        if name in cells:
            return cells[name].cell_contents
        return function.__globals__[name] if name in function.__globals__ else vars(builtins)[name]
    except (KeyError, ValueError):
        raise UnsupportedError(f"{name} is not defined when the engine is built") from None


def mangled(fn: Translation, name: str) -> str:
    if not name.startswith("__") or name.endswith("__"):
        return name
    owners = [
        part for part in fn.definition.function.__qualname__.split(".")[:-1] if part != "<locals>"
    ]
    return f"_{owners[-1].lstrip('_')}{name}" if owners else name


def slice_bounds(fn: Translation, node: ast.Slice) -> list[Value]:
    return [evaluate(fn, each) if each else NOTHING for each in (node.lower, node.upper, node.step)]


def arguments(fn: Translation, nodes: list[ast.expr]) -> list[Value | Spread]:
    values: list[Value | Spread] = []
    for node in nodes:
        if isinstance(node, ast.Starred):
            with fn.at(node):
                items = sequences.tuples_only(fn, evaluate(fn, node.value))
                if sequences.fixed_items(items) is None:
                    items = calls.call(fn, Known(tuple), [items])
            fixed = sequences.fixed_items(items)
            values += [Spread(items)] if fixed is None else fixed
        else:
            values.append(evaluate(fn, node))
    return values


def _call(fn: Translation, node: ast.Call) -> Value:
    if (
        isinstance(node.func, ast.Attribute)
        and node.func.attr == "get"
        and isinstance(node.func.value, ast.Dict)
    ):
        callee = attributes.get(fn, read_only(fn, node.func.value), "get")
    else:
        callee = evaluate(fn, node.func)
    if isinstance(callee, Known) and callee.value is print:
        fn.fail(flow.PRINTS)
    logger = getattr(getattr(callee, "receiver", None), "value", None)
    if isinstance(logger, logging.Logger):
        level = logging.getLevelNamesMapping().get(getattr(node.func, "attr", "").upper())
        if level is not None:
            return fn.fail(flow.PRINTS) if logger.isEnabledFor(level) else NOTHING
    return _call_with(fn, callee, arguments(fn, node.args), {}, node.keywords)


def _call_with(
    fn: Translation,
    callee: Value,
    given: list[Value | Spread],
    keywords: dict[str, Value],
    rest: list[ast.keyword],
) -> Value:
    """Evaluate the `rest` of a call's keywords, and make it."""

    def onward(more: dict[str, Value]) -> Value:
        if more.keys() & keywords.keys():
            fn.fail(flow.ILL_TYPED)
        return _call_with(fn, callee, given, keywords | more, rest[1:])

    match rest:
        case [ast.keyword(str(name), value), *_]:
            return onward({name: evaluate(fn, value)})
        case [ast.keyword(None, ast.Dict([ast.expr() as key], [value])), *_]:
            # As in replace(state, **{name: value}): there is one call for each field.
            field, changed = evaluate(fn, key), evaluate(fn, value)
            owner = getattr(callee, "receiver", None) or next(iter(given), NOTHING)
            return attributes.for_each_name(fn, owner, field, lambda each: onward({each: changed}))
        case [keyword, *_]:
            return onward(_unpacked_keywords(evaluate(fn, keyword.value)))
    return calls.call(fn, callee, given, keywords)


def _unpacked_keywords(mapping: Value) -> dict[str, Value]:
    if isinstance(mapping, Known) and isinstance(mapping.value, dict):
        return {name: Known(value) for name, value in mapping.value.items()}
    if conversions.is_union(mapping) or not issubclass(
        conversions.class_of(mapping), classes.Keywords
    ):
        raise UnsupportedError("a call unpacks a dict with **", "Pass each keyword by name.")
    names = classes.record_fields(conversions.class_of(mapping)) or ()
    return dict(zip(names, conversions.items_of(mapping) or (), strict=True))


def _short_circuit(fn: Translation, is_and: bool, operands: list[ast.expr]) -> Value:
    first, *rest = operands
    if not rest:
        return evaluate(fn, first)
    settled, onward, done = Label(), Label(), Label()
    labels = (onward, settled) if is_and else (settled, onward)
    if isinstance(first, ast.Compare | ast.Call) and _narrowed_name(fn, first) is not None:
        branch_on(fn, first, *labels)  # such a test gives a bool
        fn.continue_from(settled, done, lambda: Known(not is_and))
    else:

        def test(value: Value) -> None:
            stop = Label()
            fn.fork(operators.truth(fn, value), *((onward, stop) if is_and else (stop, onward)))
            fn.continue_from(stop, done, lambda: value)
            raise flow.DeadEnd

        # Each type is tested apart, so that `x or 0` is never None.
        fn.attempt(done, lambda: conversions.split(fn, evaluate(fn, first), test))
    fn.continue_from(onward, done, lambda: _short_circuit(fn, is_and, rest))
    return fn.arrive(done)


def _chain(fn: Translation, left: Value, ops: list[ast.cmpop], rights: list[ast.expr]) -> Value:
    op = ops[0]
    is_search = isinstance(op, ast.In | ast.NotIn) and len(ops) == 1
    right = (read_only if is_search else evaluate)(fn, rights[0])
    if isinstance(op, ast.In | ast.NotIn):
        result = comparisons.contains(fn, right, left)
    elif isinstance(op, ast.Is | ast.IsNot):
        result = comparisons.identical(fn, left, right)
    else:
        result = comparisons.compare(fn, OPERATORS[type(op)], left, right)
    if isinstance(op, ast.NotIn | ast.IsNot):
        result = operators.negated(fn, result)
    if len(ops) == 1:
        return result
    holds = operators.truth(fn, result)
    return fn.choose(holds, lambda: _chain(fn, right, ops[1:], rights[1:]), lambda: Known(False))


def branch_on(fn: Translation, test: ast.expr, yes: Label, no: Label) -> None:
    """Leave for one of two labels. A test of a union's type narrows the variable on each way."""
    match test:
        case ast.UnaryOp(ast.Not(), operand):
            return branch_on(fn, operand, no, yes)
        case ast.BoolOp(op, [*firsts, last]):
            for operand in firsts:
                onward = Label()
                branch_on(
                    fn, operand, *((onward, no) if isinstance(op, ast.And) else (yes, onward))
                )
                if not onward.edges:
                    return None
                fn.arrive(onward)
            return branch_on(fn, last, yes, no)

    def fork() -> None:
        with fn.at(test):
            fn.fork(operators.truth(fn, evaluate(fn, test)), yes, no)
        raise flow.DeadEnd

    name = _narrowed_name(fn, test)
    return fn.attempt(no, fork if name is None else lambda: for_each_type(fn, name, fork))


def for_each_type(fn: Translation, name: str, translate: Any) -> Value:
    variable = fn.context.scope.owner_of(name) or fn.context.scope, name
    origin = fn.variables[variable]

    def each(value: Value) -> Any:
        fn.variables[variable] = Narrowed(value, origin)
        return translate()

    return conversions.split(fn, load_name(fn, name), each)


def is_union_variable(fn: Translation, name: str) -> bool:
    owner = fn.context.scope.owner_of(name)
    binding = fn.variables.get((owner, name)) if owner else None
    return binding is not None and conversions.is_union(fn.resolve(binding))


def _narrowed_name(fn: Translation, test: ast.expr) -> str | None:
    match test:
        case ast.Name(name) | ast.Call(ast.Name("isinstance"), [ast.Name(name), _]):
            pass
        case ast.Compare(ast.Name(name), [ast.Is() | ast.IsNot()], [ast.Constant() | ast.Name()]):
            pass
        case _:
            return None
    return name if is_union_variable(fn, name) else None
