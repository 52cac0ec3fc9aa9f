"""Writing a tree in Python."""

from fractions import Fraction
from numbers import Integral
from typing import Any, ClassVar

from gamesearch.errors import UsageError, shown
from gamesearch.protocols import CHANCE
from gamesearch.trees import limits
from gamesearch.trees.layout import LEAF, Builder, Layout, Payoffs, probability, scaled_to_one
from gamesearch.trees.numerals import Number, exact

_FLOAT_ROUNDING = 1e-12


class Branch:
    """A subtree. One may stand in several places, and is copied into each."""

    _minimises: ClassVar[bool] = False
    _payoffs: Payoffs = ()
    _odds: list[Fraction] | None = None

    def __init__(self, mover: int, branches: tuple[Any, ...], label: str) -> None:
        if not isinstance(label, str):
            raise UsageError(f"A label must be a str, not {shown(label)}.")
        if mover != LEAF and not branches:
            raise UsageError(f"{type(self).__name__} needs at least one branch.")
        self._mover, self._label = mover, label
        self._branches = [_branch(branch) for branch in branches]
        self._size: int = 1 + sum(branch._size for branch in self._branches)
        if self._size > limits.MOST_NODES:
            raise limits.too_many_nodes()


class Leaf(Branch):
    """The end of a line. As a branch, a bare number does for a leaf with no label.

    Args:
        value: What Max gains and Min loses; or a tuple of payoffs, one a player.
        label: Names the move or the outcome that leads here.
    """

    def __init__(self, value: Number | tuple[Number, ...], *, label: str = "") -> None:
        super().__init__(LEAF, (), label)
        if isinstance(value, tuple):
            self._payoffs = tuple(map(exact, value))
        else:
            self._payoffs = exact(value), -exact(value)


class Decision(Branch):
    """A node where `player`, a seat counted from 0, maximises their own payoff."""

    def __init__(self, player: int, *branches: Branch | Number, label: str = "") -> None:
        if not (isinstance(player, Integral) and 0 <= int(player) < limits.MOST_PLAYERS):
            raise UsageError(
                f"A Decision's player must be a seat from 0 to {limits.MOST_PLAYERS - 1}, "
                f"not {shown(player)}."
            )
        super().__init__(int(player), branches, label)


class Max(Branch):
    """A node where the first player takes the highest value."""

    def __init__(self, *branches: Branch | Number, label: str = "") -> None:
        super().__init__(0, branches, label)


class Min(Branch):
    """A node where the second player takes the lowest value."""

    _minimises = True

    def __init__(self, *branches: Branch | Number, label: str = "") -> None:
        super().__init__(1, branches, label)


class Chance(Branch):
    """A node where the dice move.

    Args:
        branches: Each a `(probability, branch)` pair; or none a pair, for equal odds.
        label: Names the move or the outcome that leads here.
    """

    def __init__(
        self, *branches: Branch | Number | tuple[Number, Branch | Number], label: str = ""
    ) -> None:
        pairs = [pair for pair in branches if isinstance(pair, tuple) and len(pair) == 2]
        if not pairs:
            super().__init__(CHANCE, branches, label)
            return
        if len(pairs) < len(branches):
            raise UsageError("Give every branch of a Chance as (probability, branch), or none.")
        super().__init__(CHANCE, tuple(branch for _, branch in pairs), label)
        self._odds = scaled_to_one([probability(exact(odds)) for odds, _ in pairs], _FLOAT_ROUNDING)
        if sum(self._odds) != 1:
            raise UsageError(
                f"The probabilities of a Chance, {shown([odds for odds, _ in pairs])}, sum to "
                f"{float(sum(self._odds)):.14g}. Make them sum to 1."
            )


def _branch(branch: Any) -> Branch:
    if isinstance(branch, Branch):
        return branch
    if isinstance(branch, tuple | list | str) or branch is None:
        raise UsageError(
            f"{shown(branch)} is not a branch. Give each branch as an argument of its own: a "
            "number, Leaf, Max, Min, Decision or Chance."
        )
    return Leaf(branch)


def laid_out(root: Branch | Number) -> Layout:
    builder = Builder()
    waiting: list[tuple[Branch, Fraction | None] | None] = [(_branch(root), None)]
    while waiting:
        if (step := waiting.pop()) is None:
            builder.close()
            continue
        branch, odds = step
        if branch._mover == LEAF:
            builder.leaf(branch._payoffs, branch._label, odds)
            continue
        builder.open(branch._mover, branch._label, odds, minimises=branch._minimises)
        waiting.append(None)
        for index in reversed(range(len(branch._branches))):
            waiting.append((branch._branches[index], branch._odds[index] if branch._odds else None))
    return builder.finish()
