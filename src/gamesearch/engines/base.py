"""What every engine shares.

`Meter` holds a search to its budget. `BaseEngine` checks a call's arguments, lets one search run at
a time, and keeps the garbage collector from making it late. `Compiled` keeps native code.
"""

import gc
import math
import sys
import warnings
from abc import ABC
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, lru_cache
from random import Random, SystemRandom
from threading import Event, get_ident
from time import perf_counter, sleep
from types import FrameType
from typing import Any, NamedTuple, TypeVar

from gamesearch.budget import Budget
from gamesearch.engines.repetition import Repetitions
from gamesearch.errors import (
    LimitError,
    NativeError,
    UsageError,
    missing_extra,
    positive_count,
    shown,
)
from gamesearch.hidden import hides_information
from gamesearch.protocols import A, Engine, Evaluator, S
from gamesearch.result import Stopped
from gamesearch.rules import Rules

T = TypeVar("T")

MAX_DEPTH = 20_000  # decisions in one line of play
MAX_STEPS = 100_000  # decisions and chance steps in one line of play
MAX_NOISY = 1_000  # actions in one line of a quiescence search
UNLIMITED = 2**30  # the depth of a search that goes to the end of the game, and needs no estimates
UNLIMITED_STEPS = 1_000  # such a search would follow a cycle for ever, so it gives up early

MAX_THREADS = 256

_WAIT_SECONDS = 0.001


class Halt(Exception):  # noqa: N818 (a signal, not an error)
    """Unwinds a search whose budget is spent."""

    def __init__(self, reason: Stopped) -> None:
        self.reason = reason


class AllowanceSpent(Halt):
    """Unwinds one piece of work that has had its share, while the budget still has nodes."""


class Meter:
    """Holds one search to its budget: it counts the nodes, and watches the clock and `stop`."""

    def __init__(self, budget: Budget, stop: Event | None) -> None:
        if not isinstance(budget, Budget):
            raise UsageError(f"Pass a Budget, such as Budget(nodes=400), not {shown(budget)}.")
        if stop is not None and not hasattr(stop, "is_set"):
            raise UsageError(f"stop= must be a threading.Event, not {shown(stop)}.")
        self.budget = budget
        self.nodes = 0
        self._began = perf_counter()
        self._deadline = self._began + (budget.seconds or math.inf)
        self._stop = stop
        self._node_limit = self._cap = min(budget.nodes or sys.maxsize, sys.maxsize)
        self.runs_out = budget.nodes is not None or self._deadline < math.inf
        self.timed = stop is not None or self._deadline < math.inf
        # True if it was stopped while another thread had the engine, which it must leave alone.
        self.gave_up = False

    @property
    def seconds(self) -> float:
        return perf_counter() - self._began

    @property
    def room(self) -> int:
        """The nodes that may still be spent."""
        return self._cap - self.nodes

    def spend_node(self) -> None:
        if self.nodes >= self._cap:
            raise self.out_of_room()
        if self.timed:
            self.check_clock()
        self.nodes += 1

    def out_of_room(self) -> Halt:
        return Halt("nodes") if self._cap == self._node_limit else AllowanceSpent("nodes")

    def check_clock(self) -> None:
        if self._stop is not None and (self.gave_up or self._stop.is_set()):
            raise Halt("cancelled")
        if perf_counter() >= self._deadline:
            raise Halt("seconds")

    @contextmanager
    def allowing(self, nodes: int | None) -> Iterator[None]:
        """Hold a piece of work to a share of the budget."""
        outer = self._cap
        if nodes is not None:
            self._cap = min(outer, self.nodes + nodes)
        try:
            yield
        finally:
            self._cap = outer

    def wait(self, seconds: float) -> bool:
        """Sleep, without the time counting against the budget. False if the search is stopped."""
        self.gave_up = self._stop is not None and self._stop.is_set()
        if not self.gave_up:
            spent = self.seconds
            sleep(seconds)
            self._began = perf_counter() - spent
            self._deadline = self._began + (self.budget.seconds or math.inf)
        return not self.gave_up


def guess(rules: Rules[S, A], meter: Meter, state: S, player: int) -> float:
    """The value to report if nothing was searched: the estimate, if there is time to ask for it."""
    try:
        meter.check_clock()
        return rules.estimate(state, player)
    except Halt:
        return rules.middle


def line_too_long(state: object) -> LimitError:
    return LimitError(
        f"A line of play passed the limit of {MAX_STEPS:,} steps, at {shown(state)}. If a chance "
        "state can lead back to itself, as a re-roll does, leave that outcome out and scale the "
        "other probabilities to sum to 1. With extend=, make it false somewhere on every cycle."
    )


def never_quiet(state: object) -> LimitError:
    return LimitError(
        f"A quiescence search passed the limit of {MAX_NOISY:,} actions in a row, at "
        f"{shown(state)}. Make quiescence= give only actions that must run out, such as captures."
    )


class BaseEngine(Engine[S, A], ABC):
    """An engine makes one search at a time: a second thread waits for the first."""

    _sees_everything = True

    def __init__(self, rules: Rules[S, A], **options: object) -> None:
        if self._sees_everything:
            warn_if_hidden(rules.game, type(self).__name__)
        self._rules = rules
        # A match that is resumed compares these, to be sure that it has the same engine.
        self._options = {name: value for name, value in options.items() if value is not None}
        self._queue: list[_Ticket] = []  # the first has its turn
        self._compiled = Compiled()
        self._repetitions: dict[int, Repetitions[S, A]] = {}  # by seat

    @cached_property  # which, unlike a property, lets a subclass set the name itself
    def evaluator(self) -> Evaluator[S] | None:
        """The evaluator that the engine searches with, or None if it was given none."""
        return self._rules.evaluator_function if self._rules.has_evaluator else None

    def _build_kernel(self) -> None:
        """Set `_kernel`, if the engine has one. A copy of the engine builds its own."""

    def _forget(self) -> None:
        """Drop whatever the engine keeps from one search to the next."""

    def clear(self) -> None:
        """Forget earlier searches. A copied or unpickled engine starts clear too."""
        self._in_turn(None, self._forget)
        self._repetitions = {}

    def __getstate__(self) -> dict[str, Any]:
        passing = "_queue", "_kernel", "_repetitions"
        return {name: value for name, value in vars(self).items() if name not in passing}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({"_compiled": Compiled()} | state, _queue=[], _repetitions={})
        self._build_kernel()

    def _repetitions_of(self, seat: int) -> Repetitions[S, A]:
        return self._repetitions.setdefault(seat, Repetitions(self._rules, seat))

    def _in_turn(self, meter: Meter | None, work: Callable[[], T]) -> T:
        """Do `work` once earlier callers are done, or with its meter cancelled once it is stopped.

        This is a queue and not a lock, which Ctrl-C could leave held: it can land between any two
        steps, even in a `finally`. Leaving the queue twice is harmless, so we do it twice.
        """
        ticket = _Ticket(get_ident(), object())
        try:
            try:
                self._queue.append(ticket)
                self._await_turn(ticket, meter)
                if meter is not None and meter.timed:
                    _full_collections.postpone(ticket)
                return work()
            finally:
                self._leave(ticket)
        finally:
            self._leave(ticket)

    def _await_turn(self, ticket: "_Ticket", meter: Meter | None) -> None:
        while (first := self._queue[0]) is not ticket:
            if first.thread == ticket.thread:
                raise UsageError(
                    "This engine was called from inside its own search. Build a second engine "
                    "for the evaluator or the hook to use."
                )
            if meter is None:
                sleep(_WAIT_SECONDS)
            elif not meter.wait(_WAIT_SECONDS):
                return

    def _leave(self, ticket: "_Ticket") -> None:
        if ticket in self._queue:
            _full_collections.allow(ticket)
            self._queue.remove(ticket)


class _Ticket(NamedTuple):
    """A call's place in an engine's queue."""

    thread: int
    call: object


class _FullCollections:
    """Keeps Python's garbage collector from making a timed search late.

    A full collection walks the whole transposition table, which can take a tenth of a second. So
    it waits until no timed search is running. Young objects are still collected. There is no lock
    here either, and a race can do no worse than allow collections too early.
    """

    _NEVER = 2**31 - 7  # not a round number, so that it is never the user's own setting

    def __init__(self) -> None:
        self._holders: set[object] = set()
        self._threshold = gc.get_threshold()[2]

    def postpone(self, holder: object) -> None:
        self._holders.add(holder)
        young, middle, full = gc.get_threshold()
        if full != self._NEVER:
            self._threshold = full
        gc.set_threshold(young, middle, self._NEVER)

    def allow(self, holder: object) -> None:
        self._holders.discard(holder)
        young, middle, full = gc.get_threshold()
        if full == self._NEVER and not self._holders:
            gc.set_threshold(young, middle, self._threshold)


_full_collections = _FullCollections()


class Compiled:
    """Holds what native mode built, so that an engine's copies in one process compile only once."""

    def __init__(self, token: int | None = None) -> None:
        self.build: Any = None
        self._token = token

    def __deepcopy__(self, memo: object) -> "Compiled":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        if self.build is None:
            return Compiled, ()
        self._token = self._token or SystemRandom().getrandbits(128)
        return _unpickled, (self._token,)


@lru_cache(maxsize=8)
def _unpickled(token: int) -> Compiled:
    """A match's worker is sent the same engine for game after game, and compiles it once."""
    return Compiled(token)


def warn_if_hidden(game: object, name: str) -> None:
    if hides_information(game):
        warnings.warn(
            f"{name} sees the whole state, but {type(game).__name__} has hidden information, so "
            "it will cheat. ISMCTS and equilibrium see only what a player does.",
            stacklevel=callers_level(),
        )


def callers_level() -> int:
    """The `stacklevel` at which a warning names the user's own line."""
    level = 1
    frame: FrameType | None = sys._getframe(1)
    while frame and frame.f_globals.get("__name__", "").startswith(
        ("gamesearch.native", "gamesearch.engines", "gamesearch.solving")
    ):
        level, frame = level + 1, frame.f_back
    return level


def check_rng(rng: Random | None) -> None:
    if rng is not None and not isinstance(rng, Random):
        raise UsageError(f"rng= must be a random.Random, not {shown(rng)}.")


def thread_count(threads: int, native: bool) -> int:
    count = positive_count("threads", threads)
    if count > MAX_THREADS:
        raise UsageError(f"threads must be at most {MAX_THREADS}, not {shown(threads)}.")
    if count > 1 and not native:
        raise UsageError(
            f"threads={count} needs native=True, since Python runs only one thread at a time."
        )
    return count


def require_native_extra() -> None:
    try:
        import llvmlite.binding  # noqa: F401
        import platformdirs  # noqa: F401
    except (ImportError, OSError) as error:
        raise NativeError(missing_extra("Native mode", "native", ImportError(error))) from error
