"""`solve`: it explores the game, runs the solver, and holds both to the memory that there is."""

import math
import operator
from bisect import bisect_right
from collections.abc import Callable
from functools import partial
from time import monotonic
from typing import Any, Generic

from gamesearch.engines.base import require_native_extra, warn_if_hidden
from gamesearch.errors import (
    LimitError,
    RulesError,
    UsageError,
    positive_count,
    positive_number,
    shown,
)
from gamesearch.protocols import CHANCE, A, Game, S
from gamesearch.solving import memory
from gamesearch.solving.key_table import hash_code
from gamesearch.solving.keys import Packer
from gamesearch.solving.rules import IF_ALONE, SolverRules
from gamesearch.solving.solution import Solution
from gamesearch.solving.solver import CYCLE_EARNS, ENDLESS_MATTERS, Solver
from gamesearch.solving.state_graph import ROUNDING, Explorer, index_size
from gamesearch.solving.tables import Tables

Progress = Callable[[int, int], object]

MOST_STATES, MOST_EDGES, _MOST_KEY_WORDS = 10**9, 2 * 10**9, 4 * 10**9
_NODES_BETWEEN_CHECKS = {False: 500, True: 20_000}  # interpreted, and compiled
_REPORT_SECONDS = 0.1
# What solving will take on top of the graph, and what is left for everything else.
_BYTES_PER_STATE, _SPARE_BYTES = 48, 2**27
_BYTES_PER_EDGE = {False: 120, True: 6}  # compiled, the queue of edges is watched as it grows
_FEWER = (
    "If its states hold a move count or a history, a key that leaves that out makes them fewer. "
    "For a score, give it both future_key and utility_so_far. Or solve an endgame, from another "
    "start."
)


def solve(
    game: Game[S, A],
    start: S | None = None,
    *,
    native: bool = False,
    tolerance: float = 1e-9,
    max_states: int | None = None,
    progress: Progress | None = None,
) -> Solution[S, A]:
    """Find the true value and a best move in every state that can be reached.

    The game may have cycles and chance. It must have one player, or two whose utilities always add
    up to the same. Play that never ends is worth the middle of the `utility_range` with two
    players, and its bottom with one.

    Args:
        game: The rules. States that share a `key`, or a `future_key`, are solved as one.
        start: The state to solve from. By default it is the initial one.
        native: Compile the solver together with the game. This needs the extra `native`.
        tolerance: How far a value may be from the truth, where a cycle has chance in it.
        max_states: Refuse a game with more states. By default, there may be as many as fit in
            memory.
        progress: Is called about ten times a second, with the number of states solved and the
            number found. None are solved until all are found.

    Raises:
        UsageError: The game has three or more seats, utilities that are not opposed, or a cycle
            that earns utility.
        LimitError: It has more than `max_states` states, or more than fit in memory.
        RulesError: It broke its protocol.
        NativeError: `native` is set, and its extra is not installed.
    """
    if progress is not None and not callable(progress):
        raise UsageError(f"progress= must be a function of (done, total), not {shown(progress)}.")
    limit = MOST_STATES if max_states is None else positive_count("max_states", max_states)
    tolerance = positive_number("tolerance", tolerance)
    if native:
        require_native_extra()
    warn_if_hidden(game, "solve")
    # What endless play is worth may depend on the score, which a `future_key` leaves out.
    for by_future_key in True, False:
        rules = SolverRules(game, Packer(), by_future_key=by_future_key, start=start)
        run = _Run(rules, bool(native), min(limit, MOST_STATES), progress)
        try:
            tables = run.tables(tolerance)
        except MemoryError:
            break
        if tables is not None:
            return Solution(game, tables, run.start)
    found = run.found
    del run  # so that the memory is free by the time that the error is handled
    raise _no_memory(found)


class _Run(Generic[S, A]):
    def __init__(
        self, rules: SolverRules[S, A], native: bool, limit: int, progress: Progress | None
    ) -> None:
        self._rules, self._native, self._limit, self._progress = rules, native, limit, progress
        self.start = rules.game.initial() if rules.start is None else rules.start
        self._reported = -math.inf
        self._solved = self.found = 0

    def tables(self, tolerance: float) -> Tables | None:
        """None if the game must be solved again, with its running score in the key."""
        rules = self._rules
        _check_start(rules, self.start)
        explorer = self._explore()
        graph, table = explorer.graph, explorer.table
        rounding, ends = ROUNDING * explorer.scale, rules.bottom + rules.top
        is_fair = math.isnan(explorer.total) or math.isclose(
            explorer.total, ends, rel_tol=ROUNDING, abs_tol=rounding
        )
        total = ends if is_fair else explorer.total
        solver = Solver(
            graph,
            is_alone=rules.players == 1,
            allows_endless=is_fair and not graph.has_rewards,
            endless=rules.bottom if rules.players == 1 else rules.even_share(total),
            tolerance=tolerance,
            score_tolerance=rounding,
        )
        outcome = self._solve(solver)
        if outcome == CYCLE_EARNS:
            raise _earning_cycle(self._state_numbered(explorer, solver.culprit))
        if outcome == ENDLESS_MATTERS:
            if graph.has_rewards:
                return None
            raise _unopposed_endless(rules, total)
        rules.packer.is_open = False
        if self._progress is not None:
            self._progress(graph.count, graph.count)
        return Tables(
            packer=rules.packer,
            by_future_key=graph.has_rewards,
            total=total,
            rounding=rounding,
            error=solver.gap / 2,
            index=table.index,
            records=table.records[: table.used],
            values=memory.resized(graph.bounds, graph.count, graph.count),
            distances=solver.part.distances,
            best_children=solver.best_children,
            best_moves=solver.best_moves,
        )

    def _explore(self) -> Explorer[S, A]:
        runner: Any
        if self._native:
            from gamesearch.native.solving import CompiledExplorer

            runner = CompiledExplorer(self._rules, self.start)
        else:
            runner = Explorer(self._rules, self.start)
        is_done = False
        while not is_done:
            is_done = runner.advance(runner.nodes + _NODES_BETWEEN_CHECKS[self._native])
            explorer: Explorer[S, A] = runner.twin if self._native else runner
            self.found = explorer.graph.count
            if self.found > self._limit:
                raise _too_many(f"{self._limit:,} states", self._limit < MOST_STATES)
            if self._report(0) or explorer.wanted:  # asking about memory is slow
                _check_room(explorer, self._native)
            if explorer.wanted:
                explorer.make_room()
        explorer.table.resize(index_size(self.found))
        runner.advance(0)  # to file the keys in the smaller table
        return explorer

    def _solve(self, solver: Solver) -> int:
        if self._native:
            from gamesearch.native.solving import run_compiled

            return run_compiled(solver, self._report_solving)
        solver.iteration.report = partial(self._report_solving, solver)  # type: ignore[method-assign]
        return solver.run()

    def _report_solving(self, solver: Solver) -> None:
        """Within a component, progress is how many of the digits that it needs are known."""
        part, iteration = solver.part, solver.iteration
        span, share = self._rules.top - self._rules.bottom, 0.0
        if 0 < iteration.target < iteration.gap < span and solver.solved == part.start:
            share = math.log(iteration.gap / span) / math.log(iteration.target / span)
        solved = solver.solved + int(share * (part.stop - part.start))
        if self._report(solved) and memory.free_bytes() < _SPARE_BYTES:
            raise MemoryError

    def _report(self, solved: int) -> bool:
        """True if it was time to."""
        if not self.found or monotonic() - self._reported < _REPORT_SECONDS:
            return False
        self._solved = max(self._solved, solved)
        if self._progress is not None:
            self._progress(self._solved, self.found)
        self._reported = monotonic()
        return True

    def _state_numbered(self, explorer: Explorer[S, A], number: int) -> object:
        """The graph keeps no states, so we follow the path by which this one was first found."""
        rules, graph, path, state = self._rules, explorer.graph, [], self.start
        while number:
            path.append(number)
            edge = operator.indexOf(graph.children, number)
            number = bisect_right(graph.first, edge, hi=graph.count) - 1
        for number in reversed(path):
            for child in [rules.apply(state, move) for move, _ in rules.moves(state)]:
                words = rules.packed_state(child)
                if explorer.table.find(words, hash_code(words)) == number:
                    state = child
        return state


def _check_start(rules: SolverRules[S, A], start: S) -> None:
    rules.check_state(start)
    if rules.is_terminal(start):
        return
    if rules.mover(start) != CHANCE:
        rules.legal_actions(start)
    before, action = rules.packed_key(start), rules.moves(start)[0][0]
    first, second = (rules.packed_state(rules.apply(start, action)) for _ in range(2))
    if first != second or rules.packed_key(start) != before:
        raise RulesError(
            f"Applying {shown(action)} twice to {shown(start)} did not give equal states, or it "
            "changed that state. A solver must know a state when it meets it again. Make apply "
            "return a new NamedTuple or frozen dataclass, and leave all chance to outcomes."
        )


def _check_room(explorer: Explorer[Any, Any], native: bool) -> None:
    graph = explorer.graph
    if graph.edges > MOST_EDGES:
        raise _too_many(f"{MOST_EDGES:,} moves between its states")
    if explorer.table.used > _MOST_KEY_WORDS:
        raise _too_many(f"{4 * _MOST_KEY_WORDS // 10**9} GB of keys")
    to_solve = _BYTES_PER_STATE * graph.count + _BYTES_PER_EDGE[native] * graph.edges
    to_grow = 4 * explorer.table.used  # while they are copied, the keys are there twice
    if memory.free_bytes() < max(to_solve, to_grow) + _SPARE_BYTES:
        raise MemoryError


def _too_many(limit: str, is_users: bool = False) -> LimitError:
    source = "max_states" if is_users else "the solver"
    return LimitError(
        f"The game has more than {limit}, which is all that {source} allows. {_FEWER}"
    )


def _no_memory(found: int) -> LimitError:
    return LimitError(
        f"The game has at least {found:,} states, and there is not the memory to solve more. "
        f"{_FEWER}"
    )


def _earning_cycle(state: object) -> UsageError:
    return UsageError(
        f"The game cannot be solved, because a cycle earns or costs utility. Play can leave "
        f"{shown(state)} and come back to its future_key with another utility_so_far, so the score "
        "has no limit. Give the game a rule that ends it, such as a turn limit, and put what that "
        "rule counts in the future_key."
    )


def _unopposed_endless(rules: SolverRules[Any, Any], total: float) -> UsageError:
    return UsageError(
        f"The utilities are not opposed, so the game cannot be solved. They add up to {total:g} "
        f"when it ends. But play can go on for ever, which is worth {rules.middle:g} to each "
        "player, the middle of the utility_range. Give the game a range whose ends add up to "
        f"{total:g}. {IF_ALONE}"
    )
