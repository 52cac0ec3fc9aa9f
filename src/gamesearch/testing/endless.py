"""Checking that an engine keeps each kind of limit, in a game that nothing else can end."""

from collections.abc import Callable
from functools import partial
from threading import Event
from time import perf_counter
from typing import NamedTuple

from gamesearch.budget import Budget
from gamesearch.testing.contract import require
from gamesearch.testing.trials import Build, Trial, calling

# Far looser than the contract's 10 ms, so that a busy machine cannot fail an engine.
_LATE_SECONDS = 2.0
_NODES_AFTER_STOP = 2_000


class _Place(NamedTuple):
    number: int
    depth: int
    player: int


class _Endless:
    """A tree with three branches at every state, and no end."""

    players, utility_range = 2, (-1.0, 1.0)

    def initial(self) -> _Place:
        return _Place(0, 0, 0)

    def actions(self, state: _Place) -> list[int]:
        return [0, 1, 2]

    def apply(self, state: _Place, action: int) -> _Place:
        number = (state.number * 48_271 + action + 1) % (2**31 - 1)
        return _Place(number, state.depth + 1, 1 - state.player)

    def is_terminal(self, state: _Place) -> bool:
        return False

    def utility(self, state: _Place, player: int) -> float:
        return 0.0

    def estimate(self, state: _Place, player: int) -> float:
        return (state.number % 101 - 50) / 100 * (1 - 2 * player)

    def __repr__(self) -> str:
        return "an endless game with three actions in every state"


def check_limits(build: Build) -> None:
    game, stop = _Endless(), Event()

    def stays_shallow(trial: Trial, state: _Place) -> None:
        require(state.depth < 3, "Past the depth limit", f"It applied an action to {state}.")

    def keeps_time(trial: Trial, state: _Place) -> None:
        late = perf_counter() - began > _LATE_SECONDS
        require(not late, "A limit is ignored", f"It still ran after {_LATE_SECONDS} s.")

    def is_cancelled(trial: Trial, state: _Place) -> None:
        if trial.applied == 20:
            stop.set()
        late = trial.applied > _NODES_AFTER_STOP
        require(not late, "stop is ignored", f"It made {trial.applied:,} nodes, and went on.")

    cases: list[tuple[Budget, Callable[[Trial, _Place], None], dict[str, Event]]] = [
        (Budget(nodes=500, depth=3), stays_shallow, {}),
        (Budget(seconds=0.02), keeps_time, {}),
        (Budget(nodes=100_000), is_cancelled, {"stop": stop}),
        (Budget(nodes=100_000), is_cancelled, {"stop": stop}),  # now set from the start
    ]
    for budget, watch, options in cases:
        trial = Trial(game, build)
        trial.on_apply, began = partial(watch, trial), perf_counter()
        with calling(game, game.initial(), budget):
            if (result := trial.search_or_refuse(game.initial(), budget, **options)) is not None:
                require(not result.exact, "A false claim to be exact", f"It gave {result}.")
                require(-1 <= result.value <= 1, "A value outside the range", f"It gave {result}.")
                cancelled = result.stopped == "cancelled" or not stop.is_set()
                require(cancelled, "A wrong reason to stop", f"With stop set, it gave {result}.")
