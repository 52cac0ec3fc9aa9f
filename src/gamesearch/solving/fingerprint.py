"""Telling whether a game is the one that was solved.

No program can prove that two games are the same, so we compare what they do in a short trial: the
states near the start, and some random games played to the end. Renaming a game, moving it or
editing its comments changes none of that. If its code or its options have been touched, a much
longer trial also checks the solution's values against the rules.
"""

import math
import operator
from collections import deque
from collections.abc import Iterator
from hashlib import blake2b
from random import Random
from typing import Any

from gamesearch.arena.fingerprints import settings_and_code
from gamesearch.errors import shown
from gamesearch.protocols import CHANCE
from gamesearch.solving.file_format import Fingerprint
from gamesearch.solving.keys import Words
from gamesearch.solving.policy import Policy
from gamesearch.solving.rules import SolverRules

# A state, and for each of its moves the child's packed key, the odds, and the child.
Visit = tuple[Any, list[tuple[Words, float, Any]]]

_SHORT_TRIAL, _LONG_TRIAL = 5_000, 100_000  # nodes
_LONGEST_WALK = 1_000


def of(rules: SolverRules[Any, Any]) -> Fingerprint:
    """If the initial state is random, then so is the trial, and it shows nothing."""
    game = rules.game
    digests = {_answers(rules, game.initial()) for _ in range(2)}
    digest = digests.pop() if len(digests) == 1 else None
    return Fingerprint(
        shown(game, 80) if _has_repr(game) else type(game).__name__, digest, _build(game)
    )


def matches(solved: Fingerprint, policy: Policy[Any, Any]) -> bool:
    rules, start = policy.rules, policy.rules.game.initial()
    if solved.answers is not None and solved.answers != _answers(rules, start):
        return False
    if solved.build == _build(rules.game) or math.isnan(policy.look_up(None, start).value):
        return True
    return all(_fits(policy, *visit) for visit in _trial(rules, start, _LONG_TRIAL))


def play_alike(solved: SolverRules[Any, Any], other: SolverRules[Any, Any], start: Any) -> bool:
    expected = _answers(solved, start)
    try:
        return _answers(other, start) == expected
    except Exception:  # it cannot even read the other game's states
        return False


def _build(game: object) -> str:
    return "".join(settings_and_code(game))


def _has_repr(game: object) -> bool:
    return type(game).__repr__ is not object.__repr__


def _fits(policy: Policy[Any, Any], state: Any, moves: list[tuple[Words, float, Any]]) -> bool:
    """Whether the state's value follows from those of its children."""
    values = [policy.look_up(None, child).value for _, _, child in moves]
    if state.player == CHANCE:
        odds = [odds for _, odds, _ in moves]
        value = sum(map(operator.mul, odds, values)) / sum(odds)
    else:
        value = min(values) if state.player else max(values)
    is_near = abs(value - policy.look_up(None, state).value) <= policy.slack
    return is_near and not any(map(math.isnan, values))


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


def _moves(rules: SolverRules[Any, Any], state: Any) -> list[tuple[Words, float, Any]]:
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
    """A digest of the movers, keys, odds, scores and utilities in the short trial."""
    digest = blake2b(repr((rules.players, rules.bottom, rules.top)).encode(), digest_size=16)
    for state, moves in _trial(rules, start, _SHORT_TRIAL):
        mover = rules.mover(state)
        facts = [
            (words, _rounded(odds) if mover == CHANCE else "", _score(rules, child))
            for words, odds, child in moves
        ]
        digest.update(repr((mover, facts)).encode())
    return digest.hexdigest()
