"""Random numbers that are the same interpreted and compiled, and in every version of Python.

They are Park and Miller's: multiply, and take the remainder. The kernels do that in one line of
their own. `seeded` wraps it as a `random.Random`, for a game's `determinize` and `sample`.
"""

import operator
from bisect import bisect_right
from collections.abc import MutableSequence, Sequence
from itertools import accumulate
from random import Random
from typing import Any, TypeVar

T = TypeVar("T")

MODULUS = 2**31 - 1
MULTIPLIER = 48_271
FIRST_SEED = MODULUS // 3

# A seed is drawn from a kernel's stream, so with the same multiplier we would repeat that stream.
_OWN_MULTIPLIER = 742_938_285
_FEW = 2**16  # choices, among which one draw is as good as even
_BITS = 16  # of one draw that are used, where many are needed


class Generator:
    """The methods of `random.Random` that deal cards. Native mode compiles them as they stand."""

    def __init__(self, seed: int) -> None:
        self._state = seed

    def _draw(self) -> int:
        self._state = self._state * _OWN_MULTIPLIER % MODULUS
        return self._state

    def _below(self, count: int) -> int:
        if count <= _FEW:
            return self._draw() % count
        while (number := self.getrandbits(count.bit_length())) >= count:
            pass
        return number

    def random(self) -> float:
        return self._draw() / MODULUS

    def uniform(self, a: float, b: float) -> float:
        return a + (b - a) * self.random()

    def getrandbits(self, k: int) -> int:
        number = 0
        while k > 0:
            bits = min(k, _BITS)
            number, k = number << bits | self._draw() % (1 << bits), k - bits
        return number

    def randrange(self, start: int, stop: int | None = None, step: int = 1) -> int:
        low, high = (0, start) if stop is None else (start, stop)
        count = -((operator.index(low) - operator.index(high)) // step)
        if count <= 0:
            raise ValueError("empty range for randrange()")
        return low + step * self._below(count)

    def randint(self, a: int, b: int) -> int:
        return self.randrange(a, b + 1)

    def choice(self, seq: Sequence[T]) -> T:
        if len(seq) == 0:
            raise IndexError("Cannot choose from an empty sequence")
        return seq[self._below(len(seq))]

    def shuffle(self, x: MutableSequence[Any]) -> None:
        for last in range(len(x) - 1, 0, -1):
            other = self._below(last + 1)
            x[last], x[other] = x[other], x[last]

    def sample(
        self, population: Sequence[T], k: int, *, counts: Sequence[int] | None = None
    ) -> list[T]:
        if isinstance(population, set | frozenset | dict):
            raise TypeError("Population must be a sequence. For dicts or sets, use sorted(d).")
        if counts is None:
            return [population[place] for place in self._places(len(population), k)]
        if len(counts) != len(population):
            raise ValueError("The number of counts does not match the population")
        totals = list(accumulate(counts))
        return [population[bisect_right(totals, place)] for place in self._places(sum(counts), k)]

    def _places(self, count: int, k: int) -> list[int]:
        """The first `k` steps of a shuffle of `range(count)`, which may be too long to list."""
        if not 0 <= k <= count:
            raise ValueError("Sample larger than population or is negative")
        places: list[int] = []
        moved: dict[int, int] = {}
        for first in range(k):
            other = first + self._below(count - first)
            places.append(moved.get(other, other))
            moved[other] = moved.get(first, first)
        return places

    def choices(
        self,
        population: Sequence[T],
        weights: Sequence[float] | None = None,
        *,
        cum_weights: Sequence[float] | None = None,
        k: int = 1,
    ) -> list[T]:
        if weights is not None:
            return self._weighted(population, list(accumulate(weights)), k)
        if cum_weights is not None:
            return self._weighted(population, cum_weights, k)
        return [self.choice(population) for _ in range(k)]

    def _weighted(self, population: Sequence[T], totals: Sequence[float], k: int) -> list[T]:
        if len(totals) != len(population):
            raise ValueError("The number of weights does not match the population")
        if not totals[-1] > 0:
            raise ValueError("Total of weights must be greater than zero")
        return [population[bisect_right(totals, self.random() * totals[-1])] for _ in range(k)]


class _WholeGenerator(Generator, Random):  # type: ignore[misc]
    """`Random` builds its other methods, such as `gauss`, on those above."""

    gauss_next = None

    def seed(self, a: Any = None, version: int = 2) -> None:
        self._state, self.gauss_next = Random(a).randrange(1, MODULUS), None

    def getstate(self) -> tuple[Any, ...]:
        return self._state, self.gauss_next

    def setstate(self, state: tuple[Any, ...]) -> None:
        self._state, self.gauss_next = state

    def __reduce__(self) -> tuple[Any, ...]:
        return seeded, (self._state,), self.getstate()


def seeded(seed: int) -> Random:
    """A generator for a seed from 1 to `MODULUS - 1`. Compiled, it is a bare `Generator`."""
    return _WholeGenerator(seed)
