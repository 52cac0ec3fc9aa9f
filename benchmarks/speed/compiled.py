"""The compiled search beside the interpreted one, and the wait for it."""

import os
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from attrs import frozen

from gamesearch import AlphaBeta, Budget
from gamesearch.examples.risk import Risk, Shortlist, Strength, ThreeOutcomes, load_map

from .figures import Figure, in_new_process, race
from .games import FOUR, KALAH, LEAN_FOUR, PIG, Case


@frozen
class Work:
    name: str
    build: Callable[..., AlphaBeta[Any, Any]]
    positions: list[Any]
    depth: int
    target: float


def plain(case: Case, depth: int) -> Work:
    build = partial(AlphaBeta, case.game, case.evaluator)
    return Work(case.name, build, case.positions(5), depth, 30)


def risk(dice: bool, depth: int) -> Work:
    game = Risk(load_map("world"), dice)
    chance = ThreeOutcomes(game) if dice else None
    build = partial(AlphaBeta, game, Strength(game), shortlist=Shortlist(game), chance=chance)
    deals = [Risk(game.board, seed=seed).initial() for seed in range(5)]
    return Work("RISK with dice" if dice else "RISK", build, deals, depth, 15)


def value(engine: AlphaBeta[Any, Any], depth: int, state: Any) -> float:
    engine.clear()
    return engine.search(state, Budget(depth=depth)).value


def compiled(repeats: int) -> Iterator[Figure]:
    games = plain(FOUR, 10), plain(LEAN_FOUR, 12), plain(KALAH, 12), plain(PIG, 9)
    for work in *games, risk(False, 7), risk(True, 5):
        runners = {
            mode: partial(value, work.build(native=mode == "compiled"), work.depth)
            for mode in ("compiled", "interpreted")
        }
        heats = race(runners, work.positions, repeats)
        ratios = [heat["interpreted"] / heat["compiled"] for heat in heats]
        name = f"Compiled {work.name} to depth {work.depth}"
        yield Figure(name, "interpreted", ratios, target=work.target)


def first_search(cache: str, work: Work) -> float:
    """All the CPU time of a new process, up to its first move."""
    os.environ["NUMBA_CACHE_DIR"] = cache
    work.build(native=True).search(work.positions[0], Budget(nodes=400))
    return time.process_time()


def startup(repeats: int) -> Iterator[Figure]:
    for work in plain(FOUR, 0), plain(PIG, 0), risk(False, 0):
        first, later = [], []
        for _ in range(repeats):
            with tempfile.TemporaryDirectory() as cache:
                first.append(in_new_process(first_search, cache, work))
                later.append(in_new_process(first_search, cache, work))
        yield Figure(f"{work.name}: a first process's first compiled move", "", first, "s", 20)
        yield Figure(f"{work.name}: a later process's", "", later, "s", 4)
