"""Choosing among root moves that are worth the same.

A value does not say when it will be collected. So a player who can collect it at any time may put
that off for ever. One who is alone, or ahead, therefore prefers:

1. the move that forces the game to an end soonest, if an end with that value is in sight;
2. otherwise, a move that does not repeat a position, nor let the opponent repeat one yet again.

An `rng` then chooses among the moves that are left.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from random import Random
from typing import Generic

from attrs import evolve

from gamesearch.engines.base import MAX_DEPTH, UNLIMITED, AllowanceSpent, Halt
from gamesearch.engines.repetition import Repetitions
from gamesearch.engines.root import BestMove, RootMove, Score, one_less
from gamesearch.errors import LimitError
from gamesearch.protocols import A, S
from gamesearch.values import LOSS, WIN, just_above, just_below

# Looking for the soonest end may take this many nodes, and as many again as the search has taken.
_HEAD_START = 2_000
# A game's `bounds` can prove a value long before the end is in sight. We then take only a glance.
_GLANCE, _GLANCE_SHARE = 64, 64


class TieBreaker(Generic[S, A]):
    """Changes `root.best` only for a move that is shown to be worth as much."""

    def __init__(
        self, root: BestMove[S, A], repetitions: Repetitions[S, A], rng: Random | None
    ) -> None:
        self._root, self._search = root, root.search
        self._repetitions, self._rng = repetitions, rng
        self._nodes = 0  # spent on looking for the soonest end
        # The value that the best move collects, and within how many decisions, if that is known.
        self._end: tuple[float, int] | None = None
        self._by_reply: dict[RootMove[S, A], int] = {}  # kept, as counting them costs nodes

    def begin(self) -> None:
        search = self._search
        search.meter.check_clock()
        self._repetitions.begin(search.root, search.apply, search.meter.room)

    def hurry(self) -> None:
        """Make progress, if the player should. It is done after an iteration, while nodes last."""
        self._end = None
        if not self._should_hurry():
            return
        if rivals := [move for move in self._root.rivals if self._may_tie(move)]:
            self._end_soonest([self._root.best, *rivals])
            if self._end is None:
                with suppress(LimitError):  # a rival may lead to endless play
                    self._repeat_least(rivals)

    def finish(self) -> None:
        root, search = self._root, self._search
        # While a win is not known to be the shortest, another move's win may be longer still.
        if self._rng is not None and (root.solved or root.best.score.value != WIN):
            self._choose_at_random(self._rng)
        root.read_lines()
        if not search.meter.gave_up:
            self._repetitions.end(search.root, root.best.state, root.best.score.value)

    def _should_hurry(self) -> bool:
        rules, value = self._search.rules, self._root.best.score.value
        if value == WIN and self._search.prunes and not rules.has_bounds:
            return False  # iterative deepening has found the shortest win already
        return rules.wants_to_finish(value)

    def _may_tie(self, move: RootMove[S, A]) -> bool:
        best, known = self._root.best, self._root.rivals[move]
        least, _ = self._search.rules.equal_to(best.score.value)
        return move is not best and (known is None or known.value >= least)

    def _take(self, move: RootMove[S, A], score: Score | None) -> None:
        best = self._root.best
        if move is not best:
            move.record(evolve(best.score, line=score.line if score else None), best.depth)
            self._root.choose(move, self._root.rivals)

    # Ending the game soonest.

    def _end_soonest(self, moves: list[RootMove[S, A]]) -> None:
        """Find the least depth at which a move forces the end: by doubling, and then bisection."""
        best, meter = self._root.best, self._search.meter
        if not self._end_may_be_in_sight(best.score):
            return
        before, searched = meter.nodes, meter.nodes - self._nodes
        deepest, allowance = min(best.depth, MAX_DEPTH), _HEAD_START + searched
        if self._search.rules.has_bounds and best.score.proven:
            deepest, allowance = MAX_DEPTH, _GLANCE + searched // _GLANCE_SHARE
        too_soon, enough = 0, deepest + 1
        with suppress(AllowanceSpent, LimitError), meter.allowing(max(0, allowance - self._nodes)):
            while too_soon + 1 < enough:
                found = enough <= deepest
                depth = (too_soon + enough) // 2 if found else min(2 * too_soon or 1, deepest)
                if any(self._take_if_it_ends(move, depth) for move in moves):
                    enough = depth
                else:
                    too_soon = depth
            self._explain(changed=self._root.best is not best)
        self._nodes += meter.nodes - before

    def _end_may_be_in_sight(self, score: Score) -> bool:
        rules = self._search.rules
        if score.value <= rules.bottom:  # give up only if all is surely lost
            return score.proven and not rules.approximate
        return score.lower >= score.value or self._search.may_end_at(score.value)

    def _take_if_it_ends(self, move: RootMove[S, A], depth: int) -> bool:
        """Make it the best, if within `depth` decisions it forces an end that is worth as much."""
        search, value = self._search, self._root.best.score.value
        least, _ = search.rules.equal_to(max(value, search.rules.bottom))
        with self._to_the_end():
            if search.score(search.after(move), depth - 1, just_below(least), least).value < least:
                return False
        self._end = value, depth
        self._take(move, self._root.rivals[move])
        return True

    def _explain(self, changed: bool) -> None:
        """Search the new best move's line. A lone player's leads straight to the end."""
        search, best = self._search, self._root.best
        if self._end is None:
            return
        least, most = search.rules.equal_to(max(self._end[0], search.rules.bottom))
        state, window = search.after(best), (just_below(least), just_above(most))
        if search.rules.players == 1:
            with self._to_the_end():
                score = search.score(state, self._end[1] - 1, *window)
                ending = RootMove(best.action, state, best.terminal, score, self._end[1])
                best.line = search.principal_variation(ending)
        elif changed and search.prunes:
            search.score(state, one_less(best.depth), *window)

    @contextmanager
    def _to_the_end(self) -> Iterator[None]:
        self._search.to_the_end = True
        try:
            yield
        finally:
            self._search.to_the_end = False

    # Not repeating a position.

    def _own_repeats(self, move: RootMove[S, A]) -> int:
        return self._repetitions.rank(self._search.root, self._search.after(move))

    def _repeats(self, move: RootMove[S, A]) -> int:
        if move not in self._by_reply:
            child = self._search.after(move)
            self._by_reply[move] = self._repetitions.rank_by_reply(child, self._search.apply)
        return max(self._own_repeats(move), self._by_reply[move])

    def _repeat_least(self, rivals: list[RootMove[S, A]]) -> None:
        if (most := self._repeats(self._root.best)) == 0:
            return
        for move in sorted(rivals, key=self._own_repeats):
            if self._repeats(move) < most and (score := self._score_if_tied(move)) is not None:
                self._take(move, score)
                return

    # Choosing at random.

    def _choose_at_random(self, rng: Random) -> None:
        """Take the first move, in a random order, that spare nodes can show to equal the best."""
        best, rivals = self._root.best, list(self._root.rivals)
        for move in rng.sample(rivals, len(rivals)):
            if move is best:
                return
            with suppress(Halt, LimitError):
                self._search.meter.check_clock()
                if self._may_tie(move) and self._take_if_as_good(move):
                    return

    def _take_if_as_good(self, move: RootMove[S, A]) -> bool:
        best = self._root.best
        if self._end is not None and self._end[0] == best.score.value:
            if ends := self._take_if_it_ends(move, self._end[1]):
                with suppress(Halt, LimitError):
                    self._explain(changed=True)
            return ends
        if self._should_hurry() and self._repeats(move) > self._repeats(best):
            return False
        if (score := self._score_if_tied(move)) is not None:
            self._take(move, score)
        return score is not None

    def _score_if_tied(self, move: RootMove[S, A]) -> Score | None:
        """A tie needs the same value, as much proof, and a win as short or a loss as long."""
        search, best, known = self._search, self._root.best, self._root.rivals[move]
        value, _ = search.rules.equal_to(best.score.value)
        state, depth = search.after(move), one_less(best.depth)
        if best.score.decisive and (move.terminal, move.distance) != (best.terminal, best.distance):
            return None
        if known is not None and search.has_full_windows(best.depth):
            score = known  # so it is more than a bound
        elif value == LOSS:
            score = best.score
        else:
            score = search.score(state, depth, just_below(value), value)
        if score.value < value or score.lower < search.rules.equal_to(best.score.lower)[0]:
            return None
        if value == LOSS and 0 < depth < UNLIMITED:
            lasts_as_long = search.score(state, depth - 1, LOSS, just_above(LOSS)).value > LOSS
            return score if lasts_as_long else None
        return score
