"""The bundled maps as drawn for a terminal, in the files `maps/*.txt`.

In a sketch, `{ 3}` stands for the armies on territory 3, and the word above it is that territory's
label. `{c2}` stands for the bonus of continent 2, and who holds it.
"""

import re
from functools import cache
from itertools import pairwise
from pathlib import Path

from attrs import frozen

from .board import Board
from .loading import BUNDLED, load_map

ARMIES, CONTINENT = re.compile(r"\{([ \d]\d)\}"), re.compile(r"\{c(\d)\} {0,9}")


@frozen
class Sketch:
    text: str
    labels: tuple[str, ...]  # for each territory


def sketch_of(board: Board) -> Sketch | None:
    """The sketch of a bundled map, or of a copy of one. A map that differs from them has none."""
    for bundled, sketch in _sketches():
        same = board.territories == bundled.territories and board.neighbours == bundled.neighbours
        if same and board.continents == bundled.continents:
            return sketch
    return None


@cache
def _sketches() -> list[tuple[Board, Sketch]]:
    return [(load_map(name), _read(name)) for name in BUNDLED]


def _read(name: str) -> Sketch:
    lines = (Path(__file__).parent / "maps" / f"{name}.txt").read_text("ascii").splitlines()
    labels = {
        int(armies[1]): word[0]
        for above, line in pairwise(lines)
        for armies in ARMIES.finditer(line)
        for word in re.finditer("[A-Za-z]+", above)
        if word.start() <= armies.start() + 2 < word.end()
    }
    return Sketch("\n".join(lines), tuple(label for _, label in sorted(labels.items())))
