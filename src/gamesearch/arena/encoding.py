"""States and actions as JSON data. Nothing is ever built from it but tuples, numbers and text."""

import dataclasses
import json
import math
from collections.abc import Iterable
from enum import Enum
from hashlib import blake2b
from itertools import islice
from numbers import Integral
from random import Random
from typing import Any

import attrs

from gamesearch.protocols import CHANCE, A, S
from gamesearch.rules import Rules, optional_method

_MOST_ROLLS = 2_000


class _OpaqueError(Exception):
    """A value has no form as data."""


def action_data(rules: Rules[S, A], state: S, action: A) -> Any:
    """The action itself if it can be written, or else its place among those on offer."""
    try:
        return _data(action)
    except _OpaqueError:
        offered = offered_in(rules, state)
        return {"#": offered.index(action) if action in offered else None}


def action_from(rules: Rules[S, A], state: S, data: Any) -> list[A]:
    """The one action that `data` stands for, or none if it cannot be played in `state`."""

    def first_among(actions: Iterable[A]) -> list[A]:
        return list(islice((a for a in actions if action_data(rules, state, a) == data), 1))

    offered, sample = offered_in(rules, state), optional_method(rules.game, "sample")
    if offered or sample is None or data == {"#": None}:
        return first_among(offered)
    # With no list of outcomes, only the game can make one of the right class.
    rng = Random(0)
    rolls = (sample(state, rng) for _ in range(_MOST_ROLLS))
    return first_among(rolls) or _rebuilt(sample(state, rng), data)


def offered_in(rules: Rules[S, A], state: S) -> list[A]:
    if rules.mover(state) != CHANCE:
        return rules.legal_actions(state)
    return [outcome for outcome, _ in rules.outcomes(state)] if rules.has_chance else []


def state_mark(state: object) -> str | None:
    """A digest that equal states share in every process, if the state has a form as data."""
    try:
        return digest(_data(state))
    except (_OpaqueError, RecursionError):
        return None


def digest(data: object) -> str:
    return blake2b(json.dumps(data).encode(), digest_size=8).hexdigest()


def _data(value: Any) -> Any:
    if value is None or type(value) in (int, str, bool):
        return value
    if isinstance(value, tuple):
        return [_data(item) for item in value]
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, float) and math.isfinite(value):
        return float(value)
    kind = type(value).__name__
    if isinstance(value, Enum):
        return {kind: value.name}
    if isinstance(value, bytes):
        return {kind: value.hex()}
    if isinstance(value, frozenset):
        return {kind: sorted(map(_data, value), key=json.dumps)}
    if attrs.has(type(value)):
        return {kind: [_data(getattr(value, f.name)) for f in attrs.fields(type(value)) if f.eq]}
    if dataclasses.is_dataclass(type(value)):
        return {
            kind: [_data(getattr(value, f.name)) for f in dataclasses.fields(value) if f.compare]
        }
    raise _OpaqueError


def _rebuilt(example: Any, data: Any) -> list[Any]:
    """An outcome too rare to be rolled again, if it is a number or a tuple like `example`."""
    if type(example) is type(data) and isinstance(data, int | float | str):
        return [data]
    if not (isinstance(example, tuple) and isinstance(data, list)):
        return []
    fits = len(data) == len(example) or type(example) is tuple
    flat = not any(isinstance(item, list | dict) for item in data)
    return [tuple.__new__(type(example), data)] if fits and flat else []
