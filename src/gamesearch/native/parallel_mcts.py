"""MCTS on several threads, by root parallelisation (Cazenave and Jouandeau, 2007).

Each thread grows a tree of its own with its own random numbers, and their visits to the root's
moves are added up at the end. They share no memory, so no thread ever waits for another.
"""

import ctypes
from random import Random
from threading import Event
from typing import Any

from gamesearch.engines.base import Compiled
from gamesearch.engines.mcts.policies import MCTSRules
from gamesearch.engines.mcts.search import CHECK, DONE, FIND_ROOT, Limits
from gamesearch.generator import MODULUS
from gamesearch.native.mcts import CompiledMonteCarlo
from gamesearch.native.runtime.machine import FUEL, Machine, OutgrownError, TrapError
from gamesearch.native.threads import NodePool, run_together
from gamesearch.protocols import A, S
from gamesearch.rules import Rules

_HEAD_START = 1_000  # nodes
_MOST_STRETCHES = 500  # before the engine gets a look at the tree


class RootParallel(CompiledMonteCarlo):
    """Looks like one kernel to the engine, but for `kernels`, which has all the trees."""

    def __init__(
        self,
        rules: MCTSRules[S, A],
        tree_size: int | None,
        exploration: float,
        rollout_steps: int,
        compiled: Compiled,
        threads: int,
    ) -> None:
        self.threads, self._helped = threads, 0
        self._started: list[tuple[Machine, Any]] = []  # the helpers that are in this search
        super().__init__(rules, tree_size, exploration, rollout_steps, compiled)

    @property
    def nodes(self) -> int:
        return int(self.kernel.nodes) + self._helped

    @property
    def kernels(self) -> list[Any]:
        return [self.kernel, *(helper for _, helper in self._started)]

    def is_paused(self, pause: int) -> bool:
        return bool(self.kernel.is_paused(pause - self._helped))

    def _prepare(self, machine: Machine, kernel: Any) -> None:
        machines = [Machine(machine.executable) for _ in range(1, self.threads)]
        self._helpers = [(each, self.new_kernel(each)) for each in machines]
        for own_machine, own in (machine, kernel), *self._helpers:
            super()._prepare(own_machine, own)

    def _interpreted_kernel(self) -> Any:
        self._helpers = []
        return super()._interpreted_kernel()

    def clear(self) -> None:
        for kernel in self.kernel, *(helper for _, helper in self._helpers):
            kernel.clear()

    def start(self, state: object, limits: Limits, every_action: bool, seed: int) -> None:
        super().start(state, limits, every_action, seed)
        for helper in self._helpers:
            if helper not in self._started:  # so the engine could not tell it to forget
                helper[1].tree.forget()
        self._started, self._helped = [] if self.misfit else list(self._helpers), 0
        seeds = Random(self.kernel.random)
        for machine, kernel in self._started:
            machine.empty_arena()
            kernel.start(state, limits, every_action, seeds.randrange(1, MODULUS))

    def _take_over(self, old: Any) -> None:
        helped = self._helped
        super()._take_over(old)
        self.kernel.nodes += helped

    def _run(self, machine: Machine, rules: Rules[Any, Any], pause: int) -> bool:
        """The first thread begins alone, so that a small budget still covers its checks."""
        kernel, left = self.kernel, pause - self.nodes
        if left <= 0 or kernel.nodes < _HEAD_START or kernel.phase in (FIND_ROOT, CHECK):
            return super()._run(machine, rules, kernel.nodes + min(left, _HEAD_START))
        helpers, over = list(self._started), Event()
        pool = NodePool(left, 1 + len(helpers))

        def search(thread: int) -> None:
            if thread == 0:
                self._lead(machine, rules, pool, over)
            else:
                self._help(*helpers[thread - 1], rules, pool, over)

        before = sum(helper.nodes for _, helper in helpers)
        try:
            run_together(search, 1 + len(helpers), over)
        finally:
            self._helped += sum(helper.nodes for _, helper in helpers) - before
        return any(each.phase == DONE for each in self.kernels)

    def _lead(self, machine: Machine, rules: Rules[Any, Any], pool: NodePool, over: Event) -> None:
        """The calling thread also watches the clock, and deals with rules that need recompiling."""
        kernel = self.kernel
        for _ in range(_MOST_STRETCHES):
            if over.is_set() or not (nodes := pool.take(self._stretch)):
                return
            pause = kernel.nodes + nodes
            if super()._run(machine, rules, pause):
                break
            pool.give_back(pause - kernel.nodes)
            if rules.check is not None:
                rules.check()
        over.set()

    def _help(
        self, machine: Machine, kernel: Any, rules: Rules[Any, Any], pool: NodePool, over: Event
    ) -> None:
        """A helper that meets trouble drops out. If it matters, the leader will meet it too."""
        machine.exchange.check = rules.check
        while not over.is_set() and (nodes := pool.take(self._stretch)):
            pause, machine.context.fuel = kernel.nodes + nodes, FUEL
            try:
                if machine.call("advance", ctypes.addressof(kernel), pause):
                    over.set()
            except (OutgrownError, TrapError):
                self._started.remove((machine, kernel))
                return
            finally:
                pool.give_back(pause - kernel.nodes)
