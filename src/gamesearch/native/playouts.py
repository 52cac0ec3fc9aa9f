"""Seeded random games, which show the shapes of a game's values and test its compiled rules."""

from collections.abc import Iterator
from contextlib import suppress
from random import Random
from typing import Any, Generic

from attrs import frozen

from gamesearch import members
from gamesearch.errors import NativeError, shown
from gamesearch.native.reach import place_of
from gamesearch.native.shapes import Group, Shape, ShapeError, merged, shape_of
from gamesearch.protocols import CHANCE, A, S
from gamesearch.rules import Rules

_MOST_PLAYOUTS = 100
_MOST_STATES = 1_500
_LONGEST_PLAYOUT = 500


@frozen
class Samples(Generic[S]):
    states: list[S]
    state: Shape
    action: Shape
    key: Shape


def sample(rules: Rules[S, A]) -> Samples[S]:
    shapes: dict[str, Shape] = {}
    states: list[S] = []
    for kind, value, source in _played(rules):
        if kind == "state":
            states.append(value)
        try:
            shape = shape_of(value)
            shapes[kind] = merged(shapes.get(kind, shape), shape)
        except ShapeError as error:
            raise NativeError(
                f"Cannot compile {place_of(source)}: it gave the {kind} {shown(value, 120)}, which "
                f"holds {error}. Natively all states have one shape, and so have all actions and "
                "chance outcomes, and all keys."
            ) from None
    state = shapes["state"]
    if not (isinstance(state, Group) and state.cls):
        raise NativeError(
            f"Cannot compile {place_of(rules.game.initial)}: a state must be a NamedTuple or a "
            f"frozen attrs class with a `player`, not {shown(states[0])}."
        )
    # A game that offers no action from its start is taken to number them.
    return Samples(states, state, shapes.get("action", int), shapes.get("key", state))


def _played(rules: Rules[S, A]) -> Iterator[tuple[str, Any, object]]:
    """Each state, action and key met, with the function that gave it."""
    rng, seen = Random(0), 0
    deal = members.optional(rules.game, "random_start")
    for playout in range(_MOST_PLAYOUTS):
        source: object = deal if deal and playout % 2 else rules.game.initial
        state = deal(rng) if deal and playout % 2 else rules.game.initial()
        for _ in range(_LONGEST_PLAYOUT):
            yield "state", state, source
            seen += 1
            if seen == _MOST_STATES:
                return
            met: list[tuple[str, Any, object]] = []
            following = None
            # A fault in the rules ends this playout. A search that meets it will report it.
            with suppress(Exception):
                following = _step(rules, state, rng, met, wander=playout % 4 >= 2)
            yield from met
            if following is None:
                break
            state, source = following, rules.apply


def _step(
    rules: Rules[S, A], state: S, rng: Random, met: list[tuple[str, Any, object]], wander: bool
) -> S | None:
    if rules.is_terminal(state):
        return None
    met.append(("key", rules.key(state), rules.key))
    if state.player == CHANCE:
        source = rules.outcomes_function
        actions = [outcome for outcome, odds in rules.outcomes(state) if odds > 0]
    else:
        source = rules.game.actions if wander else rules.options_function
        actions = list(source(state))
    action = rng.choice(actions)
    met.extend(("action", example, source) for example in (actions[0], action, actions[-1]))
    return rules.apply(state, action)
