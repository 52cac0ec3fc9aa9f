"""Writing a tree in Python, with `Max`, `Min`, `Decision`, `Chance`, `Leaf` and nested lists.

    Max(Min(3, 12), Chance((0.9, 2), (0.1, 4)))
    [[3, 12], [2, 4]]

`flatten` turns either into the `NodeTable` that a `Tree` keeps.
"""

from collections.abc import Sequence
from fractions import Fraction
from itertools import zip_longest
from numbers import Integral
from typing import Any, TypeAlias

from gamesearch.errors import UsageError, shown
from gamesearch.protocols import CHANCE
from gamesearch.trees import storage
from gamesearch.trees.storage import (
    LEAF,
    LIST,
    MAX_PLAYERS,
    NodeTable,
    Number,
    Payoffs,
    to_fraction,
)

Subtree: TypeAlias = "Branch | Number | list[Any]"


class Branch:
    """A subtree that is written in Python. One may be used in several places of a tree."""

    _payoffs: Payoffs = ()
    _odds: Sequence[Fraction] = ()

    def __init__(self, mover: int, branches: tuple[Any, ...], label: str) -> None:
        if not isinstance(label, str):
            raise UsageError(f"A label must be a str, not {shown(label)}.")
        if mover != LEAF and not branches:
            raise UsageError(f"{type(self).__name__} needs at least one branch.")
        is_lone_list = len(branches) == 1 and isinstance(branches[0], list)
        if is_lone_list and not self._odds:
            raise UsageError(storage.LONE_LIST)
        self._mover, self._label = mover, label
        self._branches = [_as_branch(branch) for branch in branches]
        self._size: int = 1 + sum(branch._size for branch in self._branches)
        if self._size > storage.MAX_NODES:
            raise storage.too_many("nodes", storage.MAX_NODES)


class Max(Branch):
    """A node where the first player takes the highest value."""

    def __init__(self, *branches: Subtree, label: str = "") -> None:
        super().__init__(0, branches, label)


class Min(Branch):
    """A node where the second player takes the lowest value."""

    def __init__(self, *branches: Subtree, label: str = "") -> None:
        super().__init__(1, branches, label)


class Decision(Branch):
    """A node where `player`, a seat counted from 0, maximises their own payoff."""

    def __init__(self, player: int, *branches: Subtree, label: str = "") -> None:
        if not (isinstance(player, Integral) and 0 <= int(player) < MAX_PLAYERS):
            seats = f"a seat from 0 to {MAX_PLAYERS - 1}"
            raise UsageError(f"A Decision's player must be {seats}, not {shown(player)}.")
        super().__init__(int(player), branches, label)


class Chance(Branch):
    """A node where chance picks the branch, as when dice are rolled.

    Args:
        branches: `(probability, branch)` pairs, or plain branches if all are equally likely.
        label: The name of the move or outcome that leads here.
    """

    def __init__(self, *branches: "Subtree | tuple[Number, Subtree]", label: str = "") -> None:
        pairs = [pair for pair in branches if isinstance(pair, tuple) and len(pair) == 2]
        if 0 < len(pairs) < len(branches):
            raise UsageError("Give every branch of a Chance as (probability, branch), or none.")
        odds = [storage.check_probability(to_fraction(each)) for each, _ in pairs]
        self._odds = storage.normalise(odds, 1e-12)  # floats seldom sum to exactly 1
        super().__init__(CHANCE, tuple(branch for _, branch in pairs) or branches, label)
        if pairs and sum(self._odds) != 1:
            raise UsageError(
                f"The probabilities of a Chance, {shown([each for each, _ in pairs])}, sum to "
                f"{float(sum(self._odds)):.14g}. Make them sum to 1."
            )


class Leaf(Branch):
    """A node where the game is over. A leaf with no label can be written as a plain number.

    Args:
        value: What Max gains and Min loses, or a tuple with a payoff for each player.
        label: The name of the move or outcome that leads here.
    """

    def __init__(self, value: Number | tuple[Number, ...], *, label: str = "") -> None:
        super().__init__(LEAF, (), label)
        if isinstance(value, tuple):
            self._payoffs = tuple(map(to_fraction, value))
        else:
            self._payoffs = to_fraction(value), -to_fraction(value)


def _as_branch(branch: Any) -> Branch:
    if isinstance(branch, list):
        return _from_lists(branch)
    if isinstance(branch, tuple | str | dict) or branch is None:
        raise UsageError(
            f"{shown(branch)} is not a branch. A branch is a number, a list in square brackets, or "
            "a Leaf, Max, Min, Decision or Chance. Each player's payoff goes in Leaf((1, 2, 6)), "
            "and parse(text) reads a tree from text."
        )
    return branch if isinstance(branch, Branch) else Leaf(branch)


def _from_lists(root: list[Any]) -> Branch:
    """Convert the innermost lists first, on a stack of our own, as they may be nested deeply."""
    done: dict[int, Branch] = {}  # by id, so that a list in many places is converted only once
    open_lists = {id(root)}
    stack: list[tuple[list[Any], list[Branch]]] = [(root, [])]  # each with its branches so far
    size = 1 + len(root)
    try:
        while stack:
            items, branches = stack[-1]
            if size > storage.MAX_NODES:
                raise storage.too_many("nodes", storage.MAX_NODES)
            if len(stack) > storage.MAX_LEVELS:
                raise storage.too_deep()
            if not items:
                raise UsageError("This list is empty. Put at least one number or list in it.")
            if len(branches) == len(items):
                done[id(items)] = Branch(LIST, tuple(branches), "")
                open_lists.remove(id(stack.pop()[0]))
            elif not isinstance(item := items[len(branches)], list):
                branches.append(_as_branch(item))
            elif id(item) in done:
                branches.append(done[id(item)])
            elif id(item) in open_lists:
                raise UsageError("This list contains itself, so the tree would never end.")
            else:
                stack.append((item, []))
                open_lists.add(id(item))
                size += len(item)
    except UsageError as error:  # it gives only the cause, so add the place
        indexes = [f"[{len(branches)}]" for items, branches in stack if len(branches) < len(items)]
        place = "".join(indexes if len(indexes) <= 12 else [*indexes[:6], "...", *indexes[-6:]])
        raise UsageError(f"At {place} in the list: {error}" if place else str(error)) from None
    return done[id(root)]


def flatten(root: Subtree) -> NodeTable:
    builder = storage.TableBuilder()
    stack: list[tuple[Branch | None, Fraction | None]] = [(_as_branch(root), None)]
    while stack:
        branch, odds = stack.pop()
        if branch is None:  # this marks the end of a node's branches
            builder.close()
        elif branch._mover == LEAF:
            builder.leaf(branch._payoffs, branch._label, odds)
        else:
            builder.open(branch._mover, branch._label, odds, is_named=isinstance(branch, Max | Min))
            stack.append((None, None))
            stack.extend(reversed(list(zip_longest(branch._branches, branch._odds))))
    return builder.finish()
