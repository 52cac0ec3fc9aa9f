"""A state with the moves that reached it, and a fault found there."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from attrs import define, field

from gamesearch.errors import RulesError, shown

TOLERANCE = 1e-9  # of the utility range: symmetric sums round differently


@define(eq=False)
class Visit:
    """One arrival at a state, from a start that `deal` seeded, or else from `initial()`."""

    deal: int | None
    parent: "Visit | None" = field(default=None, repr=False)
    move: Any = None
    length: int = 0
    state: Any = None

    # What the rules say of the state.
    player: int | None = None  # None once the game is over
    offered: list[Any] = field(factory=list)  # actions, or the outcomes that can happen
    odds: list[float] = field(factory=list)
    values: list[float] = field(factory=list)  # each seat's utility, or estimate

    def then(self, move: Any) -> "Visit":
        return Visit(self.deal, self, move, self.length + 1)

    def history(self) -> list["Visit"]:
        """From the start to here."""
        visits = [self]
        while (parent := visits[-1].parent) is not None:
            visits.append(parent)
        return visits[::-1]

    @property
    def moves(self) -> tuple[Any, ...]:
        return tuple(visit.move for visit in self.history()[1:])


class Fault(Exception):  # noqa: N818 (users see a CheckError)
    """`kind` names it, and `detail` says what was seen and how to mend it."""

    def __init__(self, kind: str, detail: str, *visits: Visit) -> None:
        self.kind, self.detail, self.visits = kind, detail, visits


@contextmanager
def blaming(kind: str, visit: Visit, member: str) -> Iterator[None]:
    """What the engines would refuse is a fault of `kind`. An exception in `member` is one too."""
    try:
        yield
    except Fault:
        raise
    except Exception as error:
        if isinstance(error, RulesError):
            raise Fault(kind, str(error), visit) from None
        place = visit if visit.state is not None or visit.parent is None else visit.parent
        where = "" if place.state is None else f" in {shown(place.state)}"
        detail = f"It raised {type(error).__name__}{where}: {error}"
        raise Fault(f"An exception in {member}", detail, visit) from error
