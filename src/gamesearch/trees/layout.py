"""A tree as flat tables, in prefix order, so that nothing about it needs recursion."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property

from attrs import define, field

from gamesearch.errors import UsageError
from gamesearch.protocols import CHANCE
from gamesearch.text import counted
from gamesearch.trees import limits
from gamesearch.trees.numerals import displayed

LEAF = -2  # in place of a mover

Payoffs = tuple[Fraction, ...]


@define(slots=False)
class Layout:
    """Nodes are numbers. Two layouts are equal if they play alike and label their moves alike."""

    players: int = 0
    movers: list[int] = field(factory=list)
    children: list[Sequence[int]] = field(factory=list)
    leaves: dict[int, Payoffs] = field(factory=dict)
    odds: dict[int, Fraction] = field(factory=dict)  # for each child of a chance node
    labels: dict[int, str] = field(factory=dict)  # of the move that leads to a node
    # Only Gambit's files have these.
    names: dict[int, str] = field(factory=dict, eq=False)
    player_names: tuple[str, ...] = field(default=(), eq=False)
    title: str = field(default="", eq=False)

    @cached_property
    def total(self) -> Fraction | None:
        """What two players' payoffs sum to at every leaf, if they do."""
        if self.players != 2:
            return None
        # Leaves often share one tuple, and arithmetic on fractions is slow.
        totals = map(sum, {id(payoffs): payoffs for payoffs in self.leaves.values()}.values())
        first = Fraction(next(totals))
        return first if all(total == first for total in totals) else None

    @property
    def zero_sum(self) -> bool:
        return self.total == 0

    def kind(self, node: int) -> str:
        mover = self.movers[node]
        if mover < 0:
            return "chance" if mover == CHANCE else "leaf"
        return ("max", "min")[mover] if self.zero_sum else f"player{mover + 1}"

    def walk(self, levels: int | None = None) -> Iterator[tuple[int, int, int]]:
        """Each node with its parent (-1 for the root) and its level, down to `levels`."""
        waiting = [(0, -1, 0)]
        while waiting:
            node, _, level = step = waiting.pop()
            yield step
            if level != levels:
                waiting.extend((child, node, level + 1) for child in reversed(self.children[node]))


class Builder:
    """Takes nodes in prefix order. Its errors give the cause, and readers add the place."""

    def __init__(self, players: int = 0) -> None:
        self.layout = Layout(players)
        self._path: list[tuple[int, list[int]]] = []
        self._minimised = False
        self._last_seat = 0

    def leaf(self, payoffs: Payoffs, label: str = "", odds: Fraction | None = None) -> int:
        layout = self.layout
        if len(payoffs) != layout.players:
            self._count_players(len(payoffs))
        node = self._add(LEAF, (), label, odds)
        layout.leaves[node] = payoffs
        return node

    def open(
        self, mover: int, label: str = "", odds: Fraction | None = None, *, minimises: bool = False
    ) -> int:
        """Start an inner node. The nodes that follow are its branches, until `close`."""
        if len(self._path) == limits.MOST_LEVELS:
            raise UsageError(
                f"The tree is over {limits.MOST_LEVELS:,} levels deep, which is the limit."
            )
        children: list[int] = []
        node = self._add(mover, children, label, odds)
        self._path.append((node, children))
        self._minimised |= minimises
        if mover > self._last_seat:
            self._last_seat = mover
            self._check_seats()
        return node

    def close(self) -> None:
        node, children = self._path.pop()
        if not children:
            raise UsageError("This node has no branches. Give it at least one.")
        if self.layout.movers[node] != CHANCE:
            return
        odds = self.layout.odds
        given = [odds[child] for child in children if child in odds]
        if not given:
            odds.update(dict.fromkeys(children, Fraction(1, len(children))))
        elif len(given) < len(children):
            raise UsageError(
                f"This chance node has {len(children):,} branches, but a probability on only "
                f"{len(given):,}. Give one to each, or to none for equal odds."
            )
        elif (total := total_of(given)) != 1:
            raise UsageError(
                f"The probabilities of this chance node sum to {_nearly(total)}. Make them sum to "
                "1. For a repeating decimal write a fraction, such as 1/3."
            )

    def finish(self) -> Layout:
        if self._minimised and not self.layout.zero_sum:
            raise UsageError(
                "A min node needs leaves that are single numbers. Where leaves give each player's "
                "payoff, name the player who moves: player2(...) in text, Decision(1, ...) in "
                "Python."
            )
        return self.layout

    def _add(self, mover: int, children: Sequence[int], label: str, odds: Fraction | None) -> int:
        layout = self.layout
        node = len(layout.movers)
        if node == limits.MOST_NODES:
            raise limits.too_many_nodes()
        layout.movers.append(mover)
        layout.children.append(children)
        if self._path:
            self._path[-1][1].append(node)
        if label:
            layout.labels[node] = label
        if odds is not None:
            layout.odds[node] = odds
        return node

    def _count_players(self, count: int) -> None:
        if self.layout.players:
            raise UsageError(
                f"This leaf has {counted(count, 'payoff')}, but the tree has "
                f"{counted(self.layout.players, 'player')}. Give one payoff for each."
            )
        if not 1 <= count <= limits.MOST_PLAYERS:
            raise UsageError(f"A leaf needs from 1 to {limits.MOST_PLAYERS} payoffs, not {count}.")
        self.layout.players = count
        self._check_seats()

    def _check_seats(self) -> None:
        if 0 < self.layout.players <= self._last_seat:
            raise UsageError(
                f"The tree has a node for player {self._last_seat + 1}, but payoffs for only "
                f"{counted(self.layout.players, 'player')}. Give each leaf one for every player."
            )


def probability(number: Fraction) -> Fraction:
    if not 0 <= number.numerator <= number.denominator:
        raise UsageError(
            f"The probability {displayed(number)} is not from 0 to 1. Write it as 0.25, 1/4 or 25%."
        )
    return number


def total_of(numbers: Sequence[Fraction]) -> Fraction:
    total = Fraction(0)
    for number in numbers:
        total += number
        if total.denominator.bit_length() > limits.MOST_VALUE_BITS:
            raise too_long_to_hold()
    return total


def scaled_to_one(odds: list[Fraction], tolerance: float) -> list[Fraction]:
    """Undo the rounding of probabilities that a program wrote. Others are left to be refused."""
    total = total_of(odds)
    return [each / total for each in odds] if 0 < abs(total - 1) <= tolerance else odds


def too_long_to_hold() -> UsageError:
    return UsageError(
        "The exact values of this tree are past the limit: 150,000 digits in one, or 500 MB in "
        "all. Use probabilities and payoffs with fewer digits, or fewer chance nodes in a line."
    )


def _nearly(total: Fraction) -> str:
    if abs(total - 1) > 1e-5:
        return displayed(total)
    return f"1 {'+' if total > 1 else '-'} {displayed(abs(total - 1))}"
