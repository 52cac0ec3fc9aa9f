"""The checks of one state, and of one move."""

import copy
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from random import Random
from typing import Any

from gamesearch.arena.starts import dealt
from gamesearch.errors import shown
from gamesearch.protocols import CHANCE
from gamesearch.rules import Rules, render, require_hashable
from gamesearch.testing.dice import Dice
from gamesearch.testing.likeness import Likeness
from gamesearch.testing.names import check_names
from gamesearch.testing.visits import Fault, Visit, blaming
from gamesearch.values import clamp

_STATES_NAMED_IN_FULL = 100
_NAMES_TRIED = 2  # in each later state


class Inspector:
    """Makes moves, and checks all that can be checked without looking ahead."""

    def __init__(self, rules: Rules[Any, Any], evaluates: bool, seed: int) -> None:
        self.rules = rules
        self.likeness = Likeness(rules)
        self.steps = 0
        self._evaluates = evaluates
        self._rng = Random(f"{seed} inspection")
        self._dice = Dice(rules, self._rng)
        self._copies = True

    def start(self, deal: int | None) -> Visit:
        visit, member = Visit(deal), "initial" if deal is None else "random_start"
        with blaming("A bad start", visit, member):
            visit.state, again = dealt(self.rules.game, deal), dealt(self.rules.game, deal)
        self._check_repeatable(visit, again, member)
        return self.arrive(visit)

    def step(self, parent: Visit, move: Any) -> Visit:
        visit, state = parent.then(move), parent.state
        with blaming("A bad state", visit, "apply"):
            unchanged = self._guard(state, visit)
            visit.state = self.rules.apply(state, move)
            unchanged("apply")
            again = self.rules.apply(state, move)
        self._check_repeatable(visit, again, "apply")
        self.likeness.compare_sequels(visit)
        return self.arrive(visit)

    def arrive(self, visit: Visit) -> Visit:
        self.steps += 1
        unchanged = self._guard(visit.state, visit)
        self._read(visit, unchanged)
        if self.likeness.meet(visit) and visit.player is not None:
            self._check_members(visit)
            unchanged("One of the optional members")
        return visit

    def _read(self, visit: Visit, unchanged: Callable[[str], None]) -> None:
        """Fill in what the rules say of the state."""
        rules, state, seats = self.rules, visit.state, range(self.rules.players)
        with blaming("A bad state", visit, "is_terminal"):
            over = rules.is_terminal(state)
            unchanged("is_terminal")
        if over:
            with blaming("A utility outside the range", visit, "utility"):
                payoffs = [rules.payoff(state, seat) for seat in seats]
                visit.values = [clamp(payoff, rules.bottom, rules.top) for payoff in payoffs]
                unchanged("utility")
            return
        with blaming("A bad player", visit, "player"):
            visit.player = rules.mover(state)
        if visit.player == CHANCE:
            self._dice.read(visit)
            unchanged("outcomes")
        else:
            self._read_actions(visit, unchanged)
            unchanged("actions")
        if self._evaluates:
            with blaming("An estimate outside the range", visit, "the evaluator"):
                visit.values = [rules.estimate(state, seat) for seat in seats]
                unchanged("The evaluator")

    def _read_actions(self, visit: Visit, unchanged: Callable[[str], None]) -> None:
        with blaming("Unusable actions", visit, "actions"):
            actions = self.rules.actions(visit.state)
            unchanged("actions")  # before a second call can change it back
            empty = actions is None or (hasattr(actions, "__len__") and len(actions) == 0)
        with blaming(
            "A live state with no actions" if empty else "Unusable actions", visit, "actions"
        ):
            visit.offered = self.rules.legal_actions(visit.state)
        _check_distinct(visit, "actions", visit.offered)

    def _check_members(self, visit: Visit) -> None:
        """The checks that one arrival at a live state is enough for."""
        rules, state = self.rules, visit.state
        if visit.player == CHANCE:
            self._dice.check_sample(visit)
        else:
            with blaming("Unusable actions", visit, "actions"):
                again = rules.legal_actions(state)
            if again != visit.offered:
                raise Fault(
                    "actions gives different results",
                    f"In {shown(state)} it gave {shown(visit.offered)}, and then {shown(again)}. "
                    "Give the same actions in the same order. To vary play, pass the engine rng=.",
                    visit,
                )
            if rules.ordered:
                with blaming("Unsound candidates", visit, "candidates"):
                    _check_distinct(visit, "candidates", rules.legal_options(state))
            few = len(self.likeness.distinct) > _STATES_NAMED_IN_FULL
            tried = self._rng.choices(visit.offered, k=_NAMES_TRIED) if few else visit.offered
            check_names(rules.game, visit, tried)
        if rules.has_bounds:
            with blaming("Unsound bounds", visit, "bounds"):
                for seat in range(rules.players):
                    rules.bounds(state, seat)
        if len(self.likeness.distinct) <= _STATES_NAMED_IN_FULL:
            with blaming("A bad state", visit, "render"):
                render(rules.game, state)

    def _check_repeatable(self, visit: Visit, again: Any, member: str) -> None:
        state = visit.state
        with blaming("A broken hash", visit, "the state's __hash__"):
            require_hashable("state", state)
        with blaming("A bad state", visit, member):
            self.rules.check_state(state)
        with blaming("A bad state", visit, "the state's __eq__"):
            equal = bool(state == again)
        if equal:
            return self.likeness.compare_hashes(visit, again)
        if "__eq__" not in {name for cls in type(state).__mro__[:-1] for name in vars(cls)}:
            raise Fault(
                "A broken hash and ==",
                f"{member} gives different results for the same arguments, as a "
                f"{type(state).__name__} equals only itself. Use a NamedTuple or a frozen class, "
                "or define __eq__ and __hash__.",
                visit,
            )
        mend = {
            "apply": "Keep no position in the game object, and roll no dice in apply: return a "
            "state whose player is CHANCE, and give the odds in outcomes.",
            "initial": "Deal in random_start(rng), and keep initial() fixed.",
            "random_start": "Draw only from the rng that it is given.",
        }[member]
        raise Fault(
            f"{member} gives different results",
            f"For the same arguments it gave {shown(state)}, and then {shown(again)}. {mend}",
            visit,
        )

    def _guard(self, state: Any, visit: Visit) -> Callable[[str], None]:
        """A check that `state` still looks as it does now. A cache inside it may fill."""
        twin, code, text = self._twin(state), hash(state), shown(state, 10_000)

        def unchanged(member: str) -> None:
            # Writing a state out is slow, so it is left to the member that is usually to blame.
            altered = member == "apply" and shown(state, 10_000) != text
            if altered or hash(state) != code or (twin is not None and twin != state):
                raise Fault(
                    f"{member} changed its input",
                    f"The state was {text[:300]}, and is now {shown(state)}. Engines keep the "
                    "states that they have seen, so never change one: copy it, lists inside it "
                    "too, or make it of tuples.",
                    visit,
                )

        return unchanged

    def _twin(self, state: Any) -> Any:
        """An equal copy, if the game's states have those."""
        if self._copies:
            with suppress(Exception):
                twin = copy.deepcopy(state)
                if twin == state:
                    return twin
            self._copies = False
        return None


def _check_distinct(visit: Visit, member: str, actions: list[Any]) -> None:
    if len(set(actions)) < len(actions):
        ((action, count),) = Counter(actions).most_common(1)
        raise Fault(
            "A repeated action",
            f"{member} gave {shown(action)} {count} times in {shown(visit.state)}. Give each "
            "action once: a repeat is searched again, and is likelier in random play.",
            visit,
        )
