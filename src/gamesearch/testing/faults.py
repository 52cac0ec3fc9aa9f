"""How a fault in a game is recorded, and how the user is told of it.

The checks pass around a `Trace`, which is a state with the moves that reached it. A check that
fails raises a `Fault` with that trace. `check_game` then turns the fault into a `CheckError`,
whose message lists the moves, so that the user can see the fault for themselves.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from textwrap import indent
from typing import Any

from attrs import define, field

from gamesearch.errors import RulesError, shown
from gamesearch.rules import Rules, action_name, optional_method, render

ROUNDING = 1e-9  # the same sum, added up in another order, may differ by this much
_MOST_LINES_DRAWN = 40


class CheckError(RulesError):
    """A game or an engine failed its check. If your code raised, its exception is the `__cause__`.

    Attributes:
        fault: The kind of fault, in a few words. The message begins with it.
        start: The state that `moves` begin from.
        moves: The actions and chance outcomes that lead to the fault.
        other_start: If the fault is that two states disagree, the second one's start; else None.
        other_moves: The moves from there to the second state.
    """

    fault: str = ""
    start: Any = None
    moves: tuple[Any, ...] = ()
    other_start: Any = None
    other_moves: tuple[Any, ...] = ()


def named_error(fault: str, detail: str) -> CheckError:
    error = CheckError(f"{fault}. {detail}")
    error.fault = fault
    return error


@define(eq=False)
class Trace:
    """A state, the moves that reached it, and what the rules say of it."""

    deal: int | None  # the seed of `random_start`, or None if play began at `initial()`
    parent: "Trace | None" = field(default=None, repr=False)
    move: Any = None
    length: int = 0
    state: Any = None

    player: int | None = None  # None once the game is over
    legal: list[Any] = field(factory=list)  # the actions, or the outcomes that can happen
    odds: list[float] = field(factory=list)
    values: Sequence[float] = ()  # each seat's utility, or its estimate

    def then(self, move: Any) -> "Trace":
        """This trace with one more move. The caller fills in the state."""
        return Trace(self.deal, self, move, self.length + 1)

    def history(self) -> list["Trace"]:
        """The trace of every state on the way, from the start to here."""
        traces = [self]
        while (parent := traces[-1].parent) is not None:
            traces.append(parent)
        return traces[::-1]

    @property
    def moves(self) -> tuple[Any, ...]:
        return tuple(trace.move for trace in self.history()[1:])


# The kinds of fault that show only once states are solved, which shrinking must then do too.
UNSOUND_BOUNDS, UNSOUND_CANDIDATES = "Unsound bounds", "Unsound candidates"
SHARED_KEY = "States that share a key differ in"
SHARED_FUTURE_KEY = "States that share a future_key differ in"


class Fault(Exception):  # noqa: N818 (users see a CheckError)
    """A mistake that shows at one trace, or between two. `detail` says how to mend it."""

    def __init__(self, kind: str, detail: str, *traces: Trace) -> None:
        self.kind, self.detail, self.traces = kind, detail, traces


@contextmanager
def errors_as_faults(kind: str, trace: Trace, member: str) -> Iterator[None]:
    """Wrap a call of the game's `member`. An answer that `Rules` refuses is a fault of `kind`."""
    try:
        yield
    except Fault:
        raise
    except RulesError as error:
        raise Fault(kind, str(error), trace) from None
    except Exception as error:
        place = trace if trace.state is not None or trace.parent is None else trace.parent
        where = "" if place.state is None else f" in {shown(place.state)}"
        detail = f"It raised {type(error).__name__}{where}: {error}"
        raise Fault(f"An exception in {member}", detail, trace) from error


def tolerance(rules: Rules[Any, Any]) -> float:
    """How far apart two of this game's values may be, and still count as equal."""
    return ROUNDING * (rules.top - rules.bottom)


def difference(rules: Rules[Any, Any], one: Trace, other: Trace) -> tuple[str, str] | None:
    """For two states that should be alike: what they differ in, and what each has."""
    if one.player != other.player:
        if one.player is None or other.player is None:
            return "whether the game is over", "different answers from is_terminal"
        return "mover", f"the players {one.player} and {other.player}"
    for seat, (first, second) in enumerate(zip(one.values, other.values, strict=True)):
        if abs(first - second) > tolerance(rules):
            both = f"{first:.10g} and {second:.10g} for player {seat}"
            if one.player is None:
                return "value", f"the utilities {both}"
            return "estimate", f"the estimates {both}"
    return None


def check_error(game: object, fault: Fault) -> CheckError:
    """The fault as the user sees it, with the way to each of its states."""
    ways = [_way_to(game, trace) + _picture(game, trace) for trace in fault.traces]
    heading = "To reproduce it" if len(ways) == 1 else "To reach the two states"
    error = named_error(fault.kind, "\n".join([fault.detail, f"{heading}:", *ways]))
    error.__cause__ = fault.__cause__
    error.start, error.moves = fault.traces[0].history()[0].state, fault.traces[0].moves
    for other in fault.traces[1:]:
        error.other_start, error.other_moves = other.history()[0].state, other.moves
    return error


def _way_to(game: object, trace: Trace) -> str:
    start = "initial()" if trace.deal is None else f"random_start(Random('{trace.deal} deal'))"
    if trace.parent is None:
        return f"  take {start}"
    moves = [shown(move, 100) for move in trace.moves]
    way = f"  from {start}, apply [{', '.join(moves)}]"
    if optional_method(game, "action_name") is not None:
        with suppress(Exception):  # the names may be what is broken
            pairs = zip(trace.history(), trace.moves, strict=False)
            names = [action_name(game, before.state, move) for before, move in pairs]
            if names != moves:
                way += f"\n    by name: {'; '.join(names)}"
    return way


def _picture(game: object, trace: Trace) -> str:
    """The game's own drawing of the state, or of the one before it if `apply` failed."""
    place, label = (trace.parent, "before the last") if trace.state is None else (trace, "to get")
    if place is not None and optional_method(game, "render") is not None:
        with suppress(Exception):  # render may fail on a faulty state
            lines = render(game, place.state).splitlines()
            if len(lines) > _MOST_LINES_DRAWN:
                lines[_MOST_LINES_DRAWN:] = ["..."]
            return f"\n  {label}:\n" + indent("\n".join(lines), "    ")
    return ""
