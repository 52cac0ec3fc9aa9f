"""Guessing who is ahead, from the lines that each side can still complete."""

from typing import NamedTuple

from attrs import field, frozen

from .rules import WHITE, PlainConnectN, Position

_HALFWAY = 20  # the lead in points that counts as halfway to a win


class Features(NamedTuple):
    """What one side has on the board.

    Attributes:
        open_lines: Lines that hold one of its stones or more, and none of the opponent's.
        open_pairs: Open lines that lack only one stone. When three in a row wins, they are pairs.
        threats: Empty cells that would complete a line. Two open pairs can share one.
        good_threats: Threats on the rows that the side tends to get as the columns fill up. Those
            are the odd rows for white and the even rows for black, counting the bottom row as 1.
    """

    open_lines: int
    open_pairs: int
    threats: int
    good_threats: int


@frozen
class ThreatEvaluator:
    """The default evaluator: one side's points for its `Features`, minus the other side's.

    Its estimates lie strictly between -1 and 1, so any win outranks them.

    Attributes:
        game: The board that it reads.
        weights: The points for each feature.
    """

    game: PlainConnectN
    weights: Features = Features(open_lines=1, open_pairs=2, threats=3, good_threats=4)  # noqa: RUF009
    _odd_rows: int = field(init=False, repr=False, eq=False)

    def __attrs_post_init__(self) -> None:
        game = self.game
        odd_rows = sum(
            1 << column * (game.rows + 1) + row
            for column in range(game.columns)
            for row in range(0, game.rows, 2)
        )
        object.__setattr__(self, "_odd_rows", odd_rows)

    def __call__(self, state: Position, player: int) -> float:
        """The estimate for `player`."""
        lead = self._points(state, player) - self._points(state, 1 - player)
        return lead / (_HALFWAY + abs(lead))

    def _points(self, state: Position, player: int) -> int:
        found, weights = self.features(state, player), self.weights
        return (
            weights.open_lines * found.open_lines
            + weights.open_pairs * found.open_pairs
            + weights.threats * found.threats
            + weights.good_threats * found.good_threats
        )

    def features(self, state: Position, player: int) -> Features:
        """Count what `player` has on the board."""
        game = self.game
        mine = game.stones(state, player)
        usable = game.cells & ~game.stones(state, 1 - player)
        open_lines = open_pairs = 0
        for step in game.steps:
            # These four are sets of lines in this direction, with a bit for each line's first
            # cell. The loop looks at one more cell of every line at once.
            unblocked, begun, lack_none, lack_one = -1, 0, -1, 0
            for distance in range(game.connect):
                held = mine >> distance * step
                unblocked &= usable >> distance * step
                begun |= held
                lack_one = lack_one & held | lack_none & ~held
                lack_none &= held
            open_lines += (unblocked & begun).bit_count()
            open_pairs += (unblocked & lack_one).bit_count()
        threats = game.threats(state, player)
        good_rows = self._odd_rows if player == WHITE else ~self._odd_rows
        return Features(
            open_lines, open_pairs, threats.bit_count(), (threats & good_rows).bit_count()
        )
