"""Uses the library as it should be used. `assert_type` fails on `Any` too."""

from random import Random
from threading import Event
from typing import assert_type

from race import Move, Race, Track, lead

import gamesearch as gs
from gamesearch import MCTS, AlphaBeta, Budget, Expectiminimax, MaxN, Result, Searcher
from gamesearch.examples.pig import Pig, Table
from gamesearch.testing import check_game, perft


class Cautious:
    def choose(self, state: Track, rng: Random) -> Move:
        return "step"


class TwoFaces:
    def outcomes(self, state: Track) -> list[tuple[int, float]]:
        return [(0, 0.5), (3, 0.5)]


game = Race()
start, budget, estimate = game.initial(), Budget(nodes=50), gs.squashed(lead, scale=3)

players: gs.HasPlayers = game
utility_range: gs.HasUtilityRange = game
chance: gs.Chance[Track, int] = game
key: gs.HasKey[Track] = game
bounds: gs.HasBounds[Track] = game
candidates: gs.HasCandidates[Track, Move] = game
sample: gs.HasSample[Track, int] = game
random_start: gs.HasRandomStart[Track] = game
render: gs.HasRender[Track] = game
action_name: gs.HasActionName[Track, Move] = game
parse_action: gs.HasParseAction[Track, Move] = game

check_game(game, estimate, steps=100)
assert_type(perft(game, 2), int)

engine = AlphaBeta(game, estimate, chance=TwoFaces(), shortlist=game.candidates)
assert_type(engine.search(start, budget, rng=Random(0), stop=Event()), Result[Move])
assert_type(engine.analyse(start, budget), list[Result[Move]])
assert_type(next(engine.deepen(start, budget)), Result[Move])
assert_type(engine.value(start, 0, budget), float)
assert_type(Expectiminimax(game, estimate).search(start, budget).action, Move)
assert_type(MaxN(game, estimate).search(start, budget).action, Move)
assert_type(MCTS(game).search(start, budget).action, Move)
engines: list[gs.Engine[Track, Move]] = [engine, Expectiminimax(game), MaxN(game), MCTS(game)]

searcher = Searcher(engine, budget)
assert_type(gs.play(game, [searcher, Cautious()], seed=0).final, Track)
assert_type(gs.play(game, [searcher, gs.RandomAgent(game)], seed=0).final, Track)
assert_type(gs.match(game, searcher, Cautious(), games=2).score, float)

pig = Pig(goal=10)
assert_type(gs.play(pig, [gs.RandomAgent(pig)] * 2, seed=0).final, Table)
