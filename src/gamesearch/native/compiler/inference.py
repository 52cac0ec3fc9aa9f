"""A whole program: its specialised functions, translated again and again until no type widens."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any

from attrs import define, field, frozen

from gamesearch.native.compiler import classes, conversions, memory, source, types
from gamesearch.native.compiler.constants import Constants
from gamesearch.native.compiler.flow import DeadEnd, Label, Place, Scope, Translation
from gamesearch.native.compiler.ir import typed
from gamesearch.native.compiler.source import Definition
from gamesearch.native.compiler.types import NEVER, Cell, Type, UnsupportedError
from gamesearch.native.compiler.values import Known, Value

RAISED = 1  # the status while a Python exception is on its way out
REASON_BITS = 12
_DEEPEST_RECURSION = 400
_STACK_BYTES = 2**17
_COLD = " nounwind cold noinline optnone"
_ATTRIBUTES = re.compile(r" nounwind( [a-z]+)?")
_LONGEST_INLINED = 40_000  # characters of IR
_MOST_PASSES = 20_000
_FUNCTION_NAME = re.compile(r"@f\d+\b")

Body = Callable[[Translation, list[Value]], Value]
Parameter = Type | Known


@frozen
class Gap:
    """A place that stays interpreted."""

    place: Place | None
    cause: str
    remedy: str

    def __str__(self) -> str:
        place = self.place
        where = f"{place.file}, line {place.line}, in {place.function}: " if place else ""
        return f"{where}{self.cause}. {self.remedy}"


@define(eq=False)
class Specialisation:
    """A function for one list of argument types. A `Known` argument is compiled in."""

    name: str
    parameters: Sequence[Parameter]
    body: Body
    scope: Scope
    cold: bool = False
    result: Cell = field(factory=Cell)
    memory: dict[Hashable, Any] = field(factory=dict)  # what must be the same in every pass
    stale: bool = True
    active: bool = False
    recursive: bool = False
    # From the last pass:
    text: str = ""
    calls: list[tuple[Specialisation, Place | None]] = field(factory=list)
    gaps: list[tuple[Place | None, UnsupportedError]] = field(factory=list)


class Program:
    def __init__(self, constants: Constants, overflows: Sequence[Place] = ()) -> None:
        """Each time that a line is in `overflows` doubles the width of its ints."""
        self.constants, self.overflows = constants, overflows
        self.specs: dict[Hashable, Specialisation] = {}
        self.by_definition: dict[Definition, list[Specialisation]] = {}
        self.always_inlined: set[Definition] = set()
        self.reasons: list[type[BaseException] | str] = ["", "raised"]
        self.more_reasons = Cell()
        self.places: dict[Place | None, int] = {None: 0}
        self.declarations: dict[str, None] = {}
        self.arrays: dict[bytes, str] = {}
        self.slots: dict[tuple[int, Type], tuple[int, Any, Type]] = {}  # constants held by pointer
        self.more_slots = Cell()
        self.tags: dict[str, int] = {}  # kinds of memory that cannot alias each other
        self.cached: set[Any] = set()  # the functions under `functools.cache` that it calls
        self.interpreted: dict[
            Any, Type
        ] = {}  # those that do not compile, and their results' types
        self.callbacks: list[Any] = []
        self.memory: dict[Hashable, Any] = {}
        self._definitions: dict[Hashable, Definition] = {}
        self._passes = 0
        self._nowhere = Scope(self.definition(_nowhere), None)

    def definition(self, function: Any, node: Any = None) -> Definition:
        """Of a function, or of the function or lambda at `node` inside it."""
        if (function, node) not in self._definitions:
            found = node or source.find_node(function)
            self._definitions[function, node] = Definition(found, function)
        return self._definitions[function, node]

    def define(self, function: Any, definition: Definition) -> None:
        self._definitions[function, None] = definition

    def evaluated(self, function: Callable[..., Any], *arguments: Any) -> Known:
        """Call a function now. Every pass gets the same object, as constants go by identity."""
        key = function, *(_identity(each) for each in arguments)
        if key not in self.memory:
            self.memory[key] = Known(function(*arguments)), arguments
        known: Known = self.memory[key][0]
        return known

    def status(self, reason: type[BaseException] | str, place: Place | None) -> int:
        if reason not in self.reasons:
            self.reasons.append(reason)
            if not isinstance(reason, str):
                self.more_reasons.changed()
        return self.reasons.index(reason) | self.place_number(place) << REASON_BITS

    def place_number(self, place: Place | None) -> int:
        return self.places.setdefault(place, len(self.places))

    def specialise(
        self,
        key: Hashable,
        parameters: Sequence[Parameter],
        body: Body,
        definition: Definition | None = None,
        cold: bool = False,
    ) -> Specialisation:
        key = key, *(_identity(p.value) if isinstance(p, Known) else p for p in parameters)
        if key not in self.specs:
            scope = Scope(definition, None) if definition else self._nowhere
            spec = Specialisation(f"@f{len(self.specs)}", parameters, body, scope, cold)
            self.specs[key] = spec
            self.by_definition.setdefault(scope.definition, []).append(spec)
        self._update(self.specs[key])
        return self.specs[key]

    def _update(self, spec: Specialisation) -> None:
        while spec.stale and not spec.active:
            self._passes += 1
            if self._passes > _MOST_PASSES:
                raise RecursionError("the types of the program do not settle")
            spec.stale, spec.active, spec.calls, spec.gaps = False, True, [], []
            try:
                spec.text = _translate(Translation(self, spec))
            finally:
                spec.active = False

    def solve(self, roots: Sequence[Specialisation]) -> list[Specialisation]:
        """The functions that the roots need, callees first, with none of them stale."""
        while True:
            order: dict[Specialisation, None] = {}
            for root in roots:
                self._visit(root, order, [])
            if not any(spec.stale for spec in order):
                return list(order)

    def _visit(
        self, spec: Specialisation, order: dict[Specialisation, None], path: list[Specialisation]
    ) -> None:
        if spec in path and not spec.recursive:
            spec.recursive = True
            spec.result.changed()
        if spec not in order and spec not in path:
            self._update(spec)
            for callee, _ in spec.calls:
                self._visit(callee, order, [*path, spec])
            order[spec] = None


def _identity(value: Any) -> object:
    return (type(value), repr(value)) if type(value) in (int, float, str) else id(value)


def gaps(root: Specialisation) -> Iterator[Gap]:
    """What does not compile below a function. A gap in the library is put at the user's call."""
    waiting: list[tuple[Specialisation, Place | None]] = [(root, None)]
    seen = set(waiting)
    while waiting:
        spec, caller = waiting.pop()
        for place, error in spec.gaps:
            yield Gap(place or caller, error.cause, error.remedy)
        onward = [(callee, place or caller) for callee, place in spec.calls]
        waiting += [each for each in onward if each not in seen]
        seen.update(onward)


def linked(
    specs: Sequence[Specialisation], hot_roots: Sequence[Specialisation]
) -> tuple[str, dict[str, str]]:
    """The functions' text, and their new names. Those that came out alike become one.

    Only what the hot roots reach, short of a cold function, is worth LLVM's time to optimise.
    """
    names: dict[str, str] = {}
    bodies: dict[str, str] = {}
    for spec in specs:
        text = _FUNCTION_NAME.sub(lambda found: names.get(found[0], found[0]), spec.text)
        names[spec.name] = bodies.setdefault(text, spec.name)
    reached, waiting = set(), list(hot_roots)
    while waiting:
        spec = waiting.pop()
        if spec not in reached and not spec.cold:
            reached.add(spec)
            waiting += [callee for callee, _ in spec.calls]
    hot = {names[spec.name] for spec in reached}
    texts = (
        text.replace("@this", name, 1)
        if name in hot
        else _ATTRIBUTES.sub(_COLD, text.replace("@this", name, 1), 1)
        for text, name in bodies.items()
    )
    whole = _FUNCTION_NAME.sub(lambda found: names[found[0]], "\n".join(texts))
    return whole, names


def _translate(fn: Translation) -> str:
    spec, done = fn.spec, Label()
    values: list[Value] = []
    signature = ["ptr %context"]
    for parameter in spec.parameters:
        if isinstance(parameter, Known):
            values.append(parameter)
        else:
            registers = tuple(fn.register() for _ in parameter.leaves)
            signature += typed(parameter.leaves, registers)
            values.append(conversions.held(parameter, registers))
    top = memory.load_context(fn, "top")

    def finish() -> None:
        value = spec.body(fn, values)
        spec.result.widen(conversions.type_of(fn, value))
        kind = fn.read(spec.result)
        leaves = conversions.convert(fn, value, kind).leaves
        mutable = any(types.is_mutable(each) for each in spec.parameters if isinstance(each, Type))
        if kind.flat and not mutable and not fn.definition.is_ours:
            memory.store_context(fn, "top", top)  # nothing can point to what it allocated
        fn.block.ending = _return(fn, kind, ("0", *leaves))

    fn.attempt(done, finish)
    fn.seal()
    kind = fn.read(spec.result)
    fn.block = fn.failure
    if fn.failures:
        status = fn.register()
        fn.failure.phis.append((status, "i32", fn.failures))
        fn.failure.ending = _return(fn, kind, (status,))
    head = f"define internal fastcc {result_struct(kind)} @this({', '.join(signature)})"
    text = fn.text()
    return f"{head} nounwind{_inlining(spec, kind, text)} {{\n{text}\n}}"


def _inlining(spec: Specialisation, result: Type, text: str) -> str:
    if spec.scope.definition.function in classes.NEVER_INLINED:
        return " noinline"
    # Its callers most often mask a wide result, and then its high words need not be worked out.
    is_wide = isinstance(result, types.Int) and result.bits > 64
    return (
        " alwaysinline" if is_wide and not spec.recursive and len(text) < _LONGEST_INLINED else ""
    )


def reason_in(fn: Translation, status: str) -> str:
    return fn.emit(f"and i32 {status}, {2**REASON_BITS - 1}")


def result_struct(kind: Type) -> str:
    return "{" + ", ".join(("i32", *kind.leaves)) + "}"


def _return(fn: Translation, kind: Type, values: Sequence[str]) -> str:
    struct, result = result_struct(kind), "undef"
    for index, (leaf, value) in enumerate(zip(("i32", *kind.leaves), values, strict=False)):
        result = fn.emit(f"insertvalue {struct} {result}, {leaf} {value}, {index}")
    return f"ret {struct} {result}"


def invoke(fn: Translation, spec: Specialisation, arguments: Sequence[Value]) -> Value:
    """Call a specialisation, and fail if it does."""
    status, result = try_invoke(fn, spec, arguments)
    failed = fn.emit(f"icmp ne i32 {status}, 0")
    if fn.place is not None and spec.scope.definition.in_library:
        known = fn.emit(f"icmp uge i32 {status}, {1 << REASON_BITS}")
        placed = fn.emit(f"or i32 {status}, {fn.program.place_number(fn.place) << REASON_BITS}")
        status = fn.select(known, "i32", status, placed)
    if result is None:
        fn.fail_with(status)
        raise DeadEnd
    fn.pass_on(failed, status)
    return result


def try_invoke(
    fn: Translation, spec: Specialisation, arguments: Sequence[Value]
) -> tuple[str, Value | None]:
    """The status of a call, and its result unless it can only fail."""
    passed = ["ptr %context"]
    for parameter, argument in zip(spec.parameters, arguments, strict=True):
        if not isinstance(parameter, Known):
            passed += typed(parameter.leaves, conversions.convert(fn, argument, parameter).leaves)
    kind = fn.read(spec.result)
    fn.spec.calls.append((spec, fn.place))
    if spec.recursive:
        depth = _go_deeper(fn)
    struct = result_struct(kind)
    whole = fn.emit(f"call fastcc {struct} {spec.name}({', '.join(passed)})")
    if spec.recursive:
        memory.store_context(fn, "depth", depth)
    status, *leaves = (
        fn.emit(f"extractvalue {struct} {whole}, {index}") for index in range(len(kind.leaves) + 1)
    )
    return status, None if kind is NEVER else conversions.held(kind, tuple(leaves))


def _go_deeper(fn: Translation) -> str:
    """Count a recursive call, and give the depth before it. A thread's stack may be small."""
    memory.burn_fuel(fn)
    depth, here = memory.load_context(fn, "depth"), fn.emit("call ptr @llvm.stacksave.p0()")
    limit = fn.emit(
        f"getelementptr i8, ptr {memory.load_context(fn, 'stack')}, i64 -{_STACK_BYTES}"
    )
    for test in f"sge i64 {depth}, {_DEEPEST_RECURSION}", f"ult ptr {here}, {limit}":
        fn.fail_if(fn.emit(f"icmp {test}"), "the recursion is deep")
    memory.store_context(fn, "depth", fn.emit(f"add i64 {depth}, 1"))
    return depth


def call_helper(
    fn: Translation, key: Hashable, body: Body, *arguments: Value, cold: bool = False
) -> Value:
    """Call a function that the compiler writes itself, once for each list of types."""
    kinds = [conversions.type_of(fn, argument) for argument in arguments]
    return invoke(fn, fn.program.specialise(key, kinds, body, None, cold), arguments)


def _nowhere() -> None:
    """The function that the compiler's own helpers are taken to be written in."""
