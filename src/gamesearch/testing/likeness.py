"""Checking that states which count as one really are alike."""

from collections import defaultdict, deque
from typing import Any

from gamesearch.errors import shown
from gamesearch.protocols import CHANCE
from gamesearch.rules import Rules, optional_method, require_hashable
from gamesearch.testing.visits import TOLERANCE, Fault, Visit, blaming

# A broken hash hides equal states from a dict, so likely pairs are compared by hand.
_COMPARED_WITH_ALL = 300
_NEIGHBOURS = 8

_MEND_EQUALITY = (
    "Engines take equal states for one, so == and the hash must cover all that the rules and the "
    "evaluator depend on."
)


class Likeness:
    def __init__(self, rules: Rules[Any, Any]) -> None:
        self._rules = rules
        self._keyed = optional_method(rules.game, "key") is not None
        self._tolerance = TOLERANCE * (rules.top - rules.bottom)
        self.distinct: dict[Any, Visit] = {}  # the first arrival at each state
        self.namesakes: list[tuple[Visit, Visit]] = []  # unequal states that share a key
        self._by_key: dict[Any, Visit] = {}
        self._sequels: dict[tuple[Visit, Any], Visit] = {}
        self._neighbours: dict[object, deque[Visit]] = defaultdict(
            lambda: deque(maxlen=_NEIGHBOURS)
        )
        self._move_sums: dict[Visit | None, int] = defaultdict(int)

    def meet(self, visit: Visit) -> bool:
        """Compare a visit with the earlier ones. True if its state is new."""
        first = self.distinct.setdefault(visit.state, visit)
        self._move_sums[visit] = self._move_sums[visit.parent] + hash((visit.move, 0)) ** 2
        if first is not visit:
            self._compare_equals(first, visit)
            return False
        self._find_hidden_equals(visit)
        if self._keyed and visit.player is not None:
            self._compare_keys(visit)
        return True

    def compare_sequels(self, visit: Visit) -> None:
        """One move from equal states must lead to equal states."""
        assert visit.parent is not None
        earlier = self._sequels.setdefault((self.distinct[visit.parent.state], visit.move), visit)
        if earlier is visit or earlier.state == visit.state:
            return
        both = f"{shown(earlier.state)}, and then {shown(visit.state)}"
        if (earlier.deal, earlier.moves) == (visit.deal, visit.moves):
            raise Fault(
                "apply gives different results",
                f"The same moves gave {both}. Keep no position in the game object, and roll no "
                "dice in apply.",
                visit,
            )
        raise Fault(
            "Equal states differ in their future",
            f"Played in two states that equal {shown(visit.parent.state)}, {shown(visit.move)} "
            f"gave {both}. {_MEND_EQUALITY}",
            earlier,
            visit,
        )

    def compare_hashes(self, visit: Visit, equal: Any, *others: Visit) -> None:
        if hash(visit.state) != hash(equal):
            raise Fault(
                "A broken hash",
                f"{shown(equal)} and {shown(visit.state)} are equal, but their hashes differ. "
                "Hash only what == compares, or let a NamedTuple or a frozen class do both.",
                *others,
                visit,
            )

    def _find_hidden_equals(self, visit: Visit) -> None:
        """Among the first states, those of the same moves in any order, and look-alikes."""
        groups = [
            self._neighbours["moves", self._move_sums[visit]],
            self._neighbours[visit.player, hash((*visit.offered, *visit.values))],
        ]
        early = self.distinct.values() if len(self.distinct) <= _COMPARED_WITH_ALL else ()
        with blaming("A bad state", visit, "the state's __eq__"):
            for other in (*early, *groups[0], *groups[1]):
                if other is not visit and other.state == visit.state:
                    self.compare_hashes(visit, other.state, other)
        for group in groups:
            group.append(visit)

    def _compare_equals(self, first: Visit, visit: Visit) -> None:
        difference = self._difference(first, visit)
        listed = visit.player != CHANCE or self._rules.has_chance
        if difference is None and listed and set(first.offered) != set(visit.offered):
            difference = "actions", f"{shown(first.offered)} and {shown(visit.offered)}"
        if difference is None and listed and visit.player == CHANCE:
            odds = [dict(zip(each.offered, each.odds, strict=True)) for each in (first, visit)]
            if any(abs(odds[0][outcome] - odds[1][outcome]) > TOLERANCE for outcome in odds[0]):
                difference = "odds", f"{shown(odds[0])} and {shown(odds[1])}"
        if difference is not None:
            raise Fault(
                f"Equal states differ in {difference[0]}",
                f"{shown(first.state)} equals {shown(visit.state)}, but they have "
                f"{difference[1]}. {_MEND_EQUALITY}",
                first,
                visit,
            )

    def _compare_keys(self, visit: Visit) -> None:
        with blaming("A bad key", visit, "key"):
            key = self._rules.key(visit.state)
            require_hashable("key", key)
        earlier, self._by_key[key] = self._by_key.get(key), visit
        if earlier is not None:
            if (difference := self._difference(earlier, visit)) is not None:
                raise shared_key(key, earlier, visit, *difference)
            self.namesakes.append((earlier, visit))

    def _difference(self, one: Visit, other: Visit) -> tuple[str, str] | None:
        """What they differ in, and what each has."""
        if one.player != other.player:
            if one.player is None or other.player is None:
                return "whether the game is over", "different answers from is_terminal"
            return "mover", f"the players {one.player} and {other.player}"
        for seat, (first, second) in enumerate(zip(one.values, other.values, strict=True)):
            if abs(first - second) > self._tolerance:
                both = f"{first:.10g} and {second:.10g} for player {seat}"
                if one.player is None:
                    return "value", f"the utilities {both}"
                return "estimate", f"the estimates {both}"
        return None


def shared_key(key: object, one: Visit, other: Visit, aspect: str, found: str) -> Fault:
    return Fault(
        f"States that share a key differ in {aspect}",
        f"{shown(one.state)} and {shown(other.state)} have the key {shown(key)}, but {found}. "
        "Put what tells them apart into the key, or leave key out.",
        one,
        other,
    )
