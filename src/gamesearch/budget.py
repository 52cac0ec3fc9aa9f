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
    """Limits on one search. The first one reached stops it; with none, it runs until solved.

    Attributes:
        nodes: The most calls of `game.apply`, whatever they are for.
        seconds: The most time on the wall clock.
        depth: The most decisions to look ahead. Chance steps are free.

    Raises:
        UsageError: A limit is zero, negative or NaN.
    """

    nodes: int | None = field(default=None, converter=_nodes)
    seconds: float | None = field(default=None, converter=_seconds)
    depth: int | None = field(default=None, converter=_depth)


UNTIL_SOLVED = Budget()
