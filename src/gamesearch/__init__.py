"""Write a game's rules once; get a correct, explained, budgeted opponent."""

from importlib import import_module
from typing import TYPE_CHECKING

from gamesearch.budget import Budget
from gamesearch.errors import (
    FormatError,
    GameSearchError,
    IllegalActionError,
    LimitError,
    NativeError,
    RulesError,
    UsageError,
)
from gamesearch.protocols import (
    CHANCE,
    Agent,
    Chance,
    Engine,
    Evaluator,
    Game,
    HasActionName,
    HasBounds,
    HasCandidates,
    HasKey,
    HasParseAction,
    HasPlayers,
    HasRandomStart,
    HasRender,
    HasSample,
    HasUtilityRange,
    State,
)
from gamesearch.result import Result
from gamesearch.squashing import squashed
from gamesearch.tuples import replaced

# Engines and the arena load on first use, so a module that only defines a game does not wait.
_HOMES = {
    "AlphaBeta": "engines.alphabeta.engine",
    "Expectiminimax": "engines.expectiminimax",
    "MaxN": "engines.maxn",
    "Minimax": "engines.expectiminimax",
    "RandomAgent": "arena.agents",
    "Record": "arena.record",
    "Searcher": "arena.agents",
    "Step": "arena.record",
    "play": "arena.referee",
}

if TYPE_CHECKING:
    from gamesearch.arena.agents import RandomAgent, Searcher
    from gamesearch.arena.record import Record, Step
    from gamesearch.arena.referee import play
    from gamesearch.engines.alphabeta.engine import AlphaBeta
    from gamesearch.engines.expectiminimax import Expectiminimax, Minimax
    from gamesearch.engines.maxn import MaxN
else:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'gamesearch' has no attribute {name!r}")
        found = globals()[name] = getattr(import_module(f"gamesearch.{_HOMES[name]}"), name)
        return found

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "CHANCE",
    "Agent",
    "AlphaBeta",
    "Budget",
    "Chance",
    "Engine",
    "Evaluator",
    "Expectiminimax",
    "FormatError",
    "Game",
    "GameSearchError",
    "HasActionName",
    "HasBounds",
    "HasCandidates",
    "HasKey",
    "HasParseAction",
    "HasPlayers",
    "HasRandomStart",
    "HasRender",
    "HasSample",
    "HasUtilityRange",
    "IllegalActionError",
    "LimitError",
    "MaxN",
    "Minimax",
    "NativeError",
    "RandomAgent",
    "Record",
    "Result",
    "RulesError",
    "Searcher",
    "State",
    "Step",
    "UsageError",
    "play",
    "replaced",
    "squashed",
]
