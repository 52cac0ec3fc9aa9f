"""The root of a search for one move."""

from contextlib import suppress
from random import Random

from attrs import evolve

from gamesearch.engines.meter import Halt
from gamesearch.engines.proving import prove_best
from gamesearch.engines.questions import Choice, Finding
from gamesearch.engines.search import BOTTOMLESS, Move, Score, Search, below
from gamesearch.errors import LimitError
from gamesearch.protocols import A, S
from gamesearch.values import LOSS, WIN, just_above, just_below


class BestMove(Choice[S, A]):
    """Each pass tries the last best move first, and keeps it unless another is better.

    So the first pass to see a win sees the shortest, and when every move loses, the one that
    was refuted last is kept: the longest loss.
    """

    def __init__(self, search: Search[S, A], actions: list[A]) -> None:
        super().__init__(search, actions)
        # The moves that may equal the best, each with its score from the same pass, if it has one.
        self._rivals: dict[Move[S, A], Score | None] = {}
        self._bounds: tuple[float, float] | None = None

    def look_ahead(self, depth: int, leaping: bool) -> bool:
        scores: dict[Move[S, A], Score] = {}
        leader = self._moves[0]
        try:
            for move in self._moves:
                score = scores[move] = self._challenge(move, depth, scores.get(leader))
                if _beats(move, score, leader, scores[leader]):
                    leader = move
                if self.search.prunes and score.value == WIN and (depth > 1 or move.terminal):
                    break
            ceiling = min(self._root_bounds()[1], max(score.high for score in scores.values()))
        except Halt:
            self._salvage(scores, leader)
            raise

        score = scores[leader]
        may_have_skipped = leaping and score.decisive and len(self._moves) > 1
        # A win from a leap stands until a shorter one is found.
        if score.value == WIN or not (may_have_skipped or self._holds_win()):
            ceiling = max(score.low, ceiling)
            bounded = evolve(score, value=min(score.value, ceiling), high=ceiling)
            rivals = {move: scores.get(move) for move in self._moves}
            self._adopt(Finding(leader, bounded, depth), rivals)
        self.solved = score.low >= ceiling and not may_have_skipped
        return not may_have_skipped

    def prove(self) -> None:
        states = [self.search.after(move) for move in self._moves]
        index, score = prove_best(self.search, states, *self._root_bounds())
        self._adopt(Finding(self._moves[index], score, BOTTOMLESS), dict.fromkeys(self._moves))
        self.solved = True

    def vary(self, rng: Random) -> None:
        """Swap the best move for any that the nodes left over show to be its equal."""
        best = self.best
        if best.score.value == WIN and not self.solved:
            return  # a rival's win may be longer still
        for move in rng.sample(list(self._rivals), len(self._rivals)):
            if move is best.move:
                return
            with suppress(Halt, LimitError):
                self.search.meter.check_clock()
                if (score := self._equal_score(move, best)) is not None:
                    self._best = Finding(move, evolve(best.score, line=score.line), best.depth)
                    return

    def _challenge(self, move: Move[S, A], depth: int, leader: Score | None) -> Score:
        """The score of `move`, or only an upper bound if it is no better than the leader."""
        search, state = self.search, self.search.after(move)
        if leader is None or leader.value == LOSS or depth == 1 or not search.prunes:
            return search.score(state, depth - 1)
        score = search.score(state, depth - 1, leader.value, just_above(leader.value))
        if score.value > leader.value and not score.proven:
            return search.score(state, depth - 1, leader.value)
        return score

    def _equal_score(self, move: Move[S, A], best: Finding[S, A]) -> Score | None:
        search, value, depth = self.search, best.score.value, below(best.depth)
        known = self._rivals[move]
        if known is not None and known.value < value:
            return None
        state = search.after(move)
        if value in (WIN, LOSS) and move.terminal != best.move.terminal:
            return None
        if known is not None and (best.depth == 1 or not search.prunes):
            score = known  # no window was used, so it is no mere bound
        elif value == LOSS:
            score = best.score
        else:
            score = search.score(state, depth, just_below(value), value)
        if score.value < value or score.low < best.score.low:
            return None
        if value == LOSS and 0 < depth < BOTTOMLESS:
            lasts_as_long = search.score(state, depth - 1, LOSS, just_above(LOSS)).value > LOSS
            return score if lasts_as_long else None
        return score

    def _salvage(self, scores: dict[Move[S, A], Score], leader: Move[S, A]) -> None:
        """Use an unfinished pass if it is the first, or has refuted the last best move."""
        if not scores or self._holds_win():
            return
        score, former = scores[leader], scores[self._moves[0]]
        if self._best is None:
            self._best = Finding(leader, Score(score.value), 0)
        elif former.high < score.low or former.value == LOSS < score.value:
            self._adopt(Finding(leader, Score(score.value), self._best.depth, (leader.action,)), {})
        else:
            for move, other in scores.items():
                if other.value < former.value:
                    self._rivals.pop(move, None)

    def _adopt(self, best: Finding[S, A], rivals: dict[Move[S, A], Score | None]) -> None:
        self._best, self._rivals = best, rivals
        self._moves.remove(best.move)
        self._moves.insert(0, best.move)

    def _holds_win(self) -> bool:
        return self._best is not None and self._best.score.value == WIN

    def _root_bounds(self) -> tuple[float, float]:
        if self._bounds is None:
            self._bounds = self.search.rules.bounds(self.search.root, self.search.seat)
        return self._bounds


def _beats(move: Move[S, A], score: Score, leader: Move[S, A], leading: Score) -> bool:
    """Higher wins. On a tie, a proof beats an estimate, and a win now beats a win later."""
    if score.value != leading.value:
        return score.value > leading.value
    if score.decisive:
        return move.terminal != leader.terminal and move.terminal == (score.value == WIN)
    return score.low == score.value > leading.low
