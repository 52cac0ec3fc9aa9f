"""The MCTS engine."""

import sys
from collections.abc import Callable, Hashable, Iterator, Sequence
from random import Random
from threading import Event

from attrs import evolve

from gamesearch.budget import UNTIL_SOLVED, Budget
from gamesearch.engines.base import BaseEngine
from gamesearch.engines.mcts.guesses import Guesses
from gamesearch.engines.mcts.inquiry import Inquiry
from gamesearch.engines.mcts.kernel import MODULUS, Kernel
from gamesearch.engines.mcts.reading import Reading
from gamesearch.engines.mcts.result import MCTSResult
from gamesearch.engines.mcts.runner import DEFAULT_TREE_SIZE, Runner
from gamesearch.engines.meter import Meter
from gamesearch.errors import UsageError, is_number, positive_count, shown, whole_number
from gamesearch.protocols import A, Chance, Evaluator, Game, S

_EXPLORATION = 0.6
_ROLLOUT_STEPS = 1_000
_LARGEST_UTILITY = 1e300
_FIRST_REPORT = 64  # nodes, after which `deepen` reports at each doubling


class MCTS(BaseEngine[S, A]):
    """Monte Carlo tree search, which needs no evaluator. Every seat maximises its own utility.

    It proves what it can, and keeps its tree from move to move. Rollout steps count as nodes. It
    uses none of `key`, `bounds` or `candidates`, and refuses a budget with no limit.

    Args:
        game: The rules.
        evaluator: Values new leaves in place of rollouts, and rollouts that are cut off.
        chance: Odds to reason with in place of the game's own.
        shortlist: Gives the actions worth trying in the tree, in order.
        native: Compile the search together with the game. Needs the extra `native`. What does
            not compile runs interpreted, with a `NativeWarning`.
        priors: Gives `(action, weight)` pairs for a state, and turns UCT into PUCT. Weights need
            not sum to 1, and an action left out has 0.
        rollout: Gives the actions that a rollout picks among at random; by default, all.
        rollout_steps: Where a rollout is cut off: 1,000, or 0 with an evaluator and no `rollout`.
        exploration: How much to favour moves tried less, as a share of the utility range: 0.6.
        tree_size: The most nodes to keep: 300,000 interpreted; compiled, as many as fit in 256 MB.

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
    ) -> None:
        self._guesses = Guesses(game, evaluator, chance, shortlist, priors, rollout)
        if not (is_number(exploration) and 0 <= exploration <= 1e6):
            raise UsageError(f"exploration must be from 0 to a million, not {shown(exploration)}.")
        if max(-self._guesses.bottom, self._guesses.top) > _LARGEST_UTILITY:
            raise UsageError(
                f"MCTS adds up utilities, so the ends of the utility_range must be within "
                f"{_LARGEST_UTILITY:g} of 0, or the sums would overflow. Scale them down."
            )
        if rollout_steps is None:
            rollout_steps = 0 if evaluator is not None and rollout is None else _ROLLOUT_STEPS
        self._native, self._exploration = native, float(exploration)
        self._rollout_steps = min(whole_number("rollout_steps", rollout_steps, 0), sys.maxsize)
        self._tree_size = None if tree_size is None else positive_count("tree_size", tree_size)
        super().__init__(
            self._guesses,
            guesses=(evaluator, chance, shortlist, priors, rollout),
            native=native or None,
            rollout_steps=self._rollout_steps,
            exploration=self._exploration,
            tree_size=self._tree_size,
        )
        self._start_runner()

    def search(
        self,
        state: S,
        budget: Budget = UNTIL_SOLVED,
        *,
        rng: Random | None = None,
        stop: Event | None = None,
    ) -> MCTSResult[A]:
        """Find the best action. `rng` seeds the rollouts; without it they repeat on every run."""
        inquiry, actions = self._inquiry(state, budget, rng, stop), self._actions(state)
        return self._in_turn(inquiry.meter, lambda: _searched(inquiry).best_move(actions))

    def deepen(
        self,
        state: S,
        budget: Budget = UNTIL_SOLVED,
        *,
        rng: Random | None = None,
        stop: Event | None = None,
    ) -> Iterator[MCTSResult[A]]:
        """Like `search`, but yield a result each time the nodes double, and last the final one."""
        return self._improving(self._inquiry(state, budget, rng, stop), self._actions(state))

    def analyse(
        self, state: S, budget: Budget = UNTIL_SOLVED, *, stop: Event | None = None
    ) -> list[MCTSResult[A]]:
        """Every legal action's value and visits, best value first, from one shared budget."""
        inquiry = self._inquiry(state, budget, None, stop, every_action=True)
        self._check_root(state)
        actions = self._rules.legal_actions(state)
        return self._in_turn(inquiry.meter, lambda: _searched(inquiry).every_move(actions))

    def value(
        self, state: S, player: int, budget: Budget = UNTIL_SOLVED, *, stop: Event | None = None
    ) -> float:
        """What any state, chance and terminal ones too, is worth to `player`.

        For the mover it is the best action's value. For the rest it is the mean of all simulations.
        """
        rules = self._rules
        self._check_seat(player)
        rules.check_state(state)
        if rules.is_terminal(state):
            return self._utility(rules.payoff(state, player))
        if rules.mover(state) == player:
            return self.search(state, budget, stop=stop).value
        inquiry = self._inquiry(state, budget, None, stop)
        return self._utility(self._in_turn(inquiry.meter, lambda: _searched(inquiry).value(player)))

    def _start_runner(self) -> None:
        self._runner: Runner[S, A]
        if self._native:
            from gamesearch.native import native_mcts_runner

            self._runner = native_mcts_runner(self._guesses, self._tree_size, self._compiled)
        else:
            self._runner = Runner(Kernel(self._guesses, self._tree_size or DEFAULT_TREE_SIZE))
        kernel, rules = self._runner.kernel, self._rules
        kernel.exploration = self._exploration * (rules.top - rules.bottom)
        kernel.rollout_steps = self._rollout_steps
        self._forget()

    def _forget(self) -> None:
        self._runner.clear()
        self._runner.kernel.random = MODULUS // 3

    def _inquiry(
        self,
        state: S,
        budget: Budget,
        rng: Random | None,
        stop: Event | None,
        *,
        every_action: bool = False,
    ) -> Inquiry[S, A]:
        meter = Meter(budget, stop)
        self._check_rng(rng)
        if not meter.runs_out and budget.depth is None and stop is None:
            raise UsageError(
                "MCTS may never finish, so its budget needs a limit, such as Budget(nodes=10_000) "
                "or Budget(seconds=1)."
            )
        return Inquiry(self._runner, self._guesses, state, meter, rng, every_action=every_action)

    def _check_root(self, state: S) -> None:
        self._deciding_seat(state)
        self._guesses.check_policies(state)

    def _actions(self, state: S) -> list[A]:
        self._check_root(state)
        return self._rules.legal_options(state)

    def _improving(self, inquiry: Inquiry[S, A], actions: list[A]) -> Iterator[MCTSResult[A]]:
        def step() -> tuple[bool, MCTSResult[A]]:
            return inquiry.run(until), Reading(inquiry).best_move(actions)

        until, ended, latest = _FIRST_REPORT, False, None
        while not ended:
            ended, result = self._in_turn(inquiry.meter, step)
            if inquiry.meter.gave_up and latest is not None:
                result = evolve(latest, stopped=result.stopped)
            yield (latest := result)
            until *= 2


def _searched(inquiry: Inquiry[S, A]) -> Reading[S, A]:
    inquiry.run()
    return Reading(inquiry)
