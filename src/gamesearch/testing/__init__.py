"""Finding the mistakes in a game or an engine. Only `check_engine` and `strategies` need extras."""

from gamesearch.testing.checker import Report, check_game
from gamesearch.testing.counting import perft
from gamesearch.testing.engines import check_engine
from gamesearch.testing.graphs import Graph
from gamesearch.testing.reporting import CheckError

__all__ = ["CheckError", "Graph", "Report", "check_engine", "check_game", "perft"]
