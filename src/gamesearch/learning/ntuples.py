"""An *n-tuple* is a few cells, with a table that has a weight for every way of filling them.

On a grid the tuples are blocks and lines. Other tuples are grown while the network learns, one cell
at a time, out of the cells that best explain what it still gets wrong.
"""

import math
from collections.abc import Sequence
from typing import Any

from attrs import frozen

from gamesearch.engines.layout import Unrolled
from gamesearch.learning.vectors import SINGLE, int_array, integers, reals, unchecked
from gamesearch.solving.memory import INT32, zeros

GROWN, LONGEST = 32, 6  # how many tuples are grown, and to how many cells
GROWN_TABLE = 2**13  # weights
_MEMBERS = Unrolled(range(LONGEST))
_OWN_RATE = 0.25  # for all the tuples together
_SHARED_RATE, _GROWN_RATE = 0.05, 0.01  # at first. See `_nudge`
_DOUBT = 20.0  # so many examples with no error are added to each pattern's own


@frozen
class Shape:
    """A tuple that slides over a grid. Its cells are at `offsets` from each of `anchors`."""

    offsets: tuple[int, ...]
    anchors: tuple[int, ...]
    values: int  # how many each cell has


class SlidingTuples:
    """Each place has its own table. They also share one, so a pattern is learned once for all."""

    def __init__(self, shape: Shape, contexts: int, in_all: int) -> None:
        self.own_rate = _OWN_RATE / (in_all + GROWN)
        self.offsets, self.values = Unrolled(shape.offsets), shape.values
        self.count, self.table = len(shape.anchors), contexts * shape.values ** len(shape.offsets)
        self.places = int_array(shape.anchors)
        self.weights = zeros(SINGLE, (1 + self.count) * self.table)
        self.squares = zeros(SINGLE, self.table)

    def index(self, cells: Sequence[int], context: int, place: int) -> int:
        anchor, index = unchecked(self.places)[place], context
        for offset in self.offsets:
            index = index * self.values + cells[anchor + offset]
        return index

    def total(self, cells: Sequence[int], context: int) -> float:
        weights, total = unchecked(self.weights), 0.0
        for place in range(self.count):
            index = self.index(cells, context, place)
            total += weights[index] + weights[(1 + place) * self.table + index]
        return total

    def adjust(self, cells: Sequence[int], context: int, error: float, rate: float) -> None:
        weights, squares = unchecked(self.weights), unchecked(self.squares)
        for place in range(self.count):
            index = self.index(cells, context, place)
            _nudge(weights, squares, index, error, _SHARED_RATE * rate)
            weights[(1 + place) * self.table + index] += self.own_rate * rate * error


class GrownTuples:
    """`members` begins with how many there are. Then each has LONGEST pairs of cell and stride."""

    def __init__(self, counts: Sequence[int], contexts: int) -> None:
        self.size, self.counts, self.contexts = len(counts), int_array(counts), contexts
        self.members = zeros(INT32, 1 + 2 * LONGEST * GROWN)
        self.weights = zeros(SINGLE, GROWN * contexts * GROWN_TABLE)
        self.squares = zeros(SINGLE, len(self.weights))

    def count(self) -> int:
        return int(unchecked(self.members)[0])

    def index(self, cells: Sequence[int], context: int, number: int) -> int:
        members, first = unchecked(self.members), 1 + 2 * LONGEST * number
        index = (number * self.contexts + context) * GROWN_TABLE
        for member in _MEMBERS:
            index += cells[members[first + 2 * member]] * members[first + 2 * member + 1]
        return index

    def total(self, cells: Sequence[int], context: int) -> float:
        weights, total = unchecked(self.weights), 0.0
        for number in range(self.count()):
            total += weights[self.index(cells, context, number)]
        return total

    def adjust(self, cells: Sequence[int], context: int, error: float, rate: float) -> None:
        weights, squares = unchecked(self.weights), unchecked(self.squares)
        for number in range(self.count()):
            index = self.index(cells, context, number)
            _nudge(weights, squares, index, error, _GROWN_RATE * rate)

    def grow(
        self, examples: Sequence[int], errors: Sequence[float], count: int, first: int
    ) -> None:
        """Add a tuple that begins with the cell `first`. There are `count` rows of examples."""
        members, counts = unchecked(self.members), unchecked(self.counts)
        at, indexes = 1 + 2 * LONGEST * self.count(), integers(count)
        for index in range(2 * LONGEST):  # Ctrl-C may have left some
            members[at + index] = 0
        sums, seen = reals(GROWN_TABLE), reals(GROWN_TABLE)
        cell, stride, best = first, 1, -1.0
        for length in range(LONGEST):
            members[at + 2 * length], members[at + 2 * length + 1] = cell, stride
            for row in range(count):
                indexes[row] += examples[row * self.size + cell] * stride
            stride, cell = stride * counts[cell], 0
            for other in range(1, self.size if length + 1 < LONGEST else 0):
                room = stride * counts[other]
                if room > GROWN_TABLE or self.has(at, length, other):
                    continue
                for row in range(count):
                    index = indexes[row] + examples[row * self.size + other] * stride
                    sums[index] += errors[row]
                    seen[index] += 1
                gain = 0.0  # by how much a table of the mean errors would lower the squared error
                for index in range(room):
                    gain += sums[index] * sums[index] / (seen[index] + _DOUBT)
                    sums[index] = seen[index] = 0.0
                if gain > best:
                    cell, best = other, gain
            if cell == 0:
                break
        members[0] += 1

    def is_sound(self) -> bool:
        """Whether every index lies in its table."""
        cells, strides, counts = self.members[1::2], self.members[2::2], self.counts
        if not (0 <= self.count() <= GROWN and min(self.members) >= 0 and max(cells) < self.size):
            return False
        reaches = [(counts[cell] - 1) * stride for cell, stride in zip(cells, strides, strict=True)]
        return all(sum(reaches[n * LONGEST :][:LONGEST]) < GROWN_TABLE for n in range(GROWN))

    def has(self, at: int, last: int, cell: int) -> bool:
        members = unchecked(self.members)
        return any(members[at + 2 * member] == cell for member in range(last + 1))


def _nudge(weights: Any, squares: Any, index: int, error: float, rate: float) -> None:
    """AdaGrad: a weight takes smaller steps as the squares of its errors add up.

    That also keeps it stable if its pattern shows in many places at once, as empty squares do.
    """
    squares[index] += max(error * error, 0.1)
    weights[index] += rate * error / math.sqrt(1 + squares[index])
