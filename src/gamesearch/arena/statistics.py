"""The statistics of matches. A score runs from 0 to 1, with a draw as a half.

The unit of evidence is the block (usually a pair of games), because games that share an opening
are not independent. The file holds the sequential test, the Elo scale, 95% confidence intervals,
the likelihoods that the test and the intervals rest on, and last the ratings of a tournament.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Literal

from attrs import field, frozen

from gamesearch.errors import UsageError, is_number, shown
from gamesearch.values import clamp

Verdict = Literal["elo0", "elo1"]
Interval = tuple[float, float]
ByScore = Mapping[float, float]  # a number for each score of a block, such as how often it came up

_TAIL = 0.025  # the chance that a 95% interval misses on one side
_Z = 1.959964  # the standard deviations of a normal distribution that leave that tail
_ELO_PER_LOG_ODDS = 400 / math.log(10)
_UNSEEN_COUNT = 1e-3  # given to a score that has not come up yet, so that it stays possible


@frozen
class Sprt:
    """Stops a match once it shows that `a` leads by `elo1`, or by no more than `elo0`.

    This is the sequential probability ratio test. After each pair of games it compares how likely
    the results are under the two leads, and it stops once one of them is much the likelier.

    Attributes:
        elo0: A lead too small to matter.
        elo1: A lead that matters. The nearer it is to `elo0`, the more games the test needs.
        alpha: The chance of accepting `elo1` when `elo0` is true.
        beta: The chance of accepting `elo0` when `elo1` is true.
        normalised: Take the bounds as normalised Elo, with which the games needed do not depend
            on how often games are drawn.
    """

    elo0: float = 0.0
    elo1: float = 20.0
    alpha: float = 0.05
    beta: float = 0.05
    normalised: bool = field(default=False, converter=bool)

    def __attrs_post_init__(self) -> None:
        ends, reach = (self.elo0, self.elo1), 100 if self.normalised else 1000
        if not (all(map(is_number, ends)) and -reach <= self.elo0 < self.elo1 <= reach):
            raise UsageError(
                f"A sequential test needs elo0 below elo1, both from {-reach} to {reach}, "
                f"not {shown(ends)}."
            )
        if not all(is_number(rate) and 0 < rate < 0.5 for rate in (self.alpha, self.beta)):
            raise UsageError("A sequential test's alpha and beta must be above 0 and below 0.5.")

    @property
    def limits(self) -> tuple[float, float]:
        """The log-likelihood ratios at which it accepts `elo0`, and `elo1`."""
        return math.log(self.beta / (1 - self.alpha)), math.log((1 - self.beta) / self.alpha)

    def llr(self, counts: Sequence[int]) -> float:
        """The log-likelihood ratio of `elo1` to `elo0`.

        Args:
            counts: How many pairs gave `a` 0, ½, 1, 1½ and 2 points; with more seats, it goes on.
        """
        if len(counts) < 3 or not all(is_number(count) and count >= 0 for count in counts):
            raise UsageError(f"Pass the counts of pairs, worst to best, not {shown(counts)}.")
        halves = len(counts) - 1
        scores = {points / halves: count for points, count in enumerate(counts)}
        if self.normalised:
            scale = math.sqrt(halves / 2) / (2 * _ELO_PER_LOG_ODDS)
            low, high = (_effect_likelihood(scores, elo * scale) for elo in (self.elo0, self.elo1))
        else:
            low, high = (_mean_likelihood(scores, score_of(elo)) for elo in (self.elo0, self.elo1))
        return high - low


def verdict_of(sprt: Sprt, llr: float) -> Verdict | None:
    low, high = sprt.limits
    return "elo0" if llr <= low else "elo1" if llr >= high else None


def elo_of(score: float) -> float:
    """The lead in Elo that gives this score. Each 400 Elo multiply the odds of winning by ten."""
    if not 0 < score < 1:
        return math.inf if score >= 1 else -math.inf
    return 400 * math.log10(score / (1 - score))


def score_of(elo: float) -> float:
    return 1 / (1 + math.pow(10, -elo / 400))


def short_of_perfect(score: float, games: int) -> float:
    """A perfect score has no finite Elo, so it counts as half a game short."""
    spare = 0.5 / max(games, 2)
    return clamp(score, spare, 1 - spare)


def score_interval(counts: ByScore) -> Interval:
    """The mean scores that a likelihood-ratio test does not reject. They stay within 0 to 1."""
    blocks = round(sum(counts.values()))
    if len(counts) == 1:
        return _interval_if_all_alike(next(iter(counts)), blocks, 0, 1)
    mean = sum(score * count for score, count in counts.items()) / blocks
    # A little above the usual chi-squared limit, which misses too often in short matches.
    drop = _Z * _Z / 2 * (1 + 2 / blocks)
    low = _bisect(lambda score: _mean_likelihood(counts, score) + drop, 0, mean, steps=24)
    high = _bisect(lambda score: -_mean_likelihood(counts, score) - drop, mean, 1, steps=24)
    return low, high


def blocks_to_tell(counts: ByScore) -> int:
    """The blocks with which these scores, in the same shares, would give an interval clear of ½.

    An even score never would. For that, it gives the blocks that would halve the interval.
    """
    blocks = round(sum(counts.values()))
    lead = abs(sum(score * count for score, count in counts.items()) / blocks - 0.5)
    if lead < 1e-12:
        return 4 * blocks
    if len(counts) == 1:  # the inverse of `_interval_if_all_alike`
        return math.floor(math.log(_TAIL) / math.log(0.5 / (0.5 + lead))) + 1
    # Each block adds the same evidence, and n of them must pass the `drop` of `score_interval`.
    evidence, half = -_mean_likelihood(counts, 0.5) / blocks, _Z * _Z / 2
    return math.ceil((half + math.sqrt(half * half + 8 * half * evidence)) / (2 * evidence))


def blocks_to_decide(sprt: Sprt, llr: float, blocks: int) -> int | None:
    """The blocks with which a sequential test would end, if its ratio goes on as it has so far."""
    return math.ceil(blocks * sprt.limits[llr > 0] / llr) if llr else None


def mean_interval(mean: float, squares: float, count: int, limit: float) -> Interval:
    """Student's t interval for values within ±`limit`. `squares` sums their squared deviations."""
    if squares <= (1e-12 * limit) ** 2:
        return _interval_if_all_alike(mean, count, -limit, limit)
    radius = _t_quantile(count - 1) * math.sqrt(squares / (count - 1) / count)
    return max(mean - radius, -limit), min(mean + radius, limit)


def _interval_if_all_alike(value: float, count: int, least: float, most: float) -> Interval:
    """Assume the worst: extreme values exist, and are just rare enough to have been missed."""
    rare = 1 - math.pow(_TAIL, 1 / count)
    return value - rare * (value - least), value + rare * (most - value)


def _t_quantile(degrees: int) -> float:
    """The t distribution's 97.5% point: exact for 1 or 2 degrees of freedom, else by a series."""
    if degrees <= 2:
        inside = 1 - 2 * _TAIL
        cauchy = math.tan(math.pi * inside / 2)
        return cauchy if degrees == 1 else inside * math.sqrt(2 / (1 - inside * inside))
    terms = (
        (_Z**3 + _Z) / 4,
        (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / 96,
        (3 * _Z**7 + 19 * _Z**5 + 17 * _Z**3 - 15 * _Z) / 384,
        (79 * _Z**9 + 776 * _Z**7 + 1482 * _Z**5 - 1920 * _Z**3 - 945 * _Z) / 92160,
    )
    return _Z + sum(term / math.pow(degrees, power) for power, term in enumerate(terms, 1))


def _mean_likelihood(counts: ByScore, mean: float) -> float:
    """The log-likelihood of the scores if their true mean is `mean`, with 0 as the best possible.

    It assumes no shape for their distribution, but takes the likeliest one that has this mean.
    That is called empirical likelihood, and Fishtest tests chess engines with it.
    """
    counts = _with_unseen(counts)
    return _log_likelihood(counts, _likeliest(counts, {score: score - mean for score in counts}))


def _effect_likelihood(counts: ByScore, effect: float) -> float:
    """The same, if the true mean is `effect` standard deviations above a half."""
    counts = _with_unseen(counts)
    odds = dict.fromkeys(counts, 1 / len(counts))
    # This condition is not linear. So solve a linear one that is near it, until the answer settles.
    for _ in range(20):
        mean = sum(each * score for score, each in odds.items())
        spread = math.sqrt(sum(each * (score - mean) ** 2 for score, each in odds.items()))
        offsets = {
            score: score - 0.5 - effect * (spread + (score - mean) ** 2 / spread) / 2
            for score in counts
        }
        if not min(offsets.values()) < 0 < max(offsets.values()):
            break
        former, odds = odds, _likeliest(counts, offsets)
        if max(abs(odds[score] - former[score]) for score in counts) < 1e-9:
            break
    return _log_likelihood(counts, odds)


def _with_unseen(counts: ByScore) -> ByScore:
    scores = sorted({0, 0.25, 0.5, 0.75, 1, *counts})
    return {score: counts.get(score) or _UNSEEN_COUNT for score in scores}


def _likeliest(counts: ByScore, offsets: ByScore) -> dict[float, float]:
    """The likeliest distribution under which the offsets average 0, by a Lagrange multiplier."""
    terms = [(counts[score], offset) for score, offset in offsets.items()]
    tilt = _bisect(
        lambda tilt: -sum(count * offset / (1 + tilt * offset) for count, offset in terms),
        -1 / max(offsets.values()),
        -1 / min(offsets.values()),
    )
    weights = {score: counts[score] / (1 + tilt * offset) for score, offset in offsets.items()}
    total = sum(weights.values())
    return {score: weight / total for score, weight in weights.items()}


def _log_likelihood(counts: ByScore, odds: ByScore) -> float:
    total = sum(counts.values())
    return sum(count * math.log(odds[score] * total / count) for score, count in counts.items())


def _bisect(rising: Callable[[float], float], low: float, high: float, steps: int = 50) -> float:
    """Find where a rising function crosses 0, without calling it at either end."""
    for _ in range(steps):
        middle = (low + high) / 2
        low, high = (middle, high) if rising(middle) < 0 else (low, middle)
    return (low + high) / 2


def fit_ratings(
    matches: Mapping[tuple[str, str], tuple[int, float, Interval]],
) -> dict[str, tuple[float, Interval]]:
    """Give each agent an Elo with its interval, or give nothing if the matches do not link them.

    `matches` holds the games between two agents, the first one's score, and that score's interval.
    In the Bradley-Terry model each agent has a strength, and the difference of two strengths is
    the log of the odds that the first agent wins. Newton's method finds the likeliest strengths.
    """
    names = list(dict.fromkeys(name for pair in matches for name in pair))
    linked = set(names[:1])
    while links := [(a, b) for a, b in matches if (a in linked) != (b in linked)]:
        linked.update(*links)
    if not names or len(linked) != len(names):
        return {}
    rows = [(names.index(a), names.index(b), *result) for (a, b), result in matches.items()]
    strengths = [0.0] * len(names)
    for _ in range(200):
        gradient = [0.0] * len(names)  # of the log-likelihood
        curvature = [[1.0] * len(names) for _ in names]  # the 1 in every cell pins the mean at 0
        for a, b, games, score, _ends in rows:
            expected = (1 + math.tanh((strengths[a] - strengths[b]) / 2)) / 2
            weight = games * expected * (1 - expected)
            for one, other, sign in (a, b, 1), (b, a, -1):
                gradient[one] += sign * (games * short_of_perfect(score, games) - games * expected)
                curvature[one][one] += weight
                curvature[one][other] -= weight
        inverse = _inverted(curvature)
        steps = [sum(map(float.__mul__, row, gradient)) for row in inverse]
        longest = max(map(abs, steps))
        shrink = max(1, longest)  # a long step could overshoot
        strengths = [old + step / shrink for old, step in zip(strengths, steps, strict=True)]
        if longest < 1e-9:
            break
    # The error in each match's points reaches a rating through the inverse of the curvature.
    errors = [(a, b, games * (high - low) / (2 * _Z)) for a, b, games, _, (low, high) in rows]
    ratings = {}
    for name, strength, row in zip(names, strengths, inverse, strict=True):
        variance = sum((row[a] - row[b]) ** 2 * (error * error) for a, b, error in errors)
        elo, margin = _ELO_PER_LOG_ODDS * strength, _ELO_PER_LOG_ODDS * _Z * math.sqrt(variance)
        ratings[name] = elo, (elo - margin, elo + margin)
    return ratings


def _inverted(matrix: list[list[float]]) -> list[list[float]]:
    """Invert by Gauss-Jordan elimination. A positive definite matrix needs no pivoting."""
    size = len(matrix)
    rows = [row + [float(i == j) for j in range(size)] for i, row in enumerate(matrix)]
    for index in range(size):
        pivot = [cell / rows[index][index] for cell in rows[index]]
        rows = [[cell - row[index] * p for cell, p in zip(row, pivot, strict=True)] for row in rows]
        rows[index] = pivot
    return [row[size:] for row in rows]
