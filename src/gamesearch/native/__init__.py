"""Compiling a search together with the user's game. Nothing outside this package imports Numba."""

from gamesearch.engines.alphabeta.runner import Runner
from gamesearch.errors import NativeError, missing_extra
from gamesearch.protocols import A, S
from gamesearch.rules import Rules


def native_runner(rules: Rules[S, A], table_size: int | None) -> Runner[S, A]:
    try:
        import numba  # noqa: F401
    except ImportError as error:
        raise NativeError(missing_extra("Native mode", "native", error)) from error
    from gamesearch.native.build import build_runner

    return build_runner(rules, table_size)
