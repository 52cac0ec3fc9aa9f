"""Running MCTS's compiled kernel, and checking it against the interpreted one."""

import ctypes
from collections.abc import Iterator
from itertools import zip_longest

from gamesearch.engines.mcts.guesses import Guesses
from gamesearch.engines.mcts.kernel import MODULUS, Kernel
from gamesearch.engines.mcts.pool import MOST_SOUGHT
from gamesearch.engines.mcts.runner import Runner
from gamesearch.errors import NativeError, shown
from gamesearch.native.comparison import CAUSES, alike
from gamesearch.native.machine import DEFAULT_BYTES, Compiled, Machine, misfit, unexplained
from gamesearch.native.shapes import ShapeError
from gamesearch.protocols import CHANCE, A, S

_PATIENCE = 20_000
_COMPARED_STATES = 400
_COMPARED_TREE_SIZE = 20_000


class NativeMCTSRunner(Runner[S, A]):
    def __init__(self, compiled: Compiled[S], rules: Guesses[S, A], tree_size: int | None) -> None:
        self._rules = rules
        self._machine = machine = Machine(compiled)
        kernel, pool = machine.kernel, machine.kernel.pool
        node_bytes = ctypes.sizeof(pool.nodes._type_) + 8 * rules.players
        size = tree_size or DEFAULT_BYTES // node_bytes
        machine.allocate(pool, "nodes", size + 1)
        machine.allocate(pool, "settled", (size + 1) * rules.players)
        machine.allocate(pool, "queue", MOST_SOUGHT)
        machine.allocate(kernel, "values", rules.players)
        machine.allocate(kernel, "sums", rules.players)
        pool.size = size
        super().__init__(kernel, _PATIENCE)

    def pose(self, state: S, max_depth: int, every_action: bool) -> None:
        try:
            super().pose(state, max_depth, every_action)
        except ShapeError as error:
            raise misfit(state, error) from None

    def advance(self, rules: Guesses[S, A], pause: int) -> bool:
        return self._machine.advance(pause, self._replayed)

    def clear(self) -> None:
        self.forget()

    def _replayed(self, failure: Exception) -> Exception:
        """Ask all that the kernel could have, so that the fault raises its own exception."""
        rules, kernel, state = self._rules, self.kernel, self.kernel.state
        over = rules.is_terminal(state)
        if not over and rules.mover(state) == CHANCE:
            actions = [outcome for outcome, _ in rules.outcomes(state)]
        elif not over:
            actions = [action for action, _ in rules.priors(state)] + list(rules.playable(state))
        if not over and kernel.action in actions:
            rules.apply(state, kernel.action)
        for seat in range(rules.players):
            (rules.payoff if over else rules.estimate)(state, seat)
        return unexplained(failure, state)


def compare_searches(compiled: Compiled[S], rules: Guesses[S, A]) -> None:
    """Both modes draw the same numbers, so a short search must go the same way in each."""
    interpreted = Runner(Kernel(rules, _COMPARED_TREE_SIZE))
    native = NativeMCTSRunner(compiled, rules, _COMPARED_TREE_SIZE)
    live = [
        state for state in dict.fromkeys(compiled.samples.states) if not rules.is_terminal(state)
    ]
    for index, state in enumerate(live[:: max(1, len(live) // _COMPARED_STATES)]):
        steps = (_steps(runner, rules, state, index) for runner in (interpreted, native))
        for expected, found in zip_longest(*steps):
            if isinstance(expected, Exception) and isinstance(found, Exception):
                break  # a search that meets this fault will report it
            if found is None or expected is None or not alike(expected, found):
                raise NativeError(
                    f"Compiling changes the rules. A search from {shown(state)} comes to "
                    f"{shown(expected)} interpreted, but {shown(found)} compiled: each is a state, "
                    f"the values of the last leaf, and the root's moves. {CAUSES}"
                )


def _steps(runner: Runner[S, A], rules: Guesses[S, A], state: S, index: int) -> Iterator[object]:
    kernel = runner.kernel
    runner.forget()
    runner.pose(state, MODULUS, every_action=False)
    kernel.nodes = kernel.simulations = 0
    kernel.exploration, kernel.rollout_steps = 1.0, index % 4
    kernel.random = (index + 1) * 2_654_435_761 % MODULUS
    for seat in range(rules.players):
        kernel.values[seat] = 0.0
    try:
        for pause in range(1, 5):
            runner.advance(rules, pause)
            children = (
                kernel.pool.nodes[c] for c in runner.children(kernel.pool.nodes[kernel.root])
            )
            moves = [(child.action, child.weight) for child in children] if pause == 1 else []
            yield kernel.state, kernel.values[: rules.players], moves
    except Exception as error:
        yield error
