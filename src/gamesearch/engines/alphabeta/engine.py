"""The AlphaBeta engine. It runs the kernel in `pvs.py`, and reads back the principal variation."""

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING, cast

from gamesearch.engines.alphabeta.evaluation_cache import with_evaluation_cache
from gamesearch.engines.alphabeta.pvs import PVS
from gamesearch.engines.alphabeta.tablebase import (
    add_tablebase,
    allows_running_score,
    tablebase_for,
)
from gamesearch.engines.alphabeta.transposition_table import DEFAULT_SIZE
from gamesearch.engines.base import (
    MAX_NOISY,
    UNLIMITED,
    UNLIMITED_STEPS,
    Halt,
    Meter,
    line_too_long,
    never_quiet,
    require_native_extra,
    thread_count,
)
from gamesearch.engines.iterative_deepening import DeepeningEngine
from gamesearch.engines.root import RootMove, Score, Search, one_less
from gamesearch.errors import positive_count
from gamesearch.protocols import CHANCE, A, Chance, Evaluator, Game, S
from gamesearch.rules import Rules
from gamesearch.values import LOSS, WIN, just_above, just_below

if TYPE_CHECKING:
    from gamesearch.solving.solution import Solution


class AlphaBeta(DeepeningEngine[S, A]):
    """Finds the value that `Expectiminimax` finds, with far less work.

    It is alpha-beta with iterative deepening, move ordering, and a transposition table that lasts
    from one search to the next. Star1 and Star2 prune chance states. It uses the game's `key`,
    `bounds`, `candidates`, and `utility_so_far` with `future_key`, if it has them.

    Args:
        game: The rules.
        evaluator: Estimates the states at the depth limit. Without one, they are all worth the
            middle of the utility range.
        chance: A model of the odds, to search with in place of the game's own.
        shortlist: Gives the actions worth trying in a state, in order. It may drop the best one.
        extend: Gives True for a state at which the search must not stop, such as one in mid-turn.
            It is never evaluated, and a decision in it costs no depth, except at the root.
        quiescence: Gives a state's noisy actions, such as captures, with the best first, or none.
            Past the depth limit, the mover takes the better of the estimate and these actions.
        native: Compile the search together with the game. This needs the extra `native`. What
            does not compile runs interpreted, with a `NativeWarning`.
        table_size: The most states that the transposition table holds, and the most estimates of
            them. The default is 100,000, or when compiled, 2,000,000 if they fit in 256 MB.
        star2: Use Star2 at chance states. Without it, only Star1 prunes them.
        threads: How many threads search at once, sharing the table. More than 1 needs `native`.
        tablebase: A `Solution` of some of the game's states, such as an endgame. The search stops
            at those, and takes their true values. In one of them, the engine plays the solution.

    Raises:
        UsageError: `tablebase` is the solution of a different game.
        RulesError: The game lacks a method, or an optional member is malformed.
        NativeError: `native` is set, and its extra is not installed.
    """

    def __init__(
        self,
        game: Game[S, A],
        evaluator: Evaluator[S] | None = None,
        *,
        chance: Chance[S, Hashable] | None = None,
        shortlist: Callable[[S], Sequence[A]] | None = None,
        extend: Callable[[S], bool] | None = None,
        quiescence: Callable[[S], Sequence[A]] | None = None,
        native: bool = False,
        table_size: int | None = None,
        star2: bool = True,
        threads: int = 1,
        tablebase: "Solution[S, A] | None" = None,
    ) -> None:
        self._threads = thread_count(threads, native)
        if tablebase is not None:
            self._tablebase = tablebase_for(game, tablebase)
        rules = Rules(
            game,
            evaluator,
            chance,
            shortlist,
            hooks=True,
            running_score=allows_running_score(self._tablebase),
            extend=extend,
            quiescence=quiescence,
        )
        if tablebase is not None:
            add_tablebase(rules, self._tablebase)
        super().__init__(
            rules,
            evaluator=evaluator,
            chance=chance,
            shortlist=shortlist,
            extend=extend,
            quiescence=quiescence,
            native=native or None,
            table_size=table_size,
            star2=None if star2 else False,
            threads=None if self._threads == 1 else self._threads,
            tablebase=self._tablebase,
        )
        self._native, self._star2 = native, bool(star2)
        self._table_size = None if table_size is None else positive_count("table_size", table_size)
        self._build_kernel()

    def _build_kernel(self) -> None:
        rules, size, star2 = self._rules, self._table_size, self._star2
        if self._threads > 1:
            require_native_extra()
            from gamesearch.native.parallel_alphabeta import CompiledABDADA

            kernel = CompiledABDADA(rules, size, star2, self._compiled, self._threads)
            self._kernel = cast("PVS[S, A]", kernel)
        elif self._native:
            require_native_extra()
            from gamesearch.native.alphabeta import CompiledPVS

            self._kernel = cast("PVS[S, A]", CompiledPVS(rules, size, star2, self._compiled))
        else:
            self._kernel = PVS(rules, size or DEFAULT_SIZE, star2=star2)

    def _new_search(self, meter: Meter, root: S, seat: int) -> Search[S, A]:
        rules = self._rules
        if not self._native:
            rules = with_evaluation_cache(rules, self._table_size or DEFAULT_SIZE)
        return AlphaBetaSearch(rules, meter, root, seat, self._kernel)

    def _forget(self) -> None:
        self._kernel.clear()


class AlphaBetaSearch(Search[S, A]):
    prunes = True

    def __init__(
        self, rules: Rules[S, A], meter: Meter, root: S, seat: int, kernel: PVS[S, A]
    ) -> None:
        super().__init__(rules, meter, root, seat)
        self._kernel, self._begun = kernel, False

    def score(self, state: S, depth: int, alpha: float = LOSS, beta: float = WIN) -> Score:
        """Run the kernel, and hold it to the budget each time that it pauses."""
        kernel, meter, room = self._kernel, self.meter, self.meter.room
        if meter.timed:  # first of all, as a cancelled search may not even have its turn
            meter.check_clock()
        if not self._begun:
            self._begun = True
            kernel.table.new_search()
        kernel.rules = self.rules
        kernel.start(state, self.seat, depth, alpha, beta, self.to_the_end)
        try:
            while not kernel.advance(room):
                if kernel.ply >= kernel.max_ply:
                    last = kernel.frames[kernel.ply]
                    raise (never_quiet if last.depth <= -MAX_NOISY else line_too_long)(last.state)
                if kernel.nodes >= room:
                    raise meter.out_of_room()
                meter.check_clock()
        finally:
            meter.nodes += kernel.nodes
        frame = kernel.frames[0]
        proven = frame.proven
        return Score(frame.value, proven.lower, proven.upper)

    def may_end_at(self, value: float) -> bool:
        payoffs = self._kernel.payoffs
        return self.rules.has_running_score or payoffs.lower <= value <= payoffs.upper

    def principal_variation(self, move: RootMove[S, A]) -> tuple[A, ...]:
        """The kernel keeps no line, so we follow moves that the table shows to keep the value."""
        former, move.continuation = move.continuation, []
        if move.state is not None and (move.depth > 1 or self.rules.has_extend):
            depth = one_less(move.depth)
            steps = self._best_play(move.state, depth, move.score.value, iter(former))
            with suppress(Halt):
                self.meter.check_clock()
                longest = UNLIMITED_STEPS + (0 if depth == UNLIMITED else depth)
                for step in islice(steps, longest):
                    move.continuation.append(step)
        return (move.action, *(action for action, _ in move.continuation))

    def _best_play(
        self, state: S, depth: int, value: float, former: Iterator[tuple[A, S]]
    ) -> Iterator[tuple[A, S]]:
        """Each action and the state after it. Those that repeat the `former` line cost no nodes."""
        while not self.rules.is_terminal(state) and state.player != CHANCE:
            extended = self.rules.has_extend and self.rules.extend(state)
            if depth == 0 and not extended:
                return
            known, depth_left = next(former, None), depth if extended else one_less(depth)
            for action, forced in self._likely_actions(state, depth):
                if known is not None and known[0] == action:
                    step = known
                else:
                    step = action, self.apply(state, action)
                if forced or self._keeps_value(state, step[1], depth_left, value):
                    break
            else:
                return
            if step is not known:
                former = iter(())
            yield step
            state, depth = step[1], depth_left

    def _likely_actions(self, state: S, depth: int) -> Iterator[tuple[A, bool]]:
        """Each action, with the hash move first, and whether it is the only one."""
        rules = self.rules
        actions = list(rules.options(state) if rules.approximate else rules.actions(state))
        if len(actions) == 1:
            yield actions[0], True
            return
        # The hash move may belong to a mirror image of this state, so it too must be checked.
        self._look_up(state, depth, LOSS, WIN)
        moves, first = self._kernel.frames[0].moves, []
        if moves.has_hash_move and (hash_move := moves.hash_move) in actions:
            first = [actions[actions.index(hash_move)]]
            yield first[0], False
        options = rules.options(state)
        yield from ((action, len(options) == 1) for action in options if action not in first)

    def _keeps_value(self, state: S, child: S, depth: int, value: float) -> bool:
        """Whether `child` is known to be as good for the mover as `state`, which has `value`."""
        least, most = self.rules.equal_to(value)
        if state.player == self.seat:
            return value == LOSS or self._look_up(child, depth, just_below(least), least) >= least
        return value == WIN or self._look_up(child, depth, most, just_above(most)) <= most

    def _look_up(self, state: S, depth: int, alpha: float, beta: float) -> float:
        """The value, if it can be had without a node. If not, NaN, which fails every comparison."""
        kernel = self._kernel
        kernel.rules = self.rules
        kernel.start(state, self.seat, depth, alpha, beta, self.to_the_end)
        return kernel.frames[0].value if kernel.advance(0) else math.nan
