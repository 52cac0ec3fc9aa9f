"""How matches scale: with processes, and with their length.

python benchmarks/arena.py
"""

import argparse
import statistics
import time
import tracemalloc
from concurrent.futures import Executor, ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from gamesearch import Budget, Match, RandomAgent, Searcher, match
from gamesearch.examples.connect_three import ConnectN, computer

GAME = ConnectN(5, 4, 3)
AGENTS = Searcher(computer(GAME), Budget(nodes=400)), RandomAgent(GAME)


def timed(games: int, executor: Executor | None = None) -> tuple[float, Match]:
    with TemporaryDirectory() as folder:
        began = time.perf_counter()
        result = match(GAME, *AGENTS, games=games, executor=executor, record=Path(folder, "games"))
        return time.perf_counter() - began, result


def peak_memory(games: int) -> float:
    tracemalloc.start()
    timed(games)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=1000, help="in the long match (1000)")
    games = max(20, parser.parse_args().games)
    speedups, growths = [], []
    for _ in range(3):
        short, _ = timed(games // 10)
        alone, expected = timed(games)
        with ProcessPoolExecutor(2) as executor:
            shared, found = timed(games, executor)
        if found != expected:
            raise SystemExit(f"The results differ:\n{expected}\n{found}")
        speedups.append(alone / shared)
        growths.append(alone / short)
        print(f"{games / alone:.0f} games a second in one process, {games / shared:.0f} in two")
    print(f"Two processes play {statistics.median(speedups):.2f} times as fast as one.")
    print(f"Ten times the games takes {statistics.median(growths):.1f} times as long.")
    small, large = peak_memory(games // 10), peak_memory(games)
    print(f"Python's peak memory grows from {small:.2f} MB to {large:.2f} MB.")


if __name__ == "__main__":
    main()
