"""A worked tree as a picture."""

import re
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from gamesearch import files
from gamesearch.errors import UsageError
from gamesearch.files import AnyPath, as_path, write_file
from gamesearch.protocols import CHANCE
from gamesearch.trees.layout import LEAF
from gamesearch.trees.limits import MOST_DRAWN, MOST_MERMAID_CHARACTERS, MOST_MERMAID_EDGES
from gamesearch.trees.numerals import Number
from gamesearch.trees.tree import Tree
from gamesearch.trees.worked import Worked

# For each mover: Graphviz's shape, Mermaid's shape, and the fill.
_LOOKS = {
    0: ("triangle", "tri", "#cfe3fa"),
    1: ("invtriangle", "flip-tri", "#fbd5d0"),
    CHANCE: ("circle", "circle", "#fcefc0"),
    LEAF: ("box", "rect", "#ffffff"),
}
_OTHER_SEAT = ("diamond", "diam", "#d5efd5")
_BEST, _SKIPPED, _CUT = "#11703a", "#999999", "#b3261e"
_LINE_WIDTH, _MOST_LINES = 60, 10


def draw(
    tree: Tree,
    path: AnyPath,
    *,
    prune: bool = False,
    leaf_range: tuple[Number, Number] | None = None,
    levels: int | None = None,
) -> None:
    """Write a picture of the tree, with every value and the best moves in bold.

    The ending of `path` gives the format. `.svg`, `.png` and `.pdf` need Graphviz. `.dot` or
    `.gv`, and Mermaid's `.mmd` or `.mermaid`, need nothing. The other arguments are `explain`'s.
    """
    draw_worked(Worked(tree, prune, leaf_range, levels), path)


def draw_worked(worked: Worked, path: AnyPath) -> None:
    ending = as_path(path).suffix.lower()
    if ending not in (*files.ENDINGS, ".mmd", ".mermaid"):
        raise UsageError(
            f"Cannot tell what to draw from the name {path}. End it in .svg, .png, .pdf, .dot "
            "or, for Mermaid, .mmd."
        )
    if next(islice(worked.walk(), MOST_DRAWN, None), None) is not None:
        raise UsageError(
            f"A picture can hold {MOST_DRAWN:,} nodes, and this tree has more. Draw its first few "
            "levels with --levels, or levels= in Python."
        )
    if ending in files.ENDINGS:
        files.save_dot("\n".join(_dot(worked)), path)
    else:
        write_file(path, _mermaid_text(worked).encode())


def _inside(worked: Worked, node: int, level: int) -> list[str]:
    return [worked.value(node), *["..."] * worked.hides_branches(node, level)]


def _beside(worked: Worked, node: int) -> list[str]:
    """The shapes tell the movers apart only up to three."""
    lines = [worked.label(0) if node == 0 else worked.name(node)]
    if worked.layout.movers[node] >= 0 and not worked.layout.zero_sum:
        lines.insert(0, worked.mover(node))
    return _wrapped(lines)


def _along(worked: Worked, node: int) -> list[str]:
    return _wrapped([worked.label(node), worked.odds(node)])


def _window(worked: Worked, node: int) -> list[str]:
    cut = worked.cut(node)
    return f"cut: {cut}".split(", ", 1) if cut else []


def _wrapped(texts: list[str]) -> list[str]:
    longest = _LINE_WIDTH * _MOST_LINES
    texts = [text if len(text) <= longest else text[:longest] + "..." for text in texts]
    return [line for text in texts for line in textwrap.wrap(text, _LINE_WIDTH)]


def _dot(worked: Worked) -> Iterator[str]:
    def text(lines: list[str], gap: str = "") -> str:
        return files.dot_label([f"{gap}{line}{gap}" for line in lines])

    yield "digraph tree {"
    yield "  graph [ordering=out, nodesep=0.2, ranksep=0.35, splines=line, pad=0.2];"
    yield '  node [fontname="Helvetica", fontsize=12, style=filled, width=0.45];'
    yield '  edge [fontname="Helvetica", fontsize=10, arrowhead=none];'
    for node, parent, level in worked.walk():
        shape, _, fill = _LOOKS.get(worked.layout.movers[node], _OTHER_SEAT)
        size = "margin=0.05, height=0.3" if shape == "box" else "margin=0, height=0.5"
        look = f'shape={shape}, {size}, fillcolor="{fill}"'
        line = f', color="{_BEST}", penwidth=2.5' if worked.is_best(node, parent) else ""
        if worked.is_skipped(node):
            line = f', color="{_SKIPPED}", fontcolor="{_SKIPPED}", style=dashed'
            look += line
        yield f"  n{node} [label={text(_inside(worked, node, level))}, {look}];"
        # A loop with no ink holds a caption: unlike an xlabel, it makes room for itself.
        for caption, colour in (_beside(worked, node), "#444444"), (_window(worked, node), _CUT):
            if caption:
                yield (
                    f"  n{node} -> n{node} "
                    f'[label={text(caption, " ")}, fontcolor="{colour}", color="#00000000"];'
                )
        if node:
            yield f"  n{parent} -> n{node} [label={text(_along(worked, node), ' ')}{line}];"
    yield "}"


def _mermaid_text(worked: Worked) -> str:
    """Mermaid's limits are set by the page that shows a picture, and a file cannot raise them."""
    text, edges = "\n".join([*_mermaid(worked), ""]), sum(1 for _ in worked.walk()) - 1
    size = len(text.encode("utf-16-le")) // 2  # as JavaScript counts
    if edges > MOST_MERMAID_EDGES or size > MOST_MERMAID_CHARACTERS:
        raise UsageError(
            f"Mermaid shows at most {MOST_MERMAID_EDGES} edges and {MOST_MERMAID_CHARACTERS:,} "
            f"characters, and this picture has {edges:,} and {size:,}. Draw its first few levels "
            "with --levels, or levels= in Python, or draw it to .svg or .dot."
        )
    return text


def _mermaid(worked: Worked) -> Iterator[str]:
    def text(lines: list[str]) -> str:
        """Entity codes keep Mermaid from reading HTML, Markdown, maths or its own syntax."""
        safe = (re.sub(r"[^\w ]|_", lambda found: f"#{ord(found[0])};", line) for line in lines)
        return '"' + "<br>".join(safe) + '"'

    styled, best = defaultdict[str, list[str]](list), list[str]()
    yield "flowchart TD"
    for link, (node, parent, level) in enumerate(worked.walk(), -1):
        _, shape, fill = _LOOKS.get(worked.layout.movers[node], _OTHER_SEAT)
        lines = _beside(worked, node) + _inside(worked, node, level) + _window(worked, node)
        skipped = worked.is_skipped(node)
        yield f"  n{node}[{text(lines)}]"
        yield f"  n{node}@{{ shape: {shape} }}"
        faded = f"fill:#ffffff,stroke:{_SKIPPED},color:{_SKIPPED},stroke-dasharray:4"
        styled[faded if skipped else f"fill:{fill},color:#000000"].append(f"n{node}")
        if node:
            along = _along(worked, node)
            label = f"|{text(along)}|" if along else ""
            yield f"  n{parent} {'-.-' if skipped else '---'}{label} n{node}"
            if worked.is_best(node, parent) and not skipped:
                best.append(str(link))
    for number, (style, nodes) in enumerate(styled.items()):
        yield f"  classDef look{number} {style}"
        yield f"  class {','.join(nodes)} look{number}"
    if best:
        yield f"  linkStyle {','.join(best)} stroke:{_BEST},stroke-width:3px"
