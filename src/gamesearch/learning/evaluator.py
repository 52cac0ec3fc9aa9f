"""`LearnedEvaluator`: a trained model, as an evaluator that can be kept."""

import inspect
import sys
from collections.abc import Callable
from random import Random
from typing import Any, Generic, Self

from attrs import frozen

from gamesearch.errors import FormatError, UsageError, shown
from gamesearch.files import AnyPath, as_path
from gamesearch.learning.cells import CellReader
from gamesearch.learning.features import FeatureReader, Features, Scales, WeightedSum
from gamesearch.learning.network import Design, Network
from gamesearch.learning.rules import LearnerRules
from gamesearch.learning.targets import Targets
from gamesearch.protocols import Game, S
from gamesearch.text import counted, printable, tabulated
from gamesearch.values import clamp

Model = Network | WeightedSum


def new_model(design: Design | Scales, targets: Targets) -> Model:
    return Network(design, targets) if isinstance(design, Design) else WeightedSum(design, targets)


def copied(model: Model) -> Model:
    twin = new_model(model.design, model.targets)
    for source, target in zip(model.arrays(), twin.arrays(), strict=True):
        target[:] = source
    return twin


def reader_for(rules: LearnerRules[Any, Any], model: Model) -> CellReader | FeatureReader:
    if isinstance(model, Network):
        return CellReader(rules, model.design.layout)
    return FeatureReader(rules.features, model.count, rules.players, model.targets.is_opposed)


@frozen
class Experience:
    games: int = 0
    seconds: float = 0.0


class LearnedEvaluator(Generic[S]):
    """An evaluator that `learn` trained, or that `load` read. It suits any engine, in either mode.

    It never changes. To train it further, give it to `learn` as `start`. Printing one that has
    features shows their weights.

    Attributes:
        game: The rules.
        games: How many games of self-play it has learned from, in all.
        seconds: How long those took.
        features: The function that was given to `learn`, or None.
    """

    def __init__(
        self, rules: LearnerRules[S, Any], model: Model, experience: Experience, fingerprint: Any
    ) -> None:
        self.game, self.features = rules.game, rules.features
        self.games, self.seconds = experience.games, experience.seconds
        self._rules, self._model, self._read = rules, model, reader_for(rules, model)
        self._fingerprint = fingerprint  # of the game, as it was while learning

    def __call__(self, state: S, player: int, /) -> float:
        """The utility that `player` can expect from a state that is not terminal."""
        rules, targets = self._rules, self._model.targets
        if not 0 <= player < rules.players:
            raise UsageError(f"player must be a seat from 0 to {rules.players - 1}, not {player}.")
        seat = 0 if targets.is_opposed else player
        inputs: Any = self._read(state)
        value = targets.offset + targets.scale * self._model.value(inputs, seat)
        if rules.has_running_score:
            value += rules.earned(state, seat)
        return clamp(value if seat == player else targets.total - value, rules.bottom, rules.top)

    @property
    def weights(self) -> Any:
        """A weight for each feature: in the features' own `NamedTuple`, or else in a tuple.

        It is None if there are no features.
        """
        if not isinstance(self._model, WeightedSum):
            return None
        targets = self._model.targets
        scale = 1.0 if targets.is_squashed else targets.scale
        weights = tuple(scale * each for each in self._model.weights[:-1])
        example = self.features(self._rules.start(Random(0)), 0)
        return example._make(weights) if hasattr(example, "_make") else weights

    def __repr__(self) -> str:
        return f"<LearnedEvaluator of {type(self.game).__name__}: {self._summary()}>"

    def __str__(self) -> str:
        title = f"An evaluator for {type(self.game).__name__}: {self._summary()}."
        if (weights := self.weights) is None:
            return title
        names = getattr(weights, "_fields", range(len(weights)))
        rows = [[printable(str(n)), f"{w:+z.4g}"] for n, w in zip(names, weights, strict=True)]
        return f"{title}\n{tabulated([['Feature', 'Weight'], *rows], left=[0])}"

    def _summary(self) -> str:
        return f"{self._model.summary()}, from {counted(self.games, 'game')} of self-play"

    def save(self, path: AnyPath) -> None:
        """Write the evaluator to a file. If that fails, an older file is left as it was.

        Raises:
            UsageError: The file cannot be written.
        """
        from gamesearch.learning import file_format  # it loads msgspec

        file_format.write(path, self._saved())

    @classmethod
    def load(
        cls,
        path: AnyPath,
        game: Game[S, Any],
        *,
        features: Features | None = None,
        cells: Callable[[S], object] | None = None,
    ) -> Self:
        """Open a file that `save` wrote.

        The file holds no code. If `learn` was given `features` or `cells`, give the same function
        here. You need not if it is a method of the game, or a function in the game's module or in
        the main script, since it is then found by its name.

        Raises:
            FormatError: The file cannot be read, is damaged, or was learned for another game.
        """
        from gamesearch.learning import file_format, fingerprint

        file = shown(str(as_path(path)), 120)
        rules = LearnerRules(game, features, cells)
        saved = file_format.read(path)
        for role in "features", "cells":
            name, given = saved.functions.get(role), getattr(rules, role)
            if name is None and given is not None:
                raise UsageError(f"{file} was learned without {role}=, so load it without.")
            if name is not None and given is None:
                setattr(rules, role, found := find_function(name, game))
                if found is None:
                    raise FormatError(
                        f"{file} was learned with {role}={shown(name, 80)}, which is not a method "
                        f"of this game or a function beside it. Pass it to load as {role}=, or "
                        "check that this is the right game."
                    )
        if not fingerprint.fits(saved.game, rules, saved.model):
            also = "".join(f", or with other {role}" for role in saved.functions)
            raise FormatError(
                f"{file} was learned for a different game{also}. It is for "
                f"{printable(saved.game.name)}, and does not fit the rules or the options of this "
                f"{fingerprint.name_of(game)}. Give the same game, or learn this one."
            )
        return cls(rules, saved.model, saved.experience, saved.game)

    def _saved(self) -> Any:
        from gamesearch.learning.file_format import Saved

        given = {"features": self._rules.features, "cells": self._rules.cells}
        names = {role: function_name(each) for role, each in given.items() if each is not None}
        return Saved(self._fingerprint, names, Experience(self.games, self.seconds), self._model)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        from gamesearch.learning import file_format

        data = b"".join(file_format.encoded(self._saved()))
        return _unpickled, (self.game, self._rules.features, self._rules.cells, data)


def _unpickled(game: Any, features: Any, cells: Any, data: bytes) -> LearnedEvaluator[Any]:
    from gamesearch.learning import file_format

    saved = file_format.decoded(data, "A pickled evaluator")
    rules = LearnerRules(game, features, cells)
    return LearnedEvaluator(rules, saved.model, saved.experience, saved.game)


def function_name(function: object) -> str:
    return str(getattr(function, "__name__", type(function).__name__))


def find_function(name: str, game: object) -> Any:
    """Only the user's own code can be found, so a file cannot make us import or run any other."""
    if inspect.ismethod(found := getattr(game, name, None)) and not name.startswith("__"):
        return found
    for module in type(game).__module__, "__main__":
        found = getattr(sys.modules.get(module), name, None)
        if inspect.isfunction(found) and found.__module__ == module:
            return found
    return None
