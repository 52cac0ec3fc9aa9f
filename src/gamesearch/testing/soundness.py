"""Checking `bounds`, `candidates` and `key` against values proven without them."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from gamesearch.budget import Budget
from gamesearch.engines.alphabeta.engine import AlphaBetaSearch
from gamesearch.engines.alphabeta.pvs import PVS
from gamesearch.engines.base import Halt, Meter
from gamesearch.engines.root import Score
from gamesearch.errors import LimitError, shown
from gamesearch.protocols import CHANCE
from gamesearch.rules import Rules
from gamesearch.testing.likeness import shared_key
from gamesearch.testing.visits import TOLERANCE, Fault, Visit, blaming
from gamesearch.values import LOSS, WIN, clamp

_TABLE_SIZE = 200_000
_NODES_A_PROOF = 1_500
_DEEPEST_PROOF = 200
_MISSES = 3  # in one game, after which its earlier states are not tried


class _Proof(NamedTuple):
    """The true value is from `low` to `high`. If that is a win, it takes `depth` decisions."""

    low: float
    high: float
    depth: int

    def __str__(self) -> str:
        if self.low == self.high:
            return f"{self.low:.6g}"
        return f"from {self.low:.6g} to {self.high:.6g}"


class Auditor:
    """Spends at most `nodes` on proofs, which trust == and nothing optional."""

    def __init__(self, rules: Rules[Any, Any], nodes: int) -> None:
        self._rules, self._plain = rules, Rules(rules.game)
        self._kernel = PVS(self._plain, _TABLE_SIZE)
        self._meter = Meter(Budget(nodes=nodes), None)
        self._tolerance = TOLERANCE * (rules.top - rules.bottom)
        self._proofs: dict[tuple[Any, int], _Proof] = {}
        self._audited: dict[Any, bool] = {}
        self.solved = 0

    def audit(
        self, endings: list[Visit], others: Iterable[Visit], namesakes: list[tuple[Visit, Visit]]
    ) -> None:
        """Games from their ends back, as a proof is cheapest there and helps the next."""
        meter, hooked = self._meter, self._rules.has_bounds or self._rules.ordered
        with meter.allowing(meter.room // 3 if hooked else None):
            for pair in sorted(namesakes, key=lambda pair: -min(each.length for each in pair)):
                if meter.room > 0:
                    self.check_key(*pair)
        if not hooked:
            return
        for ending in endings:
            misses = 0
            for visit in reversed(ending.history()):
                if misses < _MISSES and meter.room > 0:
                    misses += not self.check_state(visit)
        for visit in sorted(others, key=lambda visit: -visit.length):
            if meter.room > 0:
                self.check_state(visit)

    def check_state(self, visit: Visit) -> bool:
        """False if the state is too far from the end to be solved."""
        if visit.player is None or visit.state in self._audited:
            return self._audited.get(visit.state, True)
        if self._rules.has_bounds:
            for seat in range(self._rules.players):
                self._check_bounds(visit, seat)
        if self._rules.ordered and visit.player != CHANCE:
            self._check_candidates(visit, visit.player)
        proof = self._prove(visit, visit.state, max(visit.player, 0))
        solved = self._audited[visit.state] = proof.high - proof.low <= self._tolerance
        self.solved += solved
        return solved

    def check_key(self, one: Visit, other: Visit) -> None:
        for seat in range(self._rules.players):
            first, second = (self._prove(visit, visit.state, seat) for visit in (one, other))
            if max(first.low, second.low) > min(first.high, second.high) + self._tolerance:
                found = f"their values for player {seat} are {first} and {second}"
                raise shared_key(self._rules.key(one.state), one, other, "value", found)
            if first.high - first.low > self._tolerance:
                return
        self.solved += 1

    def _check_bounds(self, visit: Visit, seat: int) -> None:
        rules, state = self._rules, visit.state
        low, high = (self._utility(end) for end in rules.bounds(state, seat))
        if (low, high) == (rules.bottom, rules.top):
            return
        proof = self._prove(visit, state, seat)
        if max(low, proof.low) > min(high, proof.high) + self._tolerance:
            raise Fault(
                "Unsound bounds",
                f"bounds gave ({low:.6g}, {high:.6g}) for player {seat} in {shown(state)}, but "
                f"with best play the value is {proof}. Give only what is certain, from the "
                "viewpoint of `player`. A guess belongs in the evaluator.",
                visit,
            )

    def _check_candidates(self, visit: Visit, seat: int) -> None:
        rules, state = self._rules, visit.state
        candidates = rules.legal_options(state)
        dropped = [action for action in visit.offered if action not in candidates]
        if not dropped:
            return
        best = self._prove(visit, state, seat)
        if best.low == rules.bottom:
            return

        def after(action: Any) -> _Proof:
            return self._prove(visit, rules.apply(state, action), seat)

        def wins_in_time(action: Any) -> bool | None:
            score = self._score(visit, rules.apply(state, action), seat, best.depth - 1)
            return None if score is None else score.value == WIN

        if best.low == rules.top:
            if any(wins_in_time(action) is not False for action in candidates):
                return
            better = next((action for action in dropped if wins_in_time(action)), dropped)
            loss = f"which wins in {best.depth}, and kept no win as quick"
        else:
            if any(after(action).high >= best.low - self._tolerance for action in candidates):
                return
            better = max(dropped, key=lambda action: after(action).low)
            loss = f"which is worth {best}, and kept only worse actions"
        raise Fault(
            "Unsound candidates",
            f"In {shown(state)}, candidates gave {shown(candidates)}. It dropped {shown(better)}, "
            f"{loss}. Always keep a best action, and in a won position a quickest win. A guess "
            "belongs in the engine's shortlist=.",
            visit,
        )

    def _prove(self, visit: Visit, state: Any, seat: int) -> _Proof:
        if (state, seat) not in self._proofs:
            low, high, depth = LOSS, WIN, -1
            with self._meter.allowing(_NODES_A_PROOF):
                while low < high and depth < _DEEPEST_PROOF:
                    if (score := self._score(visit, state, seat, depth + 1)) is None:
                        break
                    low, high, depth = max(low, score.lower), min(high, score.upper), depth + 1
            self._proofs[state, seat] = _Proof(self._utility(low), self._utility(high), depth)
        return self._proofs[state, seat]

    def _score(self, visit: Visit, state: Any, seat: int, depth: int) -> Score | None:
        with (
            blaming("A fault a few moves on", visit, "a search from here"),
            suppress(Halt, LimitError),
            self._meter.allowing(_NODES_A_PROOF),
        ):
            return AlphaBetaSearch(self._plain, self._meter, state, seat, self._kernel).score(
                state, depth
            )
        return None

    def _utility(self, value: float) -> float:
        return clamp(value, self._rules.bottom, self._rules.top) + 0.0
