"""Telling the user of a fault, and how to see it for themselves."""

from contextlib import suppress
from textwrap import indent
from typing import Any

from gamesearch.errors import RulesError, shown
from gamesearch.rules import action_name, optional_method, render
from gamesearch.testing.visits import Fault, Visit

_MOST_LINES_SHOWN = 40


class CheckError(RulesError):
    """A game or an engine failed its check. An exception of the user's is the `__cause__`.

    Attributes:
        fault: The kind of fault, in a few words. The message begins with it.
        start: The state that `moves` begin from.
        moves: The actions and chance outcomes that lead to the fault.
        other_start: Where two states are at odds, the same for the second; otherwise None.
        other_moves: The moves from there.
    """

    fault: str = ""
    start: Any = None
    moves: tuple[Any, ...] = ()
    other_start: Any = None
    other_moves: tuple[Any, ...] = ()


def check_error(game: object, fault: Fault) -> CheckError:
    ways = [_way_to(game, visit) + _picture(game, visit) for visit in fault.visits]
    heading = "To reproduce it" if len(ways) == 1 else "To reach the two states"
    error = CheckError(f"{fault.kind}. {fault.detail}\n{heading}:\n" + "\n".join(ways))
    error.fault, error.__cause__ = fault.kind, fault.__cause__
    error.start, error.moves = fault.visits[0].history()[0].state, fault.visits[0].moves
    for other in fault.visits[1:]:
        error.other_start, error.other_moves = other.history()[0].state, other.moves
    return error


def _way_to(game: object, visit: Visit) -> str:
    start = "initial()" if visit.deal is None else f"random_start(Random('{visit.deal} deal'))"
    if visit.parent is None:
        return f"  take {start}"
    moves = [shown(move, 100) for move in visit.moves]
    way = f"  from {start}, apply [{', '.join(moves)}]"
    if optional_method(game, "action_name") is not None:
        with suppress(Exception):  # the names may be what is broken
            history = visit.history()
            pairs = zip(history, visit.moves, strict=False)
            names = [action_name(game, before.state, move) for before, move in pairs]
            if names != moves:
                way += f"\n    by name: {'; '.join(names)}"
    return way


def _picture(game: object, visit: Visit) -> str:
    """The game's own view of the state, or of the one before if `apply` gave none."""
    place, label = (visit.parent, "before the last") if visit.state is None else (visit, "to get")
    if place is not None and optional_method(game, "render") is not None:
        with suppress(Exception):  # a faulty state may be more than render can show
            lines = render(game, place.state).splitlines()
            if len(lines) > _MOST_LINES_SHOWN:
                lines[_MOST_LINES_SHOWN:] = ["..."]
            return f"\n  {label}:\n" + indent("\n".join(lines), "    ")
    return ""
