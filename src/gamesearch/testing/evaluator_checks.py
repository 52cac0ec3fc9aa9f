"""Checking that an evaluator speaks for the player that it is asked about.

Two mistakes are common: ignoring `player`, and getting the sign backwards. The first is plain to
see. The second takes statistics, so `_SignCheck` correlates estimates with the results of random
playouts. A sound evaluator may assume good play, and so foretell random play badly. Unless the
correlation is strongly negative, the evaluator must therefore also lose games to its own reverse.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from random import Random
from statistics import correlation, fmean
from typing import Any

from attrs import evolve, frozen

from gamesearch.arena.referee import final_utilities, roll
from gamesearch.errors import shown
from gamesearch.protocols import CHANCE
from gamesearch.rules import Rules
from gamesearch.testing.faults import Fault, Trace, errors_as_faults, tolerance

_MOST_PLAYOUTS, _MOST_PAIRS = 400, 1_000
_SAMPLES_PER_PLAYOUT, _ACTIONS_COMPARED = 8, 8
_EPSILON = 0.1  # the share of random moves in greedy play, so that a few lines cannot decide a test
_POSITIVE, _NEGATIVE, _STRONGLY_NEGATIVE = 0.1, -0.15, -0.3  # correlations
_SIGMAS = 4.0  # a finding counts if it is this many standard deviations from what luck would give

_Case = tuple[int, int]  # who is to move, and whom the estimate is for; just some may be backwards
_Policy = Callable[[Any, Random], Any]


def check_evaluator(
    rules: Rules[Any, Any], states: Collection[Trace], endings: list[Trace], moves: int, seed: int
) -> Iterator[str]:
    """Raises a `Fault`, or yields notes. Each sample of playouts may make `moves` moves."""
    cooperative = is_cooperative(rules, states)
    if rules.players > 1 and not cooperative:
        _check_player_matters(rules, [trace for trace in states if trace.player is not None])
    starts = [ending.history()[0] for ending in endings]
    yield from _SignCheck(rules, moves, seed, cooperative).check(starts)


def is_cooperative(rules: Rules[Any, Any], states: Collection[Trace]) -> bool:
    """Whether all seats always got the same utility, and not just because every game was drawn."""
    ends = {tuple(trace.values) for trace in states if trace.player is None}
    return all(len(set(end)) == 1 for end in ends) and any(end[0] != rules.middle for end in ends)


def _check_player_matters(rules: Rules[Any, Any], live: list[Trace]) -> None:
    margin = tolerance(rules)
    if any(max(trace.values) - min(trace.values) > margin for trace in live):
        return
    if all(abs(trace.values[0] - live[0].values[0]) <= margin for trace in live):
        return  # a constant takes no side
    trace = next(trace for trace in live if abs(trace.values[0] - rules.middle) > margin)
    raise Fault(
        "The evaluator ignores player",
        f"It gave every seat the same estimate in all {len(live):,} states tried: in "
        f"{shown(trace.state)}, {trace.values[0]:.6g}. Estimate the utility of `player`, who need "
        "not be the one to move. For two sides, negate the score for the other one.",
        trace,
    )


@frozen
class _Sample:
    """An estimate of one state in a playout, and the utility that the playout ended with."""

    playout: int
    trace: Trace
    case: _Case
    estimate: float
    result: float


class _SignCheck:
    def __init__(self, rules: Rules[Any, Any], moves: int, seed: int, cooperative: bool) -> None:
        self._rules, self._rng, self._cooperative = rules, Random(f"{seed} signs"), cooperative
        self._moves = self._moves_left = moves

    def check(self, starts: list[Trace]) -> Iterator[str]:
        samples = self._sample(starts, self._at_random)
        by_case: dict[_Case, list[_Sample]] = defaultdict(list)
        for sample in samples:
            by_case[sample.case].append(sample)
        fits = {case: fit for case in by_case if (fit := _correlation(by_case[case])) is not None}
        if not fits:
            yield "The evaluator's sign is unchecked: its estimates, or the results, did not vary."
            return
        wrong = {case for case in fits if fits[case] < _NEGATIVE}
        if wrong and max(fits.values()) > _POSITIVE:
            self._judge(wrong, fmean(fits[case] for case in wrong), samples)
        if (fit := fmean(fits.values())) < _POSITIVE and self._judge(None, fit, samples):
            yield "The evaluator played better reversed, but may just be no better than a guess."

    def _judge(self, cases: set[_Case] | None, fit: float, samples: list[_Sample]) -> bool:
        """Raise if the sign is backwards in `cases` (None for all), whose correlation is `fit`.

        Short of that, say whether the evaluator plays better with those cases reversed.
        """
        listed = [f"for player {asked} when {mover} moves" for mover, asked in sorted(cases or ())]
        when = f" in some cases ({'; '.join(listed)})" if listed else ""
        samples = [each for each in samples if cases is None or each.case in cases]
        games, misleads = len({each.playout for each in samples}), _misleads(samples)
        if misleads and fit < _STRONGLY_NEGATIVE and fit * math.sqrt(games) < -_SIGMAS:
            seen = f"Over {games} random games, higher estimates went with worse results{when}"
            raise self._fault(samples, seen)
        starts = [each.trace for each in samples]
        better, worse = self._play_pairs(starts, cases)
        if not _clearly_more(better, worse):
            return False
        if not misleads:
            # If it is backwards, its reverse plays well, and it will misjudge those games.
            earlier = [self._rng.choice(start.history()) for start in starts[:_MOST_PLAYOUTS]]
            policy = self._greedy(set(range(self._rules.players)), cases, epsilon=0)
            samples = self._sample(earlier, policy)
            samples = [each for each in samples if cases is None or each.case in cases]
            if not _misleads(samples):
                return True
        seen = f"With its sign reversed{when}, it did better in {better} games and worse in {worse}"
        raise self._fault(samples, seen)

    def _sample(self, starts: list[Trace], policy: _Policy) -> list[_Sample]:
        samples, self._moves_left = [], self._moves
        for number in range(_MOST_PLAYOUTS):
            start = starts[number % len(starts)]
            if (end := self._playout(start, self._rng, policy)) is None:
                break
            # Skip the first third of the game, of which an evaluator knows little.
            line = end.history()[start.length : -1]
            line = line[len(line) // 3 :]
            for trace in self._rng.sample(line, min(len(line), _SAMPLES_PER_PLAYOUT)):
                for seat in range(self._rules.players):
                    with errors_as_faults("An estimate outside the range", trace, "the evaluator"):
                        estimate = self._rules.estimate(trace.state, seat)
                    case = trace.state.player, seat
                    samples.append(_Sample(number, trace, case, estimate, end.values[seat]))
        return samples

    def _play_pairs(self, starts: list[Trace], cases: set[_Case] | None) -> tuple[int, int]:
        """Play pairs of games with one seed: the rivals reverse `cases`, and then one side does.

        Count how often that side did better in the second game, and how often worse.
        """
        better = worse = 0
        self._moves_left, seats = 2 * self._moves, set(range(self._rules.players))
        for _ in range(_MOST_PAIRS):
            start = self._rng.choice(self._rng.choice(starts).history())
            seat, seed = self._rng.randrange(len(seats)), self._rng.getrandbits(32)
            side = seats if self._cooperative else {seat}
            first = self._playout(start, Random(seed), self._greedy(seats - side, cases))
            second = self._playout(start, Random(seed), self._greedy(side, cases))
            if first is None or second is None:
                break
            better += second.values[seat] > first.values[seat]
            worse += second.values[seat] < first.values[seat]
            if _clearly_more(better, worse) or _clearly_more(worse, better):
                break
        return better, worse

    def _at_random(self, state: Any, rng: Random) -> Any:
        return rng.choice(self._rules.legal_actions(state))

    def _greedy(
        self, seats: set[int], cases: set[_Case] | None, epsilon: float = _EPSILON
    ) -> _Policy:
        """Epsilon-greedy play by the estimates, which `seats` reverse in `cases`."""
        rules = self._rules

        def worth(state: Any, mover: int) -> float:
            self._moves_left -= 1
            if rules.is_terminal(state):
                return rules.payoff(state, mover)
            estimate = rules.estimate(state, mover)
            reverse = mover in seats and (cases is None or (state.player, mover) in cases)
            return rules.middle - (estimate - rules.middle) if reverse else estimate

        def choose(state: Any, rng: Random) -> Any:
            if rng.random() < epsilon:
                return self._at_random(state, rng)
            actions = rules.legal_actions(state)
            some = rng.sample(actions, min(len(actions), _ACTIONS_COMPARED))
            return max(some, key=lambda action: worth(rules.apply(state, action), state.player))

        return choose

    def _playout(self, trace: Trace, rng: Random, policy: _Policy) -> Trace | None:
        """Play to the end of the game. Gives None if the moves run out first."""
        rules = self._rules
        while self._moves_left > 0:
            self._moves_left -= 1
            state = trace.state
            with errors_as_faults("A fault here or a move on", trace, "the rules or the evaluator"):
                if rules.is_terminal(state):
                    trace.values = final_utilities(rules, state)
                    return trace
                move = roll(rules, state, rng) if state.player == CHANCE else policy(state, rng)
                trace = trace.then(move)
                trace.state = rules.apply(state, move)
        return None

    def _fault(self, samples: list[_Sample], seen: str) -> Fault:
        def agreement(sample: _Sample) -> float:
            """Lowest for a very wrong estimate that few moves lead to, the best one to show."""
            middle = self._rules.middle
            return (sample.estimate - middle) * (sample.result - middle) / (sample.trace.length + 5)

        sample = min(samples, key=agreement)
        return Fault(
            "The evaluator has its sign backwards",
            f"{seen}. For example, it gave player {sample.case[1]} {sample.estimate:.3g} in "
            f"{shown(sample.trace.state)}, and that game ended at {sample.result:.3g}. Give more "
            "for a state that is better for `player`, whoever is to move. If it does, see whether "
            "utility is backwards.",
            sample.trace,
        )


def _correlation(samples: list[_Sample]) -> float | None:
    """Of the estimates with the results. It is None if either never varies."""
    estimates, results = [each.estimate for each in samples], [each.result for each in samples]
    # `correlation` has its own test for this, but rounding can make a constant pass it.
    varied = len(set(estimates)) > 1 and len(set(results)) > 1
    return correlation(estimates, results) if varied else None


def _misleads(samples: list[_Sample]) -> bool:
    """Whether the correlation is too negative to be luck, by Fisher's z. A state counts once."""
    repeats: dict[object, list[_Sample]] = defaultdict(list)
    for each in samples:
        repeats[each.trace.state, each.case].append(each)
    means = [evolve(own[0], result=fmean(each.result for each in own)) for own in repeats.values()]
    fit, states = _correlation(means), len({each.trace.state for each in samples})
    if fit is None or fit >= 0 or states <= 3:
        return False
    return math.atanh(min(-fit, 0.999)) * math.sqrt(states - 3) >= _SIGMAS


def _clearly_more(more: int, fewer: int) -> bool:
    """A sign test: whether `more` is over twice `fewer`, and by more than luck would give."""
    return more > 2 * fewer and more - fewer >= _SIGMAS * math.sqrt(more + fewer)
