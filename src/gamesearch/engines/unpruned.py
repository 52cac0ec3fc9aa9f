"""What the engines that visit every state have in common."""

from collections.abc import Callable, Generator
from typing import Any, TypeVar

from gamesearch.engines import limits
from gamesearch.engines.search import Move, Score, Search
from gamesearch.protocols import A, S

V = TypeVar("V")


class UnprunedSearch(Search[S, A]):
    """Its scores carry their lines."""

    prunes = False

    def line(self, move: Move[S, A], score: Score, depth: int) -> tuple[A, ...]:
        actions, rest = [move.action], score.line
        while rest is not None:
            action, rest = rest
            actions.append(action)
        return tuple(actions)


def recurse(function: Callable[..., Generator[Any, V, V]], *arguments: object) -> V:
    """Run a recursion on a list, as Python's own stack holds only about 1,000 calls.

    `function` takes a state first, and yields its arguments to call itself.
    """
    calls = [function(*arguments)]
    returned: V | None = None
    while True:
        try:
            request = next(calls[-1]) if returned is None else calls[-1].send(returned)
        except StopIteration as finished:
            calls.pop()
            answer: V = finished.value
            if not calls:
                return answer
            returned = answer
        else:
            if len(calls) > limits.MAX_STEPS:
                raise limits.line_too_long(request[0])
            calls.append(function(*request))
            returned = None
