"""An *n-tuple* is a few cells, with a table that has a weight for every way of filling them.

On a grid the tuples are blocks and lines. Other tuples are grown while the network learns, one cell
at a time, out of the cells that best explain what it still gets wrong.
"""

import math
from collections.abc import Sequence

from attrs import field, frozen

from gamesearch.engines.layout import Unrolled
from gamesearch.learning.vectors import SINGLE, int_array, integers, reals, unchecked
from gamesearch.solving.memory import INT32, zeros

GROWN, LONGEST = 32, 6  # how many tuples are grown, and to how many cells
GROWN_TABLE = 2**13  # weights
OWN_RATE = 0.001
SHARED_RATE = 0.05
SHARED_PRIOR = 1.0
GROWN_RATE = 0.02
DOUBT = 20.0


@frozen
class Shape:
    """A tuple that slides over a grid. Its cells are at `offsets` from each of `anchors`."""

    offsets: tuple[int, ...] = field(converter=Unrolled)
    anchors: tuple[int, ...]
    values: int  # how many each cell has


class SlidingTuples:
    """Each place has its own table. They also share one, so a pattern is learned once for all."""

    def __init__(self, shape: Shape, contexts: int) -> None:
        self.offsets, self.values, self.anchors = shape.offsets, shape.values, shape.anchors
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
            squares[index] += error * error
            weights[index] += SHARED_RATE * rate * error / math.sqrt(SHARED_PRIOR + squares[index])
            weights[(1 + place) * self.table + index] += OWN_RATE * rate * error


class GrownTuples:
    """`members` begins with how many there are. Then each has LONGEST pairs of cell and stride."""

    def __init__(self, counts: Sequence[int], contexts: int) -> None:
        self.size, self.counts, self.contexts = len(counts), int_array(counts), contexts
        self.members = zeros(INT32, 1 + 2 * LONGEST * max(1, GROWN))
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
            squares[index] += error * error
            weights[index] += GROWN_RATE * rate * error / math.sqrt(SHARED_PRIOR + squares[index])

    def grow(
        self, examples: Sequence[int], errors: Sequence[float], count: int, first: int
    ) -> None:
        """Add a tuple that begins with the cell `first`. There are `count` rows of cells."""
        members, counts = unchecked(self.members), unchecked(self.counts)
        at, indexes = 1 + 2 * LONGEST * self.count(), integers(count)
        sums, seen = reals(GROWN_TABLE), reals(GROWN_TABLE)
        cell, stride, best = first, 1, -1.0
        for index in range(2 * LONGEST):  # Ctrl-C may have left some
            members[at + index] = 0
        for length in range(LONGEST):
            members[at + 2 * length], members[at + 2 * length + 1] = cell, stride
            for row in range(count):
                indexes[row] += examples[row * self.size + cell] * stride
            stride, chosen = stride * counts[cell], 0
            for other in range(1, self.size):
                room = stride * counts[other]
                if room > GROWN_TABLE or self.has(at, length, other) or length + 1 == LONGEST:
                    continue
                for row in range(count):
                    index = indexes[row] + examples[row * self.size + other] * stride
                    sums[index] += errors[row]
                    seen[index] += 1
                gain = 0.0
                for index in range(room):
                    gain += sums[index] * sums[index] / (seen[index] + DOUBT)
                    sums[index] = seen[index] = 0.0
                if gain > best:
                    chosen, best = other, gain
            if chosen == 0:
                break
            cell = chosen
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


_MEMBERS = Unrolled(range(LONGEST))
