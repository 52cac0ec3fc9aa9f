"""The MCTS engine."""

import sys
from collections.abc import Callable, Hashable, Iterator, Sequence
from random import Random
from threading import Event

from attrs import frozen

from gamesearch.arguments import is_number, positive_count, whole_number
from gamesearch.budget import UNTIL_SOLVED, Budget
from gamesearch.engines.base import BaseEngine
from gamesearch.engines.mcts.guesses import Guesses
from gamesearch.engines.mcts.kernel import BACKING_UP, MODULUS, ROOTING, Kernel
from gamesearch.engines.mcts.node import OPEN, PROVEN
from gamesearch.engines.mcts.reading import Option, Reading
from gamesearch.engines.mcts.runner import DEFAULT_TREE_SIZE, Runner
from gamesearch.engines.meter import Halt, Meter
from gamesearch.engines.search import guess
from gamesearch.errors import LimitError, UsageError, shown
from gamesearch.protocols import A, Chance, Evaluator, Game, S
from gamesearch.result import A_co, Result, Stopped

_EXPLORATION = 0.6
_ROLLOUT_STEPS = 1_000
_FIRST_REPORT = 64  # nodes, after which `deepen` reports at each doubling
_LONGEST_TIMED_LINE = 100


@frozen
class MCTSResult(Result[A_co]):
    """A `Result` from `MCTS`. Its `depth` is the length of `line`, once every move is tried.

    Attributes:
        simulations: Those that this call finished.
        visits: Those that went through `action`, in this call and in earlier ones.
    """

    simulations: int
    visits: int


class MCTS(BaseEngine[S, A]):
    """Monte Carlo tree search, which needs no evaluator. Every seat maximises its own utility.

    It proves what it can, and keeps its tree from move to move. Rollout steps count as nodes. It
    uses none of `key`, `bounds` or `candidates`, and refuses a budget with no limit.

    Args:
        game: The rules.
        evaluator: Values new leaves in place of rollouts, and rollouts that are cut off.
        chance: Odds to reason with in place of the game's own.
        shortlist: Gives the actions worth trying in the tree, in order.
        native: Compile the search together with the game. Needs the extra `native`.
        priors: Gives `(action, weight)` pairs for a state, and turns UCT into PUCT. Weights need
            not sum to 1, and an action left out has 0.
        rollout: Gives the actions that a rollout picks among at random; by default, all.
        rollout_steps: Where a rollout is cut off: 1,000, or 0 with an evaluator and no `rollout`.
        exploration: How much to favour moves tried less, as a share of the utility range: 0.6.
        tree_size: The most nodes to keep: 300,000 interpreted; compiled, as many as fit in 256 MB.

    Raises:
        NativeError: The game does not compile, or compiling it changes its rules.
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
            raise UsageError(f"exploration must be a number, 0 or more, not {shown(exploration)}.")
        if rollout_steps is None:
            rollout_steps = 0 if evaluator is not None and rollout is None else _ROLLOUT_STEPS
        self._native, self._exploration = native, float(exploration)
        self._rollout_steps = min(whole_number("rollout_steps", rollout_steps, 0), sys.maxsize)
        self._tree_size = None if tree_size is None else positive_count("tree_size", tree_size)
        super().__init__(
            self._guesses,
            guesses=(evaluator, chance, shortlist, priors, rollout),
            settings=(native, self._rollout_steps, self._exploration, self._tree_size),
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
        meter = self._meter(budget, stop, rng)
        actions = self._actions(state)
        with self._working(meter):
            self._pose(state, meter, rng, every_action=False)
            return self._best(state, actions, meter, self._run(meter) or "depth")

    def deepen(
        self,
        state: S,
        budget: Budget = UNTIL_SOLVED,
        *,
        rng: Random | None = None,
        stop: Event | None = None,
    ) -> Iterator[MCTSResult[A]]:
        """Like `search`, but yield a result each time the nodes double, and last the final one."""
        return self._improving(state, self._meter(budget, stop, rng), self._actions(state), rng)

    def analyse(
        self, state: S, budget: Budget = UNTIL_SOLVED, *, stop: Event | None = None
    ) -> list[MCTSResult[A]]:
        """Every legal action's value and visits, best value first, from one shared budget."""
        meter = self._meter(budget, stop, None)
        self._deciding_seat(state)
        legal = self._rules.legal_actions(state)
        with self._working(meter):
            self._pose(state, meter, None, every_action=True)
            stopped = self._run(meter) or "depth"
            reading = Reading(self._runner, self._rules)
            options = self._options_at_root(reading, state, meter)
            if not options:
                return [self._unsearched(state, action, meter, stopped) for action in legal]
            best = reading.best(self._runner.kernel.root, options)
            ranked = sorted(options, key=lambda each: (-each.value, each != best, -each.visits))
            return [self._result(reading, each, options, meter, stopped) for each in ranked]

    def value(
        self, state: S, player: int, budget: Budget = UNTIL_SOLVED, *, stop: Event | None = None
    ) -> float:
        """What any state, chance and terminal ones too, is worth to `player`."""
        rules = self._rules
        self._check_seat(player)
        rules.check_state(state)
        if rules.is_terminal(state):
            return self._utility(rules.payoff(state, player))
        meter, mover = self._meter(budget, stop, None), rules.check_mover(state)
        if mover == player:
            return self.search(state, budget, stop=stop).value
        with self._working(meter):
            self._pose(state, meter, None, every_action=False)
            self._run(meter)
            kernel = self._runner.kernel
            if kernel.stage != ROOTING and kernel.pool.nodes[kernel.root].status > OPEN:
                return self._utility(kernel.pool.settled[kernel.root * rules.players + player])
            if kernel.simulations:
                return self._utility(kernel.sums[player] / kernel.simulations)
            return guess(rules, meter, state, player)

    def _start_runner(self) -> None:
        self._runner: Runner[S, A]
        if self._native:
            from gamesearch.native import native_mcts_runner

            self._runner = native_mcts_runner(self._guesses, self._tree_size)
        else:
            self._runner = Runner(Kernel(self._guesses, self._tree_size or DEFAULT_TREE_SIZE))
        kernel, rules = self._runner.kernel, self._rules
        kernel.exploration = self._exploration * (rules.top - rules.bottom)
        kernel.rollout_steps = self._rollout_steps
        self._forget()

    def _forget(self) -> None:
        self._runner.clear()
        self._runner.kernel.random = MODULUS // 3
        self._reusable = False
        self._asker: int | None = None  # which call the kernel is working for

    def _meter(self, budget: Budget, stop: Event | None, rng: Random | None) -> Meter:
        meter = Meter(budget, stop)
        self._check_rng(rng)
        if not meter.runs_out and budget.depth is None and stop is None:
            raise UsageError(
                "MCTS may never finish, so its budget needs a limit, such as Budget(nodes=10_000) "
                "or Budget(seconds=1)."
            )
        return meter

    def _actions(self, state: S) -> list[A]:
        self._deciding_seat(state)
        return self._rules.legal_options(state)

    def _pose(self, state: S, meter: Meter, rng: Random | None, *, every_action: bool) -> None:
        kernel, depth = self._runner.kernel, meter.budget.depth
        # A horizon, or a root widened past the shortlist, suits only the call that asked for it.
        ordinary = depth is None and not (every_action and self._rules.ordered)
        self._runner.pose(state)
        if not (ordinary and self._reusable):
            self._runner.forget()
        self._reusable, self._asker = ordinary, id(meter)
        kernel.stage, kernel.every_action = ROOTING, every_action
        kernel.max_depth = min(depth or sys.maxsize, sys.maxsize)
        kernel.simulations = 0
        for seat in range(self._rules.players):
            kernel.sums[seat] = 0.0
        if rng is not None:
            kernel.random = rng.randrange(1, MODULUS)

    def _run(self, meter: Meter, until: int = sys.maxsize) -> Stopped | None:
        """Why the search has ended, or None if it has only reached `until` nodes."""
        runner, kernel = self._runner, self._runner.kernel
        rules = self._guesses.watched(meter.check_clock) if meter.timed else self._guesses
        pause, kernel.nodes = min(meter.nodes + meter.room, until), meter.nodes
        endless = not (meter.runs_out or meter.timed)
        try:
            meter.check_clock()
            while not runner.advance(rules, pause):
                if kernel.stage == BACKING_UP:
                    continue  # stopping now would leave a proof half told
                root = kernel.pool.nodes[kernel.root]
                if kernel.pool.full and (root.child == 0 or endless):
                    raise _too_small(root.state, kernel.pool.size, root.child == 0)
                if root.status > OPEN:
                    break
                meter.check_clock()
                if kernel.nodes >= pause:
                    return "nodes" if pause < until or pause == meter.budget.nodes else None
        except Halt as halt:
            return halt.reason
        except BaseException:
            self._reusable = False  # Ctrl-C can land in the middle of a change to the tree
            raise
        finally:
            meter.nodes = kernel.nodes
        return "solved" if kernel.pool.nodes[kernel.root].status == PROVEN else "depth"

    def _improving(
        self, state: S, meter: Meter, actions: list[A], rng: Random | None
    ) -> Iterator[MCTSResult[A]]:
        until, stopped = _FIRST_REPORT, None
        while stopped is None:
            with self._working(meter):
                if until == _FIRST_REPORT or self._asker != id(meter):
                    self._pose(state, meter, rng, every_action=False)
                stopped = self._run(meter, until)
                result = self._best(state, actions, meter, stopped or "depth")
            yield result
            until *= 2

    def _options_at_root(self, reading: Reading[S, A], state: S, meter: Meter) -> list[Option]:
        kernel = self._runner.kernel
        if kernel.stage == ROOTING:
            self._reusable = False
            return []
        options = reading.options(kernel.root, self._rules.middle)
        if all(option.visits for option in options):
            return options
        return reading.options(kernel.root, guess(self._rules, meter, state, state.player))

    def _best(self, state: S, actions: list[A], meter: Meter, stopped: Stopped) -> MCTSResult[A]:
        reading = Reading(self._runner, self._rules)
        options = self._options_at_root(reading, state, meter)
        if not options:
            return self._unsearched(state, actions[0], meter, stopped)
        kernel = self._runner.kernel
        best = reading.best(kernel.root, options)
        if kernel.pool.nodes[kernel.root].status != PROVEN and best.value < self._rules.top:
            best = best._replace(status=OPEN)  # its value may be known, but not that it is best
        return self._result(reading, best, options, meter, stopped)

    def _result(
        self,
        reading: Reading[S, A],
        option: Option,
        options: list[Option],
        meter: Meter,
        stopped: Stopped,
    ) -> MCTSResult[A]:
        kernel, rules = self._runner.kernel, self._rules
        longest = max(2, _LONGEST_TIMED_LINE // len(options)) * 4 if meter.timed else sys.maxsize
        line = reading.line(option.place, longest)
        wins_now = option.value == rules.top and kernel.pool.nodes[option.place].distance == 0
        tried = option.status == PROVEN or all(each.visits for each in options)
        return MCTSResult(
            action=line[0],
            value=option.value,
            exact=option.status == PROVEN and (wins_now or not rules.approximate),
            depth=len(line) if tried else 0,
            nodes=meter.nodes,
            seconds=meter.seconds,
            line=line,
            stopped=stopped,
            simulations=kernel.simulations,
            visits=option.visits,
        )

    def _unsearched(self, state: S, action: A, meter: Meter, stopped: Stopped) -> MCTSResult[A]:
        value = guess(self._rules, meter, state, state.player)
        return MCTSResult(
            action, value, False, 0, meter.nodes, meter.seconds, (action,), stopped, 0, 0
        )


def _too_small(state: object, size: int, for_root: bool) -> Exception:
    if for_root:
        return UsageError(f"A tree_size of {size:,} cannot hold the moves of {shown(state)}.")
    return LimitError(
        f"The tree is full at {size:,} nodes, short of the depth asked for from {shown(state)}. "
        "Give the budget nodes or seconds too, or raise tree_size."
    )
