"""A worked tree as lines of text."""

from collections.abc import Iterator

from gamesearch.protocols import CHANCE
from gamesearch.text import counted, printable
from gamesearch.trees.layout import LEAF
from gamesearch.trees.numerals import Number, displayed
from gamesearch.trees.tree import Tree
from gamesearch.trees.worked import Worked

_DEEPEST_INDENT = 24  # so that a deep tree's report stays linear in its size


def explain(
    tree: Tree,
    *,
    prune: bool = False,
    leaf_range: tuple[Number, Number] | None = None,
    levels: int | None = None,
) -> str:
    """The tree as `gamesearch tree` prints it, with every value, sum and best move.

    Args:
        tree: The tree.
        prune: Also show what left-to-right alpha-beta and Star1 skip, and the window at each cut.
        leaf_range: What Star1 may assume of every leaf; by default, the least and the greatest.
        levels: Show only this many levels below the root. Values still come from the whole tree.
    """
    return "\n".join(report(Worked(tree, prune, leaf_range, levels)))


def report(worked: Worked) -> Iterator[str]:
    layout = worked.layout
    if layout.title:
        yield printable(layout.title)
    indents = [""] * (_DEEPEST_INDENT + 1)  # for the branches of the open node at each level
    for node, parent, level in worked.walk():
        if level == 0:
            lead = ""
        elif level > _DEEPEST_INDENT:
            lead = f"{indents[-1]}[level {level}] "
        else:
            last = node == layout.children[parent][-1]
            lead = indents[level - 1] + ("`-- " if last else "|-- ")
            indents[level] = indents[level - 1] + ("    " if last else "|   ")
        yield (
            lead + _move(worked, node) + _value(worked, node) + _notes(worked, node, parent, level)
        )
    yield ""
    yield from _summary(worked)


def _move(worked: Worked, node: int) -> str:
    label, odds = worked.label(node), worked.odds(node)
    return (f"[{odds}] " if odds else "") + (f"{label}: " if label else "")


def _value(worked: Worked, node: int) -> str:
    mover, value, name = worked.layout.movers[node], worked.value(node), worked.name(node)
    if mover == LEAF:
        return f'"{name}" = {value}' if name else value
    head = f'{worked.mover(node)} "{name}"' if name else worked.mover(node)
    if mover != CHANCE:
        return f"{head} = {value}"
    terms = ((worked.odds(child), worked.value(child)) for child in worked.layout.children[node])
    products = (f"{odds}*({each})" if each[0] == "-" else f"{odds}*{each}" for odds, each in terms)
    return f"{head} = {' + '.join(products)} = {value}"


def _notes(worked: Worked, node: int, parent: int, level: int) -> str:
    notes = ""
    if worked.hides_branches(node, level):
        notes += " ..."
    if worked.is_best(node, parent):
        notes += "  <- best"
    if worked.is_skipped(node):
        notes += "  (skipped)"
    if cut := worked.cut(node):
        notes += f"  (cut: {cut})"
    return notes


def _summary(worked: Worked) -> Iterator[str]:
    layout, pruning = worked.layout, worked.pruning
    yield f"Value: {worked.value(0)}"
    if (best := worked.solution.best.get(0)) is not None:
        yield f"Best move: {worked.label(best) or f'branch {layout.children[0].index(best) + 1}'}"
    if pruning is None:
        return
    leaves = sum(not pruning.visited[leaf] for leaf in layout.leaves)
    yield (
        f"Skipped: {pruning.visited.count(0):,} of {counted(len(layout.movers), 'node')}, "
        f"{leaves:,} of them leaves, by {counted(len(pruning.cuts), 'cut')}"
    )
    if layout.odds:
        least, most = displayed(pruning.least), displayed(pruning.most)
        yield f"Star1 takes leaves to lie from {least} to {most}"
