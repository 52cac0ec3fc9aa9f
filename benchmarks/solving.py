"""Solving whole games: published values, speed, memory, and how far search is from perfect play.

python -m benchmarks.solving published
python -m benchmarks.solving published --game ur:4 --game connect-four:5x5
python -m benchmarks.solving modes
python -m benchmarks.solving peers
python -m benchmarks.solving interrupt
python -m benchmarks.solving shortfall
python -m benchmarks.solving picture
"""

import argparse
import os
import signal
import statistics
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import cache
from itertools import product
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Timer
from time import perf_counter
from typing import Any, NamedTuple

from benchmarks.solved_games import LoneKing, Men, TicTacToe, Unmirrored, royal_game_of_ur
from gamesearch import (
    MCTS,
    AlphaBeta,
    Budget,
    Expectiminimax,
    MaxN,
    RandomAgent,
    Searcher,
    Solution,
    play,
    solve,
)
from gamesearch.examples.connect_three import ThreatEvaluator
from gamesearch.examples.pig import HOLD, Pig, Table

# What has been published of each game. A win is the starter's chance, with a draw as half.
PUBLISHED = {
    "tic-tac-toe": "5,478 states, 0.5",
    "queen": "the longest mate takes 10 moves",
    "rook": "the longest mate takes 16 moves",
    "pig:100": "0.530592725",
    "ur:2": "154,670 states, 0.51857291",
    "connect-four:5x4": "3,945,711 states, 0.5",
    "connect-four:5x5": "69,763,700 states, 0.5",
}
QUICK = [*list(PUBLISHED)[:-1], "pig:50", "ur:3"]
BUDGETS = 10, 100, 1_000, 10_000
_folder = TemporaryDirectory()


def load(name: str) -> tuple[Any, Any]:
    """A game, and its evaluator if it has one."""
    game: Any
    match name.split(":"):
        case ["pig", goal]:
            game = Pig(goal=int(goal))
            return game, game.estimate
        case ["ur", pieces]:
            return royal_game_of_ur(int(pieces), Path(_folder.name))
        case ["connect-four", size]:
            game = Unmirrored(*map(int, size.split("x")), 4)
            return game, ThreatEvaluator(game)
        case ["rook" | "queen"]:
            return LoneKing(queen=name == "queen"), None
        case ["tic-tac-toe"]:
            return TicTacToe(), None
    raise SystemExit(f"There is no game {name}. Write one like these: {', '.join(PUBLISHED)}.")


class Run(NamedTuple):
    states: int
    win: float
    error: float
    building: float  # seconds, until the first states are found
    seconds: float  # in all
    megabytes: float  # the process at its largest
    longest_mate: int | None


def run(name: str, native: bool) -> Run:
    import resource

    game, reports = load(name)[0], list[float]()
    began = perf_counter()
    solution = solve(game, native=native, progress=lambda *_: reports.append(perf_counter()))
    seconds = perf_counter() - began
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return Run(
        len(solution),
        (solution.value(game.initial(), 0) + 1) / 2,
        solution.error / 2,
        reports[0] - began,
        seconds,
        peak * (1 if sys.platform == "darwin" else 1024) / 10**6,
        longest_mate(game, solution) if isinstance(game, LoneKing) else None,
    )


def in_new_process(name: str, native: bool) -> Run:
    with ProcessPoolExecutor(1, get_context("spawn")) as executor:
        return executor.submit(run, name, native).result()


def longest_mate(game: LoneKing, solution: Solution[Any, Any]) -> int:
    """In White's moves, by following best play from every position."""
    plies: dict[object, int] = {}

    def length(state: Men) -> int:
        if (key := game.key(state)) not in plies and not game.is_terminal(state):
            action = solution.search(state, Budget(depth=1)).action
            plies[key] = 1 + length(game.apply(state, action))
        return plies.get(key, 0)

    states = (Men(*squares, player=0) for squares in product(range(64), repeat=3))
    won = (state for state in states if state in solution and solution.value(state, 0) == 1)
    return (max(map(length, won)) + 1) // 2


def published(names: list[str]) -> None:
    for name in names or QUICK:
        found = in_new_process(name, native=True)
        mate = f", the longest mate takes {found.longest_mate} moves" if found.longest_mate else ""
        print(f"{name}: {found.states:,} states, {found.win:.10f} within {found.error:.0e}{mate}")
        print(f"  published: {PUBLISHED.get(name, 'nothing')}")
        each = 10**6 * (found.seconds - found.building) / found.states
        print(
            f"  {found.seconds:.1f} s, of which {found.building:.1f} building; {each:.1f} "
            f"microseconds a state; {found.megabytes:,.0f} MB",
            flush=True,
        )


def modes(names: list[str]) -> None:
    """Each run is in a new process. The first compiled one finds no machine code in the cache."""
    for name in names or ["ur:2", "pig:30", "rook", "connect-four:4x4"]:
        with TemporaryDirectory() as folder:
            os.environ["GAMESEARCH_CACHE_DIR"] = folder
            first, *later = (in_new_process(name, native=True) for _ in range(4))
        slow = in_new_process(name, native=False)
        if (slow.states, slow.win) != (first.states, first.win):
            raise SystemExit(f"The modes differ in {name}: {slow} and {first}.")
        seconds = statistics.median(each.seconds for each in later)
        solving = statistics.median(each.seconds - each.building for each in later)
        print(
            f"{name}: interpreted {slow.seconds:.1f} s. Compiled is {slow.seconds / solving:.0f} "
            f"times as fast once built, {slow.seconds / seconds:.1f} with building from the cache, "
            f"and {slow.seconds / first.seconds:.1f} the first time.",
            flush=True,
        )


def pig_alone(game: Pig) -> float:
    """A program for this one game: value iteration on each pair of scores, the highest first."""
    goal = game.goal
    wins = [[[0.0] * (goal - i) + [1.0] * 6 for _ in range(goal)] for i in range(goal)]
    pairs = [(i, j) for i in range(goal) for j in range(i + 1)]
    for pair in sorted(pairs, key=sum, reverse=True):
        change = 1.0
        while change > 1e-11:
            before = wins[pair[0]][pair[1]][0]
            for i, j in pair, pair[::-1]:
                row, bust, other = wins[i][j], 1 - wins[j][i][0], wins[j]
                for pot in reversed(range(goal - i)):
                    roll = (bust + sum(row[pot + 2 : pot + 7])) / 6
                    row[pot] = max(roll, 1 - other[i + pot][0]) if pot else roll
            change = abs(wins[pair[0]][pair[1]][0] - before)
    return wins[0][0][0]


def cached_minimax(game: Any) -> float:
    """What one would write for a game without cycles or chance."""

    @cache
    def value(state: Any) -> float:
        if game.is_terminal(state):
            return float(game.utility(state, 0))
        values = [value(game.apply(state, action)) for action in game.actions(state)]
        return min(values) if state.player else max(values)

    return (value(game.initial()) + 1) / 2


def peers(names: list[str]) -> None:
    """Programs in plain Python for one game, or one kind. Our time includes building."""
    for name in names or ["pig:100", "tic-tac-toe", "connect-four:4x4", "connect-four:5x4"]:
        peer = pig_alone if name.startswith("pig") else cached_minimax
        began = perf_counter()
        win = peer(load(name)[0])
        seconds, ours = perf_counter() - began, in_new_process(name, native=True)
        if abs(ours.win - win) > 1e-9:
            raise SystemExit(f"The values differ in {name}: {win} and {ours.win}.")
        print(f"{name}: {seconds / ours.seconds:.2g} times as fast as {peer.__name__}", flush=True)


def interrupt(names: list[str]) -> None:
    """How long Ctrl-C takes, at twenty moments spread over a run."""
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    for name in names or ["ur:3"]:
        game, whole, delays = load(name)[0], in_new_process(name, native=True).seconds, []
        for step in range(1, 21):
            timer = Timer(wait := whole * step / 24, os.kill, (os.getpid(), signal.SIGINT))
            due = perf_counter() + wait
            with suppress(KeyboardInterrupt):
                timer.start()
                solve(game, native=True)
                timer.join()
            delays.append(perf_counter() - due)
        print(f"{name}: median {statistics.median(delays):.3f} s, longest {max(delays):.3f} s")


def shortfall(names: list[str], games: int = 100) -> None:
    """The chance of winning that an agent throws away in a game against perfect play.

    Each of its moves loses the difference between the values before and after it. Their sum has
    the same mean as the result of the game would show, with far less luck in it.
    """
    for name in names or ["pig:100", "ur:2", "connect-four:5x4"]:
        game, evaluator = load(name)
        solution = solve(game, native=True)
        engines = {
            "Expectiminimax": Expectiminimax(game, evaluator),
            "MaxN": MaxN(game, evaluator),
            "AlphaBeta": AlphaBeta(game, evaluator, native=True, table_size=100_000),
            "MCTS with the evaluator": MCTS(game, evaluator, native=True, tree_size=100_000),
            "MCTS with rollouts": MCTS(game, native=True, tree_size=100_000),
        }
        rows = {"Random": [RandomAgent(game)]} | {
            title: [Searcher(engine, Budget(nodes=nodes)) for nodes in BUDGETS]
            for title, engine in engines.items()
        }
        print(f"\n{name}, at {BUDGETS} nodes: percentage points, with their standard errors")
        for title, agents in rows.items():
            cells = [
                [thrown_away(solution, each, seed) for seed in range(games)] for each in agents
            ]
            texts = (
                f"{statistics.mean(c):.1f} ({statistics.stdev(c) / games**0.5:.1f})" for c in cells
            )
            print(f"| {title} | {' | '.join(texts)} |", flush=True)


def thrown_away(solution: Solution[Any, Any], agent: Any, seed: int) -> float:
    seat, value = seed % 2, solution.value
    if isinstance(agent, Searcher):
        agent.engine.clear()  # type: ignore[attr-defined]
    record = play(solution.game, [solution, agent] if seat else [agent, solution], seed=seed)
    own = [step for step in record.replay(solution.game) if step.before.player == seat]
    return 50 * sum(value(step.before, seat) - value(step.after, seat) for step in own)


def picture(names: list[str], path: str = "docs/images/pig.png") -> None:
    """The smallest pot at which perfect play holds, in Pig to 100."""
    from matplotlib.figure import Figure

    solution = solve(Pig(), native=True)

    def holds_at(own: int, other: int) -> int:
        states = (Table((own, other), pot, 0, 0) for pot in range(2, 102))
        known = (state for state in states if state in solution)
        return next(s.pot for s in known if solution.search(s, Budget(depth=1)).action == HOLD)

    scores = [0, *range(2, 100)]  # nobody can have 1
    pots = [[holds_at(own, other) for own in scores] for other in scores]
    figure = Figure(figsize=(6.4, 5.0), layout="constrained")
    axes = figure.subplots()
    shading = axes.pcolormesh(scores, scores, pots, cmap="viridis", vmin=0, vmax=50)
    lines = axes.contour(
        scores, scores, pots, [14.5, 19.5, 24.5, 29.5], colors="white", linewidths=0.7
    )
    axes.clabel(lines, fmt=lambda pot: f"{pot + 0.5:.0f}", fontsize=9)
    axes.set(xlabel="Your score", ylabel="Your opponent's score", title="When to hold in Pig")
    figure.colorbar(shading, label="The smallest pot at which you should hold", extend="max")
    figure.savefig(path, dpi=110)


def main() -> None:
    every = published, modes, peers, interrupt, shortfall, picture
    parts: dict[str, Any] = {part.__name__: part for part in every}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--game", action="append", default=[], help="such as pig:50 or ur:3")
    options = parser.parse_args()
    parts[options.part](options.game)


if __name__ == "__main__":
    main()
