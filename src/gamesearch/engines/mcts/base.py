"""What `MCTS` and `ISMCTS` share: their settings, their calls, and running a kernel in a budget."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator
from random import Random
from threading import Event
from typing import Any, Protocol

from attrs import evolve

from gamesearch.analysis import Analysis
from gamesearch.budget import UNTIL_SOLVED, Budget
from gamesearch.engines.base import BaseEngine, Halt, Meter, check_rng
from gamesearch.engines.mcts.policies import MCTSRules
from gamesearch.engines.mcts.results import MCTSResult, Run
from gamesearch.errors import UsageError, is_number, positive_count, shown, whole_number
from gamesearch.protocols import A, S
from gamesearch.result import Stopped

_ROLLOUT_STEPS = 1_000
_LARGEST_UTILITY = 1e300
_FIRST_REPORT = 64  # nodes, after which `deepen` reports at each doubling


class Reader(Protocol[A]):
    """A run's answer so far. `actions` are the root's, in case the kernel has not listed them."""

    def best_move(self, actions: list[A], *, is_last: bool = True) -> MCTSResult[A]: ...

    def every_move(self, actions: list[A]) -> list[MCTSResult[A]]: ...


class MonteCarloEngine(BaseEngine[S, A], ABC):
    _rules: MCTSRules[S, A]
    _kernel: Any
    _owner: object  # the token of the run that the kernel was last started for

    def __init__(
        self,
        rules: MCTSRules[S, A],
        native: bool,
        exploration: float,
        rollout_steps: int | None,
        tree_size: int | None,
        guesses: tuple[object, ...],
        **options: object,
    ) -> None:
        if not (is_number(exploration) and 0 <= exploration <= 1e6):
            raise UsageError(f"exploration must be from 0 to a million, not {shown(exploration)}.")
        if max(-rules.bottom, rules.top) > _LARGEST_UTILITY:
            raise UsageError(
                f"MCTS adds up utilities, so the ends of the utility_range must be within "
                f"{_LARGEST_UTILITY:g} of 0, or the sums would overflow. Scale them down."
            )
        if rollout_steps is None:
            rollout_steps = 0 if rules.has_evaluator and not rules.has_rollout else _ROLLOUT_STEPS
        self._native, self._exploration = native, float(exploration)
        self._rollout_steps = min(whole_number("rollout_steps", rollout_steps, 0), sys.maxsize)
        self._tree_size = None if tree_size is None else positive_count("tree_size", tree_size)
        super().__init__(
            rules,
            guesses=guesses,  # saved matches use this name, and this order
            native=native or None,
            rollout_steps=self._rollout_steps,
            exploration=self._exploration,
            tree_size=self._tree_size,
            **options,
        )
        self._build_kernel()

    def search(
        self,
        state: S,
        budget: Budget = UNTIL_SOLVED,
        *,
        rng: Random | None = None,
        stop: Event | None = None,
    ) -> MCTSResult[A]:
        """Find the best action. `rng` seeds the rollouts, which otherwise repeat on every run."""
        run = self._new_run(state, budget, rng, stop)
        actions = self._root_actions(run)
        return self._in_turn(run.meter, lambda: self._searched(run).best_move(actions))

    def deepen(
        self,
        state: S,
        budget: Budget = UNTIL_SOLVED,
        *,
        rng: Random | None = None,
        stop: Event | None = None,
    ) -> Iterator[MCTSResult[A]]:
        """Like `search`, but yield a result each time that the nodes double, and then the last."""
        run = self._new_run(state, budget, rng, stop)
        actions = self._root_actions(run)

        def results() -> Iterator[MCTSResult[A]]:
            def step() -> tuple[bool, MCTSResult[A]]:
                over = self._grow(run, until)
                return over, self._reader(run).best_move(actions, is_last=over)

            until, over, latest = _FIRST_REPORT, False, None
            while not over:
                over, result = self._in_turn(run.meter, step)
                if run.meter.gave_up and latest is not None:
                    result = evolve(latest, stopped=result.stopped)
                yield (latest := result)
                until *= 2

        return results()  # and not a generator itself, so that bad arguments are refused at once

    def analyse(
        self, state: S, budget: Budget = UNTIL_SOLVED, *, stop: Event | None = None
    ) -> list[MCTSResult[A]]:
        """List every legal action's value and visits, with the best first, from one budget."""
        run = self._new_run(state, budget, None, stop, every_action=True)
        actions = self._root_actions(run)
        results = self._in_turn(run.meter, lambda: self._searched(run).every_move(actions))
        return Analysis(results, self._rules.game, run.state)

    @abstractmethod
    def _root_actions(self, run: Run[S, A]) -> list[A]: ...

    @abstractmethod
    def _start(self, run: Run[S, A]) -> None:
        """Start the kernel on the run's state."""

    @abstractmethod
    def _reader(self, run: Run[S, A]) -> Reader[A]: ...

    def _is_limited(self, meter: Meter) -> bool:
        return meter.runs_out or meter.timed

    def _attend(self, run: Run[S, A]) -> bool:
        """Do what a paused kernel needs. True if it was waiting for that, and not for nodes."""
        run.meter.check_clock()
        return False

    def _kernels(self) -> list[Any]:
        """One for each thread."""
        return self._kernel.kernels if self._native else [self._kernel]

    def _forget(self) -> None:
        self._kernel.clear()
        self._owner = None

    def _new_run(
        self,
        state: S,
        budget: Budget,
        rng: Random | None,
        stop: Event | None,
        *,
        every_action: bool = False,
    ) -> Run[S, A]:
        meter = Meter(budget, stop)
        check_rng(rng)
        if not self._is_limited(meter):
            raise UsageError(
                f"{type(self).__name__} may never finish, so its budget needs a limit, such as "
                "Budget(nodes=10_000) or Budget(seconds=1)."
            )
        return Run(state, meter, rng, every_action)

    def _searched(self, run: Run[S, A]) -> Reader[A]:
        self._grow(run, sys.maxsize)
        return self._reader(run)

    def _grow(self, run: Run[S, A], until: int) -> bool:
        """Grow the tree to the end of the search (True), or only to `until` nodes in all."""
        if run.meter.gave_up:
            run.stopped = "cancelled"
            return True
        # Another call may have had the tree since the last result of `deepen`.
        if run.before is None or self._owner is not run.token:
            self._start(run)
            self._owner, run.before = run.token, (run.meter.nodes, run.simulations)
        nodes, simulations = run.before
        try:
            stopped = self._advance(run, nodes, until)
        except Halt as halt:
            stopped = halt.reason
        run.meter.nodes = nodes + self._kernel.nodes
        run.simulations = simulations + sum(kernel.simulations for kernel in self._kernels())
        run.stopped = stopped or "depth"
        return stopped is not None

    def _advance(self, run: Run[S, A], before: int, until: int) -> Stopped | None:
        """Run the kernel, and hold it to the budget each time that it pauses."""
        kernel, meter, rules = self._kernel, run.meter, self._rules
        kernel.rules = rules.watched(meter.check_clock) if meter.timed else rules
        pause = min(meter.nodes + meter.room, until)
        meter.check_clock()
        while not kernel.advance(pause - before):
            if not self._attend(run) and kernel.is_paused(pause - before):
                return "nodes" if pause < until or pause == meter.budget.nodes else None
        return "depth"
