"""Solving, compiled: the two kernels' storage, and how each is run.

A kernel's arrays belong to a Python twin of it, which makes and enlarges them. The compiled kernel
is pointed at the same arrays before it runs, and its numbers are copied back afterwards.
"""

import ctypes
from collections.abc import Callable
from functools import cache
from typing import Any, Generic

from gamesearch.engines.base import Compiled
from gamesearch.engines.layout import Int32, struct
from gamesearch.native import structs
from gamesearch.native.build import Blueprint, advancing
from gamesearch.native.compiler import classes
from gamesearch.native.compiler.constants import Constants
from gamesearch.native.compiler.inference import Program
from gamesearch.native.compiler.primitives import (
    advanced,
    as_tuple,
    copy,
    get_context,
    packed,
    set_context,
    unpacked,
)
from gamesearch.native.compiler.types import Embedded, Instance
from gamesearch.native.driver import Driver
from gamesearch.native.runtime.machine import Executable, Machine, OutgrownError, executable
from gamesearch.protocols import A, S
from gamesearch.solving.memory import FLOAT, INT32, INT64, zeros
from gamesearch.solving.retrograde import PriorityQueue
from gamesearch.solving.rules import SolverRules
from gamesearch.solving.solver import Solver
from gamesearch.solving.state_graph import Explorer, Frontier


class NativeFrontier(Generic[S]):
    """A queue of packed states, each after its length."""

    like: S  # never read: it gives `unpacked` a type
    words: list[int]
    room: int
    head: int
    tail: int
    wanted: int

    def __init__(self) -> None:
        self.words, self.room, self.head, self.tail, self.wanted = zeros(INT64, 1), 0, 0, 0, 0

    def push(self, state: S) -> bool:
        words = packed(state)
        if self.tail + len(words) >= self.room:
            self.wanted = len(words) + 1
            return False
        self.words[self.tail] = len(words)
        copy(self.words, self.tail + 1, words)
        self.tail += len(words) + 1
        return True

    def peek(self) -> Any:
        return unpacked(as_tuple(advanced(self.words, self.head + 1), 0), self.like)

    def drop(self) -> None:
        self.head += self.words[self.head] + 1

    def make_room(self) -> None:
        if self.wanted:
            old, count = self.words, self.tail - self.head
            self.room = 2 * (count + self.wanted) + 2**16
            self.words = zeros(INT64, self.room)
            self.words[:count] = old[self.head : self.tail]
            self.head, self.tail, self.wanted = 0, count, 0


class NativeExplorer(Explorer[S, A], Generic[S, A]):
    """All that one move allocated is dead by the next, and all for one state by the next state."""

    floor: int  # of the arena, above the start

    def expand_next(self) -> bool:
        set_context("top", self.floor)
        return super().expand_next()

    def add_edge(self, state: S, action: A, earned: float) -> bool:
        top = get_context("top")
        is_added = super().add_edge(state, action, earned)
        set_context("top", top)
        return is_added


def _rule_names(rules: SolverRules[Any, Any]) -> list[str]:
    names = ["apply", "is_terminal", "mover", "options", "outcomes", "utility"]
    names += ["packed_key", "packed_ending", "refuse_unopposed", "refuse_key"]
    return names + ["earned"] * rules.has_running_score


_BLUEPRINT = Blueprint(
    NativeExplorer, _rule_names, lambda: {Frontier: NativeFrontier}, ["write_NativeExplorer_start"]
)


class CompiledExplorer(Driver):
    """`twin` has the graph and the table. It starts afresh if the game must be compiled again."""

    def __init__(self, rules: SolverRules[S, A], start: S) -> None:
        self._solver_rules, self._start = rules, start
        super().__init__(_BLUEPRINT, rules, Compiled())
        _compiled_solver()  # now, so that all the compiling is over before progress is shown

    def _interpreted_kernel(self) -> Explorer[Any, Any]:
        self.twin: Explorer[Any, Any] = Explorer(self._solver_rules, self._start)
        return self.twin

    def _prepare(self, machine: Machine, kernel: Any) -> None:
        self._interpreted_kernel().frontier = NativeFrontier()  # type: ignore[assignment]
        try:
            kernel.start = self._start
        except OutgrownError as error:
            self.misfit = error  # `advance` will replace the kernel
        kernel.floor = machine.context.top
        structs.lend(self.twin, kernel)

    def _take_over(self, old: Any) -> None:
        pass

    def advance(self, pause: int) -> bool:
        if self.machine is not None:
            structs.lend(self.twin, self.kernel)
        is_done = super().advance(pause)
        while not (is_done or self.kernel.wanted or self.nodes >= pause):
            is_done = super().advance(pause)
        if self.machine is not None:
            structs.take_back(self.twin, self.kernel)
        return is_done


@struct
class NativeQueue:
    """A binary heap."""

    values: list[float]
    distances: list[Int32]
    members: list[Int32]
    count: int

    def __init__(self, room: int) -> None:
        self.values, self.count = zeros(FLOAT, room), 0
        self.distances, self.members = zeros(INT32, room), zeros(INT32, room)

    def is_empty(self) -> bool:
        return self.count == 0

    def push(self, value: float, distance: int, member: int) -> None:
        place, self.count = self.count, self.count + 1
        while place > 0 and self.precedes(value, distance, (place - 1) >> 1):
            self.move((place - 1) >> 1, place)
            place = (place - 1) >> 1
        self.values[place], self.distances[place], self.members[place] = value, distance, member

    def pop(self) -> tuple[float, int, int]:
        first = self.values[0], self.distances[0], self.members[0]
        place = 0
        last = self.count = self.count - 1
        while (child := 2 * place + 1) < last:
            if self.precedes(self.values[child + 1], self.distances[child + 1], child):
                child += 1
            if not self.precedes(self.values[child], self.distances[child], last):
                break
            self.move(child, place)
            place = child
        self.move(last, place)
        return first

    def precedes(self, value: float, distance: int, place: int) -> bool:
        other = self.values[place]
        return value > other or (value == other and distance < self.distances[place])

    def move(self, source: int, target: int) -> None:
        self.values[target], self.distances[target] = self.values[source], self.distances[source]
        self.members[target] = self.members[source]


class NativeSolver(Solver):
    def advance(self, pause: int) -> int:
        return self.run()


@cache
def _compiled_solver() -> tuple[Executable, Instance]:
    kernel = classes.declared(NativeSolver, {PriorityQueue: NativeQueue})
    return executable(Program(Constants()), {"advance": advancing(kernel)}), kernel


def run_compiled(solver: Solver, report: Callable[[Solver], None]) -> int:
    """As `solver.run`. The kernel calls `report` every few milliseconds, and Ctrl-C stops it."""
    code, layout = _compiled_solver()
    machine = Machine(code)
    kernel = structs.structure(Embedded(layout), machine)()
    solver.retrograde.queue = NativeQueue(solver.part.graph.edges)  # type: ignore[assignment]
    structs.lend(solver, kernel)
    machine.exchange.check = lambda: report(kernel)
    outcome = machine.call("advance", ctypes.addressof(kernel))
    structs.take_back(solver, kernel)
    return outcome
