"""Two threads against one: nodes a second, and strength at equal time.

    python -m benchmarks.threads speed
    python -m benchmarks.threads strength --engine alphabeta --game othello --games 400

Run it on a machine that has two cores free.
"""

import argparse
from statistics import median
from typing import Any

from benchmarks import corpus
from benchmarks.speed.games import LEAN_FOUR
from gamesearch import MCTS, AlphaBeta, Budget, Searcher, match

ENGINES: dict[str, Any] = {"alphabeta": AlphaBeta, "mcts": MCTS}
GAMES = ["connect_four", "checkers", "othello", "hex", "ultimate_ttt", "ur"]
HEATS = 3


def load(name: str) -> tuple[Any, Any]:
    return (LEAN_FOUR.game, LEAN_FOUR.evaluator) if name == "connect_four" else corpus.load(name)


def pair(kind: Any, game: Any, evaluator: Any, threads: int) -> list[Any]:
    """An engine with one thread and one with more. MCTS plays out its games at random."""
    arguments = (game, evaluator) if kind is AlphaBeta else (game,)
    return [kind(*arguments, native=True, threads=count) for count in (1, threads)]


def speed(kind: Any, name: str, options: argparse.Namespace) -> str:
    game, evaluator = load(name)
    engines, budget = pair(kind, game, evaluator, options.threads), Budget(seconds=options.seconds)

    def rate(engine: Any) -> float:
        results = []
        for state in corpus.positions(game):
            engine.clear()
            results.append(engine.search(state, budget))
        return sum(each.nodes for each in results) / sum(each.seconds for each in results)

    heats = [[rate(engine) for engine in engines] for _ in range(1 + HEATS)][1:]
    ratios = [many / one for one, many in heats]
    return (
        f"{median(ratios):.2f} times the nodes a second ({min(ratios):.2f} to {max(ratios):.2f}); "
        f"one thread searches {median(one for one, _ in heats):,.0f}"
    )


def strength(kind: Any, name: str, options: argparse.Namespace) -> str:
    game, evaluator = load(name)
    one, many = (
        Searcher(engine, Budget(seconds=options.seconds))
        for engine in pair(kind, game, evaluator, options.threads)
    )
    result = match(game, many, one, games=options.games, opening=4, names=["many", "one"])
    low, high = result.score_interval
    return f"scores {result.score:.1%} ({100 * low:.1f} to {100 * high:.1f})"


def main() -> None:
    parts = {"speed": (speed, 0.5), "strength": (strength, 0.02)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--engine", action="append", choices=ENGINES)
    parser.add_argument("--game", action="append", choices=["connect_four", *corpus.NAMES])
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--games", type=int, default=200, help="in each match (200)")
    parser.add_argument("--seconds", type=float, help="a move (0.5 for speed, 0.02 for strength)")
    options = parser.parse_args()
    measure, seconds = parts[options.part]
    options.seconds = options.seconds or seconds
    for engine in options.engine or ENGINES:
        for name in options.game or GAMES:
            print(f"{engine}, {name}: {measure(ENGINES[engine], name, options)}", flush=True)


if __name__ == "__main__":
    main()
