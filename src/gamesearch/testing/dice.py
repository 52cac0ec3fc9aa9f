"""Checking a game's odds, and that its dice follow them."""

import math
from collections import Counter, defaultdict
from random import Random
from typing import Any

from gamesearch.errors import shown
from gamesearch.rules import Rules, optional_method, require_hashable
from gamesearch.testing.visits import Fault, Visit, blaming

_KIND = "sample disagrees with outcomes"
_SURPRISE = math.log(1e12)  # fair dice give a count this far out once in 10^12 times, or less

# Rolls in the first states with odds not met before, then in the first states, then in the rest.
_MANY_ROLLS, _STATES_WITH_MANY = 15_000, 4
_SOME_ROLLS, _STATES_WITH_SOME = 200, 150
_FEW_ROLLS = 4


class Dice:
    def __init__(self, rules: Rules[Any, Any], rng: Random) -> None:
        self._rules, self._rng = rules, rng
        self._sample: Any = optional_method(rules.game, "sample")
        self._states = 0
        self._rolled: dict[object, Counter[Any]] = {}  # by the odds that they should follow

    def read(self, visit: Visit) -> None:
        """Fill in the outcomes that can happen; of a game that only samples, one."""
        if self._sample is not None and not self._rules.has_chance:
            visit.offered, visit.odds = self._roll(visit, 1, self._rng), [1.0]
            return
        odds: dict[Any, float] = defaultdict(float)
        with blaming("Bad probabilities", visit, "outcomes"):
            for outcome, probability in self._rules.outcomes(visit.state):
                require_hashable("outcome", outcome)
                if probability > 0:
                    odds[outcome] += float(probability)
        visit.offered, visit.odds = list(odds), list(odds.values())

    def check_sample(self, visit: Visit) -> None:
        if self._sample is None:
            return
        self._states += 1
        if self._states <= _STATES_WITH_SOME:
            self._check_seeded(visit)
        if not self._rules.has_chance:
            return
        odds = dict(zip(visit.offered, visit.odds, strict=True))
        table = frozenset(odds.items())
        count = _SOME_ROLLS if self._states <= _STATES_WITH_SOME else _FEW_ROLLS
        if table not in self._rolled and len(self._rolled) < _STATES_WITH_MANY:
            count = _MANY_ROLLS
        rolled = Counter(self._roll(visit, count, self._rng))
        _compare(visit, odds, rolled, "")
        self._rolled.setdefault(table, Counter()).update(rolled)
        _compare(visit, odds, self._rolled[table], " and the states with the same odds")

    def _check_seeded(self, visit: Visit) -> None:
        seed = self._rng.getrandbits(32)
        if self._roll(visit, 10, Random(seed)) != self._roll(visit, 10, Random(seed)):
            raise Fault(
                "sample ignores its rng",
                f"In {shown(visit.state)} it gave different outcomes for equal seeds, so a game "
                "could not be played again. Draw only from the rng that it is given.",
                visit,
            )

    def _roll(self, visit: Visit, count: int, rng: Random) -> list[Any]:
        with blaming(_KIND, visit, "sample"):
            rolls = [self._sample(visit.state, rng) for _ in range(count)]
            require_hashable("outcome", rolls[0])
        return rolls


def _compare(visit: Visit, odds: dict[Any, float], rolled: Counter[Any], also: str) -> None:
    rolls = rolled.total()
    for outcome in [*rolled, *odds]:
        share, expected = rolled[outcome] / rolls, odds.get(outcome, 0.0)
        if expected == 0 or rolls * _divergence(share, expected) > _SURPRISE:
            raise Fault(
                _KIND,
                f"In {shown(visit.state)}{also}, sample gave {shown(outcome)} in "
                f"{rolled[outcome]:,} of {rolls:,} rolls ({share:.1%}), but outcomes gives it the "
                f"probability {expected:.1%}. Engines plan by outcomes and the referee rolls by "
                "sample, so make them agree, or leave sample out.",
                visit,
            )


def _divergence(share: float, expected: float) -> float:
    """Chernoff's bound: n rolls stray as far as `share` with odds below exp(-n * this)."""
    pairs = (share, expected), (1 - share, max(1 - expected, 1e-12))
    return sum(seen * math.log(seen / due) for seen, due in pairs if seen > 0)
