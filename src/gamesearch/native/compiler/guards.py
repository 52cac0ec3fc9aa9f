"""The way back to the interpreter.

A guarded function is pure. So if its compiled form fails, for whatever reason, Python can simply
call it again: that raises the true exception, or gives the true result.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from attrs import define

from gamesearch.native.compiler import (
    calls,
    conversions,
    flow,
    inference,
    memory,
    packing,
    sequences,
    types,
)
from gamesearch.native.compiler.arithmetic import NUMBERS
from gamesearch.native.compiler.conversions import class_of, convert
from gamesearch.native.compiler.module import Entry
from gamesearch.native.compiler.types import NEVER, Cell, Constant, Int, Record, Seq, Type
from gamesearch.native.compiler.values import Known, Value, boolean

if TYPE_CHECKING:
    from gamesearch.native.compiler.flow import Translation
    from gamesearch.native.compiler.inference import Program, Specialisation


@define(eq=False)
class Guarded:
    """Compiled code calls this like the function. Its types start from those of sample values."""

    function: Callable[..., Any]
    parameters: Sequence[Cell]
    result: Cell
    many: bool = False  # it gives a sequence of `result`, or with `weighted` of (result, float)
    weighted: bool = False
    interpreted: bool = False  # always
    cached: Any = None  # the function under `functools.cache` that it asks, if it is not a rule

    def answer(self, *arguments: Any) -> Any:
        """The interpreter's, in the form that the compiled function gives."""
        result = self.function(*arguments)
        if self.weighted:
            return tuple((item, float(weight)) for item, weight in result)
        return tuple(result) if self.many else result

    @property
    def result_type(self) -> Type:
        item = Record(tuple, (self.result.type, types.FLOAT)) if self.weighted else self.result.type
        return Seq(item) if self.many else item


def compiled(program: Program, guarded: Guarded) -> Specialisation:
    """The function without its way back."""

    def body(fn: Translation, arguments: list[Value]) -> Value:
        if guarded.interpreted:
            fn.fail("it is interpreted")
        result = calls.call(fn, Known(guarded.function), arguments)
        return conversions.split(fn, result, lambda each: _conformed(fn, guarded, each))

    return program.specialise(guarded, [cell.type for cell in guarded.parameters], body)


def trial(guarded: Guarded) -> Entry:
    """An entry that takes arguments from the scratch buffer, and leaves the result there."""

    def body(fn: Translation, _address: str, _number: Value) -> None:
        arguments = packing.receive(fn, [fn.read(cell) for cell in guarded.parameters])
        status, result = inference.try_invoke(fn, compiled(fn.program, guarded), arguments)
        fn.pass_on(fn.emit(f"icmp ne i32 {status}, 0"), status)
        fn.read(guarded.result)
        packing.send(fn, [convert(fn, result or fn.fail(flow.ILL_TYPED), guarded.result_type)])

    return Entry(body)


def _conformed(fn: Translation, guarded: Guarded, value: Value) -> Value:
    if guarded.many:
        if not sequences.is_sequence(value) or class_of(value) is str:
            value = calls.call(fn, Known(tuple), [value])
        value = sequences.view(fn, value)
    kind = conversions.type_of(fn, value)
    if guarded.many:
        kind = types.item_type(kind)
    if guarded.weighted and kind is not NEVER:
        if not (
            isinstance(kind, Record) and kind.cls is tuple and kind.items[1:] == (types.FLOAT,)
        ):
            value = sequences.view(fn, calls.library(fn, "functions", "weighted", value))
        kind = types.item_type(conversions.type_of(fn, value)).parts[0]
    if types.is_inlined(kind):
        raise types.UnsupportedError(
            "it returns a generator or an inner function", "Return a list."
        )
    guarded.result.widen(_like(guarded.result.type, kind, outermost=True))
    fn.read(guarded.result)
    return convert(fn, value, guarded.result_type)


def _like(sample: Type, kind: Type, *, outermost: bool = False) -> Type:
    """`kind`, but with the widths, the lengths and the sorts of field that were seen in play.

    Inference gives `tuple(scores)` any length. If play only ever showed two scores, the state
    holds two, and a third is a trap. Small states make a fast table. A field may still turn out to
    be None, or another sort of number, or anything at all if it was only ever None.
    """
    seen = {types.family(part): part for part in types.alternatives(sample)}
    is_open = outermost or all(isinstance(part, Constant) for part in seen.values())
    has_numbers = not seen.keys().isdisjoint(NUMBERS)
    parts = []
    for part in types.alternatives(kind):
        match seen.get(types.family(part)), part:
            case None, _:
                expected = isinstance(part, Constant) or (
                    has_numbers and types.class_of(part) in NUMBERS
                )
                if not (is_open or expected):
                    continue
            case Int() as narrow, Int():
                part = narrow
            case Record(cls, items), Record(_, found) if len(items) == len(found):
                part = Record(cls, tuple(map(_like, items, found)))
            case Record(cls, items), Seq(item) if items:
                part = Record(cls, tuple(_like(each, item) for each in items))
            case Seq(item), Seq() | Record():
                part = Seq(_like(item, types.item_type(part)))
        parts.append(part)
    return types.union(parts) if parts else NEVER


def call(fn: Translation, guarded: Guarded, arguments: list[Value]) -> Value:
    program = fn.program

    def body(inner: Translation, given: list[Value]) -> Value:
        for cell in [*guarded.parameters, guarded.result]:
            inner.read(cell)
        top = memory.load_context(inner, "top")
        memory.store_context(inner, "floor", top)  # so its arguments cannot be changed
        status, result = inference.try_invoke(inner, compiled(program, guarded), given)
        memory.store_context(inner, "floor", "null")

        def interpret() -> Value:
            raised = inner.emit(
                f"icmp eq i32 {inference.reason_in(inner, status)}, {inference.RAISED}"
            )
            inner.pass_on(raised, str(inference.RAISED))
            memory.store_context(inner, "top", top)
            memory.store_context(inner, "status", inner.emit(f"zext i32 {status} to i64"))
            return inference.call_helper(
                inner, (guarded, "interpret"), _interpreter(guarded), *given, cold=True
            )

        if result is None:
            return interpret()
        failed = inner.emit(f"icmp ne i32 {status}, 0")
        return inner.choose(boolean(failed), interpret, lambda: result)

    kinds = [fn.read(cell) for cell in guarded.parameters]
    return inference.invoke(fn, program.specialise((guarded, "guard"), kinds, body), arguments)


def call_remembered(
    fn: Translation, function: Any, values: list[Value], varying: list[Value], keywords: list[str]
) -> Value:
    """Ask Python for a cached function's result. `values` ends with those of the `keywords`."""
    fixed = [None if each in varying else each for each in values]

    def ask(*given: Any) -> Any:
        rest = iter(given)
        every = [each.value if isinstance(each, Known) else next(rest) for each in fixed]
        cut = len(every) - len(keywords)
        return function(*every[:cut], **dict(zip(keywords, every[cut:], strict=True)))

    kinds = tuple(conversions.type_of(fn, each) for each in varying)
    cells, result = [Cell(kind) for kind in kinds], Cell(fn.program.interpreted[function])
    guarded = fn.remembered(fn.here(kinds), lambda: Guarded(ask, cells, result, cached=function))
    floor = memory.load_context(fn, "floor")
    memory.store_context(fn, "floor", "null")
    answer = inference.call_helper(
        fn, (guarded, "interpret"), _interpreter(guarded), *varying, cold=True
    )
    memory.store_context(fn, "floor", floor)
    return answer


def _interpreter(guarded: Guarded) -> inference.Body:
    def body(fn: Translation, arguments: list[Value]) -> Value:
        pairs = zip(arguments, guarded.parameters, strict=True)
        packing.send(fn, [convert(fn, value, fn.read(cell)) for value, cell in pairs])
        if guarded not in fn.program.callbacks:
            fn.program.callbacks.append(guarded)
        memory.call_python(fn, fn.program.callbacks.index(guarded))
        fn.read(guarded.result)
        return packing.receive(fn, [guarded.result_type])[0]

    return body
