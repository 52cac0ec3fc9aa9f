"""Calling an engine, and watching from outside what it does."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from gamesearch.budget import Budget
from gamesearch.errors import GameSearchError, shown
from gamesearch.protocols import Engine
from gamesearch.result import Result
from gamesearch.testing.contract import check_line, check_spending, require
from gamesearch.testing.reporting import CheckError

Build = Callable[[Any, Any], Engine[Any, Any]]

_RUNAWAY_NODES = 300_000
_SPARE_NODES = 1_000  # past a limit on nodes


class _Runaway(BaseException):
    """Ends a search that ignores its limit, even if it catches every Exception."""


class Trial:
    """An engine, and the game as it sees it: watched from outside."""

    def __init__(self, game: Any, build: Build) -> None:
        self._game, self.applied, self._most = game, 0, _RUNAWAY_NODES
        self.on_apply: Callable[[Any], object] = lambda state: None
        self._engine = build(_Watched(game, self._watch), game.estimate)

    def _watch(self, state: Any) -> None:
        self.applied += 1
        if self.applied > self._most:
            raise _Runaway
        self.on_apply(state)

    def search(self, state: Any, budget: Budget, **options: Any) -> Result[Any]:
        self.applied = 0
        self._most = _RUNAWAY_NODES if budget.nodes is None else budget.nodes + _SPARE_NODES
        try:
            result = self._engine.search(state, budget, **options)
        except _Runaway:
            require(False, "A limit is ignored", f"It was stopped after {self.applied:,} nodes.")
        check_line(self._game, state, result)
        check_spending(result, budget, self.applied, "stop" in options)
        return result

    def search_or_refuse(self, state: Any, budget: Budget, **options: Any) -> Result[Any] | None:
        """Any budget but one of nodes may be refused, before any is spent."""
        try:
            return self.search(state, budget, **options)
        except GameSearchError as error:
            if isinstance(error, CheckError) or budget.nodes is not None or self.applied:
                raise
            return None


class _Watched:
    def __init__(self, game: Any, watch: Callable[[Any], None]) -> None:
        self._game, self._watch = game, watch

    def apply(self, state: Any, action: Any) -> Any:
        self._watch(state)
        return self._game.apply(state, action)

    def __getattr__(self, name: str) -> Any:
        return getattr(vars(self).get("_game"), name)


@contextmanager
def calling(game: object, state: object, budget: Budget) -> Iterator[None]:
    """Adds the call to a failure's message."""
    call = f"\nThe call was search({state}, {budget}), in {game!r}."
    try:
        yield
    except CheckError as error:
        error.args = (f"{error}{call}",)
        raise
    except Exception as error:
        failure = CheckError(f"An exception in search. It raised {shown(error)}.{call}")
        failure.fault = "An exception in search"
        raise failure from error
