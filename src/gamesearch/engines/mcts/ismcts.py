"""The ISMCTS engine. It starts the kernel in `information_sets.py`, and reads its answer.

`_new_run` is the only place that sees the true state, and it keeps only the mover's information.
"""

from collections.abc import Callable, Sequence
from random import Random
from threading import Event
from typing import Any, Generic

from gamesearch.budget import UNTIL_SOLVED, Budget
from gamesearch.engines.base import guess, require_native_extra
from gamesearch.engines.mcts.base import MonteCarloEngine
from gamesearch.engines.mcts.information_sets import HiddenRules, InformationSetSearch
from gamesearch.engines.mcts.results import MCTSResult, Run
from gamesearch.engines.mcts.search import NO_LIMIT
from gamesearch.engines.mcts.tree import DEFAULT_SIZE, NONE
from gamesearch.errors import UsageError, shown
from gamesearch.generator import FIRST_SEED, MODULUS
from gamesearch.protocols import A, Evaluator, Game, S
from gamesearch.rules import require_hashable

_EXPLORATION = 0.6


class ISMCTS(MonteCarloEngine[S, A]):
    """Information-set Monte Carlo tree search, for games in which something is hidden.

    Of the state that it is given, it keeps only the mover's `information_state`. Each simulation
    plays out a state that `determinize` draws from that. So it cannot cheat. It proves nothing, it
    keeps no tree between moves, and a result's `line` is only its action. Its budget needs nodes,
    seconds or a `stop`.

    Args:
        game: The rules, with the methods `information_state` and `determinize`.
        evaluator: Values each new leaf in place of a rollout. It is given states that were drawn.
        native: Compile the search together with the game. This needs the extra `native`.
        rollout: Gives the actions among which a rollout picks at random. By default, all of them.
        rollout_steps: How many steps a rollout may take. The default is 1,000, or 0 if there is an
            evaluator and no `rollout`.
        exploration: How much to favour moves with few visits, as a share of the utility range.
            Below the root, it is scaled down if the results vary little. The default is 0.6.
        tree_size: The most moves to keep. The default is 300,000, or when compiled, as many as fit
            in 256 MB.

    Raises:
        UsageError: The game lacks one of the two methods.
        NativeError: `native` is set, and its extra is not installed.
    """

    _rules: HiddenRules[S, A]
    _sees_everything = False

    def __init__(
        self,
        game: Game[S, A],
        evaluator: Evaluator[S] | None = None,
        *,
        native: bool = False,
        rollout: Callable[[S], Sequence[A]] | None = None,
        rollout_steps: int | None = None,
        exploration: float = _EXPLORATION,
        tree_size: int | None = None,
    ) -> None:
        rules = HiddenRules(game, evaluator, rollout)
        guesses = evaluator, rollout
        super().__init__(rules, native, exploration, rollout_steps, tree_size, guesses=guesses)

    def value(
        self, state: S, player: int, budget: Budget = UNTIL_SOLVED, *, stop: Event | None = None
    ) -> float:
        """What a state is worth to the player to move, as far as that player can tell.

        Raises:
            UsageError: The game is not over, and `player` is not to move.
        """
        rules = self._rules
        rules.check_seat(player)
        rules.check_state(state)
        if rules.is_terminal(state):
            return rules.utility(state, player)
        if rules.mover(state) != player:
            raise UsageError(
                f"ISMCTS can value a state only for the player to move, since determinize draws "
                f"only from that player's information. Seat {player} is not to move."
            )
        return self.search(state, budget, stop=stop).value

    def _build_kernel(self) -> None:
        rules, size, steps = self._rules, self._tree_size, self._rollout_steps
        exploration = self._exploration * (rules.top - rules.bottom)
        if self._native:
            require_native_extra()
            from gamesearch.native.ismcts import CompiledInformationSetSearch

            self._kernel = CompiledInformationSetSearch(
                rules, size, exploration, steps, self._compiled
            )
        else:
            self._kernel = InformationSetSearch(rules, size or DEFAULT_SIZE, exploration, steps)
        self._owner = None

    def _new_run(
        self,
        state: S,
        budget: Budget,
        rng: Random | None,
        stop: Event | None,
        *,
        every_action: bool = False,
    ) -> Run[S, A]:
        """The run's state is a stand-in, drawn from the mover's information."""
        rules = self._rules
        seat, information = rules.deciding_seat(state), rules.information(state)
        require_hashable("information state", information)
        world = rules.checked_world(information, seat, FIRST_SEED)
        return super()._new_run(world, budget, rng, stop, every_action=every_action)

    def _root_actions(self, run: Run[S, A]) -> list[A]:
        self._rules.check_policies(run.state)
        actions, size = self._rules.legal_actions(run.state), self._kernels()[0].tree.size
        if len(actions) >= size:
            raise UsageError(
                f"A tree_size of {size:,} cannot hold the moves of "
                f"{shown(self._rules.information(run.state))}."
            )
        return actions

    def _start(self, run: Run[S, A]) -> None:
        depth = min(run.meter.budget.depth or NO_LIMIT, NO_LIMIT)
        seed = FIRST_SEED if run.rng is None else run.rng.randrange(1, MODULUS)
        self._kernel.start(self._rules.information(run.state), depth, seed)

    def _reader(self, run: Run[S, A]) -> "_RootReader[S, A]":
        return _RootReader(self._kernels()[0], self._rules, run)


class _RootReader(Generic[S, A]):
    """A run's answer so far. What follows the root's move depends on cards that it cannot see."""

    def __init__(
        self, kernel: InformationSetSearch[S, A, Any], rules: HiddenRules[S, A], run: Run[S, A]
    ) -> None:
        self._rules, self._run, tree = rules, run, kernel.tree
        self._tried: dict[A, tuple[int, float]] = {}  # each action's visits and value
        if not run.meter.gave_up and tree.root != NONE:  # or else the tree is another call's
            root = tree.nodes[tree.root]
            edges = [tree.edges[root.first_edge + place] for place in range(root.width)]
            self._tried = {edge.action: (edge.visits, edge.value) for edge in edges if edge.visits}

    def best_move(self, actions: list[A], *, is_last: bool = True) -> MCTSResult[A]:
        """Visits are trusted over means, since a mean of few simulations may be high by luck."""
        return max(self._results(actions), key=lambda each: (each.visits, each.value))

    def every_move(self, actions: list[A]) -> list[MCTSResult[A]]:
        return sorted(self._results(actions), key=lambda each: (-each.value, -each.visits))

    def _results(self, actions: list[A]) -> list[MCTSResult[A]]:
        rules, run, meter = self._rules, self._run, self._run.meter
        all_tried = len(self._tried) == len(actions)
        untried = 0, 0.0 if all_tried else guess(rules, meter, run.state, run.state.player)
        seconds, results = meter.seconds, []
        for action in actions:
            visits, value = self._tried.get(action, untried)
            results.append(
                MCTSResult(
                    action=action,
                    value=rules.as_utility(value),
                    exact=False,
                    depth=int(all_tried),
                    nodes=meter.nodes,
                    seconds=seconds,
                    line=(action,),
                    stopped=run.stopped,
                    simulations=run.simulations,
                    visits=visits,
                )
            )
        return results
