"""A search of a tree, told one step at a time, for the page that steps through it.

Nothing is searched here. `InductionNarrator` retells what `backward_induction` found, and
`alphabeta_steps.py` does the same for `AlphaBetaTrace`. Each step is a sentence about one node,
and the marks that it puts on the picture.
"""

from bisect import bisect_left
from collections.abc import Generator, Sequence
from fractions import Fraction
from typing import TypeVar

from attrs import frozen

from gamesearch.engines.minimax import recurse
from gamesearch.protocols import CHANCE
from gamesearch.trees.figure import MAX_VALUE, player_name, shortened
from gamesearch.trees.layout import Outline
from gamesearch.trees.solve import Solution
from gamesearch.trees.storage import LEAF, NodeTable, short_text

_MAX_TERMS = 6  # of a chance node's sum that are written out

T = TypeVar("T")
Visit = Generator[tuple[int], T, T]  # read `yield (child,)` as a recursive call


@frozen
class Step:
    """Each mark is a node, a field and a text, which stands until a later step changes it.

    The fields `value`, `alpha` and `beta` are written beside the node. Its `state` is open, done,
    cut or skipped. The `edge` from its parent is best or cut.
    """

    node: int
    sentence: str
    marks: list[tuple[int, str, str]]


class Narrator:
    """Collects the steps, and has the phrases that both searches need."""

    def __init__(self, table: NodeTable, outline: Outline) -> None:
        self.table, self.outline = table, outline
        self.steps: list[Step] = []

    def say(self, node: int, sentence: str, **marks: str) -> None:
        """Add a step, whose `marks` go on its own node."""
        self.steps.append(Step(node, sentence[0].upper() + sentence[1:] + ".", []))
        self.mark(node, **marks)

    def mark(self, node: int, **marks: str) -> None:
        """Add marks to the latest step."""
        self.steps[-1].marks.extend((node, name, text) for name, text in marks.items())

    def player(self, node: int) -> str:
        return player_name(self.table, self.table.movers[node])

    def called(self, node: int) -> str:
        """Such as `this leaf`, or `the Min node "left"`."""
        mover, label = self.table.movers[node], self.table.labels.get(node, "")
        kind = {LEAF: "leaf", CHANCE: "chance node"}.get(mover) or f"{self.player(node)} node"
        return f"the {kind} {_quoted(label)}" if label else f"this {kind}"

    def branch(self, node: int, child: int) -> str:
        if label := self.table.labels.get(child):
            return _quoted(label)
        return f"branch {bisect_left(self.table.children[node], child) + 1}"

    def conclusion(self, value: str, best: int | None) -> str:
        move = "" if best is None else f", and the best move is {self.branch(0, best)}"
        return f"the search is over: the tree is worth {value}{move}"


def _quoted(label: str) -> str:
    return f"\u201c{shortened(label, 60)}\u201d"


def weighted_sum(terms: Sequence[tuple[Fraction, str]], total: str) -> str:
    """Such as `0.9 * 2 + 0.1 * (-3) = 1.5`, or the total alone if the sum is long."""
    if len(terms) > _MAX_TERMS:
        return total
    products = (
        f"{short_text(odds)} \u00d7 {f'({value})' if value.lstrip('~')[0] == '-' else value}"
        for odds, value in terms
    )
    return f"{' + '.join(products)} = {total}"


class InductionNarrator(Narrator):
    """Visits every node. In a zero-sum tree this is minimax, or with chance expectiminimax."""

    def __init__(self, table: NodeTable, outline: Outline, solution: Solution) -> None:
        super().__init__(table, outline)
        self._solution = solution
        recurse(self._visit, 0)
        self.say(0, self.conclusion(self._value(0), solution.best_child.get(0)))

    def _value(self, node: int) -> str:
        return shortened(self.table.payoff_text(self._solution.payoffs[node]), MAX_VALUE - 2)

    def _visit(self, node: int) -> Visit[int]:
        mover, value = self.table.movers[node], self._value(node)
        if mover == LEAF:
            self.say(node, f"{self.called(node)} is worth {value}", state="done")
        elif not self.outline[node]:
            sentence = (
                f"the levels below {self.called(node)} are hidden, and give it the value {value}"
            )
            self.say(node, sentence, state="done", value=f"= {value}")
        else:
            yield from (self._chance if mover == CHANCE else self._decision)(node)
        return node

    def _enter(self, node: int, aim: str) -> None:
        verb = "enters" if node else "starts at"
        self.say(node, f"the search {verb} {self.called(node)}, {aim}", state="open")

    def _decision(self, node: int) -> Visit[int]:
        table, payoffs = self.table, self._solution.payoffs
        seat, player = table.movers[node], self.player(node)
        aim = (
            f"the {('highest', 'lowest')[seat]} value"
            if table.zero_sum
            else "their own highest payoff"
        )
        self._enter(node, f"where {player} looks for {aim}")
        best = -1
        for child in table.children[node]:
            yield (child,)
            offer = f"{self.branch(node, child)} is worth {self._value(child)}"
            if table.players > 1 and not table.zero_sum:
                offer += f" and pays {short_text(payoffs[child][seat])} to {player}"
            if best >= 0 and payoffs[child][seat] <= payoffs[best][seat]:
                self.say(node, f"{offer}, so {player} stays with {self.branch(node, best)}")
                continue
            self.say(node, f"{offer}, so it is {player}'s best so far")
            if table.zero_sum:
                self.mark(node, value=f"{'≥≤'[seat]} {self._value(child)}")
            best = child
        best, value = self._solution.best_child[node], self._value(node)
        choice = f"{player} has tried every branch and takes {self.branch(node, best)}"
        self.say(node, f"{choice}, so this node is worth {value}", state="done", value=f"= {value}")
        self.mark(best, edge="best")
        return node

    def _chance(self, node: int) -> Visit[int]:
        children, value = self.table.children[node], self._value(node)
        self._enter(node, "which is worth the mean of its outcomes, weighted by their odds")
        for child in children:
            yield (child,)
        mean = weighted_sum(
            [(self.table.odds[each], self._value(each)) for each in children], value
        )
        sentence = f"every outcome is known, so their weighted mean is {mean}"
        self.say(node, sentence, state="done", value=f"= {value}")
        return node
