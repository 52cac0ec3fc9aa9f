"""Showing a solved tree, with every node's value, the best moves and the cutoffs.

    max = 3
    |-- a: 3  <- best
    `-- b: min = 2  (cut: value <= 2, window (3, +inf))
        |-- 2  <- best
        `-- 4  (skipped)

A `Report` holds what there is to show. `text_lines` prints it as above, `json_lines` prints it for
programs, and `drawing.py` draws it.
"""

import json
import math
from collections.abc import Iterator
from fractions import Fraction

from attrs import asdict, frozen

from gamesearch.errors import positive_count
from gamesearch.protocols import CHANCE
from gamesearch.text import counted, printable
from gamesearch.trees.solve import AlphaBetaTrace, Cutoff
from gamesearch.trees.storage import LEAF, Number, is_too_long, short_text
from gamesearch.trees.tree import Tree, table_of

_MAX_INDENT = 24  # levels; without a limit, a deep tree's report would be nearly all indents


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
        prune: Also show what left-to-right alpha-beta and Star1 skip, and each cutoff's window.
        leaf_range: The lowest and highest values that Star1 assumes a leaf can have. By default
            they are those of the tree's own leaves.
        levels: Show only this many levels below the root. Values still come from the whole tree.
    """
    return "\n".join(text_lines(Report(tree, prune, leaf_range, levels)))


@frozen
class Row:
    """One node of a report."""

    node: int
    parent: int
    level: int
    hides_children: bool  # they are below the last level that is shown
    is_best: bool  # the player at its parent chooses it
    is_skipped: bool  # alpha-beta never visits it
    cutoff: Cutoff | None


class Report:
    """A solved tree, as rows and captions. It takes the arguments of `explain`."""

    def __init__(
        self, tree: Tree, prune: bool, leaf_range: tuple[Number, Number] | None, levels: int | None
    ) -> None:
        self.table = table_of(tree)
        self.levels = None if levels is None else positive_count("levels", levels)
        self.solution, self.best_action = tree._solution, tree.best_action()
        self.trace = AlphaBetaTrace(self.table, leaf_range) if prune or leaf_range else None

    def rows(self) -> Iterator[Row]:
        for node, parent, level in self.table.preorder(self.levels):
            hides_children = level == self.levels and self.table.movers[node] != LEAF
            is_best = self.solution.best_child.get(parent) == node
            is_skipped = self.trace is not None and not self.trace.visited[node]
            cutoff = self.trace.cutoffs.get(node) if self.trace else None
            yield Row(node, parent, level, hides_children, is_best, is_skipped, cutoff)

    def value(self, node: int) -> str:
        return self.table.payoff_text(self.solution.payoffs[node])

    def mover(self, node: int) -> str:
        """The kind of node, with the player's name if it has one."""
        table, seat = self.table, self.table.movers[node]
        name = printable(table.player_names[seat]) if seat >= 0 and table.player_names else ""
        if not name:
            return table.kind(node)
        return f"{table.kind(node)} ({name})" if table.zero_sum else name

    def label(self, node: int) -> str:
        return printable(self.table.labels.get(node, ""))

    def name(self, node: int) -> str:
        return printable(self.table.names.get(node, ""))

    def odds(self, node: int) -> str:
        return short_text(self.table.odds[node]) if node in self.table.odds else ""


def text_lines(report: Report) -> Iterator[str]:
    if report.table.title:
        yield printable(report.table.title)
    indents = [""] * (_MAX_INDENT + 1)  # for the children of the latest node at each level
    for row in report.rows():
        line = ""
        if row.level > _MAX_INDENT:
            line = f"{indents[-1]}[level {row.level}] "
        elif row.level:
            is_last = row.node == report.table.children[row.parent][-1]
            line = indents[row.level - 1] + ("`-- " if is_last else "|-- ")
            indents[row.level] = indents[row.level - 1] + ("    " if is_last else "|   ")
        line += f"[{odds}] " if (odds := report.odds(row.node)) else ""
        line += f"{label}: " if (label := report.label(row.node)) else ""
        line += _equation(report, row.node)
        line += " ..." if row.hides_children else ""
        line += "  <- best" if row.is_best else ""
        line += "  (skipped)" if row.is_skipped else ""
        line += f"  (cut: {row.cutoff})" if row.cutoff else ""
        yield line
    yield from _summary(report)


def _equation(report: Report, node: int) -> str:
    """A node and its value, such as `min = 2` or `chance = 0.9*2 + 0.1*(-3) = 1.5`."""
    mover, value, name = report.table.movers[node], report.value(node), report.name(node)
    if mover == LEAF:
        return f'"{name}" = {value}' if name else value
    head = f'{report.mover(node)} "{name}"' if name else report.mover(node)
    if mover != CHANCE:
        return f"{head} = {value}"
    terms = ((report.odds(child), report.value(child)) for child in report.table.children[node])
    products = (f"{odds}*({each})" if each[0] == "-" else f"{odds}*{each}" for odds, each in terms)
    return f"{head} = {' + '.join(products)} = {value}"


def _summary(report: Report) -> Iterator[str]:
    table, trace, best = report.table, report.trace, report.best_action
    yield ""
    yield f"Value: {report.value(0)}"
    if best is not None:
        yield f"Best move: {report.label(table.children[0][best]) or f'branch {best + 1}'}"
    if trace:
        leaves = sum(not trace.visited[leaf] for leaf in table.leaves)
        yield (
            f"Skipped: {trace.visited.count(0):,} of {counted(len(table.movers), 'node')}, "
            f"{leaves:,} of them leaves, by {counted(len(trace.cutoffs), 'cut')}"
        )
    if trace and table.odds:
        lowest, highest = short_text(trace.lowest), short_text(trace.highest)
        yield f"Star1 takes leaves to lie from {lowest} to {highest}"


def json_lines(report: Report) -> Iterator[str]:
    """One JSON object. Each node takes a line, so that a large tree is never held as text."""
    head = _json_values(report.solution.payoffs[0]) | {
        "best_action": report.best_action,
        "title": report.table.title,
        "players": report.table.names_of_players(),
    }
    yield json.dumps(head)[:-1] + ', "nodes": ['
    nodes = (json.dumps(_json_node(report, row)) for row in report.rows())
    previous = next(nodes)  # each is held back, because the last must have no comma
    for node in nodes:
        yield f"  {previous},"
        previous = node
    yield f"  {previous}\n]}}"


def _json_node(report: Report, row: Row) -> dict[str, object]:
    table, node = report.table, row.node
    fields = _json_values(report.solution.payoffs[node]) | {
        "number": node,
        "parent": row.parent if node else None,
        "level": row.level,
        "kind": table.kind(node),
        "label": table.labels.get(node, ""),
        "name": table.names.get(node, ""),
        "probability": float(table.odds[node]) if node in table.odds else None,
        "best": row.is_best,
    }
    if report.trace:
        fields["skipped"] = row.is_skipped
        fields["cut"] = row.cutoff and {  # JSON has no infinity
            name: None if abs(number) == math.inf else float(number)
            for name, number in asdict(row.cutoff).items()
            if name != "lowest"
        }
    return fields


def _json_values(payoffs: tuple[Fraction, ...]) -> dict[str, object]:
    floats = [payoff.numerator / payoff.denominator for payoff in payoffs]
    exact = [None if is_too_long(payoff) else str(payoff) for payoff in payoffs]
    return {"value": floats[0], "payoffs": floats, "exact": exact}
