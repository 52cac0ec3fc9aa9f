"""Varied starting positions, so that a match is not one game played many times."""

from collections.abc import Iterator
from random import Random
from typing import Generic

from attrs import frozen

from gamesearch.arena.record import Step
from gamesearch.arena.referee import roll
from gamesearch.protocols import CHANCE, A, Game, S
from gamesearch.rules import Rules, optional_method

_ENOUGH_OPENINGS = 1_000
_LONGEST_OPENING = 12  # decisions, unless more are asked for
_STEPS_PER_DECISION = 100  # ends an endless re-roll, which the referee then reports
_ATTEMPTS = 20


@frozen
class Start(Generic[S, A]):
    """A position, `origin`, which `deal` seeded if it is not the initial one; then random steps."""

    deal: int | None
    origin: S
    steps: list[Step[S, A]]

    @property
    def state(self) -> S:
        return self.steps[-1].after if self.steps else self.origin


def dealt(game: Game[S, A], deal: int | None) -> S:
    random_start = optional_method(game, "random_start")
    if deal is None or random_start is None:
        return game.initial()
    state: S = random_start(Random(f"{deal} deal"))
    return state


def start_of(rules: Rules[S, A], seed: int, opening: int | None) -> Start[S, A]:
    deal = seed if optional_method(rules.game, "random_start") else None
    origin = dealt(rules.game, deal)
    rules.check_state(origin)
    if opening == 0 or (opening is None and deal is not None):
        return Start(deal, origin, [])
    rng = Random(f"{seed} opening")
    if opening is None:
        return Start(deal, origin, _short_opening(rules, origin, rng))
    for _ in range(_ATTEMPTS):
        steps = [step for step, _ in _random_play(rules, origin, rng, opening)]
        if not (steps and rules.is_terminal(steps[-1].after)):
            return Start(deal, origin, steps)
    while steps.pop().before.player == CHANCE and steps:
        pass  # the game is shorter than the opening, so leave the agents its last decision
    return Start(deal, origin, steps)


def _short_opening(rules: Rules[S, A], origin: S, rng: Random) -> list[Step[S, A]]:
    """Just long enough to vary, and no more than a third of a random game."""
    steps: list[Step[S, A]] = []
    ends, variety = [0], 1  # how many steps an opening of each number of decisions has
    longest = _LONGEST_OPENING
    for step, choices in _random_play(rules, origin, rng, 3 * _LONGEST_OPENING):
        steps.append(step)
        variety *= choices
        if step.before.player != CHANCE:
            ends.append(len(steps))
            if variety >= _ENOUGH_OPENINGS:
                longest = min(longest, len(ends) - 1)
            if len(ends) > 3 * longest:
                break
    return steps[: ends[min(longest, len(ends) // 3)]]


def _random_play(
    rules: Rules[S, A], state: S, rng: Random, decisions: int
) -> Iterator[tuple[Step[S, A], int]]:
    """Each step, with the number of ways that it could have gone (for a roll, at least)."""
    for _ in range(decisions * _STEPS_PER_DECISION):
        if decisions == 0 or rules.is_terminal(state):
            return
        if rules.mover(state) == CHANCE:
            action, choices = roll(rules, state, rng), 2
        else:
            legal = rules.legal_actions(state)
            action, choices, decisions = rng.choice(legal), len(legal), decisions - 1
        before, state = state, rules.apply(state, action)
        rules.check_state(state)
        yield Step(before, action, state), choices
