"""The tables that `why` prints: the value and line of each alternative, and their features."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from string import ascii_lowercase
from typing import Any

from gamesearch.analysis import line_states, line_text, table_of_moves
from gamesearch.errors import is_number, shown
from gamesearch.protocols import CHANCE, Game
from gamesearch.result import Result
from gamesearch.rules import is_sequence, move_name, optional_method
from gamesearch.text import WIDTH, cells, printable, shortened, tabulated
from gamesearch.values import Squashed

_MOST_ROWS = 7  # of moves and their lines, so that they fit on one screen with the features
_LONGEST_NAME, _LONGEST_HEADING = 45, 8


class Alternatives:
    """The best few moves in a state, and the one that was chosen, cut down to fit a screen."""

    def __init__(
        self, game: Game[Any, Any], state: Any, results: Sequence[Result[Any]], chosen: Any
    ) -> None:
        self._game, self._state, self._chosen = game, state, chosen
        best = results[:_MOST_ROWS]
        names = [move_name(game, state, result.action) for result in best]
        # Long names get two rows for each line, and a letter to head their column of features.
        self._long = max(map(len, names)) > _LONGEST_HEADING
        count = (_MOST_ROWS + 1) // 2 if self._long else _MOST_ROWS
        beyond = [result for result in results[count:] if result.action == chosen]
        self.shown = [*results[: count - len(beyond)], *beyond]
        self.took_a_roll = False  # whether `features` went on past the end of a line

    def table(self) -> str:
        game, state = self._game, self._state
        rows = table_of_moves(game, state, self.shown)
        if hasattr(self.shown[0], "visits"):  # MCTS chooses by its visits, and has no real depth
            visits = ["Visits", *(f"{getattr(each, 'visits', 0):,}" for each in self.shown)]
            rows = [[*row[:3], count, row[4]] for row, count in zip(rows, visits, strict=True)]
        marks = [
            ("*" if result.action == self._chosen else "") + (letter if self._long else "")
            for letter, result in zip(ascii_lowercase, self.shown, strict=False)
        ]
        figures = [
            [mark, shortened(row[0], _LONGEST_NAME), *row[1:4]]
            for mark, row in zip(["", *marks], rows, strict=True)
        ]
        starts = tabulated(figures, left={1}).splitlines()
        if not self._long:
            return "\n".join(
                shortened(f"{start}  {row[4]}", WIDTH)
                for start, row in zip(starts, rows, strict=True)
            )
        lines = starts[:1]  # each line goes under its move, where it has the whole width
        for start, result in zip(starts[1:], self.shown, strict=True):
            lines.append(start)
            if rest := result.line[1:]:
                after = line_text(game, game.apply(state, result.action), rest)
                lines.append(shortened(f"      then {after}", WIDTH))
        return "\n".join(lines)

    def features(self, evaluator: Any, seats: Sequence[int]) -> str:
        """What `evaluator` counts for `seats`, now and where each line ends, if it can say."""
        inner: Any = evaluator.evaluator if isinstance(evaluator, Squashed) else evaluator
        if not callable(getattr(inner, "features", None)):
            return ""
        game, state = self._game, self._state
        names = list(_named(inner.features(state, seats[0])))
        weights = _named(getattr(inner, "weights", ()))
        columns = [["Feature", *map(printable, names), "estimate"]]
        if len(weights) == len(names):
            by_name = set(weights) == set(names)
            each = [weights[name] for name in names] if by_name else weights.values()
            columns.append(["Weight", *map(_number, each), ""])

        ends = [("Now", state)]
        for letter, result in zip(ascii_lowercase, self.shown, strict=False):
            end = game.apply(line_states(game, state, result.line)[-1], result.line[-1])
            name = letter if self._long else printable(move_name(game, state, result.action))
            ends.append((shortened(name, _LONGEST_HEADING), self._rolled(end, evaluator, seats[0])))
        for heading, end in ends:
            if not game.is_terminal(end):  # an evaluator is never asked about a finished game
                counts = [_named(inner.features(end, seat)) for seat in seats]
                texts = ["/".join(_number(of.get(name, 0)) for of in counts) for name in names]
                columns.append([heading, *texts, f"{float(evaluator(end, seats[0])):+z.3f}"])
        while sum(max(map(cells, column)) + 2 for column in columns) - 2 > WIDTH and columns[3:]:
            columns.pop()
        return tabulated(list(zip(*columns, strict=True)), left={0})

    def _rolled(self, state: Any, evaluator: Any, seat: int) -> Any:
        """A line stops before a roll, where little has changed. Go on to the median outcome."""
        game, outcomes = self._game, optional_method(self._game, "outcomes")
        if game.is_terminal(state) or state.player != CHANCE or outcomes is None:
            return state
        self.took_a_roll = True

        def worth(end: Any) -> float:
            return float((game.utility if game.is_terminal(end) else evaluator)(end, seat))

        ends = [(game.apply(state, outcome), odds) for outcome, odds in outcomes(state) if odds > 0]
        ends.sort(key=lambda end: worth(end[0]))
        totals = accumulate(odds for _, odds in ends)
        return next(end for (end, _), total in zip(ends, totals, strict=True) if total >= 0.5)


def _named(numbers: Any) -> dict[str, Any]:
    """Features or weights, from a NamedTuple, a dict or a plain sequence, by name."""
    if hasattr(numbers, "_asdict"):
        numbers = numbers._asdict()
    if isinstance(numbers, Mapping):
        return {str(name): number for name, number in numbers.items()}
    if is_sequence(numbers):
        return {str(index): number for index, number in enumerate(numbers)}
    return {}


def _number(value: Any) -> str:
    if not is_number(value):
        return printable(shown(value, 12))
    return f"{float(value):z.0f}" if abs(value) >= 100 else f"{round(float(value), 2):zg}"
