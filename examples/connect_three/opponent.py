"""The computer's side of the game."""

from gamesearch import AlphaBeta, Evaluator, NativeError

from .evaluation import ThreatEvaluator
from .game import ConnectN, Position

_NATIVE_BITS = 63


def computer(
    game: ConnectN, evaluator: Evaluator[Position] | None = None, native: bool = False
) -> AlphaBeta[Position, int]:
    """The engine that the command line plays with.

    Args:
        game: The board to play on.
        evaluator: A heuristic of your own; `ThreatEvaluator(game)` by default.
        native: Compile the search. The board must have `columns * (rows + 1) <= 63`.

    Raises:
        NativeError: `native` is set and the board is too large, or Numba is not installed.
    """
    bits = game.columns * (game.rows + 1)
    if native and bits > _NATIVE_BITS:
        raise NativeError(
            f"A board of {game.columns} columns and {game.rows} rows is too large for native mode: "
            f"it needs columns * (rows + 1) = {bits} bits, and compiled integers hold "
            f"{_NATIVE_BITS}. Use a smaller board, or play this one without native mode."
        )
    return AlphaBeta(game, ThreatEvaluator(game) if evaluator is None else evaluator, native=native)
