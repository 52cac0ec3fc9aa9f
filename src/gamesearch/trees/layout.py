"""Where each node of a picture goes. This is geometry alone, in pixels, with y running down.

Each subtree gets a strip of its own, and a parent stands midway between its first child and its
last. Each level is a band as tall as its tallest node. Edges slant only in the gaps between the
bands, so they never cross any text.
"""

from collections import defaultdict
from collections.abc import Mapping
from itertools import pairwise

from attrs import frozen

MARGIN = 16
_SPACING = 10  # between neighbours
_LEAST_GAP, _GREATEST_GAP = 28, 64  # between levels

Outline = Mapping[int, list[int]]  # the nodes to show, in preorder, each with its shown children


@frozen
class Extent:
    """How far a node and its captions reach from its centre."""

    left: int
    right: int
    above: int
    below: int


@frozen
class Place:
    """The centre of a node, and the top and the bottom of its level's band."""

    x: int
    y: int
    top: int
    bottom: int


@frozen
class Layout:
    places: dict[int, Place]
    width: int
    height: int


def lay_out(outline: Outline, extents: Mapping[int, Extent]) -> Layout:
    x, width = _across(outline, extents)
    places: dict[int, Place] = {}
    level, top, bottom = [0], MARGIN, 0
    while level:
        y = top + max(extents[node].above for node in level)
        bottom = y + max(extents[node].below for node in level)
        places |= {node: Place(x[node], y, top, bottom) for node in level}
        # Long edges get a taller gap, or they would be too flat to tell apart.
        reach = max((x[outline[node][-1]] - x[node] for node in level if outline[node]), default=0)
        top = bottom + min(max(reach // 6, _LEAST_GAP), _GREATEST_GAP)
        level = [child for node in level for child in outline[node]]
    return Layout(places, width, bottom + MARGIN)


def _across(outline: Outline, extents: Mapping[int, Extent]) -> tuple[dict[int, int], int]:
    """Each node's x, and the width of the whole picture."""
    left: dict[int, int] = {}  # how far each subtree reaches from its root
    right: dict[int, int] = {}
    offset = defaultdict[int, int](int)  # from the parent
    for node in reversed(list(outline)):  # so that children come before their parent
        left[node], right[node] = extents[node].left, extents[node].right
        if not (children := outline[node]):
            continue
        first, last = children[0], children[-1]
        for before, child in pairwise(children):
            offset[child] = offset[before] + right[before] + _SPACING + left[child]
        middle = offset[last] // 2
        for child in children:
            offset[child] -= middle
        left[node] = max(left[node], left[first] - offset[first])
        right[node] = max(right[node], right[last] + offset[last])
    x = {0: MARGIN + left[0]}
    for node, children in outline.items():
        x |= {child: x[node] + offset[child] for child in children}
    return x, left[0] + right[0] + 2 * MARGIN
