"""Reading a state as a row of *cells*, each of which holds a small number.

A cell is a square of the board, a card, a counter, or any other part that can vary. Cells of one
kind form a `Group`. Its *sources* add codes to the cells, and it then numbers the sums. So a board
that is kept as two sets of squares is read just as one that is kept as a string.

All these classes are plain data, which `survey.py` works out and a file can hold.
"""

import math
from collections.abc import Sequence
from typing import Any, Literal

from attrs import field, frozen

from gamesearch.engines.layout import Unrolled
from gamesearch.learning.codes import Path, code, code_at, follow, is_mapping, is_ordered
from gamesearch.learning.rules import LearnerRules
from gamesearch.learning.vectors import as_tuple, integers
from gamesearch.protocols import CHANCE

View = Literal["state", "key", "cells"]

MOST_VALUES = 127  # of one cell, so that it fits in a byte
MOBILITY, _MOST_MOBILITY = 1, 100


def _numbered(codes: Sequence[int]) -> dict[int, int]:
    return {each: number for number, each in enumerate(codes)}


@frozen
class Single:
    """One value, such as whose turn it is. A float is first multiplied by `scale`."""

    path: Path
    scale: float = 1.0
    size = 1

    def add(self, state: Any, cells: list[int], start: int) -> None:
        value = follow(state, self.path)
        if self.scale != 1.0 and isinstance(value, int | float):
            cells[start] += code(value * self.scale)
        else:
            cells[start] += code(value)


@frozen
class Row:
    """A tuple, a list or a string, with a cell for each item."""

    path: Path
    size: int

    def add(self, state: Any, cells: list[int], start: int) -> None:
        _add_items(follow(state, self.path), self.size, cells, start)


@frozen
class Rows:
    """A sequence of rows. They may be shorter than `length`, as the stacks in Connect Four are."""

    path: Path
    count: int
    length: int

    @property
    def size(self) -> int:
        return max(0, self.count) * self.length

    def add(self, state: Any, cells: list[int], start: int) -> None:
        rows = follow(state, self.path)
        if is_ordered(rows):
            for index in range(min(len(rows), self.count)):
                _add_items(rows[index], self.length, cells, start + index * self.length)


def _add_items(items: Any, most: int, cells: list[int], start: int) -> None:
    if is_ordered(items):
        for index in range(min(len(items), most)):
            cells[start + index] += code(items[index])


@frozen
class Bitboard:
    """An int with a cell for each bit. A bit that is set adds `weight`."""

    path: Path
    size: int
    weight: int = 1

    def add(self, state: Any, cells: list[int], start: int) -> None:
        value = follow(state, self.path)
        if isinstance(value, int) or hasattr(value, "dtype"):  # NumPy has its own ints
            bits = int(value)
            while bits > 0:
                rest = bits & (bits - 1)
                index = (bits ^ rest).bit_length() - 1
                if index < self.size:
                    cells[start + index] += self.weight
                bits = rest


@frozen
class Collection:
    """A set, a dict, or a tuple whose order says little. There is a cell for each of `places`.

    Attributes:
        path: Leads to the collection.
        place: The parts of an item that say which cell it is in, such as its square.
        content: The parts that say what is there, such as a piece. There may be none.
        places: The code of each cell's place.
        weight: What an item adds to its cell.
        turns: If above 1, so many players add the items in turn, and each adds another weight.
    """

    path: Path
    place: tuple[Path, ...]
    content: tuple[Path, ...]
    places: tuple[int, ...]
    weight: int = 1
    turns: int = 1
    numbers: dict[int, int] = field(init=False, eq=False, repr=False)

    @numbers.default
    def _number_places(self) -> dict[int, int]:
        return _numbered(self.places)

    @property
    def size(self) -> int:
        return len(self.places)

    def add(self, state: Any, cells: list[int], start: int) -> None:
        items = follow(state, self.path)
        if is_mapping(items):
            self.add_all(items.items(), cells, start)
        elif hasattr(items, "__iter__"):
            self.add_all(items, cells, start)

    def add_all(self, items: Any, cells: list[int], start: int) -> None:
        for count, item in enumerate(items):
            index = self.numbers.get(code_at(item, self.place), -1)
            if index >= 0:
                content = 1 + 2 * code_at(item, self.content) if self.content else 1
                cells[start + index] += self.weight * content * (1 + count % self.turns)


Source = Single | Row | Rows | Bitboard | Collection


@frozen
class Symbols:
    """Values with no order, such as pieces. One more number stands for all that are not listed."""

    codes: tuple[int, ...]
    numbers: dict[int, int] = field(init=False, eq=False, repr=False)

    @numbers.default
    def _number_codes(self) -> dict[int, int]:
        return _numbered(self.codes)

    @property
    def count(self) -> int:
        return len(self.codes) + 1

    def number(self, total: int) -> int:
        return self.numbers.get(total, len(self.codes))


@frozen
class Levels:
    """Amounts, such as seeds in a pit. Of the `count` levels, `even` go up from `low` by `step`.

    The rest lie further and further apart, four to each doubling.
    """

    low: int
    step: int
    even: int
    count: int

    def number(self, total: int) -> int:
        level = max(0, (total - self.low) // self.step)
        if level > self.even:
            level = self.even + int(4 * math.log2(level / self.even))
        return min(level, self.count - 1)


@frozen
class Group:
    """`size` cells of one kind. With `has_tally`, a further cell for each value counts it."""

    sources: Unrolled[Source]
    size: int
    values: Symbols | Levels
    has_tally: bool = False

    def read(self, state: Any, cells: list[int], start: int) -> int:
        """Fill the cells from `start` on, and say where the next group starts."""
        end = start + self.size
        for source in self.sources:
            source.add(state, cells, start)
        for index in range(start, end):
            number = cells[index] = self.values.number(cells[index])
            if self.has_tally:
                cells[end + number] = min(cells[end + number] + 1, MOST_VALUES - 1)
        return end + self.values.count * self.has_tally

    def counts(self) -> list[int]:
        """How many values each cell has."""
        tallies = [min(self.size + 1, MOST_VALUES)] * self.values.count * self.has_tally
        return [self.values.count] * self.size + tallies


@frozen
class Layout:
    """Cell 0 holds the mover, with 0 for chance, and cell 1 its mobility. The groups follow.

    Attributes:
        players: The number of seats.
        view: Whether the groups are read from the state, from its key, or from the user's `cells`.
        has_mobility: Whether the mover's actions are counted. If not, cell 1 is always 0.
        groups: The other cells.
    """

    players: int
    view: View
    has_mobility: bool
    groups: Unrolled[Group]
    size: int = field(init=False, eq=False, repr=False)

    @size.default
    def _count_cells(self) -> int:
        return len(self.counts())

    def counts(self) -> list[int]:
        return [self.players + 1, _MOST_MOBILITY + 1, *(n for g in self.groups for n in g.counts())]

    def starts(self) -> list[int]:
        starts = [MOBILITY + 1]
        for group in self.groups[:-1]:
            starts.append(starts[-1] + len(group.counts()))
        return starts

    def amounts(self) -> list[bool]:
        """Whether each cell holds an amount, and not a symbol."""
        return [False, True] + [
            isinstance(group.values, Levels) or index >= group.size
            for group in self.groups
            for index in range(len(group.counts()))
        ]


class CellReader:
    def __init__(self, rules: LearnerRules[Any, Any], layout: Layout) -> None:
        self.rules, self.layout, self.view = rules, layout, rules.view(layout.view)

    def __call__(self, state: Any, /) -> Sequence[int]:
        layout, mover, seen = self.layout, self.rules.mover(state), self.view(state)
        cells, start = integers(layout.size), MOBILITY + 1
        cells[0] = mover + 1
        if layout.has_mobility and mover != CHANCE:
            cells[MOBILITY] = min(len(self.rules.options_function(state)), _MOST_MOBILITY)
        for group in layout.groups:
            start = group.read(seen, cells, start)
        return as_tuple(cells, layout.size)
