"""Checking a game's hooks: the optional members that it may add to the five required ones.

Action names, `sample` and the keys can be checked in each state as it is met. `ValueCheck` runs
afterwards, as it has to search: it solves states without the hooks, and sees whether `bounds`,
`candidates`, `key` and `future_key` agree with the true values.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import permutations
from random import Random
from typing import Any

from attrs import frozen

from gamesearch.budget import Budget
from gamesearch.engines.alphabeta.engine import AlphaBetaSearch
from gamesearch.engines.alphabeta.pvs import PVS
from gamesearch.engines.base import Halt, Meter
from gamesearch.engines.root import Score
from gamesearch.errors import LimitError, shown
from gamesearch.protocols import CHANCE
from gamesearch.rules import Rules, action_name, fitting_method, optional_method, require_hashable
from gamesearch.testing.faults import (
    SHARED_FUTURE_KEY,
    SHARED_KEY,
    UNSOUND_BOUNDS,
    UNSOUND_CANDIDATES,
    Fault,
    Trace,
    difference,
    errors_as_faults,
    tolerance,
)
from gamesearch.values import LOSS, WIN

# `sample` is rolled many times for the first few sets of odds, and less as more states are met.
_MANY_ROLLS, _ODDS_WITH_MANY = 15_000, 4
_SOME_ROLLS, _STATES_WITH_SOME = 200, 150
_FEW_ROLLS = 4
_FALSE_ALARM = 1e-12  # at most this is the probability that a fair count is called unfair

_TABLE_SIZE, _NODES_PER_PROOF, _DEEPEST_PROOF = 200_000, 1_500, 200
_MOST_UNSOLVED = 3  # in one game, after which its earlier states are not tried


def check_names(game: object, trace: Trace, actions: Sequence[Any]) -> None:
    """Each action needs a name of its own, and `parse_action` must read that name back."""
    kind, state = "A name that does not parse back", trace.state
    parse = optional_method(game, "parse_action")
    with errors_as_faults(kind, trace, "action_name"):
        tried = trace.legal if parse is None else actions  # only parsing is slow
        named = [(action_name(game, state, action), action) for action in tried]
    first: dict[str, Any] = {}
    for name, action in named:
        if first.setdefault(name, action) != action:
            raise Fault(
                kind,
                f"In {shown(state)}, {shown(first[name])} and {shown(action)} are both named "
                f"{shown(name)}. Make action_name give each action a name of its own.",
                trace,
            )
    if parse is None:
        return
    for name, action in named:
        said = f"In {shown(state)}, the action {shown(action)} is named {shown(name)}, for which"
        mend = "Make parse_action read what action_name (by default, str) writes."
        try:
            parsed = parse(state, name)
        except Exception as error:
            raise Fault(
                kind, f"{said} parse_action raised {shown(error)}. {mend}", trace
            ) from error
        if parsed != action:
            raise Fault(kind, f"{said} parse_action gave {shown(parsed)}. {mend}", trace)


class SampleCheck:
    """`sample` must draw only from its `rng`, and with the odds that `outcomes` gives."""

    def __init__(self, rules: Rules[Any, Any], rng: Random) -> None:
        self._rules, self._rng, self._states = rules, rng, 0
        self.function: Any = optional_method(rules.game, "sample")
        self._pooled: dict[object, Counter[Any]] = {}  # all the rolls that share a set of odds

    def check(self, trace: Trace) -> None:
        if self.function is None:
            return
        self._states += 1
        if early := self._states <= _STATES_WITH_SOME:
            seed = self._rng.getrandbits(32)
            if self.roll(trace, 10, Random(seed)) != self.roll(trace, 10, Random(seed)):
                raise Fault(
                    "sample ignores its rng",
                    f"In {shown(trace.state)} it gave different outcomes for equal seeds, so a "
                    "game could not be played again. Draw only from the rng that it is given.",
                    trace,
                )
        if not self._rules.has_chance:
            return
        odds = dict(zip(trace.legal, trace.odds, strict=True))
        pool, count = frozenset(odds.items()), _SOME_ROLLS if early else _FEW_ROLLS
        if pool not in self._pooled and len(self._pooled) < _ODDS_WITH_MANY:
            count = _MANY_ROLLS
        rolled = Counter(self.roll(trace, count, self._rng))
        _check_frequencies(trace, odds, rolled, "")
        self._pooled.setdefault(pool, Counter()).update(rolled)
        _check_frequencies(trace, odds, self._pooled[pool], " and the states with the same odds")

    def roll(self, trace: Trace, count: int, rng: Random) -> list[Any]:
        with errors_as_faults("sample disagrees with outcomes", trace, "sample"):
            rolls = [self.function(trace.state, rng) for _ in range(count)]
            require_hashable("outcome", rolls[0])
        return rolls


def _check_frequencies(
    trace: Trace, odds: dict[Any, float], rolled: Counter[Any], also: str
) -> None:
    rolls = rolled.total()
    for outcome in [*rolled, *odds]:
        share, expected = rolled[outcome] / rolls, odds.get(outcome, 0.0)
        if expected == 0 or _chernoff_bound(rolls, share, expected) < _FALSE_ALARM:
            raise Fault(
                "sample disagrees with outcomes",
                f"In {shown(trace.state)}{also}, sample gave {shown(outcome)} in "
                f"{rolled[outcome]:,} of {rolls:,} rolls ({share:.1%}), but outcomes gives it the "
                f"probability {expected:.1%}. Engines plan by outcomes and the referee rolls by "
                "sample, so make them agree, or leave sample out.",
                trace,
            )


def _chernoff_bound(rolls: int, share: float, expected: float) -> float:
    """A bound on the probability that fair rolls stray from `expected` as far as `share` does."""
    pairs = (share, expected), (1 - share, max(1 - expected, 1e-12))
    return math.exp(-rolls * sum(seen * math.log(seen / due) for seen, due in pairs if seen > 0))


class KeyCheck:
    """Finds key collisions: unequal states with one key. They must agree in mover and estimate."""

    member = "key"

    def __init__(self, rules: Rules[Any, Any]) -> None:
        # With a running score, `rules.key` is the game's `future_key`.
        self._rules, self._function = rules, optional_method(rules.game, self.member)
        self._latest: dict[Any, Trace] = {}
        self.collisions: list[Collision] = []  # `ValueCheck` compares their values

    def check(self, trace: Trace) -> None:
        if self._function is None:
            return
        with errors_as_faults(f"A bad {self.member}", trace, self.member):
            key = self._function(trace.state)
            require_hashable(self.member, key)
        earlier, self._latest[key] = self._latest.get(key), trace
        if earlier is not None:
            self.collisions.append(self._compared(key, earlier, trace))

    def _compared(self, key: object, one: Trace, other: Trace) -> "Collision":
        collision = Collision(key, one, other)
        if found := difference(self._rules, one, other):
            raise collision.fault(*found)
        return collision


class FutureKeyCheck(KeyCheck):
    """The same for `future_key`, whose states must agree once `utility_so_far` is taken off."""

    member = "future_key"

    def check(self, trace: Trace) -> None:
        if self._rules.has_running_score:
            self._earned(trace)
            super().check(trace)

    def _earned(self, trace: Trace) -> list[float]:
        with errors_as_faults("A bad utility_so_far", trace, "utility_so_far"):
            return [self._rules.earned(trace.state, seat) for seat in range(self._rules.players)]

    def _compared(self, key: object, one: Trace, other: Trace) -> "Collision":
        earned = list(zip(self._earned(one), self._earned(other), strict=True))
        collision, rules = Collision(key, one, other, earned), self._rules
        if one.player != other.player:
            raise collision.fault("mover", f"the players {one.player} and {other.player}")
        for seat, (first, second) in enumerate(zip(one.values, other.values, strict=True)):
            lead = collision.lead(seat)
            # AlphaBeta shares a squashed estimate only between states with the same score.
            shared = rules.estimates_add_up or lead == 0
            if shared and abs(first - second - lead) > tolerance(rules):
                found = f"the estimates {first:.10g} and {second:.10g} for player {seat}"
                raise collision.fault("estimate", found, seat)
        return collision


@frozen
class Collision:
    """Two unequal states that share a `key`, or if `earned` is given, a `future_key`."""

    key: object
    one: Trace
    other: Trace
    earned: Sequence[tuple[float, float]] = ()  # for each seat, the two states' `utility_so_far`

    @property
    def member(self) -> str:
        return "future_key" if self.earned else "key"

    def lead(self, seat: int) -> float:
        """How much more the first state should be worth than the second."""
        return self.earned[seat][0] - self.earned[seat][1] if self.earned else 0.0

    def fault(self, aspect: str, found: str, seat: int | None = None) -> Fault:
        mend = f"Put what tells them apart into the {self.member}, or leave {self.member} out."
        if self.earned and seat is not None:
            first, second = self.earned[seat]
            found += f", while utility_so_far gives {first:.10g} and {second:.10g}"
            whole = "utility" if aspect == "value" else "the evaluator"
            mend = (
                "What is left when that is taken off must be the same. Make sure that "
                f"{whole} counts all of utility_so_far, from the viewpoint of `player`, and that "
                "the future_key holds all else that matters."
            )
        return Fault(
            f"{SHARED_FUTURE_KEY if self.earned else SHARED_KEY} {aspect}",
            f"{shown(self.one.state)} and {shown(self.other.state)} have the {self.member} "
            f"{shown(self.key)}, but {found}. {mend}",
            self.one,
            self.other,
        )


def check_repetition_keys(rules: Rules[Any, Any], trace: Trace) -> None:
    """A move adds its own key at the end. It may drop earlier ones, but cannot add to them."""
    kind = "Bad repetition_keys"
    with errors_as_faults(kind, trace, "repetition_keys"):
        keys = list(rules.repetition_keys(trace.state))
        for key in keys:
            require_hashable("repetition key", key)
        if trace.parent is None:
            return
        before = list(rules.repetition_keys(trace.parent.state))
    if added := Counter(keys[:-1]) - Counter(before):
        raise Fault(
            kind,
            f"repetition_keys gave {shown(before)}, and after {shown(trace.move)} it gave "
            f"{shown(keys)}, so the earlier positions have gained {shown(next(iter(added)))}. "
            "Let each position keep its key, and give the state's own key once, last.",
            trace,
        )


def unused_members(rules: Rules[Any, Any], states: Iterable[Trace]) -> Iterator[str]:
    """Notes on members that do an engine no good. They may be there for some other purpose."""
    pair = {"utility_so_far": ("state", "player"), "future_key": ("state",)}
    for (name, arguments), (partner, wanted) in permutations(pair.items()):
        if fitting_method(rules.game, name, len(arguments)) and not rules.has_running_score:
            yield (
                f"The game has {name} but no method {partner}({', '.join(wanted)}). Engines use "
                "the two only together."
            )
    if rules.has_repetition_keys and all(
        len(rules.repetition_keys(trace.state)) == 1 for trace in states
    ):
        yield "repetition_keys never gave an earlier position, so an engine would see no repeats."


@frozen
class _Proof:
    """The true value lies from `low` to `high`. If it is a win, that takes `depth` decisions."""

    low: float
    high: float
    depth: int

    def __str__(self) -> str:
        if self.low == self.high:
            return f"{self.low:.6g}"
        return f"from {self.low:.6g} to {self.high:.6g}"


class ValueCheck:
    """Compares the hooks with what alpha-beta proves without them, in at most `nodes` nodes."""

    def __init__(self, rules: Rules[Any, Any], nodes: int) -> None:
        self._rules, self._without_hooks = rules, Rules(rules.game)
        self._kernel = PVS(self._without_hooks, _TABLE_SIZE, star2=False)
        self._meter = Meter(Budget(nodes=nodes), None)
        self._tolerance = tolerance(rules)
        self._proofs: dict[tuple[Any, int], _Proof] = {}
        self._checked: dict[Any, bool] = {}  # for each state, whether it was solved
        self.solved = 0

    def check_all(
        self, endings: list[Trace], states: Iterable[Trace], collisions: list[Collision]
    ) -> None:
        """Late states go first: they are the cheapest to solve, and help to solve earlier ones."""
        meter, more_to_check = self._meter, self._rules.has_bounds or self._rules.ordered
        with meter.allowing(meter.room // 3 if more_to_check else None):
            for pair in sorted(collisions, key=lambda it: -min(it.one.length, it.other.length)):
                if meter.room > 0:
                    self.check_collision(pair)
        if not more_to_check:
            return
        for ending in endings:
            unsolved = 0
            for trace in reversed(ending.history()):
                if unsolved < _MOST_UNSOLVED and meter.room > 0:
                    unsolved += not self.check_state(trace)
        for trace in sorted(states, key=lambda trace: -trace.length):
            if meter.room > 0:
                self.check_state(trace)

    def check_collision(self, pair: Collision) -> None:
        """For every seat, the two states must have the same value, but for any running score."""
        for seat in range(self._rules.players):
            first, second = (self._prove(each, each.state, seat) for each in (pair.one, pair.other))
            low, high = second.low + pair.lead(seat), second.high + pair.lead(seat)
            if max(first.low, low) > min(first.high, high) + self._tolerance:
                found = f"their values for player {seat} are {first} and {second}"
                raise pair.fault("value", found, seat)
            if first.high - first.low > self._tolerance:
                return
        self.solved += 1

    def check_state(self, trace: Trace) -> bool:
        """Check `bounds` and `candidates`. Gives False if the state could not be solved."""
        if trace.player is None or trace.state in self._checked:
            return self._checked.get(trace.state, True)
        if self._rules.has_bounds:
            for seat in range(self._rules.players):
                self._check_bounds(trace, seat)
        if self._rules.ordered and trace.player != CHANCE:
            self._check_candidates(trace, trace.player)
        proof = self._prove(trace, trace.state, max(trace.player, 0))
        solved = self._checked[trace.state] = proof.high - proof.low <= self._tolerance
        self.solved += solved
        return solved

    def _check_bounds(self, trace: Trace, seat: int) -> None:
        rules, state = self._rules, trace.state
        low, high = map(rules.as_utility, rules.bounds(state, seat))
        if (low, high) == (rules.bottom, rules.top):
            return
        proof = self._prove(trace, state, seat)
        if max(low, proof.low) > min(high, proof.high) + self._tolerance:
            raise Fault(
                UNSOUND_BOUNDS,
                f"bounds gave ({low:.6g}, {high:.6g}) for player {seat} in {shown(state)}, but "
                f"with best play the value is {proof}. Give only what is certain, from the "
                "viewpoint of `player`. A guess belongs in the evaluator.",
                trace,
            )

    def _check_candidates(self, trace: Trace, seat: int) -> None:
        rules, state = self._rules, trace.state
        candidates = rules.legal_options(state)
        dropped = [action for action in trace.legal if action not in candidates]
        if not dropped or (best := self._prove(trace, state, seat)).low == rules.bottom:
            return

        def after(action: Any) -> _Proof:
            return self._prove(trace, rules.apply(state, action), seat)

        def wins_in_time(action: Any) -> bool | None:
            score = self._search(trace, rules.apply(state, action), seat, best.depth - 1)
            return None if score is None else score.value == WIN

        if best.low == rules.top:
            if any(wins_in_time(action) is not False for action in candidates):
                return
            better = next((action for action in dropped if wins_in_time(action)), dropped)
            loss = f"which wins at depth {best.depth}, and kept no action that wins as quickly"
        else:
            if any(after(action).high >= best.low - self._tolerance for action in candidates):
                return
            better = max(dropped, key=lambda action: after(action).low)
            loss = f"which is worth {best}, and kept only worse actions"
        raise Fault(
            UNSOUND_CANDIDATES,
            f"In {shown(state)}, candidates gave {shown(candidates)}. It dropped {shown(better)}, "
            f"{loss}. Always keep a best action, and in a won position a quickest win. A guess "
            "belongs in the engine's shortlist=.",
            trace,
        )

    def _prove(self, trace: Trace, state: Any, seat: int) -> _Proof:
        """Narrow down the value by iterative deepening. A failure is blamed on `trace`."""
        if (state, seat) not in self._proofs:
            low, high, depth = LOSS, WIN, -1
            with self._meter.allowing(_NODES_PER_PROOF):
                while low < high and depth < _DEEPEST_PROOF:
                    if (score := self._search(trace, state, seat, depth + 1)) is None:
                        break
                    low, high, depth = max(low, score.lower), min(high, score.upper), depth + 1
            low, high = map(self._rules.as_utility, (low, high))
            self._proofs[state, seat] = _Proof(low, high, depth)
        return self._proofs[state, seat]

    def _search(self, trace: Trace, state: Any, seat: int, depth: int) -> Score | None:
        """One alpha-beta search, or None if it runs out of nodes."""
        rules, meter = self._without_hooks, self._meter
        with (
            errors_as_faults("A fault a few moves on", trace, "a search from here"),
            suppress(Halt, LimitError),
            meter.allowing(_NODES_PER_PROOF),
        ):
            return AlphaBetaSearch(rules, meter, state, seat, self._kernel).score(state, depth)
        return None
