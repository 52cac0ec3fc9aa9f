"""Iterative deepening: search to depth 1, then 2, and so on, until the budget is spent.

There is then always a finished answer to return. The shallow iterations cost little, and they
leave hash moves in the transposition table that make the deep ones much cheaper.

`DeepeningEngine` has the public methods of AlphaBeta, Expectiminimax and MaxN. Each of them builds
a root search, and runs `IterativeDeepening` on it.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from random import Random
from threading import Event
from typing import Any, Generic

from gamesearch.analysis import Analysis
from gamesearch.budget import UNTIL_SOLVED, Budget
from gamesearch.engines.base import MAX_DEPTH, AllowanceSpent, BaseEngine, Halt, Meter, check_rng
from gamesearch.engines.root import BestMove, EveryMove, RootMove, RootSearch, Search, StateValue
from gamesearch.engines.ties import TieBreaker
from gamesearch.errors import LimitError, shown
from gamesearch.protocols import A, S
from gamesearch.result import Result, Stopped
from gamesearch.values import WIN

# No depth is skipped before these. Shallow iterations are cheap, and their costs say little.
_FIRST_BY_TWOS, _FIRST_DOUBLING = 4, 8
# Attempts to solve the game may spend this many nodes for each one that the iterations have spent.
_SOLVING_SHARE = 32
_SOLVING_HEAD_START = 20_000
# A line that grows too long in a shallower iteration than this is endless chance, not a long game.
_LONG_GAME = 1_000


class DeepeningEngine(BaseEngine[S, A], ABC):
    _tablebase: Any = None  # AlphaBeta's, which answers for any state that it holds

    @abstractmethod
    def _new_search(self, meter: Meter, root: S, seat: int) -> Search[S, A]: ...

    def _new_root(self, search: Search[S, A], actions: list[A]) -> BestMove[S, A]:
        return BestMove(search, actions)

    def search(
        self,
        state: S,
        budget: Budget = UNTIL_SOLVED,
        *,
        rng: Random | None = None,
        stop: Event | None = None,
    ) -> Result[A]:
        """Find the best action for the player to move.

        Of actions that are worth the same, a player who is alone or ahead takes the one that ends
        the game soonest, or else one that does not repeat a position.

        Args:
            state: An unfinished state in which a player, and not chance, is to move.
            budget: When to stop. By default, the search goes on until the position is solved.
            rng: Chooses at random among equally good actions. Showing that they are equal takes
                nodes, and it uses only those that the search has left over.
            stop: Setting this event, from any thread, makes the search return its best so far.

        Raises:
            UsageError: `state` is terminal, or is a chance state.
            RulesError: The game, the evaluator or another of your functions broke its protocol.
            LimitError: Play seems to be endless, and the budget sets no end to it.
        """
        if self._is_in_tablebase(state):
            found: Result[A] = self._tablebase.search(state, budget, rng=rng, stop=stop)
            return found
        root, ties = self._best_move(state, Meter(budget, stop), rng)
        deepening = IterativeDeepening(root, ties)
        self._in_turn(root.search.meter, deepening.run)
        return deepening.result(root.best)

    def deepen(
        self,
        state: S,
        budget: Budget = UNTIL_SOLVED,
        *,
        rng: Random | None = None,
        stop: Event | None = None,
    ) -> Iterator[Result[A]]:
        """Like `search`, but yield a result after each iteration. The last is the final answer.

        All the others have `stopped == "depth"`. The clock keeps running between results.
        """
        if self._is_in_tablebase(state):
            return iter([self._tablebase.search(state, budget, rng=rng, stop=stop)])
        root, ties = self._best_move(state, Meter(budget, stop), rng)
        deepening = IterativeDeepening(root, ties, pausing=True)

        def results() -> Iterator[Result[A]]:
            over = False
            while not over:
                over = self._in_turn(root.search.meter, deepening.run)
                yield deepening.result(root.best)

        return results()  # and not a generator itself, so that bad arguments are refused at once

    def analyse(
        self, state: S, budget: Budget = UNTIL_SOLVED, *, stop: Event | None = None
    ) -> list[Result[A]]:
        """Find the value of every legal action, and list them with the best first.

        The actions share one budget, and each result has the `nodes` and `seconds` of the whole.
        """
        if self._is_in_tablebase(state):
            found: list[Result[A]] = self._tablebase.analyse(state, budget, stop=stop)
            return found
        meter = Meter(budget, stop)
        search = self._new_search(meter, state, self._rules.deciding_seat(state))
        root = EveryMove(search, self._rules.legal_actions(state))
        deepening = IterativeDeepening(root)
        self._in_turn(meter, deepening.run)
        return Analysis(map(deepening.result, root.moves), self._rules.game, state)

    def value(
        self, state: S, player: int, budget: Budget = UNTIL_SOLVED, *, stop: Event | None = None
    ) -> float:
        """What a state is worth to `player`. It may be a chance state or a terminal one."""
        meter, rules = Meter(budget, stop), self._rules
        self._rules.check_seat(player)
        rules.check_state(state)
        if rules.is_terminal(state):
            return rules.as_utility(rules.payoff(state, player))
        rules.mover(state)  # to check it
        root = StateValue(self._new_search(meter, state, int(player)))
        self._in_turn(meter, IterativeDeepening(root).run)
        return rules.as_utility(root.score.value)

    def _is_in_tablebase(self, state: S) -> bool:
        if self._tablebase is None:
            return False
        self._rules.check_state(state)
        return state in self._tablebase

    def _best_move(
        self, state: S, meter: Meter, rng: Random | None
    ) -> tuple[BestMove[S, A], TieBreaker[S, A]]:
        check_rng(rng)
        search = self._new_search(meter, state, self._rules.deciding_seat(state))
        root = self._new_root(search, self._rules.legal_options(state))
        repetitions = self._repetitions_of(search.seat)
        return root, TieBreaker(root, repetitions, None if search.ties_to_first else rng)


class IterativeDeepening(Generic[S, A]):
    """Chooses each iteration's depth. That is usually one more than the last, with two exceptions.

    If the budget limits only the depth, nobody will see the shallow results. Every other iteration
    orders the moves about as well, so the depth goes up by twos.

    If iterations barely grow, as along a forced line, the step doubles. A line of n steps then
    costs about n log n nodes, and not n squared. Such a step can overshoot, into a part of the
    tree that is too wide or past the shortest win. Then we bisect back to where it went wrong.
    """

    def __init__(
        self, root: RootSearch[S, A], ties: TieBreaker[S, A] | None = None, *, pausing: bool = False
    ) -> None:
        self._root, self._ties, self._pausing = root, ties, pausing
        self._meter = meter = root.search.meter
        self.stopped: Stopped = "depth"
        self.depth = 0  # of the last finished iteration
        self._nodes = 0  # spent on finished iterations
        self._step = 1
        self._overshoot: int | None = None  # a depth that proved too great a step
        self._last = min(meter.budget.depth or MAX_DEPTH, MAX_DEPTH)

        may_be_cut_short = meter.budget.depth is None or meter.runs_out or meter.timed
        self._wants_only_last = not (pausing or may_be_cut_short)
        if self._wants_only_last and not root.search.prunes:
            self.depth = self._last - 1  # without pruning, earlier iterations would save nothing

        # With the game's `bounds`, a search with no depth limit solves it far sooner than deepening
        # does. But that may never end, so the two take turns, and share the transposition table.
        rules, any_depth = root.search.rules, meter.budget.depth is None
        self._solving = any_depth and not meter.runs_out and rules.has_bounds
        # So it does with a running score, if there are no estimates for the iterations to share.
        self._solving |= any_depth and rules.has_running_score and not rules.has_evaluator
        self._solving_nodes = 0

    def run(self) -> bool:
        """Search to the end and give True. If `pausing`, give False after each iteration first."""
        root, ties = self._root, self._ties
        try:
            if ties is not None and self._meter.nodes == 0:
                ties.begin()
            while True:
                if self._solving and self.depth > 0:
                    self._try_to_solve()
                while not root.solved and not self._iterate():
                    pass  # it overshot, and will try again less deep
                if root.solved or self.depth == self._last:
                    break
                if ties is not None and not self._wants_only_last:
                    ties.hurry()
                if not self._wants_only_last:
                    root.read_lines()  # now, as there may be no nodes left for it later
                if self._pausing:
                    return False
        except Halt as halt:
            self.stopped = halt.reason
        else:
            if root.solved:
                self.stopped = "solved"
            elif self._last != self._meter.budget.depth and not self._meter.runs_out:
                raise _never_solved(root.search.root)
            if ties is not None:
                root.read_lines()
                with suppress(Halt):
                    ties.hurry()
        root.finish()
        if ties is not None:
            ties.finish()
        return True

    def _iterate(self) -> bool:
        """Run the next iteration. False if it overshot."""
        meter, depth, before = self._meter, self._next_depth(), self._meter.nodes
        skipped = depth > self.depth + 1
        # A doubled step bets that the tree will hardly grow. We give up if it does.
        allowance = 4 * (self._nodes + depth) if skipped and self._step > 1 else None
        meter.check_clock()
        try:
            with meter.allowing(allowance):
                finished = self._root.iterate(depth, skipped)
        except AllowanceSpent:
            finished = False
        except LimitError:
            if meter.runs_out and depth >= _LONG_GAME:
                raise Halt("depth") from None
            raise
        if finished:
            self.depth = depth
            self._adjust_step(meter.nodes - before)
        else:
            self._overshoot = depth
        return finished

    def _next_depth(self) -> int:
        step, by_twos = self._step, self._wants_only_last and self._root.deepens_by_twos
        if self._overshoot is not None:
            step = max(1, (self._overshoot - self.depth) // 2)
        elif by_twos and step == 1 and self.depth >= _FIRST_BY_TWOS:
            step = 2 - (self._last - self.depth) % 2
        return min(self.depth + step, self._last)

    def _adjust_step(self, nodes: int) -> None:
        """Double it if the iteration took at most a quarter of all nodes, halve it if over half."""
        self._nodes += nodes
        if self._overshoot is not None:
            if self.depth >= self._overshoot:
                self._overshoot, self._step = None, 1
        elif self.depth >= _FIRST_DOUBLING and 4 * nodes <= self._nodes:
            self._step *= 2
        elif 2 * nodes > self._nodes:
            self._step = max(1, self._step // 2)

    def _try_to_solve(self) -> None:
        meter, before = self._meter, self._meter.nodes
        # If the budget may run out first, the move must come from the iterations: they get half.
        due = self._nodes if meter.runs_out else _SOLVING_HEAD_START + _SOLVING_SHARE * self._nodes
        allowance = due - self._solving_nodes
        if 2 * allowance < self._solving_nodes:
            return  # an attempt starts again from the root, which so few nodes would not repay
        try:
            with suppress(AllowanceSpent), meter.allowing(allowance):
                self._root.solve()
        except LimitError:
            self._solving = False  # it met a cycle, or a line too long to follow blindly
        self._solving_nodes += meter.nodes - before

    def result(self, move: RootMove[S, A]) -> Result[A]:
        rules, score = self._root.search.rules, move.score
        # No shortlist or model can spoil a move that ends the game.
        wins_at_once = move.terminal and not move.distance and score.value == WIN
        return Result(
            action=move.action,
            value=rules.as_utility(score.value),
            exact=score.proven and (wins_at_once or not rules.approximate),
            depth=min(move.depth, self.depth),
            nodes=self._meter.nodes,
            seconds=self._meter.seconds,
            line=move.line or (move.action,),
            stopped=self.stopped,
        )


def _never_solved(state: object) -> LimitError:
    return LimitError(
        f"{shown(state)} is unsolved at the limit of {MAX_DEPTH:,} decisions, so play from it may "
        "be endless. Give the budget nodes, seconds or a smaller depth, or give the game a rule "
        "that ends it, such as a turn limit. Repetition is not a draw unless the rules say so."
    )
