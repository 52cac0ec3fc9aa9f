"""Compiling a search together with the user's game.

`compiler` turns Python into LLVM's IR, `library` is the builtins that it compiles in, and `runtime`
makes machine code of it. None of those knows of games. The modules beside this one do: `build`
joins a game's rules to an engine's kernel, `driver` runs the result, and modules such as
`alphabeta` and `mcts` say what is particular to each kernel.
"""

from typing import TYPE_CHECKING

from gamesearch.engines.base import require_native_extra
from gamesearch.hidden import can_determinize
from gamesearch.protocols import A, Evaluator, Game, S
from gamesearch.rules import Rules

if TYPE_CHECKING:
    from gamesearch.native.compiler.inference import Gap


def interpreted_places(game: Game[S, A], evaluator: Evaluator[S] | None) -> "list[Gap]":
    """Every place that would stay interpreted under AlphaBeta, or under ISMCTS if it can."""
    require_native_extra()
    from gamesearch.engines.mcts.information_sets import HiddenRules
    from gamesearch.native import alphabeta, ismcts
    from gamesearch.native.build import build
    from gamesearch.native.report import in_order

    if can_determinize(game):
        return in_order(build(ismcts.BLUEPRINT, HiddenRules(game, evaluator, None)).gaps)
    return in_order(build(alphabeta.BLUEPRINT, Rules(game, evaluator, hooks=True)).gaps)
