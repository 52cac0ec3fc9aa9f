"""MCTS beside OpenSpiel's, on 7 by 6 Connect Four with plain random rollouts.

    python benchmarks/mcts.py speed       simulations a second, from the empty board
    python benchmarks/mcts.py strength    paired games at equal simulations, and at equal time
    python benchmarks/mcts.py growth      time against nodes, and memory over a minute
    python benchmarks/mcts.py width       the cost of a node, with few moves and with thousands

Needs the extra `bench`. OpenSpiel's bots have their solver on and their usual constant, 2.
"""

import argparse
import resource
import statistics
import time
from functools import cache, partial
from itertools import product
from random import Random
from typing import Any, NamedTuple

import numpy as np
import pyspiel
from attrs import frozen
from open_spiel.python.algorithms import mcts
from speed.figures import cpu_time

from gamesearch import CHANCE, MCTS, Budget, match
from gamesearch.examples.connect_three import ConnectN, Position

GAME = ConnectN(7, 6, 4)
THEIR_GAME = pyspiel.load_game("connect_four")


def their_bot(simulations: int, seed: int) -> Any:
    rollouts = pyspiel.RandomRolloutEvaluator(1, seed)
    return pyspiel.MCTSBot(THEIR_GAME, rollouts, 2, simulations, 1000, True, seed, False)


def their_python_bot(simulations: int, seed: int) -> Any:
    rng = np.random.RandomState(seed)
    return mcts.MCTSBot(
        THEIR_GAME, 2, simulations, mcts.RandomRolloutEvaluator(1, rng), random_state=rng
    )


def speed() -> None:
    for name, native, build, count in (
        ("Interpreted", False, their_python_bot, 2000),
        ("Compiled", True, their_bot, 50_000),
    ):
        engine, ours, theirs = MCTS(GAME, native=native), [], []
        for seed in range(7):
            engine.clear()
            seconds, result = cpu_time(
                partial(engine.search, GAME.initial(), Budget(16 * count), rng=Random(seed))
            )
            ours.append(result.simulations / seconds)
            seconds, _ = cpu_time(partial(build(count, seed).step, THEIR_GAME.new_initial_state()))
            theirs.append(count / seconds)
        ratio = statistics.median(a / b for a, b in zip(ours, theirs, strict=True))
        rates = f"{statistics.median(ours):,.0f} against {statistics.median(theirs):,.0f}"
        print(f"{name}: {rates} simulations a second, {ratio:.1f} times")


@cache
def moves_to(state: Position) -> tuple[int, ...] | None:
    """An order of play that reaches `state`, as OpenSpiel builds its states from moves."""
    if state == GAME.initial():
        return ()
    for column in range(GAME.columns):
        height = sum(GAME.owner(state, column, row) is not None for row in range(GAME.rows))
        if height and GAME.owner(state, column, height - 1) != state.player:
            stone = 1 << column * (GAME.rows + 1) + height - 1
            before = Position(state.white & ~stone, state.black & ~stone, 1 - state.player)
            if (moves := moves_to(before)) is not None:
                return (*moves, column)
    return None


@frozen
class Theirs:
    simulations: int

    def choose(self, state: Position, rng: Random, /) -> int:
        theirs = THEIR_GAME.new_initial_state()
        for column in moves_to(state) or ():
            theirs.apply_action(column)
        began = time.process_time()
        action: int = their_bot(self.simulations, rng.randrange(2**31)).step(theirs)
        spent["theirs"] += time.process_time() - began
        return action


@frozen
class Ours:
    """Has just under `simulations`, or else `seconds`, and no tree from earlier moves."""

    simulations: int | None = None
    seconds: float | None = None

    def choose(self, state: Position, rng: Random, /) -> int:
        ENGINE().clear()
        began, done = time.process_time(), 0
        if self.simulations is None:
            result = ENGINE().search(state, Budget(seconds=self.seconds), rng=rng)
        while self.simulations is not None and done < self.simulations:
            # A simulation takes a node at the least, so this never runs over.
            result = ENGINE().search(state, Budget(nodes=max(42, self.simulations - done)), rng=rng)
            done += result.simulations if result.stopped == "nodes" else self.simulations
            if self.simulations - done < 42:
                break
        spent["ours"] += time.process_time() - began
        return result.action


ENGINE = cache(lambda: MCTS(GAME, native=True))
spent = {"ours": 0.0, "theirs": 0.0}


def strength(games: int) -> None:
    theirs = Theirs(1000)
    result = match(GAME, Ours(simulations=1000), theirs, games=games)
    print(f"At 1,000 simulations a move:\n{result}\n")
    seconds = result.seconds[1]
    spent.update(ours=0, theirs=0)
    result = match(GAME, Ours(seconds=seconds), theirs, games=games, seed=1)
    print(f"At the time that its 1,000 take:\n{result}")
    print(f"In all, ours took {spent['ours'] / spent['theirs']:.2f} times the CPU time of theirs.")


def growth() -> None:
    for native, nodes in (False, 10**5), (True, 2 * 10**6):
        engine, times = MCTS(GAME, native=native), []
        for budget in nodes, 10 * nodes:
            engine.clear()
            times.append(cpu_time(partial(engine.search, GAME.initial(), Budget(budget)))[0])
        print(f"native={native}: ten times the nodes takes {times[1] / times[0]:.1f} times as long")
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    for seconds in 20, 40:
        engine.search(GAME.initial(), Budget(seconds=seconds))
        grown = (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) * 1024 / 1e6
        print(f"After {seconds} s more of compiled search, the peak memory is up by {grown:.0f} MB")


class Step(NamedTuple):
    code: int
    steps: int
    player: int


class Broad:
    """Twelve steps, each with `width` actions, or with dice of that many outcomes every other."""

    def __init__(self, width: int, *, has_dice: bool) -> None:
        self.has_dice, self.moves = has_dice, tuple(range(2 if has_dice else width))
        self.rolls = tuple((roll, 1 / width) for roll in range(width))

    def initial(self) -> Step:
        return Step(1, 0, 0)

    def actions(self, state: Step) -> tuple[int, ...]:
        return self.moves

    def outcomes(self, state: Step) -> tuple[tuple[int, float], ...]:
        return self.rolls

    def apply(self, state: Step, action: int) -> Step:
        steps = state.steps + 1
        player = (CHANCE if steps % 2 else steps // 2 % 2) if self.has_dice else steps % 2
        return Step((state.code * 10_007 + action) % 1_000_000_007, steps, player)

    def is_terminal(self, state: Step) -> bool:
        return state.steps == 12

    def utility(self, state: Step, player: int) -> float:
        return (state.code % 201 - 100) / 101 * (1 - 2 * player)


def width() -> None:
    for (native, nodes), has_dice in product(((False, 20_000), (True, 400_000)), (False, True)):
        costs = []
        for count in 20, 200, 2_000, 7_776:
            game = Broad(count, has_dice=has_dice)
            engine = MCTS(game, native=native)
            seconds, result = cpu_time(partial(engine.search, game.initial(), Budget(nodes)))
            costs.append(f"{1e6 * seconds / result.nodes:.2g} with {count:,}")
        kind = "outcomes" if has_dice else "actions"
        print(f"native={native}, microseconds a node: {', '.join(costs)} {kind}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("what", choices=("speed", "strength", "growth", "width"))
    parser.add_argument("--games", type=int, default=400, help="in each match (400)")
    options = parser.parse_args()
    parts = {"speed": speed, "growth": growth, "width": width}
    parts.get(options.what, partial(strength, options.games))()


if __name__ == "__main__":
    main()
