"""The MCTS engine. It checks its arguments, and starts and watches the kernel in `search.py`."""

import math
import sys
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from functools import partial
from threading import Event

from gamesearch.budget import UNTIL_SOLVED, Budget
from gamesearch.engines.base import (
    Halt,
    Meter,
    require_native_extra,
    thread_count,
)
from gamesearch.engines.mcts.base import MonteCarloEngine
from gamesearch.engines.mcts.batch import Batch, BatchRules, kernel_class
from gamesearch.engines.mcts.policies import MCTSRules
from gamesearch.engines.mcts.results import Run, TreeReader
from gamesearch.engines.mcts.search import (
    DONE,
    FIND_ROOT,
    MOST_ROLLS,
    NO_LIMIT,
    WAIT,
    Limits,
    MonteCarlo,
)
from gamesearch.engines.mcts.tree import DEFAULT_SIZE, NONE, PROVEN
from gamesearch.errors import LimitError, UsageError, positive_count, shown
from gamesearch.generator import MODULUS
from gamesearch.protocols import A, Chance, Evaluator, Game, S

_EXPLORATION = 0.6
_PATIENCE = 0.05  # seconds; a search that can be stopped plans as if it had so long


class MCTS(MonteCarloEngine[S, A]):
    """Monte Carlo tree search, which needs no evaluator. Every seat maximises its own utility.

    It proves wins, losses and draws where it can (MCTS-Solver), searches equal states as one, and
    keeps its tree from one move to the next. Each step of a rollout counts as a node. It ignores
    `key`, `bounds` and `candidates`, and refuses a budget that has no limit.

    Args:
        game: The rules.
        evaluator: Values each new leaf in place of a rollout. If there are rollouts too, it values
            those that are cut off.
        chance: A model of the odds, to search with in place of the game's own.
        shortlist: Gives the actions worth trying in the tree, in order.
        native: Compile the search together with the game. This needs the extra `native`. What
            does not compile runs interpreted, with a `NativeWarning`.
        priors: Gives `(action, weight)` pairs for a state, and changes the selection policy from
            UCT to PUCT. The weights need not sum to 1, and an action that is left out gets 0.
        rollout: Gives the actions among which a rollout picks at random. By default, all of them.
        rollout_steps: How many steps a rollout may take. The default is 1,000, or 0 if there is an
            evaluator and no `rollout`.
        exploration: How much to favour moves with few visits, as a share of the utility range.
            The default is 0.6.
        tree_size: The most moves to keep. The default is 300,000, or when compiled, as many as fit
            in 256 MB.
        threads: How many threads search at once, each with a share of `tree_size`. More than 1
            needs `native`.
        batch: Values many leaves in one call, as a neural network does best. It is given a list of
            states, and gives `(values, weights)` for each: a value for every seat, and a prior
            weight for each of `game.actions(state)`, or None. It stands in for `evaluator` and
            `priors`.
        batch_size: The most states in one call of `batch`.

    Raises:
        NativeError: `native` is set, and its extra is not installed.
    """

    def __init__(
        self,
        game: Game[S, A],
        evaluator: Evaluator[S] | None = None,
        *,
        chance: Chance[S, Hashable] | None = None,
        shortlist: Callable[[S], Sequence[A]] | None = None,
        native: bool = False,
        priors: Callable[[S], Sequence[tuple[A, float]]] | None = None,
        rollout: Callable[[S], Sequence[A]] | None = None,
        rollout_steps: int | None = None,
        exploration: float = _EXPLORATION,
        tree_size: int | None = None,
        threads: int = 1,
        batch: Batch[S] | None = None,
        batch_size: int = 32,
    ) -> None:
        self._threads = thread_count(threads, native)
        batch_size = positive_count("batch_size", batch_size)
        if batch is None:
            rules = MCTSRules(game, evaluator, chance, shortlist, priors, rollout)
        else:
            rules, rollout_steps = BatchRules(game, chance, batch, batch_size), rollout_steps or 0
            rules.refuse(
                evaluator=evaluator,
                priors=priors,
                shortlist=shortlist,
                rollout=rollout,
                rollout_steps=rollout_steps or None,
                threads=None if self._threads == 1 else threads,
            )
        super().__init__(
            rules,
            native,
            exploration,
            rollout_steps,
            tree_size,
            guesses=(evaluator, chance, shortlist, priors, rollout),
            threads=None if self._threads == 1 else self._threads,
            batch=None if batch is None else (batch, batch_size),
        )

    def value(
        self, state: S, player: int, budget: Budget = UNTIL_SOLVED, *, stop: Event | None = None
    ) -> float:
        """What a state is worth to `player`. It may be a chance state or a terminal one.

        For the mover this is the best action's value, and for others the mean of all simulations.
        """
        rules = self._rules
        self._rules.check_seat(player)
        rules.check_state(state)
        if rules.is_terminal(state):
            return rules.as_utility(rules.payoff(state, player))
        if rules.mover(state) == player:
            return self.search(state, budget, stop=stop).value
        run = self._new_run(state, budget, None, stop)

        def mean() -> float:
            self._grow(run, sys.maxsize)
            return self._reader(run).value(player)

        return rules.as_utility(self._in_turn(run.meter, mean))

    def _build_kernel(self) -> None:
        rules, size, steps = self._rules, self._tree_size, self._rollout_steps
        exploration = self._exploration * (rules.top - rules.bottom)
        if self._native:
            require_native_extra()
            from gamesearch.native.mcts import CompiledMonteCarlo
            from gamesearch.native.parallel_mcts import RootParallel

            arguments = rules, size, exploration, steps, self._compiled
            threads = self._threads
            self._kernel = (
                CompiledMonteCarlo(*arguments)
                if threads == 1
                else RootParallel(*arguments, threads)
            )
        else:
            self._kernel = kernel_class(rules)(rules, size or DEFAULT_SIZE, exploration, steps)
        self._owner = None
        self._reusable = False  # whether the next run may start from its tree

    def _is_limited(self, meter: Meter) -> bool:
        return super()._is_limited(meter) or meter.budget.depth is not None

    def _root_actions(self, run: Run[S, A]) -> list[A]:
        rules, seat = self._rules, self._rules.deciding_seat(run.state)
        rules.check_policies(run.state)
        if run.every_action:
            return rules.legal_actions(run.state)
        run.repetitions = self._repetitions_of(seat)
        return rules.legal_options(run.state)

    def _reader(self, run: Run[S, A]) -> TreeReader[S, A]:
        return TreeReader(self._kernels(), self._rules, run)

    def _grow(self, run: Run[S, A], until: int) -> bool:
        try:
            is_over = super()._grow(run, until)
        except BaseException:
            self._reusable = False  # Ctrl-C can land in the middle of a change to the tree
            raise
        if is_over and run.stopped != "cancelled" and any(map(_is_solved, self._kernels())):
            run.stopped = "solved"
        return is_over

    def _start(self, run: Run[S, A]) -> None:
        meter, budget = run.meter, run.meter.budget
        if run.before is None and run.repetitions is not None:
            with suppress(Halt):  # the kernel will meet it too
                run.repetitions.begin(run.state, partial(self._apply, meter), meter.room)
        # A tree with a depth limit, or a root wider than the shortlist, suits no other search.
        ordinary = budget.depth is None and not (run.every_action and self._rules.ordered)
        if not (ordinary and self._reusable):
            for kernel in self._kernels():
                kernel.tree.forget()
        self._reusable = ordinary
        seconds = budget.seconds or (_PATIENCE if meter.timed else math.inf)
        limits = Limits(min(meter.room, NO_LIMIT), seconds, min(budget.depth or NO_LIMIT, NO_LIMIT))
        seed = 0 if run.rng is None else run.rng.randrange(1, MODULUS)
        self._kernel.start(run.state, limits, run.every_action, seed)

    def _apply(self, meter: Meter, state: S, action: A) -> S:
        meter.spend_node()
        return self._rules.apply(state, action)

    def _attend(self, run: Run[S, A]) -> bool:
        self._check_growth(run)
        run.meter.check_clock()
        if isinstance(self._rules, BatchRules) and self._kernel.phase == WAIT:
            self._rules.answer(self._kernels()[0])
            return True
        return False

    def _check_growth(self, run: Run[S, A]) -> None:
        """Refuse to go on with a search that could never finish."""
        kernel = self._kernels()[0]
        tree = kernel.tree
        if tree.full and tree.nodes[tree.root].first_edge == NONE:
            size = self._tree_size or tree.size
            raise UsageError(
                f"A tree_size of {size:,} cannot hold the moves of {shown(run.state)}."
            )
        if run.meter.runs_out or run.meter.budget.depth is None:
            return
        if tree.full:
            raise LimitError(
                f"The tree is full at {tree.size:,} nodes, short of the depth asked for from "
                f"{shown(run.state)}. Give the budget nodes or seconds too, or raise tree_size."
            )
        if kernel.endless_roll != NONE:  # re-rolls cost no depth
            raise LimitError(
                f"Chance can move more than {MOST_ROLLS} times in a row at "
                f"{shown(tree.nodes[kernel.endless_roll].state)}, as in an endless re-roll, so the "
                "depth asked for may never be reached. Give the budget nodes or seconds too."
            )


def _is_solved(kernel: MonteCarlo[S, A]) -> bool:
    """A win may be proven while a quicker one is sought. `analyse` needs every move's proof."""
    if kernel.phase == FIND_ROOT:
        return False
    root = kernel.tree.nodes[kernel.tree.root]
    return root.status == PROVEN and not (kernel.every_action and kernel.phase != DONE)
