"""Translating statements."""

from __future__ import annotations

import ast
import sys
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NoReturn

from gamesearch.native.compiler import (
    attributes,
    calls,
    conversions,
    expressions,
    flow,
    inference,
    iteration,
    memory,
    operators,
    patterns,
    sequences,
    source,
)
from gamesearch.native.compiler.expressions import evaluate
from gamesearch.native.compiler.flow import Consumer, DeadEnd, Label
from gamesearch.native.compiler.types import UnsupportedError
from gamesearch.native.compiler.values import NOTHING, Known, Value, boolean

if TYPE_CHECKING:
    from gamesearch.native.compiler.flow import Translation

RAISES = "it raises an exception"


def block(fn: Translation, body: Sequence[ast.stmt]) -> None:
    for node in body:
        if isinstance(body[-1], ast.Raise) and _is_message(node, body):
            continue
        with fn.at(node):
            _statement(fn, node)


def _is_message(node: ast.stmt, body: Sequence[ast.stmt]) -> bool:
    """Text for the exception that is raised next. Only the interpreter needs it."""
    match node:
        case ast.Assign([ast.Name()], ast.JoinedStr() | ast.Call(ast.Attribute(_, "format"))):
            return node is body[-2]
    return False


def _statement(fn: Translation, node: ast.stmt) -> None:
    match node:
        case ast.Expr(ast.YieldFrom(value)):
            assert fn.context.consumer is not None
            iteration.iterate(fn, evaluate(fn, value), fn.context.consumer)
        case ast.Expr(value):
            evaluate(fn, value)
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if _pair_off(targets, values):
            for target, result in zip(
                targets, [evaluate(fn, each) for each in values], strict=True
            ):
                assign(fn, target, result)
        case ast.Assign(targets, value):
            result = evaluate(fn, value)
            for target in targets:
                assign(fn, target, result)
        case ast.AnnAssign(target, _, value):
            if value is not None:
                assign(fn, target, evaluate(fn, value))
        case ast.AugAssign():
            _update(fn, node)
        case ast.Return(value):
            _jump(fn, fn.context.returns, evaluate(fn, value) if value else NOTHING)
        case ast.If(test, body, otherwise):
            yes, no, done = Label(), Label(), Label()
            expressions.branch_on(fn, test, yes, no)
            fn.continue_from(yes, done, lambda: block(fn, body))
            fn.continue_from(no, done, lambda: block(fn, otherwise))
            fn.arrive(done)
        case ast.For():
            _for(fn, node)
        case ast.While():
            _while(fn, node)
        case ast.Break():
            _jump(fn, fn.context.breaks)
        case ast.Continue():
            _jump(fn, fn.context.continues)
        case ast.Match():
            patterns.match(fn, node)
        case ast.FunctionDef(name, decorator_list=[]):
            bind(fn, name, expressions.closure(fn, node))
        case ast.Raise(exception):
            _raise(fn, exception)
        case ast.Assert(test):
            if not sys.flags.optimize:
                yes, no = Label(), Label()
                expressions.branch_on(fn, test, yes, no)
                fn.continue_from(no, yes, lambda: fn.fail(AssertionError))
                fn.arrive(yes)
        case ast.Try(finalbody=[]):
            _try(fn, node)
        case ast.Delete(targets):
            for target in targets:
                _delete(fn, target)
        case ast.Import() | ast.ImportFrom(level=0):
            _import(fn, node)
        case ast.Pass() | ast.Nonlocal() | ast.Global():
            pass
        case ast.FunctionDef(name):
            raise UnsupportedError(
                f"the inner function {name} is decorated", "Define it at the top of the module."
            )
        case _:
            word = "finally" if isinstance(node, ast.Try) else ast.unparse(node).split()[0]
            raise UnsupportedError(f"`{word}` does not compile")


def _pair_off(targets: list[ast.expr], values: list[ast.expr]) -> bool:
    starred = any(isinstance(each, ast.Starred) for each in targets + values)
    return len(targets) == len(values) and not starred


def _jump(fn: Translation, label: Label | None, value: Value = NOTHING) -> NoReturn:
    assert label is not None
    fn.leave(label, value)
    raise DeadEnd


def bind(fn: Translation, name: str, value: Value) -> None:
    owner = fn.context.scope.owner_of(name)
    if owner is None:
        raise UnsupportedError(
            f"it assigns {name}, which outlives the call", attributes.CHANGES_A_CONSTANT[1]
        )
    fn.variables[owner, name] = value


def assign(fn: Translation, target: ast.expr, value: Value) -> None:
    match target:
        case ast.Name(name):
            bind(fn, name, value)
        case ast.Attribute(owner, name):
            attributes.assign(fn, evaluate(fn, owner), expressions.mangled(fn, name), value)
        case ast.Subscript(owner, ast.Slice() as part):
            calls.method(
                fn, evaluate(fn, owner), "splice", *expressions.slice_bounds(fn, part), value
            )
        case ast.Subscript(owner, index):
            sequences.store_item(fn, evaluate(fn, owner), evaluate(fn, index), value)
        case ast.Tuple(parts) | ast.List(parts):
            star = next((n for n, part in enumerate(parts) if isinstance(part, ast.Starred)), None)
            with fn.at(target):
                items = sequences.unpacked(fn, value, len(parts), star)
            for each, item in zip(parts, items, strict=True):
                assign(fn, each.value if isinstance(each, ast.Starred) else each, item)


def _update(fn: Translation, node: ast.AugAssign) -> None:
    def updated(old: Value) -> Value:
        name = expressions.OPERATORS[type(node.op)]
        return operators.binary(fn, name, old, evaluate(fn, node.value), in_place=True)

    match node.target:
        case ast.Name(name):
            bind(fn, name, updated(expressions.load_name(fn, name)))
        case ast.Attribute(owner_node, name):
            owner, name = evaluate(fn, owner_node), expressions.mangled(fn, name)
            attributes.assign(fn, owner, name, updated(attributes.get(fn, owner, name)))
        case ast.Subscript(owner_node, ast.Slice() as part):
            owner, bounds = evaluate(fn, owner_node), expressions.slice_bounds(fn, part)
            calls.method(
                fn, owner, "splice", *bounds, updated(sequences.sliced(fn, owner, *bounds))
            )
        case ast.Subscript(owner_node, index_node):
            owner, index = evaluate(fn, owner_node), evaluate(fn, index_node)
            sequences.store_item(fn, owner, index, updated(sequences.item(fn, owner, index)))


def _delete(fn: Translation, target: ast.expr) -> None:
    match target:
        case ast.Name(name):
            expressions.load_name(fn, name)
            bind(fn, name, flow.UNBOUND)
        case ast.Subscript(owner, ast.Slice() as part):
            calls.method(
                fn, evaluate(fn, owner), "delete_slice", *expressions.slice_bounds(fn, part)
            )
        case ast.Subscript(owner, index):
            calls.method(fn, evaluate(fn, owner), "__delitem__", evaluate(fn, index))
        case _:
            raise UnsupportedError(f"`del {ast.unparse(target)}` does not compile")


def _import(fn: Translation, node: ast.Import | ast.ImportFrom) -> None:
    for alias in node.names:
        path = getattr(node, "module", None) or alias.name
        if path not in sys.modules:
            raise UnsupportedError(f"it imports {path}", "Import it at the top of the module.")
        if isinstance(node, ast.ImportFrom):
            bind(
                fn,
                alias.asname or alias.name,
                attributes.get(fn, Known(sys.modules[path]), alias.name),
            )
        else:
            top = path.partition(".")[0]
            bind(fn, alias.asname or top, Known(sys.modules[path if alias.asname else top]))


def _outer_consumer(fn: Translation, loop: ast.For | ast.While) -> Consumer | None:
    """A loop that yields has the body of another loop inside it."""
    return fn.context.consumer if source.yields(loop) else None


def _assigned(fn: Translation, loop: ast.For | ast.While) -> frozenset[flow.Variable]:
    scope, outer = fn.context.scope, _outer_consumer(fn, loop)
    own = frozenset((scope.owner_of(name) or scope, name) for name in source.assigned_names(loop))
    return own | outer.assigned if outer else own


@lru_cache(maxsize=4096)
def _size(loop: ast.For | ast.While) -> tuple[int, bool]:
    nodes = [
        each
        for part in loop.body
        for each in ast.walk(part)
        if isinstance(each, ast.expr | ast.stmt)
    ]
    operations = (getattr(each, "op", None) for each in nodes)
    names = (getattr(each, "id", None) or getattr(each, "attr", "") for each in nodes)
    shifts = any(isinstance(op, ast.LShift | ast.RShift) for op in operations)
    return len(nodes), shifts or any("shift" in name for name in names)


def _for(fn: Translation, node: ast.For) -> None:
    iterable, context, breaks = expressions.read_only(fn, node.iter), fn.context, Label()

    def visit(item: Value) -> None:
        def body() -> None:
            with fn.at(node):
                assign(fn, node.target, item)
            block(fn, node.body)

        continues = Label()
        with fn.within(context, breaks=breaks, continues=continues, copy=fn.context.copy):
            fn.attempt(continues, body)
        fn.arrive(continues)

    def run() -> None:
        size, shifts = _size(node)
        changed = frozenset[str]().union(
            *(source.changed_names(part) | source.assigned_names(part) for part in node.body)
        )
        if outer := _outer_consumer(fn, node):
            size, shifts = size + outer.size, shifts or outer.shifts
            changed = outer.changed if fn.definition.in_library else changed | outer.changed
        iteration.iterate(fn, iterable, Consumer(visit, _assigned(fn, node), size, shifts, changed))
        block(fn, node.orelse)

    fn.attempt(breaks, run)
    fn.arrive(breaks)


def _while(fn: Translation, node: ast.While) -> None:
    breaks, finished = Label(), Label()

    def turn(_: str) -> None:
        body, continues = Label(), Label()
        if fn.definition.may_run_long:
            memory.burn_fuel(fn)
        expressions.branch_on(fn, node.test, body, finished)
        with fn.within(breaks=breaks, continues=continues):
            fn.continue_from(body, continues, lambda: block(fn, node.body))
        fn.arrive(continues)

    fn.loop(_assigned(fn, node), turn)
    fn.continue_from(finished, breaks, lambda: block(fn, node.orelse))
    fn.arrive(breaks)


def _raise(fn: Translation, exception: ast.expr | None) -> NoReturn:
    """Only the class is raised. If nothing catches it, the interpreter makes the exception."""
    named = exception.func if isinstance(exception, ast.Call) else exception
    if isinstance(named, ast.Name | ast.Attribute):
        cls = evaluate(fn, named)
        if (
            isinstance(cls, Known)
            and isinstance(cls.value, type)
            and issubclass(cls.value, Exception)
        ):
            fn.fail(cls.value)
    fn.fail(RAISES)


def _try(fn: Translation, node: ast.Try) -> None:
    raised, done = Label(), Label()

    def body() -> None:
        with fn.within(handler=raised):
            block(fn, node.body)
        block(fn, node.orelse)

    def handle() -> None:
        status = conversions.computed(fn, fn.arrive(raised)).leaf
        reason = inference.reason_in(fn, status)
        for clause in node.handlers:
            caught, onward = Label(), Label()
            fn.fork(_catches(fn, clause, reason), caught, onward)
            fn.continue_from(caught, done, lambda: _handle(fn, clause))  # noqa: B023 (called at once)
            fn.arrive(onward)
        fn.fail_with(status)
        raise DeadEnd

    fn.attempt(done, body)
    fn.attempt(done, handle)
    fn.arrive(done)


def _catches(fn: Translation, clause: ast.ExceptHandler, reason: str) -> Value:
    wanted = evaluate(fn, clause.type) if clause.type else Known(BaseException)
    if not isinstance(wanted, Known):
        raise UnsupportedError("the class after `except` is computed")
    fn.read(fn.program.more_reasons)
    others = [
        fn.emit(f"icmp ne i32 {reason}, {number}")
        for number, cls in enumerate(fn.program.reasons)
        if not isinstance(cls, str) and issubclass(cls, wanted.value)
    ]
    return operators.negated(fn, boolean(fn.all_of(others)))


def _handle(fn: Translation, clause: ast.ExceptHandler) -> None:
    if clause.name is not None:
        raising = [
            each for part in clause.body for each in ast.walk(part) if isinstance(each, ast.Raise)
        ]
        in_raise = {id(each) for part in raising for each in ast.walk(part)}
        uses = (
            each
            for each in ast.walk(clause)
            if isinstance(each, ast.Name) and each.id == clause.name
        )
        if any(id(each) not in in_raise for each in uses):
            raise UnsupportedError("a caught exception is looked at", "Catch it without `as`.")
    block(fn, clause.body)
