"""Games as a user would first write them: five methods, an evaluator, no optional member."""

from collections.abc import Callable
from random import Random
from typing import Any, NamedTuple

from attrs import frozen

from gamesearch import CHANCE, replaced
from gamesearch.examples.connect_three import ConnectN, ThreatEvaluator
from gamesearch.examples.pig import Pig

BOTTOM_ROW = sum(1 << 7 * column for column in range(7))
CELLS = BOTTOM_ROW * 0b111111
CENTRE, INNER, MIDDLE_ROWS = 0b111111 << 21, 0b111111_0111111_0111111 << 14, BOTTOM_ROW * 0b1100


class Stones(NamedTuple):
    mover: int  # a set of bits, seven to a column
    other: int
    player: int


class ConnectFour:
    """Bitboards and a tiny evaluator, which leave the search's own cost nowhere to hide."""

    def initial(self) -> Stones:
        return Stones(0, 0, 0)

    def actions(self, state: Stones) -> list[int]:
        filled = state.mover | state.other
        return [column for column in range(7) if not filled >> 7 * column + 5 & 1]

    def apply(self, state: Stones, column: int) -> Stones:
        stone = ((state.mover | state.other) + BOTTOM_ROW) & 0b111111 << 7 * column
        return Stones(state.other, state.mover | stone, 1 - state.player)

    def is_terminal(self, state: Stones) -> bool:
        return has_four(state.other) or state.mover | state.other == CELLS

    def utility(self, state: Stones, player: int) -> float:
        if not has_four(state.other):
            return 0.0
        return -1.0 if player == state.player else 1.0

    def estimate(self, state: Stones, player: int) -> float:
        lead = (centrality(state.mover) - centrality(state.other)) / 100
        return lead if player == state.player else -lead


def has_four(stones: int) -> bool:
    for step in 1, 6, 7, 8:
        pairs = stones & stones >> step
        if pairs & pairs >> 2 * step:
            return True
    return False


def centrality(stones: int) -> int:
    inner, middle = (stones & INNER).bit_count(), (stones & MIDDLE_ROWS).bit_count()
    return 2 * (stones & CENTRE).bit_count() + 2 * inner + middle


class Sowing(NamedTuple):
    pits: tuple[int, ...]  # each side's six, and then its store
    player: int


class Kalah:
    """A last seed in one's own store earns another turn."""

    def initial(self) -> Sowing:
        return Sowing((4, 4, 4, 4, 4, 4, 0) * 2, 0)

    def actions(self, state: Sowing) -> list[int]:
        first = 7 * state.player
        return [pit for pit in range(first, first + 6) if state.pits[pit]]

    def apply(self, state: Sowing, pit: int) -> Sowing:
        store, seeds = 7 * state.player + 6, state.pits[pit]
        pits = replaced(state.pits, pit, 0)
        while seeds:
            pit = (pit + 1) % 14
            if pit != (store + 7) % 14:
                pits, seeds = replaced(pits, pit, pits[pit] + 1), seeds - 1
        if store - 6 <= pit < store and pits[pit] == 1 and pits[12 - pit]:
            pits = replaced(pits, store, pits[store] + 1 + pits[12 - pit])
            pits = replaced(replaced(pits, pit, 0), 12 - pit, 0)
        return Sowing(pits, state.player if pit == store else 1 - state.player)

    def is_terminal(self, state: Sowing) -> bool:
        return sum(state.pits[:6]) == 0 or sum(state.pits[7:13]) == 0

    def utility(self, state: Sowing, player: int) -> float:
        lead = (sum(state.pits[:7]) - sum(state.pits[7:])) * (1 - 2 * player)
        return 1.0 if lead > 0 else -1.0 if lead < 0 else 0.0

    def estimate(self, state: Sowing, player: int) -> float:
        return (state.pits[6] - state.pits[13]) * (1 - 2 * player) / 50


class Plain:
    """A game with its optional members hidden."""

    def __init__(self, game: Any) -> None:
        self.initial, self.actions, self.apply = game.initial, game.actions, game.apply
        self.is_terminal, self.utility = game.is_terminal, game.utility


@frozen
class Case:
    name: str
    game: Any
    evaluator: Callable[[Any, int], float]

    def positions(self, count: int) -> list[Any]:
        """The start, and then decisions after 2, 4, 6... steps of seeded play."""
        game, rng, found = self.game, Random(0), list[Any]()
        while len(found) < count:
            state, steps = game.initial(), 2 * len(found)
            while not game.is_terminal(state) and (steps > 0 or state.player == CHANCE):
                if state.player == CHANCE:
                    move = rng.choice(game.outcomes(state))[0]
                else:
                    move = rng.choice(game.actions(state))
                state, steps = game.apply(state, move), steps - 1
            if not game.is_terminal(state):
                found.append(state)
        return found


_EXAMPLE = ConnectN(7, 6, 4)
FOUR = Case("Connect Four", Plain(_EXAMPLE), ThreatEvaluator(_EXAMPLE))
LEAN_FOUR = Case("Lean Connect Four", ConnectFour(), ConnectFour().estimate)
KALAH = Case("Kalah", Kalah(), Kalah().estimate)
PIG = Case("Pig", Pig(), Pig().estimate)
