"""Finding fewer moves that show the same fault."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from random import Random
from typing import Any

from gamesearch.arena.encoding import offered_in
from gamesearch.arena.starts import dealt
from gamesearch.rules import Rules
from gamesearch.testing.inspection import Inspector
from gamesearch.testing.soundness import Auditor
from gamesearch.testing.visits import Fault, Visit

_MOST_ATTEMPTS = 400
_MOST_MOVES_REPLAYED = 50_000
_PROOF_NODES = 30_000  # for all the attempts, which share what they prove
_DETOURS_A_MOVE = 40  # that fail in a row, before the line is taken to be short
_MOST_DETOURS = 2_500

Lines = list[tuple[Any, ...]]


def shrunk(fault: Fault, rules: Rules[Any, Any], evaluates: bool, seed: int) -> Fault:
    """The same kind of fault, after as few moves as a bounded effort finds."""
    fault = _with_cuts(fault, rules, evaluates, seed)
    if len(fault.visits) > 1 or fault.kind.startswith("Unsound"):
        return fault  # a detour seldom keeps two lines together, and a proof for each is slow
    return _with_detours(fault, rules, evaluates, seed)


def _with_cuts(fault: Fault, rules: Rules[Any, Any], evaluates: bool, seed: int) -> Fault:
    """Leave out runs of moves, for as long as the fault stays."""
    attempts = replayed = 0
    auditor = Auditor(rules, _PROOF_NODES)
    while True:
        for lines in _shorter([visit.moves for visit in fault.visits]):
            attempts, replayed = attempts + 1, replayed + sum(map(len, lines))
            if attempts > _MOST_ATTEMPTS or replayed > _MOST_MOVES_REPLAYED:
                return fault
            try:
                _retest(fault, lines, Inspector(rules, evaluates, seed), auditor)
            except Fault as again:
                if again.kind == fault.kind and _length(again) < _length(fault):
                    fault = again
                    break
        else:
            return fault


def _with_detours(fault: Fault, rules: Rules[Any, Any], evaluates: bool, seed: int) -> Fault:
    """Try other moves, for games where leaving one out makes the later ones illegal."""
    rng, inspector = Random(f"{seed} detours"), Inspector(rules, evaluates, seed)
    failures = replayed = 0
    for _ in range(_MOST_DETOURS):
        if failures >= _DETOURS_A_MOVE * (_length(fault) - 1) or replayed > _MOST_MOVES_REPLAYED:
            break
        last = _detour(rules, fault.visits[0], rng)
        failures, replayed = failures + 1, replayed + last.length
        try:
            _inspected(inspector, last)
        except Fault as again:
            if again.kind == fault.kind and _length(again) < _length(fault):
                fault, failures, inspector = again, 0, Inspector(rules, evaluates, seed)
    return fault


def _detour(rules: Rules[Any, Any], end: Visit, rng: Random) -> Visit:
    """Leave the line somewhere, and play on until play stops, or is one move short of `end`."""
    visit = Visit(end.deal, state=dealt(rules.game, end.deal))
    moves, kept = end.moves, min(rng.randrange(end.length), rng.randrange(end.length))
    # The old moves, a few places on, tend to head for the same fault.
    wanted = [*moves[:kept], None, *moves[kept + rng.randint(1, 4) :]][: rng.choice((kept, None))]
    with suppress(Exception):  # it may be the fault, which the inspector will name
        while visit.length < end.length - 1 and not rules.is_terminal(visit.state):
            state, offered = visit.state, offered_in(rules, visit.state)
            old = [move for move in wanted[visit.length : visit.length + 1] if move in offered]
            visit = visit.then(rng.choice(old or offered))
            visit.state = rules.apply(state, visit.move)
    return visit


def _inspected(inspector: Inspector, last: Visit) -> None:
    if last.parent is not None:
        inspector.step(inspector.arrive(last.parent), last.move)


def _length(fault: Fault) -> int:
    return sum(visit.length for visit in fault.visits)


def _shorter(lines: Lines) -> Iterator[Lines]:
    """Long runs first. From two lines, the same run from both, and then from each alone."""
    longest = max(map(len, lines))
    sizes = {longest >> halvings for halvings in range(longest.bit_length())} | {1, 2, 3, 4}
    choices = [{0, 1}, {0}, {1}] if len(lines) == 2 else [{0}]
    for size in sorted(sizes, reverse=True):
        for start in range(0, longest - size + 1, max(1, size // 4)):
            for chosen in choices:
                yield [
                    line[:start] + line[start + size :] if index in chosen else line
                    for index, line in enumerate(lines)
                ]


def _retest(fault: Fault, lines: Lines, inspector: Inspector, auditor: Auditor) -> None:
    rules, visits = inspector.rules, []
    for found, moves in zip(fault.visits, lines, strict=True):
        before = _replayed(rules, found.deal, moves[:-1])
        if before is None:
            return
        visit = inspector.arrive(before)
        if moves and moves[-1] not in visit.offered:
            return
        visits.append(inspector.step(visit, moves[-1]) if moves else visit)
    if fault.kind.startswith("Unsound"):
        auditor.check_state(visits[0])
    elif fault.kind.startswith("States that share a key"):
        for pair in inspector.likeness.namesakes:
            auditor.check_key(*pair)


def _replayed(rules: Rules[Any, Any], deal: int | None, moves: Sequence[Any]) -> Visit | None:
    """None if the moves cannot be played."""
    with suppress(Exception):
        visit = Visit(deal, state=dealt(rules.game, deal))
        for move in moves:
            state, visit = visit.state, visit.then(move)
            if rules.is_terminal(state) or move not in offered_in(rules, state):
                return None
            visit.state = rules.apply(state, move)
        return visit
    return None
