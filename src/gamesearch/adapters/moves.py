"""Hashable actions for easyAI's moves, which may be lists, arrays or a game's own pieces."""

from collections.abc import Hashable
from enum import Enum
from numbers import Number
from typing import Any

from gamesearch.adapters.snapshots import snapshot, snapshots_beside

__all__: list[str] = []


def by_action(game: Any) -> dict[Hashable, Any]:
    """The possible moves, each under its action."""
    possible = game.possible_moves()
    moves = [] if possible is None else list(possible)
    found = {_hashable(move): move for move in moves} if all(map(_is_data, moves)) else {}
    if len(found) == len(moves):
        return found
    # Repeats may go, but not moves that only look alike, as two of the game's own lists can.
    marks = list(snapshots_beside(game, moves))
    if len(found) == len(set(marks)):
        return found
    # Numbered by what they are, not by their order, which may differ between equal positions.
    ranked = sorted(range(len(moves)), key=lambda at: (repr(snapshot(moves[at])), repr(marks[at])))
    numbers = {at: number for number, at in enumerate(ranked)}
    return {numbers[at]: move for at, move in enumerate(moves)}


def _is_data(move: Any) -> bool:
    if move is None or isinstance(move, str | int | bytes | Enum | Number):
        return True
    if isinstance(move, tuple | list):
        return all(map(_is_data, move))
    return hasattr(move, "tolist") and _is_data(move.tolist())


def _hashable(move: Any) -> Any:
    if hasattr(move, "tolist"):
        move = move.tolist()
    if not isinstance(move, tuple | list):
        return move
    items = tuple(map(_hashable, move))
    return move._make(items) if hasattr(move, "_make") else items


def label(move: object) -> str:
    kind = type(move)
    has_text = kind.__str__ is not object.__str__ or kind.__repr__ is not object.__repr__
    return str(move) if has_text else kind.__name__  # an address would differ between copies
