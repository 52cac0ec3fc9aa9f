"""Minimax and expectiminimax, as the textbooks give them: every action and every outcome."""

from collections.abc import Callable, Generator, Hashable, Sequence
from typing import Any, TypeVar

from gamesearch.engines.base import MAX_NOISY, MAX_STEPS, Meter, line_too_long, never_quiet
from gamesearch.engines.iterative_deepening import DeepeningEngine
from gamesearch.engines.root import Score, Search
from gamesearch.protocols import CHANCE, A, Chance, Evaluator, Game, S
from gamesearch.rules import Rules
from gamesearch.values import LOSS, WIN, clamp, expectation

V = TypeVar("V")


class Expectiminimax(DeepeningEngine[S, A]):
    """The textbook search, with no pruning and no transposition table. It is also named `Minimax`.

    The player to move at the root maximises their utility, every other seat minimises it, and a
    chance state is worth the mean of its outcomes. It ignores `key`, `bounds` and `candidates`.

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
    ) -> None:
        super().__init__(
            Rules(game, evaluator, chance, shortlist, extend=extend, quiescence=quiescence),
            evaluator=evaluator,
            chance=chance,
            shortlist=shortlist,
            extend=extend,
            quiescence=quiescence,
        )

    def _new_search(self, meter: Meter, root: S, seat: int) -> Search[S, A]:
        return _MinimaxSearch(self._rules, meter, root, seat)


Minimax = Expectiminimax


class _MinimaxSearch(Search[S, A]):
    def expectiminimax(
        self, state: S, depth: int, noisy_line: tuple[S, ...] = ()
    ) -> Generator[tuple[Any, ...], Score, Score]:
        """Read `yield child, depth` as a recursive call: `recurse` makes it, and sends the result.

        A score's proven bounds are backed up in the same way as its value.
        """
        rules = self.rules
        if rules.is_terminal(state):
            utility = rules.payoff(state, self.seat)
            if self.to_the_end:
                utility = max(utility, rules.bottom)  # at least it is over
            return Score(utility, utility, utility)
        extended = rules.has_extend and rules.extend(state)
        if depth == 0 and not extended:
            if self.to_the_end:
                return Score(LOSS)
            if rules.has_quiescence:
                return (yield from self.quiesce(state, noisy_line))
            return Score(rules.estimate(state, self.seat))

        scores = []
        if rules.mover(state) == CHANCE:
            odds = []
            for outcome, probability in rules.outcomes(state):
                if float(probability) > 0:
                    odds.append(float(probability))
                    scores.append((yield self.apply(state, outcome), depth))
            columns = zip(
                *((score.value, score.lower, score.upper) for score in scores), strict=True
            )
            value, lower, upper = (
                expectation(odds, column, len(odds), rules.bottom, rules.top) for column in columns
            )
            return Score(value, lower, upper)

        actions = list(rules.options(state))
        for action in actions:
            scores.append((yield self.apply(state, action), depth if extended else depth - 1))
        best = max if state.player == self.seat else min
        action, chosen = best(zip(actions, scores, strict=True), key=lambda pair: pair[1].value)
        lower, upper = best(score.lower for score in scores), best(score.upper for score in scores)
        return Score(chosen.value, lower, upper, line=(action, chosen.line))

    def quiesce(self, state: S, line: tuple[S, ...]) -> Generator[tuple[Any, ...], Score, Score]:
        """The mover stands pat on the estimate, or takes a noisy action. It proves nothing."""
        rules = self.rules
        values = [rules.estimate(state, self.seat)]
        if rules.mover(state) != CHANCE and state not in line:
            for action in list(rules.noisy(state)):
                if len(line) == MAX_NOISY:
                    raise never_quiet(state)
                values.append((yield self.apply(state, action), 0, (*line, state)).value)
        best = max if state.player == self.seat else min
        return Score(clamp(best(values), rules.bottom, rules.top))

    def score(self, state: S, depth: int, alpha: float = LOSS, beta: float = WIN) -> Score:
        return recurse(self.expectiminimax, state, depth)


def recurse(function: Callable[..., Generator[Any, V, V]], *arguments: object) -> V:
    """Run a recursive function on a stack of our own, as Python's holds only about 1,000 calls.

    `function` is a generator that takes a state first. To call itself, it yields the arguments.
    """
    calls = [function(*arguments)]
    returned: V | None = None
    while True:
        try:
            request = next(calls[-1]) if returned is None else calls[-1].send(returned)
        except StopIteration as finished:
            calls.pop()
            answer: V = finished.value
            if not calls:
                return answer
            returned = answer
        else:
            if len(calls) > MAX_STEPS:
                raise line_too_long(request[0])
            calls.append(function(*request))
            returned = None
