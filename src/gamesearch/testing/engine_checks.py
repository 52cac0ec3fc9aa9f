"""Checking that an engine keeps the promises of `search`.

`check_engine` has Hypothesis generate small games, searches each under several budgets, and
compares the results with an oracle's. Then it tries each kind of limit on a game that never ends.
The engine is watched from outside, by counting its calls of `apply`.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from graphlib import CycleError, TopologicalSorter
from random import Random
from threading import Event
from time import perf_counter
from typing import TYPE_CHECKING, Any, NamedTuple, get_args

from attrs import evolve

from gamesearch.budget import Budget
from gamesearch.errors import GameSearchError, UsageError, positive_count, shown
from gamesearch.protocols import CHANCE, Engine
from gamesearch.result import Result, Stopped
from gamesearch.testing.faults import ROUNDING, CheckError, named_error
from gamesearch.testing.graphs import Graph, Oracle

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

Build = Callable[[Any, Any], Engine[Any, Any]]

# How far a search may overrun. These are loose, so that a busy machine cannot fail an engine.
_LATE_SECONDS, _NODES_AFTER_STOP = 2.0, 2_000
_NODES_PAST_LIMIT, _NODES_WITHOUT_LIMIT = 1_000, 300_000


def check_engine(
    build: Build,
    *,
    minimax: bool = False,
    games: "SearchStrategy[Graph] | None" = None,
    examples: int = 100,
) -> None:
    """Test that an engine keeps the promises of `search`. Needs the extra `testing`.

    Args:
        build: Makes an engine from a game and an evaluator, as an engine's class does.
        minimax: Also require the value of `Expectiminimax` under `Budget(depth=d)`.
        games: A strategy from `strategies.games`; by default, its zero-sum games for two. In other
            games the value depends on how the rivals play. So without `minimax`, an exact value
            there need only be at least what the mover can be sure of.
        examples: How many games to generate. They are the same on every run.

    Raises:
        CheckError: It names the promise that was broken, the call, and a small game.
    """
    # Hypothesis is an extra. If it is missing, `strategies` says how to install it.
    from gamesearch.testing import strategies

    if not callable(build):
        raise UsageError(f"Pass a function of (game, evaluator), or a class, not {shown(build)}.")
    _check_on_many(strategies.games() if games is None else games, examples, build, minimax)
    _check_limits(build)


def _check_on_many(
    games: "SearchStrategy[Graph]", examples: int, build: Build, minimax: bool
) -> None:
    """Have Hypothesis look for a game that the engine fails on, and shrink that game."""
    from hypothesis import HealthCheck, Phase, given, settings
    from hypothesis import strategies as st
    from hypothesis.errors import Flaky

    if not isinstance(games, st.SearchStrategy):
        raise _not_generated(games)
    failures: list[CheckError] = []

    @settings(
        max_examples=positive_count("examples", examples),
        derandomize=True,
        database=None,
        deadline=None,
        phases=(Phase.generate, Phase.shrink),
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    @given(games, st.integers(0, 2**32))
    def holds(game: Graph, seed: int) -> None:
        if not isinstance(game, Graph):
            raise _not_generated(game)
        try:
            _check_on(game, build, minimax, Random(seed))
        except CheckError as error:
            failures.append(error)
            raise

    try:
        holds()
    except (CheckError, Flaky):  # an engine that does not repeat itself may fail only once
        if not failures:
            raise
    if failures:
        vars(failures[-1]).pop("__notes__", None)  # Hypothesis's notes list the game again
        raise failures[-1]


def _not_generated(found: object) -> UsageError:
    return UsageError(
        f"games= takes what strategies.games() gives, not {shown(found)}. The answers for a game "
        "of your own are not known."
    )


def _check_on(game: Graph, build: Build, minimax: bool, rng: Random) -> None:
    """One engine makes all the searches, so that what it remembers is tested too."""
    oracle = Oracle(game, longest=2 * len(game.states()))
    paranoid = minimax or _has_one_value(game)
    engine, twin = _WatchedEngine(game, build), _WatchedEngine(game, build)
    decisions = [s for s in game.states() if s.player != CHANCE and not game.is_terminal(s)]
    budgets = [Budget(nodes=rng.choice(counts)) for counts in ((1, 2, 3), (7, 30), (150, 400))]
    budgets += [Budget(depth=rng.randint(1, 4)), Budget(nodes=rng.randint(1, 60), depth=2)]
    if _is_acyclic(game):
        budgets.append(Budget())
    for budget in rng.sample(budgets, len(budgets)):
        state, seed = rng.choice(decisions), rng.choice((None, rng.getrandbits(32)))
        with _reporting_call(game, state, budget):
            result, again = (
                each.search_or_refuse(state, budget, rng=None if seed is None else Random(seed))
                for each in (engine, twin)
            )
            if result is None or again is None:
                refusable = not minimax or budget.depth is None
                _require(refusable, "Not the minimax value", "The budget was refused.")
                continue
            check_result(oracle, state, result, paranoid=paranoid)
            alike = evolve(again, seconds=result.seconds) == result
            _require(alike, "Results that do not repeat", f"It gave {result}, and then {again}.")
            if budget == Budget():
                _require(result.exact, "Unsolved with no limit", f"It gave {result}.")
            elif minimax and budget.nodes is None and budget.depth is not None:
                check_depth(oracle, state, result, budget.depth)
    _check_errors(oracle, engine, paranoid, fail_at=rng.randint(1, 10))


def _has_one_value(game: Graph) -> bool:
    """Whether the game's value is the same, whatever an engine assumes of the other seats."""
    ends = [state for state in game.states() if game.is_terminal(state)]
    return game.players == 1 or (
        game.players == 2 and all(game.utility(end, 0) == -game.utility(end, 1) for end in ends)
    )


def _is_acyclic(game: Graph) -> bool:
    children = {s: [game.apply(s, action) for action in game.actions(s)] for s in game.states()}
    try:
        TopologicalSorter(children).prepare()
    except CycleError:
        return False
    return True


class _UsersError(Exception):
    """Stands for a bug in the user's `apply`."""


def _check_errors(oracle: Oracle, engine: "_WatchedEngine", paranoid: bool, fail_at: int) -> None:
    """An engine must refuse a state with no mover, pass exceptions on, and work after one."""
    game, budget = oracle.game, Budget(nodes=50)
    for state in game.states():
        if game.is_terminal(state) or state.player == CHANCE:
            with _reporting_call(game, state, budget):
                refused = engine.raises(GameSearchError, state, budget)
                fault = "A terminal or chance state is searched"
                _require(refused, fault, "Raise a UsageError, as no player is to move.")

    def fail(state: object, nodes: int) -> None:
        if nodes == fail_at:
            raise _UsersError

    with _reporting_call(game, start := game.initial(), budget):
        passed = engine.raises(_UsersError, start, budget, fail) or engine.nodes < fail_at
        _require(passed, "A swallowed exception", "One raised by apply must pass through.")
        check_result(oracle, start, engine.search(start, budget), paranoid=paranoid)


class _Place(NamedTuple):
    number: int
    depth: int
    player: int


class _EndlessGame:
    """A tree with three branches at every state, so that only a limit can end a search."""

    players, utility_range = 2, (-1.0, 1.0)

    def initial(self) -> _Place:
        return _Place(0, 0, 0)

    def actions(self, state: _Place) -> list[int]:
        return [0, 1, 2]

    def apply(self, state: _Place, action: int) -> _Place:
        number = (state.number * 48_271 + action + 1) % (2**31 - 1)  # as good as random
        return _Place(number, state.depth + 1, 1 - state.player)

    def is_terminal(self, state: _Place) -> bool:
        return False

    def utility(self, state: _Place, player: int) -> float:
        return 0.0

    def estimate(self, state: _Place, player: int) -> float:
        return (state.number % 101 - 50) / 100 * (1 - 2 * player)

    def __repr__(self) -> str:
        return "an endless game with three actions in every state"


def _check_limits(build: Build) -> None:
    """A search must end at its depth limit, at its time limit, and when `stop` is set."""
    game, stop = _EndlessGame(), Event()

    def stays_shallow(state: _Place, nodes: int) -> None:
        _require(state.depth < 3, "Past the depth limit", f"It applied an action to {state}.")

    def keeps_time(state: _Place, nodes: int) -> None:
        late = perf_counter() - began > _LATE_SECONDS
        _require(not late, "A limit is ignored", f"It still ran after {_LATE_SECONDS} s.")

    def is_cancelled(state: _Place, nodes: int) -> None:
        if nodes == 20:
            stop.set()
        late = nodes > _NODES_AFTER_STOP
        _require(not late, "stop is ignored", f"It made {nodes:,} nodes, and went on.")

    for budget, watch, options in [
        (Budget(nodes=500, depth=3), stays_shallow, {}),
        (Budget(seconds=0.02), keeps_time, {}),
        (Budget(nodes=100_000), is_cancelled, {"stop": stop}),
        (Budget(nodes=100_000), is_cancelled, {"stop": stop}),  # now it is set from the start
    ]:
        engine, start, began = _WatchedEngine(game, build), game.initial(), perf_counter()
        with _reporting_call(game, start, budget):
            if (result := engine.search_or_refuse(start, budget, watch, **options)) is not None:
                _require(not result.exact, "A false claim to be exact", f"It gave {result}.")
                _require(-1 <= result.value <= 1, "A value outside the range", f"It gave {result}.")
                cancelled = result.stopped == "cancelled" or not stop.is_set()
                _require(cancelled, "A wrong reason to stop", f"With stop set, it gave {result}.")


# Watching an engine from outside.

_Watch = Callable[[Any, int], None] | None  # is told of each node: its parent, and the count so far


class _Runaway(BaseException):
    """Ends a search that ignores its limit, even if the engine catches every Exception."""


class _WatchedGame:
    """The same game, except that it announces each call of `apply`."""

    def __init__(self, game: Any, before_apply: Callable[[Any], None]) -> None:
        self._game, self._before_apply = game, before_apply

    def apply(self, state: Any, action: Any) -> Any:
        self._before_apply(state)
        return self._game.apply(state, action)

    def __getattr__(self, name: str) -> Any:
        return getattr(vars(self).get("_game"), name)  # a copy has no `_game` at first


class _OpenGame(_WatchedGame):
    """For an engine that searches from information: every player sees the whole state."""

    def information_state(self, state: Any, player: int) -> Any:
        return state

    def determinize(self, information: Any, rng: Random) -> Any:
        return information


class _WatchedEngine:
    """The engine under test. Its nodes are counted, and each of its results is checked."""

    def __init__(self, game: Any, build: Build) -> None:
        self._game, self.nodes, self._most_nodes = game, 0, _NODES_WITHOUT_LIMIT
        self._watch: _Watch = None
        try:
            self._engine = build(_WatchedGame(game, self._count), game.estimate)
        except UsageError:
            self._engine = build(_OpenGame(game, self._count), game.estimate)

    def _count(self, state: Any) -> None:
        self.nodes += 1
        if self.nodes > self._most_nodes:
            raise _Runaway
        if self._watch is not None:
            self._watch(state, self.nodes)

    def search(
        self, state: Any, budget: Budget, watch: _Watch = None, **options: Any
    ) -> Result[Any]:
        self.nodes, self._watch, limit = 0, watch, budget.nodes
        self._most_nodes = _NODES_WITHOUT_LIMIT if limit is None else limit + _NODES_PAST_LIMIT
        try:
            result = self._engine.search(state, budget, **options)
        except _Runaway:
            _require(False, "A limit is ignored", f"It was stopped after {self.nodes:,} nodes.")
        check_line(self._game, state, result)
        _check_spending(result, budget, self.nodes, "stop" in options)
        return result

    def search_or_refuse(
        self, state: Any, budget: Budget, watch: _Watch = None, **options: Any
    ) -> Result[Any] | None:
        """An engine may refuse a budget that has no limit on nodes, if it does so at once."""
        try:
            return self.search(state, budget, watch, **options)
        except GameSearchError as error:
            if isinstance(error, CheckError) or budget.nodes is not None or self.nodes:
                raise
            return None

    def raises(
        self, kind: type[Exception], state: Any, budget: Budget, watch: _Watch = None
    ) -> bool:
        try:
            self.search(state, budget, watch)
        except Exception as error:
            return isinstance(error, kind) and not isinstance(error, CheckError)
        return False


# The checks of a single result.


def check_line(game: Any, state: Any, result: Result[Any]) -> None:
    """The action must be legal, and must begin a principal variation that can be played."""
    _require(isinstance(result, Result), "Not a Result", f"search gave {shown(result)}.")
    legal = game.actions(state)
    _require(result.action in legal, "An illegal action", f"{result} is not among {legal}.")
    fault, line = "A bad line", result.line
    begins = isinstance(line, tuple) and line[:1] == (result.action,)
    _require(begins, fault, f"In {result} it must be a tuple that begins with the action.")
    for action in line:
        decides = not game.is_terminal(state) and state.player != CHANCE
        _require(decides, fault, f"{result} goes on past {state}, where no player is to move.")
        _require(action in game.actions(state), fault, f"{result} cannot be played at {state}.")
        state = game.apply(state, action)


def check_result(
    oracle: Oracle, state: Any, result: Result[Any], *, best: bool = True, paranoid: bool = True
) -> None:
    """An exact value must be the true value of the action and, with `best`, of the state too.

    The oracle is paranoid: it assumes that all other seats play against the mover. An engine that
    is not `paranoid` lets them pursue their own ends, and so it may find a higher value.
    """
    game, seat = oracle.game, state.player
    check_line(game, state, result)
    bottom, top = game.utility_range
    _require(bottom <= result.value <= top, "A value outside the range", f"It is in {result}.")
    if result.exact:
        child = game.apply(state, result.action)
        for claimed in (child, state) if best else (child,):
            low, high = oracle.certain(claimed, seat)
            equal = abs(low - result.value) <= ROUNDING and abs(high - result.value) <= ROUNDING
            _require(
                equal if paranoid else result.value >= low - ROUNDING,
                "A false claim to be exact",
                f"In {result}, but what is certain of {claimed} for player {seat} is a value from "
                f"{low:.6g} to {high:.6g}.",
            )


def check_depth(oracle: Oracle, state: Any, result: Result[Any], depth: int) -> None:
    """The value must be minimax's at `depth`, and each move of the line must keep that value."""
    game, seat = oracle.game, state.player
    claims = [(state, depth), (game.apply(state, result.action), depth - 1)]
    for played, action in enumerate(result.line[: result.depth], 1):
        state = game.apply(state, action)
        claims.append((state, result.depth - played))
    for claimed, left in claims:
        value = oracle.value(claimed, seat, left)
        _require(
            abs(value - result.value) <= ROUNDING,
            "Not the minimax value",
            f"In {result}, but {claimed} is worth {value:.6g} to player {seat} at depth {left}.",
        )


def _check_spending(result: Result[Any], budget: Budget, nodes: int, has_stop: bool) -> None:
    """The search must keep to its budget, and say truly what it spent and why it ended."""
    within = budget.nodes is None or nodes <= budget.nodes
    _require(within, "Over the node budget", f"apply was called {nodes} times.")
    counted = result.nodes == nodes
    _require(counted, "Miscounted nodes", f"In {result}, but apply was called {nodes} times.")
    shallow = 0 <= result.depth <= (budget.depth or result.depth)
    _require(shallow, "Past the depth limit", f"It gave {result}.")
    _require(result.seconds >= 0, "A bad time", f"It gave {result}.")
    limits = {"nodes": budget.nodes, "seconds": budget.seconds, "cancelled": has_stop or None}
    possible = result.stopped in get_args(Stopped) and limits.get(result.stopped, 1) is not None
    _require(possible, "A wrong reason to stop", f"It gave {result}.")


def _require(holds: object, fault: str, detail: str) -> None:
    if not holds:
        raise named_error(fault, detail)


@contextmanager
def _reporting_call(game: object, state: object, budget: Budget) -> Iterator[None]:
    """Turn any failure into a `CheckError` whose message ends with the call that failed."""
    call = f"\nThe call was search({state}, {budget}), in {game!r}."
    try:
        yield
    except CheckError as error:
        error.args = (f"{error}{call}",)
        raise
    except Exception as error:
        raise named_error("An exception in search", f"It raised {shown(error)}.{call}") from error
