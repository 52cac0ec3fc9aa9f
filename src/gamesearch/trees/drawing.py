"""Drawing a solved tree, in the language of Graphviz (DOT) or of Mermaid.

As in textbooks, Max is a triangle that points up, Min is one that points down, and chance is a
circle. `_captions` decides what is written on each node, and `_dot_lines` and `_mermaid_lines`
then say the same thing in the two languages. A web page is left to `page.py`.
"""

import re
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from attrs import frozen

from gamesearch import files
from gamesearch.errors import UsageError, positive_count
from gamesearch.protocols import CHANCE
from gamesearch.trees.page import stepping_page
from gamesearch.trees.report import Report, Row
from gamesearch.trees.storage import LEAF, Number
from gamesearch.trees.tree import Tree, table_of

_MAX_NODES = 2_000  # Graphviz takes minutes over many more, and nobody can read them
_MAX_PAGE_NODES = 5_000  # with many more, a browser lags at each step
_PAGE_ENDINGS = ".html", ".htm"
_MERMAID_EDGES, _MERMAID_CHARACTERS = 500, 50_000  # its own limits, which a file cannot raise
_LINE_WIDTH, _MAX_CAPTION = 60, 600  # in characters

# For each mover: Graphviz's shape, Mermaid's shape, and the colour to fill it with.
_STYLES = {
    0: ("triangle", "tri", "#cfe3fa"),
    1: ("invtriangle", "flip-tri", "#fbd5d0"),
    CHANCE: ("circle", "circle", "#fcefc0"),
    LEAF: ("box", "rect", "#ffffff"),
}
_OTHER_PLAYERS = ("diamond", "diam", "#d5efd5")
_GREEN, _GREY, _RED = "#11703a", "#999999", "#b3261e"


def draw(
    tree: Tree,
    path: files.AnyPath,
    *,
    prune: bool = False,
    leaf_range: tuple[Number, Number] | None = None,
    levels: int | None = None,
) -> None:
    """Write a picture of the tree, with every value and the best moves in bold.

    The ending of `path` gives the format. `.svg`, `.png` and `.pdf` need Graphviz. `.dot` or
    `.gv`, and Mermaid's `.mmd` or `.mermaid`, need nothing. The other arguments are `explain`'s.

    `.html` needs nothing either. It gives one web page that steps through the search, forwards and
    back. The page shows alpha-beta wherever the tree can be pruned, even without `prune`.
    """
    check_drawable(tree, path, levels)
    draw_report(Report(tree, prune, leaf_range, levels), path)


def check_drawable(tree: Tree, path: files.AnyPath, levels: int | None) -> None:
    """Refuse a picture that cannot be made, before any time goes on solving the tree."""
    table = table_of(tree)
    ending = files.as_path(path).suffix.lower()
    if ending not in (*files.ENDINGS, *_PAGE_ENDINGS, ".mmd", ".mermaid"):
        raise UsageError(
            f"Cannot tell what to draw from the name {path}. End it in .svg, .png, .pdf, .dot, "
            ".html or, for Mermaid, .mmd."
        )
    kind, limit = ("page", _MAX_PAGE_NODES) if ending in _PAGE_ENDINGS else ("picture", _MAX_NODES)
    nodes = table.preorder(None if levels is None else positive_count("levels", levels))
    if any(islice(nodes, limit, None)):
        raise UsageError(
            f"A {kind} can hold {limit:,} nodes, and this tree has more. Draw its first few "
            "levels with --levels, or levels= in Python."
        )


def draw_report(report: Report, path: files.AnyPath) -> None:
    """Write the picture, which `check_drawable` has allowed."""
    ending = files.as_path(path).suffix.lower()
    if ending in _PAGE_ENDINGS:
        files.write_file(path, stepping_page(report).encode())
        return
    rows = list(report.rows())
    if ending in files.ENDINGS:
        files.save_dot("\n".join(_dot_lines(report, rows)), path)
        return
    text = "\n".join(_mermaid_lines(report, rows)) + "\n"
    edges, size = len(rows) - 1, len(text.encode("utf-16-le")) // 2  # as JavaScript counts
    if edges > _MERMAID_EDGES or size > _MERMAID_CHARACTERS:
        raise UsageError(
            f"Mermaid shows at most {_MERMAID_EDGES} edges and {_MERMAID_CHARACTERS:,} "
            f"characters, and this picture has {edges:,} and {size:,}. Draw its first few levels "
            "with --levels, or levels= in Python, or draw it to .svg or .dot."
        )
    files.write_file(path, text.encode())


@frozen
class _Captions:
    """The lines of text that go with one node."""

    value: list[str]
    name: list[str]
    cutoff: list[str]
    edge: list[str]  # on the line from its parent


def _captions(report: Report, row: Row) -> _Captions:
    node, table = row.node, report.table
    # The shapes are enough to tell Max from Min, but other players need their names.
    mover = report.mover(node) if table.movers[node] >= 0 and not table.zero_sum else ""
    return _Captions(
        value=[report.value(node), "..."] if row.hides_children else [report.value(node)],
        name=_wrap(mover) + _wrap(report.name(node) if node else report.label(node)),
        cutoff=f"cut: {row.cutoff}".split(", ", 1) if row.cutoff else [],
        edge=_wrap(report.label(node)) + _wrap(report.odds(node)),
    )


def _wrap(text: str) -> list[str]:
    shortened = text if len(text) <= _MAX_CAPTION else text[:_MAX_CAPTION] + "..."
    return textwrap.wrap(shortened, _LINE_WIDTH)


def _dot_lines(report: Report, rows: list[Row]) -> Iterator[str]:
    def padded(lines: list[str]) -> str:
        return files.dot_label([f" {line} " for line in lines])

    yield "digraph tree {"
    yield "  graph [ordering=out, nodesep=0.2, ranksep=0.35, splines=line, pad=0.2];"
    yield '  node [fontname="Helvetica", fontsize=12, style=filled, width=0.45];'
    yield '  edge [fontname="Helvetica", fontsize=10, arrowhead=none];'
    for row in rows:
        node, captions = f"n{row.node}", _captions(report, row)
        shape, _, fill = _STYLES.get(report.table.movers[row.node], _OTHER_PLAYERS)
        size = "margin=0.05, height=0.3" if shape == "box" else "margin=0, height=0.5"
        style = f'shape={shape}, {size}, fillcolor="{fill}"'
        edge_style = f', color="{_GREEN}", penwidth=2.5' if row.is_best else ""
        if row.is_skipped:
            edge_style = f', color="{_GREY}", fontcolor="{_GREY}", style=dashed'
            style += edge_style
        yield f"  {node} [label={files.dot_label(captions.value)}, {style}];"
        # A caption goes on an invisible loop, because Graphviz leaves no room for an xlabel.
        for lines, colour in (captions.name, "#444444"), (captions.cutoff, _RED):
            if lines:
                loop = f'label={padded(lines)}, fontcolor="{colour}", color="#00000000"'
                yield f"  {node} -> {node} [{loop}];"
        if row.node:
            yield f"  n{row.parent} -> {node} [label={padded(captions.edge)}{edge_style}];"
    yield "}"


def _mermaid_lines(report: Report, rows: list[Row]) -> Iterator[str]:
    def escaped(lines: list[str]) -> str:
        """Entity codes keep Mermaid from reading HTML, Markdown, maths or its own syntax."""
        safe = (re.sub(r"[^\w ]|_", lambda found: f"#{ord(found[0])};", line) for line in lines)
        return '"' + "<br>".join(safe) + '"'

    nodes_by_style = defaultdict[str, list[str]](list)
    faded = f"fill:#ffffff,stroke:{_GREY},color:{_GREY},stroke-dasharray:4"
    yield "flowchart TD"
    for row in rows:
        node, captions = f"n{row.node}", _captions(report, row)
        _, shape, fill = _STYLES.get(report.table.movers[row.node], _OTHER_PLAYERS)
        nodes_by_style[faded if row.is_skipped else f"fill:{fill},color:#000000"].append(node)
        yield f"  {node}[{escaped(captions.name + captions.value + captions.cutoff)}]"
        yield f"  {node}@{{ shape: {shape} }}"
        if row.node:
            label = f"|{escaped(captions.edge)}|" if captions.edge else ""
            yield f"  n{row.parent} {'-.-' if row.is_skipped else '---'}{label} {node}"
    for number, (style, nodes) in enumerate(nodes_by_style.items()):
        yield f"  classDef look{number} {style}"
        yield f"  class {','.join(nodes)} look{number}"
    # Mermaid numbers the edges in order, and every row but the root's has one.
    best = [str(edge) for edge, row in enumerate(rows[1:]) if row.is_best and not row.is_skipped]
    if best:
        yield f"  linkStyle {','.join(best)} stroke:{_GREEN},stroke-width:3px"
