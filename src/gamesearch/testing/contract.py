"""What every result owes its caller."""

from typing import Any, get_args

from gamesearch.budget import Budget
from gamesearch.errors import shown
from gamesearch.protocols import CHANCE
from gamesearch.result import Result, Stopped
from gamesearch.testing.oracle import Oracle
from gamesearch.testing.reporting import CheckError

_ROUNDING = 1e-9


def require(holds: object, fault: str, detail: str) -> None:
    if not holds:
        error = CheckError(f"{fault}. {detail}")
        error.fault = fault
        raise error


def check_line(game: Any, state: Any, result: Result[Any]) -> None:
    require(isinstance(result, Result), "Not a Result", f"search gave {shown(result)}.")
    legal = game.actions(state)
    require(result.action in legal, "An illegal action", f"{result} is not among {legal}.")
    fault, line = "A bad line", result.line
    begins = isinstance(line, tuple) and line[:1] == (result.action,)
    require(begins, fault, f"In {result} it must be a tuple that begins with the action.")
    for action in line:
        decides = not game.is_terminal(state) and state.player != CHANCE
        require(decides, fault, f"{result} goes on past {state}, where no player is to move.")
        require(action in game.actions(state), fault, f"{result} cannot be played at {state}.")
        state = game.apply(state, action)


def check_result(
    oracle: Oracle, state: Any, result: Result[Any], *, best: bool = True, cautious: bool = True
) -> None:
    """Without `best`, as from `analyse`, an exact value need only be its action's.

    Without `cautious`, the other seats may pursue their own ends, and so leave the mover more.
    """
    game, seat = oracle.game, state.player
    check_line(game, state, result)
    bottom, top = game.utility_range
    require(bottom <= result.value <= top, "A value outside the range", f"It is in {result}.")
    if result.exact:
        for claimed in [game.apply(state, result.action), state][: 1 + best]:
            low, high = oracle.certain(claimed, seat)
            require(
                _close(low, result.value) and _close(high, result.value)
                if cautious
                else result.value >= low - _ROUNDING,
                "A false claim to be exact",
                f"In {result}, but what is certain of {claimed} for player {seat} is a value from "
                f"{low:.6g} to {high:.6g}.",
            )


def check_depth(oracle: Oracle, state: Any, result: Result[Any], depth: int) -> None:
    """The value is minimax's at `depth`, and the action and each step of the line keep it."""
    game, seat = oracle.game, state.player
    claims = [(state, depth), (game.apply(state, result.action), depth - 1)]
    for played, action in enumerate(result.line[: result.depth], 1):
        state = game.apply(state, action)
        claims.append((state, result.depth - played))
    for claimed, left in claims:
        value = oracle.value(claimed, seat, left)
        require(
            _close(value, result.value),
            "Not the minimax value",
            f"In {result}, but {claimed} is worth {value:.6g} to player {seat} at depth {left}.",
        )


def check_spending(result: Result[Any], budget: Budget, applied: int, cancelled: bool) -> None:
    within = budget.nodes is None or applied <= budget.nodes
    require(within, "Over the node budget", f"apply was called {applied} times.")
    counted = result.nodes == applied
    require(counted, "Miscounted nodes", f"In {result}, but apply was called {applied} times.")
    shallow = 0 <= result.depth <= (budget.depth or result.depth)
    require(shallow, "Past the depth limit", f"It gave {result}.")
    require(result.seconds >= 0, "A bad time", f"It gave {result}.")
    unset = {"nodes": budget.nodes, "seconds": budget.seconds, "cancelled": cancelled or None}
    possible = result.stopped in get_args(Stopped) and unset.get(result.stopped, 1) is not None
    require(possible, "A wrong reason to stop", f"It gave {result}.")


def _close(first: float, second: float) -> bool:
    return abs(first - second) <= _ROUNDING
