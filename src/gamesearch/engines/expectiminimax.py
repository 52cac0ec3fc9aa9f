"""Expectiminimax as the textbooks give it: every action and every outcome, with no shortcuts."""

from collections.abc import Callable, Generator, Hashable, Sequence

from gamesearch.engines.depth_first import DeepeningEngine
from gamesearch.engines.meter import Meter
from gamesearch.engines.search import Score, Search
from gamesearch.engines.unpruned import UnprunedSearch, recurse
from gamesearch.protocols import CHANCE, A, Chance, Evaluator, Game, S
from gamesearch.rules import Rules
from gamesearch.values import LOSS, WIN, expectation


class Expectiminimax(DeepeningEngine[S, A]):
    """The textbook search: no pruning, no table, and none of `key`, `bounds` or `candidates`.

    The player to move at the root maximises their utility, every other seat minimises it, and a
    chance state is worth the mean of its outcomes. Also exported as `Minimax`.

    Args:
        game: The rules.
        evaluator: Estimates states at the depth limit; by default, as the middle of the range.
        chance: Odds to reason with in place of the game's own.
        shortlist: Gives the actions worth trying in a state, in order. It may drop the best one.
        extend: True for a state to search through, such as one in mid-turn. It is not evaluated,
            and a decision in it costs no depth, except at the root.
    """

    def __init__(
        self,
        game: Game[S, A],
        evaluator: Evaluator[S] | None = None,
        *,
        chance: Chance[S, Hashable] | None = None,
        shortlist: Callable[[S], Sequence[A]] | None = None,
        extend: Callable[[S], bool] | None = None,
    ) -> None:
        rules = Rules(game, evaluator, chance, shortlist, extend=extend)
        super().__init__(
            rules, evaluator=evaluator, chance=chance, shortlist=shortlist, extend=extend
        )

    def _begin(self, meter: Meter, root: S, seat: int) -> Search[S, A]:
        return _FullSearch(self._rules, meter, root, seat)


Minimax = Expectiminimax


class _FullSearch(UnprunedSearch[S, A]):
    def expectiminimax(self, state: S, depth: int) -> Generator[tuple[S, int], Score, Score]:
        """Read `yield child, depth` as a recursive call."""
        rules = self.rules
        if rules.is_terminal(state):
            utility = rules.payoff(state, self.seat)
            return Score(utility, utility, utility)
        extended = rules.has_extend and rules.extend(state)
        if depth == 0 and not extended:
            return Score(rules.estimate(state, self.seat))

        scores = []
        if rules.mover(state) == CHANCE:
            odds = []
            for outcome, probability in rules.outcomes(state):
                if float(probability) > 0:
                    odds.append(float(probability))
                    scores.append((yield self.apply(state, outcome), depth))
            columns = zip(*((score.value, score.low, score.high) for score in scores), strict=True)
            value, low, high = (
                expectation(odds, column, len(odds), rules.bottom, rules.top) for column in columns
            )
            return Score(value, low, high)

        actions = list(rules.options(state))
        for action in actions:
            scores.append((yield self.apply(state, action), depth if extended else depth - 1))
        best = max if state.player == self.seat else min
        action, chosen = best(zip(actions, scores, strict=True), key=lambda pair: pair[1].value)
        low, high = best(score.low for score in scores), best(score.high for score in scores)
        return Score(chosen.value, low, high, line=(action, chosen.line))

    def score(self, state: S, depth: int, alpha: float = LOSS, beta: float = WIN) -> Score:
        return recurse(self.expectiminimax, state, depth)
