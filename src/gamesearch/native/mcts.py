"""MCTS, compiled: when its kernel frees memory, and the runner that drives it."""

import ctypes
from typing import Any, Generic

from gamesearch.engines.base import Compiled
from gamesearch.engines.layout import Kept
from gamesearch.engines.mcts.guesses import Guesses
from gamesearch.engines.mcts.kernel import ROLLING_OUT, Kernel
from gamesearch.engines.mcts.pool import MOST_SOUGHT
from gamesearch.engines.mcts.runner import DEFAULT_TREE_SIZE, PATIENCE, Runner
from gamesearch.native.build import Blueprint
from gamesearch.native.compiler.primitives import set_context
from gamesearch.native.driver import DEFAULT_BYTES, Driver, reserve_heap
from gamesearch.native.runtime.machine import Machine, OutgrownError
from gamesearch.native.structs import allocate
from gamesearch.protocols import A, S

_PATIENCE = 100_000
_LONGEST_RUN = 32  # steps of a rollout, before their memory is freed
_SETTINGS = "exploration", "rollout_steps", "random", "nodes"


class NativeKernel(Kernel[S, A], Generic[S, A]):
    """The tree is packed, so the arena holds nothing that matters but the state being played."""

    floor: int  # of the arena
    saved: Kept[S]

    def descend(self) -> None:
        set_context("top", self.floor)
        super().descend()

    def roll_out(self, pause: int) -> None:
        super().roll_out(min(pause, self.nodes + _LONGEST_RUN))
        if self.stage == ROLLING_OUT:
            self.saved = self.state
            set_context("top", self.floor)
            self.state = self.saved


def _rule_names(rules: Guesses[Any, Any]) -> list[str]:
    always = ["apply", "is_terminal", "mover", "outcomes", "playable", "payoff", "estimate"]
    return always + (["priors"] if rules.has_priors else ["options", "legal"])


_ACCESSORS = "write_NativeKernel_state", "read_Node_state", "read_Node_action"
BLUEPRINT = Blueprint(NativeKernel, _rule_names, lambda _: {}, _ACCESSORS)


class NativeMCTSRunner(Runner[S, A]):
    def __init__(self, rules: Guesses[S, A], tree_size: int | None, compiled: Compiled) -> None:
        self._rules, self._tree_size = rules, tree_size
        self._driver = Driver(BLUEPRINT, rules, compiled)
        super().__init__(*self._new_kernel())

    def _new_kernel(self) -> tuple[Kernel[S, A], int]:
        if self._driver.machine is None:
            return Kernel(self._rules, self._tree_size or DEFAULT_TREE_SIZE), PATIENCE
        self._allocate(self._driver.machine, self._driver.kernel)
        return self._driver.kernel, _PATIENCE

    def _allocate(self, machine: Machine, kernel: Any) -> None:
        driver, kinds, pool, players = (
            self._driver,
            self._driver.build.kinds,
            kernel.pool,
            self._rules.players,
        )
        assert kinds is not None
        samples = driver.build.evidence.samples
        kept = driver.heap_bytes(kinds.state.type, samples.states)
        kept += driver.heap_bytes(kinds.action.type, samples.actions)
        node_bytes = ctypes.sizeof(pool.nodes._type_) + 8 * players + kept
        pool.size = size = self._tree_size or DEFAULT_BYTES // node_bytes
        reserve_heap(machine, size * kept)
        allocate(machine, pool, "nodes", size + 1)
        allocate(machine, pool, "settled", (size + 1) * players)
        allocate(machine, pool, "queue", MOST_SOUGHT)
        allocate(machine, kernel, "values", players)
        allocate(machine, kernel, "sums", players)
        kernel.floor = machine.context.top

    def pose(self, state: S, max_depth: int, every_action: bool) -> None:
        self._question, self._driver.misfit = (state, max_depth, every_action), None
        if self._driver.machine is not None:
            self._driver.machine.empty_arena()
        try:
            super().pose(state, max_depth, every_action)
        except OutgrownError as error:
            self._driver.misfit = error

    def advance(self, rules: Guesses[S, A], pause: int) -> bool:
        finished = self._driver.advance(rules, pause, self._ask_again)
        return super().advance(rules, pause) if finished is None else finished

    def _ask_again(self) -> None:
        """Of a new kernel, with an empty tree. The nodes that the old one spent still count."""
        settings = {name: getattr(self.kernel, name) for name in _SETTINGS}
        self.kernel, patience = self._new_kernel()
        for name, value in (settings | {"patience": patience, "simulations": 0}).items():
            setattr(self.kernel, name, value)
        self.pose(*self._question)

    def clear(self) -> None:
        if self._driver.machine is None:
            super().clear()
        else:
            self.forget()
