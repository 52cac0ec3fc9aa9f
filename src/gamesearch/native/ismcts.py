"""ISMCTS, compiled: when its kernel frees memory, and how that memory is set up."""

from contextlib import suppress
from random import Random
from typing import Any, Generic

from gamesearch.engines.base import Compiled
from gamesearch.engines.layout import Kept
from gamesearch.engines.mcts.information_sets import LONGEST_PATH, HiddenRules, InformationSetSearch
from gamesearch.engines.mcts.tree import DEFAULT_SIZE, StateIndex
from gamesearch.generator import Generator, seeded
from gamesearch.native.build import Blueprint
from gamesearch.native.compiler.classes import stands_for
from gamesearch.native.compiler.primitives import set_context
from gamesearch.native.driver import DEFAULT_BYTES, reserve_heap
from gamesearch.native.mcts import (
    LARGEST_TREE,
    MonteCarloDriver,
    NativeStateIndex,
    bytes_per_move,
    outcome_at,
    prepare_tree,
)
from gamesearch.native.runtime.machine import Machine, OutgrownError
from gamesearch.native.samples import Samples, sample
from gamesearch.native.structs import allocate
from gamesearch.protocols import CHANCE, A, S, V

_MOST_STEPS = 32  # of a simulation, before their memory is freed
_SAMPLED_WORLDS = 100


@stands_for(seeded)
def _bare_generator(seed: int) -> Generator:
    return Generator(seed)


class NativeInformationSetSearch(InformationSetSearch[S, A, V], Generic[S, A, V]):
    """The tree is packed, so the arena holds nothing that matters but the state being played."""

    floor: int  # of the arena
    saved: Kept[S]

    def determinize(self) -> None:
        set_context("top", self.floor)
        super().determinize()

    def play(self, pause: int) -> None:
        super().play(min(pause, self.nodes + _MOST_STEPS))
        if self.is_under_way:
            self.saved = self.state
            set_context("top", self.floor)
            self.state = self.saved

    def outcome_at(self, state: S, fraction: float) -> A:
        return outcome_at(self.rules.outcomes(state), fraction)

    def clear(self) -> None:
        self.tree.forget()


def _rule_names(rules: HiddenRules[Any, Any]) -> list[str]:
    names = ["apply", "is_terminal", "mover", "options", "rollout_actions", "utility", "estimate"]
    names += ["information", "world", "refuse_actions"]
    return [*names, "sampled" if rules.samples_chance else "outcomes"]


def _sample(rules: HiddenRules[Any, Any]) -> Samples:
    """The keys are information states. `determinize` may make states that play never does."""
    samples, rng = sample(rules), Random(0)
    samples.keys = []
    for state, _ in samples.steps:
        with suppress(Exception):  # a search that meets this fault will report it
            if state.player != CHANCE:
                samples.keys.append(rules.information(state))
    shuffled = rng.sample(samples.keys, len(samples.keys))
    for seed, information in enumerate(shuffled[:_SAMPLED_WORLDS], 1):
        with suppress(Exception):
            samples.states.append(rules.world(information, seed))
    return samples


BLUEPRINT = Blueprint(
    NativeInformationSetSearch,
    _rule_names,
    lambda: {StateIndex: NativeStateIndex},
    ("write_NativeInformationSetSearch_information", "read_Edge_action"),
    _sample,
)


class CompiledInformationSetSearch(MonteCarloDriver):
    """What the engine holds in place of an `InformationSetSearch`."""

    def __init__(
        self,
        rules: HiddenRules[S, A],
        tree_size: int | None,
        exploration: float,
        rollout_steps: int,
        compiled: Compiled,
    ) -> None:
        self._hidden_rules, self._tree_size = rules, tree_size
        self._settings = exploration, rollout_steps
        super().__init__(BLUEPRINT, rules, compiled)

    def _interpreted_kernel(self) -> InformationSetSearch[Any, Any, Any]:
        size = self._tree_size or DEFAULT_SIZE
        return InformationSetSearch(self._hidden_rules, size, *self._settings)

    def _prepare(self, machine: Machine, kernel: Any) -> None:
        players, kinds, samples = self._rules.players, self.build.kinds, self.build.evidence.samples
        assert kinds is not None
        kept = self.heap_bytes(kinds.key.type, samples.keys)
        kept += self.heap_bytes(kinds.action.type, samples.actions)
        entry = bytes_per_move(kernel.tree, players) + kept
        size = min(self._tree_size or DEFAULT_BYTES // entry, LARGEST_TREE)
        prepare_tree(machine, kernel.tree, size, players)
        reserve_heap(machine, size * kept + 1)
        kernel.exploration, kernel.rollout_steps = self._settings
        allocate(machine, kernel, "path", LONGEST_PATH)
        for name in "values", "has_left", "means", "variances":
            allocate(machine, kernel, name, players)
        kernel.floor = machine.context.top

    def _learn(self, outgrown: OutgrownError) -> None:
        if outgrown.source is None:  # it is the root's information state
            self.build.evidence.samples.keys.append(outgrown.value)
        else:
            super()._learn(outgrown)
