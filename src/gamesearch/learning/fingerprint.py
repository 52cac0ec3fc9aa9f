"""Telling whether a game is the one that an evaluator was learned for.

We play a few seeded games at random, and digest what the model would see of them: each state's
inputs, the moves and their odds, and the utilities. So renaming or moving a game changes nothing,
and nor does the seed of its deal. Its other options must be the same.
"""

from hashlib import blake2b
from random import Random
from typing import Any

from attrs import frozen

from gamesearch.errors import shown
from gamesearch.learning.codes import code
from gamesearch.learning.evaluator import Model, reader_for
from gamesearch.learning.rules import LearnerRules
from gamesearch.solving.rules import name_with_options, options_of

_GAMES, _STEPS = 40, 1_000  # at the most. It stops at the first limit that it reaches
_DEALS = 20  # that must be alike, for the start not to count as random


@frozen
class Fingerprint:
    name: str  # with its options
    players: int
    options: dict[str, str]
    trial: str | None  # None if no seed decides how the game begins


def of(rules: LearnerRules[Any, Any], model: Model) -> Fingerprint:
    is_seeded = len({rules.start(Random(0)) for _ in range(_DEALS)}) == 1
    return Fingerprint(
        name_of(rules.game),
        rules.players,
        _options(rules.game),
        _trial(rules, model) if is_seeded else None,
    )


def fits(known: Fingerprint, rules: LearnerRules[Any, Any], model: Model) -> bool:
    options = _options(rules.game)
    is_changed = any(options.get(name, value) != value for name, value in known.options.items())
    if known.players != rules.players or is_changed:
        return False
    if known.trial is None:
        return known.name.partition("(")[0] == type(rules.game).__name__
    try:
        return known.trial == _trial(rules, model)
    except Exception:  # the model cannot even read this game
        return False


def _rule_options(game: object) -> dict[str, object]:
    """An option may matter only in good play, as a distant goal does. A seed is no rule."""
    return {name: value for name, value in options_of(game).items() if "seed" not in name}


def _options(game: object) -> dict[str, str]:
    options = _rule_options(game).items()
    return {name: repr(each if isinstance(each, float) else code(each)) for name, each in options}


def name_of(game: object) -> str:
    return name_with_options(game, _rule_options(game))


def _trial(rules: LearnerRules[Any, Any], model: Model) -> str:
    read, rng, steps = reader_for(rules, model), Random(0), 0
    digest = blake2b(repr((rules.bottom, rules.top)).encode(), digest_size=16)

    def note(*numbers: float) -> None:
        digest.update(" ".join(f"{float(each) + 0.0:.6g}" for each in (*numbers, 0)).encode())

    for deal in range(_GAMES):
        state = rules.start(Random(deal))
        while steps < _STEPS and not rules.is_terminal(state):
            # The order of actions may differ between processes.
            moves = sorted(
                rules.moves(state), key=lambda move: (code(move[0]), move[1], shown(move[0]))
            )
            note(rules.mover(state), *read(state), *rules.earnings(state))
            note(*(odds for _, odds in moves))
            # Only `random` is promised to give the same numbers in every version of Python.
            state, steps = rules.apply(state, moves[int(rng.random() * len(moves))][0]), steps + 1
        if rules.is_terminal(state):
            note(*rules.utilities(state))
    return digest.hexdigest()
