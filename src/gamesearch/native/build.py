"""From rules to a checked, compiled kernel, by way of two caches: this process's and the disk's."""

import warnings
from collections.abc import Callable
from contextlib import suppress
from threading import Lock
from types import FunctionType
from typing import Any, TypeVar

import numba
from numba.core.errors import NumbaWarning

from gamesearch.engines.collector import full_collections
from gamesearch.errors import NativeError
from gamesearch.native.fingerprint import fingerprint
from gamesearch.native.layout import kernel_struct
from gamesearch.native.linking import connect_environments
from gamesearch.native.lowering import Lowering
from gamesearch.native.machine import Compiled
from gamesearch.native.memory import Struct
from gamesearch.native.playouts import sample
from gamesearch.native.reach import place_of
from gamesearch.native.shapes import Group, Rows, Shape
from gamesearch.native.twins import LIBRARY, failure_in, make_twin
from gamesearch.protocols import A, S
from gamesearch.rules import Rules

R = TypeVar("R", bound=Rules[Any, Any])

_SIGNATURE = numba.boolean(numba.int64, numba.int64)

_compiled: dict[object, Compiled[Any]] = {}
_compiling = Lock()


def compiled_kernel(
    kernel_class: type, rules: R, compare: Callable[[Compiled[Any], R], None]
) -> Compiled[Any]:
    """`compare` raises if the compiled rules differ from the interpreted ones."""
    if numba.config.DISABLE_JIT:
        raise NativeError("Native mode cannot compile while NUMBA_DISABLE_JIT is set.")
    start = rules.game.initial()
    rules.check_state(start)
    digest = fingerprint([rules, start], rules.kernel_members)
    # Two classes can read alike, as when a notebook cell is run again, and still not be one.
    key = digest, type(start)
    with _compiling:
        if key not in _compiled:
            with full_collections.postponed():
                _compiled[key] = _compile(kernel_class, rules, compare)
    return _compiled[key]


def _compile(
    kernel_class: type, rules: R, compare: Callable[[Compiled[Any], R], None]
) -> Compiled[Any]:
    samples = sample(rules)
    shapes = samples.state, samples.action, samples.key
    # Where play starts is not compiled in, so games that differ only in that share a file.
    digest = fingerprint([rules, tuple(map(_outline, shapes))], rules.kernel_members)
    lowering = Lowering(digest, shapes)
    kernel = kernel_struct(kernel_class, rules, samples, lowering)
    compiled = Compiled(_entry_point(kernel, lowering, rules), kernel.ctype, samples)
    compare(compiled, rules)
    return compiled


def _outline(shape: Shape) -> object:
    if isinstance(shape, Group):
        return shape.cls, tuple(map(_outline, shape.items))
    assert not isinstance(shape, Rows)
    return shape.__name__


kernel_at: Any = None  # each compilation binds its own


def advance(address: int, pause: int) -> bool:
    """Takes and returns only numbers, so the cache's index holds none of the user's classes."""
    finished: bool = kernel_at(address).advance(pause)
    return finished


def _entry_point(
    kernel: Struct, lowering: Lowering, rules: Rules[S, A]
) -> Callable[[int, int], bool]:
    assert isinstance(advance, FunctionType)
    at = kernel.at()
    entry = make_twin(advance, lowering.symbol("advance"), lambda *_: (at, None), entry=True)
    with suppress(RuntimeError):  # nowhere to write: compile each time
        entry.enable_caching()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", NumbaWarning)
        try:
            return _loaded_or_compiled(entry)
        except Exception as error:
            if (failure := failure_in(error)) is None:
                raise
            failure = _blamed(failure, rules)
            raise NativeError(
                f"Cannot compile {failure.rstrip('.')}. The manual's page on native mode lists "
                "what does not compile, and what to write instead."
            ) from None


def _blamed(failure: str, rules: Rules[S, A]) -> str:
    """The library's code fails only over how the user's is called, or what that returns."""
    callers = {
        "Rules.payoff": rules.utility_function,
        "Rules.estimate": rules.evaluator_function,
        "Rules.bounds": rules.bounds_function,
        "Rules.options": rules.options_function,
        "Stack.hold_actions": rules.options_function,
        "Rules.outcomes": rules.outcomes_function,
        "Stack.hold_outcomes": rules.outcomes_function,
        "Kernel.descend": rules.apply,
        "Kernel.sweep": rules.apply,
        "Guesses.priors": getattr(rules, "priors_function", None),
        "Guesses.playable": getattr(rules, "rollout_function", None),
    }
    function = callers.get(failure.removeprefix(LIBRARY).partition(" ")[0])
    if function is None or not failure.startswith(LIBRARY):
        return failure
    reason = failure.partition("): ")[2]
    return f"{place_of(function)}: its arguments, or what it returns, do not fit: {reason}"


def _loaded_or_compiled(entry: Any) -> Callable[[int, int], bool]:
    try:
        entry.compile(_SIGNATURE)
    except Exception as error:
        if failure_in(error) is not None:
            raise
        if not entry.overloads:  # the cached file is damaged, rather than unwritable
            entry._cache.flush()
            entry.compile(_SIGNATURE)
    connect_environments(entry)
    entry.disable_compile()
    advance: Callable[[int, int], bool] = entry
    return advance
