"""MCTS, compiled: when its kernel frees memory, and how that memory is set up."""

import ctypes
from typing import Any, Generic

from gamesearch.engines.base import Compiled
from gamesearch.engines.layout import Kept
from gamesearch.engines.mcts.policies import MCTSRules
from gamesearch.engines.mcts.search import FIRST_SEED, SIMULATE, MonteCarlo
from gamesearch.engines.mcts.tree import DEFAULT_SIZE, MOST_SOUGHT
from gamesearch.native.build import Blueprint
from gamesearch.native.compiler.primitives import set_context
from gamesearch.native.driver import DEFAULT_BYTES, Driver, of_kernel, reserve_heap
from gamesearch.native.runtime.machine import Machine, OutgrownError
from gamesearch.native.structs import allocate
from gamesearch.protocols import A, S

_MOST_WORK = 100_000
_MOST_STEPS = 32  # of a rollout, before their memory is freed


class NativeMonteCarlo(MonteCarlo[S, A], Generic[S, A]):
    """The tree is packed, so the arena holds nothing that matters but the state being played."""

    floor: int  # of the arena
    saved: Kept[S]

    def select(self) -> None:
        set_context("top", self.floor)
        super().select()

    def simulate(self, pause: int) -> None:
        super().simulate(min(pause, self.nodes + _MOST_STEPS))
        if self.phase == SIMULATE:
            self.saved = self.state
            set_context("top", self.floor)
            self.state = self.saved

    def clear(self) -> None:
        self.tree.forget()
        self.random = FIRST_SEED


def _rule_names(rules: MCTSRules[Any, Any]) -> list[str]:
    always = ["apply", "is_terminal", "mover", "outcomes", "rollout_actions", "payoff", "estimate"]
    return always + (["priors"] if rules.has_priors else ["options", "legal"])


_ACCESSORS = "write_NativeMonteCarlo_state", "read_Node_state", "read_Node_action"
BLUEPRINT = Blueprint(NativeMonteCarlo, _rule_names, dict, _ACCESSORS)


class CompiledMonteCarlo(Driver):
    """What the engine holds in place of a `MonteCarlo`."""

    tree, phase = of_kernel("tree"), of_kernel("phase")
    simulations, sums = of_kernel("simulations"), of_kernel("sums")

    def __init__(
        self,
        rules: MCTSRules[S, A],
        tree_size: int | None,
        exploration: float,
        rollout_steps: int,
        compiled: Compiled,
    ) -> None:
        self._mcts_rules, self._tree_size = rules, tree_size
        self._settings = exploration, rollout_steps
        super().__init__(BLUEPRINT, rules, compiled)

    def _interpreted_kernel(self) -> MonteCarlo[Any, Any]:
        return MonteCarlo(self._mcts_rules, self._tree_size or DEFAULT_SIZE, *self._settings)

    def _prepare(self, machine: Machine, kernel: Any) -> None:
        kernel.exploration, kernel.rollout_steps = self._settings
        kernel.random, kernel.most_work = FIRST_SEED, _MOST_WORK
        tree, kinds, samples = kernel.tree, self.build.kinds, self.build.evidence.samples
        assert kinds is not None
        tree.players = players = self._rules.players
        kept = self.heap_bytes(kinds.state.type, samples.states)
        kept += self.heap_bytes(kinds.action.type, samples.actions)
        node_bytes = ctypes.sizeof(tree.nodes._type_) + 8 * players + kept
        tree.size = size = self._tree_size or DEFAULT_BYTES // node_bytes
        reserve_heap(machine, size * kept)
        allocate(machine, tree, "nodes", size + 1)
        allocate(machine, tree, "settled", (size + 1) * players)
        allocate(machine, tree, "queue", MOST_SOUGHT)
        allocate(machine, kernel, "values", players)
        allocate(machine, kernel, "sums", players)
        kernel.floor = machine.context.top

    def start(self, state: object, max_depth: int, every_action: bool, *counts: Any) -> None:
        self._arguments, self.misfit = (state, max_depth, every_action), None
        if self.machine is not None:
            self.machine.empty_arena()
        try:
            self.kernel.start(state, max_depth, every_action, *counts)
        except OutgrownError as error:
            self.misfit = error  # `advance` will replace the kernel

    def _take_over(self, old: Any) -> None:
        self.start(*self._arguments, old.random, old.nodes, 0)
