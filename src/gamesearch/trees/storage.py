"""How a tree is stored: as a flat table of nodes, whose numbers are exact fractions.

Nodes are numbered in preorder: a node comes first, and then each of its subtrees in turn. So
`max(min(3, 12), 8)` is stored as below, and a plain loop can visit a tree of any depth.

    node      0       1       2     3     4
    movers    0       1       LEAF  LEAF  LEAF
    children  [1, 4]  [2, 3]  ()    ()    ()

`NodeTable` is that table, and `TableBuilder` fills one while it checks that the tree makes sense.
The functions at the end convert, check and print the fractions.
"""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Context, Decimal
from fractions import Fraction
from functools import cached_property, lru_cache
from numbers import Rational
from typing import Any

from attrs import define, field

from gamesearch.errors import UsageError, is_number, shown
from gamesearch.protocols import CHANCE
from gamesearch.text import counted

LEAF = -2  # the mover of a leaf; other nodes have a player's seat, or CHANCE
LIST = -3  # given to the builder for a list, which it turns into Max or Min

MAX_NODES = 3_000_000
MAX_LEVELS = 100_000
MAX_PLAYERS = 64
MAX_NUMBER = 10**100
MAX_DIGITS = 400  # in the numerator or the denominator of a payoff or a probability
MAX_VALUE_BITS = 500_000  # in a computed value, which each chance node below it can lengthen
_TOO_MANY_DIGITS: int = 10**MAX_DIGITS

Number = float | Fraction | Decimal
Payoffs = tuple[Fraction, ...]  # one for each player


@define(slots=False)
class NodeTable:
    """Every node of a tree. Each list and dict is indexed by the node's number."""

    players: int = 0
    movers: list[int] = field(factory=list)
    children: list[Sequence[int]] = field(factory=list)
    leaves: dict[int, Payoffs] = field(factory=dict)
    odds: dict[int, Fraction] = field(factory=dict)  # for each child of a chance node
    labels: dict[int, str] = field(factory=dict)  # of the move that leads to a node
    # Only Gambit's files have these three, so they do not count when trees are compared.
    names: dict[int, str] = field(factory=dict, eq=False)
    player_names: tuple[str, ...] = field(default=(), eq=False)
    title: str = field(default="", eq=False)

    @cached_property
    def constant_sum(self) -> Fraction | None:
        """The sum of the payoffs, if there are two players and it is the same at every leaf."""
        if self.players != 2:
            return None
        # Leaves often share one tuple, and arithmetic on fractions is slow.
        totals = map(sum, {id(payoffs): payoffs for payoffs in self.leaves.values()}.values())
        first = Fraction(next(totals))
        return first if all(total == first for total in totals) else None

    @cached_property
    def zero_sum(self) -> bool:
        return self.constant_sum == 0

    @property
    def can_be_pruned(self) -> bool:
        return self.players == 1 or self.constant_sum is not None

    def kind(self, node: int) -> str:
        mover = self.movers[node]
        if mover < 0:
            return "chance" if mover == CHANCE else "leaf"
        return ("max", "min")[mover] if self.zero_sum else f"player{mover + 1}"

    def payoff_text(self, payoffs: Payoffs) -> str:
        """One number if that tells the whole story, or else every player's payoff."""
        if self.zero_sum or len(payoffs) == 1:
            return short_text(payoffs[0])
        return f"({', '.join(map(short_text, payoffs))})"

    def names_of_players(self) -> Sequence[str]:
        return self.player_names or [f"Player {seat + 1}" for seat in range(self.players)]

    def preorder(self, levels: int | None = None) -> Iterator[tuple[int, int, int]]:
        """Each node with its parent (-1 for the root) and its level, down to `levels`."""
        stack = [(0, -1, 0)]
        while stack:
            node, _, level = visit = stack.pop()
            yield visit
            if level != levels:
                stack.extend((child, node, level + 1) for child in reversed(self.children[node]))

    def outline(self, levels: int | None) -> dict[int, list[int]]:
        """The nodes down to `levels`, in preorder, each with those of its children that are too."""
        return {
            node: [] if level == levels else list(self.children[node])
            for node, _, level in self.preorder(levels)
        }


class TableBuilder:
    """Takes nodes in preorder: for `max(3, 8)`, call `open`, `leaf`, `leaf`, `close`, `finish`."""

    def __init__(self) -> None:
        self.table = NodeTable()
        self._open: list[tuple[int, list[int]]] = []  # each unfinished node, with its children
        self._list_movers: list[int | None] = [0]  # who would move in a list, at each open level
        self._lists: set[int] = set()
        self._has_min = False
        self._last_seat = 0

    def leaf(self, payoffs: Payoffs, label: str, odds: Fraction | None) -> int:
        """Add a leaf, and return its number. The first leaf tells how many players there are."""
        table, count = self.table, len(payoffs)
        if not table.players:
            if not 1 <= count <= MAX_PLAYERS:
                raise UsageError(f"A leaf needs from 1 to {MAX_PLAYERS} payoffs, not {count}.")
            table.players = count
            self._check_seats()
        elif count != table.players:
            raise UsageError(
                f"This leaf has {counted(count, 'payoff')}, but the tree has "
                f"{counted(table.players, 'player')}. Give one payoff for each."
            )
        node = self._add(LEAF, (), label, odds)
        table.leaves[node] = payoffs
        return node

    def open(self, mover: int, label: str, odds: Fraction | None, *, is_named: bool = False) -> int:
        """Start an inner node. The nodes that follow are its branches, until `close`.

        A decision `is_named` if it was written as max or min, and not with a player's number.
        """
        if len(self._open) == MAX_LEVELS:
            raise too_deep()
        if mover == LIST:
            mover, is_named = self._mover_of_list(), True
            self._lists.add(len(self.table.movers))
        opponent = 1 - mover if is_named else None
        self._list_movers.append(self._list_movers[-1] if mover == CHANCE else opponent)
        children: list[int] = []
        node = self._add(mover, children, label, odds)
        self._open.append((node, children))
        self._has_min |= is_named and mover == 1
        if mover > self._last_seat:
            self._last_seat = mover
            self._check_seats()
        return node

    def close(self) -> None:
        node, children = self._open.pop()
        self._list_movers.pop()
        if children[0] in self._lists and node not in self._lists:
            self._check_lists(node, children)
        if self.table.movers[node] != CHANCE:
            return
        odds = self.table.odds
        given = [odds[child] for child in children if child in odds]
        if not given:
            odds.update(dict.fromkeys(children, Fraction(1, len(children))))
        elif len(given) < len(children):
            raise UsageError(
                f"This chance node has {len(children):,} branches, but a probability on only "
                f"{len(given):,}. Give one to each, or to none for equal odds."
            )
        elif (total := exact_sum(given)) != 1:
            text = short_text(total)
            if abs(total - 1) <= 1e-5:  # the sum itself would print as ~1
                text = f"1 {'+' if total > 1 else '-'} {short_text(abs(total - 1))}"
            raise UsageError(
                f"The probabilities of this chance node sum to {text}. Make them sum to 1. For a "
                "repeating decimal write a fraction, such as 1/3."
            )

    def finish(self) -> NodeTable:
        if self._has_min and not self.table.zero_sum:
            raise UsageError(
                "A min node needs leaves that are single numbers, and so does a list in a list. "
                "Where leaves give each player's payoff, name the player who moves: player2(...) "
                "in text, Decision(1, ...) in Python."
            )
        return self.table

    def _add(self, mover: int, children: Sequence[int], label: str, odds: Fraction | None) -> int:
        table = self.table
        node = len(table.movers)
        if node == MAX_NODES:
            raise too_many("nodes", MAX_NODES)
        table.movers.append(mover)
        table.children.append(children)
        if self._open:
            self._open[-1][1].append(node)
        if label:
            table.labels[node] = label
        if odds is not None:
            table.odds[node] = odds
        return node

    def _mover_of_list(self) -> int:
        """A list is the opposite of the nearest decision above it, or Max if there is none."""
        if (mover := self._list_movers[-1]) is None:
            raise UsageError(
                "A list below a numbered player could be a decision or a leaf. Name the player who "
                "moves, or give payoffs: payoffs(1, 2) in text, Leaf((1, 2)) in Python."
            )
        return mover

    def _check_lists(self, node: int, children: list[int]) -> None:
        """Refuse lists in a max, min or chance if they may not have been meant as decisions."""
        table = self.table
        if children[0] in table.labels or children[0] in table.odds:
            return
        if len(children) == 1:
            raise UsageError(LONE_LIST)
        if table.movers[node] == CHANCE and all(len(table.children[c]) == 2 for c in children):
            firsts = [table.leaves.get(child + 1, (-1,))[0] for child in children]
            if 0 < min(firsts) <= max(firsts) < 1 and abs(math.fsum(firsts) - 1) <= 0.02:
                raise UsageError(
                    "The lists in this chance node look like pairs of a probability and a branch. "
                    "Write a pair as 0.5: 3 in text, or (0.5, 3) in Python. If the lists are "
                    "decisions, give each of them a probability in that way."
                )

    def _check_seats(self) -> None:
        if 0 < self.table.players <= self._last_seat:
            raise UsageError(
                f"The tree has a node for player {self._last_seat + 1}, but payoffs for only "
                f"{counted(self.table.players, 'player')}. Give each leaf one for every player."
            )


# To Python, max([3, 12]) is 12. As a Max with one Min below it, it would be 3.
LONE_LIST = (
    "A list that stands alone in a max, min or chance could be its branches, or one more level. "
    "Remove its outer square brackets, to give each branch as an argument of its own, as in "
    "min([3, 5], [2, 9]). Or write the inner node as a max or a min."
)


def too_deep() -> UsageError:
    return UsageError(f"The tree is over {MAX_LEVELS:,} levels deep, which is the limit.")


def too_many(things: str, limit: int, owner: str = "The tree") -> UsageError:
    return UsageError(f"{owner} has over {limit:,} {things}, which is the limit.")


# Exact numbers. A fraction can grow until it fills the memory, so each one's length is checked.

VALUES_TOO_LONG = (
    "The exact values of this tree are past the limit of 150,000 digits in one value, or 500 MB in "
    "all. Use probabilities and payoffs with fewer digits, or fewer chance nodes in a line."
)
_NUMBER_TOO_LONG = (
    f"A number is past the limits: it may be at most {MAX_NUMBER:.0e} in size, and have at most "
    f"{MAX_DIGITS} digits. Scale it down, or round it."
)


def to_fraction(number: Any) -> Fraction:
    """A float becomes the simple fraction that it stands for: 0.1 is 1/10, and 1 / 3 is 1/3."""
    if isinstance(number, Rational) and not isinstance(number, bool):
        return check_size(Fraction(int(number.numerator), int(number.denominator)))
    if not (is_number(number) or isinstance(number, Decimal)) or not math.isfinite(number):
        raise UsageError(f"{shown(number)} is not a finite number.")
    if isinstance(number, Decimal):
        return check_size(Fraction(check_digits(str(number))))
    return _from_float(float(number))


@lru_cache(maxsize=4096)
def _from_float(number: float) -> Fraction:
    decimal = Fraction(repr(number))
    simple = Fraction(number).limit_denominator(10**6)
    is_better = float(simple) == number and simple.denominator < decimal.denominator
    return check_size(simple if is_better else decimal)


def check_digits(text: str) -> str:
    """Refuse a number such as 1e999999999 before `Fraction` spends minutes on its digits."""
    exponents = map(int, re.findall(r"[eE]\D?(\d+)", text))
    if len(text) > 3 * MAX_DIGITS or any(exponent >= 1000 for exponent in exponents):
        raise UsageError(_NUMBER_TOO_LONG)
    return text


def check_size(number: Fraction) -> Fraction:
    if is_too_long(number) or abs(number.numerator) > MAX_NUMBER * number.denominator:
        raise UsageError(_NUMBER_TOO_LONG)
    return number


def is_too_long(number: Fraction) -> bool:
    return max(abs(number.numerator), number.denominator) >= _TOO_MANY_DIGITS


def check_probability(odds: Fraction) -> Fraction:
    if not 0 <= odds.numerator <= odds.denominator:
        raise UsageError(
            f"The probability {short_text(odds)} is not from 0 to 1. Write it as 0.25, 1/4 or 25%."
        )
    return odds


def exact_sum(numbers: Iterable[Fraction]) -> Fraction:
    total = Fraction(0)
    for number in numbers:
        total += number
        if total.denominator.bit_length() > MAX_VALUE_BITS:
            raise UsageError(VALUES_TOO_LONG)
    return total


def normalise(odds: list[Fraction], tolerance: float) -> list[Fraction]:
    """Scale probabilities to sum to 1, but only if they miss it by no more than `tolerance`."""
    total = exact_sum(odds)
    return [each / total for each in odds] if 0 < abs(total - 1) <= tolerance else odds


def exact_text(number: Fraction) -> str:
    """The number as a decimal if 20 places hold it exactly, or else as a fraction."""
    if number.denominator == 1 or 10**20 % number.denominator:
        return str(number)
    return f"{Context(prec=MAX_DIGITS).divide(number.numerator, number.denominator):f}"


def short_text(number: Fraction) -> str:
    """The exact number if that is short, or else a `~` and the number rounded to six digits."""
    if number.denominator <= 10**9 and len(text := exact_text(number)) <= 16:
        return text
    context = Context(prec=20)

    def rounded(whole: int) -> Decimal:
        # Only the leading bits matter, and converting a long int to decimal takes quadratic time.
        dropped = max(0, whole.bit_length() - 64)
        return context.multiply(whole >> dropped, context.power(2, dropped))

    quotient = context.divide(rounded(number.numerator), rounded(number.denominator))
    return f"~{quotient.normalize(Context(prec=6)):g}"
