"""The model that is fitted to the user's own features: their weighted sum."""

import math
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any

from attrs import frozen

from gamesearch.errors import NOT_A_NUMBER, RulesError, shown
from gamesearch.learning.targets import Targets
from gamesearch.learning.vectors import reals, unchecked
from gamesearch.rules import is_sequence
from gamesearch.solving.memory import FLOAT, zeros
from gamesearch.text import counted

Features = Callable[[Any, int], Sequence[float]]

MOST_FEATURES = 10_000
_RATE = 0.3


@frozen
class FeatureReader:
    """Gives the features of each seat in turn.

    For two opposed players it gives half the difference between theirs. So their estimates always
    add up, and a feature may count either a player's own pieces or its lead.
    """

    function: Features
    count: int
    players: int
    is_opposed: bool

    def __call__(self, state: Any, /) -> Sequence[float]:
        if self.is_opposed:
            ours, theirs = self.of(state, 0), self.of(state, 1)
            return [(ours[index] - theirs[index]) / 2 for index in range(self.count)]
        return [each for seat in range(self.players) for each in self.of(state, seat)]

    def of(self, state: Any, player: int) -> list[float]:
        found = self.function(state, player)
        try:
            numbers = [float(each + 0.0) for each in found]
            if len(numbers) == self.count and all(map(math.isfinite, numbers)):
                return numbers
        except NOT_A_NUMBER:
            pass
        raise _bad_features(found, state, self.count)


def count_features(function: Features, state: Any) -> int:
    found = function(state, 0)
    if not (is_sequence(found) and 0 < len(found) <= MOST_FEATURES):
        raise _bad_features(found, state, None)
    return len(found)


def _bad_features(found: object, state: object, count: int | None) -> RulesError:
    wanted = f"from 1 to {MOST_FEATURES:,}" if count is None else f"as many as at first ({count})"
    return RulesError(
        f"features gave {shown(found)} in {shown(state)}. It must give a tuple, a list or a "
        f"NamedTuple of finite numbers: {wanted}."
    )


@frozen
class Scales:
    """The usual size of each feature. Dividing by it lets one step size suit them all."""

    sizes: tuple[float, ...]


def scales_for(samples: Sequence[Sequence[float]], count: int) -> Scales:
    columns = ([each for sample in samples for each in sample[n::count]] for n in range(count))
    return Scales(tuple(math.sqrt(fmean(x * x for x in column)) or 1.0 for column in columns))


class WeightedSum:
    """All seats share the weights. Unless two are opposed, one more weight is a constant."""

    input_format = FLOAT

    def __init__(self, design: Scales, targets: Targets) -> None:
        self.design, self.targets, self.count = design, targets, len(design.sizes)
        self.size = self.count * targets.seats
        self.weights, self.sizes = zeros(FLOAT, self.count + 1), zeros(FLOAT, self.count)
        for index, size in enumerate(design.sizes):
            self.sizes[index] = size

    def arrays(self) -> list[Any]:
        return [self.weights]

    def summary(self) -> str:
        return counted(self.count, "feature")

    def value(self, inputs: Sequence[float], seat: int) -> float:
        weights = unchecked(self.weights)
        output = weights[self.count]
        for index in range(self.count):
            output += weights[index] * inputs[seat * self.count + index]
        return self.targets.squash(output)

    def recall(self, memory: Sequence[float], start: int, random: int) -> list[float]:
        inputs = reals(self.size)
        for index in range(self.size):
            inputs[index] = memory[start + index]
        return inputs

    def train(self, inputs: Sequence[float], seat: int, target: float, rate: float) -> None:
        """One step of gradient descent, damped so that an unusually large feature does no harm."""
        weights, sizes, first = unchecked(self.weights), unchecked(self.sizes), seat * self.count
        reach = 1.0 + self.count
        for index in range(self.count):
            reach += inputs[first + index] / sizes[index] * (inputs[first + index] / sizes[index])
        step = _RATE * rate * rate * (target - self.value(inputs, seat)) / reach
        for index in range(self.count):
            weights[index] += step * inputs[first + index] / sizes[index] / sizes[index]
        if not self.targets.is_opposed:
            weights[self.count] += step

    def restructure(
        self, memory: Sequence[float], targets: Sequence[float], count: int, random: int
    ) -> None:
        """The features are the user's, so there is nothing to add."""
