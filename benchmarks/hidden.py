"""Games of hidden information: how soon `equilibrium` solves Leduc, and how well `ISMCTS` plays.

python -m benchmarks.hidden equilibrium
python -m benchmarks.hidden openspiel
python -m benchmarks.hidden sampling
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import warnings
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import product
from random import Random
from time import perf_counter
from typing import Any

import pyspiel

from benchmarks.leduc import Leduc
from gamesearch import CHANCE, ISMCTS, MCTS, Budget, RandomAgent, equilibrium
from gamesearch.examples.oh_hell import BID, OhHell

TARGET = 0.001  # exploitability
_RUNS = 5
_IN_NEW_PROCESS = f"""
from time import perf_counter
from benchmarks.leduc import Leduc
from gamesearch import equilibrium
began = perf_counter()
equilibrium(Leduc(), tolerance={TARGET}, native=True)
print(perf_counter() - began)
"""

History = tuple[int, ...]
Player = Callable[[Any, History, Random], int]


def _timed(work: Callable[[], object]) -> float:
    began = perf_counter()
    work()
    return perf_counter() - began


def _cfr_plus() -> tuple[float, int]:
    """OpenSpiel's time, without that of measuring its exploitability, and its iterations."""
    game = pyspiel.load_game("leduc_poker")
    solver, seconds, iterations = pyspiel.CFRPlusSolver(game), 0.0, 0
    while iterations == 0 or pyspiel.exploitability(game, solver.average_policy()) > TARGET:
        seconds += _timed(lambda: [solver.evaluate_and_update_policy() for _ in range(5)])
        iterations += 5
    return seconds, iterations


def _in_new_process(cache_folder: str) -> float:
    environment = os.environ | {"GAMESEARCH_CACHE_DIR": cache_folder}
    return float(subprocess.check_output([sys.executable, "-c", _IN_NEW_PROCESS], env=environment))


def time_equilibrium() -> None:
    strategy = equilibrium(Leduc(), tolerance=TARGET, native=True)
    times = defaultdict(list)
    for _ in range(_RUNS):
        peer, iterations = _cfr_plus()
        times["OpenSpiel's C++ CFR+"].append(peer)
        for name, native in ("Interpreted", False), ("Compiled, once built", True):
            solve = partial(equilibrium, Leduc(), tolerance=TARGET, native=native)
            times[name].append(_timed(solve))
        walk = partial(equilibrium, Leduc(), iterations=1, native=True)
        times["The walk, with one iteration"].append(_timed(walk))
        with tempfile.TemporaryDirectory() as folder:
            for name in "With building, the first time", "With building, from a warm cache":
                times[name].append(_in_new_process(folder))
    print(f"Iterations: ours {strategy.iterations}, OpenSpiel's {iterations}")
    medians = {name: statistics.median(each) for name, each in times.items()}
    for name, seconds in medians.items():
        print(f"{name:34}{seconds:7.3f} s {next(iter(medians.values())) / seconds:6.1f} times")


def lead(game: Any, ours: Player, theirs: Player, deals: int) -> str:
    """How much more utility a seat gets with `ours`. Each deal is played in every mixed seating."""
    players, leads = getattr(game, "players", 2), []
    seatings = [each for each in product((0, 1), repeat=players) if 0 < sum(each) < players]
    for deal in range(deals):

        @cache  # the seatings begin alike
        def move(state: Any, history: History, is_ours: int, deal: int = deal) -> int:
            if state.player == CHANCE:
                outcomes, odds = zip(*game.outcomes(state), strict=True)
                rng = Random(f"{deal} {len(outcomes)} deal")
                return int(rng.choices(outcomes, odds)[0])
            if len(actions := game.actions(state)) == 1:
                return int(actions[0])
            return (ours if is_ours else theirs)(state, history, Random(f"{deal} {history}"))

        total = 0.0
        for seating in seatings:
            state, history = game.initial(), History()
            while not game.is_terminal(state):
                action = move(state, history, state.player != CHANCE and seating[state.player])
                state, history = game.apply(state, action), (*history, action)
            total += sum(game.utility(state, n) * (2 * each - 1) for n, each in enumerate(seating))
        leads.append(total / sum(map(sum, seatings)))
    margin = 1.96 * statistics.stdev(leads) / deals**0.5
    return f"{statistics.mean(leads):+.2f} ± {margin:.2f}"


def searcher(game: Any, nodes: int) -> Player:
    engine = ISMCTS(game, native=True)
    return lambda state, _, rng: int(engine.search(state, Budget(nodes=nodes), rng=rng).action)


def simulator(game: Any, simulations: int) -> Player:
    """A budget counts nodes, so we look for one that gives nearly so many simulations, or fewer."""
    engine = ISMCTS(game, native=True)
    moves = game.players * (1 + game.cards) if isinstance(game, OhHell) else 0

    def choose(state: Any, history: History, rng: Random) -> int:
        seed, nodes = rng.random(), max(20, moves) * simulations
        while True:
            result = engine.search(state, Budget(nodes=nodes), rng=Random(seed))
            if result.simulations <= simulations:
                return int(result.action)
            nodes = nodes * simulations // result.simulations

    return choose


def averager(game: Any, nodes: int, deals: int) -> Player:
    """Search sampled deals with every card face up, and average each move's values (PIMC)."""
    with warnings.catch_warnings(action="ignore"):  # it sees everything, but only in drawn deals
        engine = MCTS(game, native=True)

    def choose(state: Any, history: History, rng: Random) -> int:
        information, values = game.information_state(state, state.player), defaultdict(list)
        left, share = nodes, nodes // deals
        for _ in range(4 * deals):  # a deal that is solved early leaves nodes for more
            results = engine.analyse(game.determinize(information, rng), Budget(nodes=share))
            for result in results:
                if result.visits or result.exact:
                    values[result.action].append(result.value)
            if (left := left - results[0].nodes) < share:
                break
        return int(max(values, key=lambda action: statistics.fmean(values[action])))

    return choose


def _in_oh_hell(game: OhHell, action: int) -> int:
    """OpenSpiel numbers the cards by rank and then by suit, with spades before hearts."""
    if action >= BID:
        return 4 * game.ranks + action - BID
    return 4 * (action % 13 - 13 + game.ranks) + (0, 1, 3, 2)[action // 13]


def spiel_history(game: Any, history: History) -> list[int]:
    if isinstance(game, Leduc):
        return list(history)
    dealt = game.players * game.cards  # it deals a card at a time, after the size and the dealer
    cards = [history[n % game.players * game.cards + n // game.players] for n in range(dealt)]
    moves = [_in_oh_hell(game, action) for action in (*cards, *history[dealt:])]
    return [game.cards, game.players - 1, *moves]


def spiel_state(game: Any, history: History) -> Any:
    name = "leduc_poker"
    if isinstance(game, OhHell):
        sizes = f"num_tricks_fixed={game.cards},num_cards_per_suit={game.ranks}"
        name = f"oh_hell(players={game.players},{sizes})"
    state = pyspiel.load_game(name).new_initial_state()
    for action in spiel_history(game, history):
        state.apply_action(action)
    return state


def spiel_bot(game: Any, simulations: int, exploration: float) -> Player:
    def choose(state: Any, history: History, rng: Random) -> int:
        seed, theirs = rng.getrandbits(31), spiel_state(game, history)
        actions = {spiel_history(game, (*history, a))[-1]: a for a in game.actions(state)}
        assert sorted(actions) == theirs.legal_actions()
        rollouts = pyspiel.RandomRolloutEvaluator(1, seed)
        policy = pyspiel.ISMCTSFinalPolicyType.MAX_VISIT_COUNT
        bot = pyspiel.ISMCTSBot(seed, rollouts, exploration, simulations, -1, policy, False, False)
        return int(actions[bot.step(theirs)])

    return choose


def against_openspiel(deals: int, simulations: int) -> None:
    """In Oh Hell, OpenSpiel's sampler knows which cards were dealt, so it cheats in the last."""
    games = [(Leduc(), 5 * deals), (OhHell(ranks=4), deals)]
    games += [(OhHell(cards=17), deals // 5), (OhHell(), deals // 5)]
    for game, count in games:
        ours, name = simulator(game, simulations), "Leduc" if isinstance(game, Leduc) else game
        for exploration in 2.0, 6.0, 15.0:
            result = lead(game, ours, spiel_bot(game, simulations, exploration), count)
            print(f"{name}, against uct_c={exploration:g}: {result}", flush=True)


def against_sampling(deals: int, nodes: int, samples: Sequence[int]) -> None:
    game = OhHell()
    ours, anyhow = searcher(game, nodes), RandomAgent(game)
    print(f"Random play: {lead(game, ours, lambda s, _, rng: anyhow.choose(s, rng), deals)}")
    for count in samples:
        result = lead(game, ours, averager(game, nodes, count), deals)
        print(f"Averaging over {count} deals: {result}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure equilibrium and ISMCTS.")
    parser.add_argument("part", choices=["equilibrium", "openspiel", "sampling"])
    parser.add_argument("--deals", type=int, default=1_000, help="five times as many of Leduc")
    parser.add_argument("--simulations", type=int, default=300)
    parser.add_argument("--nodes", type=int, default=3_000)
    parser.add_argument("--samples", type=int, nargs="+", default=[3, 10, 20, 30])
    given = parser.parse_args()
    if given.part == "equilibrium":
        time_equilibrium()
    elif given.part == "openspiel":
        against_openspiel(given.deals, given.simulations)
    else:
        against_sampling(given.deals, given.nodes, given.samples)


if __name__ == "__main__":
    main()
