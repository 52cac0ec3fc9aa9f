"""Learning, compiled: the kernel's storage, and how it is run.

The model's weights are constants of the program, which it reads and changes where they lie. So
kernels on several threads train one model, with no locks. Now and then one overwrites another's
small change, which does no harm.
"""

from threading import Lock
from typing import Any, Generic

from attrs import evolve

from gamesearch.engines.base import Compiled
from gamesearch.learning.rules import LearnerRules
from gamesearch.learning.temporal_difference import SelfPlay, X
from gamesearch.native import structs
from gamesearch.native.build import Blueprint
from gamesearch.native.compiler.primitives import get_context, set_context
from gamesearch.native.compiler.types import FLOAT, Cell, Int
from gamesearch.native.driver import Driver, Setback, reserve_heap
from gamesearch.native.runtime.machine import Machine, OutgrownError
from gamesearch.protocols import A, S
from gamesearch.solving.memory import BYTE

_recovering = Lock()  # the threads share what is known of the game


class NativeSelfPlay(SelfPlay[S, A, X], Generic[S, A, X]):
    """The state is packed between steps, so all that a step allocates is dead by the next."""

    floor: int  # of the arena

    def step(self) -> None:
        set_context("top", self.floor)
        super().step()

    def consider(self, state: S, action: A, slot: int, mover: int, *, is_first: bool) -> None:
        top = get_context("top")
        super().consider(state, action, slot, mover, is_first=is_first)
        set_context("top", top)

    def replay(self) -> None:
        set_context("top", self.floor)
        super().replay()


def _rule_names(rules: LearnerRules[Any, Any]) -> list[str]:
    names = ["apply", "is_terminal", "mover", "options", "outcomes", "utility", "inputs"]
    return names + ["earned"] * rules.has_running_score + ["images"] * rules.has_images


_BLUEPRINT = Blueprint(NativeSelfPlay, _rule_names, dict, ["write_NativeSelfPlay_start"])


class CompiledSelfPlay(Driver):
    """`twin` has the replay memory and the counts, so they outlast a kernel that is replaced."""

    def __init__(self, rules: LearnerRules[S, A], twin: SelfPlay[S, A, Any], compiled: Compiled):
        self.twin = twin
        self._sent: object = None  # the start that the kernel has
        kind = Int(8) if rules.model.input_format == BYTE else FLOAT
        blueprint = evolve(_BLUEPRINT, bindings=lambda: {X: Cell(kind, fixed=True)})
        super().__init__(blueprint, rules, compiled)

    def _interpreted_kernel(self) -> SelfPlay[Any, Any, Any]:
        return self.twin

    def _prepare(self, machine: Machine, kernel: Any) -> None:
        reserve_heap(machine, 1)
        kernel.floor, self._sent = machine.context.top, None

    def _recover(self, setback: Setback, *, timed: bool) -> None:
        with _recovering:
            super()._recover(setback, timed=timed)

    def _take_over(self, old: Any) -> None:
        """The game that was under way is dropped, and another begins."""
        structs.take_back(self.twin, old)
        self.twin.steps, self.twin.played = 0, self.twin.settled
        self._lend()

    def _lend(self) -> None:
        if self.machine is None:
            return
        structs.lend(self.twin, self.kernel)
        if self._sent is not self.twin.start:
            try:
                self.kernel.start = self._sent = self.twin.start
            except OutgrownError as error:
                self.misfit = error  # `advance` will replace the kernel

    def advance(self, pause: int) -> bool:
        self._lend()
        try:
            return super().advance(pause)
        finally:
            if self.machine is not None:
                structs.take_back(self.twin, self.kernel)
