"""Write a game's rules once; get a correct, explained, budgeted opponent."""

from importlib import import_module
from typing import TYPE_CHECKING

from gamesearch.budget import Budget
from gamesearch.errors import (
    FormatError,
    GameSearchError,
    IllegalActionError,
    LimitError,
    MatchError,
    NativeError,
    NativeWarning,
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
    HasDeterminize,
    HasInformationState,
    HasKey,
    HasParseAction,
    HasPlayers,
    HasRandomStart,
    HasRender,
    HasRepetitionKeys,
    HasRunningScore,
    HasSample,
    HasUtilityRange,
    State,
    replaced,
)
from gamesearch.result import Result
from gamesearch.values import squashed

# Engines and the arena load on first use, so a module that only defines a game does not wait.
_HOMES = {
    "AlphaBeta": "engines.alphabeta.engine",
    "Expectiminimax": "engines.minimax",
    "ISMCTS": "engines.mcts.ismcts",
    "LearnedEvaluator": "learning.evaluator",
    "MCTS": "engines.mcts.engine",
    "MCTSResult": "engines.mcts.results",
    "Match": "arena.results",
    "MaxN": "engines.maxn",
    "Minimax": "engines.minimax",
    "RandomAgent": "arena.agents",
    "Rating": "arena.results",
    "Record": "arena.referee",
    "Recorder": "arena.records",
    "Searcher": "arena.agents",
    "Solution": "solving.solution",
    "Sprt": "arena.statistics",
    "Standings": "arena.results",
    "Step": "arena.referee",
    "Strategy": "solving.cfr.strategy",
    "equilibrium": "solving.cfr.equilibrium",
    "learn": "learning.learn",
    "match": "arena.match",
    "play": "arena.referee",
    "read_records": "arena.records",
    "solve": "solving.solve",
    "tournament": "arena.match",
}

if TYPE_CHECKING:
    from gamesearch.arena.agents import RandomAgent, Searcher
    from gamesearch.arena.match import match, tournament
    from gamesearch.arena.records import Recorder, read_records
    from gamesearch.arena.referee import Record, Step, play
    from gamesearch.arena.results import Match, Rating, Standings
    from gamesearch.arena.statistics import Sprt
    from gamesearch.engines.alphabeta.engine import AlphaBeta
    from gamesearch.engines.maxn import MaxN
    from gamesearch.engines.mcts.engine import MCTS
    from gamesearch.engines.mcts.ismcts import ISMCTS
    from gamesearch.engines.mcts.results import MCTSResult
    from gamesearch.engines.minimax import Expectiminimax, Minimax
    from gamesearch.learning.evaluator import LearnedEvaluator
    from gamesearch.learning.learn import learn
    from gamesearch.solving.cfr.equilibrium import equilibrium
    from gamesearch.solving.cfr.strategy import Strategy
    from gamesearch.solving.solution import Solution
    from gamesearch.solving.solve import solve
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
    "ISMCTS",
    "MCTS",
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
    "HasDeterminize",
    "HasInformationState",
    "HasKey",
    "HasParseAction",
    "HasPlayers",
    "HasRandomStart",
    "HasRender",
    "HasRepetitionKeys",
    "HasRunningScore",
    "HasSample",
    "HasUtilityRange",
    "IllegalActionError",
    "LearnedEvaluator",
    "LimitError",
    "MCTSResult",
    "Match",
    "MatchError",
    "MaxN",
    "Minimax",
    "NativeError",
    "NativeWarning",
    "RandomAgent",
    "Rating",
    "Record",
    "Recorder",
    "Result",
    "RulesError",
    "Searcher",
    "Solution",
    "Sprt",
    "Standings",
    "State",
    "Step",
    "Strategy",
    "UsageError",
    "equilibrium",
    "learn",
    "match",
    "play",
    "read_records",
    "replaced",
    "solve",
    "squashed",
    "tournament",
]
