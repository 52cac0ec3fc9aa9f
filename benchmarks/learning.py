"""How strong a learned evaluator is. Each is learned compiled, on one core, with the defaults.

    python -m benchmarks.learning matches [GAME ...]    against the written evaluator, or rollouts
    python -m benchmarks.learning truth [GAME ...]      against perfect play
    python -m benchmarks.learning 2048
    python -m benchmarks.learning risk

A GAME for `matches` is a name in the corpus, or a file that has a GAME and an EVALUATOR.
"""

import argparse
import statistics
import warnings
from pathlib import Path
from typing import Any

from benchmarks import corpus, solving
from gamesearch import MCTS, AlphaBeta, Budget, Searcher, learn, match, play, solve
from gamesearch.cli.specs import load_file
from gamesearch.examples.risk import Risk, Strength, agent, fit_weights, load_map

NODES = 500
SECONDS = 0.002  # a move, at equal time. That is about what 500 nodes take
SECONDS_AGAINST_ROLLOUTS = 0.01


def searcher(game: Any, evaluator: Any, budget: Budget) -> Searcher[Any, Any]:
    return Searcher(AlphaBeta(game, evaluator, native=True, table_size=20_000), budget)


def load(name: str) -> tuple[Any, Any]:
    if name.endswith(".py"):
        module = load_file(Path(name))
        return module.GAME, module.EVALUATOR
    return corpus.load(name)


def matches(names: list[str], seconds: float, games: int) -> None:
    print(f"| Game | Games learned | Score at {NODES} nodes | Score at equal time | Nodes a move |")
    for name in names or corpus.NAMES:
        game, written = load(name)
        if getattr(game, "players", 2) != 2:
            continue
        learned = learn(game, seconds=seconds, native=True)
        if written is None:
            budget, by_nodes = Budget(seconds=SECONDS_AGAINST_ROLLOUTS), ""
            rollouts = Searcher(MCTS(game, native=True, tree_size=100_000), budget)
            timed = match(game, searcher(game, learned, budget), rollouts, games=games)
        else:
            both = learned, written
            agents = [searcher(game, each, Budget(nodes=NODES)) for each in both]
            by_nodes = f"{100 * match(game, *agents, games=games).score:.1f}"
            for each in agents:
                each.budget = Budget(seconds=SECONDS)
            timed = match(game, *agents, games=games // 2)
        nodes = " and ".join(f"{each or 0:,.0f}" for each in timed.nodes)
        cells = Path(name).stem, f"{learned.games:,}", by_nodes, f"{100 * timed.score:.1f}", nodes
        print(f"| {' | '.join(cells)} |", flush=True)


def truth(names: list[str], seconds: float, games: int) -> None:
    """The percentage points that each evaluator gives away in a game, and their standard errors."""
    for name in names or ["pig:100", "ur:2"]:
        game, written = solving.load(name)
        solution, learned = solve(game, native=True), learn(game, seconds=seconds, native=True)
        for title, evaluator in ("written", written), ("learned", learned):
            player = searcher(game, evaluator, Budget(nodes=NODES))
            lost = [solving.thrown_away(solution, player, seed) for seed in range(games)]
            error = statistics.stdev(lost) / games**0.5
            print(f"| {name} | {title} | {statistics.mean(lost):.2f} ({error:.2f}) |", flush=True)


def tiles(names: list[str], seconds: float, games: int) -> None:
    game = corpus.load("g2048")[0]
    learned = learn(game, seconds=5 * seconds, native=True)
    print(learned)
    for depth in 1, 2:
        player = searcher(game, learned, Budget(depth=depth))
        wins = sum(play(game, [player], seed=seed).utilities[0] > 0 for seed in range(games // 2))
        print(f"At depth {depth}, it makes 2048 in {wins} of {games // 2} games", flush=True)


def risk(names: list[str], seconds: float, games: int) -> None:
    weights = fit_weights(Risk(load_map("world"), dice=True), native=True)
    print(weights)
    for dice in True, False:
        game = Risk(load_map("world"), dice)
        fitted = agent("search", game, evaluator=Strength(game, weights), native=True)
        for rival in "aggressive", "search":
            result = match(game, fitted, agent(rival, game, native=True), games=games)
            low, high = result.score_interval
            score = f"{result.score:.1%} ({low:.1%} to {high:.1%})"
            print(f"With dice={dice}, against {rival}: {score}", flush=True)


def main() -> None:
    parts = {"matches": matches, "truth": truth, "2048": tiles, "risk": risk}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("part", choices=parts)
    parser.add_argument("names", nargs="*", metavar="GAME")
    parser.add_argument("--seconds", type=float, default=120, help="of learning; 2048 has 5 times")
    parser.add_argument("--games", type=int, default=200, help="in a match (200)")
    options = parser.parse_args()
    warnings.filterwarnings("ignore", message=".*repeat.*")
    parts[options.part](options.names, options.seconds, options.games)


if __name__ == "__main__":
    main()
