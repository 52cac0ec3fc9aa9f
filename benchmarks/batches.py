"""MCTS with a small PyTorch network on Connect Four: batches of 32 against single calls.

    python benchmarks/batches.py

Needs PyTorch. The weights are random, which makes no difference to the speed.
"""

import statistics
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from speed.figures import cpu_time
from torch import nn

from gamesearch import MCTS, Budget
from gamesearch.examples.connect_three import ConnectN, Position

GAME = ConnectN(7, 6, 4)
BUDGET = Budget(nodes=3_000)
HEATS = 5


def dense() -> nn.Module:
    layers = nn.Linear(84, 128), nn.ReLU(), nn.Linear(128, 128), nn.ReLU(), nn.Linear(128, 8)
    return nn.Sequential(nn.Flatten(), *layers)


def convolutional() -> nn.Module:
    """The one in the manual."""
    planes = nn.Conv2d(2, 16, 3, padding=1), nn.ReLU(), nn.Conv2d(16, 16, 3, padding=1), nn.ReLU()
    return nn.Sequential(*planes, nn.Flatten(), nn.Linear(672, 64), nn.ReLU(), nn.Linear(64, 8))


def batch_of(model: nn.Module) -> Callable[[list[Position]], Any]:
    @torch.inference_mode()
    def batch(states: list[Position]) -> Any:
        sides = [(s.black, s.white) if s.player else (s.white, s.black) for s in states]
        bits = np.array(sides)[..., None] >> np.arange(49) & 1
        outputs = model(torch.from_numpy(bits.reshape(-1, 2, 7, 7)[..., :6]).float())
        values, weights = outputs[:, 7].tanh().tolist(), outputs[:, :7].softmax(1).tolist()
        return [
            ((-value, value) if s.player else (value, -value), [row[c] for c in GAME.actions(s)])
            for s, value, row in zip(states, values, weights, strict=True)
        ]

    return batch


def rate(engine: MCTS[Position, int]) -> float:
    engine.clear()
    seconds, result = cpu_time(partial(engine.search, GAME.initial(), BUDGET))
    return float(result.simulations / seconds)


def main() -> None:
    torch.manual_seed(0)
    torch.set_num_threads(1)
    for build in dense, convolutional:
        batch = batch_of(build().eval())
        for native in False, True:
            engines = [MCTS(GAME, batch=batch, batch_size=size, native=native) for size in (1, 32)]
            heats = [[rate(engine) for engine in engines] for _ in range(1 + HEATS)][1:]
            single, many = (statistics.median(column) for column in zip(*heats, strict=True))
            ratio = statistics.median(many / single for single, many in heats)
            print(
                f"{build.__name__}, native={native}: {many:,.0f} against {single:,.0f} simulations "
                f"a second, {ratio:.1f} times"
            )


if __name__ == "__main__":
    main()
