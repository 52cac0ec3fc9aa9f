"""What a search found."""

from collections.abc import Hashable
from typing import Generic, Literal, TypeVar

from attrs import asdict, frozen

from gamesearch.errors import shown

A_co = TypeVar("A_co", bound=Hashable, covariant=True)

Stopped = Literal["solved", "nodes", "seconds", "depth", "cancelled"]


@frozen
class Result(Generic[A_co]):
    """A move, and the reasons for it.

    Attributes:
        action: The best action found. It is always legal.
        value: What that action is worth to the player to move.
        exact: True only if `value` is the game's true value and `action` achieves it. In a result
            from `analyse`, it is true if `value` is this one action's true value.
        depth: How many decisions ahead the deepest finished iteration looked, or 0 if none
            finished.
        nodes: How many times the whole search called `game.apply`.
        seconds: How long the search took.
        line: The principal variation, which is the play that the engine expects. It begins with
            `action`, and goes no further than the first chance state.
        stopped: Why the search ended: `"solved"`, `"nodes"`, `"seconds"`, `"depth"` or
            `"cancelled"`.
    """

    action: A_co
    value: float
    exact: bool
    depth: int
    nodes: int
    seconds: float
    line: tuple[A_co, ...]
    stopped: Stopped

    def _repr_html_(self) -> str:
        """For a notebook: each attribute by its name."""
        from gamesearch.text import html_table  # `import gamesearch` need not wait for it

        rounded = {"value": f"{self.value:.4g}", "seconds": f"{self.seconds:.3g}"}
        fields = asdict(self, recurse=False, filter=lambda field, _: bool(field.repr))
        rows = [(name, rounded.get(name) or shown(value)) for name, value in fields.items()]
        note = "The action and the line are as game.apply takes them, not as people name them."
        return html_table([], rows, notes=[note], left={0, 1})
