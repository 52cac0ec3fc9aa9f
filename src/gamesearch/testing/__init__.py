"""Finding the mistakes in a game or an engine. Only `check_engine` and `strategies` need extras.

To see how a game is checked, start at `game_checks`. For an engine, start at `engine_checks`.
"""

from gamesearch.testing.engine_checks import check_engine
from gamesearch.testing.faults import CheckError
from gamesearch.testing.game_checks import Report, check_game, perft
from gamesearch.testing.graphs import Graph

__all__ = ["CheckError", "Graph", "Report", "check_engine", "check_game", "perft"]
