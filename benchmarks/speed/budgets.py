"""How time and memory follow a node budget, and how well a time budget is kept."""

import time
from collections.abc import Iterator
from itertools import product
from random import Random

import psutil

from gamesearch import MCTS, AlphaBeta, Budget

from .figures import Figure, cpu_time, in_new_process
from .games import FOUR, LEAN_FOUR

MODES = {False: "interpreted", True: "compiled"}
TABLE_SIZES = {False: 20_000, True: 200_000}
NODES_AN_ENTRY = 15  # about three times what fills a table


def cost(native: bool, nodes: int) -> tuple[float, float]:
    """The seconds that a search takes, and the bytes that the process then holds."""
    game = LEAN_FOUR.game
    engine = AlphaBeta(game, LEAN_FOUR.evaluator, native=native, table_size=TABLE_SIZES[native])
    seconds, result = cpu_time(engine.search, game.initial(), Budget(nodes=nodes))
    if result.nodes != nodes:
        raise ValueError(f"The search ended before its budget of {nodes:,} nodes: {result}")
    return seconds, psutil.Process().memory_info().rss


def growth(repeats: int) -> Iterator[Figure]:
    for native, entries in TABLE_SIZES.items():
        nodes, times, sizes = NODES_AN_ENTRY * entries, [], []
        for _ in range(repeats):
            few, many = (in_new_process(cost, native, each) for each in (nodes, 10 * nodes))
            times.append(many[0] / few[0])
            sizes.append(many[1] / few[1])
        work, against = f"{10 * nodes:,} nodes, {MODES[native]}", f"{nodes:,} nodes"
        yield Figure(work, against, times, "times as long")
        yield Figure(work, against, sizes, "times the memory")


def deadlines(repeats: int) -> Iterator[Figure]:
    """By the wall clock, as a deadline is."""
    for build, native in product((AlphaBeta, MCTS), MODES):
        engine, rng = build(FOUR.game, FOUR.evaluator, native=native), Random(0)
        latest = []
        for _ in range(repeats):
            late = []
            for state in FOUR.positions(4) * 25:
                seconds, began = rng.uniform(0.001, 0.1), time.perf_counter()
                engine.search(state, Budget(seconds=seconds), rng=rng)
                late.append(1000 * (time.perf_counter() - began - seconds))
            latest.append(max(late))
        work = f"{build.__name__}, {MODES[native]}: the latest of 100 moves"
        yield Figure(work, "budgets of 1 to 100 ms", latest, "ms late", 10)
