"""The computer's side of the game."""

from gamesearch import AlphaBeta, Evaluator

from .evaluation import ThreatEvaluator
from .rules import PlainConnectN, Position


def computer(
    game: PlainConnectN, evaluator: Evaluator[Position] | None = None, native: bool = False
) -> AlphaBeta[Position, int]:
    """The engine that the command line plays with.

    Args:
        game: The board to play on: a `ConnectN`, or a `PlainConnectN` to search without hooks.
        evaluator: A heuristic of your own; `ThreatEvaluator(game)` by default.
        native: Compile the search.

    Raises:
        NativeError: `native` is set and the extra `native` is not installed.
    """
    return AlphaBeta(game, ThreatEvaluator(game) if evaluator is None else evaluator, native=native)
