"""Telling whether a game is the one that was solved.

No program can prove that two games are the same, so we compare what they do in a short trial: the
states near the start, and some random games played to the end. Renaming a game, moving it or
editing its comments changes none of that. If its code or its options have been touched, a much
longer trial also checks the solution's values against the rules.
"""

import json
import math
import operator
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from hashlib import blake2b
from random import Random
from typing import Any

import msgspec

from gamesearch.arena.fingerprints import settings_and_code
from gamesearch.errors import FormatError, UsageError
from gamesearch.protocols import CHANCE
from gamesearch.solving.file_format import Fingerprint
from gamesearch.solving.keys import Words
from gamesearch.solving.policy import Policy
from gamesearch.solving.rules import SolverRules, name_with_options, options_of

Moves = list[tuple[Words, float, Any]]  # for each, the child's packed key, the odds, and the child
Visit = tuple[Any, Moves]  # a state, and its moves

_SHORT_TRIAL, _LONG_TRIAL = 5_000, 100_000  # nodes
_LONGEST_WALK = 1_000
_DEALS = 40  # initial states that must be alike, for it not to count as random


def of(policy: Policy[Any, Any], start: Any, options: dict[str, object]) -> Fingerprint:
    """The fingerprint of the game as it is now, which must still be the game that was solved."""
    rules, game = policy.rules, policy.rules.game
    trial = list(_trial(rules, start, _SHORT_TRIAL))
    contradicted = (_contradicts(policy, s, _backed_up(policy, s, moves)) for s, moves in trial)
    if options != options_of(game) or any(contradicted):
        raise UsageError(
            "The solution cannot be saved, because its values do not fit "
            f"{name_with_options(game)}. Either the game has been changed since it was solved, or "
            "its key merges states that do not play alike. gamesearch check looks for such a key."
        )
    start_trial, initial = _digest(rules, trial), game.initial()
    initial_trial = None
    if len({rules.packed_state(game.initial()) for _ in range(_DEALS)}) == 1:
        initial_trial = start_trial if initial == start else _answers(rules, initial)
    text = _as_text(start, type(initial))
    return Fingerprint(name_with_options(game), _build(game), initial_trial, text, start_trial)


def check(solved: Fingerprint, policy: Policy[Any, Any], file: str) -> Any:
    """Refuse a different game. Gives a state that the solution holds, or None if none is known."""
    rules, game = policy.rules, policy.rules.game
    initial = game.initial()
    if solved.initial_trial is not None and solved.initial_trial != _answers(rules, initial):
        raise different_game(solved, game, file)
    start = _from_text(solved.start, type(initial))
    if start is None:
        start = None if math.isnan(policy.look_up(None, initial).value) else initial
    elif solved.start_trial != solved.initial_trial and not _gives(
        rules, start, solved.start_trial
    ):
        raise different_game(solved, game, file)
    if solved.build == _build(game):
        return start
    if start is None:
        raise FormatError(
            f"{file} may be the solution of a different game. It was solved for {solved.name}, "
            "whose code or options were not those of this game, and from a state that cannot be "
            "read back to check it. Solve the game again."
        )
    for state, moves in _trial(rules, start, _LONG_TRIAL):
        found = _backed_up(policy, state, moves)
        if math.isnan(found) or _contradicts(policy, state, found):
            raise different_game(solved, game, file)
    return start


def different_game(solved: Fingerprint, game: object, file: str) -> FormatError:
    return FormatError(
        f"{file} is the solution of a different game. It was solved for {solved.name}, and this "
        f"{name_with_options(game)} has other rules, options or keys. Give the game that was "
        "solved, or solve this one."
    )


def play_alike(solved: SolverRules[Any, Any], other: SolverRules[Any, Any], start: Any) -> bool:
    return _gives(other, start, _answers(solved, start))


def _gives(rules: SolverRules[Any, Any], start: Any, answers: str) -> bool:
    try:
        return _answers(rules, start) == answers
    except Exception:  # it cannot even read the other game's states
        return False


def _build(game: object) -> str:
    return "".join(settings_and_code(game, mutable=True))


def _as_text(state: Any, cls: type) -> str | None:
    with suppress(TypeError, ValueError, RecursionError, msgspec.MsgspecError):
        text = msgspec.json.encode(state).decode()
        return text if _from_text(text, cls) == state else None
    return None


def _from_text(text: str | None, cls: type) -> Any:
    """The class's annotations say what each part is. An array that has none becomes a tuple."""

    def with_tuples(data: Any) -> Any:
        if isinstance(data, dict):
            return {name: with_tuples(part) for name, part in data.items()}
        return tuple(map(with_tuples, data)) if isinstance(data, list) else data

    with suppress(Exception):  # making a state runs the user's code
        return msgspec.convert(with_tuples(json.loads(text or "")), cls)
    return None


def _backed_up(policy: Policy[Any, Any], state: Any, moves: Moves) -> float:
    """The value that follows from those of the children. NaN if the solution lacks one."""
    values = [policy.look_up(None, child).value for _, _, child in moves]
    if any(map(math.isnan, values)):
        return math.nan
    if state.player == CHANCE:
        odds = [odds for _, odds, _ in moves]
        return float(sum(map(operator.mul, odds, values)) / sum(odds))
    return min(values) if state.player else max(values)


def _contradicts(policy: Policy[Any, Any], state: Any, found: float) -> bool:
    stored = policy.look_up(None, state).value
    return not (math.isnan(found + stored) or policy.is_near(found, stored))


def _trial(rules: SolverRules[Any, Any], start: Any, nodes: int) -> Iterator[Visit]:
    """Half of the nodes go to a search breadth first, which covers a small game whole."""
    if rules.is_terminal(start):
        return
    waiting, seen, left = deque([start]), {rules.packed_key(start)}, nodes
    while waiting and 2 * left > nodes:
        moves = _moves(rules, state := waiting.popleft())
        yield state, moves
        left -= len(moves)
        for words, _, child in moves:
            if words not in seen and not rules.is_terminal(child):
                seen.add(words)
                waiting.append(child)
    rng, state, steps = Random(0), start, 0
    while waiting and left > 0:
        moves = _moves(rules, state)
        yield state, moves
        # Only `random` is promised to give the same numbers in every version of Python.
        state = moves[int(rng.random() * len(moves))][2]
        left, steps = left - len(moves), steps + 1
        if steps == _LONGEST_WALK or rules.is_terminal(state):
            state, steps = start, 0


def _moves(rules: SolverRules[Any, Any], state: Any) -> Moves:
    """In the order of their keys, since that of the actions may differ between processes."""
    children = [(rules.apply(state, move), odds) for move, odds in rules.moves(state)]
    moves = [(rules.packed_state(child), odds, child) for child, odds in children]
    return sorted(moves, key=lambda move: (*move[:2], _score(rules, move[2])))


def _score(rules: SolverRules[Any, Any], state: Any) -> list[str]:
    if rules.is_terminal(state):
        return [_rounded(rules.utility(state, seat)) for seat in range(rules.players)]
    return [_rounded(rules.earned(state, 0))] if rules.has_running_score else []


def _rounded(number: float) -> str:
    return f"{number + 0.0:.12g}"


def _answers(rules: SolverRules[Any, Any], start: Any) -> str:
    return _digest(rules, _trial(rules, start, _SHORT_TRIAL))


def _digest(rules: SolverRules[Any, Any], trial: Iterable[Visit]) -> str:
    """Of the movers, keys, odds, scores and utilities."""
    digest = blake2b(repr((rules.players, rules.bottom, rules.top)).encode(), digest_size=16)
    for state, moves in trial:
        mover = rules.mover(state)
        facts = [
            (words, _rounded(odds) if mover == CHANCE else "", _score(rules, child))
            for words, odds, child in moves
        ]
        digest.update(repr((mover, facts)).encode())
    return digest.hexdigest()
