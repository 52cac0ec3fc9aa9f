"""What RISK's search sees on the world map, and what it costs, interpreted.

    python benchmarks/risk.py

The positions are the starts of the turns of `search`, in seeded games against `aggressive`.
"""

import argparse
from collections import Counter
from random import Random
from statistics import mean
from typing import Any

from gamesearch import Budget, Step, play
from gamesearch.examples.risk import ATTACK, PLACE, STOP, Position, Risk, agent, load_map


def own_steps(game: Risk, games: int) -> list[Step[Position, Any]]:
    steps: list[Step[Position, Any]] = []
    for seed in range(games):
        agents = [agent("search", game), agent("aggressive", game)][:: 1 - 2 * (seed % 2)]
        start = Risk(game.board, seed=seed).initial()
        play(game, agents, seed=seed, start=start, on_step=steps.append)
    return [step for step in steps if step.result is not None]


def expects_an_attack(game: Risk, step: Step[Position, Any]) -> bool:
    state, seen = step.before, False
    for action in step.result.line if step.result else ():
        seen |= state.turn > step.before.turn and state.phase == ATTACK and action != STOP
        state = game.apply(state, action)
    return seen


def report_turns(game: Risk, steps: list[Step[Position, Any]]) -> None:
    firsts = [step for step in steps if step.before.phase == PLACE]
    seconds, nodes = sum(s.seconds or 0 for s in steps), sum(s.nodes or 0 for s in steps)
    turns = len(firsts)
    print(f"  {turns} turns, each {seconds / turns:.2f} s and {nodes // turns:,} nodes")
    results = [step.result for step in firsts if step.result and step.result.value < 1]
    share = mean(result.depth >= 2 for result in results)
    print(f"  Short of a won line, it has searched the whole reply as it places in {share:.0%}")
    if not game.dice:
        share = mean(expects_an_attack(game, step) for step in firsts)
        print(f"  Its expected line holds an attack by the opponent in {share:.0%} of all turns")


def report_depths(game: Risk, positions: list[Position]) -> None:
    for nodes in 700, 7000:
        for name in "search", "minimax":
            depths: Counter[int] = Counter()
            for position in positions:
                searcher: Any = agent(name, game, nodes=nodes, depth=9)
                searcher.choose(position, Random(0))
                depths[searcher.last_result.depth] += 1
            average = sum(depth * count for depth, count in depths.items()) / len(positions)
            print(f"  {name} with {nodes:,} nodes finishes {average:.1f} turns")


def report_models(game: Risk, positions: list[Position]) -> None:
    for model in "three", "exact":
        searcher: Any = agent("search", game, model=model)
        nodes = [searcher.engine.search(each, Budget(depth=2)).nodes for each in positions]
        print(f"  Two turns take {mean(nodes):,.0f} nodes with model={model}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=12, help="under each rule (12)")
    games = max(1, parser.parse_args().games)
    for dice in False, True:
        game = Risk(load_map("world"), dice)
        print("With dice" if dice else "With fixed battles")
        steps = own_steps(game, games)
        report_turns(game, steps)
        early = [s.before for s in steps if s.before.phase == PLACE and s.before.turn in (2, 3)]
        (report_models if dice else report_depths)(game, early)


if __name__ == "__main__":
    main()
