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


class CentreFirst(ConnectFour):
    """With the best order of moves built in, which is most of what the peers lack."""

    def actions(self, state: Stones) -> list[int]:
        filled = state.mover | state.other
        return [column for column in (3, 2, 4, 1, 5, 0, 6) if not filled >> 7 * column + 5 & 1]


def pairs(state: Stones, player: int) -> float:
    """A coarse evaluator, which gives many ties: it counts stones that lie side by side."""
    lead = sum(
        (state.mover & state.mover >> step).bit_count()
        - (state.other & state.other >> step).bit_count()
        for step in (1, 6, 7, 8)
    )
    return lead / 100 if player == state.player else -lead / 100


LINES = [
    tuple(7 * (row + up * i) + column + right * i for i in range(4))
    for row in range(6)
    for column in range(7)
    for up, right in ((0, 1), (1, 0), (1, 1), (1, -1))
    if row + 3 * up < 6 and 0 <= column + 3 * right < 7
]
LINES_THROUGH = [[line for line in LINES if cell in line] for cell in range(42)]


class Grid(NamedTuple):
    cells: tuple[int, ...]  # row by row from the bottom: 1 and -1 for the seats' stones, or 0
    won: bool
    player: int


class GridConnectFour:
    """A tuple of cells, as tutorials write it, with their two usual evaluators."""

    def initial(self) -> Grid:
        return Grid((0,) * 42, won=False, player=0)

    def actions(self, state: Grid) -> list[int]:
        return [column for column in range(7) if state.cells[35 + column] == 0]

    def apply(self, state: Grid, column: int) -> Grid:
        cell, stone = column + 7 * state.cells[column::7].index(0), 1 - 2 * state.player
        cells = replaced(state.cells, cell, stone)
        won = any(
            cells[a] == cells[b] == cells[c] == cells[d] for a, b, c, d in LINES_THROUGH[cell]
        )
        return Grid(cells, won, 1 - state.player)

    def is_terminal(self, state: Grid) -> bool:
        return state.won or 0 not in state.cells[35:]

    def utility(self, state: Grid, player: int) -> float:
        return 0.0 if not state.won else -1.0 if player == state.player else 1.0

    def squares(self, state: Grid, player: int) -> float:
        """A stone is worth the number of lines through its cell."""
        lead = sum(stone * len(at) for stone, at in zip(state.cells, LINES_THROUGH, strict=True))
        return lead * (1 - 2 * player) / 300

    def open_lines(self, state: Grid, player: int) -> float:
        """A line that only one side has stones in is worth more with each of them."""
        cells, lead = state.cells, 0
        for a, b, c, d in LINES:
            stones = cells[a], cells[b], cells[c], cells[d]
            if not (1 in stones and -1 in stones):
                lead += sum(stones) ** 3
        return lead * (1 - 2 * player) / 2_000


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
OTHER_FOURS = (
    Case("Lean Connect Four, centre first", CentreFirst(), ConnectFour().estimate),
    Case("Lean Connect Four, counting pairs", ConnectFour(), pairs),
    Case("Grid Connect Four, weighing squares", GridConnectFour(), GridConnectFour().squares),
    Case("Grid Connect Four, counting lines", GridConnectFour(), GridConnectFour().open_lines),
)
KALAH = Case("Kalah", Kalah(), Kalah().estimate)
PIG = Case("Pig", Pig(), Pig().estimate)
