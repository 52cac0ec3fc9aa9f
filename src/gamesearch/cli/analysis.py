"""The tables that explain a move: the value and line of each alternative, and their features."""

from collections.abc import Mapping, Sequence
from string import ascii_lowercase
from typing import Any

from gamesearch.cli.moves import line_states, move_name, value_text
from gamesearch.errors import is_number, shown
from gamesearch.protocols import Game
from gamesearch.result import Result
from gamesearch.rules import is_sequence
from gamesearch.text import WIDTH, printable, tabulated
from gamesearch.values import Squashed

_MOST_ROWS = 7  # of moves and their lines, so that they fit on one screen with the features
_LONGEST_NAME, _LONGEST_HEADING, _NARROWEST_LINE = 30, 8, 20


def line_text(game: Game[Any, Any], state: Any, line: Sequence[Any]) -> str:
    steps = zip(line_states(game, state, line), line, strict=True)
    names = [printable(move_name(game, *step)) for step in steps]
    return ("; " if any(" " in name for name in names) else " ").join(names)


def moves_table(game: Game[Any, Any], state: Any, results: Sequence[Result[Any]]) -> str:
    """Every move with its whole line, as `gamesearch analyse` prints them."""
    rows = [["Move", "Value", "Proven", "Depth", "Line"]]
    for result in results:
        name = printable(move_name(game, state, result.action))
        rows.append([name, *_figures(game, result), line_text(game, state, result.line)])
    return tabulated(rows, left={0, 4})


def _figures(game: Game[Any, Any], result: Result[Any]) -> list[str]:
    return [value_text(game, result, "+z.3f"), "yes" if result.exact else "no", str(result.depth)]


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

    def table(self) -> str:
        game, state, rows = self._game, self._state, [["", "Move", "Value", "Proven", "Depth"]]
        for letter, result in zip(ascii_lowercase, self.shown, strict=False):
            mark = "*" * (result.action == self._chosen) + letter * self._long
            name = _cut(printable(move_name(game, state, result.action)), _LONGEST_NAME)
            rows.append([mark, name, *_figures(game, result)])
        if hasattr(self.shown[0], "visits"):  # MCTS chooses by its visits, and has no real depth
            visits = ["Visits", *(f"{getattr(each, 'visits', 0):,}" for each in self.shown)]
            rows = [[*row[:-1], count] for row, count in zip(rows, visits, strict=True)]
        head, *starts = tabulated(rows, left={1}).splitlines()
        lines, room = [f"{head}  Line"], max(_NARROWEST_LINE, WIDTH - len(head) - 2)
        for start, result in zip(starts, self.shown, strict=True):
            if self._long:  # the line goes under its move, where it has the whole width
                rest = result.line[1:]
                after = rest and line_text(game, game.apply(state, result.action), rest)
                lines += [start, *([_cut(f"      then {after}", WIDTH)] if rest else [])]
            else:
                lines.append(f"{start}  {_cut(line_text(game, state, result.line), room)}")
        return "\n".join([head, *lines[1:]] if self._long else lines)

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
            ends.append((_cut(name, _LONGEST_HEADING), end))
        for heading, end in ends:
            if not game.is_terminal(end):  # an evaluator is never asked about a finished game
                counts = [_named(inner.features(end, seat)) for seat in seats]
                cells = ["/".join(_number(of.get(name, 0)) for of in counts) for name in names]
                columns.append([heading, *cells, f"{float(evaluator(end, seats[0])):+z.3f}"])
        while sum(max(map(len, column)) + 2 for column in columns) - 2 > WIDTH and columns[3:]:
            columns.pop()
        return tabulated(list(zip(*columns, strict=True)), left={0})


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


def _cut(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 3] + "..."
