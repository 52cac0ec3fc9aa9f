"""MCTS, compiled: how its kernel finds a state, when it frees memory, and how that is set up."""

import ctypes
from collections.abc import Sequence
from typing import Any, Generic

from attrs import evolve

from gamesearch.engines.base import Compiled
from gamesearch.engines.layout import Int32, Kept
from gamesearch.engines.mcts.batch import BatchedMonteCarlo, kernel_class
from gamesearch.engines.mcts.decisive import DecisiveMonteCarlo
from gamesearch.engines.mcts.policies import MCTSRules
from gamesearch.engines.mcts.search import SIMULATE, MonteCarlo, path_size
from gamesearch.engines.mcts.tree import DEFAULT_SIZE, NONE, SPARE_SHARE, Node, StateIndex
from gamesearch.generator import FIRST_SEED
from gamesearch.native.build import Blueprint
from gamesearch.native.compiler.primitives import is_flat, packed, set_context
from gamesearch.native.driver import DEFAULT_BYTES, Driver, of_kernel, reserve_heap
from gamesearch.native.runtime.machine import Machine, OutgrownError
from gamesearch.native.storage import code_of
from gamesearch.native.structs import allocate
from gamesearch.protocols import A, S

_MOST_WORK = 100_000
_MOST_STEPS = 32  # of a rollout, before their memory is freed
_MOST_PEEKED = 256
LARGEST_TREE = 2**29
_LONGEST_CHAIN = 16  # states that are never equal, but look alike, would make one without end


class NativeStateIndex(Generic[S]):
    """A hash table with chains, which need never be emptied.

    A bucket's first node counts only if it is in use, and belongs in that bucket.
    """

    buckets: list[Int32]
    codes: list[Int32]  # for each node
    chains: list[Int32]
    mask: int
    code: int  # of the state that was last looked for
    first: int  # and the first node in its bucket

    def forget(self) -> None:
        pass

    def find(self, nodes: list[Node[S]], used: int, state: S, depth: int) -> int:
        self.code = code = code_of(state if is_flat(state) else packed(state), depth) & 2**31 - 1
        index = self.buckets[code & self.mask]
        if index > used or self.codes[index] & self.mask != code & self.mask:
            index = NONE
        self.first = index
        for _ in range(_LONGEST_CHAIN):
            if index == NONE:
                break
            node = nodes[index]
            if self.codes[index] == code and node.depth == depth and node.state == state:
                return index
            index = self.chains[index]
        return NONE

    def add(self, index: int, state: S, depth: int) -> None:
        self.codes[index], self.chains[index] = self.code, self.first
        self.buckets[self.code & self.mask] = index


def prepare_tree(machine: Machine, tree: Any, size: int, players: int) -> None:
    tree.size, tree.players = size, players
    tree.index.mask = (1 << size.bit_length()) - 1
    allocate(machine, tree.index, "buckets", tree.index.mask + 1)
    for name in "codes", "chains":
        allocate(machine, tree.index, name, size + 1)
    for name in "nodes", "edges":
        allocate(machine, tree, name, size + 1)
    for name in "means", "settled":
        allocate(machine, tree, name, (size + 1) * players)


def bytes_per_move(tree: Any, players: int) -> int:
    """Of a tree, but for its packed states and actions."""
    return sum(ctypes.sizeof(each._type_) for each in (tree.nodes, tree.edges)) + 16 * players + 16


def outcome_at(outcomes: Sequence[tuple[A, float]], fraction: float) -> A:
    total, chosen = 0.0, 0
    for index, (_, odds) in enumerate(outcomes):
        if odds > 0:
            total, chosen = total + odds, index
            if total >= fraction:
                break
    return outcomes[chosen][0]


class NativeMonteCarlo(DecisiveMonteCarlo[S, A], Generic[S, A]):
    """The tree is packed, so the arena holds nothing that matters but the state being played."""

    floor: int  # of the arena
    saved: Kept[S]

    def select(self) -> None:
        set_context("top", self.floor)
        super().select()

    def apply_edge(self, parent: Node[S], index: int) -> int:
        set_context("top", self.floor)
        return super().apply_edge(parent, index)

    def peek(self, pause: int) -> None:
        set_context("top", self.floor)
        self.state = self.tree.nodes[self.index].state
        super().peek(min(pause, self.nodes + _MOST_PEEKED))

    def simulate(self, pause: int) -> None:
        super().simulate(min(pause, self.nodes + _MOST_STEPS))
        self.work += self.tree.nodes[self.tree.root].width  # each step lists about so many actions
        if self.phase == SIMULATE:
            self.saved = self.state
            set_context("top", self.floor)
            self.state = self.saved

    def roll_dice(self, state: S, fraction: float) -> A:
        return outcome_at(self.rules.outcomes(state), fraction)

    def clear(self) -> None:
        self.tree.forget()
        self.random = FIRST_SEED


class NativeBatched(NativeMonteCarlo[S, A], BatchedMonteCarlo[S, A], Generic[S, A]):
    pass


def _rule_names(rules: MCTSRules[Any, Any]) -> list[str]:
    always = ["apply", "is_terminal", "mover", "outcomes", "rollout_actions", "payoff", "estimate"]
    return [*always, "options", "priors" if rules.has_priors else "legal"]


_ACCESSORS = "write_NativeMonteCarlo_state", "read_Node_state", "read_Edge_action"
BLUEPRINT = Blueprint(
    NativeMonteCarlo, _rule_names, lambda: {StateIndex: NativeStateIndex}, _ACCESSORS
)
_BATCHED = evolve(
    BLUEPRINT,
    kernel=NativeBatched,
    accessors=(*_ACCESSORS, "write_NativeBatched_state", "read_Leaf_state"),
)


class MonteCarloDriver(Driver):
    """What the drivers of MCTS and ISMCTS share."""

    is_paused = of_kernel("is_paused")

    @property
    def kernels(self) -> list[Any]:
        return [self.kernel]

    def start(self, *arguments: Any) -> None:
        """As the kernel's own, whose last argument is the seed."""
        self._arguments, self.misfit = arguments[:-1], None
        if self.machine is not None:
            self.machine.empty_arena()
        try:
            self.kernel.start(*arguments)
        except OutgrownError as error:
            self.misfit = error  # `advance` will replace the kernel

    def _take_over(self, old: Any) -> None:
        self.start(*self._arguments, old.random)
        self.kernel.nodes = old.nodes


class CompiledMonteCarlo(MonteCarloDriver):
    """What the engine holds in place of a `MonteCarlo`."""

    phase = of_kernel("phase")
    threads = 1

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
        super().__init__(_BATCHED if rules.has_batch else BLUEPRINT, rules, compiled)

    def _interpreted_kernel(self) -> MonteCarlo[Any, Any]:
        rules = self._mcts_rules
        return kernel_class(rules)(rules, self._tree_size or DEFAULT_SIZE, *self._settings)

    def _prepare(self, machine: Machine, kernel: Any) -> None:
        rules, kinds, samples = self._mcts_rules, self.build.kinds, self.build.evidence.samples
        assert kinds is not None
        kept = self.heap_bytes(kinds.state.type, samples.states)
        kept += self.heap_bytes(kinds.action.type, samples.actions)
        entry = (bytes_per_move(kernel.tree, rules.players) + kept) * (1 + 1 / SPARE_SHARE)
        size = min(self._tree_size or int(DEFAULT_BYTES / entry), LARGEST_TREE)
        size = -(-size // self.threads)
        spare = size // SPARE_SHARE + 1
        prepare_tree(machine, kernel.tree, size, rules.players)
        prepare_tree(machine, kernel.spare, spare, rules.players)
        reserve_heap(machine, (size + spare + 2 * rules.batch_size) * kept)

        kernel.exploration, kernel.rollout_steps = self._settings
        kernel.random, kernel.most_work, kernel.most_steps = FIRST_SEED, _MOST_WORK, path_size(size)
        allocate(machine, kernel, "path", kernel.most_steps)
        allocate(machine, kernel, "values", rules.players)
        allocate(machine, kernel, "killers", rules.players)
        if rules.has_batch:
            allocate(machine, kernel, "leaves", 2 * rules.batch_size)
            allocate(machine, kernel, "answers", 2 * rules.batch_size * rules.players)
        kernel.floor = machine.context.top
