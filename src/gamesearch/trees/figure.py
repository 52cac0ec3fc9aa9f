"""A tree as SVG, made without Graphviz. The notebook's picture and the stepping page both use it.

          left          <- the label and the odds of the branch
           /\\   = 3     <- the notes: the value, then alpha and beta
          /__\\  ...

The SVG needs no style sheet. Its classes are there for the page, which restyles it at each step.
Its font has a fixed width, so that the room for a text can be counted without a browser.
"""

import math
import textwrap
from collections.abc import Container, Iterator, Mapping, Sequence
from html import escape
from unicodedata import east_asian_width

from gamesearch.protocols import CHANCE
from gamesearch.text import printable
from gamesearch.trees.layout import Extent, Outline, lay_out
from gamesearch.trees.storage import LEAF, NodeTable, short_text

FONT = 'font-family="ui-monospace, Menlo, Consolas, \'DejaVu Sans Mono\', monospace" font-size="12"'
LINE_HEIGHT = 14
INK, GREEN = "#1f2328", "#11703a"
_CHARACTER_WIDTH = 7.3
_LABEL_WIDTH, _LABEL_LINES, MAX_VALUE, _MAX_TOOLTIP = 16, 3, 48, 600  # in characters and lines
_RADIUS, _LEAF_RADIUS = 18, 12
_NOTES_START = _RADIUS + 8

# As in textbooks, Max points up, Min points down and chance is round. Other players are diamonds.
_MAX, _MIN = "M-19 16H19L0-18Z", "M-19-16H19L0 18Z"
_CIRCLE, _DIAMOND = "M0-17a17 17 0 0 0 0 34a17 17 0 0 0 0-34Z", "M0-18L18 0L0 18L-18 0Z"
_PLAYER_FILLS, _CHANCE_FILL = ("#cfe3fa", "#fbd5d0", "#d5efd5", "#e6d9f7", "#cdeeee"), "#fcefc0"


def shortened(text: str, most: int) -> str:
    """A user's text, on one line and of no more than `most` characters."""
    safe = printable(text[: most + 1])
    return safe if len(safe) <= most else safe[: most - 1] + "…"


def text_width(text: str) -> int:
    columns = sum(2 if east_asian_width(character) in ("W", "F") else 1 for character in text)
    return math.ceil(columns * _CHARACTER_WIDTH)


def player_name(table: NodeTable, seat: int) -> str:
    if table.player_names and table.player_names[seat]:
        return shortened(table.player_names[seat], 30)
    return ("Max", "Min")[seat] if table.zero_sum else f"Player {seat + 1}"


def shape(table: NodeTable, mover: int) -> str:
    """The symbol of an inner node, with its centre at the origin."""
    fill = _CHANCE_FILL if mover == CHANCE else _PLAYER_FILLS[mover % len(_PLAYER_FILLS)]
    path, number = _CIRCLE, ""
    if mover != CHANCE and table.zero_sum:
        path = (_MAX, _MIN)[mover]
    elif mover != CHANCE:
        path, number = _DIAMOND, f'<text y="4" text-anchor="middle">{mover + 1}</text>'
    return f'<path class="shape" d="{path}" fill="{fill}" stroke="{INK}"/>{number}'


class Figure:
    """The nodes of `outline`, laid out.

    Args:
        table: The tree.
        outline: The nodes to show.
        notes: The lines to write beside each inner node, of which the first is in bold.
    """

    def __init__(
        self, table: NodeTable, outline: Outline, notes: Mapping[int, Sequence[str]]
    ) -> None:
        self._table, self._outline, self._notes = table, outline, notes
        self._captions = {node: self._caption(node) for node in outline}
        self._extents = {node: self._extent(node) for node in outline}
        self.layout = lay_out(outline, self._extents)

    def elements(self, best: Container[int] = ()) -> Iterator[str]:
        """The edges, in bold if they lead to a node in `best`, and then the nodes over them."""
        for node, children in self._outline.items():
            for child in children:
                yield self._edge(node, child, child in best)
        for node in self._outline:
            place = self.layout.places[node]
            parts = "".join(self._parts(node))
            yield f'<g id="node{node}" transform="translate({place.x} {place.y})">{parts}</g>'

    def _names(self, node: int) -> list[str]:
        label, name = self._table.labels.get(node, ""), self._table.names.get(node, "")
        return [shortened(text, _MAX_TOOLTIP) for text in (label, name and f'"{name}"') if text]

    def _caption(self, node: int) -> list[str]:
        """The lines above a node."""
        lines: list[str] = []
        for text in self._names(node):
            wrapped = textwrap.wrap(text, _LABEL_WIDTH)
            if len(wrapped) > _LABEL_LINES:
                wrapped[_LABEL_LINES - 1 :] = [wrapped[_LABEL_LINES - 1] + "…"]
            lines += wrapped
        odds = self._table.odds.get(node)
        return lines if odds is None else [*lines, f"p={short_text(odds)}"]

    def _leaf_text(self, node: int, most: int = MAX_VALUE) -> str:
        return shortened(self._table.payoff_text(self._table.leaves[node]), most)

    def _half_leaf(self, node: int) -> int:
        return max(_LEAF_RADIUS + 1, text_width(self._leaf_text(node)) // 2 + 6)

    def _hides_children(self, node: int) -> bool:
        return self._table.movers[node] != LEAF and not self._outline[node]

    def _radius(self, node: int) -> int:
        return _LEAF_RADIUS if self._table.movers[node] == LEAF else _RADIUS

    def _extent(self, node: int) -> Extent:
        caption, radius = self._captions[node], self._radius(node)
        if self._table.movers[node] == LEAF:
            left = right = self._half_leaf(node)
        else:
            notes = (shortened(note, MAX_VALUE) for note in self._notes.get(node, ()))
            left, right = radius + 1, _NOTES_START + max(map(text_width, notes), default=0)
        half_caption = max(map(text_width, caption), default=0) // 2 + 2
        above = radius + (LINE_HEIGHT * len(caption) + 7 if caption else 0)
        below = radius + (LINE_HEIGHT if self._hides_children(node) else 0)
        half_notes = LINE_HEIGHT * len(self._notes.get(node, ())) // 2 + 3
        left, right = max(left, half_caption), max(right, half_caption)
        return Extent(left, right, max(above, half_notes), max(below, half_notes))

    def _edge(self, parent: int, child: int, is_best: bool) -> str:
        start, end = self.layout.places[parent], self.layout.places[child]
        path = f"M{start.x} {start.y + _RADIUS - 2}V{start.bottom}L{end.x} {end.top}"
        stroke = f'stroke="{GREEN}" stroke-width="3"' if is_best else 'stroke="#57606a"'
        reach = _LEAF_RADIUS if self._table.movers[child] == LEAF else _RADIUS - 2
        stem = end.y - (self._extents[child].above if self._captions[child] else reach)
        return f'<path id="edge{child}" d="{path}V{stem}" fill="none" {stroke}/>'

    def _parts(self, node: int) -> Iterator[str]:
        table, caption = self._table, self._captions[node]
        tooltip = self._names(node)
        if table.movers[node] == LEAF and self._leaf_text(node).endswith("…"):
            tooltip.append(self._leaf_text(node, _MAX_TOOLTIP))
        if tooltip:
            yield f"<title>{escape(': '.join(tooltip))}</title>"
        for row, line in enumerate(caption, 1):
            y = -self._radius(node) - 9 - LINE_HEIGHT * (len(caption) - row)
            yield f'<text class="label" y="{y}" text-anchor="middle">{escape(line)}</text>'
        if table.movers[node] == LEAF:
            half = self._half_leaf(node)
            box = f'x="{-half}" y="{-_LEAF_RADIUS}" width="{2 * half}" height="{2 * _LEAF_RADIUS}"'
            yield f'<rect class="shape" {box} rx="4" fill="#ffffff" stroke="{INK}"/>'
            yield f'<text y="4" text-anchor="middle">{self._leaf_text(node)}</text>'
            return
        yield shape(table, table.movers[node])
        if self._hides_children(node):
            yield f'<text y="{_RADIUS + 11}" text-anchor="middle">...</text>'
        yield from self._note_lines(node)

    def _note_lines(self, node: int) -> Iterator[str]:
        notes = self._notes.get(node, ())
        for row, note in enumerate(notes):
            y = 4 + LINE_HEIGHT * row - LINE_HEIGHT * (len(notes) - 1) // 2
            weight = "" if row else ' font-weight="bold"'
            text = escape(shortened(note, MAX_VALUE))
            yield f'<text class="note" x="{_NOTES_START}" y="{y}"{weight}>{text}</text>'
