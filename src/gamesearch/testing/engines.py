"""`check_engine`."""

from random import Random
from typing import TYPE_CHECKING

from attrs import evolve

from gamesearch.budget import Budget
from gamesearch.errors import GameSearchError, UsageError, positive_count, shown
from gamesearch.protocols import CHANCE
from gamesearch.testing.contract import check_depth, check_result, require
from gamesearch.testing.endless import check_limits
from gamesearch.testing.graphs import Graph
from gamesearch.testing.oracle import Oracle
from gamesearch.testing.reporting import CheckError
from gamesearch.testing.trials import Build, Trial, calling

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy


def check_engine(
    build: Build,
    *,
    minimax: bool = False,
    games: "SearchStrategy[Graph] | None" = None,
    examples: int = 100,
) -> None:
    """Hold an engine to the contract of `search`, on generated games. Needs the extra `testing`.

    Args:
        build: Makes an engine from a game and an evaluator, as an engine's class does.
        minimax: Also require the value of `Expectiminimax` under `Budget(depth=d)`.
        games: A strategy from `strategies.games`; by default, its zero-sum games for two. In
            others, without `minimax`, an exact value need only be what the mover can be sure of,
            or more.
        examples: How many games to generate. They are the same on every run.

    Raises:
        CheckError: It names the promise that was broken, the call, and a small game.
    """
    from gamesearch.testing import strategies  # before hypothesis, for its message

    if not callable(build):
        raise UsageError(f"Pass a function of (game, evaluator), or a class, not {shown(build)}.")
    _hold_to_contract(build, minimax, strategies.games() if games is None else games, examples)
    check_limits(build)


def _hold_to_contract(
    build: Build, minimax: bool, games: "SearchStrategy[Graph]", examples: int
) -> None:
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
        vars(failures[-1]).pop("__notes__", None)  # they list the game again
        raise failures[-1]


def _not_generated(found: object) -> UsageError:
    return UsageError(
        f"games= takes what strategies.games() gives, not {shown(found)}. The answers for a game "
        "of your own are not known."
    )


class _UsersError(Exception):
    pass


def _check_on(game: Graph, build: Build, minimax: bool, rng: Random) -> None:
    """One engine makes all the searches, so that what it remembers is tested too."""
    oracle = Oracle(game, longest=2 * len(game.states()))
    cautious = minimax or _is_opposed(game)
    trial, twin = Trial(game, build), Trial(game, build)
    decisions = [s for s in game.states() if s.player != CHANCE and not game.is_terminal(s)]
    budgets = [Budget(nodes=rng.choice(counts)) for counts in ((1, 2, 3), (7, 30), (150, 400))]
    budgets += [Budget(depth=rng.randint(1, 4)), Budget(nodes=rng.randint(1, 60), depth=2)]
    if _ends(game):
        budgets.append(Budget())
    for budget in rng.sample(budgets, len(budgets)):
        state, seed = rng.choice(decisions), rng.choice((None, rng.getrandbits(32)))
        with calling(game, state, budget):
            result, again = (
                each.search_or_refuse(state, budget, rng=None if seed is None else Random(seed))
                for each in (trial, twin)
            )
            if result is None or again is None:
                refusable = not minimax or budget.depth is None
                require(refusable, "Not the minimax value", "The budget was refused.")
                continue
            check_result(oracle, state, result, cautious=cautious)
            alike = evolve(again, seconds=result.seconds) == result
            require(alike, "Results that do not repeat", f"It gave {result}, and then {again}.")
            if budget == Budget():
                require(result.exact, "Unsolved with no limit", f"It gave {result}.")
            elif minimax and budget.nodes is None and budget.depth is not None:
                check_depth(oracle, state, result, budget.depth)
    _check_errors(game, trial, oracle, cautious, rng)


def _is_opposed(game: Graph) -> bool:
    """Whether there is one true value, whatever an engine assumes of the other seats."""
    ends = [state for state in game.states() if game.is_terminal(state)]
    return game.players == 1 or (
        game.players == 2 and all(game.utility(end, 0) == -game.utility(end, 1) for end in ends)
    )


def _ends(game: Graph) -> bool:
    """Whether no line comes back to a state."""
    states = set(game.states())
    for _ in game.states():
        states = {game.apply(state, action) for state in states for action in game.actions(state)}
    return not states


def _check_errors(game: Graph, trial: Trial, oracle: Oracle, cautious: bool, rng: Random) -> None:
    budget = Budget(nodes=50)
    for state in game.states():
        if game.is_terminal(state) or state.player == CHANCE:
            with calling(game, state, budget):
                refused = _raises(GameSearchError, trial, state, budget)
                fault = "A terminal or chance state is searched"
                require(refused, fault, "Raise a UsageError, as no player is to move.")

    fuse, state = rng.randint(1, 10), game.initial()

    def fail(_: object) -> None:
        if trial.applied == fuse:
            raise _UsersError

    with calling(game, state, budget):
        trial.on_apply = fail
        passed = _raises(_UsersError, trial, state, budget) or trial.applied < fuse
        require(passed, "A swallowed exception", "One raised by apply must pass through.")
        trial.on_apply = lambda state: None
        check_result(oracle, state, trial.search(state, budget), cautious=cautious)


def _raises(kind: type[Exception], trial: Trial, state: object, budget: Budget) -> bool:
    try:
        trial.search(state, budget)
    except Exception as error:
        return isinstance(error, kind) and not isinstance(error, CheckError)
    return False
