"""The picture of a tree that a notebook shows: as many levels as fit, with values and best moves.

It is plain SVG on a white card of its own, so it needs no script, and it suits any theme.
"""

import textwrap
from collections.abc import Iterator
from itertools import islice

from gamesearch.text import counted
from gamesearch.trees.figure import FONT, INK, LINE_HEIGHT, Figure, text_width
from gamesearch.trees.layout import MARGIN, Outline
from gamesearch.trees.solve import Solution
from gamesearch.trees.storage import LEAF, NodeTable

_MAX_WIDTH = 1400  # in pixels; a notebook shrinks a wide picture, and the text with it
_MAX_LEVELS, _MAX_NODES = 10, 200
_MAX_WORK, _WORK_OF_AN_OUTCOME = 200_000, 20  # in nodes; sums of fractions are the slow part


def is_quick_to_solve(table: NodeTable) -> bool:
    return len(table.movers) + _WORK_OF_AN_OUTCOME * len(table.odds) <= _MAX_WORK


def preview(table: NodeTable, solution: Solution | None) -> str:
    """The top of the tree as SVG. Without a `solution`, only its leaves have values."""
    outlines = _growing_outlines(table)
    outline = next(outlines)
    figure = _figure(table, outline, solution)
    for larger in outlines:
        if (candidate := _figure(table, larger, solution)).layout.width > _MAX_WIDTH:
            break
        outline, figure = larger, candidate

    width, height = figure.layout.width, figure.layout.height
    best = {solution.best_child.get(node, -1) for node in outline} if solution else set()
    elements = list(figure.elements(best))
    for line in textwrap.wrap(" ".join(_remarks(table, outline, solution)), max(60, width // 8)):
        elements.append(f'<text x="{MARGIN}" y="{height + 6}" fill="#57606a">{line}</text>')
        width, height = max(width, text_width(line) + 2 * MARGIN), height + LINE_HEIGHT + 2
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" {FONT} fill="{INK}">'
        f'<rect width="{width}" height="{height}" rx="8" fill="#ffffff"/>{"".join(elements)}</svg>'
    )


def _growing_outlines(table: NodeTable) -> Iterator[Outline]:
    """The root alone, then with one more branch at a time, and then with one more level."""
    branches = table.children[0]
    for count in range(min(len(branches), _MAX_NODES) + 1):
        yield {0: list(branches[:count])} | {child: [] for child in branches[:count]}
    level, size = list(islice(branches, _MAX_NODES)), 1 + len(branches)
    for levels in range(2, _MAX_LEVELS + 1):
        added = sum(len(table.children[node]) for node in level)
        size += added
        if not added or size > _MAX_NODES:
            return
        level = [child for node in level for child in table.children[node]]
        yield table.outline(levels)


def _figure(table: NodeTable, outline: Outline, solution: Solution | None) -> Figure:
    if solution is None:
        return Figure(table, outline, {})
    inner = (node for node in outline if table.movers[node] != LEAF)
    notes = {node: [f"= {table.payoff_text(solution.payoffs[node])}"] for node in inner}
    return Figure(table, outline, notes)


def _remarks(table: NodeTable, outline: Outline, solution: Solution | None) -> Iterator[str]:
    branches, size = len(table.children[0]), len(table.movers)
    if table.zero_sum and table.movers[0] == 1:
        yield "Values are for Max, who is the first player."
    if len(outline[0]) < branches:
        yield f"This shows the first {len(outline[0])} of the root's {branches:,} branches."
    elif len(outline) < size:
        levels = dict.fromkeys(outline, 0)
        for node, children in outline.items():
            levels |= dict.fromkeys(children, levels[node] + 1)
        yield f"This shows only {counted(max(levels.values()), 'level')} below the root."
    if len(outline) < size:
        yield f"The whole tree has {size:,} nodes."
    if solution is None:
        yield "To see the values, first work them out with tree.payoffs()."
