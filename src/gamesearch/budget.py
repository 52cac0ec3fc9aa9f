"""How much a search may spend."""

from attrs import field, frozen

from gamesearch.errors import positive_count, positive_number


def _nodes(value: float | None) -> int | None:
    return None if value is None else positive_count("A budget's nodes", value)


def _seconds(value: float | None) -> float | None:
    return None if value is None else positive_number("A budget's seconds", value)


def _depth(value: int | None) -> int | None:
    return None if value is None else positive_count("A budget's depth", value)


@frozen
class Budget:
    """Limits on one search, which stops at the first limit that it reaches.

    With no limit at all, it runs until the position is solved.

    Attributes:
        nodes: The most times that it may call `game.apply`, for any purpose.
        seconds: The most time that it may take, by the wall clock.
        depth: The most decisions that it may look ahead. A roll of the dice is not a decision.

    Raises:
        UsageError: A limit is zero, negative or NaN.
    """

    nodes: int | None = field(default=None, converter=_nodes)
    seconds: float | None = field(default=None, converter=_seconds)
    depth: int | None = field(default=None, converter=_depth)


UNTIL_SOLVED = Budget()
