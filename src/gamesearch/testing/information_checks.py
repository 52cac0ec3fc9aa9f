"""Checking a game's hidden information: `information_state`, and `determinize` if it has one.

The states in which the mover has the same information are one information set. Most faults show
only between two states of one set, which random play in a large game never finds. So `vary` also
changes a move or two of a game that was played, and plays the rest of it again.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Container, Hashable, Iterator, Sequence, Sized
from contextlib import suppress
from itertools import combinations
from operator import attrgetter
from random import Random
from time import monotonic
from typing import Any

from gamesearch.arena.referee import roll
from gamesearch.engines.mcts.information_sets import HiddenRules
from gamesearch.equality import first_difference
from gamesearch.errors import RulesError, shown
from gamesearch.generator import MODULUS
from gamesearch.hidden import can_determinize
from gamesearch.protocols import CHANCE
from gamesearch.rules import Rules, require_hashable
from gamesearch.testing.faults import Fault, Trace, errors_as_faults

_DIFFER = "States with one information state differ in"
_MISFIT = "A state from determinize does not fit"
_SETS_DRAWN_OFTEN, _MANY_DRAWS = 60, 30  # for each seat
_SETS_DRAWN, _DRAWING_SECONDS = 2_000, 10  # a draw that rejects and tries again can be slow
_WORLDS_PLAYED, _LONGEST_PLAYOUT = 60, 300
_GAMES_COMPARED, _DEEPEST_PART = 100, 4
_BEYOND_LUCK = 16  # drawn states with a repeat that no true state has


class InformationCheck:
    def __init__(self, rules: Rules[Any, Any], rng: Random) -> None:
        self._rules, self._rng = rules, rng
        self._hidden: HiddenRules[Any, Any] | None = None
        if can_determinize(rules.game):
            rules.require_information("A game with determinize")
            self._hidden = HiddenRules(rules.game, None, None)
        self._sets: dict[Hashable, Trace] = {}  # the first trace that reached each
        self._ambiguous: dict[Hashable, Trace] = {}  # those that are known to have several states
        self._seen_while_waiting = ""  # a note
        self._worlds: dict[Any, Hashable] = {}  # that were drawn, and for what

    def check(self, trace: Trace) -> None:
        """Call this for each way of reaching a state in which a player moves."""
        information = self._information(trace)
        first = self._sets.setdefault(information, trace)
        if first is trace:
            if self._information(trace) != information:
                raise Fault(
                    "information_state gives different results",
                    f"In {shown(trace.state)} it gave {shown(information)}, and then a value that "
                    "is not equal to that. Build it from tuples, NamedTuples or frozen classes.",
                    trace,
                )
            return
        if first.state != trace.state:
            self._ambiguous[information] = first
        self._compare(information, first, trace)
        with suppress(Exception):  # it need work only for the mover
            self._compare_while_waiting(first, trace)

    def _information(self, trace: Trace) -> Hashable:
        with errors_as_faults("A bad information state", trace, "information_state"):
            information = self._rules.information(trace.state)
            require_hashable("information state", information)
        return information

    def _compare(self, information: Hashable, first: Trace, trace: Trace) -> None:
        both = f"The information state is {shown(information)} in both"
        if first.player != trace.player:
            detail = f"{both}, for seats {first.player} and {trace.player}. Put the seat in it."
            raise Fault(f"{_DIFFER} mover", detail, first, trace)
        pasts = self._last_decision(first), self._last_decision(trace)
        if pasts[0] != pasts[1]:
            one, other = (
                f"last chose {shown(each[1])} at {shown(each[0])}" if each else "has not yet moved"
                for each in pasts
            )
            detail = (
                f"{both}. But in one the player {one}, and in the other {other}. Put in it all "
                "that the player has seen and done, in order."
            )
            raise Fault("An information state forgets the past", detail, first, trace)
        if set(first.legal) != set(trace.legal):
            detail = (
                f"{both}, but the actions are {shown(first.legal)} and {shown(trace.legal)}. "
                "Players can see what they may do, so put in it all that decides the actions."
            )
            raise Fault(f"{_DIFFER} legal actions", detail, first, trace)

    def _compare_while_waiting(self, first: Trace, trace: Trace) -> None:
        """What a player cannot tell apart now, they could not tell apart a move ago either."""
        if self._seen_while_waiting or first.length != trace.length:
            return
        seat, earlier = trace.player, [each.parent for each in (first, trace) if each.parent]
        while earlier and all(each.state.player == CHANCE for each in earlier):
            earlier = [each.parent for each in earlier if each.parent]
        if earlier and earlier[0].state.player == earlier[1].state.player not in (CHANCE, seat):
            one, other = (self._rules.information_function(each.state, seat) for each in earlier)
            if one != other:
                self._seen_while_waiting = (
                    f"While it waits, seat {seat} sees something that it does not at its turn: "
                    f"{first_difference('information', one, other)}. See that information_state "
                    "uses player, and not state.player."
                )

    def _last_decision(self, trace: Trace) -> tuple[Hashable, Any] | None:
        """What the mover knew at their turn before this one, and what they chose there."""
        later = trace
        while (earlier := later.parent) is not None:
            if earlier.state.player == trace.player:
                return self._information(earlier), later.move
            later = earlier
        return None

    def _draw(self, rules: HiddenRules[Any, Any], trace: Trace, seed: int) -> Any:
        with errors_as_faults(_MISFIT, trace, "determinize"):
            world = rules.checked_world(rules.information(trace.state), trace.state.player, seed)
            rules.check_state(world)
        return world

    def _check_world(self, rules: HiddenRules[Any, Any], trace: Trace) -> None:
        known, seed = self._information(trace), self._rng.randrange(1, MODULUS)
        world, again = self._draw(rules, trace, seed), self._draw(rules, trace, seed)
        gave = f"For {shown(known)} it gave {shown(world)}"
        if world != again:
            detail = f"{gave}, and then {shown(again)}. Draw only from the rng that it is given."
            raise Fault("determinize gives different results", detail, trace)
        self._worlds[world] = known
        try:
            actions = rules.legal_actions(world)
            if len(self._worlds) <= _WORLDS_PLAYED:
                self._play_out(world)
        except Exception as error:
            detail = f"Play from it raised {shown(error)}. {gave}."
            raise Fault(_MISFIT, detail, trace) from (
                None if isinstance(error, RulesError) else error
            )
        if set(actions) != set(trace.legal):
            detail = (
                f"{gave}, whose actions are {shown(actions)} and not {shown(trace.legal)}. Put all "
                "that decides the actions in the information state."
            )
            raise Fault(f"{_DIFFER} legal actions", detail, trace)

    def _play_out(self, state: Any) -> None:
        rules, rng = self._rules, self._rng
        for _ in range(_LONGEST_PLAYOUT):
            if rules.is_terminal(state):
                rules.payoff(state, 0)
                return
            is_chance = rules.mover(state) == CHANCE
            move = roll(rules, state, rng) if is_chance else rng.choice(rules.legal_actions(state))
            state = rules.apply(state, move)

    def vary(self, ending: Trace) -> int:
        """Change one move of a game, or swap two of one seat's. Gives the steps that it took."""
        history, moves = ending.history(), list(ending.moves)
        if not moves:
            return 1
        place = self._rng.randrange(len(moves))
        trace = history[place]
        own = [n for n in range(place + 1, len(moves)) if history[n].player == trace.player]
        if own and self._rng.random() < 0.5:
            other = self._rng.choice(own[:3])
            moves[place], moves[other] = moves[other], moves[place]
        else:
            moves[place] = self._rng.choice(trace.legal)
        for move in moves[place:]:
            if move not in trace.legal or (following := self._after(trace, move)) is None:
                break
            if (trace := following).player != CHANCE:
                self.check(trace)
        return 1 + trace.length - place

    def _after(self, parent: Trace, move: Any) -> Trace | None:
        """None if the game ends. Its other faults are for the other checks to find."""
        rules, trace = self._rules, parent.then(move)
        with suppress(Exception):
            trace.state = state = rules.apply(parent.state, move)
            if not rules.is_terminal(state):
                trace.player, trace.legal = rules.mover(state), rules.possible_moves(state)
                return trace
        return None

    def finish(self, endings: Sequence[Trace], all_states: Container[Any] | None) -> Iterator[str]:
        """The checks that come after all the games. Yields notes. `all_states` may be unknown."""
        yield from self._notes_on_other_seats(endings)
        if (rules := self._hidden) is None:
            yield "ISMCTS would need a method determinize(information, rng), which the game lacks."
            return
        began, reached = monotonic(), 0
        for trace in sorted(self._some(self._sets.values(), _SETS_DRAWN), key=attrgetter("length")):
            if monotonic() - began > _DRAWING_SECONDS:
                yield f"determinize is slow, so it was tried only up to move {reached}."
                break
            self._check_world(rules, trace)
            reached = trace.length
        ambiguous = [each for each in self._ambiguous.values() if each.length <= reached]
        for seat in range(rules.players):
            self._check_variety(rules, [each for each in ambiguous if each.player == seat])
        if not ambiguous:
            self._check_variety(rules, [t for t in self._sets.values() if t.length <= reached])
        if all_states is None:
            yield from self._dealt_twice(rules, endings, reached)
            return
        for world, information in self._worlds.items():
            if world not in all_states:
                yield (
                    f"For {shown(information)}, determinize gave {shown(world)}, which play never "
                    "reaches. See that it deals nothing twice, and nothing that has been ruled "
                    "out. It may leave out a hidden part of the past that no longer matters."
                )
                break

    def _dealt_twice(
        self, rules: HiddenRules[Any, Any], endings: Sequence[Trace], latest: int
    ) -> Iterator[str]:
        """Look for two places that often hold the same thing in drawn states, but never in play.

        It takes one state from each game, so that the samples are independent.
        """
        in_play: set[tuple[str, str]] = set()
        real: set[Any] = set()  # what true states hold, so not a placeholder for a hidden past
        drawn: defaultdict[tuple[str, str], list[Any]] = defaultdict(list)
        deadline = monotonic() + _DRAWING_SECONDS / 2
        for ending in self._some(endings, _GAMES_COMPARED):
            if monotonic() > deadline:
                break
            turns = [t for t in ending.history()[: latest + 1] if t.player not in (None, CHANCE)]
            for trace in self._some(turns, 1):
                in_play.update(_repeats(places := _places(trace.state)))
                real.update(places)
                world = self._draw(rules, trace, self._rng.randrange(1, MODULUS))
                for pair, part in _repeats(_places(world)).items():
                    drawn[pair].append(part)
        for (one, other), repeated in sorted(drawn.items(), key=lambda pair: -len(pair[1])):
            parts = [part for part in repeated if part in real]
            if len(parts) >= _BEYOND_LUCK and (one, other) not in in_play:
                where = f"twice in {one}" if one == other else f"in both {one} and {other}"
                yield (
                    f"determinize gave a state with {shown(parts[0], 60)} {where}. Nothing was "
                    "repeated like that in play. See that it deals nothing twice, unless that only "
                    "stands in for a hidden part of the past."
                )
                return

    def _check_variety(self, rules: HiddenRules[Any, Any], traces: Sequence[Trace]) -> None:
        for trace in self._some(traces, _SETS_DRAWN_OFTEN):
            seeds = (self._rng.randrange(1, MODULUS) for _ in range(_MANY_DRAWS))
            if len({self._draw(rules, trace, seed) for seed in seeds}) > 1:
                return
        if traces:
            raise Fault(
                "determinize never gives a different state",
                f"It always gave the same one for {shown(self._information(traces[-1]))}, and "
                "likewise for all else that was tried. Draw what is hidden from the rng. Leave out "
                "of information_state whatever the player cannot see.",
                traces[-1],
            )

    def _some(self, traces: Collection[Trace], most: int) -> list[Trace]:
        return self._rng.sample(list(traces), min(len(traces), most))

    def _notes_on_other_seats(self, endings: Sequence[Trace]) -> Iterator[str]:
        """Engines ask only about the mover. `play` also shows each person the finished game."""
        rules = self._rules
        if self._seen_while_waiting:
            yield self._seen_while_waiting
        try:
            views = [
                {rules.information_function(ending.state, seat) for seat in range(rules.players)}
                for ending in endings
                if ending.player is None
            ]
        except Exception as error:
            yield f"At the end of a game, information_state raised {shown(error)}."
            return
        with suppress(Exception):
            views += [
                {rules.information_function(trace.state, seat) for seat in range(rules.players)}
                for trace in self._some(self._sets.values(), _SETS_DRAWN_OFTEN)
            ]
            if rules.players > 1 and all(len(each) == 1 for each in views):
                yield "information_state gave every seat the same. See that it uses player."


def _places(state: Any) -> dict[Any, Counter[str]]:
    """All that a state holds, and how often each thing is in each place."""
    places: defaultdict[Any, Counter[str]] = defaultdict(Counter)
    for place, part in _parts(state, "state", _DEEPEST_PART):
        with suppress(TypeError):  # it is not hashable
            places[part][place] += 1
    return places


def _repeats(places: dict[Any, Counter[str]]) -> dict[tuple[str, str], Any]:
    """Each pair of places that hold the same thing, and that thing."""
    repeats: dict[tuple[str, str], Any] = {}
    for part, counts in places.items():
        repeats |= {(place, place): part for place, count in counts.items() if count > 1}
        repeats |= dict.fromkeys(combinations(sorted(counts), 2), part)
    return repeats


def _parts(value: Any, place: str, depth: int) -> Iterator[tuple[str, Any]]:
    """All that a value holds. The items of a collection share one place, as "state.hands[:]"."""
    if fields := getattr(value, "__match_args__", ()):  # a NamedTuple, dataclass or attrs class
        inner = [(f".{name}", getattr(value, name, None)) for name in fields]
    elif isinstance(value, tuple | frozenset):
        inner = [("[:]", item) for item in value]
        if isinstance(value, tuple) and len(value) == 2:  # it may be a seat and a card
            inner += [("[0]", value[0]), ("[1]", value[1])]
    else:
        return
    for step, part in inner:
        if not (part is None or (isinstance(part, Sized) and len(part) == 0)):  # these are no cards
            yield place + step, part
            if depth > 1:
                yield from _parts(part, place + step, depth - 1)
