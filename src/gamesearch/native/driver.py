"""Driving a compiled kernel, whichever search it is: its pauses, and what to do if it fails."""

import ctypes
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from operator import attrgetter
from time import perf_counter, thread_time
from typing import Any

from gamesearch.engines.base import Compiled
from gamesearch.errors import shown
from gamesearch.hidden import can_determinize
from gamesearch.native import report, structs
from gamesearch.native.build import Blueprint, Build, build
from gamesearch.native.compiler.conversions import OVERFLOW
from gamesearch.native.compiler.inference import Gap
from gamesearch.native.compiler.types import Embedded, Type
from gamesearch.native.runtime.machine import FUEL, Machine, OutgrownError, TrapError
from gamesearch.rules import Rules

DEFAULT_BYTES = 256 * 10**6

_STRETCH_SECONDS = 0.001  # between looks at the clock and at Ctrl-C
_TICK_SECONDS = 1 / 64  # of a thread's clock on Windows
_LONGEST_STRETCH = 8_192  # nodes; bounds the overshoot if nodes suddenly cost more
_MOST_REBUILDS = 8
_RECURRING = 200  # traps at one place, if they are also at one node in `_OFTEN`
_OFTEN = 100
_SIZED_SAMPLES = 30
_HEAP_MARGIN = 4  # times what the samples suggest; pages that are never used cost nothing


def reserve_heap(machine: Machine, expected: int) -> None:
    """For the packed values of a full table or tree, if there are any."""
    machine.reserve_heap(DEFAULT_BYTES + _HEAP_MARGIN * expected if expected else 0)


def of_kernel(name: str) -> Any:
    """A driver's attribute that is read from its kernel. `__getattr__` would slow every other."""
    return property(attrgetter(f"kernel.{name}"))


class RecurringOverflowError(Exception):
    """Compiling again, with wider ints, would be quicker than going on."""


Setback = OutgrownError | TrapError | RecurringOverflowError


class _Load:
    """Tells a stretch's own time from its wait for the GIL, which says nothing of a node's cost."""

    def __init__(self) -> None:
        self._is_fine = False  # whether the thread's clock can time one stretch
        self._share = 1.0
        self._wall = self._own = 0.0

    def own_time(self, wall: float, own: float) -> float:
        self._is_fine = self._is_fine or 0 < own < _STRETCH_SECONDS / 2
        if self._is_fine:
            return own
        self._wall, self._own = self._wall + wall, self._own + own
        if self._wall > 10 * _TICK_SECONDS:
            self._share = min(1.0, (self._own + _TICK_SECONDS) / self._wall)
            self._wall = self._own = 0.0
        return wall * self._share


class Driver(ABC):
    """Stands in for a kernel, which it may have to replace in the middle of a search.

    A value may outgrow the types that were compiled. The driver then compiles again, or falls back
    on the interpreter, in which case `machine` is None. So what the engine reads is taken from the
    `kernel` of the moment. A compiled one is a ctypes structure with the same fields.
    """

    kernel: Any = None
    nodes, clear = of_kernel("nodes"), of_kernel("clear")

    def __init__(self, blueprint: Blueprint, rules: Rules[Any, Any], compiled: Compiled) -> None:
        self._blueprint, self._rules, self._compiled = blueprint, rules, compiled
        self.rules = rules  # the engine puts watched ones here for a timed search
        self._rebuilds, self._owes_rebuild = 0, False
        self._load = _Load()
        self._told: set[tuple[object, str]] = set()
        if compiled.build is None:
            compiled.build = self._built(build(blueprint, rules))
        self._use(compiled.build)
        self._make_kernel()

    @abstractmethod
    def _interpreted_kernel(self) -> Any: ...

    @abstractmethod
    def _prepare(self, machine: Machine, kernel: Any) -> None:
        """Allocate a compiled kernel's arrays, and do what else its `__init__` would have done."""

    @abstractmethod
    def _take_over(self, old: Any) -> None:
        """Start the search again on the new kernel. The nodes that the `old` one spent count."""

    def _built(self, made: Build) -> Build:
        self._tell(made.gaps, whole=made.executable is None)
        return made

    def _tell(self, gaps: list[Gap], *, whole: bool) -> None:
        new = [gap for gap in gaps if (gap.place, gap.cause) not in self._told]
        self._told |= {(gap.place, gap.cause) for gap in new}
        report.warn(new, whole=whole)

    def _use(self, made: Build) -> None:
        self.build, self._stretch, self._nodes = made, 1, 0
        self._told |= {(gap.place, gap.cause) for gap in made.gaps}
        self.machine = Machine(made.executable) if made.executable else None
        self.misfit: OutgrownError | None = None  # the root, if it does not fit

    def _make_kernel(self) -> None:
        if self.machine is None or self.build.kernel is None:
            self.kernel = self._interpreted_kernel()
        else:
            self.kernel = self.new_kernel(self.machine)
            self._address = ctypes.addressof(self.kernel)
            self._prepare(self.machine, self.kernel)

    def new_kernel(self, machine: Machine) -> Any:
        """A compiled kernel, with every field 0."""
        assert self.build.kernel is not None
        return structs.structure(Embedded(self.build.kernel), machine)()

    def heap_bytes(self, kind: Type, values: list[Any]) -> int:
        """About how much of the heap one kept value takes."""
        if kind.flat or not values or self.machine is None:
            return 0
        chosen = values[:: max(1, len(values) // _SIZED_SAMPLES)]
        return max(len(self.machine.exchange.encoded([value], [kind])) for value in chosen) + 8

    def advance(self, pause: int) -> bool:
        """As the kernel's own, but it also pauses after about a millisecond."""
        timed = self.rules.check is not None
        if self._owes_rebuild and not timed:
            self._replace(self._rebuild)
        while self.machine is not None:
            try:
                return self._run(self.machine, self.rules, pause)
            except (OutgrownError, TrapError, RecurringOverflowError) as setback:
                recovery = partial(self._recover, setback, timed=timed)
            self._replace(recovery)
        self.kernel.rules = self.rules
        return bool(self.kernel.advance(pause))

    def _replace(self, recovery: Callable[[], None]) -> None:
        old, self.machine, self.misfit = self.kernel, None, None
        try:
            recovery()
        finally:  # its warning may be raised as an error
            self._make_kernel()
            self._take_over(old)

    def _run(self, machine: Machine, rules: Rules[Any, Any], pause: int) -> bool:
        if self.misfit is not None:
            raise self.misfit
        if machine.exchange.traps:
            self._review_traps(machine, timed=rules.check is not None)
        before, wall, own = self.kernel.nodes, perf_counter(), thread_time()
        machine.exchange.check, machine.context.fuel = rules.check, FUEL
        finished = machine.call("advance", self._address, min(pause, before + self._stretch))
        seconds = self._load.own_time(perf_counter() - wall, thread_time() - own)
        self._pace(self.kernel.nodes - before, seconds)
        return bool(finished)

    def _pace(self, nodes: int, seconds: float) -> None:
        self._nodes += nodes
        if seconds > _STRETCH_SECONDS:
            self._stretch = max(1, int(nodes * _STRETCH_SECONDS / seconds))
        elif nodes >= self._stretch:
            self._stretch = min(2 * nodes, _LONGEST_STRETCH)

    def _review_traps(self, machine: Machine, timed: bool) -> None:
        traps = machine.exchange.traps
        recurring = [
            status
            for status, count in traps.items()
            if count >= max(_RECURRING, self._nodes // _OFTEN)
        ]
        for status in recurring:
            del traps[status]
            failure = machine.executable.failure(status)
            if failure.reason == OVERFLOW and failure.place and self._rebuilds < _MOST_REBUILDS:
                if not timed:
                    self.build.evidence.overflows.append(failure.place)
                    raise RecurringOverflowError
            elif (
                all(failure.reason != gap.cause for gap in self.build.gaps)
                and not self.build.evidence.interpreted
            ):
                self._tell(report.explained(failure, None), whole=False)

    def _recover(self, setback: Setback, *, timed: bool) -> None:
        """Compile again, or if there is no time for that or no use in it, go on interpreted."""
        if isinstance(setback, TrapError):
            self._tell(report.explained(setback.failure, None), whole=True)
            return
        if isinstance(setback, OutgrownError):
            self._learn(setback)
        self._owes_rebuild = self._rebuilds < _MOST_REBUILDS
        if not timed and self._owes_rebuild:
            self._rebuild()
        elif isinstance(setback, OutgrownError):
            # A person who is playing may read this, and the value may be the engine's own hand.
            value = "a value" if can_determinize(self._rules.game) else shown(setback.value, 120)
            cause = f"{value} does not fit the types that were compiled"
            remedy = (
                "A search with no clock and no stop= will compile the game again."
                if self._owes_rebuild
                else "Keep each field of a state to one type."
            )
            self._tell([Gap(report.place_of(self._rules.apply), cause, remedy)], whole=True)

    def _learn(self, outgrown: OutgrownError) -> None:
        samples, kinds = self.build.evidence.samples, self.build.kinds
        source, value = outgrown.source, outgrown.value
        assert kinds is not None
        if source is not None and source.cached is not None:
            self.build.evidence.results[source.cached].append(value)
        elif source is None or source.result is kinds.state:
            samples.states.append(value)
        elif source.result is kinds.key:
            samples.keys.append(value)
        elif source.many and isinstance(value, tuple):
            samples.actions += [each[0] if source.weighted else each for each in value]

    def _rebuild(self) -> None:
        self._rebuilds, self._owes_rebuild = self._rebuilds + 1, False
        self._compiled.build = build(self._blueprint, self._rules, self.build.evidence)
        self._use(self._built(self._compiled.build))
