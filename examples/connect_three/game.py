"""The hooks `bounds` and `candidates`, which tell the search what the threats make certain.

A move is *safe* if the opponent cannot win straight after it. That can be read off the threats that
are on the board, so the hooks try no move. The one exception is a `scored` game, which is meant for
solving large boards. There the two methods at the end of the class look one move ahead, uncounted.
"""

from attrs import field, frozen

from .rules import LONGEST_SIDE, PlainConnectN, Position


@frozen
class ConnectN(PlainConnectN):
    """The rules of `PlainConnectN`, with the same arguments, and with two hooks for the search."""

    _centre_first: tuple[int, ...] = field(init=False, repr=False, eq=False)

    def __attrs_post_init__(self) -> None:
        super().__attrs_post_init__()
        columns = sorted(range(self.columns), key=lambda column: abs(2 * column + 1 - self.columns))
        object.__setattr__(self, "_centre_first", tuple(columns))

    def bounds(self, state: Position, player: int) -> tuple[float, float]:
        """The lowest and highest value that the state can have for `player`.

        The two are equal if the mover can win at once, or has no safe move. Otherwise neither side
        can win that soon, which limits what a scored win can be worth.
        """
        played = (state.white | state.black).bit_count()
        if self.threats(state, state.player) & self.landings(state):
            low = high = self._prize(played + 1)
        elif not self._safe_landings(state):
            low = high = -self._prize(played + 2)
        elif not self.scored:
            low, high = -self._prize(played + 4), self._prize(played + 3)
        elif self._can_fork(state):
            low = high = self._prize(played + 3)
        else:
            low, high = -self._prize(played + 4), self._prize(played + 5)
        return (low, high) if player == state.player else (-high, -low)

    def candidates(self, state: Position) -> list[int]:
        """The moves worth searching, with those nearest the centre first.

        They are the moves that win at once. If there are none, they are the safe moves.
        """
        landings = self.landings(state)
        worthy = (
            self.threats(state, state.player) & landings
            or self._safe_landings(state)
            or self.threats(state, 1 - state.player) & landings  # lost, but block one threat
            or landings
        )
        if self.scored:
            return self._most_threats_first(state, worthy)
        return [column for column in self._centre_first if worthy & self._column(column)]

    def _safe_landings(self, state: Position) -> int:
        return _safe(self.landings(state), self.threats(state, 1 - state.player))

    # For scored games only. These work out what each move would do, without calling `apply`.

    def _can_fork(self, state: Position) -> bool:
        """Whether the mover has a safe move after which the opponent has no safe reply."""
        mine, filled = self.stones(state, state.player), state.white | state.black
        untried = self._safe_landings(state)
        while untried:
            stone = untried & -untried
            untried ^= stone
            threats = self._completions(mine | stone) & self.cells & ~(filled | stone)
            landings = ((filled | stone) + self._bottom_row) & self.cells
            if landings and not _safe(landings, threats):
                return True
        return False

    def _most_threats_first(self, state: Position, landings: int) -> list[int]:
        """The columns of `landings`, by how many threats the mover would then have."""
        mine, empty = self.stones(state, state.player), self.cells & ~(state.white | state.black)
        # This runs very often, so it sorts by insertion, with each move's count of threats and its
        # column packed into one int.
        ranked = [0] * landings.bit_count()
        filled = 0
        for column in self._centre_first:
            stone = landings & self._column(column)
            if stone:
                threats = (self._completions(mine | stone) & empty).bit_count()
                place = filled
                while place > 0 and ranked[place - 1] // LONGEST_SIDE < threats:
                    ranked[place] = ranked[place - 1]
                    place -= 1
                ranked[place] = threats * LONGEST_SIDE + column
                filled += 1
        for place in range(filled):
            ranked[place] %= LONGEST_SIDE
        return ranked


def _safe(landings: int, dangers: int) -> int:
    """The `landings` after which the opponent cannot win at once on one of the cells `dangers`.

    A move must block any danger that can be played now, and must not fill the cell under another.
    """
    urgent = landings & dangers
    if urgent & (urgent - 1):
        return 0  # there are two threats, and one stone cannot block both
    return (urgent or landings) & ~(dangers >> 1)
