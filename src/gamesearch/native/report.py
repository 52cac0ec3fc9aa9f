"""Telling the user what stays interpreted."""

import functools
import inspect
import warnings
from collections.abc import Iterable
from typing import Any

from attrs import astuple

from gamesearch.engines.base import callers_level
from gamesearch.errors import NativeWarning
from gamesearch.native.compiler import conversions, flow
from gamesearch.native.compiler.flow import Place
from gamesearch.native.compiler.inference import Gap
from gamesearch.native.compiler.memory import OUT_OF_MEMORY, SHARED
from gamesearch.native.runtime.machine import Failure
from gamesearch.rules import Rules
from gamesearch.values import Squashed

_FUNCTIONS = {
    "payoff": "utility_function",
    "utility": "utility_function",
    "packed_key": "apply",
    "packed_ending": "apply",
    "estimate": "evaluator_function",
    "rollout_actions": "rollout_function",
    "world": "determinize_function",
    "sampled": "sample_function",
    "legal": "actions",
    "mover": "actions",
}
_REMEDIES = {
    SHARED: "Change a copy, or use functools.cache to remember results.",
    OUT_OF_MEMORY: "Look for play that never ends, such as chance that rolls again and again.",
    conversions.OVERFLOW: "Mask it, or keep it smaller.",
}
_ANY_REMEDY = "Write that step another way."


def place_of(function: Any) -> Place | None:
    while isinstance(function, Squashed | functools.partial):
        function = function.evaluator if isinstance(function, Squashed) else function.func
    for candidate in function, type(function).__call__:
        code = getattr(inspect.unwrap(candidate), "__code__", None)
        if code is not None:
            return Place(
                code.co_filename, code.co_firstlineno, code.co_qualname.replace(".<locals>", "")
            )
    return None


def place_of_rule(rules: Rules[Any, Any], name: str) -> Place | None:
    own = _FUNCTIONS.get(name, f"{name}_function")
    return place_of(getattr(rules, own, None) or getattr(rules, name))


def explained(failure: Failure, fallback: Place | None) -> list[Gap]:
    """A trap that the interpreter got past. A `print` is meant to be seen, and is no fault."""
    reason = failure.reason
    if reason == flow.PRINTS:
        return []
    cause = reason if isinstance(reason, str) else f"compiled, it raises {reason.__name__}"
    return [Gap(failure.place or fallback, cause, _REMEDIES.get(cause, ""))]


def in_order(gaps: Iterable[Gap]) -> list[Gap]:
    """Each once, by file and line, and with some way round."""
    whole = {Gap(gap.place, gap.cause, gap.remedy or _ANY_REMEDY) for gap in gaps}
    return sorted(whole, key=lambda gap: (astuple(gap.place) if gap.place else (), gap.cause))


def warn(gaps: Iterable[Gap], *, whole: bool) -> None:
    if listed := in_order(gaps):
        opening = (
            "This search runs in the interpreter, because of:"
            if whole
            else "A rule runs in the interpreter, and so more slowly, whenever it reaches:"
        )
        message = "\n- ".join([opening, *map(str, listed)])
        warnings.warn(message, NativeWarning, stacklevel=callers_level())
