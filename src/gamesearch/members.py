"""Looking up a game's members, once, with their defaults."""

import math
import sys
from collections.abc import Callable
from contextlib import suppress
from numbers import Integral
from typing import Any

from gamesearch.arguments import is_number
from gamesearch.errors import RulesError, UsageError, shown

_REQUIRED = ("initial", "actions", "apply", "is_terminal", "utility")
_OPTIONAL = (
    "outcomes",
    "key",
    "bounds",
    "candidates",
    "sample",
    "random_start",
    "render",
    "action_name",
    "parse_action",
)


def check_methods(game: object) -> None:
    if isinstance(game, type):
        raise UsageError(f"Pass a game, not its class: write {game.__name__}().")
    name = type(game).__name__
    for member in _REQUIRED:
        if not callable(getattr(game, member, None)):
            raise RulesError(f"{name} has no method {member}. A game needs {', '.join(_REQUIRED)}.")
    for member in _OPTIONAL:
        found = getattr(game, member, None)
        if found is not None and not callable(found):
            raise RulesError(
                f"{name}.{member} is {shown(found)}, but engines call a member of that name. "
                "Make it a method, or rename it."
            )


def optional(game: object, member: str) -> Callable[..., Any] | None:
    return getattr(game, member, None)


def players(game: object) -> int:
    count = getattr(game, "players", 2)
    if not (is_number(count) and isinstance(count, Integral) and int(count) >= 1):
        raise RulesError(
            f"{type(game).__name__}.players is {shown(count)}. "
            "Make it the number of seats: an int, 1 or more."
        )
    return int(count)


def utility_range(game: object) -> tuple[float, float]:
    ends = getattr(game, "utility_range", (-1.0, 1.0))
    mend = ". Make it a pair of finite numbers, the lower first."
    match ends.tolist() if hasattr(ends, "tolist") else ends:
        case (bottom, top) if is_number(bottom) and is_number(top) and bottom < top:
            with suppress(OverflowError):
                if 0 < float(top) - float(bottom) < math.inf:
                    return float(bottom), float(top)
            mend = (
                ", which is too wide. Make it a pair of finite numbers, at most "
                f"{sys.float_info.max:.2g} apart."
            )
    raise RulesError(f"{type(game).__name__}.utility_range is {shown(ends)}{mend}")


def action_name(game: object, state: object, action: object) -> str:
    named = optional(game, "action_name")
    return str(action if named is None else named(state, action))


def render(game: object, state: object) -> str:
    rendered = optional(game, "render")
    return str(state if rendered is None else rendered(state))
