"""`learn`: choosing a model for a game, and running self-play within the user's limits."""

import math
import sys
import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from random import Random
from threading import Event
from time import perf_counter
from typing import Any, Generic

from gamesearch.engines.base import Compiled, require_native_extra, thread_count
from gamesearch.errors import UsageError, positive_count, positive_number, shown, whole_number
from gamesearch.generator import MODULUS
from gamesearch.learning import fingerprint
from gamesearch.learning.design import design_for
from gamesearch.learning.evaluator import (
    Experience,
    LearnedEvaluator,
    Model,
    copied,
    reader_for,
)
from gamesearch.learning.features import (
    FeatureReader,
    Features,
    WeightedSum,
    count_features,
    scales_for,
)
from gamesearch.learning.network import Network
from gamesearch.learning.rules import LearnerRules, Trial, check_function, play_at_random
from gamesearch.learning.targets import targets_for
from gamesearch.learning.temporal_difference import SelfPlay
from gamesearch.protocols import Game, S

_REPORT_SECONDS = 0.1
# The nodes in a round of games, which share a start. A deal should not be played for long.
_ROUND, _ROUND_IF_DEALT = 20_000, 500
_FEWEST_ROUNDS = 100


def learn(
    game: Game[S, Any],
    *,
    seconds: float | None = None,
    games: int | None = None,
    features: Features | None = None,
    cells: Callable[[S], object] | None = None,
    symmetries: Callable[[S], Iterable[S]] | None = None,
    start: LearnedEvaluator[S] | None = None,
    native: bool = False,
    threads: int = 1,
    seed: int = 0,
    progress: Callable[[int, int], object] | None = None,
) -> LearnedEvaluator[S]:
    """Learn an evaluator from the rules alone, by letting the game be played against itself.

    Give `seconds`, `games` or both, and it stops at the first limit. Ctrl-C also stops it, and it
    then returns what it has learned so far.

    Args:
        game: The rules, for any number of seats.
        seconds: How long to play. Studying and compiling the game take a few seconds more.
        games: How many games to play. With only this limit and one thread, a `seed` always gives
            the same evaluator.
        features: Gives numbers of your own for `(state, player)`, as a sequence or a `NamedTuple`.
            The evaluator is then their weighted sum, and `weights` has the fitted weights.
        cells: Gives the parts of a state that matter, such as a tuple of rows. By default they are
            found in the state itself.
        symmetries: Gives other states that have the same value for each seat, such as a state's
            mirror image. By default, the ways to turn or flip a grid are found by trial.
        start: An earlier result to go on from. It keeps its `features` or `cells`.
        native: Compile the game, which lets it play far more games.
        threads: How many threads play. More than one needs `native=True`.
        seed: Decides every random choice.
        progress: Is called about ten times a second with how much is done, and the total. They are
            seconds if there is a limit on those, and otherwise games.

    Raises:
        UsageError: An argument is wrong, or nothing can be read from the game's states.
        RulesError: The game or one of the functions breaks its protocol.
    """
    check_function("progress", progress, "done", "total")
    rules = LearnerRules(game, features, cells, symmetries)
    training = Training(rules, seconds, games, start, native=native, threads=threads, seed=seed)
    with suppress(KeyboardInterrupt):
        training.run(lambda: progress and progress(*training.progress()))
    return training.evaluator()


class Training(Generic[S]):
    """One call of `learn`. The command uses it too, so that it can keep evaluators on the way."""

    def __init__(
        self,
        rules: LearnerRules[S, Any],
        seconds: float | None,
        games: int | None,
        start: LearnedEvaluator[S] | None,
        *,
        native: bool,
        threads: int,
        seed: int,
    ) -> None:
        if seconds is None and games is None:
            raise UsageError("Say how long to learn: give seconds= or games=.")
        self.most_seconds = math.inf if seconds is None else positive_number("seconds", seconds)
        self.most_games = sys.maxsize if games is None else positive_count("games", games)
        threads, seed = thread_count(threads, native), whole_number("seed", seed)
        if native:
            require_native_extra()
        self.rules, self.seconds, self._began = rules, 0.0, 0.0
        model = None if start is None else _continued(start, rules)
        self._before = Experience() if start is None else Experience(start.games, start.seconds)
        rng, trial = Random(f"{seed} {self._before.games}"), play_at_random(rules)
        self.model = model or _new_model(rules, trial, rng)
        self._fingerprint = fingerprint.of(rules, self.model)
        self._round = _ROUND_IF_DEALT if trial.is_dealt else _ROUND
        rules.prepare(self.model, reader_for(rules, self.model), trial)

        self._rngs = [Random(rng.random()) for _ in range(threads)]
        self._kernels: list[SelfPlay[S, Any, Any]] = [
            SelfPlay(rules, 1 + int(rng.random() * (MODULUS - 1)), grows_tuples=index == 0)
            for index in range(threads)
        ]
        self._drivers: list[Any] = self._kernels
        if native:
            from gamesearch.native.learning import CompiledSelfPlay

            compiled = Compiled()
            self._drivers = [CompiledSelfPlay(rules, each, compiled) for each in self._kernels]

    @property
    def games(self) -> int:
        return sum(kernel.games for kernel in self._kernels)

    def share_done(self) -> float:
        return min(1.0, max(self.seconds / self.most_seconds, self.games / self.most_games))

    def progress(self) -> tuple[int, int]:
        total = self.most_games if math.isinf(self.most_seconds) else math.ceil(self.most_seconds)
        return int(self.share_done() * total + 1e-9), total

    def evaluator(self) -> LearnedEvaluator[S]:
        """A copy of the model as it stands."""
        experience = Experience(
            self._before.games + self.games, self._before.seconds + self.seconds
        )
        rules = LearnerRules(self.rules.game, self.rules.features, self.rules.cells)
        return LearnedEvaluator(rules, copied(self.model), experience, self._fingerprint)

    def run(self, report: Callable[[], object]) -> None:
        over, self._began = Event(), perf_counter()
        if len(self._kernels) == 1:
            self._play(0, over, report)
        else:
            from gamesearch.native.threads import run_together

            run_together(lambda index: self._play(index, over, report), len(self._kernels), over)
        report()
        if not (self.rules.has_running_score or any(each.endings for each in self._kernels)):
            message = "No game of self-play reached its end, so there was nothing to learn from."
            warnings.warn(
                f"{message} Learn for longer, or give the game a turn limit.", stacklevel=3
            )

    def _play(self, index: int, over: Event, report: Callable[[], object]) -> None:
        """Python begins each round of games. The kernel pauses often, so the clock can be read."""
        kernel, driver, threads = self._kernels[index], self._drivers[index], len(self._kernels)
        share, next_report = (self.most_games + threads - 1 - index) // threads, 0.0
        while kernel.games < share and self.seconds < self.most_seconds and not over.is_set():
            if is_new_round := kernel.games >= kernel.last_game:
                kernel.start = self.rules.start(self._rngs[index])
                fitting = min(
                    self._round * kernel.games // (1 + kernel.nodes), share // _FEWEST_ROUNDS
                )
                kernel.last_game = min(share, kernel.games + max(1, fitting))
            if is_new_round or not math.isinf(self.most_seconds):
                kernel.rate = self._rate()
            driver.advance(
                kernel.nodes + (1 if getattr(driver, "machine", None) is None else _ROUND)
            )
            self.seconds = perf_counter() - self._began
            if index == 0 and self.seconds >= next_report:
                next_report = self.seconds + _REPORT_SECONDS
                report()

    def _rate(self) -> float:
        """It falls to 0, so that the weights settle. Earlier learning counts as time gone by."""
        done = self.share_done()
        expected = self.games / done if self.games else 1.0  # the games that this call will play
        return (1 - done) * expected / (expected + self._before.games)


def _new_model(rules: LearnerRules[Any, Any], trial: Trial, rng: Random) -> Model:
    targets = targets_for(rules, trial.ends, trial.length)
    if rules.features is None:
        network = Network(design_for(rules, trial, targets), targets)
        network.randomise(rng)
        return network
    count = count_features(rules.features, trial.states[0])
    read = FeatureReader(rules.features, count, rules.players, targets.is_opposed)
    samples = list(map(read, trial.states))
    if targets.is_opposed and not any(map(any, samples)):
        raise UsageError(
            "features gives both players the same numbers, so it cannot tell who is ahead. Make "
            "them depend on player: negate a fact about the mover if player is not the mover."
        )
    return WeightedSum(scales_for(samples, count), targets)


def _continued(start: LearnedEvaluator[Any], rules: LearnerRules[Any, Any]) -> Model:
    if not isinstance(start, LearnedEvaluator):
        raise UsageError(
            f"start must be a LearnedEvaluator, not {shown(start)}. To go on from a file, pass "
            "LearnedEvaluator.load(path, game)."
        )
    for role in "features", "cells":
        earlier, given = getattr(start._rules, role), getattr(rules, role)
        if earlier is None and given is not None:
            raise UsageError(f"start was learned without {role}=, so it cannot go on with them.")
        setattr(rules, role, earlier if given is None else given)
    if not fingerprint.fits(start._fingerprint, rules, start._model):
        raise UsageError(
            f"start was learned for {start._fingerprint.name}, and this "
            f"{fingerprint.name_of(rules.game)} has other rules, options or features."
        )
    return copied(start._model)
