"""Control flow and variables: branches, joins, loops and failure.

Variables are kept in SSA form. Where ways meet, a variable becomes a `Merge`, which gets its phi
only if it is read. So a name that is reused for something else costs nothing.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NoReturn

from attrs import define, evolve, field, frozen

from gamesearch.native.compiler import conversions, types
from gamesearch.native.compiler.ir import UNLIKELY, Block, Builder, Exit
from gamesearch.native.compiler.source import Definition
from gamesearch.native.compiler.types import Cell, Type, UnsupportedError
from gamesearch.native.compiler.values import NOTHING, Computed, Known, Value

if TYPE_CHECKING:
    from gamesearch.native.compiler.inference import Program, Specialisation

ILL_TYPED = "a value is not of a type that works here"
PRINTS = "it prints"


class DeadEnd(Exception):  # noqa: N818 (a signal, not an error)
    """Control cannot reach the code that follows."""


class Unbound:
    """What a variable holds before it is assigned."""


UNBOUND = Known(Unbound)


@frozen
class Place:
    file: str
    line: int
    function: str


@frozen(eq=False)
class Scope:
    """One call of a function, in the function into which it is inlined."""

    definition: Definition
    enclosing: Scope | None
    names: Collection[str] | None = None  # if they are not the definition's own

    def owner_of(self, name: str) -> Scope | None:
        """The scope that has a variable. None if it is a global, or belongs to a real closure."""
        if name in (self.definition.locals if self.names is None else self.names):
            return self
        is_global = self.names is None and name in self.definition.globals
        return self.enclosing.owner_of(name) if self.enclosing and not is_global else None


@define(eq=False)
class Merge:
    """A variable where ways meet. `value` is None until it is first read.

    At a loop's head, the ways back are not all known while the loop `is_open`. So the phis are
    written when it closes, and the type is taken from `cell`, which remembers earlier passes.
    """

    block: Block
    sources: list[tuple[Exit, Binding]]
    cell: Cell | None = None
    is_open: bool = False
    value: Value | None = None


@frozen(eq=False)
class Narrowed:
    """A variable of a union type, where a test has shown which alternative it holds."""

    value: Value
    origin: Binding


Binding = Value | Merge | Narrowed
Variable = tuple[Scope, Hashable]


@define(eq=False)
class Label:
    edges: list[tuple[Exit, dict[Variable, Binding], Value]] = field(factory=list)


@frozen
class Consumer:
    """The body of a loop. A generator's `yield` is translated as a copy of it."""

    visit: Callable[[Value], object]
    assigned: frozenset[Variable] = frozenset()
    size: int = 0  # in syntax nodes
    shifts: bool = False
    changed: frozenset[str] = frozenset()  # the names that it assigns, or whose objects it changes


@frozen
class Context:
    """Where we are in the source, and where each way of leaving leads."""

    scope: Scope
    returns: Label | None = None
    breaks: Label | None = None
    continues: Label | None = None
    handler: Label | None = None
    consumer: Consumer | None = None
    copy: tuple[int, ...] = ()  # which turn of each unrolled loop this is
    depth: int = 0  # of inlining


class Translation(Builder):
    """One pass over one specialisation."""

    def __init__(self, program: Program, spec: Specialisation) -> None:
        super().__init__()
        self.program, self.spec = program, spec
        self.variables: dict[Variable, Binding] = {}
        self.context = Context(spec.scope)
        self.node: Any = None  # the syntax being translated
        self.place: Place | None = None  # the nearest line of the user's
        self.copies = 1  # how many times unrolling repeats this code
        self.failure = self.new_block()
        self.failures: list[tuple[str, Exit]] = []

    @property
    def definition(self) -> Definition:
        return self.context.scope.definition

    @contextmanager
    def within(self, context: Context | None = None, **changes: Any) -> Iterator[None]:
        before = self.context, self.node, self.place
        self.context = evolve(context or self.context, **changes)
        try:
            yield
        finally:
            self.context, self.node, self.place = before

    @contextmanager
    def at(self, node: ast.expr | ast.stmt) -> Iterator[None]:
        before, definition = (self.node, self.place), self.definition
        self.node = node
        if not definition.is_ours and (
            self.place is None
            or self.place.line != node.lineno
            or self.place.function != definition.owner
        ):
            self.place = Place(
                definition.function.__code__.co_filename, node.lineno, definition.owner
            )
        try:
            yield
        except UnsupportedError as error:
            error.place = error.place or self.place
            raise
        finally:
            self.node, self.place = before

    def read(self, cell: Cell) -> Type:
        cell.readers.add(self.spec)
        return cell.type

    def here(self, *more: Hashable) -> Hashable:
        """A key for this point of the translation, which is the same in every pass."""
        return self.context.scope, self.node, self.context.copy, *more

    def remembered(self, key: Hashable, make: Callable[[], Any]) -> Any:
        if key not in self.spec.memory:
            self.spec.memory[key] = make()
        return self.spec.memory[key]

    # Joins.

    def leave(self, label: Label, value: Value = NOTHING) -> None:
        label.edges.append((Exit(self.block), self.variables, value))

    def attempt(self, label: Label, translate: Callable[[], Value | None]) -> None:
        """Translate one way to `label`. If it does not compile, it alone is a trap."""
        self.variables = dict(self.variables)
        try:
            self.leave(label, translate() or NOTHING)
        except DeadEnd:
            pass
        except UnsupportedError as error:
            self.give_up(error)

    def arrive(self, label: Label) -> Value:
        if not label.edges:
            raise DeadEnd
        if len(label.edges) == 1:
            way, variables, value = label.edges[0]
            self.block, self.variables = way.block, dict(variables)
            return value
        self.block = self.new_block()
        for way, _, _ in label.edges:
            way.block.ending = f"br label %{self.block.name}"
        self.variables = merged = dict(label.edges[0][1])
        changed: dict[Variable, None] = {}
        for _, variables, _ in label.edges[1:]:
            changed |= {key: None for key, each in variables.items() if merged.get(key) is not each}
            changed |= dict.fromkeys(merged.keys() - variables.keys())
        for key in changed:
            sources = [(way, each.get(key, UNBOUND)) for way, each, _ in label.edges]
            origins = {_origin(source) for _, source in sources}
            merged[key] = origins.pop() if len(origins) == 1 else Merge(self.block, sources)
        return self.resolve(Merge(self.block, [(way, value) for way, _, value in label.edges]))

    def fork(self, condition: Value, yes: Label, no: Label) -> None:
        if isinstance(condition, Known):
            self.leave(yes if condition.value else no)
            return
        assert isinstance(condition, Computed)
        for self.block, label in zip(self.branch(condition.leaf), (yes, no), strict=True):  # noqa: B020
            self.leave(label)

    def choose(
        self, condition: Value, yes: Callable[[], Value | None], no: Callable[[], Value | None]
    ) -> Value:
        true, false, done = Label(), Label(), Label()
        self.fork(condition, true, false)
        self.continue_from(true, done, yes)
        self.continue_from(false, done, no)
        return self.arrive(done)

    def rarely(self, condition: str, then: Callable[[], object]) -> None:
        """An `if` with no `else`, whose body is kept out of the way."""
        done = Label()
        seldom, self.block = self.branch(condition, rare=True)
        self.leave(done)
        self.block = seldom
        then()
        self.leave(done)
        self.arrive(done)

    def continue_from(self, start: Label, end: Label, then: Callable[[], Value | None]) -> None:
        if start.edges:
            self.arrive(start)
            self.attempt(end, then)

    def resolve(self, binding: Binding) -> Value:
        if isinstance(binding, Narrowed):
            return binding.value
        if not isinstance(binding, Merge):
            return binding
        if binding.value is None:
            values = [self.resolve(source) for _, source in self._known_sources(binding)]
            if binding.value is not None:  # it was among its own sources
                return self.resolve(binding)
            if binding.cell is None and all(_same(values[0], each) for each in values):
                binding.value = values[0]
                return binding.value
            kind = types.join_all(conversions.type_of(self, each) for each in values)
            if binding.cell is not None:
                binding.cell.widen(kind)
                kind = self.read(binding.cell)
            binding.value = Computed(kind, tuple(self.register() for _ in kind.leaves))
            if not binding.is_open:
                self._write_phis(binding)
        return conversions.simplest(binding.value)

    def _known_sources(self, merge: Merge) -> list[tuple[Exit, Binding]]:
        return merge.sources if merge.cell is None else merge.sources[:1]

    def _write_phis(self, merge: Merge) -> None:
        assert isinstance(merge.value, Computed)
        kind, columns = merge.value.type, []
        for way, source in merge.sources:
            columns.append(self._convert_at(way, source, kind, merge.cell))
        for index, (leaf, result) in enumerate(zip(kind.leaves, merge.value.leaves, strict=True)):
            pairs = zip(columns, merge.sources, strict=True)
            merge.block.phis.append((result, leaf, [(row[index], way) for row, (way, _) in pairs]))

    def _convert_at(
        self, way: Exit, source: Binding, kind: Type, cell: Cell | None
    ) -> tuple[str, ...]:
        """Convert a variable where control leaves for a join, and make that the new way out."""
        value = self.resolve(source)
        if isinstance(value, Computed) and value.type == kind and value.leaves:
            return value.leaves

        def convert() -> Value:
            if cell is not None:
                cell.widen(conversions.type_of(self, value))
                if types.is_inlined(cell.type):
                    raise UnsupportedError("a function or a generator is carried round a loop")
            return conversions.convert(self, value, kind)

        resume, ending, done = (self.block, self.variables), way.block.ending, Label()
        self.block, self.variables = way.block, {}
        with self.within(handler=None):
            self.attempt(done, convert)
        way.block = self.block if done.edges else self.new_block()
        way.block.ending = ending
        self.block, self.variables = resume
        return getattr(done.edges and done.edges[0][2], "leaves", ("poison",) * len(kind.leaves))

    def loop(self, assigned: Iterable[Variable], turn: Callable[[str], object]) -> None:
        """Repeat `turn`, which is given the number of turns so far. It must leave by a label."""
        key = self.here("loop")
        missed: set[Variable] = self.remembered(key, set)  # what earlier passes saw it assign
        entry, header = Exit(self.block), self.new_block()
        self.jump(header)
        self.block, self.variables = header, dict(self.variables)
        carried = {}
        for variable in sorted({*assigned, *missed}, key=lambda each: str(each[1])):
            first = self.variables.get(variable, UNBOUND)
            cell = self.remembered((key, variable), Cell)
            carried[variable] = Merge(header, [(entry, first)], cell, is_open=True)
        self.variables |= carried
        before, count, again = self.variables, self.register(), Label()
        counts, following = [("0", entry)], self.emit(f"add nuw nsw i64 {count}, 1")
        header.phis.append((count, "i64", counts))
        self.attempt(again, lambda: (turn(count), NOTHING)[1])
        for way, variables, _ in again.edges:
            way.block.ending = f"br label %{header.name}"
            counts.append((following, way))
            for variable, value in variables.items():
                if variable not in carried and _origin(before.get(variable, value)) is not _origin(
                    value
                ):
                    missed.add(variable)  # a closure assigns it
                    self.spec.stale = True
            for variable, merge in carried.items():
                merge.sources.append((way, variables.get(variable, UNBOUND)))
        unfinished = [merge for merge in carried.values() if merge.value is not None]
        for merge in carried.values():
            merge.is_open = False
        for merge in unfinished:
            self._write_phis(merge)

    def repeat(
        self, count: str, body: Callable[[str], object], assigned: Iterable[Variable] = ()
    ) -> None:
        done = Label()

        def turn(index: str) -> None:
            self.leave_unless(self.emit(f"icmp slt i64 {index}, {count}"), done)
            body(index)

        self.loop(assigned, turn)
        self.arrive(done)

    def leave_unless(self, condition: str, label: Label) -> None:
        stay, self.block = self.branch(condition)
        self.leave(label)
        self.block, self.variables = stay, dict(self.variables)

    # Failure. A function returns a status, which is 0 or says what went wrong and where.

    def fail(self, reason: type[BaseException] | str) -> NoReturn:
        """Raise an exception of a class, or trap for a cause. No `except` catches a trap."""
        self.fail_with(self._status(reason), catchable=not isinstance(reason, str))
        raise DeadEnd

    def fail_with(self, status: str, *, catchable: bool = True) -> None:
        if catchable and self.context.handler is not None:
            self.leave(self.context.handler, Computed(types.Int(32), (status,)))
        else:
            self.failures.append((status, Exit(self.block)))
            self.jump(self.failure)

    def fail_if(self, condition: str, reason: type[BaseException] | str) -> None:
        if condition == "true":
            self.fail(reason)
        if condition != "false":
            self.pass_on(condition, self._status(reason), catchable=not isinstance(reason, str))

    def pass_on(self, condition: str, status: str, *, catchable: bool = True) -> None:
        if catchable and self.context.handler is not None:
            self.block, onward = self.branch(condition, rare=True)
            self.fail_with(status)
            self.variables = dict(self.variables)
        else:
            onward = self.new_block()
            self.failures.append((status, Exit(self.block)))
            targets = f"label %{self.failure.name}, label %{onward.name}"
            self.block.ending = f"br i1 {condition}, {targets}, {UNLIKELY}"
        self.block = onward

    def give_up(self, error: UnsupportedError) -> None:
        """Leave what does not compile to the interpreter, if it is ever reached."""
        place, self.place = self.place, error.place or self.place
        self.spec.gaps.append((self.place, error))
        self.fail_with(self._status(error.cause), catchable=False)
        self.place = place

    def seal(self) -> None:
        """A way that was left open, because what it led to does not compile, is a trap."""
        for self.block in self.blocks:  # noqa: B020
            if not self.block.ending and self.block is not self.failure:
                self.fail_with(
                    self._status("it leads to code that does not compile"), catchable=False
                )

    def _status(self, reason: type[BaseException] | str) -> str:
        return str(self.program.status(reason, self.place))


def _origin(binding: Binding) -> Binding:
    return _origin(binding.origin) if isinstance(binding, Narrowed) else binding


def _same(first: Value, second: Value) -> bool:
    if isinstance(first, Known) and isinstance(second, Known):
        return first.value is second.value
    return first is second
