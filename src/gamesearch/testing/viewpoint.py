"""Checking whose side an evaluator is on."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from random import Random
from statistics import correlation, fmean
from typing import Any, NamedTuple

from gamesearch.arena.referee import roll
from gamesearch.errors import shown
from gamesearch.protocols import CHANCE
from gamesearch.rules import Rules
from gamesearch.testing.visits import TOLERANCE, Fault, Visit, blaming
from gamesearch.values import clamp

_MOST_GAMES, _MOST_TRIALS = 400, 1_000
_SAMPLES_A_GAME = 8
_ACTIONS_WEIGHED = 8
_SLIPS = 0.1  # of the moves in a trial are random, so that a few lines cannot decide it
_RIGHT = 0.1  # an estimate that correlates this well with results is not tried in play
_PLAINLY_WRONG, _DAMNING = -0.15, -0.3
_SIGMAS = 4.0

Case = tuple[int, int]  # the state's player, and the seat asked about
Choose = Callable[[Any, Random], Any]


class _Sample(NamedTuple):
    game: int
    visit: Visit
    case: Case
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
    """An evaluator is backwards if it foretells the wrong winner, in many different states.

    Random games are weak evidence against an evaluator that assumes good play. So unless they are
    damning, they only raise a suspicion, which games played by the estimates must confirm.
    """

    def __init__(self, rules: Rules[Any, Any], steps: int, seed: int, partners: bool) -> None:
        self._rules, self._rng, self._partners = rules, Random(f"{seed} signs"), partners
        self._steps = self._left = steps

    def check(self, starts: list[Visit]) -> Iterator[str]:
        """Yields notes on what is short of a fault."""
        samples = self._sample(starts, self._at_random)
        by_case: dict[Case, list[_Sample]] = defaultdict(list)
        for each in samples:
            by_case[each.case].append(each)
        fits = {case: fit for case, own in by_case.items() if (fit := _fit(own)) is not None}
        if not fits:
            yield "The evaluator's sign is unchecked: its estimates, or the results, did not vary."
            return
        wrong = {case for case in fits if fits[case] < _PLAINLY_WRONG}
        if wrong and max(fits.values()) > _RIGHT:
            listed = (f"for player {asked} when {mover} moves" for mover, asked in sorted(wrong))
            fit = fmean(fits[case] for case in wrong)
            self._judge(wrong, fit, samples, f" in some cases ({'; '.join(listed)})")
        if (fit := fmean(fits.values())) < _RIGHT and self._judge(None, fit, samples, ""):
            yield "The evaluator played better reversed, but may just be no better than a guess."

    def _judge(
        self, cases: set[Case] | None, fit: float, samples: list[_Sample], when: str
    ) -> bool:
        """Raises if it is backwards in `cases`. Otherwise, whether it plays better reversed."""

        def suspect(found: list[_Sample]) -> list[_Sample]:
            return [each for each in found if cases is None or each.case in cases]

        found = suspect(samples)
        games, misleads = len({each.game for each in found}), _misleads(found)
        if misleads and fit < _DAMNING and fit * math.sqrt(games) < -_SIGMAS:
            seen = f"Over {games} random games, higher estimates went with worse results{when}"
            raise self._fault(found, seen)
        starts = [each.visit for each in found]
        better, worse = self._trials(starts, cases)
        if not _is_clear(better, worse):
            return False
        if not misleads:
            # It may foretell good play, which its mirror image would then be.
            earlier = [self._rng.choice(start.history()) for start in starts[:_MOST_GAMES]]
            choose = self._greedy(set(range(self._rules.players)), cases, slips=0)
            if not _misleads(found := suspect(self._sample(earlier, choose))):
                return True
        seen = f"Reversed{when}, it did better in {better} trial games, and worse in {worse}"
        raise self._fault(found, seen)

    def _sample(self, starts: list[Visit], choose: Choose) -> list[_Sample]:
        samples, self._left = [], self._steps
        for number in range(_MOST_GAMES):
            start = starts[number % len(starts)]
            if (last := self._play(start, self._rng, choose)) is None:
                break
            # An evaluator knows most late in the game. The last move is where the luck shows.
            earlier = last.history()[start.length : -1]
            earlier = earlier[len(earlier) // 3 :]
            for visit in self._rng.sample(earlier, min(len(earlier), _SAMPLES_A_GAME)):
                for seat in range(self._rules.players):
                    with blaming("An estimate outside the range", visit, "the evaluator"):
                        estimate = self._rules.estimate(visit.state, seat)
                    case = visit.state.player, seat
                    samples.append(_Sample(number, visit, case, estimate, last.values[seat]))
        return samples

    def _trials(self, starts: list[Visit], cases: set[Case] | None) -> tuple[int, int]:
        """How often a side did better, and worse, when it reversed `cases` than when rivals did."""
        better = worse = 0
        self._left, seats = 2 * self._steps, set(range(self._rules.players))
        for _ in range(_MOST_TRIALS):
            start = self._rng.choice(self._rng.choice(starts).history())
            seat, seed = self._rng.randrange(len(seats)), self._rng.getrandbits(32)
            side = seats if self._partners else {seat}
            given = self._play(start, Random(seed), self._greedy(seats - side, cases))
            mirrored = self._play(start, Random(seed), self._greedy(side, cases))
            if given is None or mirrored is None:
                break
            better += mirrored.values[seat] > given.values[seat]
            worse += mirrored.values[seat] < given.values[seat]
            if _is_clear(better, worse) or _is_clear(worse, better):
                break
        return better, worse

    def _at_random(self, state: Any, rng: Random) -> Any:
        return rng.choice(self._rules.legal_actions(state))

    def _greedy(
        self, reversers: set[int], cases: set[Case] | None, slips: float = _SLIPS
    ) -> Choose:
        rules = self._rules

        def worth(state: Any, mover: int) -> float:
            self._left -= 1
            if rules.is_terminal(state):
                return rules.payoff(state, mover)
            estimate = rules.estimate(state, mover)
            mirrored = mover in reversers and (cases is None or (state.player, mover) in cases)
            return rules.middle - (estimate - rules.middle) if mirrored else estimate

        def choose(state: Any, rng: Random) -> Any:
            if rng.random() < slips:
                return self._at_random(state, rng)
            actions = rules.legal_actions(state)
            weighed = rng.sample(actions, min(len(actions), _ACTIONS_WEIGHED))
            return max(weighed, key=lambda action: worth(rules.apply(state, action), state.player))

        return choose

    def _play(self, visit: Visit, rng: Random, choose: Choose) -> Visit | None:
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

    def _fault(self, samples: list[_Sample], seen: str) -> Fault:
        def misjudgement(sample: _Sample) -> float:
            middle = self._rules.middle
            return (sample.estimate - middle) * (sample.result - middle) / (sample.visit.length + 5)

        sample = min(samples, key=misjudgement)
        return Fault(
            "The evaluator has its sign backwards",
            f"{seen}. For one, it gave player {sample.case[1]} {sample.estimate:.3g} in "
            f"{shown(sample.visit.state)}, and that game ended at {sample.result:.3g}. Give more "
            "for a state that is better for `player`, whoever is to move. If it does, see whether "
            "utility is backwards.",
            sample.visit,
        )


def _fit(samples: list[_Sample]) -> float | None:
    """None if the estimates, or the results, are all alike."""
    estimates, results = [each.estimate for each in samples], [each.result for each in samples]
    # Asked directly, as rounding can make a constant seem to vary.
    varied = len(set(estimates)) > 1 and len(set(results)) > 1
    return correlation(estimates, results) if varied else None


def _misleads(samples: list[_Sample]) -> bool:
    """Whether arbitrary estimates would not be so wrong. A state counts once, by Fisher's z."""
    alike: dict[object, list[_Sample]] = defaultdict(list)
    for each in samples:
        alike[each.visit.state, each.case].append(each)
    fit = _fit([own[0]._replace(result=fmean(s.result for s in own)) for own in alike.values()])
    states = len({each.visit.state for each in samples})
    if fit is None or fit >= 0 or states <= 3:
        return False
    return math.atanh(min(-fit, 0.999)) * math.sqrt(states - 3) >= _SIGMAS


def _is_clear(more: int, fewer: int) -> bool:
    return more > 2 * fewer and more - fewer >= _SIGMAS * math.sqrt(more + fewer)
