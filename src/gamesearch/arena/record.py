"""What happened in a game."""

from collections.abc import Iterator
from typing import Any, Generic

from attrs import field, frozen

from gamesearch.protocols import A_co, Game, S_co
from gamesearch.result import Result


@frozen
class Step(Generic[S_co, A_co]):
    """One action or chance outcome, as `play` passes it to `on_step`.

    Attributes:
        before: The state that it was played in. Its `player` made the step.
        action: The action or the outcome.
        after: The state that it led to.
        result: The `last_result` of the agent that moved, if it keeps one.
        seconds: How long the agent took; None for a chance outcome.
    """

    before: S_co
    action: A_co
    after: S_co
    result: Result[A_co] | None = None
    seconds: float | None = field(default=None, eq=False)

    @property
    def nodes(self) -> int | None:
        """The nodes that the move cost, if its agent says."""
        return None if self.result is None else self.result.nodes


@frozen
class Record(Generic[S_co, A_co]):
    """A finished game.

    Attributes:
        start: The first state.
        actions: Every action and chance outcome. Applied to `start` in order, they give `final`.
        final: The terminal state.
        utilities: Each seat's utility.
        seed: The seed that plays this game again, given the same agents and start.
        nodes: For each action, the nodes that its agent spent, or None if it did not say.
        seconds: For each action, the time that its agent took, or None if no agent chose it.
    """

    start: S_co
    actions: tuple[A_co, ...]
    final: S_co
    utilities: tuple[float, ...]
    seed: int
    nodes: tuple[int | None, ...]
    seconds: tuple[float | None, ...] = field(eq=False)

    def replay(self, game: Game[Any, Any]) -> Iterator[Step[S_co, A_co]]:
        """Each step again, with its states. The agents' results are not kept."""
        state = self.start
        for action, seconds in zip(self.actions, self.seconds, strict=True):
            before, state = state, game.apply(state, action)
            yield Step(before, action, state, None, seconds)
