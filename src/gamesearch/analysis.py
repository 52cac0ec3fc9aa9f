"""What `analyse` returns, and how its moves, values and lines are put into words."""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any, TypeVar

from gamesearch.protocols import Game
from gamesearch.result import Result
from gamesearch.rules import move_name, utility_range_of
from gamesearch.text import counted, html_table, printable, shortened

R = TypeVar("R", bound=Result[Any])

_MOST_ROWS, _LONGEST_LINE = 100, 200  # in a notebook, in moves and in characters


class Analysis(list[R]):
    """A list of results that knows its game, so that a notebook can show it as a table."""

    def __init__(self, results: Iterable[R], game: Game[Any, Any], state: object) -> None:
        super().__init__(results)
        self._game, self._state = game, state

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)  # the game might not pickle

    def _repr_html_(self) -> str | None:
        if not self:
            return None
        head, *rows = table_of_moves(self._game, self._state, self[:_MOST_ROWS])
        notes = [f"{counted(self[0].nodes, 'node')} in {self[0].seconds:.2f} s."]
        if len(self) > _MOST_ROWS:
            notes.append(f"These are the first {_MOST_ROWS} of {len(self):,} moves.")
        short = [[shortened(cell, _LONGEST_LINE) for cell in row] for row in rows]
        return html_table(head, short, "Values for the player to move", notes, left={0, 4})


def table_of_moves(
    game: Game[Any, Any], state: Any, results: Sequence[Result[Any]]
) -> list[list[str]]:
    rows = [["Move", "Value", "Proven", "Depth", "Line"]]
    for result in results:
        name = printable(move_name(game, state, result.action))
        figures = value_text(game, result, "+z.3f"), "yes" if result.exact else "no", result.depth
        rows.append([name, *map(str, figures), line_text(game, state, result.line)])
    return rows


def line_text(game: Game[Any, Any], state: Any, line: Sequence[Any]) -> str:
    steps = zip(line_states(game, state, line), line, strict=False)
    names = [printable(move_name(game, *step)) for step in steps]
    return ("; " if any(" " in name for name in names) else " ").join(names)


def line_states(game: Game[Any, Any], state: Any, line: Sequence[Any]) -> list[Any]:
    """The state in which each action of a line is played. The last is not applied."""
    return list(accumulate(line[:-1], game.apply, initial=state))


def value_text(game: Game[Any, Any], result: Result[Any], style: str) -> str:
    """An unproven value never reads as a certain win, though a model may take it for one."""
    (bottom, top), text = utility_range_of(game), format(result.value, style)
    if not result.exact and bottom == -top and text != format(0.0, style):
        ends = {format(top, style): "unproven win", format(bottom, style): "unproven loss"}
        return ends.get(text, text)
    return text
