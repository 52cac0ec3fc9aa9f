"""Checking a game: `check_game` looks for mistakes in the rules, and `perft` counts their lines.

`check_game` walks through the game, and has `state_checks` look at every state and move on the way.
`information_checks` looks at what is hidden. Then `hook_checks` compares the optional members with
solved values, and `evaluator_checks` tests the evaluator. The first fault ends the check, and is
shrunk to as few moves as will show it.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import cycle
from random import Random
from typing import Any

from attrs import frozen

from gamesearch.arena.referee import dealt, offered_in
from gamesearch.engines.base import MAX_STEPS, line_too_long
from gamesearch.errors import positive_count, whole_number
from gamesearch.hidden import can_determinize, hides_information, information_notes
from gamesearch.protocols import CHANCE, A, Evaluator, Game, S
from gamesearch.rules import Rules, action_name, optional_method
from gamesearch.testing.evaluator_checks import check_evaluator, is_cooperative
from gamesearch.testing.faults import (
    SHARED_FUTURE_KEY,
    SHARED_KEY,
    UNSOUND_BOUNDS,
    UNSOUND_CANDIDATES,
    Fault,
    Trace,
    check_error,
)
from gamesearch.testing.hook_checks import ValueCheck, unused_members
from gamesearch.testing.state_checks import StateCheck
from gamesearch.text import counted

_GAMES, _STEPS_PER_GAME, _FEWEST_STEPS = 200, 100, 2_000
_NODES_PER_STEP, _PLAYOUT_MOVES_PER_STEP = 10, 2  # these cost much less than a checked step
_ENDING_MOVES, _ENDING_STEPS = 4, 40
_MOST_STATES_PER_HASH = 20  # more than this slows a transposition table badly

# Limits on the effort that is spent on shrinking.
_MOST_DELETIONS, _MOST_DETOURS, _FAILED_DETOURS_PER_MOVE = 400, 2_500, 40
_MOST_MOVES_REPLAYED, _SHRINKING_NODES = 50_000, 30_000

_Lines = list[tuple[Any, ...]]  # the moves of each of a fault's traces


@frozen
class Report:
    """How much `check_game` tried, without finding a fault.

    Attributes:
        states: The number of different states that it checked.
        games: The number of seeded games that it played to their end.
        complete: Whether those are all the states that can be reached.
        notes: What it could not check, and what looks odd but may be meant.
    """

    states: int
    games: int
    complete: bool
    notes: tuple[str, ...]


def check_game(
    game: Game[S, A],
    evaluator: Evaluator[S] | None = None,
    *,
    games: int | None = None,
    steps: int | None = None,
    seed: int = 0,
) -> Report:
    """Look for the mistakes in a game, and its evaluator, that would show only as bad moves.

    Args:
        game: The rules.
        evaluator: If you give one, it is checked too.
        games: The most seeded games to play: by default 200, or more if `steps` is raised.
        steps: About how many moves to check in all: by default 100 a game, and 2,000 at least.
            The time taken grows in proportion.
        seed: Change it to try other games.

    Raises:
        CheckError: It names the first fault found, and a short sequence of moves that shows it.
        RulesError: The game lacks a method, or an optional member is malformed.
    """
    rules = Rules(game, evaluator, hooks=True)
    games, steps = _effort(games, steps)
    seed = whole_number("seed", seed)
    check = StateCheck(rules, evaluator is not None, hides_information(game), seed)
    walk, states = _Walk(check, steps, seed), check.states.values()
    shrinkable = True
    try:
        walk.explore(games)
        notes = list(_oddities(rules, list(states), walk.endings))
        notes += unused_members(rules, states)
        if check.is_hidden:
            notes += _check_information(check, walk, steps)
        notes += information_notes(game)
        notes += _check_hooks(check, walk, steps * _NODES_PER_STEP)
        if evaluator is not None:
            shrinkable = False  # from here on, a fault rests on many games and not on one line
            moves = steps * _PLAYOUT_MOVES_PER_STEP
            notes += check_evaluator(rules, states, walk.endings, moves, seed)
    except Fault as fault:
        found = fault
    else:
        finished = sum(ending.player is None for ending in walk.endings)
        return Report(len(states), finished, walk.complete, tuple(notes))
    raise check_error(game, _shrink(found, check, seed) if shrinkable else found)


def perft(game: Game[S, A], depth: int, state: S | None = None) -> int:
    """Count the lines of play that have exactly `depth` decisions, as chess programmers do.

    A game that ends sooner is not counted. Chance steps cost no depth, and each outcome that can
    happen begins a line of its own.

    Args:
        game: The rules.
        depth: The number of decisions in a line.
        state: Where the lines begin; `game.initial()` by default.
    """
    rules, lines = Rules(game), 0
    state = game.initial() if state is None else state
    rules.check_state(state)
    waiting = [(state, whole_number("depth", depth, 0), 0)]
    while waiting:
        state, left, steps = waiting.pop()
        if left == 0:
            lines += 1
        elif rules.is_terminal(state):
            continue
        elif steps == MAX_STEPS:
            raise line_too_long(state)
        elif rules.mover(state) == CHANCE:
            possible = rules.possible_moves(state)
            waiting += [(rules.apply(state, outcome), left, steps + 1) for outcome in possible]
        elif left == 1:
            lines += len(rules.legal_actions(state))
        else:
            legal = rules.legal_actions(state)
            waiting += [(rules.apply(state, action), left - 1, steps + 1) for action in legal]
    return lines


def _effort(games: int | None, steps: int | None) -> tuple[int, int]:
    """Fill in the defaults, so that either number, given alone, scales the whole check."""
    games = None if games is None else positive_count("games", games)
    if steps is None:
        steps = max(_FEWEST_STEPS, (games or _GAMES) * _STEPS_PER_GAME)
    steps = positive_count("steps", steps)
    return games or max(_GAMES, steps // _STEPS_PER_GAME), steps


class _Walk:
    """Chooses the states to check: first every short line, then random playouts to the end."""

    def __init__(self, check: StateCheck, steps: int, seed: int) -> None:
        self._check, self._steps, self._rng = check, steps, Random(f"{seed} games")
        self.endings: list[Trace] = []  # where each playout ended, or was cut off
        self.complete = False

    def explore(self, games: int) -> None:
        check, endings = self._check, self.endings
        deals = optional_method(check.rules.game, "random_start") is not None
        frontier = deque([check.start(None)])
        seen = {frontier[0].state}
        self._breadth_first(frontier, seen, self._steps // 4)
        while len(endings) < games and (check.steps < self._steps or not endings):
            # Every fourth game begins at `initial()`, even if the game can deal other starts.
            deal = len(endings) if deals and len(endings) % 4 else None
            endings.append(self._playout(check.start(deal)))
            # Random play seldom finds two ways to one late state, yet only late states can be
            # solved. So look around the end of each game.
            late = endings[-1].history()[-_ENDING_MOVES - 1 :][0]
            self._breadth_first(deque([late]), set(), min(self._steps, check.steps + _ENDING_STEPS))
        self._breadth_first(frontier, seen, self._steps)
        self.complete = not (frontier or deals or self.outcomes_unknown())

    def outcomes_unknown(self) -> bool:
        """Whether the game has chance states, but no `outcomes` to list what can happen there."""
        states = self._check.states.values()
        return not self._check.rules.has_chance and any(each.player == CHANCE for each in states)

    def _breadth_first(self, frontier: deque[Trace], seen: set[object], until: int) -> None:
        while frontier:
            for move in frontier[0].legal:
                if self._check.steps >= until:
                    return  # this state stays in the frontier, as it has moves left to try
                trace = self._check.step(frontier[0], move)
                if trace.state not in seen:
                    seen.add(trace.state)
                    frontier.append(trace)
            frontier.popleft()

    def _playout(self, trace: Trace) -> Trace:
        true_odds = self._rng.random() < 0.5  # with even odds, rare outcomes are tried often
        while trace.player is not None and trace.length < self._steps / 4:
            odds = trace.odds if trace.player == CHANCE and true_odds else None
            move = self._rng.choices(trace.legal, odds)[0]
            # What == overlooks may show only much later, so an equal state is played alongside.
            equal = self._check.states[trace.state]
            if equal is not trace and move in equal.legal:
                self._check.step(equal, move)
            trace = self._check.step(trace, move)
        return trace


def _oddities(rules: Rules[Any, Any], states: list[Trace], endings: list[Trace]) -> Iterator[str]:
    """Notes on what looks odd, but may be meant."""
    if cut := [ending for ending in endings if ending.player is not None]:
        yield (
            f"Random play was cut off after {counted(cut[0].length, 'move')} in {len(cut)} of "
            f"{counted(len(endings), 'game')}. If play can go on for ever, add a turn limit."
        )
    if rules.players > 1 and is_cooperative(rules, states):
        yield "All seats always got the same utility. Unless they cooperate, it ignores player."
    movers = {trace.player for trace in states} - {None, CHANCE}
    if rules.players > 1 and len(movers) == 1:
        yield (
            f"Only seat {movers.pop()} ever moved. Make apply pass the turn by changing the "
            "state's player, or set players = 1 if this is a game for one."
        )
    hashes = len({hash(trace.state) for trace in states})
    if len(states) > _MOST_STATES_PER_HASH * hashes:
        yield (
            f"The {len(states):,} states have only {counted(hashes, 'hash')} between them, which "
            "makes searching slow. Hash all that == compares."
        )
    if chance := next((trace for trace in states if trace.player == CHANCE), None):
        if not rules.has_chance and not can_determinize(rules.game):
            yield "The game has sample but no outcomes, so an engine needs chance= to search it."
        try:
            for outcome in chance.legal:
                action_name(rules.game, chance.state, outcome)
        except Exception as error:
            yield f"The commands name chance outcomes too, for which action_name raised {error!r}."


def _check_information(check: StateCheck, walk: _Walk, steps: int) -> Iterator[str]:
    for ending in cycle(walk.endings):
        steps -= check.information.vary(ending)
        if steps <= 0:
            break
    return check.information.finish(walk.endings, check.states if walk.complete else None)


def _check_hooks(check: StateCheck, walk: _Walk, nodes: int) -> Iterator[str]:
    """Compare `bounds`, `candidates` and the keys with solved values. Yields a note if it can't."""
    rules, collisions = check.rules, check.collisions
    hooks = {"bounds": rules.has_bounds, "candidates": rules.ordered}
    hooks |= {collision.member: True for collision in collisions}
    if used := ", ".join(name for name, present in hooks.items() if present):
        values = ValueCheck(rules, nodes)
        if not walk.outcomes_unknown():
            values.check_all(walk.endings, check.states.values(), collisions)
        if not values.solved:
            yield f"No state could be solved, so the values behind {used} are unchecked."


def _shrink(fault: Fault, check: StateCheck, seed: int) -> Fault:
    """Look for fewer moves that show the same kind of fault."""
    fault = _shrink_by_deletions(fault, check)
    if len(fault.traces) > 1 or fault.kind in (UNSOUND_BOUNDS, UNSOUND_CANDIDATES):
        return fault  # a detour seldom keeps two lines together, and solving each one is slow
    return _shrink_by_detours(fault, check, Random(f"{seed} detours"))


def _shrink_by_deletions(fault: Fault, check: StateCheck) -> Fault:
    """Leave out runs of moves, for as long as the fault stays."""
    attempts = replayed = 0
    values = ValueCheck(check.rules, _SHRINKING_NODES)  # the attempts share what they solve
    while True:
        for lines in _deletions([trace.moves for trace in fault.traces]):
            attempts, replayed = attempts + 1, replayed + sum(map(len, lines))
            if attempts > _MOST_DELETIONS or replayed > _MOST_MOVES_REPLAYED:
                return fault
            try:
                _check_again(fault, lines, check.fresh(), values)
            except Fault as found:
                if found.kind == fault.kind and _length(found) < _length(fault):
                    fault = found
                    break
        else:
            return fault


def _deletions(lines: _Lines) -> Iterator[_Lines]:
    """The lines without one run of moves, long runs first. Of two lines, both lose it, or one."""
    longest = max(map(len, lines))
    sizes = {longest >> halvings for halvings in range(longest.bit_length())} | {1, 2, 3, 4}
    for size in sorted(sizes, reverse=True):
        for start in range(0, longest - size + 1, max(1, size // 4)):
            shorter = [line[:start] + line[start + size :] for line in lines]
            yield shorter
            if len(lines) == 2:
                yield from ([shorter[0], lines[1]], [lines[0], shorter[1]])


def _check_again(fault: Fault, lines: _Lines, check: StateCheck, values: ValueCheck) -> None:
    """Play `lines` in place of the fault's own, and raise any fault that shows at their ends."""
    ends = []
    for trace, moves in zip(fault.traces, lines, strict=True):
        if (before := _replay(check.rules, trace.deal, moves[:-1])) is None:
            return
        check.arrive(before)
        if moves and moves[-1] not in before.legal:
            return
        ends.append(check.step(before, moves[-1]) if moves else before)
    if fault.kind in (UNSOUND_BOUNDS, UNSOUND_CANDIDATES):
        values.check_state(ends[0])
    elif fault.kind.startswith((SHARED_KEY, SHARED_FUTURE_KEY)):
        for collision in check.collisions:
            values.check_collision(collision)


def _replay(rules: Rules[Any, Any], deal: int | None, moves: Sequence[Any]) -> Trace | None:
    """Play the moves without checking them. Gives None if they cannot be played."""
    with suppress(Exception):
        trace = Trace(deal, state=dealt(rules.game, deal))
        for move in moves:
            state, trace = trace.state, trace.then(move)
            if rules.is_terminal(state) or move not in offered_in(rules, state):
                return None
            trace.state = rules.apply(state, move)
        return trace
    return None


def _shrink_by_detours(fault: Fault, check: StateCheck, rng: Random) -> Fault:
    """Try other moves, for games where leaving one out makes the later ones illegal."""
    check, failures, replayed = check.fresh(), 0, 0
    for _ in range(_MOST_DETOURS):
        patience = _FAILED_DETOURS_PER_MOVE * (_length(fault) - 1)
        if failures >= patience or replayed > _MOST_MOVES_REPLAYED:
            break
        end = _detour(check.rules, fault.traces[0], rng)
        failures, replayed = failures + 1, replayed + end.length
        try:
            if end.parent is not None:
                check.step(check.arrive(end.parent), end.move)
        except Fault as found:
            if found.kind == fault.kind and _length(found) < _length(fault):
                fault, failures, check = found, 0, check.fresh()
    return fault


def _detour(rules: Rules[Any, Any], old: Trace, rng: Random) -> Trace:
    """A shorter line than `old`, which follows it for a while and then goes its own way."""
    trace = Trace(old.deal, state=dealt(rules.game, old.deal))
    moves, kept = old.moves, min(rng.randrange(old.length), rng.randrange(old.length))
    # Half the detours soon take up the old moves again, as those tend to head for the fault.
    wanted = [*moves[:kept], None, *moves[kept + rng.randint(1, 4) :]][: rng.choice((kept, None))]
    with suppress(Exception):  # this may be the fault itself, which the caller will then find
        while trace.length < old.length - 1 and not rules.is_terminal(trace.state):
            state, legal = trace.state, offered_in(rules, trace.state)
            planned = [move for move in wanted[trace.length : trace.length + 1] if move in legal]
            trace = trace.then(rng.choice(planned or legal))
            trace.state = rules.apply(state, trace.move)
    return trace


def _length(fault: Fault) -> int:
    return sum(trace.length for trace in fault.traces)
