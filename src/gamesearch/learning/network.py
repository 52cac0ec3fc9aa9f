"""The model that is learned from a state's cells: n-tuples, and one small hidden layer.

The n-tuples see local patterns exactly. The hidden layer sees the whole state at once, so it can
weigh a lead against the time that is left. The network's output is the sum of the two.
"""

from collections.abc import Sequence
from itertools import accumulate, product
from random import Random
from typing import Any

from attrs import frozen

from gamesearch.engines.layout import Unrolled
from gamesearch.learning.cells import Layout
from gamesearch.learning.ntuples import GROWN, GrownTuples, Shape, SlidingTuples
from gamesearch.learning.targets import Targets
from gamesearch.learning.vectors import (
    SINGLE,
    WIDTH,
    Vector,
    by_sign,
    int_array,
    integers,
    load,
    plus,
    reals,
    scaled,
    store,
    times,
    total,
    unchecked,
)
from gamesearch.solving.memory import BYTE, FLOAT, zeros
from gamesearch.text import counted

_LEAK = 0.05  # the slope of a hidden unit below zero
_RATE = 0.04
_FIRST_WEIGHT = 0.125  # at the most
_EXAMPLES = 2**13  # from which a tuple is grown
_BIASES, _OUTPUTS, _FIRST_AMOUNT = 0, 1, 2  # rows


@frozen
class Design:
    """All that describes a network, apart from its weights.

    Attributes:
        layout: How a state is read.
        usual: Each cell's commonest value. The hidden layer hears only of the other values.
        spreads: For a cell that holds an amount, how much that varies. For any other, 0.
        turn: The cell that best says whose turn it is while chance moves.
        shapes: The n-tuples that slide over its grids.
        symmetries: Ways of moving the cells that leave a state's value the same.
    """

    layout: Layout
    usual: tuple[int, ...]
    spreads: tuple[float, ...]
    turn: int
    shapes: tuple[Shape, ...]
    symmetries: tuple[tuple[int, ...], ...]


def count_contexts(players: int, turn: int, targets: Targets) -> int:
    """Each player moves, or chance does. With a `turn` cell, chance moves in each player's turn."""
    return (players + (players if turn else 1)) * targets.seats


class Network:
    """It has separate weights for each *context*, which is who moves and whose value is wanted."""

    input_format = BYTE

    def __init__(self, design: Design, targets: Targets) -> None:
        layout, counts = design.layout, design.layout.counts()
        self.design, self.targets, self.layout = design, targets, layout
        self.size, self.players, self.turn = layout.size, layout.players, design.turn
        self.contexts = count_contexts(layout.players, design.turn, targets)
        # A context's rows are its biases, its outputs, and then one for each amount and each value.
        amounts = [cell for cell, spread in enumerate(design.spreads) if spread]
        firsts = list(accumulate(counts[:-1], initial=_FIRST_AMOUNT + len(amounts)))
        self.rows, self.amount_count = firsts[-1] + counts[-1], len(amounts)
        self.firsts, self.usual, self.amounts = map(int_array, (firsts, design.usual, amounts))
        self.units = zeros(FLOAT, self.size)
        for cell in amounts:
            self.units[cell] = 0.5 / design.spreads[cell]
        self.hidden = zeros(SINGLE, self.contexts * self.rows * WIDTH)
        self.grown = GrownTuples(counts, self.contexts)
        in_all = sum(len(shape.anchors) for shape in design.shapes)
        sliding = [SlidingTuples(shape, self.contexts, in_all) for shape in design.shapes]
        self.tuples: Unrolled[SlidingTuples | GrownTuples] = Unrolled([*sliding, self.grown])
        images = [range(self.size), *design.symmetries]
        self.images, self.image_count = int_array([n for each in images for n in each]), len(images)

    def arrays(self) -> list[Any]:
        """All that learning changes."""
        tables = [array for each in self.tuples for array in (each.weights, each.squares)]
        return [self.hidden, self.grown.members, *tables]

    def summary(self) -> str:
        tuples = self.grown.count() + sum(len(shape.anchors) for shape in self.design.shapes)
        symmetries = len(self.design.symmetries)
        alike = f", {symmetries} symmetr{'y' if symmetries == 1 else 'ies'}" * (symmetries > 0)
        return f"{counted(self.size, 'cell')}, {counted(tuples, 'tuple')}{alike}"

    def randomise(self, rng: Random) -> None:
        """The row for an unusual amount stays 0, so that at first only its size counts."""
        rows = list(range(self.firsts[0]))
        for cell, count in enumerate(self.layout.counts()):
            reach = 4 * self.design.spreads[cell] or count
            usual = (n for n in range(count) if abs(n - self.usual[cell]) <= reach)
            rows += [self.firsts[cell] + n for n in usual]
        for context, row in product(range(self.contexts), rows):
            weights = [_FIRST_WEIGHT * (2 * rng.random() - 1) for _ in range(WIDTH)]
            store(self.hidden, context * self.rows + row, weights)

    def context(self, cells: Sequence[int], seat: int) -> int:
        mover = cells[0]  # 0 is chance, which has more numbers after those of the players
        if mover == 0 and self.turn > 0 and cells[self.turn] % self.players > 0:
            mover = self.players + cells[self.turn] % self.players
        return mover * self.targets.seats + seat

    def value(self, cells: Sequence[int], seat: int) -> float:
        cells = unchecked(cells)
        context = self.context(cells, seat)
        sums = self.sums(cells, self.active_rows(cells), context)
        outputs = load(unchecked(self.hidden), context * self.rows + _OUTPUTS)
        output = total(times(times(sums, by_sign(sums, 1.0, _LEAK)), outputs))
        return self.targets.squash(output + self.tuple_total(cells, context))

    def tuple_total(self, cells: Sequence[int], context: int) -> float:
        found = 0.0
        for tuples in self.tuples:
            found += tuples.total(cells, context)
        return found

    def active_rows(self, cells: Sequence[int]) -> list[int]:
        """The row of each cell that is not as usual, after their count."""
        firsts, usual = unchecked(self.firsts), unchecked(self.usual)
        rows, count = integers(self.size + 2), 0
        for cell in range(1, self.size):
            rows[count + 1] = firsts[cell] + cells[cell]
            count += cells[cell] != usual[cell]  # a branch would be hard to predict
        rows[0] = count
        return rows

    def amount(self, cells: Sequence[int], number: int) -> float:
        cell = unchecked(self.amounts)[number]
        return float((cells[cell] - unchecked(self.usual)[cell]) * unchecked(self.units)[cell])

    def sums(self, cells: Sequence[int], rows: list[int], context: int) -> Vector:
        """What each hidden unit receives."""
        weights, first = unchecked(self.hidden), context * self.rows
        sums = load(weights, first + _BIASES)
        for index in range(rows[0]):
            sums = plus(sums, load(weights, first + rows[index + 1]))
        for number in range(self.amount_count):
            if amount := self.amount(cells, number):
                sums = plus(sums, scaled(load(weights, first + _FIRST_AMOUNT + number), amount))
        return sums

    def recall(self, memory: Sequence[int], start: int, random: int) -> list[int]:
        """Some remembered cells, seen through one of the symmetries."""
        images, image = unchecked(self.images), random % self.image_count * self.size
        cells = integers(self.size)
        for cell in range(self.size):
            cells[cell] = memory[start + images[image + cell]]
        return cells

    def train(self, cells: Sequence[int], seat: int, target: float, rate: float) -> None:
        """One step of gradient descent, by backpropagation."""
        weights, context = unchecked(self.hidden), self.context(cells, seat)
        rows, first = self.active_rows(cells), context * self.rows
        sums = self.sums(cells, rows, context)
        slopes, outputs = by_sign(sums, 1.0, _LEAK), load(weights, first + _OUTPUTS)
        units, gradient = times(sums, slopes), times(outputs, slopes)
        output = total(times(units, outputs)) + self.tuple_total(cells, context)
        error = target - self.targets.squash(output)
        for tuples in self.tuples:
            tuples.adjust(cells, context, error, rate)

        # The step is damped by how far it would move the output, so that it can never overshoot.
        inputs = 1.0 + rows[0]
        for number in range(self.amount_count):
            inputs += self.amount(cells, number) * self.amount(cells, number)
        reach = inputs * total(times(gradient, gradient)) + total(times(units, units))
        step = _RATE * rate * error / (1 + 2 * _RATE * reach)
        self.add(first + _OUTPUTS, scaled(units, step))
        change = scaled(gradient, step)
        self.add(first + _BIASES, change)
        for index in range(rows[0]):
            self.add(first + rows[index + 1], change)
        for number in range(self.amount_count):
            if amount := self.amount(cells, number):
                self.add(first + _FIRST_AMOUNT + number, scaled(change, amount))

    def restructure(
        self, memory: Sequence[int], targets: Sequence[float], count: int, random: int
    ) -> None:
        """Grow a tuple, from the errors in `count` remembered states. They have one mover."""
        if self.grown.count() == GROWN or self.size < 4:
            return
        examples, errors, rows = integers(_EXAMPLES * self.size), reals(_EXAMPLES), 0
        mover, seat = memory[random % count * self.size], random % self.targets.seats
        for slot in range(count):
            if rows < _EXAMPLES and memory[slot * self.size] == mover:
                cells = self.recall(memory, slot * self.size, random + slot)
                errors[rows] = targets[slot * self.targets.seats + seat] - self.value(cells, seat)
                for cell in range(self.size):
                    examples[rows * self.size + cell] = cells[cell]
                rows += 1
        self.grown.grow(examples, errors, rows, 1 + random // count % (self.size - 1))

    def add(self, row: int, change: Vector) -> None:
        weights = unchecked(self.hidden)
        store(weights, row, plus(load(weights, row), change))
