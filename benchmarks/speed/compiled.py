"""The compiled search beside the interpreted one, and the wait for it."""

import os
import tempfile
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

from attrs import frozen

from gamesearch import AlphaBeta, Budget
from gamesearch.examples.risk import Risk, Shortlist, Strength, ThreeOutcomes, load_map

from .. import corpus
from .figures import Figure, cpu_time, in_new_process, race
from .games import FOUR, KALAH, LEAN_FOUR, PIG, Case

MODES = "compiled", "interpreted"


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


def gains(
    runners: Mapping[str, Callable[[Any], float]], positions: list[Any], repeats: int
) -> list[float]:
    return [heat["interpreted"] / heat["compiled"] for heat in race(runners, positions, repeats)]


def compiled(repeats: int) -> Iterator[Figure]:
    games = plain(FOUR, 10), plain(LEAN_FOUR, 12), plain(KALAH, 12), plain(PIG, 9)
    for work in *games, risk(False, 7), risk(True, 5):
        runners = {
            mode: partial(value, work.build(native=mode == "compiled"), work.depth)
            for mode in MODES
        }
        ratios = gains(runners, work.positions, repeats)
        name = f"Compiled {work.name} to depth {work.depth}"
        yield Figure(name, "interpreted", ratios, target=work.target)


def ordinary(repeats: int) -> Iterator[Figure]:
    """Each position is searched to the depth that the interpreter reaches in a second."""
    figures = {}
    for name in corpus.NAMES:
        if name in corpus.ENDLESS:
            continue
        game, evaluator = corpus.load(name)
        engines = {mode: AlphaBeta(game, evaluator, native=mode == "compiled") for mode in MODES}
        questions = [
            (max(1, engines["interpreted"].search(state, Budget(seconds=1)).depth), state)
            for state in corpus.positions(game)
        ]
        runners = {mode: partial(_answer, engine) for mode, engine in engines.items()}
        ratios = gains(runners, questions, repeats)
        target = 10 if name in corpus.FIRST_SIX else None
        figures[name] = Figure(
            f"Compiled {name}", "interpreted", ratios, target=target, charted=bool(target)
        )
        yield figures[name]
    medians = [figure.median for figure in figures.values()]
    yield Figure(f"Compiled, over {len(medians)} ordinary games", "interpreted", medians, target=30)


def _answer(engine: AlphaBeta[Any, Any], question: tuple[int, Any]) -> float:
    return value(engine, *question)


def build_seconds(cache: str, name: str) -> float:
    """In a new process, so it includes loading LLVM."""
    os.environ["GAMESEARCH_CACHE_DIR"] = cache
    build = risk(False, 0).build if name == "RISK" else partial(AlphaBeta, *corpus.load(name))
    return cpu_time(partial(build, native=True))[0]


def startup(repeats: int) -> Iterator[Figure]:
    """The samples are RISK's repeats, or else one for each ordinary game."""
    for work, names, target in (
        ("an ordinary game", corpus.NAMES, 3),
        ("RISK", ["RISK"] * repeats, 6),
    ):
        first, later = [], []
        for name in names:
            with tempfile.TemporaryDirectory() as cache:
                first.append(in_new_process(build_seconds, cache, name))
                later.append(in_new_process(build_seconds, cache, name))
        yield Figure(f"Building the engine for {work}, with an empty cache", "", first, "s", target)
        yield Figure(f"Building the engine for {work}, with a warm one", "", later, "s", 1)
