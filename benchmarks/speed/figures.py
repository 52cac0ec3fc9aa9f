"""Timing work, checking its answers, and stating the result."""

import gc
import statistics
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any, TypeVar

from attrs import frozen

T = TypeVar("T")

FASTER = "times faster"  # the one unit in which more is better
_ROUNDING = 1e-9


class DisagreementError(Exception):
    pass


@frozen
class Figure:
    work: str
    against: str
    samples: list[float]  # one a repeat
    unit: str = FASTER
    target: float | None = None
    charted: bool = True

    @property
    def median(self) -> float:
        return statistics.median(self.samples)

    @property
    def verdict(self) -> str:
        if self.target is None:
            return ""
        met = self.median >= self.target if self.unit == FASTER else self.median <= self.target
        return f"{self.target:g}{'' if met else ', missed'}"

    def __str__(self) -> str:
        """A row of a Markdown table."""
        spread = f"{min(self.samples):.3g} to {max(self.samples):.3g}"
        cells = self.work, self.against, f"{self.median:.3g} {self.unit}", spread, self.verdict
        return f"| {' | '.join(cells)} |"


HEADING = "| Work | Against | Median | Range | Target |\n|---|---|---|---|---|"


def cpu_time(work: Callable[..., T], *arguments: Any) -> tuple[float, T]:
    began = time.process_time()
    answer = work(*arguments)
    return time.process_time() - began, answer


def race(
    runners: Mapping[str, Callable[[Any], float]], positions: list[Any], repeats: int
) -> list[dict[str, float]]:
    """Each repeat's seconds, by runner. They take turns, so a busy machine slows all alike."""
    heats = [dict.fromkeys(runners, 0.0) for _ in range(repeats)]
    for heat in heats:
        for position in positions:
            values = {}
            for name, runner in runners.items():
                gc.collect()  # or it would pay for the last one's garbage
                seconds, values[name] = cpu_time(runner, position)
                heat[name] += seconds
            require_agreement(values, position)
    return heats


def require_agreement(values: Mapping[str, float], place: object) -> None:
    if not all(abs(a - b) <= _ROUNDING for a in values.values() for b in values.values()):
        raise DisagreementError(f"The values differ at {place}: {values}")


def in_new_process(work: Callable[..., T], *arguments: Any) -> T:
    with ProcessPoolExecutor(1, get_context("spawn")) as executor:
        return executor.submit(work, *arguments).result()
