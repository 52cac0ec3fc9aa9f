"""Finding fewer moves that show the same fault."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from gamesearch.arena.encoding import offered_in
from gamesearch.arena.starts import dealt
from gamesearch.rules import Rules
from gamesearch.testing.inspection import Inspector
from gamesearch.testing.soundness import Auditor
from gamesearch.testing.visits import Fault, Visit

_MOST_ATTEMPTS = 400
_MOST_MOVES_REPLAYED = 50_000
_NODES_AN_ATTEMPT = 3_000

Lines = list[tuple[Any, ...]]


def shrunk(fault: Fault, rules: Rules[Any, Any], evaluates: bool, seed: int) -> Fault:
    """Leave out runs of moves, for as long as the fault stays."""
    attempts = replayed = 0
    while True:
        for lines in _shorter([visit.moves for visit in fault.visits]):
            attempts, replayed = attempts + 1, replayed + sum(map(len, lines))
            if attempts > _MOST_ATTEMPTS or replayed > _MOST_MOVES_REPLAYED:
                return fault
            try:
                _retest(fault, lines, Inspector(rules, evaluates, seed))
            except Fault as again:
                if again.kind == fault.kind and _length(again) < _length(fault):
                    fault = again
                    break
        else:
            return fault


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


def _retest(fault: Fault, lines: Lines, inspector: Inspector) -> None:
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
        Auditor(rules, _NODES_AN_ATTEMPT).check_state(visits[0])
    elif fault.kind.startswith("States that share a key"):
        for pair in inspector.likeness.namesakes:
            Auditor(rules, _NODES_AN_ATTEMPT).check_key(*pair)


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
