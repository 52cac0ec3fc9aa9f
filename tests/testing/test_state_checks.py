"""Each mistake that shows in one state or one move is caught and named."""

import random
from dataclasses import dataclass, field
from itertools import count

from sabotage import (
    Nim,
    Noughts,
    Pile,
    assert_caught,
    but,
    each_case,
    pile,
)

from gamesearch.examples.pig import Pig


@dataclass(frozen=True)
class Shared:
    cells: list = field(hash=False, repr=False)
    player: int = 0


def in_place(self, state, cell):
    state.cells[cell] = state.player
    return Shared(state.cells, 1 - state.player)


@dataclass(frozen=True)
class Tallied:
    """== overlooks what the first seat has taken."""

    stones: int
    player: int
    taken: int = field(default=0, compare=False)


def tallied(**members):
    def apply(self, state, take):
        return Tallied(state.stones - take, 1 - state.player, state.taken + take * state.player)

    return but(Nim(Tallied, 40), apply=apply, **members)


@dataclass(frozen=True)
class Remembering:
    cells: tuple
    player: int
    last: int = field(default=0, compare=False, hash=True)


def odds(probabilities):
    return but(Pig(goal=15), outcomes=lambda self, state: list(enumerate(probabilities, 1)))


calls = count()
BROKEN = {
    "apply changed its input": [
        but(Noughts(), initial=lambda self: Shared([None] * 9), apply=in_place),
        but(Nim(pile()), apply=lambda self, s, take: vars(s).update(stones=s.stones - take) or s),
    ],
    "actions changed its input": [
        but(Nim(pile()), actions=lambda self, s: vars(s).update(player=1 - s.player) or [1]),
    ],
    "apply gives different results": [
        but(Nim(), apply=lambda self, s, take: Pile(s.stones - take, random.randrange(2))),
        but(Nim(), apply=lambda self, s, take: Pile(s.stones - take, next(calls) // 2 % 2)),
    ],
    "initial gives different results": [but(Nim(), initial=lambda self: Pile(next(calls), 0))],
    "actions gives different results": [
        but(Nim(), actions=lambda self, s: sorted(self.actions(s), key=lambda _: random.random())),
    ],
    "Equal states differ in mover": [
        Nim(pile(__eq__=lambda a, b: a.stones == b.stones, __hash__=lambda self: self.stones)),
    ],
    "Equal states differ in actions": [
        tallied(actions=lambda self, s: self.actions(s)[: 1 + (s.taken < 17)]),
    ],
    "Equal states differ in value": [
        tallied(utility=lambda self, s, player: 1 if (s.taken > 20) == player else -1),
    ],
    "A broken hash": [
        Nim(pile(__hash__=None)),
        Nim(pile(__hash__=object.__hash__)),
        but(
            Noughts(),
            initial=lambda self: Remembering(*self.initial()),
            apply=lambda self, s, cell: Remembering(*self.apply(s, cell), cell),
        ),
    ],
    "A broken hash and ==": [Nim(pile(__eq__=..., __hash__=...))],
    "A live state with no actions": [
        but(Noughts(), is_terminal=lambda self, s: self.won(s.cells, 1 - s.player)),
    ],
    "Unusable actions": [
        but(Nim(), actions=lambda self, s: iter(self.actions(s))),
        but(Nim(), actions=lambda self, s: [[1]]),
    ],
    "A repeated action": [
        but(Nim(), actions=lambda self, s: [min(take, s.stones) for take in (1, 2, 3)]),
    ],
    "A bad player": [but(Nim(), apply=lambda self, s, take: Pile(s.stones - take, s.player + 1))],
    "Bad probabilities": [odds([0.2] * 6), odds([1.5, -0.5]), odds([float("nan"), 1]), odds([])],
    "A utility outside the range": [
        but(Noughts(), utility=lambda self, s, player: 100 * self.utility(s, player)),
        but(Noughts(), utility=lambda self, s, player: self.utility(s, player) or None),
    ],
    "An exception in apply": [
        but(Nim(), apply=lambda self, s, take: self.apply(s, take + 0 // (s.stones - 5))),
    ],
}  # fmt: skip


@each_case(BROKEN)
def test_a_broken_game_is_caught(fault, case):
    assert_caught(fault, case)
