"""Max-n (Luckhardt and Irani, 1986): every seat maximises its own utility.

A state has a value for each seat, and the mover picks the action that is best for the mover. The
other seats get whatever that action gives them. So their values are proven only as far as they
hold for every action that the mover might still pick at a greater depth.
"""

from collections.abc import Generator, Hashable, Sequence
from typing import NamedTuple

from attrs import evolve

from gamesearch.engines.base import Halt, Meter
from gamesearch.engines.iterative_deepening import DeepeningEngine
from gamesearch.engines.minimax import recurse
from gamesearch.engines.root import UNSEARCHED, BestMove, Line, RootMove, Score, Search
from gamesearch.protocols import CHANCE, A, Chance, Evaluator, Game, S
from gamesearch.rules import Rules
from gamesearch.values import LOSS, WIN, clamp, expectation

_ROUNDING = 1e-13  # of the largest utility


class MaxN(DeepeningEngine[S, A]):
    """Searches games in which one player's gain need not be the others' loss.

    Every seat maximises its own utility, and a chance state is worth the mean of its outcomes.
    Ties go to the first action, so `rng` changes nothing. Only at the root does a player who is
    alone or ahead break them so as to finish the game. It does not prune, and ignores `key`,
    `bounds` and `candidates`.

    Args:
        game: The rules.
        evaluator: Estimates the states at the depth limit, and is called for every seat. Without
            one, they are all worth the middle of the utility range.
        chance: A model of the odds, to search with in place of the game's own.
    """

    def __init__(
        self,
        game: Game[S, A],
        evaluator: Evaluator[S] | None = None,
        *,
        chance: Chance[S, Hashable] | None = None,
    ) -> None:
        super().__init__(Rules(game, evaluator, chance), evaluator=evaluator, chance=chance)

    def _new_search(self, meter: Meter, root: S, seat: int) -> Search[S, A]:
        return _MaxNSearch(self._rules, meter, root, seat)

    def _new_root(self, search: Search[S, A], actions: list[A]) -> BestMove[S, A]:
        return _FirstBestMove(search, actions)


class _SeatScore(NamedTuple):
    """One seat's value at this depth, and proven bounds, which hold at every greater depth too."""

    value: float
    lower: float
    upper: float


class _Scores(NamedTuple):
    seats: Sequence[_SeatScore]
    line: Line = None


class _MaxNSearch(Search[S, A]):
    ties_to_first = True

    def maxn(self, state: S, depth: int) -> Generator[tuple[S, int], _Scores, _Scores]:
        """Read `yield child, depth` as a recursive call, as in `minimax.py`."""
        rules, seats = self.rules, range(self.rules.players)
        bottom, top = rules.bottom, rules.top
        if rules.is_terminal(state):
            utilities = [clamp(rules.payoff(state, seat), bottom, top) for seat in seats]
            return _Scores([_SeatScore(utility, utility, utility) for utility in utilities])
        if depth == 0:
            return _Scores([_SeatScore(rules.estimate(state, seat), bottom, top) for seat in seats])

        children, mover = [], rules.mover(state)
        if mover == CHANCE:
            odds = []
            for outcome, probability in rules.outcomes(state):
                if float(probability) > 0:
                    odds.append(float(probability))
                    children.append((yield self.apply(state, outcome), depth))
            return _Scores([_mean(odds, _column(children, seat), rules) for seat in seats])

        actions = list(rules.options(state))
        for action in actions:
            children.append((yield self.apply(state, action), depth - 1))
        own = _column(children, mover)
        chosen = _first_best(own, rules)
        contenders = [children[index] for index in _contenders(own, rules)]
        scores = [
            _either(children[chosen].seats[seat].value, _column(contenders, seat)) for seat in seats
        ]
        scores[mover] = _highest(own)
        return _Scores(scores, (actions[chosen], children[chosen].line))

    def score(self, state: S, depth: int, alpha: float = LOSS, beta: float = WIN) -> Score:
        found = recurse(self.maxn, state, depth)
        value, lower, upper = found.seats[self.seat]
        if lower == self.rules.top:
            value = lower = upper = WIN
        return Score(lower if self.to_the_end else value, lower, upper, found.line)


class _FirstBestMove(BestMove[S, A]):
    """Keeps the moves in order. It is solved once no depth could change the action or its value."""

    def iterate(self, depth: int, skipped: bool) -> bool:
        search, scores = self.search, []
        try:
            for move in self.moves:
                scores.append(search.score(search.after(move), depth - 1))
        except Halt:
            if self.best.score is UNSEARCHED and scores:
                chosen = _first_best(self._as_utilities(scores), search.rules)
                self.best = self.moves[chosen]
                self.best.record(Score(scores[chosen].value), 0)
            raise
        own = self._as_utilities(scores)
        chosen, (value, lower, upper) = _first_best(own, search.rules), _highest(own)
        if own[chosen].lower < lower - _margin(search.rules):
            lower = own[chosen].lower  # what another action proves is not proven of this one
        self.best = self.moves[chosen]
        self.best.record(evolve(scores[chosen], value=value, lower=lower, upper=upper), depth)
        self.solved = self.best.score.proven and _contenders(own, search.rules) == [chosen]
        self.rivals = dict(zip(self.moves, scores, strict=True))
        return True

    def choose(self, move: RootMove[S, A], rivals: dict[RootMove[S, A], Score | None]) -> None:
        self.best = move

    def _as_utilities(self, scores: list[Score]) -> list[_SeatScore]:
        top = self.search.rules.top
        return [_SeatScore(min(s.value, top), min(s.lower, top), min(s.upper, top)) for s in scores]


def _column(children: list[_Scores], seat: int) -> list[_SeatScore]:
    return [child.seats[seat] for child in children]


def _mean(odds: list[float], scores: list[_SeatScore], rules: Rules[S, A]) -> _SeatScore:
    columns = zip(*scores, strict=True)
    return _SeatScore(*(expectation(odds, c, len(odds), rules.bottom, rules.top) for c in columns))


def _highest(scores: list[_SeatScore]) -> _SeatScore:
    return _SeatScore(*map(max, zip(*scores, strict=True)))


def _either(value: float, scores: list[_SeatScore]) -> _SeatScore:
    """`value`, with bounds that hold whichever of `scores` the mover picks."""
    return _SeatScore(
        value, min(score.lower for score in scores), max(score.upper for score in scores)
    )


def _margin(rules: Rules[S, A]) -> float:
    """Means that differ only by rounding are tied, as the other seats' values hang on the tie."""
    return _ROUNDING * max(abs(rules.bottom), abs(rules.top)) if rules.has_chance else 0.0


def _first_best(own: list[_SeatScore], rules: Rules[S, A]) -> int:
    enough = max(score.value for score in own) - _margin(rules)
    return next(index for index, score in enumerate(own) if score.value >= enough)


def _contenders(own: list[_SeatScore], rules: Rules[S, A]) -> list[int]:
    """The actions that the mover might choose, at this depth or a greater one."""
    highest, margin = _highest(own), _margin(rules)
    indexes, earlier = [], LOSS
    for index, score in enumerate(own):
        if score.upper > earlier and score.upper >= highest.lower - margin:
            indexes.append(index)
        if score.lower >= highest.upper - margin:
            break
        earlier = max(earlier, score.lower)
    return indexes
