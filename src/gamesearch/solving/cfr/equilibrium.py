"""`equilibrium`: it walks the game, and runs CFR until one of its limits is reached."""

import math
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from time import monotonic
from typing import Any, Generic

from gamesearch.engines.base import callers_level, require_native_extra
from gamesearch.errors import UsageError, positive_count, positive_number, shown
from gamesearch.protocols import A, Game, S
from gamesearch.solving.cfr.regret import RegretMinimiser
from gamesearch.solving.cfr.sequence_form import MOST_HISTORIES, Walk
from gamesearch.solving.cfr.strategy import Strategy

_TOLERANCE = 1e-5  # of the spread of the utilities
_MOST_ITERATIONS = 100_000  # if there is only a tolerance
_REPORT_SECONDS = 0.1
_ENDS_AT_A_TIME = {False: 2_000, True: 500_000}  # between looks at the clock: interpreted, compiled


def equilibrium(
    game: Game[S, A],
    *,
    iterations: int | None = None,
    seconds: float | None = None,
    tolerance: float | None = None,
    native: bool = False,
    max_histories: int = MOST_HISTORIES,
    progress: Callable[[int, int], object] | None = None,
) -> Strategy[S, A]:
    """Find a strategy that no opponent can exploit, in a game that has hidden information.

    The game must have two players whose utilities always add up to the same, or one player. They
    must forget nothing. The method is discounted counterfactual regret minimisation, which comes
    nearer to an equilibrium with each iteration. It stops at the first limit that it reaches.
    Ctrl-C also stops the iterations, and it then returns the strategy so far.

    Args:
        game: The rules, with the method `information_state`.
        iterations: How many iterations to make.
        seconds: How long to iterate. Walking through the game once, beforehand, takes more.
        tolerance: Stop once the exploitability is no more than this. With no limit at all, it is
            0.00001 of the gap between the lowest and highest utilities. If it is the only limit,
            the search for it ends with a warning after 100,000 iterations.
        native: Compile the iterations. This needs the extra `native`.
        max_histories: Refuse a game with more histories. A history is one way to reach a state.
        progress: Is called about ten times a second, with the iterations done and the number that
            it expects to make in all.

    Raises:
        UsageError: The game has no `information_state`, three or more seats, utilities that are
            not opposed, imperfect recall, or a random initial state.
        LimitError: It has more than `max_histories` histories, or a line of over 10,000 steps.
        RulesError: It broke its protocol.
        NativeError: `native` is set, and its extra is not installed.
    """
    if progress is not None and not callable(progress):
        raise UsageError(f"progress= must be a function of (done, total), not {shown(progress)}.")
    run = Run(game, iterations, seconds, tolerance, bool(native), max_histories)
    run.walk.run()
    return run.iterate(lambda: progress and progress(run.done, run.expected()))


class Run(Generic[S, A]):
    """One call of `equilibrium`. The command uses it too, so that it can say more on the way."""

    def __init__(
        self,
        game: Game[S, A],
        iterations: int | None,
        seconds: float | None,
        tolerance: float | None,
        native: bool,
        max_histories: int,
    ) -> None:
        self._is_open_ended = iterations is None and seconds is None
        self._most = _MOST_ITERATIONS if self._is_open_ended else sys.maxsize
        if iterations is not None:
            self._most = min(positive_count("iterations", iterations), sys.maxsize)
        self._most_seconds = math.inf if seconds is None else positive_number("seconds", seconds)
        self._tolerance = None if tolerance is None else positive_number("tolerance", tolerance)
        if native:
            require_native_extra()
        self._native = native
        self.walk = Walk(game, positive_count("max_histories", max_histories), "equilibrium")
        self.done, self.exploitability, self._seconds = 0, math.inf, 0.0

    def iterate(self, report: Callable[[], object]) -> Strategy[S, A]:
        form = self.walk.form
        if self._tolerance is None and self._is_open_ended:
            self._tolerance = _TOLERANCE * form.spread
        kernel = twin = RegretMinimiser(form)
        if self._native and form.sets > 0:
            from gamesearch.native.cfr import compiled_minimiser

            kernel = compiled_minimiser(twin)
        with suppress(KeyboardInterrupt):
            self._run(kernel, report)
        gave_up = self._is_open_ended and kernel.iterations == self._most
        self._most = self.done = kernel.iterations
        kernel.measure_at = self.done
        kernel.advance(self.done)  # which only measures
        self.exploitability = kernel.exploitability
        report()
        if gave_up and self._tolerance and self.exploitability > self._tolerance:
            warnings.warn(
                f"After {self.done:,} iterations the exploitability is {self.exploitability:.2g}, "
                f"and not yet {self._tolerance:.2g}. To go on, give iterations or seconds.",
                stacklevel=callers_level(),
            )
        return Strategy(self.walk, twin.average, kernel.value, self.exploitability, self.done)

    def _run(self, kernel: Any, report: Callable[[], object]) -> None:
        """It measures at fixed iterations, so that a tolerance gives the same each time."""
        stretch = 1 + _ENDS_AT_A_TIME[self._native] // self.walk.form.ends
        began = reported = monotonic()
        kernel.measure_at = 1
        while self.done < self._most and self._seconds < self._most_seconds:
            kernel.advance(min(self.done + stretch, kernel.measure_at, self._most))
            self.done, self._seconds = kernel.iterations, monotonic() - began
            if self.done == kernel.measure_at:
                self.exploitability = kernel.exploitability
                if self._tolerance is not None and self.exploitability <= self._tolerance:
                    return
                kernel.measure_at += 4 + self.done // 20
            if monotonic() - reported >= _REPORT_SECONDS:
                report()
                reported = monotonic()

    def expected(self) -> int:
        """How many iterations it will make. Exploitability falls about as fast as they rise."""
        ends = [self._most, self.done * self._most_seconds / max(self._seconds, 1e-9)]
        if self._tolerance:
            ends.append(self.done * self.exploitability / self._tolerance)
        return max(self.done, int(min(ends)))
