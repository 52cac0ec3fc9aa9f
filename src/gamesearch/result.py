"""What a search found."""

from collections.abc import Hashable
from typing import Generic, Literal, TypeVar

from attrs import frozen

A_co = TypeVar("A_co", bound=Hashable, covariant=True)

Stopped = Literal["solved", "nodes", "seconds", "depth", "cancelled"]


@frozen
class Result(Generic[A_co]):
    """A move, and the reasons for it.

    Attributes:
        action: A legal action.
        value: What it is worth to the player to move.
        exact: True only if `value` is the game's true value and `action` achieves it (from
            `analyse`, if it is this action's true value).
        depth: The decisions looked ahead by the deepest finished pass; 0 if none finished.
        nodes: The calls of `game.apply` that the whole search made.
        seconds: The time that it took.
        line: The expected play, from `action` up to the first chance state at most.
        stopped: Why it ended: `"solved"`, `"nodes"`, `"seconds"`, `"depth"` or `"cancelled"`.
    """

    action: A_co
    value: float
    exact: bool
    depth: int
    nodes: int
    seconds: float
    line: tuple[A_co, ...]
    stopped: Stopped
