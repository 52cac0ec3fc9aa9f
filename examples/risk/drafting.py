"""What the readers of the three map formats share: collecting a map's parts, and checking them."""

import re
import warnings
from typing import NamedTuple

from gamesearch import FormatError

from .board import Board, Continent

MOST_TERRITORIES = 10_000
MOST_BORDERS = 100_000
LARGEST_NUMBER = 10_000  # a bonus, or the armies on a territory

_MOST_NAMED = 20


class Line(NamedTuple):
    number: int
    text: str


class Draft:
    """A map that is still being read. It keeps each part's line in the file, for error messages."""

    def __init__(self, file: str) -> None:
        self.file = file
        self.names: list[str] = []
        self.lines: list[Line] = []
        self.points: list[tuple[float, float] | None] = []
        self.continents: list[tuple[str, int, list[int]]] = []
        self.placement: tuple[int, ...] | None = None
        self._borders: dict[tuple[int, int], Line] = {}

    def error(self, line: Line, cause: str) -> FormatError:
        return FormatError(f"{self.file}, line {line.number}: {cause}")

    def whole(self, line: Line, text: str, what: str, least: int, most: int) -> int:
        text = text.strip()
        if not (re.fullmatch(r"[-+]?\d{1,12}(\.0{1,2})?", text) and least <= float(text) <= most):
            raise self.error(
                line,
                f"{what} is {quoted(text)}, but must be a whole number, {least:,} to {most:,}.",
            )
        return int(float(text))

    def add_continent(self, line: Line, name: str, bonus: str, least: int = 0) -> None:
        if len(self.continents) == MOST_TERRITORIES:
            raise self.error(line, f"The map has over {MOST_TERRITORIES:,} continents, the limit.")
        amount = self.whole(line, bonus, f"The bonus of {quoted(name)}", least, LARGEST_NUMBER)
        self.continents.append((name, amount, []))

    def add_territory(self, line: Line, name: str, point: tuple[float, float] | None) -> int:
        if len(self.names) == MOST_TERRITORIES:
            raise self.error(line, f"The map has over {MOST_TERRITORIES:,} territories, the limit.")
        self.names.append(name)
        self.lines.append(line)
        self.points.append(point)
        return len(self.names) - 1

    def add_border(self, line: Line, one: int, other: int) -> None:
        """Add the border from `one` to `other`, but not back. A border with itself is ignored."""
        if one != other:
            self._borders.setdefault((one, other), line)
        if len(self._borders) > 2 * MOST_BORDERS:
            raise self.error(line, f"The map has over {MOST_BORDERS:,} borders, the limit.")

    def repeated(self, line: Line, kind: str, name: str, first: Line) -> FormatError:
        return self.error(
            line,
            f"The {kind} {quoted(name)} is repeated from line {first.number}. "
            "Rename or remove one.",
        )

    def board(self, name: str, last: Line) -> Board:
        if len(self.names) < 2:
            raise self.error(last, "A map needs at least two territories.")
        neighbours: list[set[int]] = [set() for _ in self.names]
        for one, other in self._borders:
            neighbours[one].add(other)
            neighbours[other].add(one)
        self._check_in_one_piece(neighbours)
        self._warn_of_one_way_borders()
        points = tuple(point for point in self.points if point is not None)
        return Board(
            territories=tuple(self.names),
            neighbours=tuple(tuple(sorted(each)) for each in neighbours),
            continents=tuple(Continent(n, b, tuple(sorted(m))) for n, b, m in self.continents),
            placement=self.placement,
            points=points if len(set(points)) == len(self.names) else None,
            name=name,
        )

    def _check_in_one_piece(self, neighbours: list[set[int]]) -> None:
        unseen, pieces = set(range(len(neighbours))), []
        while unseen:
            piece = [unseen.pop()]
            for territory in piece:
                piece += neighbours[territory] & unseen
                unseen -= neighbours[territory]
            pieces.append(piece)
        if len(pieces) > 1:
            pieces.sort(key=len)
            stray, home = min(pieces[0]), min(pieces[-1])
            raise self.error(
                self.lines[stray],
                f"The map is in {len(pieces):,} pieces: {quoted(self.names[stray])} cannot be "
                f"reached from {quoted(self.names[home])}. Add a border that joins them.",
            )

    def _warn_of_one_way_borders(self) -> None:
        one_way = [
            f"{quoted(self.names[one])} to {quoted(self.names[other])} (line {line.number})"
            for (one, other), line in self._borders.items()
            if (other, one) not in self._borders
        ]
        if one_way:
            rest = len(one_way) - _MOST_NAMED
            named = ", ".join(one_way[:_MOST_NAMED]) + (f", and {rest:,} more" if rest > 0 else "")
            warnings.warn(f"{self.file}: one-way borders are now two-way: {named}.", stacklevel=3)


def quoted(text: str) -> str:
    return repr(text if len(text) <= 60 else f"{text[:57]}...")
