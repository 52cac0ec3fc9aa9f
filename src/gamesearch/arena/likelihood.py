"""How likely a set of block scores is, at best, under a hypothesis about their distribution.

This is the empirical likelihood that Fishtest's sequential tests rest on. Scores run from 0 to 1.
"""

import math
from collections.abc import Callable, Mapping

Counts = Mapping[float, float]

_TRACE = 1e-3  # of a count, so that scores not yet seen remain possible
_STEPS = 50


def bisect(rising: Callable[[float], float], low: float, high: float, steps: int = _STEPS) -> float:
    """Where a rising function crosses 0. It is never called at the ends."""
    for _ in range(steps):
        middle = (low + high) / 2
        low, high = (middle, high) if rising(middle) < 0 else (low, middle)
    return (low + high) / 2


def given_mean(counts: Counts, mean: float) -> float:
    """The log-likelihood, less its greatest possible value, if the true mean is `mean`."""
    counts = _with_traces(counts)
    return _log_ratio(counts, _tilted(counts, {score: score - mean for score in counts}))


def given_effect(counts: Counts, effect: float) -> float:
    """The same, if the true mean is `effect` standard deviations above a half."""
    counts = _with_traces(counts)
    odds = dict.fromkeys(counts, 1 / len(counts))
    # The constraint is not linear, so solve it as linearised round the last answer, repeatedly.
    for _ in range(20):
        mean = sum(each * score for score, each in odds.items())
        spread = math.sqrt(sum(each * (score - mean) ** 2 for score, each in odds.items()))
        offsets = {
            score: score - 0.5 - effect * (spread + (score - mean) ** 2 / spread) / 2
            for score in counts
        }
        if not min(offsets.values()) < 0 < max(offsets.values()):
            break
        former, odds = odds, _tilted(counts, offsets)
        if max(abs(odds[score] - former[score]) for score in counts) < 1e-9:
            break
    return _log_ratio(counts, odds)


def _with_traces(counts: Counts) -> Counts:
    return {
        score: counts.get(score) or _TRACE for score in sorted({0, 0.25, 0.5, 0.75, 1, *counts})
    }


def _tilted(counts: Counts, offsets: Counts) -> dict[float, float]:
    """The likeliest distribution under which the offsets average 0."""
    terms = [(counts[score], offset) for score, offset in offsets.items()]
    tilt = bisect(
        lambda tilt: -sum(count * offset / (1 + tilt * offset) for count, offset in terms),
        -1 / max(offsets.values()),
        -1 / min(offsets.values()),
    )
    weights = {score: counts[score] / (1 + tilt * offset) for score, offset in offsets.items()}
    total = sum(weights.values())
    return {score: weight / total for score, weight in weights.items()}


def _log_ratio(counts: Counts, odds: Counts) -> float:
    total = sum(counts.values())
    return sum(count * math.log(odds[score] * total / count) for score, count in counts.items())
