"""Loops over collections and generators. A loop's body is a `Consumer` of each item."""

from __future__ import annotations

import enum
from collections.abc import Mapping, Set
from types import GeneratorType
from typing import TYPE_CHECKING

from gamesearch.engines.layout import Unrolled
from gamesearch.native.compiler import (
    calls,
    classes,
    conversions,
    flow,
    folding,
    functions,
    memory,
    operators,
    sequences,
)
from gamesearch.native.compiler.conversions import class_of, computed
from gamesearch.native.compiler.flow import Consumer, Label
from gamesearch.native.compiler.types import CHAR, Inlined, UnsupportedError
from gamesearch.native.compiler.values import Computed, Known, Value, integer

if TYPE_CHECKING:
    from gamesearch.native.compiler.flow import Translation

_SHORT_RANGE = 1024
# The most turns, syntax nodes and copies in all, for a loop to be unrolled.
_UNROLLED = 4, 50, 8
_UNROLLED_SHIFTS = 8, 200, 64  # a wide int is shifted far more quickly by a constant


def iterate(fn: Translation, iterable: Value, consumer: Consumer) -> None:
    conversions.split(fn, iterable, lambda each: _iterate(fn, each, consumer))


def _iterate(fn: Translation, iterable: Value, consumer: Consumer) -> None:
    cls = class_of(iterable)
    if isinstance(iterable, Known) and cls is Unrolled:
        _unroll(fn, list(map(Known, iterable.value)), consumer)
        return
    if isinstance(iterable, Known) and _is_constant_collection(iterable.value):
        is_counted = cls is range and not _unrolls(fn, len(iterable.value[:_SHORT_RANGE]), consumer)
        if not is_counted:
            iterable, cls = fn.program.evaluated(tuple, iterable.value), tuple
    if isinstance(iterable, Computed) and cls is GeneratorType:
        _run_generator(fn, iterable, consumer)
    elif cls is range:
        _count(fn, iterable, consumer)
    elif sequences.is_sequence(iterable):
        _walk(fn, iterable, consumer)
    elif issubclass(cls, enum.Flag):
        iterate(fn, folding.tabulated(fn, computed(fn, iterable), tuple), consumer)
    elif classes.written_method(cls, "__next__"):
        iterate(fn, calls.library(fn, "functions", "drained", iterable), consumer)
    elif classes.lookup(cls, "__iter__") is classes.MISSING and classes.written_method(
        cls, "__getitem__"
    ):
        raise UnsupportedError(
            f"a {cls.__name__} is looped over, and has no __iter__", "Give it one."
        )
    else:
        iterate(fn, calls.method(fn, iterable, "__iter__"), consumer)


def _is_constant_collection(value: object) -> bool:
    builtin = type(value).__module__ in ("builtins", "collections", "numpy")
    collection = isinstance(value, tuple | list | str | range | Set | Mapping) or hasattr(
        value, "ndim"
    )
    is_view = type(value).__name__ == "dict_values"
    return isinstance(value, enum.EnumType) or (builtin and collection) or is_view


def _unrolls(fn: Translation, turns: int, consumer: Consumer) -> bool:
    most_turns, size, copies = _UNROLLED_SHIFTS if consumer.shifts else _UNROLLED
    return turns <= 1 or (
        turns <= most_turns and consumer.size <= size and fn.copies * turns <= copies
    )


def _unroll(fn: Translation, items: list[Value], consumer: Consumer) -> None:
    copies = fn.copies
    fn.copies *= len(items) or 1
    try:
        for number, item in enumerate(items):
            with fn.within(copy=(*fn.context.copy, number)):
                consumer.visit(item)
    finally:
        fn.copies = copies


def _walk(fn: Translation, items: Value, consumer: Consumer) -> None:
    fixed = [items] if conversions.type_of(fn, items) is CHAR else sequences.fixed_items(items)
    holds_code = fixed is not None and any(map(functions.is_code, fixed))
    if fixed is not None and (holds_code or _unrolls(fn, len(fixed), consumer)):
        _unroll(fn, fixed, consumer)
        return
    done = Label()
    unchanging = None if class_of(items) is list else sequences.view(fn, items)

    if unchanging is not None:
        _burn_ahead(fn, unchanging.leaves[1])

    def turn(index: str) -> None:
        if unchanging is None and fn.definition.may_run_long:
            memory.burn_fuel(fn)
        now = unchanging or sequences.view(fn, items)  # a list may grow while it is looped over
        fn.leave_unless(fn.emit(f"icmp slt i64 {index}, {now.leaves[1]}"), done)
        consumer.visit(conversions.item_at(fn, now, index))

    fn.loop(consumer.assigned, turn)
    fn.arrive(done)


def _burn_ahead(fn: Translation, turns: str) -> None:
    """A loop of known length pays for all its turns at once, which leaves its body clean."""
    if fn.definition.may_run_long or fn.definition.in_library:
        memory.burn_fuel(fn, turns, may_pause=fn.definition.may_run_long)


def _count(fn: Translation, numbers: Value, consumer: Consumer) -> None:
    bounds = conversions.items_of(numbers) or []
    start, stop, step = (sequences.as_index(fn, each) for each in bounds)
    if start == "0" and step == "1":
        count = stop
    else:
        count = sequences.as_index(fn, sequences.length(fn, numbers))
    is_short = isinstance(numbers, Known) and len(numbers.value[: _SHORT_RANGE + 1]) <= _SHORT_RANGE

    if is_short or not fn.definition.may_run_long:
        _burn_ahead(fn, count)

    def turn(index: str) -> None:
        if fn.definition.may_run_long and not is_short:
            memory.burn_fuel(fn)
        consumer.visit(integer(fn.emit(f"add i64 {start}, {fn.emit(f'mul i64 {index}, {step}')}")))

    fn.repeat(count, turn, consumer.assigned)


def _run_generator(fn: Translation, generator: Computed, consumer: Consumer) -> None:
    assert isinstance(generator.type, Inlined)
    scope = generator.type.scope
    unstarted = fn.resolve(fn.variables.get((scope, functions.UNSTARTED), Known(False)))
    again = operators.negated(fn, unstarted)
    if isinstance(again, Known) and again.value:
        raise UnsupportedError("a generator is used a second time", "Make a list of it first.")
    fn.fail_if(computed(fn, again).leaf, "a generator is used a second time")
    fn.variables[scope, functions.UNSTARTED] = Known(False)
    with fn.within(functions.inner_context(fn, scope), consumer=consumer):
        functions.run_body(fn)
    functions.forget(fn, scope)
    fn.variables[scope, functions.UNSTARTED] = Known(False)


def collect(fn: Translation, target: Value, method: str, iterable: Value) -> Value:
    """Call a method of `target` for each item."""
    context = fn.context

    def visit(item: Value) -> None:
        with fn.within(context):
            calls.method(fn, target, method, item)

    iterate(fn, iterable, flow.Consumer(visit, size=10))
    return target
