"""Finding a board's grid, the tuples of cells that lie on it, and its symmetries."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import Any

from attrs import frozen

from gamesearch.learning.cells import Layout, Rows, Symbols
from gamesearch.learning.ntuples import Shape
from gamesearch.learning.survey import Found, Square

Cells = Sequence[int]
Permutation = tuple[int, ...]  # for each cell, the one whose value it takes

_LONGEST_LINE = 5
_LARGEST_TABLE = 100_000
_SHORTEST_SIDE = 3
_TRIAL_STEPS = 150


@frozen
class Grid:
    cells: dict[Square, int]
    values: int  # how many each cell has
    side: int  # the longest that a line can be


def find_grids(layout: Layout, found: Sequence[Found], samples: Sequence[Cells]) -> list[Grid]:
    grids = []
    for each, start in zip(found, layout.starts(), strict=False):
        cells, squares = range(start, start + each.group.size), each.squares
        varies = [len({sample[cell] for sample in samples}) > 1 for cell in cells]
        if each.is_row:
            is_symbolic = isinstance(each.group.values, Symbols)
            width = _width(varies, [sample[start : cells.stop] for sample in samples], is_symbolic)
            squares = tuple(divmod(index, width) for index in range(len(cells))) if width else None
        if side := _side_of_each_row(each, found):
            places = (divmod(index, side * side) for index in range(len(cells)))
            # They are laid side by side, with a gap so that no tuple spans two.
            squares = tuple((n // side, board * (side + 1) + n % side) for board, n in places)
        live = {s: cell for s, cell, v in zip(squares or (), cells, varies, strict=False) if v}
        sides = [len(set(axis)) for axis in zip(*live, strict=True)]
        if live and min(sides) >= _SHORTEST_SIDE:
            grids.append(Grid(live, each.group.values.count, side or max(sides)))
    return grids


def _side_of_each_row(board: Found, found: Sequence[Found]) -> int:
    """Each row may be a small square board, such as a quadrant or a layer. If not, this is 0.

    That is so if there are only a few rows, or if another part of the state has a cell for each.
    """
    rows = board.group.sources[0]
    if not isinstance(rows, Rows) or (side := math.isqrt(rows.length)) ** 2 != rows.length:
        return 0
    has_summary = any(each.is_row and each.group.size == rows.count for each in found)
    is_of_boards = has_summary or 2 * rows.count < rows.length
    return side if side >= _SHORTEST_SIDE and is_of_boards else 0


def _width(varies: list[bool], boards: list[Cells], is_symbolic: bool) -> int | None:
    """The length of the rows that were joined to make a flat board, if any were."""
    size = len(varies)
    widths = [w for w in range(_SHORTEST_SIDE, size) if 0.35 < w * w / size < 2.9]
    for width in widths:  # a spare bit, or a newline, may end each row
        for column in width - 1, 0:
            if not any(varies[column::width]) and sum(varies) > size / 3:
                return width
    if math.isqrt(size) ** 2 == size:
        return math.isqrt(size)
    whole = [width for width in widths if size % width == 0]
    if not (whole and is_symbolic):
        return None
    return max(whole, key=lambda width: _dependence(boards[::8], width))


def _dependence(boards: list[Cells], distance: int) -> float:
    """The mutual information of cells that are so far apart. It is highest for neighbours."""
    pairs = Counter(pair for board in boards for pair in zip(board, board[distance:], strict=False))
    firsts, seconds, count = Counter[int](), Counter[int](), pairs.total()
    for (first, second), seen in pairs.items():
        firsts[first] += seen
        seconds[second] += seen
    return sum(
        seen / count * math.log(seen * count / (firsts[first] * seconds[second]))
        for (first, second), seen in pairs.items()
    )


def _block(rows: int, columns: int) -> list[Square]:
    return [(row, column) for row in range(rows) for column in range(columns)]


def _lines(length: int) -> list[list[Square]]:
    steps = (0, 1), (1, 0), (1, 1), (1, -1)
    return [[(n * down, n * right) for n in range(length)] for down, right in steps]


def _outlines(grid: Grid, most: int) -> list[list[Square]]:
    """Single squares, blocks and lines, none with over `most` squares."""
    rows, columns = (2, 3) if most >= 6 else (2, 2) if most >= 4 else (1, 2)
    sizes = dict.fromkeys([(rows, columns), (columns, rows)] if most >= 2 else [])
    if any((row, column + 1) in grid.cells for row, column in grid.cells):
        blocks = [_block(*size) for size in sizes]
    else:  # only the dark squares are in play, so a larger block has as many
        larger = [_block(rows + 1, columns + 1) for rows, columns in sizes]
        halves = ([s for s in block if sum(s) % 2 == odd] for block in larger for odd in (0, 1))
        blocks = [half for half in halves if len(half) <= most]
    return [[(0, 0)], *blocks, *(_lines(min(_LONGEST_LINE, most, grid.side)) if most >= 2 else [])]


def shapes_on(grid: Grid, room: int) -> Iterator[Shape]:
    """The shapes that slide over the grid. They are as large as `room` for weights allows."""
    largest = min(_LARGEST_TABLE, 1 + room // (6 * len(grid.cells)))  # a cell begins six shapes
    for outline in _outlines(grid, int(math.log(largest) / math.log(max(2, grid.values)))):
        anchors: dict[tuple[int, ...], list[int]] = {}
        for row, column in grid.cells:
            down, right = row - outline[0][0], column - outline[0][1]
            cells = [grid.cells.get((down + r, right + c), 0) for r, c in outline]
            if all(cells):
                anchors.setdefault(tuple(cell - cells[0] for cell in cells), []).append(cells[0])
        yield from (Shape(offsets, tuple(each), grid.values) for offsets, each in anchors.items())


def reflections(grids: Sequence[Grid], size: int) -> Iterator[Permutation]:
    """The ways to turn or flip all the grids, and leave every other cell alone."""
    for transposes in False, True:
        for flips in (False, False), (False, True), (True, False), (True, True):
            sources: list[int | None] = list(range(size))
            for grid in grids:
                rows, columns = zip(*grid.cells, strict=True)
                top, left, bottom, right = min(rows), min(columns), max(rows), max(columns)
                for (row, column), cell in grid.cells.items():
                    down = bottom - row if flips[0] else row - top
                    across = right - column if flips[1] else column - left
                    down, across = (across, down) if transposes else (down, across)
                    sources[cell] = grid.cells.get((top + down, left + across))
            if None not in sources and sources != list(range(size)):
                yield tuple(sources)  # type: ignore[arg-type]


def is_symmetry(
    permutation: Permutation,
    start: Any,
    children: Callable[[Any], list[tuple[tuple[Any, ...], tuple[int, ...], Any]]],
) -> bool:
    """Play random games, each beside its image. Every move in one must have a twin in the other.

    `children` gives each move's odds and utilities, its cells, and its state.
    """
    rng, state, image = Random(0), start, start
    for _ in range(_TRIAL_STEPS):
        ours, theirs = children(state), children(image)
        if not (ours or theirs):
            state = image = start
            continue
        twins = {(facts, cells): child for facts, cells, child in theirs}
        turned = [(facts, tuple(cells[n] for n in permutation)) for facts, cells, _ in ours]
        if set(turned) != twins.keys():
            return False
        chosen = rng.randrange(len(ours))
        state, image = ours[chosen][2], twins[turned[chosen]]
    return True
