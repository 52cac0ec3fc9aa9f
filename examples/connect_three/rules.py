"""The rules of connect-three. `game.py` adds what the search can be told about threats.

A set of cells is stored as a bitboard: an int with one bit for each cell. Shifting it moves all the
cells at once, and `&` and `|` are intersection and union. `Position` gives the layout of the bits.
"""

from typing import Final, NamedTuple

from attrs import field, frozen

from gamesearch import IllegalActionError, UsageError

from ..notebook import Picture

WHITE: Final = 0
BLACK: Final = 1

LONGEST_SIDE = 32
_STONES = {WHITE: "W", BLACK: "B", None: "."}
_FILLS = {"W": "#ffffff", "B": "#111111", ".": "#7fa6dd"}


class Position(NamedTuple):
    """A state, with each side's stones as the bits of an int. `ConnectN.owner` reads one cell.

    The cell in `column` and `row`, counted from 0 at the bottom left, is bit number
    `column * (rows + 1) + row`. The unused bit above each column stops a line from running off the
    top of one column and into the next.

    Attributes:
        white: The stones of seat 0, which moves first.
        black: The stones of seat 1.
        player: The seat to move.
    """

    white: int
    black: int
    player: int

    def _repr_html_(self) -> str:
        """The bits mean nothing without the board's height, which only the game knows."""
        mover, stones = "Black" if self.player else "White", (self.white | self.black).bit_count()
        return (
            f"<code>{self!r}</code><p>{mover} is to move. Stones played: {stones}. "
            "<code>game.render(state)</code> shows the board.</p>"
        )


@frozen
class PlainConnectN:
    """Drop stones into columns; the first to line up `connect`, in any direction, wins.

    These are the bare rules, so a search of them has only its evaluator to guide it. Actions are
    columns, counted from 0. People see and type them counted from 1.

    Attributes:
        columns: The board's width, from 1 to 32.
        rows: Its height, from 1 to 32.
        connect: The length of a winning line, from 2 to 32.
        scored: If False, a win is worth 1. If True, it is worth 1 more for each stone that the
            winner has not yet played. On 7 by 6, that is 22 minus the winner's stones on the
            board. The loser gets the negative of the winner's utility.
        cells: Every cell of the board, as a set of bits.
        steps: For each direction in which a line fits, how many bits apart its cells are.
    """

    columns: int = 4
    rows: int = 4
    connect: int = 3
    scored: bool = False

    cells: int = field(init=False, repr=False, eq=False)
    steps: tuple[int, ...] = field(init=False, repr=False, eq=False)
    _bottom_row: int = field(init=False, repr=False, eq=False)
    _strides: tuple[int, ...] = field(init=False, repr=False, eq=False)
    _top_row: int = field(init=False, repr=False, eq=False)
    _every_column: tuple[int, ...] = field(init=False, repr=False, eq=False)

    def __attrs_post_init__(self) -> None:
        for name, least in ("columns", 1), ("rows", 1), ("connect", 2):
            size = getattr(self, name)
            if not (isinstance(size, int) and least <= size <= LONGEST_SIDE):
                raise UsageError(
                    f"{name} must be a whole number from {least} to {LONGEST_SIDE}, not {size!r}."
                )
        columns, height = range(self.columns), self.rows + 1
        bottom_row = sum(1 << column * height for column in columns)
        tall, wide = self.rows >= self.connect, self.columns >= self.connect
        steps = (1,) * tall + (height,) * wide + (height - 1, height + 1) * (tall and wide)
        object.__setattr__(self, "cells", bottom_row * ((1 << self.rows) - 1))
        object.__setattr__(self, "steps", steps)
        object.__setattr__(self, "_bottom_row", bottom_row)
        # `_has_line` finds runs of 2 stones, then of 4, and so on up to `connect`. Each stride is
        # the number of cells by which one of those steps lengthens the runs.
        lengths = [1 << power for power in range((self.connect - 1).bit_length())]
        object.__setattr__(self, "_strides", tuple(min(n, self.connect - n) for n in lengths))
        object.__setattr__(self, "_top_row", bottom_row << self.rows - 1)
        object.__setattr__(self, "_every_column", tuple(columns))

    # The rules.

    @property
    def utility_range(self) -> tuple[float, float]:
        """From the quickest possible loss to the quickest possible win."""
        best = max(1.0, self._prize(2 * self.connect - 1))
        return -best, best

    def initial(self) -> Position:
        """The empty board, with white to move."""
        return Position(0, 0, WHITE)

    def actions(self, state: Position) -> list[int]:
        """The columns that are not full."""
        filled = state.white | state.black
        if not filled & self._top_row:
            return list(self._every_column)
        height = self.rows + 1
        tops = filled >> self.rows - 1
        return [column for column in self._every_column if not tops >> column * height & 1]

    def apply(self, state: Position, action: int) -> Position:
        """Drop the mover's stone into column `action`."""
        white, black, player = state
        stone = ((white | black) + self._bottom_row) & self.cells & self._column(max(action, 0))
        if not stone or action < 0:
            raise IllegalActionError(f"Column {action} (from 0) is full or off the board: {state}")
        if player == WHITE:
            return Position(white | stone, black, BLACK)
        return Position(white, black | stone, WHITE)

    def is_terminal(self, state: Position) -> bool:
        """Whether the last move made a line or filled the board."""
        white, black, player = state
        return self._has_line(black if player == WHITE else white) or white | black == self.cells

    def utility(self, state: Position, player: int) -> float:
        """The prize for the winner, its negative for the loser, and 0 for a draw."""
        if not self._has_line(self.stones(state, 1 - state.player)):
            return 0.0
        prize = self._prize((state.white | state.black).bit_count())
        return -prize if player == state.player else prize

    def key(self, state: Position) -> int:
        """The position as one number."""
        return state.white + (state.white | state.black)

    # Reading a position, for evaluators.

    def owner(self, state: Position, column: int, row: int) -> int | None:
        """The seat whose stone is in a cell, or None. Row 0 is the bottom."""
        if not (0 <= column < self.columns and 0 <= row < self.rows):
            raise UsageError(f"{self} has no cell in column {column} and row {row}.")
        cell = 1 << column * (self.rows + 1) + row
        return WHITE if state.white & cell else BLACK if state.black & cell else None

    def stones(self, state: Position, player: int) -> int:
        """The cells that `player` holds."""
        return state.white if player == WHITE else state.black

    def landings(self, state: Position) -> int:
        """The cells in which a stone can land now."""
        return ((state.white | state.black) + self._bottom_row) & self.cells

    def threats(self, state: Position, player: int) -> int:
        """The empty cells that would complete a line for `player`."""
        empty = self.cells & ~(state.white | state.black)
        return self._completions(self.stones(state, player)) & empty

    # For people.

    def render(self, state: Position) -> str:
        """The board in characters, over its column numbers: W, B, and a dot for an empty cell.

        A notebook shows it as a picture.
        """
        columns, width = range(self.columns), len(str(self.columns))
        lines = [
            [_STONES[self.owner(state, column, row)] for column in columns]
            for row in reversed(range(self.rows))
        ]
        lines.append([self.action_name(state, column) for column in columns])
        board = "\n".join(" ".join(text.rjust(width) for text in line) for line in lines)
        return Picture(board, lambda: _svg(lines))

    def action_name(self, state: Position, action: int) -> str:
        """The column, counted from 1."""
        return str(action + 1)

    def parse_action(self, state: Position, text: str) -> int:
        """The action for a column counted from 1.

        Raises:
            IllegalActionError: There is no such column, or it is full.
        """
        text = text.strip()
        number = int(text) if text.isdecimal() and len(text) < 10 else 0
        if not 1 <= number <= self.columns:
            raise IllegalActionError(
                f"{text[:40]!r} is not a column. Type a number from 1 to {self.columns}."
            )
        if number - 1 not in self.actions(state):
            raise IllegalActionError(f"Column {number} is full. Choose another.")
        return number - 1

    def _column(self, column: int) -> int:
        return ((1 << self.rows) - 1) << column * (self.rows + 1)

    def _prize(self, played: int) -> float:
        """What a win is worth with `played` stones on the board, or 0 if so many do not fit."""
        spare = self.columns * self.rows - played
        if spare < 0:
            return 0.0
        return float(1 + spare // 2) if self.scored else 1.0

    def _has_line(self, stones: int) -> bool:
        lines = 0
        for step in self.steps:
            starts = stones
            for stride in self._strides:
                starts &= starts >> stride * step
            lines |= starts
        return lines != 0

    def _completions(self, stones: int) -> int:
        """The cells, empty or not, in which one more stone would complete a line of `stones`."""
        found = 0
        for step in self.steps:
            behind = -1  # the cells that have `count` stones just behind them
            for count in range(self.connect):
                if count:
                    behind &= stones << count * step
                line = behind
                for distance in range(1, self.connect - count):
                    line &= stones >> distance * step
                found |= line
        return found


def _svg(lines: list[list[str]]) -> str:
    """Draw the rows of stones in `lines`, over the numbers in the last. A cell is 1 by 1."""
    *rows, numbers = lines
    shapes = [
        f'<circle cx="{x + 0.5}" cy="{y + 0.5}" r="0.4" fill="{_FILLS[stone]}"/>'
        for y, row in enumerate(rows)
        for x, stone in enumerate(row)
    ]
    shapes += [
        f'<text x="{x + 0.5}" y="{len(rows) + 0.45}">{number}</text>'
        for x, number in enumerate(numbers)
    ]
    width, height = len(numbers), len(rows) + 0.65
    return (
        f'<svg viewBox="0 0 {width} {height}" width="{min(36 * width, 720)}" font-size="0.42" '
        f'text-anchor="middle" fill="#ffffff"><rect width="{width}" height="{height}" rx="0.2" '
        f'fill="#2a5caa"/>{"".join(shapes)}</svg>'
    )
