"""Seeded random games, which show the types of a game's values and test its compiled rules."""

import sys
from contextlib import suppress
from random import Random
from time import process_time
from types import FrameType
from typing import Any

from attrs import define, field

from gamesearch.protocols import CHANCE
from gamesearch.rules import Rules

_MOST_PLAYOUTS = 100
_MOST_STATES = 1_000
_LONGEST_PLAYOUT = 400
_SECONDS = 0.1  # after which no more games are begun
_FEWEST_PLAYOUTS = 2
_WATCHED_STEPS = 50


@define
class Samples:
    states: list[Any] = field(factory=list)
    actions: list[Any] = field(factory=list)
    keys: list[Any] = field(factory=list)
    steps: list[tuple[Any, Any]] = field(
        factory=list
    )  # a state, and an action that was taken there


def sample(rules: Rules[Any, Any]) -> Samples:
    samples, rng, began = Samples(), Random(0), process_time()
    for playout in range(_MOST_PLAYOUTS):
        state = rules.sample_start(rng, playout)
        # A fault in the rules ends this playout. A search that meets it will report it.
        with suppress(Exception):
            _play(rules, state, rng, samples, wander=playout % 4 >= 2)
        late = playout + 1 >= _FEWEST_PLAYOUTS and process_time() - began > _SECONDS
        if late or len(samples.states) >= _MOST_STATES:
            break
    return samples


def _play(rules: Rules[Any, Any], state: Any, rng: Random, samples: Samples, wander: bool) -> None:
    for _ in range(_LONGEST_PLAYOUT):
        samples.states.append(state)
        if rules.game.is_terminal(state):
            return
        samples.keys.append(rules.key(state))
        if state.player == CHANCE and not rules.has_chance:
            actions = [rules.game.sample(state, rng)]  # type: ignore[attr-defined]
        elif state.player == CHANCE:
            actions = rules.possible_moves(state)
        else:
            actions = list((rules.game.actions if wander else rules.options_function)(state))
        action = rng.choice(actions)
        samples.actions += [actions[0], action, actions[-1]]
        samples.steps.append((state, action))
        state = rules.apply(state, action)


def results_of(cached: Any, rules: Rules[Any, Any], samples: Samples) -> list[Any]:
    """Some results of a function under `functools.cache`, which has no way to list them."""
    results, code, before = [], cached.__wrapped__.__code__, sys.getprofile()

    def watch(frame: FrameType, event: str, result: Any) -> None:
        if event == "return" and frame.f_code is code:
            results.append(result)

    cached.cache_clear()
    sys.setprofile(watch)
    try:
        for state, action in samples.steps[:: 1 + len(samples.steps) // _WATCHED_STEPS]:
            with suppress(Exception):
                rules.is_terminal(rules.apply(state, action))
                (rules.outcomes if state.player == CHANCE else rules.options)(state)
                rules.estimate(state, 0)
        for state in samples.states[-1:]:
            with suppress(Exception):
                rules.payoff(state, 0)
    finally:
        sys.setprofile(before)
    return results
