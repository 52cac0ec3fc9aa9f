"""What every engine does alike."""

from abc import ABC
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import lru_cache
from numbers import Integral
from random import Random, SystemRandom
from threading import RLock
from typing import Any

from gamesearch.engines.collector import full_collections
from gamesearch.engines.meter import Meter
from gamesearch.errors import UsageError, shown
from gamesearch.protocols import CHANCE, A, Engine, S
from gamesearch.rules import Rules
from gamesearch.values import clamp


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
        self._lock = RLock()
        self._busy = False
        self._compiled = Compiled()

    def _start_runner(self) -> None:
        """Build `_runner`, if the engine has one. A copy builds its own."""

    def _forget(self) -> None:
        """Drop whatever the engine keeps from one search to the next."""

    def clear(self) -> None:
        """Forget earlier searches. A copied or unpickled engine starts clear too."""
        with self._working(None):
            self._forget()

    def __getstate__(self) -> dict[str, Any]:
        return {
            name: value for name, value in vars(self).items() if name not in ("_lock", "_runner")
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({"_compiled": Compiled()} | state, _lock=RLock(), _busy=False)
        self._start_runner()

    def _deciding_seat(self, state: S) -> int:
        self._rules.check_state(state)
        if self._rules.is_terminal(state):
            raise UsageError(
                f"The game is over in {shown(state)}: a terminal state has no action to choose. "
                "Check is_terminal first, or ask for its value()."
            )
        seat = self._rules.check_mover(state)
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

    @contextmanager
    def _working(self, meter: Meter | None) -> Iterator[None]:
        with self._lock:
            if self._busy:
                raise UsageError(
                    "This engine was called from inside its own search. Build a second engine "
                    "for the evaluator or the hook to use."
                )
            timed = meter is not None and meter.timed
            try:
                self._busy = True
                with full_collections.postponed() if timed else nullcontext():
                    yield
            finally:
                self._busy = False
