"""One call of AlphaBeta: scores come from the kernel, and lines from what it left in the table."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from gamesearch.engines.alphabeta.runner import BOTTOMLESS_STEPS, Runner
from gamesearch.engines.meter import Halt, Meter
from gamesearch.engines.search import BOTTOMLESS, Move, Score, Search, below
from gamesearch.protocols import CHANCE, A, S
from gamesearch.rules import Rules
from gamesearch.values import LOSS, WIN, just_above, just_below


class PrunedSearch(Search[S, A]):
    prunes = True

    def __init__(
        self, rules: Rules[S, A], meter: Meter, root: S, seat: int, runner: Runner[S, A]
    ) -> None:
        super().__init__(rules, meter, root, seat)
        self._runner, self._begun = runner, False

    def score(self, state: S, depth: int, alpha: float = LOSS, beta: float = WIN) -> Score:
        if not self._begun:  # not before, when another call may still have the engine
            self._begun = True
            self._runner.begin()
        return self._runner.score(self.rules, self.meter, state, self.seat, depth, alpha, beta)

    def line(self, move: Move[S, A], score: Score, depth: int) -> tuple[A, ...]:
        former, move.sequel = move.sequel, []
        if move.state is not None and (depth > 1 or self.rules.has_extend):
            depth = below(depth)
            steps = self._expected_play(move.state, depth, score.value, iter(former))
            with suppress(Halt):
                self.meter.check_clock()
                longest = BOTTOMLESS_STEPS + (0 if depth == BOTTOMLESS else depth)
                for step in islice(steps, longest):
                    move.sequel.append(step)
        return (move.action, *(action for action, _ in move.sequel))

    def _expected_play(
        self, state: S, depth: int, value: float, former: Iterator[tuple[A, S]]
    ) -> Iterator[tuple[A, S]]:
        """Follow actions that are known to keep the value. The former line's cost no nodes."""
        while not self.rules.is_terminal(state) and state.player != CHANCE:
            extended = self.rules.has_extend and self.rules.extend(state)
            if depth == 0 and not extended:
                return
            known, left = next(former, None), depth if extended else below(depth)
            for action, forced in self._likely_actions(state, depth):
                if known is not None and known[0] == action:
                    step = known
                else:
                    step = action, self.apply(state, action)
                if forced or self._keeps(state, step[1], left, value):
                    break
            else:
                return
            if step is not known:
                former = iter(())
            yield step
            state, depth = step[1], left

    def _likely_actions(self, state: S, depth: int) -> Iterator[tuple[A, bool]]:
        """Each action, the table's first, and whether it is the only one."""
        rules = self.rules
        actions = list(rules.options(state) if rules.approximate else rules.actions(state))
        if len(actions) == 1:
            yield actions[0], True
            return
        # A key may fold symmetries, so the table's move only says what to check first.
        self._recalled(state, depth, LOSS, WIN)
        root = self._runner.root
        hints = [actions[actions.index(root.hint)]] if root.hinted and root.hint in actions else []
        yield from ((hint, False) for hint in hints)
        options = rules.options(state)
        yield from ((action, len(options) == 1) for action in options if action not in hints)

    def _keeps(self, state: S, child: S, depth: int, value: float) -> bool:
        """Whether `child` is known to be as good for the mover as `state`, which has `value`."""
        if state.player == self.seat:
            return value == LOSS or self._recalled(child, depth, just_below(value), value) >= value
        return value == WIN or self._recalled(child, depth, value, just_above(value)) <= value

    def _recalled(self, state: S, depth: int, alpha: float, beta: float) -> float:
        """The value if finding it takes no nodes, or else NaN, which compares false."""
        runner = self._runner
        runner.pose(state, self.seat, depth, alpha, beta)
        return runner.root.value if runner.advance(self.rules, 0) else float("nan")
