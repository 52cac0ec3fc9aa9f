"""The checks that are made at every state and every move, without looking ahead.

`StateCheck` makes each move twice, to see that the rules repeat themselves and leave their input
alone, and then asks them all about the new state. `_EqualityCheck` compares that state with earlier
ones. Engines treat equal states as one, so these must behave alike and have the same hash.
"""

import copy
from collections import Counter, defaultdict, deque
from collections.abc import Callable
from contextlib import suppress
from random import Random
from typing import Any

from gamesearch.arena.referee import dealt, final_utilities
from gamesearch.errors import shown
from gamesearch.protocols import CHANCE
from gamesearch.rules import Rules, render, require_hashable
from gamesearch.testing.faults import (
    ROUNDING,
    UNSOUND_BOUNDS,
    UNSOUND_CANDIDATES,
    Fault,
    Trace,
    difference,
    errors_as_faults,
)
from gamesearch.testing.hook_checks import (
    Collision,
    FutureKeyCheck,
    KeyCheck,
    SampleCheck,
    check_names,
    check_repetition_keys,
)
from gamesearch.testing.information_checks import InformationCheck

_STATES_IN_FULL = 100  # after so many, no state is rendered, and only two names in each are parsed
_STATES_COMPARED_IN_PAIRS, _SIMILAR_STATES_KEPT = 300, 8

_MEND_EQUALITY = (
    "Engines treat equal states as one, so == and the hash must cover all that the rules and the "
    "evaluator depend on."
)
_MEND_RANDOMNESS = {
    "apply": "Keep no position in the game object, and roll no dice in apply: return a state "
    "whose player is CHANCE, and give the odds in outcomes.",
    "initial": "Keep initial() fixed, and make the deal a chance step. If you only want varied "
    "starts in matches, give them in random_start(rng).",
    "random_start": "Draw only from the rng that it is given.",
}


class StateCheck:
    """Makes the moves that it is told to, and raises a `Fault` at the first mistake."""

    def __init__(
        self, rules: Rules[Any, Any], has_evaluator: bool, is_hidden: bool, seed: int
    ) -> None:
        self.rules, self._has_evaluator, self._seed = rules, has_evaluator, seed
        self.is_hidden = is_hidden
        self._rng = Random(f"{seed} inspection")
        self.steps = 0
        self.states: dict[Any, Trace] = {}  # the first trace that reached each state
        self._keys = KeyCheck(rules), FutureKeyCheck(rules)
        self._equality = _EqualityCheck(rules, self.states)
        self._sample = SampleCheck(rules, self._rng)
        self.information = InformationCheck(rules, Random(f"{seed} information"))
        self._copies_are_equal = True

    @property
    def collisions(self) -> list[Collision]:
        return [collision for keys in self._keys for collision in keys.collisions]

    def fresh(self) -> "StateCheck":
        """A check of the same game that has seen no states yet."""
        return StateCheck(self.rules, self._has_evaluator, self.is_hidden, self._seed)

    def start(self, deal: int | None) -> Trace:
        """Begin a game, at `initial()` or at the `random_start` that `deal` seeds."""
        trace, member = Trace(deal), "initial" if deal is None else "random_start"
        with errors_as_faults("A bad start", trace, member):
            trace.state, again = dealt(self.rules.game, deal), dealt(self.rules.game, deal)
        self._check_repeatable(trace, again, member)
        return self.arrive(trace)

    def step(self, parent: Trace, move: Any) -> Trace:
        """Make a move, and check both the move and the state that it leads to."""
        trace, state = parent.then(move), parent.state
        with errors_as_faults("A bad state", trace, "apply"):
            unchanged = self._mutation_check(state, trace)
            trace.state = self.rules.apply(state, move)
            unchanged("apply")
            again = self.rules.apply(state, move)
        self._check_repeatable(trace, again, "apply")
        self._equality.check_move(parent, trace)
        return self.arrive(trace)

    def arrive(self, trace: Trace) -> Trace:
        """Check the trace's state, and fill in what the rules say of it."""
        self.steps += 1
        unchanged = self._mutation_check(trace.state, trace)
        self._ask_rules(trace, unchanged)
        first = self.states.setdefault(trace.state, trace)
        self._equality.check_state(first, trace)
        if first is trace and trace.player is not None:
            self._check_new_state(trace)
            unchanged("One of the optional members")
        if self.is_hidden and trace.player not in (None, CHANCE):
            self.information.check(trace)
            unchanged("information_state or determinize")
        if self.rules.has_repetition_keys:  # engines ask it about finished games too
            check_repetition_keys(self.rules, trace)
            unchanged("repetition_keys")
        return trace

    def _ask_rules(self, trace: Trace, unchanged: Callable[[str], None]) -> None:
        rules, state = self.rules, trace.state
        with errors_as_faults("A bad state", trace, "is_terminal"):
            over = rules.is_terminal(state)
            unchanged("is_terminal")
        if over:
            with errors_as_faults("A utility outside the range", trace, "utility"):
                trace.values = final_utilities(rules, state)
                unchanged("utility")
            return
        with errors_as_faults("A bad player", trace, "player"):
            trace.player = rules.mover(state)
        if trace.player == CHANCE:
            self._ask_outcomes(trace)
            unchanged("outcomes")
        else:
            self._ask_actions(trace, unchanged)
            unchanged("actions")
        if self._has_evaluator:
            with errors_as_faults("An estimate outside the range", trace, "the evaluator"):
                trace.values = [rules.estimate(state, seat) for seat in range(rules.players)]
                unchanged("The evaluator")

    def _ask_outcomes(self, trace: Trace) -> None:
        if self._sample.function is not None and not self.rules.has_chance:
            # With no list of the outcomes, play goes on with one that is sampled.
            trace.legal, trace.odds = self._sample.roll(trace, 1, self._rng), [1.0]
            return
        odds: dict[Any, float] = defaultdict(float)
        with errors_as_faults("Bad probabilities", trace, "outcomes"):
            for outcome, probability in self.rules.outcomes(trace.state):
                require_hashable("outcome", outcome)
                if probability > 0:
                    odds[outcome] += float(probability)
        trace.legal, trace.odds = list(odds), list(odds.values())

    def _ask_actions(self, trace: Trace, unchanged: Callable[[str], None]) -> None:
        with errors_as_faults("Unusable actions", trace, "actions"):
            actions = self.rules.actions(trace.state)
            unchanged("actions")  # before a second call can change it back
            empty = actions is None or (hasattr(actions, "__len__") and len(actions) == 0)
        kind = "A live state with no actions" if empty else "Unusable actions"
        with errors_as_faults(kind, trace, "actions"):
            trace.legal = self.rules.legal_actions(trace.state)
        _check_no_repeats(trace, "actions", trace.legal)

    def _check_new_state(self, trace: Trace) -> None:
        """The checks that are made only once for each unfinished state."""
        rules, state, in_full = self.rules, trace.state, len(self.states) <= _STATES_IN_FULL
        for keys in self._keys:
            keys.check(trace)
        if trace.player == CHANCE:
            self._sample.check(trace)
        else:
            with errors_as_faults("Unusable actions", trace, "actions"):
                again = rules.legal_actions(state)
            if again != trace.legal:
                raise Fault(
                    "actions gives different results",
                    f"In {shown(state)} it gave {shown(trace.legal)}, and then {shown(again)}. "
                    "Give the same actions in the same order. To vary play, pass the engine rng=.",
                    trace,
                )
            if rules.ordered:
                with errors_as_faults(UNSOUND_CANDIDATES, trace, "candidates"):
                    _check_no_repeats(trace, "candidates", rules.legal_options(state))
            actions = trace.legal if in_full else self._rng.choices(trace.legal, k=2)
            check_names(rules.game, trace, actions)
        if rules.has_bounds:
            with errors_as_faults(UNSOUND_BOUNDS, trace, "bounds"):
                for seat in range(rules.players):
                    rules.bounds(state, seat)
        if in_full:
            with errors_as_faults("A bad state", trace, "render"):
                render(rules.game, state)

    def _check_repeatable(self, trace: Trace, again: Any, member: str) -> None:
        """`member` gave the trace's state, and on a second call `again`. They must be equal."""
        state = trace.state
        with errors_as_faults("A broken hash", trace, "the state's __hash__"):
            require_hashable("state", state)
        with errors_as_faults("A bad state", trace, member):
            self.rules.check_state(state)
        with errors_as_faults("A bad state", trace, "the state's __eq__"):
            equal = bool(state == again)
        if equal:
            return _check_same_hash(again, trace)
        if not any("__eq__" in vars(cls) for cls in type(state).__mro__[:-1]):
            raise Fault(
                "A broken hash and ==",
                f"{member} gives different results for the same arguments, as a "
                f"{type(state).__name__} equals only itself. Use a NamedTuple or a frozen class, "
                "or define __eq__ and __hash__.",
                trace,
            )
        raise Fault(
            f"{member} gives different results",
            f"For the same arguments it gave {shown(state)}, and then {shown(again)}. "
            + _MEND_RANDOMNESS[member],
            trace,
        )

    def _mutation_check(self, state: Any, trace: Trace) -> Callable[[str], None]:
        """Give a function that blames a member if `state` has changed, other than in a cache."""
        saved, code, text = self._equal_copy(state), hash(state), shown(state, 10_000)

        def unchanged(member: str) -> None:
            # Comparing reprs is slow, so it is done only for the member that is usually to blame.
            altered = member == "apply" and shown(state, 10_000) != text
            if altered or hash(state) != code or (saved is not None and saved != state):
                raise Fault(
                    f"{member} changed its input",
                    f"The state was {text[:300]}, and is now {shown(state)}. Engines keep the "
                    "states that they have seen, so never change one: copy it, lists inside it "
                    "too, or make it of tuples.",
                    trace,
                )

        return unchanged

    def _equal_copy(self, state: Any) -> Any:
        if self._copies_are_equal:
            with suppress(Exception):
                if (saved := copy.deepcopy(state)) == state:
                    return saved
            self._copies_are_equal = False
        return None


class _EqualityCheck:
    """Equal states must have the same hash, and the rules must treat them alike."""

    def __init__(self, rules: Rules[Any, Any], states: dict[Any, Trace]) -> None:
        self._rules, self._states = rules, states
        self._successors: dict[tuple[Trace, Any], Trace] = {}
        self._similar: dict[object, deque[Trace]] = {}
        # For each trace, a hash of its moves that does not depend on their order.
        self._move_hashes: dict[Trace | None, int] = defaultdict(int)

    def check_move(self, parent: Trace, trace: Trace) -> None:
        """The same move, made in equal states, must lead to equal states."""
        earlier = self._successors.setdefault((self._states[parent.state], trace.move), trace)
        if earlier is trace or earlier.state == trace.state:
            return
        both = f"{shown(earlier.state)}, and then {shown(trace.state)}"
        if (earlier.deal, earlier.moves) == (trace.deal, trace.moves):
            raise Fault(
                "apply gives different results",
                f"The same moves gave {both}. Keep no position in the game object, and roll no "
                "dice in apply.",
                trace,
            )
        raise Fault(
            "Equal states differ in their future",
            f"Played in two states that equal {shown(parent.state)}, {shown(trace.move)} "
            f"gave {both}. {_MEND_EQUALITY}",
            earlier,
            trace,
        )

    def check_state(self, first: Trace, trace: Trace) -> None:
        """The rules must say the same of a state as they did when `first` reached it."""
        self._move_hashes[trace] = self._move_hashes[trace.parent] + hash((trace.move, 0)) ** 2
        if first is trace:
            self._check_really_new(trace)
        elif found := difference(self._rules, first, trace) or self._other_moves(first, trace):
            raise Fault(
                f"Equal states differ in {found[0]}",
                f"{shown(first.state)} equals {shown(trace.state)}, but they have {found[1]}. "
                + _MEND_EQUALITY,
                first,
                trace,
            )

    def _other_moves(self, one: Trace, other: Trace) -> tuple[str, str] | None:
        """Like `difference`, but for the legal moves and their odds."""
        if other.player == CHANCE and not self._rules.has_chance:
            return None  # each has just one outcome, which was sampled
        if set(one.legal) != set(other.legal):
            return "actions", f"{shown(one.legal)} and {shown(other.legal)}"
        if other.player == CHANCE:
            first, second = (dict(zip(each.legal, each.odds, strict=True)) for each in (one, other))
            if any(abs(first[outcome] - second[outcome]) > ROUNDING for outcome in first):
                return "odds", f"{shown(first)} and {shown(second)}"
        return None

    def _check_really_new(self, trace: Trace) -> None:
        """A broken hash hides an equal state from a dict, so try == on the likeliest states."""
        same_moves = "moves", self._move_hashes[trace]
        same_answers = trace.player, hash((*trace.legal, *trace.values))
        groups = [
            self._similar.setdefault(group, deque(maxlen=_SIMILAR_STATES_KEPT))
            for group in (same_moves, same_answers)
        ]
        early = self._states.values() if len(self._states) <= _STATES_COMPARED_IN_PAIRS else ()
        with errors_as_faults("A bad state", trace, "the state's __eq__"):
            for other in (*early, *groups[0], *groups[1]):
                if other is not trace and other.state == trace.state:
                    _check_same_hash(other.state, other, trace)
        for group in groups:
            group.append(trace)


def _check_same_hash(equal: Any, *traces: Trace) -> None:
    """`equal` equals the state of the last trace, and so must have its hash."""
    if hash(state := traces[-1].state) != hash(equal):
        raise Fault(
            "A broken hash",
            f"{shown(equal)} and {shown(state)} are equal, but their hashes differ. "
            "Hash only what == compares, or let a NamedTuple or a frozen class do both.",
            *traces,
        )


def _check_no_repeats(trace: Trace, member: str, actions: list[Any]) -> None:
    if len(set(actions)) < len(actions):
        ((action, count),) = Counter(actions).most_common(1)
        raise Fault(
            "A repeated action",
            f"{member} gave {shown(action)} {count} times in {shown(trace.state)}. Give each "
            "action once: a repeat is searched again, and is likelier in random play.",
            trace,
        )
