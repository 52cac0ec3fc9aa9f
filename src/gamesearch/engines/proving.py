"""Finding a true value with no horizon, by asking yes-or-no questions."""

from collections.abc import Sequence

from gamesearch.engines.search import BOTTOMLESS, Score, Search
from gamesearch.protocols import A, S
from gamesearch.values import LOSS, clamp, just_above, just_below, midpoint


def prove_best(
    search: Search[S, A], states: Sequence[S], low: float, high: float
) -> tuple[int, Score]:
    """Which of `states` is best, and its value, known to be from `low` to `high`.

    "Is one worth more than this?" prunes far more than "what is each worth?".
    """
    best, ceilings = 0, [high] * len(states)
    reached = LOSS  # what states[best] is proven to reach
    while reached < high:
        threshold = _threshold(search, low, high)
        # A chance value can be any number, so yes-or-no answers would close in on it slowly.
        beta = high if search.rules.has_chance else just_above(threshold)
        for index in sorted(range(len(states)), key=lambda index: index != best):
            if ceilings[index] <= threshold:
                continue
            value = search.score(states[index], BOTTOMLESS, threshold, beta).value
            if value < beta:
                ceilings[index] = value
            if value > threshold:
                best = index
                low = reached = value
                break
        high = max(ceilings)
    return best, Score(reached, reached, reached)


def _threshold(search: Search[S, A], low: float, high: float) -> float:
    """Halfway through what is open, but leaning outwards, where `bounds` answers soonest."""
    rules = search.rules
    if low >= high:
        return just_below(high)  # the value is known, but not which state has it
    if rules.has_chance:
        return low
    least, most = clamp(low, rules.bottom, rules.top), clamp(high, rules.bottom, rules.top)
    halfway = midpoint(least, most)
    if halfway <= rules.middle:
        threshold = min(halfway, midpoint(least, rules.middle))
    else:
        threshold = max(halfway, midpoint(most, rules.middle))
    return clamp(threshold, low, just_below(high))
