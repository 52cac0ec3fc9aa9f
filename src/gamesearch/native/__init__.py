"""Compiling a search together with the user's game. Nothing outside this package imports Numba."""

from typing import TYPE_CHECKING

from gamesearch.errors import NativeError, missing_extra
from gamesearch.protocols import A, S
from gamesearch.rules import Rules

if TYPE_CHECKING:
    from gamesearch.engines.mcts.guesses import Guesses
    from gamesearch.native.mcts import NativeMCTSRunner
    from gamesearch.native.runner import NativeRunner


def native_runner(rules: Rules[S, A], table_size: int | None) -> "NativeRunner[S, A]":
    _require_numba()
    from gamesearch.engines.alphabeta.kernel import Kernel
    from gamesearch.native.build import compiled_kernel
    from gamesearch.native.comparison import compare_modes
    from gamesearch.native.runner import NativeRunner

    return NativeRunner(compiled_kernel(Kernel, rules, compare_modes), rules, table_size)


def native_mcts_runner(rules: "Guesses[S, A]", tree_size: int | None) -> "NativeMCTSRunner[S, A]":
    _require_numba()
    from gamesearch.engines.mcts.kernel import Kernel
    from gamesearch.native.build import compiled_kernel
    from gamesearch.native.mcts import NativeMCTSRunner, compare_searches

    return NativeMCTSRunner(compiled_kernel(Kernel, rules, compare_searches), rules, tree_size)


def _require_numba() -> None:
    try:
        import numba  # noqa: F401
    except ImportError as error:
        raise NativeError(missing_extra("Native mode", "native", error)) from error
