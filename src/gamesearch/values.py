"""The arithmetic of values, shared by every engine so that all of them round alike.

Inside a search a certain win is `WIN`, above any estimate, even one at the top of the utility
range. That is how a proven win beats an equal estimate. Users see the ends of the range.
"""

import math
from collections.abc import Sequence

WIN = math.inf
LOSS = -math.inf

NOT_A_NUMBER = TypeError, ValueError, OverflowError  # what `float` raises


def midpoint(low: float, high: float) -> float:
    return low / 2 + high / 2  # their sum might overflow


def clamp(value: float, low: float, high: float) -> float:
    return low if value < low else high if value > high else value


def just_above(value: float) -> float:
    return math.nextafter(value, WIN)


def just_below(value: float) -> float:
    return math.nextafter(value, LOSS)


def expectation(
    odds: Sequence[float], values: Sequence[float], count: int, bottom: float, top: float
) -> float:
    """The mean of `count` values: within their range, and a `WIN` or `LOSS` only if all are.

    Raising one value never lowers the result, rounding included. So bounds on the values give
    true bounds on their mean.
    """
    total, least, most = 0.0, WIN, LOSS
    for index in range(count):
        value = values[index]
        total += odds[index] * (bottom if value < bottom else top if value > top else value)
        if value < least:
            least = value
        if value > most:
            most = value
    return clamp(clamp(total, bottom, top), least, most)
