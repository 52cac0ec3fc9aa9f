"""How far searches run past their time budgets, interpreted and compiled.

python benchmarks/deadlines.py
"""

import time
from itertools import product
from random import Random

from gamesearch import MCTS, Budget
from gamesearch.examples.connect_three import ConnectN, computer

GAME = ConnectN(7, 6, 4)


def main() -> None:
    for build, native in product((computer, MCTS), (False, True)):
        engine, rng, late = build(GAME, native=native), Random(0), []
        for _ in range(100):
            state = GAME.initial()
            for _ in range(3):
                state = GAME.apply(state, rng.choice(GAME.actions(state)))
            seconds = rng.uniform(0.001, 0.1)
            began = time.perf_counter()
            engine.search(state, Budget(seconds=seconds), rng=rng)
            late.append(1000 * (time.perf_counter() - began - seconds))
        late.sort()
        mode = f"{type(engine).__name__}, {'compiled' if native else 'interpreted'}"
        print(f"{mode:23} late by {late[len(late) // 2]:.2f} ms (median), {late[-1]:.2f} ms (most)")


if __name__ == "__main__":
    main()
