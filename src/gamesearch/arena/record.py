"""What happened in a game."""

from typing import Generic

from attrs import frozen

from gamesearch.protocols import A_co, S_co
from gamesearch.result import Result


@frozen
class Step(Generic[S_co, A_co]):
    """One action or chance outcome, as `play` passes it to `on_step`.

    Attributes:
        before: The state that it was played in. Its `player` made the step.
        action: The action or the outcome.
        after: The state that it led to.
        result: The `last_result` of the agent that moved, if it keeps one.
    """

    before: S_co
    action: A_co
    after: S_co
    result: Result[A_co] | None


@frozen
class Record(Generic[S_co, A_co]):
    """A finished game.

    Attributes:
        start: The first state.
        actions: Every action and chance outcome. Applied to `start` in order, they give `final`.
        final: The terminal state.
        utilities: Each seat's utility.
        seed: The seed that plays this game again, given the same agents and start.
    """

    start: S_co
    actions: tuple[A_co, ...]
    final: S_co
    utilities: tuple[float, ...]
    seed: int
