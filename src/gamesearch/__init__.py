"""Write a game's rules once; get a correct, explained, budgeted opponent."""

from gamesearch.arena.agents import RandomAgent, Searcher
from gamesearch.arena.record import Record, Step
from gamesearch.arena.referee import play
from gamesearch.budget import Budget
from gamesearch.engines.alphabeta.engine import AlphaBeta
from gamesearch.engines.expectiminimax import Expectiminimax, Minimax
from gamesearch.errors import (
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

__all__ = [
    "CHANCE",
    "Agent",
    "AlphaBeta",
    "Budget",
    "Chance",
    "Engine",
    "Evaluator",
    "Expectiminimax",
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
