"""Checking whose side an evaluator is on."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection
from random import Random
from statistics import StatisticsError, correlation
from typing import Any, NamedTuple

from gamesearch.arena.referee import roll
from gamesearch.errors import shown
from gamesearch.protocols import CHANCE
from gamesearch.rules import Rules
from gamesearch.testing.visits import TOLERANCE, Fault, Visit, blaming
from gamesearch.values import clamp

_MOST_GAMES, _MOST_TRIALS = 400, 300
_SAMPLES_A_GAME = 8
_ACTIONS_WEIGHED = 8
_RIGHT = 0.1  # an estimate that correlates this well with results is not tried in play
_PLAINLY_WRONG = -0.15
_SIGMAS = 4.0

Case = tuple[int, int]  # the state's player, and the seat asked about


class _Sample(NamedTuple):
    visit: Visit
    estimate: float
    result: float


def check_player_matters(rules: Rules[Any, Any], visits: Collection[Visit]) -> None:
    tolerance = TOLERANCE * (rules.top - rules.bottom)
    live = [visit for visit in visits if visit.player is not None]
    if rules.players == 1 or not live or is_cooperative(rules, visits):
        return
    if any(max(visit.values) - min(visit.values) > tolerance for visit in live):
        return
    if all(abs(visit.values[0] - live[0].values[0]) <= tolerance for visit in live):
        return  # a constant takes no side
    visit = next(visit for visit in live if abs(visit.values[0] - rules.middle) > tolerance)
    raise Fault(
        "The evaluator ignores player",
        f"It gave every seat the same estimate in all {len(live):,} states tried: in "
        f"{shown(visit.state)}, {visit.values[0]:.6g}. Estimate the utility of `player`, who need "
        "not be the one to move. For two sides, negate the score for the other one.",
        visit,
    )


def is_cooperative(rules: Rules[Any, Any], visits: Collection[Visit]) -> bool:
    """Whether all seats always fared alike, and not just by drawing."""
    ends = {tuple(visit.values) for visit in visits if visit.player is None}
    return all(len(set(end)) == 1 for end in ends) and any(end[0] != rules.middle for end in ends)


class SignTest:
    """An evaluator is backwards if it foretells the wrong winner, and plays better reversed.

    Random games are weak evidence against an evaluator that assumes good play, so they only raise
    the suspicion, which games played by the estimates must then confirm.
    """

    def __init__(self, rules: Rules[Any, Any], steps: int, seed: int) -> None:
        self._rules, self._rng = rules, Random(f"{seed} signs")
        self._steps = self._left = steps

    def check(self, starts: list[Visit]) -> bool:
        """False if too few games finished, with different results, to tell."""
        samples = self._sample(starts)
        fits = {case: _correlation(found) for case, found in samples.items()}
        known = {case: fit for case, fit in fits.items() if fit is not None}
        wrong = {case for case, fit in known.items() if fit < _PLAINLY_WRONG}
        suspects: list[set[Case] | None] = []
        if known and sum(known.values()) / len(known) < _RIGHT:
            suspects.append(None)  # every case
        if wrong and any(fit > _RIGHT for fit in known.values()):
            suspects.insert(0, wrong)
        for cases in suspects:
            found = [(case, each) for case in cases or known for each in samples[case]]
            better, worse = self._trials([each.visit for _, each in found], cases)
            if _is_clear(better, worse):
                raise self._fault(found, cases, better, worse)
        return bool(known)

    def _sample(self, starts: list[Visit]) -> dict[Case, list[_Sample]]:
        samples: dict[Case, list[_Sample]] = defaultdict(list)
        for number in range(_MOST_GAMES):
            last = self._play(starts[number % len(starts)], self._rng, self._at_random)
            if last is None:
                break
            # An evaluator knows most late in the game. The last move is where the luck shows.
            earlier = last.history()[:-1]
            earlier = earlier[len(earlier) // 3 :]
            for visit in self._rng.sample(earlier, min(len(earlier), _SAMPLES_A_GAME)):
                for seat in range(self._rules.players):
                    with blaming("An estimate outside the range", visit, "the evaluator"):
                        estimate = self._rules.estimate(visit.state, seat)
                    found = _Sample(visit, estimate, last.values[seat])
                    samples[visit.state.player, seat].append(found)
        return samples

    def _trials(self, starts: list[Visit], cases: set[Case] | None) -> tuple[int, int]:
        """How often a seat did better, and worse, against random play with `cases` reversed."""
        better = worse = 0
        self._left = 2 * self._steps
        for _ in range(_MOST_TRIALS):
            history = self._rng.choice(starts).history()
            start = self._rng.choice(history)
            seat, seed = self._rng.randrange(self._rules.players), self._rng.getrandbits(32)
            given = self._play(start, Random(seed), self._greedy(seat, set()))
            mirrored = self._play(start, Random(seed), self._greedy(seat, cases))
            if given is None or mirrored is None:
                break
            better += mirrored.values[seat] > given.values[seat]
            worse += mirrored.values[seat] < given.values[seat]
            if _is_clear(better, worse) or _is_clear(worse, better):
                break
        return better, worse

    def _at_random(self, state: Any, rng: Random) -> Any:
        return rng.choice(self._rules.legal_actions(state))

    def _greedy(self, seat: int, cases: set[Case] | None) -> Callable[[Any, Random], Any]:
        rules = self._rules

        def worth(state: Any) -> float:
            self._left -= 1
            if rules.is_terminal(state):
                return rules.payoff(state, seat)
            estimate = rules.estimate(state, seat)
            mirrored = cases is None or (state.player, seat) in cases
            return 2 * rules.middle - estimate if mirrored else estimate

        def choose(state: Any, rng: Random) -> Any:
            if state.player != seat:
                return self._at_random(state, rng)
            actions = rules.legal_actions(state)
            weighed = rng.sample(actions, min(len(actions), _ACTIONS_WEIGHED))
            return max(weighed, key=lambda action: worth(rules.apply(state, action)))

        return choose

    def _play(
        self, visit: Visit, rng: Random, choose: Callable[[Any, Random], Any]
    ) -> Visit | None:
        """The game's end, or None if the steps run out."""
        rules = self._rules
        while self._left > 0:
            self._left -= 1
            state = visit.state
            with blaming("A fault here or a move on", visit, "the rules or the evaluator"):
                if rules.is_terminal(state):
                    payoffs = (rules.payoff(state, seat) for seat in range(rules.players))
                    visit.values = [clamp(each, rules.bottom, rules.top) for each in payoffs]
                    return visit
                move = roll(rules, state, rng) if state.player == CHANCE else choose(state, rng)
                following = visit.then(move)
                following.state = rules.apply(state, move)
            visit = following
        return None

    def _fault(
        self, found: list[tuple[Case, _Sample]], cases: set[Case] | None, better: int, worse: int
    ) -> Fault:
        def misjudgement(item: tuple[Case, _Sample]) -> float:
            sample, middle = item[1], self._rules.middle
            return (sample.estimate - middle) * (sample.result - middle) / (sample.visit.length + 5)

        (_, seat), sample = min(found, key=misjudgement)
        when = ""
        if cases is not None:
            listed = (f"for player {asked} when {mover} moves" for mover, asked in sorted(cases))
            when = f" in some cases ({'; '.join(listed)})"
        return Fault(
            "The evaluator has its sign backwards",
            f"Reversed{when}, it did better in {better} trial games, and worse in {worse}. For "
            f"one, it gave player {seat} {sample.estimate:.3g} in {shown(sample.visit.state)}, and "
            f"that game ended at {sample.result:.3g}. Give more for a state that is better for "
            "`player`, whoever is to move. If it does, see whether utility is backwards.",
            sample.visit,
        )


def _correlation(samples: list[_Sample]) -> float | None:
    try:
        return correlation([each.estimate for each in samples], [each.result for each in samples])
    except StatisticsError:  # too few, or all alike
        return None


def _is_clear(more: int, fewer: int) -> bool:
    return more > 2 * fewer and more - fewer >= _SIGMAS * math.sqrt(more + fewer)
