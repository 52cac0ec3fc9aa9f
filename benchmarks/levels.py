"""Levels of strength: a tournament of five settings of a Searcher, and what pondering is worth.

python -m benchmarks.levels ladder
python -m benchmarks.levels temperature
python -m benchmarks.levels pondering
"""

import argparse
from itertools import pairwise
from random import Random
from typing import Any

from benchmarks import corpus
from gamesearch import (
    MCTS,
    AlphaBeta,
    Budget,
    Match,
    RandomAgent,
    Searcher,
    match,
    tournament,
)
from gamesearch.examples.connect_three import PlainConnectN, ThreatEvaluator

# Each level's nodes and temperature, as in docs/levels.md.
LEVELS = {
    "beginner": (30, 0.3),
    "easy": (100, 0.1),
    "medium": (500, 0.03),
    "hard": (3_000, 0.01),
    "full": (30_000, 0.0),
}
TABLE_SIZE = 100_000  # small enough to build afresh for every game
NODES = 2_000  # a move, in the matches that vary only one thing


def load(name: str) -> tuple[Any, Any]:
    if name != "connect_four":
        return corpus.load(name)
    game = PlainConnectN(7, 6, 4)
    return game, ThreatEvaluator(game)


def compiled(name: str) -> tuple[Any, AlphaBeta[Any, Any]]:
    game, evaluator = load(name)
    return game, AlphaBeta(game, evaluator, native=True, table_size=TABLE_SIZE)


def score(result: Match) -> str:
    low, high = result.score_interval
    return f"{result.score:.1%} ({100 * low:.1f} to {100 * high:.1f})"


def ladder(name: str, games: int) -> None:
    game, engine = compiled(name)
    agents: dict[str, Any] = {"random": RandomAgent(game)}
    for level, (nodes, temperature) in LEVELS.items():
        agents[level] = Searcher(engine, Budget(nodes=nodes), temperature=temperature)
    standings = tournament(game, agents, games=games)
    print(standings)
    for weaker, stronger in pairwise(agents):
        played = next(each for each in standings.matches if each.names == (weaker, stronger))
        low, high = (100 * (1 - end) for end in reversed(played.score_interval))
        print(f"{stronger} against {weaker}: {1 - played.score:.1%} ({low:.1f} to {high:.1f})")


def temperature(name: str, games: int) -> None:
    game, alphabeta = compiled(name)
    mcts = MCTS(*load(name), native=True, tree_size=TABLE_SIZE)
    for engine in alphabeta, mcts:
        cold = Searcher(engine, Budget(nodes=NODES))
        for degrees in 0.001, 0.03, 0.1, 0.3:
            warm = Searcher(engine, cold.budget, temperature=degrees)
            result = match(game, warm, cold, games=games)
            print(f"{result.names[0]} against temperature 0: {score(result)}", flush=True)


class Ponderer(Searcher[Any, Any]):
    """After its move it searches on, for as many nodes as the opponent is supposed to take."""

    def __init__(self, game: Any, engine: AlphaBeta[Any, Any], budget: Budget, nodes: int) -> None:
        super().__init__(engine, budget)
        self.game, self.nodes, self.value = game, nodes, engine.value

    def choose(self, state: Any, rng: Random, /) -> Any:
        action = super().choose(state, rng)
        self.value(self.game.apply(state, action), state.player, Budget(nodes=self.nodes))
        return action


def pondering(name: str, games: int) -> None:
    game, engine = compiled(name)
    plain = Searcher(engine, Budget(nodes=NODES))
    for times in 1, 10:
        result = match(
            game, Ponderer(game, engine, plain.budget, times * NODES), plain, games=games
        )
        print(f"Pondering for {times} times a move's nodes: {score(result)}", flush=True)


def main() -> None:
    parts = {part.__name__: part for part in (ladder, temperature, pondering)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--games", type=int, default=100, help="in each match (100)")
    parser.add_argument("--game", action="append", choices=["connect_four", *corpus.NAMES])
    options = parser.parse_args()
    for name in options.game or ["connect_four", "kalah"]:
        print(f"\n{name}", flush=True)
        parts[options.part](name, options.games)


if __name__ == "__main__":
    main()
