"""A game as the learner sees it, and the random games by which it first gets to know one."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from random import Random
from typing import Any

from attrs import define, field

from gamesearch.errors import RulesError, UsageError, shown
from gamesearch.protocols import CHANCE, A, Game, S
from gamesearch.rules import Rules, itself, optional_method

_FEWEST_GAMES, _MOST_GAMES = 6, 400
_ENOUGH_STATES = 3_000
_LONGEST_GAME = 1_000
_MOST_DEALS = 1_000
_OPENING = 0.25  # the longest random opening, as a share of a random game


class LearnerRules(Rules[S, A]):
    """It also holds the user's `features`, `cells` and `symmetries`, any of which may be None."""

    facts = (*Rules.facts, "model", "targets", "has_images", "longest_opening")

    def __init__(
        self, game: Game[S, A], features: Any = None, cells: Any = None, symmetries: Any = None
    ) -> None:
        super().__init__(game, hooks=True)
        check_function("features", features, "state", "player")
        check_function("cells", cells, "state")
        check_function("symmetries", symmetries, "state")
        if features is not None and cells is not None:
            raise UsageError("Give features or cells, not both. With features, no cells are read.")
        self.features, self.cells, self.symmetries = features, cells, symmetries
        self.has_images = symmetries is not None

    def prepare(self, model: Any, inputs: Callable[[S], Sequence[Any]], trial: "Trial") -> None:
        """Add what the kernel needs."""
        self.model, self.targets, self.inputs = model, model.targets, inputs
        self.longest_opening = _OPENING * trial.length

    def view(self, name: str) -> Callable[[S], Any]:
        """The function that gives what cells are read from."""
        views: dict[str, Callable[[S], Any]] = {"key": self.key, "cells": self.cells}
        return views.get(name, itself)

    def start(self, rng: Random) -> S:
        deal = optional_method(self.game, "random_start")
        for _ in range(_MOST_DEALS):
            self.check_state(state := deal(rng) if deal else self.game.initial())
            if not self.is_terminal(state):
                return state
        raise UsageError(
            f"There is nothing to learn: the game is over at its start, {shown(state)}."
        )

    def sample_start(self, rng: Random, playout: int) -> S:
        return self.start(rng)

    def utilities(self, state: S) -> tuple[float, ...]:
        return tuple(self.utility(state, seat) for seat in range(self.players))

    def earnings(self, state: S) -> tuple[float, ...]:
        seats = range(self.players if self.has_running_score else 0)
        return tuple(self.earned(state, seat) for seat in seats)

    def images(self, state: S) -> list[S]:
        return [state, *self.symmetries(state)]

    def moves(self, state: S) -> list[tuple[A, float]]:
        """Its legal actions, or else the outcomes that can happen, each with its odds."""
        if self.mover(state) != CHANCE:
            return [(action, 1.0) for action in self.legal_actions(state)]
        return [(outcome, float(odds)) for outcome, odds in self.outcomes(state) if odds > 0]


def check_function(name: str, function: Any, *parameters: str) -> None:
    try:
        if function is not None:
            inspect.signature(function).bind(*parameters)
    except TypeError:
        raise UsageError(
            f"{name} must be a function of ({', '.join(parameters)}), not {shown(function)}."
        ) from None
    except ValueError:
        pass  # it is written in C, and does not say what it takes


@define
class Trial:
    """Some random games. They are the same whatever the seed, so the cells are too."""

    states: list[Any] = field(factory=list)  # those that are not terminal, in the order of play
    ends: list[tuple[float, ...]] = field(factory=list)  # the utilities of each finished game
    starts: list[Any] = field(factory=list)

    @property
    def length(self) -> float:
        return len(self.states) / len(self.starts)

    @property
    def is_dealt(self) -> bool:
        return len(set(self.starts)) > 1


def play_at_random(rules: LearnerRules[Any, Any]) -> Trial:
    trial, rng = Trial(), Random(0)
    for games in range(_MOST_GAMES):
        if games >= _FEWEST_GAMES and len(trial.states) >= _ENOUGH_STATES:
            break
        trial.starts.append(state := rules.start(rng))
        for _ in range(_LONGEST_GAME):
            trial.states.append(state)
            actions, odds = zip(*rules.moves(state), strict=True)
            if rules.is_terminal(state := rules.apply(state, rng.choices(actions, odds)[0])):
                trial.ends.append(rules.utilities(state))
                break
    if rules.has_images:
        _check_symmetries(rules, trial.states[:: 1 + len(trial.states) // 50])
    return trial


def _check_symmetries(rules: LearnerRules[Any, Any], states: list[Any]) -> None:
    for state in states:
        images = rules.symmetries(state)
        fits = isinstance(images, Iterable) and all(
            type(image) is type(state) and len(rules.moves(image)) == len(rules.moves(state))
            for image in images
        )
        if not fits:
            raise RulesError(
                f"symmetries gave {shown(images)} in {shown(state)}. It must give a list of states "
                "that play just as this one does, and so have as many moves."
            )
