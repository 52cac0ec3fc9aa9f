"""Drawing a position."""

import math
import textwrap
from collections.abc import Iterator
from os import PathLike
from statistics import median

from gamesearch.files import dot_label, save_dot

from .game import Risk
from .position import Position

_FILLS = "#f6b9b2", "#b7d3f5"
_OUTLINES = "#c99700", "#2e8b57", "#7b3fa0", "#8a5a2b", "#008b8b", "#e06c00", "#555555", "#c2379a"
_BORDER_INCHES = 1.6  # the usual length of a border
_MOST_IN_KEY = 30


def draw(game: Risk, state: Position, path: str | PathLike[str]) -> None:
    """Write a picture of `state` to a .dot file, or with Graphviz to .svg, .png or .pdf.

    A territory is filled in its owner's colour, and outlined in its continent's.
    """
    save_dot("\n".join(_dot(game, state)), path)


def _dot(game: Risk, state: Position) -> Iterator[str]:
    board = game.board
    borders = [(a, b) for a, neighbours in enumerate(game.neighbours) for b in neighbours if a < b]
    key = [f"{each.name} {each.bonus:+}" for each in board.continents[:_MOST_IN_KEY]]
    caption = [", ".join(key[start : start + 6]) for start in range(0, len(key), 6)]
    layout = "neato" if board.points or len(board.territories) < 300 else "sfdp"
    spacing = "" if board.points else ", overlap=scale"
    yield "graph risk {"
    yield f'  graph [layout={layout}{spacing}, outputorder=edgesfirst, pad=0.3, size="60,60"];'
    yield f'  graph [fontname="Helvetica", label={dot_label(["", *caption])}];'
    yield '  node [shape=box, style="rounded,filled", penwidth=3, fontsize=11];'
    yield '  node [fontname="Helvetica"];'
    yield '  edge [color="#999999"];'
    scale = 1.0
    if points := board.points:
        scale = _BORDER_INCHES / median(math.dist(points[a], points[b]) for a, b in borders)
    for territory, name in enumerate(board.territories):
        label = dot_label(
            [
                *textwrap.wrap(
                    f"{territory + 1} {name[:200]}",
                    12,
                    break_long_words=False,
                    break_on_hyphens=False,
                ),
                str(state.strength(territory)),
            ]
        )
        outline = _OUTLINES[game.homes[territory] % len(_OUTLINES)]
        look = f'fillcolor="{_FILLS[state.owner(territory)]}", color="{outline}"'
        if points:
            x, y = points[territory]
            look += f', pos="{x * scale:.2f},{-y * scale:.2f}!"'
        yield f"  t{territory} [label={label}, {look}];"
    yield from (f"  t{a} -- t{b};" for a, b in borders)
    yield "}"
