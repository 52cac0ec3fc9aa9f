"""One call of AlphaBeta: scores come from the kernel, and lines from what it left in the table."""

from contextlib import suppress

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
        self._runner = runner

    def score(self, state: S, depth: int, alpha: float = LOSS, beta: float = WIN) -> Score:
        return self._runner.score(self.rules, self.meter, state, self.seat, depth, alpha, beta)

    def line(self, move: Move[S, A], score: Score, depth: int) -> tuple[A, ...]:
        """Follow actions that are known to keep the value. The last line's steps cost no nodes."""
        former, move.sequel = move.sequel, []
        state, depth = move.state, below(depth)
        steps = BOTTOMLESS_STEPS if depth == BOTTOMLESS else depth
        with suppress(Halt):
            for index in range(steps):
                if state is None or self.rules.is_terminal(state) or state.player == CHANCE:
                    break
                known = former[index] if index < len(former) else None
                step = self._keeping_step(state, depth, score.value, known)
                if step is None:
                    break
                if step is not known:
                    former = []
                move.sequel.append(step)
                state, depth = step[1], below(depth)
        return (move.action, *(action for action, _ in move.sequel))

    def _keeping_step(
        self, state: S, depth: int, value: float, known: tuple[A, S] | None
    ) -> tuple[A, S] | None:
        actions = list(self.rules.options(state))
        if len(actions) > 1:
            # A key may fold symmetries, so the table's move only says what to check first.
            self._recalled(state, depth, LOSS, WIN)
            root = self._runner.root
            if root.hinted and (hint := root.hint) in actions:
                actions.insert(0, actions.pop(actions.index(hint)))
        for action in actions:
            if known is not None and known[0] == action:
                step = known
            else:
                step = action, self.apply(state, action)
            if len(actions) == 1 or self._keeps(state, step[1], below(depth), value):
                return step
        return None

    def _keeps(self, state: S, child: S, depth: int, value: float) -> bool:
        """Whether `child` is known to be as good for the mover as `state`, which has `value`."""
        if state.player == self.seat:
            return value == LOSS or self._recalled(child, depth, just_below(value), value) >= value
        return value == WIN or self._recalled(child, depth, value, just_above(value)) <= value

    def _recalled(self, state: S, depth: int, alpha: float, beta: float) -> float:
        """The value if finding it takes no nodes, or else NaN, which compares false."""
        try:
            with self.meter.allowing(0):
                return self.score(state, depth, alpha, beta).value
        except Halt as halt:
            if halt.reason in ("seconds", "cancelled"):
                raise
            return float("nan")
