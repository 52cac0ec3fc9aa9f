"""A tree worked out, with the captions that its printed and drawn forms share."""

from collections.abc import Iterator

from gamesearch.errors import positive_count
from gamesearch.text import printable
from gamesearch.trees.numerals import Number, displayed
from gamesearch.trees.pruning import Cut, Pruning
from gamesearch.trees.tree import Tree, layout_of, solution_of


class Worked:
    def __init__(
        self, tree: Tree, prune: bool, leaf_range: tuple[Number, Number] | None, levels: int | None
    ) -> None:
        self.layout = layout_of(tree)
        self.levels = None if levels is None else positive_count("levels", levels)
        self.solution = solution_of(tree)
        self.pruning = Pruning(self.layout, leaf_range) if prune or leaf_range else None

    def walk(self) -> Iterator[tuple[int, int, int]]:
        return self.layout.walk(self.levels)

    def is_best(self, node: int, parent: int) -> bool:
        return self.solution.best.get(parent) == node

    def is_skipped(self, node: int) -> bool:
        return self.pruning is not None and not self.pruning.visited[node]

    def cut(self, node: int) -> Cut | None:
        return None if self.pruning is None else self.pruning.cuts.get(node)

    def hides_branches(self, node: int, level: int) -> bool:
        return level == self.levels and bool(self.layout.children[node])

    def value(self, node: int) -> str:
        payoffs = self.solution.payoffs[node]
        if self.layout.zero_sum or len(payoffs) == 1:
            return displayed(payoffs[0])
        return f"({', '.join(map(displayed, payoffs))})"

    def mover(self, node: int) -> str:
        """The kind of node, with the player's name if it has one."""
        layout, seat = self.layout, self.layout.movers[node]
        name = printable(layout.player_names[seat]) if seat >= 0 and layout.player_names else ""
        if not name:
            return layout.kind(node)
        return f"{layout.kind(node)} ({name})" if layout.zero_sum else name

    def label(self, node: int) -> str:
        return printable(self.layout.labels.get(node, ""))

    def name(self, node: int) -> str:
        return printable(self.layout.names.get(node, ""))

    def odds(self, node: int) -> str:
        return displayed(self.layout.odds[node]) if node in self.layout.odds else ""
