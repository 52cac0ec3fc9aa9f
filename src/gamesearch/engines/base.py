"""What every engine does alike."""

from abc import ABC
from collections.abc import Callable
from functools import lru_cache
from numbers import Integral
from random import Random, SystemRandom
from threading import get_ident
from time import sleep
from typing import Any, NamedTuple, TypeVar

from gamesearch.engines.collector import full_collections
from gamesearch.engines.meter import Meter
from gamesearch.errors import UsageError, shown
from gamesearch.protocols import CHANCE, A, Engine, S
from gamesearch.rules import Rules
from gamesearch.values import clamp

T = TypeVar("T")

_WAIT_SECONDS = 0.001


class _Ticket(NamedTuple):
    """A call's place in an engine's queue."""

    thread: int
    call: object


class Compiled:
    """Holds what native mode built, for an engine and its copies in the same process."""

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


class BaseEngine(Engine[S, A], ABC):
    """An engine makes one search at a time: a second thread waits for the first."""

    def __init__(self, rules: Rules[S, A], **options: object) -> None:
        self._rules = rules
        # What tells this engine from another of its class, to a match that is resumed.
        self._options = {name: value for name, value in options.items() if value is not None}
        self._queue: list[_Ticket] = []  # the first has its turn
        self._compiled = Compiled()

    def _start_runner(self) -> None:
        """Build `_runner`, if the engine has one. A copy builds its own."""

    def _forget(self) -> None:
        """Drop whatever the engine keeps from one search to the next."""

    def clear(self) -> None:
        """Forget earlier searches. A copied or unpickled engine starts clear too."""
        self._in_turn(None, self._forget)

    def __getstate__(self) -> dict[str, Any]:
        return {
            name: value for name, value in vars(self).items() if name not in ("_queue", "_runner")
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({"_compiled": Compiled()} | state, _queue=[])
        self._start_runner()

    def _deciding_seat(self, state: S) -> int:
        self._rules.check_state(state)
        if self._rules.is_terminal(state):
            raise UsageError(
                f"The game is over in {shown(state)}: a terminal state has no action to choose. "
                "Check is_terminal first, or ask for its value()."
            )
        seat = self._rules.mover(state)
        if seat == CHANCE:
            raise UsageError(
                f"{shown(state)} is a chance state (its player is CHANCE, -1), so nobody has an "
                "action to choose. Apply an outcome first, or ask for its value()."
            )
        return seat

    def _check_rng(self, rng: Random | None) -> None:
        if rng is not None and not isinstance(rng, Random):
            raise UsageError(f"rng= must be a random.Random, not {shown(rng)}.")

    def _check_seat(self, player: int) -> None:
        rules = self._rules
        if not (isinstance(player, Integral) and 0 <= int(player) < rules.players):
            raise UsageError(
                f"player must be a seat from 0 to {rules.players - 1}, not {shown(player)}."
            )

    def _utility(self, value: float) -> float:
        return clamp(value, self._rules.bottom, self._rules.top) + 0.0  # never -0.0

    def _in_turn(self, meter: Meter | None, work: Callable[[], T]) -> T:
        """Do `work` once earlier callers are done, or with its meter cancelled once it is stopped.

        Ctrl-C can land between any two steps, even in a `finally` or a context manager. So each
        step can be undone without knowing whether it was made, and the undoing is tried twice.
        """
        ticket = _Ticket(get_ident(), object())
        try:
            try:
                self._queue.append(ticket)
                self._await_turn(ticket, meter)
                if meter is not None and meter.timed:
                    full_collections.postpone(ticket)
                return work()
            finally:
                self._leave(ticket)
        finally:
            self._leave(ticket)

    def _await_turn(self, ticket: _Ticket, meter: Meter | None) -> None:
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

    def _leave(self, ticket: _Ticket) -> None:
        if ticket in self._queue:
            full_collections.allow(ticket)
            self._queue.remove(ticket)
