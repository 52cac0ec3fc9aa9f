"""Compiling a search together with the user's game.

`compiler` turns Python into LLVM's IR, `library` is the builtins that it compiles in, and `runtime`
makes machine code of it. None of those knows of games. The modules beside this one do: `build`
joins a game's rules to an engine's kernel, and `alphabeta` and `mcts` run the result.
"""

from typing import TYPE_CHECKING

from gamesearch.errors import NativeError, missing_extra
from gamesearch.protocols import A, Evaluator, Game, S
from gamesearch.rules import Rules

if TYPE_CHECKING:
    from gamesearch.engines.base import Compiled
    from gamesearch.engines.mcts.guesses import Guesses
    from gamesearch.native.alphabeta import NativeRunner
    from gamesearch.native.compiler.inference import Gap
    from gamesearch.native.mcts import NativeMCTSRunner


def native_runner(
    rules: Rules[S, A], table_size: int | None, compiled: "Compiled"
) -> "NativeRunner[S, A]":
    require_extra()
    from gamesearch.native.alphabeta import NativeRunner

    return NativeRunner(rules, table_size, compiled)


def native_mcts_runner(
    rules: "Guesses[S, A]", tree_size: int | None, compiled: "Compiled"
) -> "NativeMCTSRunner[S, A]":
    require_extra()
    from gamesearch.native.mcts import NativeMCTSRunner

    return NativeMCTSRunner(rules, tree_size, compiled)


def interpreted_places(game: Game[S, A], evaluator: Evaluator[S] | None) -> "list[Gap]":
    """Every place that would stay interpreted under AlphaBeta."""
    require_extra()
    from gamesearch.native.alphabeta import BLUEPRINT
    from gamesearch.native.build import build
    from gamesearch.native.report import in_order

    return in_order(build(BLUEPRINT, Rules(game, evaluator, hooks=True)).gaps)


def require_extra() -> None:
    try:
        import llvmlite.binding  # noqa: F401
        import platformdirs  # noqa: F401
    except (ImportError, OSError) as error:
        raise NativeError(missing_extra("Native mode", "native", ImportError(error))) from error
