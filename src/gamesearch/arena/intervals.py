"""95% intervals, and the Elo scale."""

import math
from functools import cache

from gamesearch.arena.likelihood import Counts, bisect, given_mean

Z = 1.959964
_TAIL = 0.025

Interval = tuple[float, float]


def elo_of(score: float) -> float:
    if not 0 < score < 1:
        return math.inf if score >= 1 else -math.inf
    return 400 * math.log10(score / (1 - score))


def score_of(elo: float) -> float:
    return 1 / (1 + math.pow(10, -elo / 400))


def imperfect(score: float, games: int) -> float:
    """A perfect score has no finite Elo, so it counts as half a game short."""
    spare = 0.5 / max(games, 2)
    return min(max(score, spare), 1 - spare)


def score_interval(counts: Counts) -> Interval:
    """The means that a likelihood-ratio test does not reject. It stays within 0 to 1."""
    blocks = round(sum(counts.values()))
    if len(counts) == 1:
        return _if_all_alike(next(iter(counts)), blocks, 0, 1)
    mean = sum(score * count for score, count in counts.items()) / blocks
    # A little above the chi-squared limit, which alone covers too seldom in short matches.
    drop = Z * Z / 2 * (1 + 2 / blocks)
    low = bisect(lambda score: given_mean(counts, score) + drop, 0, mean, steps=24)
    high = bisect(lambda score: -given_mean(counts, score) - drop, mean, 1, steps=24)
    return low, high


def mean_interval(mean: float, squares: float, count: int, reach: float) -> Interval:
    """Student's, from the summed squared deviations of values that lie within `reach` of 0."""
    if squares <= (1e-12 * reach) ** 2:
        return _if_all_alike(mean, count, -reach, reach)
    radius = _student(count - 1) * math.sqrt(squares / (count - 1) / count)
    return max(mean - radius, -reach), min(mean + radius, reach)


def _if_all_alike(value: float, count: int, least: float, most: float) -> Interval:
    """Other values could be just rare enough to have been missed, and as extreme as can be."""
    rare = 1 - math.pow(_TAIL, 1 / count)
    return value - rare * (value - least), value + rare * (most - value)


@cache
def _student(degrees: int) -> float:
    """The t distribution's 97.5% point: in closed form, or from its expansion round Z."""
    if degrees <= 2:
        inside = 1 - 2 * _TAIL
        cauchy = math.tan(math.pi * inside / 2)
        return cauchy if degrees == 1 else inside * math.sqrt(2 / (1 - inside * inside))
    terms = (
        (Z**3 + Z) / 4,
        (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96,
        (3 * Z**7 + 19 * Z**5 + 17 * Z**3 - 15 * Z) / 384,
        (79 * Z**9 + 776 * Z**7 + 1482 * Z**5 - 1920 * Z**3 - 945 * Z) / 92160,
    )
    return Z + sum(term / math.pow(degrees, power) for power, term in enumerate(terms, 1))
