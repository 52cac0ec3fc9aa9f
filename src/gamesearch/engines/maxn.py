"""Max-n (Luckhardt and Irani, 1986): every seat maximises its own utility."""

from collections.abc import Generator, Hashable, Sequence
from typing import NamedTuple

from attrs import evolve

from gamesearch.engines.depth_first import DeepeningEngine
from gamesearch.engines.meter import Halt, Meter
from gamesearch.engines.questions import Choice, Finding
from gamesearch.engines.search import Line, Score, Search
from gamesearch.engines.unpruned import UnprunedSearch, recurse
from gamesearch.protocols import CHANCE, A, Chance, Evaluator, Game, S
from gamesearch.rules import Rules
from gamesearch.values import LOSS, WIN, clamp, expectation

_ROUNDING = 1e-13  # of the largest utility


class MaxN(DeepeningEngine[S, A]):
    """Searches games in which one player's gain need not be the others' loss.

    Every seat maximises its own utility, and a chance state is worth the mean of its outcomes.
    Ties go to the first action, at the root too, so `rng` changes nothing. It does not prune, and
    uses none of `key`, `bounds` or `candidates`.

    Args:
        game: The rules.
        evaluator: Asked for every seat at the depth limit; by default, the middle of the range.
        chance: Odds to reason with in place of the game's own.
    """

    def __init__(
        self,
        game: Game[S, A],
        evaluator: Evaluator[S] | None = None,
        *,
        chance: Chance[S, Hashable] | None = None,
    ) -> None:
        super().__init__(Rules(game, evaluator, chance), evaluator=evaluator, chance=chance)

    def _begin(self, meter: Meter, root: S, seat: int) -> Search[S, A]:
        return _MaxNSearch(self._rules, meter, root, seat)

    def _choice(self, search: Search[S, A], actions: list[A]) -> Choice[S, A]:
        return _FirstBest(search, actions)


class _Worth(NamedTuple):
    """One seat's value at this depth. At every greater depth it stays from `low` to `high`."""

    value: float
    low: float
    high: float


class _Prospect(NamedTuple):
    worths: Sequence[_Worth]  # one a seat
    line: Line = None


class _MaxNSearch(UnprunedSearch[S, A]):
    ties_to_first = True

    def maxn(self, state: S, depth: int) -> Generator[tuple[S, int], _Prospect, _Prospect]:
        """Read `yield child, depth` as a recursive call."""
        rules, seats = self.rules, range(self.rules.players)
        bottom, top = rules.bottom, rules.top
        if rules.is_terminal(state):
            utilities = [clamp(rules.payoff(state, seat), bottom, top) for seat in seats]
            return _Prospect([_Worth(utility, utility, utility) for utility in utilities])
        if depth == 0:
            return _Prospect([_Worth(rules.estimate(state, seat), bottom, top) for seat in seats])

        children, mover = [], rules.mover(state)
        if mover == CHANCE:
            odds = []
            for outcome, probability in rules.outcomes(state):
                if float(probability) > 0:
                    odds.append(float(probability))
                    children.append((yield self.apply(state, outcome), depth))
            return _Prospect([_mean(odds, _column(children, seat), rules) for seat in seats])

        actions = list(rules.options(state))
        for action in actions:
            children.append((yield self.apply(state, action), depth - 1))
        own = _column(children, mover)
        chosen = _first_best(own, rules)
        contenders = [children[index] for index in _contenders(own, rules)]
        worths = [
            _either(children[chosen].worths[seat].value, _column(contenders, seat))
            for seat in seats
        ]
        worths[mover] = _highest(own)
        return _Prospect(worths, (actions[chosen], children[chosen].line))

    def score(self, state: S, depth: int, alpha: float = LOSS, beta: float = WIN) -> Score:
        prospect = recurse(self.maxn, state, depth)
        value, low, high = prospect.worths[self.seat]
        if low == self.rules.top:
            value = low = high = WIN
        return Score(value, low, high, prospect.line)


class _FirstBest(Choice[S, A]):
    """The root, solved once no deeper pass could change the action or its value."""

    def look_ahead(self, depth: int, leaping: bool) -> bool:
        search, scores = self.search, []
        try:
            for move in self._moves:
                scores.append(search.score(search.after(move), depth - 1))
        except Halt:
            if self._best is None and scores:
                chosen = _first_best(self._worths(scores), search.rules)
                self._best = Finding(self._moves[chosen], Score(scores[chosen].value), 0)
            raise
        own = self._worths(scores)
        chosen, (value, low, high) = _first_best(own, search.rules), _highest(own)
        if own[chosen].low < low - _margin(search.rules):
            low = own[chosen].low  # what the best action proves is not proven of this one
        score = evolve(scores[chosen], value=value, low=low, high=high)
        self._best = Finding(self._moves[chosen], score, depth)
        self.solved = score.proven and _contenders(own, search.rules) == [chosen]
        return True

    def _worths(self, scores: list[Score]) -> list[_Worth]:
        top = self.search.rules.top
        return [_Worth(*(min(end, top) for end in (s.value, s.low, s.high))) for s in scores]


def _column(prospects: list[_Prospect], seat: int) -> list[_Worth]:
    return [prospect.worths[seat] for prospect in prospects]


def _mean(odds: list[float], worths: list[_Worth], rules: Rules[S, A]) -> _Worth:
    columns = zip(*worths, strict=True)
    return _Worth(*(expectation(odds, c, len(odds), rules.bottom, rules.top) for c in columns))


def _highest(worths: list[_Worth]) -> _Worth:
    return _Worth(*map(max, zip(*worths, strict=True)))


def _either(value: float, worths: list[_Worth]) -> _Worth:
    return _Worth(value, min(worth.low for worth in worths), max(worth.high for worth in worths))


def _margin(rules: Rules[S, A]) -> float:
    """Means that differ only by rounding are tied, as the other seats' values hang on the tie."""
    return _ROUNDING * max(abs(rules.bottom), abs(rules.top)) if rules.has_chance else 0.0


def _first_best(own: list[_Worth], rules: Rules[S, A]) -> int:
    enough = max(worth.value for worth in own) - _margin(rules)
    return next(index for index, worth in enumerate(own) if worth.value >= enough)


def _contenders(own: list[_Worth], rules: Rules[S, A]) -> list[int]:
    """The actions that the mover might choose, at this depth or a greater one."""
    highest, margin = _highest(own), _margin(rules)
    indexes, earlier = [], LOSS
    for index, worth in enumerate(own):
        if worth.high > earlier and worth.high >= highest.low - margin:
            indexes.append(index)
        if worth.low >= highest.high - margin:
            break
        earlier = max(earlier, worth.low)
    return indexes
